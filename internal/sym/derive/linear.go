package derive

import (
	"slices"

	"gdsh/internal/base/xslices"
	g "gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
)

// coefficients writes each of roots, which are linear in the vector u, as M@u and returns the Ms: a matrix
// for a vector and a vector for a number. It fails where u passes through a matrix on its way.
func coefficients(roots []*g.Node, u *g.Node) ([]*g.Node, bool) {
	depends := g.Dependents([]*g.Node{u}, roots...)
	r := reader{width: u.Shape.Dims[0], forms: map[g.ID]linearForm{}}
	for _, n := range g.OrderWithin(func(n *g.Node) bool { return depends[n.ID] }, roots...) {
		form, ok := r.read(n)
		if !ok || n.Shape.Rank == 2 {
			return nil, false
		}
		r.forms[n.ID] = form
	}
	result := make([]*g.Node, len(roots))
	for i, root := range roots {
		if root.Shape.Rank == 2 {
			return nil, false
		}
		result[i] = r.matrixOf(root)
	}
	return result, true
}

// linearForm is a sum of terms diag(scale)@base. Keeping the scales apart lets those of
// one base merge, so that a Hessian reads X.T@diag(a + b)@X and passes over X once.
type linearForm []linearTerm

type linearTerm struct{ scale, base *g.Node }

func (f linearForm) plus(terms ...linearTerm) linearForm {
	for _, t := range terms {
		const few = 16
		if i := slices.IndexFunc(f[:min(len(f), few)], func(s linearTerm) bool { return s.base.Same(t.base) }); i >= 0 {
			f[i].scale = addFactored([]*g.Node{f[i].scale, t.scale})
		} else {
			f = append(f, t)
		}
	}
	return f
}

func (f linearForm) scaled(change func(scale *g.Node) *g.Node) linearForm {
	result := slices.Clone(f)
	for i := range result {
		result[i].scale = change(result[i].scale)
	}
	return result
}

func formOf(base *g.Node) linearForm { return linearForm{{g.One, base}} }

type reader struct {
	width g.Dim
	forms map[g.ID]linearForm
}

// shapeFor returns the shape of the coefficients of a node of the given shape.
func (r reader) shapeFor(shape g.Shape) g.Shape {
	if shape.IsScalar() {
		return g.Vector(r.width)
	}
	return g.Matrix(shape.Dims[0], r.width)
}

func (r reader) matrixOf(n *g.Node) *g.Node { return r.sum(r.forms[n.ID], n.Shape) }

// sum returns the coefficients of a form, for a node of the given shape.
func (r reader) sum(form linearForm, shape g.Shape) *g.Node {
	terms := make([]*g.Node, len(form))
	for i, t := range form {
		if t.scale.Shape.IsScalar() {
			terms[i] = g.Mul(t.scale, t.base)
		} else {
			terms[i] = g.MatMul(g.Diag(t.scale), t.base)
		}
	}
	return g.Broadcast(g.Add(terms...), r.shapeFor(shape))
}

// spread returns the form of arg once it is broadcast to the shape of n.
func (r reader) spread(arg, n *g.Node) linearForm {
	form := r.forms[arg.ID]
	if form == nil || arg.Shape == n.Shape {
		return form
	}
	return formOf(g.Outer(g.Broadcast(g.One, n.Shape), g.Reshape(r.matrixOf(arg), g.Vector(r.width))))
}

func (r reader) read(n *g.Node) (linearForm, bool) {
	var form linearForm
	switch n.Op {
	case op.Var:
		return formOf(g.Eye(r.width)), true
	case op.Add, op.Broadcast:
		for _, arg := range n.Args {
			form = form.plus(r.spread(arg, n)...)
		}
		return form, true
	case op.Mul:
		i := slices.IndexFunc(n.Args, func(arg *g.Node) bool { return r.forms[arg.ID] != nil })
		others := partialRules[op.Mul](n, n.Args[i], i)
		return r.spread(n.Args[i], n).scaled(func(s *g.Node) *g.Node { return g.Mul(s, others) }), true
	case op.Where:
		form = r.spread(n.Args[1], n).scaled(func(s *g.Node) *g.Node { return g.Where(n.Args[0], s, g.Zero) })
		other := r.spread(n.Args[2], n).scaled(func(s *g.Node) *g.Node { return g.Where(n.Args[0], g.Zero, s) })
		return form.plus(other...), true
	case op.Sum:
		for _, t := range r.forms[n.Args[0].ID] {
			form = form.plus(formOf(g.MatMul(g.Broadcast(t.scale, n.Args[0].Shape), t.base))...)
		}
		return form, true
	case op.MatMul, op.Solve:
		return formOf(g.Rebuild(n, []*g.Node{n.Args[0], r.matrixOf(n.Args[1])})), true
	case op.CumSum:
		return formOf(g.CumSum(r.matrixOf(n.Args[0]))), true
	case op.Index:
		return r.picked(n), true
	case op.Scatter:
		return r.scattered(n), true
	}
	return nil, false
}

// manyPicks is the number of rows from which those of an identity matrix are no longer written out.
const manyPicks = 128

// picks returns the positions of u that a base takes, if it is many rows of the identity.
func picks(base *g.Node) (g.Span, bool) {
	span := g.Whole(base.Shape.Dims[0])
	if base.Op == op.Index && base.Shape.Rank == 2 && base.Places[0][1].IsWhole(base.Args[0].Shape.Dims[1]) {
		span, base = base.Places[0][0], base.Args[0]
	}
	return span, base.IsEye() && base.Shape.Known() && span.Known() && span.Count.N >= manyPicks
}

func isPicking(t linearTerm) bool {
	_, ok := picks(t.base)
	return ok
}

// picked keeps the scales apart from the rows of the identity, which then never have to be built.
func (r reader) picked(n *g.Node) linearForm {
	rows, form := g.Place{n.Places[0][0], g.Whole(r.width)}, r.forms[n.Args[0].ID]
	if rows[0].Count.N < manyPicks || slices.ContainsFunc(form, func(t linearTerm) bool { return !isPicking(t) }) {
		return formOf(g.Index(r.matrixOf(n.Args[0]), rows))
	}
	return xslices.Map(form, func(t linearTerm) linearTerm {
		return linearTerm{g.Index(g.Broadcast(t.scale, n.Args[0].Shape), n.Places[0]), g.Index(t.base, rows)}
	})
}

// scattered adds whole rows, but for terms that pick: those have one entry in each row, which goes to its place alone.
func (r reader) scattered(n *g.Node) linearForm {
	var rows, entries matrix
	shape := r.shapeFor(n.Shape)
	for i, arg := range n.Args {
		to := n.Places[i][0]
		var dense linearForm
		for _, t := range r.forms[arg.ID] {
			from, ok := picks(t.base)
			if !ok || !shape.Known() || !to.Known() {
				dense = append(dense, t)
				continue
			}
			offsets := make([]int, to.Count.N)
			for k := range offsets {
				offsets[k] = to.Position(k)*r.width.N + from.Position(k)
			}
			entries.pieces = append(entries.pieces, t.scale)
			entries.places = append(entries.places, g.Place{g.Picking(offsets)})
		}
		rows.add(r.sum(dense, arg.Shape), to, g.Whole(r.width), false)
	}
	total := g.Scatter(shape, rows.pieces, rows.places)
	if entries.pieces != nil {
		flat := g.Scatter(g.Vector(g.Fixed(shape.Len())), entries.pieces, entries.places)
		total = g.Add(total, g.Reshape(flat, shape))
	}
	return formOf(total)
}
