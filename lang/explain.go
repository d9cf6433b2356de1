package lang

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/alecthomas/participle/v2/lexer"
)

// mistake is the first token of a statement that the grammar could not take, and its surroundings.
type mistake struct {
	source *Source
	before []lexer.Token
	found  lexer.Token
	opener lexer.Token // the innermost bracket that is open there, or an endToken
}

// explain says in the user's terms what is wrong with the token at offset.
func (s *scanner) explain(offset int) *Error {
	m := mistake{source: s.source, before: s.tokens, found: lexer.EOFToken(lexer.Position{Offset: offset})}
	if at := slices.IndexFunc(s.tokens, func(t lexer.Token) bool { return endOf(t) > offset }); at >= 0 {
		m.before, m.found = s.tokens[:at], s.tokens[at]
	}
	m.opener = innermostOpener(m.before)
	if m.found.EOF() && s.offset == len(s.source.Text) && (s.goesOn() || len(s.blocks) > 0) {
		err := m.unfinished(lastOf(s.blocks))
		err.cause = ErrIncomplete
		return err
	}
	m.before = innermostStatement(m.before)
	if err := m.aroundBlock(); err != nil {
		return err
	}
	if err := m.habit(); err != nil {
		return err
	}
	return m.plain()
}

func innermostOpener(tokens []lexer.Token) lexer.Token {
	depth := 0
	for _, t := range slices.Backward(tokens) {
		switch {
		case isCloser(t.Type):
			depth++
		case isOpener(t.Type) && depth == 0:
			return t
		case isOpener(t.Type):
			depth--
		}
	}
	return lexer.Token{Type: endToken}
}

func (m mistake) previous() lexer.Token { return lastOf(m.before) }

func (m mistake) span() Span { return m.source.span(m.found) }

// startsLine reports whether the token found is the first on a line that continues the statement.
func (m mistake) startsLine() bool {
	return len(m.before) > 0 && strings.ContainsAny(m.source.Text[endOf(m.previous()):m.found.Pos.Offset], "\r\n")
}

// unfinished is the error for a source that ends too soon, within the given block or, if that is an endToken, none.
func (m mistake) unfinished(block lexer.Token) *Error {
	if m.opener.EOF() && !block.EOF() {
		return Errorf(m.source.span(block), "this `%s` is never closed", block.Value).WithHint("add a `}`")
	}
	if _, closer := closerFor(m.opener.Type); closer != "" {
		return Errorf(m.source.span(m.opener), "this `%s` is never closed", m.opener.Value).
			WithHint("add a `%s`", closer)
	}
	last := m.previous()
	return Errorf(m.source.span(last), "nothing follows this `%s`", last.Value).
		WithHint("finish the line, or remove it")
}

// plain is the error for a mistake that is no known habit.
func (m mistake) plain() *Error {
	previous := m.previous()
	closer, closerText := closerFor(m.opener.Type)
	switch {
	case m.found.Type == strayToken:
		return m.stray()
	case isCloser(m.found.Type) && m.opener.EOF():
		return Errorf(m.span(), "this `%s` closes nothing", m.found.Value).
			WithHint("remove it, or add its opening bracket")
	case isCloser(m.found.Type) && m.found.Type != closer:
		return Errorf(m.span(), "this `%s` does not match the `%s` at %s",
			m.found.Value, m.opener.Value, m.openedAt()).
			WithHint("close that with `%s` first", closerText)
	case m.startsLine() && !m.opener.EOF() && (m.opener.Type != listToken || m.found.Type == nameToken):
		return m.expected().WithHint("the `%s` at %s is still open", m.opener.Value, m.openedAt())
	case endsValue(previous.Type) && startsValue(m.found.Type) && !m.namesField() && !m.namesVariable():
		return m.adjacent()
	case isReserved(m.found.Value) && !endsValue(previous.Type):
		return m.reserved(m.found)
	case isReserved(previous.Value) && m.found.Type == equalsToken:
		return m.reserved(previous)
	}
	return m.expected()
}

func (m mistake) openedAt() string {
	line, column := m.source.span(m.opener).Position()
	return fmt.Sprintf("line %d, column %d", line, column)
}

func (m mistake) reserved(word lexer.Token) *Error {
	return m.expected().WithHint("%s is a reserved word; to use it as a name, write it in backticks: %s",
		word.Value, QuoteName(word.Value))
}

// namesField reports whether the previous token is the name of a record's field.
func (m mistake) namesField() bool {
	return m.opener.Type == recordToken && m.startsEntry(len(m.before)-1)
}

// namesVariable reports whether the previous token is the variable of a `for`.
func (m mistake) namesVariable() bool {
	return len(m.before) > 1 && m.before[len(m.before)-2].Value == "for"
}

// word returns the token found, with the name it multiplies if it is a number: the 2x of `sin 2x`.
func (m mistake) word() string {
	span := m.span()
	span.End += nameLength(m.source.Text[span.End:])
	return span.Brief()
}

// startsEntry reports whether the token at index comes first in its brackets or right after a comma.
func (m mistake) startsEntry(index int) bool {
	return index > 0 && (m.before[index-1] == m.opener || m.before[index-1].Type == commaToken)
}

func (m mistake) expected() *Error {
	return Errorf(m.span(), "expected %s, found %s", m.wanted(), m.described())
}

func (m mistake) described() string {
	if m.found.EOF() || m.found.Type == separatorToken {
		return "the end of the statement"
	}
	return "`" + shorten(m.found.Value) + "`"
}

// wanted describes what could have come instead of the token found.
func (m mistake) wanted() string {
	previous, count := m.previous(), len(m.before)
	declaring := count > 0 && m.before[0].Value == "sym" && m.opener.EOF()
	_, closer := closerFor(m.opener.Type)
	switch {
	case count == 0:
		return "a statement"
	case previous.Type == dotToken, previous.Value == "for", declaring && !endsValue(previous.Type):
		return "a name after `" + previous.Value + "`"
	case declaring:
		return "`,` or the end of the statement"
	case m.opener.Type == recordToken && m.startsEntry(count):
		return "the name of a field"
	case m.namesField():
		return "`:` after the name of the field"
	case m.namesVariable():
		return "`in`"
	case !endsValue(previous.Type) && previous.Type != numbersToken:
		return "a value after `" + previous.Value + "`"
	case m.opener.EOF():
		return "an operator or the end of the statement"
	case m.opener.Type == groupToken:
		return "an operator or `)`"
	}
	return "an operator, `,` or `" + closer + "`"
}

// adjacent is the error for two values with nothing between them.
func (m mistake) adjacent() *Error {
	previous := m.previous()
	left, right := shorten(previous.Value), shorten(m.found.Value)
	err := Errorf(m.span(), "nothing joins `%s` and `%s`", left, right)
	switch {
	case isRadixPrefix(previous.Value, m.found.Value):
		return Errorf(m.source.span(previous).To(m.span()), "numbers are written in decimal").
			WithHint("for a product, write `0*%s`", right)
	case isTextbookFunction(previous.Value) || previous.Value == "help" || previous.Value == "print":
		return err.WithHint("a call needs parentheses: `%s(%s)`", left, m.word())
	case m.opener.Type == listToken:
		return err.WithHint("separate entries with commas, as in `[1, 2]` and `[[1, 2], [3, 4]]`; multiply with `*`")
	case previous.Type == nameToken && m.found.Type == nameToken:
		return err.WithHint("write `%[1]s*%[2]s` to multiply or `%[1]s(%[2]s)` to call; "+
			"a name with spaces goes in backticks", left, right)
	case previous.Type == nameToken && m.found.Type == textToken:
		return err.WithHint("a call needs parentheses: `%s(%s)`", left, right)
	}
	return err.WithHint("put an operator such as `*`, or a comma, between them")
}

func (m mistake) stray() *Error {
	r, _ := utf8.DecodeRuneInString(m.found.Value)
	switch {
	case r == '"':
		return Errorf(m.span(), "this text is not closed on its line").
			WithHint("end it with `\"`; a line break is `\\n`")
	case m.found.Value == "``":
		return Errorf(m.span(), "a name cannot be empty")
	case r == '`':
		return Errorf(m.span(), "this backtick is not closed on its line").
			WithHint("end the name with another backtick")
	case r == utf8.RuneError:
		return Errorf(m.span(), "this character is not valid UTF-8").WithHint("save the script as UTF-8")
	case !unicode.IsGraphic(r) || unicode.IsMark(r):
		return Errorf(m.span(), "unexpected invisible character %U", r).WithHint("delete it")
	}
	return Errorf(m.span(), "unexpected `%s`", m.found.Value).WithHint("a name that holds it goes in backticks")
}
