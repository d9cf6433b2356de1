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
	"gdsh/internal/ir/op"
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

func TestOrderAlongEitherAxis(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for trial, size := range [][2]int{{3, 5}, {30, 300}, {300, 30}, {2500, 11}, {11, 2500}, {40, 40}} {
		a := g.Var("a", matrix(size[0], size[1]))
		x := xslices.Map(xslices.Indexes(a.Shape.Len()), func(int) float64 { return math.Round(9 * r.NormFloat64()) })
		outputs := nodes(g.SortBy(a, a), g.ArgSort(a), g.ArgSort(g.Transpose(a)), g.CumSum(g.Transpose(a)))
		if trial%2 == 1 {
			x[r.IntN(len(x))], x[len(x)-1], outputs = math.NaN(), math.NaN(), nil
		}
		for _, axis := range []g.Axis{g.All, g.Down, g.Across} {
			outputs = append(outputs, g.Reduce(op.ArgMax, a, axis), g.Reduce(op.ArgMin, a, axis))
		}
		want := newReference(nodes(a), outputs, x).concat(outputs)
		require.True(t, slices.Equal(want, run(t, nodes(a), outputs, x)), size)
	}
}
