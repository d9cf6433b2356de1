package builtin

import (
	"gdsh/internal/base/xslices"
	"gdsh/internal/interp/eval"
	"gdsh/internal/ir/array"
	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
)

// maxPolygammaOrder is where k! nears the largest float64.
const maxPolygammaOrder = 100

// maxDigits is the largest power of ten that float64 holds exactly.
const maxDigits = 22

func elementwise() []eval.Builtin {
	row := func(signature, doc, example string, run func(*eval.Call) (eval.Value, error)) eval.Builtin {
		return eval.Builtin{Signature: signature, Group: eval.Elementary, Doc: doc, Example: example, Run: run}
	}
	unary := func(o op.Op, doc string) eval.Builtin {
		return row(o.String()+"(x)", doc, "diff("+o.String()+"(x))", apply(o))
	}
	return []eval.Builtin{
		unary(op.Exp, "e to the power x."),
		unary(op.Expm1, "exp(x) - 1, accurate near 0."),
		unary(op.Log, "The natural logarithm."),
		row("ln(x)", "The same as log.", "ln(e)", apply(op.Log)),
		unary(op.Log2, "The logarithm to base 2."),
		unary(op.Log10, "The logarithm to base 10."),
		unary(op.Log1p, "log(1 + x), accurate near 0."),
		row("sqrt(x)", "The square root.", "diff(sqrt(x))", apply(op.Pow, graph.Half)),
		unary(op.Cbrt, "The cube root, of negative numbers too."),
		unary(op.Abs, "The size of x. Its derivative at 0 counts as 0."),
		unary(op.Sign, "-1, 0 or 1."),
		unary(op.Floor, "The largest whole number that is not above x."),
		unary(op.Ceil, "The least whole number that is not below x."),
		row("round(x, digits?)", "x to so many decimals, by default none. Halves go to the even neighbour.",
			"round([0.5, 1.5, pi], 2)", round),
		row("clip(x, low, high)", "x, held between low and high.", "clip([-2, 0.5, 3], 0, 1)", clip),
		unary(op.Sin, "The sine, in radians."),
		unary(op.Cos, "The cosine, in radians."),
		unary(op.Tan, "The tangent, in radians."),
		unary(op.Asin, "The inverse of sin."),
		unary(op.Acos, "The inverse of cos."),
		unary(op.Atan, "The inverse of tan."),
		row("atan2(y, x)", "The angle of the point (x, y), from -pi to pi.", "atan2(1, -1)", apply(op.Atan2)),
		unary(op.Sinh, "The hyperbolic sine."),
		unary(op.Cosh, "The hyperbolic cosine."),
		unary(op.Tanh, "The hyperbolic tangent."),
		unary(op.Asinh, "The inverse of sinh."),
		unary(op.Acosh, "The inverse of cosh."),
		unary(op.Atanh, "The inverse of tanh."),
		unary(op.Erf, "The error function."),
		unary(op.Erfc, "1 - erf(x), accurate in the tail."),
		unary(op.Erfcx, "exp(x^2)*erfc(x), without overflow."),
		unary(op.LambertW, "The w from -1 up for which w*exp(w) is x."),
		unary(op.Probit, "The quantile of the standard normal distribution."),
		unary(op.Gamma, "The gamma function: gamma(n + 1) is n factorial."),
		unary(op.Lgamma, "log(abs(gamma(x))), without overflow."),
		row("polygamma(k, x)", "Derivative number k + 1 of lgamma.", "polygamma(0, 1)", polygamma),
		row("gammainc(a, x)", "The regularised lower incomplete gamma function.", "gammainc(2, 1)", apply(op.GammaInc)),
		row("gammaincc(a, x)", "1 - gammainc(a, x), accurate in the tail.", "gammaincc(2, 50)", apply(op.GammaIncC)),
		row("gammaincinv(a, p)", "The x at which gammainc is p.", "gammaincinv(2, 0.5)", apply(op.GammaIncInv)),
		row("betainc(a, b, x)", "The regularised incomplete beta function.", "betainc(2, 3, 0.5)", apply(op.BetaInc)),
		row("betaincinv(a, b, p)", "The x at which betainc is p.", "betaincinv(2, 3, 0.5)", apply(op.BetaIncInv)),
		row("gammainc_a(a, x)", "The derivative of gammainc by a.", "gammainc_a(2, 1)", apply(op.GammaIncA)),
		row("gammainc_aa(a, x)", "Its second derivative by a.", "gammainc_aa(2, 1)", apply(op.GammaIncAA)),
		row("betainc_a(a, b, x)", "The derivative of betainc by a.", "betainc_a(2, 3, 0.5)", apply(op.BetaIncA)),
		row("betainc_b(a, b, x)", "Its derivative by b.", "betainc_b(2, 3, 0.5)", apply(op.BetaIncB)),
		row("betainc_aa(a, b, x)", "Its second derivative by a.", "betainc_aa(2, 3, 0.5)", apply(op.BetaIncAA)),
		row("betainc_ab(a, b, x)", "Its derivative by a and b.", "betainc_ab(2, 3, 0.5)", apply(op.BetaIncAB)),
		row("betainc_bb(a, b, x)", "Its second derivative by b.", "betainc_bb(2, 3, 0.5)", apply(op.BetaIncBB)),
		row("voigt(x, sigma, gamma)", "The Voigt profile of area 1: a Gaussian of standard deviation sigma, "+
			"convolved with a Lorentzian of half-width gamma.", "voigt([0, 1], 1, 0.5)", voigt),
		row("wofz_re(x, y)", "The real part of the Faddeeva function of x + i*y, which voigt is made of.",
			"wofz_re(1, 2)", apply(op.FaddeevaRe)),
		row("wofz_im(x, y)", "Its imaginary part.", "wofz_im(1, 2)", apply(op.FaddeevaIm)),
		unary(op.Sigmoid, "1/(1 + exp(-x))."),
		unary(op.Softplus, "log(1 + exp(x))."),
		row("relu(x)", "max(x, 0).", "relu([-1, 2])", apply(op.Max, graph.Zero)),
		row("where(condition, a, b)",
			"a where the condition holds, and b elsewhere. The side not taken may be undefined.",
			"diff(where(x > 0, sqrt(x), x))", apply(op.Where)),
		row("isnan(x)", "True where x is not a number.", "isnan([1, 0/0])", apply(op.IsNaN)),
		row("missing(values)", "True where a cell is empty; of a table, for each row that has an empty cell.",
			"missing([1, 2])", missing),
	}
}

// apply returns the built-in that is o of its arguments, and then of any fixed ones.
func apply(o op.Op, fixed ...*graph.Node) func(*eval.Call) (eval.Value, error) {
	return func(c *eval.Call) (eval.Value, error) {
		args, err := maths(c)
		if err != nil {
			return nil, err
		}
		for _, n := range fixed {
			args = append(args, eval.Math{Node: n})
		}
		return c.Apply(o, c.Span, args...)
	}
}

func round(c *eval.Call) (eval.Value, error) {
	x, err := c.Args[0].Math()
	if err != nil {
		return nil, err
	}
	digits := 0
	if len(c.Args) > 1 {
		digits, err = c.Args[1].Int()
	}
	if err != nil {
		return nil, err
	}
	if max(digits, -digits) > maxDigits {
		return nil, c.Args[1].Errorf("the digits must be from %d to %d", -maxDigits, maxDigits)
	}
	scale := graph.Pow(graph.Int(10), graph.Int(digits))
	x.Node, x.Bool = graph.Div(graph.Apply(op.Round, graph.Mul(x.Node, scale)), scale), false
	return x, nil
}

func clip(c *eval.Call) (eval.Value, error) {
	args, err := maths(c)
	if err != nil {
		return nil, err
	}
	raised, err := c.Apply(op.Max, c.Span, args[0], args[1])
	if err != nil {
		return nil, err
	}
	return c.Apply(op.Min, c.Span, raised, args[2])
}

func voigt(c *eval.Call) (eval.Value, error) {
	args, err := maths(c)
	if err != nil {
		return nil, err
	}
	result, err := c.Apply(op.Add, c.Span, args...) // for its shape and domain
	if err != nil {
		return nil, err
	}
	x, sigma, gamma := args[0].Node, args[1].Node, args[2].Node
	width := graph.Mul(graph.Sqrt(graph.Two), sigma)
	profile := graph.Div(graph.Apply(op.FaddeevaRe, graph.Div(x, width), graph.Div(gamma, width)),
		graph.Mul(graph.Sqrt(graph.Pi), width))
	isFar, wing := voigtWing(x, sigma, gamma)
	result.Node = graph.Where(isFar, wing, profile)
	for _, width := range []*graph.Node{sigma, gamma} {
		result.Domain = graph.Intersect(result.Domain,
			graph.Guarded(graph.Guard{Need: graph.NeedNonNegative, Arg: width, Text: c.Span.Text()}))
	}
	return result, nil
}

// voigtWing returns the Lorentzian with its first corrections in powers of sigma (DLMF 7.12.1), and where they reach
// full precision. The derivatives of the Faddeeva function would lose all their digits there.
func voigtWing(x, sigma, gamma *graph.Node) (isFar, profile *graph.Node) {
	const far = 200 // times sigma, from which the next term is below 1e-15
	polynomial := func(x *graph.Node, coefficients ...*graph.Node) *graph.Node {
		terms := make([]*graph.Node, len(coefficients))
		for k, c := range coefficients {
			terms[k] = graph.Mul(c, graph.Pow(x, graph.Int(k)))
		}
		return graph.Add(terms...)
	}
	distance := graph.Add(graph.Square(x), graph.Square(gamma))             // squared
	share := graph.Sub(graph.One, graph.Div(graph.Square(gamma), distance)) // of x in it, even if that is infinite
	series := [][]int{{1}, {-1, 4}, {3, -36, 48}, {-15, 360, -1200, 960}}
	corrections := xslices.Map(series, func(row []int) *graph.Node {
		return polynomial(share, xslices.Map(row, graph.Int)...)
	})
	lorentzian := graph.Div(gamma, graph.Mul(graph.Pi, distance))
	return graph.LessEq(graph.Square(graph.Mul(graph.Int(far), sigma)), distance),
		graph.Mul(lorentzian, polynomial(graph.Div(graph.Square(sigma), distance), corrections...))
}

func polygamma(c *eval.Call) (eval.Value, error) {
	k, err := c.Args[0].Int()
	if err != nil {
		return nil, err
	}
	if k < 0 || k > maxPolygammaOrder {
		return nil, c.Args[0].Errorf("the order must be from 0 to %d", maxPolygammaOrder)
	}
	x, err := c.Args[1].Math()
	if err != nil {
		return nil, err
	}
	return c.Apply(op.Polygamma, c.Span, eval.Int(k), x)
}

func missing(c *eval.Call) (eval.Value, error) {
	v, err := c.Args[0].Value()
	if err != nil {
		return nil, err
	}
	var flags *array.Array
	switch v := v.(type) {
	case eval.Text:
		return eval.Bool(v == ""), nil
	case eval.Column:
		flags = flag(v.Len(), v.IsMissing)
	case eval.Table:
		flags = flag(v.Len(), func(row int) bool {
			for _, column := range v.Columns() {
				if column.IsMissing(row) {
					return true
				}
			}
			return false
		})
	default:
		x, err := c.Args[0].Array()
		if err != nil {
			return nil, err
		}
		flags = flag(len(x.Data), func(i int) bool { return array.IsMissing(x.Data[i]) })
		flags.Rank, flags.Rows, flags.Cols = x.Rank, x.Rows, x.Cols
	}
	result := eval.Numbers(flags, "")
	result.Bool = true
	return result, nil
}

func flag(count int, holds func(int) bool) *array.Array {
	flags := make([]float64, count)
	for i := range flags {
		flags[i] = op.Truth(holds(i))
	}
	return array.Vector(flags)
}
