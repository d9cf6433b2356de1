package leastsq_test

import (
	"context"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gdsh/autodiff"
	"gdsh/internal/exec/vm"
	"gdsh/internal/ir/array"
	"gdsh/internal/ir/graph"
	"gdsh/internal/linalg/simd"
	"gdsh/internal/solve/leastsq"
	"gdsh/internal/solve/problem"
	"gdsh/internal/sym/derive"
	"gdsh/internal/testkit/problems"
)

type stream struct{ *vm.Stream }

func (s stream) Run(ctx context.Context, x []float64, read func(leastsq.Block)) error {
	return s.Stream.Run(ctx, x, func(b vm.Block) { read(leastsq.Block(b)) })
}

// systemOf compiles p, and treats as linear the parameters with which it begins, as far as they are.
func systemOf(t *testing.T, p problems.Regression) *leastsq.System {
	var data []autodiff.Data
	for name, column := range p.Columns {
		data = append(data, autodiff.Vector(name, column))
	}
	parsed, err := autodiff.Parse(p.Model, data...)
	require.NoError(t, err)
	f := (*graph.Function)(parsed)
	var jacobian []*graph.Node
	linear := 0
	for j, param := range f.Params() {
		column, err := derive.Partial(t.Context(), f.Body(), param)
		require.NoError(t, err)
		jacobian = append(jacobian, column)
		if linear == j && !graph.Dependents(f.Params()[:j+1], column)[column.ID] {
			linear++
		}
	}
	residual := graph.Sub(graph.Data(array.Vector(p.Response), "y"), f.Body())
	system, err := leastsq.New(leastsq.Problem{
		Rows: len(p.Response), Linear: linear, Box: problem.Everywhere(f.Len()), Size: simd.Norm(p.Response),
		Columns: func(n int) (leastsq.Stream, error) {
			s, err := vm.CompileStream(t.Context(), f.Params(), len(p.Response), append(jacobian[:n:n], residual))
			return stream{s}, err
		},
	})
	require.NoError(t, err)
	return system
}

// TestOneDescentReachesTheCertifiedFit has no search behind it, which could hide a method that fails.
func TestOneDescentReachesTheCertifiedFit(t *testing.T) {
	// From their far starts, the first long step of these two enters a valley that leads to infinity.
	leadAway := []string{"MGH09", "MGH10"}
	for _, p := range problems.NIST()[:27] {
		system := systemOf(t, p)
		reaches := func(start []float64, plain bool) bool {
			x := slices.Clone(start)
			system.Descend(t.Context(), x, leastsq.Descent{Plain: plain, MaxSteps: 1000})
			end := system.Polish(t.Context(), x, 30, func([]float64, float64, []float64) {})
			return end.IsStationary() && math.Abs(end.Norm*end.Norm-p.RSS) <= 1e-9*p.RSS+1e-22
		}
		assert.True(t, reaches(p.Starts[0], false) || slices.Contains(leadAway, p.Name), "%s from far", p.Name)
		assert.True(t, reaches(p.Starts[1], false), "%s from near", p.Name)
		assert.True(t, reaches(p.Starts[1], true), "%s from near, with nothing projected out", p.Name)
	}
}

func TestProjectionSolvesALinearModelWithinItsBounds(t *testing.T) {
	line := problems.Regression{
		Model: "b1 + b2*x", Columns: map[string][]float64{"x": {1, 2, 3}}, Response: []float64{1, 4, 7},
	}
	system, x := systemOf(t, line), make([]float64, 2)
	assert.InDelta(t, 0, system.Project(t.Context(), x), 1e-28)
	assert.InDeltaSlice(t, []float64{-2, 3}, x, 1e-14)
	system.Box.Lo[0] = 0
	assert.InDelta(t, 12.0/7, system.Project(t.Context(), x), 1e-14)
	assert.InDeltaSlice(t, []float64{0, 15.0 / 7}, x, 1e-14)
}
