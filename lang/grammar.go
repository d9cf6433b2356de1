package lang

// The grammar needs no lookahead and is a little wider than the language. An expression is a flat run of operands
// and operators, and the left side of `=` is any expression; fold.go applies precedence and refuses the excess, with
// better messages than a failure to match could give. The capitalised words are the kinds of token.

import (
	"sync"

	"github.com/alecthomas/participle/v2"
	"github.com/alecthomas/participle/v2/lexer"
)

// parser is built on first use, to keep the start of a program quick.
var parser = sync.OnceValue(func() *participle.Parser[statementRule] {
	return participle.MustBuild[statementRule](participle.Lexer(definition{}), participle.UseLookahead(0))
})

type statementRule struct {
	Tokens   []lexer.Token
	For      *forRule      `parser:"  @@"`
	Branches []*branchRule `parser:"| (?= 'if') @@ ('else' @@)*"`
	Sym      []*declRule   `parser:"| 'sym' @@ (Comma @@)*"`
	Assert   *exprRule     `parser:"| 'assert' @@"`
	Left     *exprRule     `parser:"| @@"`
	Right    *exprRule     `parser:"  (Equals @@)?"`
}

type forRule struct {
	Var    lexer.Token `parser:"'for' @Name 'in'"`
	Values *exprRule   `parser:"@@"`
	Body   *blockRule  `parser:"@@"`
}

type branchRule struct {
	Cond *exprRule  `parser:"('if' @@)?"`
	Body *blockRule `parser:"@@"`
}

type blockRule struct {
	Open       lexer.Token      `parser:"@Block"`
	Statements []*statementRule `parser:"(@@ (Separator @@)*)? CloseBlock"`
}

type declRule struct {
	Tokens    []lexer.Token
	Name      lexer.Token  `parser:"@Name"`
	Sizes     []*exprRule  `parser:"(Index @@ (Comma @@)* CloseBracket)?"`
	Structure *lexer.Token `parser:"@Name?"`
}

// exprRule captures only the operands that may have an inner structure; precedence.go reads the rest from Tokens.
// Participle copies its state for each alternative it tries, and Plain spares it most of them in a long formula.
type exprRule struct {
	Tokens    []lexer.Token
	Compounds []*compoundRule `parser:"Prefix* (Plain | @@) (Operator Prefix* (Plain | @@))*"`
}

// compoundRule is an operand with brackets or suffixes. Its alternatives are told apart by their first token.
type compoundRule struct {
	Tokens   []lexer.Token
	Group    *exprRule     `parser:"( Name | Number | Text | Group @@ CloseParen"`
	Items    []*itemRule   `parser:"| List (@@ (Comma @@)*)? CloseBracket"`
	Fields   []*fieldRule  `parser:"| Record (@@ (Comma @@)*)? CloseBrace )"`
	Suffixes []*suffixRule `parser:"@@*"`
}

type suffixRule struct {
	Tokens     []lexer.Token
	Arguments  []*argumentRule  `parser:"  Call (@@ (Comma @@)*)? CloseParen"`
	Subscripts []*subscriptRule `parser:"| Index @@ (Comma @@)* CloseBracket | Dot Name | Prime | Superscript"`
}

type itemRule struct {
	Numbers *lexer.Token  `parser:"  @Numbers"`
	Value   *exprRule     `parser:"| @@"`
	Clauses []*clauseRule `parser:"  ((?= 'for') @@+)?"`
}

type argumentRule struct {
	Left    *exprRule     `parser:"@@"`
	Right   *exprRule     `parser:"( Equals @@"`
	Clauses []*clauseRule `parser:"| (?= 'for') @@+ )?"`
}

type clauseRule struct {
	Var   *lexer.Token `parser:"('for' @Name 'in' | 'if')"`
	Value *exprRule    `parser:"@@"`
}

type fieldRule struct {
	Name  lexer.Token `parser:"@(Name | Text) Colon"`
	Value *exprRule   `parser:"@@"`
}

type subscriptRule struct {
	Tokens []lexer.Token
	Start  *exprRule `parser:"( @@?"`
	Sliced bool      `parser:"  (@Colon"`
	Stop   *exprRule `parser:"   @@?"`
	Step   *exprRule `parser:"   (Colon @@?)?)? )!"`
}
