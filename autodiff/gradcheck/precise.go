package gradcheck

import (
	"math"
	"slices"

	"gdsh/internal/bigmath"
	"gdsh/internal/bound"
	g "gdsh/internal/graph"
	"gdsh/internal/interval"
	"gdsh/internal/number"
)

const (
	firstPrecision = bigmath.Precision(256)
	lastPrecision  = 4 * firstPrecision
	// agreementBits is how many leading bits two values must be known to share to agree.
	agreementBits = 150
	// roundingSlack is how many bits of a computed array may be lost to the roundings that made it.
	roundingSlack = 12
	// nearBits puts a neighbour of a point at 2^-nearBits from it.
	nearBits = 160
)

// precise compares a formula with the derivative in arithmetic that bounds its error.
type precise struct {
	in      *instance
	claim   *g.Function
	truth   *bound.Tape // f, then the derivative
	claimed *bound.Tape // the claim, then its gap to the derivative, in which common terms have cancelled
	grades  *bound.Evaluator
}

// newPrecise returns nil if the claim is code, or too large to write out.
func (in *instance) newPrecise(pt *part) *precise {
	if pt.claim == nil {
		return nil
	}
	claim, truth := in.claimOf(pt), in.bind(pt.truth)
	truthTape, err := bound.Compile(in.f.Params(), []*g.Node{in.f.Body(), truth}, in.f.Guards())
	if err != nil || in.ctx.Err() != nil {
		return nil
	}
	outputs := []*g.Node{claim.Body()}
	if claim.Body().IsExact() && truth.IsExact() { // cancelling would round the other numbers
		outputs = append(outputs, g.Sub(claim.Body(), truth))
	}
	claimTape, err := bound.Compile(in.f.Params(), outputs, claim.Guards())
	if err != nil {
		return nil
	}
	truthTape = truthTape.WithRounding()
	return &precise{in, claim, truthTape, claimTape.WithRounding(), truthTape.NewEvaluator()}
}

func (c *precise) cost() float64 { return float64(c.truth.Cost() + c.claimed.Cost()) }

func (c *precise) isExact() bool { return c.truth.IsExact() && c.claimed.IsExact() }

func (c *precise) compare(x []float64) finding {
	grade := c.grades.Over(pointBox(x))[0].Grade
	if grade == interval.Undefined {
		return finding{}
	}
	if grade < interval.Smooth {
		return c.compareAtKink(x)
	}
	point := bigmath.Floats(x...)
	for p := firstPrecision; ; p *= 4 {
		truth, claimed := c.at(c.truth, point, p), c.at(c.claimed, point, p)
		if slices.ContainsFunc(truth, bigmath.Ball.IsUndefined) {
			return c.compareAtKink(x) // the formula of the derivative fails, as n*x^(n - 1) does at 0
		}
		f := c.judge(x, truth[1:], claimed, p)
		if f.outcome != silent || p == lastPrecision || !c.isExact() {
			return f
		}
	}
}

// at returns the outputs of a tape, all unknown if the work was cancelled.
func (c *precise) at(tape *bound.Tape, point []bigmath.Ball, p bigmath.Precision) []bigmath.Ball {
	values, err := tape.At(c.in.ctx, point, p)
	if err != nil {
		return make([]bigmath.Ball, tape.OutputLen())
	}
	return values
}

// judge compares the entries of a derivative that is known to exist with the outputs of the claim's tape.
func (c *precise) judge(x []float64, truth, claimed []bigmath.Ball, p bigmath.Precision) finding {
	worst, allAgree := finding{}, true
	for i, actual := range truth {
		f := finding{in: c.in, x: x, entry: i, claimed: claimed[i].Float64(), actual: actual.Float64(), certain: true}
		gap := p.Sub(claimed[i], actual)
		if len(claimed) > len(truth) && gap.IsReal() && claimed[len(truth)+i].IsNonZero() {
			gap = claimed[len(truth)+i]
		}
		switch f.gap = gap.Float64(); {
		case actual.IsReal() && (claimed[i].IsUndefined() || !claimed[i].IsReal() && c.dividesByZero(x)):
			if !c.in.isOnEdge(x) {
				f.outcome = undefined
			}
		case gap.IsNonZero() && (c.isExact() || gap.IsAccurate(roundingSlack)):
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
func (c *precise) isNegligible(gap, actual bigmath.Ball) bool {
	bits := agreementBits
	if !c.isExact() {
		bits = 2 * roundingSlack
	}
	size := math.Abs(actual.Float64())
	if !actual.IsNonZero() {
		size = 1
	}
	lo, hi := gap.Shift(bits).Bounds()
	return max(-lo, hi) <= size && size < math.Inf(1)
}

// dividesByZero reports whether a divisor of the claim is 0 at the decimals that x prints as, such as 0.1.
func (c *precise) dividesByZero(x []float64) bool {
	values := map[string]*g.Node{}
	for i, v := range c.in.f.Params() {
		if v.Shape.IsScalar() {
			decimal, _ := number.Parse(number.Text(x[c.in.offsets[i]]))
			values[v.Name] = g.Num(decimal)
		}
	}
	return slices.ContainsFunc(c.claim.Guards(), func(guard g.Guard) bool {
		return guard.Need == g.NeedNonZero && guard.When == nil && guard.Arg.IsExact() &&
			g.Substitute(g.Binding{Values: values}, guard.Arg)[0].Is(0)
	})
}

// compareAtKink judges a point where a part of f is not smooth. If f is continuous there and its
// derivative has one limit from all sides tried, that limit is the derivative; otherwise there is none.
func (c *precise) compareAtKink(x []float64) finding {
	const p, tolerance = 2 * firstPrecision, 1e-9
	point := bigmath.Floats(x...)
	value := c.at(c.truth, point, p)[0]
	if !value.IsReal() || c.in.isOnEdge(x) {
		return finding{}
	}
	var limit []bigmath.Ball
	spread := 0.0
	for _, neighbour := range c.neighbours(point, p) {
		near := c.at(c.truth, neighbour, p)
		if limit == nil {
			limit = slices.Concat([]bigmath.Ball{value}, near[1:])
		}
		for i := range near {
			lo, hi := p.Sub(near[i], limit[i]).Bounds()
			if spread = max(spread, -lo, hi); !(spread < tolerance) {
				return finding{}
			}
		}
	}
	f := c.judge(x, limit[1:], c.at(c.claimed, point, p)[:len(limit)-1], p)
	// The limit is only known to about the spread, and agreement to that is too weak to count.
	if f.outcome == differs && math.Abs(f.gap) <= max(1e6*spread, tolerance*tolerance) || f.outcome == agrees {
		return finding{}
	}
	if math.Abs(f.actual) <= 1e3*spread {
		f.actual = 0
	}
	return f
}

// neighbours returns points extremely near to one, in opposite pairs.
func (c *precise) neighbours(point []bigmath.Ball, p bigmath.Precision) [][]bigmath.Ball {
	var neighbours [][]bigmath.Ball
	for range min(len(point)+1, 4) {
		ahead, behind := make([]bigmath.Ball, len(point)), make([]bigmath.Ball, len(point))
		for i, x := range point {
			step := bigmath.Float(c.in.random.NormFloat64()).Shift(-nearBits)
			ahead[i], behind[i] = p.Add(x, step), p.Sub(x, step)
		}
		neighbours = append(neighbours, ahead, behind)
	}
	return neighbours
}
