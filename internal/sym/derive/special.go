package derive

import (
	"math"
	"slices"

	g "gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
)

func lgamma(x *g.Node) *g.Node { return g.Apply(op.Lgamma, x) }

func probitDerivative(y, _ *g.Node) *g.Node {
	return g.Mul(g.Sqrt(g.Mul(g.Two, g.Pi)), g.Exp(g.Div(g.Square(y), g.Two)))
}

// gammaIncPartial is the density of the gamma distribution, or by the shape its integral against the score.
func gammaIncPartial(y, _ *g.Node, i int) *g.Node {
	a, x := y.Args[0], y.Args[1]
	partial := g.Exp(g.Add(g.Mul(g.Sub(a, g.One), g.Log(x)), g.Neg(x), g.Neg(lgamma(a))))
	if i == 0 {
		partial = g.Float(math.NaN())
	}
	if y.Op == op.GammaIncC {
		return g.Neg(partial)
	}
	return partial
}

// betaIncPartial is the same for the beta distribution.
func betaIncPartial(y, _ *g.Node, i int) *g.Node {
	a, b, x := y.Args[0], y.Args[1], y.Args[2]
	if i < 2 {
		return g.Float(math.NaN())
	}
	return g.Exp(g.Add(g.Mul(g.Sub(a, g.One), g.Log(x)), g.Mul(g.Sub(b, g.One), g.Apply(op.Log1p, g.Neg(x))),
		lgamma(g.Add(a, b)), g.Neg(lgamma(a)), g.Neg(lgamma(b))))
}

// inversePartial returns the rule, by the implicit function theorem, for the inverse of o in its last argument.
func inversePartial(o op.Op, partial slope) slope {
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
