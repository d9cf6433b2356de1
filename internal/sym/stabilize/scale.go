package stabilize

import (
	"slices"

	g "gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
)

// scaled is a value written as exp(shift)*rest, where rest does not overflow with the exponentials in it.
// Logarithms and quotients of such values then work on the shifts, as log-sum-exp and softmax do.
type scaled struct {
	shift *g.Node // nil if the value has no exponential to take out
	rest  *g.Node
}

// scaler remembers the scaled form of each node.
type scaler map[g.ID]scaled

// log returns the logarithm n as shift + log(rest), or as the function that is made for its argument.
func (s scaler) log(n *g.Node) *g.Node {
	x := n.Args[0]
	switch form := s.of(x); {
	case x.Op == op.Gamma:
		return g.Apply(op.Lgamma, x.Args[0])
	case form.shift != nil:
		return g.Broadcast(g.Add(form.shift, g.Log(form.rest)), n.Shape)
	case x.Op == op.Add && len(x.Args) == 2 && slices.ContainsFunc(x.Args, g.One.Same):
		return g.Apply(op.Log1p, g.Sub(x, g.One))
	}
	return n
}

// quotient cancels the exponentials above the line of a product against those below it.
func (s scaler) quotient(n *g.Node) *g.Node {
	isAbove := func(f *g.Node) bool {
		_, exponent := g.AsPower(f)
		return !g.IsNegated(exponent) && s.of(f).shift != nil
	}
	if cancels := s.dividesByExp(n) && slices.ContainsFunc(n.Args, isAbove); !cancels && !meetsTail(n) {
		return n
	}
	form := s.of(n)
	return g.Broadcast(g.Mul(s.settle(g.Exp(form.shift)), form.rest), n.Shape)
}

// meetsTail reports whether an exponential in a product meets a factor that may underflow as it overflows.
func meetsTail(product *g.Node) bool {
	return slices.ContainsFunc(product.Args, isExp) && slices.ContainsFunc(product.Args, func(f *g.Node) bool {
		base, _ := g.AsPower(f)
		return base.Op == op.Sigmoid || base.Op == op.Erfc
	})
}

func isExp(n *g.Node) bool {
	base, _ := g.AsPower(n)
	return base.Op == op.Exp
}

// opened multiplies an exponential into a bracket of quotients by exponentials, as the gradient of
// exp(a)/(exp(a) + exp(b)) has one, so that the two meet in a product and cancel there.
func (s scaler) opened(n *g.Node) *g.Node {
	const short = 4
	if n.Op != op.Mul || !slices.ContainsFunc(n.Args, isExp) {
		return n
	}
	i := slices.IndexFunc(n.Args, func(f *g.Node) bool {
		return f.Op == op.Add && len(f.Args) <= short && slices.ContainsFunc(f.Args, s.dividesByExp)
	})
	if i < 0 {
		return n
	}
	return g.Add(g.Distribute(n, i)...)
}

func (s scaler) dividesByExp(n *g.Node) bool {
	return slices.ContainsFunc(g.Factors(n), func(f *g.Node) bool {
		_, exponent := g.AsPower(f)
		return g.IsNegated(exponent) && s.of(f).shift != nil
	})
}

// settle marks n as being in its final form.
func (s scaler) settle(n *g.Node) *g.Node {
	s[n.ID] = scaled{rest: n}
	return n
}

func (s scaler) of(n *g.Node) scaled {
	form, known := s[n.ID]
	if !known {
		form = s.scale(n)
		s[n.ID] = form
	}
	return form
}

func (s scaler) scale(n *g.Node) scaled {
	switch n.Op {
	case op.Exp:
		if n.Args[0].Op != op.Number || n.Args[0].Value.Abs().Float64() > 100 {
			return scaled{n.Args[0], g.One}
		}
	case op.Expm1:
		u := n.Args[0]
		decay := g.Apply(op.Expm1, g.Neg(g.Apply(op.Abs, u)))
		return scaled{g.Apply(op.Max, u, g.Zero), g.Neg(g.Mul(g.Apply(op.Sign, u), s.settle(decay)))}
	case op.Erfc:
		u := n.Args[0]
		rest := g.Where(g.Less(g.Zero, u), g.Apply(op.Erfcx, u), n)
		return scaled{g.Neg(g.Square(g.Apply(op.Max, u, g.Zero))), rest}
	case op.Cosh, op.Sinh:
		return s.hyperbolic(n)
	case op.Add:
		return s.sum(n)
	case op.Mul:
		return s.product(n)
	case op.Pow:
		if base := s.of(n.Args[0]); base.shift != nil && n.Args[1].Op == op.Number {
			return scaled{g.Mul(n.Args[1], base.shift), g.Pow(base.rest, n.Args[1])}
		}
	case op.Sum:
		// Only a weighted sum of exponentials: anything else would cost a second pass over the data for little.
		if x := n.Args[0]; slices.ContainsFunc(g.Factors(x), isExp) {
			return s.total(x, n.Axis)
		}
	case op.Outer, op.Diag:
		return s.spread(n)
	case op.Reshape:
		if x := n.Args[0]; s.of(x).shift != nil {
			reshape := func(m *g.Node) *g.Node { return g.Reshape(g.Broadcast(m, x.Shape), n.Shape) }
			return scaled{reshape(s.of(x).shift), reshape(s.of(x).rest)}
		}
	}
	return scaled{rest: n}
}

func (s scaler) shifted(exponent, shift *g.Node) *g.Node { return g.Exp(g.Sub(exponent, shift)) }

// total scales the sum of x along axis.
func (s scaler) total(x *g.Node, axis g.Axis) scaled {
	form := s.of(x)
	if form.shift == nil {
		return scaled{rest: g.Reduce(op.Sum, x, axis)}
	}
	largest := g.Reduce(op.Largest, g.Broadcast(form.shift, x.Shape), axis)
	terms := g.Mul(s.shifted(form.shift, g.KeepAxis(largest, axis)), form.rest)
	return scaled{largest, g.Reduce(op.Sum, g.Broadcast(terms, x.Shape), axis)}
}

// spread scales an outer product or a diagonal matrix, which the Hessian of a quotient is made of.
func (s scaler) spread(n *g.Node) scaled {
	var shifts, rests []*g.Node
	for i, v := range n.Args {
		form := s.of(v)
		rests = append(rests, g.Broadcast(form.rest, v.Shape))
		if form.shift != nil {
			shifts = append(shifts, g.KeepAxis(g.Broadcast(form.shift, v.Shape), g.Across-g.Axis(i)))
		}
	}
	if shifts == nil {
		return scaled{rest: n}
	}
	return scaled{g.Add(shifts...), g.Rebuild(n, rests)}
}

func (s scaler) hyperbolic(n *g.Node) scaled {
	size := g.Apply(op.Abs, n.Args[0])
	decay := g.Apply(op.Expm1, g.Mul(g.Int(-2), size))
	if n.Op == op.Cosh {
		return scaled{size, g.Add(g.One, g.Div(decay, g.Two))}
	}
	return scaled{size, g.Div(g.Mul(g.Apply(op.Sign, n.Args[0]), decay), g.Int(-2))}
}

func (s scaler) product(n *g.Node) scaled {
	var shifts, rests []*g.Node
	for _, f := range n.Args {
		form := s.of(f)
		if base, k := g.AsPower(f); base.Op == op.Sigmoid && meetsTail(n) {
			u := base.Args[0]
			form = scaled{g.Mul(k, g.Apply(op.Min, u, g.Zero)), g.Pow(g.Apply(op.Sigmoid, g.Apply(op.Abs, u)), k)}
		}
		rests = append(rests, form.rest)
		if form.shift != nil {
			shifts = append(shifts, form.shift)
		}
	}
	if shifts == nil {
		return scaled{rest: n}
	}
	return scaled{g.Add(shifts...), g.Mul(rests...)}
}

func (s scaler) sum(n *g.Node) scaled {
	shifts, found := make([]*g.Node, len(n.Args)), false
	for i, t := range n.Args {
		shifts[i] = s.of(t).shift
		if shifts[i] == nil {
			shifts[i] = g.Zero
		} else {
			found = true
		}
	}
	if !found {
		return scaled{rest: n}
	}
	largest := g.Apply(op.Max, shifts...)
	terms := make([]*g.Node, len(n.Args))
	for i, t := range n.Args {
		terms[i] = g.Mul(s.shifted(shifts[i], largest), s.of(t).rest)
	}
	return scaled{largest, s.settle(g.Add(terms...))}
}
