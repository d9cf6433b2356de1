package gradcheck

import (
	"cmp"
	"slices"

	"gdsh/internal/algebra"
	g "gdsh/internal/graph"
	"gdsh/internal/interval"
	"gdsh/internal/op"
)

const (
	// sideBudget bounds the interval operations of one search for the far side of a kink.
	sideBudget = 400_000
	// farthest is how far from 0 that search looks.
	farthest = 1e15
)

// missedSides looks for each side of a kink that none of points lies on. It returns the
// points that it finds, and in words a side that it can neither reach nor rule out, if there is one.
func (in *instance) missedSides(features []*feature, points [][]float64) (found [][]float64, doubt string) {
	for _, f := range features {
		for _, side := range []algebra.Signs{algebra.Positive, algebra.Negative} {
			wanted, sign := f.node, 1.0
			if side == algebra.Negative {
				wanted, sign = g.Neg(wanted), -1
			}
			isBeyond := func(x []float64) bool { return in.ctx.Err() != nil || sign*f.Value(x) > 0 }
			if f.sides&side == 0 || slices.ContainsFunc(points, isBeyond) || in.isNeverPositive(wanted) {
				continue
			}
			if x, settled := in.seekPositive(wanted); x != nil {
				found = append(found, x)
			} else if !settled {
				doubt = "no point was found where " + brief(g.Less(g.Zero, wanted)) + ", nor is one ruled out"
			}
		}
	}
	return found, doubt
}

func (in *instance) isNeverPositive(n *g.Node) bool {
	n = g.Neg(n)
	if n.Op == op.Smallest {
		n = n.Args[0]
	}
	return n.IsNonNegative() ||
		!n.HasArray() && in.domain(false).Implies(in.ctx, g.Guard{Need: g.NeedNonNegative, Arg: n})
}

// seekPositive bisects the domain for a point where n is positive. Settled with no point means there is none.
func (in *instance) seekPositive(n *g.Node) (x []float64, settled bool) {
	tape, relevant := in.tape(in.f.Guards(), n), in.entriesUnder(n)
	if tape == nil {
		return nil, false
	}
	evaluator := tape.NewEvaluator()
	whole := make([]interval.Interval, in.f.Len())
	for i := range whole {
		lo, hi := in.box.Lo[i], in.box.Hi[i]
		whole[i] = interval.Interval{Lo: max(lo, min(hi, -farthest)), Hi: min(hi, max(lo, farthest))}
	}
	queue := [][]interval.Interval{whole}
	for work := 0; len(queue) > 0 && work < sideBudget && in.ctx.Err() == nil; work += tape.Cost() {
		box := queue[0]
		if queue = queue[1:]; !(evaluator.Over(box)[0].Hi > 0) {
			continue
		}
		middle := make([]float64, len(box))
		for i, side := range box {
			middle[i] = side.Mid()
		}
		widest := slices.MaxFunc(relevant, func(i, k int) int { return cmp.Compare(box[i].Width(), box[k].Width()) })
		low, high := slices.Clone(box), slices.Clone(box)
		low[widest].Hi, high[widest].Lo = middle[widest], middle[widest]
		if box[widest].Width() > 1e-14*max(box[widest].Mag(), 1e-30) { // a sliver along an edge holds no further point
			queue = append(queue, low, high)
		}
		if in.admit(middle) {
			if at := evaluator.Over(boxAround(decimals(middle)))[0]; at.Lo > 0 && at.Grade >= interval.Defined {
				return middle, true
			}
		}
	}
	return nil, len(queue) == 0
}

// entriesUnder returns the positions in a point of the unknowns that n or the domain depends on.
func (in *instance) entriesUnder(n *g.Node) []int {
	var entries []int
	for _, v := range g.Vars(append(in.f.Roots()[1:], n)...) {
		i := in.unknowns[v.Name]
		for k := in.offsets[i]; k < in.offsets[i+1]; k++ {
			entries = append(entries, k)
		}
	}
	return entries
}
