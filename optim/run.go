package optim

import (
	"context"

	"gdsh/autodiff"
	"gdsh/internal/ir/graph"
	"gdsh/internal/solve/local"
	"gdsh/internal/solve/problem"
)

// Run is the outcome of a search for a minimum or a maximum.
type Run struct {
	At           []float64 // where it ended
	Value        float64   // of the function at At
	GradientNorm float64   // at At, less whatever bounds, constraints and kinks balance
	Steps        int       // steps taken
	Method       string    // the method's name
	Status       Status    // how it ended
	Message      string    // why it stopped and, if it did not converge, what to try
	History      History   // the path from the start to At
	StartMoved   bool      // the given start lay outside the bounds and was moved to the nearest point inside

	// Constraints has the comparisons of [MinimizeOptions.SubjectTo] in order, and then the bounds that At lies on.
	Constraints []Constraint
	// Violation is the most by which At misses any constraint.
	Violation float64
	// Ray is a direction in which feasible points keep improving, if a run under constraints ends as [Unbounded].
	Ray []float64

	feasibleSet *local.FeasibleSet

	// What the report needs of the problem.
	f           *graph.Function // as it was given, with the variables that constraints add
	over        []Range
	sense       sense // of Minimize and Maximize
	constrained bool
}

// HasConvexConstraints reports whether composition rules prove that the constraints of [Minimize] or [Maximize] leave
// a convex set. An [Infeasible] run is then final, and a minimum of a convex function global.
func (r *Run) HasConvexConstraints(ctx context.Context) bool {
	return r.feasibleSet == nil || r.feasibleSet.IsConvex(ctx)
}

// Converged reports whether At really is a local minimum (or maximum, if one was asked for).
func (r *Run) Converged() bool { return r.Status == Converged }

// Status says how a run ended.
type Status string

// The statuses.
const (
	Converged   Status = "converged"   // at a local minimum
	Stalled     Status = "stalled"     // stopped short of a minimum
	Saddle      Status = "saddle"      // at a saddle or a maximum
	Diverged    Status = "diverged"    // the steps grew without end
	Unbounded   Status = "unbounded"   // the function keeps falling as the variables grow, to a limit or not
	Infeasible  Status = "infeasible"  // no point was found that meets the constraints
	StepLimit   Status = "nmax"        // out of steps
	Interrupted Status = "interrupted" // the context was cancelled
)

// Progress is the state of a run that is under way.
// Callbacks that take it are called on the caller's goroutine, and should return quickly.
type Progress struct {
	Step         int
	Value        float64
	GradientNorm float64
}

// Check returns an error unless f is what every search here needs: one number that depends on variables of known
// sizes, and that meets no missing value.
func Check(ctx context.Context, f *autodiff.Func) error {
	return problem.Check(ctx, (*graph.Function)(f))
}
