package diagnose

// The profile of a function along a direction is its least value when the entry that moves most is fixed and the
// others are free, as in a profile likelihood. So it follows a valley however that bends, as for (y - x^2)^2 - x^6,
// and finds a way down that fills only a narrow cone, as for x^4 + y^4 - 2.01*x^2*y^2. It is walked in strides that
// grow by a factor, from the tolerance to far beyond the scale of the point. Along an axis, the others stay put.

import (
	"context"
	"math"

	"gdsh/internal/ir/number"
	"gdsh/internal/linalg/simd"
	"gdsh/internal/solve/trustregion"
)

const (
	levelReach = 64   // times the scale: a profile that has not risen by then is level
	wideShare  = 1e-2 // of the scale: a level stretch this wide is more than the floor of a flat minimum
	faceSteps  = 30   // of the search for one point of a profile
	farOut     = 1e3  // times its start: an entry that has grown so much may be on its way to infinity
)

// shape is what a profile does in the end.
type shape uint8

const (
	rises   shape = iota
	level         // or falling, as far as it was followed
	blocked       // a bound or the domain ends it before it has risen
	cutOff        // the function is undefined from the very start
	jumps         // it rises at once, by an amount that does not shrink with the distance
	unsure        // it seems to rise, but the searches on its faces fell short
	funnel        // it rises no faster than a logarithm, as out of a pole
)

// A profile is what a walk has seen.
type profile struct {
	shape  shape
	pivot  int                // the entry that was fixed
	sign   float64            // of its move
	lowest *trustregion.Point // if any was lower than the start
	flat   *trustregion.Point // the last that was level, if that was wide of the start and within levelReach
}

// walk follows the profile along a line, forwards or backwards.
func (e *examiner) walk(ctx context.Context, l line, sign float64) profile {
	d, pivot := e.heading(l, sign)
	if pivot < 0 {
		return profile{shape: blocked}
	}
	p := profile{shape: blocked, pivot: pivot, sign: d[pivot]}
	scale, first := e.Scale(pivot), e.resolution(pivot)
	stride, reach, beyond := e.effort(scale)
	var higher []float64 // the values of the last points, while they are higher than base
	base, last := &e.Point, &e.Point
	for t, before := first, 0.0; t > before && ctx.Err() == nil; t, before = min(t*stride, reach*beyond), t {
		at := e.NewPoint()
		simd.ScaleAdd(at.X, t-before, d, last.X)
		if !e.Reaches(at) || at.X[p.pivot] == last.X[p.pivot] {
			if t == first {
				p.shape = cutOff
			}
			break
		}
		noise, doubt := e.noise, 0.0
		if !e.precise { // samples can miss the rounding of terms that cancel, which grows with them
			noise *= 1 + t/scale
		}
		if math.Abs(at.Value-base.Value) > fallMargin*noise {
			at, noise, doubt = e.onFace(ctx, at, p.pivot, l.direction != nil, noise)
		}
		switch height := at.Value - base.Value; {
		case height < -fallMargin*(noise+e.slack) && !e.isNoLower(base.X, at.X):
			base, p.lowest, higher, reach = at, at, nil, max(reach, levelReach*t)
			p.shape = blocked
			if trustregion.IsHuge(at) {
				p.shape = level
				return p
			}
		case height <= riseMargin*noise && p.lowest == nil && e.isOnLowerPiece(at, d):
			p.lowest = at
			return p
		case height <= riseMargin*noise:
			higher = nil
			if t >= reach {
				p.shape = level
			}
			if t > wideShare*scale && before < reach {
				p.flat = at
			}
		case p.shape == level:
			return p
		case height <= doubt && p.flat != nil && e.isLarge():
			return p
		case height <= doubt:
			higher, p.shape = nil, unsure
		default:
			higher = append(higher, at.Value)
			if shape, plain := shapeOf(base.Value, higher, t <= first*stride*stride); plain || p.lowest != nil {
				p.shape = shape
				return p
			}
		}
		last = at
	}
	if len(higher) > 0 {
		p.shape = rises
	}
	return p
}

// heading returns the direction of a line, less what the bounds block, scaled so that its pivot moves by 1.
// The pivot is -1 if nothing can move.
func (e *examiner) heading(l line, sign float64) (d []float64, pivot int) {
	d = make([]float64, len(e.X))
	d[l.axis] = sign
	if l.direction != nil {
		simd.Affine(d, l.direction, sign, 0)
	}
	for i, x := range e.X {
		if e.Box.Blocks(i, x, -d[i]) {
			d[i] = 0
		}
	}
	pivot = e.pivotOf(d)
	if pivot >= 0 {
		simd.Affine(d, d, 1/math.Abs(d[pivot]), 0)
	}
	return d, pivot
}

// effort returns the factor between strides, how far a profile must not rise to be level, and how many times as far
// a fall is still looked for.
func (e *examiner) effort(scale float64) (stride, reach, beyond float64) {
	switch {
	case e.Costly:
		return 64, scale / 2, 1
	case e.isLarge(), e.Accuracy > 0: // a differential equation may take any time to solve at wild values
		return 8, scale / 2, 1
	case e.precise: // the scale may be a poor guess, and high precision can look much further
		return 8, levelReach * scale, 1 / tolerance
	}
	return 8, levelReach * scale, 1
}

// onFace minimises over all entries but the pivot, if they are free. It returns the point reached, the noise there
// if that is more than expected, and how much more the search might have gained.
func (e *examiner) onFace(ctx context.Context, at *trustregion.Point, pivot int, free bool, expected float64) (
	_ *trustregion.Point, noise, doubt float64,
) {
	face, steps := e.Face(at, pivot, e.isLarge()), faceSteps
	switch {
	case e.Costly:
		steps = 2
	case e.isLarge():
		steps /= 4
	}
	if free {
		face.LeastFall = expected
		face.SettleWithin(ctx, steps)
	}
	if e.Costly || math.Abs(face.Value-e.Value) <= fallMargin*expected {
		return &face.Point, expected, 0
	}
	if free {
		doubt = newtonReach * face.Promise()
	}
	return &face.Point, max(expected, face.Noise()), doubt
}

// isLarge reports whether a Hessian for each step on a face would take longer than the search has.
func (e *examiner) isLarge() bool { return e.Costly || len(e.X) > 16 }

// shapeOf reads the values above a base at strides that follow each other, which begin at the tolerance if atOnce.
// One rise alone may be rounding. Three are taken back to the distance 0, by Aitken's extrapolation.
func shapeOf(base float64, values []float64, atOnce bool) (_ shape, plain bool) {
	first := values[0] - base
	switch {
	case len(values) == 2 && values[1]-base > 2*first, len(values) == 3 && !atOnce:
		return rises, true
	case len(values) < 3:
		return rises, false
	}
	near, far := values[1]-values[0], values[2]-values[1]
	switch {
	case near <= riseMargin*number.Epsilon*math.Abs(values[0]):
		return jumps, true
	case far < 1.05*near: // a logarithm has 1, and the power 1/40 has this
		return funnel, true
	case near*near/(far-near) < first/2:
		return jumps, true
	}
	return rises, true
}

// isOnLowerPiece reports whether a fall that is too slight for float64 has ended on a piece that is level along d.
// Steps only ever approach such a piece, as they do that of max(0, 1 - x)^3.
func (e *examiner) isOnLowerPiece(at *trustregion.Point, d []float64) bool {
	if !e.Piecewise || !e.precise || simd.Dot(at.G, d) != 0 || simd.Dot(e.G, d) == 0 {
		return false
	}
	_, hi := e.Rise(e.X, at.X)
	return hi < 0
}

// isNoLower reports whether high precision shows a fall to be rounding.
func (e *examiner) isNoLower(from, to []float64) bool {
	if !e.precise {
		return false
	}
	lo, hi := e.Rise(from, to)
	return hi >= 0 && lo <= hi
}
