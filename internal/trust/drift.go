package trust

import "math"

// drift watches for a search that is on its way to infinity.
type drift struct {
	value     float64   // after the last fall of any size
	mark      []float64 // sizes of the entries at the last doubling
	doublings int       // of some entry, since that fall
	growing   int       // steps at which some entry was larger than ever
}

func (d *drift) note(at *Point, grew bool) {
	if math.Abs(d.value-at.Value) >= 1e-2*math.Abs(at.Value) {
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

// isLong reports whether the point has doubled many times for next to no gain.
func (d *drift) isLong() bool { return d.doublings >= 10 }

// headsOutward reports whether a search that could not finish has been going further and further out.
func (s *Search) headsOutward() bool {
	growth := maxAbs(s.X) / max(1, maxAbs(s.start))
	saturated := s.Saturation != nil && growth > 10 && s.Saturation(s.X) > 10*s.Saturation(s.start)
	return saturated || s.drift.isLong() || growth > 1e30 || growth > 100 && s.Steps > 1000 && s.drift.growing > s.Steps/2
}
