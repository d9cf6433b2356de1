package derive

import (
	"slices"

	g "gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
)

func lgamma(x *g.Node) *g.Node { return g.Apply(op.Lgamma, x) }

func probitDerivative(y, _ *g.Node) *g.Node {
	return g.Mul(g.Sqrt(g.Mul(g.Two, g.Pi)), g.Exp(g.Div(g.Square(y), g.Two)))
}

func digamma(x *g.Node) *g.Node { return g.Apply(op.Polygamma, g.Zero, x) }

// gammaIncPartial is the density of the gamma distribution, or by the shape its integral against the score.
// That is 0 over all, so it is taken over the side away from the mean, where nothing cancels.
func gammaIncPartial(y, _ *g.Node, i int) *g.Node {
	a, x := y.Args[0], y.Args[1]
	density := func(t *g.Node) *g.Node {
		return g.Exp(g.Add(g.Mul(g.Sub(a, g.One), g.Log(t)), g.Neg(t), g.Neg(lgamma(a))))
	}
	partial := density(x)
	if i == 0 {
		t := g.Fresh("t", g.Shape{})
		partial = g.Integral(g.Mul(g.Sub(g.Log(t), digamma(a)), density(t)), t,
			g.Where(g.Less(x, a), g.Zero, g.Inf(1)), x)
	}
	if y.Op == op.GammaIncC {
		return g.Neg(partial)
	}
	return partial
}

// betaIncPartial is the same for the beta distribution.
func betaIncPartial(y, shape *g.Node, i int) *g.Node {
	a, b, x := y.Args[0], y.Args[1], y.Args[2]
	logs := func(t *g.Node) [2]*g.Node { return [2]*g.Node{g.Log(t), g.Apply(op.Log1p, g.Neg(t))} }
	logDensity := func(logs [2]*g.Node, a, b *g.Node) *g.Node {
		return g.Add(g.Mul(a, logs[0]), g.Mul(b, logs[1]))
	}
	logBeta := g.Add(lgamma(a), lgamma(b), g.Neg(lgamma(g.Add(a, b))))
	if i == 2 {
		return g.Exp(g.Sub(logDensity(logs(x), g.Sub(a, g.One), g.Sub(b, g.One)), logBeta))
	}
	// In the log odds u, neither end is singular.
	u := g.Fresh("u", g.Shape{})
	own := [2]*g.Node{g.Neg(g.Apply(op.Softplus, g.Neg(u))), g.Neg(g.Apply(op.Softplus, u))}
	score := g.Add(own[i], digamma(g.Add(a, b)), g.Neg(digamma(shape)))
	return g.Integral(g.Mul(score, g.Exp(g.Sub(logDensity(own, a, b), logBeta))), u,
		g.Where(g.Less(g.Mul(x, g.Add(a, b)), a), g.Inf(-1), g.Inf(1)), g.Sub(logs(x)[0], logs(x)[1]))
}

// inversePartial returns the rule, by the implicit function theorem, for the inverse of o in its last argument.
func inversePartial(o op.Op, partial partialRule) partialRule {
	return func(y, _ *g.Node, i int) *g.Node {
		last := len(y.Args) - 1
		forward := &g.Node{Op: o, Args: append(slices.Clone(y.Args[:last]), y)} // only its arguments are read
		if i == last {
			return over(partial(forward, y, last))
		}
		return g.Neg(g.Div(partial(forward, y.Args[i], i), partial(forward, y, last)))
	}
}

// faddeevaPartial takes w'(z) = 2i/sqrt(pi) - 2*z*w(z) apart by the Cauchy-Riemann equations.
func faddeevaPartial(n, _ *g.Node, i int) *g.Node {
	x, y := n.Args[0], n.Args[1]
	u, v := g.Apply(op.FaddeevaRe, x, y), g.Apply(op.FaddeevaIm, x, y)
	imaginary := g.Mul(g.Two, g.Sub(over(g.Sqrt(g.Pi)), g.Add(g.Mul(x, v), g.Mul(y, u))))
	switch isReal := n.Op == op.FaddeevaRe; {
	case isReal == (i == 0):
		return g.Mul(g.Two, g.Sub(g.Mul(y, v), g.Mul(x, u)))
	case isReal:
		return g.Neg(imaginary)
	}
	return imaginary
}
