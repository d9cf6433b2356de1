package curvature

import (
	"maps"
	"slices"

	"gdsh/internal/base/xslices"
	"gdsh/internal/ir/analysis"
	g "gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
)

// flatTerms returns the terms of n, with numbers multiplied into brackets.
func flatTerms(n *g.Node) []*g.Node {
	var terms []*g.Node
	// Brackets can be shared, so that opening all of them would take exponentially long.
	const mostOpened = 4096
	for stack, opened := []*g.Node{n}, 0; len(stack) > 0; {
		top := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		c, factors := g.Coefficient(top)
		if len(factors) != 1 || factors[0].Op != op.Add || opened == mostOpened {
			terms = append(terms, top)
			continue
		}
		opened++
		for _, term := range slices.Backward(factors[0].Args) {
			stack = append(stack, g.Scale(c, term))
		}
	}
	return terms
}

// sum proves each term alone if it can, and joins those that fail with others that may make up for them.
func (p *prover) sum(n *g.Node, want Sign) *step {
	var good, bad []*g.Node
	for _, term := range n.Args {
		opened := []*g.Node{term}
		if p.prove(term, want) == nil {
			opened = flatTerms(term)
		}
		for _, t := range opened {
			if p.prove(t, want) == nil {
				bad = append(bad, t)
			} else if p.degree(t) > analysis.Affine {
				good = append(good, t)
			}
		}
	}
	all := &step{}
	if len(bad) > 0 {
		spare := p.newPool(good)
		for _, group := range p.connected(bad) {
			s := p.rescue(n, group, spare, want)
			if s == nil {
				return nil
			}
			all.parts = append(all.parts, s)
		}
		good = spare.unused()
	}
	all.parts = append(all.parts, p.proveAll(good, want).parts...)
	if len(all.parts) <= 1 {
		return all
	}
	return all.saying("%s is a sum of %s parts", p.nameOf(n), want)
}

// A pool holds the terms of a sum that were proved alone. Each may be spent on rescuing one group of others.
type pool struct {
	terms []*g.Node // nil once spent
	users map[g.ID][]int
}

func (p *prover) newPool(terms []*g.Node) *pool {
	spare := &pool{terms: terms, users: map[g.ID][]int{}}
	for i, term := range terms {
		for id := range p.entriesOf(term) {
			spare.users[id] = append(spare.users[id], i)
		}
	}
	return spare
}

func (s *pool) unused() []*g.Node {
	return slices.DeleteFunc(slices.Clone(s.terms), func(t *g.Node) bool { return t == nil })
}

// touching returns the positions, in order, of the terms that have any of the variables.
func (s *pool) touching(variables map[g.ID]bool) []int {
	var positions []int
	for id := range variables {
		positions = append(positions, s.users[id]...)
	}
	slices.Sort(positions)
	return slices.Compact(positions)
}

// rescue proves the sum of the bad terms and of some from the pool. It tries the simplest company first.
func (p *prover) rescue(whole *g.Node, bad []*g.Node, spare *pool, want Sign) *step {
	try := func(positions []int, joins func(*g.Node) bool) *step {
		if !p.spend(50 * len(positions)) {
			return nil
		}
		terms := slices.Clone(bad)
		positions = slices.DeleteFunc(slices.Clone(positions), func(i int) bool {
			return spare.terms[i] == nil || !joins(spare.terms[i])
		})
		for _, i := range positions {
			terms = append(terms, spare.terms[i])
		}
		s := p.together(whole, terms, want)
		for i := 0; s != nil && i < len(positions); i++ {
			spare.terms[positions[i]] = nil
		}
		return s
	}
	involved := p.entriesOf(bad...)
	isWithin := func(t *g.Node) bool {
		entries := slices.Collect(maps.Keys(p.entriesOf(t)))
		return !slices.ContainsFunc(entries, func(id g.ID) bool { return !involved[id] })
	}
	isQuadratic := func(t *g.Node) bool { return p.degree(t) == analysis.Quadratic }
	isSmooth := func(t *g.Node) bool { return !p.hasKink(t) }
	near := spare.touching(involved)
	for _, joins := range []func(*g.Node) bool{
		func(*g.Node) bool { return false },
		func(t *g.Node) bool { return isWithin(t) && isQuadratic(t) },
		func(t *g.Node) bool { return isWithin(t) && isSmooth(t) },
		isWithin, isQuadratic, isSmooth,
	} {
		if s := try(near, joins); s != nil {
			return s
		}
	}
	everyone := xslices.Indexes(len(spare.terms))
	if s := try(everyone, isQuadratic); s != nil {
		return s
	}
	return try(everyone, isSmooth)
}

// together proves the sum of terms, which are part of whole, without taking it apart again.
func (p *prover) together(whole *g.Node, terms []*g.Node, want Sign) *step {
	n := g.Add(terms...)
	if len(terms) == 1 || !p.spend(50*len(terms)) {
		return nil
	}
	if merged := mergeSums(n); !merged.Same(n) {
		if s := p.prove(merged, want); s != nil {
			return s
		}
	}
	key := claim{n.ID, want}
	if s, asked := p.steps[key]; asked || n.Same(whole) { // the whole gets its turn when its rule has failed
		return s
	}
	if n.Op != op.Add {
		return p.prove(n, want)
	}
	p.steps[key] = nil
	s := p.beyondRules(n, want)
	p.steps[key] = s
	return s
}

// mergeSums turns a*sum(u) + b*sum(v) into sum(a*u + b*v), so that u and v meet entry by entry.
func mergeSums(n *g.Node) *g.Node {
	var summands []*g.Node
	for _, term := range g.Terms(n) {
		factors := slices.Clone(g.Factors(term))
		i := slices.IndexFunc(factors, func(f *g.Node) bool { return f.Op == op.Sum && f.Axis == g.All && f.HasVar() })
		if i < 0 || !term.Shape.IsScalar() || len(summands) > 0 && factors[i].Args[0].Shape != summands[0].Shape {
			return n
		}
		factors[i] = factors[i].Args[0]
		summands = append(summands, g.Mul(factors...))
	}
	return g.Sum(g.Add(summands...))
}

// entriesOf returns the variables in terms. An array that is only used entry by entry counts as those entries.
func (p *prover) entriesOf(terms ...*g.Node) map[g.ID]bool {
	found := map[g.ID]bool{}
	g.OrderWithin(func(n *g.Node) bool {
		if p.varies(n) && (n.Op == op.Var || isEntry(n)) {
			found[n.ID] = true
			return false
		}
		return p.varies(n)
	}, terms...)
	return found
}

// connected groups terms that share variables, directly or through others.
func (p *prover) connected(terms []*g.Node) [][]*g.Node {
	leader := make([]int, len(terms))
	find := func(i int) int {
		for ; leader[i] != i; i = leader[i] {
			leader[i] = leader[leader[i]]
		}
		return i
	}
	firstUse := map[g.ID]int{}
	for i, term := range terms {
		leader[i] = i
		for id := range p.entriesOf(term) {
			if j, used := firstUse[id]; used {
				a, b := find(i), find(j)
				leader[max(a, b)] = min(a, b)
			} else {
				firstUse[id] = i
			}
		}
	}
	groups := make([][]*g.Node, len(terms))
	for i, term := range terms {
		groups[find(i)] = append(groups[find(i)], term)
	}
	return slices.DeleteFunc(groups, func(group []*g.Node) bool { return group == nil })
}

// withoutMirrors writes max and min of two through abs, and gives abs and softplus of u and of -u one argument,
// so that terms which differ by something simple cancel.
func withoutMirrors(n *g.Node) *g.Node {
	if n.Op != op.Add {
		return n
	}
	seen := map[g.ID]bool{}
	// mirror returns u or -u, whichever was met first.
	mirror := func(u *g.Node) (*g.Node, bool) {
		if minus := g.Add(flatTerms(g.Neg(u))...); seen[minus.ID] {
			return minus, true
		}
		u = g.Add(flatTerms(u)...)
		seen[u.ID] = true
		return u, false
	}
	var terms []*g.Node
	for _, term := range flatTerms(n) {
		c, factors := g.Coefficient(term)
		if len(factors) == 1 {
			term = g.Scale(c, unmirrored(factors[0], mirror))
		}
		terms = append(terms, flatTerms(term)...)
	}
	return g.Add(terms...)
}

func unmirrored(n *g.Node, mirror func(*g.Node) (*g.Node, bool)) *g.Node {
	switch {
	case n.Op == op.Abs:
		u, _ := mirror(n.Args[0])
		return g.Apply(op.Abs, u)
	case n.Op == op.Softplus:
		if u, flipped := mirror(n.Args[0]); flipped {
			return g.Sub(g.Apply(op.Softplus, u), u)
		}
	case (n.Op == op.Max || n.Op == op.Min) && len(n.Args) == 2:
		u, _ := mirror(g.Sub(n.Args[0], n.Args[1]))
		gap := g.Apply(op.Abs, u)
		if n.Op == op.Min {
			gap = g.Neg(gap)
		}
		return g.Div(g.Add(n.Args[0], n.Args[1], gap), g.Two)
	}
	return n
}
