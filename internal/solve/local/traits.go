package local

import (
	"math"
	"slices"

	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
	"gdsh/internal/solve/problem"
	"gdsh/internal/solve/trustregion"
)

// isRough reports whether a formula has an operation with a kink or a jump.
func isRough(body *graph.Node) bool {
	return slices.ContainsFunc(graph.OrderWithin((*graph.Node).HasVar, body), isRoughOperation)
}

func isRoughOperation(n *graph.Node) bool { return n.Op.IsPiecewise() }

// steepEnd says what a search has met that ended where the function is too steep to follow.
// Only a division or a logarithm can make that a pole.
func steepEnd(guards []graph.Guard) trustregion.Outcome {
	outcome := trustregion.Stuck
	for _, g := range guards {
		switch g.Need {
		case graph.NeedPositive, graph.NeedNonZero:
			return trustregion.Pole
		case graph.NeedNonNegative:
			outcome = trustregion.Edge
		case graph.NeedPresent:
		}
	}
	return outcome
}

// saturation returns the function that sums how far the arguments of exp and its kin lie in the tails
// where those are within 1e-13 of a constant or a line.
func saturation(o *problem.Objective, formulas []*graph.Node) func(x []float64) float64 {
	routine := o.Routine(func() ([]*graph.Node, error) {
		var depths []*graph.Node
		for _, n := range graph.OrderWithin((*graph.Node).HasVar, formulas...) {
			if depth, tail := tailOf(n); depth != nil {
				depths = append(depths, graph.Sum(graph.Apply(op.Max, graph.Zero, graph.Sub(depth, graph.Int(tail)))))
			}
		}
		return []*graph.Node{graph.Add(depths...)}, nil
	})
	return func(x []float64) float64 {
		if out := routine.Run(x); out != nil {
			return out[0]
		}
		return math.NaN()
	}
}

// tailOf returns a formula that grows as n goes into a tail, and the value at which the tail begins; or nil.
func tailOf(n *graph.Node) (depth *graph.Node, tail int) {
	switch n.Op {
	case op.Exp, op.Expm1:
		return graph.Neg(n.Args[0]), 30
	case op.Sigmoid, op.Softplus:
		return graph.Apply(op.Abs, n.Args[0]), 30
	case op.Tanh:
		return graph.Apply(op.Abs, n.Args[0]), 15
	case op.Erf:
		return graph.Apply(op.Abs, n.Args[0]), 5
	case op.LogSumExp, op.Softmax:
		return graph.Sub(graph.KeepAxis(graph.Reduce(op.Largest, n.Args[0], n.Axis), n.Axis), n.Args[0]), 30
	}
	return nil, 0
}
