package autodiff

import (
	"context"
	"fmt"

	"gdsh/internal/interp/builtin"
	"gdsh/internal/interp/eval"
	"gdsh/internal/ir/array"
	"gdsh/lang"
)

// Data is a named number, vector or matrix for a source to use.
type Data struct {
	name    string
	entries *array.Array
}

// Number returns the number x under a name.
func Number(name string, x float64) Data { return Data{name, array.Scalar(x)} }

// Vector returns a named vector. It refers to values, which must not change while the function is in use.
func Vector(name string, values []float64) Data { return Data{name, array.Vector(values)} }

// Matrix returns a named matrix. It refers to values, which hold one row after another
// and must not change while the function is in use.
func Matrix(name string, rows, cols int, values []float64) Data {
	return Data{name, array.Matrix(rows, cols, values)}
}

// Parse returns the function that the last statement of source defines or writes, such as
// "f(x, v[3]) = x*sum(v^2)" or just "x^2 + y^2". The parameters of a bare formula are its unknowns
// in natural order: a before b, x2 before x10. Earlier statements may assign, define and declare.
func Parse(source string, data ...Data) (*Func, error) {
	return ParseContext(context.Background(), source, data...)
}

// ParseContext is Parse that stops when ctx is cancelled, for sources that spell out large formulas.
func ParseContext(ctx context.Context, source string, data ...Data) (*Func, error) {
	s, e, err := lastExpression(ctx, source, data)
	if err != nil {
		return nil, err
	}
	f, err := s.EvalFunction(e)
	if err != nil {
		return nil, eval.Locate(err, e.Span())
	}
	return (*Func)(f.Function), nil
}

// lastExpression runs a source, and returns what its last statement writes or defines.
func lastExpression(ctx context.Context, source string, data []Data) (*eval.Scope, lang.Expr, error) {
	script, err := lang.Parse("", source)
	if err != nil {
		return nil, nil, err
	}
	if len(script.Statements) == 0 {
		return nil, nil, lang.Errorf(lang.Span{Source: script.Source}, "there is no formula here")
	}
	in := eval.New(builtin.All())
	for _, d := range data {
		if a := d.entries; a == nil || a.Rows < 0 || a.Cols < 0 || len(a.Data) != a.Rows*a.Cols {
			return nil, nil, fmt.Errorf("the values of %q do not fill its rows and columns", d.name)
		}
		in.Set(lang.NormalName(d.name), eval.Numbers(d.entries, ""))
	}
	last := script.Statements[len(script.Statements)-1]
	for _, stmt := range script.Statements {
		if e, isExpr := stmt.(*lang.ExprStmt); isExpr && stmt == last {
			return in.Scope(ctx), e.X, nil
		}
		if _, err := in.Exec(ctx, stmt); err != nil {
			return nil, nil, err
		}
	}
	switch last := last.(type) {
	case *lang.Define:
		return in.Scope(ctx), last.Name, nil
	case *lang.Assign:
		return in.Scope(ctx), last.Name, nil
	}
	return nil, nil, lang.Errorf(last.Span(), "the last statement must be a formula or a definition")
}
