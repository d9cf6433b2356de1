package curvature

import (
	"math"

	g "gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
	"gdsh/internal/verify/interval"
)

// A rule proves a bend of a node that is not affine from the bends of its arguments.
type rule func(p *prover, n *g.Node, want Bend) *step

// ruleOf has a row for each operation.
func ruleOf(o op.Op) rule {
	switch o {
	case op.Add:
		return (*prover).sum
	case op.Mul:
		return (*prover).product
	case op.Pow:
		return func(p *prover, n *g.Node, want Bend) *step { return p.power(n.Args[0], n.Args[1], want) }
	case op.Max, op.Largest, op.Min, op.Smallest:
		return (*prover).extreme
	case op.Log, op.Log2, op.Log10, op.Log1p:
		return (*prover).logarithm
	case op.Where:
		return (*prover).choice
	case op.LogSumExp:
		return (*prover).logSumExp
	case op.Prod:
		return func(p *prover, n *g.Node, want Bend) *step { return p.power(n, g.One, want) }
	case op.Sum:
		return (*prover).reduction
	case op.Broadcast, op.Reshape, op.Transpose, op.Diag:
		return func(p *prover, n *g.Node, want Bend) *step { return p.prove(n.Args[0], want) }
	case op.Index, op.Scatter:
		return func(p *prover, n *g.Node, want Bend) *step { return p.proveAll(n.Args, want).blunted() }
	case op.Diagonal:
		return (*prover).diagonal
	case op.MatMul, op.Outer:
		return (*prover).weighted
	case op.LogDet:
		return func(p *prover, n *g.Node, want Bend) *step { return p.logDet(n.Args[0], want) }
	case op.Number, op.Pi, op.Var, op.Data, op.Size, // never asked, being affine
		op.Sign, op.Floor, op.Less, op.LessEq, op.Equal, op.NotEqual, op.And, op.Or, op.Not, op.ArgMax, op.ArgMin,
		op.Atan2, op.Polygamma, op.Softmax, op.Inv, op.Det, op.Solve:
		return func(*prover, *g.Node, Bend) *step { return nil }
	}
	if curves[o] == nil {
		return nil
	}
	return (*prover).unary
}

// A curve is how a function of one number behaves on a span, or on as much of it as is in its domain.
type curve struct {
	bend  Bend // 0 if neither
	slope Bend // 1 if it never falls, -1 if it never rises, else 0
}

// curves has a row for each function of one argument that is curved somewhere.
var curves = [op.Count]func(x span) curve{
	op.Exp: always(Convex), op.Expm1: always(Convex), op.Softplus: always(Convex),
	op.Log: always(Concave), op.Log2: always(Concave), op.Log10: always(Concave), op.Log1p: always(Concave),
	op.Acosh: always(Concave),
	op.Abs:   valley, op.Cosh: valley,
	op.Sinh: steepening, op.Asin: steepening, op.Atanh: steepening,
	op.Atan: flattening, op.Tanh: flattening, op.Asinh: flattening, op.Erf: flattening, op.Cbrt: flattening,
	op.Sigmoid: flattening,
	op.Acos:    func(x span) curve { return curve{-x.sign(), -1} },
	op.Sin:     func(x span) curve { return curve{-signOf(op.Sin, x), signOf(op.Cos, x)} },
	op.Cos:     func(x span) curve { return curve{-signOf(op.Cos, x), -signOf(op.Sin, x)} },
	op.Tan:     tangent,
	op.Gamma:   gamma, op.Lgamma: gamma,
}

func always(b Bend) func(span) curve { return func(span) curve { return curve{b, 1} } }

func valley(x span) curve { return curve{Convex, x.sign()} }

func steepening(x span) curve { return curve{x.sign(), 1} }

func flattening(x span) curve { return curve{-x.sign(), 1} }

func signOf(o op.Op, x span) Bend {
	return span{Interval: interval.Unary(o, interval.Of(x.Interval)).Interval}.sign()
}

func tangent(x span) curve {
	if x.Mag() <= math.Pi/2 {
		return steepening(x)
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

func (p *prover) unary(n *g.Node, want Bend) *step {
	x := n.Args[0]
	if sign := p.span(x).sign(); n.Op == op.Abs && sign != 0 && p.degree(x) > affine {
		return p.prove(x, want*sign)
	}
	if n.Op == op.Cbrt && p.span(x).Lo >= 0 {
		return p.power(x, fraction(1, 3), want)
	}
	name := n.Op.String()
	if n.Op == op.Softplus { // it often stands for what was typed another way
		name = "softplus(u) = log(1 + exp(u)) = -log(sigmoid(-u))"
	}
	s := p.compose(outerName{text: name}, curves[n.Op](p.span(x)), x, want, n.Op != op.Abs)
	if s == nil && n.Op == op.Abs && p.span(x).sign() != 0 {
		return fact("%s keeps its sign", x)
	}
	return s
}

// An outerName is what a reason calls the outer function of a composition: a text, or else a formula in x or in u.
type outerName struct {
	text    string
	formula *g.Node
}

func (n outerName) String() string {
	if n.formula != nil {
		return brief(n.formula)
	}
	return n.text
}

// compose is the composition rule, for a function with the given curve applied to x.
func (p *prover) compose(name outerName, c curve, x *g.Node, want Bend, strict bool) *step {
	label := ""
	if formula := name.formula; formula != nil && len(formula.Args) > 0 && !formula.Args[0].Same(x) {
		label = "u = "
	}
	switch {
	case c.bend != want:
		return nil
	case p.degree(x) <= affine:
		s := fact("%s is %s, and %s%s is affine", name, want, label, x)
		if x.Op == op.Var || isEntry(x) {
			s = fact("%s is %s", name, want)
		}
		if strict {
			s.pins = []*g.Node{x}
		}
		return s
	case c.slope == 0:
		return nil
	}
	direction := c.slope.pick("increasing", "decreasing")
	s := p.prove(x, want*c.slope).
		saying("%s is %s and %s, and %s%s is %s", name, want, direction, label, x, want*c.slope)
	if s != nil && strict && x.Op == op.Abs && p.degree(x.Args[0]) == affine {
		s.parts, s.pins = nil, x.Args
	}
	return s
}

// isEntry reports whether n is one entry of an unknown array.
func isEntry(n *g.Node) bool { return n.Op == op.Index && n.Shape.IsScalar() && n.Args[0].Op == op.Var }

func (p *prover) extreme(n *g.Node, want Bend) *step {
	if (n.Op == op.Max || n.Op == op.Largest) != (want == Convex) {
		return nil
	}
	return p.proveAll(n.Args, want).blunted().saying("a %s of %s functions is %s", n.Op, want, want)
}

func (p *prover) logSumExp(n *g.Node, want Bend) *step {
	return p.compose(outerName{text: "logsumexp"}, curve{Convex, 1}, n.Args[0], want, false).blunted()
}

// choice handles a where whose condition is the same throughout the region.
func (p *prover) choice(n *g.Node, want Bend) *step {
	condition := n.Args[0]
	switch values := p.span(condition); {
	case !p.varies(condition):
		return p.proveAll(n.Args[1:], want).blunted()
	case !p.isTotal(condition):
		return nil
	case values.nonZero:
		return p.prove(n.Args[1], want)
	case values.Mag() == 0:
		return p.prove(n.Args[2], want)
	}
	return nil
}

// weighted handles a matrix or outer product with constant weights of one sign.
func (p *prover) weighted(n *g.Node, want Bend) *step {
	weights, varying := p.split(n.Args)
	if len(weights) != 1 || p.span(weights[0]).sign() == 0 {
		return nil
	}
	return p.prove(varying[0], want*p.span(weights[0]).sign()).blunted()
}
