package vm

import (
	"math"
	"slices"

	"gdsh/internal/ir/op"
)

const (
	// maxMultiplied is the largest exponent taken by repeated multiplication, whose error grows with it.
	maxMultiplied = 32
	// maxChain is the most terms combined one after another; longer runs are combined pairwise.
	maxChain = 8
)

// apply works entry by entry on arguments that broadcast to one shape.
func (b *builder) apply(c code, o op.Op, args ...*value) *value {
	rows, cols := 1, 1
	for _, arg := range args {
		rows, cols = max(rows, arg.rows), max(cols, arg.cols)
	}
	if rows*cols == 1 {
		return b.applyToNumbers(c, o, args)
	}
	for i, arg := range args {
		switch {
		case arg.isUniform() && c != move:
			args[i] = b.entry(arg, 0, 0)
		case arg.kind == diagonal: // one that two stages shared would be stored, which costs more than making it
			args[i] = b.fresh(value{kind: diagonal, rows: rows, cols: cols}, arg.args...)
		default:
			args[i] = b.broadcast(arg, rows, cols)
		}
	}
	switch {
	case !slices.ContainsFunc(args, func(arg *value) bool { return !arg.isScalar() }):
		return b.broadcast(b.applyToNumbers(c, o, args), rows, cols)
	case rows*cols <= b.unroll:
		return b.tabulate(rows, cols, func(i, j int) *value {
			entries := make([]*value, len(args))
			for k, arg := range args {
				entries[k] = b.entry(arg, min(i, arg.rows-1), min(j, arg.cols-1))
			}
			return b.applyToNumbers(c, o, entries)
		})
	case c != move && favoursTranspose(args):
		for i, arg := range args {
			args[i] = b.transpose(arg)
		}
		return b.transpose(b.apply(c, o, args...))
	}
	return b.shared(value{kind: apply, code: c, op: o, rows: rows, cols: cols}, args...)
}

// favoursTranspose reports whether the arguments of an entrywise operation are better read by columns.
func favoursTranspose(args []*value) bool {
	return slices.ContainsFunc(args, (*value).isTransposed) &&
		!slices.ContainsFunc(args, func(arg *value) bool { return !arg.isScalar() && arg.isDense() })
}

func (b *builder) applyToNumbers(c code, o op.Op, args []*value) *value {
	switch {
	case c == move:
		return args[0]
	case c == mul && args[0].is(1):
		return args[1]
	case (c == mul || c == div) && args[1].is(1):
		return args[0]
	case slices.ContainsFunc(args, func(arg *value) bool { return arg.kind != constant }):
		return b.shared(value{kind: apply, code: c, op: o, rows: 1, cols: 1}, args...)
	}
	var x [3]float64
	for i, arg := range args {
		x[i] = arg.number
	}
	return b.number(c.of(o, x[0], x[1], x[2]))
}

func (b *builder) unary(o op.Op, x *value) *value { return b.apply(unary, o, x) }

func (b *builder) binary(o op.Op, x, y *value) *value {
	switch o {
	case op.Add:
		return b.add(x, y)
	case op.Mul:
		return b.mul(x, y)
	}
	return b.apply(binary, o, x, y)
}

func (b *builder) add(x, y *value) *value {
	if negated := negationOf(y); negated != nil {
		return b.sub(x, negated)
	}
	if negated := negationOf(x); negated != nil {
		return b.sub(y, negated)
	}
	return b.apply(add, 0, x, y)
}

// negationOf returns x if v is -x, and otherwise nil.
func negationOf(v *value) *value {
	if v.computes(mul) && v.args[0].is(-1) {
		return v.args[1]
	}
	return nil
}

func (b *builder) sub(x, y *value) *value { return b.apply(sub, 0, x, y) }

// div takes a quotient of squares as the square of a quotient, which is often at hand and overflows later.
func (b *builder) div(x, y *value) *value {
	if !b.strict && x.isSquare() && y.isSquare() {
		root := b.div(x.args[0], y.args[0])
		return b.mul(root, root)
	}
	if slope := b.asTanhSlope(y); slope != nil {
		return b.mul(x, slope)
	}
	// Derivatives divide by powers of one array again and again. Its reciprocal is finite wherever its square is not 0,
	// which does not hold for that of the power.
	base, exponent := y.asLowPower()
	if !b.strict && exponent > 1 && base.isDivisor && !y.isScalar() && !x.isScalar() {
		for range exponent {
			x = b.mul(x, b.div(b.one, base))
		}
		return x
	}
	base.isDivisor = true
	return b.apply(div, 0, x, y)
}

// asLowPower returns v as a first, second or third power.
func (v *value) asLowPower() (base *value, exponent int) {
	if v.isSquare() {
		return v.args[0], 2
	}
	for i, factor := range v.args {
		if v.computes(mul) && factor.isSquare() && factor.args[0] == v.args[1-i] {
			return factor.args[0], 3
		}
	}
	return v, 1
}

// asTanhSlope returns 1/y if y is cosh(u)^2 for an array u whose tanh is at hand, as in a network. Else it is nil.
func (b *builder) asTanhSlope(y *value) *value {
	if b.strict || y.isScalar() || !y.isSquare() || !y.args[0].computes(unary) || y.args[0].op != op.Cosh {
		return nil
	}
	u, made := y.args[0].args[0], b.count
	tanh := b.unary(op.Tanh, u)
	if tanh.id > made {
		return nil
	}
	return b.shared(value{kind: apply, code: tanhSlope, rows: u.rows, cols: u.cols}, u, tanh)
}

func (v *value) isSquare() bool { return v.computes(mul) && v.args[0] == v.args[1] }

func (b *builder) mul(x, y *value) *value {
	switch {
	case x.is(1):
		return y
	case y.is(1):
		return x
	}
	return b.apply(mul, 0, x, y)
}

// chain combines one or more operands by a variadic operation.
func (b *builder) chain(o op.Op, operands []*value) *value {
	if half := len(operands) / 2; len(operands) > maxChain && o != op.Mul {
		return b.binary(o, b.chain(o, operands[:half]), b.chain(o, operands[half:]))
	}
	result := operands[0]
	for _, operand := range operands[1:] {
		result = b.binary(o, result, operand)
	}
	return result
}

// isEasyPower reports whether exponent is a known, small multiple of one half.
func isEasyPower(exponent *value) bool {
	twice := 2 * exponent.number
	return exponent.kind == constant && twice == math.Floor(twice) && math.Abs(exponent.number) <= maxMultiplied
}

// easyPower returns x^k by multiplications, a square root and a division.
func (b *builder) easyPower(x *value, k float64) *value {
	switch whole := math.Floor(k); {
	case k < 0:
		return b.div(b.one, b.easyPower(x, -k))
	case k == 0:
		return b.one
	case k != whole:
		return b.mul(b.easyPower(x, whole), b.apply(sqrt, 0, x))
	case int(k)%2 == 1:
		return b.mul(b.easyPower(x, k-1), x)
	}
	root := b.easyPower(x, k/2)
	return b.mul(root, root)
}
