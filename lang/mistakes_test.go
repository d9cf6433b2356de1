package lang_test

import (
	"flag"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gdsh/lang"
)

var update = flag.Bool("update", false, "rewrite the expected messages in testdata")

// mistakesFile has a paragraph for each mistake: the source, with ⏎ for a line break, and then its error.
const mistakesFile = "testdata/mistakes.txt"

func readMistakes(t testing.TB) (sources []string, transcript string) {
	content, err := os.ReadFile(mistakesFile)
	require.NoError(t, err)
	transcript = strings.ReplaceAll(string(content), "\r\n", "\n")
	for paragraph := range strings.SplitSeq(strings.TrimSpace(transcript), "\n\n") {
		source, _, _ := strings.Cut(paragraph, "\n")
		sources = append(sources, strings.ReplaceAll(source, "⏎", "\n"))
	}
	return sources, transcript
}

func TestMistakes(t *testing.T) {
	sources, want := readMistakes(t)
	got := join(sources, "\n", func(source string) string {
		_, err := lang.Parse("", source)
		require.Error(t, err, source)
		return strings.ReplaceAll(source, "\n", "⏎") + "\n" + err.Error() + "\n"
	})
	if *update {
		require.NoError(t, os.WriteFile(mistakesFile, []byte(got), 0o600))
		return
	}
	assert.Equal(t, want, got)
}

func TestOnlyWhatMoreLinesCouldMendIsIncomplete(t *testing.T) {
	for _, source := range []string{
		"f(x", "[1, 2,\n", "{a:", "x + # more\n", "f(x) =", "a and", "sym x,", "1; ((2)",
		"for i in v {", "for i in v {\n a\n", "if a { b } else { for i in v { c }", "if a { f(x",
	} {
		_, err := lang.Parse("", source)
		require.ErrorIs(t, err, lang.ErrIncomplete, source)
	}
	for _, source := range []string{"f(1 +* 2", "x +;", "(1]", `f("a`, "x.", "assert", "1 2 +", "1/2x\n(", "1,"} {
		_, err := lang.Parse("", source)
		require.Error(t, err, source)
		require.NotErrorIs(t, err, lang.ErrIncomplete, source)
	}
}

func TestParseExprWantsExactlyOneExpression(t *testing.T) {
	for source, message := range map[string]string{
		"# x": "found nothing", "x = 1": "found a statement", "x; y": "found more", "x y": "nothing joins",
	} {
		_, err := lang.ParseExpr("", source)
		assert.ErrorContains(t, err, message)
	}
}

func TestUnreadableSources(t *testing.T) {
	for source, message := range map[string]string{
		"PK\x03\x04\x00\x00": "a.gd is binary, not text",
		"caf\xe9 = 1":        "a.gd:1:4: this character is not valid UTF-8",
		"x\x1b[2J":           "a.gd:1:2: unexpected invisible character U+001B",
		"`a\x1b`":            "a.gd:1:1: a name cannot hold a control character",
	} {
		_, err := lang.Parse("a.gd", source)
		assert.ErrorContains(t, err, message)
	}
}
