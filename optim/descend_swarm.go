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

const (
	// hugeSquare is the squared length of a step that shows a run has blown up.
	hugeSquare = 1e200
	// longVector is the length from which a kernel beats a plain loop.
	longVector = 16
)

// reason says why a run ended.
type reason uint8

const (
	running    reason = iota
	metRule           // of eps or gtol
	outOfSteps        // or of epochs
	blewUp            // the next step was huge
	notFinite         // the value or the next step was undefined or infinite
	cancelled
)

// ending is how and where a run ended.
type ending struct {
	reason        reason
	steps, epochs int
	at            []float64
	slope         []float64 // the gradient and then the value there, if they are at hand
	before        []float64 // if notFinite, the point before at
}

// A stepper is a method: it writes where the swarm's runs would go next, from their points and gradients.
type stepper interface {
	step(ctx context.Context, s *swarm)
}

type swarm struct {
	*descent
	*gauges
	stepper stepper

	runs    int
	steps   int
	x, next []float64
	last    []float64    // the point before x
	out     []float64    // the gradient, then the value or a stand-in
	state   []*[]float64 // what the method remembers of each entry
	batch   []float64    // for a stochastic step, room for the point and then the rows
	ids     []int        // the place of each run among the endings
	endings []ending

	shortest float64 // a step whose square is below this meets the rule
	size     float64 // at least the squared length of x, where mayEnd relies on that
	scratch  []float64

	tangent      *tangent // nil unless the gradient is affine
	triedTangent bool

	history  *History // of a single run; may be nil
	best     ending   // of the points whose value was computed, if there is a history
	progress func(Progress)
}

// newSwarm returns a run for each of starts, which lie one after another.
func (d *descent) newSwarm(starts []float64) *swarm {
	runs := len(starts) / d.n
	s := &swarm{descent: d, gauges: d.field.newGauges(), runs: runs, endings: make([]ending, runs)}
	s.x, s.next, s.last = s.newEntries(), s.newEntries(), s.newEntries()
	s.out, s.scratch = make([]float64, len(starts)+runs), make([]float64, 2*runs)
	s.ids = make([]int, runs)
	for i := range runs {
		s.ids[i] = i
		for j := range d.n {
			s.x[j*runs+i] = starts[i*d.n+j]
		}
	}
	copy(s.last, s.x)
	s.size = simd.Dot(s.x, s.x)
	switch d.Method {
	case Momentum, Nesterov:
		s.stepper = newMomentum(s)
	case Adam:
		s.stepper = newAdam(s)
	case Backtracking:
		s.stepper = newBacktracking(s)
	default:
		s.stepper = gradientDescent{}
	}
	// Under gtol, a method without memory that no longer moves will never move again.
	if d.GTol == nil && d.eps > 0 || d.GTol != nil && len(s.state) == 0 {
		s.shortest = math.SmallestNonzeroFloat64
	}
	if d.GTol == nil {
		s.shortest = max(s.shortest, d.eps*d.eps)
	}
	return s
}

func (s *swarm) newEntries() []float64 { return make([]float64, s.n*s.runs) }

// remember gives a method a number for each entry of each run.
func (s *swarm) remember(entries *[]float64) {
	*entries = s.newEntries()
	s.state = append(s.state, entries)
}

func (s *swarm) gradient() []float64 { return s.out[:len(s.x)] }

func (s *swarm) values() []float64 { return s.out[len(s.x):][:s.runs] }

// run takes steps until all runs have ended.
func (s *swarm) run(ctx context.Context) []ending {
	for poll := 0; s.runs > 0; s.steps++ {
		switch {
		case s.steps >= poll || s.history != nil && s.history.due(s.steps):
			s.observe(ctx, s.steps, s.steps >= poll)
			s.anchor()
		case s.tangent != nil:
			s.tangent.at(s.x, s.out)
		default:
			s.measure(ctx, s.slopeMachine(), s.x, s.out)
		}
		if s.steps >= poll {
			if poll = s.steps + max(1, pollWork/(s.runs*s.cost)); ctx.Err() != nil {
				s.retire(ctx, func(int) reason { return cancelled })
				break
			}
		}
		s.propose(ctx)
		if s.steps == s.maxSteps || s.mayEnd() {
			s.retire(ctx, s.reasonOf)
		}
		s.last, s.x, s.next = s.x, s.next, s.last
	}
	return s.endings
}

// measure runs a machine at the points x.
func (s *swarm) measure(ctx context.Context, m *vm.Machine, x, out []float64) {
	if s.batch != nil {
		copy(s.batch, x)
		x = s.batch
	}
	switch {
	case s.runs > 1:
		m.RunMany(s.runs, x, out)
	case s.cost < pollWork:
		m.Run(x, out)
	case m.RunContext(ctx, x, out) != nil:
		simd.Fill(out, math.NaN())
	}
}

// observe computes the value along with the gradient, for the history and the callback.
func (s *swarm) observe(ctx context.Context, row int, report bool) {
	s.measure(ctx, s.full, s.x, s.out)
	value := s.values()[0]
	if !number.IsFinite(value) {
		return
	}
	if s.history != nil {
		s.history.record(row, s.x, value)
		if best := &s.best; best.at == nil || value <= best.slope[s.n] {
			best.steps, best.at, best.slope = s.steps, append(best.at[:0], s.x...), append(best.slope[:0], s.out...)
		}
	}
	if report && s.progress != nil {
		norm := s.box.GradientNorm(s.entriesOf(s.x, 0), s.entriesOf(s.gradient(), 0))
		s.progress(Progress{Step: s.steps, Value: value, GradientNorm: norm})
	}
}

func (s *swarm) propose(ctx context.Context) {
	s.stepper.step(ctx, s)
	if s.bounded {
		s.project()
	}
}

// project moves the next points inside the bounds.
func (s *swarm) project() {
	for j := range s.n {
		lo, hi, entries := s.box.Lo[j], s.box.Hi[j], s.next[j*s.runs:][:s.runs]
		for i, x := range entries {
			if x < lo {
				entries[i] = lo
			} else if x > hi {
				entries[i] = hi
			}
		}
	}
}

// mayEnd is a quick test, which is true whenever some run has a reason to end.
func (s *swarm) mayEnd() bool {
	if len(s.x) < longVector {
		for i := range s.runs {
			if s.reasonOf(i) != running {
				return true
			}
		}
		return false
	}
	if s.runs == 1 {
		return s.reasonOf(0) != running
	}
	if s.shortest == 0 && s.GTol == nil { // only a failure ends a run, and points this small make no huge step
		before := s.size
		s.size = simd.Dot(s.next, s.next)
		return !(before+s.size+0*simd.Sum(s.values()) < hugeSquare/4)
	}
	squares, step := s.scratch[:s.runs], s.scratch[s.runs:][:s.runs]
	for j := 0; j < len(s.x); j += s.runs {
		simd.Sub(step, s.next[j:][:s.runs], s.x[j:][:s.runs])
		if j == 0 {
			simd.ScaleMulAdd(squares, 1, step, step, 0, s.values()) // NaN unless the value is finite
		} else {
			simd.MulAdd(squares, step, step, squares)
		}
	}
	if !(simd.Sum(squares) < hugeSquare/2) || s.shortest > 0 && simd.Min(squares) <= 2*s.shortest {
		return true
	}
	for i := 0; s.GTol != nil && i < s.runs; i++ {
		if s.isLevel(i) {
			return true
		}
	}
	return false
}

// reasonOf returns why run i ends before its next step, if it does.
func (s *swarm) reasonOf(i int) reason {
	x, next, square := s.x, s.next[:len(s.x)], 0.0
	for j := i; j < len(x); j += s.runs {
		step := next[j] - x[j]
		square += step * step
	}
	switch value := s.out[len(x)+i]; {
	case math.IsNaN(0 * (square + value)):
		return notFinite
	case square >= hugeSquare:
		return blewUp
	case square < s.shortest || s.GTol != nil && s.isLevel(i):
		return metRule
	case s.steps == s.maxSteps:
		return outOfSteps
	}
	return running
}

// isLevel reports whether the gradient of run i is within gtol, bar what the bounds hold back.
func (s *swarm) isLevel(i int) bool {
	for j := range s.n {
		at := j*s.runs + i
		if math.Abs(s.out[at]) > *s.GTol && (!s.bounded || !s.box.Blocks(j, s.x[at], s.out[at])) {
			return false
		}
	}
	return true
}

func (s *swarm) entriesOf(all []float64, i int) []float64 {
	entries := make([]float64, s.n)
	for j := range entries {
		entries[j] = all[j*s.runs+i]
	}
	return entries
}

func (s *swarm) endingOf(ctx context.Context, i int, why reason) ending {
	if why == notFinite && ctx.Err() != nil { // an evaluation was cut short
		why = cancelled
	}
	if why == cancelled && s.best.at != nil {
		s.best.reason = cancelled
		return s.best
	}
	end := ending{reason: why, steps: s.steps, at: s.entriesOf(s.x, i)}
	if why == notFinite {
		end.before = s.entriesOf(s.last, i)
	} else if s.history != nil && s.holdsValue() {
		end.slope = slices.Clone(s.out)
	}
	return end
}

// holdsValue reports whether the last evaluation surely gave the value of the whole loss.
func (s *swarm) holdsValue() bool {
	return (s.slope == nil || s.slope == s.full) && s.batch == nil && s.tangent == nil && !math.IsNaN(s.values()[0])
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
	for _, entries := range append([]*[]float64{&s.x, &s.next, &s.last}, s.state...) {
		all := *entries
		for j := range s.n {
			for to, from := range kept {
				all[j*len(kept)+to] = all[j*s.runs+from]
			}
		}
		*entries = all[:s.n*len(kept)]
	}
	s.runs, s.ids, s.out = len(kept), s.ids[:len(kept)], s.out[:(s.n+1)*len(kept)]
	clear(s.values()) // a step may leave them as they are
}

// combine sets dst to a*x + b*y, with each operation rounded as in a plain loop on any machine.
func combine(dst []float64, a float64, x []float64, b float64, y []float64) {
	if len(dst) >= longVector {
		simd.Combine(dst, a, x, b, y)
		return
	}
	for i := range dst {
		dst[i] = float64(a*x[i]) + float64(b*y[i])
	}
}
