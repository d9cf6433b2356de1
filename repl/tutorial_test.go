package repl

import (
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// The notebook is the tutorial with each entry as a cell. The tests of cmd/gdsh run it.
func TestNotebookHoldsTheTutorial(t *testing.T) {
	page, err := os.ReadFile("../docs/tutorial.md")
	require.NoError(t, err)
	text := regexp.MustCompile("Start `gdsh` in .*").ReplaceAllString(string(page), "Run the cells in order.")
	text = regexp.MustCompile(`\((\w+\.md)`).ReplaceAllString(text, "(../docs/$1")
	var cells []json.RawMessage
	add := func(kind, source, more string) {
		quoted, err := json.Marshal(strings.TrimSpace(source))
		require.NoError(t, err)
		cells = append(cells, fmt.Appendf(nil, `{"cell_type": %q, "metadata": {}, "source": %s%s}`, kind, quoted, more))
	}
	entry := regexp.MustCompile(`(?m)^gd> (.*(?:\n\.\.\. .*)*)`)
	for i, part := range regexp.MustCompile("(?m)^```.*\n").Split(text, -1) {
		if i%2 == 0 && strings.TrimSpace(part) != "" {
			add("markdown", part, "")
		}
		for _, typed := range entry.FindAllStringSubmatch(part, -1) {
			add("code", strings.ReplaceAll(typed[1], "\n"+morePrompt, "\n"), `, "execution_count": null, "outputs": []`)
		}
	}
	listed, err := json.MarshalIndent(cells, "", " ")
	require.NoError(t, err)
	want := fmt.Sprintf(`{"nbformat": 4, "nbformat_minor": 4,
"metadata": {"kernelspec": {"name": "gdsh", "display_name": "gdsh", "language": "gdsh"}},
"cells": %s}
`, listed)
	if *update {
		require.NoError(t, os.WriteFile("../examples/tutorial.ipynb", []byte(want), 0o644))
	}
	got, err := os.ReadFile("../examples/tutorial.ipynb")
	require.NoError(t, err)
	assert.Equal(t, want, string(got), "go test ./repl -update rewrites it")
}
