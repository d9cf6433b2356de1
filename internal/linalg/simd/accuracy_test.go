package simd

import (
	"flag"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gdsh/internal/ir/op"
	"gdsh/internal/verify/ball"
)

var samples = flag.Int("samples", 600, "random arguments per function in the accuracy test")

type sampler func(r *rand.Rand) float64

func between(lo, hi float64) sampler {
	return func(r *rand.Rand) float64 { return lo + (hi-lo)*r.Float64() }
}

// sizes draws numbers of both signs from 2^lo to 2^hi.
func sizes(lo, hi int) sampler {
	return func(r *rand.Rand) float64 {
		return math.Copysign(math.Ldexp(1+r.Float64(), lo+r.IntN(hi-lo)), r.NormFloat64())
	}
}

func positive(r *rand.Rand) float64 { return math.Abs(sizes(-1074, 1024)(r)) }
func nearOne(r *rand.Rand) float64  { return 1 + sizes(-52, -1)(r) }
func belowOne(r *rand.Rand) float64 { return 1 - math.Abs(sizes(-52, -1)(r)) }
func nearQuarterTurn(r *rand.Rand) float64 {
	return math.Round(sizes(0, 31)(r)) * (math.Pi / 2)
}

// accuracies holds the bounds that the package comment states, and where to look for the worst errors.
var accuracies = map[op.Op]struct {
	ulp  float64
	args []sampler
}{
	op.Exp:      {1, []sampler{between(-2, 2), between(-750, 710), sizes(-60, 4)}},
	op.Expm1:    {3, []sampler{between(-2, 2), between(-60, 710), sizes(-60, 4)}},
	op.Log:      {1, []sampler{between(0.3, 3), positive, nearOne}},
	op.Log2:     {1, []sampler{between(0.3, 3), positive, nearOne}},
	op.Log10:    {1, []sampler{between(0.3, 3), positive, nearOne}},
	op.Log1p:    {2, []sampler{between(-1, 3), positive, sizes(-60, 0)}},
	op.Sin:      {2, []sampler{between(-7, 7), sizes(-40, 32), nearQuarterTurn}},
	op.Cos:      {2, []sampler{between(-7, 7), sizes(-40, 32), nearQuarterTurn}},
	op.Tan:      {3, []sampler{between(-7, 7), sizes(-40, 32), nearQuarterTurn}},
	op.Sinh:     {3, []sampler{between(-2, 2), between(-712, 712), sizes(-60, 6)}},
	op.Cosh:     {3, []sampler{between(-2, 2), between(-712, 712), sizes(-60, 6)}},
	op.Atan:     {2, []sampler{between(-3, 3), sizes(-60, 60)}},
	op.Tanh:     {3, []sampler{between(-1, 1), between(-21, 21), sizes(-60, 4)}},
	op.Sigmoid:  {3, []sampler{between(-5, 5), between(-750, 50), sizes(-60, 6)}},
	op.Softplus: {3, []sampler{between(-5, 5), between(-750, 50), sizes(-60, 6)}},
	op.Erf:      {3, []sampler{between(-2, 2), between(-7, 7), sizes(-60, 3)}},
	op.Asin:     {4, []sampler{between(-1, 1), sizes(-60, 0), belowOne}},
	op.Acos:     {4, []sampler{between(-1, 1), sizes(-60, 0), belowOne}},
	op.Atan2:    {3, []sampler{between(0.3, 3), positive}},
	op.Asinh:    {3, []sampler{between(-3, 3), sizes(-60, 600)}},
	op.Acosh:    {3, []sampler{between(1, 3), between(1, 1+1e-9), between(1, 1e9)}},
	op.Atanh:    {3, []sampler{between(-1, 1), sizes(-60, 0), belowOne}},
	op.Cbrt:     {1, []sampler{between(-9, 9), sizes(-1000, 1000)}},
	op.Erfc:     {4, []sampler{between(-3, 3), between(-7, 28), sizes(-60, 3)}},
	op.Erfcx:    {4, []sampler{between(-3, 3), between(-26, 30), between(30, 1e4)}},
	op.LambertW: {4, []sampler{between(-0.25, 3), sizes(-60, -2), positive}},
	op.Lgamma:   {6, []sampler{between(0, 3), between(0, 30), nearOne, between(2-1e-9, 2+1e-9), between(0, 1e9)}},
	op.Gamma:    {16, []sampler{between(0, 3), between(0, 172), sizes(-1000, 0)}},
	op.Pow:      {1, []sampler{between(0.3, 3), positive, nearOne}},
}

// forEachAssembly leaves out the portable set, whose functions are those of package op.
func forEachAssembly(t *testing.T, test func(t *testing.T, k *kernels, r *rand.Rand)) {
	t.Helper()
	forEachSet(t, func(t *testing.T, k *kernels, r *rand.Rand) {
		if k.name == portable().name {
			t.Skip("it has no approximations of its own")
		}
		test(t, k, r)
	})
}

// ulpError measures got against the true value of o. y is used only where o takes two.
func ulpError(o op.Op, x, y, got float64) float64 {
	const precision = ball.Precision(160)
	args := []ball.Ball{ball.Float(x), ball.Float(y)}
	if o.IsUnary() {
		args = args[:1]
	}
	want := precision.Apply(o, args...)
	if rounded := want.Float64(); math.IsInf(rounded, 0) && rounded == got {
		return 0
	}
	_, exponent := math.Frexp(max(math.Abs(want.Float64()), 0x1p-1022))
	gap := precision.Sub(ball.Float(got), want)
	if !gap.IsReal() {
		return math.Inf(1)
	}
	return gap.Abs().Shift(53 - exponent).Float64()
}

func TestAccuracy(t *testing.T) {
	forEachAssembly(t, func(t *testing.T, k *kernels, _ *rand.Rand) {
		for o, accuracy := range accuracies {
			r, m := rand.New(rand.NewPCG(1, uint64(o))), opMapping(k, o)
			var worst, worstX, worstY float64
			for i := range *samples {
				x := accuracy.args[i%len(accuracy.args)](r)
				y := between(-1080, 1030)(r) / math.Log2(x) // spreads x^y over all sizes
				if err := ulpError(o, x, y, m.at(x, y, 0)); err > worst {
					worst, worstX, worstY = err, x, y
				}
			}
			t.Logf("%v: %.2f ulp", o, worst)
			assert.LessOrEqual(t, worst, accuracy.ulp, "%v at %v, %v", o, worstX, worstY)
		}
	})
}

func TestSlopeOfTanhKeepsItsDigits(t *testing.T) {
	forEachSet(t, func(t *testing.T, k *kernels, r *rand.Rand) {
		for _, reach := range []float64{1e-9, 3, 4, 300} {
			x := draw(make([]float64, 999), r, between(-reach, reach))
			y, slope := slices.Clone(x), slices.Clone(x)
			k.unaryKernel(op.Tanh)(y, x)
			k.tanhSlope(slope, x, y)
			for i := range x {
				require.InEpsilon(t, math.Pow(math.Cosh(x[i]), -2), slope[i], 1e-13, x[i])
				k.tanhSlope(y[i:i+1], x[i:], y[i:])
			}
			requireSame(t, slope, y, "alone")
		}
		got := make([]float64, 3)
		k.tanhSlope(got, []float64{math.Inf(-1), 400, math.NaN()}, []float64{-1, 1, math.NaN()})
		requireSame(t, []float64{0, 0, math.NaN()}, got)
	})
}

// A result must be the portable one, or, where that is an ordinary number, within the bound of the true value.
func TestSpecialValues(t *testing.T) {
	forEachAssembly(t, func(t *testing.T, k *kernels, _ *rand.Rand) {
		for o, accuracy := range accuracies {
			m, scalar, ys := opMapping(k, o), opMapping(portable(), o), specials
			if o.IsUnary() {
				ys = ys[:1]
			}
			for _, x := range specials {
				for _, y := range ys {
					got, want := m.at(x, y, 0), scalar.at(x, y, 0)
					if same(got, want) {
						continue
					}
					assert.Equal(t, math.Signbit(want), math.Signbit(got), "sign of %v at %v, %v", o, x, y)
					assert.LessOrEqual(t, ulpError(o, x, y, got), accuracy.ulp, "%v at %v, %v is %v", o, x, y, got)
				}
			}
		}
	})
}

// Beside the zero of digamma the error is small only next to the terms that cancel there, as in package op.
func TestPolygammaAgreesWithItsScalarForm(t *testing.T) {
	forEachSet(t, func(t *testing.T, k *kernels, r *rand.Rand) {
		x := slices.Concat(specials, draw(make([]float64, 500), r, between(0, 20)),
			draw(make([]float64, 500), r, positive))
		got := make([]float64, len(x))
		for order, kernel := range k.polygamma {
			kernel(got, x)
			for i := range x {
				if want := polygammaOf(order)(x[i]); !same(want, got[i]) {
					assert.InDelta(t, want, got[i], 2e-15*max(math.Abs(want), float64(1-order)), x[i])
				}
			}
		}
	})
}

func TestFaddeevaAgreesWithItsScalarForm(t *testing.T) {
	forEachAssembly(t, func(t *testing.T, k *kernels, r *rand.Rand) {
		re, im := opMapping(k, op.FaddeevaRe), opMapping(k, op.FaddeevaIm)
		for i := range 6000 {
			next := []sampler{between(-9, 9), sizes(-40, 30), mixed}
			x, y := next[i%3](r), next[i/3%3](r)
			wantRe, wantIm := op.FaddeevaRe.Binary()(x, y), op.FaddeevaIm.Binary()(x, y)
			if got := re.at(x, y, 0); !same(wantRe, got) { // rounding x² moves the tail of a Gaussian by so much
				require.InDelta(t, wantRe, got, 4e-15*(1+min(x*x, 750)/8)*math.Abs(wantRe)+1e-320, "%v %v", x, y)
			}
			if got := im.at(x, y, 0); !same(wantIm, got) {
				require.InDelta(t, wantIm, got, 4e-15*math.Hypot(wantRe, wantIm), "%v %v", x, y)
			}
		}
	})
}

func TestPowersThatFloat64HoldsAreExact(t *testing.T) {
	forEachAssembly(t, func(t *testing.T, k *kernels, _ *rand.Rand) {
		pow := opMapping(k, op.Pow)
		for base := 2.0; base < 1000; base++ {
			for n, want := 1.0, base; want < 1<<53; n, want = n+1, want*base {
				assert.Equal(t, want, pow.at(base, n, 0))
				assert.Equal(t, want, pow.at(base*base, n/2, 0))
			}
		}
	})
}

func TestLogarithmsOfPowersOfTheBaseAreExact(t *testing.T) {
	forEachSet(t, func(t *testing.T, k *kernels, _ *rand.Rand) {
		for n := -1074; n < 1024; n++ {
			assert.Equal(t, float64(n), opMapping(k, op.Log2).at(math.Ldexp(1, n), 0, 0))
		}
		for n := -307; n <= 308; n++ {
			assert.Equal(t, float64(n), opMapping(k, op.Log10).at(math.Pow10(n), 0, 0))
		}
	})
}

func TestValuesThatUsersKnowAreExact(t *testing.T) {
	forEachSet(t, func(t *testing.T, k *kernels, _ *rand.Rand) {
		for _, c := range []struct {
			o       op.Op
			x, want float64
		}{
			{op.Exp, 0, 1}, {op.Log, 1, 0}, {op.Log, math.E, 1}, {op.Sin, math.Pi / 2, 1}, {op.Cos, 0, 1},
			{op.Cos, math.Pi, -1}, {op.Atan, 1, math.Pi / 4}, {op.Sigmoid, 0, 0.5}, {op.Softplus, 0, math.Ln2},
			{op.Tanh, 20, 1}, {op.Erf, 6, 1}, {op.Cosh, 0, 1}, {op.Erfc, 0, 1}, {op.Lgamma, 1, 0}, {op.Lgamma, 2, 0},
			{op.Gamma, 1, 1}, {op.Gamma, 19, 6402373705728000}, {op.Probit, 0.5, 0},
			{op.Cbrt, -27, -3}, {op.Asin, 1, math.Pi / 2}, {op.Acos, -1, math.Pi},
		} {
			assert.Equal(t, c.want, opMapping(k, c.o).at(c.x, 0, 0), "%v(%v)", c.o, c.x)
		}
	})
}

// The sets run the same formulas, so their elementwise results must not differ at all.
func TestAssemblySetsAgreeBitForBit(t *testing.T) {
	sets := available()
	if len(sets) < 3 {
		t.Skip("this processor runs fewer than two sets of assembly")
	}
	for o, accuracy := range accuracies {
		r := rand.New(rand.NewPCG(1, uint64(o)))
		x := slices.Clone(specials)
		for _, next := range accuracy.args {
			x = append(x, draw(make([]float64, *samples), r, next)...)
		}
		y, want, got := draw(slices.Clone(x), r, mixed), slices.Clone(x), slices.Clone(x)
		opMapping(sets[0], o).run(got, x, y, nil)
		opMapping(sets[1], o).run(want, x, y, nil)
		t.Run(o.String(), func(t *testing.T) { requireSame(t, want, got) })
	}
}
