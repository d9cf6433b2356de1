// Package sparse holds sparse matrices, and factors symmetric ones that may be indefinite.
//
// [Analyze] orders the unknowns to keep the factor sparse and plans the work, once for a pattern. [LDL.Factor] then
// factors any values in that pattern, and counts their positive and negative eigenvalues.
package sparse

import "slices"

// Matrix is stored by compressed rows.
type Matrix struct {
	Start []int32 // of each row among the entries, and then their number
	Col   []int32
	Value []float64
}

// Rows returns the number of rows.
func (a *Matrix) Rows() int { return len(a.Start) - 1 }

// Row returns the columns and the values of the entries in row i.
func (a *Matrix) Row(i int) (cols []int32, values []float64) {
	from, to := a.Start[i], a.Start[i+1]
	return a.Col[from:to], a.Value[from:to]
}

// RowTimes returns the product of row i and x.
func (a *Matrix) RowTimes(i int, x []float64) (sum float64) {
	cols, values := a.Row(i)
	for k, j := range cols {
		sum += values[k] * x[j]
	}
	return sum
}

// AddTransposeTimes adds Aᵀy to dst. Rows where y is 0 are left out, whatever they hold.
func (a *Matrix) AddTransposeTimes(dst, y []float64) {
	for i, weight := range y {
		if weight == 0 {
			continue
		}
		cols, values := a.Row(i)
		for k, j := range cols {
			dst[j] += weight * values[k]
		}
	}
}

// Symmetric is a list of the entries of a symmetric matrix of order N.
// An entry off the diagonal stands for its mirror image too, and entries in the same place add up.
type Symmetric struct {
	N        int
	Row, Col []int32
	Value    []float64
}

// Append lists one more entry.
func (a *Symmetric) Append(row, col int32, value float64) {
	a.Row, a.Col, a.Value = append(a.Row, row), append(a.Col, col), append(a.Value, value)
}

// Times writes Ax.
func (a *Symmetric) Times(dst, x []float64) {
	clear(dst)
	rows, cols := a.Row[:len(a.Value)], a.Col[:len(a.Value)]
	for k, v := range a.Value {
		i, j := rows[k], cols[k]
		dst[i] += v * x[j]
		if i != j {
			dst[j] += v * x[i]
		}
	}
}

// Merge returns a matrix of zeros that lists each of the given places once, and where it lists each.
func Merge(n int, rows, cols []int32) (a *Symmetric, positions []int32) {
	byColumn := groupBy(n, len(rows), func(k int) int32 { return min(rows[k], cols[k]) })
	a, positions = &Symmetric{N: n}, make([]int32, len(rows))
	latest := filled(n, none) // the position of the last entry in each row
	for j := range int32(n) {
		first := int32(len(a.Row))
		for _, k := range byColumn.of(j) {
			i := max(rows[k], cols[k])
			if latest[i] < first {
				latest[i] = int32(len(a.Row))
				a.Row, a.Col = append(a.Row, i), append(a.Col, j)
			}
			positions[k] = latest[i]
		}
	}
	a.Value = make([]float64, len(a.Row))
	return a, positions
}

// none stands where there is no index.
const none = -1

func filled(n int, value int32) []int32 { return slices.Repeat([]int32{value}, n) }

// lists is a number of lists in one slice.
type lists struct{ start, items []int32 }

func (l lists) of(i int32) []int32 { return l.items[l.start[i]:l.start[i+1]] }

// groupBy lists the numbers below count by their keys, which are below n. It leaves out those whose key is none.
func groupBy(n, count int, key func(k int) int32) lists {
	keys, start := make([]int32, count), make([]int32, n+2)
	for k := range keys {
		keys[k] = key(k)
		if keys[k] != none {
			start[keys[k]+2]++
		}
	}
	for i := range n {
		start[i+2] += start[i+1]
	}
	items := make([]int32, start[n+1])
	for k, i := range keys {
		if i != none {
			items[start[i+1]] = int32(k)
			start[i+1]++
		}
	}
	return lists{start[:n+1], items}
}

// adjacency returns the distinct neighbours of each unknown in the graph of a.
func adjacency(a *Symmetric) lists {
	start := make([]int32, a.N+2)
	for k, i := range a.Row {
		start[i+2]++
		start[a.Col[k]+2]++
	}
	for i := range a.N {
		start[i+2] += start[i+1]
	}
	items := make([]int32, 2*len(a.Row))
	for k, i := range a.Row {
		j := a.Col[k]
		items[start[i+1]] = j
		start[i+1]++
		items[start[j+1]] = i
		start[j+1]++
	}
	all, distinct := lists{start, items}, lists{make([]int32, a.N+1), items[:0]}
	seenBy := filled(a.N, none)
	for i := range int32(a.N) {
		seenBy[i] = i
		for _, j := range all.of(i) {
			if seenBy[j] != i {
				seenBy[j], distinct.items = i, append(distinct.items, j)
			}
		}
		distinct.start[i+1] = int32(len(distinct.items))
	}
	return distinct
}
