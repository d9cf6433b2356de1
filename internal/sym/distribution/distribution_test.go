package distribution_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat/distuv"

	"gdsh/autodiff"
	"gdsh/internal/exec/vm"
	"gdsh/internal/ir/graph"
	"gdsh/internal/sym/stabilize"
)

func valueOf(t *testing.T, format string, args ...any) float64 {
	t.Helper()
	f, err := autodiff.Parse(fmt.Sprintf(format, args...))
	require.NoError(t, err)
	value, err := vm.Evaluate(t.Context(), stabilize.Strict((*graph.Function)(f)))
	require.NoError(t, err)
	return value.Data[0]
}

type reference interface {
	Prob(x float64) float64
	CDF(x float64) float64
}

func TestFamiliesAgreeWithGonum(t *testing.T) {
	for d, want := range map[string]reference{
		"Normal(3, 2)":        distuv.Normal{Mu: 3, Sigma: 2},
		"LogNormal(0.5, 2)":   distuv.LogNormal{Mu: 0.5, Sigma: 2},
		"Exponential(3)":      distuv.Exponential{Rate: 3},
		"Gamma(2.5, 3)":       distuv.Gamma{Alpha: 2.5, Beta: 3},
		"Weibull(0.7, 3)":     distuv.Weibull{K: 0.7, Lambda: 3},
		"Beta(2, 5.5)":        distuv.Beta{Alpha: 2, Beta: 5.5},
		"StudentT(3.5, 1, 2)": distuv.StudentsT{Nu: 3.5, Mu: 1, Sigma: 2},
		"ChiSquared(3)":       distuv.ChiSquared{K: 3},
		"FisherF(3, 7)":       distuv.F{D1: 3, D2: 7},
		"Bernoulli(0.3)":      distuv.Bernoulli{P: 0.3},
		"Binomial(20, 0.3)":   distuv.Binomial{N: 20, P: 0.3},
		"Poisson(4.5)":        distuv.Poisson{Lambda: 4.5},
	} {
		for _, p := range []float64{0.001, 0.2, 0.5, 0.9, 0.9999} {
			x := valueOf(t, "quantile(%s, %v)", d, p)
			assert.InEpsilon(t, want.Prob(x), valueOf(t, "pdf(%s, %v)", d, x), 1e-12, d)
			assert.InDelta(t, math.Log(want.Prob(x)), valueOf(t, "logpdf(%s, %v)", d, x), 1e-12, d)
			assert.InEpsilon(t, want.CDF(x), valueOf(t, "cdf(%s, %v)", d, x), 1e-11, d)
			assert.InDelta(t, 1-want.CDF(x), valueOf(t, "sf(%s, %v)", d, x), 1e-13, d)
			assert.GreaterOrEqual(t, want.CDF(x), p*(1-1e-11), d)
			assert.Less(t, want.CDF(x-1e-7*math.Abs(x)-1e-300), p, d)
		}
	}
}

func TestNegativeBinomialAddsUp(t *testing.T) {
	const d = "NegativeBinomial(4, 2.5)"
	assert.InDelta(t, valueOf(t, "cdf(%s, 6.5)", d), valueOf(t, "sum(pdf(%s, range(7)))", d), 1e-14)
	assert.InDelta(t, 4+16/2.5, valueOf(t, "k = range(300); sum((k - 4)^2*pdf(%s, k))", d), 1e-11)
}

func TestFarTailsKeepTheirDigits(t *testing.T) {
	for _, d := range []string{"Normal(0, 1)", "StudentT(3)", "StudentT(500)", "Gamma(4, 1)", "Weibull(2, 1)",
		"Exponential(2)", "FisherF(3, 7)", "LogNormal(0, 1)", "Beta(2, 3)"} {
		assert.InEpsilon(t, 1e-40, valueOf(t, "cdf(%s, %v)", d, valueOf(t, "quantile(%s, 1e-40)", d)), 1e-9, d)
	}
	assert.InEpsilon(t, 1/math.Pi/1e20, valueOf(t, "sf(StudentT(1), 1e20)"), 1e-12)
}

func TestHugeParametersGiveTheLimitingDistribution(t *testing.T) {
	for huge, limit := range map[string]string{
		"pdf(StudentT(1e15), 1.3)": "pdf(Normal(0, 1), 1.3)", "cdf(StudentT(1e15), 0.4)": "cdf(Normal(0, 1), 0.4)",
		"cdf(StudentT(1e15), -2)":           "cdf(Normal(0, 1), -2)",
		"quantile(StudentT(1e15), 0.975)":   "probit(0.975)",
		"pdf(NegativeBinomial(3, 1e15), 2)": "pdf(Poisson(3), 2)",
		"cdf(Beta(2.5, 1e15), 3e-15)":       "cdf(Gamma(2.5, 1), 3)",
	} {
		assert.InEpsilon(t, valueOf(t, "%s", limit), valueOf(t, "%s", huge), 1e-12, huge)
	}
	for _, source := range []string{ // the expansions join the formulas that they replace
		"cdf(StudentT(%v), -5)", "quantile(StudentT(%v), 1e-9)", "betainc(80, %v, 0.001)", "betainc(%v, 80, 0.999)",
	} {
		assert.InEpsilon(t, valueOf(t, source, 1e5-1e-8), valueOf(t, source, 1e5+1e-8), 1e-9, source)
	}
}

func TestEdgesOfTheSupport(t *testing.T) {
	for source, want := range map[string]float64{
		"pdf(Gamma(2, 1), -1)": 0, "pdf(Gamma(1, 3), 0)": 3, "pdf(Gamma(2, 3), 0)": 0, "pdf(LogNormal(0, 1), 0)": 0,
		"pdf(Weibull(1, 2), 0)": 0.5, "pdf(Poisson(2), 1.5)": 0, "pdf(Poisson(0), 0)": 1, "pdf(Binomial(3, 1), 3)": 1,
		"pdf(Binomial(3, 0.5), 4)": 0, "cdf(Binomial(3, 0.5), 3)": 1, "cdf(Beta(2, 2), 2)": 1, "sf(Poisson(2), -1)": 1,
		"cdf(Poisson(2), inf)": 1, "cdf(StudentT(3), -inf)": 0, "cdf(StudentT(3), 0)": 0.5,
		"cdf(FisherF(2, 3), inf)":       1,
		"quantile(Binomial(9, 0.5), 1)": 9, "quantile(Binomial(1, 0.5), 0.5)": 0, "quantile(Poisson(3), 0)": 0,
		"quantile(Poisson(1e6), 0.5)": 1e6, "quantile(StudentT(4), 0.5)": 0, "diff(cdf(StudentT(1), x))(0)*pi": 1,
	} {
		assert.InDelta(t, want, valueOf(t, "%s", source), 1e-14, source)
	}
	for _, source := range []string{
		"pdf(Normal(0, -1), 0)", "cdf(Bernoulli(1.5), 0)", "pdf(Binomial(2.5, 0.5), 1)", "quantile(Poisson(3), 2)",
	} {
		assert.True(t, math.IsNaN(valueOf(t, "%s", source)), source)
	}
}
