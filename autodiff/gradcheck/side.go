package gradcheck

import (
	"cmp"
	"math"
	"slices"

	"gdsh/internal/ir/analysis"
	g "gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
	"gdsh/internal/sym/algebra"
	"gdsh/internal/verify/enclose"
	"gdsh/internal/verify/interval"
	"gdsh/internal/verify/ranges"
)

// sideBudget bounds the interval operations of one search for the far side of a kink.
const sideBudget = 400_000

// missedSides looks for each side of a kink that none of points lies on. It returns the
// points that it finds, and in words a side that it can neither reach nor rule out, if there is one.
// Where kinks move with a size, a side that is out of reach here may not be at another size.
func (in *instance) missedSides(features []*feature, points [][]float64, bySize []*g.Node) (
	found [][]float64, doubt string,
) {
	if i := slices.IndexFunc(bySize, func(u *g.Node) bool { return !u.HasVar() }); i >= 0 {
		doubt = "it depends on the sign of " + brief(bySize[i]) + ", and only small sizes were tried"
	}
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
			} else if !settled || bySize != nil || in.isPositiveAtAnEnd(wanted, points[0]) {
				doubt = "no point was found where " + brief(g.Less(g.Zero, wanted)) + ", nor is one ruled out"
			}
		}
	}
	return found, doubt
}

// sizeSwitches returns the switches of f and of the claims whose values change with a symbolic size.
func (p *exercise) sizeSwitches(parts []*part) []*g.Node {
	roots := []*g.Node{p.f.Body()}
	for _, pt := range parts {
		if pt.claim != nil {
			roots = append(roots, pt.claim.Body())
		}
	}
	counts := func(n *g.Node) bool {
		return n.Op == op.Size || n.Op == op.Sum || n.Op == op.Prod || n.Op == op.MatMul || n.Op == op.LogSumExp
	}
	var switches []*g.Node
	for _, n := range g.OrderWithin((*g.Node).HasSymbolicSize, roots...) {
		for _, u := range analysis.Switches(n, mostFeatures) {
			if slices.ContainsFunc(g.OrderWithin((*g.Node).HasSymbolicSize, u), counts) {
				switches = append(switches, u)
			}
		}
	}
	return switches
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
		whole[i] = interval.Interval{Lo: in.box.Lo[i], Hi: in.box.Hi[i]}
	}
	queue, hasSliver := [][]interval.Interval{whole}, false
	for work := 0; len(queue) > 0 && work < sideBudget && in.ctx.Err() == nil; work += tape.Cost() {
		box := queue[0]
		queue = queue[1:]
		if !(evaluator.Over(box)[0].Hi > 0) || !(evaluator.Far(box, 0).Hi > 0) {
			continue
		}
		middle := make([]float64, len(box))
		for i, side := range box {
			middle[i] = side.Mid()
		}
		widest := slices.MaxFunc(relevant, func(i, k int) int { return cmp.Compare(breadth(box[i]), breadth(box[k])) })
		low, high := slices.Clone(box), slices.Clone(box)
		low[widest].Hi, high[widest].Lo = middle[widest], middle[widest]
		if breadth(box[widest]) > 1e-14 {
			queue = append(queue, low, high)
		} else if !in.isAlongEdge(box, widest, evaluator) {
			hasSliver = true
		}
		if in.admit(middle) {
			if at := evaluator.Over(boxAround(decimals(middle)))[0]; at.Lo > 0 && at.Grade >= interval.Defined {
				return middle, true
			}
		}
	}
	return nil, len(queue) == 0 && !hasSliver
}

// isAlongEdge reports whether a box too thin to split touches the edge of the range or of the domain, where a kink is
// expected. Anywhere else it may hide a side that is narrower than float64 can resolve.
func (in *instance) isAlongEdge(box []interval.Interval, axis int, evaluator *enclose.Evaluator) bool {
	isNear := func(x, end float64) bool { return math.Abs(x-end) <= 1e-13*max(1, math.Abs(x)) }
	return isNear(box[axis].Lo, in.box.Lo[axis]) || isNear(box[axis].Hi, in.box.Hi[axis]) ||
		evaluator.Over(box)[0].Grade < interval.Defined
}

// isPositiveAtAnEnd reports whether n is positive with an entry of x moved to an exact end of its range.
// Between that end and the nearest decimal inside, no point can be tried.
func (in *instance) isPositiveAtAnEnd(n *g.Node, x []float64) bool {
	tape := in.tape(in.f.Guards(), n)
	for _, i := range in.entriesUnder(n) {
		lo, hi := in.given[i].Ends()
		for _, end := range []ranges.End{lo, hi} {
			if end.Formula == nil || end.Formula.Same(ranges.Decimal(end.Nearest).Formula) {
				continue
			}
			point := balls(decimals(x), lastPrecision)
			point[i] = end.Ball(lastPrecision)
			if in.at(tape, point, lastPrecision)[0].IsPositive() {
				return true
			}
		}
	}
	return false
}

// breadth is the width of a side beside its distance from 0.
func breadth(side interval.Interval) float64 {
	if !side.IsBounded() {
		return 2 / (1 + math.Log2(1+side.Mig())) // far out, the other sides get their turn
	}
	return side.Width() / max(side.Mag(), 1)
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
