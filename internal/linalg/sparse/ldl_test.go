package sparse

import (
	"context"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// grid returns the Laplacian of a square grid.
func grid(side int32) *Symmetric {
	a := &Symmetric{N: int(side * side)}
	for i := range side * side {
		a.Append(i, i, 4)
		if i%side > 0 {
			a.Append(i, i-1, -1)
		}
		if i >= side {
			a.Append(i-side, i, -1)
		}
	}
	return a
}

func factor(t *testing.T, a *Symmetric) (*LDL, Inertia) {
	f, err := Analyze(t.Context(), a)
	require.NoError(t, err)
	inertia, err := f.Factor(t.Context())
	require.NoError(t, err)
	return f, inertia
}

func TestIndefiniteSystemsAreSolvedWithTheirInertia(t *testing.T) {
	for seed := range uint64(150) {
		random := rand.New(rand.NewPCG(seed, 0))
		n := 2 + 2*random.IntN(60)
		a, full, units := &Symmetric{N: n}, mat.NewSymDense(n, nil), make([]float64, n)
		for i := range units {
			units[i] = math.Pow(10, 2*random.Float64()*float64(seed%3))
		}
		add := func(i, j int) {
			v := random.NormFloat64()
			a.Append(int32(i), int32(j), v*units[i]*units[j])
			full.SetSym(i, j, full.At(i, j)+v)
		}
		for i := range n / 2 { // a matching keeps it regular, though most of the diagonal is zero
			add(i, n-1-i)
		}
		for range n * (1 + random.IntN(8)) / 2 {
			add(random.IntN(n), random.IntN(n))
		}
		var eigen mat.EigenSym
		require.True(t, eigen.Factorize(full, false))
		var want Inertia
		for _, value := range eigen.Values(nil) {
			if value > 0 {
				want.Positive++
			} else {
				want.Negative++
			}
		}
		f, inertia := factor(t, a)
		assert.Equal(t, want, inertia, "seed %d", seed)
		z, product := make([]float64, n), make([]float64, n)
		curvature := f.LeastCurved(z)
		a.Times(product, z)
		assert.InDelta(t, curvature, floats.Dot(z, product), 1e-6*-curvature, "seed %d", seed)
		x, b, solution := make([]float64, n), make([]float64, n), make([]float64, n)
		for i := range x {
			x[i] = 1 / units[i]
		}
		a.Times(b, x)
		backward, _ := f.SolveRefined(solution, b, 1e-15)
		assert.Less(t, backward, 1e-14, "seed %d", seed)
		assert.InEpsilonSlice(t, x, solution, 1e-6, "seed %d", seed)
	}
}

func TestSingularMatricesShowTheirZeros(t *testing.T) {
	a := &Symmetric{N: 4}
	a.Append(0, 0, 1)
	a.Append(1, 0, 1)
	a.Append(2, 0, 1)
	_, inertia := factor(t, a)
	assert.Equal(t, Inertia{1, 1, 2}, inertia)
}

func TestFactorsStaySparse(t *testing.T) {
	f, inertia := factor(t, grid(100))
	assert.Equal(t, Inertia{Positive: 10000}, inertia)
	assert.Less(t, f.Size(), 300_000, "the band has a million entries")

	arrow := &Symmetric{N: 10000}
	for i := range int32(arrow.N) {
		arrow.Append(i, i, 1)
		arrow.Append(i, 0, 1)
	}
	f, _ = factor(t, arrow)
	assert.Less(t, f.Size(), 2*arrow.N)
}

// Each pivot of the chain is too small for its entry in the last row, which comes last.
func TestADenseRowDoesNotMakeFrontsGrow(t *testing.T) {
	const n = 2000
	for weight, want := range map[float64]Inertia{1e-13: {n, 1, 0}, 0: {1, 1, n - 1}} {
		a, x := &Symmetric{N: n + 1}, make([]float64, n+1)
		for i := range int32(n) {
			a.Append(i, i, 3*weight)
			a.Append(i, max(0, i-1), -weight)
			a.Append(i, n, 1)
			x[i] = math.Sin(float64(i))
		}
		f, inertia := factor(t, a)
		assert.Equal(t, want, inertia)
		assert.Less(t, len(f.lower), 20*n)
		b := make([]float64, n+1)
		a.Times(b, x)
		backward, _ := f.SolveRefined(x, b, 1e-14)
		assert.Less(t, backward, 1e-12)
	}
}

func TestMergeListsEachPlaceOnce(t *testing.T) {
	a, positions := Merge(3, []int32{2, 0, 1, 2}, []int32{0, 2, 1, 1})
	assert.Len(t, a.Value, 3)
	assert.Equal(t, []int32{0, 0, 1, 2}, positions)
}

func TestCancellingStopsTheWork(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	f, _ := factor(t, grid(10))
	cancel()
	_, err := f.Factor(ctx)
	require.ErrorIs(t, err, context.Canceled)
	_, err = Analyze(ctx, grid(10))
	require.ErrorIs(t, err, context.Canceled)
}

func BenchmarkGrid(b *testing.B) {
	a := grid(300)
	f, err := Analyze(b.Context(), a)
	require.NoError(b, err)
	b.Run("analyze", func(b *testing.B) {
		for b.Loop() {
			_, _ = Analyze(b.Context(), a)
		}
	})
	b.Run("factor", func(b *testing.B) {
		for b.Loop() {
			_, _ = f.Factor(b.Context())
		}
	})
}
