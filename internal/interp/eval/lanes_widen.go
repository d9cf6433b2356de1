package eval

import (
	"math"
	"slices"

	"gdsh/internal/ir/analysis"
	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
	"gdsh/internal/linalg/simd"
	"gdsh/lang"
)

// widenGuards drops those that known numbers meet.
func (s *Scope) widenGuards(guards []graph.Guard, at lang.Span) (*graph.Domain, error) {
	var domains []*graph.Domain
	for _, g := range guards {
		condition := g.Holds()
		holds, ok := s.lanes.Widen(condition)
		switch {
		case !ok || condition.IsClosed() || !s.roundsAlike(condition) && !s.isFarFromZero(g, at):
			return nil, errItemByItem
		case holds == nil && s.lanes.nest != nil && s.lanes.nest.guards[g.Arg.ID]:
			domains = append(domains, graph.Guarded(g))
			continue
		case holds == nil:
			domains = append(domains, graph.DomainFrom(graph.Wholly([]graph.Guard{g})))
			continue
		case holds.IsClosed():
			everywhere, err := s.Float(Math{Node: graph.Reduce(op.Smallest, holds, graph.All)}, at)
			if err != nil || everywhere != 1 {
				return nil, errItemByItem
			}
			continue
		case g.When != nil && g.When.Shape != g.Arg.Shape:
			return nil, errItemByItem
		}
		for _, part := range []**graph.Node{&g.Arg, &g.When} {
			if *part == nil {
				continue
			}
			if wide, _ := s.lanes.Widen(*part); wide != nil {
				*part = wide
			}
		}
		domains = append(domains, graph.Guarded(g))
	}
	return graph.Intersect(domains...), nil
}

// isFarFromZero reports whether what a guard tests is known, and nowhere within rounding of 0.
func (s *Scope) isFarFromZero(g graph.Guard, at lang.Span) bool {
	const halfTheDigits = 0x1p-26
	arg, err := s.widen(g.Arg)
	if err != nil || g.When != nil {
		return false
	}
	size := func(o op.Op) *graph.Node { return graph.Reduce(o, graph.Apply(op.Abs, arg), graph.All) }
	ratio, err := s.Float(Math{Node: graph.Div(size(op.Smallest), size(op.Largest))}, at)
	return err == nil && ratio > halfTheDigits
}

// widen fails where n is the same for all items, and where float64 might not give what exact numbers would.
func (s *Scope) widen(n *graph.Node) (*graph.Node, error) {
	wide, _ := s.lanes.Widen(n)
	if wide == nil || !s.roundsAlike(n) {
		return nil, errItemByItem
	}
	return wide, nil
}

// isCommon reports whether nodes are the same for all items.
func (l *lanes) isCommon(nodes ...*graph.Node) bool {
	return !slices.ContainsFunc(nodes, func(n *graph.Node) bool {
		wide, ok := l.Widen(n)
		return wide != nil || !ok
	})
}

// Item by item, whole numbers and fractions of them are exact. In arrays they are float64. The tests below find where
// that could change more than the last bits.

// isKnownPerItem reports whether n differs between the items, and is known for each.
func (l *lanes) isKnownPerItem(n *graph.Node) bool {
	wide, _ := l.Widen(n)
	return wide != nil && wide.IsClosed()
}

// roundsAlike reports whether n is free of jumps that a rounding could cross, of waves in whole numbers that float64
// does not hold, and of factorials and powers of an index that could together leave its range.
func (s *Scope) roundsAlike(n *graph.Node) bool {
	const widestExponent = 1000
	l, exponents := s.lanes, 0.0
	isHuge := func(arg *graph.Node) bool { return l.isKnownPerItem(arg) && l.staysExact(arg) && l.bound(arg) >= 1<<53 }
	isDoubtful := func(arg *graph.Node) bool { return l.isKnownPerItem(arg) && !l.isRoundedOnce(arg) || isHuge(arg) }
	return !slices.ContainsFunc(graph.OrderWithin((*graph.Node).HasVar, n), func(m *graph.Node) bool {
		switch m.Op {
		case op.Pow:
			if l.isKnownPerItem(m.Args[1]) && l.staysExact(m.Args[1]) {
				exponents += s.binaryExponent(m)
			}
			return !(exponents < widestExponent)
		case op.Sin, op.Cos, op.Tan:
			return isHuge(m.Args[0])
		case op.Gamma:
			return l.isKnownPerItem(m.Args[0]) && l.staysExact(m.Args[0])
		}
		return m.Op.IsStep() && slices.ContainsFunc(m.Args, isDoubtful)
	})
}

// binaryExponent returns the largest size of log2(abs(n)) among the items, or infinity if that is not known.
func (s *Scope) binaryExponent(n *graph.Node) float64 {
	wide, _ := s.lanes.Widen(n)
	sizes := graph.Apply(op.Abs, graph.Apply(op.Log2, graph.Apply(op.Abs, wide)))
	largest, err := s.Float(Math{Node: graph.Reduce(op.Largest, sizes, graph.All)}, lang.Span{})
	if err != nil {
		return math.Inf(1)
	}
	return largest
}

// bound returns a size that no whole number in the exact formula n exceeds.
func (l *lanes) bound(n *graph.Node) float64 {
	bounds := map[graph.ID]float64{}
	for _, m := range graph.Order(n) {
		size := 1.0
		switch items, _ := l.Widen(m); {
		case m.Op == op.Number:
			size = max(size, math.Abs(m.Value.Float64()))
		case m.Op == op.Var && items != nil:
			for _, data := range dataUnder(items) {
				size = max(size, simd.MaxAbs(data))
			}
		case m.Op == op.Pow:
			size = math.Pow(bounds[m.Args[0].ID], bounds[m.Args[1].ID])
		case m.Op == op.Mul:
			for _, arg := range m.Args {
				size *= bounds[arg.ID]
			}
		default:
			for _, arg := range m.Args {
				size += bounds[arg.ID]
			}
		}
		bounds[m.ID] = size
	}
	return bounds[n.ID]
}

// isRoundedOnce reports whether n is no exact formula, or else a whole number, or the quotient of one by a constant.
func (l *lanes) isRoundedOnce(n *graph.Node) bool {
	factors := graph.Factors(n)
	if factors[0].Op == op.Number && factors[0].Value.IsUnitFraction() {
		factors = factors[1:]
	}
	isFraction := func(m *graph.Node) bool {
		return m.Op == op.Number && !m.Value.IsWhole() || graph.IsDivisor(m) ||
			m.Op == op.Pow && m.Args[1].Op != op.Number
	}
	belowSteps := graph.OrderWithin(func(m *graph.Node) bool { return !m.Op.IsStep() }, factors...)
	return !l.staysExact(n) || !slices.ContainsFunc(belowSteps, isFraction)
}

// collectsExactly reports whether the items n would add up to a few terms with exact coefficients.
func (l *lanes) collectsExactly(n *graph.Node) bool {
	unknowns := slices.DeleteFunc(graph.Vars(n), l.isKnownPerItem)
	return l.staysExact(n) && analysis.DegreesIn(unknowns).Of(n) <= analysis.Affine
}

// staysExact reports whether n, item by item, is arithmetic on whole numbers and on unknown numbers alone.
func (l *lanes) staysExact(n *graph.Node) bool {
	return !slices.ContainsFunc(graph.Order(n), func(m *graph.Node) bool {
		switch m.Op {
		case op.Var:
			items, _ := l.Widen(m)
			return !m.Shape.IsScalar() && items == nil || items != nil && (items.HasVar() || !mayBeWhole(items))
		case op.Number:
			return !m.IsExact()
		case op.Pow:
			return m.Args[1].Op == op.Number && !m.Args[1].Value.IsWhole()
		}
		return m.Op != op.Add && m.Op != op.Mul && m.Op != op.Sum && m.Op.IsSmooth()
	})
}

// mayBeWhole reports whether the data under items is all whole numbers.
func mayBeWhole(items *graph.Node) bool {
	return !slices.ContainsFunc(dataUnder(items), func(data []float64) bool {
		return slices.ContainsFunc(data, func(x float64) bool { return x != math.Trunc(x) })
	})
}

func dataUnder(n *graph.Node) (all [][]float64) {
	for _, m := range graph.Order(n) {
		if m.Op == op.Data {
			all = append(all, m.Array.Data)
		}
	}
	return all
}
