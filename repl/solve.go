package repl

import (
	"cmp"
	"slices"

	"gdsh/autodiff"
	"gdsh/internal/interp/builtin"
	"gdsh/internal/interp/eval"
	"gdsh/internal/ir/graph"
	"gdsh/lang"
	"gdsh/optim/roots"
)

// solveCommands extends solve from matrices to equations.
func solveCommands() []eval.Builtin {
	return []eval.Builtin{{
		Signature: "solve(equations, ..., over=, assume=, effort=1)", Group: commandGroup,
		Doc: "All real solutions of an equation or a list of them: solutions, a table, and complete, true only with " +
			"proof that there are no others. Names after the equations are the unknowns; if other names are left " +
			"over, the solutions are formulas. solve(A, b) is the x for which A@x is b, a vector or a matrix.",
		Example: "solve([x^2 + y^2 == 4, y == x]); solve(a*x^2 == b, x); solve([[2, 0], [1, 1]], [2, 3])",
		Run: func(c *eval.Call) (eval.Value, error) {
			if isLinearSolve(c) {
				return builtin.Solve(c)
			}
			return solveEquations(c)
		},
	}}
}

// isLinearSolve reports whether a call is solve(A, b), or a mistaken one.
func isLinearSolve(c *eval.Call) bool {
	for range c.Options() {
		return false
	}
	if len(c.Args) != 2 {
		return false
	}
	v, err := c.Args[0].Value()
	if err == nil {
		m, err := c.Math(v, c.Args[0].Span())
		if err != nil || m.Bool || m.Node.IsCondition() && m.Node.HasVar() {
			return false
		}
		if m.Node.Shape.Rank == 2 {
			return true
		}
	}
	_, err = unknownNames(c.Args[1].Expr)
	return err != nil
}

func unknownNames(e lang.Expr) ([]string, error) {
	switch e := e.(type) {
	case *lang.Name:
		return []string{e.Name}, nil
	case *lang.List:
		var all []string
		for _, item := range e.Items {
			names, err := unknownNames(item)
			if err != nil {
				return nil, err
			}
			all = append(all, names...)
		}
		return all, nil
	}
	return nil, lang.Errorf(e.Span(), "this must be the name of an unknown").
		WithHint("several equations go in a list: solve([x + y == 3, x - y == 1])")
}

func solveEquations(c *eval.Call) (eval.Value, error) {
	options := roots.Options{Budget: readEffort(c, roots.DefaultBudget)}
	r, err := readEquations(c)
	if err != nil || c.Err() != nil {
		return nil, err
	}
	unknowns := &eval.Func{Function: graph.NewFunction(r.unknowns, graph.Zero, nil), Unordered: r.isUnordered}
	options.Unknowns = unknowns.ParamNames()
	if options.ExactOver, err = readExactRanges(c, unknowns); err != nil {
		return nil, err
	}
	if options.Assume, err = readAssumptions(c, r.all); err != nil {
		return nil, err
	}
	if len(r.unknowns) < len(r.all.Params()) || r.all.Body().HasSymbolicSize() {
		forms, err := roots.ClosedForms(c.Context(), r.equations, options)
		if err != nil {
			return nil, err
		}
		return formsResult{forms}.record(), nil
	}
	found, err := roots.Solve(c.Context(), r.equations, options)
	if err != nil {
		return nil, err
	}
	result := pointList{unknowns, found.Solutions, found.Coverage, found}
	solutions, err := newTable(pointColumns(unknowns, result.places())...)
	if err != nil {
		return nil, err
	}
	return result.withCoverage((&eval.Record{Result: result}).Add("solutions", solutions))
}

type equationReader struct {
	scope       *eval.Scope // in which the names of the unknowns stand for them
	equations   []*autodiff.Func
	all         *eval.Func // has all names without values as its parameters
	unknowns    []*graph.Node
	isUnordered bool // ranges by position could be meant in another order
}

func readEquations(c *eval.Call) (*equationReader, error) {
	var names []string
	for _, arg := range c.Args[1:] {
		more, err := unknownNames(arg.Expr)
		if err != nil {
			return nil, err
		}
		names = append(names, more...)
	}
	ranged, err := namedVariables(c)
	if err != nil {
		return nil, err
	}
	r := &equationReader{scope: c.Open()}
	for _, name := range slices.Concat(names, ranged) {
		if c.Lookup(name) != nil {
			r.scope = r.scope.WithUnknowns(c.Unknown(name))
		}
	}
	if err := r.readExpr(c.Args[0].Expr); err != nil {
		return nil, err
	}
	var sums []*graph.Node
	for _, equation := range graphsOf(r.equations) {
		for _, v := range graph.Vars(slices.Concat(equation.Params(), equation.Roots())...) {
			sums = append(sums, graph.Sum(v))
		}
	}
	if len(sums) == 0 {
		return nil, c.NoVariables(c.Args[0].Expr)
	}
	if r.all, err = r.scope.Function(eval.Math{Node: graph.Add(sums...)}, c.Span); err != nil {
		return nil, err
	}
	if names == nil {
		r.unknowns, r.isUnordered = r.all.Params(), r.all.Unordered
	}
	for _, name := range names {
		if r.all.Param(name) == nil {
			return nil, eval.NoSuch(c.Span, "unknown", name, r.all.ParamNames())
		}
		r.unknowns = append(r.unknowns, r.all.Param(name))
	}
	return r, nil
}

// readExpr takes a written list item by item, so that shapes need not match and each keeps its own domain.
func (r *equationReader) readExpr(e lang.Expr) error {
	if list, ok := e.(*lang.List); ok {
		for _, item := range list.Items {
			if err := r.readExpr(item); err != nil {
				return err
			}
		}
		return nil
	}
	c, ok := e.(*lang.Comparison)
	if !ok || len(c.Ops) > 1 || c.Ops[0].Op != lang.Equal {
		v, err := r.scope.Eval(e)
		if err != nil {
			return err
		}
		return r.readValue(v, e.Span())
	}
	return r.readSides(c)
}

// readSides reads an equation, which may set a record to 0, such as a gradient by several arrays. Sides that are
// the same formula keep their unknowns and their domains, which comparing them would drop.
func (r *equationReader) readSides(c *lang.Comparison) error {
	left, err := r.scope.Eval(c.Operands[0])
	if err != nil {
		return err
	}
	if _, isRecord := left.(*eval.Record); isRecord && c.Operands[1].Span().Text() == "0" {
		return r.readValue(left, c.Span())
	}
	v, err := r.scope.Eval(c)
	if err != nil {
		return err
	}
	if !eval.IsFormula(left) || eval.IsFormula(v) {
		return r.readValue(v, c.Span())
	}
	a, errA := r.scope.Math(left, c.Span())
	b, errB := r.scope.EvalMath(c.Operands[1])
	if err := cmp.Or(errA, errB); err != nil {
		return err
	}
	f := graph.NewFunction(graph.Vars(a.Node), graph.Sub(a.Node, b.Node), graph.Intersect(a.Domain, b.Domain).Guards())
	r.equations = append(r.equations, (*autodiff.Func)(f))
	return nil
}

func (r *equationReader) readValue(v eval.Value, at lang.Span) error {
	if m, ok := v.(eval.Math); ok && m.Bool && !m.Node.HasVar() { // it is settled, and must not pass for a formula
		v = eval.Math{Node: graph.Sub(graph.One, m.Node), Domain: m.Domain}
	}
	items, isList := v.(eval.List)
	if record, ok := v.(*eval.Record); ok {
		for _, field := range record.Fields {
			item, err := field.Value()
			if err != nil {
				return err
			}
			items = append(items, item)
		}
	} else if !isList {
		f, err := r.scope.Function(v, at)
		if err == nil {
			r.equations = append(r.equations, public(f))
		}
		return err
	}
	for _, item := range items {
		if err := r.readValue(item, at); err != nil {
			return err
		}
	}
	return nil
}

// formsResult is what solve gives in formulas.
type formsResult struct{ forms *roots.Forms }

func (r formsResult) record() *eval.Record {
	solutions := eval.List{}
	for _, form := range r.forms.Solutions {
		row := &eval.Record{}
		for i, value := range form.Values {
			f := (*graph.Function)(value)
			row.Add(r.forms.Unknowns[i], &eval.Func{Function: f, Unordered: len(f.Params()) > 1})
		}
		solutions = append(solutions, row)
	}
	return (&eval.Record{Result: r}).
		Add("solutions", solutions).
		Add("complete", eval.Bool(r.forms.Complete)).
		Add("assumed", eval.Texts(r.forms.Assumed)).
		Add("message", eval.Text(r.forms.Message))
}

// Report implements eval.Result.
func (r formsResult) Report() string { return r.forms.String() }

// Warning implements eval.Result.
func (r formsResult) Warning() string { return r.forms.Message }
