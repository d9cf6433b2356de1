package builtin

import (
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"gdsh/internal/interp/eval"
	"gdsh/internal/ir/array"
	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/number"
	"gdsh/lang"
)

// maxFactored bounds the side of a matrix to invert or decompose, since that work cannot be interrupted.
const maxFactored = 4000

func matrices() []eval.Builtin {
	row := func(signature, doc, example string, run func(*eval.Call) (eval.Value, error)) eval.Builtin {
		return eval.Builtin{Signature: signature, Group: "Matrices", Doc: doc, Example: example, Run: run}
	}
	return []eval.Builtin{
		row("outer(a, b)", "The matrix of the products of the entries of two vectors.", "outer([1, 2], [3, 4])", outer),
		row("diag(x)", "The matrix with a vector on its diagonal, or the diagonal of a square matrix.", "diag([1, 2])",
			diag),
		row("trace(A)", "The sum of the diagonal.", "trace([[1, 2], [3, 4]])", ofSquare(graph.Trace)),
		row("inv(A)", "The inverse.", "inv([[2, 0], [1, 1]])", factored(graph.Inv)),
		row("det(A)", "The determinant. log(det(A)) does not form it, and so does not overflow.",
			"det([[2, 0], [1, 1]])", factored(graph.Det)),
		row("solve(A, b)", "The x for which A@x is b, a vector or a matrix.", "solve([[2, 0], [1, 1]], [2, 3])", solve),
		row("eigvals(A)", "The eigenvalues of a symmetric matrix of numbers, in rising order.",
			"eigvals([[2, 1], [1, 2]])", eigvals),
	}
}

func outer(c *eval.Call) (eval.Value, error) {
	a, err := ofRank(c, 0, 1)
	if err != nil {
		return nil, err
	}
	b, err := ofRank(c, 1, 1)
	if err != nil {
		return nil, err
	}
	return c.Combine(c.Span, []eval.Math{a, b}, func(n []*graph.Node) *graph.Node { return graph.Outer(n[0], n[1]) })
}

func diag(c *eval.Call) (eval.Value, error) {
	x, err := c.Args[0].Math()
	switch {
	case err != nil:
		return nil, err
	case x.Node.Shape.Rank != 1:
		return ofSquare(graph.Diagonal)(c)
	}
	return mix(c, x, graph.Diag)
}

func square(c *eval.Call) (eval.Math, error) {
	a, err := ofRank(c, 0, 2)
	if err == nil && !a.Node.Shape.IsSquare() {
		err = c.Args[0].Errorf("%s needs a square matrix, and this is %s", c.Name(), a.Node.Shape)
	}
	return a, err
}

func factorable(c *eval.Call) (eval.Math, error) {
	a, err := square(c)
	if err == nil && a.Node.Shape.Dims[0].N > maxFactored {
		err = c.Args[0].Errorf("%s is too large for %s: the limit is %d rows", a.Kind(), c.Name(), maxFactored)
	}
	if err == nil && a.Node.Shape.Dims[0] == graph.Fixed(0) {
		err = c.Args[0].Errorf("this matrix is empty")
	}
	return a, err
}

func ofSquare(operation func(*graph.Node) *graph.Node) func(*eval.Call) (eval.Value, error) {
	return func(c *eval.Call) (eval.Value, error) {
		a, err := square(c)
		if err != nil {
			return nil, err
		}
		return mix(c, a, operation)
	}
}

func factored(operation func(*graph.Node) *graph.Node) func(*eval.Call) (eval.Value, error) {
	return func(c *eval.Call) (eval.Value, error) {
		if _, err := factorable(c); err != nil {
			return nil, err
		}
		return ofSquare(operation)(c)
	}
}

func solve(c *eval.Call) (eval.Value, error) {
	a, err := factorable(c)
	if err != nil {
		return nil, err
	}
	b, err := c.Args[1].Math()
	switch {
	case err != nil:
		return nil, err
	case b.Node.Shape.IsScalar():
		return nil, c.NeedsArray(b, c.Args[1].Span(), "solve")
	case b.Node.Shape.Dims[0] != a.Node.Shape.Dims[0]:
		return nil, lang.Errorf(c.Span, "the shapes %s and %s do not match", a.Node.Shape, b.Node.Shape).
			WithHint("the right side needs as many rows as the matrix")
	}
	return c.Combine(c.Span, []eval.Math{a, b}, func(n []*graph.Node) *graph.Node { return graph.Solve(n[0], n[1]) })
}

func eigvals(c *eval.Call) (eval.Value, error) {
	if _, err := factorable(c); err != nil {
		return nil, err
	}
	a, err := c.Args[0].Array()
	if err != nil {
		return nil, err
	}
	const asymmetry = 1e-10 // what rounding can leave in a computed Hessian
	dense := mat.NewDense(a.Rows, a.Cols, a.Data)
	size := min(mat.Norm(dense, 1), math.MaxFloat64)
	if slices.ContainsFunc(a.Data, number.NotFinite) {
		return nil, c.Args[0].Errorf("this matrix has entries that are not finite")
	}
	for i := range a.Rows {
		for j := range i {
			if math.Abs(dense.At(i, j)-dense.At(j, i)) > asymmetry*size {
				return nil, c.Args[0].Errorf("eigvals needs a symmetric matrix, "+
					"and entries [%d, %d] and [%d, %d] differ",
					i, j, j, i)
			}
		}
	}
	var eigen mat.EigenSym
	if !eigen.Factorize(mat.NewSymDense(a.Rows, a.Data), false) {
		return nil, errors.New("the search for eigenvalues did not converge")
	}
	return eval.Numbers(array.Vector(eigen.Values(nil)), ""), nil
}
