package local

// The method of multipliers (Hestenes and Powell, 1969; Rockafellar, 1976), for constraints and kinks alike.
// Each round minimises the objective with envelopes in their place (see kink.go), sets every multiplier to the slope
// of its envelope there, and narrows the envelopes if the multipliers are slow to settle. Once they have settled, the
// smooth function touches the true one at the point and lies below it at all feasible points. So a local minimum of
// the one is a local minimum of the other, and the same second-order test serves.

import (
	"context"
	"math"
	"slices"

	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
	"gdsh/internal/solve/diagnose"
	"gdsh/internal/solve/problem"
)

// lagrangian is the smooth stand-in for a problem with constraints or kinks.
type lagrangian struct {
	facts diagnose.Facts
	*smooth
	smoother
	states     []state         // one per piece
	measure    problem.Routine // the objective, then u and the next multiplier of each piece, then their gaps
	weight     *float64        // of the objective: 0 while only a feasible point is sought
	valueScale float64         // how much the objective changes when the point changes by its own size
	sizes      []float64       // of the entries, when the scales were measured
	stiffness  float64
}

// state is the numbers of one piece. Multipliers and widths are parts of the objective's held values.
type state struct {
	multipliers, widths []float64
	scales              []float64 // of u, one per width
	offset              int       // of u among the outputs of measure
}

// newLagrangian returns the stand-in for f under the comparisons that are not bounds, or nil if f will do as it is.
func newLagrangian(ctx context.Context, f *graph.Function, comparisons []Comparison, method Method) (
	*lagrangian, error,
) {
	roots, roles, indexes := []*graph.Node{f.Body()}, []role{raises}, []int{-1}
	for k, c := range comparisons {
		if c.lines == nil {
			roots, indexes = append(roots, c.Gap), append(indexes, k)
			if roles = append(roles, raises); c.IsEquality() {
				roles[len(roles)-1] = either
			}
		}
	}
	l := &lagrangian{}
	roots = l.withoutKinks(withKinksSpelt(roots), roles)
	weight := graph.Var("`weight", graph.Shape{})
	terms := []*graph.Node{graph.Mul(weight, roots[0])}
	for i, k := range indexes[1:] {
		terms = append(terms, l.penalty(roots[i+1], comparisons[k].IsEquality(), k))
	}
	if len(l.pieces) == 0 {
		return nil, nil
	}
	if method == LevenbergMarquardt {
		method = Automatic
	}
	o := l.hold(ctx, f.WithBody(graph.Add(terms...)), weight, roots[0])
	var err error
	if l.smooth, err = newSmooth(ctx, o, method, true); err != nil {
		return nil, err
	}
	return l, nil
}

// hold returns the objective of f with the unknowns of all pieces held, and points the states at their values.
func (l *lagrangian) hold(ctx context.Context, f *graph.Function, weight, value *graph.Node) *problem.Objective {
	held, outputs := []*graph.Node{weight}, []*graph.Node{value}
	var gaps []*graph.Node
	for k, p := range l.pieces {
		if held = append(held, p.s); k == 0 || p.width != l.pieces[k-1].width {
			held = append(held, p.width)
		}
		outputs = append(outputs, p.u, p.next)
		if gaps = append(gaps, graph.Zero); p.gap != nil {
			gaps[k] = graph.Reduce(op.Largest, p.gap, graph.All)
		}
	}
	outputs = append(outputs, gaps...)
	o, places := problem.New(ctx, f, held...), layoutOf(held)
	values := func(n *graph.Node) []float64 { return o.Held[places[n.ID]:][:n.Shape.Len()] }
	offset := 1
	for _, p := range l.pieces {
		l.states = append(l.states, state{values(p.s), values(p.width), make([]float64, p.width.Shape.Len()), offset})
		offset += 2 * p.u.Shape.Len()
	}
	l.weight, l.measure = &o.Held[0], o.Routine(problem.Formulas(outputs...))
	return o
}

// shortfall says how far a round is from the end, in units of the scales.
type shortfall struct {
	violation float64 // of the constraints
	total     float64 // also of complementarity, of the kinks, and of the value
}

// updateMultipliers sets each multiplier to the slope of its envelope at x.
func (l *lagrangian) updateMultipliers(x []float64) (s shortfall) {
	out := l.measure.Run(x)
	if out == nil {
		return shortfall{total: math.NaN()}
	}
	valueError := 0.0
	for k, st := range l.states {
		n, p := len(st.multipliers), l.pieces[k]
		if p.gap != nil {
			s.total = max(s.total, out[len(out)-len(l.pieces)+k]/st.scales[0])
		}
		for i, next := range out[st.offset+n:][:n] {
			u, w := out[st.offset+i], min(i, len(st.widths)-1)
			change := st.widths[w] * math.Abs(next-st.multipliers[i])
			if p.constraint >= 0 && next != 0 {
				change = math.Abs(u)
				valueError += change * math.Abs(next)
			}
			if p.constraint >= 0 && (u > 0 || p.isEquality) {
				s.violation = max(s.violation, math.Abs(u)/st.scales[w])
			}
			s.total, st.multipliers[i] = max(s.total, change/st.scales[w]), next
		}
	}
	s.total = max(s.total, valueError/l.valueScale)
	return s
}

// report fills in the multipliers of comparison k, and which of its entries are active, given their slack.
func (l *lagrangian) report(k int, standing Standing) {
	st := l.states[slices.IndexFunc(l.pieces, func(p piece) bool { return p.constraint == k })]
	for i, slack := range standing.Slack {
		standing.Multipliers[i] = st.multipliers[i] + 0
		standing.Active[i] = math.Abs(slack) <= roundingError*st.scales[i]
	}
}
