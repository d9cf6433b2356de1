package eval

import (
	"gdsh/internal/base/xslices"
	"gdsh/internal/exec/vm"
	"gdsh/internal/ir/array"
	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
	"gdsh/lang"
)

// pickLanes returns an unknown for the entry or row of x at an index that differs between the items.
func (s *Scope) pickLanes(x, index Math, at lang.Span) (Math, error) {
	l := s.lanes
	indexes, err := s.indexes(index)
	if err != nil || x.Domain != nil && x.IsKnown() {
		return x, errItemByItem
	}
	positions, err := s.Positions(Numbers(indexes, ""), x.Node.Shape.Dims[0], at)
	if err != nil {
		return x, err
	}
	if rows, isRow := l.rows[x.Node.ID]; isRow {
		x.Node = l.Stand(rows.entries(positions))
		return x, nil
	}
	if !l.isCommon(x.Node) {
		return x, errItemByItem
	}
	whole := x.Node
	x.Node = l.Stand(graph.RowsOf(whole, graph.Picking(positions)))
	if whole.Shape.Rank == 2 && whole.Shape.Known() {
		l.rows[x.Node.ID] = pickedRows{whole, positions}
	}
	return x, nil
}

// sliceLanes returns an unknown for a slice of the vector x that moves with the item, if its length never changes.
func (s *Scope) sliceLanes(x Math, e *lang.Slice) (Math, error) {
	shape := x.Node.Shape
	if shape.Rank != 1 || !shape.Known() || e.Start == nil || e.Stop == nil || e.Step != nil ||
		x.Domain != nil && x.IsKnown() || !s.lanes.isCommon(x.Node) {
		return x, errItemByItem
	}
	var ends [2][]float64
	for k, end := range [...]lang.Expr{e.Start, e.Stop} {
		index, err := s.EvalMath(end)
		if err != nil {
			return x, err
		}
		indexes, err := s.indexes(index)
		if err != nil {
			return x, err
		}
		ends[k] = indexes.Data
	}
	var positions []int
	length := ends[1][0] - ends[0][0]
	for i, start := range ends[0] {
		first, stop := int(start), int(ends[1][i])
		if float64(first) != start || float64(stop) != start+length || float64(stop) != ends[1][i] ||
			first < 0 || stop <= first || stop > shape.Len() || len(positions)+stop-first > maxSteps {
			return x, errItemByItem
		}
		for position := first; position < stop; position++ {
			positions = xslices.Push(positions, position)
		}
	}
	rows := graph.Matrix(s.lanes.Count, graph.Fixed(int(length)))
	x.Node = s.lanes.Stand(graph.Reshape(graph.RowsOf(x.Node, graph.Picking(positions)), rows))
	return x, nil
}

// indexes returns the value for each item of a number that differs between them, if float64 gives it as it is.
func (s *Scope) indexes(index Math) (*array.Array, error) {
	wide, err := s.widen(index.Node)
	if err != nil || index.Domain != nil || !wide.IsClosed() || wide.Shape.Rank != 1 ||
		!s.lanes.isRoundedOnce(index.Node) {
		return nil, errItemByItem
	}
	return vm.Evaluate(s.ctx, wide)
}

// entries returns one entry of each row.
func (p pickedRows) entries(cols []int) *graph.Node {
	matrix, rows := p.matrix, p.positions
	if matrix.Op == op.Transpose {
		matrix, rows, cols = matrix.Args[0], cols, rows
	}
	offsets := make([]int, len(rows))
	for i := range rows {
		offsets[i] = rows[i]*matrix.Shape.Dims[1].N + cols[i]
	}
	return graph.RowsOf(graph.Flatten(matrix), graph.Picking(offsets))
}
