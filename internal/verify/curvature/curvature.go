// Package curvature proves functions convex or concave.
//
// A function counts as infinite where it is undefined, so a proof has two halves. The guards must cut out a
// convex set, and the body must curve the right way on it. The body is asked from the top down. Each operation
// has a composition rule, which asks in turn about its arguments, with signs and monotonicity read from
// intervals. Where a rule fails, the node is taken as a quadratic form, or as a function of a few inner formulas
// whose Hessian is examined. Terms of a sum that fail alone are tried together with others.
//
// Every step is sound and none is complete: the lack of a proof says nothing.
package curvature

import (
	"context"
	"math"
	"slices"

	"gdsh/internal/base/budget"
	"gdsh/internal/ir/analysis"
	g "gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
	"gdsh/internal/verify/interval"
	"gdsh/internal/verify/ranges"
)

// Sign is the sign of a curvature, and in the proofs also that of a derivative or a value.
type Sign = ranges.Sign

// The signs of curvature. Negating one gives the other.
const (
	Convex  = ranges.Positive
	Concave = ranges.Negative
)

// Effort says how hard to look for a proof.
type Effort int

// The efforts.
const (
	RulesOnly Effort = iota // composition rules and quadratic forms, in about one walk of the formula
	Brief                   // also Hessians, algebra and subdivision, for up to some tens of milliseconds
	Thorough                // the same for up to about a second
)

// Question is a function on a box. Unknowns that are not parameters stand for any value, and so do symbolic sizes.
type Question struct {
	Function *g.Function
	// Over has the bounds of each parameter: one range for all its entries, or one for each.
	Over [][]ranges.Exact
}

// Proof says why a function has a curvature.
type Proof struct {
	Reason string
	Strict bool
	Affine bool
}

// Prove returns a proof that the function has the given curvature on a convex domain, or nil.
// It also returns nil once ctx is cancelled.
func (q Question) Prove(ctx context.Context, want Sign, effort Effort) *Proof {
	p, top := q.settle(ctx, want, effort)
	if top == nil {
		return nil
	}
	strict := p.isStrict(top)
	if !strict && p.degree(p.root) > analysis.Quadratic && !p.root.HasArray() && len(p.vars) <= 3 {
		// The rules often cannot tell, where a small Hessian can.
		p.effort, p.work = Brief, budget.New(ctx, briefBudget)
		if other := p.asComposition(p.root, want); other != nil && p.isStrict(other) {
			strict = true
			if len(p.vars) == 1 {
				top = other
			} else {
				top = &step{parts: []*step{top, fact("its second derivatives show that it is strictly so")}}
			}
		}
	}
	reason := p.conditions(q.Function.Params()) + explain(top, "f is affine")
	if len(p.domain) > 0 {
		reason += "; the domain is convex, since " + p.domain[0].say()
	}
	return &Proof{Reason: reason, Strict: strict, Affine: p.degree(p.root) <= analysis.Affine}
}

// ProveSet returns a proof that the function has a convex domain, or nil.
func (q Question) ProveSet(ctx context.Context, effort Effort) *Proof {
	p, guards := q.prover(ctx, effort)
	if !p.isFinite(q.Function.Roots()) {
		return nil
	}
	conditions := p.conditions(q.Function.Params())
	switch doubtful := p.admit(guards); {
	case ctx.Err() != nil:
		return nil
	case p.impossible != nil:
		return &Proof{Reason: conditions + "the set is empty, since " + brief(p.impossible.Holds()) + " never holds"}
	case len(doubtful) > 0:
		return nil
	}
	return &Proof{Reason: conditions + explain(&step{parts: p.domain}, "each condition is affine or always holds")}
}

// Holds reports whether Prove would find a proof, without the work of writing it out.
func (q Question) Holds(ctx context.Context, want Sign, effort Effort) bool {
	_, top := q.settle(ctx, want, effort)
	return top != nil
}

func (q Question) settle(ctx context.Context, want Sign, effort Effort) (*prover, *step) {
	p, guards := q.prover(ctx, effort)
	if !p.isFinite(q.Function.Roots()) || len(p.admit(guards)) > 0 {
		return p, nil
	}
	top := p.prove(p.root, want)
	if zeros, _ := g.Equalities(guards); top == nil && zeros != nil {
		reduced := g.Eliminate(p.root, zeros)
		top = p.prove(reduced, want).saying("f equals %s there", reduced)
	}
	if ctx.Err() != nil {
		return p, nil
	}
	return p, top
}

// Domain is what the rules show of the set on which a function is defined.
type Domain struct {
	// Hull holds, for each parameter, all values that its entries take in the set.
	Hull []interval.Interval
	// Impossible is a guard that holds nowhere in the box, and Doubtful one that may leave the set not convex.
	Impossible, Doubtful *g.Guard
}

// Domain examines the guards of the function.
func (q Question) Domain(ctx context.Context, effort Effort) Domain {
	p, guards := q.prover(ctx, effort)
	var d Domain
	if left := p.admit(guards); len(left) > 0 {
		d.Doubtful = &left[0]
	}
	d.Impossible = p.impossible
	for _, param := range q.Function.Params() {
		d.Hull = append(d.Hull, p.span(param).Interval)
	}
	return d
}

// prover returns a prover of the body on the box, and the guards, all in exact numbers.
func (q Question) prover(ctx context.Context, effort Effort) (*prover, []g.Guard) {
	f := q.Function.Map(q.Function.Params(), func(roots []*g.Node) []*g.Node {
		return g.Rewrite(roots, g.ExactNumber)
	})
	work := thoroughBudget
	if effort < Thorough {
		work = briefBudget
	}
	if effort > RulesOnly {
		nodes, widest := g.Order(f.Body()), 0
		for _, n := range nodes {
			widest = max(widest, len(g.Terms(n)))
		}
		work += workPerNode * min(len(nodes), nodesPerTerm*widest)
	}
	var vars []*g.Node
	for i, param := range f.Params() {
		if slices.ContainsFunc(q.Over[i], func(side ranges.Exact) bool { return !side.IsPoint() }) {
			vars = append(vars, param)
		}
	}
	p := newProver(newJob(ctx, effort, work), vars)
	for i, param := range f.Params() {
		p.confine(param, q.Over[i])
	}
	p.root = f.Body()
	return p, f.Guards()
}

// The work of one proof, in interval operations or their like. A long sum gets more, for each of its terms.
const thoroughBudget, briefBudget, workPerNode, nodesPerTerm = 30_000_000, 2_000_000, 5000, 40

// A job is what the provers of one question share.
type job struct {
	ctx     context.Context
	effort  Effort
	work    *budget.Budget
	nothing *ranges.Facts // all facts are cloned from it, and so share the ranges of data
}

func newJob(ctx context.Context, effort Effort, work int) *job {
	return &job{ctx: ctx, effort: effort, work: budget.New(ctx, work), nothing: ranges.NewFacts()}
}

// spend reports whether there is room for a step, and counts it. One that is too dear leaves the room to others.
func (j *job) spend(work int) bool { return work <= j.work.Left() && j.work.Spend(work) }

// sizeOf counts the operations under roots. The derivatives of a deep formula have few nodes but long products.
func sizeOf(roots ...*g.Node) (size int) {
	for _, n := range g.Order(roots...) {
		size += max(1, len(n.Args)-1)
	}
	return size
}

// isFinite reports whether all numbers under roots are real, as the rules assume.
func (j *job) isFinite(roots []*g.Node) bool {
	return !slices.ContainsFunc(g.Order(roots...), func(n *g.Node) bool {
		return n.Op == op.Number && !n.Value.IsFinite() || n.Op == op.Data && !(j.nothing.Of(n).Mag() < math.Inf(1))
	})
}
