package gradcheck

import (
	"math"
	"slices"
	"strconv"

	g "gdsh/internal/ir/graph"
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
		style := pointStyle{digits: 2 + min(try/4, 2), scale: 1}
		if try >= 4 && len(points) < try/4 { // the domain lies elsewhere
			style = in.anyStyle(3)
		}
		if x := in.draw(func() pointStyle { return style }); in.admit(x) && in.enter(x) {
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
		pick := func() pointStyle { return in.anyStyle(reach / float64(1+try%3*2)) }
		if shared := pick(); try%2 == 0 {
			pick = func() pointStyle { return shared }
		}
		if x := in.draw(pick); in.ctx.Err() == nil && in.admit(x) && in.isInside(x) {
			points = append(points, x)
		}
	}
	return points
}

// pointStyle is how the entries of one unknown are drawn.
type pointStyle struct {
	scale  float64
	sign   float64 // of all entries, or 0 for mixed signs
	digits int
}

func (in *instance) anyStyle(decades float64) pointStyle {
	return pointStyle{
		scale:  math.Pow(10, decades*(2*in.random.Float64()-1)),
		sign:   [...]float64{0, 0, 1, 1, -1}[in.random.IntN(5)],
		digits: 4,
	}
}

func (in *instance) draw(styleOfNext func() pointStyle) []float64 {
	x := make([]float64, in.f.Len())
	for i, v := range in.f.Params() {
		style := styleOfNext()
		for k := in.offsets[i]; k < in.offsets[i+1]; k++ {
			x[k] = in.drawEntry(k, style)
		}
		if n, _ := v.Shape.Extent(); v.Structure == g.PositiveDefinite {
			a := in.entriesOf(i, x)
			for k := range n { // a diagonal that outweighs its row
				a[k*n+k] = rounded(math.Abs(a[k*n+k])+2*style.scale*float64(n), style.digits)
			}
		}
	}
	return x
}

// drawEntry draws a number of the given style. If that is out of bounds it draws one across them or near an end.
func (in *instance) drawEntry(k int, style pointStyle) float64 {
	lo, hi := in.box.Lo[k], in.box.Hi[k]
	size := style.scale * (0.1 + 1.9*in.random.Float64())
	sign := style.sign
	if sign == 0 {
		sign = float64(1 - 2*in.random.IntN(2))
	}
	x, width := sign*size, hi/2-lo/2
	switch isBounded := !math.IsInf(width, 0); {
	case lo < x && x < hi && (!isBounded || size > width/100 || in.random.IntN(2) == 0):
		return rounded(x, style.digits)
	case isBounded && (size >= width || style.scale == 1):
		return roundedTo(lo+width+width*(1.96*in.random.Float64()-0.98), width*math.Pow(10, -float64(style.digits)))
	case math.IsInf(hi, 1) || isBounded && sign > 0:
		return roundedTo(lo+size, size/100)
	}
	return roundedTo(hi-size, size/100)
}

func rounded(x float64, digits int) float64 {
	short, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'e', digits-1, 64), 64)
	return short
}

// roundedTo returns a short decimal that is within about step of x.
func roundedTo(x, step float64) float64 {
	if math.Abs(x) < step {
		return 0
	}
	digits := math.Ceil(math.Log10(math.Abs(x)/step)) + 1
	if !(digits < 17) {
		return x
	}
	return rounded(x, int(digits))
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
		slope := make([]float64, len(x))
		value := wall.Gradient(x, slope)
		if !(value <= 0) {
			return false
		}
		before := slices.Clone(x)
		in.newtonStep(x, slope, (1.05+in.random.Float64()/2)*value)
		for i := range x {
			if x[i] != before[i] {
				x[i] = roundedTo(x[i], math.Abs(x[i]-before[i])/10)
			}
		}
		return in.admit(x)
	})
}
