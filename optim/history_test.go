package optim

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func walk(steps, width int) *History {
	var h History
	x := make([]float64, width)
	for step := range steps + 1 {
		x[width-1] = float64(step)
		h.record(step, x, -float64(step))
	}
	h.finish(steps, x, -float64(steps))
	return &h
}

func TestShortHistoryKeepsEveryStep(t *testing.T) {
	h := walk(37, 2)
	require.Equal(t, 38, h.Len())
	assert.Equal(t, []float64{0, 5}, h.At(5))
	assert.Equal(t, -37.0, h.Value(37))
}

func TestLongHistoryIsThinnedEvenly(t *testing.T) {
	for _, c := range []struct{ steps, width, maxRows int }{{1_000_003, 1, 10_000}, {1001, 100_000, 10}} {
		h := walk(c.steps, c.width)
		last := h.Len() - 1
		require.LessOrEqual(t, h.Len(), c.maxRows)
		require.GreaterOrEqual(t, h.Len(), c.maxRows/2)
		assert.Equal(t, c.steps, h.Step(last))
		for i := range last {
			require.Equal(t, i*h.Step(1), h.Step(i))
			require.Equal(t, float64(h.Step(i)), h.At(i)[c.width-1])
			require.Equal(t, -float64(h.Step(i)), h.Value(i))
		}
	}
}

func BenchmarkHistoryRecord(b *testing.B) {
	var h History
	x := []float64{1, 2}
	for step := range b.N {
		h.record(step, x, 0)
	}
}
