package curvature

import (
	"math"

	"gdsh/internal/ir/analysis"
	g "gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
	"gdsh/internal/verify/interval"
)

// A rule proves a curvature of a node that is not affine from the curvatures of its arguments.
type rule func(p *prover, n *g.Node, want Sign) *step

// ruleOf returns the rule of o. That of an operation which is opaque proves nothing.
func ruleOf(o op.Op) rule {
	switch o {
	case op.Add:
		return (*prover).sum
	case op.Mul:
		return (*prover).product
	case op.Pow:
		return func(p *prover, n *g.Node, want Sign) *step { return p.power(n.Args[0], n.Args[1], want) }
	case op.Max, op.Largest, op.Min, op.Smallest:
		return (*prover).extreme
	case op.Log, op.Log2, op.Log10, op.Log1p:
		return (*prover).logarithm
	case op.Where:
		return (*prover).choice
	case op.LogSumExp:
		return (*prover).logSumExp
	case op.Prod:
		return func(p *prover, n *g.Node, want Sign) *step { return p.power(n, g.One, want) }
	case op.Sum:
		return (*prover).reduction
	case op.Broadcast, op.Reshape, op.Transpose, op.Diag:
		return func(p *prover, n *g.Node, want Sign) *step { return p.prove(n.Args[0], want) }
	case op.Index, op.Scatter:
		return func(p *prover, n *g.Node, want Sign) *step { return p.proveAll(n.Args, want).blunted() }
	case op.Diagonal:
		return (*prover).diagonal
	case op.MatMul, op.Outer:
		return (*prover).weighted
	case op.LogDet:
		return func(p *prover, n *g.Node, want Sign) *step { return p.logDet(n.Args[0], want) }
	}
	if o.IsUnary() && !o.MayJump() {
		return (*prover).unary
	}
	return func(*prover, *g.Node, Sign) *step { return nil }
}

// A curve is how a function of one number behaves on a span, or on as much of it as is in its domain.
type curve struct {
	curvature Sign // 0 if neither
	direction Sign // 1 if it never falls, -1 if it never rises, else 0
}

// curveOf returns how a continuous function of one number behaves on x.
func curveOf(o op.Op, x span) curve {
	switch o {
	case op.Sin:
		return curve{-signOf(op.Sin, x), signOf(op.Cos, x)}
	case op.Cos:
		return curve{-signOf(op.Cos, x), -signOf(op.Sin, x)}
	case op.Tan:
		return tangent(x)
	case op.Gamma, op.Lgamma:
		return gamma(x)
	}
	traits := o.Traits()
	below, above := Sign(traits.Convexity.Below), Sign(traits.Convexity.Above)
	c := curve{direction: Sign(traits.Direction)}
	switch {
	case below == above || x.Sign() > 0:
		c.curvature = above
	case x.Sign() < 0:
		c.curvature = below
	}
	if traits.Parity == op.Even && below == above {
		c.direction = above * x.Sign()
	}
	return c
}

func signOf(o op.Op, x span) Sign {
	return span{Interval: interval.Unary(o, interval.Of(x.Interval)).Interval}.Sign()
}

func tangent(x span) curve {
	if x.Mag() <= math.Pi/2 {
		return curve{x.Sign(), 1}
	}
	return curve{}
}

// gamma has its least value for positive numbers between 1.4616 and 1.4617.
func gamma(x span) curve {
	switch {
	case !(x.Lo >= 0):
		return curve{}
	case x.Lo >= 1.4617:
		return curve{Convex, 1}
	case x.Hi <= 1.4616:
		return curve{Convex, -1}
	}
	return curve{Convex, 0}
}

func (p *prover) unary(n *g.Node, want Sign) *step {
	x := n.Args[0]
	if sign := p.span(x).Sign(); n.Op == op.Abs && sign != 0 && p.degree(x) > analysis.Affine {
		return p.prove(x, want*sign)
	}
	if n.Op == op.Cbrt && p.span(x).Lo >= 0 {
		return p.power(x, fraction(1, 3), want)
	}
	name := n.Op.String()
	if n.Op == op.Softplus { // it often stands for what was typed another way
		name = "softplus(u) = log(1 + exp(u)) = -log(sigmoid(-u))"
	}
	shape := func(values span) curve { return curveOf(n.Op, values) }
	s := p.compose(outerName{name, g.Apply(n.Op, standInFor(x))}, shape, x, want, n.Op != op.Abs)
	if sign := p.span(x).Sign(); s == nil && n.Op == op.Abs && sign != 0 {
		return fact("%s equals %s for %s %s 0", n, sign.Orient(x), x, sign.Pick("≥", "≤"))
	}
	return s
}

// isEntry reports whether n is one entry of an unknown array.
func isEntry(n *g.Node) bool { return n.Op == op.Index && n.Shape.IsScalar() && n.Args[0].Op == op.Var }

func (p *prover) extreme(n *g.Node, want Sign) *step {
	if (n.Op == op.Max || n.Op == op.Largest) != (want == Convex) {
		return nil
	}
	return p.proveAll(n.Args, want).blunted().saying("a %s of %s functions is %s", n.Op, want, want)
}

func (p *prover) logSumExp(n *g.Node, want Sign) *step {
	shape := func(span) curve { return curve{Convex, 1} }
	return p.compose(outerName{text: "logsumexp"}, shape, n.Args[0], want, false).blunted()
}

// choice handles a where whose condition is the same throughout the region.
func (p *prover) choice(n *g.Node, want Sign) *step {
	condition := n.Args[0]
	switch values := p.span(condition); {
	case !p.varies(condition):
		return p.proveAll(n.Args[1:], want).blunted()
	case !p.isTotal(condition):
		return nil
	case values.NonZero:
		return p.prove(n.Args[1], want)
	case values.Mag() == 0:
		return p.prove(n.Args[2], want)
	}
	return nil
}

// weighted handles a matrix or outer product with constant weights of one sign.
func (p *prover) weighted(n *g.Node, want Sign) *step {
	weights, varying := p.split(n.Args)
	if len(weights) != 1 || p.span(weights[0]).Sign() == 0 {
		return nil
	}
	return p.prove(varying[0], want*p.span(weights[0]).Sign()).blunted()
}
