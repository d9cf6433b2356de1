// Package budget bounds searches by the work they do rather than by the clock,
// so that one that is cut short ends at the same point on every machine.
package budget

import (
	"context"
	"errors"
)

// ErrExhausted is the error of a budget that has run out.
var ErrExhausted = errors.New("the budget of work ran out")

// pollBits sets how often the context is looked at: once in 1<<pollBits operations.
const pollBits = 10

// A Budget is a number of operations that may still be done, and the context that may end them sooner.
// An operation is one arithmetic step on one number, interval or term. A Budget is for one goroutine.
type Budget struct {
	ctx  context.Context
	left int
	err  error
}

// New returns a budget of so many operations.
func New(ctx context.Context, operations int) *Budget { return &Budget{ctx: ctx, left: operations} }

// Spend counts operations and reports whether the work may go on. After the first no, the answer stays no.
func (b *Budget) Spend(operations int) bool {
	before := b.left
	b.left -= operations
	switch {
	case b.err != nil:
	case b.left < 0:
		b.err = ErrExhausted
	case before>>pollBits != b.left>>pollBits:
		b.err = b.ctx.Err()
	}
	return b.err == nil
}

// Grant adds operations to a budget, for work whose size is learnt on the way.
func (b *Budget) Grant(operations int) { b.left += operations }

// Left returns the operations that remain.
func (b *Budget) Left() int { return max(b.left, 0) }

// Err returns why the work must stop, which is ErrExhausted or the context's error, or nil.
func (b *Budget) Err() error { return b.err }

// Attempt runs step on at most so many of the operations left and reports whether they sufficed.
// A step that runs out does not end the work around it.
func (b *Budget) Attempt(operations int, step func()) bool {
	if b.err != nil {
		return false
	}
	reserve := max(b.left-operations, 0)
	b.left -= reserve
	step()
	finished := b.err == nil
	if reserve > 0 && errors.Is(b.err, ErrExhausted) {
		b.err = nil
	}
	b.left = max(b.left, 0) + reserve
	return finished
}
