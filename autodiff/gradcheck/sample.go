package gradcheck

import (
	"slices"

	"gdsh/internal/base/budget"
	g "gdsh/internal/ir/graph"
)

const (
	// guessBudget bounds the float64 operations spent on the guesses at one variable's slip.
	guessBudget = 2_000_000_000
	// What one node costs to build anew, and to compile, in those operations.
	rebuildCost, compileCost = 300, 10_000
	// telling is how many numbers must fit for that not to be chance.
	telling = 6
)

// sampler gives the values of formulas at a few fixed points, by which guesses at a slip are tested.
type sampler struct {
	points    []finding
	screening int  // how many of the first points a guess is screened at
	precise   bool // the error is too small for float64 to show
	budget    *budget.Budget
}

// newSampler picks the witness and some other points, with those where the claim is right among them.
func newSampler(pt *part, witness finding) *sampler {
	s := &sampler{points: []finding{witness}, budget: budget.New(witness.in.ctx, guessBudget)}
	s.precise = witness.isFaint() && pt.claim != nil && witness.in.tape(nil, pt.truth) != nil
	taken := map[*instance]int{witness.in: 1}
	for _, f := range pt.findings {
		if (f.outcome == differs || f.outcome == agrees) && taken[f.in] < telling && !slices.Equal(f.x, witness.x) {
			s.points = append(s.points, f)
			taken[f.in]++
		}
	}
	for _, f := range pt.findings {
		if f.outcome == agrees && !slices.ContainsFunc(s.points, func(p finding) bool { return p.outcome == agrees }) {
			s.points = append(s.points, f)
		}
	}
	elsewhere := func(f finding) int { return rank(f.in != witness.in) }
	slices.SortStableFunc(s.points, func(a, b finding) int { return elsewhere(a) - elsewhere(b) })
	s.screening = taken[witness.in]
	return s
}

func rank(isLater bool) int {
	if isLater {
		return 1
	}
	return 0
}

func (s *sampler) isSpent() bool { return s.budget.Err() != nil }

// of returns the entries of n at each point. Once the budget is spent it returns nil, which matches nothing.
func (s *sampler) of(n *g.Node) [][]float64 { return s.valuesAt(s.points, []*g.Node{n})[0] }

// valuesAt returns the entries of each formula at each of points, or nil for one that is nil.
func (s *sampler) valuesAt(points []finding, formulas []*g.Node) [][][]float64 {
	values := make([][][]float64, len(formulas))
	present := slices.DeleteFunc(slices.Clone(formulas), func(n *g.Node) bool { return n == nil })
	evaluators := map[*instance]func([]float64) []float64{}
	for _, point := range points {
		if evaluators[point.in] == nil && s.budget.Spend(compileCost*len(g.Order(present...))) && len(present) > 0 {
			evaluators[point.in] = s.evaluator(point.in, present)
		}
		if s.isSpent() || len(present) == 0 {
			return make([][][]float64, len(formulas))
		}
		entries := evaluators[point.in](point.x)
		for i, n := range formulas {
			if n != nil && len(entries) > 0 {
				length := point.in.binding.Shape(n.Shape).Len()
				values[i], entries = append(values[i], entries[:length]), entries[length:]
			}
		}
	}
	return values
}

func (s *sampler) evaluator(in *instance, formulas []*g.Node) func([]float64) []float64 {
	if !s.precise {
		routine := in.routine(formulas...)
		return func(x []float64) []float64 {
			if !s.budget.Spend(int(routine.Cost())) {
				return nil
			}
			return slices.Clone(routine.Run(x))
		}
	}
	tape := in.tape(nil, formulas...)
	return func(x []float64) []float64 {
		if tape == nil || !s.budget.Spend(compileCost*tape.Cost()/4) {
			return nil
		}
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
