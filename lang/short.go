package lang

// A formula that a program wrote is thousands of short operands, such as sin(x[7]*y), with only a few sequences of
// kinds of token among them. What the grammar matches depends on that sequence alone, so each is matched once.

import (
	"slices"

	"github.com/alecthomas/participle/v2/lexer"
)

const (
	longStatement = 500 // tokens
	longOperand   = 64
)

// shortOperands are those of a statement that the grammar is shown as one token each.
type shortOperands struct {
	source *Source
	rules  map[string]*compoundRule // by the kinds of their tokens; nil where the grammar refuses them
	aside  []shortOperand           // in order
}

type shortOperand struct {
	offset int
	rule   *compoundRule
	tokens []lexer.Token
}

// setAside returns the tokens of the operand that starts tokens, if it is short and well formed, and else nil.
func (s *shortOperands) setAside(tokens []lexer.Token) []lexer.Token {
	if s == nil {
		return nil
	}
	var kinds [longOperand]byte
	for i, depth := 0, 0; i < min(len(tokens), longOperand); i++ {
		switch tokens[i].Type {
		case groupToken, callToken, indexToken:
			depth++
		case closeParenToken, closeBracketToken:
			depth--
		case nameToken, numberToken, operatorToken, prefixToken, commaToken:
		default: // the rules for some others keep copies of their tokens
			return nil
		}
		kinds[i] = byte(tokens[i].Type)
		if depth > 0 || i+1 < len(tokens) && startsSuffix(tokens[i+1].Type) {
			continue
		}
		operand := shortOperand{tokens[0].Pos.Offset, s.ruleFor(kinds[:i+1], tokens[:i+1]), tokens[:i+1]}
		if operand.rule == nil {
			return nil
		}
		s.aside = append(s.aside, operand)
		return operand.tokens
	}
	return nil
}

func (s *shortOperands) ruleFor(kinds []byte, tokens []lexer.Token) *compoundRule {
	rule, known := s.rules[string(kinds)]
	if !known {
		if statement, err := match(&replay{tokens: tokens}); err == nil && statement.Left != nil {
			rule = statement.Left.Compounds[0]
		}
		s.rules[string(kinds)] = rule
	}
	return rule
}

// at returns the rule of the operand that t stands for, if any. The rule holds that operand until the next call.
func (s *shortOperands) at(t lexer.Token) (*compoundRule, bool) {
	if s == nil || numberLength(t.Value) == len(t.Value) || nameLength(t.Value) == len(t.Value) {
		return nil, false
	}
	k, ok := slices.BinarySearchFunc(s.aside, t.Pos.Offset, func(o shortOperand, at int) int { return o.offset - at })
	if !ok {
		return nil, false
	}
	operand := s.aside[k]
	for i, own := range operand.tokens {
		shared := &operand.rule.Tokens[i] // the rules within it have parts of the same slice
		shared.Value, shared.Pos = own.Value, own.Pos
	}
	return operand.rule, true
}
