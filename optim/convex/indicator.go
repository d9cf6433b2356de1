package convex

import (
	"slices"

	"gdsh/internal/ir/graph"
)

// indicator returns the function that is 0 where a condition holds, and undefined elsewhere.
// It is convex just if that set is.
func indicator(condition *graph.Function) *graph.Function {
	guards := slices.Concat(condition.Guards(), graph.Requiring(condition.Body()))
	return graph.NewFunction(condition.Params(), graph.Zero, guards)
}
