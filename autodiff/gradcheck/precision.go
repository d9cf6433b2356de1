package gradcheck

// Numbers from the user's code are as good as the arithmetic that made them and the digits that they were saved with.
// Both are read off the numbers themselves.

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/floats"

	"gdsh/internal/ir/number"
	"gdsh/internal/verify/probe"
)

const (
	singleEpsilon = 0x1p-23
	// Numbers count as having at least leastDigits, so that a 2 is not taken for a rounded 2.4.
	// From fullDigits on, they have lost nothing that matters in print.
	leastDigits, fullDigits = 3, 15
	// constantRounding is the error of a constant typed with ten digits.
	constantRounding = 5e-10
	// A gap up to unclearSlacks times what rounding explains is no proof of a slip.
	unclearSlacks = 3
)

// precision is what some numbers show of how they were rounded. Its zero value is that of float64.
type precision struct {
	digits, decimals int // the most that any has, significant and after the point; 0 digits if they are in full
	isSingle         bool
}

func precisionOf(values []float64) precision {
	var p precision
	values = slices.DeleteFunc(slices.Clone(values), func(x float64) bool { return x == 0 || number.NotFinite(x) })
	for _, x := range values {
		digits, exponent := decimalForm(x)
		p.digits, p.decimals = max(p.digits, digits), max(p.decimals, digits-1-exponent)
	}
	lacking := max(0, leastDigits-p.digits)
	p.digits, p.decimals = p.digits+lacking, p.decimals+lacking
	p.isSingle = !slices.ContainsFunc(values, func(x float64) bool {
		digits, _ := decimalForm(x)
		return probe.ToDigits(float64(float32(x)), digits) != x && float64(float32(x)) != x
	})
	if p.digits >= fullDigits {
		p.digits, p.decimals = 0, 0
	}
	return p
}

// decimalForm returns the digits of the shortest decimal of x, and the power of ten of the first.
func decimalForm(x float64) (digits, exponent int) {
	mantissa, power, _ := strings.Cut(strconv.FormatFloat(math.Abs(x), 'e', -1, 64), "e")
	exponent, _ = strconv.Atoi(power)
	return max(1, len(mantissa)-1), exponent
}

// rounding returns half a unit in the last place of x, whether it was printed to so many digits or so many decimals.
func (p precision) rounding(x float64) float64 {
	if p.digits == 0 {
		return 0
	}
	place := -p.decimals
	if x != 0 && number.IsFinite(x) {
		_, exponent := decimalForm(x)
		place = max(place, exponent+1-p.digits)
	}
	return math.Pow10(place) / 2
}

// precisionOfPoints returns that of the points at which claims were computed. Points that have
// fewer digits than the claims were not printed with them, but chosen, and so are exact.
func precisionOfPoints(points []float64, claims precision) precision {
	p := precisionOf(points)
	isShort := !slices.ContainsFunc(points, func(x float64) bool { d, _ := decimalForm(x); return d >= leastDigits })
	if isShort || claims.digits == 0 || p.digits < claims.digits && p.decimals < claims.decimals {
		return precision{}
	}
	return p
}

// precisionOfCode runs the code where no entry is round, so that few digits in its results are its own doing.
func (in *instance) precisionOfCode(pt *part, points [][]float64) precision {
	var values []float64
	for _, x := range points[:min(len(points), ordinaryPoints)] {
		x = floats.ScaleTo(make([]float64, len(x)), 1+math.Pi/1000, x)
		if in.admit(x) && in.isInside(x) {
			values = append(values, in.claimedAt(pt, finding{x: x})...)
		}
	}
	slices.Sort(values)
	p := precisionOf(values)
	if p.digits > 0 && len(slices.Compact(values)) < longestList { // constants, such as the slopes of abs
		return precision{}
	}
	return p
}

// slack returns for each entry how far numbers may be from the derivative by their precision, and by a rounded constant
// as well. noise is how much the derivative moves with the roundings of float64.
func (c *rough) slack(x, actual, claimed, noise []float64) (own, withConstant []float64) {
	size, condition := floats.Norm(actual, math.Inf(1)), floats.Norm(noise, math.Inf(1))/number.Epsilon
	if c.claim != nil {
		own = make([]float64, len(actual))
		return own, own
	}
	if c.in.tol > 0 {
		own = slices.Repeat([]float64{c.in.tol * size}, len(actual))
		return own, own
	}
	own = c.inputError(x, actual)
	for i := range own {
		own[i] += c.pt.precision.rounding(claimed[i])
		if c.pt.precision.isSingle {
			own[i] += singleEpsilon * (8*max(size, c.typical) + 2*condition)
		}
	}
	withConstant = slices.Clone(own)
	floats.AddConst(constantRounding*(size+condition), withConstant)
	return own, withConstant
}

// inputError returns how much the derivative may change as x moves within its rounding. With few entries
// that is the bound of first order. Many are moved in groups, with random signs, as rounding errors have.
func (c *rough) inputError(x, actual []float64) []float64 {
	const groups = 32
	total := make([]float64, len(actual))
	for group := 0; group < min(groups, len(x)) && c.pt.pointPrecision.digits > 0; group++ {
		moved := slices.Clone(x)
		for i := group; i < len(x); i += groups {
			moved[i] += c.pt.pointPrecision.rounding(x[i]) * float64(1-2*c.in.random.IntN(2))
		}
		for i, value := range c.truth.Run(moved) {
			if number.IsFinite(value) {
				total[i] += math.Abs(value - actual[i])
			}
		}
	}
	return total
}

// arithmeticText says how closely numbers agree with the derivative.
func (p *exercise) arithmeticText(parts []*part) string {
	text, digits, excess := "within rounding", fullDigits, 0.0
	for _, pt := range parts {
		for _, f := range pt.findings {
			excess = max(excess, f.excess)
			if f.isLoose && pt.precision.isSingle {
				text = "within the rounding of float32"
			}
			if f.isLoose && pt.precision.digits > 0 {
				digits = min(digits, pt.precision.digits)
			}
		}
	}
	switch {
	case p.tol > 0:
		return "within " + number.Text(p.tol) + " of its size"
	case digits < 8 || digits < fullDigits && text == "within rounding": // float32 prints with 8 or 9
		text = "to the " + strconv.Itoa(digits) + " digits given"
	}
	if excess > 0 {
		text += "\nremark: it is off by up to " + number.Rounded(excess, 2) +
			" of its size; a constant in it may be rounded"
	}
	return text
}
