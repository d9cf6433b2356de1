//go:build !purego

package simd

// The inverses of the incomplete functions take steps of Halley's method on a stretch of entries together. The few that
// have not arrived after some steps go to the scalar form, which keeps a bracket.

import (
	"slices"
	"sync"

	"gdsh/internal/ir/op"
)

const (
	// endless is a second shape with which the beta function is the gamma function, to rounding.
	endless     = 0x1p200
	searchSteps = 10
	searchWidth = 64
)

// A search is room for a stretch. An entry of x turns negative when it has arrived.
type search struct{ x, b [searchWidth]float64 }

var searches = sync.Pool{New: func() any { return new(search) }}

func (s *assembly) gammaIncInv(dst, a, p []float64) { s.quantiles(dst, a, nil, p) }

// quantiles are those of the gamma distribution if there is no b.
func (s *assembly) quantiles(dst, a, b, p []float64) {
	room := searches.Get().(*search)
	defer searches.Put(room)
	s.fill(room.b[:], endless)
	for first := 0; first < len(dst); first += searchWidth {
		x, second := room.x[:min(searchWidth, len(dst)-first)], room.b[:]
		if b != nil {
			second = b[first:]
		}
		s.binary[op.Add](x, a[first:], second)
		s.div(x, a[first:], x)
		s.unary[op.Abs](x, x) // the mean, or for shapes that will be refused at least not negative
		for step := 0; step < searchSteps && slices.ContainsFunc(x, func(x float64) bool { return x > 0 }); step++ {
			s.betaIncStep(x, a[first:], second, p[first:])
		}
		for j, found := range x {
			switch i := first + j; {
			case found < 0 && b == nil:
				dst[i] = -found * endless
			case found < 0:
				dst[i] = -found
			case b == nil:
				dst[i] = op.GammaIncInv.Binary()(a[i], p[i])
			default:
				dst[i] = op.BetaIncInv.Ternary()(a[i], b[i], p[i])
			}
		}
	}
}
