package local

// Steps cannot slide along a curved edge of the domain, as that of sqrt(1 - x^2 - y^2). So the argument of each root
// becomes a variable of its own, at least 0, which a constraint ties to the formula that it stands for.

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gdsh/internal/ir/graph"
	"gdsh/internal/linalg/simd"
	"gdsh/internal/solve/diagnose"
	"gdsh/internal/solve/problem"
)

// followEdge goes on from a search that has stopped at an edge. It returns that search unless it finds a minimum.
func (s *Solver) followEdge(ctx context.Context, a Attempt, stopped Result) (Result, error) {
	problem, err := s.withRootsAsVariables(ctx)
	if problem == nil || err != nil || stopped.Steps >= a.MaxSteps {
		return stopped, err
	}
	// The steps on the way may be just outside the domain, so together they count as one.
	silent := func([]float64, float64, []float64) {}
	r, err := problem.solve(ctx, Attempt{From: stopped.X, MaxSteps: a.MaxSteps - stopped.Steps, Observe: silent})
	if err != nil || r.Outcome != diagnose.Minimum || r.Infeasible {
		return stopped, err
	}
	r.X, r.Value = s.nearestDefined(r.X, a.From)
	if r.X == nil {
		return stopped, nil
	}
	r.Steps, r.Standings = stopped.Steps+1, r.Standings[:len(s.comparisons)]
	a.Observe(r.X, r.Value, r.Gradient)
	return r, nil
}

// withRootsAsVariables returns the problem with a variable for the argument of each root, or nil if it has none.
func (s *Solver) withRootsAsVariables(ctx context.Context) (*restatement, error) {
	var arguments, added []*graph.Node
	var links []Comparison
	standIns, box := map[graph.ID]*graph.Node{}, s.Allowed.Clone()
	for _, g := range s.exact.Function().Guards() {
		if g.Need != graph.NeedNonNegative || g.When != nil || !g.Arg.HasVar() || standIns[g.Arg.ID] != nil ||
			s.places.lines(ctx, g.Arg) != nil {
			continue
		}
		t := graph.Fresh("root", g.Arg.Shape)
		arguments, added, standIns[g.Arg.ID] = append(arguments, g.Arg), append(added, t), t
		links = append(links, Comparison{Node: graph.Equal(t, g.Arg), Gap: graph.Sub(t, g.Arg)})
		for range t.Shape.Len() {
			box.Lo, box.Hi = append(box.Lo, 0), append(box.Hi, math.Inf(1))
		}
	}
	if len(added) == 0 || s.method == LevenbergMarquardt {
		return nil, nil
	}
	solver, err := s.restate(ctx, added, box, links, func(roots []*graph.Node) []*graph.Node {
		return graph.Transform(roots, graph.Order(roots...), func(n *graph.Node, args []*graph.Node) *graph.Node {
			return cmp.Or(standIns[n.ID], graph.Rebuild(n, args))
		})
	})
	n, values := s.exact.Len(), s.exact.Routine(problem.Formulas(arguments...))
	extend := func(x []float64) []float64 {
		z := make([]float64, len(box.Lo))
		copy(z, slices.Concat(x, values.Run(x)))
		return z
	}
	reduce := func(z, gradient []float64) (x, g []float64) { return z[:n], gradient[:n] }
	return &restatement{solver, extend, reduce}, err
}

// nearestDefined returns the lowest of some points within rounding of x, or nil if the function is defined at none.
// They lie by turns towards a point inside the domain and in random directions.
func (s *Solver) nearestDefined(x, inside []float64) (best []float64, lowest float64) {
	const tries = 48
	lowest = math.Inf(1)
	near, random := slices.Clone(x), make([]float64, len(x))
	for k := range tries {
		if value := s.exact.Value(near); value < lowest {
			best, lowest = slices.Clone(near), value
		}
		simd.Uniform(random, uint64(k), 0)
		for i, u := range random {
			if x[i] == s.Box.Lo[i] || x[i] == s.Box.Hi[i] {
				continue
			}
			u = 2*u - 1
			if k%2 == 0 {
				u = math.Copysign(u, inside[i]-x[i])
			}
			near[i] = x[i] + math.Ldexp(u*math.Abs(x[i]), k/6-52)
		}
		s.Box.Clamp(near)
	}
	return best, lowest
}
