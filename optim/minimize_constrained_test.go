package optim_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gdsh/optim"
)

func subjectTo(t *testing.T, from []float64, constraints ...string) optim.MinimizeOptions {
	options := optim.MinimizeOptions{From: from}
	for _, c := range constraints {
		options.SubjectTo = append(options.SubjectTo, formula(t, c))
	}
	return options
}

// The numbered problems are those of Hock and Schittkowski (1981).
func TestConstrainedMinima(t *testing.T) {
	for _, c := range []struct {
		name, f     string
		from        []float64
		constraints []string
		want        float64
	}{
		{"6", "(1 - a)^2", []float64{-1.2, 1}, []string{"10*(b - a^2) == 0"}, 0},
		{"13, which has no multipliers", "(a - 2)^2 + b^2", []float64{-2}, []string{"(1 - a)^3 >= b >= 0"}, 1},
		{"29", "-a*b*c", []float64{1}, []string{"a^2 + 2*b^2 + 4*c^2 <= 48"}, -16 * math.Sqrt2},
		{"33, through a saddle", "(a - 1)*(a - 2)*(a - 3) + c + 0*b", []float64{0, 0, 3},
			[]string{"c^2 >= a^2 + b^2", "a^2 + b^2 + c^2 >= 4", "a >= 0", "b >= 0", "0 <= c <= 5"}, math.Sqrt2 - 6},
		{"42", "(a - 1)^2 + (b - 2)^2 + (c - 3)^2 + (d - 4)^2", []float64{1},
			[]string{"a == 2", "c^2 + d^2 == 2"}, 28 - 10*math.Sqrt2},
		{"start on the maximum", "x + y", []float64{1}, []string{"x^2 + y^2 == 2"}, -2},
		{"start where the constraint is flat", "x^2 + y^2", nil, []string{"x*y >= 1"}, 2},
		{"soft penalties run away", "-x*y*z", nil, []string{"x + y + z == 3", "[x, y, z] >= 0"}, -1},
		{"redundant", "x^2 + y^2", nil, []string{"x + y == 1", "2*x + 2*y == 2"}, 0.5},
		{"units", "x/1e9 + y*1e9", nil, []string{"(x/1e9)^2 + (y*1e9)^2 <= 1"}, -math.Sqrt2},
		{"far away", "(x^2 + y^2)/1e40", nil, []string{"x + y == 1e20"}, 0.5},
		{"kinked constraint", "x + 2*y", nil, []string{"abs(x) + abs(y) <= 1"}, -2},
		{"variable of the constraints alone", "t", nil, []string{"(x - 1)^2 <= t", "(x + 1)^2 <= t"}, 1},
		{"entropy", "f(p[8]) = sum(p*log(p))", nil, []string{"sym p[8]; sum(p) == 1"}, -math.Log(8)},
	} {
		run := minimum(t, c.f, subjectTo(t, c.from, c.constraints...))
		assert.Equal(t, optim.Converged, run.Status, "%s: %s", c.name, run.Message)
		assert.InDelta(t, c.want, run.Value, 1e-12*max(1, math.Abs(c.want)), c.name)
	}
}

func TestMultipliersArePrices(t *testing.T) {
	options := subjectTo(t, nil, "x <= 4", "2*y <= 12", "3*x + 2*y <= 18")
	run, err := optim.Maximize(t.Context(), formula(t, "3*x + 5*y"), options)
	require.NoError(t, err)
	assertAt(t, []float64{2, 6}, run, 1e-14, "linear program")
	for k, want := range []struct{ slack, multiplier float64 }{{2, 0}, {0, 1.5}, {0, 1}} {
		c := run.Constraints[k]
		assert.Equal(t, []bool{want.slack == 0}, c.Active, c.Text)
		assert.InDelta(t, want.slack, c.Slack[0], 1e-13, c.Text)
		assert.InDelta(t, want.multiplier, c.Multipliers[0], 1e-9, c.Text)
	}
}

func TestBoundsAreMetExactlyAndReported(t *testing.T) {
	options := subjectTo(t, []float64{9}, "sym w[5]; sum(w) == 4")
	options.Over = []optim.Range{{Lo: 0, Hi: 2}}
	run := minimum(t, "f(w[5]) = sum((w - range(5))^2)", options)
	assertAt(t, []float64{0, 0, 0.5, 1.5, 2}, run, 1e-14, "projection")
	assert.True(t, run.StartMoved)
	require.Len(t, run.Constraints, 3)
	assert.InDeltaSlice(t, []float64{3}, run.Constraints[0].Multipliers, 1e-9)
	assert.Equal(t, "w >= 0", run.Constraints[1].Text)
	assert.InDeltaSlice(t, []float64{3, 1, 0, 0, 0}, run.Constraints[1].Multipliers, 1e-9)
	assert.Equal(t, []bool{false, false, false, false, true}, run.Constraints[2].Active)
}

func TestConstrainedProblemsWithoutMinimum(t *testing.T) {
	for _, c := range []struct {
		constraints []string
		want        optim.Status
	}{
		{[]string{"x >= 2", "x <= 1"}, optim.Infeasible},
		{[]string{"x + y >= 2", "x + y <= 1"}, optim.Infeasible},
		{[]string{"x + y >= 1 + 1e-9", "x + y <= 1", "x >= 0"}, optim.Infeasible},
		{[]string{"y + z >= 2", "y + z <= 1"}, optim.Infeasible},
		{[]string{"x^2 + y^2 <= 1", "x + y >= 3"}, optim.Infeasible},
		{[]string{"x - y <= 1"}, optim.Unbounded},
		{[]string{"x >= y^3"}, optim.Unbounded},
		{[]string{"y >= x^2"}, optim.Unbounded},
		{[]string{"x >= exp(-y)"}, optim.Unbounded},
	} {
		assert.Equal(t, c.want, minimum(t, "x", subjectTo(t, nil, c.constraints...)).Status, c.constraints)
	}
}

func TestConstraintsThatHoldOnlyInTheLimitAreNotMet(t *testing.T) {
	for _, constraints := range [][]string{{"exp(x) <= y", "y <= 0"}, {"exp(x) == y", "y <= 0"}, {"exp(x) <= 0"}} {
		for _, f := range []string{"x", "x^2"} {
			assert.Equal(t, optim.Stalled, minimum(t, f, subjectTo(t, nil, constraints...)).Status, f, constraints)
		}
	}
}

func TestACurvedConstraintIsFollowedFarOut(t *testing.T) {
	for _, f := range []string{"-sqrt(x) - y", "-log(x) - y", "-x*y"} {
		assert.Equal(t, optim.Unbounded, minimum(t, f, subjectTo(t, nil, "x >= y^2")).Status, f)
	}
	assert.Equal(t, optim.Unbounded, minimum(t, "-y", subjectTo(t, nil, "x == y^2")).Status)
	run := minimum(t, "x/1e6 - sqrt(x) - y", subjectTo(t, nil, "x >= y^2"))
	assert.Equal(t, optim.Converged, run.Status)
	assert.InEpsilon(t, -1e6, run.Value, 1e-12)
}

func TestBadConstraintsAreRefused(t *testing.T) {
	for constraint, want := range map[string]string{
		"x + 1":              "not a comparison",
		"x != 1":             "use <=, >= or ==",
		"x < 0 or x > 1":     "`or`",
		"sym x[2]; x[0] < 1": "but 2 in a constraint",
	} {
		_, err := optim.Minimize(t.Context(), formula(t, "x^2"), subjectTo(t, nil, constraint))
		assert.ErrorContains(t, err, want)
	}
}

func TestMinimaOnKinks(t *testing.T) {
	for f, want := range map[string][]float64{
		"(x - 1)^2 + 3*abs(x)":                               {0},
		"sum(abs([1, 2, 7, 8, 30] - m))":                     {7},
		"100*abs(y - x^2) + abs(1 - x)":                      {1, 1},
		"-min(x, y, 3 - x - y)":                              {1, 1},
		"where(x < 1, 1 - x, 2*(x - 1)) + y^2":               {1, 0},
		"sqrt(abs(x)) + sqrt(abs(y - 1))":                    {0, 1},
		"5*sqrt(x^2 + y^2) + sqrt((x - 1)^2 + y^2)":          {0, 0},
		"max(sqrt((x - [0, 4, 1])^2 + (y - [0, 0, 3])^2))":   {2, 1},
		"u = linspace(-1, 1, 201); max(abs(u^3 - b*u))":      {0.75},
		"f(w[3]) = sum((w - [3, 0.5, -2])^2)/2 + norm(w, 1)": {2, 0, -1},
		"f(w[2]) = sum((w - [3, 4])^2)/2 + 6*norm(w)":        {0, 0},
	} {
		assertAt(t, want, minimum(t, f, startAt(2.3)), 1e-12, f)
	}
}

// At the minimum of a lasso, the slope of the squares is ∓λ at each coefficient that is not 0, and smaller elsewhere.
func TestLassoMeetsItsOptimalityConditions(t *testing.T) {
	const data = "X = normal([40, 60], seed=1); y = X[:, 0] - 2*X[:, 7] + normal(40, seed=2)\n"
	run := minimum(t, data+"L(w[60]) = sum((X@w - y)^2) + 10*norm(w, 1)", startAt())
	require.Equal(t, optim.Converged, run.Status)
	assert.Contains(t, run.At, 0.0)

	fixed := optim.MinimizeOptions{}
	for _, w := range run.At {
		fixed.Over = append(fixed.Over, optim.Exactly(w))
	}
	bounds := minimum(t, data+"L(w[60]) = sum((X@w - y)^2)", fixed).Constraints // their multipliers are the slopes
	for i, w := range run.At {
		if slope := bounds[0].Multipliers[i] - bounds[1].Multipliers[i]; w == 0 {
			assert.Less(t, math.Abs(slope), 10.0)
		} else {
			assert.InDelta(t, -math.Copysign(10, w), slope, 1e-10)
		}
	}
}

func TestAStartOnAPoleMovesWellAwayFromIt(t *testing.T) {
	options := subjectTo(t, nil, "1.3*b^3*c*d*f/a + 0.0024*a^2*b/d <= 0.0114", "2.1e8*a^2*sqrt(c)*(f/b/d)^3 <= 0.001")
	options.Over = []optim.Range{optim.AtLeast(0)}
	run := minimum(t, "19*a + 2.6e5/a + 6e3*b + 122/b + 1.3e4*c + 357/c + 7*d + 1e6/d + 2e5*f + 55/f", options)
	assert.Equal(t, optim.Converged, run.Status)
	assert.Less(t, run.Steps, 200)
}

func TestProductsFromACornerReachTheirOptimumInAnyUnits(t *testing.T) {
	solve := func(f, constraint string) *optim.Run {
		options := optim.MinimizeOptions{Over: []optim.Range{{Lo: 0, Hi: math.Inf(1)}}}
		options.SubjectTo = append(options.SubjectTo, formula(t, constraint))
		run, err := optim.Minimize(t.Context(), formula(t, f), options)
		require.NoError(t, err, constraint)
		assert.Equal(t, optim.Converged, run.Status, constraint)
		return run
	}
	for _, size := range []float64{5.9e-6, 0.027, 3, 96000, 1.32e6, 7.73e7} {
		side := math.Cbrt(size * 3.8 / 2.5)
		tank := solve("2.5*a*b + 3.8*(a + b)*h", fmt.Sprint("a*b*h == ", size))
		assert.InEpsilon(t, 2.5*side*side+2*3.8*size/side, tank.Value, 1e-9, size)
		utility := solve("-x^0.3*y^0.24*z^0.46", fmt.Sprint("0.91*x + 2.2*y + 87*z <= ", size))
		shares := []float64{0.3 * size / 0.91, 0.24 * size / 2.2, 0.46 * size / 87}
		assert.InEpsilonSlice(t, shares, utility.At, 1e-7, size)
	}
}
