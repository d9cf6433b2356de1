// Package inference turns the shape of a deviance around its minimum into standard errors and intervals.
package inference

// Profile intervals (Bates and Watts, 1988, chapter 6). The interval of a quantity holds the values at which the model
// can be fitted without the deviance rising by more than a critical amount. The root of that rise is nearly linear in
// the quantity, so a few steps of the secant method find each end.
//
// The quantity is held by a stiff restraint, not by a constraint. Wherever the restrained fit ends, it is the best one
// for the value that the quantity has there, so every point lies exactly on the profile, for any formula. A quantity
// that cannot follow its restraint has met a bound, or the end of its range.

import (
	"cmp"
	"context"
	"math"
	"slices"
)

const (
	give          = 0.01 // of the scale of the profile: the miss at which a restraint costs 1
	growth        = 4    // the most that one step multiplies the distance from the estimate by
	resolution    = 1e-4 // of the critical value: how near a point must be for the secant to give the end
	far           = 1e3  // standard errors, past which a level profile is taken to stay level
	endless       = 1e12 // standard errors, past which an end is taken to be infinite
	ridgeProbes   = 3    // each of which halves what is left of a step
	maxAttempts   = 60
	maxApproaches = 4 // in a row to a point outside the interval, after which it is doubted
)

// Refit moves x to the minimum of the deviance plus ((quantity - target)/tolerance)². It returns the quantity there,
// and how far the deviance has risen above its minimum, which is NaN if there is no such fit.
type Refit func(ctx context.Context, x []float64, target, tolerance float64) (quantity, rise float64)

// Profile is a quantity that depends on the parameters of a fit.
type Profile struct {
	At            []float64 // the best fit
	Value, StdErr float64   // of the quantity there
	Refit         Refit
	// IsUnlimited says that the quantity can take any value but for bounds, which the caller applies to the ends.
	IsUnlimited bool
}

// point is a place on a profile.
type point struct {
	x        []float64
	quantity float64
	root     float64 // of the rise
}

// End returns where the root of the rise reaches the critical value, on the side of the given sign.
// The standard error must be finite and above 0.
func (p Profile) End(ctx context.Context, sign, critical float64) float64 {
	inside, reach := point{x: p.At, quantity: p.Value}, critical*p.StdErr
	distance := func(of point) float64 { return sign * (of.quantity - p.Value) }
	hasLevelled := false
	for range maxAttempts {
		target, tolerance := p.Value+sign*reach, give*max(p.StdErr, distance(inside)/critical)
		var next point
		// Many models break down at 0, and recover beyond it in a region that is not connected to the estimate.
		if target*inside.quantity < 0 && math.Abs(inside.quantity) > tolerance {
			next = p.advance(ctx, inside, 0, tolerance, critical)
		}
		if next.root < critical {
			next = p.advance(ctx, inside, target, tolerance, critical)
		}
		if next.root >= critical*(1-resolution) {
			next = p.between(ctx, inside, next, critical)
		}
		gained := distance(next) - distance(inside)
		switch {
		case next.root >= critical:
			return next.quantity
		case distance(next) > far*p.StdErr && next.root-inside.root < resolution, distance(next) > endless*p.StdErr:
			return math.Inf(int(sign))
		case gained <= resolution*tolerance && math.Abs(next.quantity) < tolerance && sign*next.quantity <= 0:
			return 0
		case gained <= resolution*tolerance && hasLevelled && p.IsUnlimited: // overflow stops it, as in (c/x)^h
			return math.Inf(int(sign))
		case gained <= resolution*tolerance:
			return next.quantity
		}
		reach *= growth
		hasLevelled = hasLevelled || gained > distance(inside) && math.Abs(next.root-inside.root) < resolution
		if next.root > inside.root && math.Abs(next.quantity-target) < gained/2 {
			// Aim a little past the secant's end, so as to get a bracket.
			reach = min(reach, distance(next)+1.2*gained*(critical-next.root)/(next.root-inside.root)+tolerance)
		}
		inside = next
	}
	return math.Inf(int(sign))
}

// advance is visit, unless the target fits as well as the estimate. The step may then have crossed a ridge into another
// region, so it returns the first point on the way that is outside the interval, if there is one.
func (p Profile) advance(ctx context.Context, from point, target, tolerance, critical float64) point {
	reached := p.visit(ctx, from, target, tolerance)
	if reached.root > 0 {
		return reached
	}
	for range ridgeProbes {
		from = p.visit(ctx, from, (from.quantity+target)/2, tolerance)
		if from.root >= critical {
			return from
		}
	}
	return reached
}

// visit refits from a known point. Where that fails, the target counts as outside the interval.
func (p Profile) visit(ctx context.Context, from point, target, tolerance float64) point {
	x := slices.Clone(from.x)
	quantity, rise := p.Refit(ctx, x, target, tolerance)
	if math.IsNaN(quantity + rise) {
		return point{x, target, math.Inf(1)}
	}
	return point{x, quantity, math.Sqrt(max(rise, 0))}
}

// between finds the end between two points by the secant method, and bisects where that makes poor progress.
// A refit from afar may have lost its way, so an outside point that the others close in on is visited again. If it then
// proves to be inside, that is returned instead.
func (p Profile) between(ctx context.Context, inside, outside point, critical float64) point {
	approaches := 0
	before, last, widths := inside, outside, [2]float64{math.Inf(1), math.Inf(1)}
	for range maxAttempts {
		scale := (last.quantity - before.quantity) / (last.root - before.root)
		end, width := last.quantity+scale*(critical-last.root), outside.quantity-inside.quantity
		if math.Abs(last.root-critical) <= resolution*critical || ctx.Err() != nil {
			return point{quantity: end, root: critical}
		}
		share, stalled := (end-inside.quantity)/width, math.Abs(last.root-critical) > widths[0]/2
		if !(0 < share && share < 1) || stalled {
			end, scale = inside.quantity+width/2, width/critical
		}
		// The profile pulls the quantity off its target, by an amount that is known.
		next := p.visit(ctx, inside, end+give*give*critical*scale, give*math.Abs(scale))
		if cmp.Compare(next.quantity, inside.quantity) != cmp.Compare(outside.quantity, next.quantity) {
			break // the profile jumps here
		}
		before, last, widths = last, next, [2]float64{widths[1], math.Abs(last.root - critical)}
		if next.root < critical {
			inside, approaches = next, approaches+1
		} else {
			outside, approaches = next, 0
		}
		if approaches != maxApproaches {
			continue
		}
		again := p.visit(ctx, inside, outside.quantity, give*math.Abs(scale))
		if again.root < critical*(1-give) && math.Abs(again.quantity-outside.quantity) < give*math.Abs(width) {
			return again
		}
	}
	return point{quantity: outside.quantity, root: critical}
}

// IsSymmetric reports whether the ends of an interval lie within 1% of where the standard error puts them. Rise gives
// the deviance at multiples of the step to such an end, where it should have risen by the square of the critical value.
// It may be an estimate from a sample of the rows, whose error in the linear term does no harm.
func IsSymmetric(rise func(multiple float64) float64, critical float64) bool {
	ahead, behind := rise(1), rise(-1)
	quadratic, cubic := (ahead+behind)/2, (ahead-behind-2*(rise(0.5)-rise(-0.5)))*2/3
	agreement := quadratic / (critical * critical)
	return 0.5 < agreement && agreement < 2 && math.Abs(cubic)/(2*quadratic) < SymmetricShare
}

// SymmetricShare is the share of its half-width by which an end of an interval may be off and count as symmetric.
const SymmetricShare = 0.01
