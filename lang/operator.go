package lang

// Op is the meaning of an operator.
type Op uint8

// The operators.
const (
	Add Op = iota
	Sub
	Mul
	Div
	MatMul
	Pow
	Less
	LessEqual
	Greater
	GreaterEqual
	Equal
	NotEqual
	Approx // ~=
	And
	Or
	Not
	through // .., which becomes a Range
	tilde   // ~, which becomes a Model
)

// precedence orders operators from the loosest to the tightest.
type precedence uint8

const (
	modelLevel precedence = iota
	orLevel
	andLevel
	notLevel
	comparisonLevel
	rangeLevel
	sumLevel
	productLevel
	signLevel
	powerLevel
)

var operators = [...]struct {
	text  string
	level precedence
}{
	Add: {"+", sumLevel}, Sub: {"-", sumLevel},
	Mul: {"*", productLevel}, Div: {"/", productLevel}, MatMul: {"@", productLevel},
	Pow:  {"^", powerLevel},
	Less: {"<", comparisonLevel}, LessEqual: {"<=", comparisonLevel},
	Greater: {">", comparisonLevel}, GreaterEqual: {">=", comparisonLevel},
	Equal: {"==", comparisonLevel}, NotEqual: {"!=", comparisonLevel}, Approx: {"~=", comparisonLevel},
	And: {"and", andLevel}, Or: {"or", orLevel}, Not: {"not", notLevel},
	through: {"..", rangeLevel},
	tilde:   {"~", modelLevel},
}

// String returns the operator's plain spelling.
func (o Op) String() string { return operators[o].text }

// Notation is the way a product was written.
type Notation uint8

// The notations of a product. Every other operator is Plain.
const (
	Plain    Notation = iota
	Typeset           // · or ×, which between two arrays could as well mean @
	Implicit          // no sign at all, as in 2x
)

// Operator is one occurrence of an operator.
type Operator struct {
	Op       Op
	Notation Notation
	Span     Span // empty for an Implicit product
}
