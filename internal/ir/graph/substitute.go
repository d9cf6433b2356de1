package graph

import (
	"slices"

	"gdsh/internal/ir/op"
)

// Binding gives values to unknowns and to symbolic sizes, by name and all at once.
// A value has the shape of its unknown once the sizes are put in, unless only elementwise operations use it.
type Binding struct {
	Values map[string]*Node
	Sizes  map[string]Dim
}

// Substitute returns roots with the binding put in.
func Substitute(b Binding, roots ...*Node) []*Node {
	open := OrderWithin(func(n *Node) bool { return !n.IsClosed() }, roots...)
	return Transform(roots, open, func(n *Node, args []*Node) *Node {
		if n.Op == op.Var && b.Values[n.Name] != nil {
			return b.Values[n.Name]
		}
		if len(b.Sizes) == 0 || !n.HasSymbolicSize() {
			return Rebuild(n, args)
		}
		switch n.Op {
		case op.Var:
			return StructuredVar(n.Name, b.Shape(n.Shape), n.Structure)
		case op.Size:
			return Size(b.dim(Dim{Name: n.Name}))
		case op.Index, op.Scatter:
			return construct(n, b.Shape(n.Shape), args, b.places(n.Places))
		}
		return construct(n, b.Shape(n.Shape), args, nil)
	})
}

// Shape returns s with the sizes put in.
func (b Binding) Shape(s Shape) Shape {
	s.Dims = [2]Dim{b.dim(s.Dims[0]), b.dim(s.Dims[1])}
	return s
}

func (b Binding) dim(d Dim) Dim {
	if size, ok := b.Sizes[d.Name]; ok {
		return Dim{Name: size.Name, N: size.N + d.N}
	}
	return d
}

func (b Binding) places(places []Place) []Place {
	bound := make([]Place, len(places))
	for i, place := range places {
		bound[i] = slices.Clone(place)
		for axis, span := range place {
			bound[i][axis].Start, bound[i][axis].Count = b.dim(span.Start), b.dim(span.Count)
		}
	}
	return bound
}

// LeastSizes returns each symbolic size under roots with the least value at which all indexes are in range.
func LeastSizes(roots ...*Node) map[string]int {
	least := map[string]int{}
	atLeast := func(d Dim, n int) {
		if !d.Known() {
			least[d.Name] = max(least[d.Name], n-d.N, 1)
		}
	}
	for _, n := range OrderWithin((*Node).HasSymbolicSize, roots...) {
		atLeast(n.Shape.Dims[0], 0)
		atLeast(n.Shape.Dims[1], 0)
		if n.Op == op.Size {
			atLeast(Dim{Name: n.Name}, 1)
		}
		if n.Op != op.Index && n.Op != op.Scatter {
			continue
		}
		whole := n.Shape
		if n.Op == op.Index {
			whole = n.Args[0].Shape
		}
		for _, place := range n.Places {
			for axis, span := range place {
				atLeast(span.Start, 0)
				if span.Step < 0 && span.Count.Known() {
					atLeast(span.Start, span.Count.N-1)
				}
				for i := 0; span.Known() && i < span.Count.N; i++ {
					atLeast(whole.Dims[axis], span.Position(i)+1)
				}
			}
		}
	}
	return least
}

// Bind returns f with the binding put in. Parameters that got a value are gone from the result.
func (f *Function) Bind(b Binding) *Function {
	var params []*Node
	for _, p := range f.params {
		if b.Values[p.Name] == nil {
			params = append(params, StructuredVar(p.Name, b.Shape(p.Shape), p.Structure))
		}
	}
	bound := f.Map(params, func(roots []*Node) []*Node { return Substitute(b, roots...) })
	bound.varied = Substitute(Binding{Sizes: b.Sizes}, f.varied...)
	return bound
}

// Map returns the function of params whose body and guards are those of f, rewritten together.
func (f *Function) Map(params []*Node, rewrite func(roots []*Node) []*Node) *Function {
	roots := rewrite(f.Roots())
	body, rest := roots[0], roots[1:]
	var domain []*Domain
	for _, g := range f.guards {
		g.Arg, rest = rest[0], rest[1:]
		if g.When != nil {
			g.When, rest = rest[0], rest[1:]
		}
		domain = append(domain, Guarded(g))
	}
	return NewFunction(params, body, Intersect(domain...).Guards()).Derived(body, f.varied)
}

// Roots returns the body of f, then the nodes of its guards.
func (f *Function) Roots() []*Node {
	roots := []*Node{f.body}
	for _, g := range f.guards {
		roots = append(roots, g.Arg)
		if g.When != nil {
			roots = append(roots, g.When)
		}
	}
	return roots
}
