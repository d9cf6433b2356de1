package gradcheck

import (
	"math"
	"slices"

	g "gdsh/internal/ir/graph"
	"gdsh/internal/solve/problem"
	"gdsh/internal/verify/ball"
	"gdsh/internal/verify/enclose"
	"gdsh/internal/verify/interval"
)

const (
	firstPrecision = ball.Precision(256)
	lastPrecision  = 4 * firstPrecision
	// dataPrecision is ample beside the rounding of data.
	dataPrecision = ball.Precision(128)
	// agreementBits is how many leading bits two values must be known to share to agree.
	agreementBits = 150
	// roundingSlack is how many bits of a computed array may be lost to the roundings that made it.
	roundingSlack = 12
)

// precise compares a formula with the derivative in arithmetic that bounds its error.
// A point stands for the decimals that it prints as, so that 0.1 is on the kink of abs(x - 0.1).
type precise struct {
	in                       *instance
	claim                    *g.Function
	variable                 int // the position of the unknown that the claim is for
	cost                     float64
	isExact                  bool          // there is no data and no rounded number
	onlyKinks                bool          // algebra has settled the other points
	truth                    *enclose.Tape // f, then the derivative
	claimed                  *enclose.Tape
	residual                 *enclose.Tape // or nil
	truthGrades, claimGrades *enclose.Evaluator
}

// newPrecise returns nil if the claim is code, or too large to write out.
func (in *instance) newPrecise(pt *part) *precise {
	if pt.claim == nil {
		return nil
	}
	c := &precise{in: in, claim: in.claimOf(pt), onlyKinks: pt.proof != unproved}
	c.variable = in.unknowns[pt.variable.Name]
	c.truth = in.tape(in.f.Guards(), in.f.Body(), pt.truth)
	if c.truth == nil {
		return nil
	}
	c.claimed = in.tape(c.claim.Guards(), c.claim.Body())
	if c.claimed == nil {
		return nil
	}
	c.cost = float64(c.truth.Cost() + c.claimed.Cost())
	c.isExact = c.truth.IsExact() && c.claimed.IsExact() && in.uncertain == nil
	c.residual = in.residualTape(pt)
	c.truthGrades, c.claimGrades = c.truth.NewEvaluator(), c.claimed.NewEvaluator()
	return c
}

func isRough(r interval.Range) bool { return r.Grade < interval.Smooth }

func (c *precise) compare(x []float64) finding {
	exact := decimals(x)
	box := boxAround(exact)
	switch f := c.truthGrades.Over(box)[0]; {
	case f.Grade == interval.Undefined:
		return finding{}
	case isRough(f):
		return c.compareAtKink(x)
	case c.onlyKinks && !slices.ContainsFunc(c.claimGrades.Over(box), isRough):
		return finding{outcome: agrees, in: c.in, x: x, certain: true}
	}
	p := firstPrecision
	if !c.isExact {
		p = dataPrecision
	}
	for ; ; p *= 4 {
		point := balls(exact, p)
		truth := c.in.at(c.truth, point, p)
		if slices.ContainsFunc(truth, ball.Ball.IsUndefined) {
			return c.compareAtKink(x) // the formula of the derivative fails, as n*x^(n - 1) does at 0
		}
		f := c.judge(x, truth[1:], c.in.at(c.residual, point, p), p)
		if f.outcome != silent {
			return f
		}
		if p == lastPrecision || !c.isExact {
			return finding{outcome: unknown}
		}
	}
}

// claimAt returns the entries of the claim. Where balls cannot tell, as of 0.1 - 0.1, it puts the decimals in first.
func (c *precise) claimAt(x []float64, p ball.Precision) []ball.Ball {
	const cheap = 2000
	exact := decimals(x)
	claimed := c.in.at(c.claimed, balls(exact, p), p)
	isUnknown := func(b ball.Ball) bool { return !b.IsAccurate(int(p)/2) && !b.IsZero() && !b.IsUndefined() }
	if !slices.ContainsFunc(claimed, isUnknown) || !c.isExact || c.cost > cheap {
		return claimed
	}
	closed := c.claim.Bind(c.in.decimalsAt(x))
	tape, err := enclose.Compile(nil, []*g.Node{closed.Body()}, closed.Guards())
	if err != nil {
		return claimed
	}
	// Folding is exact only up to a size, so a result that was rounded may at most show that there is none.
	if folded := c.in.at(tape, nil, p); closed.Body().IsExact() || problem.Defined(closed.Guards()).Is(0) {
		return folded
	}
	return claimed
}

// judge compares the claim with the entries of a derivative that is known to exist.
func (c *precise) judge(x []float64, truth, residual []ball.Ball, p ball.Precision) finding {
	claimed := c.claimAt(x, p)
	worst, allAgree := finding{}, true
	for i, actual := range truth {
		f := finding{in: c.in, x: x, entry: i, claimed: claimed[i].Float64(), actual: actual.Float64(), certain: true}
		gap := p.Sub(claimed[i], actual)
		if residual != nil && gap.IsReal() && residual[i].IsAccurate(roundingSlack) && residual[i].IsNonZero() {
			gap = residual[i]
		}
		f.gap = gap.Float64()
		switch {
		case actual.IsReal() && claimed[i].IsUndefined():
			if !c.in.isOnEdge(x) {
				f.outcome = undefined
			}
		case gap.IsNonZero() && (c.isExact || gap.IsAccurate(roundingSlack)):
			f.outcome = differs
		case c.isNegligible(gap, actual):
			continue
		}
		allAgree = false
		if f.outcome > worst.outcome || f.outcome == differs && worst.outcome == differs && isPlainer(f, worst) {
			worst = f
		}
	}
	if allAgree {
		return finding{outcome: agrees, in: c.in, x: x, certain: true}
	}
	return worst
}

func isPlainer(f, than finding) bool { return math.Abs(f.gap) > math.Abs(than.gap) }

// isNegligible reports whether a gap that may be 0 is also known to be small.
func (c *precise) isNegligible(gap, actual ball.Ball) bool {
	bits := agreementBits
	if !c.isExact {
		bits = 2 * roundingSlack
	}
	size := math.Abs(actual.Float64())
	if !actual.IsNonZero() {
		size = 1
	}
	lo, hi := gap.Shift(bits).Bounds()
	return max(-lo, hi) <= size && size < math.Inf(1)
}
