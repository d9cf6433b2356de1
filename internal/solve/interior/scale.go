package interior

import (
	"math"
	"slices"

	"gdsh/internal/ir/number"
	"gdsh/internal/ir/op"
	"gdsh/internal/linalg/simd"
	"gdsh/internal/linalg/sparse"
)

// faint is the size of derivatives below which the first shift δw swamps them, and the floors of the tests excuse them.
const faint = 1e-3

// units relate the problem that is solved to the user's. All are powers of 2, so that bounds stay exact.
type units struct {
	variables   []float64 // the user's variables are the solver's times these
	constraints []float64 // the solver's constraints are the user's times these
	objective   float64   // likewise
	reach       float64   // the size of the largest variable that the data suggest, and at least 1
}

func (u units) toUser(dst, x []float64) { simd.ScaleMul(dst, 1, x, u.variables, 0) }

// sizeOf returns the largest of the user's variables in these units.
func (u units) sizeOf(x []float64) (size float64) {
	for j, unit := range u.variables {
		size = max(size, math.Abs(x[j])/unit)
	}
	return size
}

func (u units) gradientToUser(dst, g []float64) {
	simd.Div(dst, g[:len(dst)], u.variables)
	simd.OverScalar(dst, dst, u.objective)
}

// linearisation is the data of a problem at its start.
type linearisation struct {
	Problem
	x, c, gradient []float64
	magnitudes     []float64 // of the gradient
	curvature      []float64 // the diagonal of the objective's Hessian
	jacobian       *sparse.Matrix
	hessian        *sparse.Symmetric
}

func linearise(p Problem, start []float64) linearisation {
	l := linearisation{Problem: p, x: Inside(start, p.Lo, p.Hi), c: make([]float64, len(p.Relations))}
	simd.Vectors(len(start), &l.gradient, &l.curvature, &l.magnitudes)
	p.Values(l.x, l.c)
	l.jacobian = p.Derivatives(l.gradient)
	h := p.Hessian(1, make([]float64, len(l.c)))
	for k, i := range h.Row {
		if i == h.Col[k] && int(i) < len(start) {
			l.curvature[i] += h.Value[k]
		}
	}
	sizes, rows := make([]float64, len(start)), make([]float64, len(l.c))
	simd.Unary(op.Abs)(sizes, l.x)
	p.Magnitudes(sizes, 1, make([]float64, len(l.c)), rows, l.magnitudes)
	l.hessian = h
	return l
}

// chooseUnits returns the units to try, the likelier first.
func (l linearisation) chooseUnits(start []float64) []units {
	const usual = 0x1p13     // variables whose sizes are within this factor of 1 keep their units at first
	const leastFactor = 1e-8 // as a start may be far steeper than the rest
	balanced := l.equilibrated(start)
	own := units{slices.Repeat([]float64{1}, len(start)), slices.Repeat([]float64{1}, len(l.c)), 1, 1}
	own.reach = max(1, simd.MaxAbs(balanced.variables))
	l.limitGradients(&own, leastFactor)
	l.limitGradients(&balanced, leastFactor)
	isUnusual := own.reach > usual || simd.Min(balanced.variables) < 1.0/usual
	if l.Quadratic || isUnusual && !l.refutes(balanced, own, start) {
		return []units{balanced, own}
	}
	return []units{own, balanced}
}

// refutes reports whether the data need a variable to be far above 1 in the units u, and further from 1 than in others.
// A fit of logarithms goes so wrong where small numbers add up, as the time steps of a control problem do.
func (l linearisation) refutes(u, others units, start []float64) bool {
	const plausible = 64
	other := l.neededSize(others, start)
	return l.neededSize(u, start) > max(plausible, other, 1/other)
}

// neededSize returns a size that some variable has at the start, or must move by to meet a constraint.
func (l linearisation) neededSize(u units, start []float64) float64 {
	size := u.sizeOf(start)
	for i, c := range l.c {
		pull := 0.0
		cols, values := l.jacobian.Row(i)
		for k, j := range cols {
			pull += finiteSize(values[k]) * u.variables[j]
		}
		if l.Relations[i] == Equal || l.Relations[i] == AtMost && c > 0 {
			size = max(size, finiteSize(c/pull))
		}
	}
	return size
}

// refitted returns units in which no variable is above 1, and the objective is not faint.
func (l linearisation) refitted(old units) units {
	u := units{slices.Clone(old.variables), slices.Clone(old.constraints), old.objective, 1}
	for j, x := range l.x {
		u.variables[j] = max(u.variables[j], powerOfTwo(math.Log2(math.Abs(x))))
	}
	l.limitGradients(&u, 0)
	return u
}

// powerOfTwo returns the power of 2 nearest to 2^exponent, within a range where products of a few cannot overflow.
func powerOfTwo(exponent float64) float64 {
	return math.Ldexp(1, int(math.Round(min(max(exponent, -250), 250))))
}

// limitGradients scales down the functions whose gradients exceed 100, as in section 3.8 of the paper,
// and scales up an objective whose derivatives are all faint.
func (l linearisation) limitGradients(u *units, leastFactor float64) {
	const steepest = 100
	limit := func(size float64) float64 {
		if size <= steepest {
			return 1
		}
		return powerOfTwo(math.Log2(max(steepest/size, leastFactor)))
	}
	for i := range u.constraints {
		size := 0.0
		cols, values := l.jacobian.Row(i)
		for k, j := range cols {
			size = max(size, finiteSize(values[k]*u.variables[j]))
		}
		u.constraints[i] *= limit(size * u.constraints[i])
	}
	for _, c := range conesOf(l.Relations) {
		simd.Fill(c.of(u.constraints), simd.Min(c.of(u.constraints)))
	}
	var first, second float64
	for j, unit := range u.variables {
		first = max(first, finiteSize(u.objective*l.gradient[j]*unit))
	}
	for k, entry := range l.hessian.Value {
		if i, j := int(l.hessian.Row[k]), int(l.hessian.Col[k]); max(i, j) < len(u.variables) {
			second = max(second, finiteSize(u.objective*entry*u.variables[i]*u.variables[j]))
		}
	}
	u.objective *= limit(first)
	if size := max(first, second); 0 < size && size < faint {
		u.objective *= powerOfTwo(-math.Log2(size))
	}
}

func finiteSize(x float64) float64 {
	if !number.IsFinite(x) {
		return 0
	}
	return math.Abs(x)
}
