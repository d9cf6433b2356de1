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

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/lapack/gonum"
)

const (
	firstColumn = 4
	maxColumns  = 9    // beyond this, extrapolation magnifies rounding more than ten thousand times
	maxImplicit = 4096 // states, as the Jacobian is dense
)

type implicit struct {
	columns int     // that a step aims to use
	norm    float64 // of the last Jacobian

	jacobian, factors []float64
	pivots            []int
	table             [maxColumns][]float64 // the last row of the scheme, as changes in y, most accurate first
	point, change     []float64
}

func newImplicit(n int) *implicit {
	m := &implicit{
		jacobian: make([]float64, n*n), factors: make([]float64, n*n), pivots: make([]int, n),
		point: make([]float64, n), change: make([]float64, n),
	}
	for j := range m.table {
		m.table[j] = make([]float64, n)
	}
	return m
}

func parts(column int) int { return column + 1 }

// columnCost returns the operations of a step that uses so many columns.
func columnCost(s *Solver, columns int) int {
	n := len(s.y)
	cost := n*n + s.system.Cost
	for j := 1; j <= columns; j++ {
		cost += 2*n*n*n/3 + parts(j)*(s.system.Cost+2*n*n)
	}
	return cost
}

func (m *implicit) try(s *Solver, h float64) trial {
	if err := m.linearise(s); err != nil {
		return trial{err: err}
	}
	var steps [maxColumns + 2]float64 // the step that each column asks for
	work := func(j int) float64 { return float64(columnCost(s, j)) / math.Abs(steps[j]) }
	j, excess := 1, math.Inf(1)
	m.extend(s, h, j)
	for j <= m.columns && (excess > 1 || j < m.columns-1) && s.budget.Spend(columnCost(s, 1)) {
		j++
		m.extend(s, h, j)
		excess = m.excess(s, h)
		steps[j] = h * stepFactor(excess, float64(j))
	}
	result := trial{accepted: excess <= 1, h: steps[j]}
	// The order moves where that lowers the work for a unit of time, by the margins of SEULEX.
	switch {
	case j > 2 && work(j-1) < 0.7*work(j):
		j, result.h = j-1, steps[j-1]
	case result.accepted && j+1 < maxColumns && (j == 2 || work(j) < 0.9*work(j-1)):
		j, result.h = j+1, steps[j]*float64(columnCost(s, j+1))/float64(columnCost(s, j))
	}
	m.columns = min(max(j, 2), maxColumns-1)
	if !result.accepted {
		result.h = math.Copysign(min(math.Abs(result.h), math.Abs(steps[j]), 0.7*math.Abs(h)), h)
	}
	return result
}

// linearise takes the Jacobian. The method keeps its order with any matrix, so an entry that is not finite is dropped.
func (m *implicit) linearise(s *Solver) error {
	if err := s.system.Jacobian(s.inside(s.t), s.y, m.jacobian); err != nil {
		return err
	}
	m.norm = 0
	for i, n := 0, len(s.y); i < n; i++ {
		sum, row := 0.0, m.jacobian[i*n:][:n]
		for j, entry := range row {
			if !isFinite(entry) {
				row[j] = 0
			}
			sum += math.Abs(row[j])
		}
		m.norm = max(m.norm, sum)
	}
	return nil
}

// extend adds the row of a column, counted from 1, to the scheme.
func (m *implicit) extend(s *Solver, step float64, column int) {
	n, count := len(s.y), parts(column)
	h := step / float64(count)
	for i, entry := range m.jacobian {
		m.factors[i] = -h * entry
	}
	for i := range n {
		m.factors[i*n+i]++
	}
	lapack := gonum.Implementation{}
	lapack.Dgetrf(n, n, m.factors, n, m.pivots)
	total := m.table[column-1]
	clear(total)
	for part := 1; part <= count; part++ {
		for i, y := range s.y {
			m.point[i] = y + total[i]
		}
		s.rate(s.t+float64(part)*h, m.point, m.change)
		lapack.Dgetrs(blas.NoTrans, n, 1, m.factors, n, m.pivots, m.change, 1)
		for i, change := range m.change {
			total[i] += h * change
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
func (m *implicit) excess(s *Solver, h float64) (excess float64) {
	for i, change := range m.table[0] {
		s.next[i] = s.y[i] + change
		excess = max(excess, math.Abs(change-m.table[1][i])/s.allowed(i, change/h))
	}
	return excess
}
