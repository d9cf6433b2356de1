package problem

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gdsh/internal/base/prose"
	"gdsh/internal/ir/array"
	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/number"
	"gdsh/internal/ir/op"
	"gdsh/internal/sym/format"
)

// shownEnds is how many characters a message shows at each end of a long formula.
const shownEnds = 40

// Explain returns an error that says why the function or its gradient is undefined or not finite at x.
// It names the subexpression, the point and the row of the data.
func (o *Objective) Explain(ctx context.Context, x []float64) error {
	if o.err != nil {
		return o.err
	}
	if err := o.BrokenGuard(x); err != nil {
		return err
	}
	point := format.PointText(o.f, x)
	if !number.IsFinite(o.Value(x)) {
		n, offset, value := o.firstNotFinite(ctx, x)
		if array.IsMissing(value) && n.Op == op.Data {
			return missingError(graph.Guard{Arg: n}, offset/n.Array.Cols)
		}
		return fmt.Errorf("%s is %s at %s%s", ShortText(n), number.Brief(value), point, o.placeText(n, offset))
	}
	g := make([]float64, o.n)
	o.Gradient(x, g)
	if i := slices.IndexFunc(g, number.NotFinite); i >= 0 {
		return fmt.Errorf("the derivative by %s is %s at %s", format.EntryName(o.f, i), number.Brief(g[i]), point)
	}
	return fmt.Errorf("the function cannot be computed near %s", point)
}

// BrokenGuard returns an error that names the first operation that is undefined at x, or nil if there is none.
func (o *Objective) BrokenGuard(x []float64) error {
	guards := o.f.Guards()
	holds := make([]*graph.Node, len(guards))
	for i, g := range guards {
		holds[i] = g.Holds()
	}
	i, offset, _ := o.find(holds, x, func(holds float64) bool { return holds == 0 })
	if i < 0 {
		return o.err
	}
	g := guards[i]
	if g.Need == graph.NeedPresent {
		_, cols := holds[i].Shape.Extent()
		return missingError(g, offset/cols)
	}
	arg := graph.Broadcast(g.Arg, holds[i].Shape)
	need := [...]string{
		graph.NeedPositive: "above 0", graph.NeedNonNegative: "at least 0", graph.NeedNonZero: "other than 0",
	}[g.Need]
	subject := ShortText(g.Arg)
	if g.Arg.Op == op.Number { // its text is its value
		subject = "a constant in it"
	}
	return fmt.Errorf("%s is undefined at %s%s: %s is %s, but must be %s",
		prose.Brief(g.Text, shownEnds), format.PointText(o.f, x), o.placeText(holds[i], offset),
		subject, number.Brief(o.evaluate(x, arg)[offset]), need)
}

// firstNotFinite follows values that are not finite down from the body, to the operation that made the first.
func (o *Objective) firstNotFinite(ctx context.Context, x []float64) (n *graph.Node, offset int, value float64) {
	n, value = o.f.Body(), o.Value(x)
	for len(n.Args) > 0 && ctx.Err() == nil {
		args := n.Args
		if n.Op == op.Where { // the untaken side does no harm
			args = []*graph.Node{graph.Where(args[0], args[1], graph.Zero), graph.Where(args[0], graph.Zero, args[2])}
		}
		i, at, found := o.find(args, x, number.NotFinite)
		if i < 0 {
			break
		}
		if n.Op == op.Where {
			i++
		}
		n, offset, value = n.Args[i], at%n.Args[i].Shape.Len(), found
	}
	return n, offset, value
}

// find returns the first of nodes with an entry at x that is wanted, or -1, and that entry's offset and value.
func (o *Objective) find(nodes []*graph.Node, x []float64, wanted func(float64) bool) (i, offset int, value float64) {
	if len(nodes) == 0 {
		return -1, 0, 0
	}
	values := o.evaluate(x, nodes...)
	offset = slices.IndexFunc(values, wanted)
	if offset < 0 {
		return -1, 0, 0
	}
	for value = values[offset]; offset >= nodes[i].Shape.Len(); i++ {
		offset -= nodes[i].Shape.Len()
	}
	return i, offset, value
}

// evaluate returns the entries of nodes at x, which are NaN if they cannot be compiled.
func (o *Objective) evaluate(x []float64, nodes ...*graph.Node) []float64 {
	routine := o.Routine(Formulas(nodes...))
	if values := routine.Run(x); values != nil {
		return values
	}
	return slices.Repeat([]float64{math.NaN()}, graph.TotalLen(nodes))
}

// placeText names the entry of n at an offset: as a row if n is made from data with as many rows.
func (o *Objective) placeText(n *graph.Node, offset int) string {
	if n.Shape.IsScalar() {
		return ""
	}
	rows, cols := n.Shape.Extent()
	isTallData := func(m *graph.Node) bool { return m.Op == op.Data && m.Array.Rows == rows }
	if slices.ContainsFunc(graph.Order(n), isTallData) {
		if o.Locate != nil {
			return ", in " + o.Locate(offset/cols)
		}
		return fmt.Sprintf(", in row %d of the data", offset/cols)
	}
	return ", in entry " + format.Subscript(n.Shape, offset)
}

// ShortText returns the text of n for a message, cut in the middle if it is long.
func ShortText(n *graph.Node) string { return prose.Brief(format.Text(n), shownEnds) }
