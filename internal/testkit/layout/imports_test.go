package layout

import (
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const root = "../../.."

// layers lists the groups of packages. A package imports only from its own group and those after it.
var layers = []string{
	"bench", "cmd", "repl", "tables", "internal/jupyter",
	"internal/viz", "autodiff/gradcheck", "optim", "autodiff", "internal/interp",
	"internal/testkit", "internal/solve", "internal/verify/curvature", "internal/exec", "internal/verify",
	"internal/linalg", "internal/sym", "internal/data", "internal/ir", "lang", "internal/base", "docs",
}

func layerOf(path string) int {
	return slices.IndexFunc(layers, func(layer string) bool { return strings.HasPrefix(path+"/", "gdsh/"+layer+"/") })
}

func goCommand(t *testing.T, folder string, args ...string) string {
	command := exec.CommandContext(t.Context(), "go", args...)
	var messages strings.Builder
	command.Dir, command.Stderr = folder, &messages
	output, err := command.Output()
	require.NoError(t, err, messages.String())
	return string(output)
}

// imports returns, for each package of the module, those of the module that it imports.
func imports(t *testing.T) map[string][]string {
	all := map[string][]string{}
	listed := goCommand(t, root, "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./...")
	for line := range strings.Lines(listed) {
		paths := strings.Fields(line)
		all[paths[0]] = slices.DeleteFunc(paths[1:], func(path string) bool { return layerOf(path) < 0 })
	}
	return all
}

func TestImportsPointDownTheLayers(t *testing.T) {
	for path, imported := range imports(t) {
		require.GreaterOrEqual(t, layerOf(path), 0, "%s is in no layer", path)
		for _, other := range imported {
			assert.GreaterOrEqual(t, layerOf(other), layerOf(path), "%s imports %s", path, other)
		}
	}
}

func TestTheLibrariesLeaveOutSpreadsheetsAndPictures(t *testing.T) {
	for path := range strings.Lines(goCommand(t, root, "list", "-deps", "./autodiff/...", "./optim/...")) {
		assert.NotRegexp(t, `excelize|gonum.org/v1/plot|go-fonts|image|gdsh/internal/viz`, path)
	}
}

func TestTheShellReachesSolversOnlyThroughOptim(t *testing.T) {
	for path, imported := range imports(t) {
		if regexp.MustCompile(`^gdsh/(cmd|repl|internal/viz)`).MatchString(path) {
			assert.NotContains(t, strings.Join(imported, " "), "gdsh/internal/solve/", path)
		}
	}
}

// Numerical methods take functions and slices, so they can be read and tested by themselves.
func TestNumericalMethodsDoNotImportTheCompiler(t *testing.T) {
	for _, method := range []string{
		"linalg/...", "solve/diagnose", "solve/interior", "solve/leastsq", "solve/trustregion",
		"exec/ode", "exec/quadrature", "exec/zero",
	} {
		for path := range strings.Lines(goCommand(t, root, "list", "-deps", "./internal/"+method)) {
			assert.NotRegexp(t, `^gdsh/internal/(ir/graph|sym|exec/vm|solve/problem)`, path, method)
		}
	}
}
