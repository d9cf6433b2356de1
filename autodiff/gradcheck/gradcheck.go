// Package gradcheck says whether a claim is the gradient of a function, and if not, what slip was made.
//
// A claim is right if it equals the gradient wherever the function is differentiable in the domain.
// A claim that is a formula is first compared by exact algebra. What that leaves open is compared at
// points of many scales, on both sides of each kink and at the centre of each narrow feature, in
// arithmetic that bounds its own error: rounding raises no alarm, and a tiny term is not missed.
// Symbolic sizes are given different values, so that a lost transpose cannot hide.
//
// Use [Check] or [CheckEach] for formulas, and [CheckFunc] for a gradient written in Go.
package gradcheck

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"gdsh/autodiff"
	g "gdsh/internal/ir/graph"
	"gdsh/optim"
)

// Options narrow a check. The zero value checks everywhere.
type Options struct {
	// Over bounds the parameters: one range for all, one for each parameter, or one for each entry of a point.
	// An end is the shortest decimal of its float64.
	Over []optim.Range
	// ExactOver takes the place of Over where an end is no decimal, such as pi/2.
	ExactOver []optim.ExactRange
	// Assume has comparisons on the parameters or other unknowns. The claim only has to be right where they hold.
	Assume []*autodiff.Func
}

// Check judges a claim for the whole gradient of f: the derivative if f
// has one parameter, and otherwise a vector in the order of the parameters.
func Check(ctx context.Context, f, claim *autodiff.Func, options Options) (*Report, error) {
	if f == nil || claim == nil {
		return nil, errors.New("check needs a function and a claim")
	}
	claims, err := splitClaim((*g.Function)(f).Params(), (*g.Function)(claim))
	if err != nil {
		return nil, err
	}
	return CheckEach(ctx, f, claims, options)
}

// CheckEach judges claims for the derivatives of f by the parameters they are listed under.
// The other parameters are reported as unchecked.
func CheckEach(
	ctx context.Context, f *autodiff.Func, claims map[string]*autodiff.Func, options Options,
) (*Report, error) {
	p, err := newProblem(ctx, (*g.Function)(f), options)
	if err != nil {
		return nil, err
	}
	if len(claims) == 0 {
		return nil, errors.New("the claim is empty; give the derivative by at least one variable")
	}
	for _, name := range slices.Sorted(maps.Keys(claims)) {
		if err := p.addClaim(name, (*g.Function)(claims[name])); err != nil {
			return nil, err
		}
	}
	return p.check()
}

// CheckFunc judges Go code that writes the gradient of f at x into grad, which starts as zeros.
// Both list the entries of the parameters in order, matrices by rows, so the sizes must be known.
//
// Code can only be sampled, and is allowed the rounding of float64: it is never proved right,
// and an error under about 1e-13 of the gradient goes unseen.
func CheckFunc(
	ctx context.Context, f *autodiff.Func, gradient func(grad, x []float64), options Options,
) (*Report, error) {
	p, err := newProblem(ctx, (*g.Function)(f), options)
	switch {
	case err != nil:
		return nil, err
	case gradient == nil:
		return nil, errors.New("check needs a function and a claim")
	case len(p.sizes) > 0:
		return nil, fmt.Errorf("the size %s has no value, and Go code needs one; declare it as a number", p.sizes[0])
	case len(p.parts) < len(p.f.Params()):
		return nil, fmt.Errorf("the function also depends on %s, which has no value", p.f.Params()[len(p.parts)].Name)
	}
	p.code = gradient
	return p.check()
}
