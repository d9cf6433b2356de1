package convex

import (
	"math"
	"runtime"

	"gdsh/internal/base/parallel"
	"gdsh/internal/exec/vm"
	"gdsh/internal/linalg/simd"
	"gdsh/internal/verify/probe"
)

// Chords are drawn in blocks. Each block has its own window around the centre and its own length of chord, and
// its numbers depend on its position alone, so the first witness is the same on any number of cores.
const (
	blockChords = 256
	walkSteps   = 8
	// blockWork bounds the operations in one block, so that a cancellation is soon noticed.
	blockWork = 5e7
	// chordWork bounds the operations in all chords, when their number is left to the search.
	chordWork = 3e9
	// longestWave is the most blocks between two looks at what they found.
	longestWave = 1024
	// mostRejections is how many chords the judge may turn down before the rest count as rounding too.
	mostRejections = 12
)

// The lengths of these have no common factor, so all pairs come up.
var (
	reaches = [...]float64{3, 1, 10, 0.1, 100, 1e3, 0.01, 1e4, 1e6, 1e-4, 1e9, 30, 1e12, 1e24, 1e48}
	lengths = [...]float64{1, 1, 0.3, 0.1, 1, 0.01, 0.001}
)

// tryChords reports whether a random chord is a counterexample.
func (s *search) tryChords() bool {
	cost := 3*float64(s.program.Cost()) + 10*float64(s.f.Len())
	total := s.options.Samples
	if total == 0 {
		total = DefaultSamples
		if s.options.Method != Sample {
			total = max(2*len(reaches), min(total, int(chordWork/cost))/s.share)
		}
	}
	size := max(1, min(blockChords, int(blockWork/cost), total/(2*len(reaches))))
	// The curvature comes first where chords are few, or so many variables that a random direction averages it out.
	if (cost > blockWork/16 || s.f.Len() > largestDense) && s.glance(s.lookAt) {
		return true
	}
	samplers := make([]*sampler, runtime.GOMAXPROCS(0))
	for rejections := 0; s.chords < total && s.ctx.Err() == nil; {
		first := s.chords / size
		wave := min(first+1, longestWave, (total-s.chords-1)/size+1)
		for _, c := range s.runWave(samplers, first, wave, size, total) {
			s.chords += min(size, total-s.chords)
			if c.a == nil || rejections == mostRejections {
				continue
			}
			if s.submit(c) {
				return true
			}
			rejections++
		}
	}
	return false
}

// runWave returns the most promising chord, if any, of each of count blocks.
func (s *search) runWave(samplers []*sampler, first, count, size, total int) []chord {
	found := make([]chord, count)
	for w := range min(len(samplers), count) {
		if samplers[w] == nil {
			samplers[w] = s.newSampler(size)
		}
	}
	parallel.Each(len(samplers), count, func(worker, i int) {
		if block := first + i; s.ctx.Err() == nil {
			found[i] = samplers[worker].run(block, min(size, total-block*size))
		}
	})
	return found
}

// A sampler is one goroutine's room for blocks.
type sampler struct {
	*search
	machine        *vm.Machine
	points, values []float64
}

func (s *search) newSampler(size int) *sampler {
	most := 2*size + walkers(size)
	return &sampler{
		search: s, machine: s.program.NewMachine(),
		points: make([]float64, most*s.f.Len()), values: make([]float64, 2*most),
	}
}

// walkers returns how many walks make up n chords.
func walkers(n int) int { return (n + walkSteps - 1) / walkSteps }

// window returns the range that entry j is drawn from in a round. Every other round takes all of a finite range.
func (s *search) window(j, round int) (lo, hi float64) {
	lo, hi = s.box.Lo[j], s.box.Hi[j]
	if round%2 == 0 && hi-lo < math.Inf(1) {
		return lo, hi
	}
	return probe.Window(lo, hi, s.centre[j], reaches[round%len(reaches)])
}

// run tries n chords. They are the steps of short random walks, each step part of the way to a fresh random point,
// so that the end of one chord is the start of another and is computed once. A row of points has one entry of
// every end, with chord i from end i to end i+walks, and then of every middle.
func (s *sampler) run(block, n int) chord {
	dimension, length, walks := s.f.Len(), lengths[block%len(lengths)], walkers(n)
	count := 2*n + walks
	for j := range dimension {
		lo, hi := s.window(j, block)
		row := s.points[count*j:][:count]
		ends, middles := row[:n+walks], row[n+walks:]
		simd.Uniform(ends, s.options.Seed, uint64(block*dimension+j)*2*blockChords)
		simd.Affine(ends[:walks], ends[:walks], hi-lo, lo)
		simd.Affine(ends[walks:], ends[walks:], length*(hi-lo), length*lo)
		for i := 0; i < n && length < 1; i += walks {
			next := ends[i+walks : min(i+2*walks, n+walks)]
			simd.ScaleAdd(next, 1-length, ends[i:][:len(next)], next)
		}
		simd.Affine(middles, ends[:n], 0.5, 0)
		simd.ScaleAdd(middles, 0.5, ends[walks:], middles)
	}
	s.machine.RunMany(count, s.points[:count*dimension], s.values[:2*count])
	best := mostPromising(s.values[:count], s.values[count:2*count], n)
	if best < 0 {
		return chord{}
	}
	c := chord{make([]float64, dimension), make([]float64, dimension)}
	for j := range dimension {
		c.a[j], c.b[j] = s.points[count*j+best], s.points[count*j+best+walks]
	}
	return c
}

// mostPromising returns which of n chords has the largest gap beyond rounding, or -1.
// A finite gap comes before a hole in the domain, since it is easier to see.
func mostPromising(values, defined []float64, n int) int {
	if simd.Min(defined) == 0 {
		for i, isDefined := range defined {
			if isDefined == 0 {
				values[i] = math.NaN()
			}
		}
	}
	walks, best, hole, largest := walkers(n), -1, -1, 0.0
	for i, middle := range values[n+walks:] {
		a, b := values[i], values[i+walks]
		if 2*middle <= a+b {
			continue
		}
		switch gap, noise := excess(a, b, middle); {
		case math.IsInf(gap, 1) && defined[n+walks+i] == 0:
			hole = i
		case gap > 16*noise && gap > largest:
			best, largest = i, gap
		}
	}
	if best < 0 {
		return hole
	}
	return best
}
