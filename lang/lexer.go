package lang

import (
	"io"

	"github.com/alecthomas/participle/v2/lexer"
)

// definition is the scanner as participle knows it.
type definition struct{}

func (definition) Symbols() map[string]lexer.TokenType { return symbols() }

// Lex returns the tokens of the first statement in r.
func (definition) Lex(name string, r io.Reader) (lexer.Lexer, error) {
	text, err := io.ReadAll(r)
	if err != nil {
		return nil, err
	}
	s := scanner{source: &Source{name, string(text)}}
	if err := s.statement(); err != nil {
		return nil, err
	}
	return &replay{tokens: s.tokens}, nil
}

// replay hands the tokens of one statement to the parser, and marks the plain operands where only an operand can stand.
type replay struct {
	tokens []lexer.Token
	next   int
}

func (r *replay) Next() (lexer.Token, error) {
	if r.next == len(r.tokens) {
		return lexer.EOFToken(lexer.Position{Offset: endOf(lastOf(r.tokens))}), nil
	}
	t, previous := r.tokens[r.next], lastOf(r.tokens[:r.next]).Type
	r.next++
	switch rest := r.tokens[r.next:]; {
	case !isAtom(t.Type) || !precedesOperand(previous):
	case endsOperand(rest):
		t.Type = plainToken
	case isPlainEntry(t, rest):
		t.Type, t.Value = plainToken, t.Value+"["+rest[1].Value+"]"
		r.next += entryTokens
	}
	return t, nil
}

func endsOperand(rest []lexer.Token) bool { return len(rest) == 0 || !startsSuffix(rest[0].Type) }

// entryTokens is the number of tokens after the name in x[12].
const entryTokens = 3

// isPlainEntry reports whether an operand is like x[12], of which formulas that programs write are full.
func isPlainEntry(name lexer.Token, rest []lexer.Token) bool {
	return name.Type == nameToken && len(rest) >= entryTokens && rest[0].Type == indexToken &&
		rest[1].Type == numberToken && rest[2].Type == closeBracketToken && endsOperand(rest[entryTokens:]) &&
		endOf(rest[2]) == endOf(name)+len("[]")+len(rest[1].Value)
}

func precedesOperand(t lexer.TokenType) bool {
	return t == operatorToken || t == prefixToken || t == groupToken || t == callToken || t == indexToken
}
