package repl

import (
	"bytes"
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var update = flag.Bool("update", false, "rewrite the output in transcripts, and the reference page")

// TestTranscripts runs every block fenced as gdsh in the manual and in testdata. In a block, "gd> " starts an
// entry, "... " continues it, and the other lines are what it prints; … stands for any text within a line.
// Each heading of the second level starts a new shell, in a folder with the files of examples.
func TestTranscripts(t *testing.T) {
	for _, pattern := range []string{"testdata/*.md", "../docs/*.md", "../README.md"} {
		pages, err := filepath.Glob(pattern)
		require.NoError(t, err)
		for _, page := range pages {
			t.Run(filepath.ToSlash(strings.TrimPrefix(page, "../")), func(t *testing.T) { runPage(t, page) })
		}
	}
}

// inExamples moves the test to a copy of the examples folder.
func inExamples(t *testing.T) {
	folder := t.TempDir()
	require.NoError(t, os.CopyFS(folder, os.DirFS("../examples")))
	t.Chdir(folder)
}

func runPage(t *testing.T, page string) {
	page, err := filepath.Abs(page)
	require.NoError(t, err)
	text, err := os.ReadFile(page)
	require.NoError(t, err)
	inExamples(t)
	var output bytes.Buffer
	sh := New(Options{Stdout: &output, Stderr: &output})
	var rewritten strings.Builder
	inBlock := false
	for lines := strings.SplitAfter(string(text), "\n"); len(lines) > 0; {
		line := lines[0]
		if !inBlock || !strings.HasPrefix(line, firstPrompt) {
			if strings.HasPrefix(line, "```") {
				inBlock = line == "```gdsh\n"
			} else if strings.HasPrefix(line, "## ") && !inBlock {
				sh = New(sh.options)
			}
			rewritten.WriteString(line)
			lines = lines[1:]
			continue
		}
		var typed, want string
		typed, want, lines = nextExchange(lines)
		output.Reset()
		entry := strings.ReplaceAll(strings.TrimPrefix(typed, firstPrompt), "\n"+morePrompt, "\n")
		sh.enter(t.Context(), strings.TrimSuffix(entry, "\n"))
		if got := trimLines(output.String()); !matches(want, got) {
			if !*update {
				assert.Equal(t, want, got, typed)
			}
			want = got
		}
		rewritten.WriteString(typed + want)
	}
	if *update && rewritten.String() != string(text) {
		require.NoError(t, os.WriteFile(page, []byte(rewritten.String()), 0o644))
	}
}

// nextExchange takes an entry and its output off the front of lines.
func nextExchange(lines []string) (typed, output string, rest []string) {
	for typed, lines = lines[0], lines[1:]; strings.HasPrefix(lines[0], morePrompt); lines = lines[1:] {
		typed += lines[0]
	}
	for ; !strings.HasPrefix(lines[0], firstPrompt) && !strings.HasPrefix(lines[0], "```"); lines = lines[1:] {
		output += lines[0]
	}
	return typed, output, lines
}

func trimLines(text string) string { return regexp.MustCompile(`(?m) +$`).ReplaceAllString(text, "") }

func matches(want, got string) bool {
	return regexp.MustCompile(`\A` + strings.ReplaceAll(regexp.QuoteMeta(want), "…", ".*") + `\z`).MatchString(got)
}

// TestExamples runs each example, which asserts its own results.
func TestExamples(t *testing.T) {
	inExamples(t)
	scripts, err := filepath.Glob("*.gd")
	require.NoError(t, err)
	for _, script := range scripts {
		t.Run(script, func(t *testing.T) {
			source, err := os.ReadFile(script)
			require.NoError(t, err)
			assert.Contains(t, string(source), "\nassert ")
			var output bytes.Buffer
			assert.NoError(t, New(Options{Stdout: &output, Stderr: &output}).RunFile(t.Context(), script))
		})
	}
}

func TestHelpExamplesRun(t *testing.T) {
	inExamples(t)
	for _, b := range New(Options{}).interpreter.Builtins() {
		var output bytes.Buffer
		assert.NotEmpty(t, b.Doc, b.Signature)
		assert.Contains(t, b.Example, b.Name()+"(")
		assert.NoError(t, New(Options{Stdout: &output, Stderr: &output}).Run(t.Context(), b.Name(), b.Example))
	}
}
