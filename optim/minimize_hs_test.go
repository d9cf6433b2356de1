package optim_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"gdsh/internal/testkit/problems"
	"gdsh/optim"
)

func TestHockSchittkowski(t *testing.T) {
	for _, p := range problems.HS() {
		options := subjectTo(t, p.Start, p.Constraints...)
		for i, lower := range p.Lower {
			options.Over = append(options.Over, optim.Range{Lo: lower, Hi: p.Upper[i]})
		}
		run := minimum(t, p.Script, options)
		assert.True(t, p.IsSolvedBy(run.Value), "%s: %g", p.Name, run.Value)
		assert.Equal(t, "reached a local minimum", run.Message, "%s: the first start must do", p.Name)
	}
}
