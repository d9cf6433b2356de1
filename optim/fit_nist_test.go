package optim_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gdsh/internal/testkit/problems"
	"gdsh/optim"
)

func fitNIST(t *testing.T, p problems.Regression, from []float64) *optim.FitResult {
	t.Helper()
	fit, err := optim.Fit(t.Context(), parseModel(t, p.Model), p.Columns, p.Response, optim.FitOptions{From: from})
	require.NoError(t, err, p.Name)
	assert.True(t, fit.Converged(), p.Name)
	return fit
}

// The residuals of Lanczos1 are the rounding of its data to 13 digits, so float64 resolves only their first few.
const roundedData = "Lanczos1"

func TestFitMatchesNISTFromBothStarts(t *testing.T) {
	runs, sum := 0, 0.0
	for _, p := range problems.NIST() {
		for _, from := range p.Starts {
			fit := fitNIST(t, p, from)
			digits := min(11, problems.Digits(p.Estimates, fit.At))
			assert.GreaterOrEqual(t, digits, 10.3, p.Name)
			if p.Name != roundedData {
				assert.GreaterOrEqual(t, problems.Digits(p.StdErr, fit.StdErr), 6.0, p.Name)
			}
			runs, sum = runs+1, sum+digits
		}
	}
	assert.Equal(t, 54, runs)
	assert.GreaterOrEqual(t, sum/54, 10.65)
}

func TestFitMatchesNISTWithNoStart(t *testing.T) {
	linear := 0
	for _, p := range problems.NIST() {
		fit := fitNIST(t, p, nil)
		assert.InDelta(t, p.RSS, fit.RSS, 1e-6*p.RSS+1e-22, p.Name)
		if p.Starts == nil {
			linear++
			assert.GreaterOrEqual(t, problems.Digits(p.Estimates, fit.At), 13.0, p.Name)
			assert.GreaterOrEqual(t, problems.Digits(p.StdErr, fit.StdErr), 6.0, p.Name)
		}
	}
	assert.Equal(t, 11, linear)
}
