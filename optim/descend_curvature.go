package optim

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"gdsh/internal/linalg/simd"
)

const (
	maxRitzValues = 40
	maxBasisLen   = 1 << 24
	flatShare     = 1e-13 // of the strongest curvature: anything weaker is rounding
)

// A spectrum is what the Hessian looks like from one vector: its eigenvalues, or with many variables estimates that
// are best at both ends, and the part of the vector that belongs to each.
type spectrum struct{ curvatures, parts []float64 } // curvatures rise

// spectrumAt runs Lanczos's iteration from v on the Hessian at x, within the entries that are free.
// The spectrum is empty if v is 0 there or the Hessian is not finite.
func (d *descent) spectrumAt(ctx context.Context, x, v []float64, free []bool) spectrum {
	limit := min(d.n, maxRitzValues, max(4, maxBasisLen/d.n))
	t := mat.NewSymDense(limit, nil)
	var basis [][]float64
	next := confined(slices.Clone(v), free)
	length := floats.Norm(next, 2)
	size, floor := length, 0.0
	for ; len(basis) < limit && size > floor && ctx.Err() == nil; size = floats.Norm(next, 2) {
		k, q := len(basis), next
		if floats.Scale(1/size, q); k > 0 {
			t.SetSym(k-1, k, size)
		}
		basis, next = append(basis, q), make([]float64, d.n)
		d.objective.HessianTimes(next, x, q)
		bend := floats.Dot(confined(next, free), q)
		if math.IsNaN(bend - bend) {
			return spectrum{}
		}
		t.SetSym(k, k, bend)
		floor = max(floor, flatShare*floats.Norm(next, 2))
		for range 2 { // once leaves too much of the strong directions
			for _, earlier := range basis {
				floats.AddScaled(next, -floats.Dot(next, earlier), earlier)
			}
		}
	}
	var eigen mat.EigenSym
	if len(basis) == 0 || !eigen.Factorize(t.SliceSym(0, len(basis)), true) {
		return spectrum{}
	}
	var vectors mat.Dense
	eigen.VectorsTo(&vectors)
	parts := vectors.RawRowView(0)
	floats.Scale(length, parts)
	return spectrum{eigen.Values(nil), parts}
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
	if all := d.spectrumAt(ctx, x, anywhere, free).curvatures; len(all) > 0 {
		return all[0], all[len(all)-1]
	}
	return 0, 0
}

// newtonLength returns the length of the Newton step, given the spectrum of the gradient. It skips flat directions.
func (s spectrum) newtonLength() float64 {
	length, strongest := 0.0, floats.Norm(s.curvatures, math.Inf(1))
	for i, curvature := range s.curvatures {
		if math.Abs(curvature) > flatShare*strongest {
			length = math.Hypot(length, s.parts[i]/curvature)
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
