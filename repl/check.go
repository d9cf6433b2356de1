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
		Signature: "check(f, claim, over=, assume=)", Group: commandGroup, Run: check,
		Doc: "Says whether claim is the gradient of f, and if not, names the slip and shows the right formula. " +
			"The claim is a formula, a vector in the order of the variables, or a record by name. " +
			"It only has to be right where the comparisons in assume hold.",
		Example: "check((w - 0.5)^2 + sin(4*w), 2*(w - 0.5) + cos(4*w))",
	}}
}

func check(c *eval.Call) (eval.Value, error) {
	variables, err := namedVariables(c)
	if err != nil {
		return nil, err
	}
	if record, ok := c.Args[1].Expr.(*lang.Record); ok {
		for _, field := range record.Fields {
			variables = append(variables, field.Name.Name)
		}
	}
	f, err := readFunction(c, c.Args[0], variables)
	if err != nil {
		return nil, err
	}
	if len(f.Params()) == 0 {
		return nil, c.NoVariables(c.Args[0].Expr)
	}
	over, err := readExactRanges(c, f)
	if err != nil {
		return nil, err
	}
	assumptions, err := readAssumptions(c, f)
	if err != nil {
		return nil, err
	}
	report, err := checkClaim(c, f, gradcheck.Options{ExactOver: over, Assume: assumptions})
	if err != nil {
		return nil, err
	}
	return checkRecord(c, report)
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
			err = checkClaimNames(f, claim, arg.Expr)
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
			err = checkClaimNames(f, claim, arg.Expr)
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
func checkClaimNames(f, claim *eval.Func, e lang.Expr) error {
	known := map[string]bool{}
	for _, v := range graph.Vars(slices.Concat(f.Params(), f.Roots())...) {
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
