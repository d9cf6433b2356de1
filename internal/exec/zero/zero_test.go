package zero

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
)

var inf, none = math.Inf(1), math.NaN()

func TestZerosAreFoundAtEveryScale(t *testing.T) {
	for name, c := range map[string]struct {
		f           Function
		start, want float64
	}{
		"cubic":      {func(x float64) (_, _ float64) { return x*x*x - 8, 3 * x * x }, none, 2},
		"overshoots": {func(x float64) (_, _ float64) { return math.Atan(x - 7), 1 / (1 + (x-7)*(x-7)) }, 0, 7},
		"cycles":     {func(x float64) (_, _ float64) { return x*x*x - 2*x + 2, 3*x*x - 2 }, 0, -1.7692923542386314},
		"steep":      {func(x float64) (_, _ float64) { return math.Exp(x) - 2, math.Exp(x) }, 700, math.Ln2},
		"overflows":  {func(x float64) (_, _ float64) { return math.Exp(x) - 2, math.Exp(x) }, 5000, math.Ln2},
		"undefined":  {func(x float64) (_, _ float64) { return math.Log(x-5) + 9, 1 / (x - 5) }, 0, 5 + math.Exp(-9)},
		"double":     {func(x float64) (_, _ float64) { return (x - 3) * (x - 3), 2 * (x - 3) }, 0, 3},
		"vertical":   {func(x float64) (_, _ float64) { y := math.Cbrt(x - 1.1); return y, 1 / (3 * y * y) }, 0, 1.1},
		"no slope":   {func(x float64) (_, _ float64) { return x*x - 2, none }, 1, math.Sqrt2},
		"pole":       {func(x float64) (_, _ float64) { return 1/(x-1) - 0.5, -1 / (x - 1) / (x - 1) }, 0, 3},
		"nearer":     {func(x float64) (_, _ float64) { return x*x - 4, 2 * x }, -1, -2},
	} {
		for _, unit := range []float64{0x1p-40, 1, 0x1p40} {
			for _, size := range []float64{1e-100, 1, 1e3} {
				got := Find(func(x float64) (_, _ float64) {
					value, derivative := c.f(x / unit)
					return size * value, size * derivative / unit
				}, c.start*unit, -inf, inf)
				assert.InEpsilon(t, c.want*unit, got, 1e-14, "%s at %g, %g", name, unit, size)
			}
		}
	}
}

func TestWhatIsNoZeroGivesNaN(t *testing.T) {
	for name, f := range map[string]Function{
		"positive":   func(x float64) (_, _ float64) { return (x-1)*(x-1) + 1e-12, 2 * (x - 1) },
		"underflows": func(x float64) (_, _ float64) { return math.Exp(x), math.Exp(x) },
		"pole":       func(x float64) (_, _ float64) { return 1 / (x - 0.3), -1 / (x - 0.3) / (x - 0.3) },
		"jump":       func(x float64) (_, _ float64) { return x - 0.3 + math.Copysign(1, x-0.3), 1 },
		"undefined":  func(float64) (_, _ float64) { return none, none },
	} {
		assert.True(t, math.IsNaN(Find(f, none, -inf, inf)), name)
	}
}

func TestSearchesInStepFindTheSameZerosOrNone(t *testing.T) {
	const n = 500
	for _, family := range []func(x, k float64) (value, derivative float64){
		func(x, k float64) (_, _ float64) { return x - 0.9*math.Sin(x) - k, 1 - 0.9*math.Cos(x) },
		func(x, k float64) (_, _ float64) { return math.Exp(x) - k, math.Exp(x) },
		func(x, k float64) (_, _ float64) { return 1/(x-1) - k, -1 / (x - 1) / (x - 1) },
		func(x, k float64) (_, _ float64) { return x - k + math.Copysign(1, x), 1 },
	} {
		parameter := func(i int) float64 { return float64(i-n/2) / 40 }
		x, found := slices.Repeat([]float64{none}, n), 0
		new(Batch).Find(func(x, value, derivative []float64) {
			for i := range x {
				value[i], derivative[i] = family(x[i], parameter(i))
			}
		}, x, -9, inf)
		for i, got := range x {
			if !math.IsNaN(got) {
				found++
				alone := func(x float64) (_, _ float64) { return family(x, parameter(i)) }
				assert.InDelta(t, Find(alone, none, -9, inf), got, 1e-14*max(1, math.Abs(got)))
			}
		}
		assert.Greater(t, found, n/20)
	}
}

func TestTheSearchStaysInItsRange(t *testing.T) {
	sine := func(x float64) (_, _ float64) { return math.Sincos(x) }
	assert.InEpsilon(t, 3*math.Pi, Find(sine, none, 7, 12), 1e-15)
	assert.InEpsilon(t, 3*math.Pi, Find(sine, 0, 7, 12), 1e-15)
	assert.True(t, math.IsNaN(Find(sine, none, 1, 3)))
}
