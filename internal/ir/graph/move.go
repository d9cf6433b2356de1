package graph

import (
	"slices"

	"gdsh/internal/base/xslices"
	"gdsh/internal/ir/op"
)

// Broadcast returns x repeated to fill shape.
func Broadcast(x *Node, shape Shape) *Node {
	if x.Shape == shape {
		return x
	}
	if x.Op == op.Broadcast {
		x = x.Args[0]
	}
	return build(op.Broadcast, shape, x)
}

// uniform returns the number that every entry of x is by its form, or nil.
func uniform(x *Node) *Node {
	if x.Op == op.Broadcast {
		x = x.Args[0]
	}
	if x.Shape.IsScalar() {
		return x
	}
	return nil
}

// Reshape returns the entries of x, in row-major order, in another shape with as many.
func Reshape(x *Node, shape Shape) *Node {
	if x.Shape == shape {
		return x
	}
	if every := uniform(x); every != nil {
		return Broadcast(every, shape)
	}
	if scalar, rest := SplitScalar(x); !scalar.Is(1) {
		return Mul(scalar, Reshape(rest, shape))
	}
	switch {
	case shape.IsScalar():
		return Index(x, Entry(x.Shape, 0))
	case x.Op == op.Reshape:
		return Reshape(x.Args[0], shape)
	}
	return build(op.Reshape, shape, x)
}

// AsColumn returns the vector v as a matrix of one column.
func AsColumn(v *Node) *Node { return Reshape(v, Matrix(v.Shape.Dims[0], Fixed(1))) }

// AsRow returns the vector v as a matrix of one row.
func AsRow(v *Node) *Node { return Reshape(v, Matrix(Fixed(1), v.Shape.Dims[0])) }

// Transpose returns the transpose of a matrix. Numbers and vectors stay as they are.
func Transpose(x *Node) *Node {
	if x.Shape.Rank < 2 {
		return x
	}
	shape := Matrix(x.Shape.Dims[1], x.Shape.Dims[0])
	if uniform(x) != nil || shape.Dims[0] == Fixed(1) || shape.Dims[1] == Fixed(1) {
		return Reshape(x, shape)
	}
	if scalar, rest := SplitScalar(x); !scalar.Is(1) {
		return Mul(scalar, Transpose(rest))
	}
	switch {
	case x.Op == op.Transpose:
		return x.Args[0]
	case isOwnTranspose(x):
		return x
	case x.Op == op.MatMul:
		return MatMul(Transpose(x.Args[1]), Transpose(x.Args[0]))
	case x.Op == op.Outer:
		return Outer(x.Args[1], x.Args[0])
	case x.Op.IsElementwise() && allTransposed(x.Args):
		return Rebuild(x, xslices.Map(x.Args, Transpose))
	}
	return build(op.Transpose, shape, x)
}

// isOwnTranspose reports whether x is symmetric by its form, whatever its unknowns are.
func isOwnTranspose(x *Node) bool {
	_, x = SplitScalar(x)
	isPlain := func(term *Node) bool { // nested sums are not searched, as they may share their parts
		_, term = SplitScalar(term)
		return term.Op == op.Diag || term.Op == op.Outer && term.Args[0].Same(term.Args[1]) ||
			term.Op == op.MatMul && areTransposes(term.Args[0], term.Args[1])
	}
	switch {
	case x.Op == op.Inv:
		return isOwnTranspose(x.Args[0])
	case x.Op == op.Add && len(x.Args) == 2 && areTransposes(x.Args[0], x.Args[1]):
		return true
	}
	return !slices.ContainsFunc(Terms(x), func(term *Node) bool { return !isPlain(term) })
}

func areTransposes(a, b *Node) bool {
	return a.Op == op.Transpose && a.Args[0].Same(b) || b.Op == op.Transpose && b.Args[0].Same(a)
}

// allTransposed reports whether transposing each of nodes adds no Transpose.
func allTransposed(nodes []*Node) bool {
	for _, n := range nodes {
		if _, rest := SplitScalar(n); !n.Shape.IsScalar() && rest.Op != op.Transpose {
			return false
		}
	}
	return true
}

// Diag returns the square matrix with the vector v on its diagonal.
func Diag(v *Node) *Node {
	if scalar, rest := SplitScalar(v); !scalar.Is(1) {
		return Mul(scalar, Diag(rest))
	}
	return build(op.Diag, Matrix(v.Shape.Dims[0], v.Shape.Dims[0]), v)
}

// Eye returns the identity matrix.
func Eye(n Dim) *Node { return Diag(Broadcast(One, Vector(n))) }

// IsEye reports whether n is an identity matrix by its form.
func (n *Node) IsEye() bool {
	return n.Op == op.Diag && n.Args[0].Op == op.Broadcast && n.Args[0].Args[0].Is(1)
}

// Diagonal returns the diagonal of a square matrix.
func Diagonal(a *Node) *Node {
	shape := Vector(a.Shape.Dims[0])
	if every := uniform(a); every != nil {
		return Broadcast(every, shape)
	}
	if scalar, rest := SplitScalar(a); !scalar.Is(1) {
		return Mul(scalar, Diagonal(rest))
	}
	switch a.Op {
	case op.Diag:
		return a.Args[0]
	case op.Transpose:
		return Diagonal(a.Args[0])
	case op.Outer:
		return Mul(a.Args...)
	case op.Scatter:
		if isSmallLiteral(a) {
			entries := make([]*Node, shape.Len())
			for i := range entries {
				entries[i] = Item(a, i*len(entries)+i)
			}
			return Stack(entries...)
		}
	case op.MatMul:
		if left := a.Args[0]; left.Op == op.Transpose {
			return Reduce(op.Sum, Mul(left.Args[0], a.Args[1]), Down)
		}
	}
	return build(op.Diagonal, shape, a)
}
