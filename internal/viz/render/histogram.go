package render

import (
	"math"
	"slices"
)

// MaxBins is the most bars that a picture can tell apart.
const MaxBins = 1000

// BinEdges returns the edges of that many equal bins over the finite values, or nil if there are no such values.
//
// For a count of 0 it takes the narrower of Sturges's and of Freedman and Diaconis's widths, as NumPy does, and
// moves to a round one. Whole numbers then get bins of whole width with edges between them, so that no bin holds more
// of the possible values than another.
func BinEdges(values []float64, count int) []float64 {
	s := sortFinite(values)
	if len(s) == 0 {
		return nil
	}
	span := Range{s[0], s[len(s)-1]}
	if count > 0 {
		return span.opened().spaced(count + 1)
	}
	n := float64(len(s))
	bins := math.Log2(n) + 1
	if quartiles := (Range{s.quantile(0.25), s.quantile(0.75)}); quartiles.half() > 0 {
		bins = clamp(span.half()/quartiles.half()*math.Cbrt(n)/2, bins, MaxBins/10)
	}
	step := roundStep(span.opened(), 1.5*bins) // rounding widens a step by 1.5 on average
	shift := 0.0
	if span.half() < 1<<40 && !slices.ContainsFunc(s, func(v float64) bool { return v != math.Trunc(v) }) {
		step, shift = max(step, 1), 0.5
	}
	cover := Range{math.Floor(span.Lo/step) * step, math.Floor(span.Hi/step)*step + step}
	if !cover.valid() || cover.opened() != cover {
		return BinEdges(s, int(bins))
	}
	edges := multiples(cover, step)
	for i := range edges {
		edges[i] -= shift
	}
	last := len(edges) - 1
	edges[0], edges[last] = min(edges[0], span.Lo), max(edges[last], span.Hi) // against rounding
	return edges
}

// Histogram returns Bars that count the values between rising edges. A bin holds its left edge, and the last also
// its right. With density, heights are divided by the width and by the number of finite values.
func Histogram(values, edges []float64, density bool) Layer {
	heights := make([]float64, max(len(edges)-1, 0))
	total := 0.0
	for _, v := range values {
		if math.IsNaN(v) || math.IsInf(v, 0) {
			continue
		}
		total++
		bin, onEdge := slices.BinarySearch(edges, v)
		if !onEdge || bin == len(heights) {
			bin--
		}
		if 0 <= bin && bin < len(heights) {
			heights[bin]++
		}
	}
	for i := 0; density && i < len(heights); i++ {
		heights[i] /= total * (edges[i+1] - edges[i])
	}
	return Layer{Kind: Bars, X: edges, Y: heights}
}
