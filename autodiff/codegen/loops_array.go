package codegen

import (
	g "gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
)

// assign writes all entries of n to a target.
func (l *loops) assign(to target, n *g.Node) {
	switch {
	case l.isStored(n) || n.Op.IsLeaf() || n.Op.IsElementwise() || isView(n.Op):
		l.fill(to, n.Shape, func(at []offset) phrase { return l.valueAt(n, at...) })
	case n.Op == op.Outer:
		l.fill(to, n.Shape, func(at []offset) phrase {
			return l.combine(op.Mul, l.valueAt(n.Args[0], at[0]), l.valueAt(n.Args[1], at[1]))
		})
	case n.Op == op.Diag:
		l.zero(to, n)
		l.repeat(n.Shape.Dims[0], func(i offset) {
			l.statement("%s = %s", to.entry(l.flat(n.Shape, []offset{i, i})), l.valueAt(n.Args[0], i).text)
		})
	case n.Op == op.Scatter:
		l.scatter(to, n)
	case n.Op == op.MatMul:
		l.matMul(to, n)
	case n.Op == op.Inv:
		l.solve(to, n.Args[0], g.Eye(n.Shape.Dims[0]))
	case n.Op == op.Solve:
		l.solve(to, n.Args[0], n.Args[1])
	case n.Op == op.Softmax:
		l.assign(to, n.Args[0])
		l.lanes(to, n.Args[0].Shape, n.Axis, func(_ []offset, lane []phrase) {
			l.statement("%s", l.call(l.functions[n.Op], lane...).text)
		})
	default:
		l.reduce(n, func(at []offset, result phrase) { l.statement("%s = %s", to.entry(at[0]), result.text) })
	}
}

// scalar returns a variable that holds n, a determinant or a reduction over all entries.
func (l *loops) scalar(n *g.Node) phrase {
	x := n.Args[0]
	if !n.Op.HasAxis() {
		return l.declare(l.call(l.functions[n.Op], name(l.copyOf(x)), name(l.dim(x.Shape.Dims[0]).String())))
	}
	var variable phrase
	l.reduce(n, func(_ []offset, result phrase) {
		variable = result
		if result.level != levelName {
			variable = l.declare(result)
		}
	})
	return variable
}

func (l *loops) fill(to target, shape g.Shape, entry func(at []offset) phrase) {
	l.each(shape, func(at []offset) { l.statement("%s = %s", to.entry(l.flat(shape, at)), entry(at).text) })
}

// zero readies a target for n to be added to it. Only the routine's result may hold anything before.
func (l *loops) zero(to target, n *g.Node) {
	if to.array == l.result {
		l.clear(l.body, l.from(to.array, to.start), l.count(n.Shape))
	}
}

func (l *loops) scatter(to target, n *g.Node) {
	symbol := "+="
	if n.IsListOfScalars() {
		symbol = "="
	}
	if symbol == "+=" || l.count(n.Shape) != fixed(len(n.Args)) {
		l.zero(to, n)
	}
	for i, piece := range n.Args {
		l.each(piece.Shape, func(at []offset) {
			entry := to.entry(l.flat(n.Shape, l.within(n.Places[i], at)))
			l.statement("%s %s %s", entry, symbol, l.valueAt(piece, at...).text)
		})
	}
}

// matMul orders its loops so that the innermost runs along rows in memory.
func (l *loops) matMul(to target, n *g.Node) {
	a, b := n.Args[0], n.Args[1]
	add := func(row, inner offset) {
		columns := g.Shape{}
		if b.Shape.Rank == 2 {
			columns = g.Vector(b.Shape.Dims[1])
		}
		l.each(columns, func(column []offset) {
			term := l.combine(op.Mul, l.valueAt(a, row, inner), l.valueAt(b, append([]offset{inner}, column...)...))
			l.statement("%s += %s", to.entry(l.flat(n.Shape, append([]offset{row}, column...))), term.text)
		})
	}
	l.zero(to, n)
	if a.Op == op.Transpose {
		l.each(a.Args[0].Shape, func(at []offset) { add(at[1], at[0]) })
	} else {
		l.each(a.Shape, func(at []offset) { add(at[0], at[1]) })
	}
}

func (l *loops) solve(to target, a, b *g.Node) {
	scratch, columns := l.copyOf(a), fixed(1)
	if b.Shape.Rank == 2 {
		columns = l.dim(b.Shape.Dims[1])
	}
	l.assign(to, b)
	l.statement("%s(%s, %s, %s, %s)",
		l.functions[op.Solve], scratch, l.from(to.array, to.start), l.dim(a.Shape.Dims[0]), columns)
}

// reduce writes the reduction n, and hands each result to use with its position.
func (l *loops) reduce(n *g.Node, use func(at []offset, result phrase)) {
	x := n.Args[0]
	if function := l.functions[n.Op]; function != "" {
		l.lanes(target{array: l.arrayOf(x)}, x.Shape, n.Axis, func(at []offset, lane []phrase) {
			use(at, l.call(function, lane...))
		})
		return
	}
	l.each(n.Shape, func(at []offset) {
		result := l.declare(l.identity(n.Op))
		if n.Axis == g.All {
			l.each(x.Shape, func(all []offset) { l.accumulate(n.Op, result, l.valueAt(x, all...)) })
		} else {
			l.repeat(x.Shape.Dims[n.Axis], func(i offset) {
				position := []offset{at[0], at[0]}
				position[n.Axis] = i
				l.accumulate(n.Op, result, l.valueAt(x, position...))
			})
		}
		use(at, result)
	})
}

func (l *loops) identity(reduction op.Op) phrase {
	switch reduction {
	case op.Prod:
		return name("1")
	case op.Largest:
		return name("-" + l.inf)
	case op.Smallest:
		return name(l.inf)
	}
	return name("0")
}

func (l *loops) accumulate(reduction op.Op, result, x phrase) {
	switch reduction {
	case op.Sum:
		l.statement("%s += %s", result.text, x.text)
	case op.Prod:
		l.statement("%s *= %s", result.text, x.text)
	case op.Largest:
		l.statement("%s = %s", result.text, l.combine(op.Max, result, x).text)
	default:
		l.statement("%s = %s", result.text, l.combine(op.Min, result, x).text)
	}
}

// lanes loops over the rows or the columns of a stored array, or takes it whole. It describes each lane as helpers
// take it: its start, its number of entries and the distance between them.
func (l *loops) lanes(in target, shape g.Shape, axis g.Axis, use func(at []offset, lane []phrase)) {
	l.each(shape.Without(axis), func(at []offset) {
		start, count, stride := fixed(0), l.count(shape), fixed(1)
		switch axis {
		case g.Down:
			start, count, stride = at[0], l.dim(shape.Dims[0]), l.dim(shape.Dims[1])
		case g.Across:
			start, count = at[0].times(l.dim(shape.Dims[1])), l.dim(shape.Dims[1])
		}
		use(at, []phrase{name(l.from(in.array, in.start.plus(start))), name(count.String()), name(stride.String())})
	})
}
