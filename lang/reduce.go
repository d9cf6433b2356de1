package lang

// What the grammar matches depends only on the kinds of the tokens. Once the operands within an operand stand as one
// token each, few such sequences occur, however large a script is. So operands are folded from the inside out, as a
// shift-reduce parser would, and participle, which is slow, sees each sequence once. Whatever has a mistake in it is
// left as it is, to be found when the whole statement is matched.

import (
	"slices"

	"github.com/alecthomas/participle/v2/lexer"

	"gdsh/internal/base/xslices"
)

const (
	longOperand = 256  // tokens; a longer one is folded in its place
	maxRules    = 1024 // kept at once
)

// A reducer folds tokens, and remembers what the grammar made of each sequence of their kinds.
type reducer struct {
	rules    map[string]*statementRule
	kinds    []byte
	stack    []lexer.Token
	brackets []bracket
	operands []folded // those that a token of the stack stands for; its Pos.Line is one more than the index
}

// folded is a piece that was folded before the depth of its place was known.
type folded struct {
	piece
	depth int
}

// A bracket is an open one, with where the operand that it is part of starts.
type bracket struct {
	kind         lexer.TokenType
	first, start int // in the tokens, and on the stack
}

// isSimple reports whether tokens are arithmetic, calls and indexes alone. The rules for some other kinds of token
// keep copies of them, and the grammar looks at the text of keywords.
func isSimple(tokens []lexer.Token) bool {
	return !slices.ContainsFunc(tokens, func(t lexer.Token) bool {
		switch t.Type {
		case nameToken, numberToken, plainToken, operatorToken, prefixToken, commaToken, equalsToken,
			groupToken, callToken, indexToken, closeParenToken, closeBracketToken:
			return false
		}
		return true
	})
}

// reduce returns tokens with a plainToken for each operand that is an atom, or is short, simple and well formed.
// The result lasts until the next call.
func (f *folder) reduce(tokens []lexer.Token) []lexer.Token {
	f.stack, f.brackets, f.operands = f.stack[:0], f.brackets[:0], f.operands[:0]
	var operand bracket // the one under way
	for i, t := range tokens {
		switch {
		case isCloser(t.Type) && len(f.brackets) > 0:
			operand, f.brackets = f.brackets[len(f.brackets)-1], f.brackets[:len(f.brackets)-1]
		case !startsSuffix(t.Type) && (i == 0 || tokens[i-1].Type != dotToken):
			operand = bracket{first: i, start: len(f.stack)}
		}
		f.stack = xslices.Push(f.stack, t)
		switch {
		case isOpener(t.Type):
			f.brackets = append(f.brackets, bracket{t.Type, operand.first, operand.start})
		case !endsValue(t.Type), i+1 < len(tokens) && startsSuffix(tokens[i+1].Type),
			i-operand.first >= longOperand, operand.first > 0 && !f.precedesOperand(tokens[operand.first-1].Type):
		case isCloser(t.Type):
			f.reduceFrom(operand.start)
		case operand.first == i && isAtom(t.Type):
			f.stack[operand.start].Type = plainToken
		}
	}
	return f.stack
}

// precedesOperand reports whether nothing but an operand can follow a token of the given kind.
func (f *folder) precedesOperand(kind lexer.TokenType) bool {
	switch kind {
	case operatorToken, prefixToken, equalsToken, groupToken, callToken, indexToken, listToken:
		return true
	}
	return kind == commaToken && len(f.brackets) > 0 && f.brackets[len(f.brackets)-1].kind != recordToken
}

// reduceFrom puts one token in place of the operand at the top of the stack, if it can.
func (f *folder) reduceFrom(start int) {
	if tokens := f.stack[start:]; isSimple(tokens) {
		if x, ok := f.attempt(tokens); ok {
			f.operands = xslices.Push(f.operands, x)
			at := lexer.Position{Offset: x.extent.Start, Line: len(f.operands)}
			f.stack = append(f.stack[:start], lexer.Token{Type: plainToken, Value: x.extent.Text(), Pos: at})
		}
	}
}

// attempt folds reduced tokens, unless they are no expression or have a mistake.
func (f *folder) attempt(tokens []lexer.Token) (x folded, ok bool) {
	rule, err := f.match(tokens)
	if err != nil || rule.Left == nil || rule.Right != nil {
		return x, false
	}
	f.deepest = 0
	x.piece = piece{f.expr(rule.Left), f.cover(tokens)}
	x.depth = f.deepest
	ok, f.err = f.err == nil, nil
	return x, ok
}

// match returns what the grammar makes of tokens, which lasts until the next call.
func (r *reducer) match(tokens []lexer.Token) (*statementRule, error) {
	if len(tokens) > longOperand || !isSimple(tokens) {
		return match(tokens)
	}
	r.kinds = r.kinds[:0]
	for i := range tokens {
		r.kinds = append(r.kinds, byte(tokens[i].Type))
	}
	if rule := r.rules[string(r.kinds)]; rule != nil {
		copy(rule.Tokens, tokens) // the rules within it have parts of the same slice
		return rule, nil
	}
	rule, err := match(tokens)
	if err == nil {
		if len(r.rules) == maxRules {
			clear(r.rules)
		}
		r.rules[string(r.kinds)] = rule
	}
	return rule, err
}
