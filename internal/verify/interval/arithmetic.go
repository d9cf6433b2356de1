package interval

import "math"

// Neg returns -x.
func (x Interval) Neg() Interval { return Interval{0 - x.Hi, 0 - x.Lo} }

// Add returns x + y.
func (x Interval) Add(y Interval) Interval {
	return Interval{addDown(x.Lo, y.Lo), addUp(x.Hi, y.Hi)}
}

// Sub returns x - y.
func (x Interval) Sub(y Interval) Interval {
	return Interval{addDown(x.Lo, -y.Hi), addUp(x.Hi, -y.Lo)}
}

// Mul returns x * y.
func (x Interval) Mul(y Interval) Interval {
	switch {
	case x.IsEmpty() || y.IsEmpty():
		return Empty()
	case x.Lo >= 0:
		return x.scale(y)
	case x.Hi <= 0:
		return x.Neg().scale(y.Neg())
	case y.Lo >= 0:
		return y.scale(x)
	case y.Hi <= 0:
		return y.Neg().scale(x.Neg())
	}
	return Interval{min(mulDown(x.Lo, y.Hi), mulDown(x.Hi, y.Lo)), max(mulUp(x.Lo, y.Lo), mulUp(x.Hi, y.Hi))}
}

// scale returns x * y for x >= 0.
func (x Interval) scale(y Interval) Interval {
	forLo, forHi := x.Lo, x.Hi
	if y.Lo < 0 {
		forLo = x.Hi
	}
	if y.Hi < 0 {
		forHi = x.Lo
	}
	return Interval{mulDown(forLo, y.Lo), mulUp(forHi, y.Hi)}
}

// Div returns x / y for the members of y other than 0.
func (x Interval) Div(y Interval) Interval {
	switch {
	case x.IsEmpty() || y.IsEmpty() || y.isZero():
		return Empty()
	case x.isZero():
		return x
	case y.Hi <= 0:
		x, y = x.Neg(), y.Neg()
	case y.Lo < 0:
		return Entire()
	}
	forLo, forHi := y.Hi, y.Lo
	if x.Lo < 0 {
		forLo = y.Lo
	}
	if x.Hi < 0 {
		forHi = y.Hi
	}
	return Interval{divDown(x.Lo, forLo), divUp(x.Hi, forHi)}
}

// Abs returns the absolute values of x.
func (x Interval) Abs() Interval { return Interval{x.Mig(), x.Mag()} }

// Square returns x^2.
func (x Interval) Square() Interval {
	size := x.Abs()
	return Interval{mulDown(size.Lo, size.Lo), mulUp(size.Hi, size.Hi)}
}

// Sqrt returns the roots of the members of x that have one.
func (x Interval) Sqrt() Interval {
	if !(x.Hi >= 0) {
		return Empty()
	}
	return Interval{sqrtAt(max(x.Lo, 0)).Lo, sqrtAt(x.Hi).Hi}
}

// powInt returns x^k, leaving out 0 if k is negative.
func (x Interval) powInt(k int) Interval {
	switch {
	case x.IsEmpty():
		return x
	case k == 0:
		return Point(1)
	case k == 2:
		return x.Square()
	case k < 0 && k%2 == 0:
		return Point(1).Div(x.Abs()).powInt(-k)
	case k < 0:
		return Point(1).Div(x).powInt(-k)
	case k%2 == 0:
		x = x.Abs()
	}
	return Interval{oddPowerDown(x.Lo, k), 0 - oddPowerDown(-x.Hi, k)}
}

// oddPowerDown returns a lower bound on sign(a)*|a|^k, for k > 0.
func oddPowerDown(a float64, k int) float64 {
	power := a
	for k--; k > 0; k >>= 1 {
		if k&1 == 1 {
			power = mulDown(power, math.Abs(a))
		}
		if k > 1 {
			a = mulDown(a, math.Abs(a))
		}
	}
	return power
}

// maxWholePower is the largest exponent that is applied by repeated multiplication.
const maxWholePower = 1 << 30

func pow(x, y Interval) Range {
	if k := y.Lo; y.IsPoint() && math.Abs(k) <= maxWholePower {
		switch {
		case k == math.Trunc(k):
			return graded(x.powInt(int(k)), k >= 0 || !x.Contains(0), Partial)
		case 2*k == math.Trunc(2*k):
			return Range{x.Sqrt().powInt(int(2 * k)), powerGrade(x, y)}
		}
	}
	values := nonNegativePower(x.Intersect(Interval{0, inf}), y)
	if x.Lo < 0 && y.hasWhole() {
		sizes := nonNegativePower(Interval{max(-x.Hi, 0), -x.Lo}, Interval{math.Ceil(y.Lo), math.Floor(y.Hi)})
		values = values.Hull(sizes).Hull(sizes.Neg())
	}
	return Range{values, powerGrade(x, y)}
}

func nonNegativePower(x, y Interval) Interval {
	if x.IsEmpty() {
		return x
	}
	if x.Hi > 0 {
		return exp(y.Mul(log(x).Interval)).Interval
	}
	values := Empty()
	if y.Hi > 0 {
		values = Point(0)
	}
	if y.Contains(0) {
		values = values.Hull(Point(1))
	}
	return values
}

// powerGrade grades x^y for an exponent that need not be whole.
func powerGrade(x, y Interval) Grade {
	switch {
	case x.Lo > 0:
		return Smooth
	case x.Lo == 0 && y.Lo > 0:
		return Continuous
	case x.Lo == 0 && y.Lo == 0:
		return Defined
	}
	return Partial
}
