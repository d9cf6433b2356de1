package global

import (
	"context"
	"math"
	"slices"

	"gdsh/internal/ir/graph"
	"gdsh/internal/sym/derive"
	"gdsh/internal/verify/branch"
	"gdsh/internal/verify/enclose"
)

// Second derivatives are used for up to so many variables, if they cost no more than about this.
const (
	maxCurvedVariables = 64
	maxCurvatureCost   = 2_000_000
)

// model holds the tapes of one part.
type model struct {
	value      tape // f
	firstOrder tape // f, then its gradient
	hessian    tape // the lower triangle of the Hessian by rows; absent if that is too large
	minorant   tape // a function under f that is easier to bound far out; absent if there is no need

	*constrainedModel // nil if there are no constraints
}

type tape struct {
	*enclose.Tape
	cost int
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
		var t *enclose.Tape
		t, err = enclose.Compile(vars, outputs, guards)
		if err != nil {
			return tape{}
		}
		err = ctx.Err()
		return tape{t, t.Cost()}
	}
	m := &model{
		value:      compile(p.f.Guards(), body),
		firstOrder: compile(p.f.Guards(), slices.Concat([]*graph.Node{body}, branch.Unrounded(gradient))...),
		minorant:   compile(nil, branch.Unrounded(minorant(ctx, p))...),
	}
	if n := len(vars); err == nil && n <= maxCurvedVariables && m.firstOrder.cost*n <= maxCurvatureCost {
		var hessian []*graph.Node
		hessian, err = lowerHessian(ctx, gradient, vars)
		m.hessian = compile(nil, branch.Unrounded(hessian)...)
	}
	if err == nil && len(p.constraints) > 0 {
		m.constrainedModel, err = newConstrainedModel(ctx, p, m.value)
	}
	return m, err
}

func lowerHessian(ctx context.Context, gradient, vars []*graph.Node) ([]*graph.Node, error) {
	var entries []*graph.Node
	for i, partial := range gradient {
		row, err := derive.Gradient(ctx, partial, vars[:i+1])
		if err != nil {
			return nil, err
		}
		entries = append(entries, row...)
	}
	return entries, nil
}

var inf = math.Inf(1)
