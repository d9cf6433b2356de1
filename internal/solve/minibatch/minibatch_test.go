package minibatch

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gdsh/autodiff"
	"gdsh/internal/exec/vm"
	g "gdsh/internal/ir/graph"
)

const data = "X = normal([12, 3], seed=1); y = normal(12, seed=2); Y = normal([12, 2], seed=3)\n"

func parse(t *testing.T, source string) *g.Function {
	f, err := autodiff.Parse(data + source)
	require.NoError(t, err)
	return (*g.Function)(f)
}

func valueAt(t *testing.T, vars []*g.Node, n *g.Node, x []float64) float64 {
	p, err := vm.Compile(t.Context(), vars, []*g.Node{n})
	require.NoError(t, err)
	out := make([]float64, 1)
	p.NewMachine().Run(x, out)
	return out[0]
}

func TestEstimatesAverageToTheLoss(t *testing.T) {
	for _, source := range []string{
		"L(a, b) = sum((a + b*X[:, 0] - y)^2)",
		"L(w[3]) = mean(log(1 + exp(X@w)) - y*(X@w)) + sum(w^2)",
		"L(w[3]) = dot(y, X@w) + sum((X@w)^2) + sum((w - [1, 2, 3])^2)",
		"L(w[3]) = mean((X@w - (y - mean(y))/std(y))^2)",
		"L(W[3,2], b[2]) = mean(logsumexp(X@W + b, axis=1) - sum(Y*(X@W + b), axis=1))",
		"L(W[3,2]) = -sum(Y*log(softmax(tanh(X@W), axis=1)))",
		"L(W[3,2]) = sum((X@W)[:, 1]^2*y) + sum((X@W - sum(X@W, axis=1, keepdims=true))^2)",
		"L(a, w[2]) = sum((columns(a, exp(a*y))@w - y)^2) + sum((outer(y, w) - Y)^2)",
		"k = [0, 1, 2, 2, 1, 0, 0, 0, 1, 1, 2, 0]\nL(u[3]) = mean((u[k] - y)^2)",
	} {
		f := parse(t, source)
		loss, err := Split(t.Context(), f.Body())
		require.NoError(t, err, source)
		require.Equal(t, 12, loss.Rows, source)
		for _, size := range []int{1, 3, 12} {
			x := make([]float64, f.Len()+size*loss.Width())
			for i := range f.Len() {
				x[i] = math.Sin(float64(i + 1))
			}
			estimate, batch := loss.Estimate(size)
			for _, n := range g.Order(estimate) {
				require.False(t, size < 12 && height(n) == 12, "%s still reads all rows", source)
			}
			mean := 0.0
			for rows := range slices.Chunk([]int32{7, 0, 3, 11, 5, 1, 9, 2, 10, 4, 8, 6}, size) {
				loss.Gather(x[f.Len():], rows)
				mean += valueAt(t, slices.Concat(f.Params(), batch), estimate, x) * float64(size) / 12
			}
			assert.InEpsilon(t, valueAt(t, f.Params(), f.Body(), x), mean, 1e-12, source)
		}
	}
}

func TestLossesWithoutRowsAreRefused(t *testing.T) {
	for _, source := range []string{"x^2", "L(w[12]) = sum((w - y)^2)", "L(w[3]) = max(X@w)"} {
		_, err := Split(t.Context(), parse(t, source).Body())
		require.ErrorIs(t, err, errNoRows, source)
	}
}
