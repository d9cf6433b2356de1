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
	short  *shortOperands // nil unless the statement is long
}

func (r *replay) Next() (lexer.Token, error) {
	if r.next == len(r.tokens) {
		return lexer.EOFToken(lexer.Position{Offset: endOf(lastOf(r.tokens))}), nil
	}
	t, previous := r.tokens[r.next], lastOf(r.tokens[:r.next]).Type
	r.next++
	if !precedesOperand(previous) {
		return t, nil
	}
	if isAtom(t.Type) && (r.next == len(r.tokens) || !startsSuffix(r.tokens[r.next].Type)) {
		t.Type = plainToken
	} else if operand := r.short.setAside(r.tokens[r.next-1:]); operand != nil {
		t.Type, t.Value = plainToken, r.short.source.Text[t.Pos.Offset:endOf(lastOf(operand))]
		r.next += len(operand) - 1
	}
	return t, nil
}

func precedesOperand(t lexer.TokenType) bool {
	return t == operatorToken || t == prefixToken || t == groupToken || t == callToken || t == indexToken
}
