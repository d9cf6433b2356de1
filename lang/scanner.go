package lang

// The scanner cuts a source into statements and a statement into tokens. It keeps the stack of open brackets, and
// with it settles all that would make the grammar look ahead: whether a line break ends the statement, whether a
// bracket starts a call, an index, a group, a list, a record or a block, and where a product lacks its sign. Text that
// it cannot read becomes a stray token, so that the parser names the first mistake of all.

import (
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/alecthomas/participle/v2/lexer"

	"gdsh/internal/base/xslices"
)

type scanner struct {
	folder
	offset int
	tokens []lexer.Token // of the current statement
	open   []lexer.Token // its open brackets, innermost last
	blocks []lexer.Token // its open blocks, which lie outside all brackets
	head   string        // the first word of the innermost statement, or the else that continues it
	closed lexer.Token   // the bracket that was closed last

	runs       [maxNesting + 1]runs // by the number of open brackets
	asideCount int                  // of the terms and items that the statement has set aside
	lastAside  int                  // the offset of the last
	compact    bool                 // a term may be a Variant
	spelling   []byte               // of the term at hand, without its numbers
}

// scanners keep their room and their rules from one source to the next.
var scanners = sync.Pool{New: func() any {
	return &scanner{folder: folder{aside: map[int]*aside{}, reducer: reducer{rules: map[string]*statementRule{}}}}
}}

func scannerOf(source *Source) *scanner {
	s := scanners.Get().(*scanner)
	s.source, s.offset, s.head, s.compact, s.lastAside, s.err = source, 0, "", false, 0, nil
	s.startStatement()
	return s
}

// release lets s serve another source, unless a long statement has left it holding much.
func (s *scanner) release() {
	if cap(s.tokens) <= 16*longOperand {
		s.startStatement()
		scanners.Put(s)
	}
}

func (s *scanner) startStatement() {
	s.tokens, s.open, s.blocks = s.tokens[:0], s.open[:0], s.blocks[:0]
	s.runs, s.asideCount = [maxNesting + 1]runs{}, 0
	clear(s.aside)
}

// statement scans the next statement, skipping empty ones. It leaves no tokens only at the end of the source.
func (s *scanner) statement() *Error {
	s.startStatement()
	signs := 0 // in a row; participle would give up on a million without saying why
	for s.skipSpace(); s.offset < len(s.source.Text); s.skipSpace() {
		t := s.token()
		if t.Type == separatorToken && len(s.blocks) == 0 && len(s.tokens) > 0 {
			break
		}
		s.offset = endOf(t)
		if s.atStart() {
			if t.Type == separatorToken {
				continue
			}
			if isSign(t.Value) && s.indented(t) {
				return s.strandedSign(t)
			}
		}
		s.add(t)
		s.followRuns()
		signs++
		if t.Type != prefixToken && t.Type != primeToken && t.Type != superscriptToken {
			signs = 0
		}
		switch {
		case len(s.open)+len(s.blocks) > MaxDepth || signs > MaxDepth:
			return tooDeep(s.source.span(t))
		case len(s.tokens)+s.asideCount > MaxTokens:
			return Errorf(s.source.span(t), "a statement may have at most %d names, numbers and signs", MaxTokens).
				WithHint("keep data in a file and read it with load")
		case t.Type == strayToken:
			return nil
		}
	}
	return nil
}

// atStart reports whether the next token would start a statement, on its own or in a block.
func (s *scanner) atStart() bool { return len(s.tokens) == 0 || precedesStatement(s.last().Type) }

func precedesStatement(t lexer.TokenType) bool { return t == blockToken || t == separatorToken }

func (s *scanner) strandedSign(t lexer.Token) *Error {
	otherwise := "remove the indent"
	if len(s.blocks) > 0 {
		otherwise = "put the line in parentheses"
	}
	return Errorf(s.source.span(t), "an indented line starts with `%s`", t.Value).
		WithHint("to continue the line above, move the `%s` to its end; otherwise %s", t.Value, otherwise)
}

// skipSpace moves past spaces and comments, and past line breaks unless the statement could end here.
func (s *scanner) skipSpace() {
	s.offset = s.spaceEnd(s.offset, s.goesOn())
	if s.head == "for" || s.head == "if" || s.head == "else" || s.last().Type == closeBlockToken {
		if next := s.spaceEnd(s.offset, true); s.continuesAt(next) {
			s.offset = next
		}
	}
}

func (s *scanner) spaceEnd(offset int, acrossLines bool) int {
	for text := s.source.Text; offset < len(text); {
		switch r, size := narrowAt(text, offset); {
		case r == '#':
			offset = Span{s.source, offset, offset}.lineEnd()
		case isLineBreak(text[offset]) && !acrossLines, !isSpace(r):
			return offset
		default:
			offset += size
		}
	}
	return offset
}

// continuesAt reports whether the brace of a block, or the else after one, is at offset, where it may start a line.
func (s *scanner) continuesAt(offset int) bool {
	rest := s.source.Text[offset:]
	if s.last().Type != closeBlockToken {
		return strings.HasPrefix(rest, "{")
	}
	if rest[:nameLength(rest)] != "else" {
		return false
	}
	after := s.source.Text[s.spaceEnd(offset+len("else"), true):]
	return strings.HasPrefix(after, "{") || after[:nameLength(after)] == "if"
}

// isSpace counts the invisible characters that come along with pasted text as spaces.
func isSpace(r rune) bool {
	return unicode.IsSpace(r) || r == '\u200b' || r == '\u2060' || r == '\ufeff'
}

// goesOn reports whether the statement would continue on another line.
func (s *scanner) goesOn() bool {
	switch s.last().Type {
	case endToken, blockToken, separatorToken, operatorToken, prefixToken, equalsToken, commaToken:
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
	switch outside := len(s.open) == 0; {
	case isLineBreak(typed[0]), kind == semicolonToken && outside:
		kind = separatorToken
	case kind == recordToken && outside && s.endsHead():
		kind = blockToken
	case kind == closeBraceToken && outside && len(s.blocks) > 0:
		kind = closeBlockToken
	case typed == "else" && last.Type == closeBlockToken:
		kind = keywordToken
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

// endsHead reports whether a block may start here.
func (s *scanner) endsHead() bool {
	last := s.last()
	return (s.head == "for" || s.head == "if" || s.head == "else") &&
		(endsValue(last.Type) || last.Type == keywordToken && last.Value == "else")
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
	s.followBlocks(t)
	if s.multiplies(t) {
		s.tokens = xslices.Push(s.tokens, lexer.Token{Type: operatorToken, Pos: t.Pos})
		s.followRuns()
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
	s.tokens = xslices.Push(s.tokens, t)
}

// followBlocks keeps track of the blocks and of the statement that t, the next token, belongs to.
func (s *scanner) followBlocks(t lexer.Token) {
	switch {
	case t.Type == blockToken:
		s.blocks, s.head = append(s.blocks, t), ""
	case t.Type == closeBlockToken:
		s.blocks, s.head = s.blocks[:len(s.blocks)-1], ""
		if s.last().Type == separatorToken {
			s.tokens = s.tokens[:len(s.tokens)-1]
		}
	case t.Type == keywordToken && (s.atStart() || t.Value == "else"):
		s.head = t.Value
	case s.atStart():
		s.head = ""
	}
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
	declaring := s.head == "sym" && len(s.open) == 0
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
