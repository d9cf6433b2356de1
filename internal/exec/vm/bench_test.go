package vm

import (
	"testing"

	"github.com/stretchr/testify/require"

	g "gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
	"gdsh/internal/sym/derive"
)

// A workload is a loss whose value and gradient are wanted at x.
type workload struct {
	vars []*g.Node
	loss *g.Node
	x    []float64
}

func (w workload) outputs(t testing.TB) []*g.Node {
	gradient, err := derive.Gradient(t.Context(), w.loss, w.vars)
	require.NoError(t, err)
	return append(gradient, w.loss)
}

func (w workload) compile(t testing.TB) *Program {
	p, err := Compile(t.Context(), w.vars, w.outputs(t))
	require.NoError(t, err)
	return p
}

func twoVariables() workload {
	x, y := g.Var("x", g.Shape{}), g.Var("y", g.Shape{})
	loss := g.Add(g.Mul(g.Int(100), g.Square(g.Sub(y, g.Square(x)))), g.Square(g.Sub(g.One, x)))
	return workload{nodes(x, y), loss, []float64{-1.2, 1}}
}

func meanSquare(residual *g.Node) *g.Node { return g.Mean(g.Square(residual), g.All) }

func line() workload {
	r, a, b := newGenerator(1), g.Var("a", g.Shape{}), g.Var("b", g.Shape{})
	loss := meanSquare(g.Sub(g.Add(a, g.Mul(b, r.data(vector(20)))), r.data(vector(20))))
	return workload{nodes(a, b), loss, r.numbers(2)}
}

func lineAsMatrix() workload {
	r, w := newGenerator(1), g.Var("w", vector(2))
	return workload{nodes(w), meanSquare(g.Sub(g.MatMul(r.data(matrix(20, 2)), w), r.data(vector(20)))), r.numbers(2)}
}

func rosenbrock(n int) workload {
	x := g.Var("x", vector(n))
	from := func(start int) *g.Node { return g.Index(x, g.Place{g.Run(g.Fixed(start), g.Fixed(n-1))}) }
	terms := g.Add(g.Mul(g.Int(100), g.Square(g.Sub(from(1), g.Square(from(0))))), g.Square(g.Sub(g.One, from(0))))
	return workload{nodes(x), g.Sum(terms), newGenerator(1).numbers(n)}
}

func logistic(rows int) workload {
	r, w := newGenerator(1), g.Var("w", vector(20))
	z := g.MatMul(r.data(matrix(rows, 20)), w)
	losses := g.Sub(g.Apply(op.Softplus, z), g.Mul(r.data(vector(rows)), z))
	return workload{nodes(w), g.Mean(losses, g.All), r.numbers(20)}
}

func peaks(rows int) workload {
	r, b := newGenerator(1), g.Var("b", vector(8))
	x := r.data(vector(rows))
	peak := func(i int) *g.Node {
		return g.Mul(g.Item(b, i), g.Exp(g.Neg(g.Square(g.Div(g.Sub(x, g.Item(b, i+1)), g.Item(b, i+2))))))
	}
	model := g.Add(g.Mul(g.Item(b, 0), g.Exp(g.Neg(g.Mul(g.Item(b, 1), x)))), peak(2), peak(5))
	loss := meanSquare(g.Sub(model, r.data(vector(rows))))
	return workload{nodes(b), loss, []float64{1, 1, 1, 0.5, 0.3, 1, -0.5, 0.4}}
}

// network has 20 inputs, 32 hidden units and 10 classes.
func network(rows int) workload {
	r := newGenerator(1)
	vars := nodes(g.Var("W", matrix(20, 32)), g.Var("b", vector(32)),
		g.Var("V", matrix(32, 10)), g.Var("c", vector(10)))
	hidden := g.Apply(op.Tanh, g.Add(g.MatMul(r.data(matrix(rows, 20)), vars[0]), vars[1]))
	scores := g.Add(g.MatMul(hidden, vars[2]), vars[3])
	truth := g.Reduce(op.Sum, g.Mul(r.data(matrix(rows, 10)), scores), g.Across)
	loss := g.Mean(g.Sub(g.Reduce(op.LogSumExp, scores, g.Across), truth), g.All)
	return workload{vars, loss, r.numbers(g.TotalLen(vars))}
}

func BenchmarkRun(b *testing.B) {
	for _, c := range []struct {
		name string
		make func() workload
	}{
		{"two variables", twoVariables},
		{"line", line},
		{"line as matrix", lineAsMatrix},
		{"rosenbrock", func() workload { return rosenbrock(1000) }},
		{"logistic", func() workload { return logistic(1_000_000) }},
		{"peaks", func() workload { return peaks(1_000_000) }},
		{"network", func() workload { return network(10_000) }},
	} {
		b.Run(c.name, func(b *testing.B) {
			w := c.make()
			p := w.compile(b)
			m, out := p.NewMachine(), make([]float64, p.OutputLen())
			for b.Loop() {
				m.Run(w.x, out)
			}
		})
	}
}

func BenchmarkRunMany(b *testing.B) {
	const n = 1024
	x := g.Var("x", vector(10))
	p, err := Compile(b.Context(), nodes(x), nodes(g.Add(g.Log(g.Sum(g.Exp(x))), g.Sum(g.Square(x)))))
	require.NoError(b, err)
	m, xs, outs := p.NewMachine(), newGenerator(1).numbers(10*n), make([]float64, n)
	for b.Loop() {
		m.RunMany(n, xs, outs)
	}
}

func BenchmarkCompile(b *testing.B) {
	x := g.Var("x", vector(10_000))
	terms := make([]*g.Node, 9999)
	for i := range terms {
		terms[i] = g.Square(g.Sub(g.Item(x, i+1), g.Apply(op.Sin, g.Item(x, i))))
	}
	outputs := workload{vars: nodes(x), loss: g.Add(terms...)}.outputs(b)
	for b.Loop() {
		_, err := Compile(b.Context(), nodes(x), outputs)
		require.NoError(b, err)
	}
	b.ReportMetric(float64(len(g.Order(outputs...))), "nodes")
}

func BenchmarkEvaluate(b *testing.B) {
	n := meanSquare(newGenerator(1).data(vector(20)))
	for b.Loop() {
		if _, err := Evaluate(b.Context(), n); err != nil {
			b.Fatal(err)
		}
	}
}
