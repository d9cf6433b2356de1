package enclose_test

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gdsh/autodiff"
	"gdsh/internal/ir/graph"
	"gdsh/internal/verify/ball"
	"gdsh/internal/verify/enclose"
	"gdsh/internal/verify/interval"
)

func TestEncloseHoldsTheValuesOfATape(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, body := range []string{
		"A@W@v - pi", "(A@W).T@A", "sum(A@W + v, axis=0)*max(W, axis=1)[0]", "softmax(W, axis=1) - min(W)",
		"logsumexp(A@W, axis=0)/prod(v)", "outer(v, v[[2, 0, 0]]) + diag(diag(W.T@W))", "concat(v[1:], W[:, 1], [0.1])",
		"where(W > 0, sqrt(W), W^2) - sum(W, axis=1, keepdims=true)",
	} {
		parsed, err := autodiff.Parse("A = normal([4, 2], seed=1); f(W[2,3], v[3]) = " + body)
		require.NoError(t, err)
		f := (*graph.Function)(parsed)
		x, box := make([]float64, f.Len()), make([]interval.Interval, f.Len())
		for i := range x {
			x[i] = random.Float64() + 0.1
			box[i] = interval.Point(x[i])
		}
		tape, err := enclose.Compile(f.Params(), []*graph.Node{f.Body()}, nil)
		require.NoError(t, err)
		want, err := tape.At(t.Context(), ball.Floats(x...), 128)
		require.NoError(t, err)
		got, err := enclose.Enclose(t.Context(), f.Body(), f.Params(), box)
		require.NoError(t, err, body)
		require.Len(t, got, len(want))
		for i := range got {
			assert.True(t, got[i].Contains(want[i].Float64()), "%s: %v lacks %v", body, got[i], want[i])
			assert.Less(t, got[i].Width(), 1e-11, body)
		}
	}
}

func TestEncloseRefusesWhatMayBeUndefined(t *testing.T) {
	x := graph.Var("x", graph.Shape{})
	_, err := enclose.Enclose(t.Context(), graph.Log(x), []*graph.Node{x}, []interval.Interval{{Lo: -1, Hi: 1}})
	assert.ErrorIs(t, err, enclose.ErrNoEnclosure)
}
