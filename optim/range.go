package optim

import "math"

// Range is the numbers from Lo to Hi, both included. Either end may be infinite.
//
// As a bound it confines one entry of the point. As a start it stands for a random number in the range.
type Range struct{ Lo, Hi float64 }

// Anywhere returns the range of all numbers. It sets no bound, and in a start it leaves the entry to the default.
func Anywhere() Range { return Range{math.Inf(-1), math.Inf(1)} }

// AtLeast returns the range from lo up.
func AtLeast(lo float64) Range { return Range{lo, math.Inf(1)} }

// AtMost returns the range up to hi.
func AtMost(hi float64) Range { return Range{math.Inf(-1), hi} }

// Exactly returns the range that holds x alone.
func Exactly(x float64) Range { return Range{x, x} }
