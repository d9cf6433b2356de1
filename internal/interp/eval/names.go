package eval

import (
	"slices"

	"gdsh/internal/ir/graph"
	"gdsh/internal/sym/format"
)

// NamedFormulas returns the formulas that have names, in no order. Those with an entry per row are
// left out, since the name of one may not stand everywhere that its formula is written,
// and so is ans, which printing changes.
func (s *Scope) NamedFormulas() format.Names {
	var names format.Names
	for name, v := range s.in.globals {
		if m, ok := v.(Math); ok && !m.Node.IsClosed() && !m.Node.Op.IsLeaf() && !m.PerRow && name != "ans" {
			names = append(names, format.Name{Text: name, Formula: m.Node})
		}
	}
	return names
}

// withNames returns a derivative that prints by the names now in force.
func (s *Scope) withNames(f *Func) *Func {
	if f.Primal == nil {
		return f
	}
	named := *f
	named.names = s.NamedFormulas()
	return &named
}

// Written returns the formula to print for f. A derivative uses the user's names, but for a name of the number
// that was differentiated, and one of the whole result that is no part of the primal.
func (f *Func) Written() *graph.Node {
	if f.Primal == nil {
		return f.Body()
	}
	body := format.Textbook(f.Body())
	_, whole := graph.SplitScalar(body)
	names := slices.DeleteFunc(f.names.For(append(graph.Vars(f.Primal), f.Params()...)), func(n format.Name) bool {
		_, rest := graph.SplitScalar(n.Formula)
		if rest.Shape.IsScalar() {
			return n.Formula.Same(f.Primal)
		}
		return rest.Same(whole) && !slices.ContainsFunc(graph.Order(f.Primal), rest.Same)
	})
	return names.Around(f.Primal).Fold(body)
}
