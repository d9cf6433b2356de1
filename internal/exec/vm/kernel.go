package vm

import (
	"math"

	"gdsh/internal/ir/op"
	"gdsh/internal/linalg/simd"
)

// form says what a kernel does to a block. Below, x, y and z are blocks, and a and b numbers.
type form uint8

const (
	affineBlock      form = iota // a*x + b
	combineBlocks                // a*x + b*z
	scaleMulBlocks               // a*(x*y) + b
	scaleMulAddBlock             // a*(x*y) + b*z
	unaryBlock
	binaryBlocks
	ternaryBlocks
	overBlock    // a/x
	dividedBlock // x/a
	selectBlocks
	fillBlock
	sumBlock
	dotBlocks

	// Those from here on move entries between rows, so their result cannot overwrite an argument.

	foldBlock
	downBlock
	crossBlocks
	acrossBlock
	productBlock
	loadBlock
	pickBlock
	gatherBlock
	joinBlocks
	visitBlocks
)

// none stands for an absent slot.
const none = -1

// A kernel is one operation on a block.
type kernel struct {
	form         form
	op           op.Op
	dst, x, y, z int32 // slots
	a, b         int32 // addresses
	unary        func(dst, x []float64)
	binary       func(dst, x, y []float64)
	*operands
}

// operands are what the kernels on matrices need besides.
type operands struct {
	window  window
	inPoint bool    // the window lies in the point rather than in memory
	pieces  []int32 // slots
	places  []place
}

func (w *worker) runKernels(s *stage, part, first int) {
	blocks, r := w.blocks[s.firstSlot:], w.machine.memory
	fresh := first == part*s.partRows // the accumulators hold nothing yet
	for i := range s.kernels {
		switch k := &s.kernels[i]; k.form {
		case affineBlock:
			simd.Affine(blocks[k.dst], blocks[k.x], r[k.a], r[k.b])
		case combineBlocks:
			simd.Combine(blocks[k.dst], r[k.a], blocks[k.x], r[k.b], blocks[k.z])
		case scaleMulBlocks:
			simd.ScaleMul(blocks[k.dst], r[k.a], blocks[k.x], blocks[k.y], r[k.b])
		case scaleMulAddBlock:
			simd.ScaleMulAdd(blocks[k.dst], r[k.a], blocks[k.x], blocks[k.y], r[k.b], blocks[k.z])
		case unaryBlock:
			k.unary(blocks[k.dst], blocks[k.x])
		case binaryBlocks:
			k.binary(blocks[k.dst], blocks[k.x], blocks[k.y])
		case ternaryBlocks:
			for j := range blocks[k.dst] {
				blocks[k.dst][j] = k.op.Ternary()(blocks[k.x][j], blocks[k.y][j], blocks[k.z][j])
			}
		case overBlock:
			simd.ScalarOver(blocks[k.dst], r[k.a], blocks[k.x])
		case dividedBlock:
			divideBy(blocks[k.dst], blocks[k.x], r[k.a])
		case selectBlocks:
			simd.Select(blocks[k.dst], blocks[k.x], blocks[k.y], blocks[k.z])
		case fillBlock:
			simd.Fill(blocks[k.dst], r[k.a])
		case sumBlock:
			addTo(&blocks[k.dst][0], simd.Sum(blocks[k.x]), fresh)
		case dotBlocks:
			addTo(&blocks[k.dst][0], simd.Dot(blocks[k.x], blocks[k.y]), fresh)
		case foldBlock, downBlock, crossBlocks:
			accumulate(k, s, blocks, fresh)
		case visitBlocks:
			for j, piece := range k.pieces {
				w.columns[j] = blocks[piece]
			}
			w.machine.visit(Block{Part: part, First: first, Columns: w.columns})
		default:
			if k.operands != nil && k.inPoint {
				rearrange(k, s, blocks, w.machine.point, first)
			} else {
				rearrange(k, s, blocks, r, first)
			}
		}
	}
}

func addTo(sum *float64, x float64, fresh bool) {
	if !fresh {
		x += *sum
	}
	*sum = x
}

// divideBy multiplies by the reciprocal of a, unless that is out of the range of full precision.
func divideBy(dst, x []float64, a float64) {
	if size := math.Abs(a); 0x1p-1021 < size && size < 0x1p1021 {
		simd.Affine(dst, x, 1/a, math.Copysign(0, -1))
		return
	}
	for i := range dst {
		dst[i] = x[i] / a
	}
}

// accumulate runs the kernels that take a block into an accumulator.
func accumulate(k *kernel, s *stage, blocks [][]float64, fresh bool) {
	dst, x, cols := blocks[k.dst], blocks[k.x], s.slots[k.x].width
	switch k.form {
	case foldBlock:
		result := foldEntries(k.op, x)
		if !fresh {
			result = k.op.Binary()(dst[0], result)
		}
		dst[0] = result
	case downBlock:
		if fresh {
			x = x[copy(dst, x):]
		}
		foldDown(k.op, dst, x)
	case crossBlocks:
		if fresh {
			clear(dst)
		}
		y := denseWindow(blocks[k.y], s.slots[k.y].width)
		switch {
		case y.cols == 1:
			simd.MatTVecAdd(dst, x, cols, y.data)
		case cols == 1:
			simd.MatTVecAdd(dst, y.data, y.cols, x)
		default:
			simd.MatMulAdd(denseWindow(dst, y.cols).matrix(), denseWindow(x, cols).transposed().matrix(), y.matrix())
		}
	}
}

// rearrange runs the kernels that give each row of a block from several entries.
func rearrange(k *kernel, s *stage, blocks [][]float64, memory []float64, first int) {
	dst := blocks[k.dst]
	switch k.form {
	case acrossBlock:
		foldAcross(k.op, dst, blocks[k.x], s.slots[k.x].width)
	case productBlock:
		x, y := blocks[k.x], k.window.in(memory)
		if y.cols == 1 {
			simd.MatVec(dst, x, y.rows, y.entries())
			return
		}
		clear(dst)
		simd.MatMulAdd(denseWindow(dst, y.cols).matrix(), denseWindow(x, y.rows).matrix(), y.matrix())
	case loadBlock:
		k.window.in(memory).copyRows(dst, first)
	case pickBlock:
		k.window.in(blocks[k.x]).copyRows(dst, 0)
	case gatherBlock:
		k.window.in(memory).gatherRows(dst, &k.places[0], first)
	case joinBlocks:
		clear(dst)
		all := denseWindow(dst, s.slots[k.dst].width)
		for j, piece := range k.pieces {
			all.addPiece(denseWindow(blocks[piece], s.slots[piece].width), &k.places[j])
		}
	}
}
