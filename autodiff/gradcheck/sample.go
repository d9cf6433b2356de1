package gradcheck

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	g "gdsh/internal/ir/graph"
)

const (
	// guessBudget bounds the float64 operations spent on the guesses at one variable's slip.
	guessBudget = 3e9
	// compileCost is what one node costs to compile, in those operations.
	compileCost = 20_000
	// matchTolerance is the part of the claim's error that a guess may leave unexplained.
	matchTolerance = 1e-7
)

// sampler gives the values of formulas at a few fixed points, by which guesses at a slip are tested.
type sampler struct {
	points  []finding
	precise bool // the error is too small for float64 to show
	work    float64
}

// newSampler picks the witness and some other points, with those where the claim is right among them.
func newSampler(pt *part, witness finding) *sampler {
	s := &sampler{points: []finding{witness}}
	s.precise = witness.isFaint() && pt.claim != nil && witness.in.tape(nil, pt.truth) != nil
	taken := map[*instance]int{witness.in: 1}
	for _, f := range pt.findings {
		if (f.outcome == differs || f.outcome == agrees) && taken[f.in] < 6 && !slices.Equal(f.x, witness.x) {
			s.points = append(s.points, f)
			taken[f.in]++
		}
	}
	for _, f := range pt.findings {
		if f.outcome == agrees && !slices.ContainsFunc(s.points, func(p finding) bool { return p.outcome == agrees }) {
			s.points = append(s.points, f)
		}
	}
	return s
}

func (s *sampler) isSpent() bool { return s.work > guessBudget || s.points[0].in.ctx.Err() != nil }

// of returns the entries of n at each point. Once the budget is spent it returns nil, which matches nothing.
func (s *sampler) of(n *g.Node) [][]float64 {
	if s.isSpent() {
		return nil
	}
	values := make([][]float64, len(s.points))
	evaluators := map[*instance]func([]float64) []float64{}
	for i, point := range s.points {
		if evaluators[point.in] == nil {
			s.work += compileCost * float64(len(g.Order(n)))
			evaluators[point.in] = s.evaluator(point.in, n)
		}
		values[i] = evaluators[point.in](point.x)
	}
	return values
}

func (s *sampler) evaluator(in *instance, n *g.Node) func([]float64) []float64 {
	if !s.precise {
		routine := in.routine(n)
		return func(x []float64) []float64 {
			s.work += routine.Cost()
			return slices.Clone(routine.Run(x))
		}
	}
	tape := in.tape(nil, n)
	return func(x []float64) []float64 {
		if tape == nil {
			return nil
		}
		s.work += compileCost * float64(tape.Cost()) / 4
		balls := in.at(tape, balls(decimals(x), firstPrecision), firstPrecision)
		values := make([]float64, len(balls))
		for i, ball := range balls {
			values[i] = ball.Float64()
			if ball.IsReal() && !ball.IsNonZero() {
				values[i] = 0
			}
		}
		return values
	}
}

// ratio returns the c for which a is c*b at every point, within a part of a's size there, if there is one.
// floor is the size at each point below which a is only rounding.
func ratio(a, b [][]float64, floor []float64) (c float64, ok bool) {
	if !slices.EqualFunc(a, b, func(a, b []float64) bool { return len(a) == len(b) }) {
		return 0, false
	}
	for i := range a {
		if c == 0 && floats.Norm(a[i], math.Inf(1)) > 100*floor[i] {
			k := floats.MaxIdx(absolute(a[i]))
			c = a[i][k] / b[i][k]
		}
	}
	for i := range a {
		allowed := matchTolerance*floats.Norm(a[i], math.Inf(1)) + floor[i]
		for k := range a[i] {
			if !(math.Abs(a[i][k]-c*b[i][k]) <= allowed) {
				return 0, false
			}
		}
	}
	return c, c != 0
}

func absolute(values []float64) []float64 {
	sizes := make([]float64, len(values))
	for i, v := range values {
		sizes[i] = math.Abs(v)
	}
	return sizes
}

func isNear(x, y float64) bool { return math.Abs(x-y) <= 10*matchTolerance*math.Abs(y) }
