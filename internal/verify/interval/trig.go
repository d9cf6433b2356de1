package interval

import "math"

func halfPi() Interval { return Interval{Pi().Lo / 2, Pi().Hi / 2} }

// turns returns x/(2π) - phase, which is whole where x is phase turns past a full circle.
func turns(x Interval, phase float64) Interval {
	perRadian := Interval{0x1.45f306dc9c882p-3, 0x1.45f306dc9c883p-3}
	return perRadian.scale(x).Sub(Interval{phase, phase})
}

// waveAt encloses math.Sin or math.Cos at x, whose argument reduction leaves an absolute error.
func waveAt(f func(float64) float64, x float64) Interval {
	switch size := math.Abs(x); {
	case size == 0:
		return Point(f(0))
	case size < 1<<28:
		return approximately(f(x), relativeError, size*0x1p-94+underflowError)
	}
	return approximately(f(x), relativeError, relativeError)
}

func sin(x Interval) Range { return smooth(wave(math.Sin, x, 0.25)) }
func cos(x Interval) Range { return smooth(wave(math.Cos, x, 0)) }

// wave encloses a sinusoid that peaks at the given fraction of a turn.
func wave(f func(float64) float64, x Interval, peak float64) Interval {
	unit := Interval{-1, 1}
	if x.IsPoint() {
		return waveAt(f, x.Lo).Intersect(unit)
	}
	sincePeak := turns(x, peak)
	hasPeak, hasTrough := sincePeak.hasWhole(), sincePeak.Sub(Point(0.5)).hasWhole()
	if hasPeak && hasTrough {
		return unit
	}
	y := waveAt(f, x.Lo).Hull(waveAt(f, x.Hi))
	if hasPeak {
		y.Hi = 1
	}
	if hasTrough {
		y.Lo = -1
	}
	return y.Intersect(unit)
}

func tan(x Interval) Range {
	if cos(x).Contains(0) {
		return Range{Entire(), Partial}
	}
	at := func(v float64) Interval { return waveAt(math.Sin, v).Div(waveAt(math.Cos, v)) }
	return smooth(Interval{at(x.Lo).Lo, at(x.Hi).Hi})
}

// atan2 is 0 at the origin and π on the negative x axis, where it jumps.
func atan2(y, x Interval) Range {
	switch {
	case x.Lo > 0:
		return atan(y.Div(x))
	case y.Lo > 0:
		return smooth(upperAngle(y, x))
	case y.Hi < 0:
		return smooth(upperAngle(y.Neg(), x).Neg())
	case y.Lo == 0 && x.Hi < 0:
		return Range{upperAngle(y, x), Continuous}
	}
	limit := Pi().Hi
	if x.Lo == 0 {
		limit = halfPi().Hi
	}
	if y.Lo == 0 {
		return Range{Interval{0, limit}, Defined}
	}
	return Range{Interval{-limit, limit}, Defined}
}

// upperAngle encloses atan2 over a box of the upper half plane that avoids the origin.
func upperAngle(y, x Interval) Interval {
	if x.Hi < 0 {
		return Pi().Add(atan(y.Div(x)).Interval)
	}
	return halfPi().Sub(atan(x.Div(y)).Interval).atLeast(0)
}
