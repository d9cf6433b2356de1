// Package convex decides whether a function is convex: with a proof if it is, and a counterexample if it is not.
//
// A function counts as +Inf where it is undefined, so its domain must be convex too. The verdict [Convex] rests
// on composition rules, exact tests of quadratic forms, or a Hessian shown semidefinite on the whole domain. The
// verdict [NotConvex] rests on a chord that the function rises above, confirmed with rigorous error bounds.
// Everything else is [Undecided].
//
// Sizes may be symbolic, and the function may use unknowns that are not its parameters. A proof then holds
// whatever they are, and a counterexample is for one choice of them.
package convex

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"gdsh/autodiff"
	"gdsh/internal/base/prose"
	"gdsh/internal/ir/graph"
	"gdsh/internal/verify/curvature"
	"gdsh/internal/verify/ranges"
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
	Method    Method // Auto if empty
	Samples   int
	Seed      uint64
}

// Verdict is the answer to whether a function is convex.
type Verdict string

// The verdicts.
const (
	Convex    Verdict = "convex"
	NotConvex Verdict = "not convex"
	Undecided Verdict = "undecided"
)

// Result is a verdict with its grounds.
type Result struct {
	Verdict Verdict
	Strict  bool   // strict convexity is proved too
	Concave bool   // concavity is proved; with the verdict Convex, the function is affine by its form
	Reason  string // the proof in a line or two, what the witness shows, or what was tried
	Chords  int    // how many random chords were tried

	Witness *Witness // with the verdict NotConvex
	// Stretches are ranges on each of which a function of one variable, though not convex, is proved so.
	// MoreStretches is set if there seem to be others, further from 0 or not proved.
	Stretches     []optim.Range
	MoreStretches bool
}

// Witness is a chord that a function rises above: at T*A + (1-T)*B it is Gap more than T*f(A) + (1-T)*f(B).
// The entries of A and B stand for their shortest decimals. Gap is +Inf if the function is undefined in between.
type Witness struct {
	A, B   []float64
	T, Gap float64
	// Func is the function that the points are for: the one checked, with any symbolic sizes and further
	// unknowns given the values that Choice lists, as in "n = 3, a = -1".
	Func   *autodiff.Func
	Choice string
}

// Check decides whether f is convex. It returns the context's error if that is cancelled first.
func Check(ctx context.Context, f *autodiff.Func, options Options) (*Result, error) {
	if options.Method != "" && options.Method != Auto && options.Method != Sample {
		return nil, fmt.Errorf("there is no method %q; use %q or %q", options.Method, Auto, Sample)
	}
	if options.Samples < 0 {
		return nil, fmt.Errorf("samples is %d, and must not be negative", options.Samples)
	}
	p, err := newProblem(ctx, withoutInfinity((*graph.Function)(f)), options)
	if err != nil {
		return nil, err
	}
	result, err := p.decide(ctx)
	if err := errors.Join(ctx.Err(), err); err != nil {
		return nil, err
	}
	return result, nil
}

// ByRules reports whether composition rules and tests of quadratic forms prove f convex over the ranges, which
// are as in [Options]. It takes about one walk of the formula and its data. False means not known.
func ByRules(ctx context.Context, f *autodiff.Func, over []optim.Range) bool {
	question, err := ask(withoutInfinity((*graph.Function)(f)), ranges.Given([]optim.ExactRange(nil), over))
	return err == nil && question.Holds(ctx, curvature.Convex, curvature.RulesOnly)
}

// decide takes turns at proving and refuting, cheapest first.
func (p *question) decide(ctx context.Context) (*Result, error) {
	if result := p.prove(ctx, curvature.RulesOnly); result != nil {
		return result, nil
	}
	searches, err := p.searches(ctx)
	if err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(searches, (*search).tryChords); i >= 0 {
		return p.refuted(ctx, searches[i]), nil
	}
	if result := p.prove(ctx, curvature.Brief); result != nil {
		return result, nil
	}
	if i := slices.IndexFunc(searches, (*search).probe); i >= 0 {
		return p.refuted(ctx, searches[i]), nil
	}
	if result := p.prove(ctx, curvature.Thorough); result != nil {
		return result, nil
	}
	return p.undecided(ctx, searches[0]), searches[0].objective.Err()
}

func (p *question) proof(ctx context.Context, want curvature.Sign, effort curvature.Effort) *curvature.Proof {
	if p.options.Method == Sample {
		return nil
	}
	return p.question.Prove(ctx, want, effort)
}

func (p *question) prove(ctx context.Context, effort curvature.Effort) *Result {
	proof := p.proof(ctx, curvature.Convex, effort)
	if proof == nil {
		return nil
	}
	return &Result{Verdict: Convex, Strict: proof.Strict, Concave: proof.Affine, Reason: proof.Reason}
}

func (p *question) refuted(ctx context.Context, s *search) *Result {
	result := &Result{Verdict: NotConvex, Witness: s.witness, Reason: s.describeWitness(), Chords: s.chords}
	var proof *curvature.Proof
	if !s.sags() {
		proof = p.proof(ctx, curvature.Concave, curvature.Brief)
	}
	if proof != nil {
		result.Concave = true
		result.Reason += "; it is concave: " + proof.Reason
	} else if p.options.Method != Sample && s.choice == "" && s.f.Len() == 1 {
		result.Stretches, result.MoreStretches = s.stretches()
	}
	return result
}

func (p *question) undecided(ctx context.Context, s *search) *Result {
	result := &Result{Verdict: Undecided, Chords: s.chords}
	result.Reason = "no counterexample in " + prose.Count(s.chords, "chord")
	if s.choice != "" {
		result.Reason += " with " + s.choice
	}
	if p.options.Method == Sample {
		return result
	}
	result.Reason += ", and no proof"
	if guard := p.question.Domain(ctx, curvature.Brief).Doubtful; guard != nil && guard.Text != "" {
		result.Reason += " that the points where " + guard.Text + " is defined form a convex set"
	}
	return result
}
