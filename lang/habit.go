package lang

import (
	"slices"
	"strings"
)

// habit recognises a mistake that is right in Python, MATLAB, R, C or print, and says how it is written here.
func (m mistake) habit() *Error {
	for _, recognise := range []func() *Error{m.foreignWord, m.foreignPair, m.foreignSign, m.foreignPunctuation} {
		if err := recognise(); err != nil {
			return err
		}
	}
	return nil
}

func advice(span Span, message, hint string) *Error {
	return &Error{Span: span, Message: message, Hint: hint}
}

// foreignWord recognises the keywords of other languages, which are names here.
func (m mistake) foreignWord() *Error {
	const define = "define a function in one line: `f(x) = x^2`"
	word := m.previous()
	if word.Type != nameToken || m.found.Type != nameToken && m.found.Type != colonToken {
		word = m.found
	}
	span, first := m.source.span(word), len(m.before) == 0 || m.before[0] == word
	switch {
	case word.Value == "lambda" && word != m.found && m.opener.Type != recordToken &&
		strings.Contains(m.source.Text[span.End:span.lineEnd()], ":"):
		return advice(span, "there is no `lambda`", "a formula such as `x^2` serves as a function, or "+define)
	case word.Value == "else", word.Value == "if" && m.found == word && endsValue(m.previous().Type):
		return advice(span, "`if` only starts a statement or filters a comprehension",
			"choose between values with `where(condition, a, b)`")
	case word.Value == "in" && endsValue(m.previous().Type), word.Value == "not" && endsValue(m.previous().Type):
		return advice(span, "unexpected `"+word.Value+"` after a value", "test with a comparison, as in `0 <= x <= 1`")
	case word.Value == "for" && m.opener.Type == groupToken:
		return advice(span, "a comprehension goes in square brackets or in a call", "write `[x^2 for x in v]`")
	case !first:
		return nil
	}
	switch word.Value {
	case "def", "function", "func", "fn", "return":
		return advice(span, "there is no `"+word.Value+"`", define)
	case "while":
		return advice(span, "there is no `while`", "write `for i in range(1000) { if done { break } ... }`")
	case "import", "from", "using":
		return advice(span, "there is nothing to import", "sin and the like are built in; include(path) runs a script")
	case "let", "var", "const":
		return advice(span, "there is no `"+word.Value+"`", "assign with `name = value`")
	case "syms":
		return advice(span, "there is no `syms`", "declare unknowns with `sym x, y`")
	}
	return nil
}

// foreignPair recognises operators of two characters, which are read here as two tokens.
func (m mistake) foreignPair() *Error {
	previous := m.previous()
	span := m.source.span(previous).To(m.span())
	if previous.EOF() || endOf(previous) != m.found.Pos.Offset {
		return nil
	}
	pair := previous.Value + m.found.Value
	unknown := "there is no `" + pair + "`"
	switch pair {
	case ".^", ".*", "./", ".**":
		return advice(span, unknown, "write `"+m.found.Value+"`: it works entry by entry already")
	case ".'":
		return advice(span, unknown, "transpose with `.T`")
	case "+=", "-=", "*=", "/=", "^=":
		return advice(span, unknown, "write it out, as in `x = x "+previous.Value+" y`")
	case "//":
		return advice(span, unknown, "a comment starts with `#`; whole division is `floor(a/b)`")
	case "<>":
		return advice(span, unknown, "write `!=`")
	case "===":
		return advice(span, unknown, "write `==`")
	case "=<":
		return advice(span, unknown, "write `<=`")
	case "=>", "->":
		return advice(span, unknown, "define a function with `f(x) = x^2`; greater or equal is `>=`")
	}
	return nil
}

// foreignSign recognises characters that mean nothing here.
func (m mistake) foreignSign() *Error {
	rest := m.source.Text[m.found.Pos.Offset:]
	for _, sign := range foreignSigns {
		for spelling := range strings.FieldsSeq(sign.spellings) {
			if strings.HasPrefix(rest, spelling) && (m.found.Type != operatorToken || len(m.before) == 0) &&
				!strings.HasPrefix(rest, "!=") {
				span := Span{m.source, m.found.Pos.Offset, m.found.Pos.Offset + len(spelling)}
				return advice(span, "there is no `"+spelling+"`", sign.hint)
			}
		}
	}
	return nil
}

// foreignSigns is searched in order, so a spelling comes before its own beginning.
var foreignSigns = [...]struct{ spellings, hint string }{
	{"&& & ∧", "write `and`"},
	{"||", "write `or`; a vector's length is `norm(x)`"},
	{"|", "write `abs(x)` for |x|, and `or` between conditions"},
	{"‖ ∥", "write `norm(x)`"},
	{"∨", "write `or`"},
	{"! ¬", "negate with `not`; the factorial of n is `gamma(n + 1)`"},
	{"%*%", "the matrix product is `@`"},
	{"%", "a comment starts with `#`; the remainder of a/b is `a - b*floor(a/b)`; 5% is 0.05"},
	{"// /*", "a comment starts with `#`"},
	{":=", "assign with `=`"},
	{"?", "choose between values with `where(condition, a, b)`; for help, write `help(name)`"},
	{"$", "pick a column or a field with a dot, as in `data.height`"},
	{`\`, "a line goes on after a trailing operator; solve with `solve(A, b)`; write LaTeX's \\sin x as `sin(x)`"},
	{"... …", "a range has two dots, as in `0..5` or `0..0.5`; a line goes on after a trailing operator"},
	{"√", "write `sqrt(x)`"},
	{"∑", "write `sum(x)` or `sum(x[i] for i in range(n))`"},
	{"∏", "write `prod(x)`"},
	{"∇", "write `grad(f)`"},
	{"∂", "write `diff(f, x)`"},
	{"°", "angles are in radians: multiply degrees by `pi/180`"},
	{"—", "write `-`"},
	{">>>", "leave out the prompt of the other program"},
}

// foreignPunctuation recognises quotes, commas and the like in places where other languages have them.
func (m mistake) foreignPunctuation() *Error {
	afterValue := endsValue(m.previous().Type) || m.previous().Type == numbersToken
	switch kind := m.found.Type; {
	case kind == primeToken && !afterValue,
		kind == strayToken && strings.ContainsAny(m.found.Value, "‘“”„«»＂「"):
		return advice(m.span(), "text goes in straight double quotes", "write "+m.requoted())
	case m.opener.Type == recordToken && m.afterCaret():
		return advice(m.source.span(m.opener), "braces make a record", "group with parentheses, as in `x^(n+1)`")
	case !afterValue:
		return nil
	case kind == commaToken && m.namesVariable():
		return advice(m.span(), "a `for` takes one name", "loop over positions: `for i in range(len(v))`")
	case kind == equalsToken && m.namesVariable():
		return m.expected().WithHint("write `for i in range(1, 11)`")
	case kind == commaToken && m.opener.Type == groupToken:
		return advice(m.span(), "parentheses do not make a vector",
			"write a vector in square brackets, as in `[1, 3]`, and a range as `1..3`")
	case kind == commaToken && m.opener.EOF():
		return m.expected().WithHint("a vector goes in square brackets, statements are separated by `;`, " +
			"and the decimal mark is a point")
	case kind == semicolonToken && m.opener.Type == listToken:
		return advice(m.span(), "`;` does not separate rows", "write a matrix as `[[1, 2], [3, 4]]`")
	case m.opener.Type == recordToken && kind == equalsToken:
		return m.expected().WithHint("write a record as `{x: 1, y: 2}`")
	case kind == colonToken && m.opener.EOF() && m.previous().Type == closeParenToken:
		return m.expected().WithHint("define a function with `=`, as in `f(x) = x^2`")
	case kind == colonToken && m.opener.Type != indexToken && m.opener.Type != recordToken:
		return m.expected().WithHint("write a range as `0..5`, a sequence as `range(5)`, an option as `lr=1`")
	case kind == equalsToken && !m.startsLine() && m.before[0].Value != "sym":
		return m.expected().WithHint(hintToCompare)
	}
	return nil
}

// afterCaret reports whether the open bracket starts an exponent.
func (m mistake) afterCaret() bool {
	at := slices.Index(m.before, m.opener)
	return at > 0 && m.before[at-1].Value == "^"
}

// requoted returns the text that starts at a wrong kind of quote, in the right kind.
func (m mistake) requoted() string {
	rest := m.source.Text[endOf(m.found):m.span().lineEnd()]
	if length := strings.IndexAny(rest, "'‘’“”\"«»＂」"); length >= 0 {
		return QuoteText(shorten(rest[:length]))
	}
	return `"text"`
}
