package fitting

// The search for a start. Each try draws a batch of guesses, keeps the one that fits best once its linear parameters
// are projected out, and takes a few steps from it. Tries take turns between fresh guesses and the best fit so far
// with one component guessed anew, which is how several peaks or frequencies get found one after another.

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gdsh/internal/exec/vm"
	"gdsh/internal/solve/initial"
	"gdsh/internal/solve/leastsq"
	"gdsh/internal/solve/problem"
)

const (
	batchSize    = 16
	maxWaveBatch = 2048
	trySteps     = 40
	finalists    = 4
	searchWork   = 2e10 // in the units of [vm.Program.Cost]
	// A search ends after this many tries in a row that find nothing better, for each nonlinear parameter and one more.
	patience         = 5
	doubtfulPatience = 25 // while the best fit looks wrong
)

// candidate is a point with its sum of squares on the sample.
type candidate struct {
	x   []float64
	rss float64
}

type search struct {
	*solver
	guesser  *initial.Guesser
	from     problem.Box // as in [Problem]
	best     []candidate // distinct fits, the best first
	doubtful bool
	jumpers  []int // the parameters that say where the curve jumps
}

// search returns the best few starts that it finds, beginning with any that are known.
func (s *solver) search(ctx context.Context, from problem.Box, known ...candidate) ([]candidate, error) {
	guesser, err := s.newGuesser(ctx)
	if err != nil {
		return nil, err
	}
	h := &search{solver: s, guesser: guesser, from: from, doubtful: true}
	h.jumpers = s.sample.within(jumps(s.sample.curve)...)
	for _, c := range known {
		h.offer(ctx, c)
	}
	components, limit := s.sample.components(), s.sample.Work()+searchWork
	for try, idle := 0, 0; idle < h.patience() && s.sample.Work() < limit && ctx.Err() == nil; try++ {
		template := unknown(len(s.whole.params))
		if len(h.best) > 0 && try%3 != 0 {
			h.keepAllBut(template, components)
		}
		idle++
		leads := h.offer(ctx, h.try(ctx, template))
		if leads {
			idle = 0
		}
	}
	return h.best, nil
}

func (s *solver) newGuesser(ctx context.Context) (*initial.Guesser, error) {
	response, err := vm.Evaluate(ctx, s.sample.response)
	if err != nil {
		return nil, err
	}
	thinning := float64(s.whole.rows) / float64(s.sample.rows)
	return initial.New(ctx, s.sample.curve, s.sample.params, response.Data, thinning, s.random)
}

func (h *search) patience() int {
	curved := len(h.whole.params) - h.whole.linear
	switch {
	case len(h.best) > 0 && math.Sqrt(h.best[0].rss) <= 1e-13*h.sample.Size:
		return 0
	case h.doubtful || len(h.jumpers) > 0:
		return doubtfulPatience * (1 + curved)
	}
	return patience * (1 + curved)
}

// keepAllBut copies the nonlinear parameters of the best fit into template, but for one component or some at random.
func (h *search) keepAllBut(template []float64, components [][]int) {
	linear := h.whole.linear
	copy(template[linear:], h.best[0].x[linear:])
	if len(components) > 1 {
		for range 1 + h.random.IntN(4)/3 {
			for _, j := range components[h.random.IntN(len(components))] {
				template[j] = math.NaN()
			}
		}
		return
	}
	for range (len(template) - linear + 1) / 2 {
		template[linear+h.random.IntN(len(template)-linear)] = math.NaN()
	}
}

// try returns a rough fit from the best of a batch of guesses at the open entries of template.
func (h *search) try(ctx context.Context, template []float64) candidate {
	h.tries++
	best, x := candidate{slices.Clone(template), math.Inf(1)}, make([]float64, len(template))
	nudging := len(h.jumpers) > 0 && len(h.best) > 0 && h.tries%2 == 0
	// Small batches keep in the running the guesses that fit badly at first, yet lead somewhere.
	for drawn, batch := 0, 1+h.random.IntN(2*batchSize); drawn < batch && ctx.Err() == nil; drawn++ {
		copy(x, template)
		// A wave only fits within about one cycle of the right frequency, so all of them need a look.
		batch = max(batch, int(min(maxWaveBatch, h.draw(x))))
		if nudging {
			h.nudge(x)
		}
		if rss := h.sample.Project(ctx, x); rss < best.rss {
			best.rss = rss
			copy(best.x, x)
		}
	}
	if !math.IsInf(best.rss, 1) {
		best.rss, _ = h.sample.Descend(ctx, best.x, leastsq.Descent{MinGain: h.resolution(), MaxSteps: trySteps})
	}
	return best
}

// nudge brings the places of jumps most of the way back to those of the best fit. No gradient leads to the right row.
func (h *search) nudge(x []float64) {
	for _, j := range h.jumpers {
		share := math.Pow(float64(h.sample.rows), -h.random.Float64())
		x[j] = h.best[0].x[j] + share*(x[j]-h.best[0].x[j])
	}
}

// draw fills in the open entries of x within the bounds, and returns what [initial.Guesser.Draw] does.
func (h *search) draw(x []float64) (frequencies float64) {
	within := func(lo, hi float64) float64 { return lo + (hi-lo)*h.random.Float64() }
	for j := range x {
		if lo, hi := h.from.Lo[j], h.from.Hi[j]; math.IsNaN(x[j]) && !math.IsInf(lo, 0) {
			x[j] = within(lo, hi)
		}
	}
	frequencies = h.guesser.Draw(x)
	for j := range x {
		switch lo, hi := h.whole.box.Lo[j], h.whole.box.Hi[j]; {
		case lo <= x[j] && x[j] <= hi, h.from.Lo[j] == h.from.Hi[j]:
		case lo <= -x[j] && -x[j] <= hi:
			x[j] = -x[j]
		case !math.IsInf(hi-lo, 0):
			x[j] = within(lo, hi)
		case x[j] < lo:
			x[j] = lo + within(0, 2*(lo-x[j]))
		default:
			x[j] = hi - within(0, 2*(x[j]-hi))
		}
	}
	h.whole.box.Clamp(x)
	return frequencies
}

// resolution is the share by which sums of squares on the sample must differ to count as different fits.
func (s *solver) resolution() float64 { return min(1e-3, 1/float64(s.sample.rows)) }

func (s *solver) areAlike(a, b candidate) bool { return math.Abs(a.rss-b.rss) <= s.resolution()*a.rss }

// offer ranks a candidate, and reports whether it is clearly the best so far.
func (h *search) offer(ctx context.Context, c candidate) bool {
	isSame := func(known candidate) bool { return h.areAlike(known, c) }
	if !(c.rss < math.Inf(1)) || slices.ContainsFunc(h.best, isSame) {
		return false
	}
	leads := len(h.best) == 0 || c.rss < h.best[0].rss
	if leads {
		rss, _ := h.sample.Descend(ctx, c.x, leastsq.Descent{MinGain: 1e-7, MaxSteps: 4 * trySteps})
		if !math.IsNaN(rss) {
			c.rss = rss
		}
		residuals, _ := h.sample.Residuals(ctx, c.x) // it only fails on cancellation, which ends the search
		h.guesser.Focus(residuals)
		h.doubtful = h.looksWrong(residuals)
	}
	h.best = append(h.best, c)
	slices.SortStableFunc(h.best, func(a, b candidate) int { return cmp.Compare(a.rss, b.rss) })
	h.best = h.best[:min(len(h.best), finalists)]
	return leads
}

// looksWrong reports whether residuals on the sample hold most of the data's variation, or follow a pattern.
func (s *solver) looksWrong(residuals []float64) bool {
	squares, products := 0.0, 0.0
	for i, r := range residuals {
		squares += r * r
		if i > 0 {
			products += r * residuals[i-1]
		}
	}
	rows := float64(len(residuals))
	variation := s.spread * s.spread * rows / float64(s.whole.rows)
	return squares > variation/4 || products > squares*max(0.15, 1.5/math.Sqrt(rows))
}
