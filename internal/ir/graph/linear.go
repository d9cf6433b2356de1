package graph

import (
	"slices"

	"gdsh/internal/ir/op"
)

// MatMul returns a@b for vectors and matrices.
func MatMul(a, b *Node) *Node {
	switch {
	case a.Shape.Rank == 1 && b.Shape.Rank == 1:
		return Dot(a, b)
	case a.Shape.Rank == 1:
		return MatMul(Transpose(b), a)
	}
	shape := b.Shape
	shape.Dims[0] = a.Shape.Dims[0]
	return bilinear(shape, a, b, func(a, b *Node) *Node {
		if simpler := simplerMatMul(a, b); simpler != nil {
			return simpler
		}
		return build(op.MatMul, shape, a, b)
	})
}

// bilinear returns product(a, b) with scalar factors taken outside.
func bilinear(shape Shape, a, b *Node, product func(a, b *Node) *Node) *Node {
	if a.IsZero() || b.IsZero() {
		return Broadcast(Zero, shape)
	}
	scaleA, a := SplitScalar(a)
	scaleB, b := SplitScalar(b)
	return Mul(scaleA, scaleB, product(a, b))
}

func simplerMatMul(a, b *Node) *Node {
	byVector := b.Shape.Rank == 1
	switch {
	case a.IsEye():
		return b
	case b.IsEye():
		return a
	case a.Op == op.Diag && byVector:
		return Mul(a.Args[0], b)
	case a.Op == op.Diag && b.Op == op.Diag:
		return Diag(Mul(a.Args[0], b.Args[0]))
	case a.Op == op.Diag && b.Op == op.MatMul && b.Args[0].Op == op.Diag:
		return MatMul(MatMul(a, b.Args[0]), b.Args[1])
	case a.Op == op.MatMul && (byVector || a.Args[1].Op == op.Diag):
		return MatMul(a.Args[0], MatMul(a.Args[1], b))
	case a.Op == op.Outer && byVector:
		return Mul(Dot(a.Args[1], b), a.Args[0])
	case a.Op == op.Outer:
		return Outer(a.Args[0], MatMul(a.Args[1], b))
	case b.Op == op.Outer:
		return Outer(MatMul(a, b.Args[0]), b.Args[1])
	case byVector && uniform(b) != nil:
		return Reduce(op.Sum, a, Across)
	}
	return nil
}

// Outer returns the matrix of the products of the entries of two vectors.
func Outer(a, b *Node) *Node {
	shape := Matrix(a.Shape.Dims[0], b.Shape.Dims[0])
	return bilinear(shape, a, b, func(a, b *Node) *Node { return build(op.Outer, shape, a, b) })
}

// Inv returns the inverse of a square matrix.
func Inv(a *Node) *Node {
	switch a.Op {
	case op.Transpose:
		return Transpose(Inv(a.Args[0]))
	case op.Diag:
		return Diag(Div(One, a.Args[0]))
	}
	return build(op.Inv, a.Shape, a)
}

// Det returns the determinant of a square matrix.
func Det(a *Node) *Node {
	if a.Op == op.Transpose {
		a = a.Args[0]
	}
	if isSmallLiteral(a) {
		return minorsOf(a).det()
	}
	return build(op.Det, Shape{}, a)
}

// Adjugate returns det(a)*inv(a) entry by entry, which is defined at a singular matrix too. The size must be known.
func Adjugate(a *Node) *Node { return Assemble(a.Shape, minorsOf(a).adjugate()) }

// smallSide is the length up to which a person multiplies arrays of formulas out.
const smallSide = 3

// isSmallLiteral reports whether n is a small array of scalar formulas, as in [[a, b], [c, d]].
func isSmallLiteral(n *Node) bool {
	rows, cols := n.Shape.Extent()
	return n.Op == op.Scatter && n.HasVar() && n.Shape.Known() && max(rows, cols) <= smallSide &&
		!slices.ContainsFunc(n.Args, func(piece *Node) bool { return !piece.Shape.IsScalar() })
}

// Solve returns inv(a)@b without forming the inverse.
func Solve(a, b *Node) *Node {
	if b.IsEye() {
		return Inv(a)
	}
	if scalar, rest := SplitScalar(b); !scalar.Is(1) {
		return Mul(scalar, Solve(a, rest))
	}
	return build(op.Solve, b.Shape, a, b)
}

// Cholesky returns the lower triangular L for which L@L.T is the symmetric part of a. The size must be known.
func Cholesky(a *Node) *Node { return build(op.Cholesky, a.Shape, a) }

// Trace returns the sum of the diagonal of a square matrix.
func Trace(a *Node) *Node { return Sum(Diagonal(a)) }

// UseSymmetry drops the transposes of matrices that are declared symmetric. Constructors
// leave them, since a derivative by such a matrix counts its entries as independent.
func UseSymmetry(n *Node) *Node {
	if n.facts&hasStructure == 0 {
		return n
	}
	return Rewrite([]*Node{n}, func(m *Node) *Node {
		if m.Op == op.Transpose && isSymmetric(m.Args[0]) {
			return m.Args[0]
		}
		return m
	})[0]
}

func isSymmetric(n *Node) bool {
	return n.Op == op.Var && n.Structure != General || n.Op == op.Inv && isSymmetric(n.Args[0])
}
