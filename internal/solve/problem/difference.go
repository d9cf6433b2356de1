package problem

// The gradient of a differential equation whose rates jump on a state has no derivative as a formula. Central
// differences of it stand in, which serve to choose steps and to tell a minimum from a saddle.

import (
	"math"

	"gdsh/internal/base/xslices"
	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
)

// differenceAlong returns about the Hessian times a direction, given the gradient.
func differenceAlong(gradient, params, direction []*graph.Node) []*graph.Node {
	x, v := graph.Flatten(params...), graph.Flatten(direction...)
	size, length := graph.Sum(graph.Apply(op.Abs, graph.Mul(x, v))), graph.Dot(v, v)
	size = graph.Where(size, size, graph.Sqrt(length))
	// The cube root of the gradient's accuracy balances its error against that of the difference.
	share := graph.Float(math.Cbrt(graph.Accuracy(gradient...)))
	h := graph.Mul(share, graph.Where(length, graph.Div(size, length), graph.One))
	moved := func(by *graph.Node) []*graph.Node {
		point := make([]*graph.Node, len(params))
		for i, p := range params {
			point[i] = graph.Add(p, graph.Mul(by, direction[i]))
		}
		return graph.Put(params, point, gradient...)
	}
	ahead, behind := moved(h), moved(graph.Neg(h))
	for i := range ahead {
		ahead[i] = graph.Div(graph.Sub(ahead[i], behind[i]), graph.Mul(graph.Two, h))
	}
	return ahead
}

// differenceHessian returns about the Hessian, given the gradient.
func differenceHessian(gradient, params []*graph.Node) *graph.Node {
	var rows []*graph.Node
	for i, p := range params {
		for entry := range p.Shape.Len() {
			direction := xslices.Map(params, graph.ZerosLike)
			direction[i] = graph.UnitLike(p, entry)
			rows = append(rows, graph.Flatten(differenceAlong(gradient, params, direction)...))
		}
	}
	matrix := graph.Stack(rows...)
	return graph.Mul(graph.Half, graph.Add(matrix, graph.Transpose(matrix)))
}
