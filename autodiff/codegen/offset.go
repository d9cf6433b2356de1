package codegen

import (
	"strconv"
	"strings"

	g "gdsh/internal/ir/graph"
)

// offset is a whole-number expression of the generated code, a size or a position: the sum of terms and n.
type offset struct {
	terms string
	n     int
}

func fixed(n int) offset          { return offset{n: n} }
func variable(name string) offset { return offset{terms: name} }

func (a offset) known() bool { return a.terms == "" }

func (a offset) plus(b offset) offset {
	if a.known() || b.known() {
		return offset{a.terms + b.terms, a.n + b.n}
	}
	return offset{addTexts(a.terms, b.terms), a.n + b.n}
}

func (a offset) times(b offset) offset {
	if a.known() {
		a, b = b, a
	}
	switch {
	case a.known() || b == fixed(0):
		return fixed(a.n * b.n)
	case b == fixed(1):
		return a
	case b == fixed(-1):
		return offset{"-" + factor(a.terms), -a.n}
	case b.known():
		return offset{strconv.Itoa(b.n) + "*" + factor(a.terms), a.n * b.n}
	}
	return variable(factor(a.String()) + "*" + factor(b.String()))
}

// divide returns the quotient and the remainder of a by b.
func (a offset) divide(b offset) (quotient, remainder offset) {
	if a.known() && b.known() && b.n != 0 {
		return fixed(a.n / b.n), fixed(a.n % b.n)
	}
	top, bottom := factor(a.String()), factor(b.String())
	return variable("(" + top + "/" + bottom + ")"), variable("(" + top + "%" + bottom + ")")
}

func (a offset) String() string {
	switch {
	case a.known():
		return strconv.Itoa(a.n)
	case a.n == 0:
		return a.terms
	case a.terms[0] == '-':
		return addTexts(strconv.Itoa(a.n), a.terms)
	}
	return addTexts(a.terms, strconv.Itoa(a.n))
}

func factor(text string) string {
	if strings.ContainsAny(text, "+-*") {
		return "(" + text + ")"
	}
	return text
}

// addTexts returns a + b, or a - c if b is -c.
func addTexts(a, b string) string {
	if rest, negative := strings.CutPrefix(b, "-"); negative {
		return a + " - " + rest
	}
	return a + " + " + b
}

// within returns the position in a whole array of the entry at a position in place. It writes sizes with dim, and
// asks list for the name of an array of listed positions.
func within(place g.Place, at []offset, dim func(g.Dim) offset, list func([]int) string) []offset {
	whole := make([]offset, len(place))
	for axis, span := range place {
		switch {
		case span.Single:
			whole[axis] = dim(span.Start)
			continue
		case span.List != nil:
			whole[axis] = variable(list(span.List) + "[" + at[0].String() + "]")
		default:
			whole[axis] = dim(span.Start).plus(at[0].times(fixed(span.Step)))
		}
		at = at[1:]
	}
	return whole
}
