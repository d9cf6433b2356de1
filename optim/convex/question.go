package convex

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"gdsh/internal/ir/graph"
	"gdsh/internal/solve/problem"
	"gdsh/internal/sym/format"
	"gdsh/internal/verify/curvature"
	"gdsh/internal/verify/interval"
	"gdsh/internal/verify/ranges"
)

// question is a function with options that have been checked.
type question struct {
	f        *graph.Function
	options  Options
	question curvature.Question
	domain   curvature.Domain
}

func newProblem(ctx context.Context, f *graph.Function, options Options) (*question, error) {
	p := &question{f: f, options: options}
	if f == nil || f.Body() == nil {
		return nil, problem.Check(ctx, f)
	}
	first, _ := p.instance(0)
	err := problem.Check(ctx, first)
	if err != nil {
		return nil, err
	}
	if p.question, err = ask(f, ranges.Given(options.ExactOver, options.Over)); err != nil {
		return nil, err
	}
	p.domain = p.question.Domain(ctx, curvature.RulesOnly)
	if guard := p.domain.Impossible; guard != nil {
		where := "anywhere"
		if len(options.Over)+len(options.ExactOver) > 0 {
			where = "anywhere in the range given by over"
		}
		return nil, fmt.Errorf("the function is not defined %s, because of %s", where, guardText(*guard))
	}
	return p, nil
}

func guardText(guard graph.Guard) string {
	if guard.Text == "" {
		return format.Brief(guard.Arg)
	}
	return guard.Text
}

// ask returns the question whether f is convex over the ranges.
func ask(f *graph.Function, over []ranges.Exact) (curvature.Question, error) {
	question := curvature.Question{Function: f}
	if f == nil || f.Body() == nil || !f.Body().Shape.IsScalar() {
		return question, errors.New("the function must give one number")
	}
	// Bounds go by entry, so a parameter that takes one for all its entries is laid out as a number.
	laidOut := slices.Clone(f.Params())
	if len(over) <= 1 || slices.ContainsFunc(laidOut, (*graph.Node).HasSymbolicSize) {
		for i, param := range laidOut {
			laidOut[i] = graph.Var(param.Name, graph.Shape{})
		}
	}
	sides, err := problem.ExactBox(graph.NewFunction(laidOut, f.Body(), nil), over)
	if err != nil {
		return question, err
	}
	for _, param := range laidOut {
		own := make([]ranges.Exact, 1)
		if count := param.Shape.Len(); count > 0 {
			own, sides = sides[:count], sides[count:]
		}
		question.Over = append(question.Over, own)
	}
	return question, nil
}

// choices is how many sets of values are tried for the unknowns that are not parameters.
const choices = 4

// instance returns f with numbers for its symbolic sizes and further unknowns, and the text that lists them.
func (p *question) instance(choice int) (*graph.Function, string) {
	const usualSize = 3
	binding := graph.Binding{Sizes: map[string]graph.Dim{}, Values: map[string]*graph.Node{}}
	var texts []string
	least := graph.LeastSizes(slices.Concat(p.f.Roots(), p.f.Params())...)
	for _, name := range slices.Sorted(maps.Keys(least)) {
		binding.Sizes[name] = graph.Fixed(max(least[name], usualSize))
		texts = append(texts, name+" = "+binding.Sizes[name].String())
	}
	random := rand.New(rand.NewPCG(p.options.Seed, uint64(choice)))
	for _, v := range p.f.Free() {
		binding.Values[v.Name] = smallValue(binding.Shape(v.Shape), v.Structure, choice, random)
		texts = append(texts, format.Text(v)+" = "+format.Brief(binding.Values[v.Name]))
	}
	if len(texts) == 0 {
		return p.f, ""
	}
	return p.f.Bind(binding), strings.Join(texts, ", ")
}

// smallValue returns an array of small whole numbers: positive ones at the first choice, negative at the second.
func smallValue(shape graph.Shape, structure graph.Structure, choice int, random *rand.Rand) *graph.Node {
	_, cols := shape.Extent()
	entries := make([]*graph.Node, shape.Len())
	for i := range entries {
		k := 1 + random.IntN(3)
		if choice == 1 || choice > 1 && random.IntN(2) == 0 {
			k = -k
		}
		switch row, col := i/cols, i%cols; {
		case structure != graph.General && col < row:
			entries[i] = entries[col*cols+row]
		case structure == graph.PositiveDefinite && col == row:
			entries[i] = graph.Int(3 * cols)
		default:
			entries[i] = graph.Int(k)
		}
	}
	return graph.Assemble(shape, entries)
}

// searches returns a search for a counterexample on each instance of the function.
func (p *question) searches(ctx context.Context) ([]*search, error) {
	var searches []*search
	for choice := 0; choice == 0 || choice < choices && len(p.f.Free()) > 0; choice++ {
		f, text := p.instance(choice)
		s, err := newSearch(ctx, f, p.boxOf(f), p.options)
		if err != nil {
			return nil, err
		}
		s.choice, searches = text, append(searches, s)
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
