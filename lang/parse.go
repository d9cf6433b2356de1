package lang

import (
	"errors"
	"strings"

	"github.com/alecthomas/participle/v2"
	"github.com/alecthomas/participle/v2/lexer"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// The limits past which a source is refused.
const (
	MaxSize   = 32 << 20  // bytes in a source
	MaxTokens = 2_000_000 // tokens in a statement; a run of plain numbers, or a term or item of a long run, is one
	MaxDepth  = 1000      // brackets, signs, powers, calls and indexes within one another
)

// Parse reads a script. The name is used in messages only. The source is UTF-8, or UTF-16 with a byte order mark.
//
// Any error is an [*Error] for the first mistake, and wraps [ErrIncomplete] if more lines could mend it.
func Parse(name, source string) (*Script, error) { return parse(name, source, false) }

// ParseCompact is [Parse], but a term of a long sum or product may be a [*Variant]. It suits what a program wrote.
func ParseCompact(name, source string) (*Script, error) { return parse(name, source, true) }

func parse(name, source string, compact bool) (*Script, error) {
	s, err := newScanner(name, source)
	if err != nil {
		return nil, err
	}
	defer s.release()
	s.compact = compact
	script := &Script{Source: s.source}
	for {
		if err := s.statement(); err != nil {
			return nil, err
		}
		if len(s.tokens) == 0 {
			return script, nil
		}
		statement, err := s.parse()
		if err != nil {
			return nil, err
		}
		script.Statements = append(script.Statements, statement)
	}
}

// ParseExpr reads a source that is a single expression. Its errors are like those of [Parse].
func ParseExpr(name, source string) (Expr, error) {
	script, err := Parse(name, source)
	if err != nil {
		return nil, err
	}
	if len(script.Statements) == 0 {
		return nil, Errorf(Span{Source: script.Source}, "expected an expression, found nothing")
	}
	only, ok := script.Statements[0].(*ExprStmt)
	if !ok {
		return nil, Errorf(script.Statements[0].Span(), "expected an expression, found a statement")
	}
	if len(script.Statements) > 1 {
		return nil, Errorf(script.Statements[1].Span(), "expected one expression, found more")
	}
	return only.X, nil
}

func newScanner(name, source string) (*scanner, *Error) {
	if len(source) > MaxSize {
		return nil, Errorf(Span{}, "%s is larger than the %d MiB that a script may be", describe(name), MaxSize>>20).
			WithHint("keep data in a file and read it with load")
	}
	text, _, err := transform.String(unicode.BOMOverride(unicode.UTF8.NewDecoder()), source)
	if err != nil || strings.ContainsRune(text, 0) {
		return nil, Errorf(Span{}, "%s is binary, not text", describe(name)).
			WithHint("save scripts as plain text in UTF-8, and read data with load")
	}
	return scannerOf(&Source{name, text}), nil
}

func describe(name string) string {
	if name == "" {
		return "the input"
	}
	return name
}

// parse turns the tokens of the current statement into a tree.
func (s *scanner) parse() (Stmt, *Error) {
	rule, err := s.match(s.reduce(s.tokens))
	if failure, ok := errors.AsType[participle.Error](err); ok {
		return nil, s.explain(failure.Position().Offset)
	} else if err != nil {
		return nil, Errorf(s.cover(s.tokens), "%w", err)
	}
	statement := s.folder.statement(rule)
	return statement, s.err
}

func match(tokens []lexer.Token) (*statementRule, error) {
	upgraded, err := lexer.Upgrade(&replay{tokens: tokens})
	if err != nil {
		return nil, err
	}
	return parser().ParseFromLexer(upgraded)
}

func tooDeep(span Span) *Error {
	return Errorf(span, "this is nested more than %d deep", MaxDepth).WithHint("give names to some of the inner parts")
}
