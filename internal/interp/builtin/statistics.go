package builtin

import (
	"math"

	"gdsh/internal/base/xslices"
	"gdsh/internal/interp/eval"
	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/number"
	"gdsh/internal/ir/op"
	"gdsh/lang"
)

func deviations(x *graph.Node, axis graph.Axis) *graph.Node {
	return graph.Sub(x, graph.KeepAxis(graph.Mean(x, axis), axis))
}

// freedom returns the degrees of freedom along an axis: none where ddof is as large as the count.
func freedom(shape graph.Shape, axis graph.Axis, ddof int) *graph.Node {
	left := graph.Sub(graph.Count(shape, axis), graph.Int(ddof))
	if left.Op == op.Number && left.Value.Sign() < 0 {
		return graph.Zero
	}
	return left
}

func varianceOf(c *eval.Call) reducer {
	ddof := c.CountOption("ddof", 0, 0, math.MaxInt32)
	return func(x *graph.Node, axis graph.Axis) *graph.Node {
		return graph.Div(graph.Reduce(op.Sum, graph.Square(deviations(x, axis)), axis), freedom(x.Shape, axis, ddof))
	}
}

func variance(c *eval.Call) (eval.Value, error) { return reduceArg(c, true, varianceOf(c)) }

func std(c *eval.Call) (eval.Value, error) {
	m, err := reduceArg(c, true, varianceOf(c))
	if err != nil {
		return nil, err
	}
	m.Node = graph.Sqrt(m.Node)
	return m, nil
}

func cov(c *eval.Call) (eval.Value, error) {
	args, err := maths(c)
	if err != nil {
		return nil, err
	}
	ddof, byRows, shape := c.CountOption("ddof", 1, 0, math.MaxInt32), c.BoolOption("rowvar", true), args[0].Node.Shape
	switch {
	case shape.IsScalar():
		return nil, c.NeedsArray(args[0], c.Args[0].Span(), "cov")
	case len(args) == 2 && (shape.Rank == 2 || args[1].Node.Shape != shape):
		return nil, lang.Errorf(c.Span, "cov of two arguments needs vectors of one length, and these are %s and %s",
			args[0].Kind(), args[1].Kind())
	case graph.Count(shape, graph.All).Is(0):
		return nil, c.Args[0].Errorf("cov needs at least one entry, and this is empty")
	case shape.Rank == 2 && shape.Known() && shape.Dims[0].N > shape.Dims[1].N && c.Option("rowvar") == nil:
		return nil, lang.Errorf(c.Span, "cov of a matrix with more rows than columns has two readings").
			WithHint("write rowvar=false if each column is a variable, as in R, or rowvar=true for rows, as in NumPy")
	}
	return c.Combine(c.Span, args, func(n []*graph.Node) *graph.Node {
		x := n[0]
		switch {
		case len(n) == 2:
			x = graph.Transpose(graph.Stack(n...))
		case shape.Rank == 2 && byRows:
			x = graph.Transpose(x)
		}
		centred := deviations(x, graph.Down)
		return graph.Div(graph.MatMul(graph.Transpose(centred), centred), freedom(x.Shape, graph.Down, ddof))
	})
}

func median(c *eval.Call) (eval.Value, error) { return quantiles(c, []float64{0.5}, false) }

func quantile(c *eval.Call) (eval.Value, error) {
	first, _ := c.Args[0].Value() // an error comes again below
	if _, isDistribution := first.(eval.Distribution); isDistribution {
		return quantileOfDistribution(c)
	}
	p, err := c.Args[1].Array()
	if err != nil {
		return nil, err
	}
	for _, share := range p.Data {
		if !(0 <= share && share <= 1) {
			return nil, c.Args[1].Errorf("a share must be from 0 to 1, and this is %s", number.Text(share))
		}
	}
	switch {
	case p.Rank == 2 || len(p.Data) == 0:
		return nil, c.Args[1].Errorf("this must be a number, or a vector of at least one")
	case p.Rank == 1 && c.BoolOption("keepdims", false):
		return nil, c.Option("keepdims").Errorf("with several shares there is no axis to keep")
	}
	return quantiles(c, p.Data, p.Rank == 1)
}

// quantiles gives one reduction, or several as the entries or rows of an array.
func quantiles(c *eval.Call, shares []float64, several bool) (eval.Value, error) {
	x, err := c.Args[0].Math()
	if err == nil {
		err = needsKnownSize(c, x)
	}
	if err != nil {
		return nil, err
	}
	return reduce(c, x, true, func(x *graph.Node, axis graph.Axis) *graph.Node {
		switch axis {
		case graph.All:
			x = graph.Flatten(x)
		case graph.Across:
			x = graph.Transpose(x)
		}
		sorted := graph.SortBy(x, x)
		results := xslices.Map(shares, func(share float64) *graph.Node { return interpolate(sorted, share) })
		if several {
			return graph.Stack(results...)
		}
		return results[0]
	})
}

// interpolate returns a quantile of sorted entries or rows, by the rule that NumPy and R take by default (number 7
// of Hyndman and Fan, 1996). It is NaN where an entry is.
func interpolate(sorted *graph.Node, share float64) *graph.Node {
	item := func(i int) *graph.Node { return graph.RowsOf(sorted, graph.At(graph.Fixed(i))) }
	last := sorted.Shape.Dims[0].N - 1
	below, fraction := math.Modf(share * float64(last))
	result := item(int(below))
	if fraction > 0 {
		low, high := result, item(int(below)+1)
		result = graph.Add(graph.Mul(graph.Float(1-fraction), low), graph.Mul(graph.Float(fraction), high))
		result = graph.Where(graph.Equal(low, high), graph.Mul(graph.Half, graph.Add(low, high)), result) // exactly
	}
	return graph.Where(graph.IsNaN(item(last)), item(last), result)
}

// alongAxis applies to arrays of one shape an operation that works down their columns. With the axis All it takes
// their entries as one vector.
func alongAxis(c *eval.Call, otherwise graph.Axis, operation func(n []*graph.Node) *graph.Node, args ...eval.Math) (
	eval.Value, error,
) {
	x := args[0]
	if x.Node.Shape.IsScalar() {
		return nil, c.NeedsArray(x, c.Args[0].Span(), c.Name())
	}
	axis, err := axisOf(c, x)
	if c.Option("axis") == nil {
		axis = otherwise
	}
	switch {
	case err != nil:
		return nil, err
	case x.Node.Shape.Rank == 1 || axis == graph.Down:
		return c.Combine(c.Span, args, operation)
	case axis == graph.Across:
		return c.Combine(c.Span, args, func(n []*graph.Node) *graph.Node {
			return graph.Transpose(operation(xslices.Map(n, graph.Transpose)))
		})
	}
	if err := needsKnownSize(c, x); err != nil {
		return nil, err
	}
	return mix(c, x, func(x *graph.Node) *graph.Node { return operation([]*graph.Node{graph.Flatten(x)}) })
}

func cumsum(c *eval.Call) (eval.Value, error) {
	x, err := c.Args[0].Math()
	if err != nil {
		return nil, err
	}
	return alongAxis(c, graph.All, func(n []*graph.Node) *graph.Node { return graph.CumSum(n[0]) }, x)
}

func argsort(c *eval.Call) (eval.Value, error) {
	x, err := c.Args[0].Math()
	if err != nil {
		return nil, err
	}
	return alongAxis(c, graph.Across, func(n []*graph.Node) *graph.Node { return graph.ArgSort(n[0]) }, x)
}

func sort(c *eval.Call) (eval.Value, error) {
	x, err := c.Args[0].Math()
	if err != nil {
		return nil, err
	}
	args := []eval.Math{x}
	if by := c.Option("by"); by != nil {
		key, err := by.Math()
		if err != nil {
			return nil, err
		}
		if key.Node.Shape != x.Node.Shape {
			return nil, by.Errorf("this must have the shape %s, and it is %s", x.Node.Shape, key.Kind())
		}
		args = append(args, key)
	}
	return alongAxis(c, graph.Across, func(n []*graph.Node) *graph.Node { return graph.SortBy(n[0], n[len(n)-1]) },
		args...)
}
