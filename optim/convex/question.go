package convex

import (
	"context"
	"fmt"
	"slices"

	"gdsh/autodiff"
	"gdsh/internal/base/xslices"
	"gdsh/internal/ir/graph"
	"gdsh/internal/solve/problem"
	"gdsh/internal/sym/format"
	"gdsh/internal/verify/curvature"
	"gdsh/internal/verify/interval"
	"gdsh/internal/verify/ranges"
)

// question is a function with options that have been checked.
type question struct {
	f        *graph.Function // with the assumptions among its guards
	want     curvature.Sign
	isSet    bool // f is the indicator of a condition
	options  Options
	family   *family
	question curvature.Question
	domain   curvature.Domain
}

func newQuestion(ctx context.Context, f *graph.Function, want curvature.Sign, options Options) (*question, error) {
	if f == nil || f.Body() == nil {
		return nil, problem.Check(ctx, f)
	}
	p := &question{want: want, isSet: f.Body().IsCondition(), options: options}
	if p.isSet {
		f = indicator(f)
	}
	assumptions := xslices.Map(options.Assume, func(c *autodiff.Func) *graph.Function { return (*graph.Function)(c) })
	f, err := problem.WithoutInfinity(f, want).Assuming(assumptions...)
	if err != nil {
		return nil, err
	}
	p.f, p.family = f, newFamily(f, options.Seed)
	if err := problem.Check(ctx, p.family.member(make([]float64, p.family.free.Len())).f); err != nil {
		return nil, err
	}
	p.question, err = problem.Ask(f, ranges.Given(options.ExactOver, options.Over))
	if err != nil {
		return nil, err
	}
	p.domain = p.question.Domain(ctx, curvature.RulesOnly)
	if guard := p.domain.Impossible; guard != nil && !p.isSet {
		where := "anywhere"
		if len(options.Over)+len(options.ExactOver) > 0 {
			where = "anywhere in the range given by over"
		}
		if len(assumptions) > 0 {
			where += " under the assumptions"
		}
		return nil, fmt.Errorf("the function is not defined %s, because of %s", where, guardText(*guard))
	}
	return p, nil
}

func guardText(guard graph.Guard) string {
	if guard.Text == "" {
		return format.Brief(guard.Holds())
	}
	return guard.Text
}

// searches returns a search for a counterexample on each member of the family that is tried.
// The first few get a full budget each, and the others share as much again.
func (p *question) searches(ctx context.Context) ([]*search, error) {
	choices := p.family.choices(ctx)
	searches := make([]*search, len(choices))
	for i, c := range choices {
		share := 1
		if i >= wholeTries {
			share = len(choices) / 2
		}
		s, err := newSearch(ctx, p, c, share)
		if err != nil {
			return nil, err
		}
		searches[i] = s
	}
	return searches, nil
}

// A box bounds the points of a search. Its uncertain entries are fixed at a rounded value.
type box struct {
	problem.Box
	uncertain []int
}

// boxOf returns the bounds of each entry of an instance, narrowed to what its guards allow.
func (p *question) boxOf(f *graph.Function) (b box) {
	var sides []ranges.Exact
	var hulls []interval.Interval
	for k, param := range f.Params() {
		for i := range param.Shape.Len() {
			own := p.question.Over[k]
			sides, hulls = append(sides, own[min(i, len(own)-1)]), append(hulls, p.domain.Hull[k])
		}
	}
	b.Lo, b.Hi, b.uncertain = ranges.Inside(sides)
	for i, hull := range hulls {
		if side := hull.Intersect(interval.Interval{Lo: b.Lo[i], Hi: b.Hi[i]}); !side.IsEmpty() {
			b.Lo[i], b.Hi[i] = side.Lo, side.Hi
		}
	}
	return b
}

// overAllMatrices returns f as a function of matrices of any kind, which sees only their symmetric part where they
// are declared symmetric, and is undefined where one that is declared positive definite is not.
func overAllMatrices(f *graph.Function) *graph.Function {
	params, symmetric := slices.Clone(f.Params()), graph.Binding{Values: map[string]*graph.Node{}}
	var minors []graph.Guard
	for i, param := range params {
		if param.Structure == graph.General {
			continue
		}
		params[i] = graph.Var(param.Name, param.Shape)
		part := graph.SymmetricPart(params[i])
		symmetric.Values[param.Name] = part
		if param.Structure == graph.PositiveDefinite {
			minors = append(minors, graph.Definite(part, "")...)
		}
	}
	if len(symmetric.Values) == 0 {
		return f
	}
	f = f.Map(params, func(roots []*graph.Node) []*graph.Node { return graph.Substitute(symmetric, roots...) })
	return graph.NewFunction(params, f.Body(), slices.Concat(minors, f.Guards()))
}
