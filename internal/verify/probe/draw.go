// Package probe chooses the points at which a formula is tried: at random in a range, on many scales,
// and at and beside the zeros of its parts, where kinks, poles and narrow bumps lie.
//
// It proves nothing. Its points are short decimals where they can be, since witnesses are read by people.
package probe

import (
	"math"
	"math/rand/v2"

	"gdsh/internal/verify/interval"
)

// Between returns a uniform random number from lo to hi.
func Between(random *rand.Rand, lo, hi float64) float64 {
	if lo == hi {
		return lo
	}
	u := random.Float64()
	return float64(lo*(1-u)) + float64(hi*u)
}

// Window returns the part of the range from lo to hi within reach of centre, as a multiple of its size or of 1.
func Window(lo, hi, centre, reach float64) (float64, float64) {
	reach *= max(1, math.Abs(centre))
	return max(lo, centre-reach), min(hi, centre+reach)
}

// Scatter returns a random number inside side, from a window near 0 whose size depends on the try.
func Scatter(side interval.Interval, random *rand.Rand, try int) float64 {
	lo, hi := Window(side.Lo, side.Hi, min(max(0, side.Lo), side.Hi), [...]float64{1, 4, 0.25, 30, 0.01}[try%5])
	return lo + (hi-lo)*(0.02+0.96*random.Float64())
}

// A Style is how the entries of one unknown are drawn.
type Style struct {
	Scale  float64
	Sign   float64 // of all entries, or 0 for mixed signs
	Digits int
}

// AnyStyle returns a random style whose scale is within so many decades of 1.
func AnyStyle(random *rand.Rand, decades float64) Style {
	return Style{
		Scale:  math.Pow(10, decades*(2*random.Float64()-1)),
		Sign:   [...]float64{0, 0, 1, 1, -1}[random.IntN(5)],
		Digits: 4,
	}
}

// Draw returns a number of the style. If that is not between lo and hi, it draws one across them or near an end.
func (s Style) Draw(random *rand.Rand, lo, hi float64) float64 {
	size := s.Scale * (0.1 + 1.9*random.Float64())
	sign := s.Sign
	if sign == 0 {
		sign = float64(1 - 2*random.IntN(2))
	}
	x, width := sign*size, hi/2-lo/2
	switch isBounded := !math.IsInf(width, 0); {
	case lo < x && x < hi && (!isBounded || size > width/100 || random.IntN(2) == 0):
		return ToDigits(x, s.Digits)
	case isBounded && (size >= width || s.Scale == 1):
		return Near(lo+width+width*(1.96*random.Float64()-0.98), width*math.Pow(10, -float64(s.Digits)))
	case math.IsInf(hi, 1) || isBounded && sign > 0:
		return Near(lo+size, size/100)
	}
	return Near(hi-size, size/100)
}

// The ways to guess a point of a domain.
const (
	positive      = iota // logs and roots
	EitherSign           // the common case
	rising               // ordered thresholds
	smallShares          // probabilities that sum to less than 1
	diagonalHeavy        // matrices under log(det(A)) or declared positive definite
	negative
	ways
)

// Guess returns entry i of n of a point that may lie in a domain which is not known. Successive tries cycle through
// the usual kinds of domain, at scales further and further from 1.
func Guess(random *rand.Rand, try, i, n int, offDiagonal bool) float64 {
	round := try / ways
	scale, u := math.Ldexp(1, (round+1)/2%32*(round%2*2-1)), Between(random, 0.1, 1)
	switch way := try % ways; {
	case way == EitherSign:
		u = Between(random, -1, 1)
	case way == rising:
		u += float64(i)
	case way == smallShares:
		u /= float64(n)
	case way == diagonalHeavy && offDiagonal:
		u = 0
	case way == negative:
		u = -u
	}
	return scale * u
}
