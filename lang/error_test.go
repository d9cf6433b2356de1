package lang_test

import (
	"io/fs"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gdsh/lang"
)

func spanOf(text, part string) lang.Span {
	start := strings.Index(text, part)
	return lang.Span{Source: &lang.Source{Name: "a.gd", Text: text}, Start: start, End: start + len(part)}
}

func TestCaretsLineUp(t *testing.T) {
	long := strings.Repeat("x", 500)
	for _, c := range []struct{ text, part, want string }{
		{"a\r\nb + cd\r\ne", "cd", "a.gd:2:5: no\n  b + cd\n      ^^"},
		{"\t学习率 + θ\u0302 + 率2", "率2",
			"a.gd:1:13: no\n      学习率 + θ\u0302 + 率2\n                   ^^^"},
		{"f(a,\n b)", "(a,\n b)", "a.gd:1:2: no\n  f(a,\n   ^^^"},
		{"\x1b[2J\u202e + b", "b", "a.gd:1:9: no\n  \ufffd[2J\ufffd + b\n          ^"},
		{long + "Y" + long, "Y",
			"a.gd:1:501: no\n  …" + long[:40] + "Y" + long[:57] + "…\n  " + strings.Repeat(" ", 41) + "^"},
	} {
		assert.Equal(t, c.want, lang.Errorf(spanOf(c.text, c.part), "no").Error())
	}
}

func TestErrorWithoutAPlace(t *testing.T) {
	err := lang.Errorf(lang.Span{}, "open \a: %w", fs.ErrNotExist).WithHint("look")
	require.ErrorIs(t, err, fs.ErrNotExist)
	assert.EqualError(t, err, "open \ufffd: file does not exist\nhint: look")
}

func TestLongChainOfCallersIsCut(t *testing.T) {
	original := lang.Errorf(lang.Span{}, "no")
	err := original
	for range 20 {
		err = err.WithCaller(spanOf("f(x)", "f(x)"))
	}
	call := "\ncalled from a.gd:1:1: f(x)"
	assert.Equal(t, "no"+strings.Repeat(call, 8)+"\n... 11 more"+call, err.Error())
	assert.Empty(t, original.CalledFrom)
}
