package local

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gdsh/autodiff"
	"gdsh/internal/ir/graph"
	"gdsh/internal/solve/problem"
)

func compiled(t *testing.T, source string) *problem.Objective {
	t.Helper()
	f, err := autodiff.Parse(source)
	require.NoError(t, err)
	return problem.New(t.Context(), (*graph.Function)(f))
}

func randomPoint(random *rand.Rand, n int) []float64 {
	x := make([]float64, n)
	for i := range x {
		x[i] = 2 * random.NormFloat64()
	}
	return x
}

func TestBandwidthIsThatOfTheHessian(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, source := range []string{
		"f(x[12]) = sum(x^4)",
		"f(x[12]) = sum((x[1:] - x[:-1]^2)^2)",
		"f(x[12]) = sum(cosh(x[2:] - 2*x[1:-1] + x[:-2]))",
		"f(x[12]) = sum(sin(x[i]*x[i+3]) for i in range(9))",
		"f(x[12]) = sum(x^2) + sum(x)^2",
		"f(x[12]) = sum((x - x[::-1])^2)",
		"f(U[4,3]) = sum((U[1:, :] - U[:-1, :])^2) + sum((U[:, 1:] - U[:, :-1])^4)",
		"f(a, x[5], b) = exp(a*x[0]) + sum(x^2) + (b*x[3])^2",
	} {
		o := compiled(t, source)
		want := 0
		for offset, entry := range o.Hessian(randomPoint(random, o.Len())) {
			if entry != 0 {
				want = max(want, offset/o.Len()-offset%o.Len())
			}
		}
		slope, err := o.Partials()
		require.NoError(t, err)
		assert.Equal(t, want, bandwidth(o.Function().Params(), slope), source)
	}
}

func TestResidualsSquareToTheFunction(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for _, source := range []string{
		"100*(y - x^2)^2 + (1 - x)^2",
		"(3*x*y)^2 + x^4/5",
		"f(w[3]) = mean((exp(w) - [1, 2, 3])^2)/2 + 0.1*sum(w^2)",
		"weight = [1, 2, 3]; sum(weight*(a*[4, 5, 6] - b^2)^2)",
	} {
		o := compiled(t, source)
		residuals, ok := residualsOf(o.Function().Body())
		require.True(t, ok, source)
		x, sum := randomPoint(random, o.Len()), 0.0
		routine := o.Routine(problem.Formulas(residuals...))
		for _, r := range routine.Run(x) {
			sum += r * r
		}
		assert.InEpsilon(t, o.Value(x), sum, 1e-13, source)
	}
	for _, source := range []string{"x^2 - y^2", "x^2 + y", "x^2*y", "sum([1, -2]*(x - [1, 2])^2)"} {
		_, ok := residualsOf(compiled(t, source).Function().Body())
		assert.False(t, ok, source)
	}
}
