package simd

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"gdsh/internal/ir/op"
	"gdsh/internal/verify/ball"
)

// incompleteSeries sums the power series of gammainc(a, x) or betainc(a, b, x) (DLMF 8.7.1 and 8.17.8).
func incompleteSeries(p ball.Precision, args ...ball.Ball) ball.Ball {
	one, a, x := ball.Int(1), args[0], args[len(args)-1]
	exponent, n := p.Sub(p.Mul(a, p.Apply(op.Log, x)), p.Apply(op.Lgamma, p.Add(a, one))), p.Add(a, args[1])
	if len(args) == 2 {
		exponent = p.Sub(exponent, x)
	} else {
		exponent = p.Add(exponent, p.Mul(args[1], p.Apply(op.Log, p.Sub(one, x))))
		exponent = p.Add(exponent, p.Sub(p.Apply(op.Lgamma, n), p.Apply(op.Lgamma, args[1])))
	}
	sum := one
	for term := one; term.Shift(int(p)).Float64() > sum.Float64(); n = p.Add(n, one) {
		a = p.Add(a, one)
		term = p.Div(p.Mul(term, x), a)
		if len(args) == 3 {
			term = p.Mul(term, n)
		}
		sum = p.Add(sum, term)
	}
	return p.Mul(p.Apply(op.Exp, exponent), sum)
}

// exactly returns an incomplete function, or its derivative by central differences in many digits.
func exactly(by []int, args ...ball.Ball) ball.Ball {
	const precision, stepBits = ball.Precision(256), 40
	if len(by) == 0 {
		return incompleteSeries(precision, args...)
	}
	at := func(step int64) ball.Ball {
		moved := append([]ball.Ball(nil), args...)
		moved[by[0]] = precision.Add(moved[by[0]], ball.Int(step).Shift(-stepBits))
		return exactly(by[1:], moved...)
	}
	return precision.Sub(at(1), at(-1)).Shift(stepBits - 1)
}

// incompleteArgs draws shapes from 2^lo to 2^hi, and an x from the middle or a tail.
func incompleteArgs(r *rand.Rand, o op.Op, lo, hi int) []float64 {
	a, b := math.Abs(sizes(lo, hi)(r)), math.Abs(sizes(lo, hi)(r))
	if !o.IsTernary() {
		return []float64{a, min(a*math.Exp(3*r.NormFloat64()/math.Sqrt(a)), a+8*math.Sqrt(a)+40) + 1e-99}
	}
	a, b = min(a, b), max(a, b) // the series is slow near 1, and the other side is the mirror image
	return []float64{a, b, min(a/(a+b)*math.Exp(2*r.NormFloat64()/math.Sqrt(a))+1e-99, 0.8, (2*a+40)/(a+b))}
}

func (m mapping) of(args []float64) float64 { return m.at(args[0], args[1], args[len(args)-1]) }

// The bound grows with the exponent and with the root of the shape, as the effect of rounding x does.
func TestIncompleteFunctionsAgreeWithTheirSeries(t *testing.T) {
	r, sets, worst := rand.New(rand.NewPCG(1, 2)), available(), 0.0
	for i := range *samples / 2 {
		o := []op.Op{op.GammaInc, op.GammaIncC, op.BetaInc}[i%3]
		args := incompleteArgs(r, o, -4, 14)
		exact := exactly(nil, ball.Floats(args...)...)
		if o == op.GammaIncC {
			exact = ball.Precision(256).Sub(ball.Int(1), exact)
		}
		want := exact.Float64()
		bound := 2e-15*want*(100+math.Sqrt(args[0])-math.Log(want+1e-320)) + 1e-300
		for _, k := range sets {
			got := opMapping(k, o).of(args)
			require.InDelta(t, want, got, bound, "%s %v%v", k.name, o, args)
			worst = max(worst, math.Abs(got-want)/bound)
		}
	}
	t.Log("of the bound:", worst)
}

// These are from continued fractions in 90 digits.
func TestIncompleteFunctionsOfExtremeShapes(t *testing.T) {
	forEachSet(t, func(t *testing.T, k *kernels, _ *rand.Rand) {
		for _, c := range []struct {
			o    op.Op
			args []float64
			want float64
		}{
			{op.GammaInc, []float64{8662938.203341592, 8646456.933467925}, 1.053029311252449e-08},
			{op.GammaIncC, []float64{2049846.763678883, 2090492.9065247038}, 2.5903712105991487e-175},
			{op.BetaInc, []float64{334949.34576222784, 276824041985.22504, 1.1916242911339772e-06}, 5.749259188926e-19},
			{op.BetaInc, []float64{38.10102929671097, 0.001292560195989455, 0.9999122020532027}, 0.006622369822670132},
			{op.BetaIncB, []float64{0.005996081518082694, 8362566120590.836, 3.3431071944215574e-72}, 3.2057278218e-16},
			{op.BetaIncInv, []float64{4.494018256641465, 548605599113013.2, 1 - 0x1p-53}, 8.728121325647753e-14},
		} {
			require.InEpsilon(t, c.want, opMapping(k, c.o).of(c.args), 1e-10, "%v%v", c.o, c.args)
		}
	})
}

func TestDerivativesByShapesAgreeWithTheSeries(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for o := range op.Count {
		for i := 0; i < *samples/40 && o.ByShapes() != nil; i++ {
			args := incompleteArgs(r, o, -10, 11)
			want := exactly(o.ByShapes(), ball.Floats(args...)...).Float64()
			require.InDelta(t, want, opMapping(active, o).of(args), 1e-10*math.Abs(want)+1e-300, "%v%v", o, args)
		}
	}
}

// The root must lie within a relative 1e-10 of the result, on whichever side the tail keeps its digits.
func TestInversesUndoTheIncompleteFunctions(t *testing.T) {
	forEachSet(t, func(t *testing.T, k *kernels, r *rand.Rand) {
		for i := range 5 * *samples {
			a, b, p := math.Abs(sizes(-6, 11)(r)), math.Abs(sizes(-6, 11)(r)), math.Abs(sizes(-1-i%60, 0)(r))
			if i%7 == 0 {
				p = math.Abs(sizes(-900, 0)(r))
			}
			requireBrackets := func(x, p float64, rising func(x float64) float64) {
				require.LessOrEqual(t, rising(max(x*(1-1e-10)-1e-300, 0)), p, "%v %v %v", a, b, p)
				require.GreaterOrEqual(t, rising(x*(1+1e-10)+1e-300), p, "%v %v %v", a, b, p)
			}
			gamma, beta := opMapping(k, op.GammaIncInv), opMapping(k, op.BetaIncInv)
			requireBrackets(gamma.at(a, p, 0), p, func(x float64) float64 { return op.GammaInc.Binary()(a, x) })
			requireBrackets(beta.at(a, b, p/2), p/2,
				func(x float64) float64 { return op.BetaInc.Ternary()(a, b, min(x, 1)) })
			q := 1 - (1 - max(p/2, 0x1p-52))
			requireBrackets(gamma.at(a, 1-q, 0), -q, func(x float64) float64 { return -op.GammaIncC.Binary()(a, x) })
			if x := beta.at(a, b, 1-q); x > 1e-3 {
				requireBrackets(x, -q, func(x float64) float64 { return -op.BetaInc.Ternary()(b, a, max(1-x, 0)) })
			}
		}
	})
}

func TestIncompleteFunctionsAtTheEdges(t *testing.T) {
	forEachAssembly(t, func(t *testing.T, k *kernels, _ *rand.Rand) {
		shapes := []float64{-1, 0, 1e-9, 0.5, 1, 3, 40, math.Inf(1), math.NaN()}
		for _, o := range iterative {
			got, want, n := opMapping(k, o), opMapping(portable(), o), len(shapes)
			for i := range n * n * len(specials) {
				args := []float64{shapes[i%n], shapes[i/n%n], specials[i/n/n]}
				if !o.IsTernary() {
					args = args[1:]
				}
				if got, want := got.of(args), want.of(args); !same(got, want) {
					require.InDelta(t, want, got, 1e-12*want+1e-305, "%v%v", o, args)
				}
			}
		}
	})
}

var iterative = []op.Op{op.GammaInc, op.GammaIncC, op.GammaIncInv, op.BetaInc, op.BetaIncInv}

func TestProbitUndoesTheNormalTail(t *testing.T) {
	const precision = ball.Precision(160)
	forEachSet(t, func(t *testing.T, k *kernels, r *rand.Rand) {
		probit := opMapping(k, op.Probit)
		for _, p := range specials {
			if want := op.Probit.Unary()(p); !same(want, probit.at(p, 0, 0)) {
				require.InEpsilon(t, want, probit.at(p, 0, 0), 1e-15)
			}
		}
		for i := range *samples / 2 {
			p := math.Abs([]sampler{between(0, 1), belowOne, sizes(-60, 0)}[i%3](r))
			z := probit.at(p, 0, 0)
			scaled := precision.Mul(ball.Float(-z), precision.Apply(op.Pow, ball.Floats(0.5, 0.5)...))
			excess := precision.Sub(precision.Apply(op.Erfc, scaled).Shift(-1), ball.Float(p)).Float64()
			require.InDelta(t, 0, excess*math.Sqrt(2*math.Pi)*math.Exp(z*z/2), 1e-15*math.Abs(z), p)
		}
	})
}
