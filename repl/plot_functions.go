package repl

import (
	"cmp"
	"strings"

	"gdsh/internal/interp/eval"
	"gdsh/internal/ir/graph"
	"gdsh/internal/sym/format"
	"gdsh/internal/viz/figure"
	"gdsh/lang"
)

// addFunctions adds a function or a formula, or each entry of a vector of them.
func (r *subjectReader) addFunctions(o operand) error {
	if literal, ok := o.expr.(*lang.List); ok {
		for _, e := range literal.Items {
			item, err := r.evaluate(e)
			if err = cmp.Or(err, r.add(item)); err != nil {
				return err
			}
		}
		return nil
	}
	f, err := r.function(o)
	if err != nil {
		return err
	}
	if m, err := r.scope.Math(o.value, o.at); err == nil && m.Bool && f.Body().Op.IsCondition() {
		set := figure.Set{Condition: r.nameFunction(f, o)}
		return cmp.Or(eval.Locate(set.Check(r.Context()), o.at), r.addSubject(set, f.Params(), o.at))
	}
	if shape := f.Body().Shape; shape.Rank == 1 && shape.Known() && f.Len() == 1 && shape.Len() <= figure.MaxItems {
		entries := graph.Enforce(f.Body(), f.Guards())
		for i := 0; i < shape.Len() && err == nil; i++ {
			err = r.addFunction(figure.Function{Function: graph.NewFunction(f.Params(), graph.Item(entries, i), nil),
				Formula: format.Brief(graph.Item(f.Body(), i))}, o.at)
		}
		return err
	}
	return r.addFunction(r.nameFunction(f, o), o.at)
}

func (r *subjectReader) function(o operand) (*eval.Func, error) {
	if name, ok := o.expr.(*lang.Name); ok && r.Lookup(name.Name) == nil {
		return r.scope.EvalFunction(name) // perhaps a built-in, as in plot(sin)
	}
	return r.scope.Function(o.value, o.at)
}

// nameFunction calls f what the user did.
func (r *subjectReader) nameFunction(f *eval.Func, o operand) figure.Function {
	named := figure.Function{Function: f.Function}
	_, isMath := o.value.(eval.Math)
	_, isName := o.expr.(*lang.Name)
	switch {
	case o.expr == nil || r.usesLocals(o.expr): // the same text stands for another function each time round
	case !isMath:
		named.Name = o.at.Brief()
	case !isName:
		named.Formula = o.at.Brief()
	}
	if own, ok := o.value.(*eval.Closure); ok && own.Name() == named.Name {
		body := own.Definition()
		body.Start += strings.Index(body.Text(), "=") + 1
		named.Formula = strings.TrimSpace(body.Brief())
	}
	return named
}

func (r *subjectReader) usesLocals(e lang.Expr) (found bool) {
	lang.Inspect(e, func(n lang.Node) bool {
		name, isName := n.(*lang.Name)
		found = found || isName && r.IsLocal(name.Name)
		return !found
	})
	return found
}

func (r *subjectReader) addFunction(f figure.Function, at lang.Span) error {
	if err := f.Check(r.Context()); err != nil {
		return eval.Locate(err, at)
	}
	return r.addSubject(f, f.Params(), at)
}
