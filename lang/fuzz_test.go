package lang_test

import (
	"strings"
	"testing"
	"unicode"

	"github.com/stretchr/testify/require"

	"gdsh/lang"
)

// FuzzParse checks that any input gives either a printable error or a tree whose spans nest.
func FuzzParse(f *testing.F) {
	mistakes, _ := readMistakes(f)
	for _, source := range mistakes {
		f.Add(source)
	}
	for _, c := range accepted {
		f.Add(c[0])
	}
	f.Fuzz(func(t *testing.T, source string) {
		script, err := lang.Parse("fuzz.gd", source)
		if err != nil {
			var positioned *lang.Error
			require.ErrorAs(t, err, &positioned)
			require.False(t, strings.ContainsFunc(strings.ReplaceAll(err.Error(), "\n", ""), unicode.IsControl))
			return
		}
		for _, statement := range script.Statements {
			requireNestedSpans(t, statement)
		}
	})
}

func requireNestedSpans(t *testing.T, parent lang.Node) {
	outer := parent.Span()
	require.NotEmpty(t, outer.Text())
	lang.Inspect(parent, func(n lang.Node) bool {
		if n != parent {
			require.GreaterOrEqual(t, n.Span().Start, outer.Start)
			require.LessOrEqual(t, n.Span().End, outer.End)
			requireNestedSpans(t, n)
		}
		return n == parent
	})
}
