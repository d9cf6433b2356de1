package sorting

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"gdsh/internal/base/xslices"
	"gdsh/internal/ir/op"
)

func TestSortIsStableWithNaNLast(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	draws := []func() float64{
		r.Float64,
		func() float64 { return 1 },
		func() float64 { return math.Round(r.NormFloat64()) }, // with both zeros
		func() float64 { return 1 + float64(r.IntN(300))*0x1p-52 },
		func() float64 { return float64(r.IntN(300)) * 5e-324 },
		func() float64 { return math.Ldexp(r.NormFloat64(), r.IntN(2200)-1100) },
	}
	var s Sorter
	for _, n := range []int{0, 1, 2, few + 1, 300, 5000, Many + 99} {
		for i, draw := range slices.Concat(draws, draws) {
			x := xslices.Map(xslices.Indexes(n), func(int) float64 { return draw() })
			for k := 0; k < min(n, 3) && i >= len(draws); k++ {
				x[r.IntN(n)] = []float64{math.NaN(), math.MaxFloat64, -1e300, math.Inf(1)}[r.IntN(4)]
			}
			want := xslices.Map(xslices.Indexes(n), func(i int) int32 { return int32(i) })
			slices.SortFunc(want, func(i, j int32) int {
				return cmp.Or(int(op.Truth(math.IsNaN(x[i]))-op.Truth(math.IsNaN(x[j]))), cmp.Compare(x[i], x[j]),
					int(i-j))
			})
			dst, rows := make([]float64, n), make([]int32, n)
			s.Sort(t.Context(), dst, rows, x, nil)
			require.True(t, slices.Equal(want, rows), "draw %d of %d", i, n)
			s.Sort(t.Context(), dst, nil, x, nil)
			require.True(t, slices.EqualFunc(dst, want, func(got float64, row int32) bool {
				return math.Float64bits(got) == math.Float64bits(x[row])
			}))
			if n > 0 {
				wanted := []int{r.IntN(n/2 + 1), n / 2, n - 1}
				s.Sort(t.Context(), dst, rows, x, wanted)
				require.Equal(t, xslices.Pick(want, wanted), xslices.Pick(rows, wanted))
			}
		}
	}
}

func BenchmarkSort(b *testing.B) {
	r := rand.New(rand.NewPCG(1, 2))
	x := xslices.Map(xslices.Indexes(1e6), func(int) float64 { return r.NormFloat64() })
	dst, rows := make([]float64, len(x)), make([]int32, len(x))
	var s Sorter
	run := func(name string, rows []int32, wanted []int) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				s.Sort(b.Context(), dst, rows, x, wanted)
			}
		})
	}
	run("numbers", nil, nil)
	run("rows", rows, nil)
	run("median", nil, []int{len(x) / 2})
}
