package curvature

import (
	"slices"
	"strings"

	g "gdsh/internal/ir/graph"
)

// conditions returns the words that open a proof with the ranges and guards that it may rest on, or nothing.
func (p *prover) conditions(params []*g.Node) string {
	const most = 4
	var texts []string
	unknowns := g.Vars(append(slices.Clone(params), p.root)...)
	bounds := p.nothing.Clone()
	for _, v := range unknowns {
		bounds.Learn(v, p.span(v))
		if text := p.boundsText(v); text != "" {
			texts = append(texts, text)
		}
	}
	zeros, others := g.Equalities(p.guards)
	for _, zero := range zeros {
		if !isMultiple(zero, g.Vars(zero)[0]) {
			texts = append(texts, brief(zero)+" = 0")
		}
	}
	for _, guard := range others {
		vars := g.Vars(guard.Arg)
		isBound := len(vars) > 0 && guard.Need != g.NeedNonZero && isMultiple(guard.Arg, vars[0])
		if len(texts) <= most && !isBound && !bounds.Of(guard.Arg).Meets(guard.Need) {
			texts = append(texts, brief(guard.Arg)+[...]string{" > 0", " ≥ 0", " ≠ 0"}[guard.Need])
		}
	}
	switch {
	case len(texts) == 0:
		return ""
	case len(texts) > most:
		return "on the domain and range given, "
	}
	return "for " + strings.Join(texts, " and ") + ", "
}

// boundsText spells the range of an unknown, or is empty if that is the whole line.
func (p *prover) boundsText(v *g.Node) string {
	if !v.Shape.IsScalar() && v.Shape.Len() > 0 {
		if _, own := p.ends[g.Item(v, 0).ID]; own {
			return brief(v) + " in its ranges"
		}
	}
	s := p.stretchOf(v)
	relation := func(end *g.Node, strict, weak string) string {
		isOpen := end.IsZero() && p.span(v).NonZero || slices.ContainsFunc(p.guards, func(guard g.Guard) bool {
			return guard.Need == g.NeedPositive && isMultiple(guard.Arg, v) &&
				put(guard.Arg, v, g.Broadcast(end, v.Shape)).IsZero()
		})
		if isOpen {
			return strict
		}
		return weak
	}
	switch {
	case s.lo == nil && s.hi == nil:
		return ""
	case s.hi == nil:
		return brief(v) + relation(s.lo, " > ", " ≥ ") + brief(s.lo)
	case s.lo == nil:
		return brief(v) + relation(s.hi, " < ", " ≤ ") + brief(s.hi)
	case s.lo.Same(s.hi):
		return brief(v) + " = " + brief(s.lo)
	}
	return brief(s.lo) + relation(s.lo, " < ", " ≤ ") + brief(v) + relation(s.hi, " < ", " ≤ ") + brief(s.hi)
}
