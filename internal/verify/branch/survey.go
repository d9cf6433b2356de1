package branch

import (
	"context"
	"math"
	"slices"

	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/number"
	"gdsh/internal/ir/op"
	"gdsh/internal/sym/derive"
	"gdsh/internal/verify/enclose"
	"gdsh/internal/verify/interval"
)

// A Survey bounds scalar formulas over one box after another, tightened by the mean value theorem where they are
// smooth. Its fields describe the box that was last looked at. It is for one goroutine.
type Survey struct {
	Center   Box                 // a point
	AtCenter []interval.Interval // each formula there
	Values   []interval.Interval // each formula over the box
	Jacobian []interval.Interval // their gradients over the box, a row each; entire where nothing is known
	Grade    interval.Grade      // the worst among the formulas
	Tape     *enclose.Tape       // of the formulas, and then their gradients

	evaluator *enclose.Evaluator
	offsets   []interval.Interval
	gain      []float64 // of splitting each side
}

// NewSurvey compiles formulas in the scalar vars, which are defined where all guards hold.
// Without gradients its bounds are those of plain intervals.
func NewSurvey(ctx context.Context, vars, formulas []*graph.Node, guards []graph.Guard, withGradients bool) (
	*Survey, error,
) {
	outputs := slices.Clone(formulas)
	for i := 0; withGradients && i < len(formulas); i++ {
		gradient, err := derive.Gradient(ctx, formulas[i], vars)
		if err != nil {
			return nil, err
		}
		if formulas[i].IsExact() {
			gradient = Unrounded(gradient)
		}
		outputs = append(outputs, gradient...)
	}
	tape, err := enclose.Compile(vars, outputs, guards)
	if err != nil {
		return nil, err
	}
	if tape.InputLen() != len(vars) {
		return nil, graph.ErrTooLarge
	}
	m, n := len(formulas), len(vars)
	return &Survey{
		Center: make(Box, n), AtCenter: make(Box, m), Values: make(Box, m), Jacobian: make(Box, len(outputs)-m),
		Tape: tape, evaluator: tape.NewEvaluator(), offsets: make(Box, n), gain: make([]float64, n),
	}, nil
}

// Look bounds the formulas over b. It reports whether b meets their domain, and whether its center lies in it.
func (s *Survey) Look(b Box) (meets, centered bool) {
	m, n := len(s.Values), len(b)
	for i, side := range b {
		s.Center[i] = interval.Point(Center(side))
		s.offsets[i] = side.Sub(s.Center[i])
	}
	centered = true
	for i, value := range s.evaluator.Over(s.Center)[:m] {
		s.AtCenter[i], centered = value.Interval, centered && value.Grade >= interval.Defined
	}
	ranges := s.evaluator.Over(b)
	clear(s.gain)
	s.Grade = interval.Smooth
	for i, value := range ranges[:m] {
		s.Values[i], s.Grade = value.Interval, min(s.Grade, value.Grade)
		meets = meets || value.Grade != interval.Undefined
		if len(s.Jacobian) == 0 {
			continue
		}
		gradient := s.Jacobian[i*n:][:n]
		for k, partial := range ranges[m+i*n:][:n] {
			s.gain[k] += partial.Mul(s.offsets[k]).Width()
			gradient[k] = partial.Interval
			if partial.Grade < interval.Defined || value.Grade < interval.Smooth {
				gradient[k] = interval.Entire()
			}
		}
		if centered && value.Grade == interval.Smooth {
			s.Values[i] = s.Values[i].Intersect(MeanValue(s.AtCenter[i], gradient, s.offsets))
		}
	}
	return meets, centered
}

// At encloses the formulas at a point, or over any box, by plain intervals. The next call overwrites the result.
func (s *Survey) At(point Box) []interval.Range { return s.evaluator.Over(point)[:len(s.Values)] }

// Halves splits the box last looked at through its center, along the side that does most to widen the values.
func (s *Survey) Halves(b Box) (lower, upper Box) {
	hasGains := !slices.ContainsFunc(s.gain, number.NotFinite) && slices.Max(s.gain) > 0
	best, score := 0, -1.0
	for k, side := range b {
		own := math.Atan(side.Hi) - math.Atan(side.Lo)
		if hasGains {
			own = s.gain[k]
		}
		if own > score {
			best, score = k, own
		}
	}
	return b.Halves(best, s.Center[best].Lo)
}

// Unrounded makes those formulas undefined in which simplifying had to round a constant
// of thousands of digits. Nothing is then concluded from them, since their error is unknown.
func Unrounded(formulas []*graph.Node) []*graph.Node {
	isRounded := map[graph.ID]bool{}
	for _, n := range graph.OrderWithin(func(n *graph.Node) bool { return !n.IsExact() }, formulas...) {
		isRounded[n.ID] = n.Op == op.Number && n.Value.IsFinite() ||
			slices.ContainsFunc(n.Args, func(arg *graph.Node) bool { return isRounded[arg.ID] })
	}
	formulas = slices.Clone(formulas)
	for i, n := range formulas {
		if isRounded[n.ID] {
			formulas[i] = graph.Float(math.NaN())
		}
	}
	return formulas
}
