package optim_test

import (
	"cmp"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"gdsh/autodiff"
	"gdsh/internal/ir/graph"
	"gdsh/internal/solve/problem"
	"gdsh/internal/testkit/formulatest"
	"gdsh/optim"
)

// A narrow valley may have lower points at some distance, but only a point that is no minimum has them at every one.
func TestNothingNearAConvergedPointIsLower(t *testing.T) {
	const formulas = 200
	converged := 0
	for seed := range uint64(formulas) {
		functions := formulatest.Common()
		if seed%3 == 0 {
			functions = append(functions, formulatest.Kinked()...)
		}
		g := formulatest.New(seed, 2+int(seed%2), functions...)
		formula := g.Formula(3)
		f := g.Function(formula)
		options := optim.MinimizeOptions{FromRanges: []optim.Range{{Lo: -2, Hi: 2}}, Seed: seed, MaxSteps: 500}
		if seed%5 < 2 {
			options.Over = []optim.Range{{Lo: -3, Hi: 3}}
		}
		run, err := optim.Minimize(t.Context(), (*autodiff.Func)(f), options)
		if err != nil || !run.Converged() {
			continue
		}
		converged++
		o := problem.New(t.Context(), f)
		box, _ := problem.NewBox(f, options.Over)
		hasLower := func(radius float64) bool {
			for range 200 {
				x := slices.Clone(run.At)
				for i := range x {
					x[i] += radius * g.NormFloat64() * cmp.Or(math.Abs(x[i]), 1e-3)
				}
				box.Clamp(x)
				if o.Value(x) < run.Value-1e-12*max(1, math.Abs(run.Value)) {
					return true
				}
			}
			return false
		}
		assert.False(t, hasLower(1e-3) && hasLower(1e-5) && hasLower(1e-7), "seed %d: %v at %v", seed, formula, run.At)
	}
	assert.Greater(t, converged, formulas/4)
}

func TestNoFeasiblePointNearAConvergedOneIsLower(t *testing.T) {
	const formulas = 400
	converged := 0
	for seed := range uint64(formulas) {
		functions := formulatest.Common()
		if seed%3 == 0 {
			functions = append(functions, formulatest.Kinked()...)
		}
		g := formulatest.New(seed, 2+int(seed%2), functions...)
		formula, limited := g.Formula(3), g.Formula(2)
		f, c := g.Function(formula), g.Function(limited)
		options := optim.MinimizeOptions{
			FromRanges: []optim.Range{{Lo: -2, Hi: 2}}, Over: []optim.Range{{Lo: -3, Hi: 3}}, Seed: seed, MaxSteps: 200,
			SubjectTo: []*autodiff.Func{(*autodiff.Func)(c.WithBody(graph.LessEq(c.Body(), graph.Half)))},
		}
		run, err := optim.Minimize(t.Context(), (*autodiff.Func)(f), options)
		if err != nil || !run.Converged() {
			continue
		}
		converged++
		objective, constraint := problem.New(t.Context(), f), problem.New(t.Context(), c)
		assert.LessOrEqual(t, constraint.Value(run.At), 0.5+1e-8, "seed %d: %v at %v", seed, limited, run.At)
		hasLower := func(radius float64) bool {
			for range 200 {
				x := slices.Clone(run.At)
				for i := range x {
					x[i] = min(max(x[i]+radius*g.NormFloat64(), -3), 3)
				}
				if constraint.Value(x) <= 0.5 && objective.Value(x) < run.Value-1e-11*max(1, math.Abs(run.Value)) {
					return true
				}
			}
			return false
		}
		assert.False(t, hasLower(1e-3) && hasLower(1e-5),
			"seed %d: %v with %v <= 0.5 at %v", seed, formula, limited, run.At)
	}
	assert.Greater(t, converged, formulas/4)
}
