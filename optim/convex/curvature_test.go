package convex_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gdsh/autodiff"
	"gdsh/internal/linalg/dense"
	"gdsh/internal/solve/problem"
	"gdsh/internal/verify/probe"
	"gdsh/optim"
	"gdsh/optim/convex"
)

func TestCurvatureOfKnownFunctions(t *testing.T) {
	inf := math.Inf(1)
	for line, want := range map[string][2]float64{
		"(w - 0.5)^2 + sin(4*w)":                  {-14, 18},
		"2*x^2 + 2*x*y + 2*y^2":                   {2, 6},
		"1e-9*x^4 | -1e3..2e3":                    {0, 0.048},
		"1/(1 + x^2)":                             {-2, 0.5},
		"log(exp(x) + exp(y))":                    {0, 0.5},
		"where(abs(x) <= 1, x^2/2, abs(x) - 1/2)": {0, 1},
		"abs(x) + x^2":                            {2, inf},
		"x^2 - abs(x)":                            {-inf, 2},
		"abs(x*y) + x^2 | 1..2":                   {1 - math.Sqrt2, 1 + math.Sqrt2},
		"floor(x)":                                {-inf, inf},

		"X = [[1, 1], [1, -1]]; f(w[2]) = sum(log(1 + exp(X@w))) + sum(w^2)": {2, 2.5},
	} {
		f, over := read(t, line)
		b, err := convex.Curvature(t.Context(), f, convex.CurvatureOptions{ExactOver: over})
		require.NoError(t, err)
		assert.True(t, b.Least <= want[0] && b.Least >= want[0]-0.01*math.Abs(want[0]), "%s: %+v", line, b)
		assert.True(t, b.Greatest >= want[1] && b.Greatest <= want[1]+0.01*math.Abs(want[1]), "%s: %+v", line, b)
	}
}

func TestNoEigenvalueLeavesItsBounds(t *testing.T) {
	random, bounded := rand.New(rand.NewPCG(7, 7)), 0
	for seed := range *formulas / 8 {
		tr := newTrial(seed)
		for i, side := range tr.over {
			tr.over[i] = optim.Range{Lo: max(side.Lo, min(-3, side.Hi-1)), Hi: min(side.Hi, max(3, side.Lo+1))}
		}
		b, err := convex.Curvature(t.Context(), (*autodiff.Func)(tr.f), convex.CurvatureOptions{Over: tr.over})
		if err != nil || math.IsInf(b.Least, 0) && math.IsInf(b.Greatest, 0) {
			continue
		}
		bounded++
		objective, x := problem.New(t.Context(), tr.f), make([]float64, tr.f.Len())
		for range 50 {
			for i, side := range tr.over {
				x[i] = probe.Between(random, side.Lo, side.Hi)
			}
			if math.IsNaN(objective.Value(x)) || slices.ContainsFunc(tr.over, isFixed) {
				continue
			}
			for _, value := range dense.Eigenvalues(t.Context(), dense.Square(objective.Hessian(x), len(x))) {
				slack := 1e-6 * (1 + math.Abs(value))
				require.True(t, b.Least-slack <= value && value <= b.Greatest+slack, "%s at %v: %+v", tr.name, x, b)
			}
		}
	}
	assert.Greater(t, bounded, *formulas/32)
}

func isFixed(r optim.Range) bool { return r.Lo == r.Hi }
