package lang

import (
	"slices"

	"github.com/alecthomas/participle/v2/lexer"
)

// jumpWords are names, except as a whole statement of a block.
var jumpWords = map[string]bool{"break": true, "continue": true}

func (f *folder) block(rule *blockRule) []Stmt {
	f.blocks++
	body := make([]Stmt, len(rule.Statements))
	for i, inner := range rule.Statements {
		body[i] = f.statement(inner)
	}
	f.blocks--
	return body
}

func (f *folder) loop(whole stmt, rule *forRule) Stmt {
	loop := &For{stmt: whole, Var: f.name(rule.Var), Values: f.expr(rule.Values)}
	f.loops++
	loop.Body = f.block(rule.Body)
	f.loops--
	return loop
}

func (f *folder) choice(whole stmt, rules []*branchRule) Stmt {
	choice := &If{stmt: whole}
	for i, rule := range rules {
		if i > 0 && rules[i-1].Cond == nil {
			f.fail(Errorf(f.source.span(rule.Body.Open), "this branch comes after the last `else`").
				WithHint("give the one before it a condition: `else if ... {`"))
		}
		choice.Branches = append(choice.Branches, Branch{f.expr(rule.Cond), f.block(rule.Body)})
	}
	return choice
}

func (f *folder) jump(whole stmt) Stmt {
	switch {
	case whole.span.Text() == "continue":
		f.fail(Errorf(whole.span, "there is no `continue`").WithHint("put the rest of the loop under an `if`"))
	case f.loops == 0:
		f.fail(Errorf(whole.span, "this `break` is in no `for`"))
	}
	return &Break{whole}
}

// innermostStatement returns the last of tokens that belong to one statement, but for a block that has just closed.
func innermostStatement(tokens []lexer.Token) []lexer.Token {
	for i, t := range slices.Backward(tokens) {
		switch {
		case precedesStatement(t.Type):
			return tokens[i+1:]
		case t.Type == closeBlockToken:
			return tokens[i:]
		}
	}
	return tokens
}

// aroundBlock is the error for a mistake where a block should start or has ended, or nil for any other.
func (m mistake) aroundBlock() *Error {
	if len(m.before) == 0 || !m.opener.EOF() {
		return nil
	}
	head, previous := m.before[0], m.previous()
	isHead := head.Value == "for" && len(m.before) > 3 || head.Value == "if" || head.Type == closeBlockToken
	switch {
	case head.Value == "else" && len(m.before) == 1 && (m.found.Type == recordToken || m.found.Value == "if"),
		previous.Type == closeBlockToken && m.found.Value == "else":
		at := head
		if m.found.Value == "else" {
			at = m.found
		}
		return Errorf(m.source.span(at), "this `else` follows no `if`").
			WithHint("at the prompt, write it on the line of the closing brace: `} else {`")
	case head.Value == "elif" || head.Value == "elseif", m.found.Value == "elif" || m.found.Value == "elseif":
		return advice(m.span(), "there is no `elif`", "write `} else if ... {`")
	case previous.Type == closeBlockToken && !isCloser(m.found.Type):
		return Errorf(m.span(), "expected the end of the statement after `}`, found `%s`", shorten(m.found.Value)).
			WithHint("start a new line, or put a `;` between them")
	case isHead && m.found.Type != equalsToken && m.found.Type != strayToken && !isCloser(m.found.Type) &&
		(endsValue(previous.Type) || previous.Value == "else"):
		return Errorf(m.span(), "expected `{`, found %s", m.described()).
			WithHint("the statements go in braces, as in `for i in range(3) { print(i) }` and `if x > 0 { y = 1 }`")
	}
	return nil
}
