package autodiff

import (
	"context"
	"maps"

	"gdsh/internal/interp/builtin"
	"gdsh/internal/interp/eval"
	"gdsh/internal/ir/graph"
	"gdsh/lang"
)

// Parse returns the function that the last statement of source defines or writes, such as
// "f(x, v[3]) = x*sum(v^2)" or just "x^2 + y^2". The parameters of a bare formula are its unknowns
// in natural order: a before b, x2 before x10. Earlier statements may assign, define and declare.
func Parse(source string, data ...Data) (*Func, error) {
	return ParseContext(context.Background(), source, data...)
}

// ParseContext is Parse that stops when ctx is cancelled, for sources that spell out large formulas.
func ParseContext(ctx context.Context, source string, data ...Data) (*Func, error) {
	return (*Func)(graph.NewFunction(nil, graph.Zero, nil)).Parse(ctx, source, data...)
}

// Parse reads another source, such as a constraint on f, in which the parameters of f have their shapes, and the
// data and the names of its source their values.
func (f *Func) Parse(ctx context.Context, source string, data ...Data) (*Func, error) {
	script, err := lang.ParseCompact("", source)
	if err != nil {
		return nil, err
	}
	given, err := byName(data)
	if err != nil {
		return nil, err
	}
	return f.evaluate(ctx, script, given)
}

// evaluate returns the function that a script gives with its own data, after the source of f.
func (f *Func) evaluate(ctx context.Context, script *lang.Script, own values) (*Func, error) {
	in, earlier := eval.New(builtin.All()), f.recipe()
	if earlier.names != nil {
		in.Inherit(earlier.names)
	}
	for _, p := range f.inner().Params() {
		in.Set(p.Name, eval.Math{Node: p})
	}
	e, err := lastExpression(ctx, in, script, own)
	if err != nil {
		return nil, err
	}
	result, err := in.Scope(ctx).EvalFunction(e)
	if err != nil {
		return nil, eval.Locate(err, e.Span())
	}
	all := values{}
	maps.Copy(all, earlier.data)
	maps.Copy(all, own)
	return (*Func)(result.Function).made(&recipe{all, in, func(ctx context.Context, data values) (*Func, error) {
		again, err := earlier.Rebuild(ctx, data)
		if err != nil {
			return nil, err
		}
		return (*Func)(again).evaluate(ctx, script, updated(own, data))
	}}), nil
}

// lastExpression runs a script on data, and returns what its last statement writes or defines.
func lastExpression(ctx context.Context, in *eval.Interpreter, script *lang.Script, data values) (lang.Expr, error) {
	if len(script.Statements) == 0 {
		return nil, lang.Errorf(lang.Span{Source: script.Source}, "there is no formula here")
	}
	for name, entries := range data {
		in.Set(name, eval.Numbers(entries, ""))
	}
	last := script.Statements[len(script.Statements)-1]
	for _, stmt := range script.Statements {
		if e, isExpr := stmt.(*lang.ExprStmt); isExpr && stmt == last {
			return e.X, nil
		}
		if _, err := in.Exec(ctx, stmt); err != nil {
			return nil, err
		}
	}
	switch last := last.(type) {
	case *lang.Define:
		return last.Name, nil
	case *lang.Assign:
		return last.Name, nil
	}
	return nil, lang.Errorf(last.Span(), "the last statement must be a formula or a definition")
}
