package convex_test

import (
	"flag"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gdsh/autodiff"
	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/number"
	"gdsh/internal/solve/problem"
	"gdsh/internal/testkit/formulatest"
	"gdsh/internal/verify/ball"
	"gdsh/internal/verify/curvature"
	"gdsh/internal/verify/ranges"
	"gdsh/optim"
	"gdsh/optim/convex"
)

var formulas = flag.Int("formulas", 100, "how many random formulas each property is tested on")

const precision ball.Precision = 192

// A trial is a random formula on a random box.
type trial struct {
	name   string
	at     func([]ball.Ball) ball.Ball // the value in high precision
	f      *graph.Function
	over   []optim.Range
	random *rand.Rand
}

func newTrial(seed int) trial {
	functions := append(formulatest.Common(), formulatest.Kinked()...)
	if seed%3 == 0 {
		functions = nil
	}
	g := formulatest.New(uint64(seed), 1+seed%5/3, functions...)
	formula := g.Formula(2 + seed%7/3)
	return trial{
		name: formula.String(), f: g.Function(formula), over: randomBox(len(g.Vars), g.Rand), random: g.Rand,
		at: func(x []ball.Ball) ball.Ball { return formula.At(x, precision) },
	}
}

func randomBox(n int, random *rand.Rand) []optim.Range {
	ends := []float64{math.Inf(-1), -4, -1, 0, 0, 0.25, 1, 2, 6, math.Inf(1)}
	over := make([]optim.Range, n)
	for i := range over {
		lo := random.IntN(len(ends) - 2)
		over[i] = optim.Range{Lo: ends[lo], Hi: ends[lo+2+random.IntN(len(ends)-lo-2)]}
	}
	return over
}

// point draws from the box, often on a coarse grid, where kinks, poles and ends lie.
func (tr trial) point() []float64 {
	x := make([]float64, len(tr.over))
	grid, reach := [...]float64{2, 8, 1 << 20}[tr.random.IntN(3)], [...]float64{7, 7, 40}[tr.random.IntN(3)]
	for i, side := range tr.over {
		lo, hi := max(side.Lo, -reach), min(side.Hi, reach)
		x[i] = min(max(math.Round((lo+(hi-lo)*tr.random.Float64())*grid)/grid, lo), hi)
	}
	return x
}

// gap returns how far the formula, times sign, is above the middle of a chord.
func (tr trial) gap(a, b []ball.Ball, sign int64) (gap ball.Ball, hole bool) {
	middle := make([]ball.Ball, len(a))
	for i := range a {
		middle[i] = precision.Add(a[i], b[i]).Shift(-1)
	}
	ends := precision.Add(tr.at(a), tr.at(b))
	between := tr.at(middle)
	gap = precision.Mul(ball.Int(sign), precision.Sub(between, ends.Shift(-1)))
	return gap, ends.IsReal() && between.IsUndefined()
}

// refutation samples chords densely in float64, and returns one that high precision confirms, if any.
func (tr trial) refutation(t *testing.T, sign int64, strict bool) [][]float64 {
	o := problem.New(t.Context(), tr.f)
	for chord, checked := 0, 0; chord < 1500 && checked < 12; chord++ {
		a, b, middle := tr.point(), tr.point(), make([]float64, len(tr.over))
		for i := range middle {
			middle[i] = (a[i] + b[i]) / 2
		}
		ends := (o.Value(a) + o.Value(b)) / 2
		if math.IsNaN(ends) || slices.Equal(a, b) || float64(sign)*(o.Value(middle)-ends) < 0 {
			continue
		}
		if !strict && math.Abs(o.Value(middle)-ends) <= 1e-13*(1+math.Abs(ends)) {
			continue
		}
		checked++
		gap, hole := tr.gap(ball.Floats(a...), ball.Floats(b...), sign)
		if hole || gap.IsPositive() || strict && gap.IsZero() {
			return [][]float64{a, b}
		}
	}
	return nil
}

// checkProofs samples whatever is proved of the trial, and returns the number of proofs. It asks the prover
// directly, since Check would hide a wrong proof behind a counterexample that it found first.
func (tr trial) checkProofs(t *testing.T) (proved int) {
	question, over := curvature.Question{Function: tr.f}, tr.over
	for _, param := range tr.f.Params() {
		sides := make([]ranges.Exact, param.Shape.Len())
		for i := range sides {
			sides[i], over = ranges.Decimals(over[0].Lo, over[0].Hi), over[1:]
		}
		question.Over = append(question.Over, sides)
	}
	for _, want := range []curvature.Sign{curvature.Convex, curvature.Concave} {
		if proof := question.Prove(t.Context(), want, curvature.Brief); proof != nil {
			proved++
			assert.Nil(t, tr.refutation(t, int64(want), proof.Strict), "%s over %v is called %s: %+v",
				tr.name, tr.over, want, proof)
		}
	}
	return proved
}

func TestSamplingRefutesNoProof(t *testing.T) {
	proved := 0
	for seed := range *formulas {
		proved += newTrial(seed).checkProofs(t)
	}
	assert.Greater(t, proved, *formulas/3)
}

func TestWitnessesHoldOnTheFormulaAsDrawn(t *testing.T) {
	refuted := 0
	for seed := range *formulas / 4 {
		tr := newTrial(seed)
		result, err := convex.Check(t.Context(), (*autodiff.Func)(tr.f), convex.Options{Over: tr.over})
		if err != nil {
			require.ErrorContains(t, err, "not defined")
			continue
		}
		w := result.Witness
		if w == nil {
			continue
		}
		refuted++
		for i, side := range tr.over {
			assert.True(t, side.Lo <= min(w.A[i], w.B[i]) && max(w.A[i], w.B[i]) <= side.Hi, "seed %d", seed)
		}
		gap, hole := tr.gap(decimals(w.A), decimals(w.B), 1)
		if math.IsInf(w.Gap, 1) {
			assert.True(t, hole || !gap.IsAccurate(10), "seed %d: %s has no hole in %v", seed, tr.name, w)
		} else if gap.IsAccurate(40) {
			assert.InEpsilon(t, gap.Float64(), w.Gap, 1e-2, "seed %d: %s", seed, tr.name)
		}
	}
	assert.Greater(t, refuted, *formulas/16)
}

func decimals(x []float64) []ball.Ball {
	balls := make([]ball.Ball, len(x))
	for i, entry := range x {
		balls[i] = precision.Number(number.Decimal(entry))
	}
	return balls
}
