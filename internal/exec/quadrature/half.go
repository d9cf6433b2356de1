package quadrature

import "math"

// A half is the stretch from end to end + length, on which only end may be singular. Level k of it is the point at
// length/4^k from end.
type half struct {
	in          *integration
	end, length float64
	tail        tail // its unit is 0 unless the end stands for an infinite one
	isCareful   bool // float64 is not enough for the integrand

	values []float64 // by level
	mass   float64   // the largest |f| times distance: about the size of the integral
}

// A tail is the substitution x = start + unit/u.
type tail struct{ start, unit float64 }

// place returns the x that a point of h stands for.
func (h *half) place(u float64) float64 {
	if h.tail.unit == 0 {
		return u
	}
	return h.tail.start + h.tail.unit/u
}

// weighted returns y times the derivative of the place.
func (h *half) weighted(y, u float64) float64 {
	if h.tail.unit == 0 {
		return y
	}
	return y / u * math.Abs(h.tail.unit) / u
}

func (h *half) f(u float64) float64 { return h.weighted(h.in.at(h.place(u), h.isCareful), u) }

// negligible is the share of an integral that may be left out.
const negligible = aim / 1000

func (h *half) distance(level int) float64 { return math.Ldexp(h.length, -2*level) }

// at returns f at a signed distance from the end, but never at the end itself.
func (h *half) at(distance float64) float64 {
	x := h.end + distance
	if x == h.end {
		x = math.Nextafter(x, x+h.length)
	}
	return h.f(x)
}

func (h *half) massAt(level int) float64 { return math.Abs(h.values[level] * h.distance(level)) }

// survey samples the levels, down to the rounding of the length and on for as long as they may matter. They may
// while all are 0, as those of x*exp(-x) are from 1e30 down to 1000.
func (h *half) survey() {
	const leastLevels, smallest = 27, 0x1p-900
	h.values, h.mass = make([]float64, 0, leastLevels+1), 0
	atEnd := math.Abs(h.f(h.end))
	if !(atEnd <= math.MaxFloat64) {
		atEnd = 0
	}
	for level, d := 0, h.length; ; level, d = level+1, d/4 {
		if level > 0 && math.Abs(d) < max(4*epsilon*math.Abs(h.end), smallest) {
			return
		}
		value := h.f(h.end + d)
		// An overflow only matters if the levels before it do. In a divisor it shows as a sudden 0, as that of
		// x/(1 + x^2) does at 1e154.
		vanishes := value == 0 && level > leastLevels && h.massAt(level-1) > negligible*h.mass
		if level > 0 && !(math.Abs(value) <= math.MaxFloat64) || vanishes {
			return
		}
		h.values = append(h.values, value)
		mass := math.Abs(value * d)
		if mass > h.mass {
			h.mass = mass
		}
		if level >= leastLevels && max(mass, math.Abs(atEnd*d)) < negligible*h.mass {
			return
		}
	}
}

// isSpoilt reports whether a sample is off by more than the integral can bear, and than the rounding of its place
// accounts for. Overflow and cancellation are worst at the end, so an error there that could hold throughout and do no
// harm vouches for the rest.
func (h *half) isSpoilt(scale float64) bool {
	if h.in.Error == nil {
		return false
	}
	for level := len(h.values) - 1; level >= 0; level-- {
		d := h.distance(level)
		u := h.end + d
		x := h.place(u)
		y, bearable := h.in.Value(x), aim*scale/h.weighted(math.Abs(d), u)
		if level == len(h.values)-1 && h.in.isWithin(bearable*d/h.length, x, y) {
			return false
		}
		if scale == 0 && !h.in.isWithin(0, x, y) { // samples at round places may be exact by luck
			return true
		}
		slack := bearable + 4*epsilon*math.Abs(y*h.end/d)
		if math.Abs(h.in.within(slack, x, y)-y) > slack {
			return true
		}
	}
	return false
}

// depth returns the level from which on f looks like a parabola, or is too small to matter.
func (h *half) depth(scale float64) (depth int) {
	previous := math.Inf(1)
	for level := 0; level+2 < len(h.values); level++ {
		// This is 0 for a line, and for a parabola falls by 16 from one level to the next.
		v := h.values[level:]
		curved := math.Abs(v[0] - 5*v[1] + 4*v[2])
		matters := curved > 64*epsilon*math.Abs(v[0]) && curved*math.Abs(h.distance(level)) > negligible*scale
		if matters && curved > previous/8 {
			depth = level + 2
		}
		previous = curved
	}
	return depth
}

// integrate returns the integral over h, which is part of one of about the size scale.
func (h *half) integrate(scale float64) estimate {
	depth, last := h.depth(scale), len(h.values)-1
	remains := func(level int) bool { return h.massAt(level) > negligible*scale }
	if depth == last && depth > 0 && remains(last) && h.massAt(last) > h.massAt(last-1)/3 {
		return h.extrapolate(scale)
	}
	const levelsPerPanel = 3
	var panels []panel
	for level := 0; level < depth; level += levelsPerPanel {
		panels = append(panels, h.between(level, min(level+levelsPerPanel, depth)))
	}
	for last > depth && !remains(last) {
		last--
	}
	if remains(last) || depth == 0 {
		panels = append(panels, panel{unit: h.distance(depth), high: 1})
	}
	thorough := h.refine(panels, scale)
	if thorough.err <= Tolerance*scale || depth == 0 {
		return thorough
	}
	// What looked rough may be cancellation beside the end, as in (1 - cos(x))/x^2, which a plain rule stays clear of.
	plain := h.refine([]panel{{unit: h.length, high: 1}}, scale)
	if plain.err < thorough.err && math.Abs(plain.value-thorough.value) < 1e-6*scale {
		return plain
	}
	return thorough
}

// between returns the panel from one level to a deeper one.
func (h *half) between(level, deeper int) panel {
	return panel{unit: h.distance(deeper), high: 2 * float64(deeper-level), geometric: true}
}

// extrapolate sums the integrals between levels as a series, for a singularity that has mass nearer to its end than
// float64 can sample. It stays where the distance from the end still has half its digits.
func (h *half) extrapolate(scale float64) estimate {
	const mostTerms = 24
	levels := len(h.values) - 1
	for levels > 0 && math.Abs(h.distance(levels)) < math.Sqrt(epsilon)*math.Abs(h.end) {
		levels--
	}
	var total estimate
	var sums []float64
	var term, previous float64
	for level := range levels {
		part := h.refine([]panel{h.between(level, level+1)}, scale)
		total, previous, term = total.plus(part), term, part.size
		sums = append(sums, total.value)
	}
	switch {
	case term == 0 && previous == 0: // as before a jump within the last digits of the end; all beyond is in doubt
		for level := levels; level < len(h.values); level++ {
			total.err += h.massAt(level)
		}
		return total
	case !(term < previous*(1-1e-6)):
		return estimate{total.value, total.size, math.Inf(1)}
	}
	limit, err := wynn(sums[max(0, len(sums)-mostTerms):])
	return estimate{limit, total.size + math.Abs(limit-total.value), total.err + err}
}

// wynn returns the limit of a sequence by the epsilon algorithm (Wynn, 1956), which is exact for a constant plus a
// few geometric sequences. Of the entries of its even columns it takes the one that agrees best with those above it.
func wynn(sequence []float64) (limit, err float64) {
	limit, err = sequence[len(sequence)-1], math.Inf(1)
	before, column := make([]float64, len(sequence)), sequence
	for k := 1; len(column) > 1; k++ {
		next := make([]float64, len(column)-1)
		for i := range next {
			next[i] = before[i+1] + 1/(column[i+1]-column[i])
		}
		before, column = column, next
		for i := 2; k%2 == 0 && i < len(column); i++ {
			if spread := math.Abs(column[i]-column[i-1]) + math.Abs(column[i]-column[i-2]); spread < err {
				limit, err = column[i], spread
			}
		}
	}
	return limit, err
}
