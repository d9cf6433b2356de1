package local

import (
	"math"

	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
)

// extent is the first and last entry of the point on which something depends.
type extent struct{ first, last int32 }

var nothing = extent{math.MaxInt32, -1}

func (e extent) with(other extent) extent {
	return extent{min(e.first, other.first), max(e.last, other.last)}
}

// extents has one extent per entry of an array, or a single one that covers them all.
type extents []extent

func (e extents) at(i int) extent { return e[min(i, len(e)-1)] }

// fitting returns e if it has one extent for each of n entries, and else the single one that covers it.
func (e extents) fitting(n int) extents {
	if len(e) == n || len(e) == 1 {
		return e
	}
	whole := nothing
	for _, entry := range e {
		whole = whole.with(entry)
	}
	return extents{whole}
}

// bandwidth returns a distance from the diagonal beyond which the Hessian is zero at every point.
// It follows which entries of the point each entry of the gradient's formulas depends on.
func bandwidth(params, gradient []*graph.Node) int {
	known := map[graph.ID]extents{}
	var next int32
	for _, p := range params {
		own := make(extents, p.Shape.Len())
		for i := range own {
			own[i] = extent{next, next}
			next++
		}
		known[p.ID] = own
	}
	for _, n := range graph.OrderWithin((*graph.Node).HasVar, gradient...) {
		if n.Op != op.Var {
			known[n.ID] = extentsOf(n, known)
		}
	}
	width, row := 0, 0
	for _, g := range gradient {
		e := known[g.ID]
		for i := range g.Shape.Len() {
			if e != nil && e.at(i) != nothing {
				width = max(width, row-int(e.at(i).first), int(e.at(i).last)-row)
			}
			row++
		}
	}
	return width
}

// extentsOf returns the extents of n from those of its arguments, or nil if it depends on no parameter.
func extentsOf(n *graph.Node, known map[graph.ID]extents) extents {
	var all extents
	grow := func(size int) {
		if all == nil {
			all = extents{nothing}
		}
		for len(all) < size {
			all = append(all, all[0])
		}
	}
	for k, arg := range n.Args {
		switch from := known[arg.ID]; {
		case from == nil:
		case n.Op == op.Index:
			for _, offset := range n.Places[0].Offsets(arg.Shape) {
				all = append(all, from.at(offset))
			}
		case n.Op == op.Scatter:
			offsets := n.Places[k].Offsets(n.Shape)
			grow(n.Shape.Len())
			from = from.fitting(len(offsets))
			for i, offset := range offsets {
				all[offset] = all[offset].with(from.at(i))
			}
		default:
			if n.Op.IsElementwise() || n.Op == op.Reshape {
				from = from.fitting(n.Shape.Len())
			} else {
				from = from.fitting(1)
			}
			grow(len(from))
			for i := range all {
				all[i] = all[i].with(from.at(i))
			}
		}
	}
	return all
}
