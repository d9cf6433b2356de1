package layout

import (
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func goCommand(t *testing.T, folder string, args ...string) string {
	command := exec.CommandContext(t.Context(), "go", args...)
	var messages strings.Builder
	command.Dir, command.Stderr = folder, &messages
	output, err := command.Output()
	require.NoError(t, err, messages.String())
	return string(output)
}

func TestImportsPointDownTheArchitecturePage(t *testing.T) {
	page, err := os.ReadFile("../../docs/architecture.md")
	require.NoError(t, err)
	var layers, packages []string
	for _, row := range regexp.MustCompile("(?m)^\\| `([a-z/]+)` \\|").FindAllStringSubmatch(string(page), -1) {
		layers = append(layers, "gdsh/"+row[1])
	}
	listing := goCommand(t, "../..", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./...")
	for line := range strings.Lines(listing) {
		paths := strings.Fields(line)
		packages = append(packages, paths[0])
		for _, imported := range paths[1:] {
			if strings.HasPrefix(imported, "gdsh/") {
				assert.Greater(t, slices.Index(layers, imported), slices.Index(layers, paths[0]),
					"%s imports %s", paths[0], imported)
			}
		}
	}
	assert.ElementsMatch(t, packages, layers)
}
