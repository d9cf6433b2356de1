package bench

import (
	"context"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"gdsh/autodiff"
	"gdsh/optim"
	"gdsh/repl"
)

// workload is a function of some size, and a task to do with it.
type workload struct {
	name   string
	size   int                // the larger of its two sizes; the other is a tenth
	define func(n int) string // source that ends by defining f
	task   task
}

// task is the same work as a command of the shell and as calls from Go.
type task struct {
	command string
	call    func(ctx context.Context, f *autodiff.Func) error
}

var workloads = []workload{
	{"LongSum", 100_000, longSum, tenSteps},
	{"Comprehension", 100_000, sized("f(x[N]) = sum((x[i] - i/1000)^2 for i in range(N))"), tenSteps},
	{"Nested", 400, nested, tenSteps},
	{"Variables", 100_000, sized("f(x[N]) = sum((x[1:] - x[:-1])^2) + sum(cosh(x - linspace(0, 1, N)))"), minimize},
	{"Rows", 10_000_000, sized(rows), minimize},
	{"Network", 10_000, sized(network), tenSteps},
	{"Hessian", 1000, sized("A = normal([N, N])/N; f(x[N]) = logsumexp(A@x) + sum(x^2)^2"), hessian},
	{"Tanh", 1_000_000, heavy("tanh(a*t + b*tanh(c*t + tanh(a + t)))"), tenSteps},
	{"Pow", 1_000_000, heavy("t^a + (b + t)^c"), tenSteps},
	{"Erf", 1_000_000, heavy("erf(a*t - b) + erf(c*t)"), tenSteps},
	{"Lgamma", 1_000_000, heavy("lgamma(a + 20*t) - lgamma(b*t + c)"), tenSteps},
	{"Inverse", 1_000_000, heavy("asin(a*t) + asinh(b*t) + erfcx(c*t)"), tenSteps},
	{"Sort", 1_000_000, sized("y = normal(N); f(a) = median(abs(y - a)) + mean(cumsum(a*y)^2)/N"), tenSteps},
	{"LogDet", 1000, sized("A = normal([N, N]); S = A.T@A/N; f(a, b) = logdet(a*S + b*eye(N))"), tenSteps},
	{"Hyperbolic", 1_000_000, heavy("sinh(a*t) + tan(b*t) + log10(c + t)"), tenSteps},
}

const rows = `t = linspace(0, 5, N); y = 3*exp(-t/2) + sin(1000*t)/10
f(a, k) = mean((a*exp(-k*t) - y)^2)`

const network = `X = normal([N, 20]); y = sin(X[:, 0]) > X[:, 1]; W0 = normal([20, 32])/5; V0 = normal([32, 16])/5
f(W[20,32], b[32], V[32,16], v[16]) = mean((sigmoid(tanh(tanh(X@(W0 + W) + b)@(V0 + V))@v) - y)^2)`

// sized returns a definition that sets N before source.
func sized(source string) func(n int) string {
	return func(n int) string { return fmt.Sprintf("N = %d\n%s", n, source) }
}

func heavy(model string) func(n int) string {
	return sized("t = linspace(0.1, 1, N); f(a, b, c) = mean((" + model + " - t)^2)")
}

func longSum(n int) string {
	terms := make([]string, n)
	for i := range terms {
		terms[i] = fmt.Sprintf("sin(x + %d*y)", i)
	}
	return "f(x, y) = " + strings.Join(terms, " + ")
}

// nested has each function use the one before it twice, so that a tree of the formula would have 2^n leaves.
func nested(n int) string {
	var source strings.Builder
	source.WriteString("f0(x) = x\n")
	for i := range n {
		fmt.Fprintf(&source, "f%d(x) = sin(f%d(x)) + f%d(x)/2\n", i+1, i, i)
	}
	fmt.Fprintf(&source, "f(x) = f%d(x)", n)
	return source.String()
}

var tenSteps = task{
	"descend(f, from=0.5, lr=1e-9, eps=0, nmax=10).value",
	func(ctx context.Context, f *autodiff.Func) error {
		options := optim.DescendOptions{From: []float64{0.5}, LR: 1e-9, Eps: new(0.0), MaxSteps: new(10)}
		_, err := optim.Descend(ctx, f, options)
		return err
	},
}

var minimize = task{
	"assert minimize(f, from=1).converged",
	func(ctx context.Context, f *autodiff.Func) error {
		run, err := optim.Minimize(ctx, f, optim.MinimizeOptions{From: []float64{1}})
		if err == nil && !run.Converged() {
			return fmt.Errorf("no minimum: %s", run.Message)
		}
		return err
	},
}

var hessian = task{
	"sum(hessian(f)(linspace(0, 1, N)))",
	func(ctx context.Context, f *autodiff.Func) error {
		h, err := f.Hessian(ctx)
		if err != nil {
			return err
		}
		compiled, err := h.Compile(ctx)
		if err != nil {
			return err
		}
		x := make([]float64, f.Len())
		for i := range x {
			x[i] = float64(i) / float64(len(x)-1)
		}
		compiled.Entries(make([]float64, len(x)*len(x)), x)
		return nil
	},
}

// BenchmarkWide times everything from the source text to the answer.
func BenchmarkWide(b *testing.B) {
	for _, w := range workloads {
		for _, n := range []int{w.size / 10, w.size} {
			source := w.define(n)
			b.Run(fmt.Sprintf("%s/%d/shell", w.name, n), func(b *testing.B) {
				runScript(b, source+"\n"+w.task.command)
			})
			b.Run(fmt.Sprintf("%s/%d/go", w.name, n), func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					f, err := autodiff.Parse(source)
					require.NoError(b, err)
					require.NoError(b, w.task.call(b.Context(), f))
				}
			})
		}
	}
}

func runScript(b *testing.B, script string) {
	b.ReportAllocs()
	for b.Loop() {
		sh := repl.New(repl.Options{Stdout: io.Discard, Stderr: io.Discard})
		require.NoError(b, sh.Run(b.Context(), "bench", script))
	}
}
