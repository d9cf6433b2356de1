package sparsead

import (
	"slices"

	"gdsh/internal/exec/vm"
	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
)

// entries are those of an array by rows: terms, or else known numbers.
type entries struct {
	terms []term
	known []float64
}

func (e entries) at(i int) term {
	if e.terms != nil {
		return e.terms[i]
	}
	return term{0, e.known[i]}
}

// appendTo appends the entries, repeated to fill shape if rewriting has left a single one.
func (e entries) appendTo(terms []term, shape graph.Shape) []term {
	for i := range shape.Len() {
		terms = append(terms, e.at(min(i, len(e.terms)+len(e.known)-1)))
	}
	return terms
}

// lower returns the entries of the roots.
func (b *builder) lower(roots []*graph.Node) ([]entries, error) {
	list := graph.ListWithin((*graph.Node).HasVar, roots...)
	treatments, lowered := treatmentsOf(list), make([]entries, len(list.Nodes))
	var operands []entries
	fetch := func(nodes []*graph.Node, numbers []int32) []entries {
		operands = operands[:0]
		for k, number := range numbers {
			if number == graph.Unlisted {
				operands = append(operands, entries{known: b.constant(nodes[k])})
			} else {
				operands = append(operands, lowered[number])
			}
		}
		return operands
	}
	for i, n := range list.Nodes {
		if treatments[i] != unused && !b.budget.Spend(cost(n, treatments[i])) {
			break
		}
		switch treatments[i] {
		case asBlock:
			lowered[i].terms = b.block(n)
		case writtenOut:
			lowered[i].terms = b.writeOut(n, fetch(n.Args, list.Args(i)))
		case unused:
		}
		if b.failure != nil {
			break
		}
	}
	fetch(roots, list.Roots)
	return operands, b.err()
}

// constant returns the entries of a closed formula.
func (b *builder) constant(n *graph.Node) []float64 {
	switch {
	case n.Op == op.Data:
		return n.Array.Data
	case !n.HasArray():
		return []float64{graph.Value(n)}
	case b.known[n.ID] == nil:
		value, err := vm.Evaluate(b.ctx, n)
		if err != nil {
			b.failure = err
			return make([]float64, n.Shape.Len())
		}
		b.known[n.ID] = value.Data
	}
	return b.known[n.ID]
}

// writeOut returns the entries of n, given those of its arguments. It has a case for all that canWriteOut accepts.
func (b *builder) writeOut(n *graph.Node, args []entries) []term {
	size := n.Shape.Len()
	rows, cols := n.Shape.Extent()
	switch source := graph.Source(n); {
	case source != nil && n.Op != op.Reshape:
		return b.each(size, func(i int) term { return args[0].at(source(i)) })
	case n.Op.IsElementwise():
		return b.elementwise(n, args)
	case n.Op.HasAxis():
		return b.reduce(n, args[0])
	}
	switch n.Op {
	case op.Var:
		first := b.first[n.ID]
		return b.each(size, func(i int) term { return term{first + int32(i), 1} })
	case op.Diag:
		terms := make([]term, size)
		for i := range rows {
			terms[i*rows+i] = args[0].at(i)
		}
		return terms
	case op.Outer:
		return b.each(size, func(i int) term { return b.times(args[0].at(i/cols), args[1].at(i%cols)) })
	case op.CumSum:
		totals := slices.Clone(args[0].terms)
		for i := cols; i < size; i++ {
			totals[i] = b.add(totals[i-cols], totals[i])
		}
		return totals
	case op.Scatter:
		return b.scatter(n, args)
	case op.MatMul:
		inner := make([]term, n.Args[0].Shape.Dims[1].N)
		b.reserve(size * len(inner))
		return b.each(size, func(i int) term {
			left, right := i/cols*len(inner), i%cols
			for k := range inner {
				inner[k] = b.times(args[0].at(left+k), args[1].at(k*cols+right))
			}
			return b.add(inner...)
		})
	}
	return args[0].terms // of a Reshape
}

func (b *builder) elementwise(n *graph.Node, args []entries) []term {
	b.scratch = slices.Grow(b.scratch[:0], len(args))
	operands, apply := b.scratch[:len(args)], b.operation(n)
	var stretches []graph.Stretch
	if size := n.Shape.Len(); size > 1 {
		b.reserve(size * len(args))
		b.nodes = slices.Grow(b.nodes, size)
		for _, arg := range n.Args {
			stretches = append(stretches, graph.Stretching(arg.Shape, n.Shape))
		}
	}
	return b.each(n.Shape.Len(), func(i int) term {
		for k, arg := range args {
			if i == 0 {
				operands[k] = arg.at(0)
			} else {
				operands[k] = arg.at(stretches[k].Source(i))
			}
		}
		return apply(b, operands)
	})
}

// operation returns what writes one entry of the elementwise node n. It may overwrite its operands.
func (b *builder) operation(n *graph.Node) func(*builder, []term) term {
	switch {
	case n.Op == op.Add:
		return func(b *builder, terms []term) term { return b.add(terms...) }
	case n.Op == op.Mul:
		return func(b *builder, factors []term) term { return pairwise(factors, b.times) }
	case n.Op.IsVariadic():
		both := b.binary(func(x, y *graph.Node) *graph.Node { return graph.Apply(n.Op, x, y) })
		return func(_ *builder, terms []term) term { return pairwise(terms, both) }
	case n.Op == op.Pow && n.Args[1].Op == op.Number:
		exponent := int32(len(b.exponents))
		b.exponents = append(b.exponents, n.Args[1].Value.Float64())
		return func(b *builder, operands []term) term { return b.apply(power, exponent, 1, operands[0]) }
	}
	return b.elementwiseKernel(n)
}

func (b *builder) reduce(n *graph.Node, arg entries) []term {
	fibres := n.Args[0].Shape.Fibres(n.Axis)
	count, length := fibres.Count, fibres.Length
	combine, lane := b.reduction(n.Op), make([]term, length)
	b.reserve(count * length)
	reduced := b.each(count, func(i int) term {
		for k := range lane {
			lane[k] = arg.at(fibres.Offset(i, k))
		}
		return combine(lane)
	})
	if n.Op != op.Softmax {
		return reduced
	}
	share := b.binary(func(x, total *graph.Node) *graph.Node { return graph.Exp(graph.Sub(x, total)) })
	shares := make([]term, count*length)
	for i, total := range reduced {
		for k := range length {
			shares[fibres.Offset(i, k)] = share(arg.at(fibres.Offset(i, k)), total)
		}
	}
	return shares
}

// reduction returns what reduces a lane. For Softmax that gives the logarithm of the denominator.
func (b *builder) reduction(o op.Op) func(lane []term) term {
	both := b.times
	switch o {
	case op.Sum:
		return func(lane []term) term { return b.add(lane...) }
	case op.Largest:
		both = b.binary(func(x, y *graph.Node) *graph.Node { return graph.Apply(op.Max, x, y) })
	case op.Smallest:
		both = b.binary(func(x, y *graph.Node) *graph.Node { return graph.Apply(op.Min, x, y) })
	case op.LogSumExp, op.Softmax:
		both = b.binary(func(x, y *graph.Node) *graph.Node {
			return graph.Reduce(op.LogSumExp, graph.Stack(x, y), graph.All)
		})
	}
	return func(lane []term) term { return pairwise(lane, both) }
}

func (b *builder) scatter(n *graph.Node, args []entries) []term {
	terms := make([]term, n.Shape.Len())
	for k, place := range n.Places {
		from := graph.Stretching(n.Args[k].Shape, place.Shape())
		for i, offset := range place.Offsets(n.Shape) {
			terms[offset] = b.add(terms[offset], args[k].at(from.Source(i)))
		}
	}
	return terms
}
