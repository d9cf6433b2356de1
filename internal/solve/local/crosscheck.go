package local

import (
	"context"
	"math"
	"slices"

	"gdsh/internal/ir/graph"
	"gdsh/internal/solve/diagnose"
	"gdsh/internal/solve/problem"
	"gdsh/internal/solve/trustregion"
)

// tight is the share of the value that the interior-point method may leave to gain.
const tight = 1e-9

// crossCheck looks at the function itself where the interior-point method has found a minimum on its kinks. Beside a
// root or a pole, multipliers can be as large as they like and so balance any gradient. It returns r, or the end of a
// search that leads lower from there.
func (s *Solver) crossCheck(ctx context.Context, a Attempt, r Result) (Result, error) {
	o := s.exact
	varies := func(g graph.Guard) bool { return g.Arg.HasVar() }
	mayBeSteep := s.doubtful || slices.ContainsFunc(o.Function().Guards(), varies)
	if r.Outcome != diagnose.Minimum || r.Method != InteriorPoint || !s.hasKinks || len(s.comparisons) > 0 ||
		!mayBeSteep || o.Len() > alwaysDense || o.Cost() > costlyWork {
		return r, nil
	}
	plain, err := newSmooth(ctx, o, Newton)
	if err != nil {
		return r, err
	}
	search := trustregion.New(plain, r.X, trustregion.Options{
		Box: s.Box, Domain: s.domain, MaxSteps: trialSteps, Piecewise: true,
	})
	verdict := diagnose.Minimize(ctx, search, s.facts)
	fall := r.Value - search.Value
	if fall > tight*max(math.Abs(r.Value), math.Abs(a.Value)) || fall > 0 && verdict == diagnose.Edge {
		r.X, r.Value, r.Gradient, r.Outcome, r.Steps = search.X, search.Value, search.G, verdict, r.Steps+1
		a.Observe(r.X, r.Value, r.Gradient)
	}
	return r, o.Err()
}

// leaveCurvedSaddle looks at the function itself where the interior-point method has found a minimum that no
// constraint holds. That method probes along straight lines, and misses a valley that bends as it falls, as Peano's
// does. It returns r, or the end of a search from a lower feasible point.
func (s *Solver) leaveCurvedSaddle(ctx context.Context, a Attempt, r Result) (Result, error) {
	o := s.exact
	holds := func(st Standing) bool { return slices.Contains(st.Active, true) }
	if r.Outcome != diagnose.Minimum || len(s.general) == 0 || s.isRough || r.Steps >= a.MaxSteps ||
		slices.ContainsFunc(r.Standings, holds) || o.Len() > alwaysDense || o.Cost() > costlyWork {
		return r, nil
	}
	f := o.Function()
	guards := slices.Clone(f.Guards())
	for _, c := range s.general {
		guards = append(guards, graph.Requiring(c.Node)...)
	}
	plain, err := newSmooth(ctx, problem.New(ctx, graph.NewFunction(f.Params(), f.Body(), guards)), Newton)
	if err != nil {
		return r, err
	}
	search := trustregion.New(plain, r.X, trustregion.Options{Box: s.Box, Domain: s.domain, MaxSteps: trialSteps})
	diagnose.Minimize(ctx, search, s.facts)
	if !(r.Value-search.Value > tight*max(math.Abs(r.Value), math.Abs(a.Value))) {
		return r, plain.Err()
	}
	a.From, a.Value, a.MaxSteps = search.X, search.Value, a.MaxSteps-r.Steps
	lower, err := s.solveAsStated(ctx, a)
	lower.Steps += r.Steps
	return lower, err
}
