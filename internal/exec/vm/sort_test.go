package vm

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"gdsh/internal/base/xslices"
	g "gdsh/internal/ir/graph"
)

func TestSortsAgreeWithPackageSlices(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	draws := []func() float64{
		r.NormFloat64,
		func() float64 { return math.Round(r.NormFloat64()) }, // with ties, and both zeros
		func() float64 { return math.Exp(4 * r.NormFloat64()) },
		func() float64 { return math.Ldexp(r.NormFloat64(), r.IntN(2200)-1100) },
	}
	for _, n := range []int{1, 7, 50, 1000, 70_000} {
		for _, draw := range draws {
			x := xslices.Map(xslices.Indexes(n), func(int) float64 { return draw() })
			order := xslices.Indexes(n)
			slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(x[i], x[j]) })
			want, v := xslices.Pick(x, order), g.Var("v", vector(n))
			sorted := g.SortBy(v, v)
			got := func(outputs ...*g.Node) []float64 { return run(t, nodes(v), outputs, x) }
			require.True(t, slices.Equal(want, got(sorted, g.Item(sorted, 0))[:n]))
			require.True(t, slices.Equal(order, xslices.Map(got(g.ArgSort(v)), func(i float64) int { return int(i) })))
			require.Equal(t, []float64{want[n/2], want[n/7]}, got(g.Item(sorted, n/2), g.Item(sorted, n/7)))

			one := g.Scatter(v.Shape, nodes(g.Two), []g.Place{g.Entry(v.Shape, n/3)})
			require.Equal(t, order[n/3], slices.Index(got(g.SortBy(one, g.ArgSort(v))), 2))
			require.True(t, slices.Equal(x, got(g.SortBy(sorted, g.ArgSort(v)))))
		}
	}
}
