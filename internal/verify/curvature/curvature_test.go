package curvature

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gdsh/internal/ir/op"
	"gdsh/internal/verify/branch"
	"gdsh/internal/verify/interval"
)

// Whole proofs are tested through package convex.

func TestCurvesAgreeWithDifferences(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for o := range op.Count {
		for i := 0; o.IsUnary() && !o.MayJump() && i < 2000; i++ {
			f, lo := o.Unary(), 8*random.Float64()-4
			hi := lo + 3*random.Float64()*random.Float64()
			c := curveOf(o, span{Interval: interval.Interval{Lo: lo, Hi: hi}})
			slack := 1e-13 * (1 + math.Abs(f(lo)) + math.Abs(f(hi)))
			curvesBack := float64(c.curvature)*(f(lo)+f(hi)-2*f((lo+hi)/2)) < -slack
			movesBack := float64(c.direction)*(f(hi)-f(lo)) < -slack
			require.False(t, curvesBack || movesBack, "%v on %v..%v is not %+v", o, lo, hi, c)
		}
	}
}

// Gram matrices of too few vectors are singular, so the slightest change to the diagonal decides them.
func TestDefiniteness(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for range 200 {
		n := 2 + random.IntN(6)
		gram := make([]float64, n*n)
		for range n - 1 {
			v := random.Perm(9)
			for k := range gram {
				gram[k] += float64((v[k/n] - 4) * (v[k%n] - 4))
			}
		}
		for shift, want := range map[float64]definiteness{-0x1p-40: unproved, 0: semidefinite, 0x1p-20: definite} {
			exact, enclosed := make([]*big.Rat, n*n), make([]interval.Interval, n*n)
			for k, x := range gram {
				x += shift * op.Truth(k/n == k%n)
				exact[k], enclosed[k] = new(big.Rat).SetFloat64(x), interval.Point(x)
			}
			assert.Equal(t, want, newJob(t.Context(), Brief, briefBudget).eliminate(exact, n))
			assert.LessOrEqual(t, branch.DefinitenessOf(enclosed, n), want)
			assert.Equal(t, want == definite, branch.DefinitenessOf(enclosed, n) == definite)
		}
	}
}
