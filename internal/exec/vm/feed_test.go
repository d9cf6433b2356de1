package vm

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gdsh/internal/ir/array"
	g "gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
)

// filter returns the histories of a number and of a vector of 3 that follow random data, at a rate.
func filter(r *generator, rate *g.Node, steps int) (level, trend *g.Node) {
	a, v, row := g.Fresh("a", g.Shape{}), g.Fresh("v", vector(3)), g.Fresh("row", g.Shape{})
	b := g.Body{
		Op: op.Iterate, Steps: steps, Kept: []bool{true, true},
		Own:     []*g.Node{a, v, row},
		Given:   []*g.Node{rate, r.data(vector(3)), r.data(vector(steps))},
		Results: []*g.Node{g.Add(g.Mul(rate, a), row), g.Add(g.Mul(g.Half, v), g.Mul(a, row))},
	}
	return b.History(b.Node(), 0), b.History(b.Node(), 1)
}

func countFeeds(p *Program) (count int) {
	for _, s := range p.steps {
		if s.stage != nil {
			count += len(s.stage.feeds)
		}
	}
	return count
}

func TestALoopWithinAStageGivesTheStatesOfOneThatIsStored(t *testing.T) {
	rate, at := g.Var("rate", g.Shape{}), []float64{0.9}
	stored := func(history *g.Node) *g.Node {
		rows, cols := history.Shape.Extent()
		entries := run(t, nodes(rate), nodes(history), at)
		return g.Data(&array.Array{Rank: history.Shape.Rank, Rows: rows, Cols: cols, Data: entries}, "")
	}
	for seed := range uint64(40) {
		r := newGenerator(seed)
		rows, lead, gap := pick(r, 7, 300, 5000, 60_001), pick(r, 0, 0, 1, 50, 9000), pick(r, 0, 1, 1, 2)
		steps := lead + rows + gap - 1 + pick(r, 0, 0, 1, 3000)
		level, trend := filter(r, rate, steps)
		other, _ := filter(r, g.Square(rate), steps)
		formulas := func(level, trend, other *g.Node) []*g.Node {
			early, late := g.Run(g.Fixed(lead), g.Fixed(rows)), g.Run(g.Fixed(lead+gap), g.Fixed(rows))
			rise := g.Sub(g.Index(level, g.Place{late}), g.Index(level, g.Place{early}))
			return nodes(
				g.Mul(rise, g.Index(trend, g.Place{early, g.At(g.Fixed(1))})),
				g.Apply(op.Abs, g.Index(trend, g.Place{late, g.Whole(g.Fixed(3))})),
				g.Apply(op.Abs, g.Index(other, g.Place{late})),
			)
		}
		want := run(t, nodes(rate), formulas(stored(level), stored(trend), stored(other)), at)
		p, err := Compile(t.Context(), nodes(rate), formulas(level, trend, other))
		require.NoError(t, err)
		m, got := p.NewMachine(), make([]float64, len(want))
		for _, x := range [][]float64{{0.3}, at} {
			m.Run(x, got)
		}
		assert.True(t, slices.Equal(want, got), "seed %d", seed)
		assert.Equal(t, 2-gap/2, countFeeds(p), "seed %d", seed)
	}
}
