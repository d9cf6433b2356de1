package simd

import "math"

// sum keeps four running totals, so that an addition need not wait for the one before.
func sum(x []float64) float64 {
	var s0, s1, s2, s3 float64
	for i := 0; i < len(x)-3; i += 4 {
		s0, s1, s2, s3 = s0+x[i], s1+x[i+1], s2+x[i+2], s3+x[i+3]
	}
	for _, v := range x[len(x)&^3:] {
		s0 += v
	}
	return (s0 + s1) + (s2 + s3)
}

func dot(x, y []float64) float64 {
	y = y[:len(x)]
	var s0, s1, s2, s3 float64
	for i := 0; i < len(x)-3; i += 4 {
		s0, s1, s2, s3 = s0+x[i]*y[i], s1+x[i+1]*y[i+1], s2+x[i+2]*y[i+2], s3+x[i+3]*y[i+3]
	}
	for i := len(x) &^ 3; i < len(x); i++ {
		s0 += x[i] * y[i]
	}
	return (s0 + s1) + (s2 + s3)
}

func smallest(x []float64) float64 {
	least := math.Inf(1)
	for i := 0; i < len(x)-3; i += 4 {
		least = min(least, min(min(x[i], x[i+1]), min(x[i+2], x[i+3])))
	}
	for _, v := range x[len(x)&^3:] {
		least = min(least, v)
	}
	return least
}

func largest(x []float64) float64 {
	most := math.Inf(-1)
	for i := 0; i < len(x)-3; i += 4 {
		most = max(most, max(max(x[i], x[i+1]), max(x[i+2], x[i+3])))
	}
	for _, v := range x[len(x)&^3:] {
		most = max(most, v)
	}
	return most
}

func maxAbs(x []float64) (most float64) {
	for _, v := range x {
		most = max(most, math.Abs(v))
	}
	return most
}
