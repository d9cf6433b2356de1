package parallel

import (
	"context"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func misstep() { panic("a bug") }

func TestSharesDealEachPartOnce(t *testing.T) {
	for _, parts := range []int{0, 1, 3, 64} {
		shares, taken := make(Shares, 3), make([]atomic.Int32, parts)
		shares.Deal(parts)
		Each(2, 2, func(_, worker int) { // the third worker never comes
			for part, ok := shares.Take(worker); ok; part, ok = shares.Take(worker) {
				taken[part].Add(1)
			}
		})
		for i := range taken {
			assert.EqualValues(t, 1, taken[i].Load())
		}
	}
}

func TestAPanicReachesWhoWaitsWithItsOwnStack(t *testing.T) {
	_, err := Abandonable(t.Context(), func() (int, error) {
		var group Group
		group.Go(func() {})
		group.Go(misstep)
		group.Wait()
		return 0, nil
	})
	var fault *Fault
	require.ErrorAs(t, err, &fault)
	assert.Equal(t, "a bug", fault.Cause)
	assert.Contains(t, fault.Stack, "misstep")
}

func TestWorkThatNeverEndsIsLeftBehind(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	_, err := Abandonable(ctx, func() (int, error) {
		cancel()
		<-t.Context().Done()
		return 1, nil
	})
	require.ErrorIs(t, err, context.Canceled)
}

func TestEachDoesEveryItemOnce(t *testing.T) {
	done, byWorker := make([]int, 100), make([]int, 3)
	Each(len(byWorker), len(done), func(worker, i int) {
		done[i]++
		byWorker[worker]++
	})
	assert.Equal(t, slices.Repeat([]int{1}, len(done)), done)
	assert.Equal(t, len(done), byWorker[0]+byWorker[1]+byWorker[2])
}

func TestTryStopsAtTheFirstFailure(t *testing.T) {
	err := Try(t.Context(), 100, func(ctx context.Context, i int) error {
		if i == 0 {
			misstep()
		}
		<-ctx.Done()
		return ctx.Err()
	})
	var fault *Fault
	require.ErrorAs(t, err, &fault)
}

func TestTurnsOpenEveryPartOnceAndInOrder(t *testing.T) {
	var turns Turns
	var opened []int
	turns.Deal(1000)
	Each(3, 3, func(_, _ int) {
		for ok := true; ok; {
			_, ok = turns.Take(func(part int) { opened = append(opened, part) })
		}
	})
	assert.Len(t, opened, 1000)
	assert.True(t, slices.IsSorted(opened))
}
