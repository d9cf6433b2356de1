package op

import "math"

// Traits are what is known of an operation. The zero value of each says that nothing is.
type Traits struct {
	Name       string
	Smoothness Smoothness
	Switch     Switch
	Sign       SignRule

	// These describe a function of one number.

	Parity    Parity
	Direction Direction // with this, intervals trust the float64 form to 4 units in the last place
	Convexity Convexity
	Domain    Span
	Range     Span

	BoundedDerivative bool // bounded wherever the arguments are
	Fragile           bool // usual formulas around it overflow or cancel, so the pass to stable forms looks at them
	Cost              int  // of one entry, in multiplications, where that is not that of exp

	byShapes []int

	unary   func(x float64) float64
	binary  func(x, y float64) float64
	ternary func(x, y, z float64) float64
}

// Traits returns the row of o, which the caller must not change.
func (o Op) Traits() *Traits { return &table[o] }

// Smoothness says how an operation behaves inside its domain.
type Smoothness uint8

// The kinds of smoothness.
const (
	Opaque Smoothness = iota // not known
	Steps                    // constant between jumps, so that its derivative shows nothing
	Jumps                    // smooth between jumps
	Kinks                    // continuous, and smooth between kinks
	Smooth                   // analytic, but for vertical tangents at single points
)

// IsSmooth reports whether o is known to have neither kinks nor jumps. Proofs ask this.
func (o Op) IsSmooth() bool { return table[o].Smoothness == Smooth }

// MayJump reports whether o is not known to be continuous. Proofs ask this.
func (o Op) MayJump() bool { return table[o].Smoothness < Kinks }

// IsPiecewise reports whether o is known to have kinks or jumps. Searches ask this.
func (o Op) IsPiecewise() bool { return !o.IsSmooth() && table[o].Smoothness != Opaque }

// IsStep reports whether o is constant between jumps.
func (o Op) IsStep() bool { return table[o].Smoothness == Steps }

// Switch says where a piecewise operation goes from one piece to another.
type Switch uint8

// The places of a switch.
const (
	AtZero        Switch = iota + 1 // where the first argument is 0
	AtWhole                         // where it is a whole number
	AtHalf                          // where it is halfway between two
	AtTie                           // where two arguments, or two entries along an axis, are equal
	WithCondition                   // where an argument that is a condition does
)

// SignRule says what the signs of its arguments show of the sign of an operation.
type SignRule uint8

// The rules of sign.
const (
	Positive         SignRule = iota + 1
	NonNegative               // whatever its arguments
	KeepsSign                 // positive or not negative if all arguments are; with one number, of the same sign
	KeepsNonNegative          // not negative if no argument is
)

// Parity says what negating the argument does.
type Parity uint8

// The parities.
const (
	Even Parity = iota + 1
	Odd
)

// Direction says which way a monotone function goes.
type Direction int8

// The directions.
const (
	Rising  Direction = 1
	Falling Direction = -1
)

// Convexity gives the sign of the curvature on each side of 0.
type Convexity struct{ Below, Above int8 }

var (
	convex     = Convexity{1, 1}
	concave    = Convexity{-1, -1}
	steepening = Convexity{-1, 1}
	flattening = Convexity{1, -1}
)

// Span is the real numbers between two ends. The zero value is the whole line.
type Span struct {
	lo, hi float64
	Closed bool // the finite ends belong to it
}

// Ends returns the ends of s, which may be infinite.
func (s Span) Ends() (lo, hi float64) {
	if s.lo == s.hi {
		return math.Inf(-1), math.Inf(1)
	}
	return s.lo, s.hi
}

func above(lo float64) Span       { return Span{lo, math.Inf(1), false} }
func from(lo float64) Span        { return Span{lo, math.Inf(1), true} }
func between(lo, hi float64) Span { return Span{lo, hi, false} }
func within(lo, hi float64) Span  { return Span{lo, hi, true} }

// CallCost is what exp, log and their like cost, in multiplications.
const CallCost = 16

// Cost returns the rough cost of one entry of an elementwise operation, in multiplications.
func (o Op) Cost() int {
	switch t := &table[o]; {
	case t.Cost > 0:
		return t.Cost
	case t.Smoothness == Steps || t.Smoothness == Kinks:
		return 1
	}
	return CallCost
}

// Unary returns the float64 form of o, or nil unless o.IsUnary.
func (o Op) Unary() func(x float64) float64 { return table[o].unary }

// Binary returns the float64 form of o, or nil unless o.IsBinary.
func (o Op) Binary() func(x, y float64) float64 { return table[o].binary }

// Ternary returns the float64 form of o, or nil unless o.IsTernary.
func (o Op) Ternary() func(x, y, z float64) float64 { return table[o].ternary }

// ExactPoint returns a point of the graph of a function of one number that float64 holds exactly, if it has one of
// the usual: a value of 0, 1/2 or 1 at 0, or of 0 at 1.
func (o Op) ExactPoint() (x, y float64, ok bool) {
	f := o.Unary()
	if y := f(0); y == 0 || y == 0.5 || y == 1 {
		return 0, y, true
	}
	return 1, 0, f(1) == 0
}

// Truth returns 1 for true and 0 for false.
func Truth(b bool) float64 {
	if b {
		return 1
	}
	return 0
}
