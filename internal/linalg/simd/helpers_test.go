package simd

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

// maxLength covers two passes of the widest loop, followed by each kind of tail.
const maxLength = 70

// forEachSet runs a test on each instruction set of this machine, with the same random numbers.
func forEachSet(t *testing.T, test func(t *testing.T, k *kernels, r *rand.Rand)) {
	t.Helper()
	for _, k := range available() {
		t.Run(k.name, func(t *testing.T) { test(t, k, rand.New(rand.NewPCG(1, 2))) })
	}
}

// specials holds the edges of float64 and of the kernels' ranges, with both signs.
var specials = func() []float64 {
	values := []float64{
		0, 5e-324, 1e-310, 0x1p-1022, 1e-200, 0x1p-54, 1e-9, 0.5, 1 - 0x1p-53, 1, 1 + 0x1p-52, 1.5, 2, 3, math.Pi,
		6, 20, 40, 709.7, 709.79, 745, 746, 1001, 1 << 32, 1<<32 + 1, 1<<53 - 1, 1 << 53, 1e22, 1e300,
		math.MaxFloat64, math.Inf(1), math.NaN(),
	}
	for _, v := range values {
		values = append(values, -v)
	}
	return values
}()

// mixed returns ordinary numbers, with now and then a special one.
func mixed(r *rand.Rand) float64 {
	if r.IntN(12) == 0 {
		return specials[r.IntN(len(specials))]
	}
	return 1 + r.NormFloat64()
}

// whole returns small whole numbers, whose sums and products are exact in any order.
func whole(r *rand.Rand) float64 { return float64(r.IntN(201) - 100) }

func draw(x []float64, r *rand.Rand, next func(*rand.Rand) float64) []float64 {
	for i := range x {
		x[i] = next(r)
	}
	return x
}

// same tells the zeros apart, but not one NaN from another.
func same(a, b float64) bool {
	return math.Float64bits(a) == math.Float64bits(b) || math.IsNaN(a) && math.IsNaN(b)
}

func requireSame(t *testing.T, want, got []float64, context ...any) {
	t.Helper()
	require.Len(t, got, len(want))
	for i := range want {
		if !same(want[i], got[i]) {
			require.Failf(t, "entries differ", "%v: entry %d is %v, not %v", context, i, got[i], want[i])
		}
	}
}

// arena is memory with a fence at each end, which faults when touched on systems that allow it.
type arena []float64

// place returns n entries that touch one fence or the other.
func (a arena) place(n int, atEnd bool) []float64 {
	if atEnd {
		return a[len(a)-n:]
	}
	return a[:n:n]
}

func newArenas(t *testing.T, count, entries int) []arena {
	t.Helper()
	arenas := make([]arena, count)
	for i := range arenas {
		arenas[i] = newArena(t, entries)
	}
	return arenas
}
