package ball

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gdsh/internal/ir/op"
)

func TestAgreesWithMpmath(t *testing.T) {
	const p = Precision(192)
	for _, c := range references {
		want, ok := new(big.Rat).SetString(c.want)
		require.True(t, ok)
		got := p.Apply(c.op, Floats(c.args...)...)
		assert.True(t, got.IsAccurate(170), "%v%v = %v", c.op, c.args, got)
		assert.True(t, p.Sub(got, p.Rat(want)).upper().less(got.size.shift(-160)), "%v%v = %v", c.op, c.args, got)
	}
}

func TestExactResults(t *testing.T) {
	for _, c := range []struct {
		op   op.Op
		args []float64
		want float64
	}{
		{op.Exp, []float64{0}, 1}, {op.Log, []float64{1}, 0}, {op.Sin, []float64{0}, 0}, {op.Cos, []float64{0}, 1},
		{op.Pow, []float64{9, 1.5}, 27}, {op.Pow, []float64{0, 0}, 1}, {op.Pow, []float64{-2, -3}, -0.125},
		{op.Cbrt, []float64{-27}, -3}, {op.Log2, []float64{0.125}, -3}, {op.Log10, []float64{1000}, 3},
		{op.Gamma, []float64{5}, 24}, {op.Lgamma, []float64{2}, 0}, {op.Floor, []float64{-1e-300}, -1},
		{op.Acos, []float64{1}, 0}, {op.Acosh, []float64{1}, 0}, {op.Erf, []float64{0}, 0},
		{op.Less, []float64{math.NaN(), 1}, 0}, {op.Where, []float64{0, math.NaN(), 2}, 2},
	} {
		got := Precision(64).Apply(c.op, Floats(c.args...)...)
		assert.True(t, got.IsExact(), "%v%v = %v", c.op, c.args, got)
		assert.Equal(t, c.want, got.Float64(), "%v%v", c.op, c.args)
	}
}

func TestUndefinedIsToldFromUnknown(t *testing.T) {
	const p = Precision(128)
	assert.True(t, p.Apply(op.Log, Int(0)).IsUndefined())
	assert.True(t, p.Apply(op.Gamma, Int(-3)).IsUndefined())
	assert.True(t, p.Apply(op.Pow, Int(-8), p.Div(Int(1), Int(3))).IsUndefined())
	assert.True(t, p.Apply(op.Asin, Float(1.5)).IsUndefined())
	assert.Equal(t, Unknown(), p.Apply(op.Tan, p.Pi().Shift(-1)))
	assert.Equal(t, Unknown(), p.Apply(op.Exp, Float(1e300)))
}

func TestMorePrecisionSettlesASign(t *testing.T) {
	excess := func(p Precision) Ball { return p.Sub(p.Apply(op.Cosh, Float(1e-100)), Int(1)) }
	assert.False(t, excess(128).IsNonZero())
	assert.True(t, excess(1024).IsPositive())
}

func TestBounds(t *testing.T) {
	lo, hi := Precision(128).Pi().Bounds()
	assert.Equal(t, [2]float64{math.Pi, math.Nextafter(math.Pi, 4)}, [2]float64{lo, hi})
	lo, hi = Around(1.5).Bounds()
	assert.Equal(t, [2]float64{math.Nextafter(1.5, 0), math.Nextafter(1.5, 2)}, [2]float64{lo, hi})
	lo, hi = Precision(128).Apply(op.Exp, Int(-1e7)).Bounds()
	assert.Equal(t, [2]float64{0, math.SmallestNonzeroFloat64}, [2]float64{lo, hi})
}

// randomBall returns a ball of any size and width, and an exact member of it.
func randomBall(r *rand.Rand) (ball, member Ball) {
	member = Float(r.NormFloat64() * 4)
	switch r.IntN(8) {
	case 0:
		member = Int(r.Int64N(9) - 4)
	case 1:
		member = member.Shift(r.IntN(200) - 100)
	case 2:
		member = member.Shift(r.IntN(maxExponent) - maxExponent/2)
	}
	if r.IntN(3) == 0 {
		return member, member
	}
	offset := Float(r.NormFloat64()).Shift(member.size.exponent + 2 - r.IntN(60))
	return Precision(256).Add(member, offset).widen(offset.size), member
}

func TestBallsHoldTheResultsOfTheirMembers(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for o := range op.Count {
		for i := 0; o.IsElementwise() && i < 300; i++ {
			var wide, members [3]Ball
			for j := range wide {
				wide[j], members[j] = randomBall(r)
			}
			arity := 2
			switch {
			case o.IsUnary():
				arity = 1
			case o.IsTernary():
				arity = 3
			case o == op.Polygamma:
				wide[0] = Int(r.Int64N(5))
				members[0] = wide[0]
			}
			coarse, fine := Precision(64).Apply(o, wide[:arity]...), Precision(200).Apply(o, members[:arity]...)
			agree := !Precision(300).Sub(coarse, fine).IsNonZero() &&
				(!coarse.IsReal() || !fine.undefined) && (!coarse.undefined || !fine.IsReal())
			require.True(t, agree, "%v%v = %v, but at %v it is %v", o, wide[:arity], coarse, members[:arity], fine)
		}
	}
}

func BenchmarkApply(b *testing.B) {
	for _, o := range []op.Op{op.Exp, op.Log, op.Sin, op.Atan, op.Erf, op.Lgamma} {
		b.Run(o.String(), func(b *testing.B) {
			for b.Loop() {
				Precision(128).Apply(o, Float(1.7))
			}
		})
	}
}
