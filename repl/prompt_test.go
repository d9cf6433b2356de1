package repl

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAnEntryGoesOnUntilItIsWhole(t *testing.T) {
	var prompts strings.Builder
	entry, err := plainReader(strings.NewReader("a = [1,\n2] +\n3\nunread"), &prompts)()
	require.NoError(t, err)
	assert.Equal(t, "a = [1,\n2] +\n3", entry)
	assert.Equal(t, "gd> ... ... ", prompts.String())
}

func TestHistoryKeepsEntriesWholeAndReadsThoseOfOneLine(t *testing.T) {
	for _, variable := range []string{"HOME", "XDG_CONFIG_HOME", "AppData"} {
		t.Setenv(variable, t.TempDir())
	}
	path := loadHistory().path
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(t, os.WriteFile(path, []byte("a = 1\nf(x) = x^2\r\n"), 0o600))
	_, err := loadHistory().Write("b = [1,\n\t2]")
	require.NoError(t, err)
	assert.Equal(t, []string{"a = 1", "f(x) = x^2", "b = [1,\n\t2]"}, loadHistory().entries)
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
		"fit(wei":         {"weight", "weights="},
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

func TestWordsOfThePromptNeedNoBrackets(t *testing.T) {
	for entry, want := range map[string]string{
		"help convex": "convex(f", "help arrays": "Indexes count from 0", "help all": "Topics", "vars": "b ",
		"forget a, b": "", "help arrys": "did you mean arrays", "forget c": "no name c",
	} {
		var output bytes.Buffer
		sh := New(Options{Stdout: &output, Stderr: &output})
		sh.enter(t.Context(), "a = 1; b = 2")
		sh.enter(t.Context(), entry)
		assert.Contains(t, output.String(), want)
		assert.Equal(t, want == "", len(sh.interpreter.Names()) == 0, entry)
	}
}
