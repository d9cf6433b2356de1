// Package convex decides whether a function is convex: with a proof if it is, and a counterexample if it is not.
//
// A function counts as +Inf where it is undefined, so its domain must be convex too. The verdict [Convex] rests
// on composition rules, exact tests of quadratic forms, or a Hessian shown semidefinite on the whole domain. The
// verdict [NotConvex] rests on a chord that the function rises above, confirmed with rigorous error bounds.
// Everything else is [Undecided].
//
// Sizes may be symbolic, and the function may use unknowns that are not its parameters. A proof then holds
// whatever they are, and a counterexample is for one choice of them.
//
// [CheckConcave] is the mirror of [Check], and [Curvature] bounds the eigenvalues of the Hessian.
package convex

import (
	"context"
	"errors"
	"fmt"

	"gdsh/autodiff"
	"gdsh/internal/ir/graph"
	"gdsh/internal/solve/problem"
	"gdsh/internal/verify/curvature"
	"gdsh/optim"
)

// Method says what Check looks for.
type Method string

// The methods.
const (
	Auto   Method = "auto"   // a proof and a counterexample
	Sample Method = "sample" // only a counterexample, among random chords and probes of the curvature
)

// DefaultSamples is how many random chords are tried, unless Options.Samples says otherwise.
// Under Auto, a function that takes long to compute gets fewer.
const DefaultSamples = 10_000

// Options adjust Check. The zero value looks at all points where the function is defined.
type Options struct {
	// Over bounds the variables: one range for all entries, or one for each. If a size is symbolic, it has one
	// for all or one for each parameter. An end is the shortest decimal of its float64.
	Over []optim.Range
	// ExactOver takes the place of Over where an end is no decimal, such as pi/2.
	ExactOver []optim.ExactRange
	// Assume has comparisons on the parameters or other unknowns. The function counts as undefined where one fails.
	Assume  []*autodiff.Func
	Method  Method // Auto if empty
	Samples int
	Seed    uint64
}

// Verdict is the answer to whether a function is convex, or concave.
type Verdict string

// The verdicts.
const (
	Convex     Verdict = "convex"
	NotConvex  Verdict = "not convex"
	Concave    Verdict = "concave"
	NotConcave Verdict = "not concave"
	Undecided  Verdict = "undecided"
)

// Result is a verdict with its grounds.
type Result struct {
	Verdict Verdict
	Strict  bool // the verdict is proved strictly too
	// Convex and Concave say what is proved. The one that was not asked is looked for once the function is refuted,
	// and is also set if it is affine by its form.
	Convex, Concave bool
	Set             bool   // the function is a comparison, and the verdict is on the set where it holds
	Reason          string // the proof in a line or two, what the witness shows, or what was tried
	Chords          int    // how many random chords were tried

	Witness *Witness // with the verdict NotConvex or NotConcave
	// Stretches are ranges on each of which a function of one variable, though refuted, is proved as asked.
	// MoreStretches is set if there seem to be others, further from 0 or not proved.
	Stretches     []optim.Range
	MoreStretches bool

	askedConcave bool
}

// Witness is a chord that a function rises above: at T*A + (1-T)*B it is Gap more than T*f(A) + (1-T)*f(B).
// Against concavity it is Gap less.
// The entries of A and B stand for their shortest decimals. Gap is +Inf if the function is undefined in between.
type Witness struct {
	A, B   []float64
	T, Gap float64
	// Func is the function that the points are for: the one checked, with any symbolic sizes and further
	// unknowns given the values that Choice lists, as in "n = 3, a = -1".
	Func   *autodiff.Func
	Choice string
}

// Check decides whether f is convex, or if it is a comparison, whether the set where it holds is.
// It returns the context's error if that is cancelled first.
func Check(ctx context.Context, f *autodiff.Func, options Options) (*Result, error) {
	return check(ctx, (*graph.Function)(f), curvature.Convex, options)
}

// CheckConcave decides whether f is concave, counting it as -Inf where it is undefined.
func CheckConcave(ctx context.Context, f *autodiff.Func, options Options) (*Result, error) {
	return check(ctx, (*graph.Function)(f), curvature.Concave, options)
}

func check(ctx context.Context, f *graph.Function, want curvature.Sign, options Options) (*Result, error) {
	if options.Method != "" && options.Method != Auto && options.Method != Sample {
		return nil, fmt.Errorf("there is no method %q; use %q or %q", options.Method, Auto, Sample)
	}
	if options.Samples < 0 {
		return nil, fmt.Errorf("samples is %d, and must not be negative", options.Samples)
	}
	p, err := newQuestion(ctx, f, want, options)
	if err != nil {
		return nil, err
	}
	if p.isSet && want == curvature.Concave {
		return nil, errors.New("a comparison is a set, which may be convex but never concave; ask convex")
	}
	result, err := p.decide(ctx)
	if err := errors.Join(ctx.Err(), err); err != nil {
		return nil, err
	}
	result.Set, result.askedConcave = p.isSet, want == curvature.Concave
	return result, nil
}

// ByRules reports whether composition rules and tests of quadratic forms prove f convex over the ranges, which
// are as in [Options]. It takes about one walk of the formula and its data. False means not known.
func ByRules(ctx context.Context, f *autodiff.Func, over []optim.Range) bool {
	return problem.IsConvexByRules(ctx, (*graph.Function)(f), over)
}
