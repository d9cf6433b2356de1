package vm

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"gdsh/internal/ir/array"
	g "gdsh/internal/ir/graph"
	"gdsh/internal/ir/number"
	"gdsh/internal/ir/op"
	"gdsh/internal/sym/derive"
)

func vector(n int) g.Shape { return g.Vector(g.Fixed(n)) }

func matrix(rows, cols int) g.Shape { return g.Matrix(g.Fixed(rows), g.Fixed(cols)) }

func ratio(p, q int64) *g.Node { return g.Num(number.Ratio(p, q)) }

// A generator makes smooth, well-conditioned formulas of any shape.
type generator struct {
	*rand.Rand
	sizes []int
	vars  []*g.Node
	made  map[g.Shape][]*g.Node
}

func newGenerator(seed uint64, sizes ...int) *generator {
	return &generator{Rand: rand.New(rand.NewPCG(seed, 1)), sizes: sizes, made: map[g.Shape][]*g.Node{}}
}

func pick[T any](r *generator, choices ...T) T { return choices[r.IntN(len(choices))] }

func (r *generator) numbers(n int) []float64 {
	x := make([]float64, n)
	for i := range x {
		x[i] = 2*r.Float64() - 1
	}
	return x
}

func (r *generator) data(s g.Shape) *g.Node {
	rows, cols := s.Extent()
	return g.Data(&array.Array{Rank: s.Rank, Rows: rows, Cols: cols, Data: r.numbers(s.Len())}, "")
}

// partner returns a size that makes a matrix of modest size with each of the given ones.
func (r *generator) partner(sizes ...int) int {
	n := pick(r, r.sizes...)
	if n*slices.Max(sizes) > 20_000 {
		return 2
	}
	return n
}

func (r *generator) shape() g.Shape {
	n := pick(r, r.sizes...)
	return pick(r, g.Shape{}, vector(n), matrix(n, r.partner(n)))
}

func (r *generator) node(s g.Shape, depth int) *g.Node {
	var n *g.Node
	switch choice := r.IntN(10); {
	case choice == 0 && len(r.made[s]) > 0, depth <= 0 && choice < 5 && len(r.made[s]) > 0:
		return pick(r, r.made[s]...)
	case depth <= 0 && choice < 7:
		n = r.data(s)
	case depth <= 0:
		n = g.Var(fmt.Sprint("v", len(r.vars)), s)
		r.vars = append(r.vars, n)
	case choice < 5:
		n = r.entrywise(s, depth-1)
	case choice < 7:
		n = r.moved(s, depth-1)
	default:
		n = r.contracted(s, depth-1)
	}
	r.made[s] = append(r.made[s], n)
	return n
}

func (r *generator) operand(s g.Shape, depth int) *g.Node {
	shapes := []g.Shape{s, s, {}}
	if rows, cols := s.Extent(); s.Rank == 2 {
		shapes = append(shapes, vector(cols), matrix(rows, 1), matrix(1, cols))
	}
	return r.node(pick(r, shapes...), depth-r.IntN(2))
}

func (r *generator) entrywise(s g.Shape, depth int) *g.Node {
	x, y := r.node(s, depth), r.operand(s, depth)
	positive := g.Add(g.Square(y), g.One)
	switch r.IntN(10) {
	case 0:
		return g.Add(x, y, g.Neg(r.operand(s, depth)))
	case 1:
		return g.Sub(y, g.Mul(ratio(1, 3), x))
	case 2:
		return g.Mul(pick(r, g.One, g.Int(-1), ratio(-2, 7)), x, y, r.operand(s, depth))
	case 3:
		return g.Div(x, positive)
	case 4:
		return g.Mul(x, g.Pow(positive, pick(r, g.Half, ratio(-3, 2), g.Int(-3), ratio(1, 3))))
	case 5:
		return g.Apply(pick(r, op.Max, op.Min), x, y)
	case 6:
		return g.Where(g.Less(r.data(s), g.Zero), y, x)
	case 7:
		return g.Sub(g.Mul(x, y), g.Mul(r.node(s, 0), r.operand(s, 0)))
	}
	return g.Add(g.Apply(pick(r, op.Sin, op.Cos, op.Tanh, op.Sigmoid, op.Softplus, op.Atan), x), y)
}

// span returns count positions, and the size of an axis that has them.
func (r *generator) span(count int) (g.Span, int) {
	switch r.IntN(5) {
	case 0:
		return g.Run(g.Fixed(r.IntN(2)), g.Fixed(count)), count + 1
	case 1:
		return g.Span{Start: g.Fixed(count - 1), Step: -1, Count: g.Fixed(count)}, count
	case 2:
		positions := make([]int, count)
		for i := range positions {
			positions[i] = r.IntN(count + 1)
		}
		return g.Listed(positions), count + 1
	}
	return g.Whole(g.Fixed(count)), count
}

func (r *generator) moved(s g.Shape, depth int) *g.Node {
	rows, cols := s.Extent()
	first, height := r.span(rows)
	second, width := r.span(cols)
	other := r.partner(rows, cols)
	at := g.At(g.Fixed(r.IntN(other)))
	switch choice := r.IntN(4); {
	case s.Rank == 0:
		return g.Index(r.node(vector(other), depth), g.Place{at})
	case s.Rank == 1 && choice == 0:
		return g.Index(r.node(matrix(height, other), depth), g.Place{first, at})
	case s.Rank == 1 && choice == 1:
		return g.Index(r.node(matrix(other, height), depth), g.Place{at, first})
	case s.Rank == 1 && choice == 2 && rows < 50:
		return g.Diagonal(r.node(matrix(rows, rows), depth))
	case s.Rank == 1:
		return g.Index(r.node(vector(height), depth), g.Place{first})
	case choice == 0:
		return g.Transpose(r.node(matrix(cols, rows), depth))
	case choice == 1:
		return g.Reshape(r.node(pick(r, matrix(cols, rows), vector(rows*cols)), depth), s)
	case choice == 2 && rows == cols:
		return g.Diag(r.node(vector(rows), depth))
	}
	return g.Index(r.node(matrix(height, width), depth), g.Place{first, second})
}

func (r *generator) reduced(s g.Shape, axis g.Axis, depth int) *g.Node {
	x := r.node(s, depth)
	switch o := pick(r, op.Sum, op.Sum, op.Prod, op.Largest, op.Smallest, op.LogSumExp); o {
	case op.Sum:
		return g.Mean(x, axis)
	case op.Prod:
		return g.Reduce(o, g.Add(g.One, g.Div(g.Apply(op.Sin, x), g.Int(s.Len()+1))), axis)
	default:
		return g.Reduce(o, x, axis)
	}
}

func (r *generator) contracted(s g.Shape, depth int) *g.Node {
	rows, cols := s.Extent()
	inner := r.partner(rows, cols)
	right := s
	right.Dims[0] = g.Fixed(inner)
	switch choice := r.IntN(7); {
	case s.Rank == 0 && choice == 0:
		return pick(r, g.Det, func(a *g.Node) *g.Node { return g.Log(g.Det(a)) })(r.regular(min(inner, 9), depth))
	case s.Rank == 0:
		return r.reduced(r.shape(), g.All, depth)
	case choice == 0 && rows < 50:
		return pick(r, g.Solve, func(a, b *g.Node) *g.Node { return g.MatMul(g.Inv(a), b) })(
			r.regular(rows, depth), r.node(s, depth))
	case choice == 1:
		return g.Reduce(op.Softmax, r.node(s, depth), pick(r, g.All, g.Down, g.Across))
	case choice == 2:
		return g.Div(g.MatMul(r.node(matrix(rows, inner), depth), r.node(right, depth)), g.Int(inner))
	case choice == 3:
		return g.Div(g.MatMul(g.Transpose(r.node(matrix(inner, rows), depth)), r.node(right, depth)), g.Int(inner))
	case s.Rank == 2:
		return g.Outer(r.node(vector(rows), depth), r.node(vector(cols), depth))
	case choice == 4:
		return r.reduced(matrix(inner, rows), g.Down, depth)
	}
	return r.reduced(matrix(rows, inner), g.Across, depth)
}

// regular returns a square matrix that is far from singular.
func (r *generator) regular(n, depth int) *g.Node {
	return g.Add(g.Eye(g.Fixed(n)), g.Div(g.Apply(op.Sin, r.node(matrix(n, n), depth)), g.Int(2*n)))
}

// outputs returns a random array, a loss made of it and the gradient, whose adjoints bring in scatters.
func (r *generator) outputs(t *testing.T) []*g.Node {
	n := r.node(r.shape(), 1+r.IntN(4))
	loss := g.Sum(g.Apply(op.Sin, n))
	gradient, err := derive.Gradient(t.Context(), loss, r.vars)
	require.NoError(t, err)
	return append(gradient, pick(r, n, loss), loss)
}

func requireClose(t *testing.T, want, got []float64, label string) {
	t.Helper()
	require.Len(t, got, len(want), label)
	for i, x := range want {
		if x != got[i] && (!math.IsNaN(x) || !math.IsNaN(got[i])) {
			require.InDelta(t, x, got[i], 1e-9*max(1, math.Abs(x)), "%s, entry %d", label, i)
		}
	}
}

func run(t *testing.T, vars, outputs []*g.Node, x []float64) []float64 {
	t.Helper()
	p, err := Compile(t.Context(), vars, outputs)
	require.NoError(t, err)
	out := make([]float64, p.OutputLen())
	p.NewMachine().Run(x, out)
	return out
}

func TestRunAgreesWithReference(t *testing.T) {
	for _, c := range []struct {
		sizes []int
		seeds uint64
	}{{[]int{1, 2, 3}, 500}, {[]int{1, 2, 7, 9}, 1000}, {[]int{1, 3, 40, 2500}, 200}} {
		for seed := range c.seeds {
			r := newGenerator(seed, c.sizes...)
			outputs := r.outputs(t)
			p, err := Compile(t.Context(), r.vars, outputs)
			require.NoError(t, err)
			m, out := p.NewMachine(), make([]float64, p.OutputLen())
			for range 2 { // the second run meets what the first left behind
				x := r.numbers(p.InputLen())
				m.Run(x, out)
				requireClose(t, newReference(r.vars, outputs, x).concat(outputs), out, fmt.Sprint(c.sizes, seed))
			}
		}
	}
}

func TestWhatIsKeptFollowsTheSteadyVariables(t *testing.T) {
	keeping := 0
	for seed := range uint64(900) {
		r := newGenerator(seed, [][]int{{1, 2, 3}, {1, 2, 7, 9}, {1, 3, 40, 1500}}[seed%9/4]...)
		outputs := r.outputs(t)
		steady := r.IntN(len(r.vars) + 1)
		p, err := CompileSteady(t.Context(), r.vars[:steady], r.vars[steady:], outputs)
		require.NoError(t, err)
		if p.steady != nil {
			keeping++
		}
		m, x, out := p.NewMachine(), r.numbers(p.InputLen()), make([]float64, p.OutputLen())
		given := g.TotalLen(r.vars[:r.IntN(len(r.vars)+1)])
		m.Follow(x[given:])
		for _, from := range []int{0, g.TotalLen(r.vars[:steady]), 0} {
			copy(x[from:], r.numbers(len(x)))
			m.Run(x[:given], out)
			requireClose(t, newReference(r.vars, outputs, x).concat(outputs), out, fmt.Sprint("seed ", seed))
		}
	}
	require.Greater(t, keeping, 100)
}

func TestRunManyAgreesWithRun(t *testing.T) {
	for seed := range uint64(400) {
		r := newGenerator(seed, 1, 2, 4, 8)
		outputs := r.outputs(t)
		p, err := Compile(t.Context(), r.vars, outputs)
		require.NoError(t, err)
		n := pick(r, 1, 5, 37, 37, 37, 1100)
		m, xs, outs := p.NewMachine(), r.numbers(n*p.InputLen()), make([]float64, n*p.OutputLen())
		m.RunMany(n, xs, outs)
		x, want, got := make([]float64, p.InputLen()), make([]float64, p.OutputLen()), make([]float64, p.OutputLen())
		for _, i := range []int{0, n / 2, n - 1} {
			copyStrided(x, xs, i, n)
			copyStrided(got, outs, i, n)
			m.Run(x, want)
			requireClose(t, want, got, fmt.Sprint("seed ", seed))
		}
	}
}

func TestEvaluateAgreesWithReference(t *testing.T) {
	for seed := range uint64(400) {
		r := newGenerator(seed, 1, 2, 9, 300)
		outputs := r.outputs(t)
		closed := g.Rewrite(outputs, func(n *g.Node) *g.Node {
			if n.Op == op.Var {
				return r.data(n.Shape)
			}
			return n
		})
		n := pick(r, closed...)
		got, err := Evaluate(context.Background(), n)
		require.NoError(t, err)
		require.Equal(t, n.Shape, g.ShapeOf(got))
		requireClose(t, newReference(nil, []*g.Node{n}, nil)[n.ID], got.Data, fmt.Sprint("seed ", seed))
	}
}
