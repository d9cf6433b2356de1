package zero

import "math"

// maxSharedSteps bounds the steps that searches take together. Newton's method needs few once it is near.
const maxSharedSteps = 16

// A Batch takes the steps of many searches together, so that their functions can be evaluated as vectors.
// Its zero value is ready for use.
type Batch struct {
	x, value, derivative []float64
	tracks               []track
}

// A track is what one search has seen.
type track struct {
	below, above float64 // the latest points at which f was under and over 0, or NaN
	size, step   float64 // |f| at the last point, and the step from there
	over         bool
}

// Find looks for a zero of each of many functions, which f evaluates at once. It replaces the starts in x by the
// zeros that plain steps of Newton's method and of bisection reach, and by NaN where [Find] is needed.
func (b *Batch) Find(f func(x, value, derivative []float64), x []float64, low, high float64) {
	b.x, b.value, b.derivative = append(b.x[:0], x...), append(b.value[:0], x...), append(b.derivative[:0], x...)
	b.tracks = b.tracks[:0]
	for i := range x {
		b.x[i], x[i] = startWithin(x[i], low, high), math.NaN()
		b.tracks = append(b.tracks, track{math.NaN(), math.NaN(), math.Inf(1), math.NaN(), false})
	}
	for left, steps := len(x), 0; left > 0 && steps < maxSharedSteps; steps++ {
		f(b.x, b.value, b.derivative)
		for i := range b.tracks {
			t := &b.tracks[i]
			if t.over {
				continue
			}
			next, converged := t.advance(point{b.x[i], b.value[i], b.derivative[i]})
			isInside := low <= next && next <= high
			if isInside {
				b.x[i] = next
			}
			if isInside && converged {
				x[i] = next
			}
			if converged || !isInside {
				t.over, left = true, left-1
			}
		}
	}
}

// advance returns the point after p, or NaN if the search needs more care.
func (t *track) advance(p point) (next float64, converged bool) {
	step, size := p.newtonStep(), math.Abs(p.value)
	if !(math.Abs(step) <= math.MaxFloat64 && math.Abs(p.derivative) <= math.MaxFloat64) {
		return math.NaN(), false
	}
	if p.value < 0 {
		t.below = p.x
	} else {
		t.above = p.x
	}
	next = p.x + step
	isBracketed := !math.IsNaN(t.below + t.above)
	// Where steps shrink as their squares, the next is below rounding once this one has half the digits of x.
	fell, isQuadratic := size < t.size, math.Abs(step) < math.Abs(t.step)/1000
	t.size, t.step = size, step
	switch {
	case p.value == 0, fell && isQuadratic && math.Abs(step) <= 0x1p-32*math.Abs(p.x):
		return next, true
	case isBracketed && (next-t.below)*(next-t.above) >= 0:
		t.step = math.NaN()
		return t.below/2 + t.above/2, false
	case isBracketed || fell:
		return next, false
	}
	return math.NaN(), false
}
