package sparsead_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"

	"gdsh/autodiff"
	"gdsh/internal/exec/sparsead"
	"gdsh/internal/exec/vm"
	"gdsh/internal/ir/graph"
	"gdsh/internal/linalg/sparse"
	"gdsh/internal/sym/derive"
)

func parse(t *testing.T, text string) *graph.Function {
	f, err := autodiff.Parse(text)
	require.NoError(t, err, text)
	return (*graph.Function)(f)
}

// complement returns the entries of the Schur complement on the first n unknowns.
func complement(t *testing.T, h *sparse.Symmetric, n int) []float64 {
	full := mat.NewDense(h.N, h.N, nil)
	for k, v := range h.Value {
		full.Set(int(h.Row[k]), int(h.Col[k]), v)
		full.Set(int(h.Col[k]), int(h.Row[k]), v)
	}
	result := mat.DenseCopyOf(full.Slice(0, n, 0, n))
	if h.N > n {
		var solved, product mat.Dense
		require.NoError(t, solved.Solve(full.Slice(n, h.N, n, h.N), full.Slice(n, h.N, 0, n)))
		product.Mul(full.Slice(0, n, n, h.N), &solved)
		result.Sub(result, &product)
	}
	return result.RawMatrix().Data
}

func TestDerivativesAgreeWithTheSymbolicOnes(t *testing.T) {
	for _, text := range []string{
		"[x*y*z + sin(x*y)^3, x^y/z, 2*x - 3, atan2(x, y) + polygamma(1, z), 7]",
		"[where(x > 9, log(x - 9), x*y), max(x^2, y, z*x), abs(x - 2*y)*x, (x + y)*(x - z)]",
		"f(w[40]) = [sum(w)^2, sqrt(sum(w^2)) + w[0], sum(w*log(w/sum(w))), prod(w + 0.5), logsumexp(w*w[3])]",
		"F = normal([40, 3], seed=1); f(w[40]) = concat((F.T@w)^2*w[:3], w[1:] - w[:-1]*exp(w[1:]), w@(F@F.T)@w)",
		"f(A[3,3], v[3]) = A@A.T*A[:1, :] + outer(v, diag(A)) + softmax(A, axis=1) + diag(v^2 + sum(A^2, axis=0))",
		"f(A[2,2], v[2]) = solve(A + 3*eye(2), v)*det(A)*v[0] + max(A, axis=1)",
		"X = normal([5000, 6], seed=1); f(w[6], b) = [mean(softplus(X@w + b))^2, b*w[0]]",
		"f(w[60]) = cumsum(w^2)*sin(cumsum(w))",
		"f(w[30]) = (w - mean(w))^2*sin(sum(w)^2/100)",
	} {
		f := parse(t, text)
		params, body, n, m := f.Params(), f.Body(), f.Len(), f.Body().Shape.Len()
		objective := graph.Sum(graph.Square(body))
		tape, err := sparsead.New(t.Context(), params, sparsead.Formulas{
			Objective: objective, Constraints: []*graph.Node{body},
		})
		require.NoError(t, err, text)
		weights := graph.Var("weights", body.Shape)
		gradient, err := derive.Jacobian(t.Context(), objective, params)
		require.NoError(t, err)
		jacobian, err := derive.Jacobian(t.Context(), body, params)
		require.NoError(t, err)
		lagrangian := graph.Add(graph.Mul(graph.Half, objective), graph.Sum(graph.Mul(weights, body)))
		hessian, err := derive.Hessian(t.Context(), lagrangian, params)
		require.NoError(t, err)
		program, err := vm.Compile(t.Context(), append(slices.Clone(params), weights),
			[]*graph.Node{objective, body, gradient, jacobian, hessian})
		require.NoError(t, err)

		random := rand.New(rand.NewPCG(1, 2))
		for range 2 {
			in, want := make([]float64, n+m), make([]float64, program.OutputLen())
			for i := range in {
				in[i] = 0.1 + random.Float64()
			}
			program.NewMachine().Run(in, want)
			values, g, rows := make([]float64, 1+m), make([]float64, n), make([]float64, m*n)
			values[0] = tape.Values(in[:n], values[1:])
			j := tape.Derivatives(g)
			for i := range m {
				cols, entries := j.Row(i)
				for k, col := range cols {
					rows[i*n+int(col)] = entries[k]
				}
			}
			got := slices.Concat(values, g, rows, complement(t, tape.Hessian(0.5, in[n:]), n))
			assert.InDeltaSlice(t, want, got, 1e-13*max(slices.Max(want), -slices.Min(want)), text)
		}
	}
}

func TestLongSumsMakeNothingDense(t *testing.T) {
	f := parse(t, "F = normal([2000, 5], seed=1); f(w[2000]) = sum((F.T@w)^2) + sum(w*log(w/sum(w))) + norm(w)")
	tape, err := sparsead.New(t.Context(), f.Params(), sparsead.Formulas{Objective: f.Body()})
	require.NoError(t, err)
	assert.Less(t, len(tape.Hessian(1, nil).Value), 15*f.Len())
}

func TestAWatchedDeterminantIsNotDifferentiated(t *testing.T) {
	f, watched := parse(t, "f(A[3,3]) = sum(A^2)"), parse(t, "f(A[3,3]) = det(A)").Body()
	formulas := sparsead.Formulas{Objective: f.Body(), Watched: []*graph.Node{watched}}
	tape, err := sparsead.New(t.Context(), f.Params(), formulas)
	require.NoError(t, err)
	tape.Values([]float64{2, 0, 0, 0, 3, 0, 0, 0, 4}, nil)
	tape.Derivatives(make([]float64, 9))
	assert.InDeltaSlice(t, []float64{24}, tape.Watched(), 1e-13)
	assert.Len(t, tape.Hessian(1, nil).Value, 9)
}

func TestMagnitudesShowCancellation(t *testing.T) {
	f := parse(t, "(x - 1e9)^2")
	tape, err := sparsead.New(t.Context(), f.Params(), sparsead.Formulas{Objective: f.Body()})
	require.NoError(t, err)
	x, gradient := []float64{1e9}, []float64{0}
	tape.Values(x, nil)
	tape.Derivatives(gradient)
	tape.Magnitudes(x, 1, nil, nil, gradient)
	assert.Greater(t, gradient[0], 1e9)
}
