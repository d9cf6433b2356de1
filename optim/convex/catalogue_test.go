package convex_test

import (
	"math"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gdsh/autodiff"
	"gdsh/optim"
	"gdsh/optim/convex"
)

// check decides a line of the form "source | range, range".
func check(t *testing.T, line string, options convex.Options) *convex.Result {
	t.Helper()
	f, over := read(t, line)
	options.ExactOver = over
	result, err := convex.Check(t.Context(), f, options)
	require.NoError(t, err)
	return result
}

func read(t *testing.T, line string) (f *autodiff.Func, over []optim.ExactRange) {
	t.Helper()
	source, ranges, bounded := strings.Cut(line, " | ")
	for text := range strings.SplitSeq(ranges, ", ") {
		if lo, hi, _ := strings.Cut(text, ".."); bounded {
			side, err := optim.Between(lo, hi)
			require.NoError(t, err)
			over = append(over, side)
		}
	}
	f, err := autodiff.Parse(source)
	require.NoError(t, err)
	return f, over
}

func eachLine(t *testing.T, path string, test func(t *testing.T, line string)) {
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	for line := range strings.Lines(string(text)) {
		line = strings.TrimSpace(line)
		if line != "" && line[0] != '#' {
			t.Run(line, func(t *testing.T) {
				t.Parallel()
				test(t, line)
			})
		}
	}
}

func TestProvesConvexFunctions(t *testing.T) {
	eachLine(t, "testdata/convex.txt", func(t *testing.T, line string) {
		line, strict := strings.CutPrefix(line, "!")
		result := check(t, line, convex.Options{})
		t.Log(result.Reason)
		require.Equal(t, convex.Convex, result.Verdict)
		assert.Equal(t, strict, result.Strict, "strict")
	})
}

func TestRefutesTheOthers(t *testing.T) {
	eachLine(t, "testdata/not_convex.txt", func(t *testing.T, line string) {
		result := check(t, line, convex.Options{})
		t.Log(result.Reason, result.Stretches)
		require.Equal(t, convex.NotConvex, result.Verdict)
		assert.Positive(t, result.Witness.Gap)
		assert.False(t, math.IsNaN(result.Witness.Gap))
	})
}
