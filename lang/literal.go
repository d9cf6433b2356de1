package lang

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/alecthomas/participle/v2/lexer"
	"golang.org/x/text/unicode/norm"

	"gdsh/internal/base/prose"
)

const superscripts = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻ⁿ"

// numberLength returns the length in bytes of the number that text starts with.
func numberLength(text string) int {
	end := digitsEnd(text, 0)
	if r, size := narrowAt(text, end); r == '.' {
		next, _ := narrowAt(text, end+size)
		if fraction := digitsEnd(text, end+size); next != '.' && (end > 0 || fraction > size) {
			end = fraction
		}
	}
	if r, size := narrowAt(text, end); end > 0 && (r == 'e' || r == 'E') {
		digits := end + size
		if sign, size := narrowAt(text, digits); sign == '+' || sign == '-' || sign == '−' || sign == '–' {
			digits += size
		}
		if exponent := digitsEnd(text, digits); exponent > digits {
			end = exponent
		}
	}
	return end
}

// digitsEnd returns the end of the digits at start, which single underscores may group, as in 1_000.
func digitsEnd(text string, start int) int {
	for end := start; ; {
		next := end
		if end > start && end < len(text) && text[end] == '_' {
			next++
		}
		r, size := narrowAt(text, next)
		if r < '0' || r > '9' {
			return end
		}
		end = next + size
	}
}

func narrowAt(text string, offset int) (r rune, size int) {
	r, size = utf8.DecodeRuneInString(text[offset:])
	return narrow(r), size
}

// normalNumber returns the Literal of a number token.
func normalNumber(typed string) string {
	literal := strings.Map(func(r rune) rune {
		r = narrow(r)
		switch r {
		case '_':
			return -1
		case 'E':
			return 'e'
		case '−', '–':
			return '-'
		}
		return r
	}, typed)
	if literal[0] == '.' {
		return "0" + literal
	}
	return strings.TrimSuffix(strings.Replace(literal, ".e", "e", 1), ".")
}

// measureText measures a text in quotes. One that is still open at the end of its line is stray.
func measureText(text string) (lexer.TokenType, int) {
	escaped := false
	for i := 1; i < len(text) && !isLineBreak(text[i]); i++ {
		if text[i] == '"' && !escaped {
			return textToken, i + 1
		}
		escaped = !escaped && text[i] == '\\'
	}
	return strayToken, 1
}

// measureQuotedName measures a name in backticks, within which a doubled backtick stands for one.
func measureQuotedName(text string) (lexer.TokenType, int) {
	for i := 1; i < len(text) && !isLineBreak(text[i]); i++ {
		switch {
		case strings.HasPrefix(text[i:], "``"):
			i++
		case text[i] == '`' && i == 1:
			return strayToken, 2
		case text[i] == '`':
			return nameToken, i + 1
		}
	}
	return strayToken, 1
}

func isLineBreak(b byte) bool { return b == '\n' || b == '\r' }

func (f *folder) name(t lexer.Token) *Name {
	name := &Name{expr: expr{f.source.span(t)}}
	switch {
	case t.Value == "∞":
		name.Name = "inf"
	case t.Value[0] != '`':
		name.Name = NormalName(t.Value)
	case strings.ContainsFunc(t.Value, prose.IsControl):
		f.fail(Errorf(name.span, "a name cannot hold a control character"))
	default:
		name.Name = norm.NFC.String(strings.ReplaceAll(t.Value[1:len(t.Value)-1], "``", "`"))
	}
	return name
}

func (f *folder) number(t lexer.Token) *Number {
	return &Number{expr{f.source.span(t)}, normalNumber(t.Value)}
}

func (f *folder) text(t lexer.Token) *Text {
	span := f.source.span(t)
	value, err := strconv.Unquote(t.Value)
	if err != nil {
		f.fail(Errorf(span, "this text has a backslash that starts no escape").
			WithHint(`write \\ for a backslash; in a path, / works on every system`))
	}
	return &Text{expr{span}, value}
}

// superscript folds x², x⁻¹ or Aᵀ, which covers span.
func (f *folder) superscript(span Span, base Expr, t lexer.Token) Expr {
	at := f.source.span(t)
	if t.Value == "ᵀ" {
		return &Field{expr{span}, base, &Name{expr{at}, "T"}}
	}
	digits, negative := strings.CutPrefix(norm.NFKC.String(strings.TrimPrefix(t.Value, "⁺")), "−")
	var exponent Expr = &Number{expr{at}, digits}
	if digits == "n" {
		exponent = &Name{expr{at}, digits}
	} else if digits == "" || digitsEnd(digits, 0) < len(digits) {
		f.fail(Errorf(at, "this superscript is not a whole number").
			WithHint("write the power with `^`, as in x^(n+1)"))
	}
	if negative {
		exponent = &Unary{expr{at}, Operator{Sub, Plain, at}, exponent}
	}
	return &Power{expr{span}, base, exponent, Operator{Pow, Implicit, Span{f.source, at.Start, at.Start}}}
}

// numbers appends the entries that a numbersToken holds.
func (f *folder) numbers(items []Expr, t lexer.Token) []Expr {
	for offset := t.Pos.Offset; offset < endOf(t); {
		entry, _ := plainEntryAt(f.source.Text, offset)
		digits := Span{f.source, entry.digits, entry.end}
		var item Expr = &Number{expr{digits}, normalNumber(digits.Text())}
		if entry.start < entry.digits {
			sign := Span{f.source, entry.start, entry.digits}
			item = &Unary{expr{sign.To(digits)}, Operator{Sub, Plain, sign}, item}
		}
		items, offset = append(items, item), entry.next
	}
	return items
}

// plainEntry locates a number with an optional minus sign before it and a comma after it.
type plainEntry struct{ start, digits, end, next int }

func plainEntryAt(text string, offset int) (plainEntry, bool) {
	for offset < len(text) && (text[offset] == ' ' || text[offset] == '\t' || isLineBreak(text[offset])) {
		offset++
	}
	entry := plainEntry{start: offset, digits: offset}
	if strings.HasPrefix(text[offset:], "-") {
		entry.digits++
	}
	entry.end = entry.digits + numberLength(text[entry.digits:])
	entry.next = entry.end + 1
	return entry, entry.end > entry.digits && strings.HasPrefix(text[entry.end:], ",")
}
