package render

import "slices"

// project turns a layer into geometry within the frame.
func (f *frame) project(l Layer) series {
	if f.stage != nil {
		return f.stage.lift(f.projectFlat(l))
	}
	return f.projectFlat(l)
}

func (f *frame) projectFlat(l Layer) series {
	var s series
	switch l.Kind {
	case Contours:
		if l.Grid.valid() {
			s.relief = newRelief(l.Grid, f.x, f.y)
		}
	case Level:
		for _, y := range l.Y {
			s.strokes = append(s.strokes, clip([]point{{0, f.y.place(y)}, {1, f.y.place(y)}})...)
		}
	case Upright:
		for _, x := range l.X {
			s.strokes = append(s.strokes, clip([]point{{f.x.place(x), 0}, {f.x.place(x), 1}})...)
		}
	case Region:
		if l.Grid.valid() {
			s.region = l.Grid
		}
	case Band:
		s = f.projectBand(l)
	case Bars:
		s = f.projectBars(l)
	case Line, Dashed:
		s.strokes = thinStrokes(clip(f.line(l)))
	default:
		s = f.projectMarks(l)
	}
	return s
}

func (f *frame) places(l Layer) []point {
	points := make([]point, min(len(l.X), len(l.Y)))
	for i := range points {
		points[i] = point{f.x.place(l.X[i]), f.y.place(l.Y[i])}
	}
	return points
}

// line returns the places that a layer's line runs through.
func (f *frame) line(l Layer) []point {
	places := f.places(l)
	if !l.Continuous || !f.x.log && !f.y.log {
		return places
	}
	// A segment gains a point wherever it crosses a fine lattice that is even in the frame.
	xs, ys := f.x.lattice(), f.y.lattice()
	var line []point
	for i, p := range places {
		if i > 0 {
			from, to := point{l.X[i-1], l.Y[i-1]}, point{l.X[i], l.Y[i]}
			crossed := append(fractionsBetween(xs, from.x, to.x), fractionsBetween(ys, from.y, to.y)...)
			slices.Sort(crossed)
			for _, t := range crossed {
				at := from.toward(to, t)
				line = append(line, point{f.x.place(at.x), f.y.place(at.y)})
			}
		}
		line = append(line, p)
	}
	return line
}

// fractionsBetween says how far along from a to b lies each of the rising values that is between them.
func fractionsBetween(values []float64, a, b float64) (fractions []float64) {
	first, _ := slices.BinarySearch(values, min(a, b))
	for i := first; i < len(values) && values[i] < max(a, b); i++ {
		fractions = append(fractions, (values[i]-a)/(b-a))
	}
	return fractions
}

func (f *frame) projectMarks(l Layer) series {
	points := f.places(l)
	kept, grain := thinMarks(points)
	s := series{grain: grain}
	if l.Kind == Path {
		s.strokes = thinStrokes(clip(f.line(l)))
	}
	for _, i := range kept {
		p := points[i]
		if l.Kind == Points && len(kept) > crowd { // so that a dense cloud has no false holes
			p = p.cellCentre(grain)
		}
		s.marks = append(s.marks, p)
		if i < len(l.Err) && l.Err[i] > 0 {
			ends := f.y.around(l.Y[i], l.Err[i])
			s.bars = append(s.bars, []point{{p.x, ends.Lo}, {p.x, ends.Hi}})
		}
		if i < len(l.XErr) && l.XErr[i] > 0 {
			ends := f.x.around(l.X[i], l.XErr[i])
			s.bars = append(s.bars, []point{{ends.Lo, p.y}, {ends.Hi, p.y}})
		}
	}
	return s
}
