package budget

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestABudgetThatRanOutStaysOut(t *testing.T) {
	b := New(t.Context(), 10)
	assert.True(t, b.Spend(10))
	assert.False(t, b.Spend(1))
	assert.False(t, b.Spend(0))
	assert.ErrorIs(t, b.Err(), ErrExhausted)
}

func TestACancelledContextEndsTheWork(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	b := New(ctx, 1<<30)
	cancel()
	assert.False(t, b.Spend(1<<pollBits))
	assert.ErrorIs(t, b.Err(), context.Canceled)
}

func TestAFailedAttemptCostsOnlyItsShare(t *testing.T) {
	b := New(t.Context(), 100)
	assert.False(t, b.Attempt(30, func() { b.Spend(1000) }))
	assert.Equal(t, 70, b.Left())
	assert.True(t, b.Attempt(30, func() { b.Spend(20) }))
	assert.Equal(t, 50, b.Left())
	assert.False(t, b.Attempt(1000, func() { b.Spend(51) }))
	assert.ErrorIs(t, b.Err(), ErrExhausted)
}
