package diagnose

import (
	"context"
	"math"

	"gdsh/internal/solve/trustregion"
)

// read returns what one side of a line says of the point.
func (e *examiner) read(ctx context.Context, l line, p, opposite profile) Verdict {
	switch {
	case p.lowest != nil:
		return Stuck
	case p.shape == funnel && (opposite.shape == funnel || opposite.shape == cutOff):
		return Pole
	case p.shape == cutOff && !e.isOnBound(p.pivot) && (l.direction == nil || opposite.shape != cutOff):
		return Edge
	case p.shape == jumps && l.direction == nil && p.sign*e.G[p.pivot] < 0 && e.X[p.pivot] != e.nearestJump(p.pivot):
		return Jump
	case p.shape == unsure && e.Piecewise: // a smooth face is only short of a flat minimum
		return Stuck
	case p.flat == nil:
		return Minimum
	}
	x, start := p.sign*e.X[p.pivot], p.sign*e.Start[p.pivot]
	outward := p.shape == level && x > 0
	home := max(1, math.Abs(start))
	if outward && e.Accuracy == 0 { // the search may have begun out here, and the way back is cheap to look at
		home = 1
	}
	switch hidden := e.isLevelByRounding(l, p.flat); {
	case hidden && outward && (x > start || opposite.shape == rises):
		return Limit
	case hidden:
		return Plateau
	case x > 0 && (outward || !e.precise) && e.isTail(ctx, p.pivot, l.direction != nil, home):
		return Limit
	}
	return Minimum
}

// isLevelByRounding reports whether the function only seems to be the same at another point.
func (e *examiner) isLevelByRounding(l line, there *trustregion.Point) bool {
	if e.Saturation != nil {
		if here := e.Saturation(e.X); here > 0 && !(math.Abs(e.Saturation(there.X)-here) <= testShare*here) {
			return true
		}
	}
	if !e.precise {
		return false
	}
	_, hi := e.Rise(e.X, there.X)
	if l.direction != nil { // the other entries may have moved too
		hi += riseMargin * e.slack
	}
	return hi < 0
}

// isTail reports whether an entry that has grown far beyond a home size, and no longer matters, did matter on the way:
// its profile rises as it shrinks again. That of a valley of equal minima, as for (x*y - 1e12)^2, stays level.
// A piece that is level in truth ends in a rise too, but one of which the derivative before it gives no hint.
func (e *examiner) isTail(ctx context.Context, pivot int, free bool, home float64) bool {
	if math.Abs(e.X[pivot]) < farOut*home {
		return false
	}
	for at := &e.Point; math.Abs(at.X[pivot]) > home && ctx.Err() == nil; {
		next := e.NewPoint()
		copy(next.X, at.X)
		next.X[pivot] /= 4
		if !e.Reaches(next) || next.X[pivot] == at.X[pivot] {
			return false
		}
		next, noise, doubt := e.onFace(ctx, next, pivot, free, e.noise)
		if rise := next.Value - e.Value; rise > max(riseMargin*noise, doubt) {
			return !e.Piecewise || -at.G[pivot]*at.X[pivot] > rise/riseMargin
		}
		at = next
	}
	return false
}
