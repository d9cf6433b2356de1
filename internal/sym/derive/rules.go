package derive

import (
	"slices"

	g "gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
)

// A partialRule returns the derivative of the elementwise node y by its ith argument, x.
type partialRule func(y, x *g.Node, i int) *g.Node

// partialRules has a row for each elementwise operation but the steps, whose derivative is 0.
var partialRules = [op.Count]partialRule{
	op.Add:         unit,
	op.Mul:         productPartial,
	op.Max:         share,
	op.Min:         share,
	op.Pow:         powerPartial,
	op.Atan2:       atan2Partial,
	op.Polygamma:   polygammaPartial,
	op.GammaInc:    incompletePartial,
	op.GammaIncC:   incompletePartial,
	op.GammaIncA:   incompletePartial,
	op.GammaIncAA:  incompletePartial,
	op.BetaInc:     incompletePartial,
	op.BetaIncA:    incompletePartial,
	op.BetaIncB:    incompletePartial,
	op.BetaIncAA:   incompletePartial,
	op.BetaIncAB:   incompletePartial,
	op.BetaIncBB:   incompletePartial,
	op.GammaIncInv: inversePartial(op.GammaInc),
	op.BetaIncInv:  inversePartial(op.BetaInc),
	op.FaddeevaRe:  faddeevaPartial,
	op.FaddeevaIm:  faddeevaPartial,
	op.Exp:         unary(func(y, _ *g.Node) *g.Node { return y }),
	op.Expm1:       unary(func(_, x *g.Node) *g.Node { return g.Exp(x) }),
	op.Log:         unary(func(_, x *g.Node) *g.Node { return over(x) }),
	op.Log2:        unary(func(_, x *g.Node) *g.Node { return over(g.Mul(x, g.Log(g.Two))) }),
	op.Log10:       unary(func(_, x *g.Node) *g.Node { return over(g.Mul(x, g.Log(g.Int(10)))) }),
	op.Log1p:       unary(func(_, x *g.Node) *g.Node { return over(g.Add(g.One, x)) }),
	op.Cbrt:        unary(func(y, _ *g.Node) *g.Node { return over(g.Mul(g.Int(3), g.Square(y))) }),
	op.Abs:         unary(func(_, x *g.Node) *g.Node { return g.Apply(op.Sign, x) }),
	op.Sin:         unary(func(_, x *g.Node) *g.Node { return g.Apply(op.Cos, x) }),
	op.Cos:         unary(func(_, x *g.Node) *g.Node { return g.Neg(g.Apply(op.Sin, x)) }),
	op.Tan:         unary(func(_, x *g.Node) *g.Node { return over(g.Square(g.Apply(op.Cos, x))) }),
	op.Asin:        unary(func(_, x *g.Node) *g.Node { return over(g.Sqrt(g.Sub(g.One, g.Square(x)))) }),
	op.Acos:        unary(func(_, x *g.Node) *g.Node { return g.Neg(over(g.Sqrt(g.Sub(g.One, g.Square(x))))) }),
	op.Atan:        unary(func(_, x *g.Node) *g.Node { return over(g.Add(g.One, g.Square(x))) }),
	op.Sinh:        unary(func(_, x *g.Node) *g.Node { return g.Apply(op.Cosh, x) }),
	op.Cosh:        unary(func(_, x *g.Node) *g.Node { return g.Apply(op.Sinh, x) }),
	op.Tanh:        unary(func(y, _ *g.Node) *g.Node { return g.Sub(g.One, g.Square(y)) }),
	op.Asinh:       unary(func(_, x *g.Node) *g.Node { return over(g.Sqrt(g.Add(g.Square(x), g.One))) }),
	op.Acosh:       unary(func(_, x *g.Node) *g.Node { return over(g.Sqrt(g.Sub(g.Square(x), g.One))) }),
	op.Atanh:       unary(func(_, x *g.Node) *g.Node { return over(g.Sub(g.One, g.Square(x))) }),
	op.Erf:         erfPartial,
	op.Erfc:        func(y, x *g.Node, i int) *g.Node { return g.Neg(erfPartial(y, x, i)) },
	op.Erfcx:       unary(func(y, x *g.Node) *g.Node { return g.Mul(g.Two, g.Sub(g.Mul(x, y), over(g.Sqrt(g.Pi)))) }),
	op.LambertW:    unary(func(y, _ *g.Node) *g.Node { return g.Div(g.Exp(g.Neg(y)), g.Add(g.One, y)) }),
	op.Probit:      unary(probitDerivative),
	op.Gamma:       unary(func(y, x *g.Node) *g.Node { return g.Mul(y, g.Apply(op.Polygamma, g.Zero, x)) }),
	op.Lgamma:      unary(func(_, x *g.Node) *g.Node { return g.Apply(op.Polygamma, g.Zero, x) }),
	op.Sigmoid:     unary(func(y, _ *g.Node) *g.Node { return g.Mul(y, g.Sub(g.One, y)) }),
	op.Softplus:    unary(func(_, x *g.Node) *g.Node { return g.Apply(op.Sigmoid, x) }),
	op.Where:       func(_, _ *g.Node, i int) *g.Node { return g.Bool(i > 0) }, // the sweep masks each side
}

func unary(rule func(y, x *g.Node) *g.Node) partialRule {
	return func(y, x *g.Node, _ int) *g.Node { return rule(y, x) }
}

func unit(_, _ *g.Node, _ int) *g.Node { return g.One }

func over(x *g.Node) *g.Node { return g.Div(g.One, x) }

func productPartial(y, _ *g.Node, i int) *g.Node {
	if len(y.Args) == 2 {
		return y.Args[1-i]
	}
	return g.Mul(slices.Concat(y.Args[:i], y.Args[i+1:])...)
}

func powerPartial(y, x *g.Node, i int) *g.Node {
	if i == 1 {
		return g.Mul(y, g.Log(y.Args[0]))
	}
	return g.Mul(y.Args[1], g.Pow(x, g.Sub(y.Args[1], g.One)))
}

func atan2Partial(y, _ *g.Node, i int) *g.Node {
	rise, run := y.Args[0], y.Args[1]
	return g.Div([...]*g.Node{run, g.Neg(rise)}[i], g.Add(g.Square(run), g.Square(rise)))
}

func erfPartial(_, x *g.Node, _ int) *g.Node {
	return g.Mul(g.Two, g.Exp(g.Neg(g.Square(x))), over(g.Sqrt(g.Pi)))
}

func polygammaPartial(y, x *g.Node, _ int) *g.Node {
	return g.Apply(op.Polygamma, g.Add(y.Args[0], g.One), x)
}

// share splits the derivative of a max or min equally among the arguments that reach it.
func share(y, x *g.Node, i int) *g.Node {
	if len(y.Args) == 2 {
		lead := g.Sub(x, y.Args[1-i])
		if y.Op == op.Min {
			lead = g.Opposite(lead)
		}
		return g.Div(g.Add(g.One, g.Apply(op.Sign, lead)), g.Two)
	}
	return shares(y)[i]
}

func shares(y *g.Node) []*g.Node {
	ties := make([]*g.Node, len(y.Args))
	for k, arg := range y.Args {
		ties[k] = g.Equal(arg, y)
	}
	count := g.Add(ties...)
	for k, tie := range ties {
		ties[k] = g.Div(tie, count)
	}
	return ties
}

// longProduct is the length from which the derivatives of a product share partial products.
const longProduct = 64

// partialsTogether returns the derivatives of y by all its arguments where one by one they would take quadratic time.
// Otherwise it returns nil.
func partialsTogether(y *g.Node) []*g.Node {
	switch {
	case (y.Op == op.Max || y.Op == op.Min) && len(y.Args) > 2:
		return shares(y)
	case y.Op == op.Mul && len(y.Args) >= longProduct:
		return productsOfOthers(y.Args)
	}
	return nil
}

// productsOfOthers returns, for each factor, the product of those before it times that of those after it.
func productsOfOthers(factors []*g.Node) []*g.Node {
	others := make([]*g.Node, len(factors))
	before, after := g.One, g.One
	for i, f := range factors {
		others[i], before = before, g.Mul(before, f)
	}
	for i, f := range slices.Backward(factors) {
		others[i], after = g.Mul(others[i], after), g.Mul(f, after)
	}
	return others
}

// taken returns the condition under which y uses its ith argument, or nil if it always does.
func taken(y *g.Node, i int) *g.Node {
	switch {
	case y.Op == op.Where && i == 1:
		return y.Args[0]
	case y.Op == op.Where:
		return g.Not(y.Args[0])
	case y.Op == op.Max && len(y.Args) == 2:
		return g.Not(g.Less(y.Args[i], y.Args[1-i]))
	case y.Op == op.Min && len(y.Args) == 2:
		return g.Not(g.Less(y.Args[1-i], y.Args[i]))
	case y.Op == op.Max || y.Op == op.Min:
		return g.Equal(y.Args[i], y)
	}
	return nil
}

// hasFinitePartial reports whether a zero stays zero when multiplied by any derivative of y.
func hasFinitePartial(y *g.Node) bool {
	if y.Op == op.Pow {
		k := y.Args[1]
		return k.Op == op.Number && k.Value.IsWhole() && k.IsPositive()
	}
	return y.Op.Traits().BoundedDerivative || !y.Op.IsElementwise()
}

// Steepness returns the formula at whose zeros y has a value but no finite derivative, or nil if there are none.
func Steepness(y *g.Node) *g.Node {
	switch y.Op {
	case op.Pow:
		k := y.Args[1]
		isTame := k.Op == op.Number && (k.Value.IsWhole() || k.Value.Sign() < 0 || k.Value.Float64() > 1)
		if !isTame && !y.Args[0].IsPositive() {
			return y.Args[0]
		}
	case op.Cbrt:
		return y.Args[0]
	case op.Asin, op.Acos, op.Acosh:
		return g.Sub(g.One, g.Square(y.Args[0]))
	case op.LambertW:
		return g.Add(g.One, y)
	}
	return nil
}
