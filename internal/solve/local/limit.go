package local

import (
	"context"
	"math"

	"gdsh/internal/exec/vm"
	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
	"gdsh/internal/solve/problem"
)

// line is one entry of a formula that is slope*(x[entry] - root).
type line struct {
	entry       int
	slope, root float64
}

// layout gives the place of each parameter's first entry in a point.
type layout map[graph.ID]int

func layoutOf(params []*graph.Node) layout {
	l, next := layout{}, 0
	for _, p := range params {
		l[p.ID] = next
		next += p.Shape.Len()
	}
	return l
}

// lines returns the entries of n if each is a sloping line in a single entry of the point, and nil otherwise.
func (l layout) lines(ctx context.Context, n *graph.Node) []line {
	scale, offset, unknown := asLineIn(n, isEntries)
	if unknown == nil || unknown.Shape != n.Shape {
		return nil
	}
	whole := unknown
	var picked []int
	if unknown.Op == op.Index {
		whole = unknown.Args[0]
		picked = unknown.Places[0].Offsets(whole.Shape)
	}
	first, isParam := l[whole.ID]
	if !isParam {
		return nil
	}
	slopes, offsets := constantEntries(ctx, scale, n.Shape), constantEntries(ctx, offset, n.Shape)
	if slopes == nil || offsets == nil {
		return nil
	}
	lines := make([]line, len(slopes))
	for i, slope := range slopes {
		lines[i] = (line{first + i, slope, 0 - offsets[i]/slope})
		if picked != nil {
			lines[i].entry = first + picked[i]
		}
		if slope == 0 || math.IsNaN(lines[i].root) {
			return nil
		}
	}
	return lines
}

// isEntries reports whether n is a variable or a part of one.
func isEntries(n *graph.Node) bool {
	return n.Op == op.Var || n.Op == op.Index && n.Args[0].Op == op.Var
}

// asLineIn writes n as scale*unknown + offset, for an unknown of the wanted kind; or it gives nil for unknown.
func asLineIn(n *graph.Node, wanted func(*graph.Node) bool) (scale, offset, unknown *graph.Node) {
	if wanted(n) {
		return graph.One, graph.Zero, n
	}
	if n.Op != op.Add && n.Op != op.Mul {
		return nil, nil, nil
	}
	var varying *graph.Node
	var constants []*graph.Node
	for _, arg := range n.Args {
		switch {
		case !arg.HasVar():
			constants = append(constants, arg)
		case varying != nil:
			return nil, nil, nil
		default:
			varying = arg
		}
	}
	if varying == nil {
		return nil, nil, nil
	}
	scale, offset, unknown = asLineIn(varying, wanted)
	if unknown == nil {
		return nil, nil, nil
	}
	if n.Op == op.Add {
		return scale, graph.Add(offset, graph.Add(constants...)), unknown
	}
	factor := graph.Mul(constants...)
	return graph.Mul(factor, scale), graph.Mul(factor, offset), unknown
}

// constantEntries returns the entries of a closed formula repeated to a shape, or nil if it cannot be computed.
func constantEntries(ctx context.Context, n *graph.Node, shape graph.Shape) []float64 {
	if shape.IsScalar() && !n.HasArray() {
		return []float64{graph.Value(n)}
	}
	values, err := vm.Evaluate(ctx, graph.Broadcast(n, shape))
	if err != nil {
		return nil
	}
	return values.Data
}

// keepBelow narrows a box to where a line is at most 0.
func keepBelow(box problem.Box, l line) {
	if l.slope > 0 {
		box.Hi[l.entry] = min(box.Hi[l.entry], l.root)
	} else {
		box.Lo[l.entry] = max(box.Lo[l.entry], l.root)
	}
}

// Narrowed returns a box without the parts that the domain of f excludes, where that ends on a value of one entry.
func Narrowed(ctx context.Context, f *graph.Function, box problem.Box) problem.Box {
	box = box.Clone()
	layoutOf(f.Params()).limitByGuards(ctx, f.Guards(), box)
	return box
}

// limitByGuards turns the guards on single entries into bounds, so that steps slide along them rather than being cut
// short. Those that may be reached, as for sqrt(x), narrow the box. The others, as for log(x), are returned.
func (l layout) limitByGuards(ctx context.Context, guards []graph.Guard, box problem.Box) (domain problem.Box) {
	for _, g := range guards {
		if g.When != nil || g.Need != graph.NeedPositive && g.Need != graph.NeedNonNegative {
			continue
		}
		for _, line := range l.lines(ctx, graph.Neg(g.Arg)) {
			if g.Need == graph.NeedNonNegative {
				keepBelow(box, line)
				continue
			}
			if domain.Lo == nil {
				domain = problem.Everywhere(len(box.Lo))
			}
			keepBelow(domain, line)
		}
	}
	return domain
}
