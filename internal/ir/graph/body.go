package graph

// A loop, a differential equation, a root and an integral are each one node, which holds formulas in variables of
// its own. Those formulas are closed: whatever else they use is an argument of the node, and a variable stands for
// it inside. So a pass that knows nothing of bodies still sees all that a node depends on, substitution can capture
// nothing, and work that is the same at every step is done once. Inside, variables are known by their position, so
// bodies that differ only in names are the same.

import (
	"slices"

	"gdsh/internal/base/xslices"
	"gdsh/internal/ir/op"
)

// A Body describes a node that has variables of its own. Only the sizes of a root or an integral may be symbolic.
//
//	Op         Own                     Given                             Results
//	Iterate    the states, then rows   the starts, then their sequences  the next states
//	ODE        the states, the time    their starts, then the times      the rates
//	Root       x                       the start or NaN, low, high       what is 0 at the root
//	Integrate  x                       low, high                         the integrand
//
// A sequence has the entries of its row variable for one step after another. The value of an Iterate or an ODE is
// one vector for all states, which [Body.History] and [Body.Last] take apart. The other two work entry by entry.
type Body struct {
	Op                  op.Op
	Own, Given, Results []*Node

	Steps     int     // Iterate
	Kept      []bool  // Iterate: for each state, whether the value has all its steps, or only the last
	Tolerance float64 // ODE

	// Events is set for an ODE that holds the sensitivities of a system whose rates jump. It is the vector of their
	// step functions, and the vector of the derivatives of their times, as ode.Events has them.
	Events []*Node
}

// DefaultTolerance is the relative error of an ODE for which none is given.
const DefaultTolerance = 1e-8

// integralTolerance is that of every integral.
const integralTolerance = 1e-10

// Inner is a body as its node holds it. It refers to no data, and its Given are the node's first arguments.
type Inner struct {
	Body
	Inputs []*Node // the variables that stand for the arguments after the given ones
	ID     ID

	entrywise bool
}

// HasBody reports whether n or anything under it has variables of its own.
func (n *Node) HasBody() bool { return n.facts&hasBody != 0 }

// Accuracy returns the relative error that the differential equations and integrals under roots are computed to,
// or 0 if there are none.
func Accuracy(roots ...*Node) (accuracy float64) {
	for _, n := range OrderWithin((*Node).HasBody, roots...) {
		if n.Op.HasBody() {
			accuracy = max(accuracy, n.Inner.Tolerance, Accuracy(n.Inner.Results...))
		}
		if n.Op == op.Integrate {
			accuracy = max(accuracy, integralTolerance)
		}
	}
	return accuracy
}

// IsEntrywise reports whether each entry of n comes from those of its arguments that broadcast to it.
func (n *Node) IsEntrywise() bool { return n.Op.IsElementwise() || n.Op.HasBody() && n.Inner.entrywise }

// Open returns the body of n with fresh variables of its own and with the arguments put in.
func (n *Node) Open() Body {
	b, given := n.Inner.Body, len(n.Args)-len(n.Inner.Inputs)
	b.Own, b.Given = FreshLike(b.Own...), slices.Clone(n.Args[:given])
	inside, outside := slices.Concat(n.Inner.Own, n.Inner.Inputs), slices.Concat(b.Own, n.Args[given:])
	b.Results, b.Events = Put(inside, outside, b.Results...), Put(inside, outside, b.Events...)
	return b
}

// Node returns the node that b describes.
func (b Body) Node() *Node {
	results := slices.Clone(b.Results)
	entrywise := false
	switch b.Op {
	case op.Iterate, op.ODE:
		if b.points() == 0 || b.Op == op.Iterate && b.Steps == 0 {
			return Flatten(b.Given[:len(results)*b.points()]...)
		}
		for i, result := range results {
			results[i] = Broadcast(result, b.Own[i].Shape)
		}
		b.Results = results
		b = b.withoutUnusedRows()
	default:
		entrywise = b.IsEntrywise()
		if shape := JoinShapes(slices.Concat(b.Given, results)...); !entrywise && !shape.IsScalar() {
			return b.entryByEntry(shape)
		}
	}
	inner, captured := b.close(Dependents(b.Own, slices.Concat(results, b.Events)...), entrywise)
	return inner.apply(slices.Concat(b.Given, captured))
}

// IsEntrywise reports whether the variables of b pass only through operations that work entry by entry.
// An array of roots or integrals is then one node, and otherwise a node for each entry.
func (b Body) IsEntrywise() bool {
	depends := Dependents(b.Own, b.Results...)
	path := OrderWithin(func(n *Node) bool { return depends[n.ID] }, b.Results...)
	return !slices.ContainsFunc(path, func(n *Node) bool {
		return n.Op != op.Var && n.Op != op.Broadcast && !n.IsEntrywise()
	})
}

func (b Body) withoutUnusedRows() Body {
	if b.Op != op.Iterate {
		return b
	}
	used, states := Dependents(Vars(b.Results...)), len(b.Results)
	own, given := slices.Clone(b.Own[:states]), slices.Clone(b.Given[:states])
	for i := states; i < len(b.Own); i++ {
		if used[b.Own[i].ID] {
			own, given = append(own, b.Own[i]), append(given, b.Given[i])
		}
	}
	b.Own, b.Given = own, given
	return b
}

// entryByEntry returns the array, of a known shape, of a node for each entry of b.
func (b Body) entryByEntry(shape Shape) *Node {
	entries := make([]*Node, shape.Len())
	for i := range entries {
		entry := func(n *Node) *Node { return Item(Broadcast(n, shape), i) }
		one := b
		one.Given, one.Results = xslices.Map(b.Given, entry), xslices.Map(b.Results, entry)
		entries[i] = one.Node()
	}
	return Assemble(shape, entries)
}

// close takes out of b the largest parts that do not depend on its own variables, but for plain constants.
func (b Body) close(depends map[ID]bool, entrywise bool) (inner *Inner, captured []*Node) {
	inner = &Inner{Body: b, entrywise: entrywise}
	inner.Own, inner.Given = make([]*Node, len(b.Own)), nil
	var inside Table[*Node]
	for i, v := range b.Own {
		inner.Own[i] = unnamed(v.Name, v.Shape, positionTag|uint64(i))
		inside.Set(v.ID, inner.Own[i])
	}
	var bring func(n *Node) *Node
	bring = func(n *Node) *Node {
		m, known := inside.Get(n.ID)
		switch {
		case known:
			return m
		case n.IsClosed() && (!n.HasArray() || !entrywise && isConstantList(n)):
			return n
		case n.Op == op.Broadcast && entrywise:
			m = bring(n.Args[0])
		case depends[n.ID], uniform(n) != nil && !n.Shape.IsScalar(), n.Op == op.Transpose && !entrywise:
			m = Rebuild(n, xslices.Map(n.Args, bring))
		default:
			shape := n.Shape
			if entrywise {
				shape = Shape{}
			}
			m = unnamed("", shape, positionTag|uint64(len(b.Own)+len(captured)))
			inner.Inputs, captured = append(inner.Inputs, m), append(captured, n)
		}
		inside.Set(n.ID, m)
		return m
	}
	inner.Results, inner.Events = xslices.Map(b.Results, bring), xslices.Map(b.Events, bring)
	if shape := b.Results[0].Shape; entrywise && JoinShapes(captured...) != shape { // it came of a Broadcast
		inner.Inputs = append(inner.Inputs, unnamed("", Shape{}, positionTag|uint64(len(b.Own)+len(captured))))
		captured = append(captured, Broadcast(Zero, shape))
	}
	return inner.sealed(), captured
}

// isConstantList reports whether n is an array of numbers as typed, which compiles best where it is used.
func isConstantList(n *Node) bool {
	return n.IsListOfScalars() && !slices.ContainsFunc(n.Args, (*Node).HasArray)
}

func (in *Inner) sealed() *Inner {
	in.ID = ID{}.with(uint64(in.Op)).with(uint64(in.Steps)).withFloat(in.Tolerance).with(uint64(len(in.Own)))
	for _, n := range slices.Concat(in.Own, in.Inputs, in.Results, in.Events) {
		in.ID = in.ID.withID(n.ID)
	}
	for _, kept := range in.Kept {
		in.ID = in.ID.withFloat(op.Truth(kept))
	}
	return in
}

func (in *Inner) apply(args []*Node) *Node {
	n := &Node{Op: in.Op, Args: args, Detail: &Detail{Inner: in}, facts: hasBody | hasArray | hasFloat}
	switch {
	case in.Op == op.Iterate || in.Op == op.ODE:
		b := in.Body
		b.Given = args
		n.Shape = Vector(Fixed(b.Offset(len(b.Results))))
	case in.entrywise:
		n.Shape = JoinShapes(args...)
	}
	if in.Op == op.Integrate && args[0].Same(args[1]) {
		return ZerosLike(n)
	}
	return seal(n, in.ID)
}

// Root returns, entry by entry, the number x at which f is 0, looking from start.
func Root(f, x, start *Node) *Node {
	return Body{Op: op.Root, Own: []*Node{x}, Given: []*Node{start, Inf(-1), Inf(1)}, Results: []*Node{f}}.Node()
}

// Integral returns, entry by entry, the integral of f by the number x.
func Integral(f, x, low, high *Node) *Node {
	return Body{Op: op.Integrate, Own: []*Node{x}, Given: []*Node{low, high}, Results: []*Node{f}}.Node()
}
