package local

import (
	"context"
	"math"
	"slices"

	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
	"gdsh/internal/solve/problem"
	"gdsh/internal/sym/derive"
)

// asSquare returns an r for which the product n is r^2, entry by entry, or nil if its form shows none.
func asSquare(n *graph.Node) *graph.Node {
	var roots []*graph.Node
	for _, factor := range graph.Factors(n) {
		switch base, exponent := graph.AsPower(factor); {
		case exponent.Op == op.Number && exponent.Value.IsEven():
			roots = append(roots, graph.Pow(base, graph.Mul(graph.Half, exponent)))
		case !factor.HasVar() && isWeight(factor):
			roots = append(roots, graph.Sqrt(factor))
		default:
			return nil
		}
	}
	return graph.Mul(roots...)
}

func isWeight(n *graph.Node) bool {
	return n.IsNonNegative() || n.Op == op.Data && !slices.ContainsFunc(n.Array.Data, math.Signbit)
}

// residualsOf returns formulas, of any shape, whose squared entries sum to those of n plus a constant.
// It reports false if the form of n is not that of a sum of squares.
func residualsOf(n *graph.Node) (residuals []*graph.Node, ok bool) {
	for _, term := range graph.Terms(n) {
		if !term.HasVar() {
			continue
		}
		if r := asSquare(term); r != nil {
			residuals = append(residuals, graph.Broadcast(r, n.Shape))
			continue
		}
		weight, inner := splitConstant(term)
		if inner.Op == op.Sum {
			inner = inner.Args[0]
		} else if inner.Op != op.Add || inner.Shape != n.Shape {
			return nil, false
		}
		within, ok := residualsOf(inner)
		if !ok || !weight.Shape.IsScalar() || !weight.IsNonNegative() {
			return nil, false
		}
		for _, r := range within {
			residuals = append(residuals, graph.Mul(graph.Sqrt(weight), r))
		}
	}
	return residuals, true
}

// splitConstant returns the product of the factors of n that are free of unknowns, and that of the others.
func splitConstant(n *graph.Node) (constant, varying *graph.Node) {
	var constants, others []*graph.Node
	for _, factor := range graph.Factors(n) {
		if factor.HasVar() {
			others = append(others, factor)
		} else {
			constants = append(constants, factor)
		}
	}
	return graph.Mul(constants...), graph.Mul(others...)
}

// squares linearises an objective that is a sum of squares.
type squares struct {
	*problem.Objective
	routine problem.Routine
}

func newSquares(ctx context.Context, o *problem.Objective, residuals []*graph.Node) *squares {
	f := o.Function()
	return &squares{o, o.Routine(func() ([]*graph.Node, error) {
		var grams, gradients []*graph.Node
		for _, r := range asVectors(residuals) {
			j, err := derive.Jacobian(ctx, r, f.Params())
			if err != nil {
				return nil, err
			}
			grams = append(grams, graph.MatMul(graph.Transpose(j), j))
			gradients = append(gradients, graph.MatMul(graph.Transpose(j), r))
		}
		return []*graph.Node{graph.Add(grams...), graph.Add(gradients...), f.Body(), problem.Defined(f.Guards())}, nil
	})}
}

// asVectors stacks the numbers among residuals into one vector, and flattens each array.
func asVectors(residuals []*graph.Node) (vectors []*graph.Node) {
	var numbers []*graph.Node
	for _, r := range residuals {
		if r.Shape.IsScalar() {
			numbers = append(numbers, r)
		} else {
			vectors = append(vectors, graph.Reshape(r, graph.Vector(graph.Fixed(r.Shape.Len()))))
		}
	}
	if len(numbers) > 0 {
		vectors = append(vectors, graph.Stack(numbers...))
	}
	return vectors
}

func (s *squares) Linearize(x, gram, gradient []float64) float64 {
	out := s.routine.Run(x)
	if out == nil || out[len(out)-1] == 0 {
		return math.NaN()
	}
	copy(gradient, out[copy(gram, out):])
	return out[len(out)-2]
}
