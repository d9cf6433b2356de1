package autodiff

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"gdsh/internal/ir/graph"
	"gdsh/internal/testkit/formulatest"
	"gdsh/internal/verify/ball"
	"gdsh/internal/verify/enclose"
)

const precision = ball.Precision(256)

// reparse returns the function of the given parameters that text is, after the declarations.
func reparse(t *testing.T, declarations, params, text string) *Func {
	lines := strings.Split(text, "\n")
	lines[len(lines)-1] = "f(" + params + ") = " + lines[len(lines)-1]
	f, err := Parse(declarations + "\n" + strings.Join(lines, "\n"))
	require.NoError(t, err)
	return f
}

func exactly(t *testing.T, f *Func, point []ball.Ball) ball.Ball {
	tape, err := enclose.Compile(f.inner().Params(), []*graph.Node{f.inner().Body()}, f.inner().Guards())
	require.NoError(t, err)
	values, err := tape.At(t.Context(), point, precision)
	require.NoError(t, err)
	return values[0]
}

func requireClose(t *testing.T, want, got, tolerance float64, context ...string) {
	require.InDelta(t, want, got, tolerance*max(1, math.Abs(want)), strings.Join(context, "\n"))
}

func isModerate(b ball.Ball) bool { return b.IsAccurate(60) && math.Abs(b.Float64()) < 1e100 }

func TestSimplifyingKeepsValueAndDomain(t *testing.T) {
	gen, compared := formulatest.New(1, 2), 0
	for range 1500 {
		formula, x := gen.Formula(4), ball.Floats(gen.Point()...)
		want, got := formula.At(x, precision), exactly(t, reparse(t, "", "x0, x1", formula.String()), x)
		if want.IsUndefined() {
			require.False(t, got.IsReal(), formula)
		} else if isModerate(want) && (got.IsReal() || got.IsUndefined()) {
			requireClose(t, want.Float64(), got.Float64(), 1e-13, formula.String())
			compared++
		}
	}
	require.Greater(t, compared, 500)
}

func TestDerivativesParseBack(t *testing.T) {
	gen, compared := formulatest.New(2, 2), 0
	for range 500 {
		f, x := reparse(t, "", "x0, x1", gen.Formula(4).String()), ball.Floats(gen.Point()...)
		for _, by := range [][]string{{"x0"}, {"x1"}, {"x0"}} {
			if want := exactly(t, f, x); isModerate(want) {
				if got := exactly(t, reparse(t, "", "x0, x1", f.String()), x); got.IsReal() {
					requireClose(t, want.Float64(), got.Float64(), 1e-13, f.String())
					compared++
				}
			}
			var err error
			f, err = f.Diff(t.Context(), by...)
			require.NoError(t, err)
		}
	}
	require.Greater(t, compared, 500)
}

// arrayForms lists ways to write a value of each shape. In them, S is a number, U a vector of m, V one of n,
// M an m by n matrix and Q an n by n one.
var arrayForms = map[rune][]string{
	'S': {"s", "x[0]", "u[-1]", "A[1, 0]", "S*S", "S + S", "sum(V)", "mean(M)", "dot(V, V)", "trace(Q)", "max(U)",
		"min(M)", "logsumexp(V)", "norm(concat(U, 1))", "V[1]", "M[0, 1]", "prod(V)", "std(U)^2",
		"det(Q + 9*eye(n))/700", "V@Q@V", "sin(S)",
		"log(det(cos(Q) + 9*eye(n)))", "sum(V[1:]*V[:-1])", "sum(concat(S, V)^2)", "sum(columns(U, 1, M)^3)"},
	'U': {"u", "A@x", "M@V", "U*U", "U - S", "tanh(U)", "softmax(U)", "sum(M, axis=1)", "M[:, 0]",
		"logsumexp(M, axis=1)",
		"max(M, axis=1)", "where(u > 0, U, S)", "relu(U)", "prod(M, axis=1)"},
	'V': {"x", "u@A", "U@M", "Q@V", "V + V", "S*V", "V/(2 + V^2)", "mean(M, axis=0)", "diag(Q)", "M[1]", "sigmoid(V)",
		"solve(Q + 9*eye(n), V)", "concat(V[1:], S)", "std(M, axis=0)^2"},
	'M': {"A", "outer(u, x)", "outer(U, V)", "M@Q", "M*M", "M + V", "M/(2 + V^2)", "diag(U)@M", "M*columns(U)", "S*M",
		"softmax(M, axis=1)", "softmax(M, axis=0)", "M - max(M, axis=1, keepdims=true)", "sin(M)", "(Q@M.T).T"},
	'Q': {"B", "A.T@A", "M.T@M", "Q.T", "Q + Q", "Q@Q", "diag(V)", "inv(Q + 9*eye(n))", "solve(Q + 9*eye(n), Q)",
		"cos(Q)"},
}

func arrayFormula(r *rand.Rand, shape rune, depth int) string {
	forms := arrayForms[shape]
	if depth == 0 {
		forms = forms[:2]
	}
	form := []rune(forms[r.IntN(len(forms))])
	var text strings.Builder
	for i, symbol := range form {
		if arrayForms[symbol] == nil || i > 0 && form[i-1] == '.' {
			text.WriteRune(symbol)
		} else {
			text.WriteString("(" + arrayFormula(r, symbol, depth-1) + ")")
		}
	}
	return text.String()
}

func entriesAt(t *testing.T, f *Func, x []float64) []float64 {
	sizes := map[string]graph.Dim{"m": graph.Fixed(4), "n": graph.Fixed(3)}
	sized := (*Func)(f.inner().Bind(graph.Binding{Sizes: sizes}))
	compiled, err := sized.Compile(t.Context())
	require.NoError(t, err)
	entries := make([]float64, sized.inner().Body().Shape.Len())
	compiled.Entries(entries, x)
	return entries
}

// requireSlopes holds the matrix d, with a row for each entry of f, to central differences of f by some entries of x.
func requireSlopes(t *testing.T, f, d *Func, x []float64, first int, source string) {
	const step = 1e-6
	slopes, direction := entriesAt(t, d, x), rand.New(rand.NewPCG(1, 2))
	ahead, behind := append([]float64(nil), x...), append([]float64(nil), x...)
	along := make([]float64, len(slopes)/len(entriesAt(t, f, x)))
	for j := range along {
		along[j] = direction.NormFloat64()
		ahead[first+j] += step * along[j]
		behind[first+j] -= step * along[j]
	}
	before := entriesAt(t, f, behind)
	for i, after := range entriesAt(t, f, ahead) {
		got := 0.0
		for j := range along {
			got += slopes[i*len(along)+j] * along[j]
		}
		requireClose(t, (after-before[i])/(2*step), got, 1e-5*max(1, math.Abs(after)), source)
	}
}

func TestMatrixCalculus(t *testing.T) {
	const params = "s, u, x, A, B"
	offsets := []int{0, 1, 5, 8, 20}
	r := rand.New(rand.NewPCG(3, 4))
	for trial := range 120 {
		declarations := fmt.Sprintf("%ssym u[m], x[n], A[m,n], B[n,n]", []string{"", "m = 4; n = 3; "}[trial%2])
		source := arrayFormula(r, 'S', 1) + "*" + arrayFormula(r, 'S', 4)
		f, err := Parse(declarations + "; f(" + params + ") = " + source)
		if err != nil { // a vector with an entry per row may not meet a matrix
			require.ErrorContains(t, err, "keepdims", source)
			continue
		}
		x := make([]float64, 29)
		for i := range x {
			x[i] = r.Float64()*2 - 1
		}
		by := r.IntN(len(offsets))
		gradient, err := f.Grad(t.Context(), f.Params()[by])
		require.NoError(t, err)
		requireSlopes(t, f, gradient, x, offsets[by], source)
		results := []*Func{gradient}
		if hessian, err := f.Hessian(t.Context(), f.Params()[by]); trial%2 == 1 || err == nil {
			require.NoError(t, err)
			requireSlopes(t, gradient, hessian, x, offsets[by], source)
			results = append(results, hessian)
		}
		for _, result := range results {
			got := entriesAt(t, reparse(t, declarations, params, result.String()), x)
			for i, want := range entriesAt(t, result, x) {
				requireClose(t, want, got[i], 1e-9, source)
			}
		}
	}
}
