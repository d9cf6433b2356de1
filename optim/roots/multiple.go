package roots

import (
	"slices"

	"gdsh/internal/base/xslices"
	"gdsh/internal/ir/graph"
	"gdsh/internal/sym/algebra"
	"gdsh/internal/sym/derive"
	"gdsh/internal/verify/branch"
	"gdsh/internal/verify/enclose"
	"gdsh/internal/verify/interval"

	"gonum.org/v1/gonum/floats"
)

// Around a multiple root, Newton's method cannot isolate and intervals lose all to rounding. If the root c is known
// exactly, Taylor's theorem takes over. Let an equation F vanish at c with its derivatives below the kth. Then
// F(c + d) is, but for a positive factor, its kth derivative along d at some point between. That is homogeneous in d,
// so c is the only root in a box if, for each d on the faces of a cube, it is nowhere 0 in the box for some equation.

const (
	// maxOrder is the highest derivative that is consulted at a multiple root or a degenerate critical point.
	maxOrder = 12
	// suspectWidth is the relative width at which a box that Newton's method has not shrunk may hold a multiple root.
	suspectWidth = 0x1p-8
)

// clearAround looks for a multiple root in or beside a small box. If it is the only one in a larger box, it is
// admitted, and the search passes over that.
func (p *pruner) clearAround(b branch.Box) {
	near := inflated(b, 2)
	r := p.newRoot(p.system, near)
	for i, side := range near {
		likely := guesses(side)
		if len(likely) == 0 {
			return
		}
		r.exact[i] = likely[0].value
	}
	p.budget.Spend(p.cost)
	if !r.liesIn(near) || slices.ContainsFunc(p.tried, func(b branch.Box) bool { return slices.Equal(b, r.inner) }) {
		return
	}
	p.tried = append(p.tried, r.inner)
	isMissed := func(value interval.Range) bool { return !value.Contains(0) }
	if slices.ContainsFunc(p.survey.At(r.inner), isMissed) || !r.recognise() {
		return
	}
	around := xslices.Map(r.inner, func(side interval.Interval) interval.Interval {
		reach := 8 * suspectWidth * max(1, side.Mag())
		return side.Add(interval.Interval{Lo: -reach, Hi: reach})
	})
	if p.isOnlyRoot(r, around) {
		p.admit(r)
		p.cleared = append(p.cleared, around)
	}
}

// isWithin reports whether all sides are at most so wide, relative to their size or to 1.
func isWithin(b branch.Box, width float64) bool {
	return !slices.ContainsFunc(b, func(side interval.Interval) bool {
		return !(side.Width() <= width*max(1, side.Mig()))
	})
}

func (p *pruner) isCleared(b branch.Box) bool {
	return slices.ContainsFunc(p.cleared, func(around branch.Box) bool { return slices.Equal(around.Hull(b), around) })
}

// isOnlyRoot reports whether a box holds no solution but the exact root r.
func (p *pruner) isOnlyRoot(r *root, b branch.Box) bool {
	const mostBoxes = 500
	b = b.Hull(r.inner)
	if !slices.ContainsFunc(b, func(side interval.Interval) bool { return !side.IsPoint() }) {
		return true
	}
	direction := xslices.Map(b, func(interval.Interval) *graph.Node { return graph.Fresh("d", graph.Shape{}) })
	var leading []*graph.Node
	for _, n := range p.equations {
		if derivative := r.leadingDerivative(n, direction); derivative != nil {
			leading = append(leading, derivative)
		}
	}
	tape, err := enclose.Compile(slices.Concat(p.unknowns, direction), slices.Concat(leading, p.equations), nil)
	if err != nil {
		return false
	}
	evaluator := tape.NewEvaluator()
	faces := facesOf(slices.Repeat(branch.Box{{Lo: -1, Hi: 1}}, len(b)))
	for i := 0; i < len(faces); i++ {
		values := evaluator.Over(slices.Concat(b, faces[i]))
		isRough := func(value interval.Range) bool { return value.Grade < interval.Smooth }
		if i > mostBoxes || !p.budget.Spend(tape.Cost()) || slices.ContainsFunc(values, isRough) {
			return false
		}
		if !slices.ContainsFunc(values[:len(leading)], func(value interval.Range) bool { return !value.Contains(0) }) {
			widest := floats.MaxIdx(xslices.Map(faces[i], interval.Interval.Width))
			if faces[i][widest].IsPoint() {
				return false
			}
			lower, upper := faces[i].Halves(widest, faces[i][widest].Mid())
			faces = append(faces, lower, upper)
		}
	}
	return true
}

// leadingDerivative returns the first derivative of n along a direction that is not proved 0 at r, or nil.
func (r *root) leadingDerivative(n *graph.Node, direction []*graph.Node) *graph.Node {
	for range maxOrder {
		gradient, err := derive.Gradient(r.ctx, n, r.unknowns)
		if err != nil || len(graph.Order(n)) > maxSymbols {
			return nil
		}
		n = dot(gradient, direction)
		if !n.IsExact() {
			return nil
		}
		if !(algebra.Domain{}).IsZero(r.ctx, r.withExact(n)) {
			return n
		}
	}
	return nil
}

func facesOf(b branch.Box) (faces []branch.Box) {
	for j, side := range b {
		for _, end := range []float64{side.Lo, side.Hi} {
			face := slices.Clone(b)
			face[j] = interval.Point(end)
			faces = append(faces, face)
		}
	}
	return faces
}
