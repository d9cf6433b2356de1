package ode

// The linearly implicit Euler method, extrapolated (Deuflhard, 1985; SEULEX in Hairer and Wanner, section IV.9).
// A step of H is crossed in m parts of h = H/m by
//
//	(I - hJ)(y[i+1] - y[i]) = h f(t[i+1], y[i])
//
// for m = 2, 3, 4, ... The error of each has an expansion in h, so Aitken and Neville's scheme gains an order with
// each column, and the last two give the error. There is no Newton iteration that could fail to converge.

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"gdsh/internal/ir/number"
	"gdsh/internal/linalg/dense"
)

const (
	maxColumns  = 9    // beyond this, extrapolation magnifies rounding more than ten thousand times
	maxImplicit = 4096 // states, as the Jacobian is dense
)

type implicit struct {
	norm float64 // of the last Jacobian

	jacobian, matrix []float64
	factors          dense.LU
	table            [maxColumns][]float64 // the last row of the scheme, as changes in y, most accurate first
	noise            []float64             // by state, the error that rounding alone gives a step
	misses           []float64             // by state, the largest error of the columns so far, over what is allowed
	units            []float64             // of the states, lest pivoting mix the rounding of a large one into a small
	point, change    []float64
}

func newImplicit(n int) *implicit {
	m := &implicit{
		jacobian: make([]float64, n*n), matrix: make([]float64, n*n), misses: make([]float64, n),
		units: make([]float64, n), noise: make([]float64, n), point: make([]float64, n), change: make([]float64, n),
	}
	for j := range m.table {
		m.table[j] = make([]float64, n)
	}
	return m
}

func parts(column int) int { return column + 1 }

// columnsFor returns how many columns a step uses. The rule is that of SEULEX for its first step. It stays, as
// the low columns of a very stiff system all have order 2, which would mislead a control of the order.
func columnsFor(tolerance float64) int {
	return min(max(int(1.5-0.6*math.Log10(tolerance)), 4), maxColumns)
}

func columnCost(s *Solver, column int) int {
	const (
		lanes   = 16 // dense kernels do about so many operations in the time of one elsewhere
		rowCost = 64 // of calling one, which for a few states is most of the work
	)
	n := len(s.y)
	return (2*n*n*n/3+parts(column)*2*n*n)/lanes + 2*n*n + parts(column)*(s.system.Cost+rowCost*n)
}

// implicitCost returns the operations of a step.
func implicitCost(s *Solver) (cost int) {
	for j := range columnsFor(s.tolerance) {
		cost += columnCost(s, j+1)
	}
	return cost
}

func (m *implicit) try(s *Solver, h float64) trial {
	if err := m.linearise(s); err != nil {
		return trial{err: err}
	}
	m.estimateNoise(s.y, h)
	columns := columnsFor(s.tolerance)
	isShortened := math.Abs(h) < math.Abs(s.h)/2 // to land on a time asked for
	excess := math.Inf(1)
	clear(m.misses)
	for j := 1; j <= columns && s.budget.Spend(columnCost(s, j)); j++ {
		m.extend(s, h, j)
		if j < 3 {
			continue
		}
		excess = m.excess(s, h, j == columns)
		if excess <= 1 && isShortened {
			return trial{accepted: true, h: s.h}
		}
	}
	return trial{accepted: excess <= 1, h: h * stepFactor(excess, float64(columns))}
}

// linearise takes the Jacobian. The method keeps its order with any matrix, so an entry that is not finite is dropped.
func (m *implicit) linearise(s *Solver) error {
	if err := s.system.Jacobian(s.inside(s.t), s.y, m.jacobian); err != nil {
		return err
	}
	m.norm = 0
	for i, n := 0, len(s.y); i < n; i++ {
		m.units[i], _ = s.allowedAt(i, math.Abs(s.y[i]))
		sum, row := 0.0, m.jacobian[i*n:][:n]
		for j, entry := range row {
			if !number.IsFinite(entry) {
				row[j] = 0
			}
			sum += math.Abs(row[j])
		}
		m.norm = max(m.norm, sum)
	}
	return nil
}

// estimateNoise allows for fast equilibria, in which a rate is the difference of large terms and no step can do better
// than their rounding. That passes on to the states that read it, which for sensitivities are later ones.
func (m *implicit) estimateNoise(y []float64, h float64) {
	const magnified = 1000 * epsilon // by extrapolation
	for i, state := range y {
		m.noise[i] = magnified * math.Abs(state)
	}
	most := slices.Max(m.noise)
	for i := range y {
		sum, row := 0.0, m.jacobian[i*len(y):][:len(y)]
		for j, entry := range row {
			sum += math.Abs(entry) * m.noise[j]
		}
		m.noise[i] = max(m.noise[i], min(sum/(1/math.Abs(h)+math.Abs(row[i])), most))
	}
}

// extend adds the row of a column, counted from 1, to the scheme.
func (m *implicit) extend(s *Solver, step float64, column int) {
	n, count := len(s.y), parts(column)
	h := step / float64(count)
	for i := range n {
		weight := 1 / m.units[i]
		for j, entry := range m.jacobian[i*n:][:n] {
			m.matrix[i*n+j] = -h * entry * m.units[j] * weight
		}
		m.matrix[i*n+i]++
	}
	m.factors.Factor(s.ctx, dense.Square(m.matrix, n)) // a zero pivot gives NaN, and so a shorter step
	total := m.table[column-1]
	clear(total)
	for part := 1; part <= count; part++ {
		for i, y := range s.y {
			m.point[i] = y + total[i]
		}
		s.rate(s.t+float64(part)*h, m.point, m.change)
		floats.Div(m.change, m.units)
		m.factors.Solve(s.ctx, dense.Column(m.change))
		for i, change := range m.change {
			total[i] += h * change * m.units[i]
		}
	}
	for j := column - 1; j > 0; j-- {
		weight := float64(parts(j)) / float64(count-parts(j))
		for i, finer := range m.table[j] {
			m.table[j-1][i] = finer + weight*(finer-m.table[j-1][i])
		}
	}
}

// excess puts the best states in next, and returns the most times that any has its allowed error.
func (m *implicit) excess(s *Solver, h float64, isLast bool) (excess float64) {
	for i, change := range m.table[0] {
		s.next[i] = s.y[i] + change
		allowed, isFading := s.allowed(i, change/h)
		miss := math.Abs(change-m.table[1][i]) / (allowed + m.noise[i])
		if isLast {
			s.fading.weigh(i, miss/math.Abs(h), isFading)
		}
		if isLast && isFading && miss > m.misses[i] {
			s.fading.spare(i, miss, math.Abs(change), math.Abs(s.next[i]))
		}
		m.misses[i] = max(m.misses[i], miss)
		excess = max(excess, miss)
	}
	return excess
}
