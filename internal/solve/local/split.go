package local

// A penalty on abs(w), as in the lasso, is smooth in the positive and negative parts of w: with w = p - q and both
// at least 0, it is p + q wherever one of them is 0, as it is at every minimum. The bounds then hold the entries that
// are dropped, and each step solves for the few others only.

import (
	"context"
	"slices"

	"gdsh/internal/ir/analysis"
	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
	"gdsh/internal/solve/problem"
)

// penalised returns the entries under each abs in the function, or nil unless all its kinks are such penalties.
func (s *Solver) penalised(ctx context.Context) map[graph.ID][]line {
	order, roles := rolesUnder([]*graph.Node{s.exact.Function().Body()}, []role{raises})
	entries := map[graph.ID][]line{}
	for _, n := range order {
		if !isKink(n) && !analysis.IsRoughOperation(n) {
			continue
		}
		if n.Op != op.Abs || roles[n.ID] != raises || !isEntries(n.Args[0]) {
			return nil
		}
		entries[n.ID] = s.places.lines(ctx, n.Args[0])
	}
	return entries
}

// splitPenalised returns the problem in the parts of its penalised entries, or nil if it is not of that kind.
func (s *Solver) splitPenalised(ctx context.Context) *restatement {
	penalised, n := s.penalised(ctx), s.exact.Len()
	if len(penalised) == 0 {
		return nil
	}
	// The second half of the point has the negative parts, which stay 0 for the entries that are not split.
	box := problem.Box{Lo: append(slices.Clone(s.Box.Lo), make([]float64, n)...)}
	box.Hi = append(slices.Clone(s.Box.Hi), make([]float64, n)...)
	for _, lines := range penalised {
		for _, l := range lines {
			lo, hi := s.Box.Lo[l.entry], s.Box.Hi[l.entry]
			box.Lo[l.entry], box.Hi[l.entry] = max(lo, 0), max(hi, 0)
			box.Lo[n+l.entry], box.Hi[n+l.entry] = max(-hi, 0), max(-lo, 0)
		}
	}
	var negatives []*graph.Node
	sums, differences := map[string]*graph.Node{}, map[string]*graph.Node{}
	for _, p := range s.exact.Function().Params() {
		q := graph.Fresh(p.Name, p.Shape)
		negatives, sums[p.Name], differences[p.Name] = append(negatives, q), graph.Add(p, q), graph.Sub(p, q)
	}
	solver, err := s.restate(ctx, negatives, box, nil, func(roots []*graph.Node) []*graph.Node {
		return graph.Transform(roots, graph.Order(roots...), func(n *graph.Node, args []*graph.Node) *graph.Node {
			if penalised[n.ID] != nil {
				return graph.Substitute(graph.Binding{Values: sums}, n.Args[0])[0]
			}
			if n.Op == op.Var {
				return differences[n.Name]
			}
			return graph.Rebuild(n, args)
		})
	})
	if err != nil { // a method that was asked for may not take twice the variables
		return nil
	}
	return &restatement{solver, parts(box).extend, parts(box).reduce}
}

// parts is the bounds of a point whose halves are positive and negative parts.
type parts problem.Box

func (b parts) extend(x []float64) []float64 {
	n, z := len(x), slices.Concat(x, x)
	for i, entry := range x {
		z[n+i] = -entry
	}
	problem.Box(b).Clamp(z)
	return z
}

func (b parts) reduce(z, gradient []float64) (x, g []float64) {
	n := len(z) / 2
	x, g = make([]float64, n), make([]float64, n)
	for i := range x {
		x[i] = z[i] - z[n+i]
		switch {
		case x[i] > 0 || b.Hi[n+i] == 0:
			g[i] = gradient[i]
		case x[i] < 0 || b.Hi[i] == 0:
			g[i] = -gradient[n+i]
		default: // on the kink, which balances all but a way down
			g[i] = min(gradient[i], 0) - min(gradient[n+i], 0)
		}
	}
	return x, g
}
