package repl

import (
	"context"

	"gdsh/autodiff"
	"gdsh/internal/interp/eval"
	"gdsh/internal/ir/graph"
	"gdsh/lang"
	"gdsh/tables"
)

// Set gives names to numbers, vectors and matrices. It refers to their values, which must not change while in use.
func (sh *Shell) Set(data ...autodiff.Data) error {
	for _, d := range data {
		if err := d.Check(); err != nil {
			return err
		}
	}
	for _, d := range data {
		shape := graph.Shape{Rank: len(d.Shape())}
		for axis, size := range d.Shape() {
			shape.Dims[axis] = graph.Fixed(size)
		}
		sh.interpreter.Set(d.Name(), eval.Numbers(shape.Array(d.Values()), ""))
	}
	return nil
}

// SetText gives a name to a text.
func (sh *Shell) SetText(name, text string) {
	sh.interpreter.Set(lang.NormalName(name), eval.Text(text))
}

// SetTable gives a name to a table.
func (sh *Shell) SetTable(name string, t *tables.Table) {
	sh.interpreter.Set(lang.NormalName(name), eval.Table{Table: t})
}

// SetFunc gives a name to a function.
func (sh *Shell) SetFunc(name string, f *autodiff.Func) {
	name = lang.NormalName(name)
	sh.interpreter.Set(name, &eval.Func{Function: (*graph.Function)(f), Name: name})
}

// Get returns the number, vector or matrix that an expression gives, such as "run.at.w", under that text as its name.
// True and false are 1 and 0.
func (sh *Shell) Get(ctx context.Context, expression string) (autodiff.Data, error) {
	return get(ctx, sh, expression, func(s *eval.Scope, e lang.Expr) (autodiff.Data, error) {
		v, err := s.Eval(e)
		if err != nil {
			return autodiff.Data{}, err
		}
		switch a, err := s.Array(v, e.Span()); {
		case err != nil:
			return autodiff.Data{}, err
		case a.Rank == 0:
			return autodiff.Number(expression, a.Data[0]), nil
		case a.Rank == 1:
			return autodiff.Vector(expression, a.Data), nil
		default:
			return autodiff.Matrix(expression, a.Rows, a.Cols, a.Data), nil
		}
	})
}

// GetText returns the text that an expression gives, such as "run.status".
func (sh *Shell) GetText(ctx context.Context, expression string) (string, error) {
	text, err := get(ctx, sh, expression, valueOfKind[eval.Text])
	return string(text), err
}

// GetTable returns the table that an expression gives.
func (sh *Shell) GetTable(ctx context.Context, expression string) (*tables.Table, error) {
	t, err := get(ctx, sh, expression, valueOfKind[eval.Table])
	return t.Table, err
}

// GetFunc returns the function or the formula that an expression gives.
func (sh *Shell) GetFunc(ctx context.Context, expression string) (*autodiff.Func, error) {
	return get(ctx, sh, expression, func(s *eval.Scope, e lang.Expr) (*autodiff.Func, error) {
		f, err := s.EvalFunction(e)
		if err != nil {
			return nil, err
		}
		return public(f), nil
	})
}

func valueOfKind[V eval.Value](s *eval.Scope, e lang.Expr) (V, error) {
	v, err := s.Compute(e)
	wanted, ok := v.(V)
	if err == nil && !ok {
		err = lang.Errorf(e.Span(), "this must be %s, and it is %s", wanted.Kind(), eval.KindOf(v))
	}
	return wanted, err
}

// get reads one expression, under the supervision that a statement has.
func get[T any](
	ctx context.Context, sh *Shell, expression string, read func(*eval.Scope, lang.Expr) (T, error),
) (none T, _ error) {
	script, err := lang.Parse("", expression)
	if err != nil {
		return none, err
	}
	var only *lang.ExprStmt
	if len(script.Statements) == 1 {
		only, _ = script.Statements[0].(*lang.ExprStmt)
	}
	if only == nil {
		return none, lang.Errorf(lang.Span{Source: script.Source}, "this must be one expression")
	}
	var result T
	err = sh.supervise(ctx, func(s *session) (err error) {
		result, err = read(s.interpreter.Scope(ctx), only.X)
		return eval.Locate(err, only.Span())
	})
	if err != nil {
		return none, err
	}
	return result, nil
}
