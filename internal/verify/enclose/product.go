package enclose

import (
	"math"

	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/number"
	"gdsh/internal/ir/op"
	"gdsh/internal/linalg/simd"
	"gdsh/internal/verify/interval"
)

// panelEntries bounds the entries of the factors that are multiplied at a time, and so the wait for a cancellation.
const panelEntries = 1 << 16

// tiny covers the rounding allowance of an entry so small that it underflows.
const tiny = 0x1p-1074

// product encloses a matrix product in midpoint and radius (Rump, 1999), by float64 products of panels. With a and b
// the lower ends, and da and db the widths, each entry is within |a|·db + da·(|b| + db) of a·b, and that sum of k
// products is within k roundings of |a|·|b| in whatever order it is taken.
func (e *encloser) product(n *graph.Node, a, b cells) cells {
	rows, cols := n.Shape.Extent()
	inner := n.Args[0].Shape.Dims[1].N
	switch {
	case n.Args[0].Op == op.Diag:
		return func(i int) interval.Interval { return a(i / cols * (inner + 1)).Mul(b(i)) }
	case n.Args[1].Op == op.Diag:
		return func(i int) interval.Interval { return a(i).Mul(b(i % cols * (inner + 1))) }
	}
	rounding := float64(inner+4) * number.Epsilon
	sums, doubts := zeros(rows, cols), zeros(rows, cols)
	depth := min(inner, max(1, panelEntries/max(rows+cols, 1)))
	left, right := newPanel(rows, depth), newPanel(depth, cols)
	for first := 0; first < inner && e.err == nil; first += depth {
		k := min(depth, inner-first)
		l := left.fill(rows, k, func(i, j int) interval.Interval { return a(i*inner + first + j) })
		r := right.fill(k, cols, func(i, j int) interval.Interval { return b((first+i)*cols + j) })
		for i, size := range r.size.Data {
			r.size.Data[i] += r.width.Data[i]
			r.width.Data[i] += rounding*size + tiny*op.Truth(size > 0)
		}
		simd.MatMulAdd(sums, l.lo, r.lo)
		simd.MatMulAdd(doubts, l.size, r.width)
		simd.MatMulAdd(doubts, l.width, r.size)
		e.err = e.ctx.Err()
	}
	return stored(e.tabulate(rows*cols, 1, func(i int) interval.Interval {
		radius := doubts.Data[i]*(1+2*rounding) + 1e-300
		if !(radius < math.MaxFloat64) || !number.IsFinite(sums.Data[i]) {
			return interval.Entire()
		}
		return interval.Point(sums.Data[i]).Add(interval.Interval{Lo: -radius, Hi: radius})
	}))
}

func zeros(rows, cols int) simd.Matrix { return simd.ByRows(make([]float64, rows*cols), rows, cols) }

// A panel holds a block of an interval matrix as its lower ends, their absolute values, and its widths.
type panel struct{ lo, size, width simd.Matrix }

func newPanel(rows, cols int) panel {
	return panel{zeros(rows, cols), zeros(rows, cols), zeros(rows, cols)}
}

// fill returns a block, no larger than p, that is written in its room.
func (p panel) fill(rows, cols int, entry func(i, j int) interval.Interval) panel {
	block := func(m simd.Matrix) simd.Matrix { return simd.ByRows(m.Data, rows, cols) }
	p = panel{block(p.lo), block(p.size), block(p.width)}
	for i := range rows {
		for j := range cols {
			x, k := entry(i, j), i*cols+j
			p.lo.Data[k], p.size.Data[k], p.width.Data[k] = x.Lo, math.Abs(x.Lo), x.Hi-x.Lo
		}
	}
	return p
}
