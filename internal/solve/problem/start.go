package problem

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gdsh/internal/ir/number"
	"gdsh/internal/sym/format"
	"gdsh/internal/verify/probe"
)

// The search for a point where the function is defined tries at most this many, and fewer if they cost much.
const (
	maxStartTries = 2000
	minStartTries = 24
	startWork     = 2e9
)

// Starts draws the starts that a user's options describe.
type Starts struct {
	// Evaluate gives the function's value. A caller that has compiled a way to it may put that here.
	Evaluate func(x []float64) float64

	objective *Objective
	box       Box
	from      Box // a single number where given, a finite range where random, the whole line where left out
	random    *rand.Rand
	drawn     int
	value     float64
}

// NewStarts checks a start that is given as numbers or as ranges, either one for all entries or one for each.
// A range of one number gives that entry, a finite range draws it, and the whole line leaves it to the default.
func NewStarts[R Range](o *Objective, box Box, from []float64, ranges []R, seed uint64) (*Starts, error) {
	f := o.Function()
	if len(from) > 0 && len(ranges) > 0 {
		return nil, errors.New("the start is given both as numbers and as ranges; give one of them")
	}
	if len(from) > 1 && len(from) != o.Len() {
		return nil, wrongLength(f, "from", len(from), "value")
	}
	spans := make([]span, 0, len(from)+len(ranges))
	for _, x := range from {
		spans = append(spans, span{x, x})
	}
	for _, r := range ranges {
		spans = append(spans, span(r))
	}
	for i, s := range spans[:min(len(spans), o.Len())] {
		switch open := math.IsInf(s.Lo, -1) && math.IsInf(s.Hi, 1); {
		case open || number.IsFinite(s.Lo) && number.IsFinite(s.Hi):
		case s.Lo < s.Hi:
			return nil, fmt.Errorf("from gives %s the range %v; a random start needs two finite ends",
				format.EntryName(f, i), s)
		default:
			return nil, fmt.Errorf("from gives %s the value %s; a start must be a finite number",
				format.EntryName(f, i), number.Brief(s.Lo+s.Hi))
		}
	}
	given, err := newBox(f, "from", spans)
	if err != nil {
		return nil, err
	}
	random := rand.New(rand.NewPCG(seed, 0x5eed))
	return &Starts{Evaluate: o.Value, objective: o, box: box, from: given, random: random}, nil
}

// Given returns the start as it was given, with a range for each entry.
func (s *Starts) Given() Box { return s.from }

// IsFixed reports whether every entry is given as a number, so that all starts are the same.
func (s *Starts) IsFixed() bool { return slices.Equal(s.from.Lo, s.from.Hi) }

// Next writes a start into x, at which the function is defined and finite, and reports whether a given entry had to
// be moved inside the bounds. Entries that were left out are 0 in the first start if that will do, and else random.
func (s *Starts) Next(ctx context.Context, x []float64) (moved bool, err error) {
	moved = s.drawAll(x)
	if s.isDefined(x) {
		return moved, nil
	}
	if s.IsFixed() {
		return false, cmp.Or(ctx.Err(), fmt.Errorf("cannot start: %w", s.objective.Explain(ctx, x)))
	}
	first := slices.Clone(x)
	for try := range int(max(minStartTries, min(maxStartTries, startWork/s.objective.Cost()))) {
		if err := errors.Join(ctx.Err(), s.objective.Err()); err != nil {
			return false, err
		}
		moved = s.draw(x, try)
		if s.isDefined(x) {
			return moved, nil
		}
	}
	return false, fmt.Errorf("found no start at which the function is defined, so give one with from=; %w",
		s.objective.Explain(ctx, first))
}

// Value returns the function's value at the start that Next gave last.
func (s *Starts) Value() float64 { return s.value }

func (s *Starts) isDefined(x []float64) bool {
	s.value = s.Evaluate(x)
	return number.IsFinite(s.value)
}

// drawAll is Next without the test that the function is defined at x.
func (s *Starts) drawAll(x []float64) (moved bool) {
	s.drawn++
	if s.drawn == 1 {
		return s.draw(x, atZero)
	}
	return s.draw(x, probe.EitherSign)
}

// atZero is the try that leaves at 0 the entries that were left out.
const atZero = -1

func (s *Starts) draw(x []float64, try int) (moved bool) {
	i := 0
	for _, p := range s.objective.Function().Params() {
		_, cols := p.Shape.Extent()
		for k := range p.Shape.Len() {
			switch lo, hi := s.from.Lo[i], s.from.Hi[i]; {
			case s.from.IsOpen(i) && try == atZero:
				x[i] = 0
			case s.from.IsOpen(i):
				x[i] = s.inside(i, probe.Guess(s.random, try, i, len(x), p.Shape.IsSquare() && k/cols != k%cols))
			case lo <= s.box.Hi[i] && hi >= s.box.Lo[i]:
				x[i] = probe.Between(s.random, max(lo, s.box.Lo[i]), min(hi, s.box.Hi[i]))
			default:
				x[i], moved = lo, true
			}
			i++
		}
	}
	s.box.Clamp(x)
	return moved
}

// inside turns a guess that knows nothing of the bounds of entry i into one that lies strictly between them.
func (s *Starts) inside(i int, guess float64) float64 {
	switch lo, hi := s.box.Lo[i], s.box.Hi[i]; {
	case number.IsFinite(lo) && number.IsFinite(hi) && (s.drawn > 1 || guess <= lo || guess >= hi):
		return probe.Between(s.random, lo, hi)
	case guess <= lo:
		return lo + math.Abs(guess)*max(1, math.Abs(lo))
	case guess >= hi:
		return hi - math.Abs(guess)*max(1, math.Abs(hi))
	}
	return guess
}
