package ball

import "gdsh/internal/ir/op"

// The rows take real arguments.
var (
	unary = [op.Count]func(p Precision, x Ball) Ball{
		op.Exp: Precision.exp, op.Expm1: Precision.expm1, op.Cbrt: Precision.cbrt,
		op.Log: Precision.log, op.Log2: Precision.log2, op.Log10: Precision.log10, op.Log1p: Precision.log1p,
		op.Sin: Precision.sin, op.Cos: Precision.cos, op.Tan: Precision.tan,
		op.Asin: Precision.asin, op.Acos: Precision.acos, op.Atan: Precision.atan,
		op.Sinh: Precision.sinh, op.Cosh: Precision.cosh, op.Tanh: Precision.tanh,
		op.Asinh: Precision.asinh, op.Acosh: Precision.acosh, op.Atanh: Precision.atanh,
		op.Erf: Precision.erf, op.Gamma: Precision.gamma, op.Lgamma: Precision.lgamma,
		op.Sigmoid: Precision.sigmoid, op.Softplus: Precision.softplus, op.Floor: Precision.floor,
		op.Ceil: Precision.ceil, op.Round: Precision.roundToEven,
		op.Erfc: Precision.erfc, op.Erfcx: Precision.erfcx, op.LambertW: Precision.lambertw,
		op.Abs:  func(_ Precision, x Ball) Ball { return x.Abs() },
		op.Sign: func(_ Precision, x Ball) Ball { return sign(x) },
	}
	binary = [op.Count]func(p Precision, x, y Ball) Ball{
		op.Add: Precision.Add, op.Mul: Precision.Mul, op.Max: Precision.max, op.Min: Precision.min,
		op.Pow: Precision.pow, op.Atan2: Precision.atan2, op.Polygamma: Precision.polygamma,
	}
)

// Knows reports whether the elementwise operation o has a rule.
func Knows(o op.Op) bool {
	return o == op.Where || o.IsCondition() || unary[o] != nil || binary[o] != nil
}

// Apply returns the result of an elementwise operation, which is unknown if the operation has no row.
// As in float64, a condition on something undefined is defined itself.
func (p Precision) Apply(o op.Op, args ...Ball) Ball {
	x := args[0]
	switch {
	case o == op.Where:
		return p.where(x, args[1], args[2])
	case o == op.Not:
		return not(x)
	case o == op.IsNaN:
		return decided(x.undefined, x.IsReal())
	case !Knows(o):
		return Unknown()
	case o.IsUnary() && x.IsReal():
		return p.round(unary[o](p+guardBits, x))
	}
	for _, y := range args[1:] {
		switch {
		case o.IsCondition():
			x = p.condition(o, x, y)
		case !x.IsReal() || !y.IsReal():
			x = notReal(x, y)
		case o.IsVariadic():
			x = binary[o](p, x, y)
		default:
			x = p.round(binary[o](p+guardBits, x, y))
		}
	}
	return x
}
