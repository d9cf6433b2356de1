package limit_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gdsh/autodiff"
	g "gdsh/internal/ir/graph"
	"gdsh/internal/sym/limit"
)

// limitOf returns the limit as t falls to 0, with c = 3 and the given h; or NaN if there is none for any h.
func limitOf(t *testing.T, source string, h float64) float64 {
	f, err := autodiff.Parse(source)
	require.NoError(t, err)
	found := limit.AtZero(t.Context(), (*g.Function)(f).Body(), g.Var("t", g.Shape{}))
	if found == nil {
		return math.NaN()
	}
	return g.Value(g.Substitute(g.Binding{Values: map[string]*g.Node{"c": g.Int(3), "h": g.Float(h)}}, found)[0])
}

func TestLimitsFollowTheSignOfAParameter(t *testing.T) {
	for source, want := range map[string][2]float64{ // for h = 0.01 and -2
		"c + 5/(1 + (c/t)^h)":                     {3, 8},
		"(c/t)^h/(1 + (c/t)^h)":                   {1, 0},
		"c/(1 + 10^((c - log10(t))*h))":           {0, 3},
		"c/(1 + exp(h*(log(t) - log(c))))":        {3, 0},
		"erf(h*log(t/c))":                         {-1, 1},
		"exp(-exp(h*(log(t) - c)))":               {1, 0},
		"exp(-(c/t)^h)":                           {0, 1},
		"t^h":                                     {0, math.Inf(1)},
		"exp(h/t)":                                {math.Inf(1), 0},
		"(1 - exp(-t/c))/(t/c)":                   {1, 1},
		"(1 - cos(c*t))/t^2":                      {4.5, 4.5},
		"(exp(-h*t) - exp(-c*t))/t":               {2.99, 5},
		"(sin(c*t) - c*t*cos(c*t))/t^3":           {9, 9},
		"c*tanh(h*t)/(h*t)":                       {3, 3},
		"(1/tanh(c*t) - 1/(c*t))/t":               {1, 1},
		"(1 - (1 - exp(-c*t))/(c*t))/t":           {1.5, 1.5},
		"c + (c/t)^2/sinh(c/t)^2":                 {3, 3},
		"c + h*t*log(t)":                          {3, 3},
		"(1 + h*t)^(1/t)":                         {math.Exp(0.01), math.Exp(-2)},
		"exp(-(log(t) - h)^2/c)/t + c/(1 + c/t)":  {0, 0},
		"c/(t^5*(exp(c/t) - 1)) + atan(h/t)*2/pi": {1, -1},
	} {
		for i, h := range []float64{0.01, -2} {
			assert.InDelta(t, want[i], limitOf(t, source, h), 1e-14, "%s at h = %v", source, h)
		}
	}
}

func TestWhatGrowsHasNoLimit(t *testing.T) {
	for _, source := range []string{"c/t", "c + h*log(t)", "sin(t)/t^2", "log(t)^2", "t*gamma(t)"} {
		assert.True(t, math.IsNaN(limitOf(t, source, 1)), source)
	}
}
