package enclose

import (
	"context"
	"errors"
	"math"
	"slices"

	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/number"
	"gdsh/internal/ir/op"
	"gdsh/internal/verify/interval"
)

// ErrNoEnclosure reports a formula that Enclose has no rule for, or that may be undefined.
var ErrNoEnclosure = errors.New("the formula cannot be bounded array by array")

// Enclose returns an interval around each entry of n, for entries of vars that lie in box. It works on whole
// arrays, so it serves where data is too large for a tape. As on a tape [Tape.WithRounding], data and
// rounded numbers stand for any number that rounds to them.
func Enclose(ctx context.Context, n *graph.Node, vars []*graph.Node, box []interval.Interval) (
	[]interval.Interval, error,
) {
	if n.HasSymbolicSize() {
		return nil, ErrNoEnclosure
	}
	e := encloser{ctx: ctx, of: map[graph.ID]cells{}}
	for _, v := range vars {
		e.of[v.ID], box = stored(box[:v.Shape.Len()]), box[v.Shape.Len():]
	}
	for _, m := range graph.Order(n) {
		if e.of[m.ID] == nil {
			e.of[m.ID] = e.enclose(m)
		}
		if e.err != nil {
			return nil, e.err
		}
	}
	return e.tabulate(n.Shape.Len(), 1, e.of[n.ID]), e.err
}

// ArrayCost returns the rough number of interval operations in Enclose.
func ArrayCost(n *graph.Node) int {
	cost := 0
	for _, m := range graph.Order(n) {
		if m.Op == op.MatMul {
			cost += m.Shape.Len() * m.Args[0].Shape.Dims[1].N
		} else {
			cost += m.Shape.Len()
		}
	}
	return cost
}

// cells gives the entries of an array by row-major offset. Data and rearrangements are never copied.
type cells func(offset int) interval.Interval

func stored(entries []interval.Interval) cells {
	return func(i int) interval.Interval { return entries[i] }
}

type encloser struct {
	ctx context.Context
	of  map[graph.ID]cells
	err error
}

// tabulate computes count entries, each at about the given cost.
func (e *encloser) tabulate(count, cost int, entry cells) []interval.Interval {
	entries := make([]interval.Interval, count)
	between := max(1, 1<<16/max(cost, 1))
	for i := 0; i < count && e.err == nil; i++ {
		if i%between == 0 {
			e.err = e.ctx.Err()
		}
		entries[i] = entry(i)
		if entries[i].IsEmpty() {
			e.err = ErrNoEnclosure
		}
	}
	return entries
}

func loosely(x float64) interval.Interval {
	switch size := math.Abs(x); {
	case x == float64(int32(x)):
		return interval.Interval{Lo: x, Hi: x}
	case 1e-290 < size && size < 1e290: // a unit in the last place or more, without the cost of finding it
		return interval.Interval{Lo: x - size*number.Epsilon, Hi: x + size*number.Epsilon}
	}
	return interval.Around(x)
}

func (e *encloser) enclose(n *graph.Node) cells {
	args := make([]cells, len(n.Args))
	for i, arg := range n.Args {
		args[i] = e.of[arg.ID]
	}
	_, cols := n.Shape.Extent()
	switch {
	case n.Op == op.Number || n.Op == op.Pi:
		value := constant{isPi: n.Op == op.Pi}
		if n.Op == op.Number {
			value.value = n.Value
		}
		return stored([]interval.Interval{value.interval(true)})
	case n.Op == op.Data:
		return func(i int) interval.Interval { return loosely(n.Array.Data[i]) }
	case n.Op.IsElementwise():
		return stored(e.tabulate(n.Shape.Len(), len(args), elementwise(n, args)))
	case n.Op == op.MatMul:
		return e.product(n, args[0], args[1])
	case n.Op == op.Outer:
		return func(i int) interval.Interval { return args[0](i / cols).Mul(args[1](i % cols)) }
	case n.Op.HasAxis():
		return e.reduce(n, args[0])
	}
	return e.move(n, args)
}

// spread returns the cells of x broadcast from one shape to another.
func spread(x cells, from, to graph.Shape) cells {
	_, cols := to.Extent()
	switch {
	case from == to:
		return x
	case from.Len() == 1:
		return func(int) interval.Interval { return x(0) }
	case from.Rank == 2 && from.Dims[1].N == 1:
		return func(i int) interval.Interval { return x(i / cols) }
	}
	return func(i int) interval.Interval { return x(i % from.Len()) }
}

func elementwise(n *graph.Node, args []cells) cells {
	for i, arg := range n.Args {
		args[i] = spread(args[i], arg.Shape, n.Shape)
	}
	ranges := make([]interval.Range, len(args))
	return func(i int) interval.Interval {
		for k, arg := range args {
			ranges[k] = interval.Of(arg(i))
		}
		if result := interval.Apply(n.Op, ranges...); result.Grade >= interval.Defined {
			return result.Interval
		}
		return interval.Empty()
	}
}

func (e *encloser) reduce(n *graph.Node, x cells) cells {
	shape := n.Args[0].Shape
	_, cols := shape.Extent()
	laneOf := func(i int) int { return [...]int{0, i % cols, i / cols}[n.Axis+1] }
	fold := func(o op.Op, x cells) []interval.Interval {
		lanes := slices.Repeat([]interval.Interval{interval.Empty()}, shape.Without(n.Axis).Len())
		for i := range shape.Len() {
			if lane := &lanes[laneOf(i)]; lane.IsEmpty() {
				*lane = x(i)
			} else {
				*lane = interval.Binary(o, interval.Of(*lane), interval.Of(x(i))).Interval
			}
		}
		return lanes
	}
	apply := func(o op.Op, x interval.Interval) interval.Interval {
		return interval.Unary(o, interval.Of(x)).Interval
	}
	pairwise := map[op.Op]op.Op{op.Sum: op.Add, op.Prod: op.Mul, op.Largest: op.Max, op.Smallest: op.Min}
	if o, folds := pairwise[n.Op]; folds {
		return stored(fold(o, x))
	}
	if n.Op == op.ArgMax || n.Op == op.ArgMin {
		e.err = ErrNoEnclosure
		return nil
	}
	peaks := fold(op.Max, x)
	shift := func(lane int) interval.Interval { return interval.Point(peaks[lane].Mid()) }
	shifted := stored(e.tabulate(shape.Len(), 8, func(i int) interval.Interval {
		return apply(op.Exp, x(i).Sub(shift(laneOf(i))))
	}))
	totals := fold(op.Add, shifted)
	if n.Op == op.Softmax {
		return func(i int) interval.Interval { return shifted(i).Div(totals[laneOf(i)]) }
	}
	return stored(e.tabulate(len(totals), 8, func(i int) interval.Interval {
		return apply(op.Log, totals[i]).Add(shift(i))
	}))
}

func (e *encloser) move(n *graph.Node, args []cells) cells {
	rows, cols := n.Shape.Extent()
	switch n.Op {
	case op.Broadcast:
		return spread(args[0], n.Args[0].Shape, n.Shape)
	case op.Reshape:
		return args[0]
	case op.Transpose:
		return func(i int) interval.Interval { return args[0](i%cols*rows + i/cols) }
	case op.Diagonal:
		return func(i int) interval.Interval { return args[0](i*rows + i) }
	case op.Diag:
		return func(i int) interval.Interval {
			if i/cols != i%cols {
				return interval.Point(0)
			}
			return args[0](i / cols)
		}
	case op.Index:
		offsets := n.Places[0].Offsets(n.Args[0].Shape)
		return func(i int) interval.Interval { return args[0](offsets[i]) }
	case op.Scatter:
		entries := make([]interval.Interval, n.Shape.Len())
		for k, place := range n.Places {
			piece := spread(args[k], n.Args[k].Shape, place.Shape())
			for i, offset := range place.Offsets(n.Shape) {
				entries[offset] = entries[offset].Add(piece(i))
			}
		}
		return stored(entries)
	}
	e.err = ErrNoEnclosure
	return nil
}
