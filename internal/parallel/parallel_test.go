package parallel

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func misstep() { panic("a bug") }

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
