package curvature

import (
	"slices"

	"gdsh/internal/ir/analysis"
	g "gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
)

// A prover answers questions about formulas in its variables over its region. To say that an array has a curvature is
// to say that each entry has it, on every convex part of the region where that entry is defined.
type prover struct {
	*region
	vars       []*g.Node
	root       *g.Node // the formula that reasons call f
	impossible *g.Guard
	domain     []*step // why the guards leave a convex set
	degrees    analysis.Degrees
	steps      map[claim]*step
}

type claim struct {
	node      g.ID
	curvature Sign
}

// A step is one line of a proof. The nil step is the lack of a proof.
type step struct {
	say     func() string // nil if the line goes without saying
	because func() string // the ground of a known fact, or nil
	parts   []*step
	// The formula is strictly curved, in some entry, along every segment on which one of these affine formulas
	// changes, or one of those of its parts unless the step is blunt.
	pins  []*g.Node
	blunt bool
}

func newProver(j *job, vars []*g.Node) *prover {
	return &prover{region: newRegion(j), vars: vars, degrees: analysis.DegreesIn(vars), steps: map[claim]*step{}}
}

// within returns a prover of the same variables on a part of the region.
func (p *prover) within(r *region) *prover {
	return &prover{region: r, vars: p.vars, degrees: p.degrees, steps: map[claim]*step{}}
}

// prove returns the proof that n has the given curvature, or nil.
func (p *prover) prove(n *g.Node, want Sign) *step {
	if p.degree(n) <= analysis.Affine {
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

// proveAll returns the proofs that all of nodes have the given curvature.
func (p *prover) proveAll(nodes []*g.Node, want Sign) *step {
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
func (p *prover) beyondRules(n *g.Node, want Sign) *step {
	if p.span(n).IsPoint() {
		return (&step{}).saying("%s is constant", n)
	}
	if _, varying := p.split(g.Factors(n)); n.Op == op.Mul && len(varying) == 1 && p.signOfConstants(n) != 0 {
		return nil // its one factor has been through all this
	}
	if p.degree(n) == analysis.Quadratic {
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

func (p *prover) degree(n *g.Node) analysis.Degree { return p.degrees.Of(n) }

func (p *prover) varies(n *g.Node) bool { return p.degree(n) > analysis.Constant }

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
