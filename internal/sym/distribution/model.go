package distribution

import (
	"slices"

	g "gdsh/internal/ir/graph"
)

// Model is what a response is taken to follow, as a function of parameters and data.
// The body of the function is the expected response. The family is nil if that is all that is said.
type Model struct {
	*g.Function
	Distribution Distribution
}

// Roots returns the body, the guards, and then the arguments of the distribution.
func (m Model) Roots() []*g.Node { return append(m.Function.Roots(), m.Distribution.Args...) }

// Map returns the model of params whose roots are those of m, rewritten together.
func (m Model) Map(params []*g.Node, rewrite func(roots []*g.Node) []*g.Node) Model {
	m.Function = m.Function.Map(params, func(roots []*g.Node) []*g.Node {
		all := rewrite(slices.Concat(roots, m.Distribution.Args))
		m.Distribution.Args = all[len(roots):]
		return all[:len(roots)]
	})
	return m
}

// Bind returns m with the binding put in. Parameters that got a value are gone from the result.
func (m Model) Bind(b g.Binding) Model {
	return Model{m.Function.Bind(b), Distribution{m.Distribution.Family, g.Substitute(b, m.Distribution.Args...)}}
}
