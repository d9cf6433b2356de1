package codegen

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	g "gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
)

// syntax is how a language spells arithmetic.
type syntax struct {
	// functions names the function for each operation that has no symbol. Those that the language lacks are helpers.
	functions [op.Count]string
	sqrt      string

	pi, inf, nan string
	and, or      string
	logicOperand level // how tightly an operand of and, or must bind
	powerSymbol  string

	// Formats.
	not          string // of a condition
	choice       string // of a condition and two numbers, where there is no function for op.Where
	sizeAsNumber string
	number, flag string // declare a name with a value
	end          string // of a statement

	indent    string
	asciiOnly bool   // in identifiers
	reserved  string // words that cannot be identifiers, beside functions and helpers
	helpers   func() []helper
}

// written are the operations that have code of their own in every language, rather than the name of a function.
var written = []op.Op{
	op.Add, op.Mul, op.Less, op.LessEq, op.Equal, op.NotEqual, op.And, op.Or, op.Not, op.Where,
	op.Sum, op.Prod, op.Largest, op.Smallest, op.MatMul, op.Outer, op.Inv,
}

// checkOperations refuses an operation that s has no way to write.
func (s *syntax) checkOperations(order []*g.Node) error {
	for _, n := range order {
		if o := n.Op; !o.IsLeaf() && !o.MovesEntries() && s.functions[o] == "" && !slices.Contains(written, o) {
			return fmt.Errorf("%s cannot be exported to this language", o)
		}
	}
	return nil
}

type helper struct{ name, source string }

// splitHelpers returns the definitions in a file, where each follows a line "-- name --".
func splitHelpers(file string) []helper {
	var helpers []helper
	for _, section := range strings.Split("\n"+strings.ReplaceAll(file, "\r", ""), "\n-- ")[1:] {
		name, source, _ := strings.Cut(section, " --\n")
		helpers = append(helpers, helper{name, strings.TrimSpace(source) + "\n"})
	}
	return helpers
}

// helpersFor returns the definitions that code needs, in the order of their file. A helper calls only earlier ones.
func (s *syntax) helpersFor(code string) []string {
	var needed []string
	comment := regexp.MustCompile(`// .*`)
	for _, h := range slices.Backward(s.helpers()) {
		call := regexp.MustCompile(`[^.\w]` + h.name + `\(`)
		calls := func(text string) bool {
			return strings.Contains(text, h.name+"(") && call.MatchString(comment.ReplaceAllString(text, ""))
		}
		if calls(code) || slices.ContainsFunc(needed, calls) {
			needed = append(needed, h.source)
		}
	}
	slices.Reverse(needed)
	return needed
}
