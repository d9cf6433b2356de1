package eval

import (
	"gdsh/internal/ir/array"
	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
	"gdsh/lang"
)

var structures = [...]graph.Structure{
	lang.General: graph.General, lang.Symmetric: graph.Symmetric, lang.PosDef: graph.PositiveDefinite,
}

// declared returns the unknown that decl describes, and a scope in which its free size names are sizes.
func (s *Scope) declared(decl lang.Decl) (*graph.Node, *Scope, error) {
	shape := graph.Shape{Rank: len(decl.Sizes)}
	for axis, size := range decl.Sizes {
		lang.Inspect(size, func(n lang.Node) bool {
			name, ok := n.(*lang.Name)
			if ok && s.isFree(name.Name) {
				s = s.Bind(name.Name, Math{Node: graph.Size(graph.Dim{Name: name.Name})})
			}
			_, isCall := n.(*lang.Call)
			return !isCall
		})
		var err error
		if shape.Dims[axis], err = s.size(size); err != nil {
			return nil, nil, err
		}
	}
	if decl.Structure != lang.General && !shape.IsSquare() {
		return nil, nil, lang.Errorf(decl.Span, "only a square matrix can be symmetric or posdef")
	}
	unknown := graph.StructuredVar(decl.Name.Name, shape, structures[decl.Structure])
	return unknown, s, CheckLen(decl.Span, shape)
}

// isFree reports whether name stands for no number, though it may have been declared an unknown by sym.
func (s *Scope) isFree(name string) bool {
	m, ok := s.Lookup(name).(Math)
	return s.local(name) == nil && (!ok || m.Node.IsVarNamed(name) && m.Node.Shape.IsScalar())
}

func (s *Scope) size(e lang.Expr) (graph.Dim, error) {
	v, err := s.Eval(e)
	if err != nil {
		return graph.Dim{}, err
	}
	return s.Size(v, e.Span())
}

// Size returns v as the length of an axis.
func (s *Scope) Size(v Value, at lang.Span) (graph.Dim, error) {
	d, err := s.position(v, at)
	switch {
	case err != nil:
		return d, err
	case d.Known() && d.N < 0:
		return d, lang.Errorf(at, "a size cannot be negative, and this is %d", d.N)
	}
	return d, CheckLen(at, graph.Vector(d))
}

// position returns v as a whole number, or as a symbolic size plus one.
func (s *Scope) position(v Value, at lang.Span) (graph.Dim, error) {
	m, ok := v.(Math)
	if !ok || m.IsKnown() {
		k, err := s.Int(v, at)
		return graph.Fixed(k), err
	}
	for _, term := range graph.Terms(m.Node) {
		if rest := graph.Sub(m.Node, term); term.Op == op.Size && rest.Op == op.Number {
			if k, whole := rest.Value.Int(); whole {
				return graph.Dim{Name: term.Name, N: k}, nil
			}
		}
	}
	if m.Node.HasVar() {
		return graph.Dim{}, NeedsValue(m, at, "a whole number")
	}
	return graph.Dim{}, lang.Errorf(at, "a symbolic size can only have a whole number added to it")
}

// CheckLen refuses an array past the limit on size.
func CheckLen(at lang.Span, shape graph.Shape) error {
	if shape.Len() > array.MaxLen {
		return lang.Errorf(at, "an array of %s is too large: the limit is %d entries", shape, array.MaxLen)
	}
	return nil
}
