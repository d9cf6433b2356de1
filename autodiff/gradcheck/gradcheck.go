// Package gradcheck says whether a claim is the gradient of a function, and if not, what slip was made.
//
// A claim is right if it equals the gradient wherever the function is differentiable in the domain.
// A claim that is a formula is first compared by exact algebra. What that leaves open is compared at
// points of many scales, on both sides of each kink and at the centre of each narrow feature, in
// arithmetic that bounds its own error: rounding raises no alarm, and a tiny term is not missed.
// Symbolic sizes are given different values, so that a lost transpose cannot hide.
//
// Use [Check] or [CheckEach] for formulas, [CheckFunc] for a gradient written in Go, and [CheckAt]
// for numbers that any code computed.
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
	// Upstream makes the claim a backward pass: the gradient of sum(Upstream*f), with Upstream held fixed.
	// Without it, the claim for a function whose value is an array is the Jacobian.
	Upstream *autodiff.Func
	// Names has formulas that the report may call by name, such as "xh" for (x - mean(x))/std(x).
	Names map[string]*autodiff.Func
	// Tol is how far code or numbers may be from the derivative, as a part of its largest entry at each point.
	// If it is 0, their precision is judged from them: float64, float32, or so many printed digits.
	Tol float64
}

// Check judges a claim for the whole gradient of f: the derivative if f has one parameter, and otherwise
// a vector in the order of the parameters, or for a Jacobian a matrix with its columns in that order.
func Check(ctx context.Context, f, claim *autodiff.Func, options Options) (*Report, error) {
	p, err := newExercise(ctx, (*g.Function)(f), options)
	if err != nil {
		return nil, err
	}
	if claim == nil {
		return nil, errNoClaim
	}
	claims, err := p.splitClaim((*g.Function)(claim))
	if err != nil {
		return nil, err
	}
	return p.checkFormulas(claims)
}

// CheckEach judges claims for the derivatives of f by the parameters they are listed under.
// The other parameters are reported as unchecked.
func CheckEach(
	ctx context.Context, f *autodiff.Func, claims map[string]*autodiff.Func, options Options,
) (*Report, error) {
	p, err := newExercise(ctx, (*g.Function)(f), options)
	if err != nil {
		return nil, err
	}
	return p.checkFormulas(claims)
}

var (
	errNoClaim = errors.New("check needs a function and a claim")
	errEmpty   = errors.New("the claim is empty; give the derivative by at least one variable")
)

func (p *exercise) checkFormulas(claims map[string]*autodiff.Func) (*Report, error) {
	switch {
	case len(claims) == 0:
		return nil, errEmpty
	case p.tol > 0:
		return nil, errors.New("tol is for numbers and code; a formula is compared exactly")
	}
	for _, name := range slices.Sorted(maps.Keys(claims)) {
		if err := p.addClaim(name, (*g.Function)(claims[name])); err != nil {
			return nil, err
		}
	}
	return p.check()
}

// CheckAt judges numbers that other code computed: the derivatives of f, under the names of its parameters, where
// its unknowns have the values in at. For several points, a value has one more axis, with a row for each.
//
// The numbers are allowed the rounding that they show (see [Options].Tol), and are never proved right.
func CheckAt(ctx context.Context, f *autodiff.Func, at, claims []Value, options Options) (*Report, error) {
	at, err := supplyUpstream(ctx, (*g.Function)(f), at, &options)
	if err != nil {
		return nil, err
	}
	p, err := newExercise(ctx, (*g.Function)(f), options)
	switch {
	case err != nil:
		return nil, err
	case len(claims) == 0:
		return nil, errEmpty
	case len(p.over) > 0:
		return nil, errors.New("at gives the points, so over has nothing to narrow")
	}
	if err := p.setPoints(at); err != nil {
		return nil, err
	}
	for _, claim := range claims {
		if err := p.addNumbers(claim); err != nil {
			return nil, err
		}
	}
	return p.check()
}

// CheckFunc judges Go code that writes the gradient of f at x into grad, which starts as zeros.
// Both list the entries of the parameters in order, matrices by rows, so the sizes must be known.
// A Jacobian is written by rows too.
//
// Code can only be sampled, and is allowed the rounding that its results show (see [Options].Tol): it is never
// proved right. An error under about 1e-9 of the gradient earns a remark, and one under 1e-13 goes unseen.
func CheckFunc(
	ctx context.Context, f *autodiff.Func, gradient func(grad, x []float64), options Options,
) (*Report, error) {
	p, err := newExercise(ctx, (*g.Function)(f), options)
	switch {
	case err != nil:
		return nil, err
	case gradient == nil:
		return nil, errNoClaim
	case len(p.sizes) > 0:
		return nil, fmt.Errorf("the size %s has no value, and Go code needs one; declare it as a number", p.sizes[0])
	case len(p.parts) < len(p.f.Params()):
		return nil, fmt.Errorf("the function also depends on %s, which has no value", p.f.Params()[len(p.parts)].Name)
	}
	p.code = gradient
	for _, pt := range p.parts {
		if pt.shape, err = p.derivativeShape(pt.variable); err != nil {
			return nil, err
		}
	}
	return p.check()
}
