package curvature

import (
	"slices"

	g "gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
)

// A prover answers questions about formulas in its variables over its region. To say that an array has a bend is
// to say that each entry has it, on every convex part of the region where that entry is defined.
type prover struct {
	*region
	vars       []*g.Node
	root       *g.Node // the formula that reasons call f
	impossible *g.Guard
	domain     []*step // why the guards leave a convex set
	degrees    map[g.ID]degree
	steps      map[claim]*step
}

type claim struct {
	node g.ID
	bend Bend
}

// A step is one line of a proof. The nil step is the lack of a proof.
type step struct {
	say   func() string // nil if the line goes without saying
	parts []*step
	// The formula is strictly curved, in some entry, along every segment on which one of these affine formulas
	// changes, or one of those of its parts unless the step is blunt.
	pins  []*g.Node
	blunt bool
}

func newProver(j *job, vars []*g.Node) *prover {
	p := &prover{region: newRegion(j), vars: vars, degrees: map[g.ID]degree{}, steps: map[claim]*step{}}
	for _, v := range vars {
		p.degrees[v.ID] = affine
	}
	return p
}

// within returns a prover of the same variables on a part of the region.
func (p *prover) within(r *region) *prover {
	return &prover{region: r, vars: p.vars, degrees: p.degrees, steps: map[claim]*step{}}
}

// prove returns the proof that n has the given bend, or nil.
func (p *prover) prove(n *g.Node, want Bend) *step {
	if p.degree(n) <= affine {
		return &step{}
	}
	key := claim{n.ID, want}
	if s, asked := p.steps[key]; asked || p.ctx.Err() != nil {
		return s
	}
	p.steps[key] = nil // a rewrite that leads back here fails
	s := ruleOf(n.Op)(p, n, want)
	if s == nil {
		s = p.beyondRules(n, want)
	}
	p.steps[key] = s
	return s
}

// proveAll returns the proofs that all of nodes have the given bend.
func (p *prover) proveAll(nodes []*g.Node, want Bend) *step {
	return every(nodes, func(n *g.Node) *step { return p.prove(n, want) })
}

func every(nodes []*g.Node, prove func(*g.Node) *step) *step {
	all := &step{}
	for _, n := range nodes {
		s := prove(n)
		if s == nil {
			return nil
		}
		all.parts = append(all.parts, s)
	}
	return all
}

// beyondRules tries the methods that look at n as a whole.
func (p *prover) beyondRules(n *g.Node, want Bend) *step {
	if p.span(n).IsPoint() {
		return (&step{}).saying("%s is constant", n)
	}
	if _, varying := p.split(g.Factors(n)); n.Op == op.Mul && len(varying) == 1 && p.signOfConstants(n) != 0 {
		return nil // its one factor has been through all this
	}
	if p.degree(n) == quadratic {
		if s := p.quadraticForm(n, want); s != nil {
			return s
		}
	}
	if p.effort == RulesOnly {
		return nil
	}
	if s := p.asComposition(n, want); s != nil {
		return s
	}
	if plain := withoutMirrors(n); !plain.Same(n) {
		return p.prove(plain, want).saying("%s equals %s", n, plain)
	}
	return nil
}

// degree is how a formula depends on the variables, by its form.
type degree int

const (
	constant degree = iota
	affine
	quadratic
	curved
)

func (p *prover) degree(n *g.Node) degree {
	if !n.HasVar() {
		return constant
	}
	if d, known := p.degrees[n.ID]; known {
		return d
	}
	var largest, total degree
	for _, arg := range n.Args {
		d := p.degree(arg)
		largest, total = max(largest, d), min(total+d, curved)
	}
	d := curved
	switch {
	case largest == constant || n.Op == op.Add || n.Op == op.Sum || movesEntries(n.Op):
		d = largest
	case n.Op == op.Mul || n.Op == op.MatMul || n.Op == op.Outer:
		d = total
	case n.Op == op.Pow && n.Args[1].Is(2):
		d = min(2*largest, curved)
	case (n.Op == op.Where || n.Op == op.Solve) && !p.varies(n.Args[0]):
		d = largest
	}
	p.degrees[n.ID] = d
	return d
}

func movesEntries(o op.Op) bool { return op.Broadcast <= o && o <= op.Diagonal }

func (p *prover) varies(n *g.Node) bool { return p.degree(n) > constant }

// split parts nodes into those that are constant and those that vary.
func (p *prover) split(nodes []*g.Node) (constants, varying []*g.Node) {
	for _, n := range nodes {
		if p.varies(n) {
			varying = append(varying, n)
		} else {
			constants = append(constants, n)
		}
	}
	return constants, varying
}

// varyingNodes returns the nodes under roots that vary, arguments first.
func (p *prover) varyingNodes(roots ...*g.Node) []*g.Node { return g.OrderWithin(p.varies, roots...) }

// variablesOf returns the variables that occur in n.
func (p *prover) variablesOf(n *g.Node) []*g.Node {
	return slices.DeleteFunc(g.Vars(n), func(v *g.Node) bool { return !p.varies(v) })
}
