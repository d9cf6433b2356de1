// Package builtin holds the mathematical built-in functions of the language, as rows for the evaluator.
package builtin

import (
	"slices"

	"gdsh/internal/interp/eval"
	"gdsh/internal/ir/graph"
)

// All returns the rows of every mathematical built-in.
func All() []eval.Builtin {
	return slices.Concat(elementwise(), reductions(), matrices(), constructors(), randoms(), derivatives(), rewrites(),
		steps(), tables(), distributions())
}

// maths evaluates all positional arguments as numbers, arrays or formulas.
func maths(c *eval.Call) ([]eval.Math, error) {
	args := make([]eval.Math, len(c.Args))
	for i, arg := range c.Args {
		var err error
		if args[i], err = arg.Math(); err != nil {
			return nil, err
		}
	}
	return args, nil
}

// ofRank evaluates an argument that must be a vector (1) or a matrix (2).
func ofRank(c *eval.Call, i, rank int) (eval.Math, error) {
	m, err := c.Args[i].Math()
	switch {
	case err != nil || m.Node.Shape.Rank == rank:
		return m, err
	case m.Node.Shape.IsScalar():
		return m, c.NeedsArray(m, c.Args[i].Span(), c.Name())
	}
	return m, c.Args[i].Errorf("%s needs a %s, and this is %s",
		c.Name(), [...]string{1: "vector", 2: "matrix"}[rank], m.Kind())
}

// mix applies an operation that mixes or moves the entries of one array.
func mix(c *eval.Call, x eval.Math, operation func(*graph.Node) *graph.Node) (eval.Math, error) {
	return c.Combine(c.Span, []eval.Math{x}, func(n []*graph.Node) *graph.Node { return operation(n[0]) })
}
