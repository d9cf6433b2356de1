package doubledouble

import (
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gdsh/internal/ir/array"
	"gdsh/internal/ir/graph"
)

func exact(x float64) *big.Rat { return new(big.Rat).SetFloat64(x) }

func relativeError(got Number, want *big.Rat) float64 {
	gap := new(big.Rat).Add(exact(got.Hi), exact(got.Lo))
	share, _ := gap.Sub(gap, want).Quo(gap, want).Abs(gap).Float64()
	return share
}

func TestStreamKeepsThirtyDigits(t *testing.T) {
	random, values := rand.New(rand.NewPCG(1, 1)), make([]float64, 300)
	for i := range values {
		values[i] = 1 + random.Float64()
	}
	a, x := graph.Var("a", graph.Shape{}), graph.Data(array.Vector(values), "x")
	formula := graph.Add(graph.Mul(a, graph.Pow(x, graph.Int(5))), graph.Div(graph.Two, x))
	stream, err := Compile(t.Context(), []*graph.Node{a}, len(values), []*graph.Node{formula})
	require.NoError(t, err)
	var got []Number
	require.NoError(t, stream.run(t.Context(), []float64{0.1}, func(_ int, columns [][]Number) {
		got = append(got, columns[0]...)
	}))
	require.Len(t, got, len(values))
	for i, value := range values {
		want := exact(0.1)
		for range 5 {
			want.Mul(want, exact(value))
		}
		assert.Less(t, relativeError(got[i], want.Add(want, new(big.Rat).Quo(exact(2), exact(value)))), 1e-30)
	}
}

func TestDotSurvivesCancellation(t *testing.T) {
	a := []Number{{Hi: 1e8 + 1}, {Hi: 0.5, Lo: 0x1p-60}, {Hi: -1e8}}
	b := []Number{{Hi: 1e8 - 1}, {Hi: 2}, {Hi: 1e8}}
	assert.Equal(t, Number{Hi: 0x1p-59}, Dot(a[1:2], b[1:2]).Add(Dot([]Number{a[0], a[2]}, []Number{b[0], b[2]})))
}
