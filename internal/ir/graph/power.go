package graph

import (
	"math"

	"gdsh/internal/base/xslices"
	"gdsh/internal/ir/op"
)

// Pow returns base^exponent.
func Pow(base, exponent *Node) *Node {
	if base.Op == op.Broadcast || exponent.Op == op.Broadcast {
		bare := unbroadcast([]*Node{base, exponent})
		return Broadcast(Pow(bare[0], bare[1]), JoinShapes(base, exponent))
	}
	shape := JoinShapes(base, exponent)
	switch {
	case exponent.Is(0) || base.Is(1):
		return Broadcast(One, shape)
	case exponent.Is(1):
		return base
	case base.Same(E):
		return Apply(op.Exp, exponent)
	case exponent.Op == op.Number:
		if simpler := constantPower(base, exponent); simpler != nil {
			return simpler
		}
	}
	return build(op.Pow, shape, base, exponent)
}

// Sqrt returns the square root of x.
func Sqrt(x *Node) *Node { return Pow(x, Half) }

// Square returns x^2.
func Square(x *Node) *Node { return Pow(x, Two) }

// constantPower returns a simpler form of base^exponent for a Number exponent, or nil.
func constantPower(base, exponent *Node) *Node {
	k := exponent.Value
	switch base.Op {
	case op.Number:
		if v, ok := base.Value.Pow(k); ok {
			return Num(v)
		}
	case op.Pow:
		return powerOfPower(base.Args[0], base.Args[1], exponent)
	case op.Mul:
		// Higher powers stay whole, since (x/y)^100 is often finite where x^100 is not.
		if (k.Is(-1) || (k.Is(2) || k.Is(-2)) && isModest(base.Args[0])) && len(base.Args) < longProduct {
			return Mul(xslices.Map(base.Args, func(f *Node) *Node { return Pow(f, exponent) })...)
		}
	case op.Abs:
		if k.IsEven() {
			return Pow(base.Args[0], exponent)
		}
	case op.Add:
		if u := onePlusExp(base); u != nil && k.IsWhole() && k.Sign() < 0 {
			return Pow(Apply(op.Sigmoid, Opposite(u)), Neg(exponent))
		}
	}
	return nil
}

// isModest reports whether a factor is anything but a number whose square float64 cannot hold.
func isModest(factor *Node) bool {
	return factor.Op != op.Number || math.Abs(math.Logb(factor.Value.Float64())) < 500
}

// powerOfPower returns (x^inner)^outer as one power, or nil where that could lose the sign of x.
func powerOfPower(x, inner, outer *Node) *Node {
	switch {
	case outer.Value.IsWhole() || x.IsNonNegative():
	case inner.Op != op.Number:
		return nil
	case inner.Value.IsEven():
		x = Apply(op.Abs, x)
	}
	return Pow(x, Mul(inner, outer))
}

// onePlusExp returns u if n is 1 + exp(u), and nil otherwise.
func onePlusExp(n *Node) *Node {
	if t := besideOne(n); t != nil && t.Op == op.Exp {
		return t.Args[0]
	}
	return nil
}

// OneMinusSigmoid returns u if n is 1 - sigmoid(u), and nil otherwise.
func OneMinusSigmoid(n *Node) *Node {
	t := besideOne(n)
	if t != nil && t.Op == op.Mul && len(t.Args) == 2 && t.Args[0].Is(-1) && t.Args[1].Op == op.Sigmoid {
		return t.Args[1].Args[0]
	}
	return nil
}

// besideOne returns t if n is 1 + t, and nil otherwise.
func besideOne(n *Node) *Node {
	switch {
	case n.Op != op.Add || len(n.Args) != 2:
		return nil
	case n.Args[0].Is(1):
		return n.Args[1]
	case n.Args[1].Is(1):
		return n.Args[0]
	}
	return nil
}

// IsDivisor reports whether a factor is a power with a negative number for its exponent.
func IsDivisor(factor *Node) bool {
	return factor.Op == op.Pow && factor.Args[1].Op == op.Number && IsNegated(factor.Args[1])
}
