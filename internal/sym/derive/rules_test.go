package derive

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	g "gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
)

func TestEveryOperationHasOneRule(t *testing.T) {
	for o := range op.Count {
		assert.Equal(t, o.IsElementwise() && !o.IsStep(), partialRules[o] != nil, o)
		assert.Equal(t, !o.IsElementwise() && !o.IsLeaf() && !o.HasBody(), pullbacks[o] != nil, o)
	}
}

func TestAnUntakenSideAddsZeroUnderARoot(t *testing.T) {
	x := g.Var("x", g.Shape{})
	for _, f := range []*g.Node{g.Sqrt(g.Apply(op.Max, x, g.Zero)), g.Apply(op.Asin, g.Apply(op.Max, x, g.Int(-1)))} {
		derivative, err := Partial(t.Context(), f, x)
		require.NoError(t, err)
		assert.Zero(t, g.Value(g.Substitute(g.Binding{Values: map[string]*g.Node{"x": g.Int(-2)}}, derivative)[0]))
	}
}
