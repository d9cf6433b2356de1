package interior

import (
	"math"
	"slices"

	"gdsh/internal/ir/number"
	"gdsh/internal/ir/op"
	"gdsh/internal/linalg/simd"
	"gdsh/internal/linalg/sparse"
)

// units relate the problem that is solved to the user's. All are powers of 2, so that bounds stay exact.
type units struct {
	variables   []float64 // the user's variables are the solver's times these
	constraints []float64 // the solver's constraints are the user's times these
	objective   float64   // likewise
	reach       float64   // the size of the largest variable that the data suggest, and at least 1
}

func (u units) toUser(dst, x []float64) { simd.ScaleMul(dst, 1, x, u.variables, 0) }

func (u units) gradientToUser(dst, g []float64) {
	for j, unit := range u.variables {
		dst[j] = g[j] / (unit * u.objective)
	}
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
	vectors(len(start), &l.gradient, &l.curvature, &l.magnitudes)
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
	const usual = 0x1p13 // variables whose sizes are within this factor of 1 keep their units at first
	balanced := l.equilibrated(start)
	own := units{slices.Repeat([]float64{1}, len(start)), slices.Repeat([]float64{1}, len(l.c)), 1, 1}
	own.reach = max(1, largest(balanced.variables))
	l.limitGradients(&own)
	l.limitGradients(&balanced)
	if l.Quadratic || own.reach > usual || simd.Min(balanced.variables) < 1.0/usual {
		return []units{balanced, own}
	}
	return []units{own, balanced}
}

// powerOfTwo returns the power of 2 nearest to 2^exponent, within a range where products of a few cannot overflow.
func powerOfTwo(exponent float64) float64 {
	return math.Ldexp(1, int(math.Round(min(max(exponent, -250), 250))))
}

// limitGradients scales down the functions whose gradients exceed 100, as in section 3.8 of the paper,
// and scales up an objective whose derivatives are all so faint that the first shift δw would swamp them.
func (l linearisation) limitGradients(u *units) {
	const steepest, leastFactor, faint = 100, 1e-8, 1e-3
	limit := func(size float64) float64 { return powerOfTwo(math.Log2(min(1, max(steepest/size, leastFactor)))) }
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
		second = max(second, finiteSize(u.objective*l.curvature[j]*unit*unit))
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

// mean gathers the least-squares solution t of equations rate*t = x.
type mean struct{ sum, weight float64 }

func (m *mean) add(x, rate float64, weight float32) {
	m.sum, m.weight = m.sum+float64(weight)*rate*x, m.weight+float64(weight)*rate*rate
}

func (m mean) value() float64 {
	if m.weight == 0 {
		return 0
	}
	return m.sum / m.weight
}

// datum is a number of the problem, which in other units is 2^(size + row's + power*column's exponent).
type datum struct {
	row, col int32 // the objective follows the constraints; one more of each stands for none
	size     float32
	power    float32
	weight   float32
}

// data lists the derivatives, the constant terms, the bounds and the start. The last two count for little, as a bound
// often only stands for infinity.
func (l linearisation) data(start []float64) []datum {
	n, m := int32(len(l.x)), int32(len(l.c))
	data := make([]datum, 0, len(l.jacobian.Value)+int(2*n+m))
	add := func(row, col int32, value float64, power, weight float32) {
		if size := finiteSize(value); size > 0 {
			fraction, exponent := math.Frexp(size)
			data = append(data, datum{row, col, float32(exponent) + 2*float32(fraction) - 2, power, weight})
		}
	}
	row := int32(0) // the constraints of a cone share the unit of its head
	for i := range m {
		if l.Relations[i] != Tail {
			row = i
		}
		constant, terms := l.c[i], 0.0
		cols, values := l.jacobian.Row(int(i))
		for k, j := range cols {
			add(row, j, values[k], 1, 1)
			constant, terms = constant-values[k]*l.x[j], terms+math.Abs(values[k]*l.x[j])
		}
		if math.Abs(constant) > rounding*terms {
			add(row, n, constant, 0, 1)
		}
	}
	for j := range n {
		if math.Abs(l.gradient[j]) > leastSize*l.magnitudes[j] { // near a minimum it says nothing of units
			add(m, j, l.gradient[j]-l.curvature[j]*(l.x[j]-start[j]), 1, 1)
		}
		add(m, j, l.curvature[j], 2, 1)
		for _, value := range [...]float64{l.Lo[j], l.Hi[j], start[j]} {
			add(m+1, j, value, -1, 0.1)
		}
	}
	return data
}

// equilibrated returns the units that bring the logarithms of the data nearest to 0 by least squares (Curtis and
// Reid, 1972). It sets the rows, the columns and the common size of all variables by turns.
func (l linearisation) equilibrated(start []float64) units {
	const maxRounds, settled = 20, 0.75
	n, m, data := len(l.x), len(l.c), l.data(start)
	rows, cols, means := make([]float64, m+2), make([]float64, n+1), make([]mean, max(n, m)+2)
	excess := func(d datum) float64 { return float64(d.size) + rows[d.row] + float64(d.power)*cols[d.col] }
	rate := func(d datum) float64 { return float64(d.power) - op.Truth(int(d.row) <= m) }
	var sizing []datum // those that change if every variable grows and every row shrinks alike
	for _, d := range data {
		if rate(d) != 0 {
			sizing = append(sizing, d)
		}
	}
	change := math.Inf(1)
	apply := func(exponents []float64) {
		for i := range exponents {
			correction := means[i].value()
			exponents[i], change = exponents[i]-correction, max(change, math.Abs(correction))
		}
		clear(means)
	}
	for round := 0; round < maxRounds && change > settled; round++ {
		change = 0
		for _, d := range data {
			means[d.row].add(excess(d), 1, d.weight)
		}
		apply(rows[:m+1])
		for _, d := range data {
			means[d.col].add(excess(d), float64(d.power), d.weight)
		}
		apply(cols[:n])
		var common mean
		for _, d := range sizing {
			common.add(excess(d), rate(d), d.weight)
		}
		shift := common.value()
		simd.Affine(cols[:n], cols[:n], 1, -shift)
		simd.Affine(rows[:m+1], rows[:m+1], 1, shift)
		change = max(change, math.Abs(shift))
	}
	for _, exponents := range [][]float64{rows, cols} {
		for i, exponent := range exponents {
			exponents[i] = powerOfTwo(exponent)
		}
	}
	for _, c := range conesOf(l.Relations) {
		simd.Fill(c.of(rows), rows[c.first])
	}
	return units{variables: cols[:n], constraints: rows[:m], objective: rows[m], reach: 1}
}
