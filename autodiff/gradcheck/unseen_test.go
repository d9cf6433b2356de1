package gradcheck_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gdsh/autodiff"
	"gdsh/autodiff/gradcheck"
	"gdsh/optim"
)

func TestATermThatNoPointShowsIsNotPassed(t *testing.T) {
	const oscillating = "where(x == 0, 0, x^2*sin(1/x)) | where(x == 0, "
	for text, want := range map[string]gradcheck.Verdict{
		"x + exp(-1e12*((x - 1.234)^2 + (y - 5.678)^2 + (z - x*y)^2)) | [1, 0, 0]": gradcheck.Wrong,

		"x + exp(-1e12*(2 + sin(x))) | 1":           gradcheck.Undecided,
		"x + max(0, 1e-20 - abs(x - 1/3)) | 1":      gradcheck.Undecided,
		"sin(x + exp(-1e12*(2 + sin(x)))) | cos(x)": gradcheck.Undecided,
		oscillating + "5, 2*x*sin(1/x) - cos(1/x))": gradcheck.Wrong,
		oscillating + "0, 2*x*sin(1/x) - cos(1/x))": gradcheck.Right,
	} {
		assert.Equal(t, want, check(t, text).Verdict, text)
	}
	const identity = "gamma(x + 1) - x*gamma(x) + x"
	assert.Equal(t, gradcheck.Right, check(t, identity+" | 1", optim.Range{Lo: 1, Hi: 3}).Verdict)
	assert.NotEqual(t, gradcheck.Right, check(t, identity+" + 1e-200*x^2 | 1", optim.Range{Lo: 1, Hi: 3}).Verdict)
}

func TestAssumptions(t *testing.T) {
	const entropy = "-sum(p*log(softmax(x)))"
	for _, c := range []struct {
		declared, f, claim, assume string
		want                       gradcheck.Verdict
	}{
		{"", "abs(x - y)", "1", "x > y", gradcheck.Right},
		{"", "abs(x - y)", "1", "x > y - 1", gradcheck.Wrong},
		{"sym p[n], x[n];", entropy, "softmax(x) - p", "sum(p) == 1", gradcheck.Right},
		{"sym p[n], x[n];", entropy, "softmax(x) - p", "sum(p) == 2", gradcheck.Wrong},
		{"sym A[n,n], x[n];", "x@A@x", "2*A@x", "A == A.T", gradcheck.Right},
		{"", "a^2*x", "3", "a^2 == 2", gradcheck.Undecided},
	} {
		options := gradcheck.Options{Assume: []*autodiff.Func{parse(t, c.declared+c.assume)}}
		claims := map[string]*autodiff.Func{"x": parse(t, c.declared+c.claim)}
		report, err := gradcheck.CheckEach(t.Context(), parse(t, c.declared+c.f), claims, options)
		require.NoError(t, err)
		assert.Equal(t, c.want, report.Verdict, "%s given %s: %s", c.f, c.assume, report)
	}
}
