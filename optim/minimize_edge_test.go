package optim_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gdsh/autodiff"
	"gdsh/optim"
)

func under(t *testing.T, constraint string) optim.MinimizeOptions {
	t.Helper()
	return optim.MinimizeOptions{SubjectTo: []*autodiff.Func{formula(t, constraint)}}
}

func TestMinimaOnCurvedEdgesOfTheDomainAreReached(t *testing.T) {
	for _, c := range []struct {
		f          string
		from, want []float64
	}{
		{"sqrt(1 - x^2)", []float64{0.5}, []float64{1}},
		{"(1 - x^2)^1.5 + x", []float64{0.2}, []float64{-1}},
		{"abs(x) + sqrt(1 - x^2 - y^2) + y", []float64{0.1, 0.1}, []float64{0, -1}},
		{"sqrt(x + y) + (x - y - 1)^2", []float64{1, 2}, []float64{0.5, -0.5}},
		{"sqrt(2 - x^2 - y^2) + x + 3*y", []float64{0.1, 0.2}, []float64{-math.Sqrt(0.2), -math.Sqrt(1.8)}},
	} {
		run := minimum(t, c.f, startAt(c.from...))
		assertAt(t, c.want, run, 1e-12, c.f)
		assert.False(t, math.IsNaN(run.Value), c.f)
		assert.Equal(t, run.Steps+1, run.History.Len(), c.f)
	}
}

func TestAWayDownBetweenInfiniteSlopesIsFound(t *testing.T) {
	assertAt(t, []float64{15, 70.0 / 3}, minimum(t, "-x^0.3*y^0.7", under(t, "2*x + 3*y <= 100")), 1e-12, "utility")
	assertAt(t, []float64{1e-12, 1e-12}, minimum(t, "250000*(x + y) - x^0.25*y^0.25", startAt(0)), 1e-12, "profit")
	assertAt(t, []float64{0, 0}, minimum(t, "x^0.3*y^0.7", startAt(0)), 0, "a true minimum")
}

func TestTinyProbabilitiesAreNotTakenForAnEdge(t *testing.T) {
	run := minimum(t, "f(p[6]) = sum(p*log(p)) + 10*dot(p, range(6))", under(t, "c(p[6]) = sum(p) == 1"))
	want := make([]float64, 6)
	for i := range want {
		want[i] = -math.Expm1(-10) * math.Exp(-10*float64(i))
	}
	assertAt(t, want, run, 1e-9, "Boltzmann weights")
}

func TestInfimumAtInfinityUnderAConstraintIsUnbounded(t *testing.T) {
	options := under(t, "x*y >= 1")
	options.Over = []optim.Range{optim.AtLeast(0)}
	assert.Equal(t, optim.Unbounded, minimum(t, "x", options).Status)
}

// Each objective has lost its slope long before the budget is spent, and has no minimum without one.
func TestAFadingObjectiveIsFollowedToAFarConstraint(t *testing.T) {
	for objective, budgets := range map[string][]float64{
		"1/x + 1/y": {1e3, 1e6, 1e12}, "x^-4 + y^-4": {1e2, 1e7}, "-log(x) - log(y)": {1e9, 1e13, 1e18},
		"-sqrt(x) - sqrt(y)": {1e10, 1e18}, "exp(-x) + exp(-y)": {60, 200, 800}, "-x/(1 + x) - y/(1 + y)": {1e6},
	} {
		for _, budget := range budgets {
			for _, relation := range []string{"<=", "=="} {
				options := under(t, fmt.Sprint("x + y ", relation, " ", budget))
				options.Over, options.From = []optim.Range{optim.AtLeast(0)}, []float64{1, 2}
				run := minimum(t, objective, options)
				require.Equal(t, optim.Converged, run.Status, "%s, %s %g", objective, relation, budget)
				assert.InEpsilonSlice(t, []float64{budget / 2, budget / 2}, run.At, 1e-8, "%s, %g", objective, budget)
			}
		}
		options := under(t, "x + y >= 1")
		options.Over = []optim.Range{optim.AtLeast(0)}
		assert.Equal(t, optim.Unbounded, minimum(t, objective, options).Status, objective)
	}
}

func TestAFallAlongACurvedEquationIsUnboundedAtAFeasiblePoint(t *testing.T) {
	for _, curve := range []string{"y == x^2", "y == exp(x)"} {
		run := minimum(t, "-x + 0*y", under(t, curve))
		assert.Equal(t, optim.Unbounded, run.Status, curve)
		assert.Less(t, run.Violation, 1e-6, curve)
	}
}

func TestAPlateauUnderAConstraintIsNoMinimum(t *testing.T) {
	assert.Equal(t, optim.Stalled, minimum(t, "exp(-x) + exp(-y)", under(t, "x + y >= 2000")).Status)
}

func TestAFlatSaddleIsLeftThoughNoConstraintIsActive(t *testing.T) {
	assert.InDelta(t, -1, minimum(t, "-x^2*y^2*z^2", under(t, "x^2 + y^2 + z^2 <= 3")).Value, 1e-12)
	assert.InDelta(t, -math.Sqrt(108), minimum(t, "-x*y^2*z^3", under(t, "x^2 + y^2 + z^2 <= 6")).Value, 1e-12)
}

func TestAValleyThatBendsAsItFallsIsFollowedUnderAConstraint(t *testing.T) {
	for _, disc := range []string{"x^2 + y^2 <= 100", "x^2 + y^2 <= 0.01"} {
		options := under(t, disc)
		options.From = []float64{0, 0}
		run := minimum(t, "(y - x^2)*(y - 2*x^2)", options)
		assert.Equal(t, optim.Converged, run.Status, disc)
		assert.Less(t, run.Value, -1e-5, disc)
	}
}

func TestALongProductIsMaximisedFromZero(t *testing.T) {
	options := under(t, "c(x[10]) = sum(x) <= 10")
	options.Over = []optim.Range{optim.AtLeast(0)}
	assertAt(t, slices.Repeat([]float64{1}, 10), minimum(t, "f(x[10]) = -prod(x)", options), 1e-12, "product")
}

func TestAKinkThatOpensDownwardsIsLeft(t *testing.T) {
	run := minimum(t, "2*abs(x)*x + x^2 + x^4 + (y - 1)^2", under(t, "x*y <= 0.5"))
	assertAt(t, []float64{-math.Sqrt(0.5), 1}, run, 1e-9, "on one side only")

	options := under(t, "x + y <= 1")
	options.Over = []optim.Range{optim.AtLeast(0)}
	assertAt(t, []float64{0.875, 0.125}, minimum(t, "(x - 1.2)^2 + y^2 - 0.9*abs(y)", options), 1e-9, "on a bound")
}

func TestNothingIsUnboundedWithinFiniteBounds(t *testing.T) {
	const f = "f(x, y, z) = -0.5*tanh(y)*x^2 - y"
	assert.Equal(t, optim.Converged, minimum(t, f, optim.MinimizeOptions{Over: []optim.Range{{Lo: 0, Hi: 2}}}).Status)
}

func TestOnlyADivisionOrLogarithmHasAPole(t *testing.T) {
	assert.NotEqual(t, optim.Unbounded, minimum(t, "cos(x)", startAt(1e15)).Status)
}

func TestRoundingFarOutIsNotTakenForAFall(t *testing.T) {
	// One class is separable from two that overlap, so the loss falls towards a limit well above 0.
	const loss = `x = concat(linspace(-9, -7, 20), linspace(0, 3, 20), linspace(2, 5, 20))
X = columns(1, x, sin(range(60)), cos(3*range(60))); Y = onehot(floor(range(60)/20))
f(W[4,3]) = sum(logsumexp(X@W, axis=1)) - sum(Y*(X@W))`
	run := minimum(t, loss, optim.MinimizeOptions{})
	assert.Equal(t, optim.Unbounded, run.Status)
	assert.Greater(t, run.Value, 1.0)
}

func TestASmoothHingeEndsOnItsLevelPiece(t *testing.T) {
	for _, at := range []float64{1e-3, 5, 1e4} {
		for _, hinge := range []string{
			"max(0, k - x)^3 + 1", "sqrt(1 + max(0, k - x)^2)", "max(0, k - x - y)^2 + max(0, x - y)^2 + 1",
			"max(0, k - x)^4 + max(0, x - 2*k)^4 + 1",
		} {
			run := minimum(t, fmt.Sprintf("k = %g; %s", at, hinge), optim.MinimizeOptions{})
			assert.Equal(t, optim.Converged, run.Status, "%s at %g", hinge, at)
			assert.InDelta(t, 1, run.Value, 1e-15, "%s at %g", hinge, at)
		}
	}
}

func TestAHugeFactorIsNoTailButAHugeTermIs(t *testing.T) {
	for source, c := range map[string]struct {
		from []float64
		want optim.Status
	}{
		"(x*exp(y)/1e15 - 1)^2 + 1": {[]float64{1, 34}, optim.Converged},
		"(x - 1)^2*y^z":             {[]float64{0, 1e5, 4}, optim.Converged},
		"sum((x*(range(1, 9)*1e8/z)^y/range(1, 9)^2 - 1)^2)": {[]float64{1e-16, 2, 1}, optim.Converged},
		"sum((exp(-linspace(0, 1, 3000)/exp(x)) - 2)^2)":     {[]float64{0}, optim.Unbounded},
	} {
		assert.Equal(t, c.want, minimum(t, source, optim.MinimizeOptions{From: c.from}).Status, source)
	}
}

func TestKinksWrittenWithIndicatorsAreFollowed(t *testing.T) {
	const data = "x = range(40); r = 2*x + 9*sin(x) - a - b*x\n"
	want := minimum(t, data+"sum(max(0.87*r, -0.13*r))", optim.MinimizeOptions{})
	for _, loss := range []string{
		"sum(r*(0.87 - (r < 0)))", "sum(r*where(r > 0, 0.87, -0.13))", "sum(0.5*r*sign(r) + 0.37*r)",
	} {
		run := minimum(t, data+loss, optim.MinimizeOptions{})
		assertAt(t, want.At, run, 1e-11, loss)
	}
}

func TestWideLassoMeetsItsOptimalityConditions(t *testing.T) {
	const data = "X = normal([60, 2500], seed=1); y = X[:, 0] - 2*X[:, 3] + normal(60, seed=2)\n"
	run := minimum(t, data+"f(w[2500]) = mean((X@w - y)^2)/2 + 0.2*norm(w, 1)", optim.MinimizeOptions{})
	require.Equal(t, optim.Converged, run.Status)
	assert.Less(t, run.Steps, 50)
	smooth, err := formula(t, data+"f(w[2500]) = mean((X@w - y)^2)/2").Compile(t.Context())
	require.NoError(t, err)
	slope := make([]float64, len(run.At))
	smooth.Gradient(slope, run.At)
	for i, w := range run.At {
		if w == 0 {
			require.LessOrEqual(t, math.Abs(slope[i]), 0.2)
		} else {
			require.InDelta(t, -math.Copysign(0.2, w), slope[i], 1e-12)
		}
	}
}

func TestPenalisedEntriesKeepToTheirBounds(t *testing.T) {
	const f = "f(w[5]) = sum((w - [0.5, 9, -9, 0.5, -2])^2)/2 + norm(w[1:], 1)"
	run := minimum(t, f, optim.MinimizeOptions{From: []float64{-1}, Over: []optim.Range{{Lo: -3, Hi: 2}}})
	assertAt(t, []float64{0.5, 2, -3, 0, -1}, run, 1e-14, f)
	assert.InDelta(t, 0, run.GradientNorm, 1e-14)
}
