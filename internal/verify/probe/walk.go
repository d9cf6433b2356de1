package probe

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"gdsh/internal/ir/number"
)

const (
	newtonSteps = 64
	// RootStep is the part of its size to which a zero is rounded.
	RootStep = 1e-12
)

// A Function is a number that depends on the point.
type Function interface {
	// Gradient writes the gradient at x into g, and returns the value.
	Gradient(x, g []float64) float64
}

// A Box keeps a walk within bounds.
type Box interface {
	Clamp(x []float64) (moved bool)
}

// Zero moves x to where the functions are together nearest 0, by Newton's method with shortest steps, each halved
// until it helps. It stops early when step, which is called once for each, returns false. The result is the last
// gradient of the last function that was of use, which points across its zeros, or nil.
func Zero(box Box, x []float64, step func() bool, functions ...Function) (normal []float64) {
	trial, values, gradients := slices.Clone(x), make([]float64, len(functions)), make([][]float64, len(functions))
	for i := range gradients {
		gradients[i] = make([]float64, len(x))
	}
	best := math.Inf(1)
	for steps := 0; steps < newtonSteps && best > 0 && step(); steps++ {
		for i, f := range functions {
			values[i] = f.Gradient(trial, gradients[i])
		}
		last, miss := gradients[len(gradients)-1], floats.Norm(values, 2)
		isSteep := floats.Norm(last, 2) > 0 && !slices.ContainsFunc(last, number.NotFinite)
		// The misses of several functions have no common scale, so a step may well raise their norm.
		helps := miss < best || len(functions) > 1 && number.IsFinite(miss) && !IsClose(trial, x)
		if !helps || !isSteep && normal == nil {
			if normal == nil || IsClose(trial, x) {
				break
			}
			floats.Add(trial, x) // the step was too long
			floats.Scale(0.5, trial)
			continue
		}
		best = miss
		copy(x, trial)
		if !isSteep {
			break
		}
		normal = slices.Clone(last)
		project(trial, gradients, values)
		box.Clamp(trial)
	}
	return normal
}

// project makes the shortest move that lowers linear functions by drops. It overwrites their gradients and the drops
// by Gram-Schmidt, and leaves out a gradient that depends on those before it.
func project(x []float64, gradients [][]float64, drops []float64) {
	for i, gradient := range gradients {
		before := floats.Norm(gradient, 2)
		for k, unit := range gradients[:i] {
			share := floats.Dot(gradient, unit)
			floats.AddScaled(gradient, -share, unit)
			drops[i] -= share * drops[k]
		}
		length := floats.Norm(gradient, 2)
		if !(length > RootStep*before) {
			clear(gradient)
			continue
		}
		floats.AddScaled(x, -drops[i]/length/length, gradient)
		floats.Scale(1/length, gradient)
		drops[i] /= length
	}
}

// IsClose reports whether two points differ by little more than rounding.
func IsClose(a, b []float64) bool {
	return floats.Distance(a, b, math.Inf(1)) <= 1e-13*floats.Norm(a, math.Inf(1))
}

// Beside returns a zero as a short decimal, and then points along its normal on both sides, from far to very near.
func Beside(root, normal []float64) [][]float64 {
	length, size := floats.Norm(normal, 2), max(floats.Norm(root, math.Inf(1)), 1)
	distances := []float64{0}
	for _, d := range []float64{size / 2, size / 100, size * 1e-4, size * 1e-7, size * 1e-11, 0.7 / length} {
		distances = append(distances, d, -d)
	}
	var points [][]float64
	for _, d := range distances {
		x := floats.AddScaledTo(make([]float64, len(root)), root, d/length, normal)
		step := math.Abs(d) / 20
		if d == 0 {
			step = size * RootStep
		}
		for i := range x {
			if x[i] != root[i] || d == 0 || normal[i] != 0 {
				x[i] = Near(x[i], step)
			}
		}
		points = append(points, x)
	}
	return points
}

// Cross moves x a little past a wall that must be positive, if it is not, and reports whether it tried.
func Cross(box Box, x []float64, wall Function, random *rand.Rand) bool {
	gradient := make([]float64, len(x))
	value := wall.Gradient(x, gradient)
	if !(value <= 0) {
		return false
	}
	before := slices.Clone(x)
	project(x, [][]float64{gradient}, []float64{(1.05 + random.Float64()/2) * value})
	box.Clamp(x)
	for i := range x {
		if x[i] != before[i] {
			x[i] = Near(x[i], math.Abs(x[i]-before[i])/10)
		}
	}
	return true
}
