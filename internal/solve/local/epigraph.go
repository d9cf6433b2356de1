package local

// A kink that can only raise the objective and the constraints is the least value that some smooth constraints allow
// (its epigraph; Boyd and Vandenberghe, 2004, section 4.1.3), so new variables can stand for it:
//
//	abs(u)     is p + q   with u = p - q and p, q ≥ 0
//	max(a, b)  is b + p   with a - b ≤ p and p ≥ 0, or t with a ≤ t and b ≤ t where b is curved
//	norm(u)    is t       with (t, u) in the second-order cone

import (
	"math"
	"slices"

	"gdsh/internal/ir/analysis"
	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
	"gdsh/internal/solve/interior"
)

// link is a constraint that ties added variables to what they stand for.
type link struct {
	gap      *graph.Node
	relation interior.Relation // Head for a matrix whose rows lie in cones
}

// appendRelations appends those of the entries of l.
func (l link) appendRelations(relations []interior.Relation) []interior.Relation {
	if l.relation != interior.Head {
		return appendTimes(relations, l.relation, l.gap.Shape.Len())
	}
	rows, cols := l.gap.Shape.Extent()
	for range rows {
		relations = appendTimes(append(relations, interior.Head), interior.Tail, cols-1)
	}
	return relations
}

// extension is the variables and constraints that rewriting has added to a problem.
type extension struct {
	vars   []*graph.Node
	floors []float64     // the lower bounds of vars
	starts []*graph.Node // of vars, in the original variables
	links  []link

	meanings map[graph.ID]*graph.Node // of vars, in the original variables
	doubtful bool                     // a kink remains that may raise the objective in some places
}

// variable returns a new variable that stands for a formula, which may hold earlier ones.
func (e *extension) variable(meaning *graph.Node, floor float64) *graph.Node {
	v := graph.Fresh("added", meaning.Shape)
	if e.meanings == nil {
		e.meanings = map[graph.ID]*graph.Node{}
	}
	meaning = graph.Replace(e.meanings, meaning)[0]
	e.meanings[v.ID] = meaning
	e.vars, e.floors, e.starts = append(e.vars, v), append(e.floors, floor), append(e.starts, meaning)
	return v
}

func (e *extension) require(gap *graph.Node) { e.links = append(e.links, link{gap, interior.AtMost}) }

// withoutKinks returns roots, whose roles are given, with variables in place of the kinks that can only raise them.
// If bold, it also replaces those whose role is not known, which gives a relaxation.
func (e *extension) withoutKinks(roots []*graph.Node, rootRoles []role, bold bool) []*graph.Node {
	order, roles := rolesUnder(roots, rootRoles)
	return graph.Transform(roots, order, func(n *graph.Node, args []*graph.Node) *graph.Node {
		if !isKink(n) {
			return graph.Rebuild(n, args)
		}
		own, sign := roles[n.ID], graph.One
		if n.Op == op.Min || n.Op == op.Smallest || whereAsExtreme(n) == op.Min {
			own, sign = own.flipped(), graph.Int(-1)
		}
		if own == raises || own == either && bold {
			return e.standIn(n, args, sign)
		}
		e.doubtful = e.doubtful || own == either
		return graph.Rebuild(n, args)
	})
}

// standIn returns what takes the place of the kink n, whose arguments have become args. Times sign, n is convex.
func (e *extension) standIn(n *graph.Node, args []*graph.Node, sign *graph.Node) *graph.Node {
	rebuilt := graph.Rebuild(n, args)
	switch n.Op {
	case op.Abs:
		u := args[0]
		p := e.variable(graph.Apply(op.Max, u, graph.Zero), 0)
		q := e.variable(graph.Apply(op.Max, graph.Neg(u), graph.Zero), 0)
		e.links = append(e.links, link{graph.Add(u, graph.Neg(p), q), interior.Equal})
		return graph.Add(p, q)
	case op.Largest, op.Smallest:
		t := e.variable(rebuilt, math.Inf(-1))
		e.require(graph.Mul(sign, graph.Sub(args[0], graph.KeepAxis(t, n.Axis))))
		return t
	case op.Pow:
		if parts := normParts(rebuilt); parts != nil {
			return e.norm(rebuilt, parts)
		}
	case op.Where:
		return e.extreme(rebuilt, args[1:], sign)
	case op.Max, op.Min:
		return e.extreme(rebuilt, args, sign)
	}
	return rebuilt
}

// extreme returns what takes the place of n, which is the largest of sides or, with a sign of -1, the smallest.
func (e *extension) extreme(n *graph.Node, sides []*graph.Node, sign *graph.Node) *graph.Node {
	base := slices.IndexFunc(sides, (*graph.Node).IsClosed)
	if base < 0 {
		base = slices.Index(analysis.AreAffine(sides...), true)
	}
	var t *graph.Node
	if base < 0 {
		t = e.variable(n, math.Inf(-1))
	} else {
		t = graph.Add(sides[base], graph.Mul(sign, e.variable(graph.Mul(sign, graph.Sub(n, sides[base])), 0)))
	}
	for i, side := range sides {
		if i != base {
			e.require(graph.Mul(sign, graph.Sub(side, t)))
		}
	}
	return t
}

// norm returns what takes the place of the norm n. Its link has a row for each entry of n.
func (e *extension) norm(n *graph.Node, parts []normPart) *graph.Node {
	t, count, width := e.variable(n, math.Inf(-1)), graph.Fixed(n.Shape.Len()), 0
	var pieces []*graph.Node
	var places []graph.Place
	for _, part := range append([]normPart{{t, graph.All}}, parts...) {
		if part.axis == graph.Down {
			part.residual = graph.Transpose(part.residual)
		}
		cols := graph.Fixed(part.residual.Shape.Len() / count.N)
		pieces = append(pieces, graph.Reshape(part.residual, graph.Matrix(count, cols)))
		places = append(places, graph.Place{graph.Whole(count), graph.Run(graph.Fixed(width), cols)})
		width += cols.N
	}
	rows := graph.Scatter(graph.Matrix(count, graph.Fixed(width)), pieces, places)
	e.links = append(e.links, link{rows, interior.Head})
	return t
}

// longSum is the terms from which a sum that many constraints share is worth a variable.
const longSum = 32

// withoutSharedSums returns gaps with variables in place of the long sums that would fill the Jacobian: those that are
// repeated over an array, as in w <= sum(w)/10, and running totals.
func (e *extension) withoutSharedSums(gaps []*graph.Node) []*graph.Node {
	order := graph.OrderWithin(func(n *graph.Node) bool { return n.HasVar() && n.HasArray() }, gaps...)
	repeated := map[graph.ID]bool{}
	for _, n := range slices.Backward(order) {
		spreads := (n.Op.IsElementwise() || n.Op == op.Broadcast) && (repeated[n.ID] || n.Shape.Len() > longSum)
		for _, arg := range n.Args {
			if spreads && arg.Shape.IsScalar() {
				repeated[arg.ID] = true
			}
		}
	}
	return graph.Transform(gaps, order, func(n *graph.Node, args []*graph.Node) *graph.Node {
		rebuilt := graph.Rebuild(n, args)
		if rebuilt.Op == op.CumSum && n.Shape.Rank == 1 && n.Shape.Len() > longSum {
			totals, allButOne := e.variable(rebuilt, math.Inf(-1)), graph.Fixed(n.Shape.Len()-1)
			before := graph.Index(totals, graph.Place{graph.Run(graph.Fixed(0), allButOne)})
			gap := graph.Sub(graph.Add(args[0], graph.Flatten(graph.Zero, before)), totals)
			e.links = append(e.links, link{gap, interior.Equal})
			return totals
		}
		if n.Op != op.Sum || !repeated[n.ID] || n.Args[0].Shape.Len() <= longSum {
			return rebuilt
		}
		total := e.variable(rebuilt, math.Inf(-1))
		e.links = append(e.links, link{graph.Sub(rebuilt, total), interior.Equal})
		return total
	})
}

// normPart is a residual whose squares add to those of a norm: along an axis, unless it has the norm's shape.
type normPart struct {
	residual *graph.Node
	axis     graph.Axis
}

// normParts returns the parts of n if it is a norm, which is the root of squares alone.
func normParts(n *graph.Node) (parts []normPart) {
	if n.Op != op.Pow || !n.Args[1].Same(graph.Half) || n.Shape.Len() == 0 {
		return nil
	}
	for _, term := range graph.Terms(n.Args[0]) {
		residual, shape, axis := asSquare(term), n.Shape, graph.All
		if weight, inner := splitConstant(term); inner.Op == op.Sum && weight.Shape.IsScalar() && term.Shape == shape {
			residual, shape, axis = asSquare(graph.Mul(weight, inner.Args[0])), inner.Args[0].Shape, inner.Axis
		}
		if residual == nil || !term.HasVar() {
			return nil
		}
		parts = append(parts, normPart{graph.Broadcast(residual, shape), axis})
	}
	return parts
}
