package render

import (
	"math"
	"slices"
)

// projectBand returns the polygons between a band's edges, and the edges for a medium that cannot shade.
func (f *frame) projectBand(l Layer) series {
	var s series
	var lower, upper []point
	finish := func() {
		slices.Reverse(upper)
		s.strokes = slices.Concat(s.strokes, thinStrokes(clip(lower)), thinStrokes(clip(upper)))
		s.addFill(slices.Concat(lower, upper))
		lower, upper = nil, nil
	}
	for i := range min(len(l.X), len(l.Y), len(l.Upper)) {
		x := f.x.place(l.X[i])
		low, high := point{x, f.y.reach(l.Y[i])}, point{x, f.y.reach(l.Upper[i])}
		if low.defined() && high.defined() {
			lower, upper = append(lower, low), append(upper, high)
		} else {
			finish()
		}
	}
	finish()
	return s
}

// projectBars returns a rectangle for each bar that is not empty.
func (f *frame) projectBars(l Layer) series {
	var s series
	for i := range min(len(l.X)-1, len(l.Y)) {
		corners := box{f.x.reach(l.X[i]), f.y.reach(0), f.x.reach(l.X[i+1]), f.y.reach(l.Y[i])}.corners()
		if l.Y[i] != 0 && corners[0].defined() && corners[2].defined() {
			s.strokes = append(s.strokes, clip(closed(corners))...)
			s.addFill(corners)
		}
	}
	return s
}

func (s *series) addFill(polygon []point) {
	if inside := clipPolygon(polygon); len(inside) > 2 {
		s.fills = append(s.fills, inside)
	}
}

// clipPolygon returns the part of a polygon inside the frame, by Sutherland and Hodgman's method.
func clipPolygon(polygon []point) []point {
	for _, depth := range [...]func(point) float64{
		func(p point) float64 { return p.x }, func(p point) float64 { return 1 - p.x },
		func(p point) float64 { return p.y }, func(p point) float64 { return 1 - p.y },
	} {
		var kept []point
		for i, p := range polygon {
			next := polygon[(i+1)%len(polygon)]
			a, b := depth(p), depth(next)
			if a >= 0 {
				kept = append(kept, p)
			}
			if math.Min(a, b) < 0 && math.Max(a, b) > 0 {
				kept = append(kept, p.toward(next, a/(a-b)))
			}
		}
		polygon = kept
	}
	return polygon
}

// inRegion reports whether a place of the frame is one where the grid is not above 0.
func (f frame) inRegion(g *Grid, p point) bool { return g.at(f.x.value(p.x), f.y.value(p.y)) <= 0 }
