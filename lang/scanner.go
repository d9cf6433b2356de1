package lang

// The scanner cuts a source into statements and a statement into tokens. It keeps the stack of open brackets, and
// with it settles all that would make the grammar look ahead: whether a line break ends the statement, whether a
// bracket starts a call, an index, a group or a list, and where a product lacks its sign. It reports only broken
// limits. Text that it cannot read becomes a stray token, so that the parser names the first mistake of all.

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/alecthomas/participle/v2/lexer"
)

type scanner struct {
	source *Source
	offset int
	tokens []lexer.Token // of the current statement
	open   []lexer.Token // its open brackets, innermost last
	closed lexer.Token   // the bracket that was closed last
}

// statement scans the next statement, skipping empty ones. It leaves no tokens only at the end of the source.
func (s *scanner) statement() *Error {
	s.tokens, s.open = s.tokens[:0], s.open[:0]
	signs := 0 // in a row; participle would give up on a million without saying why
	for s.skipSpace(); s.offset < len(s.source.Text) && !isLineBreak(s.source.Text[s.offset]); s.skipSpace() {
		t := s.token()
		s.offset = endOf(t)
		if t.Type == semicolonToken && len(s.open) == 0 {
			if len(s.tokens) == 0 {
				continue
			}
			s.offset = t.Pos.Offset
			break
		}
		s.add(t)
		if signs++; t.Type != prefixToken && t.Type != primeToken && t.Type != superscriptToken {
			signs = 0
		}
		switch {
		case len(s.open) > MaxDepth || signs > MaxDepth:
			return tooDeep(s.source.span(t))
		case len(s.tokens) > MaxTokens:
			return Errorf(s.source.span(t), "a statement may have at most %d names, numbers and signs", MaxTokens).
				WithHint("keep data in a file and read it with load")
		case t.Type == strayToken:
			return nil
		}
	}
	return nil
}

// skipSpace moves past spaces and comments, and past line breaks unless the statement could end here.
func (s *scanner) skipSpace() {
	for text := s.source.Text; s.offset < len(text); {
		switch r, size := narrowAt(text, s.offset); {
		case r == '#':
			s.offset = Span{s.source, s.offset, s.offset}.lineEnd()
		case isLineBreak(text[s.offset]) && !s.goesOn(), !isSpace(r):
			return
		default:
			s.offset += size
		}
	}
}

// isSpace counts the invisible characters that come along with pasted text as spaces.
func isSpace(r rune) bool {
	return unicode.IsSpace(r) || r == '\u200b' || r == '\u2060' || r == '\ufeff'
}

// goesOn reports whether the statement would continue on another line.
func (s *scanner) goesOn() bool {
	switch s.last().Type {
	case endToken, operatorToken, prefixToken, equalsToken, commaToken:
		return true
	}
	return len(s.open) > 0
}

func (s *scanner) last() lexer.Token { return lastOf(s.tokens) }

func lastOf(tokens []lexer.Token) lexer.Token {
	if len(tokens) == 0 {
		return lexer.Token{Type: endToken}
	}
	return tokens[len(tokens)-1]
}

// token reads the token at the current offset, in the light of the one before.
func (s *scanner) token() lexer.Token {
	kind, length := measure(s.source.Text[s.offset:])
	typed, last := s.source.Text[s.offset:][:length], s.last()
	switch {
	case kind == groupToken && s.callable():
		kind = callToken
	case kind == listToken && endsValue(last.Type) && !s.apartInList():
		kind = indexToken
	case last.Type == dotToken && endOf(last) == s.offset && isReserved(typed):
		kind = nameToken
	case !endsValue(last.Type) && (typed == "not" || kind == operatorToken && isSign(typed)):
		kind = prefixToken
	}
	if lastOf(s.open).Type == listToken && (last.Type == listToken || last.Type == commaToken) {
		if run := s.numbers(); run != "" {
			kind, typed = numbersToken, run
		}
	}
	return lexer.Token{Type: kind, Value: typed, Pos: lexer.Position{Offset: s.offset}}
}

// numbers returns the plain entries at the current offset, up to the comma of the last. Passing them
// on as one token spares the parser, which is slow, nearly all of a long list of data.
func (s *scanner) numbers() string {
	end := s.offset
	for entry, ok := plainEntryAt(s.source.Text, end); ok; entry, ok = plainEntryAt(s.source.Text, entry.next) {
		end = entry.end
	}
	return s.source.Text[s.offset:end]
}

func (s *scanner) callable() bool {
	last := s.last().Type
	if isCloser(last) {
		return s.closed.Type == callToken || s.closed.Type == indexToken
	}
	return last == nameToken || last == primeToken
}

// apartInList reports whether space precedes the current offset directly within a list, where it hints at a
// missing comma.
func (s *scanner) apartInList() bool {
	return lastOf(s.open).Type == listToken && endOf(s.last()) < s.offset
}

func (s *scanner) add(t lexer.Token) {
	if len(s.tokens) >= cap(s.tokens)-1 {
		s.tokens = slices.Grow(s.tokens, len(s.tokens)) // append alone copies a long statement five times over
	}
	if s.multiplies(t) {
		s.tokens = append(s.tokens, lexer.Token{Type: operatorToken, Pos: t.Pos})
	}
	opener := lastOf(s.open)
	if closer, _ := closerFor(opener.Type); isCloser(t.Type) && t.Type == closer {
		s.open, s.closed = s.open[:len(s.open)-1], opener
		before := s.tokens[:len(s.tokens)-1]
		if s.last().Type == commaToken && opener.Type != groupToken && !isOpener(lastOf(before).Type) {
			s.tokens = before // a trailing comma
		}
	} else if isOpener(t.Type) {
		s.open = append(s.open, t)
	}
	s.tokens = append(s.tokens, t)
}

// multiplies reports whether t starts the second factor of a product written without a sign.
func (s *scanner) multiplies(t lexer.Token) bool {
	last := s.last()
	if t.Type != nameToken && t.Type != groupToken {
		return false
	}
	if last.Type != numberToken && last.Type != closeParenToken && last.Type != superscriptToken &&
		(last.Type != closeBracketToken || endOf(last) < t.Pos.Offset) {
		return false
	}
	if gap := s.source.Text[endOf(last):t.Pos.Offset]; gap != "" {
		return lastOf(s.open).Type != listToken && !strings.ContainsAny(gap, "\r\n") && t.Value != "else"
	}
	declaring := s.tokens[0].Value == "sym" && len(s.open) == 0
	return !declaring && !isRadixPrefix(last.Value, t.Value)
}

// isRadixPrefix reports whether a number and the name after it spell something like 0x1F or 0b101.
func isRadixPrefix(number, name string) bool {
	if number != "0" || len(name) < 2 || !strings.ContainsRune("xXoObB", rune(name[0])) {
		return false
	}
	return strings.Trim(name[1:], "0123456789abcdefABCDEF_") == ""
}

// indented reports whether nothing but space, and some of it, precedes t on its line.
func (s *scanner) indented(t lexer.Token) bool {
	before := strings.TrimRightFunc(s.source.Text[:t.Pos.Offset], func(r rune) bool {
		return isSpace(r) && r != '\n' && r != '\r'
	})
	last, _ := utf8.DecodeLastRuneInString(before)
	return len(before) < t.Pos.Offset && (before == "" || last == '\n' || last == '\r')
}
