package repl

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestReferencePageListsTheBuiltins(t *testing.T) {
	const path = "../docs/reference.md"
	var page strings.Builder
	page.WriteString("# Reference\n\n" +
		"Every built-in, as `help(name)` shows it. An argument with `?` may be left out, and one with `=` is an\n" +
		"option, given by name. The constants are `pi`, `e`, `inf`, `true` and `false`.\n\n" +
		"This page is written from the table of built-ins by `go test ./repl -run Reference -update`.\n")
	cell := strings.NewReplacer("|", `\|`, "*", `\*`, "<", `\<`)
	for _, group := range New(Options{}).groups() {
		fmt.Fprintf(&page, "\n## %s\n\n| Call | Meaning |\n| --- | --- |\n", group[0].Group)
		for _, b := range group {
			fmt.Fprintf(&page, "| `%s` | %s |\n", b.Signature, cell.Replace(b.Doc))
		}
	}
	if *update {
		require.NoError(t, os.WriteFile(path, []byte(page.String()), 0o644))
	}
	written, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, page.String(), string(written))
}
