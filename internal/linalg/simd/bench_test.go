package simd

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"gdsh/internal/ir/op"
)

func numbers(n int) []float64 {
	return draw(make([]float64, n), rand.New(rand.NewPCG(1, 2)), between(0.1, 4))
}

// compare times a kernel on each set, per unit of work and as a ratio to the portable set.
func compare(b *testing.B, name string, units int, unit string, prepare func(k *kernels) func()) {
	b.Helper()
	var portableTime float64
	for _, k := range slices.Backward(available()) {
		b.Run(name+"/"+k.name, func(b *testing.B) {
			run := prepare(k)
			for b.Loop() {
				run()
			}
			perUnit := float64(b.Elapsed()) / float64(b.N) / float64(units)
			b.ReportMetric(perUnit, "ns/"+unit)
			if k.name == portable().name {
				portableTime = perUnit
			} else if portableTime > 0 {
				b.ReportMetric(portableTime/perUnit, "x-portable")
			}
		})
	}
}

var benchLengths = []int{20, 512}

func BenchmarkElementwise(b *testing.B) {
	// The other operations are the same scalar loop on every set.
	ops := []op.Op{op.Add, op.Max, op.Less}
	for o := range op.Count {
		if _, approximate := accuracies[o]; approximate {
			ops = append(ops, o)
		}
	}
	for _, n := range benchLengths {
		dst, x, y, z := numbers(n), numbers(n), numbers(n), numbers(n)
		add := func(name string, find func(k *kernels) mapping) {
			compare(b, fmt.Sprint(name, "/", n), n, "entry", func(k *kernels) func() {
				run := find(k).run
				return func() { run(dst, x, y, z) }
			})
		}
		for i, m := range arithmetic(active) {
			add(m.name, func(k *kernels) mapping { return arithmetic(k)[i] })
		}
		for _, o := range ops {
			add(o.String(), func(k *kernels) mapping { return opMapping(k, o) })
		}
	}
}

func BenchmarkWholeSlice(b *testing.B) {
	for _, n := range benchLengths {
		x := numbers(n)
		compare(b, fmt.Sprint("sum/", n), n, "entry", func(k *kernels) func() { return func() { k.sum(x) } })
		compare(b, fmt.Sprint("dot/", n), n, "entry", func(k *kernels) func() { return func() { k.dot(x, x) } })
		compare(b, fmt.Sprint("max/", n), n, "entry", func(k *kernels) func() { return func() { k.largest(x) } })
		compare(b, fmt.Sprint("uniform/", n), n, "entry", func(k *kernels) func() { return func() { k.uniform(x, 1) } })
	}
}

// BenchmarkMatVec streams 160 MB in blocks of rows. Sum over the same data shows what the memory allows.
func BenchmarkMatVec(b *testing.B) {
	a := numbers(20_000_000)
	compare(b, "sum", len(a), "entry", func(k *kernels) func() { return func() { k.sum(a) } })
	for _, cols := range []int{2, 3, 6, 20, 1000} {
		rows := min(512, 16_000/cols)
		x, y, total := numbers(cols), numbers(rows), numbers(cols)
		stream := func(name string, use func(k *kernels, block []float64)) {
			compare(b, fmt.Sprint(name, "/", cols), len(a), "entry", func(k *kernels) func() {
				return func() {
					for rest := a; len(rest) >= rows*cols; rest = rest[rows*cols:] {
						use(k, rest[:rows*cols])
					}
				}
			})
		}
		stream("A@x", func(k *kernels, block []float64) { k.matVec(y, block, x) })
		stream("A.T@y", func(k *kernels, block []float64) { k.matTVecAdd(total, block, y) })
		stream("both", func(k *kernels, block []float64) {
			k.matVec(y, block, x)
			k.matTVecAdd(total, block, y)
		})
	}
}

func BenchmarkMatMulAdd(b *testing.B) {
	matrix := func(rows, cols int) Matrix { return ByRows(numbers(rows*cols), rows, cols) }
	for _, c := range []struct {
		name        string
		left, right Matrix
	}{
		{"256x20.T@256x20", matrix(256, 20).T(), matrix(256, 20)},
		{"256x64@64x32", matrix(256, 64), matrix(64, 32)},
		{"256x32@64x32.T", matrix(256, 32), matrix(64, 32).T()},
		{"125x128@128x128", matrix(125, 128), matrix(128, 128)},
		{"125x128.T@125x128", matrix(125, 128).T(), matrix(125, 128)},
		{"125x128@128x128.T", matrix(125, 128), matrix(128, 128).T()},
		{"1000x1000@1000x1000", matrix(1000, 1000), matrix(1000, 1000)},
		{"1000x1000.T@1000x1000", matrix(1000, 1000).T(), matrix(1000, 1000)},
	} {
		dst := matrix(c.left.Rows, c.right.Cols)
		compare(b, c.name, 2*len(dst.Data)*c.left.Cols, "flop", func(k *kernels) func() {
			return func() { k.matMul(dst, Effect{Scale: 1}, c.left, c.right) }
		})
	}
}
