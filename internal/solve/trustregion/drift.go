package trustregion

import "math"

// drift watches for a search that is on its way to infinity.
type drift struct {
	value     float64   // after the last fall of any size
	mark      []float64 // sizes of the entries at the last doubling
	doublings int       // of some entry, since that fall
	steps     int
	growing   int // those at which some entry was larger than ever
}

func (d *drift) note(at *Point, grew bool) {
	if d.steps++; math.Abs(d.value-at.Value) >= 1e-2*math.Abs(at.Value) {
		d.value, d.doublings = at.Value, 0
	}
	if !grew {
		return
	}
	d.growing++
	for i, x := range at.X {
		if math.Abs(x) > 2*d.mark[i] {
			d.doublings += int(min(3, math.Log2(math.Abs(x)/d.mark[i])))
			for j, x := range at.X {
				d.mark[j] = max(d.mark[j], math.Abs(x))
			}
			return
		}
	}
}

// growth returns how many times the point's first size the entries have reached that no bound holds back.
func (s *Search) growth() float64 {
	largest := 0.0
	for i, x := range s.X {
		if s.canGrow(i) {
			largest = max(largest, math.Abs(x))
		}
	}
	return largest / max(1, maxAbs(s.start))
}

// canGrow reports whether no bound lies beyond entry i, as seen from 0.
func (s *Search) canGrow(i int) bool {
	return s.bounds == nil || s.X[i] > 0 && math.IsInf(s.bounds.box.Hi[i], 1) ||
		s.X[i] < 0 && math.IsInf(s.bounds.box.Lo[i], -1)
}

// hasDrifted reports whether the point has doubled many times for next to no gain, and could go on so.
func (s *Search) hasDrifted() bool { return s.drift.doublings >= 10 && s.growth() > 0 }

// headsOutward reports whether a search that could not finish has been going further and further out.
func (s *Search) headsOutward() bool {
	growth := s.growth()
	saturated := s.Saturation != nil && growth > 10 && s.Saturation(s.X) > 10*s.Saturation(s.start)
	return saturated || s.hasDrifted() && growth > 2 || growth > 1e30 ||
		growth > 100 && s.drift.steps > 1000 && s.drift.growing > s.drift.steps/2
}
