package simd

import (
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gdsh/internal/ir/op"
)

// mapping is an elementwise kernel, which ignores the inputs that it does not take.
type mapping struct {
	name string
	run  func(dst, x, y, z []float64)
	// exact lists the right results. It is nil for the kernels that approximate.
	exact func(x, y, z float64) []float64
}

func arithmetic(k *kernels) []mapping {
	const a, b = 1.7, -0.3
	type s = []float64
	return []mapping{
		{"sub", func(d, x, y, _ s) { k.sub(d, x, y) }, func(x, y, _ float64) s { return s{x - y} }},
		{"div", func(d, x, y, _ s) { k.div(d, x, y) }, func(x, y, _ float64) s { return s{x / y} }},
		{"sqrt", func(d, x, _, _ s) { k.sqrt(d, x) }, func(x, _, _ float64) s { return s{math.Sqrt(x)} }},
		{"fill", func(d, _, _, _ s) { k.fill(d, a) }, func(_, _, _ float64) s { return s{a} }},
		{"scalarOver", func(d, x, _, _ s) { k.scalarOver(d, a, x) }, func(x, _, _ float64) s { return s{a / x} }},
		{"overScalar", func(d, x, _, _ s) { k.overScalar(d, x, a) }, func(x, _, _ float64) s { return s{x / a} }},
		{"affine", func(d, x, _, _ s) { k.affine(d, x, a, b) },
			func(x, _, _ float64) s { return s{float64(a*x) + b} }},
		{"combine", func(d, x, _, z s) { k.combine(d, a, x, b, z) },
			func(x, _, z float64) s { return s{float64(a*x) + float64(b*z)} }},
		{"scaleMul", func(d, x, y, _ s) { k.scaleMul(d, a, x, y, b) },
			func(x, y, _ float64) s { return s{float64(a*(x*y)) + b} }},
		{"scaleMulAdd", func(d, x, y, z s) { k.scaleMulAdd(d, a, x, y, b, z) },
			func(x, y, z float64) s { return s{float64(a*(x*y)) + float64(b*z)} }},
		{"scaleAdd", func(d, x, y, _ s) { k.scaleAdd(d, a, x, y) },
			func(x, y, _ float64) s { return s{float64(a*x) + y, math.FMA(a, x, y)} }},
		{"mulAdd", k.mulAdd, func(x, y, z float64) s { return s{float64(x*y) + z, math.FMA(x, y, z)} }},
		{"select", k.choose, func(c, x, y float64) s { return map[bool]s{true: {x}, false: {y}}[c != 0] }},
	}
}

func mappings(k *kernels) []mapping {
	list := arithmetic(k)
	for o := range op.Count {
		if o.IsElementwise() && o != op.Polygamma && o.ByShapes() == nil {
			list = append(list, opMapping(k, o))
		}
	}
	return list
}

func opMapping(k *kernels, o op.Op) mapping {
	m := mapping{name: o.String()}
	switch unary, binary := k.unaryKernel(o), k.binaryKernel(o); {
	case o.IsUnary():
		m.run = func(dst, x, _, _ []float64) { unary(dst, x) }
		m.exact = func(x, _, _ float64) []float64 { return []float64{o.Unary()(x)} }
	case o.IsBinary():
		m.run = func(dst, x, y, _ []float64) { binary(dst, x, y) }
		m.exact = func(x, y, _ float64) []float64 { return []float64{o.Binary()(x, y)} }
	default:
		m.run = func(dst, x, y, z []float64) { k.applyTernary(o, dst, x, y, z) }
	}
	_, approximate := accuracies[o]
	approximate = approximate || o == op.FaddeevaRe || o == op.FaddeevaIm || o == op.Probit
	if approximate && k.name != portable().name || slices.Contains(iterative, o) {
		m.exact = nil
	}
	return m
}

func (m mapping) at(x, y, z float64) float64 {
	dst := []float64{0}
	m.run(dst, []float64{x}, []float64{y}, []float64{z})
	return dst[0]
}

func TestEveryOperationHasAKernel(t *testing.T) {
	for o := range op.Count {
		assert.Equal(t, o.IsUnary(), Unary(o) != nil, o)
		assert.Equal(t, o.IsBinary(), Binary(o) != nil, o)
	}
	forEachSet(t, func(t *testing.T, k *kernels, _ *rand.Rand) {
		for field, value := range reflect.ValueOf(*k).Fields() {
			assert.False(t, value.IsZero() && field.Name != "ternary", field.Name)
		}
	})
}

func TestExactKernelsMatchScalarArithmetic(t *testing.T) {
	forEachSet(t, func(t *testing.T, k *kernels, r *rand.Rand) {
		values := append(draw(make([]float64, 20), r, mixed), specials...)
		for _, m := range slices.DeleteFunc(mappings(k), func(m mapping) bool { return m.exact == nil }) {
			for _, x := range values {
				for _, y := range values {
					z := mixed(r)
					got, want := m.at(x, y, z), m.exact(x, y, z)
					if !slices.ContainsFunc(want, func(w float64) bool { return same(w, got) }) {
						require.Failf(t, "wrong result", "%s(%v, %v, %v) = %v, not %v", m.name, x, y, z, got, want)
					}
				}
			}
		}
	})
}

// Comparing whole arenas catches stray writes, and their fences catch stray reads.
func TestResultsDependOnNeitherPositionNorAliasing(t *testing.T) {
	forEachSet(t, func(t *testing.T, k *kernels, r *rand.Rand) {
		arenas := newArenas(t, 4, maxLength)
		for _, m := range mappings(k) {
			for n := range maxLength + 1 {
				for target := range arenas {
					atEnd := r.IntN(2) == 0
					var args [4][]float64
					for i, a := range arenas {
						args[i] = draw(a.place(n, atEnd), r, mixed)
					}
					want := slices.Clone(arenas[target])
					for i := range n {
						want.place(n, atEnd)[i] = m.at(args[1][i], args[2][i], args[3][i])
					}
					m.run(args[target], args[1], args[2], args[3])
					requireSame(t, want, arenas[target], m.name, n, target)
				}
			}
		}
	})
}

func TestUniformIsOneStreamOnEverySet(t *testing.T) {
	want := make([]float64, 2*maxLength)
	uniform(want, splitMixState(7, 0))
	forEachSet(t, func(t *testing.T, k *kernels, r *rand.Rand) {
		memory := newArena(t, maxLength)
		for n := range maxLength + 1 {
			start, got := r.IntN(maxLength), memory.place(n, true)
			k.uniform(got, splitMixState(7, uint64(start)))
			requireSame(t, want[start:start+n], got)
		}
	})
}

func TestUniformIsSplitMix64(t *testing.T) {
	got := make([]float64, 2)
	Uniform(got, 0, 0)
	assert.Equal(t, []float64{(0xe220a8397b1dcdaf >> 12) * 0x1p-52, (0x6e789e6aa1b965f4 >> 12) * 0x1p-52}, got)
}

func TestUniformSeedsAreIndependent(t *testing.T) {
	const n = 100_000
	x, y := make([]float64, n), make([]float64, n)
	Uniform(x, 1, 0)
	Uniform(y, 2, 0)
	assert.InDelta(t, 1.0/2, Sum(x)/n, 0.005)
	assert.InDelta(t, 1.0/3, Dot(x, x)/n, 0.005)
	assert.InDelta(t, 1.0/4, Dot(x, y)/n, 0.005)
	assert.InDelta(t, 1.0/4, Dot(x[1:], x[:n-1])/n, 0.005)
	assert.GreaterOrEqual(t, Min(x), 0.0)
	assert.Less(t, Max(x), 1.0)
}

func TestReductions(t *testing.T) {
	forEachSet(t, func(t *testing.T, k *kernels, r *rand.Rand) {
		arenas := newArenas(t, 2, maxLength)
		for n := range maxLength + 1 {
			x, y := draw(arenas[0].place(n, true), r, whole), draw(arenas[1].place(n, n%2 == 0), r, whole)
			var total, product float64
			for i := range x {
				total, product = total+x[i], product+x[i]*y[i]
			}
			requireSame(t, []float64{total, product}, []float64{k.sum(x), k.dot(x, y)}, n)
		}
	})
}

func TestExtremesSeeEveryPosition(t *testing.T) {
	forEachSet(t, func(t *testing.T, k *kernels, _ *rand.Rand) {
		requireSame(t, []float64{math.Inf(1), math.Inf(-1)}, []float64{k.smallest(nil), k.largest(nil)})
		memory := newArena(t, maxLength)
		for _, pair := range [][2]float64{{1, 2}, {-1, -2}, {1, math.NaN()}, {0, math.Copysign(0, -1)}} {
			for n := range maxLength + 1 {
				for i := range n {
					x := memory.place(n, true)
					fill(x, pair[0])
					x[i] = pair[1]
					requireSame(t, []float64{slices.Min(x), slices.Max(x)}, []float64{k.smallest(x), k.largest(x)}, x)
					requireSame(t, []float64{max(-slices.Min(x), slices.Max(x), 0)}, []float64{k.maxAbs(x)}, x)
				}
			}
		}
	})
}
