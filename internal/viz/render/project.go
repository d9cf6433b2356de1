package render

import "math"

// project turns a layer into geometry within the frame.
func (f *frame) project(l Layer) series {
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
	case Line, Dashed:
		s.strokes = thinStrokes(clip(f.places(l)))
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

func (f *frame) projectMarks(l Layer) series {
	points := f.places(l)
	kept, grain := thinMarks(points)
	s := series{grain: grain}
	if l.Kind == Path {
		s.strokes = thinStrokes(clip(points))
	}
	for _, i := range kept {
		p := points[i]
		if l.Kind == Points && len(kept) > crowd { // so that a dense cloud has no false holes
			p = p.cellCentre(grain)
		}
		s.marks = append(s.marks, p)
		if i < len(l.Err) && l.Err[i] > 0 {
			lo, hi := f.y.place(l.Y[i]-l.Err[i]), f.y.place(l.Y[i]+l.Err[i])
			if math.IsNaN(lo) { // off a log axis, or infinite
				lo = 0
			}
			if math.IsNaN(hi) {
				hi = 1
			}
			s.bars = append(s.bars, []point{{p.x, max(lo, 0)}, {p.x, min(hi, 1)}})
		}
	}
	return s
}
