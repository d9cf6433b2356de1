package optim

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"gdsh/internal/linalg/lanczos"
	"gdsh/internal/linalg/simd"
)

const (
	maxRitzValues = 40
	maxBasisLen   = 1 << 24
	flatShare     = 1e-13 // of the strongest curvature: anything weaker is rounding
)

// spectrumAt runs Lanczos's iteration from v on the Hessian at x, within the entries that are free.
// The spectrum is empty if v is 0 there or the Hessian is not finite.
func (d *descent) spectrumAt(ctx context.Context, x, v []float64, free []bool) *lanczos.Spectrum {
	it := lanczos.New(func(dst, v []float64) {
		d.objective.HessianTimes(dst, x, v)
		confined(dst, free)
	}, confined(slices.Clone(v), free))
	for range min(maxRitzValues, max(4, maxBasisLen/d.n)) {
		if ctx.Err() != nil || !it.Step() {
			break
		}
	}
	return it.Spectrum()
}

func confined(v []float64, free []bool) []float64 {
	for i := range v {
		if !free[i] {
			v[i] = 0
		}
	}
	return v
}

// slopeAt returns the gradient at x, and which entries no bound holds back.
func (d *descent) slopeAt(x []float64) (value float64, g []float64, free []bool) {
	out := make([]float64, d.n+1)
	d.field.full.NewMachine().Run(x, out)
	g, free = out[:d.n], make([]bool, d.n)
	for i := range free {
		free[i] = !d.box.Blocks(i, x[i], g[i])
	}
	return out[d.n], g, free
}

// curvatureRange returns the least and the greatest curvature at x, or zeros if they are not finite.
func (d *descent) curvatureRange(ctx context.Context, x []float64) (least, greatest float64) {
	_, _, free := d.slopeAt(x)
	anywhere := make([]float64, d.n)
	simd.Uniform(anywhere, 1, 0)
	floats.AddConst(-0.4, anywhere)
	if all := d.spectrumAt(ctx, x, anywhere, free).Values; len(all) > 0 {
		return all[0], all[len(all)-1]
	}
	return 0, 0
}

// newtonLength returns the length of the Newton step, given the spectrum of the gradient. It skips flat directions.
func newtonLength(s *lanczos.Spectrum) float64 {
	length, strongest := 0.0, s.Norm()
	for i, curvature := range s.Values {
		if math.Abs(curvature) > flatShare*strongest {
			length = math.Hypot(length, s.Parts[i]/curvature)
		}
	}
	return length
}

// stableRate returns the largest rate at which the method contracts on the parabola that fits at x, or 0 if
// the method adapts its steps. It is infinite if the function does not curve upwards there.
func (d *descent) stableRate(ctx context.Context, x []float64) float64 {
	var limit float64
	switch d.Method {
	case GradientDescent:
		limit = 2
	case Momentum:
		limit = 2 * (1 + d.beta)
	case Nesterov:
		limit = 2 * (1 + d.beta) / (1 + 2*d.beta)
	default:
		return 0
	}
	_, greatest := d.curvatureRange(ctx, x)
	return limit / max(greatest, 0)
}
