package objective

import (
	"math"
	"strconv"
)

// IsRounded reports whether the end of a range is no short decimal, and so may be what is left of 1/3 or pi.
func IsRounded(end float64) bool {
	const shortDigits = 12
	if math.IsInf(end, 0) || end == math.Trunc(end) && math.Abs(end) < 1e15 {
		return false
	}
	short, _ := strconv.ParseFloat(strconv.FormatFloat(end, 'g', shortDigits, 64), 64)
	return short != end
}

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
	if !IsRounded(end) {
		return end
	}
	return end + direction*math.Abs(end)*0x1p-50
}

// Uncertain returns the entries that b fixes at a rounded value, which stands for any number that rounds to it.
func (b Box) Uncertain() []int {
	var entries []int
	for i, lo := range b.Lo {
		if lo == b.Hi[i] && IsRounded(lo) {
			entries = append(entries, i)
		}
	}
	return entries
}
