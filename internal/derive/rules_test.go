package derive

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"gdsh/internal/op"
)

func TestEveryOperationHasOneRule(t *testing.T) {
	for o := range op.Count {
		assert.Equal(t, o.IsElementwise(), slopes[o] != nil, o)
		assert.Equal(t, !o.IsElementwise() && !o.IsLeaf(), pullbacks[o] != nil, o)
	}
}
