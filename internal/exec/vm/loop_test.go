package vm

import (
	"context"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gdsh/internal/exec/native"
	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
	"gdsh/internal/sym/derive"
)

// runners returns one runner of l that interprets and one that runs machine code.
func runners(t testing.TB, l *Loop) (interpreted, compiled *Runner) {
	kernel, err := native.Compile(l.nativeLoop())
	if runtime.GOARCH != "amd64" && runtime.GOARCH != "arm64" {
		require.ErrorIs(t, err, native.ErrUnavailable)
		t.Skip(err)
	}
	require.NoError(t, err)
	interpreted, compiled = l.NewRunner(), l.NewRunner()
	interpreted.untilHot = math.MaxInt
	l.kernel = func() *native.Kernel { return kernel }
	l.work.Store(math.MaxInt64 / 2)
	compiled.warm()
	require.NotNil(t, compiled.instance)
	return interpreted, compiled
}

// randomStep returns formulas of vars in which any elementwise operation may occur.
func randomStep(r *rand.Rand, vars []*graph.Node, count int) []*graph.Node {
	var operations []op.Op
	for o := range op.Count {
		if o.IsUnary() || o.IsBinary() && o != op.Polygamma {
			operations = append(operations, o)
		}
	}
	pool := append(slices.Clone(vars), graph.Float(r.NormFloat64()), graph.Zero, graph.Int(-1), graph.Half)
	pick := func() *graph.Node { return pool[r.IntN(len(pool))] }
	for range count + r.IntN(80) {
		switch o := operations[r.IntN(len(operations))]; {
		case r.IntN(8) == 0:
			pool = append(pool, graph.Where(pick(), pick(), pick()))
		case r.IntN(2) == 0:
			pool = append(pool, graph.Sub(graph.Mul(pick(), pick()), graph.Div(pick(), vars[0])))
		case o.IsUnary():
			pool = append(pool, graph.Apply(o, pick()))
		default:
			pool = append(pool, graph.Apply(o, pick(), pick()))
		}
	}
	return pool[len(pool)-count:]
}

func TestMachineCodeGivesTheBitsOfTheInterpreter(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	special := []float64{0, math.Copysign(0, -1), 1, -1, math.Inf(1), math.Inf(-1), math.NaN(), 5e-324, 1e308}
	draw := func(n int) []float64 {
		x := make([]float64, n)
		for i := range x {
			x[i] = r.NormFloat64()
			if r.IntN(4) == 0 {
				x[i] = special[r.IntN(len(special))]
			}
		}
		return x
	}
	const states = 18
	vars := make([]*graph.Node, states+2)
	for i := range vars {
		vars[i] = graph.Var(string(rune('a'+i)), graph.Shape{})
	}
	for trial := range 200 {
		step := randomStep(r, vars, states+1)
		recurrence := Recurrence{States: vars[:states], Next: step[:states], Fixed: vars[states:]}
		if trial%2 == 0 {
			recurrence.Stop = graph.Less(graph.One, step[states])
		}
		l, err := CompileLoop(t.Context(), recurrence)
		require.NoError(t, err)
		interpreted, compiled := runners(t, l)
		for range 20 {
			start, fixed := draw(states), draw(2)
			bits := func(runner *Runner) (seen []uint64) {
				note := func(xs []float64) {
					for _, x := range xs {
						if math.IsNaN(x) {
							x = math.NaN()
						}
						seen = append(seen, math.Float64bits(x))
					}
				}
				state := slices.Clone(start)
				taken, err := runner.Run(t.Context(), state, fixed, 3, note)
				require.NoError(t, err)
				note(append(state, float64(taken)))
				return seen
			}
			require.Equal(t, bits(interpreted), bits(compiled), "trial %d from %v", trial, start)
		}
	}
}

func rosenbrockDescent(t testing.TB) *Loop {
	p := graph.Var("p", graph.Vector(graph.Fixed(2)))
	x, y := graph.Item(p, 0), graph.Item(p, 1)
	f := graph.Add(graph.Mul(graph.Int(100), graph.Square(graph.Sub(y, graph.Square(x)))),
		graph.Square(graph.Sub(graph.One, x)))
	states := []*graph.Node{p}
	gradient, err := derive.Gradient(t.Context(), f, states)
	require.NoError(t, err)
	next := graph.Sub(p, graph.Mul(graph.Float(1e-6), gradient[0]))
	l, err := CompileLoop(t.Context(), Recurrence{States: states, Next: []*graph.Node{next}})
	require.NoError(t, err)
	return l
}

func TestALoopBecomesMachineCodeOnlyOnceItIsHot(t *testing.T) {
	interpreted, _ := runners(t, rosenbrockDescent(t))
	warming := rosenbrockDescent(t).NewRunner()
	want, got := []float64{-1.2, 1}, []float64{-1.2, 1}
	for _, steps := range []int{100, 200_000} {
		assert.Nil(t, warming.instance)
		for runner, state := range map[*Runner][]float64{interpreted: want, warming: got} {
			taken, err := runner.Run(t.Context(), state, nil, steps, nil)
			require.NoError(t, err)
			assert.Equal(t, steps, taken)
		}
		assert.Equal(t, want, got)
	}
	assert.NotNil(t, warming.instance)
}

func TestAnEndlessLoopStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, compiled := runners(t, rosenbrockDescent(t))
	_, err := compiled.Run(ctx, []float64{-1.2, 1}, nil, math.MaxInt, func([]float64) { cancel() })
	assert.ErrorIs(t, err, context.Canceled)
}

func BenchmarkLoop(b *testing.B) {
	l := rosenbrockDescent(b)
	interpreted, compiled := runners(b, l)
	for name, runner := range map[string]*Runner{"interpreted": interpreted, "native": compiled} {
		b.Run(name, func(b *testing.B) {
			_, err := runner.Run(b.Context(), []float64{-1.2, 1}, nil, b.N, nil)
			require.NoError(b, err)
		})
	}
	b.Run("compile", func(b *testing.B) {
		for b.Loop() {
			l.batch++ // so that wazero has not seen this code
			require.NotNil(b, l.compileNative())
		}
	})
}
