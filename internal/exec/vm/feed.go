package vm

import (
	"cmp"
	"maps"
)

// The states of a loop are often read by one stage alone, as those of a recurrence are by its likelihood. Then they
// are never stored whole. A worker takes the steps for the rows of its part, hands the last states on to the worker of
// the next part, and runs the stage on what is still in its cache while that one takes its steps. This is the ordered
// section of OpenMP. The states have the same bits either way.

// A feed is a loop that runs within a stage.
type feed struct {
	*iteration
	args    []window
	lead    int   // the steps before the first row
	carried int   // the address of the states on their way from one part to the next
	columns []int // for each state, how many entries in a row of the stage's traces come before its own
}

// A feeder is what a worker needs to run a feed.
type feeder struct {
	*Runner
	args    []window
	offsets []int // of each state's trace in the scratch
}

// A tap is where a view lies among the kept states of a loop: its row i is within one state after i + steps steps.
type tap struct{ state, steps, col int }

func (it *iteration) tapOf(v *value) (_ tap, ok bool) {
	_, l := v.source()
	for state, size := range it.sizes {
		at, points := l.offset-it.offsets[state], it.body.Steps+1
		if it.body.Kept[state] && 0 <= at && at < points*size && l.rowStride == size {
			t := tap{state, at / size, at % size}
			last := t.col + (v.cols-1)*l.colStride
			return t, 0 <= last && last < size && t.steps+v.rows <= points
		}
	}
	return tap{}, false
}

// loopOf returns the iteration that v holds or is a view of, or nil.
func loopOf(v *value) (base *value, it *iteration) {
	base, _ = v.source()
	if base.kind == nested {
		it, _ = base.routine.(*iteration)
	}
	return base, it
}

// A reading is how a stage taps a loop.
type reading struct {
	reader      *value // any value of the stage
	least, most int    // steps of the taps
}

// findFeeds moves a loop into a stage if nothing else reads it, and that only reads a step and the next.
func (s *schedule) findFeeds() {
	s.fed = map[*value]reading{}
	for _, v := range s.order {
		for i, arg := range v.args {
			base, it := loopOf(arg)
			if it == nil {
				continue
			}
			t, isTap := it.tapOf(arg)
			r := cmp.Or(s.fed[base], reading{v, t.steps, t.steps})
			r.least, r.most = min(r.least, t.steps), max(r.most, t.steps)
			isLight := it.loop.program.isTapeAlone() // other steps outweigh their states, and may use all cores
			fits := isLight && isTap && v.takesRows(i) && arg.rows == s.height(v) && r.most <= r.least+1
			s.fed[base], s.stored[base.id] = r, s.stored[base.id] || !fits || !s.areInOneStage(v, r.reader)
		}
	}
	maps.DeleteFunc(s.fed, func(loop *value, _ reading) bool { return s.stored[loop.id] })
	for loop, r := range s.fed {
		s.phase[loop.id] = s.phase[r.reader.id]
	}
}

// addFeed has the stage run the loop v.
func (e *emitter) addFeed(v *value) {
	_, it := loopOf(v)
	f := &feed{iteration: it, lead: e.fed[v].least, carried: e.memory.take(it.loop.stateLen)}
	for _, arg := range v.args {
		f.args = append(f.args, e.window(arg))
	}
	for state, size := range it.sizes {
		f.columns = append(f.columns, e.traceWidth)
		if it.body.Kept[state] {
			e.traceWidth += size
		}
	}
	e.feeds, e.feedOf[v] = append(e.feeds, f), f
}

// tapped returns the slot with the whole rows of the state that v lies in, and the layout of v in them.
func (e *emitter) tapped(f *feed, v *value) (int32, layout) {
	t, _ := f.tapOf(v)
	_, l := v.source()
	l.offset = t.col
	rows := slot{space: inTrace, offset: f.columns[t.state], width: f.sizes[t.state], ahead: t.steps - f.lead}
	return e.newSlot(rows), l
}

// layOutTraces gives the traces of one part their place after the rest of the scratch.
func (s *stage) layOutTraces() {
	s.traces, s.traceRows = s.scratchLen, roundUp(s.partRows+1, cacheLine)
	s.scratchLen += s.traceWidth * s.traceRows
}

// runFeeds takes the steps of a part. Those of the part before it must have been taken.
func (w *worker) runFeeds(s *stage, part int) {
	m := w.machine
	for _, f := range s.feeds {
		r, carried := w.feederOf(s, f), m.memory[f.carried:][:f.loop.stateLen]
		advance := func(first, end int) {
			f.takeSteps(m.ctx, r.Runner, results{w.scratch, r.offsets}, r.args, first, min(s.partRows, end-first))
		}
		copy(r.states(), carried)
		if part == 0 {
			pack(r.states(), r.args[:len(f.sizes)])
			for first := 0; first < f.lead; first += s.partRows {
				advance(first, f.lead)
			}
		}
		advance(f.lead+part*s.partRows, min(f.lead+s.rows, f.body.Steps))
		copy(carried, r.states())
	}
}

func (w *worker) feederOf(s *stage, f *feed) *feeder {
	if w.feeders[f] == nil {
		r := &feeder{Runner: f.loop.NewRunner(), args: w.machine.inMemory(f.args)}
		for _, column := range f.columns {
			r.offsets = append(r.offsets, s.traces+column*s.traceRows)
		}
		if w.feeders == nil {
			w.feeders = map[*feed]*feeder{}
		}
		w.feeders[f] = r
	}
	return w.feeders[f]
}
