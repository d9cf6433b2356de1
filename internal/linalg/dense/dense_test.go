package dense

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"gdsh/internal/linalg/simd"
)

var sizes = []int{1, 2, 3, 8, 9, 17, 33, 96, 97, 200, 301}

func random(r *rand.Rand, rows, cols int) Matrix {
	data := make([]float64, rows*cols)
	for i := range data {
		data[i] = r.NormFloat64()
	}
	return simd.ByRows(data, rows, cols)
}

func product(a, b Matrix) Matrix {
	dst := simd.ByRows(make([]float64, a.Rows*b.Cols), a.Rows, b.Cols)
	simd.MatMulAdd(dst, a, b)
	return dst
}

func clone(a Matrix) Matrix {
	a.Data = slices.Clone(a.Data)
	return a
}

func definite(r *rand.Rand, n int) Matrix {
	a := random(r, n, 2*n)
	return product(a, a.T())
}

func identity(n int) Matrix {
	m := newSquare(n)
	setIdentity(m)
	return m
}

func requireClose(t *testing.T, want, got Matrix, tolerance float64) {
	t.Helper()
	worst := 0.0
	for i := range want.Rows {
		for j := range want.Cols {
			worst = max(worst, math.Abs(want.At(i, j)-got.At(i, j)))
		}
	}
	require.LessOrEqual(t, worst, tolerance, "%dx%d", want.Rows, want.Cols)
}

func TestSolverSolvesInvertsAndGivesTheDeterminant(t *testing.T) {
	r, ctx := rand.New(rand.NewPCG(1, 2)), t.Context()
	var s Solver
	for _, n := range sizes {
		indefinite := definite(r, n)
		indefinite.Set(n-1, n-1, -1)
		for kind, a := range []Matrix{definite(r, n), indefinite, random(r, n, n), random(r, n, n).T()} {
			s.Factor(ctx, a)
			require.Equal(t, kind == 0 && n > 32, s.definite)
			require.False(t, s.IsSingular(ctx, a))
			for _, b := range []Matrix{random(r, n, 1), random(r, n, 5), random(r, 5, n).T(), random(r, n, 130)} {
				x, y := clone(b), clone(b)
				s.Solve(ctx, x, false)
				s.Solve(ctx, y, true)
				requireClose(t, b, product(a, x), 1e-9)
				requireClose(t, b, product(a.T(), y), 1e-9)
			}
			inverse := random(r, n, n)
			s.Inverse(ctx, inverse)
			requireClose(t, identity(n), product(a, inverse), 1e-9)

			log, sign := mat.LogDet(mat.NewDense(n, n, a.Data))
			assert.Equal(t, sign < 0, s.Det().Value() < 0)
			if sign > 0 {
				assert.InDelta(t, log, s.Det().Log(), 1e-9)
			}
		}
	}
}

func TestResultsDoNotDependOnTheCores(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	r := rand.New(rand.NewPCG(1, 2))
	for _, a := range []Matrix{definite(r, 450), random(r, 450, 450)} {
		var inverses [2]Matrix
		var vectors [2][][]float64
		for i, cores := range []int{1, 5} {
			runtime.GOMAXPROCS(cores)
			var s Solver
			inverses[i] = clone(a)
			s.Factor(t.Context(), a)
			s.Inverse(t.Context(), inverses[i])
			_, vectors[i] = Eigen(t.Context(), a)
		}
		require.Equal(t, vectors[0], vectors[1])
		requireClose(t, inverses[0], inverses[1], 0)
	}
}

// scaled multiplies the rows and columns of a by powers of ten up to the given ones.
func scaled(r *rand.Rand, a Matrix, byRows, byColumns float64) Matrix {
	a = clone(a)
	for i := range a.Rows {
		row, column := math.Pow(10, byRows*(2*r.Float64()-1)), math.Pow(10, byColumns*(2*r.Float64()-1))
		for j := range a.Rows {
			a.Set(i, j, row*a.At(i, j))
			a.Set(j, i, column*a.At(j, i))
		}
	}
	return a
}

func TestScalingDoesNotDecideWhatIsSingular(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	var s Solver
	isSingular := func(a Matrix) bool {
		s.Factor(t.Context(), a)
		return s.IsSingular(t.Context(), a)
	}
	for trial := range 600 {
		n := 2 + r.IntN([]int{3, 10, 60}[trial%3])
		thin, triangular := random(r, n, n-1), identity(n)
		for i := range n - 1 {
			triangular.Set(i, i+1, r.Float64())
		}
		for _, powers := range [][2]float64{{0, 0}, {150, 0}, {0, 150}, {30, 30}} {
			scale := func(a Matrix) Matrix { return scaled(r, a, powers[0], powers[1]) }
			require.False(t, isSingular(scale(random(r, n, n))), "%d %v", n, powers)
			require.False(t, isSingular(scale(triangular)), "%d %v", n, powers)
			require.False(t, isSingular(scale(triangular).T()), "%d %v", n, powers)
			require.True(t, isSingular(scale(product(thin, thin.T()))), "%d %v", n, powers)
			require.True(t, isSingular(scale(product(thin, random(r, n-1, n)))), "%d %v", n, powers)
		}
		require.True(t, isSingular(product(thin, thin.T())), n)
	}
	assert.False(t, isSingular(Square([]float64{1, 1, 1, 1 + 1e-14}, 2)))
	assert.True(t, isSingular(Square([]float64{1, 1, 1, 1 + epsilon}, 2)))
}

// mixedDeterminant differentiates det(a) along directions by putting their rows in place of those of a.
func mixedDeterminant(a Matrix, directions []Matrix, taken uint) (total float64) {
	if len(directions) == 0 {
		return mat.Det(mat.NewDense(a.Rows, a.Rows, a.Data))
	}
	for i := range a.Rows {
		if taken&(1<<i) == 0 {
			b := clone(a)
			copy(b.Row(i), directions[0].Row(i))
			total += mixedDeterminant(b, directions[1:], taken|1<<i)
		}
	}
	return total
}

func TestCofactorsOfEveryOrderAtEveryRank(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 400 {
		n := 1 + r.IntN(6)
		rank, noise, got := r.IntN(n+1), []float64{0, 1e-14, 1e-7}[r.IntN(3)], newSquare(n)
		a := product(random(r, n, rank), random(r, rank, n))
		floats.AddScaled(a.Data, noise, random(r, n, n).Data)
		directions := make([]Matrix, 1+r.IntN(4))
		for k := range directions {
			directions[k] = random(r, n, n)
		}
		Cofactors(t.Context(), got, a, directions[1:])
		want := mixedDeterminant(a, directions, 0)
		require.InDelta(t, want, floats.Dot(got.Data, directions[0].Data), 1e-10*max(1, math.Abs(want)))
	}
}

func TestAnEndedContextDoesNoHarm(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	for _, a := range []Matrix{definite(r, 200), random(r, 200, 200)} {
		var s Solver
		inverse := clone(a)
		for _, ctx := range []context.Context{ended, t.Context()} {
			s.Factor(ctx, a)
			s.IsSingular(ctx, a)
			s.Inverse(ctx, inverse)
		}
		requireClose(t, identity(200), product(a, inverse), 1e-9)
	}
}

func TestSmallMatricesAllocateNothing(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for _, a := range []Matrix{definite(r, piece), random(r, piece, piece)} {
		var s Solver
		b, ctx := clone(a), context.Background()
		assert.Zero(t, testing.AllocsPerRun(100, func() {
			s.Factor(ctx, a)
			s.IsSingular(ctx, a)
			s.Inverse(ctx, b)
			s.Solve(ctx, b, true)
		}))
	}
}

func TestEigenAtEveryScale(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for _, n := range sizes {
		a := definite(r, n)
		a.Set(0, 0, -1)
		values, vectors := Eigen(t.Context(), a)
		require.True(t, slices.IsSorted(values))
		q := Square(slices.Concat(vectors...), n)
		requireClose(t, identity(n), product(q, q.T()), 1e-13)
		diagonal := identity(n)
		for i, value := range values {
			diagonal.Set(i, i, value)
		}
		requireClose(t, diagonal, product(q, product(a, q.T())), 1e-11*max(1, float64(n)/200)) // as a grows
		for _, scale := range []float64{1e-300, 1e-123, 1e150, 1e300} {
			b := clone(a)
			floats.Scale(scale, b.Data)
			got := Eigenvalues(t.Context(), b)
			floats.Scale(1/scale, got)
			assert.InDeltaSlice(t, values, got, 1e-11)
		}
	}
	tinyBlock := Square([]float64{1, 0, 0, 0, 2e-130, 1e-130, 0, 1e-130, 2e-130}, 3)
	assert.InEpsilonSlice(t, []float64{1e-130, 3e-130, 1}, Eigenvalues(t.Context(), tinyBlock), 1e-15)
	assert.Nil(t, Eigenvalues(t.Context(), Square([]float64{math.NaN()}, 1)))
}

func TestEigenvaluesOfGradedMatricesAddUpToTheTrace(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		n := 1 + r.IntN(8)
		a, trace := random(r, n, n), 0.0
		for i := range a.Data {
			a.Data[i] *= float64(r.IntN(2)) * math.Pow(10, -300*r.Float64())
		}
		for i := range n {
			trace += a.At(i, i)
		}
		require.InDelta(t, trace, floats.Sum(Eigenvalues(t.Context(), a)), 1e-13*simd.MaxAbs(a.Data))
	}
}

func BenchmarkFactor(b *testing.B) {
	r, ctx := rand.New(rand.NewPCG(1, 2)), b.Context()
	for _, n := range []int{4, 30, 200, 1000, 2000} {
		general, symmetric, dst := random(r, n, n), definite(r, n), random(r, n, n)
		var lu LU
		var cholesky Cholesky
		run := func(name string, flopsPerCube float64, work func()) {
			b.Run(fmt.Sprint(name, "/", n), func(b *testing.B) {
				lu.Factor(ctx, general)
				cholesky.Factor(ctx, symmetric)
				for b.Loop() {
					work()
				}
				b.ReportMetric(flopsPerCube*float64(n*n*n)*float64(b.N)/float64(b.Elapsed()), "Gflop/s")
			})
		}
		run("LU", 2.0/3, func() { lu.Factor(ctx, general) })
		run("LU.Inverse", 4.0/3, func() { lu.Inverse(ctx, dst) })
		run("Cholesky", 1.0/3, func() { cholesky.Factor(ctx, symmetric) })
		run("Cholesky.Inverse", 2.0/3, func() { cholesky.Inverse(ctx, dst) })
		run("Eigenvalues", 4.0/3, func() { Eigenvalues(ctx, symmetric) })
		run("Eigen", 9, func() { Eigen(ctx, symmetric) })
	}
}
