package global

import (
	"context"
	"math"

	"gdsh/internal/verify/ball"
	"gdsh/internal/verify/interval"
)

const sharpening ball.Precision = 384

const (
	sharpeningSteps = 256
	// maxSharpenedCost bounds the operations of one step along all variables.
	maxSharpenedCost = 400
)

// sharpen looks between the float64 numbers beside p. Where the slope is vertical, as that of sqrt(x - 0.1), none
// of them comes close to the minimum. The point that it returns stands for the one found, which rounds to about it.
func (s *search) sharpen(ctx context.Context, p point) point {
	if p.at == nil || s.value.cost*len(p.at) > maxSharpenedCost {
		return p
	}
	x := ball.Floats(p.at...)
	lowest := s.valueInside(ctx, x)
	if !lowest.IsReal() {
		lowest = ball.Float(p.value.Hi)
	}
	for bits := 50; bits < 50+sharpeningSteps && ctx.Err() == nil; bits++ {
		for i, v := range p.at {
			step := ball.Float(math.Abs(v)).Shift(-bits)
			for _, trial := range []ball.Ball{sharpening.Add(x[i], step), sharpening.Sub(x[i], step)} {
				before := x[i]
				x[i] = trial
				if value := s.valueInside(ctx, x); sharpening.Sub(lowest, value).IsPositive() {
					lowest = value
					break
				}
				x[i] = before
			}
		}
	}
	lo, hi := lowest.Bounds()
	return point{p.at, interval.Interval{Lo: lo, Hi: min(hi, p.value.Hi)}}
}

// valueInside returns the function at x, which is unknown unless x is certainly in the range.
func (s *search) valueInside(ctx context.Context, x []ball.Ball) ball.Ball {
	for i, side := range s.region.exact {
		if !side.Holds(x[i], sharpening) {
			return ball.Unknown()
		}
	}
	values, err := s.value.At(ctx, x, sharpening)
	if err != nil {
		return ball.Unknown()
	}
	return values[0]
}
