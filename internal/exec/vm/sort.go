package vm

// Numbers are sorted as words in the same order, by their leading bits first (McIlroy, Bostic and McIlroy, 1993).
// The buckets of each pass are independent, so they go to all cores, and those that nobody reads are left alone.

import (
	"math"
	"math/bits"
	"runtime"
	"slices"

	"gdsh/internal/base/parallel"
	"gdsh/internal/linalg/simd"
)

// sortKeys are words to sort, and the rows that they came from unless those are not wanted.
type sortKeys struct {
	words []uint64
	rows  []int32
}

func (k sortKeys) resized(n int, withRows bool) sortKeys {
	k.words, k.rows = simd.Resized(k.words, n), k.rows[:0]
	if withRows {
		k.rows = simd.Resized(k.rows, n)
	}
	return k
}

func (k sortKeys) part(from, to int) sortKeys {
	if len(k.rows) > 0 {
		k.rows = k.rows[from:to]
	}
	return sortKeys{k.words[from:to], k.rows}
}

const signBit = 1 << 63

// wordOf returns a word that is in the order of the numbers, with NaN last. numberOf undoes it.
func wordOf(x float64) uint64 {
	word := math.Float64bits(x)
	if math.IsNaN(x) {
		return word | signBit
	}
	return word ^ (uint64(int64(word)>>63) | signBit)
}

func numberOf(word uint64) float64 {
	return math.Float64frombits(word ^ (uint64(int64(^word)>>63) | signBit))
}

// sortColumns sets out to the columns of x in order, or to the positions that put them so.
// Unless wanted is nil, only its rows, which rise, need be right.
func (m *Machine) sortColumns(out []float64, x window, positions bool, wanted []int) {
	m.keys, m.spareKeys = m.keys.resized(x.rows, positions), m.spareKeys.resized(x.rows, positions)
	words, rows := m.keys.words, m.keys.rows
	for j := 0; j < x.cols && !m.stopped(); j++ {
		for i, at := 0, x.index(0, j); i < len(words); i, at = i+1, at+x.rowStride {
			words[i] = wordOf(x.data[at])
		}
		for i := range rows { // to be stable, both zeros must be equal, and so must all NaN
			rows[i], words[i] = int32(i), min(wordOf(numberOf(words[i])+0), wordOf(math.Inf(1))+1)
		}
		m.radixSort(m.keys, m.spareKeys, 0, wanted)
		for i, row := range rows {
			out[i*x.cols+j] = float64(row)
		}
		for _, i := range wanted {
			out[i*x.cols+j] = numberOf(words[i])
		}
		for i := 0; i < len(words) && !positions && wanted == nil; i++ {
			out[i*x.cols+j] = numberOf(words[i])
		}
	}
}

const (
	digitBits = 8
	buckets   = 1 << digitBits
	// fewKeys is the most keys for which insertion beats another pass.
	fewKeys = 48
	// manyKeys is the number from which the buckets are worth sharing among the cores.
	manyKeys = 1 << 16
)

// radixSort sorts keys, which start at the row first, stably. spare has their length.
func (m *Machine) radixSort(keys, spare sortKeys, first int, wanted []int) {
	n := len(keys.words)
	next, _ := slices.BinarySearch(wanted, first)
	if wanted != nil && (next == len(wanted) || wanted[next] >= first+n) {
		return
	}
	if n <= fewKeys {
		keys.insertionSort()
		return
	}
	least, greatest := slices.Min(keys.words), slices.Max(keys.words)
	if least == greatest || n >= manyKeys && m.stopped() {
		return
	}
	starts := keys.deal(spare, least, max(bits.Len64(greatest-least)-min(digitBits, bits.Len(uint(n))-2), 0))
	if n >= manyKeys {
		m.sortOnAllCores(keys, spare, first, wanted, starts)
		return
	}
	for digit := 0; starts[digit] < n; digit++ {
		if from, to := starts[digit], starts[digit+1]; to-from > 1 {
			m.radixSort(keys.part(from, to), spare.part(from, to), first+from, wanted)
		}
	}
}

func (m *Machine) sortOnAllCores(keys, spare sortKeys, first int, wanted []int, starts [buckets + 1]int) {
	parallel.Each(runtime.GOMAXPROCS(0), buckets, func(_, digit int) {
		from, to := starts[digit], starts[digit+1]
		m.radixSort(keys.part(from, to), spare.part(from, to), first+from, wanted)
	})
}

// deal puts k in the order of the digits (word - least)>>shift, and returns where each digit starts.
func (k sortKeys) deal(spare sortKeys, least uint64, shift int) (starts [buckets + 1]int) {
	digitOf := func(word uint64) uint8 { return uint8((word - least) >> (shift & 63)) }
	for _, word := range k.words {
		starts[int(digitOf(word))+1]++
	}
	for digit := range buckets {
		starts[digit+1] += starts[digit]
	}
	next := starts
	for i, word := range k.words {
		to := &next[digitOf(word)]
		spare.words[*to] = word
		if len(k.rows) > 0 {
			spare.rows[*to] = k.rows[i]
		}
		*to++
	}
	copy(k.words, spare.words)
	copy(k.rows, spare.rows)
	return starts
}

func (k sortKeys) insertionSort() {
	for i, word := range k.words {
		j := i
		for ; j > 0 && k.words[j-1] > word; j-- {
			k.words[j] = k.words[j-1]
		}
		k.words[j] = word
		if len(k.rows) > 0 && j < i {
			row := k.rows[i]
			copy(k.rows[j+1:], k.rows[j:i])
			k.rows[j] = row
		}
	}
}
