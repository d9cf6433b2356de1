package optim

// Derivatives count the entries of a symmetric matrix as independent. To keep a search among the matrices that were
// declared, the function is made to see only the symmetric part, and a positive definite one is given that domain.

import (
	"slices"

	"gdsh/internal/graph"
	"gdsh/internal/spell"
)

func isSymmetric(param *graph.Node) bool { return param.Structure != graph.General }

// withStructure returns f as a function of the symmetric parts of its symmetric parameters.
func withStructure(f *graph.Function) *graph.Function {
	if !slices.ContainsFunc(f.Params(), isSymmetric) {
		return f
	}
	guards := slices.Clone(f.Guards())
	for _, p := range f.Params() {
		for k := 1; p.Structure == graph.PositiveDefinite && k <= p.Shape.Dims[0].N; k++ { // Sylvester's criterion
			corner := graph.Run(graph.Fixed(0), graph.Fixed(k))
			minor := graph.Det(graph.Index(p, graph.Place{corner, corner}))
			guards = append(guards, graph.Guard{Need: graph.NeedPositive, Arg: minor, Text: spell.Text(p) + " posdef"})
		}
	}
	for i := range guards {
		guards[i].Arg = symmetrized(f.Params(), guards[i].Arg)
	}
	return graph.NewFunction(f.Params(), symmetrized(f.Params(), f.Body()), guards)
}

// symmetrized returns n with (S + S.T)/2 in place of each symmetric parameter S.
func symmetrized(params []*graph.Node, n *graph.Node) *graph.Node {
	binding := graph.Binding{Values: map[string]*graph.Node{}}
	for _, p := range params {
		if isSymmetric(p) {
			binding.Values[p.Name] = graph.Mul(graph.Half, graph.Add(p, graph.Transpose(p)))
		}
	}
	if len(binding.Values) == 0 {
		return n
	}
	return graph.Substitute(binding, n)[0]
}

// symmetrize replaces each symmetric parameter in the point x by its symmetric part.
func symmetrize(params []*graph.Node, x []float64) {
	for _, p := range params {
		for i, n := 0, p.Shape.Dims[0].N; isSymmetric(p) && i < n; i++ {
			for j := range i {
				x[i*n+j] = (x[i*n+j] + x[j*n+i]) / 2
				x[j*n+i] = x[i*n+j]
			}
		}
		x = x[p.Shape.Len():]
	}
}
