package optim

// One loop serves one run and many. The runs of a swarm take their steps together, and entry j of run i lies at
// j*runs + i, so that the formula and the methods work on long vectors even when it has one variable.
// A run that ends is taken out, and the others close up.

import (
	"context"
	"math"
	"slices"

	"gdsh/internal/exec/vm"
	"gdsh/internal/ir/number"
	"gdsh/internal/linalg/simd"
)

// hugeSquare is the squared length of a step that shows a run has blown up.
const hugeSquare = 1e200

// reason says why a run ended.
type reason uint8

const (
	running    reason = iota
	metRule           // of eps or gtol
	outOfSteps        // or of epochs
	blewUp            // the next step was huge
	notFinite         // the value or the next step was undefined or infinite
	badRate           // the schedule gave a rate that is negative or not finite
	cancelled
)

// ending is how and where a run ended.
type ending struct {
	reason        reason
	steps, epochs int
	at            []float64
	measured      []float64 // the gradient and then the value there, if they are at hand
	before        []float64 // if notFinite, the point before at
	rate          float64   // of the step that would have come next
}

type swarm struct {
	*descent
	*machines
	updater *vm.Machine
	runner  *vm.Runner // of the compiled loop, once there is one
	cost    int        // of a gradient

	runs, steps int
	// Each holds the states of all runs, the point first. Those in now are followed by what the field gives there,
	// and those in next by what the update says of the step.
	last, now, next []float64
	batch           []float64 // the rows of a stochastic step
	epochLoss       float64   // the mean loss of this epoch's batches
	ids             []int     // the place of each run among the endings
	endings         []ending

	history  *History // of a single run; may be nil
	best     ending   // of the points whose value was computed, if there is a history
	lowest   float64  // its value
	observed int      // the step at which that was last done
	progress func(Progress)
}

// newSwarm returns a run for each of starts, which lie one after another.
func (d *descent) newSwarm(starts []float64) *swarm {
	runs := len(starts) / d.n
	s := &swarm{
		descent: d, machines: d.field.newMachines(), updater: d.update.NewMachine(), cost: d.field.full.Cost(),
		runs: runs, ids: make([]int, runs), endings: make([]ending, runs), observed: -1,
	}
	size := runs * max(d.update.InputLen(), d.update.OutputLen())
	s.now, s.next = make([]float64, size), make([]float64, size)
	for i := range runs {
		s.ids[i] = i
		for j := range d.n {
			s.now[j*runs+i] = starts[i*d.n+j]
		}
	}
	s.last = slices.Clone(s.now)
	return s
}

// entries returns count entries of every run from a buffer, beginning with entry first.
func (s *swarm) entries(buffer []float64, first, count int) []float64 {
	return buffer[first*s.runs:][:count*s.runs]
}

// given returns what the field gives, which begins with the gradient.
func (s *swarm) given() []float64 {
	return s.entries(s.now, s.update.stateLen, s.update.InputLen()-s.update.stateLen)
}

func (s *swarm) values() []float64 { return s.entries(s.now, s.update.stateLen+s.n, 1) }

func (s *swarm) headrooms() []float64 { return s.entries(s.next, s.update.stateLen, 1) }

// rate returns that of the step that was proposed last.
func (s *swarm) rate() float64 {
	if s.Schedule == nil {
		return s.lr
	}
	return s.entries(s.next, s.update.stateLen+1, 1)[0]
}

// pointOf returns the first n entries of run i in a buffer.
func (s *swarm) pointOf(buffer []float64, i int) []float64 {
	if s.runs == 1 {
		return slices.Clone(buffer[:s.n])
	}
	point := make([]float64, s.n)
	for j := range point {
		point[j] = buffer[j*s.runs+i]
	}
	return point
}

// run takes steps until all runs have ended.
func (s *swarm) run(ctx context.Context) []ending {
	for poll := 0; s.runs > 0; s.advance() {
		if s.mayLoop() {
			s.loop(ctx)
			poll = s.steps
		}
		if s.steps >= poll || s.history != nil && s.history.due(s.steps) {
			s.observe(ctx, s.steps)
		} else {
			s.measure(ctx, s.leanMachine(), s.now, s.given())
		}
		if s.steps >= poll {
			s.report()
			poll = s.steps + max(1, pollWork/(s.runs*s.cost))
			if ctx.Err() != nil {
				s.retire(ctx, func(int) reason { return cancelled })
				break
			}
		}
		s.propose(ctx)
		if s.steps == s.maxSteps || !(simd.Min(s.headrooms())+0*simd.Sum(s.values()) > 0) {
			s.retire(ctx, s.reasonOf)
		}
	}
	return s.endings
}

func (s *swarm) advance() { s.last, s.now, s.next, s.steps = s.now, s.next, s.last, s.steps+1 }

// measure runs a machine of the field at the points that a buffer begins with.
func (s *swarm) measure(ctx context.Context, m *vm.Machine, buffer, out []float64) {
	m.Follow(s.batch)
	s.execute(ctx, m, s.entries(buffer, 0, s.n), out)
}

func (s *swarm) execute(ctx context.Context, m *vm.Machine, in, out []float64) {
	switch {
	case s.runs > 1:
		m.RunMany(s.runs, in, out)
	case s.cost < pollWork:
		m.Run(in, out)
	case m.RunContext(ctx, in, out) != nil:
		simd.Fill(out, math.NaN())
	}
}

// observe computes the value along with the gradient, and offers it to the history as the given row.
func (s *swarm) observe(ctx context.Context, row int) {
	s.measure(ctx, s.full, s.now, s.given())
	if value := s.values()[0]; s.history != nil && number.IsFinite(value) {
		s.history.record(row, s.now[:s.n], value)
		s.noteIfBest(s.steps, s.now[:s.n], value)
		s.observed = s.steps
	}
}

func (s *swarm) noteIfBest(steps int, at []float64, value float64) {
	if b := &s.best; b.at == nil || value <= s.lowest {
		b.steps, b.at, s.lowest = steps, append(b.at[:0], at...), value
	}
}

// report tells the callback of the first run, whose value must have been computed.
func (s *swarm) report() {
	if value := s.values()[0]; s.progress != nil && number.IsFinite(value) {
		norm := s.box.GradientNorm(s.pointOf(s.now, 0), s.pointOf(s.given(), 0))
		s.progress(Progress{Step: s.steps, Value: value, GradientNorm: norm})
	}
}

// propose writes the next states.
func (s *swarm) propose(ctx context.Context) {
	if s.Method == Backtracking {
		s.backtrack(ctx)
	} else {
		s.runUpdate(ctx)
	}
}

func (s *swarm) runUpdate(ctx context.Context) {
	s.execute(ctx, s.updater, s.entries(s.now, 0, s.update.InputLen()), s.entries(s.next, 0, s.update.OutputLen()))
}

// reasonOf returns why run i ends before its next step, if it does.
func (s *swarm) reasonOf(i int) reason {
	headroom, rate := s.headrooms()[i], s.rate()
	switch sound := 0 <= rate && number.IsFinite(rate); {
	case !sound && s.steps == s.maxSteps: // that rate is never used
		return outOfSteps
	case !sound:
		return badRate
	case math.IsNaN(0 * (headroom + s.values()[i])):
		return notFinite
	case headroom < 0:
		return blewUp
	case headroom == 0:
		return metRule
	case s.steps == s.maxSteps:
		return outOfSteps
	}
	return running
}

func (s *swarm) endingOf(ctx context.Context, i int, why reason) ending {
	if (why == notFinite || why == badRate) && ctx.Err() != nil { // an evaluation was cut short
		why = cancelled
	}
	if why == cancelled && s.best.at != nil {
		s.best.reason = cancelled
		return s.best
	}
	end := ending{reason: why, steps: s.steps, at: s.pointOf(s.now, i), rate: s.rate()}
	if why == notFinite {
		end.before = s.pointOf(s.last, i)
	} else if s.observed == s.steps && s.batch == nil {
		end.measured = slices.Clone(s.given())
	}
	return end
}

// retire takes out the runs that have a reason to end.
func (s *swarm) retire(ctx context.Context, reasonOf func(i int) reason) {
	kept := make([]int, 0, s.runs)
	for i, id := range s.ids {
		if why := reasonOf(i); why != running {
			s.endings[id] = s.endingOf(ctx, i, why)
		} else {
			s.ids[len(kept)], kept = id, append(kept, i)
		}
	}
	for _, all := range [][]float64{s.now, s.next} {
		for j := range s.update.stateLen {
			for to, from := range kept {
				all[j*len(kept)+to] = all[j*s.runs+from]
			}
		}
	}
	s.runs, s.ids = len(kept), s.ids[:len(kept)]
}
