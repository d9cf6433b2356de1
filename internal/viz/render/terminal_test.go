package render

import (
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var update = flag.Bool("update", false, "rewrite the terminal pictures in testdata")

func TestTerminalGallery(t *testing.T) {
	for name, p := range gallery(t) {
		path, got := filepath.Join("testdata", name+".txt"), NewScene(p).Text(Terminal{})
		if *update {
			require.NoError(t, os.WriteFile(path, []byte(got), 0o644))
		}
		want, err := os.ReadFile(path)
		require.NoError(t, err)
		assert.Equal(t, string(want), got, name)
	}
}

func TestTerminalKeepsToItsSize(t *testing.T) {
	colours := regexp.MustCompile("\x1b\\[[0-9;]*m")
	for name, p := range gallery(t) {
		p.Title = strings.Repeat("很长的标题 ", 40)
		for _, size := range []Terminal{{32, 30, false}, {61, 25, true}, {200, 60, true}} {
			text := NewScene(p).Text(size)
			assert.Equal(t, size.Colour, colours.MatchString(text), name)
			assert.Equal(t, size.Height, strings.Count(text, "\n"), name)
			for line := range strings.SplitSeq(colours.ReplaceAllString(text, ""), "\n") {
				assert.LessOrEqual(t, columns(line), float64(size.Width), name)
			}
		}
	}
}

func TestLabelsCannotSteerTheTerminal(t *testing.T) {
	const label = "a\x1b[2J\u009b\a\r\u202e\xffz"
	line := Layer{Label: label, X: []float64{0, 1}, Y: []float64{0, 1}}
	text := NewScene(single(label, label, label, line)).Text(Terminal{})
	assert.Equal(t, 4, strings.Count(text, "a�[2J�� ��z"))
}

func TestPictureSaysWhatItLeavesOut(t *testing.T) {
	p := single("", "", "", Layer{X: []float64{0, 1, 2, 3}, Y: []float64{10, 1, 0, -1}})
	p.Panels[0].Y.Log = true
	assert.Contains(t, NewScene(p).Text(Terminal{}), "left off the log scale: 2")
	assert.Contains(t, NewScene(Picture{}).Text(Terminal{}), "nothing to draw")
}
