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

// A density is that of the gamma or the beta distribution: the exponential of a sum of its shapes times logarithms of
// x, and of what is free of shapes or of x.
type density struct{ shapes []*g.Node }

func (d density) isBeta() bool { return len(d.shapes) == 2 }

// cumulant returns the derivative, by the shapes at some places or by none, of the log of the constant factor.
func (d density) cumulant(by []int) *g.Node {
	of := lgamma
	if len(by) > 0 {
		of = func(x *g.Node) *g.Node { return g.Apply(op.Polygamma, g.Int(len(by)-1), x) }
	}
	var terms []*g.Node
	if d.isBeta() {
		terms = append(terms, of(g.Add(d.shapes...)))
	}
	for i, shape := range d.shapes {
		if !slices.Contains(by, 1-i) {
			terms = append(terms, g.Neg(of(shape)))
		}
	}
	return g.Add(terms...)
}

// weight returns the derivative of the density by the shapes at some places, over the density. It is the sum, over the
// partitions of the places, of the products of the derivatives of the log-density (Faà di Bruno's formula).
func (d density) weight(by []int, logs []*g.Node) *g.Node {
	if len(by) == 0 {
		return g.One
	}
	var terms []*g.Node
	for members := 1; members < 1<<len(by); members += 2 { // each part that holds the first place
		var parts [2][]int
		for k, place := range by {
			parts[members>>k&1] = append(parts[members>>k&1], place)
		}
		factor := d.cumulant(parts[1])
		if members == 1 {
			factor = g.Add(logs[by[0]], factor)
		}
		terms = append(terms, g.Mul(factor, d.weight(parts[0], logs)))
	}
	return g.Add(terms...)
}

func (d density) logs(x *g.Node) []*g.Node {
	return []*g.Node{g.Log(x), g.Apply(op.Log1p, g.Neg(x))}[:len(d.shapes)]
}

// at returns the derivative of the density at x by the shapes at some places.
func (d density) at(x *g.Node, by []int) *g.Node {
	logs := d.logs(x)
	rest := g.Neg(x)
	if d.isBeta() {
		rest = g.Mul(g.Sub(d.shapes[1], g.One), logs[1])
	}
	return g.Mul(d.weight(by, logs), g.Exp(g.Add(g.Mul(g.Sub(d.shapes[0], g.One), logs[0]), rest, d.cumulant(nil))))
}

// upTo returns the integral of that from 0 to x. It is 0 over all, so it is taken over the side away from the mean,
// where nothing cancels, and for the beta distribution in the log odds, where neither end is singular.
func (d density) upTo(x *g.Node, by []int) *g.Node {
	a, t := d.shapes[0], g.Fresh("t", g.Shape{})
	if !d.isBeta() {
		return g.Integral(d.at(t, by), t, g.Where(g.Less(x, a), g.Zero, g.Inf(1)), x)
	}
	b, ends := d.shapes[1], d.logs(x)
	logs := []*g.Node{g.Neg(g.Apply(op.Softplus, g.Neg(t))), g.Neg(g.Apply(op.Softplus, t))}
	return g.Integral(g.Mul(d.weight(by, logs), g.Exp(g.Add(g.Mul(a, logs[0]), g.Mul(b, logs[1]), d.cumulant(nil)))), t,
		g.Where(g.Less(g.Mul(x, g.Add(a, b)), a), g.Inf(-1), g.Inf(1)), g.Sub(ends[0], ends[1]))
}

// incompletePartial is the rule for the incomplete gamma and beta functions, and for their derivatives by the shapes.
// Those are operations up to the second order, which a fit needs for each row, and integrals beyond.
func incompletePartial(y, _ *g.Node, i int) *g.Node {
	if y.Op == op.GammaIncC {
		return g.Neg(incompletePartial(&g.Node{Op: op.GammaInc, Args: y.Args}, nil, i))
	}
	last := len(y.Args) - 1
	d, x := density{y.Args[:last]}, y.Args[last]
	if i == last {
		return d.at(x, y.Op.ByShapes())
	}
	by := append(slices.Clone(y.Op.ByShapes()), i)
	slices.Sort(by)
	for o := range op.Count {
		if o.IsTernary() == d.isBeta() && slices.Equal(o.ByShapes(), by) {
			return g.Apply(o, y.Args...)
		}
	}
	return d.upTo(x, by)
}

// inversePartial returns the rule, by the implicit function theorem, for the inverse of o in its last argument.
func inversePartial(o op.Op) partialRule {
	return func(y, _ *g.Node, i int) *g.Node {
		last := len(y.Args) - 1
		forward := &g.Node{Op: o, Args: append(slices.Clone(y.Args[:last]), y)} // only its arguments are read
		if i == last {
			return over(incompletePartial(forward, y, last))
		}
		return g.Neg(g.Div(incompletePartial(forward, y.Args[i], i), incompletePartial(forward, y, last)))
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
