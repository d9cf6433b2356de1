package vm

import (
	"context"
	"math"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gdsh/internal/ir/array"
	g "gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
	"gdsh/internal/linalg/simd"
)

func nodes(n ...*g.Node) []*g.Node { return n }

// example returns a node of the operation o on the square matrix a and the vector v, or nil.
func example(o op.Op, a, v *g.Node) *g.Node {
	n := v.Shape.Dims[0]
	switch {
	case o == op.Polygamma:
		return g.Apply(o, g.One, v)
	case o == op.Acosh:
		return g.Apply(o, g.Add(v, g.One))
	case o == op.Where:
		return g.Where(g.Less(a, g.Half), a, v)
	case o == op.And, o == op.Or:
		return g.Apply(o, g.Less(a, g.Half), g.Less(v, g.Half))
	case o.IsUnary():
		return g.Apply(o, v)
	case o.IsTernary():
		return g.Apply(o, v, a, g.Apply(op.Sigmoid, v))
	case o.IsBinary():
		return g.Apply(o, a, v)
	case o.HasAxis():
		return g.Stack(g.Sum(g.Square(g.Reduce(o, a, g.Down))), g.Sum(g.Square(g.Reduce(o, a, g.Across))),
			g.Sum(g.Square(g.Reduce(o, a, g.All))))
	}
	return map[op.Op]*g.Node{
		op.Number: g.Half, op.Pi: g.Pi, op.Var: v, op.Data: newGenerator(1).data(v.Shape),
		op.Broadcast: g.Broadcast(v, a.Shape), op.Reshape: g.Reshape(a, vector(n.N*n.N)), op.Transpose: g.Transpose(a),
		op.Index: g.Index(v, g.Place{g.Listed([]int{1, 0, 1})}), op.Scatter: g.Flatten(v, a),
		op.Diag: g.Diag(v), op.Diagonal: g.Diagonal(a), op.MatMul: g.MatMul(a, a), op.Outer: g.Outer(v, v),
		op.Inv: g.Inv(a), op.Det: g.Det(a), op.LogDet: g.Log(g.Det(g.MatMul(a, a))), op.Solve: g.Solve(a, v),
		op.Cholesky: g.Cholesky(g.Add(a, g.Mul(g.Int(2*n.N), g.Eye(n)))), op.Cofactors: g.Cofactors(a),
		op.CumSum: g.CumSum(a), op.ArgSort: g.ArgSort(g.Apply(op.Floor, a)), op.SortBy: g.SortBy(a, g.Transpose(a)),
	}[o]
}

func TestThePointMayComeInTwoPieces(t *testing.T) {
	for _, n := range []int{3, 40, 5000} {
		a, x, y := g.Var("a", g.Shape{}), g.Var("x", g.Vector(g.Fixed(n))), g.Var("y", g.Vector(g.Fixed(n)))
		outputs := []*g.Node{g.Add(g.Mul(a, x), y), g.Dot(x, y), g.Item(y, 1)}
		p, err := Compile(t.Context(), []*g.Node{x, a, y}, outputs)
		require.NoError(t, err)
		point, want, got := make([]float64, 2*n+1), make([]float64, n+2), make([]float64, n+2)
		simd.Uniform(point, 1, 0)
		m := p.NewMachine()
		m.Run(point, want)
		for _, split := range []int{0, n, n + 1} {
			m.Follow(slices.Clone(point[split:]))
			m.Run(slices.Clone(point[:split]), got)
			assert.Equal(t, want, got, "%d entries split at %d", n, split)
		}
	}
}

func TestEveryOperation(t *testing.T) {
	for _, size := range []int{2, 7, 70} {
		a, v := g.Var("a", matrix(size, size)), g.Var("v", vector(size))
		x := newGenerator(2).numbers(size*size + size)
		for i := range x {
			x[i] = math.Abs(x[i])
		}
		for o := range op.Count {
			if o == op.Size || o.HasBody() { // sizes are known here, and package autodiff tests bodies
				continue
			}
			n := example(o, a, v)
			require.NotNil(t, n, "no example of %v", o)
			want := newReference(nodes(a, v), nodes(n), x)[n.ID]
			requireClose(t, want, run(t, nodes(a, v), nodes(n), x), o.String())
		}
	}
}

func TestCompileRefuses(t *testing.T) {
	x, long := g.Var("x", g.Shape{}), g.Var("v", vector(100_000))
	symbolic := g.Var("s", g.Vector(g.Dim{Name: "n"}))
	for want, output := range map[string]*g.Node{
		"y has no value":      g.Var("y", g.Shape{}),
		"symbolic":            g.Mul(x, g.Size(symbolic.Shape.Dims[0])),
		"10000000000 entries": g.Sum(g.Exp(g.Outer(long, long))),
		"the limit":           g.Det(g.Diag(long)),
	} {
		_, err := Compile(t.Context(), nodes(x, long), nodes(output))
		require.ErrorContains(t, err, want)
	}
}

func TestDiagIsNotBuiltInAProduct(t *testing.T) {
	const rows = 100_000
	data, w := newGenerator(3).data(matrix(rows, 3)), g.Var("w", vector(3))
	weights := g.Exp(g.MatMul(data, w))
	p, err := Compile(t.Context(), nodes(w), nodes(g.MatMul(g.MatMul(g.Transpose(data), g.Diag(weights)), data)))
	require.NoError(t, err)
	assert.Less(t, p.memoryLen, 100)
}

func TestWorkloadsReadTheirDataOnce(t *testing.T) {
	workloads := map[string]workload{"logistic": logistic(50_000), "peaks": peaks(50_000), "network": network(50_000)}
	for name, w := range workloads {
		p := w.compile(t)
		passes := 0
		for _, s := range p.steps {
			if s.stage != nil && s.stage.rows == 50_000 {
				passes++
			}
		}
		assert.Equal(t, 1, passes, name)
		assert.Less(t, p.memoryLen, 10_000, name)
	}
}

func TestConstantWorkIsHoisted(t *testing.T) {
	data, x := newGenerator(4).data(vector(100_000)), g.Var("x", g.Shape{})
	p, err := Compile(t.Context(), nodes(x), nodes(g.Mul(x, g.Sum(g.Exp(data)))))
	require.NoError(t, err)
	assert.Less(t, p.Cost(), 10)
}

func TestResultsDoNotDependOnCores(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for _, w := range []workload{logistic(100_001), peaks(100_001), network(5001)} {
		p := w.compile(t)
		require.Greater(t, p.parts, 2)
		var outs [3][]float64
		for i := range outs {
			runtime.GOMAXPROCS(i + 1)
			outs[i] = make([]float64, p.OutputLen())
			p.NewMachine().Run(w.x, outs[i])
		}
		assert.Equal(t, outs[0], outs[1])
		assert.Equal(t, outs[0], outs[2])
	}
}

func TestRunsDoNotAllocate(t *testing.T) {
	if testing.Short() {
		t.Skip("short runs include the race detector's, under which a sync.Pool drops items at random")
	}
	a := g.Var("a", matrix(3, 3))
	determinant := workload{nodes(a), g.Log(g.Det(a)), []float64{2, 0, 1, 0, 3, 0, 1, 0, 4}}
	for _, w := range []workload{twoVariables(), line(), rosenbrock(1000), peaks(50_000), network(500), determinant} {
		p := w.compile(t)
		m, out := p.NewMachine(), make([]float64, p.OutputLen())
		assert.Zero(t, testing.AllocsPerRun(20, func() {
			m.Run(w.x, out)
			m.RunMany(1, w.x, out)
		}))
	}
}

func TestLongSumsStayAccurate(t *testing.T) {
	x := g.Var("x", g.Shape{})
	zeros := g.Data(array.Vector(make([]float64, 4_000_000)), "")
	assert.InEpsilon(t, 400_000, run(t, nodes(x), nodes(g.Sum(g.Add(zeros, x))), []float64{0.1})[0], 1e-14)
}

func TestDeepAndWideGraphs(t *testing.T) {
	const n = 30_000
	v := g.Var("v", vector(n))
	deep, terms, x, want := g.Zero, make([]*g.Node, n), newGenerator(5).numbers(n), []float64{0, 0}
	for i := range n {
		deep, terms[i] = g.Apply(op.Sin, g.Add(deep, g.Item(v, i))), g.Square(g.Item(v, i))
		want[0], want[1] = math.Sin(want[0]+x[i]), want[1]+x[i]*x[i]
	}
	requireClose(t, want, run(t, nodes(v), nodes(deep, g.Add(terms...)), x), "")
}

func TestMovesKeepEveryBit(t *testing.T) {
	for _, size := range []int{2, 40} {
		v := g.Var("v", vector(size))
		x := make([]float64, size)
		for i := range x {
			x[i] = []float64{array.Missing(), math.Copysign(0, -1)}[i%2]
		}
		whole := g.Whole(g.Fixed(size))
		places := []g.Place{{whole, g.At(g.Fixed(0))}, {whole, g.At(g.Fixed(1))}}
		columns := g.Scatter(matrix(size, 2), nodes(v, v), places)
		picked := g.Index(v, g.Place{g.Listed([]int{0, 1, 0, 1, 0, 1, 0, 1})})
		moved := nodes(g.Flatten(v, v), g.Transpose(columns), picked)
		for i, got := range run(t, nodes(v), moved, x) {
			require.Equal(t, math.Float64bits(x[i%2]), math.Float64bits(got))
		}
	}
}

func TestJumpsSeeExactQuotients(t *testing.T) {
	v, s := g.Var("v", vector(8)), g.Var("s", g.Shape{})
	x := []float64{49, 49, 49, 49, 49, 49, 49, 49, 49}
	floors := nodes(g.Sum(g.Apply(op.Floor, g.Div(v, s))), g.Sum(g.Apply(op.Floor, g.Div(v, g.Int(49)))))
	assert.Equal(t, []float64{8, 8}, run(t, nodes(v, s), floors, x))

	tenths, err := Evaluate(t.Context(), g.Div(g.Data(array.Vector([]float64{0, 1, 2, 3, 4, 5, 6, 7}), ""), g.Int(10)))
	require.NoError(t, err)
	assert.Equal(t, []float64{0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7}, tenths.Data)
}

func TestDivisionBySubnormal(t *testing.T) {
	v, s := g.Var("v", vector(7)), g.Var("s", g.Shape{})
	const tiny = 0x1p-1060
	x := []float64{0, tiny, tiny, tiny, tiny, tiny, 2 * tiny, tiny}
	assert.Equal(t, []float64{0, 1, 1, 1, 1, 1, 2}, run(t, nodes(v, s), nodes(g.Div(v, s)), x))
}

func TestSingularAndExtremeMatrices(t *testing.T) {
	a := g.Var("a", matrix(2, 2))
	outputs := nodes(g.Det(a), g.Log(g.Det(a)), g.Sum(g.Inv(a)))
	nan, inf := math.NaN(), math.Inf(1)
	requireClose(t, []float64{0, -inf, nan}, run(t, nodes(a), outputs, []float64{1, 2, 2, 4}), "singular")
	requireClose(t, []float64{-1, nan, 2}, run(t, nodes(a), outputs, []float64{0, 1, 1, 0}), "negative")
	requireClose(t, []float64{nan, nan, nan}, run(t, nodes(a), outputs, []float64{1, nan, 0, 1}), "NaN")
	huge := []float64{1e200, 0, 0, 1e200}
	requireClose(t, []float64{inf, 400 * math.Ln10, 0}, run(t, nodes(a), outputs, huge), "huge")
}

func TestLogSumExpOfExtremes(t *testing.T) {
	v, inf := g.Var("v", vector(2)), math.Inf(1)
	for want, x := range map[float64][]float64{1000 + math.Ln2: {1000, 1000}, inf: {inf, 0}, -inf: {-inf, -inf}} {
		requireClose(t, []float64{want}, run(t, nodes(v), nodes(g.Reduce(op.LogSumExp, v, g.All)), x), "")
	}
}

func TestEmptyArrays(t *testing.T) {
	empty, flat := g.Var("e", vector(0)), g.Var("f", matrix(2, 0))
	outputs := nodes(g.Exp(empty), g.Sum(empty), g.Reduce(op.Prod, empty, g.All), g.MatMul(flat, empty))
	assert.Equal(t, []float64{0, 1, 0, 0}, run(t, nodes(empty, flat), outputs, nil))
}

func TestEvaluateStopsWhenCancelled(t *testing.T) {
	r := newGenerator(6)
	v := r.data(vector(16_000))
	for _, long := range nodes(g.Sum(g.Apply(op.Gamma, g.Outer(v, v))), g.Inv(r.data(matrix(2000, 2000)))) {
		ctx, cancel := context.WithTimeout(t.Context(), 5*time.Millisecond)
		_, err := Evaluate(ctx, long)
		cancel()
		require.ErrorIs(t, err, context.DeadlineExceeded)
	}
}

func TestStreamHandsOutEveryRowOnce(t *testing.T) {
	for _, rows := range []int{1, 3, 100, 100_003} {
		data, x := newGenerator(7).data(vector(rows)), g.Var("x", g.Shape{})
		wave := g.Apply(op.Sin, g.Mul(x, data))
		columns := nodes(g.Sub(wave, g.Mean(wave, g.All)), data, x, g.Exp(data))
		s, err := CompileStream(t.Context(), nodes(x), rows, columns)
		require.NoError(t, err)
		got := make([][4][]float64, s.Parts())
		require.NoError(t, s.Run(t.Context(), []float64{2}, func(b Block) {
			for j, column := range b.Columns {
				got[b.Part][j] = append(got[b.Part][j], column...)
			}
		}))
		for j, column := range columns {
			var all []float64
			for _, part := range got {
				all = append(all, part[j]...)
			}
			column = g.Broadcast(column, vector(rows))
			requireClose(t, newReference(nodes(x), nodes(column), []float64{2})[column.ID], all, "")
		}
	}
}

func TestTheResultMayOverwriteThePoint(t *testing.T) {
	const n = 5000
	v := g.Var("v", vector(n))
	outputs := nodes(g.Add(g.Square(v), g.Reversed(v)), g.Mul(v, g.Sum(v)))
	p, err := Compile(t.Context(), nodes(v), outputs)
	require.NoError(t, err)
	buffer := newGenerator(1).numbers(2 * n)
	want := run(t, nodes(v), outputs, buffer[:n])
	p.NewMachine().Run(buffer[:n], buffer)
	require.Equal(t, want, buffer)
}

func TestTheSlopeOfTanhTakesItsValue(t *testing.T) {
	u := g.Var("u", vector(1000))
	tanh := g.Apply(op.Tanh, u)
	slope := g.Sub(g.One, g.Square(tanh))
	x := make([]float64, 1000)
	for i := range x {
		x[i] = float64(i-500) / 10
	}
	for i, got := range run(t, nodes(u), nodes(g.Mul(tanh, slope)), x) {
		require.InDelta(t, math.Tanh(x[i]), got*math.Pow(math.Cosh(x[i]), 2), 1e-13, x[i])
	}
}

func TestABoundOnAllEntriesFailsAtNaN(t *testing.T) {
	u := g.Var("u", vector(1000))
	outputs := nodes(g.Reduce(op.Smallest, g.Less(g.Zero, u), g.All), g.Reduce(op.Smallest, g.LessEq(g.Zero, u), g.All))
	for entry, want := range map[float64][]float64{2: {1, 1}, 0: {0, 1}, -1: {0, 0}, math.NaN(): {0, 0}} {
		x := slices.Repeat([]float64{1}, 1000)
		x[777] = entry
		assert.Equal(t, want, run(t, nodes(u), outputs, x), entry)
	}
}

func TestQuotientsByOnePowerStayFiniteWhereItsReciprocalIsNot(t *testing.T) {
	u := g.Var("u", vector(1000))
	over := func(c float64) *g.Node { return g.Div(g.Add(g.Float(c), g.Pow(u, g.Int(3))), g.Square(u)) }
	got := run(t, nodes(u), nodes(over(1e-300), over(2e-300)), slices.Repeat([]float64{1e-155}, 1000))
	assert.InEpsilon(t, 1e10, got[0], 1e-12)
	assert.InEpsilon(t, 2e10, got[1000], 1e-12)
}
