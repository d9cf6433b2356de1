package builtin

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"gdsh/internal/base/xslices"
	"gdsh/internal/interp/eval"
	"gdsh/internal/ir/op"
)

// What each built-in does is tested by the transcripts of package repl.

func TestEveryFunctionHasABuiltin(t *testing.T) {
	names := xslices.Map(All(), func(b eval.Builtin) string { return b.Name() })
	for o := op.Max; o.IsElementwise(); o++ {
		if isOperator := o == op.Pow || o.IsCondition(); !isOperator {
			assert.Contains(t, names, o.String())
		}
	}
}
