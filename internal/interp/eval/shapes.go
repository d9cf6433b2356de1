package eval

import (
	"gdsh/internal/ir/graph"
	"gdsh/lang"
)

// JoinShapes returns a stand-in for a function of a and b entry by entry, or why their shapes do not go together.
func JoinShapes(a, b Math, at lang.Span) (Math, error) {
	return joinShapes(a, b, lang.Operator{Op: lang.Pow, Span: at})
}

// joinShapes returns a stand-in for an elementwise operation on a and b, or why their shapes do not go together.
// The language is stricter than NumPy wherever broadcasting is more often a slip than a wish.
func joinShapes(a, b Math, operator lang.Operator) (Math, error) {
	s, t := a.Node.Shape, b.Node.Shape
	switch {
	case t.IsScalar():
		return a, nil
	case s.IsScalar():
		return b, nil
	case operator.Notation == lang.Typeset:
		return a, lang.Errorf(operator.Span, "%s between two arrays (%s and %s) has two readings",
			operator.Span.Text(), s, t).
			WithHint("write @ for the matrix or dot product, or * to multiply entry by entry")
	case s == t:
		a.PerRow = a.PerRow || b.PerRow
		return a, nil
	}
	mismatch := lang.Errorf(operator.Span, "the shapes %s and %s do not match", s, t)
	if s.Rank < t.Rank {
		a, b, s, t = b, a, t, s
	}
	joined, fits := s.Join(t)
	switch {
	case s.Rank == 2 && t.Rank == 1:
		if hint := matrixWithVector(s, b, operator.Op); hint != "" {
			return a, mismatch.WithHint("%s", hint)
		}
		return a, nil
	case s.Rank == 2 && fits && (joined == s || joined == t):
		return Math{Node: graph.Broadcast(graph.Zero, joined)}, nil
	case s.Rank == 2 && fits:
		return a, mismatch.WithHint("one of them may need .T; for all pairs, multiply one by ones([%s, %s]) first, "+
			"or for the matrix product write @", joined.Dims[0], joined.Dims[1])
	case s.Rank == 2 && operator.Op == lang.Mul && s.Dims[1] == t.Dims[0]:
		return a, mismatch.WithHint("* works entry by entry; the matrix product is @")
	case s.Rank == 2 && s == graph.Matrix(t.Dims[1], t.Dims[0]):
		return a, mismatch.WithHint("one of them may need .T")
	}
	return a, mismatch
}

// matrixWithVector returns what to write instead of matrix-operator-vector, or "" if that is fine.
func matrixWithVector(matrix graph.Shape, v Math, operator lang.Op) string {
	rows, cols, n := matrix.Dims[0], matrix.Dims[1], v.Node.Shape.Dims[0]
	switch {
	case cols == graph.Fixed(1):
		return "a one-column matrix is not a vector: take its column with [:, 0], " +
			"or make the vector one with columns(v)"
	case v.PerRow:
		return "the vector has an entry per row: reduce with keepdims=true to line it up with the rows"
	case operator == lang.Mul:
		return "write A@v for the matrix product, A@diag(v) to scale columns, or diag(v)@A to scale rows"
	case n != cols && n == rows:
		return "to pair the vector with the rows, make it a column: columns(v)"
	case n != cols:
		return "the vector needs an entry for each column of the matrix"
	case operator == lang.Add || operator == lang.Sub || operator == lang.Div:
		return ""
	}
	return "to pair the vector with the columns, make it a row: columns(v).T"
}

// checkProduct returns why arrays of these shapes have no matrix product, or nil.
func checkProduct(s, t graph.Shape, at lang.Span) error {
	inner := s.Dims[s.Rank-1]
	if inner == t.Dims[0] {
		return nil
	}
	err := lang.Errorf(at, "the shapes %s and %s have no matrix product: the inner sizes are %s and %s",
		s, t, inner, t.Dims[0])
	switch {
	case s.Rank == 2 && s.Dims[0] == t.Dims[0]:
		return err.WithHint("the left side may need .T")
	case t.Rank == 2 && inner == t.Dims[1]:
		return err.WithHint("the right side may need .T")
	case s.Rank == 1 && t.Rank == 1:
		return err.WithHint("for the matrix of all products, write outer(a, b)")
	}
	return err
}
