package convex

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gdsh/internal/base/prose"
	"gdsh/internal/ir/number"
	"gdsh/internal/verify/curvature"
)

// decide takes turns at proving and refuting, cheapest first.
func (p *question) decide(ctx context.Context) (*Result, error) {
	if result := p.prove(ctx, curvature.RulesOnly); result != nil {
		return result, nil
	}
	searches, err := p.searches(ctx)
	if err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(searches, (*search).tryChords); i >= 0 {
		return p.refuted(ctx, searches[i]), nil
	}
	if result := p.prove(ctx, curvature.Brief); result != nil {
		return result, nil
	}
	if i := slices.IndexFunc(searches, (*search).probe); i >= 0 {
		return p.refuted(ctx, searches[i]), nil
	}
	if result := p.prove(ctx, curvature.Thorough); result != nil {
		return result, nil
	}
	if len(searches) == 0 {
		return &Result{Verdict: Undecided, Reason: "no values were found that meet the assumptions, and no proof"}, nil
	}
	return p.undecided(ctx, searches), searches[0].objective.Err()
}

func (p *question) proof(ctx context.Context, want curvature.Sign, effort curvature.Effort) *curvature.Proof {
	switch {
	case p.options.Method == Sample:
		return nil
	case p.isSet:
		return p.question.ProveSet(ctx, effort)
	}
	return p.question.Prove(ctx, want, effort)
}

func (p *question) prove(ctx context.Context, effort curvature.Effort) *Result {
	proof := p.proof(ctx, p.want, effort)
	if proof == nil {
		return nil
	}
	return &Result{
		Verdict: Verdict(p.want.Pick(string(Convex), string(Concave))), Strict: proof.Strict, Reason: proof.Reason,
		Convex: p.want == curvature.Convex || proof.Affine, Concave: p.want == curvature.Concave || proof.Affine,
	}
}

func (p *question) refuted(ctx context.Context, s *search) *Result {
	result := &Result{
		Verdict: Verdict(p.want.Pick(string(NotConvex), string(NotConcave))),
		Witness: s.witness, Reason: p.describe(s.witness), Chords: s.chords,
	}
	var proof *curvature.Proof
	if !p.isSet && !s.sags() {
		proof = p.proof(ctx, -p.want, curvature.Brief)
	}
	if proof != nil {
		result.Convex, result.Concave = p.want == curvature.Concave, p.want == curvature.Convex
		result.Reason += "; it is " + p.want.Pick("concave", "convex") + ": " + proof.Reason
	} else if p.options.Method != Sample && !p.isSet && s.choice == "" && s.f.Len() == 1 {
		result.Stretches, result.MoreStretches = s.stretches()
	}
	return result
}

func (p *question) describe(w *Witness) string {
	side := p.want.Pick("above", "below")
	text := fmt.Sprintf("halfway between a and b, f is %s %s the chord", number.Brief(w.Gap), side)
	switch {
	case p.isSet:
		text = "both a and b are in the set, and the point halfway between them is not"
	case math.IsInf(w.Gap, 1) && len(p.options.Assume) > 0:
		text = "the function is defined and the assumptions hold at a and at b, but not halfway between them"
	case math.IsInf(w.Gap, 1):
		text = "the function is defined at a and at b but not halfway between them, so its domain is not convex"
	}
	if w.Choice != "" {
		text = "with " + w.Choice + ": " + text
	}
	return text
}

func (p *question) undecided(ctx context.Context, searches []*search) *Result {
	first := searches[0]
	result := &Result{Verdict: Undecided, Chords: first.chords}
	result.Reason = "no counterexample in " + prose.Count(first.chords, "chord")
	if first.choice != "" {
		result.Reason += " with " + first.choice
	}
	if len(searches) > 1 {
		result.Reason += ", nor with " + prose.Count(len(searches)-1, "other choice")
	}
	if p.options.Method == Sample {
		return result
	}
	result.Reason += ", and no proof"
	if guard := p.question.Domain(ctx, curvature.Brief).Doubtful; guard != nil && guard.Text != "" {
		result.Reason += " that the points where " + guard.Text + " is defined form a convex set"
	}
	return result
}
