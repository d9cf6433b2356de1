package builtin

import (
	"math"
	"slices"

	"gdsh/internal/interp/eval"
	"gdsh/internal/ir/array"
	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/number"
	"gdsh/internal/ir/op"
	"gdsh/internal/linalg/dense"
	"gdsh/internal/linalg/simd"
	"gdsh/lang"
)

// maxFactored bounds the side of a matrix to invert or decompose: 800 MB for each copy.
const maxFactored = 10_000

func matrices() []eval.Builtin {
	row := func(signature, doc, example string, run func(*eval.Call) (eval.Value, error)) eval.Builtin {
		return eval.Builtin{Signature: signature, Group: eval.Matrices, Doc: doc, Example: example, Run: run}
	}
	return []eval.Builtin{
		row("outer(a, b)", "The matrix of the products of the entries of two vectors.", "outer([1, 2], [3, 4])", outer),
		row("diag(x)", "The matrix with a vector on its diagonal, or the diagonal of a square matrix.", "diag([1, 2])",
			diag),
		row("trace(A)", "The sum of the diagonal.", "trace([[1, 2], [3, 4]])", ofSquare(graph.Trace)),
		row("inv(A)", "The inverse.", "inv([[2, 0], [1, 1]])", factored(graph.Inv)),
		row("det(A)", "The determinant. log(det(A)) does not form it, and so does not overflow.",
			"det([[2, 0], [1, 1]])", factored(graph.Det)),
		row("logdet(A)", "log(det(A)).", "logdet([[2, 0], [1, 1]])", logdet),
		row("cholesky(A)", "The lower triangular L for which L@L.T is the symmetric, positive definite A.",
			"cholesky([[4, 2], [2, 5]])", cholesky),
		row("tril(A, k?)", "A with zeros above its diagonal, or above the one k places higher.", "tril(ones([2, 2]))",
			triangle(graph.LessEq)),
		row("triu(A, k?)", "A with zeros below its diagonal, or below the one k places higher.",
			"triu(ones([2, 2]), 1)",
			triangle(func(diagonal, k *graph.Node) *graph.Node { return graph.LessEq(k, diagonal) })),
		row("cross(a, b)", "The cross product of two vectors of 3 entries.", "cross([1, 0, 0], [0, 1, 0])", cross),
		row("solve(A, b)", "The x for which A@x is b, a vector or a matrix.", "solve([[2, 0], [1, 1]], [2, 3])", Solve),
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

// Solve is solve(A, b), which the shell extends to equations.
func Solve(c *eval.Call) (eval.Value, error) {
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

func logdet(c *eval.Call) (eval.Value, error) {
	a, err := factorable(c)
	if err == nil {
		a, err = mix(c, a, graph.Det)
	}
	if err != nil {
		return nil, err
	}
	return c.Apply(op.Log, c.Span, a)
}

func cholesky(c *eval.Call) (eval.Value, error) {
	a, err := factorable(c)
	if err == nil {
		err = needsKnownSize(c, a)
	}
	if err != nil {
		return nil, err
	}
	if !a.IsKnown() {
		return mix(c, a, graph.Cholesky)
	}
	entries, err := symmetric(c)
	if err != nil {
		return nil, err
	}
	factor, err := c.Array(eval.Math{Node: graph.Cholesky(graph.Data(entries, ""))}, c.Span)
	switch {
	case err != nil:
		return nil, err
	case math.IsNaN(factor.Data[0]):
		return nil, c.Args[0].Errorf("this matrix is not positive definite, so it has no Cholesky factor")
	}
	return eval.Numbers(factor, ""), nil
}

func needsKnownSize(c *eval.Call, x eval.Math) error {
	if x.Node.Shape.Known() {
		return nil
	}
	return c.Args[0].Errorf("%s needs a known size, and this is %s", c.Name(), x.Kind()).
		WithHint("declare the sizes as numbers")
}

// triangle returns the built-in that keeps the entries whose diagonal stands to the kth as keeps says.
func triangle(keeps func(diagonal, k *graph.Node) *graph.Node) func(*eval.Call) (eval.Value, error) {
	return func(c *eval.Call) (eval.Value, error) {
		a, err := ofRank(c, 0, 2)
		if err == nil {
			err = needsKnownSize(c, a)
		}
		k := 0
		if err == nil && len(c.Args) > 1 {
			k, err = c.Args[1].Int()
		}
		if err != nil {
			return nil, err
		}
		return mix(c, a, func(a *graph.Node) *graph.Node {
			return graph.Where(keeps(graph.Diagonals(a.Shape), graph.Int(k)), a, graph.Zero)
		})
	}
}

func cross(c *eval.Call) (eval.Value, error) {
	args, err := maths(c)
	if err != nil {
		return nil, err
	}
	for i, v := range args {
		if v.Node.Shape != graph.Vector(graph.Fixed(3)) {
			return nil, c.Args[i].Errorf("cross needs a vector of 3 entries, and this is %s", v.Kind())
		}
	}
	return c.Combine(c.Span, args, func(n []*graph.Node) *graph.Node {
		product := func(i, j int) *graph.Node { return graph.Mul(graph.Item(n[0], i), graph.Item(n[1], j)) }
		entry := func(i, j int) *graph.Node { return graph.Sub(product(i, j), product(j, i)) }
		return graph.Stack(entry(1, 2), entry(2, 0), entry(0, 1))
	})
}

// symmetric returns the first argument, which must be a symmetric matrix of finite numbers.
func symmetric(c *eval.Call) (*array.Array, error) {
	const asymmetry = 1e-10 // what rounding can leave in a computed Hessian
	a, err := c.Args[0].Array()
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(a.Data, number.NotFinite) {
		return nil, c.Args[0].Errorf("this matrix has entries that are not finite")
	}
	tolerance := asymmetry * simd.MaxAbs(a.Data)
	for i := range a.Rows {
		for j, x := range a.Row(i)[:i] {
			if math.Abs(x-a.Row(j)[i]) > tolerance {
				return nil, c.Args[0].Errorf("%s needs a symmetric matrix, and entries [%d, %d] and [%d, %d] differ",
					c.Name(), i, j, j, i)
			}
		}
	}
	return a, nil
}

func eigvals(c *eval.Call) (eval.Value, error) {
	if _, err := factorable(c); err != nil {
		return nil, err
	}
	a, err := symmetric(c)
	if err != nil {
		return nil, err
	}
	values := dense.Eigenvalues(c.Context(), dense.Square(a.Data, a.Rows))
	return eval.Numbers(array.Vector(values), ""), c.Context().Err()
}
