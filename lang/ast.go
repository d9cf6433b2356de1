package lang

// Node is a statement or an expression.
type Node interface {
	// Span is the text of the node, without any parentheses that enclose the whole of it.
	Span() Span
}

// Stmt is one of *ExprStmt, *Assign, *Define, *Sym, *Assert, *For, *If and *Break.
type Stmt interface {
	Node
	isStmt()
}

// Expr is one of *Number, *Text, *Name, *Unary, *Chain, *Power, *Comparison, *Range, *Model, *Call, *Index, *Slice,
// *Field, *Prime, *List, *Record and *Comprehension; and from [ParseCompact], *Variant.
type Expr interface {
	Node
	isExpr()
}

type stmt struct{ span Span }

func (s *stmt) Span() Span { return s.span }
func (*stmt) isStmt()      {}

type expr struct{ span Span }

func (e *expr) Span() Span { return e.span }
func (*expr) isExpr()      {}

// Script is a parsed file, or one entry at the prompt.
type Script struct {
	Source     *Source
	Statements []Stmt
}

// ExprStmt is an expression whose value is printed.
type ExprStmt struct {
	stmt
	X Expr
}

// Assign is `Name = Value`.
type Assign struct {
	stmt
	Name  *Name
	Value Expr
}

// Define is `Name(Params) = Body`. The names of the parameters are distinct.
type Define struct {
	stmt
	Name   *Name
	Params []Decl
	Body   Expr
}

// Sym is `sym Decls`. The declared names are distinct.
type Sym struct {
	stmt
	Decls []Decl
}

// Assert is `assert Cond`.
type Assert struct {
	stmt
	Cond Expr
}

// For is `for Var in Values { Body }`.
type For struct {
	stmt
	Var    *Name
	Values Expr
	Body   []Stmt
}

// If is `if Cond { Body }`, and a further branch for each `else if` and for a last `else`.
type If struct {
	stmt
	Branches []Branch
}

// Branch is a part of an If. That of a last `else` has no Cond.
type Branch struct {
	Cond Expr
	Body []Stmt
}

// Break is `break`, which leaves the innermost For. Outside a block, and in an expression, the word is a name.
type Break struct{ stmt }

// Decl is a parameter or a declared unknown: `x`, `v[3]` or `S[n,n] symmetric`.
type Decl struct {
	Span      Span
	Name      *Name
	Sizes     []Expr // none, one or two
	Structure Structure
}

// Structure is what a declaration says of a matrix beyond its size.
type Structure int

// The structures of a declared matrix. Only sym gives any but General.
const (
	General Structure = iota
	Symmetric
	PosDef
)

// Number is a literal without a sign.
type Number struct {
	expr
	// Literal is ASCII digits with an optional fraction and exponent, such as "208", "0.5" or "1e-3".
	Literal string
}

// Text is a quoted text.
type Text struct {
	expr
	Value string // with escapes resolved
}

// Name is a name in its normal form: NFC, without backticks, θ₀ as θ0, π as pi and ∞ as inf.
type Name struct {
	expr
	Name string
}

// Unary is `-X`, `+X` or `not X`. Its operator is Sub, Add or Not.
type Unary struct {
	expr
	Op Operator
	X  Expr
}

// Chain is a run of operators of one precedence, to be applied from the left: Add and Sub; Mul, Div and MatMul;
// And; or Or. Ops[i] stands between Operands[i] and Operands[i+1]. A long sum is thus a loop, not a deep tree.
type Chain struct {
	expr
	Operands []Expr
	Ops      []Operator
}

// Power is `Base^Exponent`, or a base with a superscript.
type Power struct {
	expr
	Base, Exponent Expr
	Op             Operator
}

// Comparison is one or more comparisons, all of which must hold: Ops[i] compares Operands[i] with Operands[i+1].
type Comparison struct {
	expr
	Operands []Expr
	Ops      []Operator
}

// Range is `Low..High`.
type Range struct {
	expr
	Low, High Expr
}

// Model is `Response ~ Formula`.
type Model struct {
	expr
	Response, Formula Expr
}

// Call is `Func(Args, Named)`. In `sum(x^2 for x in v)` the one element of Args is a *Comprehension.
type Call struct {
	expr
	Func  Expr
	Args  []Expr
	Named []Binding // the names are distinct
}

// Binding is a named argument or a field of a record.
type Binding struct {
	Name  *Name
	Value Expr
}

// Index is `X[Indexes]`, with at least one index. Any of them may be a *Slice.
type Index struct {
	expr
	X       Expr
	Indexes []Expr
}

// Slice is `Start:Stop:Step`, with nil for a part left out. It occurs only among the Indexes of an Index.
type Slice struct {
	expr
	Start, Stop, Step Expr
}

// Field is `X.Name`.
type Field struct {
	expr
	X    Expr
	Name *Name
}

// Prime is `X'`.
type Prime struct {
	expr
	X Expr
}

// List is `[Items]`.
type List struct {
	expr
	Items []Expr
}

// Record is `{name: value, ...}`.
type Record struct {
	expr
	Fields []Binding // the names are distinct
}

// Comprehension is `[Element for name in values if condition ...]`. Its first clause is a `for`.
type Comprehension struct {
	expr
	Element Expr
	Clauses []Clause
}

// Clause is `for Var in X`, or `if X` when Var is nil.
type Clause struct {
	Var *Name
	X   Expr
}
