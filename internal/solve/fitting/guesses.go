package fitting

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"

	"gdsh/internal/exec/vm"
	"gdsh/internal/ir/analysis"
	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
	"gdsh/internal/solve/bounds"
	"gdsh/internal/solve/diagnose"
	"gdsh/internal/solve/initial"
	"gdsh/internal/sym/distribution"
)

// guesses draws the parameters of a likelihood. Each argument of a distribution is aimed at the value that would
// match the mean and variance of the response (the method of moments).
type guesses struct {
	structure
	guessers []*initial.Guesser // those of arguments that are the same in all rows come first
}

func newGuesses(
	ctx context.Context, params []*graph.Node, all []Series, thinning float64, random *rand.Rand,
) (*guesses, error) {
	g, entries := &guesses{}, newScalars(params, bounds.Everywhere(graph.TotalLen(params)))
	for _, s := range all {
		aims, err := s.aims(ctx)
		if err != nil {
			return nil, err
		}
		g.repeats = max(g.repeats, countRepeats(params, s.grouped, entries.entries))
		for _, a := range aims {
			formula := entries.spellOut([]*graph.Node{a.formula})[0]
			guesser, err := initial.New(ctx, formula, entries.params, a.values, thinning, random)
			if err != nil {
				return nil, err
			}
			place := len(g.guessers)
			if formula.Shape.IsScalar() {
				place = 0
			}
			g.guessers = slices.Insert(g.guessers, place, guesser)
			g.add(entries.structureOf(formula, 0))
		}
	}
	return g, nil
}

// aim is a formula with the value that it should have in each row, or 0 if nothing is known of that.
type aim struct {
	formula *graph.Node
	values  []float64
}

func (s Series) aims(ctx context.Context) ([]aim, error) {
	if s.Response == nil {
		formula := summand(s.Model.Body())
		return []aim{{formula, make([]float64, formula.Shape.Len())}}, nil
	}
	response, err := vm.Evaluate(ctx, s.Response)
	if err != nil {
		return nil, err
	}
	d := s.Model.Distribution
	if d.Family == nil {
		return []aim{{s.Model.Body(), response.Data}}, nil
	}
	mean, variance := stat.PopMeanVariance(response.Data, nil)
	aims := make([]aim, len(d.Args))
	for i, arg := range d.Args {
		aims[i].formula = arg
		for _, y := range response.Data {
			if arg.Shape.IsScalar() {
				y = mean
			}
			// Halfway to the mean is inside the support, even for a count of 0.
			aims[i].values = append(aims[i].values, d.Typical((y+mean)/2, variance)[i])
		}
	}
	return aims, nil
}

// summand returns what a log-likelihood that is already summed adds up, or else n itself.
func summand(n *graph.Node) *graph.Node {
	if !n.Shape.IsScalar() {
		return n
	}
	for _, part := range slices.Backward(graph.OrderWithin((*graph.Node).HasVar, n)) {
		if part.Op == op.Sum && part.Args[0].Shape.Rank == 1 {
			return part.Args[0]
		}
	}
	return n
}

// draw is [initial.Guesser.Draw] for all the arguments.
func (g *guesses) draw(x []float64) (frequencies float64) {
	last := len(g.guessers) - 1
	for _, guesser := range g.guessers[:last] {
		frequencies = max(frequencies, guesser.Aim(x))
	}
	return max(frequencies, g.guessers[last].Draw(x))
}

// startFromMean fits the mean to the sample by least squares, whose search is far stronger, as it projects out the
// linear parameters. Those that only shape the distribution are left open.
// For a constant mean or a generalised linear model any guess will do, and all are left open.
func (l *likelihood) startFromMean(ctx context.Context) []float64 {
	p, shaping, guessed := *l.Problem, map[string]bool{}, unknown(len(l.Box.Lo))
	p.Series, p.Box, p.Observe = slices.Clone(l.sample), l.Box.Clone(), nil
	if slices.Equal(p.From.Lo, p.From.Hi) {
		p.From = bounds.Everywhere(len(guessed))
	}
	for _, param := range p.Params {
		shaping[param.Name] = true
	}
	for i, s := range p.Series {
		p.Series[i].Model = distribution.Model{Function: graph.NewFunction(p.Params, s.Model.Body(), s.Model.Guards())}
		for _, v := range s.locating() {
			shaping[v.Name] = false
		}
	}
	l.guesses.draw(guessed)
	var open []int
	entry := 0
	for _, param := range p.Params {
		for range param.Shape.Len() {
			if shaping[param.Name] {
				value := max(p.Box.Lo[entry], min(p.Box.Hi[entry], math.Abs(guessed[entry])))
				p.Box.Lo[entry], p.Box.Hi[entry], open = value, value, append(open, entry)
			}
			entry++
		}
	}
	switch {
	case l.sample[0].Response == nil:
		return nil
	case len(open) == entry, len(p.Series) == 1 && l.sample[0].hasOneIndex():
		return unknown(entry)
	}
	fit, err := solveSquares(ctx, &p)
	if err != nil || fit.Outcome != diagnose.Minimum {
		return nil
	}
	l.tries += fit.Tries
	for _, entry := range open {
		fit.X[entry] = math.NaN()
	}
	return fit.X
}

// locating returns the parameters that make the mean of a distribution differ from row to row.
func (s Series) locating() []*graph.Node {
	mean := s.Model.Body()
	if s.Response == nil || mean.Shape.IsScalar() || mean.Op == op.Broadcast {
		return nil
	}
	constant := slices.DeleteFunc(slices.Clone(s.Model.Distribution.Args), func(arg *graph.Node) bool {
		return !arg.Shape.IsScalar()
	})
	shaping := graph.Dependents(graph.Vars(constant...))
	return slices.DeleteFunc(graph.Vars(mean), func(v *graph.Node) bool { return shaping[v.ID] })
}

// hasOneIndex reports whether the mean depends on the locating parameters only through one affine formula, and has no
// wave in it.
func (s Series) hasOneIndex() bool {
	locating := s.locating()
	degrees, indexes := analysis.DegreesIn(locating), map[graph.ID]bool{}
	isNonlinear := func(n *graph.Node) bool { return degrees.Of(n) > analysis.Affine }
	for _, n := range graph.OrderWithin(isNonlinear, s.Model.Body()) {
		for _, arg := range n.Args {
			if degrees.Of(arg) == analysis.Affine {
				indexes[arg.ID] = true
			}
		}
		if !n.Op.IsElementwise() || n.Op == op.Sin || n.Op == op.Cos || n.Op == op.Tan {
			return false
		}
	}
	return len(indexes) == 1
}
