package gradcheck

import (
	"math"
	"slices"

	"gdsh/internal/base/xslices"
	g "gdsh/internal/ir/graph"
	"gdsh/internal/solve/problem"
	"gdsh/internal/verify/probe"
)

// equations returns the assumed equalities entry by entry, or false if they are too many to write out.
func (in *instance) equations() (all []*problem.Objective, ok bool) {
	entries, err := g.Entries(mostEntries, in.bindAll(in.zeros)...)
	for _, entry := range slices.Concat(entries...) {
		all = append(all, in.objectiveOf(entry))
	}
	return all, err == nil
}

// meetEqualities solves each assumed equality for one entry of x.
func (in *instance) meetEqualities(x []float64) {
	const newtonSteps = 16
	equations, _ := in.equalities()
	if len(equations) == 0 {
		return
	}
	gradient, solved := make([]float64, len(x)), map[int]bool{}
	for _, equation := range equations {
		if equation.Gradient(x, gradient) == 0 {
			continue
		}
		k := len(x) - 1
		for k > 0 && (gradient[k] == 0 || solved[k]) {
			k--
		}
		size := math.Abs(x[k])
		for range newtonSteps {
			x[k] -= equation.Gradient(x, gradient) / gradient[k]
		}
		x[k], solved[k] = probe.Near(x[k], probe.RootStep*max(size, math.Abs(x[k]))), true
	}
}

// meetsEqualities reports whether the decimals of x meet the equalities exactly.
// A point that is off by a rounding could refute a claim that is right.
func (in *instance) meetsEqualities(x []float64) bool {
	equations, ok := in.equalities()
	return ok && !slices.ContainsFunc(equations, func(e *problem.Objective) bool {
		return !g.Substitute(in.decimalsAt(x), e.Function().Body())[0].IsZero()
	})
}

// decimalsAt gives the unknowns the decimals of a point.
func (in *instance) decimalsAt(x []float64) g.Binding {
	values := map[string]*g.Node{}
	for i, v := range in.f.Params() {
		values[v.Name] = g.Assemble(v.Shape, xslices.Map(decimals(in.entriesOf(i, x)), g.Num))
	}
	return g.Binding{Values: values}
}
