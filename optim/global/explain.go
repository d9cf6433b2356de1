package global

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"gdsh/internal/ir/number"
	"gdsh/internal/verify/branch"
	"gdsh/internal/verify/interval"
)

// whyOpen says what keeps the gap from closing.
func (s *search) whyOpen() string {
	if s.best.value.Hi < overflowing {
		return "the function " + s.sense.Pick("falls below", "rises above") +
			" what float64 can hold; scale it down or narrow the ranges"
	}
	alive := s.alive()
	if len(alive) == 0 || s.best.value.Hi-s.lower() <= s.tolerance() {
		return "rounding in the formula is larger than the gap that a proof needs; scale it or remove cancelling terms"
	}
	lowest := slices.MinFunc(alive, func(a, b *box) int { return cmp.Compare(a.lower, b.lower) })
	switch where := s.describe(lowest.sides); {
	case slices.ContainsFunc(lowest.sides, func(side interval.Interval) bool { return side.Mag() > huge }):
		return s.sense.Pick("lower", "higher") +
			" values far out could not be ruled out; give the variables finite ranges"
	case lowest.axis < 0 || !s.outOfRoom:
		return s.sense.Pick("lower", "higher") + " values could not be ruled out beside " + where +
			", where the function is undefined, steep or jumps"
	}
	return "the work budget ran out; narrow the ranges, fix some variables or allow more effort"
}

func (s *search) whyNoPoint() error {
	if len(s.alive()) == 0 {
		return errors.New("the function is undefined everywhere in the range")
	}
	return errors.New("no point was found at which the function is defined and finite; give ranges that hold one")
}

// describe returns a box in words: "x in 0..1, y = 2".
func (s *search) describe(sides []interval.Interval) string {
	return s.perVariable(func(i int) string {
		if side := sides[i]; !s.isNarrow(i, side, speckWidth) {
			return " in " + number.Brief(side.Lo) + ".." + number.Brief(side.Hi)
		}
		return " = " + number.Brief(branch.Roundest(sides[i]))
	})
}

func (s *search) describePoint(x []float64) string {
	return s.perVariable(func(i int) string { return " = " + number.Brief(x[i]) })
}

// perVariable lists the names of the first few variables, each followed by its text.
func (s *search) perVariable(text func(i int) string) string {
	const mostNamed = 6
	var texts []string
	for i, v := range s.f.Params() {
		if i == mostNamed {
			return strings.Join(texts, ", ") + ", ..."
		}
		texts = append(texts, v.Name+text(i))
	}
	return strings.Join(texts, ", ")
}
