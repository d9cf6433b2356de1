// Package sorting puts float64 numbers in order, stably and with NaN last.
//
// It is a distribution sort (Dobosiewicz, 1978): numbers are dealt into buckets of equal width, full buckets are dealt
// again, and one pass of insertion does the rest. Where equal widths divide the numbers badly, the next deal goes by
// their leading bits, which bounds the depth. Buckets go to all cores, and those that nobody reads are left alone.
package sorting

import (
	"context"
	"math"
	"runtime"
	"slices"

	"gdsh/internal/base/parallel"
	"gdsh/internal/linalg/simd"
)

const (
	// few is the most numbers for which insertion beats another deal.
	few = 24
	// Many is the count from which a sort takes all cores.
	Many = 1 << 15
)

// A Sorter keeps its memory for the next sort. The zero value is ready for use.
type Sorter struct {
	worker
	others []worker
	all    []uint16 // the buckets of a deal on all cores
}

// Sort sets dst to x in order, and unless rows is empty, that to where in x each came from. dst must not overlap x.
// Unless wanted is nil, only its places, which rise, need be right. It returns early when ctx ends.
func (s *Sorter) Sort(ctx context.Context, dst []float64, rows []int32, x []float64, wanted []int) {
	to := keys{dst, rows}
	if len(x) >= Many && !math.IsNaN(simd.Sum(x)) {
		s.onAllCores(ctx, to, keys{x: x}, bucket{to: len(x)}, wanted)
		return
	}
	whole := bucket{to: to.setWithNaNLast(x)}
	if whole.to >= Many {
		s.again(ctx, to, whole, wanted)
		return
	}
	s.finish(to, whole, wanted)
}

// A bucket is a range of places that holds the right numbers.
type bucket struct {
	from, to int
	byBits   bool // how to deal it
}

// within returns the bucket that has the given range of b.
func (b bucket) within(from, to int32) bucket {
	return bucket{b.from + int(from), b.from + int(to), 2*int(to-from) > b.to-b.from}
}

func (b bucket) isWanted(wanted []int) bool {
	next, _ := slices.BinarySearch(wanted, b.from)
	return wanted == nil || next < len(wanted) && wanted[next] < b.to
}

// onAllCores sorts source into the bucket b of k.
func (s *Sorter) onAllCores(ctx context.Context, k, source keys, b bucket, wanted []int) {
	n, cores, d := len(source.x), runtime.GOMAXPROCS(0), newDeal(source.x, b.byBits)
	s.all = slices.Grow(s.all[:0], n)[:n]
	next := make([][]int32, cores)
	parallel.Each(cores, cores, func(_, i int) {
		next[i] = make([]int32, d.buckets)
		d.count(next[i], s.all[i*n/cores:], source.x[i*n/cores:(i+1)*n/cores])
	})
	total := int32(0)
	for j := range d.buckets {
		for i := range next {
			next[i][j], total = total, total+next[i][j]
		}
	}
	parallel.Each(cores, cores, func(_, i int) {
		k.part(b.from, b.to).place(next[i], s.all[i*n/cores:], source.part(i*n/cores, (i+1)*n/cores), i*n/cores)
	})
	var shared []bucket
	for j, from := 0, int32(0); j < d.buckets && d.divides(); j, from = j+1, next[cores-1][j] {
		switch part := b.within(from, next[cores-1][j]); {
		case part.to-part.from < 2 || !part.isWanted(wanted) || ctx.Err() != nil:
		case part.to-part.from > max(Many, n/cores/2):
			s.again(ctx, k, part, wanted)
		default:
			shared = append(shared, part)
		}
	}
	s.others = slices.Grow(s.others[:0], cores)[:cores]
	parallel.Each(cores, len(shared), func(worker, i int) {
		if ctx.Err() == nil {
			s.others[worker].finish(k, shared[i], wanted)
		}
	})
}

// again is onAllCores for numbers that are in k already.
func (s *Sorter) again(ctx context.Context, k keys, b bucket, wanted []int) {
	s.onAllCores(ctx, k, s.setAside(k.part(b.from, b.to)), b, wanted)
}

// A worker sorts on one core.
type worker struct {
	spare   keys
	buckets []uint16
	next    []int32
	pending []bucket
	_       [64]byte // so that no two share a cache line
}

func (w *worker) setAside(k keys) keys {
	w.spare = keys{simd.Resized(w.spare.x, len(k.x)), simd.Resized(w.spare.rows, len(k.rows))}
	copy(w.spare.x, k.x)
	copy(w.spare.rows, k.rows)
	return w.spare
}

func (w *worker) finish(k keys, whole bucket, wanted []int) {
	for w.pending = append(w.pending, whole); len(w.pending) > 0; {
		b := w.pending[len(w.pending)-1]
		w.pending = w.pending[:len(w.pending)-1]
		switch part := k.part(b.from, b.to); {
		case len(part.x) > few:
			w.divide(part, b, wanted)
		case wanted != nil:
			part.insertionSort()
		}
	}
	if wanted == nil {
		k.part(whole.from, whole.to).insertionSort()
	}
}

// divide deals k, which is the bucket b, and notes its buckets that need more than the last pass of insertion.
func (w *worker) divide(k keys, b bucket, wanted []int) {
	d := newDeal(k.x, b.byBits)
	if !d.divides() {
		return
	}
	w.buckets, w.next = slices.Grow(w.buckets[:0], len(k.x))[:len(k.x)], simd.Resized(w.next, d.buckets)
	next, total, fullest := w.next, int32(0), int32(0)
	clear(next)
	d.count(next, w.buckets, k.x)
	for j, count := range next {
		next[j], total, fullest = total, total+count, max(fullest, count)
	}
	k.place(next, w.buckets, w.setAside(k), 0)
	if wanted == nil && fullest <= few {
		return
	}
	from := int32(0)
	for _, to := range next {
		if (to-from > few || wanted != nil && to-from > 1) && b.within(from, to).isWanted(wanted) {
			w.pending = append(w.pending, b.within(from, to))
		}
		from = to
	}
}
