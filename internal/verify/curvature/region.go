package curvature

import (
	"maps"
	"math"
	"slices"

	g "gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
	"gdsh/internal/verify/interval"
)

// A span holds the values of all entries of a formula. It can leave out 0, so that x > 0 is told from x ≥ 0.
type span struct {
	interval.Interval
	nonZero bool
}

func from(lo float64) interval.Interval { return interval.Interval{Lo: lo, Hi: math.Inf(1)} }

// leans reports whether no value has the sign opposite to that of b.
func (s span) leans(b Bend) bool { return b > 0 && s.Lo >= 0 || b < 0 && s.Hi <= 0 }

// sign returns the way that s leans, or 0.
func (s span) sign() Bend {
	switch {
	case s.Lo >= 0:
		return Convex
	case s.Hi <= 0:
		return Concave
	}
	return 0
}

func (s span) isPositive() bool { return s.Lo >= 0 && s.nonZero }

func (s span) meet(t span) span {
	both := s.Intersect(t.Interval)
	return span{both, s.nonZero || t.nonZero || both.Lo > 0 || both.Hi < 0}
}

// A region is a convex set of points: what is known of the values of formulas there.
type region struct {
	*job
	facts  map[g.ID]span
	ends   map[g.ID]stretch // of scalar unknowns and single entries, exactly
	guards []g.Guard        // hold throughout
	spans  map[g.ID]span
	// whole is set where the facts hold only of some entries of arrays, and answers for all that mixes entries.
	whole *region
}

func newRegion(j *job) *region {
	return &region{job: j, facts: map[g.ID]span{}, ends: map[g.ID]stretch{}, spans: map[g.ID]span{}}
}

// part returns a copy of r that can be narrowed.
func (r *region) part() *region {
	return &region{
		job: r.job, facts: maps.Clone(r.facts), ends: maps.Clone(r.ends),
		guards: slices.Clip(r.guards), spans: map[g.ID]span{},
	}
}

// confine bounds the entries of an unknown, by one side for all or by one each.
func (r *region) confine(v *g.Node, sides []interval.Interval) {
	hull := sides[0]
	for _, side := range sides {
		hull = hull.Hull(side)
	}
	r.limit(v, exactStretch(hull))
	for i, side := range sides {
		if side != hull {
			r.limit(g.Item(v, i), exactStretch(side))
		}
	}
}

// limit sets the ends of an unknown.
func (r *region) limit(v *g.Node, s stretch) {
	r.ends[v.ID] = s
	r.learn(v, span{Interval: r.enclose(s)})
}

func (r *region) learn(n *g.Node, s span) {
	if known, ok := r.facts[n.ID]; ok {
		s = s.meet(known)
	}
	r.facts[n.ID] = s
	if len(r.spans) > 0 {
		r.spans = map[g.ID]span{}
	}
}

// assume narrows r to where n lies in s, and passes that on to the one unknown part of a sum or multiple.
func (r *region) assume(n *g.Node, s span) {
	r.learn(n, s)
	if s.nonZero && (n.Op == op.Mul || n.Op == op.Prod && r.whole == nil) {
		for _, factor := range n.Args {
			r.learn(factor, spanFor(g.NeedNonZero))
		}
	}
	open := slices.DeleteFunc(slices.Clone(n.Args), func(arg *g.Node) bool { return !arg.HasVar() })
	if len(open) != 1 || n.Op != op.Add && n.Op != op.Mul {
		return
	}
	rest := r.span(g.Apply(n.Op, slices.DeleteFunc(slices.Clone(n.Args), (*g.Node).HasVar)...))
	switch {
	case n.Op == op.Add:
		r.assume(open[0], span{Interval: s.Sub(rest.Interval)})
	case !rest.Contains(0):
		r.assume(open[0], span{s.Div(rest.Interval), s.nonZero})
	}
}

// span returns the values that n takes in r, where it is defined.
func (r *region) span(n *g.Node) span {
	if s, known := r.spans[n.ID]; known {
		return s
	}
	if r.whole != nil && !n.Op.IsElementwise() {
		return r.withFacts(n, r.whole.span(n))
	}
	s := r.withFacts(n, r.spanByForm(n))
	r.spans[n.ID] = s
	return s
}

func (r *region) withFacts(n *g.Node, s span) span {
	if known, ok := r.facts[n.ID]; ok {
		s = s.meet(known)
	}
	if n.IsNonNegative() {
		return s.meet(span{from(0), n.IsPositive()})
	}
	return s.meet(s)
}

func (r *region) spanByForm(n *g.Node) span {
	switch {
	case n.Op == op.Number:
		return span{Interval: interval.Number(n.Value)}
	case n.Op == op.Pi:
		return span{Interval: interval.Pi()}
	case n.Op == op.Size:
		return span{Interval: from(1)}
	case n.Op == op.Data:
		return span{Interval: r.dataRange(n)}
	case n.Op == op.Var:
		return span{Interval: interval.Entire()}
	case n.Op.IsElementwise():
		return r.elementwiseSpan(n)
	}
	return r.arraySpan(n)
}

func (r *region) elementwiseSpan(n *g.Node) span {
	ranges := make([]interval.Range, len(n.Args))
	allNonZero, someNonZero, lean := true, false, r.span(n.Args[0]).sign()
	for i, arg := range n.Args {
		s := r.span(arg)
		ranges[i] = interval.Of(s.Interval)
		allNonZero, someNonZero = allNonZero && s.nonZero, someNonZero || s.nonZero
		if !s.leans(lean) {
			lean = 0
		}
	}
	s := span{Interval: interval.Apply(n.Op, ranges...).Interval}
	switch n.Op {
	case op.Add:
		s.nonZero = lean != 0 && someNonZero
	case op.Pow:
		s.nonZero = r.span(n.Args[0]).nonZero
	default:
		s.nonZero = allNonZero && (n.Op == op.Abs || n.Op.Traits().Sign == op.KeepsSign)
	}
	return s
}

func (r *region) arraySpan(n *g.Node) span {
	if len(n.Args) == 0 {
		return span{Interval: interval.Point(0)}
	}
	x := r.span(n.Args[0])
	switch n.Op {
	case op.Broadcast, op.Reshape, op.Transpose, op.Index, op.Diagonal, op.Largest, op.Smallest:
		return x
	case op.Diag:
		return span{Interval: x.Hull(interval.Point(0))}
	case op.Scatter:
		return r.scatterSpan(n)
	case op.Sum:
		return r.total(x, g.Count(n.Args[0].Shape, n.Axis))
	case op.MatMul:
		return r.total(x.times(r.span(n.Args[1])), g.Size(n.Args[0].Shape.Dims[1]))
	case op.Outer:
		return x.times(r.span(n.Args[1]))
	case op.LogSumExp:
		spread := r.span(g.Log(g.Count(n.Args[0].Shape, n.Axis))).Hull(interval.Point(0))
		return span{Interval: x.Add(spread)}
	case op.Softmax:
		return span{interval.Interval{Lo: 0, Hi: 1}, true}
	case op.Prod:
		if x.Lo >= 0 {
			return span{from(0), x.nonZero}
		}
	case op.Det:
		if r.isPositiveDefinite(n.Args[0]) {
			return span{from(0), true}
		}
	}
	return span{Interval: interval.Entire()}
}

func (s span) times(t span) span { return span{s.Mul(t.Interval), s.nonZero && t.nonZero} }

// total returns the span of a sum of count values from s.
func (r *region) total(s span, count *g.Node) span {
	sum := s.times(r.span(count))
	sum.nonZero = sum.nonZero && s.sign() != 0
	return sum
}

func (r *region) scatterSpan(n *g.Node) span {
	hull := span{interval.Empty(), true}
	filled := map[int]bool{}
	for i, piece := range n.Args {
		s := r.span(piece)
		hull = span{hull.Hull(s.Interval), hull.nonZero && s.nonZero}
		if place := n.Places[i]; n.Shape.Known() && place.Known() && place.Shape().IsScalar() {
			filled[place.Offsets(n.Shape)[0]] = true
		}
	}
	switch {
	case len(filled) < len(n.Args): // pieces may overlap
		return span{Interval: hull.Mul(from(0))}
	case len(filled) < n.Shape.Len():
		return span{Interval: hull.Hull(interval.Point(0))}
	}
	return hull
}
