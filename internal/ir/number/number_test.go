package number

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestArithmeticAgreesWithBigRationals(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	term := func() int64 { return 1 + random.Int64N(1<<random.IntN(62)) } // on both sides of what a float64 holds
	for range 2000 {
		a, b := Ratio(term(), term()), Ratio(-term(), term())
		x, y := a.Rat(), b.Rat()
		require.Zero(t, new(big.Rat).Add(x, y).Cmp(a.Add(b).Rat()), "%v + %v", a, b)
		require.Zero(t, new(big.Rat).Mul(x, y).Cmp(a.Mul(b).Rat()), "%v * %v", a, b)
		require.Zero(t, new(big.Rat).Quo(x, y).Cmp(a.Quo(b).Rat()), "%v / %v", a, b)
		require.Equal(t, x.Cmp(new(big.Rat).Neg(y)), a.Cmp(b.Neg()), "%v against -(%v)", a, b)
	}
}

func TestLiteralsAreExactAndKeepTheirStyle(t *testing.T) {
	for literal, want := range map[string]string{"0.1": "0.1", "208.": "208", "1e-400": "1e-400", "2.50e3": "2500"} {
		n, ok := Parse(literal)
		require.True(t, ok, literal)
		assert.True(t, n.IsExact(), literal)
		assert.Equal(t, want, n.String())
	}
	assert.Equal(t, "-1/2", Ratio(-1, 2).String())
	assert.False(t, Int(1).Add(Float(0.1)).IsExact())
}

func TestPowersFoldOnlyWhenExact(t *testing.T) {
	power, ok := Ratio(8, 27).Pow(Ratio(-2, 3))
	require.True(t, ok)
	assert.Equal(t, "9/4", power.String())
	_, ok = Int(2).Pow(Ratio(1, 2))
	assert.False(t, ok)
}

func TestRounded(t *testing.T) {
	for x, want := range map[float64]string{
		1.0 / 3: "0.333333", 6277499: "6277499", 1e15: "1e15", -2.5e-7: "-2.5e-7", math.Inf(-1): "-inf",
	} {
		assert.Equal(t, want, Rounded(x, 6))
	}
}
