package trustregion

import (
	"math"
	"math/rand/v2"
	"testing"

	"gdsh/internal/linalg/sparse"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// randomBand returns a symmetric matrix of a given width, with shift added to its diagonal, as gonum and Band hold it.
func randomBand(random *rand.Rand, n, width int, shift float64) (*mat.SymDense, *Band) {
	h := mat.NewSymDense(n, nil)
	for i := range n {
		for j := max(0, i-width); j <= i; j++ {
			h.SetSym(i, j, random.NormFloat64())
		}
		h.SetSym(i, i, h.At(i, i)+shift)
	}
	band := NewBand(n, width)
	band.SetFromProducts(productWith(h))
	return h, band
}

func sparseOf(t *testing.T, h *mat.SymDense) *Sparse {
	entries := &sparse.Symmetric{N: h.SymmetricDim()}
	for i := range entries.N {
		for j := range i + 1 {
			if h.At(i, j) != 0 {
				entries.Append(int32(i), int32(j), h.At(i, j))
			}
		}
	}
	s, _, err := NewSparse(t.Context(), entries)
	require.NoError(t, err)
	s.Set(entries.Value)
	return s
}

func productWith(h *mat.SymDense) func(dst, v []float64) {
	return func(dst, v []float64) { mat.NewVecDense(len(v), dst).MulVec(h, mat.NewVecDense(len(v), v)) }
}

func randomVector(random *rand.Rand, n int) []float64 {
	v := make([]float64, n)
	for i := range v {
		v[i] = random.NormFloat64()
	}
	return v
}

func unitMetric(n int) *metric {
	m := newMetric(n)
	floats.AddConst(1, m.weight)
	return &m
}

func TestSolveLeavesPinnedEntriesOut(t *testing.T) {
	const n = 2*panelRows + 7
	random := rand.New(rand.NewPCG(1, 1))
	for _, width := range []int{0, 1, 3, 15, n} {
		h, band := randomBand(random, n, width, 30)
		for _, c := range []Curvature{band, sparseOf(t, h), NewOperator(n, productWith(h))} {
			m, b, x, product := unitMetric(n), randomVector(random, n), make([]float64, n), make([]float64, n)
			for _, i := range []int{0, 17, panelRows, n - 3} {
				m.pinned[i], b[i] = true, 0
			}
			c.prepare(t.Context(), m, 2)
			require.True(t, c.solve(t.Context(), x, b))
			assert.Zero(t, x[17])
			c.times(product, x)
			floats.AddScaled(product, 2, x)
			m.free(product, product)
			tolerance := 1e-8
			if _, iterates := c.(*Operator); iterates {
				tolerance = solveTolerance * floats.Norm(b, 2)
			}
			assert.InDeltaSlice(t, b, product, tolerance, "width %d", width)
		}
	}
}

func TestSolveShowsNegativeCurvature(t *testing.T) {
	const n = 30
	random := rand.New(rand.NewPCG(2, 2))
	h, band := randomBand(random, n, 4, 1)
	for _, c := range []Curvature{band, sparseOf(t, h), NewOperator(n, productWith(h))} {
		d := mat.NewVecDense(n, nil)
		c.prepare(t.Context(), unitMetric(n), 0)
		require.False(t, c.solve(t.Context(), d.RawVector().Data, randomVector(random, n)))
		assert.Negative(t, mat.Inner(d, h, d))
	}
}

func TestOneWeakNegativeEigenvalueIsFound(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 4))
	for _, n := range []int{5, panelRows + 1, 3*panelRows + 5} {
		h, _ := randomBand(random, n, n, 0)
		var eigen mat.EigenSym
		require.True(t, eigen.Factorize(h, false))
		band, d := NewBand(n, n), mat.NewVecDense(n, nil)
		band.SetFromProducts(productWith(h))
		for _, c := range []Curvature{band, NewOperator(n, productWith(h))} {
			for _, least := range []float64{-1e-7, 1e-7} {
				shift := least - eigen.Values(nil)[0]
				c.prepare(t.Context(), unitMetric(n), shift)
				require.Equal(t, least > 0, c.solve(t.Context(), d.RawVector().Data, make([]float64, n)), n)
				assert.True(t, least > 0 || mat.Inner(d, h, d)+shift*mat.Dot(d, d) < 0, n)
			}
		}
	}
}

// bestFall returns the most that the model can fall within a radius, by duality: the least over λ of
// g·(H + λ)⁻¹·g/2 + λ*radius²/2.
func bestFall(t *testing.T, h *mat.SymDense, g []float64, radius float64) float64 {
	var eigen mat.EigenSym
	require.True(t, eigen.Factorize(h, true))
	var basis mat.Dense
	var parts mat.VecDense
	eigen.VectorsTo(&basis)
	parts.MulVec(basis.T(), mat.NewVecDense(len(g), g))
	values, best := eigen.Values(nil), math.Inf(1)
	for extra := 1e-9; extra < 1e6; extra *= 1.05 {
		shift := max(0, -values[0]) + extra
		bound := shift * radius * radius / 2
		for i, value := range values {
			bound += parts.AtVec(i) * parts.AtVec(i) / (value + shift) / 2
		}
		best = min(best, bound)
	}
	return best
}

func TestStepsAreNearlyTheBestInTheRegion(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	for try := range 300 {
		n := 1 + random.IntN(12)
		h, band := randomBand(random, n, random.IntN(n), 4*random.Float64())
		g, radius := randomVector(random, n), math.Exp(2*random.NormFloat64())
		if try%3 == 0 { // the hard case
			clear(g)
		}
		p := mat.NewVecDense(n, nil)
		st := []Curvature{band, sparseOf(t, h)}[try%2].step(t.Context(), p.RawVector().Data, g, unitMetric(n), radius)
		fall := -floats.Dot(g, p.RawVector().Data) - mat.Inner(p, h, p)/2
		assert.InDelta(t, fall, st.fall, 1e-9*(1+fall), "try %d", try)
		assert.LessOrEqual(t, p.Norm(2), (1+lengthSlack)*radius, "try %d", try)
		assert.GreaterOrEqual(t, fall, 0.6*bestFall(t, h, g, radius)-1e-9*radius*radius, "try %d", try)
	}
}
