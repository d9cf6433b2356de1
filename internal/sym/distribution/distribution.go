// Package distribution writes the densities, tails and quantiles of probability distributions as formulas, so that they
// can be differentiated, fitted and plotted like any other. What is known of a family is a row in a table.
package distribution

import (
	"math"
	"slices"
	"strings"

	"gdsh/internal/base/xslices"
	g "gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
	"gdsh/internal/sym/format"
)

// Family is a kind of distribution. Its formulas take a value inside the support, and then the parameters.
type Family struct {
	Name    string
	Doc     string
	Params  []Param
	Support Support

	// Typical returns parameters that give roughly this mean and variance.
	Typical func(mean, variance float64) []float64

	mean                func(args []*g.Node) *g.Node
	logDensity, cdf, sf formula
	quantile            formula // nil if it is to be searched for among the whole numbers
	logLikelihood       formula // takes the place of logDensity in a fit, which may go to extremes; or nil
}

type formula func(x *g.Node, args []*g.Node) *g.Node

// Param is a parameter of a family.
type Param struct {
	Name    string
	Default *g.Node // or nil
	kind    kind
}

// kind is the numbers that a parameter may take.
type kind uint8

const (
	anyNumber kind = iota
	positive
	nonNegative
	count
	probability
)

// Support is the values that a family gives.
type Support struct {
	Text  string // as in "whole numbers from 0"
	Whole bool

	low, high float64
	open      bool // the density may be 0 or infinite at an end, so a likelihood has no use for a value there
	trials    bool // the first parameter is the upper end
}

// Clamp returns the number nearest to x between the ends that hold for any parameters.
func (s Support) Clamp(x float64) float64 { return min(max(x, s.low), s.high) }

// Distribution is a family with a formula for each parameter.
type Distribution struct {
	*Family
	Args []*g.Node
}

// String returns the distribution as it is typed.
func (d Distribution) String() string {
	return d.Name + "(" + strings.Join(xslices.Map(d.Args, format.Text), ", ") + ")"
}

// Domain returns where the parameters are valid. Messages call the distribution by the text.
func (d Distribution) Domain(text string) *g.Domain {
	var domains []*g.Domain
	need := func(need g.Need, arg *g.Node) {
		domains = append(domains, g.Guarded(g.Guard{Need: need, Arg: arg, Text: text}))
	}
	for i, arg := range d.Args {
		switch d.Params[i].kind {
		case positive:
			need(g.NeedPositive, arg)
		case nonNegative:
			need(g.NeedNonNegative, arg)
		case count:
			need(g.NeedNonNegative, arg)
			if !arg.HasVar() {
				need(g.NeedNonNegative, g.Sub(floor(arg), arg))
			}
		case probability:
			need(g.NeedNonNegative, arg)
			need(g.NeedNonNegative, complement(arg))
		}
	}
	return g.Intersect(domains...)
}

// Ends returns the least and the greatest value, which may be infinite.
func (d Distribution) Ends() (low, high *g.Node) {
	if d.Support.trials {
		return g.Zero, d.Args[0]
	}
	return g.Float(d.Support.low), g.Float(d.Support.high)
}

// Mean returns the expected value.
func (d Distribution) Mean() *g.Node { return d.spread(d.mean(d.Args)) }

// spread repeats n to the shape of the parameters, in case it has lost some of them.
func (d Distribution) spread(n *g.Node, others ...*g.Node) *g.Node {
	return g.Broadcast(n, g.JoinShapes(slices.Concat(d.Args, others)...))
}

// beyond returns the conditions that x is before the lower end and past the upper one.
func (d Distribution) beyond(x *g.Node, before, past func(a, b *g.Node) *g.Node) (under, over *g.Node) {
	low, high := d.Ends()
	under, over = g.Zero, g.Zero
	if !low.Same(g.Inf(-1)) {
		under = before(x, low)
	}
	if !high.Same(g.Inf(1)) {
		over = past(high, x)
	}
	return under, over
}

func (d Distribution) outside(x *g.Node, less func(a, b *g.Node) *g.Node) *g.Node {
	outside := g.Or(d.beyond(x, less, less))
	if d.Support.Whole {
		outside = g.Or(outside, g.Less(floor(x), x))
	}
	return outside
}

// Excludes returns the condition that x cannot be an observation in a likelihood.
func (d Distribution) Excludes(x *g.Node) *g.Node {
	if d.Support.trials && d.Args[0].HasVar() {
		d.Args = []*g.Node{g.Inf(1)}
	}
	if d.Support.open {
		return d.outside(x, g.LessEq)
	}
	return d.outside(x, g.Less)
}

// LogLikelihood returns the log-likelihood of an observation that is not excluded.
// If it is censored, x is only a lower limit.
func (d Distribution) LogLikelihood(x *g.Node, censored bool) *g.Node {
	switch {
	case !censored && d.logLikelihood != nil:
		return d.logLikelihood(x, d.Args)
	case !censored:
		return d.logDensity(x, d.Args)
	case d.Support.Whole:
		return g.Log(d.SF(g.Sub(x, g.One)))
	}
	return g.Log(d.sf(x, d.Args))
}

// LogPDF returns the logarithm of [Distribution.PDF].
func (d Distribution) LogPDF(x *g.Node) *g.Node {
	return d.spread(g.Where(d.vanishes(x), g.Inf(-1), d.logDensityWithin(x)), x)
}

// PDF returns the density at x, which for whole numbers is the probability.
func (d Distribution) PDF(x *g.Node) *g.Node {
	return d.spread(g.Where(d.vanishes(x), g.Zero, exponential(d.logDensityWithin(x))), x)
}

func (d Distribution) vanishes(x *g.Node) *g.Node {
	outside := d.outside(x, g.Less)
	if d.Support == aboveZero {
		outside = g.LessEq(x, g.Zero)
	}
	if x.IsClosed() { // an unknown is never infinite, and its formula is the plainer for it
		return g.Or(outside, g.Equal(x, g.Inf(1)))
	}
	return outside
}

// exponential returns exp(sum), with the logarithms of plain factors and divisors taken out in front.
func exponential(sum *g.Node) *g.Node {
	var factors, rest []*g.Node
	for _, term := range g.Terms(sum) {
		c, others := g.Coefficient(term)
		if len(others) == 1 && others[0].Op == op.Log && math.Abs(c.Float64()) <= 1 {
			factors = append(factors, g.Pow(others[0].Args[0], g.Num(c)))
		} else {
			rest = append(rest, term)
		}
	}
	return g.Mul(g.Exp(g.Add(rest...)), g.Mul(factors...))
}

// CDF returns the probability of x or less.
func (d Distribution) CDF(x *g.Node) *g.Node { return d.tail(x, d.cdf, g.Zero, g.One) }

// SF returns the probability of more than x, which keeps its digits where 1 - CDF would not.
func (d Distribution) SF(x *g.Node) *g.Node { return d.tail(x, d.sf, g.One, g.Zero) }

func (d Distribution) tail(x *g.Node, inside formula, before, after *g.Node) *g.Node {
	under, over := d.beyond(x, g.LessEq, g.LessEq)
	if d.Support.Whole {
		x = floor(x)
		_, high := d.Ends()
		under, over = g.Less(x, g.Zero), g.LessEq(high, x)
	}
	return d.spread(g.Where(under, before, g.Where(over, after, inside(x, d.Args))), x)
}

// Quantile returns the least value at which the CDF reaches p, which must lie from 0 to 1.
func (d Distribution) Quantile(p *g.Node) *g.Node {
	if d.quantile != nil {
		return d.spread(d.quantile(p, d.Args), p)
	}
	// Find the binary digits of the last value that falls short. As in R, a p that is off by rounding still counts.
	short, reached := g.Int(-1), g.Mul(g.Float(1-0x1p-46), p)
	for digit := 40; digit >= 0; digit-- {
		further := g.Add(short, g.Int(1<<digit))
		short = g.Where(g.Less(d.CDF(further), reached), further, short)
	}
	_, high := d.Ends()
	found := g.Where(g.Less(short, g.Int(1<<41-2)), g.Add(short, g.One), g.Float(math.NaN()))
	return d.spread(g.Where(g.Equal(p, g.One), high, found), p)
}

// logDensityWithin keeps the textbook's formula for unknown parameters, which prints and proves well.
func (d Distribution) logDensityWithin(x *g.Node) *g.Node {
	if d.logLikelihood == nil || slices.ContainsFunc(d.Args, (*g.Node).HasVar) {
		return d.logDensity(x, d.Args)
	}
	return d.logLikelihood(x, d.Args)
}
