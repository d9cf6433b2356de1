package distribution

import (
	"math"

	g "gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
)

var (
	inf       = math.Inf(1)
	line      = Support{Text: "finite numbers", low: -inf, high: inf}
	fromZero  = Support{Text: "numbers from 0", high: inf}
	halfLine  = Support{Text: "numbers above 0", high: inf, open: true}
	aboveZero = Support{Text: "positive numbers", high: inf, open: true} // and the density falls to 0 there
	fractions = Support{Text: "numbers strictly between 0 and 1", high: 1, open: true}
	counts    = Support{Text: "whole numbers from 0", Whole: true, high: inf}
)

type nodes = []*g.Node

// Families lists them all.
var Families = []*Family{
	{
		Name: "Normal", Doc: "The normal distribution.", Support: line,
		Params:     []Param{{Name: "mean"}, {Name: "sd", kind: positive}},
		mean:       first,
		logDensity: normalLogDensity,
		cdf:        func(x *g.Node, a nodes) *g.Node { return normalTail(g.Opposite(standard(x, a))) },
		sf:         func(x *g.Node, a nodes) *g.Node { return normalTail(standard(x, a)) },
		quantile:   normalQuantile,
		Typical:    func(m, v float64) []float64 { return []float64{m, math.Sqrt(v)} },
	}, {
		Name: "LogNormal", Doc: "The distribution whose logarithm is Normal(mu, sigma).", Support: aboveZero,
		Params:     []Param{{Name: "mu"}, {Name: "sigma", kind: positive}},
		mean:       func(a nodes) *g.Node { return g.Exp(g.Add(a[0], half(g.Square(a[1])))) },
		logDensity: func(x *g.Node, a nodes) *g.Node { return g.Sub(normalLogDensity(g.Log(x), a), g.Log(x)) },
		cdf:        func(x *g.Node, a nodes) *g.Node { return normalTail(g.Opposite(standard(g.Log(x), a))) },
		sf:         func(x *g.Node, a nodes) *g.Node { return normalTail(standard(g.Log(x), a)) },
		quantile:   func(p *g.Node, a nodes) *g.Node { return g.Exp(normalQuantile(p, a)) },
		Typical: func(m, v float64) []float64 {
			return []float64{math.Log(m), math.Sqrt(math.Log1p(v / m / m))}
		},
	}, {
		Name: "Exponential", Doc: "The wait for an event that comes at a steady rate.", Support: fromZero,
		Params:     []Param{{Name: "rate", kind: positive}},
		mean:       func(a nodes) *g.Node { return g.Div(g.One, a[0]) },
		logDensity: func(x *g.Node, a nodes) *g.Node { return g.Sub(g.Log(a[0]), g.Mul(a[0], x)) },
		cdf:        func(x *g.Node, a nodes) *g.Node { return decayed(g.Mul(a[0], x)) },
		sf:         func(x *g.Node, a nodes) *g.Node { return g.Exp(g.Neg(g.Mul(a[0], x))) },
		quantile:   func(p *g.Node, a nodes) *g.Node { return g.Div(g.Neg(logComplement(p)), a[0]) },
		Typical:    func(m, _ float64) []float64 { return []float64{1 / m} },
	},
	gammaFamily(Family{
		Name: "Gamma", Doc: "The gamma distribution, whose mean is shape/rate.",
		Params:  []Param{{Name: "shape", kind: positive}, {Name: "rate", kind: positive}},
		Typical: func(m, v float64) []float64 { return []float64{m * m / v, m / v} },
	}, func(a nodes) (shape, rate *g.Node) { return a[0], a[1] }),
	{
		Name: "Weibull", Doc: "Lifetimes, of which exp(-(x/scale)^shape) last longer than x.", Support: halfLine,
		Params: []Param{{Name: "shape", kind: positive}, {Name: "scale", kind: positive}},
		mean: func(a nodes) *g.Node {
			return g.Mul(a[1], g.Apply(op.Gamma, g.Add(g.One, g.Div(g.One, a[0]))))
		},
		logDensity: func(x *g.Node, a nodes) *g.Node {
			return g.Add(g.Log(g.Div(a[0], a[1])), timesLog(less1(a[0]), g.Log(g.Div(x, a[1]))), g.Neg(hazard(x, a)))
		},
		cdf: func(x *g.Node, a nodes) *g.Node { return decayed(hazard(x, a)) },
		sf:  func(x *g.Node, a nodes) *g.Node { return g.Exp(g.Neg(hazard(x, a))) },
		quantile: func(p *g.Node, a nodes) *g.Node {
			return g.Mul(a[1], g.Pow(g.Neg(logComplement(p)), g.Div(g.One, a[0])))
		},
		Typical: func(m, v float64) []float64 { return []float64{m / math.Sqrt(v), m} },
	}, {
		Name: "Beta", Doc: "The beta distribution of a fraction, whose mean is a/(a + b).", Support: fractions,
		Params: []Param{{Name: "a", kind: positive}, {Name: "b", kind: positive}},
		mean:   func(a nodes) *g.Node { return g.Div(a[0], g.Add(a...)) },
		logDensity: func(x *g.Node, a nodes) *g.Node {
			return g.Add(timesLog(less1(a[0]), g.Log(x)), timesLog(less1(a[1]), logComplement(x)),
				g.Neg(logBeta(a[0], a[1])))
		},
		cdf:      func(x *g.Node, a nodes) *g.Node { return g.Apply(op.BetaInc, a[0], a[1], x) },
		sf:       func(x *g.Node, a nodes) *g.Node { return complement(g.Apply(op.BetaInc, a[0], a[1], x)) },
		quantile: func(p *g.Node, a nodes) *g.Node { return g.Apply(op.BetaIncInv, a[0], a[1], p) },
		Typical: func(m, v float64) []float64 {
			size := max(m*(1-m)/v-1, 1)
			return []float64{m * size, (1 - m) * size}
		},
	}, {
		Name: "StudentT", Doc: "Student's t distribution, moved and stretched.", Support: line,
		Params: []Param{
			{Name: "df", kind: positive}, {Name: "center", Default: g.Zero},
			{Name: "scale", kind: positive, Default: g.One},
		},
		mean: func(a nodes) *g.Node { return a[1] },
		logDensity: func(x *g.Node, a nodes) *g.Node {
			return g.Sub(studentLogDensity(standard(x, a[1:]), a[0]), g.Log(a[2]))
		},
		logLikelihood: func(x *g.Node, a nodes) *g.Node {
			return g.Sub(logRisingExcess(half(a[0]), g.Half),
				g.Add(studentDecay(standard(x, a[1:]), a[0]), g.Log(a[2]), half(g.Log(g.Mul(g.Two, g.Pi)))))
		},
		cdf:      func(x *g.Node, a nodes) *g.Node { return studentTail(g.Opposite(standard(x, a[1:])), a[0]) },
		sf:       func(x *g.Node, a nodes) *g.Node { return studentTail(standard(x, a[1:]), a[0]) },
		quantile: func(p *g.Node, a nodes) *g.Node { return g.Add(a[1], g.Mul(a[2], studentQuantile(p, a[0]))) },
		Typical:  func(m, v float64) []float64 { return []float64{4, m, math.Sqrt(v / 2)} },
	},
	gammaFamily(Family{
		Name: "ChiSquared", Doc: "The sum of the squares of df standard normal numbers.",
		Params:  []Param{{Name: "df", kind: positive}},
		Typical: func(m, _ float64) []float64 { return []float64{m} },
	}, func(a nodes) (shape, rate *g.Node) { return half(a[0]), g.Half }),
	{
		Name: "FisherF", Doc: "The ratio of two variances with d1 and d2 degrees of freedom.", Support: halfLine,
		Params: []Param{{Name: "d1", kind: positive}, {Name: "d2", kind: positive}},
		mean:   func(a nodes) *g.Node { return g.Div(a[1], g.Apply(op.Max, g.Sub(a[1], g.Two), g.Zero)) },
		logDensity: func(x *g.Node, a nodes) *g.Node {
			return g.Add(g.Mul(half(a[0]), g.Log(g.Div(a[0], a[1]))), fisherDecay(x, a),
				g.Neg(logBeta(half(a[0]), half(a[1]))))
		},
		logLikelihood: func(x *g.Node, a nodes) *g.Node {
			shape := half(a[0])
			return g.Add(g.Mul(shape, g.Log(shape)), fisherDecay(x, a), logRisingExcess(half(a[1]), shape),
				g.Neg(lgamma(shape)))
		},
		cdf: func(x *g.Node, a nodes) *g.Node { return fisherTail(g.Div(g.One, x), a[1], a[0]) },
		sf:  func(x *g.Node, a nodes) *g.Node { return fisherTail(x, a[0], a[1]) },
		quantile: func(p *g.Node, a nodes) *g.Node {
			return g.Mul(g.Div(a[1], a[0]), betaOdds(half(a[0]), half(a[1]), p, complement(p)))
		},
		Typical: func(float64, float64) []float64 { return []float64{5, 10} },
	}, {
		Name: "Bernoulli", Doc: "1 with probability p, and otherwise 0.",
		Support:    Support{Text: "0 and 1, or true and false", Whole: true, high: 1},
		Params:     []Param{{Name: "p", kind: probability}},
		mean:       first,
		logDensity: func(x *g.Node, a nodes) *g.Node { return logTrials(a[0], x, complement(x)) },
		cdf:        func(_ *g.Node, a nodes) *g.Node { return complement(a[0]) },
		sf:         func(_ *g.Node, a nodes) *g.Node { return a[0] },
		quantile:   func(p *g.Node, a nodes) *g.Node { return g.Add(g.Less(complement(a[0]), p), g.Zero) },
		Typical:    func(m, _ float64) []float64 { return []float64{m} },
	}, {
		Name: "Binomial", Doc: "The successes in n trials, each with probability p.",
		Support:    Support{Text: "whole numbers from 0 to n", Whole: true, high: inf, trials: true},
		Params:     []Param{{Name: "n", kind: count}, {Name: "p", kind: probability}},
		mean:       func(a nodes) *g.Node { return g.Mul(a...) },
		logDensity: binomialLogDensity,
		logLikelihood: func(x *g.Node, a nodes) *g.Node {
			if !a[0].HasVar() {
				return binomialLogDensity(x, a)
			}
			return g.Where(g.Less(a[0], x), g.Inf(-1), binomialLogDensity(x, a))
		},
		cdf: func(x *g.Node, a nodes) *g.Node {
			return g.Apply(op.BetaInc, g.Sub(a[0], x), g.Add(x, g.One), complement(a[1]))
		},
		sf:      func(x *g.Node, a nodes) *g.Node { return g.Apply(op.BetaInc, g.Add(x, g.One), g.Sub(a[0], x), a[1]) },
		Typical: func(m, _ float64) []float64 { return []float64{4 * m, 0.25} },
	}, {
		Name: "Poisson", Doc: "A count of independent events.", Support: counts,
		Params: []Param{{Name: "mean", kind: nonNegative}},
		mean:   first,
		logDensity: func(x *g.Node, a nodes) *g.Node {
			return g.Add(logPower(a[0], g.Log(a[0]), x), g.Neg(a[0]), g.Neg(logFactorial(x)))
		},
		cdf:     func(x *g.Node, a nodes) *g.Node { return g.Apply(op.GammaIncC, g.Add(x, g.One), a[0]) },
		sf:      func(x *g.Node, a nodes) *g.Node { return g.Apply(op.GammaInc, g.Add(x, g.One), a[0]) },
		Typical: func(m, _ float64) []float64 { return []float64{m} },
	}, {
		Name: "NegativeBinomial", Doc: "A count whose variance is mean + mean^2/size.", Support: counts,
		Params: []Param{{Name: "mean", kind: nonNegative}, {Name: "size", kind: positive}},
		mean:   first,
		logDensity: func(x *g.Node, a nodes) *g.Node {
			return g.Add(exactRisingExcess(a[1], x), negativeBinomialRest(x, a))
		},
		logLikelihood: func(x *g.Node, a nodes) *g.Node {
			return g.Add(logRisingExcess(a[1], x), negativeBinomialRest(x, a))
		},
		cdf: func(x *g.Node, a nodes) *g.Node {
			return g.Apply(op.BetaInc, a[1], g.Add(x, g.One), g.Div(a[1], g.Add(a...)))
		},
		sf: func(x *g.Node, a nodes) *g.Node {
			return g.Apply(op.BetaInc, g.Add(x, g.One), a[1], g.Div(a[0], g.Add(a...)))
		},
		Typical: func(m, v float64) []float64 { return []float64{m, m * m / max(v-m, m/10)} },
	},
}

// gammaFamily completes a family that is the gamma distribution in other parameters.
func gammaFamily(f Family, convert func(args nodes) (shape, rate *g.Node)) *Family {
	incomplete := func(o op.Op) formula {
		return func(x *g.Node, a nodes) *g.Node {
			shape, rate := convert(a)
			return g.Apply(o, shape, g.Mul(rate, x))
		}
	}
	f.Support, f.cdf, f.sf = halfLine, incomplete(op.GammaInc), incomplete(op.GammaIncC)
	f.mean = func(a nodes) *g.Node { return g.Div(convert(a)) }
	f.logDensity = func(x *g.Node, a nodes) *g.Node {
		shape, rate := convert(a)
		return g.Add(g.Mul(shape, g.Log(rate)), timesLog(less1(shape), g.Log(x)), g.Neg(g.Mul(rate, x)),
			g.Neg(lgamma(shape)))
	}
	f.quantile = func(p *g.Node, a nodes) *g.Node {
		shape, rate := convert(a)
		return g.Div(g.Apply(op.GammaIncInv, shape, p), rate)
	}
	return &f
}
