package prose

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestPhrases(t *testing.T) {
	assert.Equal(t, "1 step", Count(1, "step"))
	assert.Equal(t, "6,277,499 steps", Count(6277499, "step"))

	names := []string{"a", "b", "c", "d"}
	assert.Empty(t, List(nil, 2))
	assert.Equal(t, "a", List(names[:1], 2))
	assert.Equal(t, "a, b and 2 more", List(names, 2))
	assert.Equal(t, "a, b, c and d", List(names, 4))

	assert.Equal(t, "a + b", Brief("a +\n  b", 2))
	assert.Equal(t, "学习…习率", Brief(strings.Repeat("学习率", 1000), 2))

	assert.Empty(t, Capitalised(""))
	assert.Equal(t, "Éa", Capitalised("éa"))
}

func TestControlsAreSpeltOut(t *testing.T) {
	const text = "a\t\n\x1b\u202e\u2028率"
	assert.Equal(t, "a\t\n"+`\u001b\u202e\u2028率`, Plain(text))
	assert.Equal(t, `a\t\n\x1b\u202e\u2028率`, OneLine(text))
	assert.Equal(t, "\ufffd2J", Plain("\x9b2J"), "a lone byte that opens a control sequence")
}

func TestWidthCountsColumns(t *testing.T) {
	assert.Equal(t, 4, Width("θ…率"))
}
