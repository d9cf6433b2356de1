// Package approx derives the polynomials and constants of the elementary functions in high precision.
//
// A polynomial is the weighted least-squares fit at Chebyshev nodes, which comes close to the minimax one. Its
// coefficients are rounded to float64 one at a time, lowest first, and the higher ones make up for each rounding.
package approx

import (
	"math"
	"math/big"
)

const nodeCount = 200

// target is a function to be fitted on [lo, hi].
type target struct {
	value  func(x *big.Float) *big.Float
	lo, hi float64
	// weight turns an error in value into the relative error of the kernel's result.
	weight func(x float64) float64
}

// fit returns the coefficients, lowest first, of a polynomial with the given number of terms.
func (t target) fit(terms int) []float64 {
	rows := t.normalEquations(terms)
	for pivot := terms - 1; pivot > 0; pivot-- {
		for _, row := range rows[:pivot] {
			factor := quo(row[pivot], rows[pivot][pivot])
			for j := range row {
				row[j] = sub(row[j], mul(factor, rows[pivot][j]))
			}
		}
	}
	coefficients := make([]float64, terms)
	for i, row := range rows {
		rest := row[terms]
		for j, c := range coefficients[:i] {
			rest = sub(rest, mul(row[j], num(c)))
		}
		coefficients[i], _ = quo(rest, row[i]).Float64()
	}
	return coefficients
}

// normalEquations returns the system's rows, each with its right-hand side last.
func (t target) normalEquations(terms int) [][]*big.Float {
	rows := make([][]*big.Float, terms)
	for i := range rows {
		for range terms + 1 {
			rows[i] = append(rows[i], num(0))
		}
	}
	for k := range nodeCount {
		x := t.node(k)
		weight := num(coarse(t.weight(x)))
		sample := []*big.Float{weight}
		for j := 1; j < terms; j++ {
			sample = append(sample, mul(sample[j-1], num(x)))
		}
		sample = append(sample, mul(weight, t.value(num(x))))
		for i, row := range rows {
			for j := range row {
				row[j] = add(row[j], mul(sample[i], sample[j]))
			}
		}
	}
	return rows
}

func (t target) node(k int) float64 {
	along := (1 - math.Cos(math.Pi*(float64(k)+0.5)/nodeCount)) / 2
	return coarse(t.lo + along*(t.hi-t.lo))
}

// coarse drops the last bits, in which package math differs between machines, so that the output does not.
func coarse(x float64) float64 { return float64(float32(x)) }
