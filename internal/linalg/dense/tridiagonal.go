package dense

import (
	"context"
	"math"
	"runtime"

	"gdsh/internal/base/parallel"
	"gdsh/internal/linalg/simd"
)

// A tridiagonal is a symmetric matrix with entries only on and beside its diagonal.
type tridiagonal struct {
	diagonal, beside []float64 // beside[i] joins i and i + 1, and the last is 0
	keepsSweeps      bool
	sweeps           []sweep
}

// A sweep is the rotations of one QL step, as [simd.Rotate] takes them, and the first row that they turn.
type sweep struct {
	first int
	turns []float64
}

const band = simd.BandHeight

// tridiagonalize takes the first n rows of a, which has whole bands, and of them the lower triangle and the square
// blocks on the diagonal. It works from the last row up. In each row it leaves the v of its reflection, I - vvᵀ,
// which adds vwᵀ + wvᵀ to the rest. The pass that does so also finds the next w, so the matrix is read once a row.
func tridiagonalize(ctx context.Context, a *Matrix, n int) tridiagonal {
	t := tridiagonal{diagonal: make([]float64, n), beside: make([]float64, n)}
	r := newReflector(a)
	for k := n - 1; k >= 0 && ctx.Err() == nil; k-- {
		row, next := a.Row(k), r.next[:k+1]
		simd.ScaleAdd(next, r.v[k], r.w[:k+1], row[:k+1])
		simd.ScaleAdd(next, r.w[k], r.v[:k+1], next)
		t.diagonal[k] = next[k]
		r.v[k], r.w[k], next[k] = 0, 0, 0
		if k > 0 {
			t.beside[k-1] = householder(next[:k])
			r.pass(k)
		}
		copy(row, r.v)
	}
	return t
}

const (
	// partEntries is how much of a triangle is worth handing to a core that is awake.
	partEntries = 1 << 14
	mostParts   = 8
)

// A reflector has the vectors of a pass, which are 0 past the rows that are left.
type reflector struct {
	a                *Matrix
	v, w, next, dots []float64
	sums             Matrix // a row for each part
	shares           parallel.Shares
}

func newReflector(a *Matrix) reflector {
	n, parts := a.Rows, partsOfTriangle(a.Rows)
	room := simd.ByRows(make([]float64, (4+parts)*n), 4+parts, n)
	return reflector{
		a, room.Row(0), room.Row(1), room.Row(2), room.Row(3), rowsOf(room, 4, parts),
		make(parallel.Shares, min(parts, runtime.GOMAXPROCS(0))),
	}
}

// partsOfTriangle is a power of two, so that most numbers of cores divide it.
func partsOfTriangle(n int) int {
	return min(int(powerOfTwoNear(max(1, float64(n*n/2/partEntries)))), mostParts)
}

// pass reflects the first k rows by v and w, and replaces those by next and its w.
func (r *reflector) pass(k int) {
	bands, parts := (k+band-1)/band, partsOfTriangle(k)
	start := func(part int) int { return band * int(float64(bands)*math.Sqrt(float64(part)/float64(parts))) }
	r.shares.Deal(parts)
	parallel.Each(min(len(r.shares), parts), min(len(r.shares), parts), func(worker, _ int) {
		for part, ok := r.shares.Take(worker); ok; part, ok = r.shares.Take(worker) {
			sums := r.sums.Row(part)[:start(part+1)]
			clear(sums)
			for i := start(part); i < len(sums); i += band {
				simd.ReflectBand(r.a.Data[i*r.a.RowStride:], r.v[:i+band], r.w, r.next, sums, r.dots[i:], r.a.RowStride)
			}
		}
	})
	r.v, r.next = r.next, r.v
	v, w := r.v[:k], r.w[:k]
	copy(w, r.dots)
	for part := range parts {
		end := min(k, start(part+1))
		simd.ScaleAdd(w[:end], 1, r.sums.Row(part)[:end], w[:end])
	}
	simd.Combine(w, simd.Dot(w, v)/2, v, -1, w)
}

// householder replaces x by a v such that I - vvᵀ leaves only the last entry of x, and returns that entry.
func householder(x []float64) float64 {
	last := len(x) - 1
	if end := x[last]; simd.MaxAbs(x[:last]) == 0 {
		x[last] = 0
		return end
	}
	scale := powerOfTwoNear(simd.MaxAbs(x))
	simd.OverScalar(x, x, scale)
	length := math.Copysign(math.Sqrt(simd.Dot(x, x)), x[last])
	x[last] += length
	simd.OverScalar(x, x, math.Sqrt(length*x[last]))
	return -length * scale
}

func (t *tridiagonal) diagonalize(ctx context.Context) {
	for first := 0; first < len(t.diagonal) && ctx.Err() == nil; {
		last := first
		for !t.splitsAfter(last) {
			last++
		}
		if last == first {
			first++
		} else {
			t.step(first, last)
		}
	}
}

// splitsAfter reports whether the entry that joins i and i + 1 is negligible: beside its neighbours, or, as in LAPACK,
// because its square would underflow.
func (t *tridiagonal) splitsAfter(i int) bool {
	e := math.Abs(t.beside[i])
	return e < 0x1p-511 || e <= epsilon/4*(math.Abs(t.diagonal[i])+math.Abs(t.diagonal[i+1]))
}

// step is one implicit QL step on the block from first to last.
func (t *tridiagonal) step(first, last int) {
	d, e := t.diagonal, t.beside
	gap := (d[first+1] - d[first]) / (2 * e[first])
	g := d[last] - d[first] + e[first]/(gap+math.Copysign(math.Hypot(gap, 1), gap))
	sin, cos, moved := 1.0, 1.0, 0.0
	var done *sweep
	if t.keepsSweeps {
		t.sweeps = append(t.sweeps, sweep{last, make([]float64, 0, 2*(last-first))})
		done = &t.sweeps[len(t.sweeps)-1]
	}
	for i := last - 1; i >= first; i-- {
		bulge, b := sin*e[i], cos*e[i]
		r := math.Sqrt(bulge*bulge + g*g)
		if r < 0x1p-480 { // a square may have underflowed
			r = math.Hypot(bulge, g)
		}
		e[i+1] = r
		if r == 0 { // by underflow, which splits the block
			d[i+1] -= moved
			e[last] = 0
			return
		}
		sin, cos, g = bulge/r, g/r, d[i+1]-moved
		r = (d[i]-g)*sin + 2*cos*b
		moved = sin * r
		d[i+1], g = g+moved, cos*r-b
		if done != nil {
			done.first, done.turns = i, append(done.turns, cos, sin)
		}
	}
	d[first] -= moved
	e[first], e[last] = g, 0
}
