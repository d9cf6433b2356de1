// Package roots finds all real solutions of equations and all critical points of a function, and proves that there
// are no others. With unknowns left over, it finds the solutions as formulas.
//
// A system is split into cases at its kinks and along its factors. A case that is polynomial is solved in exact
// arithmetic, unknowns that have closed forms are eliminated, and what is left goes to the interval Newton method.
//
// The proofs are about the formulas in real numbers: literals and pi are exact, and data are the float64 numbers they
// are. A place where a formula is undefined is no solution.
package roots

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gdsh/autodiff"
	"gdsh/internal/base/budget"
	"gdsh/internal/base/xslices"
	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
	"gdsh/internal/solve/problem"
	"gdsh/internal/solve/scalar"
	"gdsh/internal/verify/ranges"
	"gdsh/optim"
)

const (
	// DefaultBudget takes about a second to use up.
	DefaultBudget = 100_000_000
	// MaxUnknowns bounds the entries of a point.
	MaxUnknowns = 200
	// MaxSolutions bounds the solutions that a search lists.
	MaxSolutions = 1000
)

// Options adjust a search. The zero value searches everywhere.
type Options struct {
	// Unknowns names what [Solve] and [ClosedForms] solve for, in order.
	// The default is the parameters of the equations, as they first appear.
	Unknowns []string
	// Over bounds the entries of the point: one range for all, or one for each.
	Over []optim.Range
	// ExactOver takes the place of Over where an end is no decimal, such as 2*pi.
	ExactOver []optim.ExactRange
	// Assume holds comparisons that the unknowns and any other parameters meet.
	Assume []*autodiff.Func
	// SubjectTo holds the constraints of [Critical], as in [optim.MinimizeOptions].
	SubjectTo []*autodiff.Func
	// Budget limits the work, counted in interval operations. 0 means DefaultBudget.
	Budget int64
}

// Point is a solution. It lists the entries of the unknowns, matrices by rows.
type Point struct {
	At []float64
	// Exact has, for each entry, a short formula that is proved to be its value, or nil.
	Exact []*autodiff.Func
	// Continuum is set if the point stands for a curve or a region of solutions, which it describes.
	Continuum string
}

// Coverage says whether a list of points is all that there are.
type Coverage struct {
	// Complete is true only with proof that there is no other point in the ranges.
	Complete bool
	// Message says why the list is not complete.
	Message string
	// Periods has, for each entry of a point, the period with which all points repeat along it, or nil.
	// Only those from 0 up to the period are listed.
	Periods []*autodiff.Func
}

// Result is the solutions of equations, in ascending order.
type Result struct {
	Solutions []Point
	Coverage

	f *graph.Function // in the entries of the unknowns
}

// Solve finds the real solutions of equations such as "x^2 + y^2 == 4" or "A@w == b". A formula that is no comparison
// is to be 0, and inequalities choose among the solutions. When the budget runs out, it returns those found so far.
func Solve(ctx context.Context, equations []*autodiff.Func, options Options) (*Result, error) {
	f, conditions, err := readEquations(equations, options)
	if err != nil {
		return nil, err
	}
	if others := parameters(f, conditions); len(others) > 0 {
		return nil, fmt.Errorf("%s has no value; solve for it too, or ask for closed forms", others[0].Name)
	}
	s, entrywise, constraints, err := newSolver(ctx, f, conditions, options)
	if errors.Is(err, scalar.ErrOpaque) {
		return &Result{Coverage: Coverage{Message: err.Error() + "; root finds one solution"}, f: f}, nil
	}
	if err != nil {
		return nil, err
	}
	whole := s.newSystem(entrywise.Guards())
	for _, c := range constraints {
		if c.Relation == op.Equal {
			whole.equations = append(whole.equations, c.Gap)
		} else {
			whole.guards = append(whole.guards, graph.Requiring(c.Holds())...)
		}
	}
	s.foldPeriods(whole.equations, nil, whole.guards)
	s.solve(whole)
	found := s.distinct()
	return &Result{xslices.Map(found, s.point), s.coverage(found, "solutions"), entrywise}, ctx.Err()
}

// readEquations returns a function of the unknowns that has the domain of the equations, and those as conditions.
func readEquations(equations []*autodiff.Func, options Options) (*graph.Function, []*graph.Function, error) {
	if len(options.SubjectTo) > 0 {
		return nil, nil, errors.New("constraints are for critical points; give inequalities among the equations")
	}
	conditions := internal(equations)
	var all []*graph.Node
	var guards []graph.Guard
	for i, c := range conditions {
		if c == nil || c.Body() == nil {
			return nil, nil, errors.New("an equation is nil")
		}
		if !c.Body().IsCondition() {
			c = c.WithBody(graph.Equal(c.Body(), graph.Zero))
		}
		if c.Body().Op == op.NotEqual || c.Body().Is(0) { // it only narrows the domain
			c = graph.NewFunction(c.Params(), graph.One, slices.Concat(c.Guards(), graph.Requiring(c.Body())))
		}
		conditions[i] = c
		all, guards = append(all, c.Params()...), append(guards, c.Guards()...)
	}
	unknowns := graph.Vars(all...)
	if options.Unknowns != nil {
		known := graph.Vars(slices.Concat(all, parameters(graph.NewFunction(nil, graph.Zero, nil), conditions))...)
		unknowns = nil
		for _, name := range options.Unknowns {
			i := slices.IndexFunc(known, func(v *graph.Node) bool { return v.Name == name })
			if i < 0 || slices.ContainsFunc(unknowns, known[i].Same) {
				return nil, nil, fmt.Errorf("%s is not in the equations, or is named twice", name)
			}
			unknowns = append(unknowns, known[i])
		}
	}
	if len(unknowns) == 0 {
		return nil, nil, errors.New("there is no unknown to solve for")
	}
	return graph.NewFunction(unknowns, graph.Zero, guards), conditions, nil
}

// parameters returns the unknowns of conditions that f does not have.
func parameters(f *graph.Function, conditions []*graph.Function) []*graph.Node {
	var roots []*graph.Node
	for _, c := range conditions {
		roots = append(roots, c.Roots()...)
	}
	return slices.DeleteFunc(graph.Vars(roots...), func(v *graph.Node) bool { return f.Param(v.Name) != nil })
}

func operations(options Options) int {
	return int(min(cmp.Or(options.Budget, DefaultBudget), math.MaxInt))
}

func internal(functions []*autodiff.Func) []*graph.Function {
	return xslices.Map(functions, func(f *autodiff.Func) *graph.Function { return (*graph.Function)(f) })
}

func constantFunc(n *graph.Node) *autodiff.Func {
	if n == nil {
		return nil
	}
	return (*autodiff.Func)(graph.NewFunction(nil, n, nil))
}

// newSolver returns a solver for the entries of the parameters of f, and f and the conditions in those entries.
func newSolver(ctx context.Context, f *graph.Function, conditions []*graph.Function, options Options) (
	*solver, *graph.Function, []scalar.Constraint, error,
) {
	if options.Budget < 0 {
		return nil, nil, nil, errors.New("the budget must not be negative")
	}
	f, err := f.Assuming(internal(options.Assume)...)
	if err != nil {
		return nil, nil, nil, err
	}
	if err := problem.Check(ctx, f); err != nil {
		return nil, nil, nil, err
	}
	if f.Len() > MaxUnknowns {
		return nil, nil, nil, fmt.Errorf("%d unknowns are too many: the limit is %d", f.Len(), MaxUnknowns)
	}
	sides, err := problem.ExactBox(f, ranges.Given(options.ExactOver, options.Over))
	if err != nil {
		return nil, nil, nil, err
	}
	f, constraints, err := scalar.WriteOut(f, conditions)
	if err != nil {
		return nil, nil, nil, err
	}
	s := &solver{
		ctx: ctx, budget: budget.New(ctx, operations(options)), vars: f.Params(),
		box: xslices.Map(sides, ranges.Exact.Outer), periods: make([]*graph.Node, f.Len()),
	}
	return s, f, constraints, nil
}
