package fitting

import (
	"slices"

	"gdsh/internal/base/xslices"
	"gdsh/internal/ir/analysis"
	"gdsh/internal/ir/array"
	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
	"gdsh/internal/sym/distribution"
)

// Series is a response with its model. Each formula is a vector with an entry per row, or a number that stands for one.
type Series struct {
	Model    distribution.Model
	Rows     int
	Response *graph.Node // finite numbers; nil if the body of the model is a log-likelihood
	Weight   *graph.Node // multiplies the residual; its square multiplies the log-likelihood
	Censored *graph.Node // where the response is only a lower limit
	Factors  []Factor    // that the model depends on
	grouped  []string    // the parameters that have a value for each level
	measured *graph.Node // the column from which an implicit model is solved, or nil
}

// Factor divides the rows among levels.
type Factor struct {
	Name   string
	Levels []string
	Codes  *graph.Node // the position in Levels of each row's level
}

// IsLikelihood reports whether s is fitted by maximum likelihood.
func (s Series) IsLikelihood() bool { return s.Response == nil || s.Model.Distribution.Family != nil }

// IsCensored reports whether the response of a row is only a lower limit.
func (s Series) IsCensored(row int) bool {
	if s.Censored.Op == op.Data {
		return s.Censored.Array.Data[row] != 0
	}
	return !s.Censored.IsZero()
}

// Pick returns the series of some of the rows, which may repeat.
func (s Series) Pick(rows []int) Series {
	s.Factors = slices.Clone(s.Factors)
	others := []**graph.Node{&s.Weight, &s.Censored}
	for _, optional := range []**graph.Node{&s.Response, &s.measured} {
		if *optional != nil {
			others = append(others, optional)
		}
	}
	for i := range s.Factors {
		others = append(others, &s.Factors[i].Codes)
	}
	s.Model = s.Model.Map(s.Model.Params(), func(roots []*graph.Node) []*graph.Node {
		all := slices.Concat(roots, xslices.Map(others, func(n **graph.Node) *graph.Node { return *n }))
		all = analysis.MapRows(s.Rows, all, analysis.PickRows(rows))
		for i, n := range others {
			*n = all[len(roots)+i]
		}
		return all[:len(roots)]
	})
	s.Rows = len(rows)
	return s
}

// logLikelihood returns that of all rows.
func (s Series) logLikelihood() *graph.Node {
	total := func(s Series, each *graph.Node) *graph.Node {
		return graph.Sum(graph.Mul(graph.Square(s.Weight), each))
	}
	switch {
	case s.Response == nil:
		return total(s, s.Model.Body())
	case s.Censored.Op != op.Data:
		return total(s, s.Model.Distribution.LogLikelihood(s.Response, !s.Censored.IsZero()))
	}
	// A tail can cost far more than a density, so each is computed on its own rows only.
	var terms []*graph.Node
	for _, censored := range []bool{false, true} {
		rows := slices.DeleteFunc(xslices.Indexes(s.Rows), func(row int) bool { return s.IsCensored(row) != censored })
		if len(rows) > 0 {
			some := s.Pick(rows)
			terms = append(terms, total(some, some.Model.Distribution.LogLikelihood(some.Response, censored)))
		}
	}
	return graph.Add(terms...)
}

// Solved returns s with its model solved for the measured column, if the model reads each row's own entry of that.
// The response must be that column, or what the given function of one number makes of it.
func (s Series) Solved(measured *graph.Node, response func(*graph.Node) *graph.Node) Series {
	// With no other data it would give all rows one value, so the column is then the predictor, as in x^2 ~ a*x + b.
	sources := analysis.RowSources(s.Rows, s.Model.Body())
	if len(sources) < 2 || !slices.ContainsFunc(sources, measured.Same) {
		return s
	}
	with := func(value *graph.Node, roots ...*graph.Node) []*graph.Node {
		return analysis.MapRows(s.Rows, roots, func(source *graph.Node) *graph.Node {
			if source.Same(measured) {
				return value
			}
			return source
		})
	}
	unknown := graph.Fresh("y", graph.Shape{})
	solved := graph.Root(graph.Sub(with(unknown, s.Model.Body())[0], response(unknown)), unknown, measured)
	s.measured, s.Model = measured, s.Model.Map(s.Model.Params(), func(roots []*graph.Node) []*graph.Node {
		// The model as typed has the same value there, but would magnify what the root is off by.
		typed := with(solved, s.Model.Body())
		return graph.Put(typed, []*graph.Node{response(solved)}, with(solved, roots...)...)
	})
	return s
}

// ByLevel returns s with a vector in place of a parameter that is a number. Each row takes the entry of its level.
func (s Series) ByLevel(name string, factor Factor) Series {
	param, params := s.Model.Param(name), slices.Clone(s.Model.Params())
	vector := graph.Var(name, graph.Vector(graph.Fixed(len(factor.Levels))))
	params[slices.Index(params, param)], s.grouped = vector, append(slices.Clip(s.grouped), name)
	with := func(value *graph.Node) distribution.Model {
		return s.Model.Map(params, func(roots []*graph.Node) []*graph.Node {
			return graph.Substitute(graph.Binding{Values: map[string]*graph.Node{name: value}}, roots...)
		})
	}
	entries := entriesOf([]*graph.Node{vector})
	if !slices.ContainsFunc(s.Factors, func(f Factor) bool { return f.Codes.Same(factor.Codes) }) {
		s.Factors = append(slices.Clip(s.Factors), factor)
	}
	if analysis.Spreads(param, factor.Codes.Shape, s.Model.Roots()...) {
		limits := limitsOn(param, vector, s.Model.Guards())
		s.Model = with(choose(factor.Codes, 0, entries))
		s.Model.Function = graph.NewFunction(params, s.Model.Body(), slices.Concat(s.Model.Guards(), limits))
	} else { // as in a differential equation, which is then solved once for each level
		s.Model = chooseModel(factor.Codes, params, xslices.Map(entries, with))
	}
	return s
}

// limitsOn returns the guards on a parameter alone as guards on its levels, which a search can take as bounds.
func limitsOn(param, levels *graph.Node, guards []graph.Guard) (limits []graph.Guard) {
	for _, g := range guards {
		vars := graph.Vars(g.Arg)
		if g.When == nil && g.Arg.Shape.IsScalar() && len(vars) == 1 && vars[0].Same(param) {
			g.Arg = graph.Substitute(graph.Binding{Values: map[string]*graph.Node{param.Name: levels}}, g.Arg)[0]
			limits = append(limits, g)
		}
	}
	return limits
}

// choose returns, for each row, the choice that its code picks. The first choice has the given code.
func choose(codes *graph.Node, first int, choices []*graph.Node) *graph.Node {
	if len(choices) == 1 {
		return choices[0]
	}
	half := len(choices) / 2
	return graph.Where(graph.Less(codes, graph.Int(first+half)),
		choose(codes, first, choices[:half]), choose(codes, first+half, choices[half:]))
}

// chooseModel is choose for models of one family, or of none.
func chooseModel(codes *graph.Node, params []*graph.Node, models []distribution.Model) distribution.Model {
	var guards []graph.Guard
	for _, m := range models {
		guards = append(guards, m.Guards()...)
	}
	body := choose(codes, 0, xslices.Map(models, distribution.Model.Body))
	chosen := distribution.Model{Function: graph.NewFunction(params, body, graph.DomainFrom(guards).Guards())}
	chosen.Distribution.Family = models[0].Distribution.Family
	for i := range models[0].Distribution.Args {
		args := xslices.Map(models, func(m distribution.Model) *graph.Node { return m.Distribution.Args[i] })
		chosen.Distribution.Args = append(chosen.Distribution.Args, choose(codes, 0, args))
	}
	return chosen
}

// stack returns the curves of several series as one, with their rows one after another. Each is computed on all those
// rows, where it repeats its first, so that the whole still works row by row.
func stack(params []*graph.Node, all []Series) Series {
	if len(all) == 1 {
		s := all[0]
		s.Model = distribution.Model{Function: graph.NewFunction(params, s.Model.Body(), s.Model.Guards())}
		return s
	}
	var parts []float64
	for i, s := range all {
		parts = append(parts, slices.Repeat([]float64{float64(i)}, s.Rows)...)
	}
	var models []distribution.Model
	var responses, weights []*graph.Node
	var grouped []string
	for i, s := range all {
		rows := make([]int, len(parts))
		copy(rows[slices.Index(parts, float64(i)):], xslices.Indexes(s.Rows))
		s = s.Pick(rows)
		models = append(models, distribution.Model{Function: s.Model.Function})
		responses, weights = append(responses, s.Response), append(weights, s.Weight)
		grouped = append(grouped, s.grouped...)
	}
	codes := graph.Data(array.Vector(parts), "")
	return Series{
		Model: chooseModel(codes, params, models), Rows: len(parts), grouped: grouped,
		Response: choose(codes, 0, responses), Weight: choose(codes, 0, weights), Censored: graph.Zero,
	}
}
