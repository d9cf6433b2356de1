package optim_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gdsh/internal/ir/graph"
	"gdsh/internal/solve/bounds"
	"gdsh/internal/solve/diagnose"
	"gdsh/internal/solve/local"
	"gdsh/internal/solve/problem"
	"gdsh/internal/testkit/problems"
)

func TestMoreGarbowHillstrom(t *testing.T) {
	for _, p := range problems.MGH() {
		run := minimum(t, p.Script, startAt(p.Start...))
		assert.True(t, p.IsSolvedBy(run.Value), "%s: %g, %s", p.Name, run.Value, run.Message)
		assert.True(t, run.Converged(), "%s: %s", p.Name, run.Message)
	}
}

// Restarts could hide a broken method, so the first search must do by itself wherever the start is not hopeless.
func TestMoreGarbowHillstromWithoutRestarts(t *testing.T) {
	var lost []string
	for _, p := range problems.MGH() {
		o := problem.New(t.Context(), (*graph.Function)(formula(t, p.Script)))
		solver, err := local.New(t.Context(), o, bounds.Everywhere(o.Len()), nil, local.Automatic)
		require.NoError(t, err)
		r, err := solver.Solve(t.Context(), local.Attempt{
			From: p.Start, MaxSteps: 5000, Observe: func([]float64, float64, []float64) {},
		})
		require.NoError(t, err)
		if r.Outcome == diagnose.Minimum {
			assert.True(t, p.IsSolvedBy(r.Value), "%s: %g", p.Name, r.Value)
			continue
		}
		assert.False(t, strings.HasSuffix(p.Name, " x1"), p.Name)
		lost = append(lost, p.Name)
	}
	assert.LessOrEqual(t, len(lost), 5, lost)
}
