package gradcheck

// Random points miss a kink far out, a narrow bump and a single pole. All of these lie where some
// part of the formula is 0, so each such part is solved by Newton's method, and points are put at
// the root and at several distances on both sides of it.

import (
	"slices"

	"gdsh/internal/ir/analysis"
	g "gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
	"gdsh/internal/solve/problem"
	"gdsh/internal/sym/algebra"
	"gdsh/internal/verify/probe"
)

const mostFeatures = 160

// feature is a number that depends on the point, near whose zeros the formulas may change abruptly.
type feature struct {
	*problem.Objective
	node  *g.Node
	sides algebra.Signs // the signs for which the formulas differ, each of which must be tried if it can occur
	// zeros are the functions that vanish where it does: the bases of a sum of squares, or else itself.
	zeros []probe.Function
}

type featureSet struct {
	in    *instance
	index map[g.ID]*feature
	list  []*feature
}

// add takes the entries of an array through their extremes, which are the first to reach either side.
func (s *featureSet) add(n *g.Node, sides algebra.Signs) {
	switch {
	case !n.HasVar() || n.Shape.Len() == 0:
	case !n.Shape.IsScalar() && n.Shape.Len() <= 8 && !slices.ContainsFunc(g.Order(n), isLargeArray):
		for i := range n.Shape.Len() {
			s.add(g.Item(n, i), sides)
		}
	case !n.Shape.IsScalar():
		s.add(g.Reduce(op.Largest, n, g.All), sides&algebra.Positive)
		s.add(g.Reduce(op.Smallest, n, g.All), sides&algebra.Negative)
	case s.index[n.ID] != nil:
		s.index[n.ID].sides |= sides
	default:
		f := &feature{Objective: s.in.objectiveOf(n), node: n, sides: sides}
		for _, base := range squaredParts(n) {
			f.zeros = append(f.zeros, s.in.objectiveOf(base))
		}
		if len(f.zeros) < 2 {
			f.zeros = []probe.Function{f}
		}
		s.index[n.ID], s.list = f, append(s.list, f)
	}
}

func (in *instance) objectiveOf(n *g.Node) *problem.Objective {
	return problem.New(in.ctx, g.NewFunction(in.f.Params(), n, nil))
}

// squaredParts returns the bases of a multiple of a sum of even powers of numbers, or nil.
// Newton's method on the bases together finds the centre of a narrow bump, where on their sum it would stall.
func squaredParts(n *g.Node) (bases []*g.Node) {
	_, factors := g.Coefficient(n)
	terms := g.Terms(g.Mul(factors...))
	for _, term := range terms {
		_, factors := g.Coefficient(term)
		base, k := g.AsPower(g.Mul(factors...))
		if k.Op != op.Number || !k.Value.IsEven() || k.Value.Sign() < 0 || g.IsNegated(term) != g.IsNegated(terms[0]) {
			return nil
		}
		bases = append(bases, base)
	}
	return bases
}

func isLargeArray(n *g.Node) bool { return n.Shape.Len() > 64 }

// walls returns the features that must not be negative for f to be defined.
func (in *instance) walls() []*feature {
	if in.wallSet.index == nil {
		in.wallSet = featureSet{in: in, index: map[g.ID]*feature{}}
		for _, guard := range in.f.Guards() {
			if guard.When == nil && (guard.Need == g.NeedPositive || guard.Need == g.NeedNonNegative) {
				in.wallSet.add(g.Reduce(op.Smallest, guard.Arg, g.All), 0)
			}
		}
	}
	return in.wallSet.list
}

// features lists the kinks of f and of the claims, the edges of their domains, and then what may hide a narrow bump.
func (in *instance) features(parts []*part) []*feature {
	s := featureSet{in: in, index: map[g.ID]*feature{}}
	roots := []*g.Node{in.f.Body()}
	for _, pt := range parts {
		if pt.claim == nil {
			continue
		}
		claim := in.claimOf(pt)
		roots = append(roots, claim.Body())
		for _, guard := range claim.Guards() {
			if guard.When == nil && guard.Need != g.NeedNonZero && !in.hasGuard(guard) {
				s.add(guard.Arg, algebra.Negative)
			}
			s.add(guard.Arg, 0)
		}
	}
	order := g.OrderWithin((*g.Node).HasVar, roots...)
	for _, n := range order {
		for _, u := range analysis.Switches(n, mostFeatures) {
			s.add(u, sidesOf(n))
			if (n.Op == op.Equal || n.Op == op.NotEqual) && slices.ContainsFunc(g.Order(u), isFloor) {
				s.add(g.Sub(g.Half, g.Apply(op.Abs, u)), algebra.Positive) // it may hold along a whole step
			}
		}
		if isFloor(n) { // the first step each way, which a short range may barely reach
			s.add(n.Args[0], algebra.Negative)
			s.add(g.Sub(n.Args[0], g.One), algebra.Positive)
		}
	}
	for _, guard := range in.f.Guards() {
		s.add(guard.Arg, 0)
	}
	if slices.ContainsFunc(parts, func(pt *part) bool { return pt.proof == unproved }) {
		for _, n := range order {
			if len(s.list) < mostFeatures && (n.Op.IsUnary() || n.Op == op.Pow) {
				s.add(n.Args[0], 0)
			}
		}
	}
	return s.list
}

func isFloor(n *g.Node) bool { return n.Op.Traits().Switch == op.AtWhole }

// sidesOf returns the signs of its switches that n tells apart, and that may both occur.
func sidesOf(n *g.Node) algebra.Signs {
	isExtreme := func(m *g.Node) bool {
		if m.Op == op.Reshape {
			m = m.Args[0]
		}
		return (m.Op == op.Largest || m.Op == op.Smallest || m.Op == op.Max || m.Op == op.Min) &&
			slices.ContainsFunc(m.Args, func(arg *g.Node) bool { return slices.ContainsFunc(n.Args, arg.Same) })
	}
	if n.Op == op.Equal || n.Op == op.NotEqual || slices.ContainsFunc(n.Args, isExtreme) {
		return 0
	}
	return algebra.Negative | algebra.Positive
}

// around returns the points of the domain at and beside the zeros of features, and those zeros.
// Later passes start from points found for other features, and so reach the corners where several meet.
func (in *instance) around(features []*feature, starts [][]float64) (points, roots [][]float64) {
	work := 0.0
	walker := slices.Clone(starts[0])
	for pass := range 6 {
		for _, f := range features {
			if work > pointBudget || in.ctx.Err() != nil {
				return points, roots
			}
			x := walker
			switch {
			case pass == 0:
				x = slices.Clone(starts[0])
			case pass > 3 && len(points) > 0:
				x = slices.Clone(points[in.random.IntN(len(points))])
			case pass > 1:
				x = slices.Clone(starts[in.random.IntN(len(starts))])
			}
			normal := probe.Zero(in.box, x, func() bool {
				work += f.Cost() + 10*float64(len(x)*len(f.zeros)*len(f.zeros))
				return in.ctx.Err() == nil
			}, f.zeros...)
			if normal == nil || slices.ContainsFunc(roots, func(r []float64) bool { return probe.IsClose(r, x) }) {
				continue
			}
			roots = append(roots, slices.Clone(x))
			near := slices.DeleteFunc(probe.Beside(x, normal), func(y []float64) bool {
				return !in.admit(y) || !in.isInside(y)
			})
			points, work = append(points, near...), work+float64(len(near))*in.pointCost()
		}
	}
	return points, roots
}
