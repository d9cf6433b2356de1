// Package enclose evaluates graphs with certainty: over a box in interval
// arithmetic, and at a point in high precision with a bound on the error.
//
// Exact constants, pi and e stand for the true real numbers. Data and rounded
// constants stand for the float64 numbers they are, unless [Tape.WithRounding] is used.
package enclose

import (
	"math"
	"slices"

	"gdsh/internal/ir/number"
	"gdsh/internal/ir/op"
	"gdsh/internal/verify/interval"
)

// Tape is a list of formulas written out as steps on numbers. It is immutable and safe to share.
//
// Each step writes a register of its own. The first registers hold the entries of the variables.
type Tape struct {
	inputs    int
	varies    []bool // for each register, whether it depends on the variables
	constants []constant
	fixed     []step // those that do not depend on the variables
	steps     []step
	outputs   []register
	guards    []register // conditions that all hold on the domain
	loose     bool       // rounded numbers are uncertain by half a unit in the last place
}

type register int32

type step struct {
	op      op.Op
	to      register
	x, y, z register // arguments; those that op does not take repeat x
}

// Steps that are cheaper or more often exact than the products and powers they stand for.
const (
	subtract = op.Count + iota
	divide
	square
	timesLog // x*log(x), which stays bounded towards 0
	sinc     // sin(x)/x, likewise
)

type constant struct {
	to    register
	isPi  bool
	value number.Number
}

// InputLen returns the number of entries in a point or a box.
func (t *Tape) InputLen() int { return t.inputs }

// OutputLen returns the number of entries in all outputs together.
func (t *Tape) OutputLen() int { return len(t.outputs) }

// Cost returns the work of one evaluation, counted in additions.
func (t *Tape) Cost() int {
	cost := t.inputs + len(t.outputs)
	for _, s := range t.steps {
		switch {
		case s.op.Cost() > op.CallCost && s.op != op.Pow:
			cost += 50
		case s.op == op.Add || s.op == op.Mul || subtract <= s.op && s.op <= square:
			cost++
		default:
			cost += 5
		}
	}
	return cost
}

// WithRounding returns a tape on which data and rounded constants, unless they are whole, stand
// for any number that rounds to them. A sign that is certain on it does not come from their rounding.
func (t *Tape) WithRounding() *Tape {
	loose := *t
	loose.loose = true
	return &loose
}

// IsExact reports whether t is free of the numbers that WithRounding would loosen.
func (t *Tape) IsExact() bool { return !slices.ContainsFunc(t.constants, constant.isRounded) }

func (c constant) isRounded() bool {
	_, whole := c.value.Int()
	return !c.value.IsExact() && !whole && !math.IsNaN(c.value.Float64())
}

func (c constant) interval(loose bool) interval.Interval {
	switch {
	case c.isPi:
		return interval.Pi()
	case loose && c.isRounded():
		return interval.Around(c.value.Float64())
	}
	return interval.Number(c.value)
}
