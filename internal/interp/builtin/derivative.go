package builtin

import (
	"cmp"
	"slices"

	"gdsh/internal/interp/eval"
	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
	"gdsh/internal/sym/derive"
	"gdsh/lang"
)

const derivativeGroup = "Derivatives"

func derivatives() []eval.Builtin {
	return []eval.Builtin{{
		Signature: "diff(f, ..., steps=false)", Group: derivativeGroup, Run: diff,
		Doc: "The derivative of f, taken once for each variable listed, or as often as a number after it says. " +
			"With one variable, none need be listed; f' is the same. steps=true shows the working, one rule a line.",
		Example: "diff(x^2*sin(x)); diff(x^3*y, x, y); diff(x^5, x, 3)",
	}, {
		Signature: "taylor(f, ..., at=0, order=2)", Group: derivativeGroup, Run: taylor,
		Doc: "The Taylor polynomial of f in the variables listed, or in all, as a function of the same parameters. " +
			"at is one value for all, a vector, or a record, which also names the variables.",
		Example: "taylor(sin(x), order=5); taylor(log(x), at=1, order=3)",
	}, {
		Signature: "grad(f, ...)", Group: derivativeGroup, Run: grad,
		Doc: "The gradient by the variables listed, or by all. For one variable it has that shape; for several " +
			"numbers it is a vector; with an array among several it is a record.",
		Example: "sym A[m,n], x[n], b[m]; grad(sum((A@x - b)^2), x)",
	}, {
		Signature: "hessian(f, ...)", Group: derivativeGroup, Run: hessian,
		Doc:     "The matrix of second derivatives by the variables listed, or by all.",
		Example: "hessian(x^2*y + y^3)",
	}, {
		Signature: "jacobian(f, ...)", Group: derivativeGroup, Run: jacobian,
		Doc:     "The matrix with a row for each entry of f and a column for each entry of the variables.",
		Example: "jacobian([r*cos(t), r*sin(t)])",
	}}
}

// target evaluates the function to differentiate and the variables listed after it, or else its parameters.
func target(c *eval.Call) (*eval.Func, []*graph.Node, error) { return targetBy(c, c.Args[1:]) }

func targetBy(c *eval.Call, args []*eval.Arg) (*eval.Func, []*graph.Node, error) {
	listed, err := variableNames(args)
	if err != nil {
		return nil, nil, err
	}
	names := make([]string, len(listed))
	for i, name := range listed {
		names[i] = name.Name
	}
	f, err := c.Args[0].Function(names...)
	switch {
	case err != nil:
		return nil, nil, err
	case len(listed) == 0 && len(f.Params()) == 0:
		return nil, nil, c.NoVariables(c.Args[0].Expr)
	case len(listed) == 0:
		return f, f.Params(), nil
	}
	vars := make([]*graph.Node, len(listed))
	for i, name := range listed {
		if vars[i], err = variable(c, f, name); err != nil {
			return nil, nil, err
		}
	}
	return f, vars, nil
}

// variableNames returns the names in args, which may also be gathered in a list.
func variableNames(args []*eval.Arg) ([]*lang.Name, error) {
	var names []*lang.Name
	for _, arg := range args {
		exprs := []lang.Expr{arg.Expr}
		if list, ok := arg.Expr.(*lang.List); ok {
			exprs = list.Items
		}
		for _, e := range exprs {
			name, ok := e.(*lang.Name)
			if !ok {
				return nil, lang.Errorf(e.Span(), "this must be the name of a variable").
					WithHint("for a second derivative write diff(f, x, 2); for a value at a point, diff(f)(2); " +
						"for one entry, grad(f, v)[0]")
			}
			names = append(names, name)
		}
	}
	return names, nil
}

// variable returns the unknown of f that name stands for.
func variable(c *eval.Call, f *eval.Func, name *lang.Name) (*graph.Node, error) {
	if param := f.Param(name.Name); param != nil {
		return param, nil
	}
	for _, v := range graph.Vars(f.Roots()...) {
		if v.Name == name.Name {
			return v, nil
		}
	}
	text := name.Span().Text()
	m, isMath := c.Lookup(name.Name).(eval.Math)
	switch {
	case isMath && m.Node.Op == op.Size:
		return nil, lang.Errorf(name.Span(), "%s is a size, and so never a variable", text)
	case f.Name != "" && isMath && m.IsKnown():
		return nil, lang.Errorf(name.Span(), "%s has a value, and is no parameter of %s", text, f.Name).
			WithHint("add it to the parameters, or drop the value first with sym %s", text)
	case f.Name != "" && (!isMath || !m.Node.IsVarNamed(name.Name)):
		return nil, eval.NoSuch(name.Span(), "parameter", name.Name, f.ParamNames())
	case isMath && !m.Node.IsVarNamed(name.Name) && !c.IsLocal(name.Name):
		return nil, lang.Errorf(name.Span(), "%s has a value, which was put in before this formula was made", text).
			WithHint("make the formula a function, as in f(%s) = ..., or drop the value first with sym %s", text, text)
	}
	return c.Unknown(name.Name), nil
}

// derived returns the function of the parameters of f whose formula is its derivative by vars.
func derived(f *eval.Func, derivative *graph.Node, vars []*graph.Node) *eval.Func {
	d := f.With(f.Derived(graph.UseSymmetry(derivative), vars))
	d.Primal = cmp.Or(f.Primal, f.Body())
	return d
}

func diff(c *eval.Call) (eval.Value, error) {
	f, vars, err := orderedTarget(c)
	if err != nil {
		return nil, err
	}
	if len(c.Args) == 1 && len(vars) > 1 {
		text := c.Args[0].Span().Brief()
		return nil, c.Args[0].Errorf("this has %d variables, so say which to differentiate by", len(vars)).
			WithHint("write diff(%s, %s), or grad(%s) for all of them", text, lang.QuoteName(vars[0].Name), text)
	}
	d, err := derive.Repeated(c.Context(), f.Function, vars)
	if err != nil {
		return nil, err
	}
	if c.BoolOption("steps", false) {
		return workingOf(c, f, derived(f, d, vars), vars)
	}
	return derived(f, d, vars), nil
}

// scalarTarget is target for a function whose value must be a number, by distinct variables.
func scalarTarget(c *eval.Call) (*eval.Func, []*graph.Node, error) {
	f, vars, err := distinctTarget(c)
	if err == nil && !f.Body().Shape.IsScalar() {
		err = c.Args[0].Errorf("%s needs a formula whose value is a number, and this is %s",
			c.Name(), eval.Math{Node: f.Body()}.Kind()).
			WithHint("reduce it with sum or mean, or use jacobian")
	}
	return f, vars, err
}

func distinctTarget(c *eval.Call) (*eval.Func, []*graph.Node, error) {
	f, vars, err := target(c)
	listed := map[graph.ID]bool{}
	for i := 0; i < len(vars) && len(c.Args) > 1; i++ {
		if listed[vars[i].ID] {
			return nil, nil, lang.Errorf(c.Span, "%s is listed twice", lang.QuoteName(vars[i].Name))
		}
		listed[vars[i].ID] = true
	}
	return f, vars, err
}

func grad(c *eval.Call) (eval.Value, error) {
	f, vars, err := scalarTarget(c)
	if err != nil {
		return nil, err
	}
	gradient, err := derive.Gradient(c.Context(), f.Body(), vars)
	switch {
	case err != nil:
		return nil, err
	case len(vars) == 1:
		return derived(f, gradient[0], vars), nil
	case !slices.ContainsFunc(vars, func(v *graph.Node) bool { return !v.Shape.IsScalar() }):
		return derived(f, graph.Stack(gradient...), vars), nil
	}
	record := &eval.Record{}
	for i, v := range vars {
		record.Add(v.Name, derived(f, gradient[i], vars))
	}
	return record, nil
}

func hessian(c *eval.Call) (eval.Value, error) {
	f, vars, err := scalarTarget(c)
	if err != nil {
		return nil, err
	}
	h, err := derive.Hessian(c.Context(), f.Body(), vars)
	if err != nil {
		return nil, err
	}
	return derived(f, h, vars), nil
}

func jacobian(c *eval.Call) (eval.Value, error) {
	f, vars, err := distinctTarget(c)
	if err != nil {
		return nil, err
	}
	j, err := derive.Jacobian(c.Context(), f.Body(), vars)
	if err != nil {
		return nil, err
	}
	return derived(f, j, vars), nil
}
