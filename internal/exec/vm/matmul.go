package vm

import (
	"slices"

	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
)

// maxCross is the most entries of x.T@y worth accumulating over blocks when x has fewer rows than columns.
const maxCross = 1 << 16

// longInner is how many times longer than the others the inner size of a product must be to be the one cut into blocks.
const longInner = 16

// matMul returns x@y.
func (b *builder) matMul(x, y *value) *value {
	if looked := b.lookUp(x, y); looked != nil {
		return looked
	}
	switch {
	case x.kind == diagonal:
		return b.mul(x.args[0], y)
	case y.kind == diagonal:
		return b.mul(x, b.transpose(y.args[0]))
	case x.cols == 1:
		return b.mul(x, y)
	case x.rows == 1 && y.cols == 1:
		return b.reduce(op.Add, b.mul(b.transpose(x), y), graph.All)
	case max(x.size(), y.size(), x.rows*y.cols) <= b.unroll:
		return b.tabulate(x.rows, y.cols, func(i, j int) *value {
			return b.matMul(b.row(x, i), b.column(y, j))
		})
	case x.rows > smallSymmetric && b.areMirrored(x, y) && (x.isTransposed() || x.rows*x.rows <= maxPartials/4) &&
		x.cols >= x.rows:
		symmetric := value{kind: cross, code: ofSymmetric, op: op.Add, rows: x.rows, cols: x.rows}
		return b.shared(symmetric, b.transpose(x), y)
	case x.rows == 1, x.isTransposed() && (x.cols >= x.rows || x.rows*y.cols <= maxCross),
		y.cols > 1 && x.cols > longInner*max(x.rows, y.cols):
		return b.shared(value{kind: cross, op: op.Add, rows: x.rows, cols: y.cols}, b.transpose(x), y)
	case !y.isTransposed():
		y = b.dense(y)
	}
	return b.shared(value{kind: product, rows: x.rows, cols: y.cols}, x, y)
}

// smallSymmetric is the width of a tile, up to which symmetry spares a product nothing.
const smallSymmetric = 32

// areMirrored reports whether x@y is z.T@z or z.T@diag(w)@z, as a covariance or a Hessian is.
func (b *builder) areMirrored(x, y *value) bool {
	weighs := func(product, z *value) bool {
		i := slices.Index(product.args, z)
		return !b.strict && product.computes(mul) && i >= 0 &&
			(product.args[1-i].isScalar() || product.args[1-i].kind == view && product.args[1-i].layout.colStride == 0)
	}
	z := b.transpose(x)
	return z == y || weighs(z, y) || weighs(y, z)
}

func (b *builder) column(x *value, j int) *value { return b.transpose(b.row(b.transpose(x), j)) }

// diag returns the matrix with x on its diagonal. A product with it never needs it built.
func (b *builder) diag(x *value) *value {
	if x.rows*x.rows > b.unroll {
		return b.shared(value{kind: diagonal, rows: x.rows, cols: x.rows}, x)
	}
	return b.tabulate(x.rows, x.rows, func(i, j int) *value {
		if i != j {
			return b.number(0)
		}
		return b.entry(x, i, 0)
	})
}
