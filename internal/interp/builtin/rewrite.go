package builtin

import (
	"context"

	"gdsh/internal/interp/eval"
	"gdsh/internal/ir/graph"
	"gdsh/internal/sym/algebra"
	"gdsh/internal/verify/ranges"
)

func rewrites() []eval.Builtin {
	return []eval.Builtin{{
		Signature: "simplify(f, assume=)", Group: derivativeGroup,
		Doc: "The same function in the shortest form found. Its domain stays that of f, " +
			"narrowed by the comparisons in assume.",
		Example: "simplify(diff(x/(1 + x^2))); simplify(sqrt(x^2), assume=[x >= 0])",
		Run: rewrite(func(ctx context.Context, f *eval.Func) (*graph.Node, error) {
			return ranges.Simplify(ctx, f.Function)
		}),
	}, {
		Signature: "expand(f)", Group: derivativeGroup,
		Doc:     "The same function with its products and whole powers multiplied out.",
		Example: "expand((x + y)^3)",
		Run: rewrite(func(ctx context.Context, f *eval.Func) (*graph.Node, error) {
			return algebra.Expand(ctx, f.Body())
		}),
	}}
}

func rewrite(form func(context.Context, *eval.Func) (*graph.Node, error)) func(*eval.Call) (eval.Value, error) {
	return func(c *eval.Call) (eval.Value, error) {
		f, err := c.Args[0].Function()
		if err != nil {
			return nil, err
		}
		assumptions, err := c.Assumptions(f)
		if err != nil {
			return nil, err
		}
		confined, err := f.Assuming(assumptions...)
		if err != nil {
			return nil, err
		}
		f = f.With(confined)
		body, err := form(c.Context(), f)
		if err != nil {
			return nil, err
		}
		rewritten := f.With(f.WithBody(body))
		if len(f.Params()) == 0 {
			return c.Math(rewritten, c.Span)
		}
		return rewritten, nil
	}
}
