// Package op lists the operations a graph is made of.
//
// What is known of each is a row of [Traits], which the passes over a graph read. A pass may have a sharper rule
// of its own. An operation that it knows nothing of is opaque to it: proofs are undecided, and export refuses.
package op

// Op names one operation.
type Op uint8

// Leaves have no arguments.
const (
	Number Op = iota // an exact rational or a float64
	Pi
	Var  // an unknown of any shape
	Data // an array of known numbers
	Size // a symbolic size, used as a number

	// Operations that work entry by entry and broadcast as NumPy does.

	Add // two or more arguments; a - b is a + (-1)*b
	Mul // two or more arguments; a/b is a*b^-1
	Max // two or more arguments
	Min // two or more arguments
	Pow // sqrt(x) is x^(1/2); 0^0 is 1; a negative base needs a whole exponent
	Atan2
	Polygamma   // the order, a whole Number, comes first
	GammaInc    // the regularised lower incomplete gamma function of a shape and x
	GammaIncC   // 1 less that
	GammaIncInv // the x at which GammaInc of a shape is p
	GammaIncA   // the derivative of GammaInc by its shape
	GammaIncAA
	FaddeevaRe // the real part of w(x + i*y), where w(z) = exp(-z^2)*erfc(-i*z)
	FaddeevaIm
	BetaInc    // the regularised incomplete beta function of two shapes and x
	BetaIncInv // the x at which that is p
	BetaIncA   // the derivative of BetaInc by its first shape
	BetaIncB
	BetaIncAA
	BetaIncAB
	BetaIncBB
	Exp // the constant e is exp(1)
	Expm1
	Log
	Log2
	Log10
	Log1p
	Cbrt
	Abs
	Sign
	Floor
	Ceil
	Round // halves go to the even neighbour
	Sin
	Cos
	Tan
	Asin
	Acos
	Atan
	Sinh
	Cosh
	Tanh
	Asinh
	Acosh
	Atanh
	Erf
	Erfc
	Erfcx    // exp(x^2)*erfc(x)
	LambertW // the principal branch
	Probit   // the quantile of the standard normal distribution
	Gamma
	Lgamma // log(abs(gamma(x)))
	Sigmoid
	Softplus
	Less // conditions give 0 or 1, and 0 on NaN except for NotEqual
	LessEq
	Equal
	NotEqual
	And
	Or
	Not
	IsNaN
	Where // the second argument where the first is not 0, else the third

	// Operations along an axis, or over all entries.

	Sum
	Prod
	Largest
	Smallest
	ArgMax
	ArgMin
	LogSumExp
	Softmax // keeps the shape of its argument

	// Operations that move entries.

	Broadcast // repeats its argument to fill the node's shape
	Reshape   // the same entries, in row-major order
	Transpose
	Index    // the entries at one place
	Scatter  // zeros, with each argument added at its place; also array literals
	Diag     // vector to diagonal matrix
	Diagonal // square matrix to vector

	// Linear algebra.

	MatMul // matrix@vector or matrix@matrix; a dot product is a Sum of a Mul
	Outer
	Inv
	Det
	LogDet   // log(det(A)): NaN where the determinant is negative
	Solve    // inv(A)@b for a vector or matrix b
	Cholesky // the lower factor of the symmetric part: NaN where that is not positive definite
	// Cofactors is the gradient of the determinant of its first argument, differentiated along each of the others.
	Cofactors

	// Operations down a vector, or down each column of a matrix.

	CumSum
	ArgSort // stable, with NaN last
	SortBy  // the first argument in the order that sorts the second

	// Operations that hold formulas in variables of their own: see graph.Body.

	Iterate
	ODE
	Root
	Integrate

	// Count is the length of a table with a row per operation.
	Count
)

// String returns the operation's name or symbol in the language.
func (o Op) String() string { return table[o].Name }

// IsLeaf reports whether o takes no arguments.
func (o Op) IsLeaf() bool { return o < Add }

// IsElementwise reports whether o works entry by entry.
func (o Op) IsElementwise() bool { return Add <= o && o <= Where }

// IsVariadic reports whether o takes any number of arguments in any order.
func (o Op) IsVariadic() bool { return Add <= o && o <= Min }

// IsUnary reports whether o works entry by entry on one argument.
func (o Op) IsUnary() bool { return Exp <= o && o <= Softplus || o == Not || o == IsNaN }

// IsBinary reports whether o works entry by entry and can take two arguments.
func (o Op) IsBinary() bool { return o.IsElementwise() && !o.IsUnary() && !o.IsTernary() }

// IsTernary reports whether o works entry by entry on three arguments.
func (o Op) IsTernary() bool { return table[o].ternary != nil }

// ByShapes returns, for a derivative of an incomplete function, the places of the shapes that it is taken by.
func (o Op) ByShapes() []int { return table[o].byShapes }

// IsCondition reports whether o gives only 0 and 1.
func (o Op) IsCondition() bool { return Less <= o && o <= IsNaN }

// MovesEntries reports whether each entry of the result is an entry of an argument, a sum of such, or 0.
func (o Op) MovesEntries() bool { return Broadcast <= o && o <= Diagonal }

// HasBody reports whether o holds formulas in variables of its own.
func (o Op) HasBody() bool { return Iterate <= o && o <= Integrate }

// HasAxis reports whether o works along an axis.
func (o Op) HasAxis() bool { return Sum <= o && o <= Softmax }
