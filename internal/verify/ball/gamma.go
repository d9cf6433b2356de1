package ball

import (
	"math/big"
	"sync/atomic"
)

// Both lgamma and polygamma reflect a negative argument, raise a small one by
// their recurrence, and then sum Stirling's series. On the positive numbers
// the error of that series is less than the first term left out.

// maxOrder is the highest order of polygamma that is computed.
const maxOrder = 1000

// knownBernoulli remembers the longest list of B2, B4, ... so far.
var knownBernoulli atomic.Pointer[[]*big.Rat]

// evenBernoulli returns B(2j), from the tangent numbers as computed by Brent and Harvey.
func evenBernoulli(j int64) *big.Rat {
	if known := knownBernoulli.Load(); known != nil && j <= int64(len(*known)) {
		return (*known)[j-1]
	}
	n := 2*j + 30
	tangent := make([]big.Int, n)
	for k := range n {
		tangent[k].MulRange(1, k)
	}
	list := make([]*big.Rat, n)
	for k := range n {
		for i := k; k > 0 && i < n; i++ {
			tangent[i].Mul(&tangent[i], big.NewInt(i-k+2))
			tangent[i].Add(&tangent[i], new(big.Int).Mul(&tangent[i-1], big.NewInt(i-k)))
		}
		power := new(big.Int).Lsh(big.NewInt(1), uint(2*k+2))
		power.Mul(power, new(big.Int).Sub(power, big.NewInt(1)))
		list[k] = new(big.Rat).SetFrac(new(big.Int).Mul(&tangent[k], big.NewInt((2*k+2)*(1-k%2*2))), power)
	}
	knownBernoulli.Store(&list)
	return list[j-1]
}

// stirling returns the sum over j >= 1 of B(2j) * (2j+k-1)!/((2j)! * (k+1)!) / x^(2j), for k >= -1.
func (p Precision) stirling(k int64, x Ball) Ball {
	inverseSquare := p.powInt(x, -2)
	weight := inverseSquare.Shift(-1)
	negligible := weight.upper().shift(-int(p))
	sum := Int(0)
	for j := int64(1); weight.IsReal(); j++ {
		term := p.Mul(p.Rat(evenBernoulli(j)), weight)
		if term.IsReal() && (term.upper().less(negligible) || j > int64(p)/2) {
			return sum.widen(term.upper())
		}
		sum = p.Add(sum, term)
		weight = p.Div(p.Mul(p.Mul(weight, inverseSquare), Int((2*j+k)*(2*j+k+1))), Int((2*j+1)*(2*j+2)))
	}
	return Unknown()
}

// stepsToStirling returns by how much a positive x must grow for the series of order k to reach the precision.
func (p Precision) stepsToStirling(k int64, x Ball) int64 {
	return int64(max(float64(p)/3+float64(k)-x.Float64(), 0))
}

// atPole returns the result for an x that is not known to be clear of 0, -1, -2, ...
func atPole(x Ball) Ball { return outsideIf(x.isWhole()) }

func factorial(k int64) Ball { return bigInt(new(big.Int).MulRange(1, k)) }

func (p Precision) lgamma(x Ball) Ball {
	switch {
	case x.isWhole() && x.IsPositive() && x.size.under(7):
		return p.log(p.gamma(x))
	case x.IsPositive():
		return p.positiveLgamma(x)
	case !x.IsNegative() || !p.fraction(x).IsNonZero():
		return atPole(x)
	}
	sine := p.sin(p.Mul(p.Pi(), p.fraction(x))).Abs()
	return p.Sub(p.log(p.Div(p.Pi(), sine)), p.positiveLgamma(p.Sub(Int(1), x)))
}

func (p Precision) positiveLgamma(x Ball) Ball {
	product := Int(1)
	for range p.stepsToStirling(0, x) {
		product, x = p.Mul(product, x), p.Add(x, Int(1))
	}
	y := p.Sub(p.Mul(p.Sub(x, Float(0.5)), p.log(x)), x)
	y = p.Add(y, p.Mul(x, p.stirling(-1, x)))
	return p.Add(y, p.log(p.Div(p.sqrt(p.Pi().Shift(1)), product)))
}

func (p Precision) gamma(x Ball) Ball {
	if x.isWhole() && x.IsPositive() && x.size.under(10) {
		return factorial(int64(x.Float64()) - 1)
	}
	size := p.exp(p.lgamma(x))
	if !x.IsNegative() || !size.IsReal() {
		return size
	}
	below := p.floor(x)
	switch {
	case !below.IsExact():
		return Unknown()
	case below.Shift(-1).isWhole():
		return size
	}
	return size.Neg()
}

func (p Precision) polygamma(order, x Ball) Ball {
	switch {
	case !order.isWhole() || order.IsNegative():
		return outsideIf(order.IsExact())
	case order.Float64() > maxOrder:
		return Unknown()
	}
	k := int64(order.Float64())
	switch {
	case x.IsPositive():
		return p.positivePolygamma(k, x)
	case !x.IsNegative() || !p.fraction(x).IsNonZero():
		return atPole(x)
	}
	// The periodic part of the reflection is written in terms of the two neighbouring poles.
	below := p.floor(x)
	fromBelow, toAbove := p.Sub(x, below), p.Sub(p.Add(below, Int(1)), x)
	rest := p.Sub(p.positivePolygamma(k, p.Sub(Int(1), x)), p.positivePolygamma(k, toAbove))
	return p.Add(p.positivePolygamma(k, fromBelow), p.Mul(Int(1-k%2*2), rest))
}

func (p Precision) positivePolygamma(k int64, x Ball) Ball {
	if !x.IsPositive() {
		return Unknown()
	}
	skipped := Int(0)
	for range p.stepsToStirling(k, x) {
		skipped, x = p.Add(skipped, p.powInt(x, -k-1)), p.Add(x, Int(1))
	}
	series := p.Add(p.Div(Float(0.5), x), p.Mul(Int(k+1), p.stirling(k, x)))
	if k == 0 {
		return p.Sub(p.log(x), p.Add(series, skipped))
	}
	sum := p.Add(p.Mul(p.powInt(x, -k), p.Add(p.Div(Int(1), Int(k)), series)), skipped)
	return p.Mul(p.Mul(Int(k%2*2-1), factorial(k)), sum)
}
