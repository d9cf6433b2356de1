package main

import (
	"fmt"
	"strings"

	"gdsh/internal/linalg/simd/gen/approx"
	"gdsh/internal/linalg/simd/gen/vec"
)

// kernel is one assembly function, and the field of simd's assembly type that holds it.
type kernel struct {
	name, field, signature string
	body                   func(*vec.File)
}

const (
	mapsOne      = "func(dst, x []float64)"
	mapsTwo      = "func(dst, x, y []float64)"
	mapsThree    = "func(dst, x, y, z []float64)"
	stopsOne     = "func(dst, x []float64) int"
	stopsTwo     = "func(dst, x, y []float64) int"
	stopsThree   = "func(dst, x, y, z []float64) int"
	matrixVector = "func(dst, a, x []float64)"
	foldsOne     = "func(x []float64) float64"
)

var xy, xyz = []string{"x", "y"}, []string{"x", "y", "z"}

var kernels = []kernel{
	binaryOp("Add", direct(vec.Vec.Add)),
	binaryOp("Mul", direct(vec.Vec.Mul)),
	binaryOp("Max", direct(greater)),
	binaryOp("Min", direct(lesser)),
	binaryOp("Pow", pow),
	binaryOp("Less", comparison(vec.Less)),
	binaryOp("LessEq", comparison(vec.LessEq)),
	binaryOp("Equal", comparison(vec.Equal)),
	binaryOp("NotEqual", comparison(vec.NotEqual)),
	binaryOp("And", and),
	binaryOp("Or", or),

	unaryOp("Not", not),
	unaryOp("Abs", abs),
	unaryOp("Sign", sign),
	unaryOp("Floor", floor),
	unaryOp("Exp", exp),
	unaryOp("Expm1", expm1),
	unaryOp("Sinh", sinh),
	unaryOp("Cosh", cosh),
	unaryOp("Tanh", tanh),
	unaryOp("Sigmoid", sigmoid),
	unaryOp("Softplus", softplus),
	unaryOp("Erf", erf),
	unaryOp("Log", logarithm),
	unaryOp("Log2", logTimes(approx.Log2E)),
	unaryOp("Log10", logTimes(approx.Log10E)),
	unaryOp("Log1p", log1p),
	unaryOp("Atan", atan),
	unaryOp("Asin", asin),
	unaryOp("Acos", acos),
	unaryOp("Ceil", ceil),
	unaryOp("Round", round),
	unaryOp("IsNaN", isNaN),
	binaryOp("Atan2", atan2),

	partialOp("Sin", sin, pastTrigLimit),
	partialOp("Cos", cos, pastTrigLimit),
	partialOp("Tan", tan, pastTrigLimit),
	partialOp("Asinh", asinh, extremeSize(0)),
	partialOp("Acosh", acosh, outside(1, squareLimit)),
	partialOp("Atanh", atanh, func(x vec.Vec) vec.Mask { return x.Abs().Is(vec.NotLess, 1) }),
	partialOp("Cbrt", cbrt, extremeSize(1/squareLimit)),
	partialOp("Erfc", erfc, extremeSize(0)),
	partialOp("Erfcx", erfcx, extremeSize(0)),
	partialOp("LambertW", lambertW, outside(-0.25, squareLimit)),
	partialOp("Lgamma", lgamma, outside(smallestNormal, squareLimit)),
	partialOp("Gamma", gamma, outside(smallestNormal, gammaLimit)),
	partialOp("Probit", probit, outside(probitLimit, 1-probitLimit)),
	{"gammaInc", "partialPair[op.GammaInc]", stopsTwo, stopping(xy, gammaInc(false), refusesIncomplete)},
	{"gammaIncC", "partialPair[op.GammaIncC]", stopsTwo, stopping(xy, gammaInc(true), refusesIncomplete)},
	{"betaInc", "partialTriple[op.BetaInc]", stopsThree, stopping(xyz, betaInc, refusesIncomplete)},
	{"faddeevaRe", "partialPair[op.FaddeevaRe]", stopsTwo, mapSomePairs(faddeevaPart(false), pastFaddeevaLimit)},
	{"faddeevaIm", "partialPair[op.FaddeevaIm]", stopsTwo, mapSomePairs(faddeevaPart(true), pastFaddeevaLimit)},
	polygammaOp(0, digamma),
	polygammaOp(1, polygamma(1)),
	polygammaOp(2, polygamma(2)),

	named("sub", mapsTwo, mapTwo(direct(vec.Vec.Sub))),
	named("div", mapsTwo, mapTwo(direct(vec.Vec.Div))),
	named("sqrt", mapsOne, mapOne(sqrt)),
	named("tanhSlope", mapsTwo, mapTwo(tanhSlope)),
	named("betaIncStep", mapsThree, betaIncStep),
	named("mulAdd", mapsThree, mulAdd),
	named("choose", mapsThree, choose),
	named("affine", "func(dst, x []float64, a, b float64)", affine),
	named("combine", "func(dst []float64, a float64, x []float64, b float64, z []float64)", combine),
	named("scaleMul", "func(dst []float64, a float64, x, y []float64, b float64)", scaleMul),
	named("scaleMulAdd", "func(dst []float64, a float64, x, y []float64, b float64, z []float64)", scaleMulAdd),
	named("scalarOver", "func(dst []float64, a float64, x []float64)", scalarOver),
	named("overScalar", "func(dst, x []float64, a float64)", overScalar),
	named("scaleAdd", "func(dst []float64, a float64, x, y []float64)", scaleAdd),
	named("fill", "func(dst []float64, a float64)", fill),
	named("uniform", "func(dst []float64, state uint64)", uniform),

	named("sum", foldsOne, sum),
	named("dot", "func(x, y []float64) float64", dot),
	named("smallest", foldsOne, extreme(func(v vec.Vec) vec.Vec { return v })),
	named("largest", foldsOne, extreme(vec.Vec.Neg)),
	named("maxAbs", foldsOne, largestSize),

	named("reflectBand", "func(band, v, w, next, sums, dots []float64, stride int)", reflectBand),
	named("rotate", "func(rows, turns []float64)", rotate),

	named("wideMatVec", matrixVector, wideMatVec),
	named("thinMatVec", matrixVector, thinMatVec),
	named("addThinRows", matrixVector, addThinRows),
	named("addNarrowRows", matrixVector, addNarrowRows),
	named("addFourRows", matrixVector, addFourRows),
	named("panel",
		"func(c, a, b []float64, rows, cols, depth, cRow, aRow, aCol, bRow int, scale float64, overwrite bool)", panel),
	named("substitute",
		"func(dst, rows, weights []float64, count, rowStride, weightStride int, pivot float64)", substitute),
	named("transposeStrip", "func(dst, a []float64, squares, dstRow, aRow, dstStep, aStep int)", transposeStrip),
}

func named(name, signature string, body func(*vec.File)) kernel {
	return kernel{name, name, signature, body}
}

func unaryOp(op string, formula unaryFormula) kernel {
	return kernel{lowerFirst(op), "unary[op." + op + "]", mapsOne, mapOne(formula)}
}

func partialOp(op string, formula unaryFormula, refuses func(x vec.Vec) vec.Mask) kernel {
	return kernel{lowerFirst(op), "partial[op." + op + "]", stopsOne, mapSome(formula, refuses)}
}

func polygammaOp(order int, formula unaryFormula) kernel {
	body := mapSome(formula, outside(smallestNormal, squareLimit))
	return kernel{fmt.Sprint("polygamma", order), fmt.Sprintf("partialPolygamma[%d]", order), stopsOne, body}
}

func binaryOp(op string, formula binaryFormula) kernel {
	return kernel{lowerFirst(op), "binary[op." + op + "]", mapsTwo, mapTwo(formula)}
}

func lowerFirst(name string) string { return strings.ToLower(name[:1]) + name[1:] }
