package curvature

import (
	"fmt"
	"slices"

	"gdsh/internal/ir/analysis"
	g "gdsh/internal/ir/graph"
	"gdsh/internal/ir/number"
	"gdsh/internal/ir/op"
	"gdsh/internal/verify/enclose"
)

const (
	// mostCandidates is how many parts of a formula are tried as its one inner function.
	mostCandidates = 24
	// mostUnknowns is the side of the largest Hessian that is bounded over a region.
	mostUnknowns = 40
	// largestOuter is the number of nodes in the largest formula whose Hessian is taken.
	largestOuter = 4000
)

// An outer function is a formula in a few scalar variables, each of which stands for an inner formula.
// Its region holds all values of those. Other unknowns in its body stand for constant arrays and symbols.
type outer struct {
	*prover
	body  *g.Node
	inner []*g.Node // one for each variable
}

// asComposition proves a curvature of n by writing it as an outer function of inner ones: of one if it can,
// then of its affine parts, then of the entries of the variables.
func (p *prover) asComposition(n *g.Node, want Sign) *step {
	if nodes := len(p.varyingNodes(n)); nodes > largestOuter || !p.spend(200*nodes) {
		return nil
	}
	parts := p.affineParts(n)
	cuts := [][]*g.Node{parts, p.leaves(n, func(*g.Node) bool { return false })}
	singles := slices.DeleteFunc(p.skeleton(n), n.Same)
	for _, single := range slices.Backward(singles[:min(len(singles), mostCandidates)]) {
		cuts = slices.Insert(cuts, 0, []*g.Node{single})
	}
	var tried []*outer
	for _, inner := range cuts {
		h := p.abstract(n, inner)
		if h == nil || slices.ContainsFunc(tried, h.repeats) {
			continue
		}
		tried = append(tried, h)
		if s := p.through(h, n, want); s != nil {
			return s
		}
	}
	return p.writtenOut(n, want)
}

// writtenOut tries a small scalar formula of arrays entry by entry.
func (p *prover) writtenOut(n *g.Node, want Sign) *step {
	mixesEntries := func(m *g.Node) bool { return !m.Op.IsElementwise() && m.Op != op.Var && !isEntry(m) }
	if !n.Shape.IsScalar() || !slices.ContainsFunc(p.skeleton(n), mixesEntries) ||
		!p.spend(mostEntries+20*min(enclose.ArrayCost(n), mostEntries)) {
		return nil
	}
	entries := exactEntries(n)
	if entries == nil || entries[0].Same(n) || len(p.entriesOf(entries[0])) > mostUnknowns {
		return nil
	}
	return p.prove(entries[0], want)
}

// repeats reports whether h cuts a formula where other does, up to a change of scale and origin.
func (h *outer) repeats(other *outer) bool {
	return slices.EqualFunc(h.inner, other.inner, func(a, b *g.Node) bool { return isMultiple(a, b) })
}

// skeleton returns the varying nodes that n reaches through elementwise operations, innermost first.
func (p *prover) skeleton(n *g.Node) []*g.Node {
	var ends []*g.Node
	inside := g.OrderWithin(func(m *g.Node) bool {
		if p.varies(m) && !m.Op.IsElementwise() && !slices.ContainsFunc(ends, m.Same) {
			ends = append(ends, m)
		}
		return p.varies(m) && m.Op.IsElementwise()
	}, n)
	return append(ends, inside...)
}

// leaves returns the outermost varying parts of n that isLeaf accepts or that are not elementwise,
// leaving out those that are multiples of earlier ones.
func (p *prover) leaves(n *g.Node, isLeaf func(*g.Node) bool) []*g.Node {
	var found []*g.Node
	g.OrderWithin(func(m *g.Node) bool {
		if !p.varies(m) || len(found) > mostUnknowns {
			return false
		}
		if m.Op.IsElementwise() && !isLeaf(m) {
			return true
		}
		if !slices.ContainsFunc(found, func(leaf *g.Node) bool { return isMultiple(m, leaf) }) {
			found = append(found, m)
		}
		return false
	}, n)
	return found
}

func (p *prover) affineParts(n *g.Node) []*g.Node {
	return p.leaves(n, func(m *g.Node) bool { return p.degree(m) == analysis.Affine })
}

// isMultiple reports whether n is a number times part, plus a constant.
func isMultiple(n, part *g.Node) bool {
	_, rest := extract(n, part)
	return rest != nil && !rest.HasVar()
}

// extract writes n as c*part + rest, where rest has none of the unknown terms of part. Failing that, rest is nil.
func extract(n, part *g.Node) (c number.Number, rest *g.Node) {
	if n.Same(part) {
		return g.One.Value, g.Zero
	}
	unit := func(term *g.Node) (number.Number, g.ID) {
		k, factors := g.Coefficient(term)
		return k, g.Mul(factors...).ID
	}
	terms, have := flatTerms(n), map[g.ID]number.Number{}
	for _, term := range terms {
		k, id := unit(term)
		have[id] = have[id].Add(k)
	}
	parts := flatTerms(part)
	for _, term := range parts {
		if k, id := unit(term); term.HasVar() {
			ratio := have[id].Quo(k)
			if ratio.Is(0) || !ratio.IsExact() || !c.Is(0) && ratio.Cmp(c) != 0 {
				return c, nil
			}
			c = ratio
		}
	}
	for _, term := range parts {
		terms = append(terms, g.Scale(c.Neg(), term))
	}
	return c, g.Add(terms...)
}

// abstract writes n as an outer function of inner, or returns nil if n depends on the variables in any other way.
func (p *prover) abstract(n *g.Node, inner []*g.Node) *outer {
	if len(inner) == 0 || len(inner) > mostUnknowns || slices.ContainsFunc(inner, n.Same) {
		return nil
	}
	// Beside a condition, n can be defined where an inner formula is not.
	if p.mayJump(n) && slices.ContainsFunc(inner, func(part *g.Node) bool { return !p.isTotal(part) }) {
		return nil
	}
	a := abstraction{source: p, inner: inner, done: map[g.ID]*g.Node{}, taken: map[string]bool{}}
	for _, v := range g.Vars(n) {
		a.taken[v.Name] = true
	}
	// What is assumed of the other unknowns holds in the outer function too, where they keep their names.
	assumed := slices.DeleteFunc(slices.Clone(p.guards), func(guard g.Guard) bool {
		return p.varies(guard.Arg) || guard.Arg.HasArray()
	})
	for _, guard := range assumed {
		for _, v := range g.Vars(guard.Arg) {
			a.taken[v.Name] = true
		}
	}
	var vars []*g.Node
	for _, part := range inner {
		vars = append(vars, a.name(part, "uvw"))
	}
	a.target = newProver(p.job, vars)
	a.target.guards = assumed
	a.target.AssumeGuards(assumed)
	for i, part := range inner {
		a.done[part.ID] = vars[i]
		a.carry(part, vars[i])
	}
	for i, part := range inner {
		// The square of a norm is no longer written with the norm.
		if base, k := g.AsPower(part); k.Op == op.Number && p.span(base).Lo >= 0 && a.done[base.ID] == nil {
			a.done[base.ID] = g.Pow(vars[i], g.Div(g.One, k))
		}
	}
	body := a.of(n)
	if body == nil {
		return nil
	}
	return &outer{prover: a.target, body: body, inner: inner}
}

type abstraction struct {
	source, target *prover
	inner          []*g.Node
	done           map[g.ID]*g.Node
	taken          map[string]bool
}

// name returns a scalar unknown to stand for n: with its name if it has one, and else with one of the letters.
func (a *abstraction) name(n *g.Node, letters string) *g.Node {
	if n.Op == op.Var {
		return g.Var(n.Name, g.Shape{})
	}
	for i := 0; ; i++ {
		name := letters[i%len(letters):][:1]
		if i >= len(letters) {
			name = fmt.Sprint(name, i/len(letters))
		}
		if !a.taken[name] {
			a.taken[name] = true
			return g.Var(name, g.Shape{})
		}
	}
}

// carry gives the unknown v the values of n.
func (a *abstraction) carry(n, v *g.Node) {
	a.target.limit(v, a.source.stretchOf(n))
	a.target.Learn(v, a.source.span(n))
}

func (a *abstraction) of(n *g.Node) *g.Node {
	if m, done := a.done[n.ID]; done {
		return m
	}
	a.done[n.ID] = nil
	if a.source.spend(20 * len(a.inner)) {
		a.done[n.ID] = a.rewrite(n)
	}
	return a.done[n.ID]
}

func (a *abstraction) rewrite(n *g.Node) *g.Node {
	switch {
	case n.IsClosed() && !n.HasArray():
		return n
	case a.source.varies(n):
		for i, part := range a.inner {
			if part.Op == op.Var || isEntry(part) {
				continue
			}
			if c, rest := extract(n, part); rest != nil && (len(a.inner) == 1 || !rest.HasVar()) {
				rest = a.of(rest)
				if rest != nil {
					return g.Add(g.Scale(c, a.target.vars[i]), rest)
				}
			}
		}
	case !n.Op.IsElementwise() && n.Op != op.Broadcast:
		v := a.name(n, "abc")
		a.carry(n, v)
		return v
	}
	if n.Op == op.Broadcast {
		return a.of(n.Args[0])
	}
	if !n.Op.IsElementwise() {
		return nil
	}
	args := make([]*g.Node, len(n.Args))
	for i, arg := range n.Args {
		args[i] = a.of(arg)
		if args[i] == nil {
			return nil
		}
	}
	return g.Apply(n.Op, args...)
}

// through is the composition rule for n, which is h of its inner formulas.
func (p *prover) through(h *outer, n *g.Node, want Sign) *step {
	for _, part := range h.inner {
		if p.prove(part, Convex) == nil && p.prove(part, Concave) == nil {
			return nil
		}
	}
	pieces := h.pieces()
	if pieces == nil {
		return nil
	}
	s, strict := h.curves(pieces, want, p.subject(h, n))
	if s == nil {
		return nil
	}
	for i, part := range h.inner {
		if p.degree(part) > analysis.Affine {
			inner := p.innerStep(h, pieces, i, want)
			if inner == nil {
				return nil
			}
			s.parts = append(s.parts, inner)
		} else if strict {
			s.pins = append(s.pins, part)
		}
	}
	s.blunt = !strict
	return s
}

// innerStep proves that inner formula i curves the way that the outer function's monotonicity in it calls for.
func (p *prover) innerStep(h *outer, pieces []*piece, i int, want Sign) *step {
	for _, direction := range []Sign{1, -1} {
		if s := p.prove(h.inner[i], want*direction); s != nil && moves(pieces, i, direction) {
			way := direction.Pick("rises", "falls")
			return s.saying("it %s with %s, and %s is %s", way, h.vars[i], h.inner[i], want*direction)
		}
	}
	return nil
}

// subject returns the words for h, as the outer function of n, in a reason.
func (p *prover) subject(h *outer, n *g.Node) func() string {
	return func() string {
		text := ""
		for i, part := range h.inner {
			if part.Op != op.Var && i < 3 {
				text += fmt.Sprintf("%s = %s, ", brief(h.vars[i]), brief(part))
			}
		}
		switch {
		case text != "":
			return "with " + text + brief(h.body)
		case p.nameOf(n) == "f":
			return "f"
		}
		return brief(n)
	}
}
