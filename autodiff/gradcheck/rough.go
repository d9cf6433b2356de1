package gradcheck

import (
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"

	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/number"
	"gdsh/internal/solve/problem"
	"gdsh/internal/verify/ball"
	"gdsh/internal/verify/enclose"
	careful "gdsh/internal/verify/precise"
)

const (
	// jiggles is how many points, a few roundings away from the one compared, show how noisy the values are.
	jiggles = 2
	// A gap under agreeingNoises times the noise is agreement, and one over differingNoises times it is an error.
	agreeingNoises  = 300
	differingNoises = 1e5
	// solverMargin is how many times its tolerance the error of a differential equation may have grown to.
	solverMargin = 30
	// modest is the size of entries up to which code is expected not to overflow.
	modest = 20
)

// rough compares a claim with the derivative in float64, against an estimate of their rounding errors.
// It serves for code, and for data too large for high precision.
type rough struct {
	in           *instance
	pt           *part
	truth, claim *problem.Routine
	defined      *problem.Routine
	enclosure    *enclose.Evaluator // of the derivative, for code; nil if it is too large
	residual     *enclose.Tape      // or nil
	// typical is the size of the derivative at the first point. A form that cancels elsewhere errs by a part of it.
	typical float64
	// solved is the tolerance of any differential equations or integrals that give the values.
	solved  float64
	careful *careful.Formula // the claim, where only the derivative is beyond high precision; or nil
}

func (in *instance) newRough(pt *part) *rough {
	c := &rough{in: in, pt: pt, truth: in.routine(pt.truth), residual: in.residualTape(pt)}
	c.solved = graph.Accuracy(pt.truth)
	if pt.claim != nil {
		c.solved = max(c.solved, graph.Accuracy(pt.claim.Body()))
	}
	if pt.claim != nil && pt.truth.HasBody() {
		c.careful = careful.Compile(in.claimOf(pt))
	}
	if pt.claim != nil {
		c.claim, c.defined = in.routine(pt.claim.Body()), in.routine(problem.Defined(in.claimOf(pt).Guards()))
	} else if tape := in.tape(nil, pt.truth); tape != nil {
		c.enclosure = tape.NewEvaluator()
	}
	return c
}

func (c *rough) compareAll(points [][]float64, budget float64) []finding {
	cost := 2 * (jiggles + 1) * (c.truth.Cost() + 20*float64(c.in.f.Len()))
	if c.solved > 0 { // far out, solving takes long and its errors add up
		points = slices.DeleteFunc(slices.Clone(points), func(x []float64) bool { return !c.isModest(x) })
	}
	points = thinned(points, affordable(budget, cost, leastPoints+1, len(points)))
	var findings []finding
	for _, x := range points {
		isLong := cost > budget/1000 && len(findings) > 1
		if c.in.ctx.Err() != nil || isLong && slices.ContainsFunc(findings, finding.isWitness) {
			break
		}
		f := c.compare(finding{x: x})
		if f.outcome == differs && c.enclosure == nil && !f.certain && !c.persists(f) {
			f.outcome = suspect
		}
		findings = append(findings, f)
	}
	return findings
}

// persists reports whether a gap is much the same a little way off, as one that comes from cancellation is not.
func (c *rough) persists(f finding) bool {
	for _, stretch := range []float64{1.01, 0.97} {
		x := floats.ScaleTo(make([]float64, len(f.x)), stretch, f.x)
		actual, claimed, _ := c.values(finding{x: x})
		if change := (claimed[f.entry] - actual[f.entry]) / f.gap; !(0.7 < change && change < 1.4) {
			return false
		}
	}
	return true
}

// values returns the derivative and the claim at a point, and whether the claim has failed to have a value.
func (c *rough) values(at finding) (actual, claimed []float64, fails bool) {
	x := at.x
	actual = slices.Clone(c.truth.Run(x))
	if c.claim == nil {
		claimed = c.in.claimedAt(c.pt, at)
		return actual, claimed, slices.ContainsFunc(claimed, number.NotFinite) && (c.pt.numbers != nil || c.isModest(x))
	}
	claimed = c.careful.Refine(c.in.ctx, x, slices.Clone(c.claim.Run(x)))
	return actual, claimed, slices.Equal(c.defined.Run(x), []float64{0})
}

// isModest reports whether x is modest in each entry that the user has not bounded.
func (c *rough) isModest(x []float64) bool {
	for i, v := range x {
		if math.Abs(v) > modest && math.IsInf(c.in.box.Hi[i]-c.in.box.Lo[i], 0) {
			return false
		}
	}
	return true
}

// compare completes a finding that has only its point.
func (c *rough) compare(at finding) finding {
	at.in = c.in
	actual, claimed, fails := c.values(at)
	if len(actual) != len(claimed) || slices.ContainsFunc(actual, number.NotFinite) {
		return finding{}
	}
	if c.typical == 0 {
		c.typical = floats.Norm(actual, math.Inf(1))
	}
	noise, alwaysFails := c.noise(at, actual, claimed, fails)
	switch {
	case fails && alwaysFails:
		at.outcome, at.entry = undefined, max(slices.IndexFunc(claimed, number.NotFinite), 0)
		at.claimed, at.actual = math.NaN(), actual[at.entry]
		return at
	case fails || slices.ContainsFunc(claimed, number.NotFinite) || slices.ContainsFunc(noise, number.NotFinite):
		return finding{}
	}
	return c.judge(at, actual, claimed, noise)
}

// judge returns the finding for the entry that differs most.
func (c *rough) judge(at finding, actual, claimed, noise []float64) finding {
	residual := sync.OnceValue(func() []ball.Ball {
		if c.residual == nil || c.residual.Cost() >= preciseBudget/1000 {
			return make([]ball.Ball, len(actual))
		}
		return c.in.at(c.residual, balls(decimals(at.x), firstPrecision), firstPrecision)
	})
	rounding, slack := c.slack(at.x, actual, claimed, noise)
	size := floats.Norm(actual, math.Inf(1))
	scale, accuracy := max(size, c.typical), number.Epsilon+c.solved*solverMargin/agreeingNoises
	at.outcome, at.rounding = agrees, floats.Norm(rounding, math.Inf(1))
	worst, margin := at, float64(unclearSlacks)
	if c.in.tol > 0 {
		margin = 1
	}
	for i, own := range noise {
		f, level := at, own+accuracy*scale
		f.entry, f.claimed, f.actual, f.gap = i, claimed[i], actual[i], claimed[i]-actual[i]
		switch gap := math.Abs(f.gap); {
		case gap > max(differingNoises*level, margin*slack[i]):
			f.outcome = differs
		case gap == 0 && c.pt.numbers != nil:
			continue
		case own > 1e-9*scale: // a kink, or hopeless cancellation
			f.outcome = silent
		case worst.outcome != differs && residual()[i].IsNonZero():
			f.outcome, f.gap, f.certain = differs, residual()[i].Float64(), true
		case gap <= agreeingNoises*level:
			continue
		case gap > slack[i]+agreeingNoises*level:
			f.outcome = unclear
		case gap > scale/10 && c.in.tol == 0: // the rounding swamps the derivative
			f.outcome = silent
		case gap > rounding[i]+agreeingNoises*level:
			worst.excess = max(worst.excess, gap/scale)
			continue
		default:
			worst.isLoose = true
			continue
		}
		if worst.outcome == agrees || f.outcome > worst.outcome || f.outcome == worst.outcome && isPlainer(f, worst) {
			worst = f
		}
	}
	return worst
}

// noise returns how much each entry of the two sides moves when x moves by a few roundings.
func (c *rough) noise(at finding, actual, claimed []float64, fails bool) (noise []float64, alwaysFails bool) {
	x, noise := at.x, make([]float64, len(actual))
	shift, moved := make([]float64, len(x)), make([]float64, len(x))
	for i, v := range x {
		rounding := math.Abs(v)*number.Epsilon + 1e-30
		shift[i] = rounding * (2 + 6*c.in.random.Float64()) * float64(1-2*c.in.random.IntN(2))
	}
	if c.enclosure != nil { // cancellation, as in 1 - cos(x), errs in steps too wide for a jiggle to cross
		for i, values := range c.enclosure.Over(boxAround(decimals(x))) {
			noise[i] = values.Width() / 16
		}
	}
	for k := range jiggles {
		at.x = floats.AddScaledTo(moved, x, float64(1-2*k), shift)
		nearActual, nearClaimed, nearFails := c.values(at)
		if c.pt.precision != (precision{}) { // a step of their own rounding is no noise of float64
			nearClaimed = claimed
		}
		fails = fails && nearFails && c.in.isInside(moved)
		for i := range noise {
			noise[i] = max(noise[i], math.Abs(nearActual[i]-actual[i])+math.Abs(nearClaimed[i]-claimed[i]))
		}
	}
	return noise, fails
}
