package dense

// Gaussian elimination with partial pivoting, P·S·A = L·U, in n³/3 multiplications. S scales each row by a power of
// two, so that the units of an equation do not decide the pivots. A panel of columns is factored by halves (Toledo,
// 1997) in a copy where its columns are contiguous, and then updates the columns to its right in matrix products.
// One core updates and factors the next panel while the others update the rest, as in HPL's look-ahead.

import (
	"context"
	"math"
	"slices"

	"gdsh/internal/base/parallel"
	"gdsh/internal/linalg/simd"
)

// panelWidth is the depth of the products that do most of the work.
const panelWidth = 96

// LU is the factorisation of a square matrix into two triangles.
type LU struct {
	factors Matrix
	pivots  []int     // step k exchanged rows k and pivots[k]
	sizes   []float64 // of the largest entry in each row
	scales  []float64 // of the rows
	panel   []float64
}

// Factor factors a, and reports whether no pivot is zero. For matrices that are singular to rounding, see [Solver].
func (f *LU) Factor(ctx context.Context, a Matrix) bool { return f.factor(ctx, a, nil) }

// factor takes the sizes that the rows are to be scaled by, or nil for those of their largest entries.
func (f *LU) factor(ctx context.Context, a Matrix, sizes []float64) bool {
	n := a.Rows
	f.factors = Square(simd.Resized(f.factors.Data, n*n), n)
	f.pivots, f.panel = simd.Resized(f.pivots, n), simd.Resized(f.panel, n*min(n, panelWidth))
	f.sizes, f.scales = simd.Resized(f.sizes, n), simd.Resized(f.scales, n)
	if n <= panelWidth {
		f.load(a, sizes, 0, n)
		f.factorPanel(0)
	} else {
		f.factorByPanels(ctx, a, sizes)
	}
	for i := range n {
		if f.factors.At(i, i) == 0 {
			return false
		}
	}
	return true
}

// load copies and scales some rows of a.
func (f *LU) load(a Matrix, sizes []float64, first, count int) {
	if a.ColStride != 1 {
		simd.Copy(rowsOf(f.factors, first, count), rowsOf(a, first, count))
		a = f.factors
	}
	for i := first; i < first+count; i++ {
		row := a.Row(i)
		f.sizes[i] = simd.MaxAbs(row)
		if sizes == nil {
			f.scales[i] = rowScale(row, f.sizes[i])
		} else {
			f.scales[i] = 1 / powerOfTwoNear(sizes[i])
		}
		simd.Affine(f.factors.Row(i), row, f.scales[i], 0)
	}
}

// rowScale returns the power of two that brings the largest entry of row near 1, or as near as it can without
// making another underflow. Only a huge row is searched for those, as elsewhere they were close to underflow before.
func rowScale(row []float64, size float64) float64 {
	const huge, leastNormal = 0x1p128, 0x1p-1022
	if size > huge {
		for _, x := range row {
			if x != 0 {
				size = max(huge, min(size, math.Abs(x)/leastNormal))
			}
		}
	}
	return 1 / powerOfTwoNear(max(size, leastNormal))
}

func (f *LU) factorByPanels(ctx context.Context, a Matrix, sizes []float64) {
	n := a.Rows
	inPieces(ctx, n, n*n*n/3, func(first, count int) { f.load(a, sizes, first, count) })
	f.factorPanel(0)
	for k := 0; k+panelWidth < n && ctx.Err() == nil; k += panelWidth {
		const wide = 2 * panelWidth // each task reads the whole panel, so the wider the better
		next := k + panelWidth
		rest := min(next+panelWidth, n)
		parallel.Each(cores((n-k)*(n-next)*panelWidth), 1+(n-rest+wide-1)/wide, func(_, task int) {
			if task == 0 {
				f.update(k, next, rest)
				f.factorPanel(next)
				return
			}
			first := rest + (task-1)*wide
			f.update(k, first, min(first+wide, n))
		})
	}
	if ctx.Err() != nil { // the pivots are unfinished
		return
	}
	parallel.Each(cores(n*n*n/3), n/panelWidth, func(_, k int) {
		exchange(columnsOf(f.factors, k*panelWidth, panelWidth), f.pivots, (k+1)*panelWidth, n)
	})
}

// update applies the steps of the panel that starts at k to the columns from first to end.
func (f *LU) update(k, first, end int) {
	columns, below := columnsOf(f.factors, first, end-first), f.factors.Rows-k-panelWidth
	exchange(columns, f.pivots, k, k+panelWidth)
	top := rowsOf(columns, k, panelWidth)
	Triangle{Matrix: f.factors.Block(k, k, panelWidth, panelWidth), Unit: true}.solve(top)
	multipliers := f.factors.Block(k+panelWidth, k, below, panelWidth)
	simd.MatMulSub(rowsOf(columns, k+panelWidth, below), multipliers, top)
}

func (f *LU) factorPanel(k int) {
	rows := f.factors.Rows - k
	cols := min(panelWidth, rows)
	home, panel, pivots := f.factors.Block(k, k, rows, cols), simd.ByRows(f.panel, cols, rows).T(), f.pivots[k:][:cols]
	simd.Copy(panel, home)
	factorColumns(panel, pivots, 0, cols)
	simd.Copy(home, panel)
	for j := range pivots {
		pivots[j] += k
	}
}

// factorColumns factors the columns from first to end of a panel that lies by columns.
func factorColumns(panel Matrix, pivots []int, first, end int) {
	if end-first <= leaf {
		eliminate(&panel, pivots, first, end)
		return
	}
	h := half(end - first)
	middle := first + h
	factorColumns(panel, pivots, first, middle)
	top, below := panel.Block(first, middle, h, end-middle), panel.Rows-middle
	Triangle{Matrix: panel.Block(first, first, h, h), Unit: true}.solve(top)
	simd.MatMulSub(panel.Block(middle, middle, below, end-middle), panel.Block(middle, first, below, h), top)
	factorColumns(panel, pivots, middle, end)
}

// eliminate factors a few columns one at a time, and exchanges the rows of the whole panel.
func eliminate(panel *Matrix, pivots []int, first, end int) {
	columns := panel.T()
	for k := first; k < end; k++ {
		column := columns.Row(k)
		pivots[k] = k + largestAt(column[k:])
		swapRows(panel, k, pivots[k])
		if column[k] == 0 {
			continue
		}
		multipliers := column[k+1:]
		simd.OverScalar(multipliers, multipliers, column[k])
		for j := k + 1; j < end; j++ {
			other := columns.Row(j)
			simd.ScaleAdd(other[k+1:], -other[k], multipliers, other[k+1:])
		}
	}
}

// exchange applies the exchanges of the steps from first to end to the rows of m.
func exchange(m Matrix, pivots []int, first, end int) {
	for k := first; k < end; k++ {
		swapRows(&m, k, pivots[k])
	}
}

func swapRows(m *Matrix, i, j int) {
	x, y := m.Data[i*m.RowStride:], m.Data[j*m.RowStride:]
	for at, step, end := 0, m.ColStride, m.Cols*m.ColStride; at < end && i != j; at += step {
		x[at], y[at] = y[at], x[at]
	}
}

func (f *LU) lower() Triangle { return Triangle{Matrix: f.factors, Unit: true} }
func (f *LU) upper() Triangle { return Triangle{Matrix: f.factors, Upper: true} }

// Solve replaces the columns of b by the solutions of A@x = b.
func (f *LU) Solve(ctx context.Context, b Matrix) {
	f.scaleRows(&b)
	exchange(b, f.pivots, 0, b.Rows)
	f.lower().Solve(ctx, b)
	f.upper().Solve(ctx, b)
}

// SolveTransposed replaces the columns of b by the solutions of A.T@x = b.
func (f *LU) SolveTransposed(ctx context.Context, b Matrix) {
	f.upper().T().Solve(ctx, b)
	f.lower().T().Solve(ctx, b)
	for k := range slices.Backward(f.pivots) {
		exchange(b, f.pivots, k, k+1)
	}
	f.scaleRows(&b)
}

func (f *LU) scaleRows(b *Matrix) {
	for i, scale := range f.scales {
		for j := range b.Cols {
			b.Set(i, j, scale*b.At(i, j))
		}
	}
}

// Inverse sets dst, whose rows are contiguous, to the inverse of A, in 2n³/3 multiplications.
func (f *LU) Inverse(ctx context.Context, dst Matrix) {
	n := dst.Rows
	if n <= piece {
		f.invertColumns(dst, 0, n)
	} else {
		inPieces(ctx, n, n*n*n, func(first, count int) { f.invertColumns(dst, first, count) })
	}
	f.restoreColumns(dst)
}

// restoreColumns multiplies dst by P·S.
func (f *LU) restoreColumns(dst Matrix) {
	for i := range dst.Rows {
		row := dst.Row(i)
		for k, pivot := range slices.Backward(f.pivots) {
			row[k], row[pivot] = row[pivot], row[k]
		}
		simd.ScaleMul(row, 1, row, f.scales, 0)
	}
}

// invertColumns sets some columns of the inverse of L@U. Above their diagonal, those of the inverse of L are zero.
func (f *LU) invertColumns(dst Matrix, first, count int) {
	columns := columnsOf(dst, first, count)
	for i := range first {
		clear(columns.Row(i))
	}
	lower := rowsOf(columns, first, dst.Rows-first)
	setIdentity(lower)
	Triangle{Matrix: trailing(f.factors, first), Unit: true}.solve(lower)
	f.upper().solve(columns)
}

// Det returns the determinant of A.
func (f *LU) Det() Determinant {
	d := Determinant{fraction: 1}
	for k, pivot := range f.pivots {
		d = d.times(f.factors.At(k, k)).times(1 / f.scales[k])
		if pivot != k {
			d.fraction = -d.fraction
		}
	}
	return d
}
