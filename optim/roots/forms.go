package roots

import (
	"context"
	"errors"
	"slices"

	"gdsh/autodiff"
	"gdsh/internal/base/budget"
	"gdsh/internal/base/xslices"
	"gdsh/internal/ir/graph"
	"gdsh/internal/solve/local"
	"gdsh/internal/solve/problem"
	"gdsh/internal/sym/algebra"
	"gdsh/internal/sym/format"
	"gdsh/internal/verify/ranges"
)

// Form is a solution in closed form.
type Form struct {
	// Values has a function of the remaining parameters for each unknown. An unknown that the equations leave free
	// is one of those, and its own value.
	Values []*autodiff.Func
	// Where lists the conditions under which this solution exists, such as "b^2 - 4*a*c >= 0".
	Where []string
}

// Forms is the solutions of equations as formulas.
type Forms struct {
	Unknowns  []string
	Solutions []Form
	// Assumed lists what was taken for granted, such as "a != 0" or "X.T@X is invertible".
	Assumed []string
	// Complete is true if, wherever that holds, there are no other solutions. Message says why not.
	Complete bool
	Message  string
}

// ClosedForms solves equations, given as to [Solve], for the unknowns in terms of their other parameters. Sizes may be
// symbolic. It handles systems that are linear in the unknowns, in matrix form too, quadratics, functions that can be
// inverted, and equations that can be solved so one after another. It is an error if it finds no solution in closed
// form and cannot show that there is none.
func ClosedForms(ctx context.Context, equations []*autodiff.Func, options Options) (*Forms, error) {
	f, conditions, err := readEquations(equations, options)
	if err != nil {
		return nil, err
	}
	inRange, err := rangeGuards(f, ranges.Given(options.ExactOver, options.Over))
	if err != nil {
		return nil, err
	}
	s := &solver{ctx: ctx, budget: budget.New(ctx, operations(options)), vars: f.Params()}
	params := parameters(f, conditions)
	everything := graph.NewFunction(slices.Concat(s.vars, params), graph.Zero, nil)
	given, err := everything.Assuming(internal(options.Assume)...)
	if err != nil {
		return nil, err
	}
	whole := s.newSystem(slices.Concat(f.Guards(), given.Guards(), inRange))
	for _, condition := range conditions {
		comparisons, err := local.Comparisons(condition.Body())
		if err != nil {
			return nil, err
		}
		for _, c := range comparisons {
			if gap := graph.Add(c.Node.Args[0], graph.Opposite(c.Node.Args[1])); c.IsEquality() {
				whole.equations = append(whole.equations, s.entriesOf(graph.UseSymmetry(gap))...)
			} else {
				whole.guards = append(whole.guards, graph.Requiring(c.Node)...)
			}
		}
	}
	s.solve(whole)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	// What the caller assumed of the parameters goes without saying.
	granted := slices.DeleteFunc(slices.Clone(given.Guards()), func(guard graph.Guard) bool {
		return len(whole.unknownsIn(guard.Arg)) > 0
	})
	return s.closedForms(params, s.domain(system{guards: granted}))
}

// rangeGuards returns the guards that keep the parameters of f in their ranges.
func rangeGuards(f *graph.Function, over []ranges.Exact) (guards []graph.Guard, _ error) {
	if len(over) == 0 {
		return nil, nil
	}
	if slices.ContainsFunc(f.Params(), (*graph.Node).HasArray) {
		return nil, errors.New("an array that is solved for as a formula takes no ranges; use an assumption")
	}
	sides, err := problem.ExactBox(f, over)
	for i, side := range sides {
		lo, hi := side.Ends()
		if lo.Formula != nil {
			guards = append(guards, graph.Requiring(graph.LessEq(lo.Formula, f.Params()[i]))...)
		}
		if hi.Formula != nil {
			guards = append(guards, graph.Requiring(graph.LessEq(f.Params()[i], hi.Formula))...)
		}
	}
	return guards, err
}

// entriesOf returns the entries of an equation, unless an unknown has its shape.
func (s *solver) entriesOf(n *graph.Node) []*graph.Node {
	hasShape := func(v *graph.Node) bool { return v.Shape == n.Shape }
	if !n.Shape.Known() || n.Shape.Len() > MaxUnknowns || slices.ContainsFunc(s.vars, hasShape) {
		return []*graph.Node{n}
	}
	entries := make([]*graph.Node, n.Shape.Len())
	for i := range entries {
		entries[i] = itemOf(n, i)
	}
	return entries
}

// itemOf takes an entry through the operations that work entry by entry.
func itemOf(n *graph.Node, i int) *graph.Node {
	if !n.Op.IsElementwise() || n.Shape.IsScalar() {
		return graph.Item(n, i)
	}
	return graph.Rebuild(n, xslices.Map(n.Args, func(arg *graph.Node) *graph.Node {
		if arg.Shape.IsScalar() {
			return arg
		}
		return itemOf(graph.Broadcast(arg, n.Shape), i)
	}))
}

func (s *solver) closedForms(params []*graph.Node, granted algebra.Domain) (*Forms, error) {
	result := &Forms{Unknowns: xslices.Map(s.vars, func(v *graph.Node) string { return v.Name })}
	var seen [][]*graph.Node
	for _, c := range s.forms {
		if i := slices.IndexFunc(c.equations, func(n *graph.Node) bool { return len(c.unknownsIn(n)) > 0 }); i >= 0 {
			s.doubt("no closed form was found for " + format.Text(c.unknownsIn(c.equations[i])[0]) + " in " +
				equationText(c.equations[i]) + "; give the other names values, and it is solved in numbers")
			continue
		}
		for _, n := range c.equations { // of the parameters alone
			c.guards = slices.Concat(c.guards, graph.Requiring(graph.Equal(n, graph.Zero)))
		}
		for _, text := range slices.Concat(format.Conditions(s.ctx, granted, c.assumed), invertibleTexts(c)) {
			if !slices.Contains(result.Assumed, text) {
				result.Assumed = append(result.Assumed, text)
			}
		}
		known := s.domain(system{guards: granted.Guards, assumed: c.assumed})
		values := xslices.Map(c.values, func(n *graph.Node) *graph.Node { return simplified(s.ctx, s.domain(c), n) })
		isSame := func(other []*graph.Node) bool { return slices.EqualFunc(values, other, (*graph.Node).Same) }
		if s.isRefuted(known, c.guards) || len(c.guards) == 0 && slices.ContainsFunc(seen, isSame) {
			continue
		}
		if len(c.guards) == 0 {
			seen = append(seen, values)
		}
		form := Form{Where: format.Conditions(s.ctx, known, c.guards)}
		open := algebra.Domain{}.Unsettled(s.ctx, slices.Concat(c.guards, c.assumed))
		for _, value := range values {
			f := graph.NewFunction(slices.Concat(params, c.unknowns), value, graph.Wholly(open))
			form.Values = append(form.Values, (*autodiff.Func)(f))
		}
		result.Solutions = append(result.Solutions, form)
	}
	if len(s.doubts) > 0 && len(result.Solutions) == 0 {
		return nil, errors.New(s.doubts[0])
	}
	result.Complete = len(s.doubts) == 0
	if !result.Complete {
		result.Message = s.doubts[0]
	}
	return result, nil
}

// isRefuted reports whether a guard is proved to fail.
func (s *solver) isRefuted(known algebra.Domain, guards []graph.Guard) bool {
	return slices.ContainsFunc(guards, func(guard graph.Guard) bool {
		opposite := graph.Guard{Need: graph.NeedNonNegative, Arg: graph.Opposite(guard.Arg)}
		switch {
		case guard.When != nil || guard.Need == graph.NeedPresent:
			return false
		case guard.Need == graph.NeedNonZero:
			return known.IsZero(s.ctx, guard.Arg)
		case guard.Need == graph.NeedNonNegative:
			opposite.Need = graph.NeedPositive
		}
		return known.Implies(s.ctx, opposite)
	})
}

func invertibleTexts(c system) []string {
	return xslices.Map(c.invertible, func(a *graph.Node) string { return format.Brief(a) + " is invertible" })
}
