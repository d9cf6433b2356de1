package graph

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"gdsh/internal/ir/op"
)

func TestListingNumbersEqualNodesOnce(t *testing.T) {
	x := Var("x", Shape{})
	var roots []*Node
	for i := range 500 {
		roots = append(roots, Apply(op.Sin, Add(x, Int(i%250+1))))
	}
	l := List(roots...)
	assert.Len(t, l.Nodes, 1+3*250)
	assert.Equal(t, l.Roots[:250], l.Roots[250:])
	for i, n := range l.Nodes {
		assert.EqualValues(t, i, l.Number(n))
		assert.Len(t, l.Args(i), len(n.Args))
		for k, arg := range l.Args(i) {
			assert.Less(t, int(arg), i)
			assert.True(t, l.Nodes[arg].Same(n.Args[k]))
		}
	}
}

func TestListingLeavesOutWhatIsRejected(t *testing.T) {
	x := Var("x", Shape{})
	l := ListWithin((*Node).HasVar, Pow(x, Pi), Pi)
	assert.Equal(t, []int32{1, Unlisted}, l.Roots)
	assert.Equal(t, []int32{0, Unlisted}, l.Args(1))
	assert.EqualValues(t, Unlisted, l.Number(Pi))
}
