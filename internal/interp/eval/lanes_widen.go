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
		holds, ok := s.lanes.Widen(g.Holds())
		switch {
		case !ok || g.Holds().IsClosed() || !s.lanes.roundsAlike(g.Holds()) && !s.isFarFromZero(g, at):
			return nil, errItemByItem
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
	arg, err := s.lanes.widen(g.Arg)
	if err != nil || g.When != nil {
		return false
	}
	size := func(o op.Op) *graph.Node { return graph.Reduce(o, graph.Apply(op.Abs, arg), graph.All) }
	ratio, err := s.Float(Math{Node: graph.Div(size(op.Smallest), size(op.Largest))}, at)
	return err == nil && ratio > halfTheDigits
}

// widen fails where n is the same for all items, and where float64 might not give what exact numbers would.
func (l *lanes) widen(n *graph.Node) (*graph.Node, error) {
	wide, _ := l.Widen(n)
	if wide == nil || !l.roundsAlike(n) {
		return nil, errItemByItem
	}
	return wide, nil
}

// pickLanes returns an unknown for the entry or row of x at an index that differs between the items.
func (s *Scope) pickLanes(x, index Math, at lang.Span) (Math, error) {
	l := s.lanes
	wide, err := l.widen(index.Node)
	if err != nil || index.Domain != nil || !l.isRoundedOnce(index.Node) || x.Domain != nil && x.IsKnown() {
		return x, errItemByItem
	}
	positions, err := s.Positions(Math{Node: wide}, x.Node.Shape.Dims[0], at)
	if err != nil {
		return x, err
	}
	if rows, isRow := l.rows[x.Node.ID]; isRow {
		x.Node = l.Stand(rows.entries(positions))
		return x, nil
	}
	if differs, ok := l.Widen(x.Node); differs != nil || !ok {
		return x, errItemByItem
	}
	whole := x.Node
	x.Node = l.Stand(rowsAt(whole, graph.Picking(positions)))
	if whole.Shape.Rank == 2 && whole.Shape.Known() {
		l.rows[x.Node.ID] = pickedRows{whole, positions}
	}
	return x, nil
}

// entries returns one entry of each row.
func (p pickedRows) entries(cols []int) *graph.Node {
	matrix, rows := p.matrix, p.positions
	if matrix.Op == op.Transpose {
		matrix, rows, cols = matrix.Args[0], cols, rows
	}
	offsets := make([]int, len(rows))
	for i := range rows {
		offsets[i] = rows[i]*matrix.Shape.Dims[1].N + cols[i]
	}
	return rowsAt(graph.Flatten(matrix), graph.Picking(offsets))
}

// Item by item, whole numbers and fractions of them are exact. In arrays they are float64. The tests below find where
// that could change more than the last bits.

// isKnownPerItem reports whether n differs between the items, and is known for each.
func (l *lanes) isKnownPerItem(n *graph.Node) bool {
	wide, _ := l.Widen(n)
	return wide != nil && wide.IsClosed()
}

// roundsAlike reports whether n is free of jumps that a rounding could cross, of waves in whole numbers that float64
// does not hold, and of powers and factorials of an index, which soon overflow.
func (l *lanes) roundsAlike(n *graph.Node) bool {
	isHuge := func(arg *graph.Node) bool { return l.isKnownPerItem(arg) && l.staysExact(arg) && l.bound(arg) >= 1<<53 }
	isDoubtful := func(arg *graph.Node) bool { return l.isKnownPerItem(arg) && !l.isRoundedOnce(arg) || isHuge(arg) }
	return !slices.ContainsFunc(graph.OrderWithin((*graph.Node).HasVar, n), func(m *graph.Node) bool {
		switch m.Op {
		case op.Pow:
			return l.isKnownPerItem(m.Args[1]) && l.staysExact(m.Args[1])
		case op.Sin, op.Cos, op.Tan:
			return isHuge(m.Args[0])
		case op.Gamma:
			return l.isKnownPerItem(m.Args[0]) && l.staysExact(m.Args[0])
		}
		return m.Op.IsStep() && slices.ContainsFunc(m.Args, isDoubtful)
	})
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
		return m.Op == op.Number && !m.Value.IsWhole() || m.Op == op.Pow && graph.IsDivisor(m)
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
