package graph

import (
	"math"

	"gdsh/internal/ir/op"
)

// Value returns the value in float64 of a closed formula that has no array in it.
func Value(n *Node) float64 {
	if n.Op == op.Number {
		return n.Value.Float64()
	}
	values := map[ID]float64{}
	for _, m := range Order(n) {
		arg := func(i int) float64 { return values[m.Args[i].ID] }
		var v float64
		switch {
		case m.Op == op.Number:
			v = m.Value.Float64()
		case m.Op == op.Pi:
			v = math.Pi
		case m.Op.IsTernary():
			v = m.Op.Ternary()(arg(0), arg(1), arg(2))
		case m.Op == op.Mul:
			v = quotient(m.Args, values)
		case m.Op.IsUnary():
			v = m.Op.Unary()(arg(0))
		default:
			v = arg(0)
			for i := 1; i < len(m.Args); i++ {
				v = m.Op.Binary()(v, arg(i))
			}
		}
		values[m.ID] = v
	}
	return values[n.ID]
}

// quotient multiplies factors, but divides by what is written as a divisor, so that log(8)/log(2) is 3.
func quotient(factors []*Node, values map[ID]float64) float64 {
	v := 1.0
	for _, f := range factors {
		if base, exponent := AsPower(f); exponent.Is(-1) {
			v /= values[base.ID]
		} else {
			v *= values[f.ID]
		}
	}
	return v
}

// quickValue returns the value of n if Value can compute it.
func quickValue(n *Node) (float64, bool) {
	if !n.IsClosed() || n.HasArray() {
		return 0, false
	}
	return Value(n), true
}
