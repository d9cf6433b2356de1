package bounds

import (
	"math"

	"gdsh/internal/ir/number"
)

// Inner returns b with its rounded ends moved a few steps inward, so that a counterexample
// found in it lies in the range that was meant. Bounds too close together for that stay as they are.
func (b Box) Inner() Box {
	inner := b.Clone()
	for i, lo := range b.Lo {
		if lo, hi := inward(lo, 1), inward(b.Hi[i], -1); lo <= hi {
			inner.Lo[i], inner.Hi[i] = lo, hi
		}
	}
	return inner
}

func inward(end, direction float64) float64 {
	if !number.IsRounded(end) {
		return end
	}
	return end + direction*math.Abs(end)*0x1p-50
}

// Uncertain returns the entries that b fixes at a rounded value, which stands for any number that rounds to it.
func (b Box) Uncertain() []int {
	var entries []int
	for i, lo := range b.Lo {
		if lo == b.Hi[i] && number.IsRounded(lo) {
			entries = append(entries, i)
		}
	}
	return entries
}
