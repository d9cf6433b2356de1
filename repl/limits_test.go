package repl

import (
	"bytes"
	"fmt"
	"io"
	"runtime/debug"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// functions defines f0 to f{count}, each with the given body, in which g stands for the one before.
func functions(count int, body string) string {
	var script strings.Builder
	script.WriteString("f0(x) = sin(x)\n")
	for i := range count {
		fmt.Fprintf(&script, "f%d(x) = %s\n", i+1, strings.ReplaceAll(body, "g", fmt.Sprint("f", i)))
	}
	return script.String()
}

func nested(name string, depth int, inner string) string {
	return strings.Repeat(name+"(", depth) + inner + strings.Repeat(")", depth)
}

func TestInputPastALimitIsRefused(t *testing.T) {
	for script, want := range map[string]string{
		"zeros(1e12)":                   "too large",
		"eye(1e6) + 1":                  "the limit is 268435456",
		"outer(range(1e5), range(1e5))": "too large",
		"2^2^2^2^2^2":                   "too large",
		"expand((a + b + c + d)^500)":   "too large",
		"[i for i in range(1e10)]":      "too large",
		"sum(i*j for i in range(1e5) for j in range(1e5))": "spells out more than",
		"f(x[100000]) = sum(exp(x))^2; hessian(f)":         "too large",
		"sym x[2e8]; minimize(sum((x - 1)^2))":             "variables are too many",

		"sin" + strings.Repeat("'", 40):                            "order 21 is too high",
		nested("diff", 40, "exp(2*x)"):                             "order 21 is too high",
		functions(40, "g(x + 1) + g(2*x)") + "f40(0.3)":            "spells out more than",
		functions(25, nested("sin", 500, "g(x)")) + "f25(1)":       "nested more than 10000 deep",
		functions(17, "g(g(x))") + "z = f17(x); z(z)":              "operations within one another",
		`a = ["a"]` + strings.Repeat("; a = [a]", 1000):            "nested more than 1000 deep",
		"a = 1" + strings.Repeat("; a = {k: a}", 1001):             "nested more than 1000 deep",
		`a = ["a" for i in range(4000)]; [a for i in range(4000)]`: "items in its lists",
	} {
		err := New(Options{Stdout: io.Discard}).Run(t.Context(), "", script)
		require.ErrorContains(t, err, want, "%.60s", script)
	}
}

func TestADeepFormulaPrintsAsTextThatParsesBack(t *testing.T) {
	var output bytes.Buffer
	sh := New(Options{Stdout: &output})
	require.NoError(t, sh.Run(t.Context(), "", "z = x"+strings.Repeat("; z = sin(z) + 1", 1500)+"; z"))
	text := strings.TrimSpace(output.String())
	last := strings.LastIndex(text, "\n") + 1
	assert.NoError(t, sh.Run(t.Context(), "", text[:last]+"again = "+text[last:]+"\nassert again(2) == z(2)"))
}

func TestAConstraintWithNoEntriesHolds(t *testing.T) {
	const script = "X = zeros(0); minimize((x - 1)^2, subject_to=[x*X + y - X <= 700])"
	var output bytes.Buffer
	require.NoError(t, New(Options{Stdout: &output}).Run(t.Context(), "", script))
	assert.Contains(t, output.String(), "no entries")
}

// A 500th of the deepest formula allowed must fit in a 500th of the 512 MiB that a stack can reach.
func TestDeepFormulasFitTheStack(t *testing.T) {
	const links, stack = 250, 1 << 20
	defer debug.SetMaxStack(debug.SetMaxStack(stack))
	for _, link := range []string{"sin(z) + x", "x*(z + 1)", "max(z + x, 1/2)"} {
		sh := New(Options{Stdout: io.Discard})
		require.NoError(t, sh.Run(t.Context(), "", "z = x"+strings.Repeat("; z = "+link, links)))
		for _, use := range []string{
			"z", "z(1/2)", "diff(z)(1/2)", "simplify(z)", `export(z, "c")`, `export(z, "latex")`,
			"minimize(z, over=0..1/2, nmax=1)", "convex(z, over=0..1/2, samples=1)",
			"globalmin(z, over=0..1/2, effort=0.001)", "check(z, 1, over=0..1/2)",
		} {
			require.NoError(t, sh.Run(t.Context(), "", use), "%s of %s", use, link)
		}
	}
}

func TestALiteralOfMillionsOfDigitsIsRounded(t *testing.T) {
	script := "assert 0." + strings.Repeat("3", 3_000_000) + " ~= 1/3"
	assert.NoError(t, New(Options{}).Run(t.Context(), "", script))
}
