package roots

import (
	"math/big"
	"slices"

	"gdsh/internal/ir/analysis"
	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/number"
	"gdsh/internal/ir/op"
	"gdsh/internal/sym/algebra"
	"gdsh/internal/sym/derive"
	"gdsh/internal/verify/interval"
)

// foldPeriods confines each variable that has no range to one period, if all formulas repeat along it.
// Those of which it only matters where they are 0 may come back negated.
func (s *solver) foldPeriods(zeros, others []*graph.Node, guards []graph.Guard) {
	for _, guard := range guards {
		if guard.Need == graph.NeedNonZero && guard.When == nil {
			zeros = append(slices.Clip(zeros), guard.Arg)
		} else {
			others = append(slices.Clip(others), guard.Holds())
		}
	}
	formulas := slices.Concat(zeros, others)
	for i, x := range s.vars {
		if s.box[i] != interval.Entire() {
			continue
		}
		period := s.periodOf(formulas, x)
		if period == nil {
			continue
		}
		if half := graph.Mul(graph.Half, period); s.repeats(formulas, len(zeros), x, half) {
			period = half
		}
		s.periods[i], s.box[i] = period, interval.Interval{Hi: constantValue(s.ctx, period).Hi}
	}
}

// periodOf returns a period in x, if x occurs only in angles whose rates are rational multiples of each other.
func (s *solver) periodOf(formulas []*graph.Node, x *graph.Node) *graph.Node {
	depends := graph.Dependents([]*graph.Node{x}, formulas...)
	var unit *graph.Node // of which all rates are whole multiples
	isOutsideAngles := func(n *graph.Node) bool {
		if !depends[n.ID] || n.Op != op.Sin && n.Op != op.Cos && n.Op != op.Tan {
			return depends[n.ID]
		}
		rate, err := derive.Partial(s.ctx, n.Args[0], x)
		if err != nil || !rate.IsClosed() || rate.IsZero() || !isAffine(n.Args[0], x) {
			return true
		}
		if unit == nil {
			unit = rate
		}
		ratio := graph.Div(rate, unit)
		if ratio.Op != op.Number || !ratio.IsExact() {
			return true
		}
		unit = graph.Div(unit, graph.Num(number.Rat(new(big.Rat).SetInt(ratio.Value.Rat().Denom()))))
		return false
	}
	if slices.ContainsFunc(graph.OrderWithin(isOutsideAngles, formulas...), x.Same) || unit == nil {
		return nil
	}
	if constantSigns(s.ctx, unit) == algebra.Negative {
		unit = graph.Neg(unit)
	}
	return graph.Div(graph.Mul(graph.Two, graph.Pi), unit)
}

func isAffine(n, x *graph.Node) bool {
	return analysis.DegreesIn([]*graph.Node{x}).Of(n) == analysis.Affine
}

func (s *solver) repeats(formulas []*graph.Node, zeros int, x, period *graph.Node) bool {
	var everywhere algebra.Domain
	for i, shifted := range graph.Put([]*graph.Node{x}, []*graph.Node{graph.Add(x, period)}, formulas...) {
		n := formulas[i]
		if !everywhere.Equal(s.ctx, shifted, n) && (i >= zeros || !everywhere.IsZero(s.ctx, graph.Add(shifted, n))) {
			return false
		}
	}
	return true
}
