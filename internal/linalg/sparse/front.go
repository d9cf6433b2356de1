package sparse

// Threshold pivoting in a front (Duff and Reid, 1983). A pivot of order 1 or 2 is taken if no entry of L that it
// gives exceeds 1/threshold. A column that has no such pivot is delayed to the parent's front, where it has more
// partners. As in LAPACK's dsytrf, only the columns under trial are kept up to date, and the rest of the front gets a
// whole panel of pivots at once, by a matrix product.

import (
	"context"
	"math"
	"runtime"

	"gdsh/internal/base/parallel"
	"gdsh/internal/linalg/simd"
)

const (
	panelWidth  = 32
	stripWidth  = 48    // columns that are updated at a time, so that little of the upper triangle is computed
	spareDelays = 8     // that a front may pass on, beyond twice its other rows
	shortLoop   = 12    // entries below which a loop is quicker than a call of a kernel
	goodPivot   = 1e-4  // a share of its column at which no better pivot is looked for
	negligible  = 1e-15 // a column of the scaled matrix that is no larger is rounding, and counts as zero
)

// pivot is a row of the inverse of D. Its coupling is the entry to the right of the diagonal.
type pivot struct{ diagonal, coupling float64 }

// front is a dense symmetric matrix, of which the lower triangle is kept by columns.
type front struct {
	unknowns   []int32
	size       int
	candidates int // the leading columns, which have all their entries and so may be eliminated
	done       int // columns that have become those of L
	applied    int // those of them whose updates the rest has had
	values     []float64
	panel      []float64 // the columns of -L·D from applied on, then those under trial
}

func (fr *front) reset(unknowns []int32, candidates int) {
	n := len(unknowns)
	fr.unknowns, fr.size, fr.candidates, fr.done, fr.applied = unknowns, n, candidates, 0, 0
	fr.values, fr.panel = simd.Resized(fr.values, n*n), simd.Resized(fr.panel, n*(panelWidth+2))
	clear(fr.values)
}

func (fr *front) column(j int) []float64 { return fr.values[j*fr.size:][:fr.size] }

// pending returns the column of the panel that belongs to column j.
func (fr *front) pending(j int) []float64 { return fr.panel[(j-fr.applied)*fr.size:][:fr.size] }

// add adds a lower triangle at the given places, which rise.
func (fr *front) add(places []int32, triangle []float64) {
	for j, col := range places {
		column, rows := fr.column(int(col)), places[j:]
		for i, v := range triangle[:len(rows)] {
			column[rows[i]] += v
		}
		triangle = triangle[len(rows):]
	}
}

// eliminate takes pivots among the candidates until none of those left will do.
//
// Only as many of those can find partners as the front has other rows. Far more are tied to a dense row, and would
// pile up from front to front. So the best of them are taken on a lower threshold, and refinement makes up for it
// (Duff and Pralet, 2007).
func (f *LDL) eliminate(ctx context.Context) error {
	fr := &f.front
	err := f.takePivots(ctx, f.threshold, 0)
	mostDelayed := 2*(fr.size-fr.candidates) + spareDelays
	for threshold := f.threshold; err == nil && fr.candidates-fr.done > mostDelayed; {
		threshold *= goodPivot
		err = f.takePivots(ctx, threshold, mostDelayed)
	}
	fr.applyPanel()
	return err
}

// takePivots goes round the candidates until no more than so many are left, or none passes the threshold.
func (f *LDL) takePivots(ctx context.Context, threshold float64, left int) error {
	fr := &f.front
	for j, refused := 0, 0; max(refused, left) < fr.candidates-fr.done; j++ {
		if j < fr.done || j >= fr.candidates {
			j = fr.done
		}
		refused++
		if f.tryPivot(j, threshold) {
			refused = 0
		}
		if fr.done-fr.applied >= panelWidth {
			fr.applyPanel()
			if err := ctx.Err(); err != nil {
				return err
			}
		}
	}
	return nil
}

// tryPivot eliminates column j, alone or with the candidate that it is most strongly tied to, if that is stable.
func (f *LDL) tryPivot(j int, threshold float64) bool {
	fr := &f.front
	u := fr.pending(fr.done)
	fr.current(u, j)
	a, largest := u[j], fr.largestBut(u, j, j)
	if math.Abs(a) <= negligible && largest <= negligible || threshold < negligible*goodPivot {
		clear(u)
		f.takeOne(j, u)
		return true
	}
	growth := largest / math.Abs(a)
	if growth > 1/goodPivot && f.tryPair(j, u, min(growth, 1/threshold)) {
		return true
	}
	if !(growth <= 1/threshold) {
		return false
	}
	f.takeOne(j, u)
	return true
}

// tryPair eliminates column j, which is now u, with a partner if no entry of L then exceeds limit.
func (f *LDL) tryPair(j int, u []float64, limit float64) bool {
	fr := &f.front
	partner, b := j, 0.0
	for i := fr.done; i < fr.candidates; i++ {
		if i != j && math.Abs(u[i]) > math.Abs(b) {
			partner, b = i, u[i]
		}
	}
	if b == 0 {
		return false
	}
	v := fr.pending(fr.done + 1)
	fr.current(v, partner)
	a, c := u[j], v[partner]
	determinant := a*c - b*b
	inU, inV := fr.largestBut(u, j, partner), fr.largestBut(v, j, partner)
	growth := max(math.Abs(c)*inU+math.Abs(b)*inV, math.Abs(b)*inU+math.Abs(a)*inV) / math.Abs(determinant)
	if !(growth <= limit) || math.Abs(determinant) < b*b/2 && math.Abs(c) > goodPivot*inV {
		return false // a determinant that cancels would hide a zero pivot, and the partner will do alone
	}
	k := fr.done
	if partner == k {
		partner = j
	}
	fr.swap(k, j, 2)
	fr.swap(k+1, partner, 2)
	first, second := fr.column(k)[k+2:], fr.column(k + 1)[k+2:]
	a, b, c = a/determinant, b/determinant, c/determinant
	for i := range first {
		x, y := u[k+2+i], v[k+2+i]
		first[i], second[i], u[k+2+i], v[k+2+i] = c*x-b*y, a*y-b*x, -x, -y
	}
	fr.column(k)[k+1] = 0
	f.inverse, fr.done = append(f.inverse, pivot{c, -b}, pivot{a, 0}), k+2
	f.count(c)
	f.count(c * determinant)
	if c == 0 {
		f.inertia.Positive++
		f.inertia.Negative++
	}
	return true
}

// takeOne eliminates column j, which is now u.
func (f *LDL) takeOne(j int, u []float64) {
	fr := &f.front
	k, reciprocal := fr.done, 0.0
	if u[j] != 0 {
		reciprocal = 1 / u[j]
	}
	fr.swap(k, j, 1)
	column, u := fr.column(k)[k+1:], u[k+1:]
	if len(u) < shortLoop {
		for i, x := range u {
			column[i], u[i] = reciprocal*x, -x
		}
	} else {
		simd.Affine(column, u, reciprocal, 0)
		simd.Affine(u, u, -1, 0)
	}
	f.inverse, fr.done = append(f.inverse, pivot{reciprocal, 0}), k+1
	f.count(reciprocal)
}

func (f *LDL) count(eigenvalue float64) {
	if eigenvalue > 0 {
		f.inertia.Positive++
	} else if eigenvalue < 0 {
		f.inertia.Negative++
	}
}

// current writes column j as it would be after the updates of the panel, from row done on.
func (fr *front) current(dst []float64, j int) {
	n := fr.size
	for i := fr.done; i < j; i++ {
		dst[i] = fr.values[i*n+j]
	}
	copy(dst[j:], fr.column(j)[j:])
	for k := fr.applied; k < fr.done; k++ {
		if weight := fr.values[k*n+j]; weight != 0 {
			addScaled(dst[fr.done:], weight, fr.pending(k)[fr.done:])
		}
	}
}

// largestBut returns the largest size among the entries of u from row done on, leaving out rows i and j.
func (fr *front) largestBut(u []float64, i, j int) (largest float64) {
	atI, atJ := u[i], u[j]
	u[i], u[j] = 0, 0
	if rest := u[fr.done:]; len(rest) >= 2*shortLoop {
		largest = simd.MaxAbs(rest)
	} else {
		for _, x := range rest {
			if math.Abs(x) > largest {
				largest = math.Abs(x)
			}
		}
	}
	u[i], u[j] = atI, atJ
	return largest
}

// swap exchanges the unknowns i ≤ j, in the front, the panel and so many columns under trial.
func (fr *front) swap(i, j, trials int) {
	if i == j {
		return
	}
	n, v := fr.size, fr.values
	fr.unknowns[i], fr.unknowns[j] = fr.unknowns[j], fr.unknowns[i]
	for k := range i {
		v[k*n+i], v[k*n+j] = v[k*n+j], v[k*n+i]
	}
	v[i*n+i], v[j*n+j] = v[j*n+j], v[i*n+i]
	for k := i + 1; k < j; k++ {
		v[i*n+k], v[k*n+j] = v[k*n+j], v[i*n+k]
	}
	for k := j + 1; k < n; k++ {
		v[i*n+k], v[j*n+k] = v[j*n+k], v[i*n+k]
	}
	for k := fr.applied; k < fr.done+trials; k++ {
		u := fr.pending(k)
		u[i], u[j] = u[j], u[i]
	}
}

// applyPanel gives the columns from done on the updates that they lack.
func (fr *front) applyPanel() {
	const worthProduct, worthCores = 1 << 9, 1 << 20 // multiplications, of which half are spared
	left, depth := fr.size-fr.done, fr.done-fr.applied
	switch work, strips := depth*left*left, (left+stripWidth-1)/stripWidth; {
	case work < worthProduct || depth == 1:
		for j := fr.done; j < fr.size; j++ {
			for k := fr.applied; k < fr.done; k++ {
				addScaled(fr.column(j)[j:], fr.values[k*fr.size+j], fr.pending(k)[j:])
			}
		}
	case work < worthCores:
		for i := range strips {
			fr.updateStrip(i)
		}
	default:
		parallel.Each(runtime.GOMAXPROCS(0), strips, func(_, i int) { fr.updateStrip(i) })
	}
	fr.applied = fr.done
}

func (fr *front) updateStrip(i int) {
	n, depth, j := fr.size, fr.done-fr.applied, fr.done+i*stripWidth
	cols := min(stripWidth, n-j)
	simd.MatMulAdd(
		simd.Matrix{Data: fr.values[j*n+j:], Rows: cols, Cols: n - j, RowStride: n, ColStride: 1},
		simd.Matrix{Data: fr.values[fr.applied*n+j:], Rows: cols, Cols: depth, RowStride: 1, ColStride: n},
		simd.Matrix{Data: fr.panel[j:], Rows: depth, Cols: n - j, RowStride: n, ColStride: 1})
}

// addScaled adds a*x to dst.
func addScaled(dst []float64, a float64, x []float64) {
	if len(x) >= shortLoop {
		simd.ScaleAdd(dst, a, x, dst)
		return
	}
	for i, v := range x {
		dst[i] += a * v
	}
}
