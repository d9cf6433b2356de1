package roots

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gdsh/autodiff"
	"gdsh/internal/base/xslices"
	"gdsh/internal/ir/analysis"
	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
	"gdsh/internal/solve/problem"
	"gdsh/internal/solve/scalar"
	"gdsh/internal/sym/algebra"
	"gdsh/internal/sym/derive"
	"gdsh/internal/verify/branch"
	"gdsh/internal/verify/interval"
	"gdsh/internal/verify/ranges"
)

// MaxInequalities bounds the inequalities of [Critical], which tries each set of them as equalities.
const MaxInequalities = 10

// Kind says what a critical point is among the feasible points near it.
type Kind string

// The kinds.
const (
	Minimum   Kind = "minimum"
	Maximum   Kind = "maximum"
	Saddle    Kind = "saddle" // there are both lower and higher points as near as one likes
	Undecided Kind = "undecided"
)

// CriticalPoint is a point at which the gradient is 0, is balanced by those of the constraints, or does not exist.
type CriticalPoint struct {
	Point
	Value      float64
	ExactValue *autodiff.Func // or nil
	Kind       Kind
	// Multipliers has, for each entry of each constraint, the rate at which Value changes as an inequality is loosened
	// or as the right side of an equality grows. They are NaN where the point has none.
	Multipliers []float64
}

// CriticalPoints is the critical points of a function, in ascending order.
type CriticalPoints struct {
	Points []CriticalPoint
	Coverage

	f *graph.Function // in the entries of its parameters
}

// Critical finds the critical points of f and classifies them. Under constraints these are the points that meet the
// Karush-Kuhn-Tucker conditions of a minimum or of a maximum, and those at which the gradients of the active
// constraints are dependent. Ranges only say where to look: their ends are no constraints.
func Critical(ctx context.Context, f *autodiff.Func, options Options) (*CriticalPoints, error) {
	if options.Unknowns != nil {
		return nil, errors.New("the unknowns of critical points are the parameters of the function")
	}
	subjectTo := internal(options.SubjectTo)
	joined, err := problem.Join((*graph.Function)(f), subjectTo)
	if err != nil {
		return nil, err
	}
	s, function, constraints, err := newSolver(ctx, joined, subjectTo, options)
	if errors.Is(err, scalar.ErrOpaque) {
		return &CriticalPoints{Coverage: Coverage{Message: err.Error() + "; minimize finds one"}, f: joined}, nil
	}
	if err != nil {
		return nil, err
	}
	l := &landscape{f: function, constraints: constraints}
	if err := l.differentiate(ctx); err != nil {
		return nil, err
	}
	gaps := xslices.Map(constraints, func(c scalar.Constraint) *graph.Node { return c.Gap })
	s.foldPeriods(l.kinks, slices.Concat(gaps, l.gradient), function.Guards())
	isStaircase := func(n *graph.Node) bool { return n.Op.IsStep() && n.Op.Traits().Direction != 0 && n.Op != op.Sign }
	if slices.ContainsFunc(graph.OrderWithin((*graph.Node).HasVar, append(gaps, function.Body())...), isStaircase) {
		s.doubt("the steps of floor, ceil and round, where there is no gradient, are not listed")
	}
	result := &CriticalPoints{f: function}
	found := l.candidates(s)
	for _, c := range found {
		result.Points = append(result.Points, l.describe(s, c))
	}
	result.Coverage = s.coverage(xslices.Map(found, func(c candidate) *root { return c.root }), "critical points")
	return result, ctx.Err()
}

// landscape is a function with its constraints, in scalars.
type landscape struct {
	f           *graph.Function
	constraints []scalar.Constraint
	gradient    []*graph.Node
	normals     [][]*graph.Node // the gradient of each constraint
	kinks       []*graph.Node   // where one is 0, a gradient may not exist
}

func (l *landscape) differentiate(ctx context.Context) (err error) {
	if l.gradient, err = derive.Gradient(ctx, l.f.Body(), l.f.Params()); err != nil {
		return err
	}
	formulas, inequalities := []*graph.Node{l.f.Body()}, 0
	for _, c := range l.constraints {
		normal, err := derive.Gradient(ctx, c.Gap, l.f.Params())
		if err != nil {
			return err
		}
		formulas, l.normals = append(formulas, c.Gap), append(l.normals, normal)
		if c.Relation != op.Equal {
			inequalities++
		}
	}
	if inequalities > MaxInequalities {
		return fmt.Errorf("%d inequalities are too many: the limit is %d", inequalities, MaxInequalities)
	}
	for _, n := range graph.OrderWithin((*graph.Node).HasVar, formulas...) {
		for _, kink := range append(analysis.Switches(n, maxKinks), derive.Steepness(n)) {
			if kink != nil && !slices.ContainsFunc(l.kinks, kink.Same) {
				l.kinks = append(l.kinks, kink)
			}
		}
	}
	return nil
}

// A candidate is a root of the equations of one set of active constraints.
type candidate struct {
	*root
	active    []int
	isRegular bool // the variables of its solver after those of f are the multipliers of the active constraints
}

// candidates returns the critical points in the ranges of s, which takes up all doubts.
func (l *landscape) candidates(s *solver) (found []candidate) {
	n := len(s.vars)
	for _, active := range l.activeSets() {
		for _, c := range l.onFace(s, active) {
			isKnown := func(other candidate) bool { return compareBoxes(c.at[:n], other.at[:n]) == 0 }
			if c.isContinuum || !slices.ContainsFunc(found, isKnown) {
				found = append(found, c)
			}
		}
	}
	slices.SortStableFunc(found, func(a, b candidate) int { return compareBoxes(a.at[:n], b.at[:n]) })
	return found
}

// activeSets returns the equalities together with each set of inequalities.
func (l *landscape) activeSets() [][]int {
	sets := [][]int{nil}
	for i, c := range l.constraints {
		with := xslices.Map(sets, func(set []int) []int { return append(slices.Clone(set), i) })
		switch c.Relation {
		case op.Equal:
			sets = with
		case op.LessEq:
			sets = append(sets, with...)
		}
	}
	return sets
}

// onFace returns the critical points at which just the given constraints are active.
func (l *landscape) onFace(s *solver, active []int) (found []candidate) {
	face := s.newSystem(l.f.Guards())
	for i, c := range l.constraints {
		if slices.Contains(active, i) {
			face.equations = append(face.equations, c.Gap)
		} else {
			face.guards = append(face.guards, graph.Guard{Need: graph.NeedPositive, Arg: graph.Opposite(c.Gap)})
		}
	}
	// solveWith adds equations, in which the multipliers are unknowns too.
	solveWith := func(multipliers []*graph.Node, isRegular bool, equations ...*graph.Node) {
		own, c := *s, face
		own.vars, own.roots = slices.Concat(s.vars, multipliers), nil
		own.box = slices.Concat(s.box, slices.Repeat(branch.Box{interval.Entire()}, len(multipliers)))
		c.unknowns, c.values, c.equations = own.vars, own.vars, slices.Concat(c.equations, equations)
		own.solve(c)
		for _, r := range own.distinct() {
			if k := (candidate{r, active, isRegular}); l.isCritical(k) {
				found = append(found, k)
			}
		}
		s.doubts = own.doubts
	}
	multipliers := xslices.Map(active, func(int) *graph.Node { return graph.Fresh("multiplier", graph.Shape{}) })
	if len(active) > len(s.vars) { // their gradients are dependent everywhere
		solveWith(nil, false)
		return found
	}
	for _, kink := range l.kinks {
		solveWith(nil, false, kink)
	}
	for k := range active { // the first multiplier that is not 0 can be made 1
		weights := slices.Concat([]*graph.Node{graph.One}, multipliers[k+1:])
		solveWith(weights[1:], false, l.combination(active[k:], weights)...)
	}
	irregular := len(found)
	face.guards = slices.Concat(face.guards, l.smoothGuards())
	stationary := l.combination(active, multipliers)
	for j, partial := range l.gradient {
		stationary[j] = graph.Add(partial, graph.Opposite(stationary[j]))
	}
	solveWith(multipliers, true, stationary...)
	// Where the normals are dependent, the multipliers are not unique, and the point is listed already.
	return slices.Concat(found[:irregular], slices.DeleteFunc(found[irregular:], func(c candidate) bool {
		return slices.ContainsFunc(found[:irregular], func(other candidate) bool {
			return compareBoxes(c.at[:len(s.vars)], other.at[:len(s.vars)]) == 0
		})
	}))
}

// smoothGuards hold where the formula of the gradient is defined.
func (l *landscape) smoothGuards() []graph.Guard {
	return ranges.NaturalGuards(graph.Stack(slices.Concat(append(slices.Clone(l.normals), l.gradient)...)...))
}

// combination returns the sum of the gradients of some constraints, with weights.
func (l *landscape) combination(constraints []int, weights []*graph.Node) []*graph.Node {
	sum := slices.Repeat([]*graph.Node{graph.Zero}, len(l.gradient))
	for k, i := range constraints {
		for j, partial := range l.normals[i] {
			sum[j] = graph.Add(sum[j], graph.Mul(weights[k], partial))
		}
	}
	return sum
}

// isCritical drops the points whose multipliers have both signs, the ends of the domain, and the joints at which the
// gradient is continuous after all.
func (l *landscape) isCritical(c candidate) bool {
	if c.isRegular {
		signs := l.multiplierSigns(c)
		return !slices.Contains(signs, algebra.Negative) || !slices.Contains(signs, algebra.Positive)
	}
	near := l.around(c, slices.Concat([]*graph.Node{l.f.Body()}, l.gradient))
	if len(c.active) > 0 {
		return near[0].Grade >= interval.Defined
	}
	if near[0].Grade < interval.Defined {
		return false
	}
	const continuous = 1e-6 // the most, in relative terms, by which rounding the point moves the gradient
	var size, spread float64
	for _, partial := range near[1:] {
		size, spread = max(size, partial.Known().Mig()), max(spread, partial.Known().Width())
	}
	if spread >= continuous*size {
		return true
	}
	if c.isContinuum && !l.isSmoothAlong(c) {
		c.doubt("could not tell whether the gradient exists everywhere that " + c.continuumText(l.f.Len()))
	}
	return false
}

// isSmoothAlong reports whether algebra shows that the gradient is the same on both sides of a continuum.
func (l *landscape) isSmoothAlong(c candidate) bool {
	for _, kink := range l.kinks {
		onSide := func(sign int) []*graph.Node {
			return graph.Rewrite(l.gradient, func(n *graph.Node) *graph.Node { return pieceOf(n, kink, sign) })
		}
		isSame := func(a, b *graph.Node) bool { return c.sharesFactor(c.own(graph.Sub(a, b))) }
		if c.signs(c.own(kink))&algebra.Zero != 0 && !slices.EqualFunc(onSide(1), onSide(-1), isSame) {
			return false
		}
	}
	return true
}

// multiplierSigns returns the signs that the multiplier of each active inequality may have.
func (l *landscape) multiplierSigns(c candidate) (signs []algebra.Signs) {
	for k, i := range c.active {
		if l.constraints[i].Relation != op.Equal {
			signs = append(signs, signsIn(c.at[l.f.Len()+k]))
		}
	}
	return signs
}

func (l *landscape) describe(s *solver, c candidate) CriticalPoint {
	value := c.own(l.f.Body())
	enclosure := c.enclose(value)
	form := c.shortFormOf(value, enclosure)
	p := CriticalPoint{
		Point: s.point(c.root), Value: c.nearest(form, enclosure), ExactValue: constantFunc(form),
		Kind: l.classify(s, c), Multipliers: make([]float64, len(l.constraints)),
	}
	for k, i := range c.active {
		p.Multipliers[i] = math.NaN()
		if j := l.f.Len() + k; c.isRegular {
			p.Multipliers[i] = c.nearest(c.shortFormOf(c.values[j], c.at[j]), c.at[j])
		}
	}
	return p
}
