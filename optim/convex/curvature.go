package convex

import (
	"context"
	"errors"
	"fmt"
	"math"

	"gdsh/autodiff"
	"gdsh/internal/ir/graph"
	"gdsh/internal/solve/problem"
	"gdsh/internal/verify/curvature"
	"gdsh/optim"
)

// CurvatureOptions say where [Curvature] looks, as in [Options]. The zero value is the whole domain.
type CurvatureOptions struct {
	Over      []optim.Range
	ExactOver []optim.ExactRange
}

// Bounds are proved bounds on the eigenvalues of a function's Hessian. A kink or a jump counts as infinite curvature.
type Bounds struct {
	Least, Greatest float64 // infinite where no bound was found
	// LeastSeen and GreatestSeen are eigenvalues found at points. The best bounds lie between them and the proved ones.
	LeastSeen, GreatestSeen float64
	// Tight is set if both bounds are known to be within 1% of the best.
	Tight bool
}

// SafeLR returns 2/Greatest. A step of gradient descent with a smaller rate lowers the function, as long as it stays
// in the range. It is 0 if the curvature has no bound, and +Inf if it is never positive.
func (b *Bounds) SafeLR() float64 { return 2 / math.Max(b.Greatest, 0) }

// Curvature bounds the eigenvalues of the Hessian of f. It returns the context's error if that is cancelled first.
func Curvature(ctx context.Context, f *autodiff.Func, options CurvatureOptions) (*Bounds, error) {
	fn := (*graph.Function)(f)
	if err := problem.Check(ctx, fn); err != nil {
		return nil, err
	}
	if fn.Body().IsCondition() {
		return nil, errors.New("a comparison is a set, and has no curvature")
	}
	if fn.Len() > curvature.LargestSpectrum {
		return nil, fmt.Errorf("%d variables are too many: the limit is %d", fn.Len(), curvature.LargestSpectrum)
	}
	p, err := newQuestion(ctx, fn, curvature.Convex, Options{Over: options.Over, ExactOver: options.ExactOver})
	if err != nil {
		return nil, err
	}
	least, greatest := p.question.Spectrum(ctx)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return &Bounds{
		Least: least.Lo + 0, LeastSeen: least.Hi, GreatestSeen: greatest.Lo, Greatest: greatest.Hi + 0,
		Tight: curvature.IsTight(least, greatest),
	}, nil
}
