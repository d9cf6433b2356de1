package repl

import (
	"bytes"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAnEntryGoesOnUntilItIsWhole(t *testing.T) {
	lines, prompts := []string{"a = [1,", "2] +", "3", "unread"}, ""
	entry, err := readEntry(func(prompt string) (string, error) {
		line := lines[0]
		lines, prompts = lines[1:], prompts+prompt
		return line, nil
	})
	require.NoError(t, err)
	assert.Equal(t, "a = [1,\n2] +\n3", entry)
	assert.Equal(t, "gd> ... ... ", prompts)
}

func TestCompletion(t *testing.T) {
	inExamples(t)
	sh := New(Options{Stdout: io.Discard})
	require.NoError(t, sh.Run(t.Context(), "", "data = load(\"heights.csv\"); r = {at: {θ: 1}}; `my rate` = 1"))
	for typed, want := range map[string][]string{
		"1 + hess":        {"hessian("},
		"dat":             {"data"},
		"my":              {"`my rate`"},
		"data.":           {"height", "weight"},
		"r.at.":           {"θ"},
		"sum(sin(x), kee": {"keepdims="},
		"fit(wei":         {"weight"},
		`load("heig`:      {"heights.csv"},
		"0..dat":          {"data"},
	} {
		head, completions, tail := sh.complete(typed+")", len([]rune(typed)))
		assert.Equal(t, want, completions, typed)
		assert.True(t, strings.HasPrefix(typed, head), typed)
		assert.Equal(t, ")", tail)
	}
}

func TestTextStaysTextInTheTerminal(t *testing.T) {
	for _, options := range []Options{{}, {JSON: true}} {
		var output bytes.Buffer
		options.Stdout, options.Stderr = &output, &output
		sh := New(options)
		sh.enter(t.Context(), `t = "\u001b[2J\u009b"; t; [t]; {a: t}; [{a: t}]; print(t); vars(); load(t)`)
		assert.Contains(t, output.String(), "[2J")
		assert.False(t, strings.ContainsAny(output.String(), "\x1b\u009b"), output.String())
	}
}
