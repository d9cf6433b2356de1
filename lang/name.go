package lang

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// IsPlainName reports whether name can be typed as it is, without backticks.
func IsPlainName(name string) bool {
	return name != "" && nameLength(name) == len(name) && !isReserved(name) && NormalName(name) == name
}

// QuoteName returns the text that parses as the given name: the name itself if it is plain, and otherwise the name
// in backticks, with a backtick doubled.
func QuoteName(name string) string {
	if IsPlainName(name) {
		return name
	}
	return "`" + strings.ReplaceAll(name, "`", "``") + "`"
}

// QuoteText returns the literal that parses as the given text, with control characters escaped.
func QuoteText(text string) string { return strconv.QuoteToGraphic(text) }

// NormalName returns the name that typed stands for when it is written without backticks.
func NormalName(typed string) string {
	if isASCII(typed) {
		return typed
	}
	name := norm.NFC.String(strings.Map(func(r rune) rune {
		if '₀' <= r && r <= '₉' {
			return '0' + r - '₀'
		}
		return narrow(r)
	}, typed))
	if name == "π" {
		return "pi"
	}
	return name
}

func isReserved(word string) bool {
	switch word {
	case "and", "or", "not", "for", "in", "if", "sym", "assert":
		return true
	}
	return false
}

// nameLength returns the length in bytes of the name or reserved word that text starts with.
func nameLength(text string) int {
	for i, r := range text {
		if !startsName(r) && (i == 0 || !continuesName(r)) {
			return i
		}
	}
	return len(text)
}

func startsName(r rune) bool {
	return unicode.IsLetter(r) && r != 'ᵀ' && r != 'ⁿ' || narrow(r) == '_'
}

func continuesName(r rune) bool {
	return unicode.IsDigit(r) || r >= utf8.RuneSelf && (unicode.IsMark(r) || '₀' <= r && r <= '₉')
}

// narrow turns the full-width form of an ASCII character, as East Asian keyboards type it, into that character.
func narrow(r rune) rune {
	if '！' <= r && r <= '～' {
		return r - '！' + '!'
	}
	return r
}

func isASCII(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf })
}
