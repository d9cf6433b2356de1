package repl

import (
	"slices"
	"strings"

	"gdsh/autodiff"
	"gdsh/autodiff/gradcheck"
	"gdsh/internal/base/prose"
	"gdsh/internal/interp/eval"
	"gdsh/internal/ir/array"
	"gdsh/internal/ir/graph"
	"gdsh/lang"
)

func checkCommands() []eval.Builtin {
	return []eval.Builtin{{
		Signature: "check(f, claim, over=, assume=, upstream=, at=, tol=)", Group: commandGroup, Run: check,
		Doc: "Says whether claim is the gradient or Jacobian of f, and if not, names the slip and shows the right " +
			"formula. The claim is a formula, a vector in the order of the variables, or a record by name. " +
			"It only has to be right where the comparisons in assume hold. With upstream it is a backward pass, " +
			"and with at, numbers that other code computed at those points, to a relative tol if that is given.",
		Example: "check((w - 0.5)^2 + sin(4*w), 2*(w - 0.5) + cos(4*w))",
	}}
}

func check(c *eval.Call) (eval.Value, error) {
	variables, err := namedVariables(c)
	if err != nil {
		return nil, err
	}
	variables = slices.Concat(variables, writtenFields(c.Args[1]), writtenFields(c.Option("at")))
	f, err := readFunction(c, c.Args[0], variables)
	if err != nil {
		return nil, err
	}
	if len(f.Params()) == 0 {
		return nil, c.NoVariables(c.Args[0].Expr)
	}
	opts, err := readCheckOptions(c, f)
	if err != nil {
		return nil, err
	}
	judge := checkClaim
	if c.Option("at") != nil {
		judge = checkNumbers
	}
	report, err := judge(c, f, opts)
	if err != nil {
		return nil, err
	}
	return checkRecord(c, report)
}

// writtenFields returns the names of the fields of an argument that is written as a record.
func writtenFields(arg *eval.Arg) (names []string) {
	if arg == nil {
		return nil
	}
	if record, ok := arg.Expr.(*lang.Record); ok {
		for _, field := range record.Fields {
			names = append(names, field.Name.Name)
		}
	}
	return names
}

func readCheckOptions(c *eval.Call, f *eval.Func) (opts gradcheck.Options, err error) {
	opts.Tol = c.NumberOption("tol", 0, "between 0 and 1", func(x float64) bool { return 0 < x && x < 1 })
	if err := c.Err(); err != nil {
		return opts, err
	}
	if opts.ExactOver, err = readExactRanges(c, f); err != nil {
		return opts, err
	}
	if arg := c.Option("upstream"); arg != nil {
		scope := c.Open().WithUnknowns(f.Params()...)
		value, err := scope.Eval(arg.Expr)
		if err != nil {
			return opts, err
		}
		upstream, err := scope.Function(value, arg.Span())
		if err != nil {
			return opts, err
		}
		opts.Upstream = public(upstream)
	}
	opts.Names = map[string]*autodiff.Func{}
	for _, name := range c.NamedFormulas() {
		opts.Names[name.Text] = (*autodiff.Func)(graph.NewFunction(nil, name.Formula, nil))
	}
	opts.Assume, err = readAssumptions(c, f)
	return opts, err
}

func checkClaim(c *eval.Call, f *eval.Func, opts gradcheck.Options) (*gradcheck.Report, error) {
	scope, arg := c.Open().WithUnknowns(f.Params()...), c.Args[1]
	value, err := scope.Eval(arg.Expr)
	if err != nil {
		return nil, err
	}
	record, byName := value.(*eval.Record)
	if !byName {
		if err := f.CheckOrder(arg.Span(), "{}", ": "); err != nil {
			return nil, err
		}
		claim, err := scope.EvalFunction(arg.Expr)
		if err == nil {
			err = checkClaimNames(f, claim, opts.Upstream, arg.Expr)
		}
		if err != nil {
			return nil, err
		}
		return gradcheck.Check(c.Context(), public(f), public(claim), opts)
	}
	claims := map[string]*autodiff.Func{}
	for _, field := range record.Fields {
		if f.Param(field.Name) == nil {
			return nil, eval.NoSuch(arg.Span(), "variable", field.Name, f.ParamNames())
		}
		claim, err := claimIn(scope, field, arg.Span())
		if err == nil {
			err = checkClaimNames(f, claim, opts.Upstream, arg.Expr)
		}
		if err != nil {
			return nil, err
		}
		claims[field.Name] = public(claim)
	}
	return gradcheck.CheckEach(c.Context(), public(f), claims, opts)
}

func claimIn(scope *eval.Scope, field eval.Field, at lang.Span) (*eval.Func, error) {
	value, err := field.Value()
	if err != nil {
		return nil, err
	}
	return scope.Function(value, at)
}

// checkClaimNames refuses an unknown of the claim that f does not have, pointing at it if it is written in e.
func checkClaimNames(f, claim *eval.Func, upstream *autodiff.Func, e lang.Expr) error {
	known, roots := map[string]bool{}, slices.Concat(f.Params(), f.Roots())
	if upstream != nil {
		roots = append(roots, (*graph.Function)(upstream).Roots()...)
	}
	for _, v := range graph.Vars(roots...) {
		known[v.Name] = true
	}
	for _, v := range graph.Vars(claim.Roots()...) {
		if known[v.Name] {
			continue
		}
		at := e.Span()
		lang.Inspect(e, func(n lang.Node) bool {
			if name, ok := n.(*lang.Name); ok && name.Name == v.Name {
				at = name.Span()
			}
			return true
		})
		return eval.NoSuch(at, "variable", v.Name, f.ParamNames())
	}
	return nil
}

type checkResult struct{ report *gradcheck.Report }

// Report implements eval.Result.
func (r checkResult) Report() string { return r.report.String() + "\n" }

// Warning implements eval.Result.
func (r checkResult) Warning() string {
	if r.report.OK() {
		return ""
	}
	first, _, _ := strings.Cut(r.report.String(), "\n")
	return "the check came out " + prose.Plain(first)
}

func checkRecord(c *eval.Call, r *gradcheck.Report) (eval.Value, error) {
	var hints []eval.Value
	for _, h := range r.Hints {
		hint := &eval.Record{}
		hints = append(hints,
			hint.Add("variable", eval.Text(h.Variable)).Add("kind", eval.Text(h.Kind)).Add("text", eval.Text(h.Text)))
	}
	table, err := c.Collect(hints, c.Span)
	if err != nil {
		return nil, err
	}
	record := &eval.Record{Result: checkResult{r}}
	record.Add("verdict", eval.Text(r.Verdict)).Add("ok", eval.Bool(r.OK())).Add("proved", eval.Bool(r.Proved)).
		Add("wrong", eval.Texts(r.Wrong)).Add("unchecked", eval.Texts(r.Unchecked)).Add("hints", table)
	if r.Witness != nil {
		record.Add("witness", gradientWitness(r.Witness))
	}
	return record, nil
}

func gradientWitness(w *gradcheck.Witness) *eval.Record {
	at := &eval.Record{}
	for _, v := range w.At {
		extent := append(slices.Clone(v.Shape), 1, 1)
		value := &array.Array{Rank: len(v.Shape), Rows: extent[0], Cols: extent[1], Data: v.Entries}
		at.Add(v.Name, eval.Numbers(value, ""))
	}
	witness := &eval.Record{}
	return witness.Add("at", at).Add("variable", eval.Text(w.Variable)).Add("entry", eval.Int(w.Entry)).
		Add("claimed", eval.Number(w.Claimed)).Add("actual", eval.Number(w.Actual)).Add("gap", eval.Number(w.Gap))
}
