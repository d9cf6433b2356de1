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
	s := scannerOf(&Source{name, string(text)})
	if err := s.statement(); err != nil {
		return nil, err
	}
	return &replay{tokens: s.tokens}, nil
}

// replay hands tokens to the parser.
type replay struct {
	tokens []lexer.Token
	next   int
}

func (r *replay) Next() (lexer.Token, error) {
	if r.next == len(r.tokens) {
		return lexer.EOFToken(lexer.Position{Offset: endOf(lastOf(r.tokens))}), nil
	}
	r.next++
	return r.tokens[r.next-1], nil
}
