// Package analysis answers questions about a graph from its form alone, for the passes that share them.
package analysis

import (
	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
)

// Degree is how a formula depends on some variables.
type Degree int

// The degrees.
const (
	Constant Degree = iota
	Affine
	Quadratic
	Nonlinear
)

// Degrees finds and remembers the degrees of nodes in some variables. Other unknowns count as constants.
type Degrees map[graph.ID]Degree

// DegreesIn returns the degrees in vars.
func DegreesIn(vars []*graph.Node) Degrees {
	d := Degrees{}
	for _, v := range vars {
		d[v.ID] = Affine
	}
	return d
}

// Of returns the degree that the form of n shows.
func (d Degrees) Of(n *graph.Node) Degree {
	if !n.HasVar() {
		return Constant
	}
	if degree, known := d[n.ID]; known {
		return degree
	}
	var largest, total Degree
	for _, arg := range n.Args {
		degree := d.Of(arg)
		largest, total = max(largest, degree), min(total+degree, Nonlinear)
	}
	degree := Nonlinear
	switch {
	case largest == Constant || n.Op == op.Add || n.Op == op.Sum || n.Op == op.CumSum || n.Op.MovesEntries():
		degree = largest
	case n.Op == op.Mul || n.Op == op.MatMul || n.Op == op.Outer:
		degree = total
	case n.Op == op.Pow && n.Args[1].Is(2):
		degree = min(2*largest, Nonlinear)
	case (n.Op == op.Where || n.Op == op.Solve) && d.Of(n.Args[0]) == Constant:
		degree = largest
	}
	d[n.ID] = degree
	return degree
}

// AreAffine reports for each of nodes whether its form shows it to be a constant plus multiples of the unknowns.
func AreAffine(nodes ...*graph.Node) []bool {
	degrees := DegreesIn(graph.Vars(nodes...))
	affine := make([]bool, len(nodes))
	for i, n := range nodes {
		affine[i] = degrees.Of(n) <= Affine
	}
	return affine
}
