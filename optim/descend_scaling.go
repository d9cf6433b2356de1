package optim

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"gdsh/internal/exec/vm"
	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/number"
	"gdsh/internal/ir/op"
	"gdsh/internal/solve/diagnose"
	"gdsh/internal/solve/problem"
	"gdsh/internal/sym/format"
	"gdsh/internal/verify/probe"
)

// badCondition is the condition number from which the default 1,000 steps, at the best rate, gain under four digits.
const badCondition = 200

// adviseScaling adds to the message of a run that was slow or unstable the condition number at a place, if that is
// bad, and what would mend it. Methods that scale their own steps get none.
func (d *descent) adviseScaling(ctx context.Context, r *Descent, p diagnose.Place) {
	if d.n == 1 || methods[d.Method].stability == nil && d.Method != Backtracking {
		return
	}
	c, ok := p.Conditioning(ctx)
	if !ok || c.Number < badCondition || ctx.Err() != nil {
		return
	}
	r.Condition = c.Number
	size := number.Rounded(c.Number, 2)
	if !c.Exact {
		size = "at least " + size
	}
	r.Message += fmt.Sprintf(". The problem is badly conditioned (condition number %s): %s", size, d.remedy(ctx, c))
}

// remedy names the variable whose curvature stands out, and the column of data that makes it so.
func (d *descent) remedy(ctx context.Context, c diagnose.Conditioning) string {
	f := d.objective.Function()
	var order []int // of the variables that have any curvature, weakest first
	for i, curvature := range c.Diagonal {
		if curvature > 0 {
			order = append(order, i)
		}
	}
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(c.Diagonal[i], c.Diagonal[j]) })
	weakest, typical, strongest := order[0], order[len(order)/2], order[len(order)-1]
	odd, other := strongest, order[(len(order)-1)/2]
	weakStandsOut := c.Diagonal[typical]/c.Diagonal[weakest] > c.Diagonal[strongest]/c.Diagonal[other]
	if weakStandsOut || columnOf(f, strongest) == nil && columnOf(f, weakest) != nil {
		odd, other = weakest, typical
	}
	name, ratio := format.EntryName(f, odd), c.Diagonal[odd]/c.Diagonal[other]
	cause := fmt.Sprintf("the curvature along %s is %s times that along %s", name, number.Rounded(ratio, 2),
		format.EntryName(f, other))
	column, factor := columnOf(f, odd), number.Brief(probe.ToDigits(math.Sqrt(ratio), 2))
	if column != nil {
		if entries, err := vm.Evaluate(ctx, column.node); err == nil {
			// A column that is far from 0 beside its spread is nearly a constant, and so is tied to the intercept.
			mean, deviation := stat.PopMeanStdDev(entries.Data, nil)
			if math.Abs(mean) > deviation && deviation > 0 && c.Scaled > 4 {
				digits := 3 + int(math.Log10(math.Abs(mean)/deviation))
				return fmt.Sprintf("%s, so centre and scale its column, as in (%s %c %s)/%s", cause, column.text,
					"+-"[int(op.Truth(mean > 0))], number.Rounded(math.Abs(mean), digits), number.Rounded(deviation, 2))
			}
		}
	}
	switch {
	case c.Number < 4*c.Scaled:
		return "the valley runs across the variables, so scaling them will not help, but momentum may"
	case column != nil:
		return fmt.Sprintf("%s, so scale its column, as in %s/%s", cause, column.text, factor)
	}
	return fmt.Sprintf("%s, so scale it: write %s/%s in its place", cause, name, factor)
}

// A column is the data that multiply a variable.
type column struct {
	node *graph.Node
	text string
}

// columnOf returns the data by which f multiplies entry i of its point, as x in a*x or X[:, 2] in X@w; or nil.
func columnOf(f *graph.Function, i int) *column {
	params := f.Params()
	for i >= params[0].Shape.Len() {
		i, params = i-params[0].Shape.Len(), params[1:]
	}
	p := params[0]
	_, width := p.Shape.Extent()
	isEntry := func(n *graph.Node) bool { return p.Shape.IsScalar() && n.Same(p) || n.Same(graph.Item(p, i)) }
	isColumn := func(n *graph.Node) bool { return n.IsClosed() && n.Shape.Rank == 1 }
	for _, n := range graph.OrderWithin((*graph.Node).HasVar, f.Body()) {
		switch k := slices.IndexFunc(n.Args, isColumn); {
		case n.Op == op.Mul && k >= 0 && slices.ContainsFunc(n.Args, isEntry):
			return &column{n.Args[k], problem.ShortText(n.Args[k])}
		case n.Op == op.MatMul && n.Args[1].Same(p) && n.Args[0].IsClosed() && n.Args[0].Shape.Rank == 2:
			data, j := n.Args[0], i/width
			place := graph.Place{graph.Whole(data.Shape.Dims[0]), graph.At(graph.Fixed(j))}
			return &column{graph.Index(data, place), fmt.Sprintf("%s[:, %d]", problem.ShortText(data), j)}
		}
	}
	return nil
}
