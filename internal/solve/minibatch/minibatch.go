// Package minibatch rewrites a loss that sums over the rows of data into its estimate from a few of them.
//
// Within each such sum, every array of data becomes an unknown with as many rows as a batch. So one compiled
// program serves all batches, and a step reads no rows but its own.
package minibatch

import (
	"context"
	"errors"
	"slices"

	"gdsh/internal/base/parallel"
	"gdsh/internal/base/xslices"
	"gdsh/internal/exec/vm"
	"gdsh/internal/ir/analysis"
	"gdsh/internal/ir/array"
	g "gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
	"gdsh/internal/linalg/simd"
)

// Loss is a formula whose sums over rows have been found.
type Loss struct {
	Rows int // of the data

	body *g.Node
	sums map[g.ID]bool
	data []*array.Array // the closed arrays that the sums read by rows
}

// errNoRows is the error for a loss that cannot be estimated from some of its rows.
var errNoRows = errors.New("batch needs a loss that is a sum or mean over the rows of data, as in " +
	"mean((X@w - y)^2), with each row used on its own and no variable that has an entry per row")

// Split finds the sums of body that run over the rows of its tallest data.
func Split(ctx context.Context, body *g.Node) (*Loss, error) {
	l := &Loss{body: body}
	order := g.Order(body)
	byRows := map[g.ID]bool{}
	for _, n := range order {
		byRows[n.ID] = n.Shape.Rank > 0 && (n.IsClosed() || worksByRows(n, byRows))
		if !n.HasVar() || n.Op != op.Sum || n.Axis == g.Across || !byRows[n.Args[0].ID] {
			continue
		}
		if rows := height(n.Args[0]); rows > l.Rows {
			l.Rows, l.sums = rows, map[g.ID]bool{n.ID: true}
		} else if rows == l.Rows && rows > 0 {
			l.sums[n.ID] = true
		}
	}
	_, c := l.cutTo(2)
	if len(c.inputs) == 0 {
		return nil, errNoRows
	}
	for _, input := range c.inputs {
		entries, err := vm.Evaluate(ctx, input)
		if err != nil {
			return nil, err
		}
		l.data = append(l.data, entries)
	}
	return l, nil
}

func height(n *g.Node) int { return n.Shape.Dims[0].N }

// worksByRows reports whether each row of n needs only that row of the data, given which arguments do.
func worksByRows(n *g.Node, byRows map[g.ID]bool) bool {
	mixes := func(arg *g.Node) bool { return !byRows[arg.ID] }
	return isLookup(n) || analysis.KeepsRows(n) && !slices.ContainsFunc(analysis.RowArguments(n), mixes)
}

// isLookup reports whether each row of n is a row of its argument chosen by number, as in effect[group].
func isLookup(n *g.Node) bool {
	return n.Op == op.Index && n.Places[0][0].List != nil &&
		(len(n.Places[0]) == 1 || n.Places[0][1].IsWhole(n.Args[0].Shape.Dims[1]))
}

// Estimate returns the loss with each sum taken over a batch of the given size and scaled up to all rows.
// It also returns the unknowns that stand for the batch, whose entries Gather supplies.
func (l *Loss) Estimate(size int) (estimate *g.Node, batch []*g.Node) {
	estimate, c := l.cutTo(size)
	return estimate, c.batch
}

func (l *Loss) cutTo(size int) (*g.Node, *cutter) {
	c := &cutter{size: g.Fixed(size)}
	c.cut = analysis.OnOtherRows(func(n *g.Node) bool {
		return (!n.IsClosed() || n.Op == op.Broadcast) && !isLookup(n) && len(analysis.RowArguments(n)) > 0
	}, c.replace)
	roots := []*g.Node{l.body}
	return g.Transform(roots, g.Order(roots...), func(n *g.Node, args []*g.Node) *g.Node {
		if !l.sums[n.ID] {
			return g.Rebuild(n, args)
		}
		return g.Mul(g.Div(g.Int(l.Rows), g.Int(size)), g.Reduce(op.Sum, c.cut(n.Args[0]), n.Axis))
	})[0], c
}

// Width returns the entries that one row adds to a batch.
func (l *Loss) Width() int {
	width := 0
	for _, a := range l.data {
		width += a.Cols
	}
	return width
}

// Gather writes the entries of the batch with the given rows into dst.
func (l *Loss) Gather(dst []float64, rows []int32) {
	if len(rows)*l.Width() < parallel.Many {
		l.gatherSome(dst, rows, 0, len(rows))
		return
	}
	parallel.Rows(len(rows), l.Width(), func(from, to int) { l.gatherSome(dst, rows, from, to) })
}

func (l *Loss) gatherSome(dst []float64, rows []int32, from, to int) {
	for _, a := range l.data {
		simd.Prefetch(a.Data, a.Cols, rows[from:to])
		for k := from; k < to; k++ {
			copy(dst[k*a.Cols:], a.Row(int(rows[k])))
		}
		dst = dst[len(rows)*a.Cols:]
	}
}

// A cutter cuts arrays down to the rows of a batch.
type cutter struct {
	size   g.Dim
	cut    func(*g.Node) *g.Node
	inputs []*g.Node // closed arrays
	batch  []*g.Node // the unknown that stands for each
}

// replace returns the batch of an array that does not take its rows from others.
func (c *cutter) replace(n *g.Node) *g.Node {
	shape := n.Shape
	shape.Dims[0] = c.size
	switch {
	case n.Op == op.Broadcast && len(analysis.RowArguments(n)) == 0:
		return g.Broadcast(n.Args[0], shape)
	case n.IsClosed():
		c.inputs, c.batch = append(c.inputs, n), append(c.batch, g.Fresh("batch", shape))
		return c.batch[len(c.batch)-1]
	}
	// A lookup. Positions cannot change from run to run, but a matrix of zeros and ones that picks them can.
	chosen := g.AsColumn(c.cut(numbers(n.Places[0][0].List)))
	return g.MatMul(g.Equal(chosen, g.AsRow(numbers(xslices.Indexes(height(n.Args[0]))))), n.Args[0])
}

func numbers(whole []int) *g.Node {
	entries := make([]float64, len(whole))
	for i, k := range whole {
		entries[i] = float64(k)
	}
	return g.Data(array.Vector(entries), "")
}
