//go:build !purego

package simd

import (
	"math"

	"golang.org/x/sys/cpu"

	"gdsh/internal/ir/op"
)

//go:generate go run -C gen .

// Widths that the generator also knows.
const (
	thinCols      = 3
	narrowVectors = 8
)

// available returns the kernels that this processor can run, fastest first.
func available() []*kernels {
	var sets []*kernels
	if cpu.X86.HasAVX512F && cpu.X86.HasAVX512DQ && cpu.X86.HasAVX512VL {
		sets = append(sets, assemblyAVX512().complete("avx512"))
	}
	if cpu.X86.HasAVX2 && cpu.X86.HasFMA {
		sets = append(sets, assemblyAVX2().complete("avx2"))
	}
	return append(sets, portable())
}

// assembly is the generated functions of one instruction set. Most are kernels as they stand.
type assembly struct {
	kernels
	lanes int
	tiles []tile // the usual one first, and the widest last

	// These stop near the first argument that they have no formula for, and return how many entries they have set.
	partial          [op.Count]func(dst, x []float64) int
	partialPair      [op.Count]func(dst, x, y []float64) int
	partialTriple    [op.Count]func(dst, x, y, z []float64) int
	partialPolygamma [vectorOrders]func(dst, x []float64) int
	betaIncStep      func(x, a, b, p []float64)
	// These take 1 to thinCols columns, and only as many rows as fill whole vectors.
	thinMatVec, addThinRows func(dst, a, x []float64)
	wideMatVec              func(dst, a, x []float64)
	// These add A.T@x to dst, for rows of at most narrowVectors and for exactly four rows.
	addNarrowRows, addFourRows func(dst, a, x []float64)
	panel                      panelFunc
}

// complete builds the remaining kernels from their parts.
func (s *assembly) complete(name string) *kernels {
	s.name = name
	for o, vector := range s.partial {
		if vector != nil {
			s.unary[o] = withFallback(vector, op.Op(o).Unary(), s.lanes)
		}
	}
	for o, vector := range s.partialPair {
		if vector != nil {
			s.binary[o] = pairsWithFallback(vector, op.Op(o).Binary(), s.lanes)
		}
	}
	for o, vector := range s.partialTriple {
		if vector != nil {
			s.ternary[o] = triplesWithFallback(vector, op.Op(o).Ternary(), s.lanes)
		}
	}
	for order, vector := range s.partialPolygamma {
		s.polygamma[order] = withFallback(vector, polygammaOf(order), s.lanes)
	}
	s.binary[op.GammaIncInv], s.ternary[op.BetaIncInv] = s.gammaIncInv, s.quantiles
	s.matVec, s.matTVecAdd = s.dotRows, s.addRows
	s.tileWidth = s.tiles[0].width
	s.matMul = multiplier{&s.kernels, s.panel, s.lanes, s.tiles[0], s.tiles[len(s.tiles)-1]}.matMul
	return &s.kernels
}

// cover goes entry by entry for a stretch wherever vector stops. Only an entry that vector refuses alone goes to
// scalar, so no result depends on its neighbours.
func cover(n, lanes int, vector func(from, to int) int, scalar func(i int)) {
	for i := vector(0, n); i < n; i += vector(i, n) {
		for end := min(i+4*lanes, n); i < end; i++ {
			if vector(i, i+1) == 0 {
				scalar(i)
			}
		}
	}
}

func withFallback(vector func(dst, x []float64) int, scalar func(float64) float64, lanes int) func(dst, x []float64) {
	return func(dst, x []float64) {
		cover(len(dst), lanes, func(from, to int) int { return vector(dst[from:to], x[from:]) },
			func(i int) { dst[i] = scalar(x[i]) })
	}
}

func pairsWithFallback(
	vector func(dst, x, y []float64) int, scalar func(x, y float64) float64, lanes int,
) func(dst, x, y []float64) {
	return func(dst, x, y []float64) {
		cover(len(dst), lanes, func(from, to int) int { return vector(dst[from:to], x[from:], y[from:]) },
			func(i int) { dst[i] = scalar(x[i], y[i]) })
	}
}

func triplesWithFallback(
	vector func(dst, x, y, z []float64) int, scalar func(x, y, z float64) float64, lanes int,
) func(dst, x, y, z []float64) {
	return func(dst, x, y, z []float64) {
		cover(len(dst), lanes, func(from, to int) int { return vector(dst[from:to], x[from:], y[from:], z[from:]) },
			func(i int) { dst[i] = scalar(x[i], y[i], z[i]) })
	}
}

func (s *assembly) dotRows(dst, a, x []float64) {
	cols := len(x)
	if cols == 0 || cols > thinCols {
		s.wideMatVec(dst, a, x)
		return
	}
	s.thinMatVec(dst, a, x)
	for i := len(dst) &^ (s.lanes - 1); i < len(dst); i++ {
		total := 0.0
		for j, weight := range x {
			total = math.FMA(a[i*cols+j], weight, total) // rounds as thinMatVec does
		}
		dst[i] = total
	}
}

func (s *assembly) addRows(dst, a, x []float64) {
	cols := len(dst)
	if 0 < cols && cols <= thinCols {
		s.addThinRows(dst, a, x)
		done := len(x) &^ (s.lanes - 1)
		a, x = a[done*cols:], x[done:]
	}
	if 0 < cols && cols <= narrowVectors*s.lanes {
		s.addNarrowRows(dst, a, x)
		return
	}
	for ; len(x) >= 4; a, x = a[4*cols:], x[4:] {
		s.addFourRows(dst, a, x)
	}
	for i, weight := range x {
		s.scaleAdd(dst, weight, a[i*cols:], dst)
	}
}
