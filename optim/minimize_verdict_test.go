package optim_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"gdsh/optim"
)

// inUnits returns a function of x and y with its value and its variables in other units.
func inUnits(shape string) (variants []string) {
	for _, unit := range [][3]string{{"1", "u", "v"}, {"1e-9", "u*1024", "v/64"}, {"1e7", "u/512", "v"}} {
		variants = append(variants, fmt.Sprintf("x = %s; y = %s; g(u, v) = %s*(%s)", unit[1], unit[2], unit[0], shape))
	}
	return variants
}

func TestAnInfimumBehindAJumpIsNoMinimum(t *testing.T) {
	for _, shape := range []string{
		"where(x < 1, -x, x^2)", "where(x < 1, -x, x^2) + y^2", "where(x^2 < 2, -x, 5)", "1e6 + where(x < 1, -x, 5)",
		"(x - 1)^2 + 5*(x >= 1)", "(x - 1)^4 + 5*(x >= 1)", "(x - 1)^2 + (x == 1)",
		"where(x + y < 1, (x - y)^2 - x - y, 5)",
	} {
		for _, f := range inUnits(shape) {
			assert.Equal(t, optim.Stalled, minimum(t, f, startAt(0)).Status, f)
		}
	}
	assert.Contains(t, minimum(t, "where(x < 1, -x, x^2)", startAt()).Message, "jump near x = 1")
}

func TestAPieceThatOwnsItsEndHasItsMinimumThere(t *testing.T) {
	for _, f := range []string{"where(x <= 1, -x, x^2)", "(x - 2)^2 + 5*(x > 1)", "(x - 2)^2 + 4*ceil(x)^2*(x > 1)"} {
		assertAt(t, []float64{1}, minimum(t, f, startAt(0.5)), 0, f)
	}
}

func TestAWayDownIsFollowedHoweverItBends(t *testing.T) {
	for _, shape := range []string{
		"(y - x^2)^2 - x^6", "(y - x^2)^2 - x^10", "(y - x^2)^2 + x^7", "(y - sin(x))^2 - x^8 + 3",
		"(y - x^2)^4 - x^10", "(y^2 - x^3)^2 - x^7",
		"100*sqrt(abs(y - x^2)) + x", "1e8*sqrt(abs(y - x^2)) + x", "100*abs(y - x)^0.3 + x",
	} {
		for _, f := range inUnits(shape) {
			assert.False(t, minimum(t, f, startAt(0)).Converged(), f)
		}
	}
}

func TestAPointOnACuspThatStillFallsIsNoMinimum(t *testing.T) {
	bukin := minimum(t, "f(x, y) = 100*sqrt(abs(y - 0.01*x^2)) + 0.01*abs(x + 10)", startAt(-7, 2))
	assert.True(t, !bukin.Converged() || bukin.Value < 1e-9, bukin.At)
	assert.False(t, minimum(t, "100*abs(y - x^2)^1.5 + x/100", startAt()).Converged())
}

func TestAValleyThatSlopesBelowRoundingIsNoMinimum(t *testing.T) {
	for _, tilt := range []string{"1e-6", "1e-10", "1e-13", "1e-20"} {
		run := minimum(t, "(x^2 + y^2 - 1)^2 + 1 + x*"+tilt, startAt(1, 0))
		assert.Equal(t, run.At[0] < -0.99, run.Converged(), "%s: %s at %v", tilt, run.Status, run.At)
	}
}

func TestDegenerateMinimaHaveTheirEvidence(t *testing.T) {
	const data = "t = linspace(0.1, 5, 30); M = normal([6, 5], seed=1); sym U[6,2], V[2,5]\n"
	for _, f := range []string{
		"(y - x^2)^2 + x^6 + 1", "(y - x^2)^2 + (x - 1)^8", "(x^2 + y^2 + z^2 - 1)^2 + 1", "x^2 + 2*x*y + y^2",
		"(x*y - 1e12)^2", "(x - 1)^2*(y - 1)^2", "sin(x*y)", "x^4 + y^4 - 1.99*x^2*y^2", "(x - 1e6)^20 + 1",
		"(x + y)^4", "(2*x - 2*x^2)^(1/3)", "tanh(sqrt(x*y))",
		"sqrt(abs(x)) + sqrt(abs(y)) + x/2", "abs(x - 0.3)^0.1", "((x - 1)^2 + (y - 2)^2)^0.25 + x/10",
		"sum((a*b*t - 2.1e9*t - sin(t))^2)", "sum((a*exp(b + c*t) - exp(-t) - sin(9*t)/100)^2)", "sum((U@V - M)^2)",
	} {
		run := minimum(t, data+f, optim.MinimizeOptions{FromRanges: []optim.Range{{Lo: 0.1, Hi: 0.9}}})
		assert.Equal(t, optim.Converged, run.Status, "%s: %s", f, run.Message)
	}
}

func TestALimitThatRoundingHidesIsUnbounded(t *testing.T) {
	for _, f := range []string{
		"1 + 1/(1 + x^2) + (x - y)^2", "1 + (x*y - 1)^2 + y^2", "1 + 1/log(2 + x^2)", "erf(x + y) + (x - y)^2",
		"t = linspace(0.1, 5, 30); sum((a*t/(b + t) - 2.1*t - 0.01*t^2)^2)",
	} {
		assert.Equal(t, optim.Unbounded, minimum(t, f, startAt(1)).Status, f)
	}
}
