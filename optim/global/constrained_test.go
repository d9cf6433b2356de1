package global_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gdsh/autodiff"
	"gdsh/internal/base/xslices"
	"gdsh/optim"
	"gdsh/optim/global"
)

func subjectTo(t *testing.T, sources string) []*autodiff.Func {
	return xslices.Map(strings.Split(sources, " & "), func(source string) *autodiff.Func { return parse(t, source) })
}

func TestConstrainedMinima(t *testing.T) {
	for _, c := range []struct {
		source, subjectTo string
		value             float64
		places            int // or 0 if they fill a curve
	}{
		{"x*y", "x^2 + y^2 <= 1", -0.5, 2},
		{"x + y", "x^2 + y^2 == 2", -2, 1},
		{"x^2 + y^2", "x*y == 1", 2, 2},
		{"(x - 0.25)^2 + y^2", "x^2 + y^2 <= 1", 0, 1},
		{"x + y", "x + y >= 1 & x >= 0 & y >= 0", 1, 0},
		{"x + y", "x + y >= 2e6 + 1 & x >= 1e6 & y >= 1e6", 2e6 + 1, 0},
		{"x*log(x) + y*log(y)", "x + y == 1", -math.Ln2, 1},
		{"abs(x) + max(y, 2*y)", "x + y >= 3 & y >= -1", 3, 0},
		{"(x - 1)^2 + (y - 2)^2", "x*y == 0", 1, 1},
		{"x", "1e-12*x >= 1e-12", 1, 1},
		{"1/x", "x >= 0 & x <= 2", 0.5, 1},
		{"f(w[3]) = -prod(w)", "g(w[3]) = sum(w^2) == 3", -1, 4},
	} {
		r, err := global.Minimize(t.Context(), parse(t, c.source), global.Options{SubjectTo: subjectTo(t, c.subjectTo)})
		require.NoError(t, err, c)
		assert.True(t, r.Proved(), "%v: %s", c, r.Message)
		assert.InDelta(t, c.value, r.Value, 1e-8*max(1, c.value), c)
		assert.LessOrEqual(t, r.Lower, c.value, c)
		assert.Equal(t, c.places > 0, r.Complete, "%v: %s", c, r.Message)
		if c.places > 0 {
			assert.Len(t, r.Minimizers, c.places, c)
		}
	}
}

func TestRangesNeedNotBeFinite(t *testing.T) {
	for _, c := range []struct {
		source, subjectTo string
		value             float64
	}{
		{"-x*y*z", "2*x*z + 2*y*z + x*y == 12", -4},
		{"2*x*z + 2*y*z + x*y", "x*y*z == 32", 48},
		{"2*pi*r^2 + 2*pi*r*h", "pi*r^2*h == 2*pi", 6 * math.Pi},
	} {
		options := global.Options{Over: over(0, inf), SubjectTo: subjectTo(t, c.subjectTo)}
		r, err := global.Minimize(t.Context(), parse(t, c.source), options)
		require.NoError(t, err)
		assert.True(t, r.Proved() && r.Complete, "%v: %s", c, r.Message)
		assert.InDelta(t, c.value, r.Value, 1e-9)
	}
}

func TestProvedEmptiness(t *testing.T) {
	for _, sources := range []string{"x^2 + y^2 <= 1 & x*y >= 0.6", "x + y >= 1 & x + y <= 0", "exp(x) <= x"} {
		r, err := global.Minimize(t.Context(), parse(t, "x"), global.Options{SubjectTo: subjectTo(t, sources)})
		require.NoError(t, err)
		assert.Equal(t, global.Infeasible, r.Status, sources)
	}
}

func TestMaximize(t *testing.T) {
	r, err := global.Maximize(t.Context(), parse(t, "x*sin(x)"), global.Options{Over: over(0, 20)})
	require.NoError(t, err)
	assert.True(t, r.Proved() && r.Complete)
	assert.InDelta(t, 20*math.Sin(20), r.Value, 1e-12)
	assert.GreaterOrEqual(t, r.Upper, r.Value)
}

func TestMinimizersFarOutOrCloseTogether(t *testing.T) {
	assert.Len(t, minimize(t, "sin(x)", over(1e5, 1e5+100)).Minimizers, 16)
	assert.Len(t, minimize(t, "sin(x)", over(1e9, 1e9+20*math.Pi)).Minimizers, 10)
	for _, source := range []string{
		"((x - 1e9)*(x - 1e9 - 5))^2", "1e-15*((x - 1e9)*(x - 1e9 - 5))^2", "(x^2 - 1e-20)^2",
		"abs((x - 1)*(x - 1 - 1e-10))",
	} {
		r := minimize(t, source, nil)
		assert.Len(t, r.Minimizers, 2, source)
		assert.True(t, r.Complete, source)
	}
	for _, source := range []string{"max(abs(x - 1e6), 10)", "((x - 1e6)^2 + (y - 1e6)^2 - 1)^2"} {
		assert.False(t, minimize(t, source, nil).Complete, source)
	}
}

func TestNoFeasibleSampleIsUnderTheBound(t *testing.T) {
	random := rand.New(rand.NewPCG(16, 16))
	pieces := []string{
		"x*y", "y*z", "x^2", "z^3", "x", "y", "z", "exp(x - y)", "sin(2*y + z)", "abs(x - z)", "x*y*z", "1/(y - x)^2",
		"sqrt(z + 1)", "x*log(x + 3)", "max(x, y*z)", "x/(3 + z)", "(x + y)*(z - 1)", "tanh(3*y)",
		"floor(x)", "cbrt(y)",
	}
	formula := func() string {
		terms := xslices.Map(random.Perm(len(pieces))[:3], func(i int) string {
			return fmt.Sprintf("%.1f*%s", 3*random.NormFloat64(), pieces[i])
		})
		return "f(x, y, z) = " + strings.Join(terms, " + ")
	}
	proved := 0
	const trials = 40
	for range trials {
		sources := []string{formula(), formula() + " <= 1", formula() + " >= 0.5"}
		functions := subjectTo(t, strings.Join(sources, " & "))
		r, err := global.Minimize(t.Context(), functions[0],
			global.Options{Over: []optim.Range{{Lo: -2, Hi: 1.5}}, SubjectTo: functions[1:], Budget: 2e6})
		require.NoError(t, err, sources)
		if r.Proved() {
			proved++
		}
		compiled := xslices.Map(functions, func(f *autodiff.Func) *autodiff.Compiled {
			c, err := f.Compile(t.Context())
			require.NoError(t, err)
			return c
		})
		for try := range 2000 {
			x := make([]float64, 3)
			for i := range x {
				x[i] = -2 + 3.5*random.Float64()
				if r.At != nil && try%2 == 0 {
					x[i] = min(max(r.At[i]+x[i]*math.Pow(10, -5*random.Float64()), -2), 1.5)
				}
			}
			value := compiled[0].Value(x)
			if !math.IsNaN(value-value) && compiled[1].Value(x) == 1 && compiled[2].Value(x) == 1 {
				require.GreaterOrEqual(t, value+1e-12*math.Abs(value), r.Lower, "%v at %v: %v", sources, x, r)
			}
		}
	}
	assert.Greater(t, proved, trials/2)
}
