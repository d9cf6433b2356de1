package vm

import (
	"cmp"
	"slices"

	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/number"
	"gdsh/internal/ir/op"
)

type factor struct {
	*value
	products int32
}

// A fraction is a product of values over another.
type fraction struct{ above, below []factor }

func (f fraction) with(x factor, divides bool) fraction {
	if divides {
		return fraction{f.above, append(f.below, x)}
	}
	return fraction{append(f.above, x), f.below}
}

// multiply lowers a product. Numbers are multiplied together before they meet an array, and the
// factors common to most products go first, so that partial products come out equal and are shared.
func (l *lowering) multiply(n *graph.Node) *value {
	var room [4][4]factor // most products need no more, and so no allocation
	numbers, arrays := fraction{room[0][:0], room[1][:0]}, fraction{room[2][:0], room[3][:0]}
	coefficient := l.one
	for i, arg := range n.Args {
		next, divides := factor{products: l.notes[l.args[i]].products}, false
		switch inner := l.nodes.Args(int(l.args[i])); {
		case arg.Op == op.Number && l.strict && dividesExactly(arg.Value):
			coefficient = l.number(float64(arg.Value.Sign()))
			next, divides = factor{value: l.number(float64(arg.Value.Rat().Denom().Int64()))}, true
		case arg.Op == op.Number:
			coefficient = l.of(l.args[i])
			continue
		case arg.Op == op.Pow && isEasyPower(l.of(inner[1])) && l.of(inner[1]).number < 0:
			next.value, divides = l.easyPower(l.operand(inner[0], &n.Shape), -l.of(inner[1]).number), true
		default:
			next.value = l.operand(l.args[i], &n.Shape)
		}
		if next.isScalar() {
			numbers = numbers.with(next, divides)
		} else {
			arrays = arrays.with(next, divides)
		}
	}
	if len(arrays.above)+len(arrays.below) == 0 {
		return l.scaled(coefficient, numbers)
	}
	if l.strict || coefficient.is(1) && len(numbers.above) == 0 {
		arrays.below, numbers.below = append(arrays.below, numbers.below...), nil
	}
	return l.scaled(l.scaled(coefficient, numbers), arrays)
}

// dividesExactly reports whether x is 1/k for a k that float64 holds, and dividing by k saves a rounding.
func dividesExactly(x number.Number) bool {
	const exactBits = 53
	if !x.IsUnitFraction() {
		return false
	}
	k := x.Rat().Denom()
	return k.BitLen() <= exactBits && int(k.TrailingZeroBits()) < k.BitLen()-1
}

// scaled returns scale*f. The scale comes last where it can, for a sum to take in.
func (l *lowering) scaled(scale *value, f fraction) *value {
	if len(f.above) == 0 {
		return l.divide(scale, f.below)
	}
	if !l.strict {
		slices.SortStableFunc(f.above, func(a, b factor) int {
			return cmp.Or(cmp.Compare(a.size(), b.size()), cmp.Compare(b.products, a.products))
		})
	}
	result := f.above[0].value
	for _, next := range f.above[1:] {
		result = l.mul(result, next.value)
	}
	if l.strict {
		return l.divide(l.mul(scale, result), f.below)
	}
	return l.mul(scale, l.divide(result, f.below))
}

// divide takes the divisors one at a time, as their product might overflow.
func (l *lowering) divide(x *value, divisors []factor) *value {
	for _, divisor := range divisors {
		x = l.div(x, divisor.value)
	}
	return x
}
