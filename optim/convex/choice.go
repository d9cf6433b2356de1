package convex

// A function with symbolic sizes or unknowns beside its parameters is a family, and one member refutes it. Members
// are tried in this order: small whole numbers, other scales, the edges of the assumptions and the zeros of the parts
// that only those unknowns enter, and random values moved into the assumptions.

import (
	"context"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/number"
	"gdsh/internal/ir/op"
	"gdsh/internal/solve/problem"
	"gdsh/internal/sym/format"
	"gdsh/internal/verify/probe"
)

const (
	mostChoices = 48
	wholeTries  = 4
	randomTries = 24
	usualSize   = 3
)

// A choice is one member of the family, with the text that lists its sizes and values.
type choice struct {
	f    *graph.Function
	text string
}

// A family is a function with numbers for its sizes, which waits for values of its further unknowns.
type family struct {
	sized  *graph.Function
	sizes  []string
	free   *graph.Function // has the further unknowns for parameters, and the guards on them alone
	random *rand.Rand
}

func newFamily(f *graph.Function, seed uint64) *family {
	m := &family{sized: f, random: rand.New(rand.NewPCG(seed, 0))}
	binding := graph.Binding{Sizes: map[string]graph.Dim{}}
	least := graph.LeastSizes(slices.Concat(f.Roots(), f.Params())...)
	for _, name := range slices.Sorted(maps.Keys(least)) {
		binding.Sizes[name] = graph.Fixed(max(least[name], usualSize))
		m.sizes = append(m.sizes, name+" = "+binding.Sizes[name].String())
	}
	if len(m.sizes) > 0 {
		m.sized = f.Bind(binding)
	}
	guards := slices.DeleteFunc(slices.Clone(m.sized.Guards()), func(guard graph.Guard) bool {
		return !m.isFree(guard.Holds())
	})
	m.free = graph.NewFunction(m.sized.Free(), graph.Zero, guards)
	return m
}

// isFree reports whether n has further unknowns and no parameter.
func (m *family) isFree(n *graph.Node) bool {
	return n.HasVar() && !slices.ContainsFunc(graph.Vars(n), func(v *graph.Node) bool {
		return m.sized.Param(v.Name) != nil
	})
}

// member returns the function with the entries of x for its further unknowns.
func (m *family) member(x []float64) choice {
	binding, texts := graph.Binding{Values: map[string]*graph.Node{}}, slices.Clone(m.sizes)
	for _, v := range m.free.Params() {
		entries := make([]*graph.Node, v.Shape.Len())
		for i := range entries {
			entries[i], x = graph.Num(number.Decimal(x[0])), x[1:]
		}
		binding.Values[v.Name] = graph.Assemble(v.Shape, entries)
		texts = append(texts, format.Text(v)+" = "+format.Brief(binding.Values[v.Name]))
	}
	if len(binding.Values) == 0 {
		return choice{m.sized, strings.Join(texts, ", ")}
	}
	return choice{m.sized.Bind(binding), strings.Join(texts, ", ")}
}

// choices returns distinct members that meet the assumptions, the simplest first.
func (m *family) choices(ctx context.Context) (all []choice) {
	if len(m.free.Params()) == 0 {
		return []choice{m.member(nil)}
	}
	allowed := problem.New(ctx, overAllMatrices(m.free))
	var tried [][]float64
	for _, x := range m.candidates(ctx) {
		m.free.Symmetrise(x)
		isNew := !slices.ContainsFunc(tried, func(y []float64) bool { return slices.Equal(x, y) })
		if isNew && !slices.ContainsFunc(x, number.NotFinite) && allowed.Value(x) == 0 {
			tried, all = append(tried, x), append(all, m.member(x))
		}
		if len(all) == mostChoices || ctx.Err() != nil {
			break
		}
	}
	return all
}

func (m *family) candidates(ctx context.Context) (points [][]float64) {
	for try := range wholeTries {
		points = append(points, m.wholeNumbers(try))
	}
	for _, scale := range []float64{0.5, 10, 0.1, 1e3, 1e-3, 1e6, 0} {
		points = append(points, m.scaled(scale), m.scaled(-scale))
	}
	return slices.Concat(points, m.nearZeros(ctx, points[0]), m.atRandom(ctx))
}

// wholeNumbers returns small whole numbers: positive ones at the first try, negative at the second.
func (m *family) wholeNumbers(try int) (x []float64) {
	for _, v := range m.free.Params() {
		_, cols := v.Shape.Extent()
		for i := range v.Shape.Len() {
			k := 1 + m.random.IntN(3)
			if try == 1 || try > 1 && m.random.IntN(2) == 0 {
				k = -k
			}
			switch row, col := i/cols, i%cols; {
			case v.Structure != graph.General && col < row:
				k = int(x[len(x)-i+col*cols+row])
			case v.Structure == graph.PositiveDefinite && col == row:
				k = 3 * cols
			}
			x = append(x, float64(k))
		}
	}
	return x
}

// scaled returns whole numbers for the arrays, and one value for all unknowns that are numbers.
func (m *family) scaled(value float64) []float64 {
	x, first := m.wholeNumbers(wholeTries), 0
	for _, v := range m.free.Params() {
		if v.Shape.IsScalar() {
			x[first] = value
		}
		first += v.Shape.Len()
	}
	return x
}

func (m *family) objective(ctx context.Context, n *graph.Node) *problem.Objective {
	return problem.New(ctx, graph.NewFunction(m.free.Params(), n, nil))
}

func (m *family) nearZeros(ctx context.Context, start []float64) (points [][]float64) {
	const nearest = 7 // the zero and three distances on each side
	for _, t := range triggers(m.sized) {
		if !m.isFree(t.node) {
			continue
		}
		x := slices.Clone(start)
		goOn := func() bool { return ctx.Err() == nil }
		if normal := probe.Zero(problem.Everywhere(len(x)), x, goOn, m.objective(ctx, t.node)); normal != nil {
			points = append(points, probe.Beside(x, normal)[:nearest]...)
		}
	}
	return points
}

func (m *family) atRandom(ctx context.Context) (points [][]float64) {
	box := problem.Everywhere(m.free.Len())
	var walls []*problem.Objective
	for _, guard := range m.free.Guards() {
		walls = append(walls, m.objective(ctx, graph.Reduce(op.Smallest, guard.Arg, graph.All)))
	}
	for range randomTries {
		var x []float64
		for _, v := range m.free.Params() {
			style := probe.AnyStyle(m.random, 1.5)
			style.Digits = 2
			for range v.Shape.Len() {
				x = append(x, style.Draw(m.random, box.Lo[0], box.Hi[0]))
			}
		}
		for range 1 + len(x) {
			for _, wall := range walls {
				probe.Cross(box, x, wall, m.random)
			}
		}
		points = append(points, x)
	}
	return points
}
