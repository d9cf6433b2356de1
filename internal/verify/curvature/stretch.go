package curvature

import (
	"math"

	g "gdsh/internal/ir/graph"
	"gdsh/internal/ir/number"
	"gdsh/internal/verify/interval"
	"gdsh/internal/verify/ranges"
)

// A stretch is an interval whose ends are exact constants. A nil end is infinite.
type stretch struct{ lo, hi *g.Node }

// exactStretch returns the stretch that is a user's range.
func exactStretch(r ranges.Exact) stretch {
	lo, hi := r.Ends()
	return stretch{lo.Formula, hi.Formula}
}

// floatStretch returns the stretch that is just r.
func floatStretch(r interval.Interval) stretch { return stretch{exactEnd(r.Lo), exactEnd(r.Hi)} }

// exactEnd returns x as the end of a stretch, which is nil where there is none.
func exactEnd(x float64) *g.Node {
	if !number.IsFinite(x) {
		return nil
	}
	return g.Exactly(x)
}

func fraction(p, q float64) *g.Node { return g.Num(number.Ratio(int64(p), int64(q))) }

// enclose returns an interval that holds s.
func (r *region) enclose(s stretch) interval.Interval {
	hull := interval.Entire()
	if s.lo != nil {
		hull.Lo = r.span(s.lo).Lo
	}
	if s.hi != nil {
		hull.Hi = r.span(s.hi).Hi
	}
	return hull
}

// stretchOf returns the values of n, with exact ends on the sides where they are known and as tight as its span.
func (r *region) stretchOf(n *g.Node) stretch {
	values := r.span(n).Interval
	s := floatStretch(values)
	exact, known := r.ends[n.ID]
	if !known && isEntry(n) {
		exact = r.ends[n.Args[0].ID]
	}
	if exact.lo != nil && r.span(exact.lo).Hi >= values.Lo {
		s.lo = exact.lo
	}
	if exact.hi != nil && r.span(exact.hi).Lo <= values.Hi {
		s.hi = exact.hi
	}
	return s
}

// on returns the part of r in which the unknown x lies in s.
func (r *region) on(x *g.Node, s stretch) *region {
	part := r.part()
	part.limit(x, s)
	return part
}

// isInside reports whether the constant c is certainly between the ends of s.
func (r *region) isInside(c *g.Node, s stretch) bool {
	at := r.span(c)
	return at.IsBounded() && (s.lo == nil || r.span(s.lo).Hi < at.Lo) && (s.hi == nil || at.Hi < r.span(s.hi).Lo)
}

// simplePoints returns where in s a formula is likely to vanish: at the simplest fraction and multiple of pi.
func (r *region) simplePoints(s stretch) []*g.Node {
	var points []*g.Node
	hull := r.enclose(s)
	near := min(max(0, hull.Lo), hull.Hi)
	for _, unit := range []*g.Node{g.One, g.Pi} {
		for q := 1.0; q <= 24 && math.Abs(near) < 1e9; q++ {
			steps := near / g.Value(unit) * q
			if c := g.Mul(fraction(math.Copysign(math.Ceil(math.Abs(steps)), steps), q), unit); r.isInside(c, s) {
				points = append(points, c)
				break
			}
		}
	}
	return points
}
