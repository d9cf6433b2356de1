package convex

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"gdsh/internal/linalg/dense"
	"gdsh/internal/linalg/lanczos"
)

const (
	// largestDense is the most variables for which the whole Hessian is computed.
	largestDense = 32
	// krylovSteps is how many products with the Hessian are taken otherwise.
	krylovSteps = 40
)

// A dip is the direction of least curvature at a point. The direction is nil if it could not be computed.
type dip struct {
	at, direction []float64
	curvature     float64 // the second derivative along a unit vector
	relative      float64 // on a scale where the Hessian's entries are about 1
}

func (s *search) leastCurvature(x []float64) dip {
	if !s.spend(float64(s.program.Cost())) || math.IsNaN(s.objective.Value(x)) {
		return dip{}
	}
	if len(x) > largestDense {
		return s.byLanczos(x)
	}
	n := len(x)
	if !s.spend(s.objective.HessianCost() + float64(100*n*n*n) + 2e4) {
		return dip{}
	}
	hessian := slices.Clone(s.objective.Hessian(x))
	if hessian == nil {
		return dip{}
	}
	// Scaling to a unit diagonal keeps the signs of the eigenvalues, and lets small variables count.
	scale := make([]float64, n)
	for j := range scale {
		scale[j] = 1 / math.Sqrt(math.Abs(hessian[j*n+j]))
		if math.IsInf(scale[j], 0) {
			scale[j] = 1
		}
		if s.box.Lo[j] == s.box.Hi[j] {
			scale[j] = 0
		}
	}
	for k := range hessian {
		hessian[k] *= scale[k/n]
		hessian[k] *= scale[k%n]
	}
	values, vectors := dense.Eigen(s.ctx, dense.Square(hessian, n))
	if values == nil {
		return dip{}
	}
	least, v := values[0], vectors[0]
	floats.Mul(v, scale)
	return dip{at: x, curvature: least / floats.Dot(v, v), direction: s.normalised(v), relative: least}
}

// byLanczos is Lanczos's method from a random direction, within the entries that are not fixed.
func (s *search) byLanczos(x []float64) dip {
	it := lanczos.New(func(dst, v []float64) {
		s.objective.HessianTimes(dst, x, v)
		for j := range dst {
			if s.box.Lo[j] == s.box.Hi[j] {
				dst[j] = 0
			}
		}
	}, s.randomDirection())
	for range krylovSteps {
		if !s.spend(3*s.objective.Cost()+float64(10*krylovSteps*len(x))) || !it.Step() {
			break
		}
	}
	k := it.Len()
	spectrum := it.Spectrum()
	if len(spectrum.Values) == 0 || !s.spend(float64(100*k*k*k)) {
		return dip{}
	}
	least := spectrum.Values[0]
	return dip{at: x, direction: s.normalised(spectrum.Vector(0)), curvature: least, relative: least / spectrum.Norm()}
}
