package vm

import (
	"math"
	"slices"

	"gdsh/internal/ir/op"
)

// A fuser folds each product that is used once into the sum or product that uses it. Every operation
// is still rounded on its own: fusion saves dispatch and traffic, and changes no result of entrywise work.
type fuser struct {
	*builder
	uses    []int32
	inBlock func(*value) bool // whether a value is a block of numbers rather than one
}

func (b *builder) fuse(roots []*value, inBlock func(*value) bool) {
	order := b.reachable(roots)
	f := fuser{b, make([]int32, b.count+1), inBlock}
	for _, root := range roots {
		f.uses[root.id]++
	}
	for _, v := range order {
		for _, arg := range v.args {
			f.uses[arg.id]++
		}
	}
	// Users go first, so the products they look into are still plain.
	for _, v := range slices.Backward(order) {
		switch {
		case f.uses[v.id] == 0, !v.computes(add) && !v.computes(sub) && !v.computes(mul):
		case f.scalesCross(v):
			scale, product := v.args[0], v.args[1]
			x, y := f.absorb(product)
			v.kind, v.op, v.args = cross, op.Add, []*value{x, y, scale}
		case inBlock(v):
			f.fuseBlock(v)
		default:
			f.fuseNumber(v)
		}
	}
}

// scalesCross reports whether v is a constant times a product of matrices, whose kernel can apply it for nothing.
// The gradient of a mean by a matrix is one.
func (f fuser) scalesCross(v *value) bool {
	product := v.args[1]
	return v.code == mul && !v.strict && v.args[0].kind == constant &&
		product.kind == cross && f.uses[product.id] == 1 && product.args[0].cols > 1 && product.cols > 1
}

func (f fuser) isLoneProduct(v *value) bool { return v.computes(mul) && f.uses[v.id] == 1 }

// absorb returns the factors of v, which is no longer needed.
func (f fuser) absorb(v *value) (x, y *value) {
	f.uses[v.id] = 0
	return v.args[0], v.args[1]
}

// fuseNumber puts v in the form a*b + c or a*b - c, which is all the arithmetic that a tape knows.
func (f fuser) fuseNumber(v *value) {
	x, y := v.args[0], v.args[1]
	switch {
	case v.code == mul:
		v.code, v.args = mulSub, append(v.args[:0], x, y, f.zero)
	case f.isLoneProduct(x):
		v.code, v.args = withProduct[v.code], append(v.args[:0], x.args[0], x.args[1], y)
		f.absorb(x)
	case f.isLoneProduct(y) && (v.code == add || y.args[0].kind == constant):
		a, b := f.absorb(y)
		if v.code == sub {
			a = f.number(-a.number)
		}
		v.code, v.args = mulAdd, append(v.args[:0], a, b, x)
	default:
		v.code, v.args = withProduct[v.code], append(v.args[:0], x, f.one, y)
	}
}

var withProduct = [...]code{add: mulAdd, sub: mulSub}

// A term is scale*(x*y), for a number scale and blocks x and y. An absent block is the number 1.
type term struct{ scale, x, y *value }

func (f fuser) fuseBlock(v *value) {
	one := f.one
	first, second := term{}, term{f.number(math.Copysign(0, -1)), one, one} // adding -0 changes nothing
	if v.code == mul {
		first = f.productTerm(v.args[0], v.args[1], true)
	} else {
		first = f.term(v.args[0], true)
		second = f.term(v.args[1], first.y == one)
	}
	if v.code == sub {
		second.scale = f.negate(second.scale)
	}
	if first.x == one || second.y != one {
		first, second = second, first
	}
	v.code, v.args = combine, []*value{first.scale, first.x, first.y, second.scale, second.x}
}

// term returns v as a term, of two blocks only if wide.
func (f fuser) term(v *value, wide bool) term {
	one := f.one
	switch {
	case !f.inBlock(v):
		return term{v, one, one}
	case f.isLoneProduct(v) && (wide || !f.ofTwoBlocks(v)):
		x, y := f.absorb(v)
		return f.productTerm(x, y, wide)
	}
	return term{one, v, one}
}

func (f fuser) productTerm(x, y *value, wide bool) term {
	if !f.inBlock(y) {
		x, y = y, x
	}
	switch {
	case f.inBlock(x):
		return term{f.one, x, y}
	case wide && f.isLoneProduct(y) && f.ofTwoBlocks(y):
		left, right := f.absorb(y)
		return term{x, left, right}
	}
	return term{x, y, f.one}
}

func (f fuser) ofTwoBlocks(v *value) bool { return f.inBlock(v.args[0]) && f.inBlock(v.args[1]) }

func (f fuser) negate(x *value) *value {
	if x.kind == constant {
		return f.number(-x.number)
	}
	return f.shared(value{kind: apply, code: mulSub, rows: 1, cols: 1}, f.number(-1), x, f.zero)
}
