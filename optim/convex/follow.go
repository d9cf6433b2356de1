package convex

// Random chords miss a dent that is narrow, slight or confined to one direction. Probing looks for the direction
// of least curvature at many points: near the centre, at corners, around the landmarks of the formula, and where
// a descent on that curvature leads. Along each that curves down it tries chords of all lengths.

import (
	"cmp"
	"math"
	"slices"

	"gdsh/internal/verify/probe"
)

const (
	scatteredProbes = 400
	descents        = 6
	descentSteps    = 250
	// flat is the curvature, relative to the Hessian's diagonal, below which float64 cannot tell its sign.
	flat = 1e-12
)

// probe reports whether a chord placed by the curvature is a counterexample.
func (s *search) probe() bool {
	if !s.affordsHessian() {
		return false
	}
	var dips []dip
	look := func(x []float64) bool {
		b := s.leastCurvature(x)
		if b.direction != nil {
			dips = append(dips, b)
		}
		return s.follow(b)
	}
	visit := func(l landmark) bool { return s.visit(l, look) }
	if s.glance(look) || s.options.Method != Sample && (slices.ContainsFunc(s.landmarks(), visit) || s.tryBoundary()) {
		return true
	}
	for round := 0; round < scatteredProbes && s.work.Err() == nil; round++ {
		if look(s.draw(round)) || round%4 == 0 && look(s.corner(round/4)) {
			return true
		}
	}
	slices.SortStableFunc(dips, func(a, b dip) int { return cmp.Compare(a.curvature, b.curvature) })
	return s.tryEdges() || slices.ContainsFunc(dips[:min(descents, len(dips))], s.descend)
}

// glance has look examine the centre and a few points of the box.
func (s *search) glance(look func([]float64) bool) bool {
	for round := range 4 {
		if round == 0 && look(s.centre) || look(s.draw(round)) || s.box.Bounded() && look(s.corner(round)) {
			return true
		}
	}
	return false
}

// sags reports whether f is well below one of a few chords, which spares the search for a proof that it is concave.
func (s *search) sags() bool {
	for round := range 4 {
		if gap, noise := s.excess(chord{s.draw(round), s.draw(round)}); gap < -1e6*noise-1e-6 {
			return true
		}
	}
	return false
}

func (s *search) lookAt(x []float64) bool { return s.follow(s.leastCurvature(x)) }

// follow tries chords along a direction that curves down.
func (s *search) follow(b dip) bool {
	return b.direction != nil && b.relative < -flat && s.tryLengths(b.at, b.direction, true)
}

func (s *search) draw(round int) []float64 {
	x := make([]float64, s.f.Len())
	for j := range x {
		lo, hi := s.window(j, round)
		x[j] = probe.Between(s.random, lo, hi)
	}
	return x
}

// corner returns a point with entries on their finite bounds: the lower, the upper, and then some of each.
func (s *search) corner(round int) []float64 {
	x := s.draw(round)
	for j := range x {
		side := round
		if round >= 2 {
			side = s.random.IntN(5)
		}
		if end := [...]float64{s.box.Lo[j], s.box.Hi[j]}[side%2]; side < 4 && !math.IsInf(end, 0) {
			x[j] = end
		}
	}
	return x
}

// tryEdges tries chords that end on a bound, where a function may jump.
func (s *search) tryEdges() bool {
	for round := 0; round < 16 && s.box.Bounded() && s.work.Err() == nil; round++ {
		if s.tryLengths(s.corner(round), s.randomDirection(), false) {
			return true
		}
	}
	return false
}

func (s *search) randomDirection() []float64 {
	v := make([]float64, s.f.Len())
	for j := range v {
		v[j] = s.random.NormFloat64()
	}
	return s.normalised(v)
}

// normalised scales v so that its largest entry is 1 in size, with none along fixed variables. It is nil if that fails.
func (s *search) normalised(v []float64) []float64 {
	for j := range v {
		if s.box.Lo[j] == s.box.Hi[j] {
			v[j] = 0
		}
	}
	largest := magnitude(v)
	if !(0 < largest && largest < math.Inf(1)) {
		return nil
	}
	for j := range v {
		v[j] /= largest
	}
	return v
}

func magnitude(x []float64) float64 {
	largest := 0.0
	for _, entry := range x {
		largest = max(largest, math.Abs(entry))
	}
	return largest
}

// moved returns x + step*v, in the box.
func (s *search) moved(x []float64, step float64, v []float64) []float64 {
	y := slices.Clone(x)
	for j := range v {
		y[j] += step * v[j]
	}
	s.box.Clamp(y)
	return y
}

// descend walks at random towards lower curvature, with steps that grow when they succeed.
func (s *search) descend(best dip) bool {
	step := 0.1 * max(1e-3, magnitude(best.at))
	for range descentSteps {
		next := s.leastCurvature(s.moved(best.at, step, s.randomDirection()))
		if next.direction == nil || !(next.curvature < best.curvature) {
			step *= 0.85
			continue
		}
		best, step = next, 2*step
		if s.follow(best) {
			return true
		}
	}
	// What is flat in float64 may curve down in higher precision.
	return best.relative < flat && s.tryLengths(best.at, best.direction, true)
}

// around returns the chord from x - half*v to x + half*v, shifted to lie in the box, if it fits.
func (s *search) around(x []float64, half float64, v []float64) (chord, bool) {
	middle := slices.Clone(x)
	for j := range middle {
		room := math.Abs(half * v[j])
		if s.box.Hi[j]-s.box.Lo[j] < 2*room {
			return chord{}, false
		}
		middle[j] = min(max(x[j], s.box.Lo[j]+room), s.box.Hi[j]-room)
	}
	return chord{s.moved(middle, -half, v), s.moved(middle, half, v)}, true
}

// scales returns round numbers from about the size of x down to its rounding, and then up from there.
func scales(x []float64) []float64 {
	const below, above = 15, 4
	top := int(math.Floor(math.Log10(max(1, magnitude(x)))))
	var all []float64
	for k := top; k >= top-below; k-- {
		all = append(all, math.Pow10(k), 0.3*math.Pow10(k))
	}
	for k := top + 1; k <= top+above; k++ {
		all = append(all, math.Pow10(k))
	}
	for k := top - below - 3; k > -40 && magnitude(x) < math.Pow10(k+below); k -= 3 {
		all = append(all, math.Pow10(k))
	}
	return all
}

// tryLengths tries chords of all lengths around x along v. With closely set, it also hands the judge those whose
// gap is too small for float64 to see.
func (s *search) tryLengths(x, v []float64, closely bool) bool { return s.tryLeaning(x, v, 0, closely) }

// tryLeaning is tryLengths with the middle of each chord off x by the given share of its half length.
func (s *search) tryLeaning(x, v []float64, lean float64, closely bool) bool {
	var unclear []chord
	submitted := 0
	for _, half := range scales(x) {
		if v == nil || s.work.Err() != nil || s.judge.isTired() {
			return false
		}
		c, fits := s.around(s.moved(x, lean*half, v), half, v)
		if !fits {
			continue
		}
		switch gap, noise := s.excess(c); {
		case gap > 16*noise && submitted < 3:
			submitted++
			if s.submit(c) {
				return true
			}
		case gap > -16*noise || gap == 0:
			unclear = append(unclear, c)
		}
	}
	// Half of the judge's work is kept for chords that float64 vouches for.
	return closely && slices.ContainsFunc(unclear, func(c chord) bool {
		return s.judge.work.Left() > judgeWork/2 && s.confirm(s.rounded(c, 12))
	})
}
