package interior

// The units that bring the logarithms of the data nearest to 0 by least squares (Curtis and Reid, 1972). In units of
// 2^exponent, the logarithm of a number becomes its size + its row's exponent + a power × its column's exponent.

import (
	"math"

	"gdsh/internal/ir/op"
	"gdsh/internal/linalg/simd"
)

// noLine stands for the row or the column of a number that has none.
const noLine = -1

// logFit is the normal equations for the exponents.
type logFit struct {
	rows, cols lines // the objective follows the constraints
	links      []link
	// The same for the move in which every variable grows and every row shrinks alike.
	commonSize, commonWeight float64
}

// lines are the rows, or the columns.
type lines struct {
	exponents        []float64
	sizes, weights   []float64 // the right side, negated, and the diagonal
	common, residual []float64 // the entries in the equation of the common move, and scratch
}

// link is an entry of the equations that ties a row to a column.
type link struct {
	row, col int32
	weight   float32
}

func newLines(n int) (l lines) {
	simd.Vectors(n, &l.exponents, &l.sizes, &l.weights, &l.common, &l.residual)
	return l
}

func (l *lines) add(i int32, size, power, weight, rate float64) {
	l.sizes[i] += weight * power * size
	l.weights[i] += weight * power * power
	l.common[i] += weight * power * rate
}

// add takes in a number of the problem.
func (f *logFit) add(row, col int32, value, power, weight float64) {
	if finiteSize(value) == 0 {
		return
	}
	fraction, exponent := math.Frexp(math.Abs(value))
	size, rate := float64(exponent)+2*fraction-2, power-op.Truth(row != noLine)
	f.commonSize, f.commonWeight = f.commonSize+weight*rate*size, f.commonWeight+weight*rate*rate
	if row != noLine {
		f.rows.add(row, size, 1, weight, rate)
	}
	if col != noLine {
		f.cols.add(col, size, power, weight, rate)
	}
	if row != noLine && col != noLine {
		f.links = append(f.links, link{row, col, float32(weight * power)})
	}
}

// logFit takes in the derivatives, the constant terms, the bounds and the start. The last two count for little, as a
// bound often only stands for infinity.
func (l linearisation) logFit(start []float64) *logFit {
	n, m := int32(len(l.x)), int32(len(l.c))
	f := &logFit{rows: newLines(len(l.c) + 1), cols: newLines(len(l.x))}
	f.links = make([]link, 0, len(l.jacobian.Value)+len(l.x))
	row := int32(0) // the constraints of a cone share the unit of its head
	for i := range m {
		if l.Relations[i] != Tail {
			row = i
		}
		constant, terms := l.c[i], 0.0
		cols, values := l.jacobian.Row(int(i))
		for k, j := range cols {
			f.add(row, j, values[k], 1, 1)
			constant, terms = constant-values[k]*l.x[j], terms+math.Abs(values[k]*l.x[j])
		}
		if math.Abs(constant) > rounding*terms {
			f.add(row, noLine, constant, 0, 1)
		}
	}
	for j := range n {
		if math.Abs(l.gradient[j]) > leastSize*l.magnitudes[j] { // near a minimum it says nothing of units
			f.add(m, j, l.gradient[j]-l.curvature[j]*(l.x[j]-start[j]), 1, 1)
		}
		f.add(m, j, l.curvature[j], 2, 1)
		for _, value := range [...]float64{l.Lo[j], l.Hi[j], start[j]} {
			f.add(noLine, j, value, -1, 0.1)
		}
	}
	return f
}

// relax solves the equation of each line, given the part of its residual that the links make, which it then clears.
// It returns the largest change.
func (l *lines) relax() (change float64) {
	for i, weight := range l.weights {
		if weight > 0 {
			exponent := -(l.sizes[i] + l.residual[i]) / weight
			l.exponents[i], l.residual[i] = exponent, exponent-l.exponents[i]
		}
	}
	defer clear(l.residual)
	return simd.MaxAbs(l.residual)
}

// sweep sets the rows, the columns and the common size of all variables in turn, and returns the largest change.
func (f *logFit) sweep() (change float64) {
	rows, cols := &f.rows, &f.cols
	for _, l := range f.links {
		rows.residual[l.row] += float64(l.weight) * cols.exponents[l.col]
	}
	change = rows.relax()
	for _, l := range f.links {
		cols.residual[l.col] += float64(l.weight) * rows.exponents[l.row]
	}
	change = max(change, cols.relax())
	if f.commonWeight == 0 {
		return change
	}
	excess := f.commonSize + simd.Dot(rows.common, rows.exponents) + simd.Dot(cols.common, cols.exponents)
	shift := excess / f.commonWeight
	simd.Affine(cols.exponents, cols.exponents, 1, -shift)
	simd.Affine(rows.exponents, rows.exponents, 1, shift)
	return max(change, math.Abs(shift))
}

// equilibrated returns the units that the fit gives.
func (l linearisation) equilibrated(start []float64) units {
	const maxSweeps, settled = 20, 0.75
	f := l.logFit(start)
	for range maxSweeps {
		if change := f.sweep(); change <= settled {
			break
		}
	}
	rows, cols, m := f.rows.exponents, f.cols.exponents, len(l.c)
	for _, exponents := range [][]float64{rows, cols} {
		for i, exponent := range exponents {
			exponents[i] = powerOfTwo(exponent)
		}
	}
	for _, c := range conesOf(l.Relations) {
		simd.Fill(c.of(rows), rows[c.first])
	}
	return units{variables: cols, constraints: rows[:m], objective: rows[m], reach: 1}
}
