package layout

import (
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// The page's go.mod, program and output are its first blocks of those languages.
func TestAnotherModuleRunsTheProgramOfTheGoPage(t *testing.T) {
	page, err := os.ReadFile(root + "/docs/go.md")
	require.NoError(t, err)
	block := func(language string) string {
		match := regexp.MustCompile("(?s)```" + language + "\n(.*?)```").FindStringSubmatch(string(page))
		require.NotNil(t, match, language)
		return match[1]
	}
	module, err := filepath.Abs(root)
	require.NoError(t, err)
	sums, err := os.ReadFile(filepath.Join(module, "go.sum"))
	require.NoError(t, err)
	folder := t.TempDir()
	for name, text := range map[string]string{
		"go.mod":  strings.Replace(block("gomod"), "../gdsh", strconv.Quote(module), 1),
		"go.sum":  string(sums),
		"main.go": block("go"),
	} {
		require.NoError(t, os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600))
	}
	assert.Equal(t, block("text"), goCommand(t, folder, "run", "-mod=mod", "."))
}
