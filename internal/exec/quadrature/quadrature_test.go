package quadrature

import (
	"cmp"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var inf = math.Inf(1)

func TestTheRulesIntegratePolynomialsExactly(t *testing.T) {
	for degree := 0; degree <= 30; degree += 2 {
		var kronrod, gauss float64
		for _, r := range rule {
			power := 2 * math.Pow(r.node, float64(degree))
			kronrod, gauss = kronrod+r.kronrod*power, gauss+r.gauss*power
		}
		assert.InEpsilon(t, 2/float64(degree+1), kronrod, 4e-15)
		if degree < 20 {
			assert.InEpsilon(t, 2/float64(degree+1), gauss, 4e-15)
		}
	}
}

func TestKnownIntegrals(t *testing.T) {
	for name, c := range map[string]struct {
		f               func(x float64) float64
		low, high, want float64
	}{
		"smooth":      {math.Exp, 0, 1, math.E - 1},
		"reversed":    {math.Exp, 1, 0, 1 - math.E},
		"oscillating": {func(x float64) float64 { return x * math.Sin(30*x) }, 0, 20 * math.Pi, -2 * math.Pi / 3},
		"log":         {math.Log, 0, 1, -1},
		"log at 1":    {func(x float64) float64 { return math.Log(1 - x) }, 0, 1, -1},
		"both ends":   {func(x float64) float64 { return 1 / math.Sqrt(1-x*x) }, -1, 1, math.Pi},
		"nearly 1/x":  {func(x float64) float64 { return math.Pow(x, -0.99) }, 0, 1, 100},
		"strong at 1": {func(x float64) float64 { return math.Pow(1-x, -0.9) }, 0, 1, 10},
		"log, root":   {func(x float64) float64 { return math.Log(1-x) / math.Sqrt(1-x) }, 0, 1, -4},
		"near a pole": {func(x float64) float64 { return 1 / math.Sqrt(x+1e-12) }, 0, 1, 2*math.Sqrt(1+1e-12) - 2e-6},
		"cancels":     {func(x float64) float64 { return (1 - math.Cos(x)) / (x * x) }, 0, 1, 0.4863853762353227},
		"whole line":  {func(x float64) float64 { return 1 / (1 + x*x) }, -inf, inf, math.Pi},
		"slow tail":   {func(x float64) float64 { return math.Pow(x, -1.01) }, 1, inf, 100},
		"overflows":   {func(x float64) float64 { return math.Pow(x, 100) * math.Exp(-x) }, 0, inf, math.Gamma(101)},
		"far tail":    {math.Exp, -inf, -300, math.Exp(-300)},
		"wide":        {func(x float64) float64 { return math.Exp(-x / 1e30) }, 0, inf, 1e30},
		"narrow":      {func(x float64) float64 { return math.Exp(-x * 1e30) }, 0, inf, 1e-30},
		"hidden":      {func(x float64) float64 { return 1 + 1e12*x*math.Exp(-1e12*x*x) }, 0, 1, 1.5},
	} {
		got, err := Integrate(t.Context(), Integrand{Value: c.f}, c.low, c.high)
		if assert.NoError(t, err, name) {
			assert.InEpsilon(t, c.want, got, Tolerance, name)
		}
	}
}

func TestLandmarksShowNarrowPeaks(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 200 {
		center := r.NormFloat64() * math.Pow(10, 20*r.Float64()-10)
		width := math.Abs(center) * math.Pow(10, -5*r.Float64())
		f := Integrand{
			Value:     func(x float64) float64 { return math.Exp(-(x - center) * (x - center) / (width * width)) },
			Landmarks: func(x float64) []float64 { return []float64{float64(cmp.Compare(x, center))} },
		}
		for _, end := range []float64{inf, 1000 * math.Abs(center)} {
			got, err := Integrate(t.Context(), f, -end, end)
			require.NoError(t, err, "%g wide at %g", width, center)
			require.InEpsilon(t, width*math.SqrtPi, got, Tolerance, "%g wide at %g", width, center)
		}
	}
}

func TestEachStepOfAStaircaseIsFound(t *testing.T) {
	stairs := Integrand{Value: math.Floor, Landmarks: func(x float64) []float64 { return []float64{math.Floor(x)} }}
	got, err := Integrate(t.Context(), stairs, -10.25, 200.5)
	require.NoError(t, err)
	assert.InEpsilon(t, 199*200/2+100-55-11.0/4, got, 1e-14)
}

func TestASliverBesideASingularityIsNotLeftOut(t *testing.T) {
	const kink = 1 + 1e-8
	f := Integrand{
		Value:     func(x float64) float64 { return math.Pow(x-1, -0.3) + math.Abs(x-kink) },
		Landmarks: func(x float64) []float64 { return []float64{float64(cmp.Compare(x, kink))} },
	}
	_, err := Integrate(t.Context(), f, 1, 2)
	assert.Error(t, err)
}

func TestWhatCannotBeComputedIsAnError(t *testing.T) {
	for name, c := range map[string]struct {
		f         func(x float64) float64
		low, high float64
	}{
		"1/x":         {func(x float64) float64 { return 1 / x }, 0, 1},
		"across 1/x":  {func(x float64) float64 { return 1 / x }, -1, 1},
		"1/x^2":       {func(x float64) float64 { return 1 / (x * x) }, 0, 1},
		"pole at 1":   {func(x float64) float64 { return 1 / (1 - x) }, 0, 1},
		"inner pole":  {func(x float64) float64 { return 1 / (x - 0.3) }, 0, 1},
		"tail of 1/x": {func(x float64) float64 { return 1 / x }, 1, inf},
		"overflowing": {func(x float64) float64 { return x / (1 + x*x) }, 0, inf},
		"constant":    {func(float64) float64 { return 1 }, 0, inf},
		"grows":       {math.Exp, 0, inf},
		"sine":        {math.Sin, 0, inf},
		"undefined":   {math.Sqrt, -1, 1},
	} {
		got, err := Integrate(t.Context(), Integrand{Value: c.f}, c.low, c.high)
		assert.Error(t, err, "%s gives %g", name, got)
	}
}
