package lang

import (
	"strings"
	"unicode/utf8"

	"github.com/alecthomas/participle/v2/lexer"
)

// The kinds of token. A token's Value is always its text as typed.
const (
	endToken = lexer.EOF - iota
	numberToken
	numbersToken // plain entries of a list, each with its comma: see scanner.numbers
	textToken
	nameToken
	keywordToken
	operatorToken
	prefixToken // a sign or `not` where a value is due
	superscriptToken
	primeToken
	groupToken // a ( that groups
	callToken  // a ( that follows what can be called
	closeParenToken
	listToken  // a [ that starts a list
	indexToken // a [ that follows a value
	closeBracketToken
	recordToken
	closeBraceToken
	blockToken // a { that opens the statements of a for, an if or an else
	closeBlockToken
	separatorToken // a ; or a line break between the statements of a block
	commaToken
	colonToken
	dotToken
	equalsToken
	semicolonToken
	strayToken // text that fits nowhere in the grammar
	plainToken // for the parser only: a whole operand, which is an atom or is folded already
)

// symbols gives the grammar's names for the kinds of token.
func symbols() map[string]lexer.TokenType {
	return map[string]lexer.TokenType{
		"EOF": endToken, "Number": numberToken, "Numbers": numbersToken, "Text": textToken, "Name": nameToken,
		"Plain": plainToken, "Operator": operatorToken, "Prefix": prefixToken,
		"Superscript": superscriptToken, "Prime": primeToken,
		"Group": groupToken, "Call": callToken, "CloseParen": closeParenToken,
		"List": listToken, "Index": indexToken, "CloseBracket": closeBracketToken,
		"Record": recordToken, "CloseBrace": closeBraceToken,
		"Block": blockToken, "CloseBlock": closeBlockToken, "Separator": separatorToken,
		"Comma": commaToken, "Colon": colonToken, "Dot": dotToken, "Equals": equalsToken,
	}
}

func endOf(t lexer.Token) int { return t.Pos.Offset + len(t.Value) }

func (s *Source) span(t lexer.Token) Span { return Span{s, t.Pos.Offset, endOf(t)} }

// operatorFor returns the operator that typed spells, in any of its forms. A product without a sign is typed as "".
func operatorFor(typed string) (Op, Notation, bool) {
	typed = strings.Map(narrow, typed)
	switch typed {
	case "":
		return Mul, Implicit, true
	case "·", "×", "⋅", "∙":
		return Mul, Typeset, true
	case "∗":
		typed = "*"
	case "−", "–":
		typed = "-"
	case "÷", "∕":
		typed = "/"
	case "**":
		typed = "^"
	case "≤", "⩽":
		typed = "<="
	case "≥", "⩾":
		typed = ">="
	case "≠":
		typed = "!="
	case "≈":
		typed = "~="
	}
	for o := range operators {
		if operators[o].text == typed {
			return Op(o), Plain, true
		}
	}
	return 0, 0, false
}

func isSign(typed string) bool {
	o, _, ok := operatorFor(typed)
	return ok && (o == Add || o == Sub)
}

// measure returns the kind and the length in bytes of the token that text starts with, regardless of context.
func measure(text string) (lexer.TokenType, int) {
	r, size := utf8.DecodeRuneInString(text)
	if length := numberLength(text); length > 0 {
		return numberToken, length
	}
	if length := nameLength(text); length > 0 {
		return wordKind(text[:length]), length
	}
	if kind := punctuationKind(r); kind != strayToken && kind != dotToken && kind != equalsToken {
		return kind, size
	}
	switch {
	case r == '"':
		return measureText(text)
	case r == '`':
		return measureQuotedName(text)
	case r == '∞':
		return nameToken, size
	case r == 'ᵀ':
		return superscriptToken, size
	case strings.HasPrefix(text, "..."):
		return strayToken, len("...")
	case strings.ContainsRune(superscripts, r):
		return superscriptToken, len(text) - len(strings.TrimLeft(text, superscripts))
	}
	_, second := utf8.DecodeRuneInString(text[size:])
	for _, length := range [...]int{size + second, size} {
		if _, _, ok := operatorFor(text[:length]); ok {
			return operatorToken, length
		}
	}
	return punctuationKind(r), size
}

func wordKind(word string) lexer.TokenType {
	switch {
	case word == "and" || word == "or":
		return operatorToken
	case isReserved(word):
		return keywordToken
	}
	return nameToken
}

func punctuationKind(r rune) lexer.TokenType {
	switch narrow(r) {
	case '(':
		return groupToken
	case ')':
		return closeParenToken
	case '[', '【':
		return listToken
	case ']', '】':
		return closeBracketToken
	case '{':
		return recordToken
	case '}':
		return closeBraceToken
	case ',', '、':
		return commaToken
	case ':':
		return colonToken
	case ';':
		return semicolonToken
	case '.':
		return dotToken
	case '=':
		return equalsToken
	case '\'', '′', '’':
		return primeToken
	}
	return strayToken
}

// closerFor returns the kind and the spelling of the bracket that closes an opening one.
func closerFor(opener lexer.TokenType) (lexer.TokenType, string) {
	switch opener {
	case groupToken, callToken:
		return closeParenToken, ")"
	case listToken, indexToken:
		return closeBracketToken, "]"
	case recordToken:
		return closeBraceToken, "}"
	}
	return strayToken, ""
}

func isOpener(kind lexer.TokenType) bool {
	closer, _ := closerFor(kind)
	return closer != strayToken
}

func isCloser(kind lexer.TokenType) bool {
	return kind == closeParenToken || kind == closeBracketToken || kind == closeBraceToken
}

func startsSuffix(kind lexer.TokenType) bool {
	return kind == callToken || kind == indexToken || kind == dotToken ||
		kind == primeToken || kind == superscriptToken
}

func endsValue(kind lexer.TokenType) bool {
	switch kind {
	case numberToken, textToken, nameToken, superscriptToken, primeToken:
		return true
	}
	return isCloser(kind)
}

func startsValue(kind lexer.TokenType) bool {
	return isAtom(kind) || isOpener(kind)
}

func isAtom(kind lexer.TokenType) bool {
	return kind == numberToken || kind == textToken || kind == nameToken
}
