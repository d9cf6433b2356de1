package vm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gdsh/internal/ir/array"
	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
)

// A lowering turns the nodes of a graph into values.
type lowering struct {
	*builder
	nodes *graph.Listing
	notes []note  // by the nodes' numbers
	args  []int32 // the numbers of the arguments of the node at hand

	wantedRows map[graph.ID][]int // of each sort
	chains     map[int32][]*value // the factors of each matrix product
}

// A note is what is known of one node.
type note struct {
	value    *value
	uses     int32
	products int32 // how many products it is a factor of
	strict   bool  // it leads to a jump, which would magnify a change in its last bit

	judged, symmetric bool // see [lowering.isKnownSymmetric]
}

// lower returns the values of outputs, as functions of a point that holds the entries of vars.
func (b *builder) lower(ctx context.Context, vars, outputs []*graph.Node) ([]*value, error) {
	nodes := graph.List(outputs...)
	l := &lowering{builder: b, nodes: nodes, notes: make([]note, len(nodes.Nodes)), chains: map[int32][]*value{}}
	for i := range slices.Backward(nodes.Nodes) {
		l.noteArguments(i)
	}
	for _, n := range outputs {
		if n.Op == op.SortBy {
			l.noteWantedRows(n, nil)
		}
	}
	l.bind(vars)
	for i, n := range nodes.Nodes {
		if l.notes[i].value != nil {
			continue
		}
		if err := cmp.Or(checkNode(n), ctx.Err()); err != nil {
			return nil, err
		}
		b.strict, l.args = l.notes[i].strict, nodes.Args(i)
		if !n.Op.HasBody() {
			l.notes[i].value = l.node(n)
			continue
		}
		var err error
		l.notes[i].value, err = l.withBody(ctx, n)
		if err != nil {
			return nil, err
		}
	}
	b.strict = false
	return l.all(nodes.Roots), nil
}

func (l *lowering) noteArguments(i int) {
	o := l.nodes.Nodes[i].Op
	l.notes[i].strict = l.notes[i].strict || l.strict
	for _, arg := range l.nodes.Args(i) {
		note := &l.notes[arg]
		note.uses++
		note.strict = note.strict || l.notes[i].strict || o.IsStep()
		if n := l.nodes.Nodes[arg]; n.Op == op.SortBy {
			l.noteWantedRows(n, l.nodes.Nodes[i])
		}
		if o == op.Mul {
			note.products++
		}
	}
}

func (l *lowering) bind(vars []*graph.Node) {
	all := l.fresh(value{kind: point, varying: true, rows: graph.TotalLen(vars), cols: 1})
	offset := 0
	for _, v := range vars {
		rows, cols := v.Shape.Extent()
		if i := l.nodes.Number(v); i != graph.Unlisted {
			l.notes[i].value = l.view(all, rows, cols, layout{offset, cols, 1})
		}
		offset += rows * cols
	}
}

var errSymbolicSize = errors.New("a size is symbolic: give it a number first")

func checkNode(n *graph.Node) error {
	switch {
	case n.Op == op.Var:
		return fmt.Errorf("%s has no value", n.Name)
	case n.HasSymbolicSize():
		return errSymbolicSize
	case n.Op == op.Diag, n.Op == op.MatMul: // checked only if it has to be built
		return nil
	}
	return checkSize(n.Shape.Extent())
}

func checkSize(rows, cols int) error {
	if entries := float64(rows) * float64(cols); entries > array.MaxLen {
		return fmt.Errorf("this needs an array of %.0f entries, and the limit is %d", entries, array.MaxLen)
	}
	return nil
}

func (l *lowering) of(node int32) *value { return l.notes[node].value }

func (l *lowering) all(nodes []int32) []*value {
	values := make([]*value, len(nodes))
	for i, node := range nodes {
		values[i] = l.of(node)
	}
	return values
}

// operand returns the value of a node as it broadcasts within shape: against a matrix, a vector is a row.
func (l *lowering) operand(node int32, shape *graph.Shape) *value {
	if shape.Rank == 2 && l.nodes.Nodes[node].Shape.Rank == 1 {
		return l.transpose(l.of(node))
	}
	return l.of(node)
}

func (l *lowering) node(n *graph.Node) *value {
	rows, cols := n.Shape.Extent()
	switch {
	case rows*cols == 0:
		return l.data(rows, cols, nil)
	case n.Op == op.Number:
		return l.number(n.Value.Float64())
	case n.Op == op.Pi:
		return l.number(math.Pi)
	case n.Op == op.Data:
		return l.data(rows, cols, n.Array.Data)
	case n.Op.IsElementwise():
		return l.broadcast(l.elementwise(n), rows, cols)
	case n.Op.HasAxis() && l.of(l.args[0]).size() == 0:
		return l.broadcast(l.number(ofNothing(n.Op)), rows, cols)
	case n.Op.HasAxis():
		return l.reshape(l.alongAxis(n), rows, cols)
	case n.Op < op.MatMul:
		return l.reshape(l.movement(n), rows, cols)
	case n.Op >= op.CumSum:
		return l.downColumns(n)
	}
	return l.linearAlgebra(n)
}

func (l *lowering) elementwise(n *graph.Node) *value {
	if n.Op == op.Mul {
		return l.multiply(n)
	}
	args := make([]*value, 0, maxChain)
	for _, arg := range l.args {
		args = append(args, l.operand(arg, &n.Shape))
	}
	switch {
	case n.Op == op.Where:
		return l.apply(where, 0, args...)
	case n.Op.IsTernary():
		return l.apply(ternary, n.Op, args...)
	case n.Op.IsUnary():
		return l.unary(n.Op, args[0])
	case n.Op == op.Pow && isEasyPower(args[1]):
		return l.easyPower(args[0], args[1].number)
	}
	return l.chain(n.Op, args)
}

func (l *lowering) alongAxis(n *graph.Node) *value {
	x := l.of(l.args[0])
	switch n.Op {
	case op.ArgMax, op.ArgMin:
		return l.position(n.Op, x, n.Axis)
	case op.LogSumExp:
		return l.logSumExp(x, n.Axis)
	case op.Softmax:
		return l.softmax(x, n.Axis)
	}
	return l.reduce(pairing[n.Op], x, n.Axis)
}

// movement returns the entries of n in the right order, though perhaps not in its shape.
func (l *lowering) movement(n *graph.Node) *value {
	rows, cols := n.Shape.Extent()
	if n.Op == op.Scatter {
		pieces, places := l.pieces(n)
		return l.scatter(rows, cols, pieces, places)
	}
	switch x := l.of(l.args[0]); n.Op {
	case op.Broadcast:
		return l.broadcast(l.operand(l.args[0], &n.Shape), rows, cols)
	case op.Transpose:
		if l.isKnownSymmetric(l.args[0]) {
			return x
		}
		return l.transpose(x)
	case op.Index:
		return l.index(x, placeOf(n.Places[0]))
	case op.Diag:
		return l.diag(x)
	case op.Diagonal:
		if factors := l.chains[l.args[0]]; factors != nil {
			return l.diagonalOfProduct(factors)
		}
		return l.diagonalOf(x)
	default:
		return x
	}
}

// pieces returns the arguments of a Scatter that have entries, each in the extent of its place.
func (l *lowering) pieces(n *graph.Node) (pieces []*value, places []place) {
	pieces, places = make([]*value, 0, len(l.args)), make([]place, 0, len(l.args))
	for i, arg := range l.args {
		p, piece := placeOf(n.Places[i]), l.of(arg)
		switch rows, cols := p.extent(); {
		case rows*cols == 0:
			continue
		case piece.isScalar():
			piece = l.broadcast(piece, rows, cols)
		default:
			piece = l.reshape(piece, rows, cols)
		}
		pieces, places = append(pieces, piece), append(places, p)
	}
	return pieces, places
}
