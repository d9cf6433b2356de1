package repl

import (
	"bytes"
	"context"
	"io"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gdsh/internal/base/parallel"
	"gdsh/internal/interp/eval"
)

func TestABugOnAnyCoreLosesNoNames(t *testing.T) {
	var output bytes.Buffer
	sh := New(Options{Stdout: &output, Stderr: &output})
	sh.interpreter.Builtin("cos").Run = func(*eval.Call) (eval.Value, error) {
		var workers parallel.Group
		workers.Go(func() { panic("a bug") })
		workers.Wait()
		return nil, nil
	}
	sh.enter(t.Context(), "a = 7; a = cos(1)")
	assert.Contains(t, output.String(), "internal error: a bug")
	output.Reset()
	sh.enter(t.Context(), "a")
	assert.Equal(t, "7\n", output.String())
}

func TestWorkThatOverlooksAnInterruptIsLeftBehind(t *testing.T) {
	var output bytes.Buffer
	sh := New(Options{Stdout: &output, Stderr: &output})
	ctx, interrupt := context.WithCancel(t.Context())
	release, warned := make(chan struct{}), make(chan struct{})
	sh.interpreter.Builtin("cos").Run = func(c *eval.Call) (eval.Value, error) {
		defer close(warned)
		interrupt()
		<-release
		c.Warn("too late")
		return eval.Int(0), nil
	}
	require.ErrorIs(t, sh.Run(ctx, "", "sym v[2]; a = 7; a = cos(1); a = 8"), context.Canceled)
	close(release)
	<-warned
	require.NoError(t, sh.Run(t.Context(), "", "a; shape(v)"))
	assert.Equal(t, "7\n[2]\n", output.String())
}

func TestAnInterruptEndsTheWaitForPipedInput(t *testing.T) {
	silent, _ := io.Pipe()
	defer func() { assert.NoError(t, silent.Close()) }()
	ctx, interrupt := context.WithCancel(t.Context())
	interrupt()
	require.ErrorIs(t, New(Options{}).RunFrom(ctx, "", silent), context.Canceled)
}
