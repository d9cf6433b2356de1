package graph

import (
	"slices"

	"gdsh/internal/base/xslices"
	"gdsh/internal/ir/number"
	"gdsh/internal/ir/op"
)

// longProduct is the length from which a product is not merged into the products that use it.
const longProduct = 24

// Factors returns the factors of a product, or n alone.
func Factors(n *Node) []*Node {
	if n.Op == op.Mul {
		return n.Args
	}
	return []*Node{n}
}

// AsPower returns the base and exponent of a power, or n and 1.
func AsPower(n *Node) (base, exponent *Node) {
	if n.Op == op.Pow {
		return n.Args[0], n.Args[1]
	}
	return n, One
}

// Mul returns the product of factors, entry by entry, with powers of one base merged.
func Mul(factors ...*Node) *Node {
	if len(factors) == 1 {
		return factors[0]
	}
	if areTwoNumbers(factors) {
		return Num(factors[0].Value.Mul(factors[1].Value))
	}
	product := likeFactors{coefficient: One, factors: make([]*Node, 1, len(factors)+3)}
	for _, f := range unbroadcast(factors) {
		product.multiply(f)
	}
	return Broadcast(product.node(), JoinShapes(factors...))
}

// Scale returns c times the product of factors.
func Scale(c number.Number, factors ...*Node) *Node {
	return Mul(append([]*Node{Num(c)}, factors...)...)
}

// Div returns a/b.
func Div(a, b *Node) *Node {
	if a.Op == op.Number && b.Op == op.Number {
		return Num(a.Value.Quo(b.Value))
	}
	return Mul(a, Pow(b, minusOne))
}

type likeFactors struct {
	coefficient *Node
	index       keyIndex
	factors     []*Node // the first is a slot for the coefficient
	regroup     bool
}

func (p *likeFactors) multiply(f *Node) {
	switch {
	case f.Op == op.Number && p.coefficient == One:
		p.coefficient = f
	case f.Op == op.Number:
		p.coefficient = Num(p.coefficient.Value.Mul(f.Value))
	case f.Op == op.Mul && len(f.Args) < longProduct:
		for _, inner := range f.Args {
			p.multiply(inner)
		}
	case f.Op == op.Mul && f.Args[0].Op == op.Number:
		p.multiply(f.Args[0])
		p.multiply(build(op.Mul, f.Shape, f.Args[1:]...))
	default:
		p.mergePower(f)
	}
}

func (p *likeFactors) mergePower(f *Node) {
	base, exponent := AsPower(f)
	i, seen := p.index.slot(base.ID)
	if !seen {
		p.factors = append(p.factors, f)
		return
	}
	earlier := p.factors[i+1]
	if earlierBase, earlierExponent := AsPower(earlier); earlierBase.Same(base) {
		p.factors[i+1] = Pow(base, Add(earlierExponent, exponent))
	} else {
		p.factors[i+1] = Mul(earlier, f)
	}
	merged := p.factors[i+1]
	mergedBase, _ := AsPower(merged)
	p.regroup = p.regroup || !mergedBase.Same(base) || merged.Op == op.Number || merged.Op == op.Mul
}

func (p *likeFactors) node() *Node {
	p.factors[0] = p.coefficient
	if p.regroup || mergeLogistic(p.factors) || mergeSign(p.factors) {
		return Mul(p.factors...)
	}
	switch {
	case len(p.factors) == 1 || p.coefficient.Is(0):
		return p.coefficient
	case !p.coefficient.Is(1):
		return build(op.Mul, JoinShapes(p.factors...), p.factors...)
	case len(p.factors) == 2:
		return p.factors[1]
	}
	return build(op.Mul, JoinShapes(p.factors...), p.factors[1:]...)
}

// mergeLogistic rewrites one exp(u)*sigmoid(-u), which is how exp(u)/(1 + exp(u)) arrives, as sigmoid(u).
func mergeLogistic(factors []*Node) bool {
	for i, f := range factors {
		base, k := AsPower(f)
		if base.Op != op.Sigmoid || k.Op != op.Number || k.Value.Cmp(One.Value) < 0 {
			continue
		}
		j := slices.IndexFunc(factors, func(g *Node) bool {
			return g.Op == op.Exp && Add(g.Args[0], base.Args[0]).IsZero()
		})
		if j >= 0 {
			factors[i], factors[j] = Pow(base, Sub(k, One)), Apply(op.Sigmoid, factors[j].Args[0])
			return true
		}
	}
	return false
}

// mergeSign rewrites one sign(u)/abs(u), the derivative of log(abs(u)), as 1/u.
func mergeSign(factors []*Node) bool {
	for i, f := range factors {
		if f.Op != op.Sign {
			continue
		}
		j := slices.IndexFunc(factors, func(g *Node) bool {
			base, k := AsPower(g)
			return k.Is(-1) && base.Op == op.Abs && base.Args[0].Same(f.Args[0])
		})
		if j >= 0 {
			factors[i], factors[j] = One, Div(One, f.Args[0])
			return true
		}
	}
	return false
}

// Distribute returns the terms of a product with its ith factor, a sum, multiplied out.
func Distribute(product *Node, i int) []*Node {
	factors := Factors(product)
	return xslices.Map(factors[i].Args, func(term *Node) *Node {
		return Mul(slices.Replace(slices.Clone(factors), i, i+1, term)...)
	})
}

// SplitScalar returns n as a number times an array that has no scalar factor.
func SplitScalar(n *Node) (scalar, rest *Node) {
	if n.Op == op.Broadcast && n.Args[0].Shape.IsScalar() {
		return n.Args[0], Broadcast(One, n.Shape)
	}
	if n.Op == op.Broadcast {
		scalar, rest = SplitScalar(n.Args[0])
		return scalar, Broadcast(rest, n.Shape)
	}
	if n.Op != op.Mul {
		return One, n
	}
	var scalars, arrays []*Node
	for _, f := range n.Args {
		if f.Shape.IsScalar() {
			scalars = append(scalars, f)
		} else {
			arrays = append(arrays, f)
		}
	}
	if len(scalars) == 0 {
		return One, n
	}
	return Mul(scalars...), Mul(arrays...)
}
