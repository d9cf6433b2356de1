package global

import (
	"container/heap"
	"context"
	"runtime"
	"slices"

	"gdsh/internal/base/budget"
	"gdsh/internal/base/parallel"
	"gdsh/internal/solve/problem"
	"gdsh/internal/verify/branch"
	"gdsh/internal/verify/ranges"
)

// The search is the branch and bound of Moore, Skelboe and Hansen, in two phases.
// The first splits the boxes with the lowest bounds until the gap is closed. The
// second splits all that are left until they are specks, which are the minimizers.
// Boxes are taken in batches. Within a batch all see the same best point, and their
// results are merged in order, so the number of cores changes nothing.

const (
	maxBatch     = 128       // boxes split at once
	batchWork    = 2_000_000 // fewer are taken if they would cost more than this
	maxSides     = 1 << 23   // in all waiting boxes, which bounds the memory
	maxStuck     = 256       // boxes too small to split, after which the proof is given up
	maxLocating  = 1 << 14   // boxes alive, after which the minimizers are taken not to be separate points
	overflowing  = -1e300    // a value from which float64 cannot go much lower
	speckWidth   = 1e-8      // relative to the scale of a variable
	finestWidth  = 1e-17     // likewise: below it, splitting stops even beside 0
	parallelWork = 20_000    // the least that is worth waking another core for
)

// box is a piece of the region that may hold a global minimizer.
type box struct {
	sides  branch.Box // nil once it is known not to
	lower  float64    // bounds the function over it
	sample float64    // a value that the function does not exceed somewhere in it, or +Inf
	isFlat bool       // the function is constant on it
	axis   int        // along which to split it, or -1 if it is too small
	cut    float64
	zeros  []int     // if set, it is split instead by which of these variables is 0
	hint   []float64 // under constraints, where its relaxation is least

	// isResolved is set if no ridge can hide in it: the function is convex there, or varies by no more than rounding.
	isResolved bool
}

// queue is a heap of boxes. Among equal bounds the lowest sample comes first, which dives towards a pole.
type queue []*box

func (q queue) Len() int      { return len(q) }
func (q queue) Swap(i, j int) { q[i], q[j] = q[j], q[i] }
func (q queue) Less(i, j int) bool {
	return q[i].lower < q[j].lower || q[i].lower == q[j].lower && q[i].sample < q[j].sample
}
func (q *queue) Push(b any) { *q = append(*q, b.(*box)) }
func (q *queue) Pop() any {
	last := (*q)[len(*q)-1]
	*q = slices.Delete(*q, len(*q)-1, len(*q))
	return last
}

// search minimises one part.
type search struct {
	part
	*model
	sense     ranges.Sign // negative if the caller maximizes, which only the words show
	parts     int         // how many share the tolerance
	objective *problem.Objective
	examiners []*examiner // one per core
	report    func(gap float64)

	best     point
	waiting  queue
	finished []*box // those that will not be split again

	budget    *budget.Budget
	boxes     int
	descents  int
	outOfRoom bool // the budget or the memory ran out
}

func newSearch(ctx context.Context, p part, parts int, sense ranges.Sign) (*search, error) {
	m, err := newModel(ctx, p)
	if err != nil {
		return nil, err
	}
	s := &search{part: p, model: m, parts: parts, sense: sense, best: noPoint()}
	s.examiners = []*examiner{newExaminer(s)}
	s.waiting = queue{{sides: slices.Clone(p.region.outer), lower: -inf, sample: inf}}
	s.scatter(ctx)
	return s, nil
}

// run searches with at most so many operations, and returns how many of them are left.
func (s *search) run(ctx context.Context, operations int) int {
	s.budget = budget.New(ctx, operations)
	if !s.isConstrained() {
		s.descend(ctx, s.best.at)
	}
	s.waiting = s.examine(ctx, s.waiting, false)
	if s.isConstrained() && len(s.waiting) > 0 {
		s.descend(ctx, s.waiting[0].hint)
		s.promising = slices.Clone(s.waiting[0].sides)
		s.waiting = s.examine(ctx, s.waiting, false)
	}
	s.closeGap(ctx)
	if lower := s.lower(); lower > -inf && s.best.value.Hi-lower > s.aim() && !s.outOfRoom && !s.isConstrained() {
		s.consider(s.sharpen(ctx, s.best))
		s.closeGap(ctx)
	}
	if s.best.value.Hi-s.lower() <= s.tolerance() && !s.hasOneMinimizer() {
		spent := operations - s.budget.Left()
		allowed := max(spent/2, operations/8)
		if s.isConstrained() { // a box costs far more there
			allowed = max(spent, operations/16)
		}
		s.budget.Attempt(allowed, func() { s.locate(ctx) })
	}
	return s.budget.Left()
}

func (s *search) isConstrained() bool { return s.constrainedModel != nil }

// goal returns the relative gap within which the minimum counts as proved.
func (s *search) goal() float64 {
	if s.isConstrained() {
		return ConstrainedTolerance
	}
	return Tolerance
}

// ceiling returns the value above which no point is a minimizer. A best point that only nearly meets the constraints
// may be a little below the minimum.
func (s *search) ceiling() float64 {
	if s.isConstrained() && s.best.at != nil {
		return s.best.value.Hi + Feasibility*max(s.best.value.Mag(), min(1, s.variation))
	}
	return s.best.value.Hi
}

// aim returns the gap that a proof leaves room for.
func (s *search) aim() float64 {
	if s.parts > 1 { // the values of parts may cancel
		return s.goal() / 4 / float64(s.parts)
	}
	return s.goal() / 4 * max(1, s.best.value.Mig())
}

// tolerance returns the gap at which to stop. It is no less than what rounding leaves open at a single point.
func (s *search) tolerance() float64 {
	if s.best.at == nil {
		return 0
	}
	return max(s.aim(), min(4*s.best.value.Width(), 1e-3*max(1, s.best.value.Mig())))
}

// alive returns the boxes that may still hold a global minimizer.
func (s *search) alive() []*box {
	return slices.DeleteFunc(slices.Concat(s.finished, s.waiting), s.isBeaten)
}

func (s *search) isBeaten(b *box) bool { return b.sides == nil || b.lower > s.ceiling() }

// lower returns a bound under the function on the whole region.
func (s *search) lower() float64 {
	lower := s.best.value.Hi
	for _, b := range s.alive() {
		lower = min(lower, b.lower)
	}
	return lower
}

func (s *search) mayGoOn(ctx context.Context) bool {
	s.outOfRoom = s.budget.Left() == 0 || len(s.waiting)*(len(s.entries)+4) > maxSides
	return !s.outOfRoom && ctx.Err() == nil
}

func (s *search) batchSize() int {
	return min(max(batchWork/s.boxCost(), 1), maxBatch)
}

// boxCost returns the rough work of examining a box.
func (s *search) boxCost() int {
	if s.isConstrained() {
		const leastPerProgram = batchWork / 16 // small batches take up a new best point sooner
		return leastPerProgram + s.relaxation.Columns()*s.relaxation.Columns()*len(s.entries)
	}
	return s.firstOrder.cost + s.hessian.cost
}

func (s *search) closeGap(ctx context.Context) {
	isOpen := func() bool { return len(s.waiting) > 0 && s.waiting[0].lower < s.best.value.Hi-s.tolerance() }
	for round := 1; isOpen() && len(s.finished) < maxStuck && s.mayGoOn(ctx); round++ {
		if s.waiting[0].lower == -inf && s.best.value.Hi < overflowing {
			return
		}
		s.report(s.best.value.Hi - s.waiting[0].lower)
		if isPowerOfTwo := round&(round-1) == 0; isPowerOfTwo && round > 2 && s.isConstrained() {
			s.descend(ctx, s.waiting[0].hint) // samples are seldom feasible
		}
		var batch []*box
		for len(batch) < s.batchSize() && isOpen() {
			if b := heap.Pop(&s.waiting).(*box); b.axis < 0 {
				s.finished = append(s.finished, b)
			} else {
				batch = append(batch, b)
			}
		}
		for _, b := range s.examine(ctx, children(batch), false) {
			heap.Push(&s.waiting, b)
		}
	}
}

// examine bounds and shrinks boxes on all cores, takes up the best point met, and returns the boxes that are left.
func (s *search) examine(ctx context.Context, boxes []*box, isLocating bool) []*box {
	found := make([]point, len(boxes))
	cores := min(runtime.GOMAXPROCS(0), 1+len(boxes)*s.boxCost()/parallelWork)
	for len(s.examiners) < cores {
		s.examiners = append(s.examiners, newExaminer(s))
	}
	parallel.Each(cores, len(boxes), func(worker, i int) {
		if ctx.Err() == nil {
			found[i] = s.examiners[worker].examine(ctx, boxes[i], isLocating)
		}
	})

	for _, e := range s.examiners {
		s.budget.Spend(e.work)
		e.work = 0
	}
	s.boxes += len(boxes)
	toBeat := s.best.value.Hi - s.tolerance()
	for _, p := range found {
		s.consider(p)
	}
	if s.best.value.Hi < toBeat {
		s.descend(ctx, s.best.at)
	}
	return slices.DeleteFunc(boxes, s.isBeaten)
}
