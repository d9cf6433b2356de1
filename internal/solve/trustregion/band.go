package trustregion

import (
	"context"
	"math"

	"gdsh/internal/ir/number"
	"gdsh/internal/ir/op"
	"gdsh/internal/linalg/dense"
	"gdsh/internal/linalg/simd"
)

const (
	longRow   = 12 // the length from which a vector kernel beats a plain loop
	panelRows = 48 // of a dense matrix, from which the columns to their left are eliminated by matrix products
)

// Band is a symmetric matrix whose entries lie within a width of the diagonal; a dense one has the full width.
// It is factored as L·D·Lᵀ, in time n*width² and memory n*width.
type Band struct {
	shifter
	n, width       int
	stride, offset int       // entry (i, j), for j ≤ i, is at i*stride + offset + j
	entries        []float64 // of the lower triangle
	lower          []float64 // L, laid out likewise
	inverse        []float64 // of D, and 0 where pinned
	failed         int       // the row whose pivot was not positive, or -1
	row            []float64 // scratch

	panel, corner []float64 // of the panel at hand: L·D left of it, transposed, and what that takes from the rest
}

// NewBand returns a matrix of zeros.
func NewBand(n, width int) *Band {
	b := &Band{n: n, width: width, stride: width, offset: width}
	if width >= n-1 {
		b.width, b.stride, b.offset = n-1, n, 0
	}
	simd.Vectors(n*(b.width+1), &b.entries, &b.lower)
	b.of = b
	simd.Vectors(n, &b.inverse, &b.row, &b.u, &b.v)
	return b
}

// SetDense copies a multiple of a matrix that is given by rows. Entries that are not finite become 0.
func (b *Band) SetDense(scale float64, h []float64) {
	for i := range b.n {
		first, row := b.rowOf(b.entries, i)
		for j := range row {
			row[j] = finiteOrZero(scale * h[i*b.n+first+j])
		}
	}
}

// SetFromProducts reads the matrix off its products with at most k = 2*width+1 vectors.
// Vector c has ones at c, c+k, c+2k and so on, which are too far apart to meet in one row.
func (b *Band) SetFromProducts(product func(dst, v []float64)) {
	k := 2*b.width + 1
	for c := range min(k, b.n) {
		clear(b.v)
		for j := c; j < b.n; j += k {
			b.v[j] = 1
		}
		product(b.u, b.v)
		clearNotFinite(b.u)
		entries, step := b.entries, k*(b.stride+1)
		for below := range b.width + 1 {
			at := (c+below)*(b.stride+1) + b.offset - below
			for i := c + below; i < len(b.u); i, at = i+k, at+step {
				entries[at] = b.u[i]
			}
		}
	}
}

func clearNotFinite(x []float64) {
	if number.IsFinite(simd.Sum(x)) {
		return
	}
	for i, entry := range x {
		x[i] = finiteOrZero(entry)
	}
}

func finiteOrZero(x float64) float64 {
	if number.IsFinite(x) {
		return x
	}
	return 0
}

// rowOf returns the first column that row i has in the band, and the entries from there to the diagonal.
func (b *Band) rowOf(data []float64, i int) (first int, row []float64) {
	first, base := max(0, i-b.width), i*b.stride+b.offset
	return first, data[base+first : base+i+1]
}

func (b *Band) sizes(dst []float64) {
	for i := range dst {
		dst[i] = math.Abs(b.entries[i*(b.stride+1)+b.offset])
	}
}

func (b *Band) times(dst, v []float64) {
	for i := range b.n {
		first, row := b.rowOf(b.entries, i)
		dst[i] = dot(row, v[first:i+1])
		addScaled(dst[first:i], v[i], row[:i-first])
	}
}

func (b *Band) prepare(ctx context.Context, m *metric, shift float64) {
	b.failed = -1
	entries, lower, width := b.entries, b.lower, b.width
	inverse, weight := b.inverse[:len(m.pinned)], m.weight[:len(m.pinned)]
	base, last := b.offset-b.stride, 0.0 // last is the inverse of the pivot above
	for i, pinned := range m.pinned {
		base += b.stride
		first := max(0, i-width)
		if i%panelRows == 0 && i > 0 && width == b.n-1 {
			b.eliminateLeftOf(ctx, i)
		}
		if pinned {
			inverse[i], last = 0, 0
			clear(lower[base+first : base+i])
			continue
		}
		diagonal := entries[base+i] + shift*weight[i]
		pivot := diagonal
		if i-first == 1 {
			entry := entries[base+first]
			lower[base+first] = entry * last
			pivot -= entry * (entry * last)
		} else if i > first {
			pivot -= b.eliminate(ctx, i)
		}
		if !(pivot > 8*number.Epsilon*diagonal && pivot > 1e-307) {
			b.failed, b.pivot = i, pivot
			return
		}
		last = 1 / pivot
		inverse[i] = last
	}
}

// eliminateLeftOf fills in L to the left of the panel that starts at a row.
func (b *Band) eliminateLeftOf(ctx context.Context, first int) {
	rows, lower := min(panelRows, b.n-first), dense.Square(b.lower, b.n)
	b.panel, b.corner = simd.Resized(b.panel, b.n*panelRows), simd.Resized(b.corner, panelRows*panelRows)
	scaled, left := simd.ByRows(b.panel, first, rows), lower.Block(first, 0, rows, first)
	simd.Copy(scaled, dense.Square(b.entries, b.n).Block(first, 0, rows, first).T())
	dense.Triangle{Matrix: lower.Block(0, 0, first, first), Unit: true}.Solve(ctx, scaled)
	simd.Copy(left, scaled.T())
	for i := range rows {
		simd.Binary(op.Mul)(left.Row(i), left.Row(i), b.inverse[:first])
	}
	corner := dense.Square(b.corner, panelRows).Block(0, 0, rows, rows)
	simd.MatMul(corner, simd.Effect{Scale: 1, Overwrite: true}, left, scaled)
}

// eliminate fills in the rest of row i of L, and returns what the row takes from its pivot; or NaN if the context is
// cancelled.
func (b *Band) eliminate(ctx context.Context, i int) (taken float64) {
	first, entries := b.rowOf(b.entries, i)
	_, lower := b.rowOf(b.lower, i)
	if i-first > 256 && ctx.Err() != nil {
		return math.NaN()
	}
	if within := i % panelRows; b.corner != nil && i >= panelRows {
		first, lower = i-within, lower[i-within:]
		simd.Sub(b.row[:within], entries[first:i], b.corner[within*panelRows:][:within])
		entries, taken = b.row, b.corner[within*(panelRows+1)]
	}
	scaled := b.row[:i-first] // the row of L·D
	for j := range scaled {
		above := b.lower[(first+j)*b.stride+b.offset+first:]
		scaled[j] = entries[j] - dot(scaled[:j], above[:j])
		lower[j] = scaled[j] * b.inverse[first+j]
		taken += scaled[j] * lower[j]
	}
	return taken
}

func (b *Band) solve(_ context.Context, dst, rhs []float64) bool {
	if b.failed >= 0 {
		b.failedDirection(dst)
		return false
	}
	b.forward(dst, rhs)
	simd.Binary(op.Mul)(dst, dst, b.inverse)
	b.backward(dst, b.n-1)
	return true
}

func (b *Band) inverseForm(_ context.Context, u []float64) (sum float64) {
	b.forward(u, u)
	for i, inverse := range b.inverse {
		sum += u[i] * inverse * u[i]
	}
	return sum
}

// failedDirection writes a z for which z·(H + shift)·z is the pivot that failed.
func (b *Band) failedDirection(z []float64) {
	clear(z)
	z[b.failed] = 1
	b.backward(z, b.failed)
}

// forward solves L@dst = rhs. It and backward hold the entry just found in a register, since on a narrow band the wait
// for it is all the time they take.
func (b *Band) forward(dst, rhs []float64) {
	lower, width, last := b.lower, b.width, rhs[0]
	if width == 0 {
		copy(dst, rhs)
		return
	}
	dst = dst[:len(rhs)]
	dst[0] = last
	for i, base := 1, b.offset+b.stride; i < len(rhs); i, base = i+1, base+b.stride {
		sum := rhs[i]
		if first := max(0, i-width); first < i-1 {
			sum -= dot(lower[base+first:base+i-1], dst[first:i-1])
		}
		last = sum - lower[base+i-1]*last
		dst[i] = last
	}
}

// backward solves Lᵀ@x = v in place, using the rows up to end.
func (b *Band) backward(v []float64, end int) {
	lower, width, last := b.lower, b.width, v[end]
	for i, base := end, end*b.stride+b.offset; i > 0 && width > 0; i, base = i-1, base-b.stride {
		if first := max(0, i-width); first < i-1 {
			addScaled(v[first:i-1], -last, lower[base+first:base+i-1])
		}
		last = v[i-1] - lower[base+i-1]*last
		v[i-1] = last
	}
}

// learn corrects a dense matrix by the BFGS formula so that it maps a step to the change of gradient along it.
// It reports false, and changes nothing, if either shows curvature that is not positive.
func (b *Band) learn(step, change []float64) bool {
	b.times(b.u, step)
	expected, seen := simd.Dot(step, b.u), simd.Dot(step, change)
	if !(expected > 0 && seen > 0) {
		return false
	}
	for i := range b.n {
		_, row := b.rowOf(b.entries, i)
		addScaled(row, -b.u[i]/expected, b.u[:i+1])
		addScaled(row, change[i]/seen, change[:i+1])
	}
	return true
}

func dot(x, y []float64) float64 {
	if len(x) >= longRow {
		return simd.Dot(x, y)
	}
	sum := 0.0
	for i := range x {
		sum += x[i] * y[i]
	}
	return sum
}

// addScaled adds a*x to dst.
func addScaled(dst []float64, a float64, x []float64) {
	if len(x) >= longRow {
		simd.ScaleAdd(dst, a, x, dst)
		return
	}
	for i := range x {
		dst[i] += a * x[i]
	}
}
