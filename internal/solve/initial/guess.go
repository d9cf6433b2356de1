// Package initial draws plausible parameters for a model from its formula and the scales of its data.
//
// A model only tells rows apart where its parts are in balance: where the argument of exp changes by about 1 across
// the data, where m in x - m lies among the x, where K in K + x is of their size. So a draw walks down the formula,
// and hands each part a goal of that kind, at rows picked at random, until the goal reaches a parameter that can meet
// it. No model is known by name, and a change of the data's units changes the draws with it.
package initial

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gdsh/internal/ir/graph"
)

// wildShare of the draws ignore the formula, in case its reading misleads.
const wildShare = 0.05

// Guesser draws parameters for one model. It serves one goroutine.
type Guesser struct {
	model    *term
	response []float64
	thinning float64
	random   *rand.Rand
	misfit   []float64 // running sums of the squared residuals
	waves    float64

	x     []float64 // the draw under way; NaN where it is still open
	stamp int
}

// New returns a guesser for a model of the scalar params that is to match the response.
// Its rows are a sample, each of which stands for thinning rows of the data.
func New(
	ctx context.Context, model *graph.Node, params []*graph.Node,
	response []float64, thinning float64, random *rand.Rand,
) (*Guesser, error) {
	root, err := newTerm(ctx, model, params, response)
	return &Guesser{model: root, response: response, thinning: thinning, random: random}, err
}

// Focus makes later draws favour the rows with large residuals as the places of peaks and steps.
func (g *Guesser) Focus(residuals []float64) {
	g.misfit = g.misfit[:0]
	sum := 0.0
	for _, r := range residuals {
		sum += r * r
		g.misfit = append(g.misfit, sum)
	}
}

// Draw replaces the entries of x that are NaN by finite numbers.
// It returns how many frequencies the data could tell apart in a wave that it drew, or 0 if it drew none.
func (g *Guesser) Draw(x []float64) (frequencies float64) {
	if !g.chance(wildShare) {
		frequencies = g.Aim(x)
	}
	for i := range x {
		if math.IsNaN(x[i]) {
			x[i] = g.sign() * g.between(1e-3, 1e3)
		}
	}
	return frequencies
}

// Aim is [Guesser.Draw] for only those entries that the formula says something about.
func (g *Guesser) Aim(x []float64) (frequencies float64) {
	g.x, g.waves = x, 0
	row := g.tellingRow()
	g.aim(g.model, goal{row: row, level: g.response[row]})
	return g.waves
}

func (g *Guesser) chance(p float64) bool { return g.random.Float64() < p }

// between draws a number whose logarithm is uniform.
func (g *Guesser) between(lo, hi float64) float64 {
	return lo * math.Exp(g.random.Float64()*math.Log(hi/lo))
}

// sign is mostly 1, since people write models so that their parameters are positive.
func (g *Guesser) sign() float64 {
	if g.chance(0.75) {
		return 1
	}
	return -1
}

func (g *Guesser) anyRow() int { return g.random.IntN(len(g.response)) }

// tellingRow draws a row, half of the time by its squared residual.
func (g *Guesser) tellingRow() int {
	if len(g.misfit) == 0 || g.chance(0.5) {
		return g.anyRow()
	}
	row, _ := slices.BinarySearch(g.misfit, g.random.Float64()*g.misfit[len(g.misfit)-1])
	return min(row, len(g.misfit)-1)
}
