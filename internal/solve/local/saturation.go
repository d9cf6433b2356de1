package local

import (
	"cmp"
	"math"
	"slices"

	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
	"gdsh/internal/solve/problem"
)

// deep is the exponent from which exp(-deep) is lost beside 1, to 1e-13.
const deep = 30

// saturation returns a measure of how far the parts of formulas are into tails where they are all but a constant or
// a line. It is 0 if none is.
func saturation(o *problem.Objective, formulas []*graph.Node) func(x []float64) float64 {
	routine := o.Routine(func() ([]*graph.Node, error) {
		var depths []*graph.Node
		add := func(depth *graph.Node, tail int) {
			if depth != nil {
				depths = append(depths, graph.Sum(graph.Apply(op.Max, graph.Zero, graph.Sub(depth, graph.Int(tail)))))
			}
		}
		for _, n := range graph.OrderWithin((*graph.Node).HasVar, formulas...) {
			add(tailOf(n))
			for i := range n.Args {
				add(absorption(n, i), deep)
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
		return graph.Neg(n.Args[0]), deep
	case op.Sigmoid, op.Softplus:
		return graph.Apply(op.Abs, n.Args[0]), deep
	case op.Tanh:
		return graph.Apply(op.Abs, n.Args[0]), deep / 2
	case op.Erf, op.Erfc:
		return graph.Apply(op.Abs, n.Args[0]), 5
	case op.LogSumExp, op.Softmax:
		return graph.Sub(graph.KeepAxis(graph.Reduce(op.Largest, n.Args[0], n.Axis), n.Axis), n.Args[0]), deep
	}
	return nil, 0
}

// absorption returns the logarithm of how far an exponential has taken argument i of n from what it is added to, so
// that the smaller is lost, as in 1 + (c/x)^h and exp(-x/exp(l)); or nil. One that a factor makes up for does no harm.
func absorption(n *graph.Node, i int) *graph.Node {
	if n.Op != op.Add && n.Op != op.Exp && n.Op != op.Log1p {
		return nil
	}
	term, rest := n.Args[i], graph.One
	extremity := extremityOf(term)
	if extremity == nil || len(n.Args) > maxAbsorbing {
		return nil
	}
	if n.Op == op.Add {
		rest = graph.Add(slices.Delete(slices.Clone(n.Args), i, i+1)...)
	}
	return graph.Apply(op.Min, extremity, logSize(graph.Div(term, rest)))
}

// maxAbsorbing is the most terms of a sum that are each compared with the rest.
const maxAbsorbing = 32

// extremityOf returns the size of the logarithm of the furthest exponential among the factors of n, or nil.
func extremityOf(n *graph.Node) (extremity *graph.Node) {
	for _, factor := range graph.Factors(n) {
		var size *graph.Node
		switch {
		case !factor.HasVar():
		case factor.Op == op.Exp:
			size = graph.Apply(op.Abs, factor.Args[0])
		case factor.Op == op.Pow && factor.Args[1].HasVar():
			size = graph.Mul(graph.Apply(op.Abs, factor.Args[1]), logSize(factor.Args[0]))
		case factor.Op == op.Pow:
			size = extremityOf(factor.Args[0])
		}
		if size != nil && extremity != nil {
			size = graph.Apply(op.Max, size, extremity)
		}
		extremity = cmp.Or(size, extremity)
	}
	return extremity
}

// logSize returns abs(log(abs(n))), or 0 where n is 0 or not finite.
func logSize(n *graph.Node) *graph.Node {
	size := graph.Apply(op.Abs, graph.Log(graph.Apply(op.Abs, n)))
	return graph.Where(graph.Less(size, graph.Float(math.Inf(1))), size, graph.Zero)
}
