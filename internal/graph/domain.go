package graph

// Need is what a partial operation asks of its argument.
type Need uint8

// The needs.
const (
	NeedPositive    Need = iota // log; a negative power that is not whole
	NeedNonNegative             // roots; asin and acosh after a shift
	NeedNonZero                 // division; the poles of tan and gamma
	NeedPresent                 // Arg is Data with missing values
)

// Guard is the condition of one partial operation of a formula as it was typed.
type Guard struct {
	Need Need
	Arg  *Node  // every entry must meet the need
	When *Node  // a condition, entry by entry, outside which the guard does not apply; or nil
	Text string // the operation as the user wrote it
}
