package gradcheck_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gdsh/autodiff/gradcheck"
	"gdsh/internal/verify/probe"
)

// A gradient is saved with its points, both rounded in the same way.
func TestSavedNumbersAreJudgedAtTheirOwnPrecision(t *testing.T) {
	const rows = 40
	f := parse(t, "f(x, y) = x^2*y + 3*x*y^2 + x^3")
	for seed, scale := range []float64{1e-6, 1e-2, 1, 1e3, 1e8} {
		for name, round := range map[string]func(float64) float64{
			"float64":   func(x float64) float64 { return x },
			"float32":   func(x float64) float64 { return float64(float32(x)) },
			"4 digits":  func(x float64) float64 { return probe.ToDigits(x, 4) },
			"10 digits": func(x float64) float64 { return probe.ToDigits(x, 10) },
		} {
			random := rand.New(rand.NewPCG(uint64(seed), 4))
			var xs, ys, right, slip []float64
			for range rows {
				x, y := scale*random.NormFloat64(), scale*random.NormFloat64()
				xs, ys = append(xs, round(x)), append(ys, round(y))
				right, slip = append(right, round(2*x*y+3*y*y+3*x*x)), append(slip, round(2*x*y-3*y*y+3*x*x))
			}
			column := func(name string, entries []float64) gradcheck.Value {
				return gradcheck.Value{Name: name, Shape: []int{rows}, Entries: entries}
			}
			judge := func(dx []float64) *gradcheck.Report {
				at, claims := []gradcheck.Value{column("x", xs), column("y", ys)}, []gradcheck.Value{column("x", dx)}
				report, err := gradcheck.CheckAt(t.Context(), f, at, claims, gradcheck.Options{})
				require.NoError(t, err)
				return report
			}
			assert.True(t, judge(right).OK(), "%s at %g\n%s", name, scale, judge(right))
			assert.Contains(t, judge(slip).String(), "wrong in x: the term 3*y^2 has the wrong sign",
				"%s at %g", name, scale)
			right[rows-1] = round(right[rows-1] + 10*scale*scale)
			assert.Equal(t, gradcheck.Wrong, judge(right).Verdict, "one bad row, %s at %g", name, scale)
		}
	}
}

func TestBadNumbersAreExplained(t *testing.T) {
	vector := func(name string, entries ...float64) gradcheck.Value {
		return gradcheck.Value{Name: name, Shape: []int{len(entries)}, Entries: entries}
	}
	f, claims := parse(t, "sym x[n], y[n]; y@log(x)"), []gradcheck.Value{vector("x", 1, 1)}
	for want, at := range map[string][]gradcheck.Value{
		"at has no value for y":                  {vector("x", 1, 2)},
		"y is a vector of n with n = 2, but at":  {vector("x", 1, 2), vector("y", 1, 2, 3)},
		"not defined at x = [-1, 2], y = [1, 2]": {vector("x", -1, 2), vector("y", 1, 2)},
		"not defined at x = [1, 2], y = [inf":    {vector("x", 1, 2), vector("y", math.Inf(1), 2)},
		"x is a vector of n":                     {{Name: "x", Entries: []float64{1}}, vector("y", 1, 2)},
	} {
		_, err := gradcheck.CheckAt(t.Context(), f, at, claims, gradcheck.Options{})
		assert.ErrorContains(t, err, want)
	}
}
