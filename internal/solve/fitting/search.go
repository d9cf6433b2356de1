package fitting

// The search for a start. Each try draws a batch of guesses, keeps the one that fits best once its linear parameters
// are projected out, and takes a few steps from it. Tries take turns between fresh guesses and the best fit so far
// with one component guessed anew, which is how several peaks or frequencies get found one after another.

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gdsh/internal/exec/ode"
	"gdsh/internal/ir/number"
	"gdsh/internal/solve/bounds"
)

const (
	batchSize      = 16
	maxWaveBatch   = 2048
	trySteps       = 40
	roughTolerance = 1e-5 // of the differential equations of a try
	finalists      = 4
	searchWork     = 2e10 // floating-point operations
	// A search ends after this many tries in a row that find nothing better, for each nonlinear parameter and one more.
	patience         = 5
	doubtfulPatience = 25 // while the best fit looks wrong
)

// A landscape is what a search goes over. Its scores are the deviance per row, which for least squares is the
// logarithm of the sum of squares. They are NaN where the model is undefined.
type landscape interface {
	// score may improve the linear parameters in x.
	score(ctx context.Context, x []float64) float64
	// descend moves x downhill until steps gain less than the given score, and returns the score there.
	descend(ctx context.Context, x []float64, leastGain float64, maxSteps int) float64
	// review notes the best fit so far, and reports whether it looks wrong.
	review(ctx context.Context, x []float64) bool
	// guess is [initial.Guesser.Draw].
	guess(x []float64) (frequencies float64)
	// work counts the floating-point operations so far.
	work() int
}

// candidate is a point with its score.
type candidate struct {
	x     []float64
	score float64
}

type search struct {
	landscape
	structure
	box, from bounds.Box // as in [Problem]
	rows      int
	perfect   float64 // a score that cannot be beaten
	random    *rand.Rand
	// isAhead says that the known fit is a minimum that explains most of the data. What beats such a fit is found soon,
	// and a pattern that lasts is more likely the fault of the model.
	isAhead bool

	tries    int
	best     []candidate // distinct fits, the best first
	doubtful bool
	confirms bool        // it began with a fit, and only looks for a better one
	fresh    int         // tries from guesses at all parameters
	reached  []candidate // the distinct fits that those led to
}

// run returns the best few starts that it finds, beginning with any that are known.
func (s *search) run(ctx context.Context, known ...candidate) []candidate {
	rough, inTries := ode.ForGuesses(ctx, roughTolerance)
	ctx, inOffers := ode.ForGuesses(ctx, 0)
	work := func() int { return s.work() + *inTries + *inOffers }
	s.doubtful = true
	for _, c := range known {
		s.offer(ctx, c)
	}
	s.confirms, s.doubtful = len(known) > 0, s.doubtful && !s.isAhead
	limit := work() + searchWork
	for idle := 0; idle < s.patience() && work() < limit && ctx.Err() == nil; {
		template := unknown(len(s.box.Lo))
		if len(s.best) > 0 && s.tries%3 != 0 {
			s.keepAllButOne(template)
		}
		idle++
		c := s.try(rough, template)
		if !slices.ContainsFunc(template, number.IsFinite) {
			s.count(c)
		}
		leads := s.offer(ctx, c)
		if leads {
			idle = 0
		}
	}
	return s.best
}

func (s *search) count(c candidate) {
	s.fresh++
	if !slices.ContainsFunc(s.reached, func(known candidate) bool { return areAlike(known, c, s.rows) }) {
		s.reached = append(s.reached, c)
	}
}

// hasSeenAll reports whether fresh tries have ended at so few places that less than half a further one is to be
// expected (the stopping rule of Boender and Rinnooy Kan, 1987).
func (s *search) hasSeenAll() bool {
	n, w := float64(s.fresh), float64(len(s.reached))
	return n > w+2 && w*(n-1)/(n-w-2) <= w+0.5
}

func (s *search) patience() int {
	curved := len(s.box.Lo) - s.linear
	switch {
	case len(s.best) > 0 && s.best[0].score <= s.perfect:
		return 0
	case s.confirms && len(s.jumpers) == 0 && s.hasSeenAll():
		return 0
	case s.doubtful && !s.hasSeenAll() || len(s.jumpers) > 0:
		return doubtfulPatience * (1 + curved)
	}
	return patience * (1 + curved - s.repeats)
}

// keepAllButOne copies the nonlinear parameters of the best fit into template, but for a component or some at random.
func (s *search) keepAllButOne(template []float64) {
	copy(template[s.linear:], s.best[0].x[s.linear:])
	if len(s.components) > 1 {
		for range 1 + s.random.IntN(4)/3 {
			for _, j := range s.components[s.random.IntN(len(s.components))] {
				template[j] = math.NaN()
			}
		}
		return
	}
	for range (len(template) - s.linear + 1) / 2 {
		template[s.linear+s.random.IntN(len(template)-s.linear)] = math.NaN()
	}
}

// try returns a rough fit from the best of a batch of guesses at the open entries of template.
func (s *search) try(ctx context.Context, template []float64) candidate {
	s.tries++
	// Small batches keep in the running the guesses that fit badly at first, yet lead somewhere.
	best := s.bestGuess(ctx, template, 1+s.random.IntN(2*batchSize))
	if !math.IsInf(best.score, 1) {
		best.score = s.descend(ctx, best.x, resolution(s.rows), trySteps)
	}
	return best
}

func (s *search) bestGuess(ctx context.Context, template []float64, batch int) candidate {
	best, x := candidate{slices.Clone(template), math.Inf(1)}, make([]float64, len(template))
	nudging := len(s.jumpers) > 0 && len(s.best) > 0 && s.tries%2 == 0
	for drawn := 0; drawn < batch && ctx.Err() == nil; drawn++ {
		copy(x, template)
		// A wave only fits within about one cycle of the right frequency, so all of them need a look.
		batch = max(batch, int(min(maxWaveBatch, s.draw(x))))
		if nudging {
			s.nudge(x)
		}
		score := s.score(ctx, x)
		if score < best.score {
			best.score = score
			copy(best.x, x)
		}
	}
	return best
}

// nudge brings the places of jumps most of the way back to those of the best fit. No gradient leads to the right row.
func (s *search) nudge(x []float64) {
	for _, j := range s.jumpers {
		share := math.Pow(float64(s.rows), -s.random.Float64())
		x[j] = s.best[0].x[j] + share*(x[j]-s.best[0].x[j])
	}
}

// draw fills in the open entries of x within the bounds, and returns what guess does.
func (s *search) draw(x []float64) (frequencies float64) {
	within := func(lo, hi float64) float64 { return lo + (hi-lo)*s.random.Float64() }
	for j := range x {
		if lo, hi := s.from.Lo[j], s.from.Hi[j]; math.IsNaN(x[j]) && !math.IsInf(lo, 0) {
			x[j] = within(lo, hi)
		}
	}
	frequencies = s.guess(x)
	for j := range x {
		switch lo, hi := s.box.Lo[j], s.box.Hi[j]; {
		case lo <= x[j] && x[j] <= hi, s.from.Lo[j] == s.from.Hi[j]:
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
	s.box.Clamp(x)
	return frequencies
}

// resolution is how far scores on so many rows must differ to count as different fits.
func resolution(rows int) float64 { return min(1e-3, 1/float64(rows)) }

func areAlike(a, b candidate, rows int) bool {
	return a.score == b.score || math.Abs(a.score-b.score) <= resolution(rows)
}

// offer ranks a candidate, and reports whether it is clearly the best so far.
func (s *search) offer(ctx context.Context, c candidate) bool {
	isSame := func(known candidate) bool { return areAlike(known, c, s.rows) }
	if !(c.score < math.Inf(1)) || slices.ContainsFunc(s.best, isSame) {
		return false
	}
	leads := len(s.best) == 0 || c.score < s.best[0].score
	if leads {
		score := s.descend(ctx, c.x, 1e-7, 4*trySteps)
		if !math.IsNaN(score) {
			c.score = score
		}
		s.doubtful = s.review(ctx, c.x)
	}
	s.best = append(s.best, c)
	slices.SortStableFunc(s.best, func(a, b candidate) int { return cmp.Compare(a.score, b.score) })
	s.best = s.best[:min(len(s.best), finalists)]
	return leads
}
