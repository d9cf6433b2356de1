package op

import "math"

// The ends of ranges that involve π are rounded outward.
const piAbove = 0x1.921fb54442d19p1

const slow = 4 * CallCost

// table is long enough for any Op, so that a pass may number steps of its own from Count up.
var table = [math.MaxUint8 + 1]Traits{
	Number: {Name: "number", Smoothness: Smooth},
	Pi:     {Name: "pi", Smoothness: Smooth, Sign: Positive},
	Var:    {Name: "variable", Smoothness: Smooth},
	Data:   {Name: "data", Smoothness: Smooth},
	Size:   {Name: "size", Smoothness: Smooth, Sign: Positive},

	Add: {Name: "+", Smoothness: Smooth, BoundedDerivative: true, Cost: 1,
		binary: func(x, y float64) float64 { return x + y }},
	Mul: {Name: "*", Smoothness: Smooth, Sign: KeepsSign, BoundedDerivative: true, Cost: 1,
		binary: func(x, y float64) float64 { return x * y }},
	Max: {Name: "max", Smoothness: Kinks, Switch: AtTie, Sign: KeepsSign, BoundedDerivative: true,
		binary: func(x, y float64) float64 { return max(x, y) }},
	Min: {Name: "min", Smoothness: Kinks, Switch: AtTie, Sign: KeepsSign, BoundedDerivative: true,
		binary: func(x, y float64) float64 { return min(x, y) }},
	Pow:       {Name: "^", binary: pow, Smoothness: Smooth, Cost: slow},
	Atan2:     {Name: "atan2", binary: atan2, Smoothness: Jumps, Switch: AtZero},
	Polygamma: {Name: "polygamma", binary: polygamma, Smoothness: Smooth, Cost: slow},

	GammaInc: {Name: "gammainc", binary: gammaInc, Smoothness: Smooth, Sign: NonNegative, Cost: slow,
		Fragile: true},
	GammaIncC: {Name: "gammaincc", binary: gammaIncC, Smoothness: Smooth, Sign: NonNegative, Cost: slow,
		Fragile: true},
	GammaIncInv: {Name: "gammaincinv", binary: gammaIncInv, Smoothness: Smooth, Sign: NonNegative, Cost: slow},
	BetaInc: {Name: "betainc", ternary: betaInc, Smoothness: Smooth, Sign: NonNegative, Cost: slow,
		Fragile: true},
	BetaIncInv: {Name: "betaincinv", ternary: betaIncInv, Smoothness: Smooth, Sign: NonNegative, Cost: slow},
	GammaIncA:  gammaIncBy("gammainc_a", 0),
	GammaIncAA: gammaIncBy("gammainc_aa", 0, 0),
	BetaIncA:   betaIncBy("betainc_a", 0),
	BetaIncB:   betaIncBy("betainc_b", 1),
	BetaIncAA:  betaIncBy("betainc_aa", 0, 0),
	BetaIncAB:  betaIncBy("betainc_ab", 0, 1),
	BetaIncBB:  betaIncBy("betainc_bb", 1, 1),
	FaddeevaRe: {Name: "wofz_re", Smoothness: Smooth, Cost: slow,
		binary: func(x, y float64) float64 { return real(faddeeva(x, y)) }},
	FaddeevaIm: {Name: "wofz_im", Smoothness: Smooth, Cost: slow,
		binary: func(x, y float64) float64 { return imag(faddeeva(x, y)) }},

	Exp: {Name: "exp", unary: exp, Smoothness: Smooth, Sign: Positive, Direction: Rising, Convexity: convex,
		Range: above(0), Fragile: true},
	Expm1: {Name: "expm1", unary: math.Expm1, Smoothness: Smooth, Sign: KeepsSign, Direction: Rising,
		Convexity: convex, Range: above(-1), Fragile: true},
	Log: {Name: "log", unary: log, Smoothness: Smooth, Direction: Rising, Convexity: concave, Domain: above(0),
		Fragile: true},
	Log2:  {Name: "log2", unary: log2, Smoothness: Smooth, Direction: Rising, Convexity: concave, Domain: above(0)},
	Log10: {Name: "log10", unary: log10, Smoothness: Smooth, Direction: Rising, Convexity: concave, Domain: above(0)},
	Log1p: {Name: "log1p", unary: math.Log1p, Smoothness: Smooth, Sign: KeepsSign, Direction: Rising,
		Convexity: concave, Domain: above(-1)},
	Cbrt: {Name: "cbrt", unary: math.Cbrt, Smoothness: Smooth, Sign: KeepsSign, Parity: Odd, Direction: Rising,
		Convexity: flattening, Fragile: true},
	Abs: {Name: "abs", unary: math.Abs, Smoothness: Kinks, Switch: AtZero, Sign: NonNegative, Parity: Even,
		Convexity: convex, Range: from(0), BoundedDerivative: true},
	Sign: {Name: "sign", unary: sign, Smoothness: Steps, Switch: AtZero, Sign: KeepsSign, Parity: Odd,
		Direction: Rising},
	Floor: {Name: "floor", unary: math.Floor, Smoothness: Steps, Switch: AtWhole, Sign: KeepsNonNegative,
		Direction: Rising},
	Ceil: {Name: "ceil", unary: math.Ceil, Smoothness: Steps, Switch: AtWhole, Sign: KeepsNonNegative,
		Direction: Rising},
	Round: {Name: "round", unary: math.RoundToEven, Smoothness: Steps, Switch: AtHalf, Sign: KeepsNonNegative,
		Parity: Odd, Direction: Rising},

	Sin: {Name: "sin", unary: math.Sin, Smoothness: Smooth, Parity: Odd, Range: within(-1, 1), BoundedDerivative: true},
	Cos: {Name: "cos", unary: math.Cos, Smoothness: Smooth, Parity: Even, Range: within(-1, 1),
		BoundedDerivative: true, Fragile: true},
	Tan: {Name: "tan", unary: math.Tan, Smoothness: Smooth, Parity: Odd},
	Asin: {Name: "asin", unary: asin, Smoothness: Smooth, Sign: KeepsSign, Parity: Odd, Direction: Rising,
		Convexity: steepening, Domain: within(-1, 1), Range: within(-piAbove/2, piAbove/2)},
	Acos: {Name: "acos", unary: acos, Smoothness: Smooth, Sign: NonNegative, Direction: Falling,
		Convexity: flattening, Domain: within(-1, 1), Range: within(0, piAbove)},
	Atan: {Name: "atan", unary: math.Atan, Smoothness: Smooth, Sign: KeepsSign, Parity: Odd, Direction: Rising,
		Convexity: flattening, Range: between(-piAbove/2, piAbove/2), BoundedDerivative: true},
	Sinh: {Name: "sinh", unary: sinh, Smoothness: Smooth, Sign: KeepsSign, Parity: Odd, Direction: Rising,
		Convexity: steepening, Fragile: true},
	Cosh: {Name: "cosh", unary: cosh, Smoothness: Smooth, Sign: Positive, Parity: Even, Convexity: convex,
		Range: from(1), Fragile: true},
	Tanh: {Name: "tanh", unary: math.Tanh, Smoothness: Smooth, Sign: KeepsSign, Parity: Odd, Direction: Rising,
		Convexity: flattening, Range: between(-1, 1), BoundedDerivative: true, Fragile: true},
	Asinh: {Name: "asinh", unary: math.Asinh, Smoothness: Smooth, Sign: KeepsSign, Parity: Odd, Direction: Rising,
		Convexity: flattening},
	Acosh: {Name: "acosh", unary: math.Acosh, Smoothness: Smooth, Sign: NonNegative, Direction: Rising,
		Convexity: concave, Domain: from(1), Range: from(0)},
	Atanh: {Name: "atanh", unary: math.Atanh, Smoothness: Smooth, Sign: KeepsSign, Parity: Odd, Direction: Rising,
		Convexity: steepening, Domain: between(-1, 1)},

	Erf: {Name: "erf", unary: math.Erf, Smoothness: Smooth, Sign: KeepsSign, Parity: Odd, Direction: Rising,
		Convexity: flattening, Range: between(-1, 1), BoundedDerivative: true, Fragile: true},
	Erfc: {Name: "erfc", unary: math.Erfc, Smoothness: Smooth, Sign: Positive, Direction: Falling,
		Convexity: steepening, Range: between(0, 2), BoundedDerivative: true, Fragile: true},
	Erfcx: {Name: "erfcx", unary: erfcx, Smoothness: Smooth, Sign: Positive, Direction: Falling, Convexity: convex,
		Range: above(0)},
	LambertW: {Name: "lambertw", unary: lambertw, Smoothness: Smooth, Sign: KeepsSign, Direction: Rising,
		Convexity: concave, Domain: from(-1 / math.E), Range: from(-1), Cost: slow},
	Probit: {Name: "probit", unary: probit, Smoothness: Smooth, Domain: between(0, 1), Cost: slow},
	Gamma:  {Name: "gamma", unary: math.Gamma, Smoothness: Smooth, Fragile: true, Cost: slow},
	Lgamma: {Name: "lgamma", unary: lgamma, Smoothness: Smooth, Cost: slow},
	Sigmoid: {Name: "sigmoid", unary: sigmoid, Smoothness: Smooth, Sign: Positive, Direction: Rising,
		Convexity: flattening, Range: between(0, 1), BoundedDerivative: true, Fragile: true},
	Softplus: {Name: "softplus", unary: softplus, Smoothness: Smooth, Sign: Positive, Direction: Rising,
		Convexity: convex, Range: above(0), BoundedDerivative: true},

	Less:     condition("<", AtTie, func(x, y float64) float64 { return Truth(x < y) }),
	LessEq:   condition("<=", AtTie, func(x, y float64) float64 { return Truth(x <= y) }),
	Equal:    condition("==", AtTie, func(x, y float64) float64 { return Truth(x == y) }),
	NotEqual: condition("!=", AtTie, func(x, y float64) float64 { return Truth(x != y) }),
	And:      condition("and", WithCondition, func(x, y float64) float64 { return Truth(x != 0 && y != 0) }),
	Or:       condition("or", WithCondition, func(x, y float64) float64 { return Truth(x != 0 || y != 0) }),
	Not: {Name: "not", Smoothness: Steps, Switch: WithCondition, Sign: NonNegative,
		unary: func(x float64) float64 { return Truth(x == 0) }},
	IsNaN: {Name: "isnan", Smoothness: Steps, Sign: NonNegative,
		unary: func(x float64) float64 { return Truth(math.IsNaN(x)) }},
	Where: {Name: "where", Smoothness: Jumps, Switch: WithCondition, Cost: 1, ternary: where},

	Sum:       {Name: "sum", Smoothness: Smooth, Sign: KeepsSign},
	Prod:      {Name: "prod", Smoothness: Smooth, Sign: KeepsSign},
	Largest:   {Name: "max", Smoothness: Kinks, Switch: AtTie, Sign: KeepsSign},
	Smallest:  {Name: "min", Smoothness: Kinks, Switch: AtTie, Sign: KeepsSign},
	ArgMax:    {Name: "argmax", Smoothness: Steps, Switch: AtTie, Sign: NonNegative},
	ArgMin:    {Name: "argmin", Smoothness: Steps, Switch: AtTie, Sign: NonNegative},
	LogSumExp: {Name: "logsumexp", Smoothness: Smooth},
	Softmax:   {Name: "softmax", Smoothness: Smooth, Sign: Positive},

	Broadcast: {Name: "broadcast", Smoothness: Smooth, Sign: KeepsSign},
	Reshape:   {Name: "reshape", Smoothness: Smooth, Sign: KeepsSign},
	Transpose: {Name: "transpose", Smoothness: Smooth, Sign: KeepsSign},
	Index:     {Name: "index", Smoothness: Smooth, Sign: KeepsSign},
	Scatter:   {Name: "scatter", Smoothness: Smooth, Sign: KeepsNonNegative},
	Diag:      {Name: "diag", Smoothness: Smooth, Sign: KeepsNonNegative},
	Diagonal:  {Name: "diag", Smoothness: Smooth, Sign: KeepsSign},

	MatMul: {Name: "@", Smoothness: Smooth, Sign: KeepsNonNegative},
	Outer:  {Name: "outer", Smoothness: Smooth, Sign: KeepsSign},
	Inv:    {Name: "inv", Smoothness: Smooth},
	Det:    {Name: "det", Smoothness: Smooth, Fragile: true},
	LogDet: {Name: "logdet", Smoothness: Smooth},
	Solve:  {Name: "solve", Smoothness: Smooth},

	Cholesky:  {Name: "cholesky", Smoothness: Smooth},
	Cofactors: {Name: "cofactors", Smoothness: Smooth},

	CumSum:  {Name: "cumsum", Smoothness: Smooth, Sign: KeepsSign},
	ArgSort: {Name: "argsort", Sign: NonNegative},
	SortBy:  {Name: "sort", Sign: KeepsSign},

	Iterate:   {Name: "iterate"},
	ODE:       {Name: "ode"},
	Root:      {Name: "root"},
	Integrate: {Name: "integrate"},
}

func where(condition, yes, no float64) float64 {
	if condition != 0 {
		return yes
	}
	return no
}

func condition(name string, at Switch, value func(x, y float64) float64) Traits {
	return Traits{Name: name, Smoothness: Steps, Switch: at, Sign: NonNegative, binary: value}
}

// atan2 restores the sign that math.Atan2 loses where y/x underflows.
func atan2(y, x float64) float64 { return math.Copysign(math.Atan2(y, x), y) }
