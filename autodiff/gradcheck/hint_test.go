package gradcheck_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gdsh/autodiff/gradcheck"
)

func TestSlipsAreNamed(t *testing.T) {
	for kind, cases := range map[gradcheck.Kind]map[string]string{
		gradcheck.Sign: {
			"cos(x^2) | 2*x*sin(x^2)":                            "the claim has the wrong sign",
			"sin(x)/x | (x*cos(x) + sin(x))/x^2":                 "in x*cos(x) + sin(x), sin(x) has the wrong sign",
			"x/(1 + x^2) | (1 + x^2 + 2*x^2)/(1 + x^2)^2":        "has the wrong sign (product rule",
			"log(1 + exp(-x)) | -sigmoid(x)":                     "in sigmoid(x), x has the wrong sign",
			leastSquares + "sum((A@x - b)^2) | x: 2*A.T@(A@x+b)": "in A@x + b, b has the wrong sign",
		},
		gradcheck.Factor: {
			"w^2 + sin(4*w) | 2*w + cos(4*w)":     "cos(4*w) lacks a factor of 4 (chain rule: the derivative of 4*w)",
			"exp(x^2 + x) | exp(x^2 + x)":         "lacks a factor of 2*x + 1 (chain rule: the derivative of x^2 + x)",
			"(y - x^2)^2 - x | x: -2*(y-x^2) - 1": "lacks a factor of 2*x",
			"2^x | 2^x":                           "lacks a factor of log(2)",
			"sqrt(1 + x^2) | 2*x/sqrt(1+x^2)":     "has an extra factor of 2",
			"x^3/3 | 0.999999999*x^2":             "a constant in it may be rounded",
			"sym x[2]; x@x | [2*x[0], x[1]]":      "in entry [1], it lacks a factor of 2",
			"sym X[n,n]; det(X) | inv(X).T":       "lacks a factor of det(X)",

			leastSquares + "mean((A@x - b)^2) | x: 2*A.T@(A@x - b)":      "lacks a factor of 1/m (f takes a mean",
			"sym W[h,n], x[n], v[h]; v@tanh(W@x) | W: outer(v, x)":       "v lacks a factor of 1 - tanh(W@x)^2",
			leastSquares + "b@A@x + lam*x@x | x: A.T@b + 2*x | lam: x@x": "2*x lacks a factor of lam",
		},
		gradcheck.Term: {
			"x*exp(x) | exp(x)":               "x*exp(x) is missing (product rule: x times the derivative of exp(x))",
			"(x - 3)^2 + 0.1*x^2 | 2*(x - 3)": "0.2*x is missing (the derivative of 0.1*x^2)",
			"(x - 3)^2 | 2*(x - 3) + 0.2*x":   "0.2*x does not belong",
			"x^2 + 5 | 2*x + 5":               "the term 5 does not belong",
			"x + 1e-40*x^2 | 1":               "2e-40*x is missing",
			"x^2 + y^2 | [2*x, 0]":            "2*y is missing (the derivative of y^2)",

			leastSquares + "sum((A@x - b)^2) | x: 2*A.T@A@x": "the term -b is missing from A@x",
		},
		gradcheck.Swap: {
			"(3*x + y)^2 | [2*(3*x + y), 6*(3*x + y)]":     "this is the derivative by y",
			"x*y*z | [x*z, x*y, y*z]":                      "this is the derivative by y",
			"sym x[3]; x[0]*x[1] + x[2] | [x[0], x[1], 1]": "entry [0] holds what belongs in entry [1]",
			squares + "trace(A@X@B) | X: B.T@A.T":          "it should be A.T@B.T",
		},
		gradcheck.Transpose: {
			squares + "a@X@b | X: outer(b, a)":               "the transpose of the derivative",
			squares + "sum((A@a - b)^2) | a: 2*A@(A@a - b)":  "A should be A.T",
			"sym X[m,n], a[m], b[n]; a@X@b | X: outer(b, a)": "a matrix of m x n; its transpose is right",
		},
		gradcheck.Region: {
			"sqrt(x^2) | 1":             "right only for x > 0; elsewhere it has the wrong sign",
			"x + relu(x + 5)^2 | 1":     "right only for x < -5; elsewhere it lacks the derivative of max(x + 5, 0)^2",
			"x^2 | 2*sqrt(x)^2":         "sqrt(x) is undefined where x < 0",
			"asin(sin(x)) | 1":          "right on part of the domain only",
			"sym x[n]; sum(abs(x)) | 1": "right only if x > 0 in every entry",
		},
		gradcheck.Other: {
			"tanh(x) | 1 - tanh(x)":                         "tanh(x) should be tanh(x)^2",
			"sin(x^2) | 2*x*cos(x)":                         "in cos(x), x should be x^2",
			"sym b[h], Z[m,h]; sum((Z + b)^2)/2 | b: Z + b": "it is right once summed",
		},
	} {
		for text, want := range cases {
			t.Run(text, func(t *testing.T) {
				hints := check(t, text).Hints
				require.NotEmpty(t, hints)
				assert.Equal(t, kind, hints[0].Kind)
				assert.Contains(t, hints[0].Text, want)
			})
		}
	}
}

func TestSeveralSlipsAreNamedTermByTerm(t *testing.T) {
	assert.Equal(t, []gradcheck.Hint{
		{Variable: "x", Kind: gradcheck.Sign, Text: "3*cos(3*x) has the wrong sign"},
		{Variable: "x", Kind: gradcheck.Term, Text: "2*exp(2*x) is missing"},
	}, check(t, "x^2 + sin(3*x) + exp(2*x) | 2*x - 3*cos(3*x)").Hints)
}

func TestTheRepairComesBeforeTheCondition(t *testing.T) {
	for text, want := range map[string][2]string{
		squares + "a@A@a | a: 2*A@a":                       {"(A + A.T)", "right only if A is symmetric"},
		squares + "sum((A@a - b)^2) | a: 2*A@(A@a - b)":    {"A should be A.T", "right only if A is symmetric"},
		squares + "b@relu(A@a) | a: A.T@b":                 {"b lacks a factor of A@a > 0", "in every entry"},
		squares + "-b@log(softmax(a)) | a: softmax(a) - b": {"a factor of sum(b), unless", "assume=[sum(b) == 1]"},
		squares + "sum((b*a)^2)/2 | a: b*a":                {"b should be b^2", "assume=[b*b == b]"},
	} {
		hints := check(t, text).Hints
		require.Len(t, hints, 2, text)
		assert.Contains(t, hints[0].Text, want[0])
		assert.Contains(t, hints[1].Text, want[1])
	}
}
