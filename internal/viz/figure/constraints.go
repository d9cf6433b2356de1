package figure

import (
	"math"
	"slices"

	"gdsh/internal/ir/graph"
	"gdsh/internal/sym/format"
	"gdsh/internal/viz/render"
)

// markConstraints shades the feasible region of a run, and in the plane dashes the edge of each constraint.
func (r Run) markConstraints(s *sheet) error {
	isDrawn := func(label string) bool {
		return slices.ContainsFunc(s.layers, func(l render.Layer) bool { return l.Label == label })
	}
	feasible := graph.One
	for _, constraint := range r.SubjectTo {
		for _, comparison := range comparisons(constraint.Body()) {
			edge := render.Layer{Kind: render.Dashed, Label: format.Brief(comparison)}
			if !s.plane || isDrawn(edge.Label) {
				continue
			}
			if err := s.addZeros(&edge, r.F, comparison, nil); err != nil {
				return err
			}
			s.add(edge)
		}
		if !hasArea(constraint.Body()) {
			feasible = nil
		} else if feasible != nil {
			worst := graph.Enforce(greatest(margin(constraint.Body())), constraint.Guards())
			feasible = graph.And(feasible, graph.LessEq(worst, graph.Zero))
		}
	}
	if len(r.SubjectTo) == 0 || feasible == nil || !s.sameConstraints || isDrawn("feasible") {
		return nil
	}
	return s.shade(r.F, graph.And(feasible, r.withinBounds()), "feasible", s.newGroup())
}

func (r Run) withinBounds() *graph.Node {
	within, axis := graph.One, 0
	for _, p := range r.F.Params() {
		for i := range p.Shape.Len() {
			entry, bounds := p, along(r.Bounds, axis)
			if !p.Shape.IsScalar() {
				entry = graph.Item(graph.Flatten(p), i)
			}
			lo, hi := graph.Float(max(bounds.Lo, -math.MaxFloat64)), graph.Float(min(bounds.Hi, math.MaxFloat64))
			within = graph.And(within, graph.And(graph.LessEq(lo, entry), graph.LessEq(entry, hi)))
			axis++
		}
	}
	return within
}

// shareConstraints reports whether one region is feasible for all runs that have constraints.
func shareConstraints(runs []Run) bool {
	runs = slices.DeleteFunc(runs, func(r Run) bool { return len(r.SubjectTo) == 0 })
	same := func(a, b *graph.Function) bool { return a.Body().Same(b.Body()) }
	differs := func(r Run) bool { return !slices.EqualFunc(r.SubjectTo, runs[0].SubjectTo, same) }
	return !slices.ContainsFunc(runs, differs)
}
