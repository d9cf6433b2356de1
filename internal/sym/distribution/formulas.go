package distribution

import (
	g "gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
)

func first(args nodes) *g.Node       { return args[0] }
func half(x *g.Node) *g.Node         { return g.Mul(g.Half, x) }
func less1(x *g.Node) *g.Node        { return g.Sub(x, g.One) }
func complement(p *g.Node) *g.Node   { return g.Sub(g.One, p) }
func floor(x *g.Node) *g.Node        { return g.Apply(op.Floor, x) }
func lgamma(x *g.Node) *g.Node       { return g.Apply(op.Lgamma, x) }
func logFactorial(n *g.Node) *g.Node { return lgamma(g.Add(n, g.One)) }

// logComplement returns log(1 - p). A formula keeps that form, for which there are stable ones of its own.
func logComplement(p *g.Node) *g.Node {
	if p.IsClosed() {
		return g.Apply(op.Log1p, g.Neg(p))
	}
	return g.Log(complement(p))
}

// decayed returns 1 - exp(-x).
func decayed(x *g.Node) *g.Node { return g.Neg(g.Apply(op.Expm1, g.Neg(x))) }

func logBeta(a, b *g.Node) *g.Node { return g.Add(lgamma(a), lgamma(b), g.Neg(lgamma(g.Add(a, b)))) }

// exactRisingExcess returns log(gamma(a + x)/(gamma(a)*a^x)), which falls to 0 as a grows.
func exactRisingExcess(a, x *g.Node) *g.Node {
	return g.Add(lgamma(g.Add(a, x)), g.Neg(lgamma(a)), g.Neg(g.Mul(x, g.Log(a))))
}

// logRisingExcess is exactRisingExcess with its digits kept for a large a, where the rounding of terms that cancel
// would make maxima of a likelihood that has none. From 1,000 on, two terms of Stirling's series are within 1e-18.
func logRisingExcess(a, x *g.Node) *g.Node {
	series := func(z *g.Node) *g.Node {
		return g.Sub(g.Div(g.One, g.Mul(g.Int(12), z)), g.Div(g.Pow(z, g.Int(-3)), g.Int(360)))
	}
	total := g.Add(a, x)
	large := g.Add(g.Mul(g.Sub(total, g.Half), g.Apply(op.Log1p, g.Div(x, a))), g.Neg(x), series(total),
		g.Neg(series(a)))
	return g.Where(g.Less(a, g.Int(1000)), exactRisingExcess(a, x), large)
}

// timesLog returns the logarithm of a power, in which 0^0 is 1. An unknown exponent stays smooth.
func timesLog(exponent, logarithm *g.Node) *g.Node {
	if exponent.HasVar() {
		return g.Mul(exponent, logarithm)
	}
	return g.Where(g.Equal(exponent, g.Zero), g.Zero, g.Mul(exponent, logarithm))
}

// logPower is timesLog for a base that may be 0 at a maximum, where the exponents are 0 too. The derivative of one
// logarithm for all rows would be 0 times infinity there, so each row takes its own.
func logPower(base, logarithm, exponent *g.Node) *g.Node {
	if base.HasVar() && base.Shape.IsScalar() && exponent.IsClosed() && !exponent.Shape.IsScalar() {
		return g.Mul(exponent, g.Log(g.Where(g.Equal(exponent, g.Zero), g.One, base)))
	}
	return timesLog(exponent, logarithm)
}

func logTrials(p, successes, failures *g.Node) *g.Node {
	return g.Add(logPower(p, g.Log(p), successes), logPower(complement(p), logComplement(p), failures))
}

func binomialLogDensity(x *g.Node, args nodes) *g.Node {
	failures := g.Sub(args[0], x)
	return g.Add(logFactorial(args[0]), g.Neg(logFactorial(x)), g.Neg(logFactorial(failures)),
		logTrials(args[1], x, failures))
}

// negativeBinomialRest returns the terms of that log-density which become Poisson's as the size grows.
func negativeBinomialRest(x *g.Node, args nodes) *g.Node {
	mean, size := args[0], args[1]
	return g.Add(logPower(mean, g.Log(mean), x), g.Neg(logFactorial(x)),
		g.Neg(g.Mul(g.Add(x, size), g.Apply(op.Log1p, g.Div(mean, size)))))
}

// standard returns x in the units of a center and a scale.
func standard(x *g.Node, args nodes) *g.Node { return g.Div(g.Sub(x, args[0]), args[1]) }

// hazard returns the cumulative hazard of a Weibull distribution.
func hazard(x *g.Node, args nodes) *g.Node { return g.Pow(g.Div(x, args[1]), args[0]) }

func normalLogDensity(x *g.Node, args nodes) *g.Node {
	return g.Add(g.Neg(half(g.Square(standard(x, args)))), g.Neg(g.Log(args[1])),
		g.Neg(half(g.Log(g.Mul(g.Two, g.Pi)))))
}

func normalTail(z *g.Node) *g.Node { return half(g.Apply(op.Erfc, g.Div(z, g.Sqrt(g.Two)))) }

func normalQuantile(p *g.Node, args nodes) *g.Node {
	return g.Add(args[0], g.Mul(args[1], g.Apply(op.Probit, p)))
}

func studentLogDensity(t, df *g.Node) *g.Node {
	return g.Neg(g.Add(studentDecay(t, df), half(g.Log(df)), logBeta(half(df), g.Half)))
}

// studentDecay returns how far the log-density at t is below that at 0.
func studentDecay(t, df *g.Node) *g.Node {
	return g.Mul(half(g.Add(df, g.One)), g.Apply(op.Log1p, g.Div(g.Square(t), df)))
}

// fisherDecay returns the terms of the log-density of FisherF that depend on x.
func fisherDecay(x *g.Node, df nodes) *g.Node {
	return g.Sub(timesLog(less1(half(df[0])), g.Log(x)),
		g.Mul(half(g.Add(df...)), g.Apply(op.Log1p, g.Mul(g.Div(df[0], df[1]), x))))
}

// studentTail returns the probability of more than t. Each piece is the one that does not cancel, and the piece at 0
// gives the derivatives there, where those of the others are 0 times infinity.
func studentTail(t, df *g.Node) *g.Node {
	odds := g.Div(g.Square(t), df)
	far := half(g.Apply(op.BetaInc, half(df), g.Half, g.Div(g.One, g.Add(g.One, odds))))
	near := half(g.Apply(op.BetaInc, g.Half, half(df), g.Div(odds, g.Add(g.One, odds))))
	far = nearlyNormal(df, far, normalTail(hillScore(odds, df)))
	near = g.Where(g.Equal(t, g.Zero),
		g.Mul(t, g.Exp(studentLogDensity(g.Zero, df))), g.Mul(g.Apply(op.Sign, t), near))
	return g.Where(g.Less(g.Square(t), g.One), g.Sub(g.Half, near), g.Where(g.Less(t, g.Zero), complement(far), far))
}

// nearlyNormal chooses an expansion about the normal distribution from 100,000 known degrees of freedom on, where it
// loses fewer digits than the beta function does.
func nearlyNormal(df, exact, expansion *g.Node) *g.Node {
	if df.HasVar() {
		return exact
	}
	return g.Where(g.Less(df, g.Int(100_000)), exact, expansion)
}

// hillScore returns the normal score of a t with t^2/df = odds (Hill, 1970).
func hillScore(odds, df *g.Node) *g.Node {
	a := g.Sub(df, g.Half)
	y := g.Mul(a, g.Apply(op.Log1p, odds))
	return g.Mul(g.Add(g.One, g.Div(g.Add(y, g.Int(3)), g.Mul(g.Int(48), g.Square(a)))), g.Sqrt(y))
}

func studentQuantile(p, df *g.Node) *g.Node {
	central := g.Sub(g.Mul(g.Two, p), g.One)
	odds := betaOdds(g.Half, half(df), g.Apply(op.Abs, central), g.Mul(g.Two, g.Apply(op.Min, p, complement(p))))
	z := g.Apply(op.Probit, p)
	square := g.Square(z) // Fisher's expansion: Abramowitz and Stegun, 26.7.5
	second := g.Add(g.Mul(g.Int(5), g.Square(square)), g.Mul(g.Int(16), square), g.Int(3))
	expansion := g.Mul(z, g.Add(g.One, g.Div(g.Add(square, g.One), g.Mul(g.Int(4), df)),
		g.Div(second, g.Mul(g.Int(96), g.Square(df)))))
	return nearlyNormal(df, g.Mul(g.Apply(op.Sign, central), g.Sqrt(g.Mul(df, odds))), expansion)
}

// betaOdds returns x/(1 - x) for the x of Beta(a, b) that has probability p below it and q above. Each of x and 1 - x
// is found from the side on which it is the smaller.
func betaOdds(a, b, p, q *g.Node) *g.Node {
	x, rest := g.Apply(op.BetaIncInv, a, b, p), g.Apply(op.BetaIncInv, b, a, q)
	return g.Where(g.And(g.Less(x, g.Half), g.Less(g.Float(1e-4), q)), g.Div(x, complement(x)),
		g.Div(complement(rest), rest))
}

func fisherTail(x, d1, d2 *g.Node) *g.Node {
	return g.Apply(op.BetaInc, half(d2), half(d1), g.Div(d2, g.Add(d2, g.Mul(d1, x))))
}
