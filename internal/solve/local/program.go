package local

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gdsh/internal/exec/sparsead"
	"gdsh/internal/ir/analysis"
	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/number"
	"gdsh/internal/ir/op"
	"gdsh/internal/linalg/simd"
	"gdsh/internal/linalg/sparse"
	"gdsh/internal/solve/diagnose"
	"gdsh/internal/solve/interior"
	"gdsh/internal/solve/problem"
)

// program is a problem in the form of the interior-point method: smooth, with the variables that this takes added.
// Its constraints are the comparisons that are not bounds, and then the links.
type program struct {
	interior.Problem
	extension
	tape   *guardedTape
	extend problem.Routine // gives the added variables
}

// guardedTape makes the objective NaN outside the domain, and past a pole.
type guardedTape struct {
	*sparsead.Tape
	needs []graph.Need // for each watched entry
	void  []int        // constraints whose limit is infinite, for which a slack of 1 stands
	sides []float64    // the watched entries at the start, or nil
}

func (t *guardedTape) Values(x, constraints []float64) float64 {
	value := t.Tape.Values(x, constraints)
	for _, i := range t.void {
		constraints[i] = -1
	}
	for i, entry := range t.Watched() {
		holds := entry > 0
		switch t.needs[i] {
		case graph.NeedNonNegative:
			holds = entry >= 0
		case graph.NeedNonZero:
			holds = entry != 0 && (t.sides == nil || entry > 0 == (t.sides[i] > 0))
		case graph.NeedPositive, graph.NeedPresent:
		}
		if !holds {
			return math.NaN()
		}
	}
	return value
}

// formulas returns the objective and the gaps that are not bounds, with their roles.
func (s *Solver) formulas() (roots []*graph.Node, roles []role) {
	roots, roles = []*graph.Node{s.exact.Function().Body()}, []role{raises}
	for _, c := range s.general {
		roots, roles = append(roots, c.Gap), append(roles, raises)
		if c.IsEquality() {
			roles[len(roles)-1] = either
		}
	}
	if s.isRough {
		roots = withKinksSpelt(roots)
	}
	return roots, roles
}

// smoothed returns the formulas without their kinks, and what has been added to that end.
func (s *Solver) smoothed(bold bool) (roots []*graph.Node, e extension) {
	roots, roles := s.formulas()
	if s.isRough {
		roots = e.withoutKinks(roots, roles, bold)
	}
	return roots, e
}

// newProgram returns the program of what smoothed gave.
func (s *Solver) newProgram(ctx context.Context, roots []*graph.Node, e extension) (*program, error) {
	f, p := s.exact.Function(), &program{extension: e, tape: &guardedTape{}}
	gaps := roots[1:]
	for _, c := range s.general {
		relation := interior.AtMost
		if c.IsEquality() {
			relation = interior.Equal
		}
		p.Relations = appendTimes(p.Relations, relation, c.Gap.Shape.Len())
	}
	kinkLinks := len(p.links)
	for _, l := range p.links {
		gaps = append(gaps, l.gap)
	}
	gaps = p.withoutSharedSums(gaps)
	for k, l := range p.links {
		p.Relations = l.appendRelations(p.Relations)
		if k >= kinkLinks {
			gaps = append(gaps, l.gap)
		}
	}
	formulas := sparsead.Formulas{Objective: roots[0], Constraints: gaps}
	hasEdges := false // of the domain
	for _, g := range f.Guards() {
		watched, need := g.Arg, g.Need
		mayUnderflow := g.Arg.Op == op.Det && g.Need == graph.NeedPositive
		if g.When != nil || g.Need == graph.NeedPresent || !g.Arg.HasVar() || mayUnderflow {
			watched, need = problem.Defined([]graph.Guard{g}), graph.NeedPositive
		}
		formulas.Watched, hasEdges = append(formulas.Watched, watched), hasEdges || watched.HasVar()
		p.tape.needs = appendTimes(p.tape.needs, need, watched.Shape.Len())
	}
	var err error
	vars := slices.Concat(f.Params(), p.vars)
	if p.tape.Tape, err = sparsead.New(ctx, vars, formulas); err != nil {
		return nil, tooLarge(err)
	}
	p.tape.void = p.tape.Infinite(-1)
	isBinding := func(i int) bool { return p.Relations[i] != interior.AtMost }
	if len(p.tape.Infinite(1)) > 0 || slices.ContainsFunc(p.tape.void, isBinding) {
		return nil, errors.New("a constraint asks for an infinite value, which no point has")
	}
	p.Functions, p.Quadratic = p.tape, !hasEdges && isQuadratic(vars, formulas)
	p.Rough = s.isRough && slices.ContainsFunc(append(gaps, roots[0]), analysis.IsRough)
	p.extend = s.exact.Routine(problem.Formulas(p.starts...))
	p.setBounds(f, s.Box, s.domain)
	return p, nil
}

func isQuadratic(vars []*graph.Node, formulas sparsead.Formulas) bool {
	degrees := analysis.DegreesIn(vars)
	isCurved := func(gap *graph.Node) bool { return degrees.Of(gap) > analysis.Affine }
	return !slices.ContainsFunc(formulas.Constraints, isCurved) && degrees.Of(formulas.Objective) <= analysis.Quadratic
}

func appendTimes[T any](list []T, item T, times int) []T {
	list = slices.Grow(list, times)
	for range times {
		list = append(list, item)
	}
	return list
}

func tooLarge(err error) error {
	if errors.Is(err, sparsead.ErrTooLarge) || errors.Is(err, sparse.ErrTooDense) {
		return fmt.Errorf("too many variables are tied to each other for a problem with constraints or kinks: %w", err)
	}
	return err
}

// setBounds joins the box, the limits of the domain, and the floors of the added variables.
func (p *program) setBounds(f *graph.Function, box, domain problem.Box) {
	p.Lo, p.Hi = slices.Clone(box.Lo), slices.Clone(box.Hi)
	var guarded []*graph.Node
	for _, g := range f.Guards() {
		guarded = append(guarded, g.Arg)
	}
	kinds := map[graph.ID]interior.Kinds{}
	for _, v := range graph.Vars(guarded...) {
		kinds[v.ID] = interior.Kinds{Lo: interior.Edge, Hi: interior.Edge}
	}
	for _, v := range f.Params() {
		p.Kinds = appendTimes(p.Kinds, kinds[v.ID], v.Shape.Len())
	}
	for i, lo := range domain.Lo {
		if lo >= p.Lo[i] && lo < p.Hi[i] {
			p.Lo[i], p.Kinds[i].Lo = lo, interior.Open
		}
		if hi := domain.Hi[i]; hi <= p.Hi[i] && hi > p.Lo[i] {
			p.Hi[i], p.Kinds[i].Hi = hi, interior.Open
		}
	}
	for k, v := range p.vars {
		n := v.Shape.Len()
		p.Lo, p.Hi = appendTimes(p.Lo, p.floors[k], n), appendTimes(p.Hi, math.Inf(1), n)
		p.Kinds = appendTimes(p.Kinds, interior.Kinds{Lo: interior.Edge}, n)
	}
}

// extended returns x with the added variables.
func (p *program) extended(x []float64) []float64 {
	z := make([]float64, len(p.Lo))
	copy(z, x)
	if len(p.vars) > 0 {
		copy(z[len(x):], p.extend.Run(interior.Inside(x, p.Lo, p.Hi)))
	}
	return z
}

// offEdges moves the entries of x that lie on an edge of the domain well inside. Beside a pole, derivatives say
// nothing of the problem's units.
func (p *program) offEdges(x []float64) []float64 {
	x = slices.Clone(x)
	for i, entry := range x {
		room := min(max(1, math.Abs(entry)), (p.Hi[i]-p.Lo[i])/2)
		switch {
		case entry == p.Lo[i] && p.Kinds[i].Lo != interior.Plain:
			x[i] += room
		case entry == p.Hi[i] && p.Kinds[i].Hi != interior.Plain:
			x[i] -= room
		}
	}
	return x
}

// open evaluates the program where a search from x begins, and keeps later points on that side of every pole.
// That is a little inside the bounds, so x itself may be undefined.
func (p *program) open(x []float64) (z []float64, value float64) {
	z, p.tape.sides = p.extended(x), nil
	c := make([]float64, len(p.Relations))
	inside := p.offEdges(x)
	if !slices.Equal(inside, x) && !number.IsFinite(p.Values(z, c)+simd.MaxAbs(c)) {
		z = p.extended(inside)
	}
	value = p.Values(interior.Inside(z, p.Lo, p.Hi), c)
	if !number.IsFinite(value) {
		value = p.Values(z, c)
	}
	p.tape.sides = slices.Clone(p.tape.Watched())
	return z, value
}

// StartValue returns the function's value at x or, if the method starts a little inside the bounds, there.
// It is not finite if no search can start from x.
func (s *Solver) StartValue(x []float64) float64 {
	p := s.program
	switch {
	case p != nil:
	case s.plain != nil && s.plain.options.Costly && s.sample() == nil: // spares it a program for the value alone
		return s.plain.evaluateAhead(x)
	default:
		return s.exact.Value(x)
	}
	z, inside := p.open(x)
	if value := s.valueAt(z, p.Values(z, make([]float64, len(p.Relations)))); number.IsFinite(value + inside) {
		return value
	}
	return inside
}

// valueAt returns the function's value at a point of a program, whose own value is given.
func (s *Solver) valueAt(z []float64, value float64) float64 {
	if n := s.exact.Len(); s.isRough && len(z) > n {
		return s.exact.Value(z[:n])
	}
	return value
}

var verdicts = [...]diagnose.Verdict{
	interior.Converged: diagnose.Minimum, interior.Infeasible: diagnose.Stuck, interior.Unbounded: diagnose.Runaway,
	interior.Pole: diagnose.Pole, interior.Stalled: diagnose.Stuck, interior.OutOfSteps: diagnose.OutOfSteps,
	interior.Interrupted: diagnose.Interrupted,
}

// solveProgram searches by the interior-point method. It also returns the value that the program has at the end.
func (s *Solver) solveProgram(ctx context.Context, p *program, a Attempt) (Result, float64, error) {
	n := s.exact.Len()
	z, _ := p.open(a.From)
	found, err := interior.Solve(ctx, p.Problem, z, interior.Options{
		MaxSteps: a.MaxSteps,
		Observe: func(z []float64, value float64, gradient []float64) {
			a.Observe(z[:n], s.valueAt(z, value), gradient[:n])
		},
	})
	if err != nil {
		return Result{}, 0, tooLarge(err)
	}
	r := Result{
		X: found.X[:n], Value: s.valueAt(found.X, found.Value), Gradient: found.Gradient[:n], Steps: found.Steps,
		Method: InteriorPoint, Outcome: verdicts[found.Status], Infeasible: found.Status == interior.Infeasible,
		Violates: !found.Feasible,
	}
	for _, i := range p.tape.void {
		found.Constraints[i] = math.Inf(-1)
	}
	if found.Ray != nil {
		r.Ray = found.Ray[:n]
	}
	if r.Outcome == diagnose.Minimum && found.IsLevel && s.facts.Saturation(r.X) > 0 {
		r.Outcome = diagnose.Plateau
	}
	if r.Outcome == diagnose.Minimum && s.hasKinks {
		r.X, r.Value, _ = s.landOnKinks(ctx, r.X, r.Value, func(i int) float64 { return found.Sizes[i] })
	}
	if s.hasKinks && len(s.general) > 0 {
		found.Constraints = s.gaps.Run(r.X)
	}
	r.Standings = s.standings(r.X, r.Gradient, found)
	return r, found.Value, s.exact.Err()
}

// solveRelaxed goes on from a search that has stalled among kinks of unknown role, as if they could only raise the
// objective. That widens the feasible set, so a minimum at which the new variables equal their kinks is a true one.
func (s *Solver) solveRelaxed(ctx context.Context, a Attempt, stalled Result) (Result, error) {
	roots, e := s.smoothed(true)
	p, err := s.newProgram(ctx, roots, e)
	if err != nil {
		return stalled, nil //nolint:nilerr // the stalled search is still an answer
	}
	// The function may be far from the relaxation on the way, so those steps count as one.
	steps := min(trialSteps, a.MaxSteps-stalled.Steps)
	r, relaxed, err := s.solveProgram(ctx, p, Attempt{
		From: stalled.X, MaxSteps: steps, Observe: func([]float64, float64, []float64) {},
	})
	size := tight * max(math.Abs(r.Value), math.Abs(a.Value))
	if err != nil || r.Outcome != diagnose.Minimum || !(r.Value <= relaxed+size) || Violation(r.Standings) > tight {
		return stalled, err
	}
	r.Steps = stalled.Steps + 1
	a.Observe(r.X, r.Value, r.Gradient)
	return r, nil
}
