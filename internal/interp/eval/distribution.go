package eval

import (
	"gdsh/internal/ir/graph"
	"gdsh/internal/sym/distribution"
	"gdsh/lang"
)

// Distribution is a probability distribution, whose parameters may be formulas.
type Distribution struct {
	distribution.Distribution
	Domain *graph.Domain // where its parameters are defined and valid
}

// Kind implements Value.
func (Distribution) Kind() string { return "a distribution" }

// EvalModel is [Scope.EvalFunction] for what may also be a distribution. The function of one is its mean.
func (s *Scope) EvalModel(e lang.Expr, variables ...string) (*Func, distribution.Distribution, error) {
	inner, outer := s.withVariables(e, variables)
	v, err := inner.evalCallable(e)
	if err != nil {
		return nil, distribution.Distribution{}, err
	}
	d, isDistribution := v.(Distribution)
	if !isDistribution {
		f, err := s.functionOf(v, e, inner, outer)
		return f, distribution.Distribution{}, err
	}
	f := formulaFunc(Math{Node: d.Mean(), Domain: d.Domain}, graph.Vars(d.Args...)...)
	return f, d.Distribution, checkDistinct(f, e.Span())
}
