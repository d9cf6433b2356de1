package builtin

import (
	"math"
	"slices"

	"gdsh/internal/base/memory"
	"gdsh/internal/interp/eval"
	"gdsh/internal/ir/array"
	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/number"
	"gdsh/internal/linalg/simd"
	"gdsh/lang"
)

const constructorGroup = eval.Constructors

func constructors() []eval.Builtin {
	row := func(signature, doc, example string, run func(*eval.Call) (eval.Value, error)) eval.Builtin {
		return eval.Builtin{Signature: signature, Group: constructorGroup, Doc: doc, Example: example, Run: run}
	}
	return []eval.Builtin{
		row("zeros(shape)", "An array of zeros. A shape is n or [m, n].", "zeros([2, 3])", filled(graph.Zero)),
		row("ones(shape)", "An array of ones. A shape is n or [m, n].", "ones(3)", filled(graph.One)),
		row("eye(n)", "The identity matrix.", "eye(2)", eye),
		row("range(start?, stop, step?)", "The numbers from start (0) up to but without stop, step (1) apart.",
			"range(4); range(1, 10, 3)", numberRange),
		row("linspace(low, high, n?)", "n (50) evenly spaced numbers from low to high, both included.",
			"linspace(0, 1, 5)", linspace),
		row("concat(x, ..., axis=0)",
			"Numbers and vectors end to end, or tables or matrices one under another (axis=1: side by side).",
			"concat(0, [1, 2], [3])", concat),
		row("columns(x, ...)",
			"The matrix of the given vectors, matrices and tables side by side. A number fills a column.",
			"columns(1, [170, 180])", columns),
		row("reshape(x, shape)", "The entries of x, row by row, in another shape.", "reshape(range(6), [2, 3])",
			reshape),
		row("unique(values)", "The distinct numbers or texts, sorted.", `unique(["b", "a", "b"])`, unique),
		row("onehot(values, classes=)", "A matrix with a row per value and a 1 in the column of its class. "+
			"The classes are unique(values) unless given as a list or a count.", `onehot(["b", "a", "b"])`, onehot),
	}
}

// shapeArg evaluates a shape: n, [n] or [m, n].
func shapeArg(c *eval.Call, arg *eval.Arg) (graph.Shape, error) {
	m, err := arg.Math()
	if err != nil {
		return graph.Shape{}, err
	}
	if m.Node.Shape.IsScalar() {
		n, err := arg.Size()
		return graph.Vector(n), err
	}
	shape := graph.Shape{Rank: m.Node.Shape.Len()}
	if m.Node.Shape.Rank != 1 || !m.Node.Shape.Known() || shape.Rank < 1 || shape.Rank > 2 {
		return shape, arg.Errorf("a shape is n or [m, n], and this is %s", m.Kind())
	}
	for axis := 0; axis < shape.Rank && err == nil; axis++ {
		shape.Dims[axis], err = c.Size(eval.Math{Node: graph.Item(m.Node, axis)}, arg.Span())
	}
	if err != nil {
		return shape, err
	}
	return shape, eval.CheckLen(arg.Span(), shape)
}

func filled(x *graph.Node) func(*eval.Call) (eval.Value, error) {
	return func(c *eval.Call) (eval.Value, error) {
		shape, err := shapeArg(c, c.Args[0])
		if err != nil {
			return nil, err
		}
		return eval.Math{Node: graph.Broadcast(x, shape)}, nil
	}
}

func eye(c *eval.Call) (eval.Value, error) {
	n, err := c.Args[0].Size()
	return eval.Math{Node: graph.Eye(n)}, err
}

func finiteArgs(args []*eval.Arg) ([]float64, error) {
	values := make([]float64, len(args))
	for i, arg := range args {
		var err error
		values[i], err = arg.Float()
		if err != nil {
			return nil, err
		}
		if !number.IsFinite(values[i]) {
			return nil, arg.Errorf("this must be a finite number")
		}
	}
	return values, nil
}

func tabulate(count int, entry func(i int) float64) (eval.Math, error) {
	if err := memory.Reserve(count); err != nil {
		return eval.Math{}, err
	}
	entries := simd.Make[float64](count)
	for i := range entries {
		entries[i] = entry(i)
	}
	return eval.Numbers(array.Vector(entries), ""), nil
}

func numberRange(c *eval.Call) (eval.Value, error) {
	args, err := finiteArgs(c.Args)
	if err != nil {
		return nil, err
	}
	if len(args) == 1 {
		args = []float64{0, args[0]}
	}
	start, stop, step := args[0], args[1], append(args, 1)[2]
	if step == 0 {
		return nil, c.Args[2].Errorf("the step cannot be 0")
	}
	// Rounding in the quotient must not let stop itself in, as it does in range(1, 1.3, 0.1).
	count := max(0, math.Ceil((stop-start)/step*(1-1e-14)))
	if count > array.MaxLen {
		return nil, lang.Errorf(c.Span, "a range of %g numbers is too large: the limit is %d entries",
			count, array.MaxLen)
	}
	return tabulate(int(count), func(i int) float64 { return start + float64(float64(i)*step) })
}

func linspace(c *eval.Call) (eval.Value, error) {
	ends, err := finiteArgs(c.Args[:2])
	count := graph.Fixed(50)
	if err == nil && len(c.Args) == 3 {
		count, err = c.Args[2].Size()
	}
	switch {
	case err != nil:
		return nil, err
	case !count.Known():
		return nil, c.Args[2].Errorf("linspace needs a known count")
	}
	last := max(count.N-1, 1)
	return tabulate(count.N, func(i int) float64 {
		if i == last {
			return ends[1]
		}
		return ends[0] + (ends[1]-ends[0])*float64(i)/float64(last)
	})
}

func reshape(c *eval.Call) (eval.Value, error) {
	x, err := c.Args[0].Math()
	if err != nil {
		return nil, err
	}
	shape, err := shapeArg(c, c.Args[1])
	if err != nil {
		return nil, err
	}
	if !graph.Count(shape, graph.All).Same(graph.Count(x.Node.Shape, graph.All)) {
		return nil, lang.Errorf(c.Span, "the shapes %s and %s differ in their number of entries", x.Node.Shape, shape)
	}
	return mix(c, x, func(x *graph.Node) *graph.Node { return graph.Reshape(x, shape) })
}

func concat(c *eval.Call) (eval.Value, error) {
	if t, err := concatTables(c); t != nil || err != nil {
		return t, err
	}
	parts, err := maths(c)
	if err != nil {
		return nil, err
	}
	axis := c.CountOption("axis", 0, 0, 1)
	matrices := slices.ContainsFunc(parts, func(m eval.Math) bool { return m.Node.Shape.Rank == 2 })
	if !matrices && axis == 0 {
		return join(c, parts, 1, 0)
	}
	return join(c, parts, 2, axis)
}

func columns(c *eval.Call) (eval.Value, error) {
	var parts []eval.Math
	for _, arg := range c.Args {
		v, err := arg.Value()
		if err != nil {
			return nil, err
		}
		values := []eval.Value{v}
		if t, isTable := v.(eval.Table); isTable {
			values = nil
			for _, column := range t.Columns() {
				values = append(values, eval.ColumnValue(column, lang.QuoteName(column.Name())))
			}
		}
		for _, v := range values {
			m, err := c.Math(v, arg.Span())
			if err != nil {
				return nil, err
			}
			parts = append(parts, m)
		}
	}
	if len(parts) == 1 && parts[0].Node.Shape.Rank == 1 {
		return mix(c, parts[0], graph.AsColumn)
	}
	return join(c, parts, 2, 1)
}

// join lays parts one after another along an axis of an array of the given rank.
// A part of lower rank takes one position, and a number fills it.
func join(c *eval.Call, parts []eval.Math, rank, axis int) (eval.Value, error) {
	shape := graph.Shape{Rank: rank}
	if rank == 2 {
		across, err := commonSize(c, parts, 1-axis)
		if err != nil {
			return nil, err
		}
		shape.Dims[1-axis] = across
	}
	places := make([]graph.Place, len(parts))
	for i, part := range parts {
		places[i] = graph.Place{graph.Whole(shape.Dims[0]), graph.Whole(shape.Dims[1])}[:rank]
		span := graph.At(shape.Dims[axis])
		if part.Node.Shape.Rank == rank {
			span = graph.Run(shape.Dims[axis], part.Node.Shape.Dims[axis])
		}
		end, ok := span.Start.Plus(span.Count)
		if !ok {
			return nil, lang.Errorf(c.Span, "the symbolic sizes %s and %s cannot be added: declare one as a number",
				span.Start, span.Count)
		}
		places[i][axis], shape.Dims[axis] = span, end
	}
	return c.Combine(c.Span, parts, func(nodes []*graph.Node) *graph.Node {
		return graph.Scatter(shape, nodes, places)
	})
}

// commonSize returns the size that the vectors among parts have, and the matrices along axis.
func commonSize(c *eval.Call, parts []eval.Math, axis int) (graph.Dim, error) {
	size, first := graph.Fixed(1), graph.Shape{}
	for _, part := range parts {
		shape := part.Node.Shape
		if shape.IsScalar() {
			continue
		}
		mine := shape.Dims[min(axis, shape.Rank-1)]
		if first.IsScalar() {
			size, first = mine, shape
		} else if mine != size {
			return size, lang.Errorf(c.Span, "the shapes %s and %s do not line up", first, shape)
		}
	}
	return size, nil
}
