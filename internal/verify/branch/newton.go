package branch

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"gdsh/internal/verify/interval"
)

// Newton returns a box that holds every common zero of the formulas in b, which was last looked at and has its center
// in their domain. An empty side shows that there is none. Sides that are points stay as they are.
//
// This is the operator of Hansen and Sengupta (1981): a sweep of Gauss-Seidel over the mean value form, multiplied
// by the pseudoinverse of the middle of the Jacobian. If it maps b into its interior, b isolates: it holds at most
// one zero, and exactly one if there are as many formulas as sides that are not points.
func (s *Survey) Newton(b Box) (image Box, isolates bool) {
	image = slices.Clone(b)
	var free []int
	for j, side := range b {
		if !side.IsPoint() {
			free = append(free, j)
		}
	}
	a, residuals := s.preconditioned(free)
	if a == nil {
		return image, false
	}
	k := len(free)
	offsets, reach := make(Box, k), stepBound(a, residuals)
	for i, j := range free {
		offsets[i] = s.offsets[j].Intersect(interval.Interval{Lo: -reach, Hi: reach})
	}
	isolates = true
	for i, j := range free {
		rest, pivot := residuals[i], a[i*k+i]
		for l, offset := range offsets {
			if l != i {
				rest = rest.Add(a[i*k+l].Mul(offset))
			}
		}
		if pivot.Contains(0) && rest.Contains(0) {
			isolates = false
			continue
		}
		step := rest.Neg().Div(pivot)
		image[j], offsets[i] = s.Center[j].Add(step), offsets[i].Intersect(step)
		if offsets[i].IsEmpty() {
			image[j] = interval.Empty()
			return image, false
		}
		isolates = isolates && !pivot.Contains(0) && b[j].Lo < image[j].Lo && image[j].Hi < b[j].Hi
	}
	return image, isolates
}

// preconditioned returns C*J over the free columns, by rows, and C*f at the center; or nil if there is no such C.
func (s *Survey) preconditioned(free []int) (a, residuals Box) {
	m, n, k := len(s.Values), len(s.Center), len(free)
	if k == 0 || k > m {
		return nil, nil
	}
	middle, identity := mat.NewDense(m, k, nil), mat.NewDense(m, m, nil)
	for i := range m {
		identity.Set(i, i, 1)
		for l, j := range free {
			if !s.Jacobian[i*n+j].IsBounded() {
				return nil, nil
			}
			middle.Set(i, l, s.Jacobian[i*n+j].Mid())
		}
	}
	var inverse mat.Dense
	_ = inverse.Solve(middle, identity) // any finite matrix is sound, however poor an inverse it is
	if !(mat.Norm(&inverse, 1) < math.MaxFloat64) {
		return nil, nil
	}
	a, residuals = make(Box, k*k), make(Box, k)
	for row := range k {
		for i, c := range inverse.RawRowView(row) {
			residuals[row] = residuals[row].Add(interval.Point(c).Mul(s.AtCenter[i]))
			for l, j := range free {
				a[row*k+l] = a[row*k+l].Add(interval.Point(c).Mul(s.Jacobian[i*n+j]))
			}
		}
	}
	return a, residuals
}

// stepBound bounds each entry of a solution of a*d = -residuals, if a is near the identity. It holds for any box.
func stepBound(a, residuals Box) float64 {
	k := len(residuals)
	var distance, size float64
	for i, residual := range residuals {
		var sum interval.Interval
		for l, entry := range a[i*k:][:k] {
			if l == i {
				entry = entry.Sub(interval.Point(1))
			}
			sum = sum.Add(entry.Abs())
		}
		distance, size = max(distance, sum.Hi), max(size, residual.Mag())
	}
	if !(distance < 1) {
		return math.Inf(1)
	}
	return interval.Point(size).Div(interval.Point(1).Sub(interval.Point(distance))).Hi
}

// Narrow shrinks b, which was last looked at, around the common zeros of the formulas by propagating that each is 0.
// It reports false if there are none.
func (s *Survey) Narrow(b Box) bool {
	allowed := slices.Repeat(Box{interval.Entire()}, s.Tape.OutputLen())
	clear(allowed[:len(s.Values)])
	return s.evaluator.Narrow(b, allowed)
}
