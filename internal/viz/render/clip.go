package render

import "gdsh/internal/ir/number"

// A point is a place in a frame, which spans 0 to 1 from left to right and from bottom to top.
type point struct{ x, y float64 }

func (p point) defined() bool { return number.IsFinite(p.x) && number.IsFinite(p.y) }

func (p point) inside() bool { return p.x >= 0 && p.x <= 1 && p.y >= 0 && p.y <= 1 }

func (p point) toward(q point, t float64) point { return point{p.x + t*(q.x-p.x), p.y + t*(q.y-p.y)} }

// clip cuts a line into the strokes that lie inside the frame. A point between two gaps is a stroke of length one.
func clip(line []point) [][]point {
	var strokes [][]point
	kept := make([]point, 0, len(line))
	finish := func() {
		if len(kept) > 0 {
			strokes = append(strokes, kept[:len(kept):len(kept)])
			kept = kept[len(kept):]
		}
	}
	for i, p := range line {
		if i > 0 && (!p.inside() || !line[i-1].inside()) {
			if a, b, ok := clipSegment(line[i-1], p); ok {
				if len(kept) == 0 {
					kept = append(kept, a)
				}
				if !p.inside() {
					kept = append(kept, b)
				}
			}
		}
		if p.inside() {
			kept = append(kept, p)
		} else {
			finish()
		}
	}
	finish()
	return strokes
}

// clipSegment returns the part of a segment inside the frame, by Liang and Barsky's method.
func clipSegment(p, q point) (a, b point, ok bool) {
	if !p.defined() || !q.defined() {
		return a, b, false
	}
	enter, leave := 0.0, 1.0
	for _, along := range [2][2]float64{{p.x, q.x - p.x}, {p.y, q.y - p.y}} {
		from, by := along[0], along[1]
		if by != 0 {
			t0, t1 := -from/by, (1-from)/by
			enter, leave = max(enter, min(t0, t1)), min(leave, max(t0, t1))
		} else if from < 0 || from > 1 {
			return a, b, false
		}
	}
	a, b = p.toward(q, enter), p.toward(q, leave)
	return point{clamp(a.x, 0, 1), clamp(a.y, 0, 1)}, point{clamp(b.x, 0, 1), clamp(b.y, 0, 1)}, enter <= leave
}
