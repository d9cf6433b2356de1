package repl

import (
	"math"

	"gdsh/internal/interp/display"
	"gdsh/internal/interp/eval"
	"gdsh/internal/ir/number"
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
func (r curvatureResult) Report() string {
	headline := "curvature, proved to within 1%"
	rows := [][]string{
		{"least", number.Brief(r.Least)}, {"greatest", number.Brief(r.Greatest)}, {"safe_lr", number.Brief(r.SafeLR())},
	}
	if !r.Tight {
		headline = "curvature, with bounds that are proved but may be wide"
		for i, seen := range [...]float64{r.LeastSeen, r.GreatestSeen} {
			if number.IsFinite(seen) && number.Brief(seen) != rows[i][1] {
				rows[i][1] += " (" + number.Brief(seen) + " was seen)"
			}
		}
	}
	return headline + "\n" + display.Aligned(rows) + paragraphs(r.rateText(), r.conditionText())
}

func (r curvatureResult) rateText() string {
	switch {
	case math.IsInf(r.Greatest, 1):
		return "No rate is proved safe: the curvature may have no bound, as at a kink or far out. Try a range in over=."
	case r.Greatest <= 0:
		return "The function never curves up, so a step of any size that stays in the range lowers it."
	}
	return "With lr below safe_lr, every step of plain descent that stays in the range lowers the function."
}

func (r curvatureResult) conditionText() string {
	if !(r.Least > 0) || math.IsInf(r.Greatest, 1) {
		return ""
	}
	return "The condition number is at most " + number.Brief(r.Greatest/r.Least) +
		", and the best rate that these bounds vouch for is " + number.Brief(2/(r.Least+r.Greatest)) + "."
}

// Warning implements eval.Result. Any bounds are an answer.
func (curvatureResult) Warning() string { return "" }
