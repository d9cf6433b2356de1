package gradcheck

import (
	"math"
	"slices"

	g "gdsh/internal/ir/graph"
	"gdsh/internal/verify/probe"
)

const (
	ordinaryPoints = 24
	scaledPoints   = 72
	// pointBudget bounds the float64 operations spent on finding the points of one kind.
	pointBudget = 4e8
)

// affordable returns how many steps of the given cost fit a budget, within limits.
func affordable(budget, cost float64, least, most int) int {
	return int(max(float64(least), min(float64(most), budget/cost)))
}

// pointCost is the rough work of drawing one point and testing it.
func (in *instance) pointCost() float64 { return in.defined.Cost() + 600*float64(in.f.Len()) }

// ordinary returns up to count points of the domain with short entries of a modest size, where the domain allows.
func (in *instance) ordinary(count int) [][]float64 {
	var points [][]float64
	tries := affordable(pointBudget, in.pointCost(), 12, 400)
	for try := 0; try < tries && len(points) < count && in.ctx.Err() == nil; try++ {
		style := probe.Style{Digits: 2 + min(try/4, 2), Scale: 1}
		if try >= 4 && len(points) < try/4 { // the domain lies elsewhere
			style = probe.AnyStyle(in.random, 3)
		}
		if x := in.draw(func() probe.Style { return style }); in.admit(x) && in.enter(x) {
			points = append(points, x)
		}
	}
	return points
}

// scaled returns points of the domain of very different sizes, with all unknowns alike or each on its own scale.
func (in *instance) scaled() [][]float64 {
	reach := 12.0
	if in.code != nil {
		reach = 2 // code need not be written for extremes
	}
	var points [][]float64
	for try := range affordable(pointBudget, in.pointCost(), 4, scaledPoints) {
		pick := func() probe.Style { return probe.AnyStyle(in.random, reach/float64(1+try%3*2)) }
		if shared := pick(); try%2 == 0 {
			pick = func() probe.Style { return shared }
		}
		if x := in.draw(pick); in.ctx.Err() == nil && in.admit(x) && in.isInside(x) {
			points = append(points, x)
		}
	}
	return points
}

func (in *instance) draw(styleOfNext func() probe.Style) []float64 {
	x := make([]float64, in.f.Len())
	for i, v := range in.f.Params() {
		style := styleOfNext()
		for k := in.offsets[i]; k < in.offsets[i+1]; k++ {
			x[k] = style.Draw(in.random, in.box.Lo[k], in.box.Hi[k])
		}
		if n, _ := v.Shape.Extent(); v.Structure == g.PositiveDefinite {
			a := in.entriesOf(i, x)
			for k := range n { // a diagonal that outweighs its row
				a[k*n+k] = probe.ToDigits(math.Abs(a[k*n+k])+2*style.Scale*float64(n), style.Digits)
			}
		}
	}
	return x
}

// enter reports whether x is in the domain, after trying to move it there across the guards that it breaks.
func (in *instance) enter(x []float64) bool {
	const mostMoves = 12
	for move := 0; !in.isInside(x); move++ {
		if move == mostMoves || in.pointCost() > pointBudget/1000 || !in.crossBrokenGuard(x) {
			return false
		}
	}
	return true
}

func (in *instance) crossBrokenGuard(x []float64) bool {
	return slices.ContainsFunc(in.walls(), func(wall *feature) bool {
		return probe.Cross(in.box, x, wall, in.random) && in.admit(x)
	})
}
