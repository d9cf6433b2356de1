package optim

import (
	"slices"

	"gdsh/internal/ir/graph"
	"gdsh/internal/sym/format"
)

func isSymmetric(param *graph.Node) bool { return param.Structure != graph.General }

// withStructure returns f as a function of the symmetric parts of its symmetric parameters.
func withStructure(f *graph.Function) *graph.Function {
	if !slices.ContainsFunc(f.Params(), isSymmetric) {
		return f
	}
	guards := slices.Clone(f.Guards())
	for _, p := range f.Params() {
		if p.Structure == graph.PositiveDefinite {
			guards = append(guards, graph.Definite(p, format.Text(p)+" posdef")...)
		}
	}
	for i := range guards {
		guards[i].Arg = symmetrised(f.Params(), guards[i].Arg)
	}
	return graph.NewFunction(f.Params(), symmetrised(f.Params(), f.Body()), guards)
}

// symmetrised returns n with (S + S.T)/2 in place of each symmetric parameter S.
func symmetrised(params []*graph.Node, n *graph.Node) *graph.Node {
	binding := graph.Binding{Values: map[string]*graph.Node{}}
	for _, p := range params {
		if isSymmetric(p) {
			binding.Values[p.Name] = graph.SymmetricPart(p)
		}
	}
	if len(binding.Values) == 0 {
		return n
	}
	return graph.Substitute(binding, n)[0]
}
