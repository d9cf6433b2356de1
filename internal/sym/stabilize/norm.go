package stabilize

import (
	"math"

	g "gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
)

// A normScaler divides the entries of a norm by the largest, so that their powers stay in range (Blue, 1978).
// For each such divisor it remembers the array that is divided.
type normScaler map[g.ID]normScale

type normScale struct {
	entries *g.Node
	axis    g.Axis
}

// power writes a root of c*sum(x^p) as a power of the divisor times that root of the scaled sum.
func (s normScaler) power(n *g.Node) *g.Node {
	c, factors := g.Coefficient(n.Args[0])
	if len(factors) != 1 || c.Sign() <= 0 {
		return n
	}
	sum, k := factors[0], n.Args[1]
	if sum.Op != op.Sum || k.Op != op.Number || k.Value.IsWhole() {
		return n
	}
	x, p := g.AsPower(sum.Args[0])
	if p.Op != op.Number || p.Value.Float64() <= 1 {
		return n
	}
	largest := g.Reduce(op.Largest, g.Apply(op.Abs, x), sum.Axis)
	divisor := g.Apply(op.Min, g.Apply(op.Max, largest, g.Float(0x1p-1000)), g.Float(math.Ldexp(1, 1000)))
	if p.Is(2) { // a power of two changes no digit
		divisor = g.Pow(g.Two, g.Apply(op.Floor, g.Apply(op.Log2, divisor)))
	}
	s[divisor.ID] = normScale{x, sum.Axis}
	scaled := g.Reduce(op.Sum, powerOfQuotient(x, g.KeepAxis(divisor, sum.Axis), p), sum.Axis)
	return g.Mul(g.Pow(divisor, g.Mul(p, k)), g.Pow(g.Mul(g.Num(c), scaled), k))
}

// product scales a power of the entries that stands beside a power of their divisor, as in the gradient of a norm.
func (s normScaler) product(n *g.Node) *g.Node {
	for _, f := range n.Args {
		divisor, _ := g.AsPower(f)
		scale, isDivisor := s[divisor.ID]
		if !isDivisor || scale.axis != g.All {
			continue
		}
		for _, other := range n.Args {
			if x, q := g.AsPower(other); x.Same(scale.entries) && q.Op == op.Number && !q.Is(1) {
				return g.Mul(n, g.Pow(x, g.Neg(q)), g.Pow(divisor, q), powerOfQuotient(x, divisor, q))
			}
		}
	}
	return n
}

// powerOfQuotient returns (x/divisor)^p. The max changes nothing, but keeps the power from being multiplied out.
func powerOfQuotient(x, divisor, p *g.Node) *g.Node {
	return g.Pow(g.Apply(op.Max, g.Div(x, divisor), g.Inf(-1)), p)
}
