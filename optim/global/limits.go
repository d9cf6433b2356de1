package global

import (
	"context"
	"math"
	"slices"
	"strconv"

	"gdsh/internal/base/xslices"
	"gdsh/internal/verify/ball"
	"gdsh/internal/verify/branch"
	"gdsh/internal/verify/interval"
	"gdsh/internal/verify/ranges"
)

// These tests tell a minimum from a limit that is only approached. They choose
// the words of a result and the places it lists, and no bound rests on them.

// missedLimit returns the round point that a cluster closes in on, if the function is undefined or jumps up there.
func (s *search) missedLimit(c cluster) []float64 {
	limit, sides := slices.Clone(c.at), slices.Clone(c.hull)
	for i, side := range c.hull {
		if round := branch.Roundest(side); len(strconv.FormatFloat(round, 'g', -1, 64)) <= len("-1.234") {
			limit[i], sides[i] = round, ranges.Decimal(round).Bounds
		}
	}
	value := s.examiners[0].value
	if value.Over(c.hull)[0].Grade >= interval.Continuous || s.reaches(value.Over(sides)[0].Lo) {
		return nil
	}
	return limit
}

// fallsOutward reports whether the function is certainly lower further out along the unbounded sides than at x.
func (s *search) fallsOutward(ctx context.Context, x []float64, sides []interval.Interval) bool {
	further := ball.Floats(x...)
	for i, side := range sides {
		if !side.IsBounded() && side.Mig() > huge { // all that is nearer was ruled out
			return true
		}
		if !side.IsBounded() {
			further[i] = further[i].Shift(1)
		}
	}
	if s.isConstrained() { // the way out may leave the feasible set
		return !branch.Box(sides).IsBounded() && s.risesInward(ctx, x, sides)
	}
	return s.drop(ctx, x, further).IsPositive()
}

// seemsUnbounded reports whether the best point looks to be on a way down without end.
func (s *search) seemsUnbounded(ctx context.Context) bool {
	if s.isConstrained() {
		return s.best.value.Hi < -huge
	}
	return s.keepsFalling(ctx) || s.isBesidePole() || s.best.value.Hi < overflowing && !s.region.outer.IsBounded()
}

// isBesidePole reports whether the function climbs most of the way back to 0 a hair from the best point.
func (s *search) isBesidePole() bool {
	for i, side := range s.neighbourhood(s.best.at, 1e-9) {
		for _, end := range [...]float64{side.Lo, side.Hi} {
			x := slices.Clone(s.best.at)
			x[i] = end
			if value := s.evaluate(x).value; value.Lo > s.best.value.Hi/1000 && s.best.value.Hi < -1e6 {
				return true
			}
		}
	}
	return false
}

// heading returns where the best point seems to be on its way to.
func (s *search) heading() []float64 {
	x := xslices.Map(s.neighbourhood(s.best.at, 1e-12), branch.Roundest)
	for i, v := range x {
		isFarOut := math.Abs(v) > huge || math.Abs(v) > 100 && s.best.value.Hi < overflowing
		if isFarOut && !s.region.outer[i].IsBounded() {
			x[i] = math.Copysign(inf, v)
		}
	}
	return x
}

// keepsFalling reports whether the function goes on down from the best point, beyond what float64 can reach:
// far further out along its huge entries, and far closer to the round numbers that its other entries are beside.
func (s *search) keepsFalling(ctx context.Context) bool {
	const bits = 500
	x := s.best.at
	further := ball.Floats(xslices.Map(s.neighbourhood(x, 1e-12), branch.Roundest)...)
	for i, v := range x {
		if math.Abs(v) > huge && !s.region.outer[i].IsBounded() {
			further[i] = ball.Float(v).Shift(bits)
		} else {
			further[i] = probing.Add(further[i], probing.Sub(ball.Float(v), further[i]).Shift(-bits))
		}
	}
	lo, _ := s.drop(ctx, x, further).Bounds()
	return lo > 0.1
}

const (
	huge                   = 1e15 // an entry this large is taken to be on its way to infinity
	probing ball.Precision = 2048
)

// drop returns by how much the function is lower at further than at x.
func (s *search) drop(ctx context.Context, x []float64, further []ball.Ball) ball.Ball {
	const maxCost = 20_000
	if s.value.cost > maxCost {
		return ball.Unknown()
	}
	here, err := s.value.At(ctx, ball.Floats(x...), probing)
	there, laterErr := s.value.At(ctx, further, probing)
	if err != nil || laterErr != nil {
		return ball.Unknown()
	}
	return probing.Sub(here[0], there[0])
}
