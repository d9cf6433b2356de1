package autodiff

import (
	"context"

	"gdsh/internal/interp/builtin"
	"gdsh/internal/interp/eval"
	"gdsh/internal/sym/distribution"
	"gdsh/lang"
)

// Distribution is a probability distribution whose parameters are formulas, for package optim to fit.
// It is opaque and immutable. Its density, tails and quantiles are formulas like any other: give [Parse] a source
// such as "cdf(Weibull(k, s), x)".
type Distribution distribution.Model

// ParseDistribution is [Parse] for a source that ends in a distribution, such as "Poisson(exp(a + b*x))".
func ParseDistribution(source string, data ...Data) (*Distribution, error) {
	script, err := lang.Parse("", source)
	if err != nil {
		return nil, err
	}
	given, err := byName(data)
	if err != nil {
		return nil, err
	}
	ctx, in := context.Background(), eval.New(builtin.All())
	s := in.Scope(ctx)
	e, err := lastExpression(ctx, in, script, given)
	if err != nil {
		return nil, err
	}
	f, d, err := s.EvalModel(e)
	switch {
	case err != nil:
		return nil, eval.Locate(err, e.Span())
	case d.Family == nil:
		return nil, lang.Errorf(e.Span(), "this must be a distribution, such as Normal(m, s)")
	}
	return &Distribution{Function: f.Function, Distribution: d}, nil
}

// String returns the distribution as text that parses back.
func (d *Distribution) String() string { return d.Distribution.String() }

// Params returns the names of the unknowns in it, in natural order.
func (d *Distribution) Params() []string { return d.ParamNames() }
