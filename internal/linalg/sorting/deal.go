package sorting

import (
	"math"
	"math/bits"

	"gdsh/internal/linalg/simd"
)

// A deal sends numbers to buckets that are in their order: by (x - least)*scale, or if scale is 0 by their bits.
type deal struct {
	least, greatest, scale float64
	buckets                int
}

func newDeal(x []float64, byBits bool) deal {
	const (
		cached      = 1 << 12 // so many numbers stay in the first cache, and get two buckets each
		mostBuckets = 1 << 10 // for the rest, each bucket has a line of that cache being filled
	)
	d := deal{least: simd.Min(x), greatest: simd.Max(x), buckets: 2 * len(x)}
	if len(x) > cached {
		d.buckets = min(len(x)/(cached/16), mostBuckets)
	}
	if scale := float64(d.buckets-1) / (d.greatest - d.least); !byBits && scale <= math.MaxFloat64 {
		d.scale = scale
	}
	return d
}

func (d deal) divides() bool { return d.least < d.greatest }

// wordOf returns a word that is in the order of the numbers, and the same for both zeros.
func wordOf(x float64) uint64 {
	word := math.Float64bits(x + 0)
	return word ^ (uint64(int64(word)>>63) | 1<<63)
}

// count sets the bucket of each x, and adds to the counts.
func (d deal) count(counts []int32, buckets []uint16, x []float64) {
	buckets = buckets[:len(x)]
	if d.scale > 0 {
		for i, number := range x {
			j := int((number - d.least) * d.scale)
			buckets[i] = uint16(j)
			counts[j]++
		}
		return
	}
	least := wordOf(d.least)
	shift := max(bits.Len64(wordOf(d.greatest)-least)-bits.Len(uint(d.buckets))+1, 0)
	for i, number := range x {
		j := (wordOf(number) - least) >> (shift & 63)
		buckets[i] = uint16(j)
		counts[j]++
	}
}

// keys are numbers to sort, and the rows that they came from unless those are not wanted.
type keys struct {
	x    []float64
	rows []int32
}

func (k keys) part(from, to int) keys {
	if len(k.rows) > 0 {
		k.rows = k.rows[from:to]
	}
	return keys{k.x[from:to], k.rows}
}

// setWithNaNLast returns how many of x are not NaN.
func (k keys) setWithNaNLast(x []float64) (numbers int) {
	at := 0
	for _, missing := range [...]bool{false, true} {
		numbers = at
		for i := 0; i < len(x) && at < len(x); i++ {
			if math.IsNaN(x[i]) != missing {
				continue
			}
			k.x[at] = x[i]
			if len(k.rows) > 0 {
				k.rows[at] = int32(i)
			}
			at++
		}
	}
	return numbers
}

// place puts each key of source at the next place of its bucket. If source has no rows, they count from firstRow.
func (k keys) place(next []int32, buckets []uint16, source keys, firstRow int) {
	buckets = buckets[:len(source.x)]
	if len(k.rows) == 0 {
		for i, number := range source.x {
			at := &next[buckets[i]]
			k.x[*at] = number
			*at++
		}
		return
	}
	for i, number := range source.x {
		at, row := next[buckets[i]], int32(firstRow+i)
		if i < len(source.rows) {
			row = source.rows[i]
		}
		k.x[at], k.rows[at], next[buckets[i]] = number, row, at+1
	}
}

func (k keys) insertionSort() {
	x, rows := k.x, k.rows
	for i := 1; i < len(x); i++ {
		if x[i-1] <= x[i] {
			continue
		}
		number, j := x[i], i
		for ; j > 0 && x[j-1] > number; j-- {
			x[j] = x[j-1]
			if j < len(rows) {
				rows[j], rows[j-1] = rows[j-1], rows[j]
			}
		}
		x[j] = number
	}
}
