package codegen

import (
	"fmt"
	"strings"
	"unicode"

	g "gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
	"gdsh/internal/sym/format"
	"gdsh/lang"
)

// preamble returns the comment that opens a file: the formula, and what the arguments are. Each line that holds the
// user's text starts and ends with ours, so the text can neither be a directive nor splice the next line on.
func (m *module) preamble(marker, matrixLayout string) string {
	lines := []string{"The function is " + m.title + "."}
	var notes []string
	for _, n := range m.arguments {
		if name := m.names[n.ID]; !n.Shape.IsScalar() || name != n.Name {
			notes = append(notes, fmt.Sprintf("  - %s is %s.", name, m.describe(n, matrixLayout)))
		}
	}
	for _, size := range m.sizes {
		notes = append(notes, fmt.Sprintf("  - %s is a size, at least %d.", m.sizeNames[size], m.least[size]))
	}
	lines = append(lines, notes...)
	if len(m.routines[0].guards) > 0 {
		lines = append(lines, "", "Where it is undefined, all results are NaN.")
	}
	var text strings.Builder
	for _, line := range lines {
		text.WriteString(strings.TrimSpace(marker+" "+strings.Map(printable, line)) + "\n")
	}
	return text.String()
}

func (m *module) describe(n *g.Node, matrixLayout string) string {
	var what []string
	if m.names[n.ID] != n.Name {
		what = append(what, n.Name)
	}
	if n.Op == op.Data {
		what = append(what, "given data")
	}
	switch dims := n.Shape.Dims; n.Shape.Rank {
	case 1:
		what = append(what, fmt.Sprintf("a vector of %s", m.dim(dims[0])))
	case 2:
		what = append(what, fmt.Sprintf("a matrix of %s by %s%s", m.dim(dims[0]), m.dim(dims[1]), matrixLayout))
	}
	return strings.Join(what, ", ")
}

func printable(r rune) rune {
	if unicode.IsGraphic(r) {
		return r
	}
	return unicode.ReplacementChar
}

// summary says what a routine gives.
func (m *module) summary(r routine) string {
	const listed = 6
	names := make([]string, 0, listed+1)
	for i, p := range m.params {
		if i < listed-1 || i == len(m.params)-1 {
			names = append(names, m.names[p.ID])
		} else if i == listed-1 {
			names = append(names, "...")
		}
	}
	switch by := strings.Join(names, ", "); r.purpose {
	case forGradient:
		return "the value, and the gradient by " + by
	case forHessian:
		return "the matrix of second derivatives by " + by
	}
	return "the value"
}

// title returns the definition of f, or only its head if the formula is long.
func title(name string, f *g.Function) string {
	params := make([]string, len(f.Params()))
	for i, p := range f.Params() {
		params[i] = lang.QuoteName(p.Name)
	}
	const mostSymbols = 60
	head := lang.QuoteName(name) + "(" + strings.Join(params, ", ") + ")"
	if format.Symbols(f.Body()) > mostSymbols {
		return head
	}
	return head + " = " + format.Text(f.Body())
}
