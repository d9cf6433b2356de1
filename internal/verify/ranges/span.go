// Package ranges knows where the values of formulas lie: between the exact ends that a user gave for an unknown,
// and from there, by interval arithmetic, for every node of any shape and symbolic size.
package ranges

import (
	"math"

	g "gdsh/internal/ir/graph"
	"gdsh/internal/verify/interval"
)

// Sign is 1 or -1, or 0 where neither is known.
type Sign int

// The signs.
const (
	Positive Sign = 1
	Negative Sign = -1
)

// Pick returns the word that goes with s.
func (s Sign) Pick(positive, negative string) string {
	if s == Positive {
		return positive
	}
	return negative
}

// Orient returns n times s.
func (s Sign) Orient(n *g.Node) *g.Node { return g.Mul(g.Int(int(s)), n) }

// A Span holds the values of all entries of a formula. It can leave out 0, so that x > 0 is told from x ≥ 0.
type Span struct {
	interval.Interval
	NonZero bool
}

// From returns the numbers from lo up.
func From(lo float64) interval.Interval { return interval.Interval{Lo: lo, Hi: math.Inf(1)} }

// Leans reports whether no value has the sign opposite to that of b.
func (s Span) Leans(b Sign) bool { return b > 0 && s.Lo >= 0 || b < 0 && s.Hi <= 0 }

// Sign returns the way that s leans, or 0.
func (s Span) Sign() Sign {
	switch {
	case s.Lo >= 0:
		return Positive
	case s.Hi <= 0:
		return Negative
	}
	return 0
}

// IsPositive reports whether all values are above 0.
func (s Span) IsPositive() bool { return s.Lo >= 0 && s.NonZero }

// Meet returns the values that lie in both spans.
func (s Span) Meet(t Span) Span {
	both := s.Intersect(t.Interval)
	return Span{both, s.NonZero || t.NonZero || both.Lo > 0 || both.Hi < 0}
}

// Meeting returns the values that meet a need.
func Meeting(need g.Need) Span {
	if need == g.NeedNonZero {
		return Span{interval.Entire(), true}
	}
	return Span{From(0), need == g.NeedPositive}
}

// Meets reports whether all values meet a need.
func (s Span) Meets(need g.Need) bool {
	return (need == g.NeedNonZero || s.Lo >= 0) && (need == g.NeedNonNegative || s.NonZero)
}
