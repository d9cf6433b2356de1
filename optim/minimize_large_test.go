package optim_test

import (
	"context"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gdsh/optim"
)

func TestAPendulumIsSteeredOverManySteps(t *testing.T) {
	const sizes = "n = 2000; sym p[n + 1], v[n + 1], u[n]\n"
	options := subjectTo(t, nil,
		sizes+"p[1:] == p[:-1] + v[:-1]/n", sizes+"v[1:] == v[:-1] + (u - sin(p[:-1]))/n", sizes+"-5 <= u <= 5",
		sizes+"p[0] == 0 and v[0] == 0 and p[-1] == 1 and v[-1] == 0")
	run := minimum(t, sizes+"sum(u^2)/n", options)
	require.Equal(t, optim.Converged, run.Status)
	assert.InDelta(t, 10.27, run.Value, 0.001)
	assert.Less(t, run.Violation, 1e-14)
	assert.Contains(t, run.At, 5.0)

	ctx, cancel := context.WithCancel(t.Context())
	options.Progress = func(p optim.Progress) {
		if p.Step == 9 {
			cancel()
		}
	}
	stopped, err := optim.Minimize(ctx, formula(t, sizes+"sum(u^2)/n"), options)
	cancel()
	require.NoError(t, err)
	assert.Equal(t, optim.Interrupted, stopped.Status)
	assert.InDelta(t, run.Value, stopped.Value, 0.01)
}

func TestFinerGridsTakeNoMoreSteps(t *testing.T) {
	for _, n := range []int{100, 2000} {
		sizes := fmt.Sprintf("n = %d; sym h[n + 1], m[n + 1], u[n], v[n + 1], T\n", n)
		ones := slices.Repeat([]float64{1}, n+1)
		start := slices.Concat(ones[:1], make([]float64, n+1), ones, make([]float64, 2*n+1))
		landing := minimum(t, sizes+"f(T, h[n + 1], m[n + 1], u[n], v[n + 1]) = -m[-1]", subjectTo(t, start,
			sizes+"h[1:] == h[:-1] + T/n*v[:-1]", sizes+"v[1:] == v[:-1] + T/n*(u/m[:-1] - 1)",
			sizes+"m[1:] == m[:-1] - T/n*u/2.349", sizes+"h[0] == 1 and v[0] == -0.783 and m[0] == 1",
			sizes+"h[-1] == 0 and v[-1] == 0", sizes+"0 <= u <= 1.227", sizes+"h >= 0", sizes+"m >= 0.1", "T >= 0.1"))
		assert.Equal(t, optim.Converged, landing.Status)
		assert.InDelta(t, -0.3953, landing.Value, 0.3/float64(n))
		assert.Less(t, landing.Steps, 50)

		sizes, start = fmt.Sprintf("n = %d; sym y[n + 1]\n", n), make([]float64, n+1)
		for i := range start {
			start[i] = float64(i*(n-i)) / float64(n*n)
		}
		fence := minimum(t, sizes+"-sum(y)/n", subjectTo(t, start,
			sizes+"sum(sqrt(1/n^2 + (y[1:] - y[:-1])^2)) == 1.3", sizes+"y[0] == 0 and y[-1] == 0"))
		assert.Equal(t, optim.Converged, fence.Status)
		assert.InDelta(t, -0.25483, fence.Value, 1e-4)
		assert.Less(t, fence.Steps, 10)
	}
}

// A dense Hessian or Jacobian would pass the limits on size, and be refused.
func TestLongSumsKeepAProblemSparse(t *testing.T) {
	const data = "n = 20000; F = normal([n, 3], seed=1); sym w[n]\n"
	options := subjectTo(t, nil, data+"sum(w) == 1", data+"w <= sum(w)/100", data+"cumsum(w) <= 0.01 + range(n)/n")
	options.Over = []optim.Range{optim.AtLeast(0)}
	run := minimum(t, data+"sum((F.T@w)^2) + w@w - F[:, 0]@w", options)
	assert.Equal(t, optim.Converged, run.Status)
	assert.Less(t, run.Violation, 1e-12)
}

func TestSparseHessiansAreFactoredInAnyOrderOfVariables(t *testing.T) {
	run := minimum(t, `n = 3000; f(a[n], b[n]) = sum((a[1:] - a[:-1] - b[:-1]/n)^2) +
sum((b[1:] - b[:-1] + sin(a[:-1])/n)^2) + (a[0] - 1)^2 + (b[-1] - 2)^2`, startAt(0))
	assert.Equal(t, optim.Converged, run.Status)
	assert.Equal(t, "newton", run.Method)
	assert.Less(t, run.Value, 1e-20)
}

func TestAStringRestsExactlyOnAnObstacle(t *testing.T) {
	const f = "n = 4000; f(x[n]) = n*(sum((x[1:] - x[:-1])^2) + x[0]^2 + x[-1]^2)/2 + 8*sum(x)/n"
	run := minimum(t, f, optim.MinimizeOptions{Over: []optim.Range{optim.AtLeast(-0.25)}})
	require.Equal(t, optim.Converged, run.Status)
	assert.Equal(t, -0.25, run.At[2000])
	assert.InDelta(t, -4.0/3, run.Value, 1e-3)
}

// Written on a matrix of one column, the same loss goes to the interior-point method with all its rows.
func TestTallLossesGiveTheMinimumOfAllRows(t *testing.T) {
	const data = "X = normal([1500, 4], seed=1); y = floor(X[:, 0] + normal(1500, seed=2)); sym w[4]; r = X@w - y\n"
	for _, loss := range []string{
		"sum(abs(r))", "max(abs(r))", "sum(relu(abs(r) - 0.5)) + w@w", "sum(r*(0.9 - (r < 0))) + norm(w, 1)",
		"-sum(min(r, 1)) + 9*w@w",
	} {
		tall := minimum(t, data+loss, optim.MinimizeOptions{})
		whole := minimum(t, data+"r = reshape(r, [1500, 1])\n"+loss, optim.MinimizeOptions{})
		require.True(t, tall.Converged() && whole.Converged(), loss)
		assert.InDelta(t, whole.Value, tall.Value, 1e-12*math.Abs(whole.Value), loss)
	}
}

func TestAConflictIsNamedAndCertified(t *testing.T) {
	options := subjectTo(t, nil, "x + y >= 5", "x - y <= 9", "x^2 + y^2 <= 8")
	options.ConstraintNames = []string{"demand", "order", "power"}
	run := minimum(t, "x", options)
	require.Equal(t, optim.Infeasible, run.Status)
	assert.True(t, run.HasConvexConstraints(t.Context()))
	assert.Contains(t, run.Message, "cannot hold together: demand and power;")
	assert.InDelta(t, 1, run.Violation, 1e-12)
	assert.InDelta(t, 4, run.Constraints[0].Multipliers[0]/run.Constraints[2].Multipliers[0], 1e-9)

	options.ConstraintNames = []string{"demand"}
	_, err := optim.Minimize(t.Context(), formula(t, "x"), options)
	assert.ErrorContains(t, err, "1 name for 3 constraints")
}

func TestAnUnboundedProgramGivesItsRay(t *testing.T) {
	run := minimum(t, "x - y", subjectTo(t, nil, "y == 2*x + 1", "x + y >= 0"))
	require.Equal(t, optim.Unbounded, run.Status)
	assert.Less(t, run.Violation, 1e-9)
	assert.Positive(t, run.Ray[0])
	assert.InDelta(t, 2, run.Ray[1]/run.Ray[0], 1e-9)
	assert.NotContains(t, run.Message, "start")
}

func TestARunOutOfStepsGivesThePointReached(t *testing.T) {
	options := subjectTo(t, []float64{9, 1}, "x^2 + y^2 == 2")
	options.MaxSteps = 3
	run := minimum(t, "x + y", options)
	assert.Equal(t, optim.StepLimit, run.Status)
	assert.Equal(t, 3, run.Steps)
	assert.Less(t, run.Violation, 80.0)
	assert.Contains(t, run.Message, "misses x^2 + y^2 == 2 by")
}

// A rotation of both factors changes nothing, so no minimum is alone and the Hessian is singular at each.
func TestAFactorisationConvergesAmongEqualMinima(t *testing.T) {
	for _, rows := range []int{20, 60, 200} {
		f := fmt.Sprintf(`n = %d; M = normal([n, 3], seed=1)@normal([3, n], seed=2); seen = random([n, n], seed=3) < 0.6
f(U[n,3], V[n,3]) = sum((seen*(U@V.T - M))^2) + (sum(U^2) + sum(V^2))/10`, rows)
		run := minimum(t, f, optim.MinimizeOptions{})
		assert.Equal(t, optim.Converged, run.Status, rows)
		assert.Less(t, run.GradientNorm, 1e-9, rows)
		assert.Less(t, run.Steps, 100, rows)
	}
}

func TestAFewVariablesAreJudgedAmongMany(t *testing.T) {
	for _, side := range []int{10, 100} {
		many := fmt.Sprintf("C = normal([%d, %[1]d], seed=1); sym W[%[1]d,%[1]d]\n"+
			"sum((W - C)^2) + sum((C@(W - C))^2)/%[1]d + ", side)
		for few, want := range map[string]optim.Status{
			"(x - 1)^4": optim.Converged, "(x*y - 1)^2": optim.Converged, "(x^2 + y^2 - 1)^2": optim.Converged,
			"x^3": optim.Unbounded, "(x + y)^3 + (x - y)^2": optim.Unbounded, "1 + exp(-x) + y^2": optim.Unbounded,
			"exp(-x - y) + (x - y)^2": optim.Unbounded, "(x + y)^2 - (x - y)^2/1e5": optim.Unbounded,
			"log((x - 2)^2 + (y + 1)^2)": optim.Unbounded,
		} {
			for _, from := range []float64{0, -3} {
				assert.Equal(t, want, minimum(t, many+few, startAt(from)).Status, "%s from %g, %d", few, from, side)
			}
		}
	}
}

func TestABarrierIsLeftInFewStepsAtAnyScale(t *testing.T) {
	for _, scale := range []float64{1e-2, 1, 1e2, 1e3} {
		data := fmt.Sprintf("X = %g*normal([200, 10], seed=1)@normal([10, 10], seed=2); S = X.T@X/200\n", scale)
		run := minimum(t, data+"sym P[10, 10] posdef; trace(S@P) - logdet(P) - logdet(S)", optim.MinimizeOptions{})
		assert.Equal(t, optim.Converged, run.Status, scale)
		assert.InDelta(t, 10, run.Value, 1e-9, scale)
		assert.Less(t, run.Steps, 200, scale)
	}
}

func TestANetworkOfKinksMayTakeAllItsSteps(t *testing.T) {
	const loss = "X = normal([30, 2], seed=1); sym W[2, 4], b[4], v[4], c\n" +
		"mean((relu(X@W + b)@v + c - sin(2*X[:, 0]))^2)"
	for seed := range uint64(4) {
		options := optim.MinimizeOptions{FromRanges: []optim.Range{{Lo: -1, Hi: 1}}, Seed: seed, MaxSteps: 500}
		run := minimum(t, loss, options)
		assert.True(t, run.Status != optim.StepLimit || run.Steps == 500, "seed %d: %s", seed, run.Message)
	}
}
