package ode

import (
	"context"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
)

// solve returns the states at times, and how many times it took the rates.
func solve(ctx context.Context, s System, tolerance float64, initial []float64, times ...float64) (
	states [][]float64, calls int, err error,
) {
	rate := s.Rate
	s.Rate = func(t float64, y, out []float64) {
		calls++
		rate(t, y, out)
	}
	states = make([][]float64, len(times))
	err = NewSolver(s, len(initial), tolerance).Solve(ctx, 0, initial, times, func(i int, y []float64) {
		states[i] = append([]float64(nil), y...)
	})
	return states, calls, err
}

func scalar(rate, slope func(t, y float64) float64) System {
	return System{
		Rate: func(t float64, y, out []float64) { out[0] = rate(t, y[0]) },
		Jacobian: func(t float64, y, out []float64) error {
			out[0] = slope(t, y[0])
			return nil
		},
	}
}

func constant(x float64) func(_, _ float64) float64 { return func(_, _ float64) float64 { return x } }

// swing solves for an oscillator of the given frequency with one solver, and returns the steps taken.
func swing() func(ctx context.Context, frequency float64) (int, error) {
	var w float64
	solver := NewSolver(System{
		Rate: func(_ float64, y, out []float64) { out[0], out[1] = w*y[1], -w*y[0] },
		Jacobian: func(_ float64, _, out []float64) error {
			copy(out, []float64{0, w, -w, 0})
			return nil
		},
	}, 2, 1e-10)
	return func(ctx context.Context, frequency float64) (int, error) {
		w = frequency
		err := solver.Solve(ctx, 0, []float64{1, 0}, []float64{1}, func(int, []float64) {})
		return solver.steps, err
	}
}

func TestADescentReachesLongSolutionsOnlyByDegrees(t *testing.T) {
	ctx, started := ForDescent(t.Context())
	solve := swing()
	_, err := solve(ctx, 1)
	require.NoError(t, err)
	started()
	steps, err := solve(ctx, 1e4)
	require.ErrorIs(t, err, errTooLong)
	assert.Less(t, steps, 1000)
	for _, frequency := range []float64{10, 100, 1e3, 1e4} {
		_, err = solve(ctx, frequency)
		require.NoError(t, err, frequency)
	}

	ctx, started = ForDescent(t.Context())
	started()
	_, err = solve(ctx, 1e4)
	assert.NoError(t, err, "the first solution of a system has nothing to be held to")
}

func TestGuessesAreRoughAndCounted(t *testing.T) {
	solve := swing()
	fine, err := solve(t.Context(), 50)
	require.NoError(t, err)
	ctx, work := ForGuesses(t.Context(), 1e-5)
	rough, err := solve(ctx, 50)
	require.NoError(t, err)
	assert.Less(t, 2*rough, fine)
	assert.Equal(t, rough*leastStepCost, *work)
	_, err = solve(ctx, 1e4)
	assert.ErrorIs(t, err, errTooLong)
}

func TestAStateThatFadesAndGrowsAgainKeepsItsDigits(t *testing.T) {
	for _, depth := range []float64{10, 50, 600} { // of the logarithm, at t = 1
		rate := func(t, _ float64) float64 { return 2 * depth * (t - 1) }
		states, _, err := solve(t.Context(), scalar(func(t, y float64) float64 { return rate(t, y) * y }, rate),
			1e-10, []float64{1}, 1, 2)
		require.NoError(t, err)
		assert.InEpsilonSlice(t, []float64{math.Exp(-depth), 1}, []float64{states[0][0], states[1][0]}, 1e-5, depth)
	}
}

func TestAStateThatFadesIntoRoundingIsNotFollowed(t *testing.T) {
	cancelling := scalar(func(_, y float64) float64 { return 1 - math.Exp(y) }, constant(-1))
	states, calls, err := solve(t.Context(), cancelling, 1e-10, []float64{1}, 1000)
	require.NoError(t, err)
	assert.InDelta(t, 0, states[0][0], 1e-14)
	assert.Less(t, calls, 5000)
}

func TestAStateThatFadesIntoRoundingLeavesTheOthersTheirDigits(t *testing.T) {
	for _, speed := range []float64{50, 100, 300, 1000} {
		system := System{Cost: 10, Rate: func(t float64, y, rate []float64) {
			rate[0], rate[1] = speed*(1-math.Exp(y[0])+1e-16*math.Sin(1e9*t)), 200*(t-1)*y[1]
		}, Jacobian: func(t float64, y, jacobian []float64) error {
			copy(jacobian, []float64{-speed * math.Exp(y[0]), 0, 0, 200 * (t - 1)})
			return nil
		}}
		states, _, err := solve(t.Context(), system, 1e-10, []float64{1, 1}, 2)
		require.NoError(t, err)
		assert.InEpsilon(t, 1, states[0][1], 1e-5, speed)
	}
}

func TestManyStatesThatFadeIntoRoundingDoNotHoldStepsShort(t *testing.T) {
	system := System{Cost: 1000, Rate: func(_ float64, y, rate []float64) {
		for i := range y {
			rate[i] = 1 - math.Exp((1+float64(i)/300)*y[i])
		}
	}}
	_, calls, err := solve(t.Context(), system, 1e-10, slices.Repeat([]float64{1}, 300), 50)
	require.NoError(t, err)
	assert.Less(t, calls, 50_000)
}

func TestTheErrorFollowsTheToleranceAtEveryScale(t *testing.T) {
	for _, tolerance := range []float64{1e-4, 1e-8, 1e-12} {
		for _, size := range []float64{1e-30, 1, 1e30} {
			for _, unit := range []float64{1e-12, 1, 1e12} {
				logistic := scalar(func(_, y float64) float64 { return y * (1 - y/size) / unit },
					func(_, y float64) float64 { return (1 - 2*y/size) / unit })
				times := []float64{9 * unit, -2 * unit, 0, 3 * unit, 9 * unit}
				states, _, err := solve(t.Context(), logistic, tolerance, []float64{size / 100}, times...)
				require.NoError(t, err)
				for i, time := range times {
					assert.InEpsilon(t, size/(1+99*math.Exp(-time/unit)), states[i][0], tolerance)
				}
			}
		}
	}
}

func TestTheTableauMeetsItsConditionsOfOrder(t *testing.T) {
	for i, row := range weights {
		assert.InDelta(t, nodes[i], floats.Sum(row), 1e-13)
	}
	for power := range 8 {
		var exact, fifth, third float64
		for j, weight := range weights[stages] {
			c := math.Pow(nodes[j], float64(power))
			exact, fifth, third = exact+weight*c, fifth+missOf5[j]*c, third+missOf3[j]*c
		}
		assert.InDelta(t, 1/float64(power+1), exact, 1e-14)
		assert.Equal(t, power < 5, math.Abs(fifth) < 1e-14)
		assert.Equal(t, power < 3, math.Abs(third) < 1e-14)
	}
}

func TestAStartOfAllZerosHasNoScale(t *testing.T) {
	for _, size := range []float64{1e-40, 1, 1e40} {
		rate := func(t, _ float64) float64 { return size * math.Pow(t, 9) * math.Cos(math.Pow(t, 10)) }
		power := scalar(rate, constant(0))
		states, _, err := solve(t.Context(), power, 1e-8, []float64{0}, 1.2)
		require.NoError(t, err)
		assert.InEpsilon(t, size*math.Sin(math.Pow(1.2, 10))/10, states[0][0], 1e-7)
	}
}

func TestStiffnessCostsNoMoreSteps(t *testing.T) {
	for _, stiffness := range []float64{1e4, 1e8, 1e12} { // Prothero and Robinson's problem
		rate := func(t, y float64) float64 { return math.Cos(t) - stiffness*(y-2-math.Sin(t)) }
		s := scalar(rate, constant(-stiffness))
		states, calls, err := solve(t.Context(), s, 1e-8, []float64{5}, 10)
		require.NoError(t, err)
		assert.InEpsilon(t, 2+math.Sin(10), states[0][0], 1e-8)
		assert.Less(t, calls, 20_000, stiffness)
	}
}

// The reference is that of the test set of Mazzia and Magherini, University of Bari, for its problem VDPOL.
func TestVanDerPolsRelaxations(t *testing.T) {
	const mu = 1e6
	s := System{
		Rate: func(_ float64, y, out []float64) { out[0], out[1] = y[1], mu*((1-y[0]*y[0])*y[1]-y[0]) },
		Jacobian: func(_ float64, y, out []float64) error {
			copy(out, []float64{0, 1, -mu * (2*y[0]*y[1] + 1), mu * (1 - y[0]*y[0])})
			return nil
		},
	}
	states, calls, err := solve(t.Context(), s, 1e-8, []float64{2, 0}, 2)
	require.NoError(t, err)
	assert.InEpsilonSlice(t, []float64{1.706167732170483, -0.8928097010247975}, states[0], 1e-7)
	assert.Less(t, calls, 50_000)
}

func TestASmallStateIsNotLostInTheRoundingOfALargeOne(t *testing.T) {
	s := System{ // an epidemic whose sick multiply, long after all have been infected
		Rate: func(_ float64, y, out []float64) { out[0], out[1] = -y[0]*y[1], y[0]*y[1]+3*y[1] },
		Jacobian: func(_ float64, y, out []float64) error {
			copy(out, []float64{-y[1], -y[0], y[1], y[0] + 3})
			return nil
		},
	}
	states, calls, err := solve(t.Context(), s, 1e-8, []float64{1, 1}, 13, 14)
	require.NoError(t, err)
	assert.InEpsilon(t, math.Exp(3), states[1][1]/states[0][1], 1e-8)
	assert.Less(t, calls, 30_000) // half of which follow the healthy down to the least float64
}

func TestStepsStopWhereARateJumps(t *testing.T) {
	const on, off = 5, 5 + 1e-6
	pulse := scalar(func(t, _ float64) float64 {
		if on <= t && t < off {
			return 1
		}
		return 0
	}, constant(0))
	pulse.Horizon = func(t, _ float64) float64 {
		for _, jump := range []float64{on, off} {
			if t < jump {
				return jump - t
			}
		}
		return math.Inf(1)
	}
	states, _, err := solve(t.Context(), pulse, 1e-8, []float64{0}, on, 1000)
	require.NoError(t, err)
	assert.Zero(t, states[0][0])
	assert.InEpsilon(t, off-on, states[1][0], 1e-8)
}

func TestASolutionThatEndsSaysWhen(t *testing.T) {
	for name, c := range map[string]struct {
		rate  func(t, y float64) float64
		cause error
	}{
		"blows up":      {func(_, y float64) float64 { return y * y }, errSingular},
		"meets a pole":  {func(_, y float64) float64 { return -0.5 / y }, errSingular},
		"leaves domain": {func(t, _ float64) float64 { return math.Sqrt(1 - t) }, errSingular},
		"chatters":      {func(_, y float64) float64 { return -math.Copysign(1, y) }, errTooLong},
	} {
		_, _, err := solve(t.Context(), scalar(c.rate, constant(0)), 1e-8, []float64{1}, 2)
		var failure *Error
		require.ErrorAs(t, err, &failure, name)
		require.ErrorIs(t, err, c.cause, name)
		assert.Equal(t, "1", fmt.Sprintf("%.5g", failure.Time), name)
	}
}

func TestSolvingStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, calls, err := solve(ctx, scalar(func(t, _ float64) float64 { return math.Sin(t) }, constant(0)), 1e-8,
		[]float64{1}, 1e9)
	require.ErrorIs(t, err, context.Canceled)
	assert.Less(t, calls, 100)
}
