// Package interior minimises a smooth function under bounds and sparse constraints, by the primal-dual
// interior-point method with a filter line search of Wächter and Biegler (2006), whose constants it uses.
//
// Linear, convex quadratic and cone programs take Mehrotra's predictor-corrector steps instead. Both end with Newton's
// method on the active constraints, which puts the answer exactly on its bounds. The method's own measures of error
// only say when to try that. What decides the status is a test of the point alone, which compares each residual with
// the terms that it is made of and so does not depend on units.
package interior

import (
	"context"
	"slices"

	"gdsh/internal/linalg/sparse"
)

// Functions are an objective f and constraints c. Derivatives are those at the point last given to Values, and the
// matrices that hold them always have the same pattern.
type Functions interface {
	// Values returns f(x), or NaN where there is none, and writes c(x).
	Values(x, constraints []float64) float64
	// Derivatives writes the gradient of f, and returns the Jacobian of c.
	Derivatives(gradient []float64) *sparse.Matrix
	// Hessian returns the second derivatives of weight*f + multipliers·c, in a matrix whose values the caller may
	// change. They may be the Schur complement of a block of further unknowns, with eigenvalues evenly split by sign.
	Hessian(weight float64, multipliers []float64) *sparse.Symmetric
	// Magnitudes returns what f would be if no terms cancelled and the variables had the given sizes. It writes the
	// same for c, and for the gradient of weight*f + multipliers·c.
	Magnitudes(sizes []float64, weight float64, multipliers, constraints, gradient []float64) float64
}

// Problem is to minimise f(x) within bounds and under constraints on the entries of c(x).
type Problem struct {
	Functions
	Lo, Hi    []float64  // may be infinite or equal
	Kinds     []Kinds    // of the bounds of each variable
	Relations []Relation // of each constraint
	// Quadratic says that c is affine and that f is a polynomial of degree 2 at most.
	Quadratic bool
	// Rough says that the functions have kinks or jumps, so that derivatives alone never show a minimum.
	Rough bool
}

// Relation is what is asked of a constraint.
type Relation uint8

// The relations.
const (
	AtMost Relation = iota // it is at most 0
	Equal                  // it is 0
	Head                   // it is at least the Euclidean norm of the tails that follow it
	Tail
)

// Kind says what the functions do at a bound.
type Kind uint8

// The kinds of bounds.
const (
	Plain Kind = iota // they go on past it, and a search may do so by 1e-8 of its size before it ends on it
	Edge              // they may end there
	Open              // they end just before it
)

// Kinds are those of the two bounds of a variable.
type Kinds struct{ Lo, Hi Kind }

// Options adjust [Solve].
type Options struct {
	MaxSteps int
	// Observe, if set, is called after each step with the point, its value, and what the multipliers leave of its
	// gradient. It must not keep the slices.
	Observe func(x []float64, value float64, gradient []float64)
}

// Status says which test ended a search.
type Status uint8

// The statuses.
const (
	running     Status = iota
	Converged          // the point is feasible and stationary, and no curvature leads down from it
	Infeasible         // the point is a local minimum of the violation, which is not 0
	Unbounded          // feasible points keep falling as they move out along the Ray
	Pole               // feasible points keep falling towards one where the function is undefined
	Stalled            // no step makes progress
	OutOfSteps         // Options.MaxSteps were taken
	Interrupted        // the context was cancelled
	restored           // the restoration phase has found a point that the filter accepts
	outgrown           // the units no longer suit the point, so no test can be trusted there
)

// Result is where a search ended. Unless it converged, that is the lowest point that it met which is feasible,
// or all but; or else the last.
type Result struct {
	Status      Status
	X           []float64
	Value       float64
	Constraints []float64
	// Multipliers are those of the constraints. If the status is Infeasible they are a certificate: the sum of the
	// constraints with these weights is above 0 at X, and has a minimum there within the bounds.
	Multipliers []float64
	Gradient    []float64 // of the Lagrangian, or else of the sum in the certificate
	Active      []bool    // for each constraint, whether it is 0 to rounding
	Sizes       []float64 // of the variables, against which their errors are judged
	Feasible    bool
	IsLevel     bool      // the objective has no slope at all, which underflow may have caused
	Ray         []float64 // if the status is Unbounded
	Steps       int
}

// Solve searches from a start, which need not be feasible. The functions must be defined at [Inside] of it.
// Its error is that of planning the factorisation.
//
// The method is sensitive to units. It has two choices of them: the user's, and those that bring the data nearest
// to 1. A search that leads nowhere in the likelier one is repeated in the other, with an adaptive barrier.
func Solve(ctx context.Context, p Problem, start []float64, options Options) (Result, error) {
	const firstSteps = 1000 // few searches that take more get anywhere
	job := &job{ctx: ctx, Options: options}
	var best Result
	for k, units := range job.prepare(p, start) {
		job.limit = options.MaxSteps
		if k == 0 {
			job.limit = min(job.limit, firstSteps)
		}
		job.adaptive = k > 0
		r := job.searchInLegs(p, units, start)
		if r.Status == OutOfSteps && job.steps < options.MaxSteps {
			r.Status = Stalled
		}
		if k == 0 || r.improvesOn(best) {
			best = r
		}
		isFinal := r.Status == Infeasible && p.Quadratic
		if isFinal || !slices.Contains([]Status{Stalled, Infeasible, Pole}, r.Status) || job.err != nil {
			break
		}
	}
	best.Steps = job.steps
	if best.Status == Stalled && job.steps >= options.MaxSteps {
		best.Status = OutOfSteps
	}
	if ctx.Err() != nil {
		best.Status, job.err = Interrupted, nil
	}
	return best, job.err
}

func (r Result) improvesOn(first Result) bool {
	switch {
	case r.Status == Converged || r.Status == Unbounded:
		return true
	case first.Status == Pole || r.Status == Pole:
		return first.Status != Pole
	case r.Feasible && first.Feasible:
		return r.Value < first.Value
	}
	return r.Feasible || r.Status == Infeasible && first.Status == Stalled && !first.Feasible
}
