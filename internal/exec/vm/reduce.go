package vm

import (
	"math"

	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
)

// pairing gives the operation that each plain reduction combines two entries by.
var pairing = [op.Count]op.Op{op.Sum: op.Add, op.Prod: op.Mul, op.Largest: op.Max, op.Smallest: op.Min}

// ofNothing returns a reduction of no entries.
func ofNothing(o op.Op) float64 {
	switch o {
	case op.Sum:
		return 0
	case op.Prod:
		return 1
	case op.Largest, op.LogSumExp:
		return math.Inf(-1)
	case op.Smallest:
		return math.Inf(1)
	}
	return math.NaN()
}

// reduce combines the entries of x along axis by Add, Mul, Max or Min, and leaves that axis with one entry.
func (b *builder) reduce(o op.Op, x *value, axis graph.Axis) *value {
	switch {
	case x.isScalar(), axis == graph.Down && x.rows == 1, axis == graph.Across && x.cols == 1:
		return x
	case axis == graph.All, x.rows == 1, x.cols == 1:
		return b.reduceAll(o, x)
	case axis == graph.Down && (x.size() <= b.unroll || x.isTransposed()):
		return b.transpose(b.reduce(o, b.transpose(x), graph.Across))
	case axis == graph.Down:
		return b.shared(value{kind: down, op: o, rows: 1, cols: x.cols}, x)
	case x.size() <= b.unroll:
		return b.tabulate(x.rows, 1, func(i, _ int) *value { return b.reduceAll(o, b.row(x, i)) })
	case x.isTransposed():
		return b.transpose(b.reduce(o, b.transpose(x), graph.Down))
	}
	return b.shared(value{kind: across, op: o, rows: x.rows, cols: 1}, x)
}

func (b *builder) row(x *value, i int) *value {
	return b.index(x, placeOf(graph.Place{graph.At(graph.Fixed(i)), graph.Whole(graph.Fixed(x.cols))}))
}

func (b *builder) reduceAll(o op.Op, x *value) *value {
	switch {
	case x.size() <= b.unroll:
		return b.chain(o, b.entries(x))
	case x.isTransposed():
		return b.reduceAll(o, b.transpose(x))
	case o == op.Min && x.computes(binary) && (x.op == op.Less || x.op == op.LessEq) && x.args[0].isScalar():
		return b.binary(x.op, x.args[0], b.reduceAll(o, x.args[1])) // as for the domain of a logarithm
	case o == op.Add && x.computes(mul) && !x.args[0].isScalar() && !x.args[1].isScalar():
		return b.shared(value{kind: dot, op: o, rows: 1, cols: 1}, x.args[0], x.args[1])
	}
	return b.shared(value{kind: fold, op: o, rows: 1, cols: 1}, x)
}

// entries returns the numbers in x, by rows.
func (b *builder) entries(x *value) []*value {
	entries := make([]*value, x.size())
	for k := range entries {
		entries[k] = b.entry(x, k/x.cols, k%x.cols)
	}
	return entries
}

// shiftedExp returns exp(x - shift) and its sum along axis, for a shift that rules out overflow.
func (b *builder) shiftedExp(x *value, axis graph.Axis) (terms, total, shift *value) {
	shift = b.reduce(op.Max, x, axis)
	// An infinite shift would turn infinite entries into NaN.
	shift = b.binary(op.Min, b.binary(op.Max, shift, b.number(-math.MaxFloat64)), b.number(math.MaxFloat64))
	terms = b.unary(op.Exp, b.sub(x, shift))
	return terms, b.reduce(op.Add, terms, axis), shift
}

func (b *builder) logSumExp(x *value, axis graph.Axis) *value {
	_, total, shift := b.shiftedExp(x, axis)
	return b.add(b.unary(op.Log, total), shift)
}

func (b *builder) softmax(x *value, axis graph.Axis) *value {
	terms, total, _ := b.shiftedExp(x, axis)
	return b.div(terms, total)
}

// position returns ArgMax or ArgMin along axis, as a column.
func (b *builder) position(o op.Op, x *value, axis graph.Axis) *value {
	switch axis {
	case graph.All:
		x = b.reshape(x, 1, x.size())
	case graph.Down:
		x = b.transpose(x)
	}
	return b.shared(value{kind: position, op: o, rows: x.rows, cols: 1}, x)
}
