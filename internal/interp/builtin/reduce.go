package builtin

import (
	"math"
	"slices"

	"gdsh/internal/interp/eval"
	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
	"gdsh/lang"
)

func reductions() []eval.Builtin {
	const options = "axis=, keepdims=false)"
	row := func(signature, doc, example string, run func(*eval.Call) (eval.Value, error)) eval.Builtin {
		return eval.Builtin{Signature: signature, Group: eval.Reductions, Doc: doc, Example: example, Run: run}
	}
	return []eval.Builtin{
		row("sum(x, "+options, "The sum of all entries; with axis=0 of each column, with axis=1 of each row.",
			"sum(i^2 for i in range(4))", fold(op.Sum, op.Add)),
		row("mean(x, "+options, "The average.", "mean([[1, 2], [3, 5]], axis=0)", mean),
		row("prod(x, "+options, "The product.", "prod([2, 3, 4])", fold(op.Prod, op.Mul)),
		row("std(x, ddof=0, "+options, "The standard deviation, dividing by the count less ddof.", "std([1, 2, 3])",
			std),
		row("var(x, ddof=0, "+options, "The variance, dividing by the count less ddof.", "var([1, 2, 3], ddof=1)",
			variance),
		row("cov(x, y?, ddof=1, rowvar=true)", "The covariance matrix of two vectors, or of the rows of a matrix; "+
			"with rowvar=false, of its columns. A tall matrix needs rowvar.", "cov([1, 2, 4], [1, 0, 2])", cov),
		row("median(x, "+options, "The middle entry, or the mean of the middle two.", "median([3, 1, 4, 1])", median),
		row("quantile(x, p, "+options, "The value below which a share p of the entries lies, interpolating between "+
			"them. p is a number or a vector, and x may be a distribution.",
			"quantile([3, 1, 4, 1, 5], [0.25, 0.75])", quantile),
		row("cumsum(x, axis=)", "The running totals: of all entries in a row, or along an axis.", "cumsum([1, 2, 3])",
			cumsum),
		row("sort(x, by=, axis=-1)", "x in rising order, or in the order that sorts by. Equal entries keep their "+
			"order, and nan comes last.", "sort([3, 1, 2]); sort([10, 20, 30], by=[3, 1, 2])", sort),
		row("argsort(x, axis=-1)", "The positions that put x in rising order.", "argsort([3, 1, 2])", argsort),
		row("max(x, ..., "+options,
			"The largest entry of one array, or the largest of several arguments entry by entry.",
			"max([1, 5, 2]); max(x, 0)", extreme(op.Largest, op.Max)),
		row("min(x, ..., "+options,
			"The smallest entry of one array, or the smallest of several arguments entry by entry.",
			"min([1, 5, 2]); min(x, 0)", extreme(op.Smallest, op.Min)),
		row("argmax(x, "+options, "The position of the first largest entry.", "argmax([1, 5, 2])",
			reduction(op.ArgMax)),
		row("argmin(x, "+options, "The position of the first smallest entry.", "argmin([1, 5, 2])",
			reduction(op.ArgMin)),
		row("logsumexp(x, "+options, "log(sum(exp(x))).", "logsumexp([1000, 999])", reduction(op.LogSumExp)),
		row("softmax(x, axis=)", "exp(x)/sum(exp(x)). A matrix needs an axis: 1 makes each row sum to 1.",
			"softmax([1, 2, 3])", softmax),
		row("dot(a, b)", "The same as a@b.", "dot([1, 2], [3, 4])", dot),
		row("norm(x, order?, "+options, "The Euclidean length, or the norm of another order from 1 to inf. "+
			"Of a matrix, the Frobenius norm.", "norm([3, 4]); norm([3, 4], 1)", norm),
		row("len(x)", "The number of entries of a vector, rows of a matrix or a table, or items of a list.",
			"len([4, 5, 6])", length),
		row("shape(x)", "The size along each axis, as a vector.", "shape(ones([2, 3]))", shapeOf),
	}
}

// reducer builds a reduction of x along an axis.
type reducer func(x *graph.Node, axis graph.Axis) *graph.Node

// reduce applies a reduction to x, with the options axis and keepdims.
func reduce(c *eval.Call, x eval.Math, needsEntries bool, build reducer) (eval.Math, error) {
	shape := x.Node.Shape
	if shape.IsScalar() && x.Node.HasVar() {
		return x, c.NeedsArray(x, c.Args[0].Span(), c.Name())
	}
	axis, err := axisOf(c, x)
	if err != nil {
		return x, err
	}
	if needsEntries && graph.Count(shape, axis).Is(0) {
		return x, c.Args[0].Errorf("%s needs at least one entry, and this is empty", c.Name())
	}
	keep := c.BoolOption("keepdims", false)
	result, err := mix(c, x, func(x *graph.Node) *graph.Node {
		switch reduced := build(x, axis); {
		case !keep || axis == graph.All:
			return reduced
		case axis == graph.Down:
			return graph.AsRow(reduced)
		default:
			return graph.AsColumn(reduced)
		}
	})
	result.PerRow = err == nil && axis == graph.Across && result.Node.Shape.Rank == 1
	return result, err
}

func axisOf(c *eval.Call, x eval.Math) (graph.Axis, error) {
	arg, rank := c.Option("axis"), x.Node.Shape.Rank
	if arg == nil {
		return graph.All, nil
	}
	axis, err := arg.Int()
	switch {
	case err != nil:
		return 0, err
	case axis < -rank || axis >= rank:
		return 0, arg.Errorf("%s has no axis %d", x.Kind(), axis)
	case rank == 1:
		return graph.All, nil
	}
	return graph.Axis((axis + rank) % rank), nil
}

// reduceArg reduces the first argument.
func reduceArg(c *eval.Call, needsEntries bool, build reducer) (eval.Math, error) {
	x, err := c.Args[0].Math()
	if err != nil {
		return x, err
	}
	return reduce(c, x, needsEntries, build)
}

func reduction(o op.Op) func(*eval.Call) (eval.Value, error) {
	return func(c *eval.Call) (eval.Value, error) {
		return reduceArg(c, o != op.Sum && o != op.Prod, func(x *graph.Node, axis graph.Axis) *graph.Node {
			return graph.Reduce(o, x, axis)
		})
	}
}

// generated returns the items of the first argument if it is a comprehension to combine item by item.
// As in Python, sum(v for v in vectors) is then a vector.
// Items may come already folded by each, so it returns their count too.
func generated(c *eval.Call, reduced, each op.Op) (items []eval.Math, count int, ok bool, err error) {
	e, ok := c.Args[0].Expr.(*lang.Comprehension)
	switch {
	case !ok || c.Option("axis") != nil:
		return nil, 0, false, nil
	case isBracketed(e) && each == op.Add:
		return nil, 0, false, checkOneReading(c)
	case isBracketed(e):
		return nil, 0, false, nil
	}
	if c.Name() == "sum" {
		if total, ok := c.SegmentedSum(e); ok {
			return []eval.Math{total}, 0, true, nil
		}
	}
	if all, ok := c.AtOnce(e, true); ok {
		total, err := mix(c, all, func(x *graph.Node) *graph.Node { return graph.Reduce(reduced, x, graph.Down) })
		return []eval.Math{total}, all.Node.Shape.Dims[0].N, true, err
	}
	err = c.Each(e, func(v eval.Value) error {
		item, err := c.Math(v, e.Element.Span())
		items, count = append(items, item), count+1
		if err == nil && len(items) == foldBatch && !slices.ContainsFunc(items, isNoPlainNumber) {
			items[0], err = c.Apply(each, c.Span, items...)
			items = items[:1]
		}
		return err
	})
	return items, count, true, err
}

// checkOneReading refuses a bracketed comprehension of arrays, which Python adds item by item and NumPy all over.
func checkOneReading(c *eval.Call) error {
	x, err := c.Args[0].Math()
	if err != nil || x.Node.Shape.Rank < 2 {
		return err
	}
	return lang.Errorf(c.Span, "%s of a list of arrays can be read in two ways", c.Name()).
		WithHint("add axis=0 to combine the arrays into one, or write %[1]s(%[1]s([...], axis=0)) for a number",
			c.Name())
}

// foldBatch is how many numbers are folded at once, so that a long series takes little memory.
const foldBatch = 256

func isNoPlainNumber(m eval.Math) bool { return m.Node.Op != op.Number || m.Domain != nil }

func isBracketed(e *lang.Comprehension) bool {
	return e.Span().End > e.Clauses[len(e.Clauses)-1].X.Span().End && e.Span().Text()[len(e.Span().Text())-1] == ']'
}

// fold returns the built-in that reduces an array by reduced, and a comprehension by each.
func fold(reduced, each op.Op) func(*eval.Call) (eval.Value, error) {
	return func(c *eval.Call) (eval.Value, error) {
		switch items, _, ok, err := generated(c, reduced, each); {
		case err != nil:
			return nil, err
		case !ok:
			return reduction(reduced)(c)
		case len(items) > 0:
			return c.Apply(each, c.Span, items...)
		case each == op.Add || each == op.Mul:
			return eval.Number(op.Truth(each == op.Mul)), nil
		}
		return nil, c.Args[0].Errorf("%s needs at least one entry, and this is empty", c.Name())
	}
}

func extreme(reduced, each op.Op) func(*eval.Call) (eval.Value, error) {
	return func(c *eval.Call) (eval.Value, error) {
		if len(c.Args) == 1 {
			return fold(reduced, each)(c)
		}
		if axis := c.Option("axis"); axis != nil {
			return nil, axis.Errorf("%s of several arguments works entry by entry, and takes no axis", c.Name())
		}
		return apply(each)(c)
	}
}

func mean(c *eval.Call) (eval.Value, error) {
	items, count, ok, err := generated(c, op.Sum, op.Add)
	switch {
	case err != nil:
		return nil, err
	case !ok:
		return reduceArg(c, true, graph.Mean)
	case len(items) == 0:
		return nil, c.Args[0].Errorf("mean needs at least one entry, and this is empty")
	}
	total, err := c.Apply(op.Add, c.Span, items...)
	if err == nil {
		total.Node = graph.Div(total.Node, graph.Int(count))
	}
	return total, err
}

func softmax(c *eval.Call) (eval.Value, error) {
	x, err := c.Args[0].Math()
	if err != nil {
		return nil, err
	}
	if x.Node.Shape.Rank == 2 && c.Option("axis") == nil {
		return nil, lang.Errorf(c.Span, "softmax of a matrix needs an axis").
			WithHint("axis=1 makes each row sum to 1, and axis=0 each column")
	}
	return reduction(op.Softmax)(c)
}

func dot(c *eval.Call) (eval.Value, error) {
	args, err := maths(c)
	if err != nil {
		return nil, err
	}
	return c.MatMul(args[0], args[1], c.Span)
}

func norm(c *eval.Call) (eval.Value, error) {
	x, err := c.Args[0].Math()
	order := eval.Int(2)
	p := 2.0
	if err == nil && len(c.Args) > 1 {
		if p, err = c.Args[1].Float(); err == nil {
			order, err = c.Args[1].Math()
		}
	}
	switch {
	case err != nil:
		return nil, err
	case p < 1 || math.IsNaN(p):
		return nil, c.Args[1].Errorf("the order of a norm must be 1 or more")
	case len(c.Args) > 1 && x.Node.Shape.Rank == 2 && c.Option("axis") == nil:
		return nil, c.Args[1].Errorf("a matrix norm with an order has two readings, as an operator or by entries").
			WithHint("write norm(A) for the Frobenius norm, sum(abs(A)) for entries, or give axis=")
	}
	return reduce(c, x, math.IsInf(p, 1), func(x *graph.Node, axis graph.Axis) *graph.Node {
		size := graph.Apply(op.Abs, x)
		if math.IsInf(p, 1) {
			return graph.Reduce(op.Largest, size, axis)
		}
		return graph.Pow(graph.Reduce(op.Sum, graph.Pow(size, order.Node), axis), graph.Div(graph.One, order.Node))
	})
}

func length(c *eval.Call) (eval.Value, error) {
	sizes, err := sizesOf(c)
	if err != nil {
		return nil, err
	}
	if len(sizes) == 0 {
		return nil, c.Args[0].Errorf("a number has no length")
	}
	return eval.Math{Node: sizes[0]}, nil
}

func shapeOf(c *eval.Call) (eval.Value, error) {
	sizes, err := sizesOf(c)
	return eval.Math{Node: graph.Stack(sizes...)}, err
}

func sizesOf(c *eval.Call) ([]*graph.Node, error) {
	v, err := c.Args[0].Value()
	if err != nil {
		return nil, err
	}
	switch v := v.(type) {
	case eval.Table:
		return []*graph.Node{graph.Int(v.Len()), graph.Int(len(v.Columns()))}, nil
	case eval.Math:
		shape := v.Node.Shape
		if shape.IsScalar() && v.Node.HasVar() {
			return nil, c.NeedsArray(v, c.Args[0].Span(), c.Name())
		}
		return []*graph.Node{graph.Size(shape.Dims[0]), graph.Size(shape.Dims[1])}[:shape.Rank], nil
	}
	items, err := c.Args[0].Items()
	return []*graph.Node{graph.Int(items.Len)}, err
}
