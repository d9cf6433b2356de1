package vm

import (
	"gdsh/internal/base/parallel"
	"gdsh/internal/ir/op"
	"gdsh/internal/linalg/simd"
)

// A stage is one pass over rows. The rows are cut into parts, which any core may take, and each part into
// blocks that stay in cache while all kernels run on them. Each part accumulates on its own and the parts
// are combined pairwise, so no result depends on the number of cores.
type stage struct {
	kernels []kernel
	slots   []slot
	totals  []total
	feeds   []*feed

	rows, blockRows, partRows, parts int
	scratchLen                       int
	partialLen                       int  // of one part
	firstSlot                        int  // of this stage among those of the program
	usesCallers                      bool // it reads the caller's point or writes the caller's result

	traces, traceRows, traceWidth int // where in the scratch the feeds put the states of a part, and their extent
}

// space is where a slot lies.
type space uint8

const (
	inScratch space = iota // a worker's own; every block is in the same place
	inArray                // the block's rows of data or memory
	inPoint                // the block's rows of a variable, where the caller has it
	inResult               // its rows of an output, where the caller wants it
	inTrace                // its rows of a state of a feed
	inTotal                // the accumulator of the block's part
	inInput                // one entry of the points of RunMany
	inOutput               // one entry of its results
)

// A slot is an operand of kernels: a block of rows, or an accumulator.
type slot struct {
	space  space
	data   []float64 // nil for memory
	offset int
	width  int // the entries in a row, or in all of an accumulator
	ahead  int // the rows by which a trace is read ahead of the block
}

// A total is the result of a reduction over rows.
type total struct {
	op                    op.Op
	inResult              bool // rather than in memory
	address, partial, len int
}

func (m *Machine) entriesOf(t *total) []float64 {
	if t.inResult {
		return m.result[t.address:][:t.len]
	}
	return m.memory[t.address:][:t.len]
}

// A worker runs blocks on one goroutine.
type worker struct {
	machine *Machine
	number  int
	scratch []float64
	blocks  [][]float64 // what the slots of all stages now stand for
	columns [][]float64 // room for the block that a Stream hands out
	feeders map[*feed]*feeder
	help    func() // starts it on a goroutine of its own
}

func (m *Machine) newWorker(number int) *worker {
	p := m.program
	w := &worker{
		machine: m,
		number:  number,
		scratch: alignedNumbers(p.scratchLen + cacheLine), // a product packs a block that it cannot read past
		blocks:  make([][]float64, p.slots),
		columns: make([][]float64, p.columns),
	}
	w.help = m.helping.Prepare(w.takeParts)
	return w
}

// alignedNumbers returns n zeros that start a cache line, as Go's allocations of 512 bytes or more do.
func alignedNumbers(n int) []float64 {
	if n < cacheLine {
		return make([]float64, n)
	}
	return simd.Make[float64](max(n, 64))[:n]
}

// isOneBlock reports whether the slots of s never move, and so are bound once and for all.
func (s *stage) isOneBlock() bool { return s.rows <= s.blockRows && !s.usesCallers && s.feeds == nil }

func (m *Machine) runStage(s *stage) {
	if s.parts == 1 {
		m.worker.runFeeds(s, 0)
		m.worker.runPart(s, 0)
		return
	}
	m.stage, m.shares = s, m.shares[:min(1+len(m.helpers), s.parts)]
	m.shares.Deal(s.parts)
	m.turns.Deal(s.parts)
	for _, helper := range m.helpers[:len(m.shares)-1] {
		helper.help()
	}
	m.worker.takeParts()
	m.helping.Wait()
	if s.partialLen < parallel.Many {
		m.combine(0, s.partialLen)
	} else {
		parallel.Rows(s.partialLen, 1, m.combine)
	}
}

// combine gives a range of the entries of all totals their values, from those of the parts in a fixed order.
func (m *Machine) combine(first, end int) {
	s := m.stage
	for i := range s.totals {
		t := &s.totals[i]
		from, to := max(first-t.partial, 0), min(end-t.partial, t.len)
		partial := func(part int) []float64 { return m.partials[part*s.partialLen+t.partial:][from:to] }
		for gap := 1; gap < s.parts && from < to; gap *= 2 {
			for part := 0; part+gap < s.parts; part += 2 * gap {
				sum := partial(part)
				if 2*gap >= s.parts {
					sum = m.entriesOf(t)[from:to]
				}
				simd.Binary(t.op)(sum, partial(part), partial(part+gap))
			}
		}
	}
}

func (w *worker) takeParts() {
	for part, ok := w.nextPart(); ok; part, ok = w.nextPart() {
		w.runPart(w.machine.stage, part)
	}
}

func (w *worker) nextPart() (part int, ok bool) {
	m := w.machine
	if m.stage.feeds == nil {
		return m.shares.Take(w.number)
	}
	return m.turns.Take(func(part int) { w.runFeeds(m.stage, part) })
}

func (w *worker) runPart(s *stage, part int) {
	start := part * s.partRows
	end := min(start+s.partRows, s.rows)
	for first := start; first < end && !w.machine.stopped(); first += s.blockRows {
		w.bind(s, part, first, min(s.blockRows, end-first))
		w.runKernels(s, part, first)
	}
}

// bind points the slots of s at the given rows.
func (w *worker) bind(s *stage, part, first, rows int) {
	m, blocks := w.machine, w.blocks[s.firstSlot:]
	for i := range s.slots {
		switch at := &s.slots[i]; at.space {
		case inScratch:
			blocks[i] = w.scratch[at.offset:][:rows*at.width]
		case inArray:
			entries := at.data
			if entries == nil {
				entries = m.memory
			}
			blocks[i] = entries[at.offset+first*at.width:][:rows*at.width]
		case inPoint:
			entries, offset := m.inPoint(at.offset)
			blocks[i] = entries[offset+first*at.width:][:rows*at.width]
		case inResult:
			blocks[i] = m.result[at.offset+first*at.width:][:rows*at.width]
		case inTrace:
			row := first - part*s.partRows + at.ahead
			blocks[i] = w.scratch[s.traces+at.offset*s.traceRows+row*at.width:][:rows*at.width]
		case inTotal:
			if t := &s.totals[at.offset]; s.parts == 1 {
				blocks[i] = m.entriesOf(t)
			} else {
				blocks[i] = m.partials[part*s.partialLen+t.partial:][:t.len]
			}
		case inInput:
			blocks[i] = m.points.in[at.offset*m.points.n+first:][:rows]
		case inOutput:
			blocks[i] = m.points.out[at.offset*m.points.n+first:][:rows]
		}
	}
}
