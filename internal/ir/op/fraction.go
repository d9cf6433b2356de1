package op

// The incomplete beta function is the continued fraction of DiDonato and Morris (1992), summed by Steed's method. The
// factor before it is a ratio of Poisson terms (Loader, 2000), so that large shapes cost few digits. Its derivatives
// by the shapes come from differentiating term by term (Boik and Robison-Cox, 1998).
// The incomplete gamma function is its limit as the second shape grows.

import "math"

const (
	// endless is a second shape with which the beta function is the gamma function, to rounding.
	endless = 0x1p200
	// mostTerms bounds the work for one number. It is enough for shapes up to 1e12.
	mostTerms = 1 << 17
)

func gammaIncBy(name string, shapes ...int) Traits {
	value := func(a, x float64) float64 {
		switch {
		case !isShape(a) || !(x >= 0):
			return math.NaN()
		case x == 0 || x > endless:
			return 0
		}
		return gammaTail(seeded(a, 0, shapes), x).last(shapes)
	}
	return Traits{Name: name, binary: value, byShapes: shapes, Smoothness: Smooth, Cost: slow}
}

func betaIncBy(name string, shapes ...int) Traits {
	value := func(a, b, x float64) float64 {
		switch {
		case !isShape(a) || !isShape(b) || !isFraction(x):
			return math.NaN()
		case x == 0 || x == 1:
			return 0
		}
		return betaTail(seeded(a, 0, shapes), seeded(b, 1, shapes), x).last(shapes)
	}
	return Traits{Name: name, ternary: value, byShapes: shapes, Smoothness: Smooth, Cost: slow}
}

func gammaTail(a jet, x float64) jet {
	return quickerTail(a, jet{v: endless}, x/endless, 1, logPoisson(a, jet{v: x}, jet{v: x}.sub(a)).exp())
}

func betaTail(a, b jet, x float64) jet { return quickerTail(a, b, x, 1-x, betaFactor(a, b, x)) }

// betaFactor returns x^a*(1 - x)^b*(a + b)!/(a!*b!).
func betaFactor(a, b jet, x float64) jet {
	n, excess := a.add(b), b.times(x).sub(a.times(1-x))
	shares := logPoisson(a, n.times(x), excess).add(logPoisson(b, n.times(1-x), excess.times(-1)))
	return shares.sub(logPoisson(n, n, jet{})).exp()
}

// lowerTail returns the probability below x, from a tail that is negative if it is the upper one.
func lowerTail(signed float64) float64 { return min(max(signed+Truth(math.Signbit(signed)), 0), 1) }

// quickerTail returns betainc(a, b, x), or 1 less than that, given y = 1 - x and the factor.
func quickerTail(a, b jet, x, y float64, factor jet) jet {
	n := a.add(b)
	if x*(n.v+2) > a.v+1 { // the other tail converges faster
		a, b, x, y, factor = b, a, y, x, factor.times(-1)
	}
	if factor.v == 0 {
		return jet{v: factor.v}
	}
	gap, u := a.times(y).sub(b.times(x)).plus(1), a.plus(1).inverse()
	fraction, reciprocal, ratio, weight := u.mul(gap), u, jet{}, jet{v: 1}
	for m := 1.0; m < mostTerms; m++ {
		v := b.plus(-m).mul(reciprocal).times(m * x)
		above := u.mul(n.plus(m - 1)).times(x).mul(v)
		reciprocal = a.plus(2*m + 1).inverse()
		u = a.plus(m).mul(reciprocal)
		ratio = u.mul(gap.plus(m * (1 + y))).add(v).plus(m).add(above.mul(ratio)).inverse()
		change := above.mul(ratio).mul(weight)
		fraction, weight = fraction.add(change), change.mul(ratio).times(-1)
		if change.isNegligibleBeside(fraction) {
			return factor.mul(b.mul(n.mul(fraction).inverse()))
		}
	}
	return jet{}.times(math.NaN())
}

// logPoisson returns log(x^a*exp(-x)/a!), by Stirling's series at a shifted a. excess is x - a before x was rounded.
func logPoisson(a, x, excess jet) jet {
	const shift = 10
	z := a.plus(shift)
	inverse := z.inverse()
	rising, series, square := jet{v: 1}, jet{}, inverse.mul(inverse)
	for k := 1.0; k < shift; k++ {
		rising = rising.mul(a.plus(k).mul(inverse))
	}
	for n := 16; n > 0; n -= 2 {
		series = series.mul(square).plus(evenBernoulli[n/2-1] / float64(n*(n-1)))
	}
	logRatio := x.mul(inverse).log()
	excess = excess.plus(-shift)
	if gap := excess.mul(inverse); math.Abs(gap.v) < 0.5 {
		logRatio = gap.plus(1).log()
		logRatio.v = math.Log1p(gap.v)
	}
	rest := rising.mul(rising).mul(inverse).times(0.5 / math.Pi).log().times(0.5).sub(series.mul(inverse))
	return a.mul(logRatio).sub(excess).add(rest)
}

var evenBernoulli = [...]float64{
	1.0 / 6, -1.0 / 30, 1.0 / 42, -1.0 / 30, 5.0 / 66, -691.0 / 2730, 7.0 / 6, -3617.0 / 510,
}

// A jet is a value with its derivatives along two directions, and along both: a hyper-dual number.
type jet struct{ v, d, e, de float64 }

// seeded returns the shape at a place, for the derivative by the shapes at one or two places.
func seeded(shape float64, place int, by []int) jet {
	return jet{v: shape, d: Truth(by[0] == place), e: Truth(len(by) > 1 && by[1] == place)}
}

// last returns that derivative.
func (x jet) last(by []int) float64 {
	if len(by) > 1 {
		return x.de
	}
	return x.d
}

func (x jet) add(y jet) jet       { return jet{x.v + y.v, x.d + y.d, x.e + y.e, x.de + y.de} }
func (x jet) sub(y jet) jet       { return jet{x.v - y.v, x.d - y.d, x.e - y.e, x.de - y.de} }
func (x jet) plus(c float64) jet  { return jet{x.v + c, x.d, x.e, x.de} }
func (x jet) times(c float64) jet { return jet{c * x.v, c * x.d, c * x.e, c * x.de} }

func (x jet) mul(y jet) jet {
	return jet{x.v * y.v, x.v*y.d + x.d*y.v, x.v*y.e + x.e*y.v, x.v*y.de + x.de*y.v + (x.d*y.e + x.e*y.d)}
}

func (x jet) inverse() jet {
	r := 1 / x.v
	d, e := x.d*r, x.e*r
	return jet{r, -d * r, -e * r, (2*d*e - x.de*r) * r}
}

func (x jet) exp() jet { return jet{1, x.d, x.e, x.de + x.d*x.e}.times(math.Exp(x.v)) }

func (x jet) log() jet {
	d, e := x.d/x.v, x.e/x.v
	return jet{log(x.v), d, e, x.de/x.v - d*e}
}

func (x jet) isNegligibleBeside(y jet) bool {
	const tolerance = 0x1p-50
	return math.Abs(x.v) <= tolerance*math.Abs(y.v) && math.Abs(x.d) <= tolerance*math.Abs(y.d) &&
		math.Abs(x.de) <= tolerance*math.Abs(y.de)
}
