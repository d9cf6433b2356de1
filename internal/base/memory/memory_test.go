package memory

import (
	"context"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func withBudget(t *testing.T, bytes uint64) {
	old := budget
	budget = func() uint64 { return bytes }
	t.Cleanup(func() { budget = old })
}

func TestReserveCountsWhatIsHeldButNotGarbage(t *testing.T) {
	withBudget(t, 100<<20)
	held := make([]float64, 8<<20)
	var tooMuch *Error
	require.ErrorAs(t, Reserve(8<<20), &tooMuch)
	runtime.KeepAlive(held)
	assert.NoError(t, Reserve(8<<20))
}

func TestWatchEndsWorkThatGrowsInSmallPieces(t *testing.T) {
	withBudget(t, 50<<20)
	ctx, stop := Watch(t.Context())
	defer stop()
	var pieces [][]byte
	for range 1000 {
		pieces = append(pieces, make([]byte, 1<<16))
	}
	<-ctx.Done()
	runtime.KeepAlive(pieces)
	var tooMuch *Error
	assert.ErrorAs(t, context.Cause(ctx), &tooMuch)
}
