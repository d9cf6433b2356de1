package ranges

import (
	"maps"
	"slices"

	g "gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
	"gdsh/internal/sym/algebra"
	"gdsh/internal/verify/interval"
)

// Facts are what is known of the values of formulas on a set of points.
type Facts struct {
	// Whole is set where the facts hold only of some entries of arrays, and answers for all that mixes entries.
	Whole *Facts
	// IsPositiveDefinite, if set, gives determinants their sign.
	IsPositiveDefinite func(matrix *g.Node) bool

	facts map[g.ID]Span
	spans map[g.ID]Span              // found from the facts as they stand
	data  map[g.ID]interval.Interval // shared among clones
}

// NewFacts returns the facts that hold everywhere.
func NewFacts() *Facts {
	return &Facts{facts: map[g.ID]Span{}, spans: map[g.ID]Span{}, data: map[g.ID]interval.Interval{}}
}

// Clone returns a copy of r that can be narrowed.
func (r *Facts) Clone() *Facts {
	return &Facts{facts: maps.Clone(r.facts), spans: map[g.ID]Span{}, data: r.data}
}

// Set replaces what is known of a node. It must come before any question.
func (r *Facts) Set(id g.ID, values interval.Interval) { r.facts[id] = Span{Interval: values} }

// Learn narrows r to where n lies in s.
func (r *Facts) Learn(n *g.Node, s Span) {
	if known, ok := r.facts[n.ID]; ok {
		s = s.Meet(known)
	}
	r.facts[n.ID] = s
	if len(r.spans) > 0 {
		r.spans = map[g.ID]Span{}
	}
}

// Assume is Learn, and passes that on to the one unknown part of a sum, a multiple, a square or abs.
func (r *Facts) Assume(n *g.Node, s Span) {
	r.Learn(n, s)
	if s.NonZero && (n.Op == op.Mul || n.Op == op.Prod && r.Whole == nil) {
		for _, factor := range n.Args {
			r.Learn(factor, Meeting(g.NeedNonZero))
		}
	}
	if n.Op == op.Abs && s.Hi >= 0 {
		r.Assume(n.Args[0], Span{Interval: interval.Interval{Lo: -s.Hi, Hi: s.Hi}, NonZero: s.NonZero || s.Lo > 0})
	}
	if n.Op == op.Pow && n.Args[1].Is(2) && s.Hi >= 0 {
		r.Assume(g.Apply(op.Abs, n.Args[0]), Span{Interval: s.Intersect(From(0)).Sqrt(), NonZero: s.NonZero})
	}
	open := slices.DeleteFunc(slices.Clone(n.Args), func(arg *g.Node) bool { return !arg.HasVar() })
	if len(open) != 1 || n.Op != op.Add && n.Op != op.Mul {
		return
	}
	rest := r.Of(g.Apply(n.Op, slices.DeleteFunc(slices.Clone(n.Args), (*g.Node).HasVar)...))
	switch {
	case n.Op == op.Add:
		r.Assume(open[0], Span{Interval: s.Sub(rest.Interval)})
	case !rest.Contains(0):
		r.Assume(open[0], Span{s.Div(rest.Interval), s.NonZero})
	}
}

// AssumeGuards narrows r to where guards hold.
func (r *Facts) AssumeGuards(guards []g.Guard) {
	for _, guard := range guards {
		if guard.When == nil && guard.Need != g.NeedPresent {
			r.Assume(guard.Arg, Meeting(guard.Need))
		}
	}
}

// AssumeCondition narrows r by what it can read from a condition that has the given truth.
func (r *Facts) AssumeCondition(c *g.Node, truth bool) {
	switch {
	case c.Op == op.Not:
		r.AssumeCondition(c.Args[0], !truth)
	case c.Op == op.And && truth || c.Op == op.Or && !truth:
		r.AssumeCondition(c.Args[0], truth)
		r.AssumeCondition(c.Args[1], truth)
	case c.Op == op.Less || c.Op == op.LessEq:
		// A comparison is also false where a side is undefined.
		if !truth && len(NaturalGuards(c)) > 0 {
			return
		}
		below, above := c.Args[0], c.Args[1]
		if !truth {
			below, above = above, below
		}
		r.Assume(g.Add(above, g.Opposite(below)), Span{From(0), truth == (c.Op == op.Less)})
	}
}

// NaturalGuards returns the guards of the operations in n, innermost first, but not those under a where.
func NaturalGuards(n *g.Node) []g.Guard {
	var domains []*g.Domain
	for _, m := range g.OrderWithin(func(m *g.Node) bool { return m.HasVar() && m.Op != op.Where }, n) {
		if m.Op.IsElementwise() {
			domains = append(domains, g.DomainOf(m.Op, "", m.Args...))
		}
	}
	return g.Intersect(domains...).Guards()
}

// Signs returns the signs that the entries of n may take, as algebra asks for them.
func (r *Facts) Signs(n *g.Node) algebra.Signs {
	values, signs := r.Of(n), algebra.AnySign
	if values.Lo >= 0 {
		signs &^= algebra.Negative
	}
	if values.Hi <= 0 {
		signs &^= algebra.Positive
	}
	if values.NonZero {
		signs &^= algebra.Zero
	}
	return signs
}
