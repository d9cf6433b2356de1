package global

import (
	"context"
	"math"
	"slices"

	"gdsh/internal/bound"
	"gdsh/internal/derive"
	"gdsh/internal/graph"
)

// Second derivatives are used for up to so many variables, and up to so many times the function's cost in all.
const (
	maxCurvedVariables = 64
	maxCurvatureCost   = 2_000_000
)

// model holds the tapes of one part.
type model struct {
	value     tape // f
	slope     tape // f, then its gradient
	curvature tape // the lower triangle of the Hessian by rows; absent if that is too large
	minorant  tape // a function under f that is easier to bound far out; absent if there is no need
}

type tape struct {
	*bound.Tape
	cost int64
}

func newModel(ctx context.Context, p part) (*model, error) {
	vars, body := p.f.Params(), p.f.Body()
	gradient, err := derive.Gradient(ctx, body, vars)
	if err != nil {
		return nil, err
	}
	compile := func(guards []graph.Guard, outputs ...*graph.Node) tape {
		if err != nil || len(outputs) == 0 {
			return tape{}
		}
		var t *bound.Tape
		if t, err = bound.Compile(vars, outputs, guards); err != nil {
			return tape{}
		}
		err = ctx.Err()
		return tape{t, int64(t.Cost())}
	}
	m := &model{
		value:    compile(p.f.Guards(), body),
		slope:    compile(p.f.Guards(), slices.Concat([]*graph.Node{body}, gradient)...),
		minorant: compile(nil, minorant(p)...),
	}
	if n := len(vars); err == nil && n <= maxCurvedVariables && m.slope.cost*int64(n) <= maxCurvatureCost {
		var hessian []*graph.Node
		hessian, err = lowerHessian(ctx, gradient, vars)
		m.curvature = compile(nil, hessian...)
	}
	return m, err
}

func lowerHessian(ctx context.Context, gradient, vars []*graph.Node) ([]*graph.Node, error) {
	var entries []*graph.Node
	for i, slope := range gradient {
		row, err := derive.Gradient(ctx, slope, vars[:i+1])
		if err != nil {
			return nil, err
		}
		entries = append(entries, row...)
	}
	return entries, nil
}

// triangle returns the position of entry (i, j) of a symmetric matrix in its lower triangle.
func triangle(i, j int) int { return max(i, j)*(max(i, j)+1)/2 + min(i, j) }

var inf = math.Inf(1)
