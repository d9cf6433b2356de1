package ranges

import (
	g "gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
	"gdsh/internal/linalg/simd"
	"gdsh/internal/verify/interval"
)

// Of returns the values that n takes in r, where it is defined.
func (r *Facts) Of(n *g.Node) Span {
	if s, known := r.spans[n.ID]; known {
		return s
	}
	if r.Whole != nil && !n.Op.IsElementwise() {
		return r.withFacts(n, r.Whole.Of(n))
	}
	s := r.withFacts(n, r.spanByForm(n))
	r.spans[n.ID] = s
	return s
}

func (r *Facts) withFacts(n *g.Node, s Span) Span {
	if known, ok := r.facts[n.ID]; ok {
		s = s.Meet(known)
	}
	if n.IsNonNegative() {
		return s.Meet(Span{From(0), n.IsPositive()})
	}
	return s.Meet(s)
}

func (r *Facts) spanByForm(n *g.Node) Span {
	switch {
	case n.Op == op.Number:
		return Span{Interval: interval.Number(n.Value)}
	case n.Op == op.Pi:
		return Span{Interval: interval.Pi()}
	case n.Op == op.Size:
		return Span{Interval: From(1)}
	case n.Op == op.Data:
		return Span{Interval: r.dataRange(n)}
	case n.Op == op.Var:
		return Span{Interval: interval.Entire()}
	case n.Op.IsElementwise():
		return r.elementwiseSpan(n)
	}
	return r.arraySpan(n)
}

func (r *Facts) elementwiseSpan(n *g.Node) Span {
	ranges := make([]interval.Range, len(n.Args))
	allNonZero, someNonZero, lean := true, false, r.Of(n.Args[0]).Sign()
	for i, arg := range n.Args {
		s := r.Of(arg)
		ranges[i] = interval.Of(s.Interval)
		allNonZero, someNonZero = allNonZero && s.NonZero, someNonZero || s.NonZero
		if !s.Leans(lean) {
			lean = 0
		}
	}
	s := Span{Interval: interval.Apply(n.Op, ranges...).Interval}
	switch n.Op {
	case op.Add:
		s.NonZero = lean != 0 && someNonZero
	case op.Pow:
		s.NonZero = r.Of(n.Args[0]).NonZero
	default:
		s.NonZero = allNonZero && (n.Op == op.Abs || n.Op.Traits().Sign == op.KeepsSign)
	}
	return s
}

func (r *Facts) arraySpan(n *g.Node) Span {
	if len(n.Args) == 0 {
		return Span{Interval: interval.Point(0)}
	}
	x := r.Of(n.Args[0])
	switch n.Op {
	case op.Broadcast, op.Reshape, op.Transpose, op.Index, op.Diagonal, op.Largest, op.Smallest:
		return x
	case op.Diag:
		return Span{Interval: x.Hull(interval.Point(0))}
	case op.Scatter:
		return r.scatterSpan(n)
	case op.Sum:
		return r.total(x, g.Count(n.Args[0].Shape, n.Axis))
	case op.MatMul:
		return r.total(x.times(r.Of(n.Args[1])), g.Size(n.Args[0].Shape.Dims[1]))
	case op.Outer:
		return x.times(r.Of(n.Args[1]))
	case op.LogSumExp:
		spread := r.Of(g.Log(g.Count(n.Args[0].Shape, n.Axis))).Hull(interval.Point(0))
		return Span{Interval: x.Add(spread)}
	case op.Softmax:
		return Span{interval.Interval{Lo: 0, Hi: 1}, true}
	case op.Prod:
		if x.Lo >= 0 {
			return Span{From(0), x.NonZero}
		}
	case op.Det:
		if r.IsPositiveDefinite != nil && r.IsPositiveDefinite(n.Args[0]) {
			return Span{From(0), true}
		}
	}
	return Span{Interval: interval.Entire()}
}

func (s Span) times(t Span) Span { return Span{s.Mul(t.Interval), s.NonZero && t.NonZero} }

// total returns the span of a sum of count values from s.
func (r *Facts) total(s Span, count *g.Node) Span {
	sum := s.times(r.Of(count))
	sum.NonZero = sum.NonZero && s.Sign() != 0
	return sum
}

func (r *Facts) scatterSpan(n *g.Node) Span {
	hull := Span{interval.Empty(), true}
	filled := map[int]bool{}
	for i, piece := range n.Args {
		s := r.Of(piece)
		hull = Span{hull.Hull(s.Interval), hull.NonZero && s.NonZero}
		if place := n.Places[i]; n.Shape.Known() && place.Known() && place.Shape().IsScalar() {
			filled[place.Offsets(n.Shape)[0]] = true
		}
	}
	switch {
	case len(filled) < len(n.Args): // pieces may overlap
		return Span{Interval: hull.Mul(From(0))}
	case len(filled) < n.Shape.Len():
		return Span{Interval: hull.Hull(interval.Point(0))}
	}
	return hull
}

// dataRange returns the hull of the entries of a Data node, which is empty if one is not a number.
func (r *Facts) dataRange(n *g.Node) interval.Interval {
	hull, known := r.data[n.ID]
	if !known && len(n.Array.Data) > 0 {
		hull = interval.Interval{Lo: simd.Min(n.Array.Data), Hi: simd.Max(n.Array.Data)}
		r.data[n.ID] = hull
	}
	return hull
}
