package interval

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gdsh/internal/ir/number"
	"gdsh/internal/ir/op"
	"gdsh/internal/verify/ball"
)

func TestAnOperationWithoutARuleOrADirectionIsOpaque(t *testing.T) {
	assert.Equal(t, Range{Interval{-1, 1}, Partial}, fromTraits(op.Sin)(Point(0)))
}

const precision = ball.Precision(128)

func span(lo, hi float64) Range { return Of(Interval{lo, hi}) }
func at(x float64) Range        { return Of(Point(x)) }

func TestTightRangesAndGrades(t *testing.T) {
	line := span(-inf, inf)
	for i, c := range []struct {
		got    Range
		lo, hi float64
		grade  Grade
	}{
		{Apply(op.Add, at(2), at(-2)), 0, 0, Smooth},
		{Apply(op.Mul, at(0), line), 0, 0, Smooth},
		{Apply(op.Mul, at(1e300), at(1e300)), math.MaxFloat64, inf, Smooth},
		{Apply(op.Pow, line, at(2)), 0, inf, Smooth},
		{Apply(op.Pow, span(-2, 3), at(3)), -8, 27, Smooth},
		{Apply(op.Pow, span(-1, 2), at(-2)), 0.25, inf, Partial},
		{Apply(op.Pow, span(0, 4), at(-1)), 0.25, inf, Partial},
		{Apply(op.Pow, span(0, 4), at(1.5)), 0, 8, Continuous},
		{Apply(op.Pow, span(-1, 4), at(0.5)), 0, 2, Partial},
		{Apply(op.Exp, span(-inf, 0)), 0, 1, Smooth},
		{Apply(op.Log, span(-1, 1)), -inf, 0, Partial},
		{Apply(op.Sin, line), -1, 1, Smooth},
		{Apply(op.Sin, span(0, 3)), 0, 1, Smooth},
		{Apply(op.Tan, span(1, 2)), -inf, inf, Partial},
		{Apply(op.Cosh, line), 1, inf, Smooth},
		{Apply(op.Abs, span(0, 1)), 0, 1, Continuous},
		{Apply(op.Floor, span(1, 1.5)), 1, 1, Continuous},
		{Apply(op.Floor, span(0.5, 1)), 0, 1, Defined},
		{Apply(op.Less, span(0, 1), at(2)), 1, 1, Smooth},
		{Apply(op.LessEq, span(0, 1), at(1)), 1, 1, Continuous},
		{Apply(op.Less, Apply(op.Log, at(-1)), at(2)), 0, 0, Continuous},
		{Apply(op.Where, at(0), Apply(op.Log, at(-1)), at(2)), 2, 2, Smooth},
		{Apply(op.Where, span(0, 1), Apply(op.Log, at(-1)), at(2)), 2, 2, Partial},
	} {
		assert.Equal(t, Range{Interval{c.lo, c.hi}, c.grade}, c.got, "case %d", i)
	}
	assert.Equal(t, Undefined, Apply(op.Log, span(-1, 0)).Grade)
	assert.Equal(t, Undefined, Apply(op.Pow, span(-2, -1), Of(Number(number.Ratio(1, 3)))).Grade)
}

func TestConstants(t *testing.T) {
	assert.True(t, holds(Pi(), precision.Pi()))
	assert.True(t, holds(turns(Point(1), 0), precision.Div(ball.Float(0.5), precision.Pi())))
	assert.True(t, holds(Interval{leastLgamma, 0}, precision.Apply(op.Lgamma, ball.Float(1.4616321449683623))))
	assert.Equal(t, Interval{math.Nextafter(0.1, 0), 0.1}, Number(number.Ratio(1, 10)))
	assert.Equal(t, Point(0.25), Number(number.Ratio(1, 4)))
}

// holds reports whether x may hold the real number y.
func holds(x Interval, y ball.Ball) bool {
	return !x.IsEmpty() &&
		!precision.Sub(y, ball.Float(x.Lo)).IsNegative() && !precision.Sub(y, ball.Float(x.Hi)).IsPositive()
}

// awkward returns a number of any size, often at or beside a point where some function is delicate.
func awkward(r *rand.Rand) float64 {
	delicate := []float64{0, 0.5, 1, 2, 3, 1.4616321449683623, 21, 33, 171.6, 709.5, 710.3, 745, 1 << 28, 1 << 29}
	x := r.NormFloat64() * 3
	switch r.IntN(8) {
	case 0:
		x = math.Ldexp(r.Float64(), r.IntN(2100)-1076)
	case 1:
		x = math.Ldexp(r.Float64(), r.IntN(80)-40)
	case 2:
		x = delicate[r.IntN(len(delicate))]
	case 3:
		x = delicate[r.IntN(len(delicate))] + math.Ldexp(x, -r.IntN(56))
	case 4:
		x = float64(r.Int64N(2<<r.IntN(40))) * (math.Pi / 2)
	case 5:
		x = float64(r.IntN(40)) + math.Ldexp(x, -r.IntN(56))
	}
	return math.Copysign(x, r.NormFloat64())
}

// randomInterval returns an interval and one of its members.
func randomInterval(r *rand.Rand) (Interval, float64) {
	member := awkward(r)
	x := Point(member)
	for range r.IntN(3) {
		others := [...]float64{awkward(r), member + r.NormFloat64(), member * (1 + r.NormFloat64()/1e9), inf, -inf}
		x = x.Hull(Point(others[r.IntN(len(others))]))
	}
	return x, member
}

func TestNoValueFallsOutsideItsInterval(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for o := range op.Count {
		for i := 0; o.IsElementwise() && i < 600; i++ {
			ranges, members := randomArguments(r, o)
			got, value := Apply(o, ranges...), precision.Apply(o, members...)
			sound := got.IsEmpty() == (got.Grade == Undefined) && got.Lo != inf && got.Hi != -inf &&
				(!value.IsReal() || holds(got.Interval, value)) && (!value.IsUndefined() || got.Grade < Defined)
			require.True(t, sound, "%v%v = %v of grade %d, but at %v it is %v",
				o, ranges, got, got.Grade, members, value)
		}
	}
}

func randomArguments(r *rand.Rand, o op.Op) (ranges []Range, members []ball.Ball) {
	arity := 2
	switch {
	case o.IsUnary():
		arity = 1
	case o.IsTernary():
		arity = 3
	}
	for i := range arity {
		x, member := randomInterval(r)
		if o == op.Polygamma && i == 0 {
			member = float64(r.IntN(1 + r.IntN(maxOrder+5)))
			x = Point(member)
		}
		ranges, members = append(ranges, Of(x)), append(members, ball.Float(member))
	}
	return ranges, members
}

func TestDivisionHoldsItsQuotients(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	for range 20000 {
		x, a := randomInterval(r)
		y, b := randomInterval(r)
		if got := x.Div(y); b != 0 {
			require.True(t, holds(got, precision.Div(ball.Float(a), ball.Float(b))), "%v/%v = %v", x, y, got)
		}
	}
}

// The allowance for package math is only sound with room to spare, since no test tries every argument.
func TestFloatFunctionsUseLittleOfTheirAllowance(t *testing.T) {
	r := rand.New(rand.NewPCG(7, 8))
	for o := op.Exp; o <= op.Softplus; o++ {
		for range 400 {
			x := awkward(r)
			got, value := Unary(o, at(x)), precision.Apply(o, ball.Float(x))
			cutShort := got.Mag() == 1 || got.Width() < 1.9*relativeError*got.Mig()
			if value.IsReal() && got.IsBounded() && got.Mig() > tiny && !cutShort {
				assert.InDelta(t, value.Float64(), got.Mid(), got.Width()/8, "%v(%v)", o, x)
			}
		}
	}
}

func BenchmarkArithmetic(b *testing.B) {
	x, y := Interval{0.1, 0.7}, Interval{-0.3, 0.9}
	for b.Loop() {
		x.Mul(y).Add(x)
	}
}
