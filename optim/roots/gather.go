package roots

import (
	"cmp"
	"slices"
	"strings"

	"gdsh/internal/base/prose"
	"gdsh/internal/base/xslices"
	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/number"
	"gdsh/internal/sym/algebra"
	"gdsh/internal/sym/format"
	"gdsh/internal/verify/branch"
	"gdsh/internal/verify/interval"
)

// distinct returns the roots in ascending order. Cases overlap, so it drops the roots that were found before, and
// those that lie on a continuum.
func (s *solver) distinct() []*root {
	slices.SortStableFunc(s.roots, func(a, b *root) int { return cmp.Compare(b.freedom(), a.freedom()) })
	var kept []*root
	for _, r := range s.roots {
		if !slices.ContainsFunc(kept, r.liesOn) && s.ctx.Err() == nil {
			kept = append(kept, r)
		}
	}
	slices.SortStableFunc(kept, func(a, b *root) int { return compareBoxes(a.at, b.at) })
	return kept
}

func compareBoxes(a, b branch.Box) int {
	return slices.CompareFunc(a, b, func(x, y interval.Interval) int {
		if !x.Intersect(y).IsEmpty() {
			return 0
		}
		return cmp.Compare(x.Lo, y.Lo)
	})
}

// freedom returns the dimension of the set that a root stands for.
func (r *root) freedom() int {
	if !r.isContinuum {
		return 0
	}
	return max(1, len(r.unknowns)-len(r.equations))
}

// liesOn reports whether r is another root as far as can be told, or a part of the continuum that one stands for.
func (r *root) liesOn(other *root) bool {
	if !other.isContinuum {
		isSibling := r.algebraic != nil && other.algebraic != nil && r.algebraic.IsSibling(other.algebraic)
		if compareBoxes(r.at, other.at) != 0 || isSibling {
			return false
		}
		return slices.EqualFunc(r.values, other.values, func(a, b *graph.Node) bool {
			a, b = r.withExact(a), other.withExact(b)
			return a.HasVar() || b.HasVar() || constantSigns(r.ctx, graph.Sub(a, b))&algebra.Zero != 0
		})
	}
	if r.isContinuum && r.freedom() == other.freedom() { // another curve may only cross it here
		return slices.EqualFunc(r.definition(), other.definition(), (*graph.Node).Same) && r.meets(other.guards)
	}
	isMissed := func(n *graph.Node) bool { return r.signs(r.own(n))&algebra.Zero == 0 }
	return !slices.ContainsFunc(other.definition(), isMissed) && r.meets(other.guards) &&
		(!r.isContinuum || !slices.ContainsFunc(other.definition(), r.leaves))
}

// leaves reports whether a formula in the solver's variables may be other than 0 along the continuum of r.
func (r *root) leaves(n *graph.Node) bool {
	return !slices.ContainsFunc(r.equations, n.Same) && !(algebra.Domain{}).IsZero(r.ctx, r.own(n))
}

func (r *root) meets(guards []graph.Guard) bool {
	return !slices.ContainsFunc(guards, func(guard graph.Guard) bool { return r.holds(r.own(guard.Holds())) == no })
}

// definition returns formulas in the solver's variables that are all 0 on the case of r.
func (r *root) definition() []*graph.Node {
	zeros := slices.Clone(r.equations)
	for i, value := range r.values {
		if !value.Same(r.vars[i]) {
			zeros = append(zeros, graph.Sub(r.vars[i], value))
		}
	}
	return zeros
}

// point returns the first entries of a root, as many as there are periods.
func (s *solver) point(r *root) Point {
	var p Point
	for i, side := range r.at[:len(s.periods)] {
		form := r.shortFormOf(r.values[i], side)
		p.At, p.Exact = append(p.At, r.nearest(form, side)), append(p.Exact, constantFunc(form))
	}
	if r.isContinuum {
		p.Continuum = r.continuumText(len(p.At))
	}
	return p
}

// nearest returns the float64 for a number that lies in x, and has an exact form unless that is nil.
func (r *root) nearest(form *graph.Node, x interval.Interval) float64 {
	if form != nil {
		if value := constantBall(r.ctx, form); value.IsReal() {
			return value.Float64()
		}
	}
	if x.Contains(0) {
		return 0
	}
	return x.Mid()
}

// continuumText describes the case of r in the first few of the solver's variables.
func (r *root) continuumText(shown int) string {
	var parts, free []string
	isShown := func(n *graph.Node) bool {
		return !slices.ContainsFunc(graph.Vars(n), func(v *graph.Node) bool {
			return !slices.ContainsFunc(r.vars[:shown], v.Same)
		})
	}
	for i, value := range r.values[:shown] {
		if x := r.vars[i]; !value.Same(x) && isShown(value) {
			parts = append(parts, x.Name+" == "+format.Brief(simplified(r.ctx, algebra.Domain{}, value)))
		} else if value.Same(x) {
			free = append(free, x.Name+" is any number")
		}
	}
	for _, n := range r.equations {
		if isShown(n) {
			parts = append(parts, equationText(n))
		}
	}
	guards := slices.DeleteFunc(slices.Clone(r.guards), func(guard graph.Guard) bool { return !isShown(guard.Arg) })
	parts = append(parts, format.Conditions(r.ctx, algebra.Domain{}, guards)...)
	if len(parts) == 0 {
		parts = free
	}
	return r.withPlainEntries(prose.List(parts, mostNamed))
}

// withPlainEntries drops the quotes that a formula puts around a variable that stands for an entry, such as w[1].
func (s *solver) withPlainEntries(text string) string {
	for _, v := range s.vars {
		if strings.HasSuffix(v.Name, "]") {
			text = strings.ReplaceAll(text, format.Text(v), v.Name)
		}
	}
	return text
}

func equationText(n *graph.Node) string { return format.Relation(n, "==") }

const mostNamed = 6

// describe returns a box of the solver's variables in words: "x in 0..1, y = 2".
func (s *solver) describe(b branch.Box) string {
	var parts []string
	for i, side := range b[:min(len(s.periods), mostNamed)] {
		const narrow = 1e-6
		if side.Width() <= narrow*max(1, side.Mig()) {
			parts = append(parts, s.vars[i].Name+" = "+number.Brief(branch.Roundest(side)))
		} else {
			parts = append(parts, s.vars[i].Name+" in "+number.Brief(side.Lo)+".."+number.Brief(side.Hi))
		}
	}
	return strings.Join(parts, ", ")
}

// coverage says whether found is all of what the plural noun names.
func (s *solver) coverage(found []*root, noun string) Coverage {
	var c Coverage
	var reasons, continua, periods []string
	for _, r := range found {
		if r.isContinuum {
			continua = append(continua, r.continuumText(len(s.periods)))
		}
	}
	if len(continua) > 0 {
		reasons = append(reasons, "the "+noun+" form a continuum, where "+
			strings.Join(continua[:min(len(continua), mostNamed)], "; or where ")+"; only a sample is listed")
	}
	isConfined := func(r *root) bool { return len(r.definition())+len(r.guards) > 0 }
	for i, period := range s.periods {
		if period != nil && slices.ContainsFunc(found, isConfined) {
			periods = append(periods, format.Text(period)+" in "+s.vars[i].Name)
			c.Periods = xslices.Map(s.periods, constantFunc)
		}
	}
	if len(periods) > 0 {
		reasons = append(reasons, "the "+noun+" repeat every "+prose.List(periods, mostNamed)+
			"; those of one period are listed")
	}
	reasons = append(reasons, s.doubts[:min(len(s.doubts), 2)]...)
	for i := 1; i < len(reasons); i++ {
		reasons[i] = prose.Capitalised(reasons[i])
	}
	c.Message, c.Complete = strings.Join(reasons, ". "), len(reasons) == 0
	return c
}
