package codegen

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gdsh/autodiff"
)

func TestLaTeX(t *testing.T) {
	const sizes = "sym A[m,n], B[m,n], S[n,n], u[n], v[n], b[m]; "
	for _, c := range [][2]string{
		{"(w-0.5)^2 + 2 + sin(4*w)", `(w - 0.5)^{2} + 2 + \sin(4 w)`},
		{"-x/(3*sqrt(z)) + 2.5e-9*x^(1/3)", `-\frac{x}{3 \sqrt{z}} + 2.5 \cdot 10^{-9} x^{1/3}`},
		{"3*2^x + sin(x)^2 + (x/z + 1)^a", `3 \cdot 2^{x} + \sin^{2}(x) + \left(\frac{x}{z} + 1\right)^{a}`},
		{"exp(-x) + exp(-x^2/2)", `e^{-x} + \exp\left(-\frac{x^{2}}{2}\right)`},
		{"z*expm1(x) + abs(x)*(x > 0)", `z (e^{x} - 1) + \lvert x \rvert \lbrack x > 0 \rbrack`},
		{"where(x <= 1, x^2, 1)", `\begin{cases} x^{2} & \text{if } x \le 1 \\ 1 & \text{otherwise} \end{cases}`},
		{"θ₀ + alpha_max + ŷ + x12 + rate", `\theta_{0} + \alpha_{\mathit{max}} + \hat{y} + x_{12} + \mathit{rate}`},
		{"ΔH + k_Δt", `{\Delta}\mathit{H} + k_{{\Delta}\mathit{t}}`},
		{"θ + theta", `\theta + \mathit{theta}`},
		{"`\\input{a} 5% $_^`", `\text{\textbackslash{}input\{a\} 5\% \$\_\textasciicircum{}}`},
		{"[[x, 0], [1, z]]", `\begin{bmatrix} x & 0 \\ 1 & z \end{bmatrix}`},
		{"2*A.T@(A@u - b)", `2 A^{\top} (A u - b)`},
		{"sum((A@u - b)^2)/2", `\frac{1}{2} \lVert A u - b \rVert^{2}`},
		{"norm(u) + norm(v, 1)", `\lVert u \rVert + \lVert v \rVert_{1}`},
		{"u@S@u + trace(inv(S))", `u^{\top} S u + \operatorname{tr}(S^{-1})`},
		{"A@(u*v^2)", `A (u \odot v^{\circ 2})`},
		{"A*B + u", `A \odot B + \mathbf{1} u^{\top}`},
		{"mean(u*log(v))", `\frac{1}{n} \sum_{i=0}^{n - 1} u_{i} \ln(v_{i})`},
		{"sum((u[1:] - u[:-1])^2)", `\sum_{i=0}^{n - 2} (u_{i + 1} - u_{i})^{2}`},
		{"sum(logsumexp(A, axis=1))", `\sum_{i=0}^{m - 1} \ln \sum_{j} e^{A_{ij}}`},
		{"max(A, axis=0)", `\lbrack \max_{j} A_{ji} \rbrack_{i}`},
		{"grad(sum(u[1:]^2) + u[0], u)",
			`\begin{bmatrix} \mathbf{0} \\ 2 u_{(1, \ldots, n - 1)} \end{bmatrix} + \mathbf{e}_{0}`},
	} {
		got, err := Export(t.Context(), parse(t, sizes+c[0]), LaTeX, Options{})
		require.NoError(t, err)
		assert.Equal(t, c[1], got, c[0])
	}
}

func TestLaTeXDefinesSharedPartsApart(t *testing.T) {
	source := "a = x\n" + strings.Repeat("a = sin(a) + cos(a)\n", 60) + "a"
	got, err := Export(t.Context(), parse(t, source), LaTeX, Options{})
	require.NoError(t, err)
	assert.Contains(t, got, `\text{where } t_{1} &= \sin(`)
	assert.Less(t, len(got), 5000)
}

func TestLaTeXIsBalancedForEveryOperation(t *testing.T) {
	for _, c := range allTrials(t) {
		m, err := newModule(t.Context(), c.f, &goSyntax, Options{Name: "f", Hessian: c.hasHessian()})
		require.NoError(t, err)
		for _, r := range m.routines {
			for _, output := range r.outputs() {
				text, err := Export(t.Context(), (*autodiff.Func)(c.f.WithBody(output)), LaTeX, Options{})
				require.NoError(t, err)
				for _, pair := range [][2]string{{"{", "}"}, {"(", ")"}, {`\left`, `\right`}, {`\begin`, `\end`}} {
					assert.Equal(t, strings.Count(text, pair[0]), strings.Count(text, pair[1]), text)
				}
			}
		}
	}
}
