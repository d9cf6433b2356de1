package op

// The Faddeeva function is an integral of exp(-t^2)/(z - t), summed here by the trapezoidal or the midpoint rule,
// whichever keeps its nodes further from z, with a term for the pole (Al Azah and Chandler-Wilde, 2021).
// Twelve nodes give a relative error near 2e-15.

import (
	"math"
	"math/cmplx"
)

const faddeevaNodes = 12

var faddeevaStep = math.Sqrt(math.Pi / faddeevaNodes)

// faddeevaWeights holds exp(-t^2) at each half step from 0.
var faddeevaWeights = func() (weights [2 * faddeevaNodes]float64) {
	for k := range weights {
		t := float64(k) * faddeevaStep / 2
		weights[k] = math.Exp(-t * t)
	}
	weights[0] /= 2 // the one node without a mirror image
	return weights
}()

// faddeeva returns w(x + i*y).
func faddeeva(x, y float64) complex128 {
	const asymptotic = 1e8 // from here the second term of the asymptotic series is below rounding
	z := complex(x, y)
	switch {
	case math.IsNaN(x) || math.IsNaN(y):
		return cmplx.NaN()
	case y < 0:
		return 2*cmplx.Exp(-z*z) - faddeeva(-x, -y)
	case x < 0:
		return cmplx.Conj(faddeeva(-x, y))
	case max(x, y) > asymptotic:
		return 1i / math.SqrtPi / z
	}
	h := faddeevaStep
	first, poleSign := 1, complex(1, 0)
	if _, offset := math.Modf(x / h); y < x && 0.25 <= offset && offset <= 0.75 {
		first, poleSign = 0, -1
	}
	var re, im float64
	for k := first; k < len(faddeevaWeights); k += 2 {
		t := float64(k) * h / 2
		a, b := (x-t)*(x+t)-y*y, 2*x*y
		scale := faddeevaWeights[k] / (a*a + b*b)
		re, im = re+a*scale, im-b*scale
	}
	w := complex(0, 2*h/math.Pi) * z * complex(re, im)
	const underflow = 746
	if y < math.Pi/h && x*x-y*y < underflow {
		w += 2 * cmplx.Exp(-z*z) / (1 + poleSign*cmplx.Exp(complex(0, -2*math.Pi/h)*z))
	}
	return w
}
