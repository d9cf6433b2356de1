package curvature

import (
	"maps"
	"slices"

	g "gdsh/internal/ir/graph"
	"gdsh/internal/verify/interval"
	"gdsh/internal/verify/ranges"
)

// A span holds the values of all entries of a formula.
type span = ranges.Span

// A region is a convex set of points: what is known of the values of formulas there.
type region struct {
	*job
	*ranges.Facts
	ends   map[g.ID]stretch // of scalar unknowns and single entries, exactly
	guards []g.Guard        // hold throughout
}

func newRegion(j *job) *region { return j.regionWith(j.nothing.Clone(), map[g.ID]stretch{}, nil) }

func (j *job) regionWith(facts *ranges.Facts, ends map[g.ID]stretch, guards []g.Guard) *region {
	r := &region{job: j, Facts: facts, ends: ends, guards: guards}
	facts.IsPositiveDefinite = r.isPositiveDefinite
	return r
}

// part returns a copy of r that can be narrowed.
func (r *region) part() *region {
	return r.regionWith(r.Clone(), maps.Clone(r.ends), slices.Clip(r.guards))
}

// span returns the values that n takes in r, where it is defined.
func (r *region) span(n *g.Node) span { return r.Of(n) }

// confine bounds the entries of an unknown, by one side for all or by one each.
func (r *region) confine(v *g.Node, sides []ranges.Exact) {
	if !slices.ContainsFunc(sides, func(side ranges.Exact) bool { return !side.Same(sides[0]) }) {
		r.limit(v, exactStretch(sides[0]))
		return
	}
	hull := interval.Empty()
	for i, side := range sides {
		hull = hull.Hull(side.Outer())
		r.limit(g.Item(v, i), exactStretch(side))
	}
	r.limit(v, floatStretch(hull))
}

// limit sets the ends of an unknown.
func (r *region) limit(v *g.Node, s stretch) {
	r.ends[v.ID] = s
	r.Learn(v, span{Interval: r.enclose(s)})
}
