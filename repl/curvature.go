package repl

import (
	"gdsh/internal/interp/eval"
	"gdsh/optim/convex"
)

func boundCurvature(c *eval.Call) (eval.Value, error) {
	p, err := readConvexProblem(c)
	if err != nil {
		return nil, err
	}
	if err := checkUnknowns(c, p.f); err != nil {
		return nil, err
	}
	over, err := readExactRanges(c, p.f)
	if err != nil {
		return nil, err
	}
	b, err := convex.Curvature(c.Context(), public(p.f), convex.CurvatureOptions{ExactOver: over})
	if err != nil {
		return nil, err
	}
	return (&eval.Record{Result: curvatureResult{b}}).
		Add("least", eval.Number(b.Least)).
		Add("greatest", eval.Number(b.Greatest)).
		Add("safe_lr", eval.Number(b.SafeLR())).
		Add("tight", eval.Bool(b.Tight)), nil
}

// curvatureResult is what curvature gives.
type curvatureResult struct{ *convex.Bounds }

// Report implements eval.Result.
func (r curvatureResult) Report() string { return r.String() }

// Warning implements eval.Result. Any bounds are an answer.
func (curvatureResult) Warning() string { return "" }
