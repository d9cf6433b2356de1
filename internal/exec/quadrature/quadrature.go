// Package quadrature computes definite integrals of functions of one number.
//
// Adaptive rules miss what falls between their first points. But in a formula a narrow feature has a cause: some
// part of it passes through zero there. So the range is first cut at all such landmarks, and each piece in
// half, which leaves whatever is narrow or singular at the one outer end of a half. An infinite end is brought to 0
// by x = a + s/u. Each half is then sampled at all scales of distance from its end, and covered with panels that
// shrink geometrically for as far as it is rough. Panels are bisected under the 21-point Gauss-Kronrod rule, and the
// series toward a singularity that float64 cannot reach is summed by Wynn's epsilon algorithm, both as in QUADPACK
// (Piessens, de Doncker-Kapenga, Überhuber and Kahaner, 1983).
//
// No rule can see that its integrand has overflowed inside, as x/(1 + x^2) does from 1e154 on. So the samples are held
// against intervals, and a half in which float64 has spoilt one is integrated in higher precision.
package quadrature

import (
	"context"
	"errors"
	"fmt"
	"math"

	"gdsh/internal/base/budget"
	"gdsh/internal/ir/number"
)

// An Integrand is a function and what shows where it may change quickly.
type Integrand struct {
	Value func(x float64) float64
	Cost  int // of Value, in operations

	// Landmarks gives the values at x of step functions, such as the sign of a sum, that change where the integrand
	// may have a peak, a kink, a jump or a pole. The next call may reuse their memory. It may be nil.
	Landmarks func(x float64) []float64

	// Error bounds how far a result of Value is off, and Precise returns a better one, slowly. Both may be nil.
	Error, Precise func(x, value float64) float64
}

const (
	// Tolerance is the relative error of a result. If its parts cancel, it is that of a thousandth of their sizes.
	Tolerance = 1e-10
	// maxWork is the budget of one integral. No value counts for less than leastCost of it.
	maxWork   = 1 << 33
	leastCost = 1 << 10
	// A bound on an error, and a precise value, cost about so many plain ones.
	errorCost, preciseCost = 1 << 2, 1 << 7

	epsilon   = 0x1p-52
	underflow = 0x1p-1022       // below which float64 loses its digits, so that x/2 may be 0
	aim       = Tolerance / 100 // of each half, so that their errors may add up
)

var errDiverges = errors.New("the integral diverges, or converges too slowly to compute")

// An estimate is an integral, that of the absolute value, and a likely bound on its error.
type estimate struct{ value, size, err float64 }

func (e estimate) plus(f estimate) estimate {
	return estimate{e.value + f.value, e.size + f.size, e.err + f.err}
}

func (e estimate) isAccurate() bool {
	return e.err <= Tolerance*max(math.Abs(e.value), e.size/1000) && e.size <= math.MaxFloat64
}

// cancels reports whether e is short of accuracy only because its parts cancel.
func (e estimate) cancels() bool {
	return !e.isAccurate() && estimate{e.size, e.size, e.err}.isAccurate()
}

type integration struct {
	Integrand
	budget    *budget.Budget
	aim       float64 // the relative error to which panels are refined
	undefined float64 // a point at which the integrand is, or NaN
}

// Integrate returns the integral of f from low to high, which may be infinite or reversed, or why it could not.
func Integrate(ctx context.Context, f Integrand, low, high float64) (float64, error) {
	switch {
	case low == high:
		return 0, nil
	case low > high:
		value, err := Integrate(ctx, f, high, low)
		return -value, err
	case math.IsNaN(low) || math.IsNaN(high):
		return math.NaN(), nil
	}
	in := &integration{f, budget.New(ctx, maxWork), aim / 10, math.NaN()}
	halves := in.halves(in.cuts(low, high))
	scale := survey(halves)
	in.undefined = math.NaN() // it may be at an end
	total := integrate(halves, scale)
	if total.cancels() {
		in.aim /= 10
		if finer := integrate(halves, scale); finer.err < total.err {
			total = finer
		}
	}
	if err := in.failure(total); err != nil {
		return math.NaN(), err
	}
	// An outer integral would chase what rounding has left.
	if math.Abs(total.value) < max(total.err, 4*epsilon*total.size) {
		return 0, nil
	}
	return total.value, nil
}

// survey samples the halves, with care where they need it, and returns about the size of their integral.
func survey(halves []*half) (scale float64) {
	for _, h := range halves {
		h.survey()
	}
	for isSettled := false; !isSettled; { // a spoilt half may have made others look negligible
		scale, isSettled = 0, true
		for _, h := range halves {
			scale = max(scale, h.mass)
		}
		for _, h := range halves {
			if !h.isCareful && h.isSpoilt(scale) {
				h.isCareful, isSettled = true, false
				h.survey()
			}
		}
	}
	return scale
}

func integrate(halves []*half, scale float64) (total estimate) {
	for _, h := range halves {
		total = total.plus(h.integrate(scale))
	}
	return total
}

func (in *integration) failure(total estimate) error {
	switch err := in.budget.Err(); {
	case err != nil && !errors.Is(err, budget.ErrExhausted):
		return err
	case err == nil && total.isAccurate():
		return nil
	case total.cancels():
		return fmt.Errorf("the parts of the integral cancel to %.3g ± %.1g, and no more digits can be had",
			total.value, total.err)
	case math.IsNaN(total.value) && !math.IsNaN(in.undefined):
		return fmt.Errorf("the integrand is undefined at %.6g", in.undefined)
	}
	return errDiverges
}

func (in *integration) spend(values int) bool {
	return in.budget.Spend(values * max(in.Cost, leastCost))
}

// at returns the integrand at x. A careful value is right to a tenth of the aim.
func (in *integration) at(x float64, careful bool) float64 {
	if !in.spend(1) {
		return math.NaN()
	}
	y := in.Value(x)
	if math.IsInf(x, 0) {
		return y
	}
	if number.NotFinite(y) || careful {
		y = in.within(aim/10*math.Abs(y), x, y)
	}
	if math.IsNaN(y) {
		in.undefined = x
	}
	return y
}

// within returns y if intervals show that it is within slack of the integrand at x, and otherwise the precise value.
func (in *integration) within(slack, x, y float64) float64 {
	if in.isWithin(slack, x, y) || !in.spend(preciseCost) {
		return y
	}
	return in.Precise(x, y)
}

func (in *integration) isWithin(slack, x, y float64) bool {
	return in.Error == nil || in.spend(errorCost) && number.IsFinite(y) && in.Error(x, y) <= max(slack, underflow)
}

// halves returns two halves for each piece between cuts.
func (in *integration) halves(cuts []float64) (halves []*half) {
	for i, b := range cuts[1:] {
		a := cuts[i]
		if math.IsInf(a, 0) {
			a, b = b, a
		}
		if !math.IsInf(b, 0) {
			middle := a/2 + b/2
			halves = append(halves, &half{in: in, end: a, length: middle - a},
				&half{in: in, end: b, length: middle - b})
			continue
		}
		unit := math.Copysign(max(1, math.Abs(a)), b)
		halves = append(halves, &half{in: in, end: a, length: unit}, &half{in: in, length: 1, tail: tail{a, unit}})
	}
	return halves
}
