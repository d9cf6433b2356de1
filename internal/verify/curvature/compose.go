package curvature

import (
	"gdsh/internal/ir/analysis"
	g "gdsh/internal/ir/graph"
	"gdsh/internal/ir/number"
	"gdsh/internal/ir/op"
	"gdsh/internal/sym/derive"
	"gdsh/internal/verify/interval"
	"gdsh/internal/verify/ranges"
)

// An outerName is what a reason calls the outer function of a composition: a text, or else its formula in x or u.
type outerName struct {
	text    string
	formula *g.Node
}

func (n outerName) String() string {
	if n.text == "" {
		return brief(n.formula)
	}
	return n.text
}

// compose is the composition rule, for a function of the given shape applied to x.
func (p *prover) compose(name outerName, shape func(span) curve, x *g.Node, want Sign, strict bool) *step {
	c, isAffine := shape(p.span(x)), p.degree(x) <= analysis.Affine
	where := func() string { return p.whereShaped(shape, x, isAffine) }
	label := lazy(func() string {
		if u := standInFor(x); !u.Same(x) && (name.text == "" || where() != "") {
			return "u = "
		}
		return ""
	})
	switch {
	case c.curvature != want:
		return nil
	case isAffine:
		s := fact("%s is %s%s, and %s%s is affine", name, want, lazy(where), label, x)
		if x.Op == op.Var || isEntry(x) {
			s = fact("%s is %s", name, want)
			s.because = func() string { return p.groundOf(name, x, want) }
		}
		if strict {
			s.pins = []*g.Node{x}
		}
		return s
	case c.direction == 0:
		return nil
	}
	way := c.direction.Pick("increasing", "decreasing")
	s := p.prove(x, want*c.direction).
		saying("%s is %s and %s%s, and %s%s is %s", name, want, way, lazy(where), label, x, want*c.direction)
	if s != nil && strict && x.Op == op.Abs && p.degree(x.Args[0]) == analysis.Affine {
		s.parts, s.pins = nil, x.Args
	}
	return s
}

// A lazy text is only worked out for a line that is written.
type lazy func() string

func (l lazy) String() string { return l() }

// whereShaped returns the condition on u under which a function has the shape that it has on the values of x.
// It is empty if none is needed.
func (p *prover) whereShaped(shape func(span) curve, x *g.Node, anyDirection bool) string {
	values := p.span(x)
	suffices := func(wider interval.Interval) bool {
		c, d := shape(values), shape(span{Interval: wider})
		return c.curvature == d.curvature && (anyDirection || c.direction == d.direction)
	}
	switch sign := values.Sign(); {
	case suffices(interval.Entire()):
		return ""
	case sign != 0 && suffices(ranges.From(0).Mul(interval.Point(float64(sign)))):
		return " for u " + sign.Pick("≥", "≤") + " 0"
	}
	return " for u in " + number.Brief(values.Lo) + ".." + number.Brief(values.Hi)
}

// groundOf says why a function of the unknown x has its curvature.
func (p *prover) groundOf(name outerName, x *g.Node, want Sign) string {
	switch {
	case name.formula == nil:
		return "its Hessian is a covariance matrix"
	case name.formula.Op == op.Abs:
		return "it is the larger of the affine " + brief(x) + " and " + brief(g.Neg(x))
	}
	u := g.Fresh("u", g.Shape{})
	alone := g.NewFunction([]*g.Node{u}, g.Replace(map[g.ID]*g.Node{x.ID: u}, name.formula)[0], nil)
	second, err := derive.Repeated(p.ctx, alone, []*g.Node{u, u})
	if err != nil {
		return "its second derivative keeps that sign"
	}
	return "its second derivative " + brief(put(second, u, x)) + " is never " + want.Pick("negative", "positive")
}
