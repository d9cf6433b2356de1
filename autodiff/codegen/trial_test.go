package codegen

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"gdsh/internal/exec/vm"
	g "gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
	"gdsh/internal/sym/derive"
	"gdsh/internal/testkit/formulatest"
)

// trial is a function to export, and the points at which to compare the export with the vm.
type trial struct {
	name   string
	f      *g.Function
	sizes  g.Binding
	points []point
}

// point holds the entries of each unknown, by name.
type point map[string][]float64

func (p point) entries(n *g.Node) []float64 {
	if n.Op == op.Data {
		return n.Array.Data
	}
	return p[n.Name]
}

// newTrial draws points with entries of up to each of scales in size. A negative scale gives both signs.
func newTrial(name string, f *g.Function, scales ...float64) trial {
	c := trial{name: name, f: f, sizes: g.Binding{Sizes: map[string]g.Dim{"n": g.Fixed(4), "m": g.Fixed(3)}}}
	random := rand.New(rand.NewPCG(1, uint64(len(name))))
	for _, scale := range scales {
		at := point{}
		for _, v := range g.Vars(slices.Concat(f.Params(), f.Roots())...) {
			for range c.sizes.Shape(v.Shape).Len() {
				at[v.Name] = append(at[v.Name], math.Abs(scale)*random.Float64()+min(scale, 0)*random.Float64())
			}
		}
		c.points = append(c.points, at)
	}
	return c
}

func (c trial) hasHessian() bool {
	params := c.f.Params()
	symbolic := slices.ContainsFunc(params, func(p *g.Node) bool { return !p.Shape.Known() })
	oneVector := len(params) == 1 && params[0].Shape.Rank == 1
	return c.f.Body().Shape.IsScalar() && len(params) > 0 && (!symbolic || oneVector)
}

// expected returns what the vm gives for all routines at all points, with the sizes put in first.
func (c trial) expected(t *testing.T) []float64 {
	f := c.f.Bind(c.sizes)
	outputs := []*g.Node{f.Body()}
	if f.Body().Shape.IsScalar() && len(f.Params()) > 0 {
		gradient, err := derive.Gradient(t.Context(), f.Body(), f.Params())
		require.NoError(t, err)
		outputs = append(append(outputs, f.Body()), gradient...)
	}
	if c.hasHessian() {
		hessian, err := derive.Hessian(t.Context(), f.Body(), f.Params())
		require.NoError(t, err)
		outputs = append(outputs, hessian)
	}
	defined := g.One
	for _, guard := range f.Guards() {
		defined = g.And(defined, g.Reduce(op.Smallest, guard.Holds(), g.All))
	}
	vars := g.Vars(slices.Concat(f.Params(), f.Roots())...)
	program, err := vm.Compile(t.Context(), vars, append(outputs, defined))
	require.NoError(t, err)

	var all []float64
	for _, at := range c.points {
		var x []float64
		for _, v := range vars {
			x = append(x, at[v.Name]...)
		}
		out := make([]float64, program.OutputLen())
		program.NewMachine().Run(x, out)
		if out[len(out)-1] == 0 {
			out = slices.Repeat([]float64{math.NaN()}, len(out))
		}
		all = append(all, out[:len(out)-1]...)
	}
	return all
}

func agree(got, want float64) bool {
	return got == want || math.IsNaN(got) && math.IsNaN(want) || math.Abs(got-want) < 1e-9*max(1, math.Abs(want))
}

func compare(t *testing.T, run runner, trials []trial) {
	fields := strings.Fields(strings.ReplaceAll(run(t, trials), "-nan", "nan"))
	for _, c := range trials {
		expected := c.expected(t)
		require.GreaterOrEqual(t, len(fields), len(expected), c.name)
		for i, want := range expected {
			got, err := strconv.ParseFloat(fields[i], 64)
			require.NoError(t, err, c.name)
			if !agree(got, want) {
				t.Errorf("%s: number %d of %d is %v, want %v", c.name, i, len(expected), got, want)
				break
			}
		}
		fields = fields[len(expected):]
	}
	require.Empty(t, fields)
}

func randomTrials() []trial {
	var trials []trial
	for seed := range uint64(12) {
		draw := formulatest.New(seed, 3)
		draw.Functions = slices.DeleteFunc(draw.Functions, func(o op.Op) bool {
			return cSyntax.checkOperations([]*g.Node{{Op: o}}) != nil
		})
		formula := draw.Formula(4)
		trials = append(trials, newTrial(fmt.Sprint(formula), draw.Function(formula), 1, 1, -2))
	}
	return trials
}
