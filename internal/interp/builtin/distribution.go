package builtin

import (
	"strings"

	"gdsh/internal/base/xslices"
	"gdsh/internal/interp/eval"
	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
	"gdsh/internal/sym/distribution"
	"gdsh/internal/sym/format"
)

const distributionGroup = "Distributions"

// ofDistribution is a formula in a distribution and a value.
type ofDistribution = func(distribution.Distribution, *graph.Node) *graph.Node

func distributions() []eval.Builtin {
	row := func(name, doc, example string, formula ofDistribution) eval.Builtin {
		return eval.Builtin{
			Signature: name + "(distribution, x)", Group: distributionGroup, Doc: doc, Example: example,
			Run: func(c *eval.Call) (eval.Value, error) { return atValue(c, formula) },
		}
	}
	return append(xslices.Map(distribution.Families, familyRow),
		row("pdf", "The density at x; for counts, the probability of x.", "pdf(Normal(m, s), x)",
			distribution.Distribution.PDF),
		row("logpdf", "log(pdf(distribution, x)), without underflow.", "logpdf(Poisson(3), [0, 1, 200])",
			distribution.Distribution.LogPDF),
		row("cdf", "The probability of x or less.", "cdf(Normal(0, 1), 1.96)", distribution.Distribution.CDF),
		row("sf", "The probability of more than x, accurate in the far tail.", "sf(ChiSquared(3), 200)",
			distribution.Distribution.SF),
	)
}

func familyRow(family *distribution.Family) eval.Builtin {
	params := xslices.Map(family.Params, func(p distribution.Param) string {
		if p.Default == nil {
			return p.Name
		}
		return p.Name + "=" + format.Text(p.Default)
	})
	typical := xslices.Map(family.Typical(0.5, 0.125), func(x float64) string { return format.Text(graph.Float(x)) })
	return eval.Builtin{
		Signature: family.Name + "(" + strings.Join(params, ", ") + ")", Group: distributionGroup, Doc: family.Doc,
		Example: "quantile(" + family.Name + "(" + strings.Join(typical, ", ") + "), 0.9)", Either: true,
		Run: func(c *eval.Call) (eval.Value, error) { return newDistribution(c, family) },
	}
}

func newDistribution(c *eval.Call, family *distribution.Family) (eval.Value, error) {
	args := make([]eval.Math, len(family.Params))
	for i, param := range family.Params {
		arg := c.Option(param.Name)
		if arg == nil {
			args[i].Node = param.Default
			continue
		}
		var err error
		if args[i], err = arg.Math(); err != nil {
			return nil, err
		}
	}
	all, err := c.Apply(op.Add, c.Span, args...) // for its check of the shapes, and its domain
	d := distribution.Distribution{Family: family}
	d.Args = xslices.Map(args, func(m eval.Math) *graph.Node { return m.Node })
	return eval.Distribution{Distribution: d, Domain: graph.Intersect(all.Domain, d.Domain(c.Span.Text()))}, err
}

// atValue returns a formula in the first argument, a distribution, and the second.
func atValue(c *eval.Call, formula ofDistribution) (eval.Math, error) {
	v, err := c.Args[0].Value()
	if err != nil {
		return eval.Math{}, err
	}
	d, ok := v.(eval.Distribution)
	if !ok {
		return eval.Math{}, c.Args[0].Errorf("this must be a distribution, and it is %s", eval.KindOf(v)).
			WithHint("for example: %s(Normal(0, 1), x)", c.Name())
	}
	x, err := c.Args[1].Math()
	if err != nil {
		return eval.Math{}, err
	}
	both, err := c.Apply(op.Add, c.Span, eval.Math{Node: d.Mean(), Domain: d.Domain}, x)
	if err != nil {
		return eval.Math{}, err
	}
	return eval.Math{Node: formula(d.Distribution, x.Node), Domain: both.Domain}, nil
}

// quantileOfDistribution is the built-in quantile for a first argument that is a distribution.
func quantileOfDistribution(c *eval.Call) (eval.Value, error) {
	var domain *graph.Domain
	m, err := atValue(c, func(d distribution.Distribution, p *graph.Node) *graph.Node {
		domain = graph.Intersect(graph.Guarded(graph.Guard{Need: graph.NeedNonNegative, Arg: p, Text: c.Span.Text()}),
			graph.Guarded(graph.Guard{Need: graph.NeedNonNegative, Arg: graph.Sub(graph.One, p), Text: c.Span.Text()}))
		return d.Quantile(p)
	})
	m.Domain = graph.Intersect(m.Domain, domain)
	return m, err
}
