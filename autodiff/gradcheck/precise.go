package gradcheck

import (
	"math"
	"slices"

	"gdsh/internal/bigmath"
	"gdsh/internal/bound"
	g "gdsh/internal/graph"
	"gdsh/internal/interval"
	"gdsh/internal/number"
	"gdsh/internal/objective"
	"gdsh/internal/op"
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
	// mostEntries bounds the entries and products of the arrays in a formula that is computed in high precision.
	mostEntries = 30_000
)

// precise compares a formula with the derivative in arithmetic that bounds its error.
// A point stands for the decimals that it prints as, so that 0.1 is on the kink of abs(x - 0.1).
type precise struct {
	in                       *instance
	claim                    *g.Function
	onlyKinks                bool        // algebra has settled the other points
	truth                    *bound.Tape // f, then the derivative
	claimed                  *bound.Tape
	residual                 *bound.Tape // or nil
	truthGrades, claimGrades *bound.Evaluator
}

// newPrecise returns nil if the claim is code, or too large to write out.
func (in *instance) newPrecise(pt *part) *precise {
	if pt.claim == nil {
		return nil
	}
	c := &precise{in: in, claim: in.claimOf(pt), onlyKinks: pt.proof != unproved}
	if c.truth = in.tape(in.f.Guards(), in.f.Body(), pt.truth); c.truth == nil {
		return nil
	}
	if c.claimed = in.tape(c.claim.Guards(), c.claim.Body()); c.claimed == nil {
		return nil
	}
	c.residual = in.residualTape(pt)
	c.truthGrades, c.claimGrades = c.truth.NewEvaluator(), c.claimed.NewEvaluator()
	return c
}

// tape returns the tape of formulas, on which data is as uncertain as its rounding, or nil if they are too large.
func (in *instance) tape(guards []g.Guard, formulas ...*g.Node) *bound.Tape {
	outputs := in.bindAll(formulas)
	entries := in.f.Len()
	for _, n := range g.OrderWithin((*g.Node).HasArray, outputs...) {
		if entries += n.Shape.Len(); n.Op == op.MatMul {
			entries += n.Shape.Len() * n.Args[0].Shape.Dims[1].N
		}
	}
	if entries > mostEntries || in.ctx.Err() != nil {
		return nil
	}
	tape, err := bound.Compile(in.f.Params(), outputs, guards)
	if err != nil {
		return nil
	}
	return tape.WithRounding()
}

func (in *instance) residualTape(pt *part) *bound.Tape {
	if pt.residual == nil {
		return nil
	}
	return in.tape(nil, pt.residual)
}

// decimals returns the shortest decimal of each entry of x.
func decimals(x []float64) []number.Number {
	point := make([]number.Number, len(x))
	for i, v := range x {
		point[i], _ = number.Parse(number.Text(math.Abs(v)))
		if v < 0 {
			point[i] = point[i].Neg()
		}
	}
	return point
}

// at returns the outputs of a tape, which are unknown if the work was cancelled. No tape has none.
func (in *instance) at(tape *bound.Tape, point []bigmath.Ball, p bigmath.Precision) []bigmath.Ball {
	if tape == nil {
		return nil
	}
	values, err := tape.At(in.ctx, point, p)
	if err != nil {
		return make([]bigmath.Ball, tape.OutputLen())
	}
	return values
}

func balls(point []number.Number, p bigmath.Precision) []bigmath.Ball {
	balls := make([]bigmath.Ball, len(point))
	for i, x := range point {
		balls[i] = p.Number(x)
	}
	return balls
}

func (c *precise) cost() float64 { return float64(c.truth.Cost() + c.claimed.Cost()) }

func (c *precise) isExact() bool { return c.truth.IsExact() && c.claimed.IsExact() }

func (c *precise) compare(x []float64) finding {
	exact := decimals(x)
	box := make([]interval.Interval, len(x))
	for i, v := range exact {
		box[i] = interval.Number(v)
	}
	isRough := func(r interval.Range) bool { return r.Grade < interval.Smooth }
	switch f := c.truthGrades.Over(box)[0]; {
	case f.Grade == interval.Undefined:
		return finding{}
	case isRough(f):
		return c.compareAtKink(x)
	case c.onlyKinks && !slices.ContainsFunc(c.claimGrades.Over(box), isRough):
		return finding{outcome: agrees, in: c.in, x: x, certain: true}
	}
	for p := firstPrecision; ; p *= 4 {
		point := balls(exact, p)
		truth := c.in.at(c.truth, point, p)
		if slices.ContainsFunc(truth, bigmath.Ball.IsUndefined) {
			return c.compareAtKink(x) // the formula of the derivative fails, as n*x^(n - 1) does at 0
		}
		f := c.judge(x, truth[1:], c.in.at(c.residual, point, p), p)
		if f.outcome != silent || p == lastPrecision || !c.isExact() {
			return f
		}
	}
}

// claimAt returns the entries of the claim. Where balls cannot tell, as of 0.1 - 0.1, it puts the decimals in first.
func (c *precise) claimAt(x []float64, p bigmath.Precision) []bigmath.Ball {
	const cheap = 500
	exact := decimals(x)
	claimed := c.in.at(c.claimed, balls(exact, p), p)
	isUnknown := func(b bigmath.Ball) bool { return !b.IsReal() && !b.IsUndefined() }
	if !slices.ContainsFunc(claimed, isUnknown) || !c.claimed.IsExact() || c.claimed.Cost() > cheap {
		return claimed
	}
	values := map[string]*g.Node{}
	for i, v := range c.in.f.Params() {
		var entries []*g.Node
		for _, decimal := range exact[c.in.offsets[i]:c.in.offsets[i+1]] {
			entries = append(entries, g.Num(decimal))
		}
		values[v.Name] = g.Assemble(v.Shape, entries)
	}
	closed := c.claim.Bind(g.Binding{Values: values})
	tape, err := bound.Compile(nil, []*g.Node{closed.Body()}, closed.Guards())
	if err != nil {
		return claimed
	}
	// Folding is exact only up to a size, so a result that was rounded may at most show that there is none.
	if folded := c.in.at(tape, nil, p); closed.Body().IsExact() || objective.Defined(closed.Guards()).Is(0) {
		return folded
	}
	return claimed
}

// judge compares the claim with the entries of a derivative that is known to exist.
func (c *precise) judge(x []float64, truth, residual []bigmath.Ball, p bigmath.Precision) finding {
	claimed := c.claimAt(x, p)
	worst, allAgree := finding{}, true
	for i, actual := range truth {
		f := finding{in: c.in, x: x, entry: i, claimed: claimed[i].Float64(), actual: actual.Float64(), certain: true}
		gap := p.Sub(claimed[i], actual)
		if residual != nil && gap.IsReal() && residual[i].IsAccurate(roundingSlack) && residual[i].IsNonZero() {
			gap = residual[i]
		}
		switch f.gap = gap.Float64(); {
		case actual.IsReal() && claimed[i].IsUndefined():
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

// compareAtKink judges a point where a part of f is not smooth. If f is continuous there and its
// derivative has one limit from all sides tried, that limit is the derivative; otherwise there is none.
func (c *precise) compareAtKink(x []float64) finding {
	const p, tolerance = 2 * firstPrecision, 1e-9
	point := balls(decimals(x), p)
	value := c.in.at(c.truth, point, p)[0]
	if !value.IsReal() || c.in.isOnEdge(x) {
		return finding{}
	}
	var limit []bigmath.Ball
	spread := 0.0
	for _, neighbour := range c.neighbours(point, p) {
		near := c.in.at(c.truth, neighbour, p)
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
	f := c.judge(x, limit[1:], nil, p)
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
	for range min(len(point), 3) {
		ahead, behind := make([]bigmath.Ball, len(point)), make([]bigmath.Ball, len(point))
		for i, x := range point {
			step := bigmath.Float(c.in.random.NormFloat64()).Shift(-nearBits)
			ahead[i], behind[i] = p.Add(x, step), p.Sub(x, step)
		}
		neighbours = append(neighbours, ahead, behind)
	}
	return neighbours
}
