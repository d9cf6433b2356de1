package builtin

import (
	"context"

	"gdsh/internal/interp/eval"
	"gdsh/internal/ir/graph"
	"gdsh/internal/sym/algebra"
)

func rewrites() []eval.Builtin {
	return []eval.Builtin{{
		Signature: "simplify(f)", Group: derivativeGroup,
		Doc:     "The same function in the shortest form found. Its domain stays that of f.",
		Example: "simplify(diff(x/(1 + x^2)))",
		Run: rewrite(func(ctx context.Context, f *eval.Func) (*graph.Node, error) {
			return algebra.Domain{Guards: f.Guards()}.Simplify(ctx, f.Body())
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
