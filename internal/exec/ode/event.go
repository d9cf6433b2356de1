package ode

// Where a rate jumps at a time τ that moves with a parameter, the sensitivity s of the solution jumps too:
//
//	s after = s before + (f before - f after) dτ
//
// (Galán, Feehery and Barton, 1999). Control of error has already made a step across a jump so
// short that the jump hardly matters within it, so the crossing is looked for on the straight line between its ends.

import (
	"cmp"
	"slices"
)

// Events are the jumps in the rates of a system whose states are those of a smaller one, and then their sensitivities
// along one direction after another. The next call of either function may reuse the memory of its result.
type Events struct {
	// Sides gives the values of step functions, one of which changes wherever a rate jumps.
	Sides func(t float64, y []float64) []float64
	// Delays gives, for one direction after another, the derivative of the time at which each of those changes.
	Delays func(t float64, y []float64) []float64
}

// A crossing is the line from the states y at one time to next at another.
type crossing struct {
	*Solver
	from, to float64
	y, next  []float64
}

// cross adds to next the jumps of the sensitivities on the way from s.y, and reports whether it passed any event.
func (s *Solver) cross(from, to float64, next []float64) (crossed bool) {
	events := s.system.Events
	if events == nil || firstChange(s.sides, events.Sides(to, next)) < 0 {
		return false
	}
	const halvings = 40
	c := crossing{s, from, to, slices.Clone(s.y), next}
	for before := 0.0; firstChange(s.sides, events.Sides(to, next)) >= 0 && before < 1; {
		after := 1.0
		for range halvings {
			if middle := (before + after) / 2; firstChange(s.sides, events.Sides(c.at(middle))) < 0 {
				before = middle
			} else {
				after = middle
			}
		}
		c.jump(before, after)
		before = after
	}
	return true
}

func firstChange(sides, others []float64) int {
	for i, side := range sides {
		if cmp.Compare(side, others[i]) != 0 {
			return i
		}
	}
	return -1
}

// at returns the point at a share of the way.
func (c crossing) at(share float64) (t float64, y []float64) {
	if share == 1 {
		return c.to, c.next
	}
	y = c.explicit.point
	for i, start := range c.y {
		y[i] = start + share*(c.next[i]-start)
	}
	return c.from + share*(c.to-c.from), y
}

// jump moves the whole line by the jump between two shares of it.
func (c crossing) jump(before, after float64) {
	events, rates := c.system.Events, [2][]float64{c.explicit.rate, c.explicit.nextRate}
	t, y := c.at(after)
	c.system.Rate(t, y, rates[1])
	sides := events.Sides(t, y)
	event := firstChange(c.sides, sides)
	copy(c.sides, sides)
	t, y = c.at(before)
	c.system.Rate(t, y, rates[0])
	delays := events.Delays(t, y)
	n := len(y) / (1 + len(delays)/len(sides))
	for i := n; i < len(y); i++ {
		if gap := rates[0][i%n] - rates[1][i%n]; gap != 0 {
			change := gap * delays[(i/n-1)*len(sides)+event]
			c.y[i], c.next[i] = c.y[i]+change, c.next[i]+change
		}
	}
}
