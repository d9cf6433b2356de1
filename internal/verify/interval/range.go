package interval

import "gdsh/internal/ir/op"

// Grade is what is certain of a function over a box of arguments. Each grade
// from Defined up implies those between; a function may be better than its grade.
type Grade uint8

// The grades.
const (
	Undefined  Grade = iota // defined nowhere in the box
	Partial                 // perhaps undefined in some or all of the box
	Defined                 // defined in the whole box, though it may jump
	Continuous              // continuous within the box, though it may have kinks or vertical tangents
	Smooth                  // has all derivatives in the box and a little way beyond it
)

// Range is what is known of a function over a box: its values where it is
// defined, and its grade. The values are empty exactly when the grade is Undefined.
type Range struct {
	Interval
	Grade Grade
}

// Of returns the range of a variable that runs over x, or of a constant in x.
func Of(x Interval) Range { return Range{x, Smooth}.Within(Smooth) }

// Apply returns the range of an elementwise operation.
func Apply(o op.Op, args ...Range) Range {
	switch {
	case o == op.Where:
		return Where(args[0], args[1], args[2])
	case o.IsTernary():
		return Range{Entire(), Partial}
	case o.IsUnary():
		return Unary(o, args[0])
	}
	result := args[0]
	for _, next := range args[1:] {
		result = Binary(o, result, next)
	}
	return result
}

// Unary returns the range of o(x), where o.IsUnary.
func Unary(o op.Op, x Range) Range {
	switch {
	case o == op.Not:
		x = truth(x)
		return Range{Point(1).Sub(x.Interval), x.Grade}
	case o == op.IsNaN:
		return isUndefined(x)
	case x.Grade == Undefined:
		return x
	}
	return unary[o](x.Interval).Within(x.Grade)
}

// Binary returns the range of o(x, y), where o.IsBinary.
// As in float64, a condition on something undefined is defined itself.
func Binary(o op.Op, x, y Range) Range {
	switch {
	case o == op.And || o == op.Or:
		return connect(o, truth(x), truth(y))
	case o.IsCondition():
		return compare(o, x, y)
	case x.Grade == Undefined || y.Grade == Undefined:
		return Range{Empty(), Undefined}
	}
	if binary[o] == nil {
		return Range{Entire(), Partial}
	}
	return binary[o](x.Interval, y.Interval).Within(min(x.Grade, y.Grade))
}

// Within returns r with its grade held down to that of an argument or a domain.
func (r Range) Within(limit Grade) Range {
	if r.IsEmpty() || limit == Undefined {
		return Range{Empty(), Undefined}
	}
	return Range{r.Interval, min(r.Grade, limit)}
}

// Known returns the values of a function that is certainly defined, and otherwise the whole line.
func (r Range) Known() Interval {
	if r.Grade >= Defined {
		return r.Interval
	}
	return Entire()
}

func smooth(x Interval) Range { return Range{x, Smooth} }

// graded returns x as Smooth if it is known to be, and otherwise with the given grade.
func graded(x Interval, isSmooth bool, otherwise Grade) Range {
	if isSmooth {
		return smooth(x)
	}
	return Range{x, otherwise}
}

// The rows take arguments that are not empty.
var (
	unary = func() [op.Count]func(x Interval) Range {
		rules := [op.Count]func(x Interval) Range{
			op.Cbrt: cbrt, op.Abs: abs, op.Sin: sin, op.Cos: cos, op.Tan: tan, op.Cosh: cosh,
			op.Gamma: gamma, op.Lgamma: lgamma,
		}
		for o := range op.Count {
			if o.IsUnary() && rules[o] == nil {
				rules[o] = fromTraits(o)
			}
		}
		return rules
	}()
	binary = [op.Count]func(x, y Interval) Range{
		op.Add: func(x, y Interval) Range { return smooth(x.Add(y)) },
		op.Mul: func(x, y Interval) Range { return smooth(x.Mul(y)) },
		op.Max: maximum, op.Min: minimum, op.Pow: pow, op.Atan2: atan2, op.Polygamma: polygamma,
	}
)
