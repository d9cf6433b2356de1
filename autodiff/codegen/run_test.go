package codegen

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"gdsh/autodiff"
	g "gdsh/internal/ir/graph"
)

// A runner exports trials, calls each routine at the trial's points, and returns all numbers that they gave.
type runner func(t *testing.T, trials []trial) string

// exported writes a trial's export to a file, and returns the module that describes it.
func exported(t *testing.T, c trial, language Language, s *syntax, path string, options Options) *module {
	options.Hessian = c.hasHessian()
	source, err := Export(t.Context(), (*autodiff.Func)(c.f), language, options)
	require.NoError(t, err, c.name)
	writeFile(t, path, source)
	m, err := newModule(t.Context(), c.f, s, options)
	require.NoError(t, err)
	return m
}

func writeFile(t *testing.T, path, content string) {
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
}

func execute(t *testing.T, dir, program string, args ...string) string {
	command := exec.CommandContext(t.Context(), program, args...)
	command.Dir = dir
	output, err := command.CombinedOutput()
	require.NoError(t, err, "%s", output)
	return string(output)
}

// arguments returns the text of a call's arguments: numbers as they are, arrays through array, and then the sizes
// that cannot be read from an array of at most measuredRank.
func (c trial) arguments(m *module, at point, measuredRank int, array func(string, g.Shape) string) []string {
	var texts []string
	for _, n := range m.arguments {
		text := commas(at.entries(n), func(x float64) string { return fmt.Sprintf("%.17e", x) })
		if !n.Shape.IsScalar() {
			text = array(text, c.sizes.Shape(n.Shape))
		}
		texts = append(texts, text)
	}
	for _, size := range m.sizes {
		if n, _ := m.measurable(size, measuredRank); n == nil {
			texts = append(texts, c.sizes.Sizes[size].String())
		}
	}
	return texts
}

func runGo(t *testing.T, trials []trial) string {
	dir := t.TempDir()
	var imports, calls strings.Builder
	for i, c := range trials {
		pkg := fmt.Sprint("p", i)
		m := exported(t, c, Go, &goSyntax, filepath.Join(dir, pkg, "f.go"), Options{Name: "f", Package: pkg})
		fmt.Fprintf(&imports, "import \"trial/%s\"\n", pkg)
		for _, at := range c.points {
			args := c.arguments(m, at, 1, func(entries string, _ g.Shape) string {
				return "[]float64{" + entries + "}"
			})
			for _, r := range m.routines {
				fmt.Fprintf(&calls, "fmt.Println(%s.%s(%s))\n", pkg, m.goName(r), strings.Join(args, ", "))
			}
		}
	}
	writeFile(t, filepath.Join(dir, "go.mod"), "module trial\n\ngo 1.21\n")
	writeFile(t, filepath.Join(dir, "main.go"),
		fmt.Sprintf("package main\nimport \"fmt\"\n%sfunc main() {\n%s}\n", &imports, &calls))
	return strings.NewReplacer("[", "", "]", "").Replace(execute(t, dir, "go", "run", "-gcflags=-N -l", "."))
}

// cDriver fills each result with a wrong number first, to show up entries that a routine does not set.
const cDriver = `#include <stdio.h>
double out[10000];
double *dirty(void) { for (int i = 0; i < 10000; i++) out[i] = 77; return out; }
void show(int n) { for (int i = 0; i < n; i++) printf("%%.17g\n", out[i]); }
%s
int main(void) {
%s}
`

func runC(t *testing.T, trials []trial) string {
	compiler, err := exec.LookPath("cc")
	if err != nil {
		t.Skip("no C compiler")
	}
	dir := t.TempDir()
	var includes, calls strings.Builder
	for i, c := range trials {
		file := fmt.Sprintf("f%d.c", i)
		m := exported(t, c, C, &cSyntax, filepath.Join(dir, file), Options{Name: fmt.Sprint("f", i)})
		for _, h := range splitHelpers(cHelpers) { // one unit compiles far sooner than many
			fmt.Fprintf(&includes, "#undef %[1]s\n#define %[1]s %[1]s%[2]d\n", h.name, i)
		}
		fmt.Fprintf(&includes, "#include %q\n", file)
		for _, at := range c.points {
			args := c.arguments(m, at, 0, func(entries string, _ g.Shape) string {
				return "(double[]){" + entries + "}"
			})
			for _, r := range m.routines {
				calls.WriteString(c.cCall(m.cName(r), args, r))
			}
		}
	}
	writeFile(t, filepath.Join(dir, "main.c"), fmt.Sprintf(cDriver, &includes, &calls))
	execute(t, dir, compiler, "-std=c99", "-pedantic", "-Wall", "-Werror", "-o", "main.exe", "main.c", "-lm")
	return execute(t, dir, filepath.Join(dir, "main.exe"))
}

func (c trial) cCall(function string, args []string, r routine) string {
	count := 0
	for _, part := range r.parts {
		count += c.sizes.Shape(part.Shape).Len()
	}
	if r.parts != nil {
		args = append(args, "dirty()")
	}
	call := function + "(" + strings.Join(args, ", ") + ")"
	if r.value != nil {
		call = `printf("%.17g\n", ` + call + ")"
	}
	return fmt.Sprintf("%s; show(%d);\n", call, count)
}

const pythonDriver = `import numpy as np

def show(result: object) -> None:
    if isinstance(result, (tuple, dict)):
        for part in result.values() if isinstance(result, dict) else result:
            show(part)
    else:
        print(*(float(x) for x in np.ravel(result)))

`

func runPython(t *testing.T, trials []trial) string {
	python := findNumPy(t)
	dir, driver := t.TempDir(), strings.Builder{}
	driver.WriteString(pythonDriver)
	for i, c := range trials {
		m := exported(t, c, Python, &pythonSyntax, filepath.Join(dir, fmt.Sprintf("p%d.py", i)), Options{Name: "f"})
		fmt.Fprintf(&driver, "import p%d\n", i)
		for _, at := range c.points {
			args := c.arguments(m, at, 2, func(entries string, s g.Shape) string {
				return fmt.Sprintf("np.reshape([%s], [%s])", entries, commas(s.Dims[:s.Rank], g.Dim.String))
			})
			for _, r := range m.routines {
				fmt.Fprintf(&driver, "show(p%d.%s(%s))\n", i, m.pythonName(r), strings.Join(args, ", "))
			}
		}
	}
	writeFile(t, filepath.Join(dir, "main.py"), driver.String())
	return execute(t, dir, python, "-W", "ignore::RuntimeWarning", "main.py")
}

// findNumPy looks beyond the first Python on the path, since a system's NumPy serves only the system's Python.
func findNumPy(t *testing.T) string {
	for _, python := range []string{"python3", "/usr/bin/python3", "python"} {
		if exec.CommandContext(t.Context(), python, "-c", "import numpy").Run() == nil {
			return python
		}
	}
	t.Skip("no Python with NumPy")
	return ""
}
