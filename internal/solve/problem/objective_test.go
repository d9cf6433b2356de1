package problem_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gdsh/autodiff"
	"gdsh/internal/ir/array"
	"gdsh/internal/ir/graph"
	"gdsh/internal/solve/problem"
)

type span struct{ Lo, Hi float64 }

var anywhere = span{math.Inf(-1), math.Inf(1)}

func function(t *testing.T, source string, data ...autodiff.Data) *graph.Function {
	t.Helper()
	f, err := autodiff.Parse(source, data...)
	require.NoError(t, err)
	return (*graph.Function)(f)
}

func compiled(t *testing.T, source string) *problem.Objective {
	t.Helper()
	return problem.New(t.Context(), function(t, source))
}

func TestDerivatives(t *testing.T) {
	o := compiled(t, "f(a, v[2]) = a^2*v[0] + log(v[1])").Clone()
	x, g := []float64{3, 5, 2}, make([]float64, 3)
	assert.InEpsilon(t, 45+math.Ln2, o.Gradient(x, g), 1e-15)
	assert.Equal(t, []float64{30, 9, 0.5}, g)
	assert.Equal(t, []float64{10, 6, 0, 6, 0, 0, 0, 0, -0.25}, o.Hessian(x))
	o.HessianTimes(g, x, []float64{1, 1, 4})
	assert.Equal(t, []float64{16, 6, -1}, g)
	h := make([]float64, 9)
	assert.InEpsilon(t, 45+math.Ln2, o.Expansion(x, g, h), 1e-15)
	assert.Equal(t, []float64{30, 9, 0.5}, g)
	assert.Equal(t, o.Hessian(x), h)
}

func TestTheDomainIsThatOfTheFormulaAsTyped(t *testing.T) {
	o := compiled(t, "exp(log(x))")
	assert.Equal(t, 2.0, o.Value([]float64{2}))
	assert.True(t, math.IsNaN(o.Value([]float64{-2})))
	assert.True(t, math.IsNaN(o.Gradient([]float64{-2}, []float64{0})))
}

func TestCheck(t *testing.T) {
	gap := autodiff.Vector("y", []float64{1, 2, array.Missing()})
	for source, want := range map[string]string{
		"[x, 2*x]":           "a vector of 2, but must give one number",
		"sym x[n]; sum(x^2)": "the size n has no value",
		"2 + 3":              "no variables",
		"sum((a - y)^2)":     "y has a missing value in row 2; leave such rows out first, as in t[not missing(t.x)]",
	} {
		require.ErrorContains(t, problem.Check(t.Context(), function(t, source, gap)), want)
	}
	assert.NoError(t, problem.Check(t.Context(), function(t, "sum(where(missing(y), 0, (a - y)^2))", gap)))
}

func TestExplain(t *testing.T) {
	for source, want := range map[string]string{
		"x^2 + log(x - 1)":                      "log(x - 1) is undefined at x = 1: x - 1 is 0, but must be above 0",
		"d = [3, 2, 1]; sum(1/(d - x))":         "at x = 1, in row 2 of the data",
		"d = [1, 900]; sum(exp(d*x)*(x - 0.5))": "exp(x*d) is inf at x = 1, in row 1 of the data",
		"x^2 + log(-1)":                         "log(-1) is undefined at x = 1: a constant in it is -1, but must be",
		"sqrt(x - 1)":                           "the derivative by x is inf at x = 1",
	} {
		assert.ErrorContains(t, compiled(t, source).Explain(t.Context(), []float64{1}), want)
	}
}

func TestCrossesPole(t *testing.T) {
	for source, want := range map[string]bool{
		"1/x": true, "1/x^2": true, "log(abs(x))": true, "1/(x^2 - 1)": true, "tan(x)": true, "sqrt(x^2 - 1)": true,
		"1/(x - 9)": false, "sin(x)/x": false, "atan(1/x)": false, "1/(1 + x^2)": false,
	} {
		assert.Equal(t, want, compiled(t, source).CrossesPole([]float64{-2}, []float64{3.3}), source)
	}
}

func firstStart(t *testing.T, source string, over []span, from []float64, ranges []span) ([]float64, bool, error) {
	t.Helper()
	o := compiled(t, source)
	box, err := problem.NewBox(o.Function(), over)
	if err != nil {
		return nil, false, err
	}
	starts, err := problem.NewStarts(o, box, from, ranges, 1)
	if err != nil {
		return nil, false, err
	}
	x := make([]float64, o.Len())
	moved, err := starts.Next(t.Context(), x)
	return x, moved, err
}

func TestAStartMayBeGivenInPart(t *testing.T) {
	x, moved, err := firstStart(t, "a + b + c", []span{{-5, 5}}, nil, []span{{9, 9}, anywhere, {1, 2}})
	require.NoError(t, err)
	assert.True(t, moved)
	assert.Equal(t, []float64{5, 0}, x[:2])
	assert.InDelta(t, 1.5, x[2], 0.5)
}

func TestTheDefaultStartIsWhereTheFunctionIsDefined(t *testing.T) {
	for _, source := range []string{
		"log(x)", "log(-x - 100)", "log(x) + log(0.001 - x)", "log(b - a) + log(c - b)",
		"f(p[30]) = sum(log(p)) + log(1 - sum(p))", "f(A[4,4]) = log(det(A))",
	} {
		x, moved, err := firstStart(t, source, nil, nil, nil)
		require.NoError(t, err, source)
		assert.False(t, moved)
		assert.False(t, math.IsNaN(compiled(t, source).Value(x)), source)
	}
}

func TestBadStartsAndBounds(t *testing.T) {
	for want, c := range map[string]struct {
		over, ranges []span
		from         []float64
	}{
		"from has 3 values, but the function has 2 variables (x, y)": {from: []float64{1, 2, 3}},
		"from gives y the value nan":                                 {from: []float64{1, math.NaN()}},
		"a random start needs two finite ends":                       {ranges: []span{{0, math.Inf(1)}}},
		"both as numbers and as ranges":                              {from: []float64{1}, ranges: []span{{0, 1}}},
		"over gives x the empty range 2..1":                          {over: []span{{2, 1}}},
		"holds no number":                                            {over: []span{{math.NaN(), 1}}},
		"cannot start: log(x) is undefined":                          {from: []float64{-1}},
		"found no start":                                             {over: []span{{-2, -1}}},
	} {
		_, _, err := firstStart(t, "log(x) + y", c.over, c.from, c.ranges)
		assert.ErrorContains(t, err, want)
	}
}
