package graph

import (
	"math"
	"slices"

	"gdsh/internal/ir/op"
)

// Apply returns the elementwise operation o of args.
func Apply(o op.Op, args ...*Node) *Node {
	switch o {
	case op.Add:
		return Add(args...)
	case op.Mul:
		return Mul(args...)
	case op.Pow:
		return Pow(args[0], args[1])
	}
	shape, bare := JoinShapes(args...), unbroadcast(args)
	var n *Node
	switch {
	case o == op.Max || o == op.Min:
		n = extreme(o, bare)
	case o == op.Where:
		n = simplerWhere(bare[0], bare[1], bare[2])
	case o.IsCondition():
		n = simplerCondition(o, bare)
	case o.IsUnary():
		n = simplerUnary(o, bare[0])
	}
	if n == nil {
		n = build(o, JoinShapes(bare...), slices.Clone(bare)...)
	}
	return Broadcast(n, shape)
}

// Exp returns e^x.
func Exp(x *Node) *Node { return Apply(op.Exp, x) }

// Log returns the natural logarithm of x.
func Log(x *Node) *Node { return Apply(op.Log, x) }

// Where returns a where condition is not 0, and b elsewhere.
func Where(condition, a, b *Node) *Node { return Apply(op.Where, condition, a, b) }

// extreme returns the max or min of args, with repeats dropped and numbers compared.
func extreme(o op.Op, args []*Node) *Node {
	var index keyIndex
	var kept []*Node
	for _, arg := range args {
		key := arg.ID
		if arg.Op == op.Number {
			if math.IsNaN(arg.Value.Float64()) {
				return arg
			}
			key = One.ID
		}
		switch i, seen := index.slot(key); {
		case !seen:
			kept = append(kept, arg)
		case arg.Op == op.Number && (arg.Value.Cmp(kept[i].Value) > 0) == (o == op.Max):
			kept[i] = arg
		}
	}
	if len(kept) == 1 {
		return kept[0]
	}
	return build(o, JoinShapes(kept...), kept...)
}

// The simpler functions return a simpler form of their operation, or nil.

func simplerUnary(o op.Op, x *Node) *Node {
	if x.Op == op.Number {
		return unaryOfNumber(o, x)
	}
	switch o {
	case op.Log:
		return simplerLog(x)
	case op.Log1p:
		if x.Op == op.Exp {
			return Apply(op.Softplus, x.Args[0])
		}
	case op.Exp:
		if x.Op == op.Log {
			return x.Args[0]
		}
	case op.Abs:
		if x.IsNonNegative() {
			return x
		}
		if IsNegated(x) {
			return Apply(op.Abs, Neg(x))
		}
	case op.Sign:
		if x.IsPositive() {
			return One
		}
	case op.Floor, op.Ceil:
		if v, ok := quickValue(x); ok && clearlyDiffer(v, Estimated{Value: math.Round(v.Value)}) {
			return Float(o.Unary()(v.Value))
		}
	case op.Sin, op.Cos:
		return atQuarterTurn(o, x)
	}
	return nil
}

// unaryOfNumber folds what is exact or undefined. The rest waits, so that log(1 + exp(800)) is seen whole.
func unaryOfNumber(o op.Op, x *Node) *Node {
	v := x.Value
	switch {
	case o == op.Abs:
		return Num(v.Abs())
	case o == op.Floor:
		return Num(v.Floor())
	case o == op.Ceil:
		return Num(v.Neg().Floor().Neg())
	case o == op.Sign && v.IsFinite():
		return Int(v.Sign())
	}
	y := o.Unary()(v.Float64())
	isLog := o.Traits().Domain == op.Log.Traits().Domain
	switch at, value, exact := o.ExactPoint(); {
	case !v.IsFinite() || isLog && v.Sign() <= 0 || o == op.Round && math.Abs(y) < 1<<52:
		return Float(y)
	case exact && v.Is(int64(at)):
		return Div(Float(2*value), Two)
	}
	return nil
}

func simplerLog(x *Node) *Node {
	if u := onePlusExp(x); u != nil {
		return Apply(op.Softplus, u)
	}
	if u := OneMinusSigmoid(x); u != nil {
		return Neg(Apply(op.Softplus, u))
	}
	if len(x.Args) == 0 {
		return nil
	}
	switch u := x.Args[0]; {
	case x.Op == op.Exp:
		return u
	case x.Op == op.Sigmoid:
		return Neg(Apply(op.Softplus, Opposite(u)))
	case x.Op == op.Det:
		return build(op.LogDet, Shape{}, u)
	case x.Op == op.Sum && u.Op == op.Exp:
		return Reduce(op.LogSumExp, u.Args[0], x.Axis)
	case x.Op == op.Softmax:
		return Sub(u, KeepAxis(Reduce(op.LogSumExp, u, x.Axis), x.Axis))
	case x.Op == op.Reshape || x.Op == op.Index:
		if inner := simplerLog(u); inner != nil {
			return Rebuild(x, []*Node{inner})
		}
	}
	return nil
}

// atQuarterTurn folds sin and cos at multiples of pi/2.
func atQuarterTurn(o op.Op, x *Node) *Node {
	c, factors := Coefficient(x)
	if len(factors) != 1 || factors[0].Op != op.Pi || !c.IsExact() {
		return nil
	}
	quarters, ok := c.Add(c).Int()
	if !ok {
		return nil
	}
	if o == op.Cos {
		quarters++
	}
	return [...]*Node{Zero, One, Zero, minusOne}[quarters&3]
}
