package interior

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gdsh/autodiff"
	"gdsh/internal/base/xslices"
	"gdsh/internal/exec/sparsead"
	"gdsh/internal/ir/graph"
	"gdsh/internal/testkit/problems"
)

// Restarts and a second choice of units could hide a broken method, so one search must do by itself.
func TestOneSearchSolvesHockAndSchittkowski(t *testing.T) {
	parse := func(text string) *graph.Function {
		f, err := autodiff.Parse(text)
		require.NoError(t, err)
		return (*graph.Function)(f)
	}
	for _, hs := range problems.HS() {
		f, conditions := parse(hs.Script), xslices.Map(hs.Constraints, parse)
		p := Problem{Lo: hs.Lower, Hi: hs.Upper, Kinds: make([]Kinds, f.Len())}
		formulas := sparsead.Formulas{Objective: f.Body()}
		for _, c := range conditions {
			formulas.Constraints = append(formulas.Constraints, graph.Sub(c.Body().Args[0], c.Body().Args[1]))
			p.Relations = append(p.Relations, map[string]Relation{"<=": AtMost, "==": Equal}[c.Body().Op.String()])
		}
		var err error
		p.Functions, err = sparsead.New(t.Context(), f.Params(), formulas)
		require.NoError(t, err)
		for _, adaptive := range []bool{false, true} {
			j := &job{ctx: t.Context(), limit: 200, adaptive: adaptive}
			r := j.searchInLegs(p, j.prepare(p, hs.Start)[0], hs.Start)
			assert.Equal(t, Converged, r.Status, hs.Name)
			assert.True(t, hs.IsSolvedBy(r.Value), "%s: %g", hs.Name, r.Value)
		}
	}
}

func TestConesScaleAndLimitSteps(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	inCone := func(n int) []float64 {
		v := make([]float64, n)
		for i := range v {
			v[i] = random.NormFloat64()
		}
		v[0] = tailLength(v) + math.Exp(random.NormFloat64())
		return v
	}
	for n := 2; n < 30; n++ {
		c := &conesOf(append([]Relation{Head}, slices.Repeat([]Relation{Tail}, n-1)...))[0]
		s, z := inCone(n), inCone(n)
		negated := xslices.Map(z, func(x float64) float64 { return -x })
		c.scale(s, negated)
		c.transform(z, 1)
		c.transform(z, 1)
		assert.InDeltaSlice(t, s, z, 1e-12, "W²z = s")

		length := coneLimit(s, negated, 1, math.Inf(1))
		for i := range s {
			s[i] += length * negated[i]
		}
		assert.InDelta(t, s[0], tailLength(s), 1e-12, "the longest step ends on the edge")
	}
}
