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
	addAtBlock
	diagonalBlock
	acrossBlock
	productBlock
	rowsAtBlock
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
	symmetric    bool  // of a product, whose lower half is filled in after the last block of a part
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
			simd.Ternary(k.op, blocks[k.dst], blocks[k.x], blocks[k.y], blocks[k.z])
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
		case foldBlock, downBlock, addAtBlock:
			accumulate(k, blocks, fresh)
		case crossBlocks:
			scale := 1.0
			if k.a != none {
				scale = r[k.a]
			}
			x, y := denseWindow(blocks[k.x], s.slots[k.x].width), denseWindow(blocks[k.y], s.slots[k.y].width)
			if fresh && s.parts > 1 { // another core has read it since, and one sweep wins it back sooner than tiles do
				clear(blocks[k.dst])
			}
			addCross(blocks[k.dst], simd.Effect{Scale: scale, Overwrite: fresh, Upper: k.symmetric}, x, y)
			if k.symmetric && first+x.rows == min((part+1)*s.partRows, s.rows) {
				simd.Mirror(simd.ByRows(blocks[k.dst], x.cols, x.cols))
			}
		case visitBlocks:
			for j, piece := range k.pieces {
				w.columns[j] = blocks[piece]
			}
			w.machine.visit(Block{Part: part, First: first, Columns: w.columns})
		default:
			w.machine.rearrange(k, s, blocks, first)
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
func accumulate(k *kernel, blocks [][]float64, fresh bool) {
	dst, x := blocks[k.dst], blocks[k.x]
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
	case addAtBlock:
		if fresh {
			clear(dst)
		}
		addToRowsAt(dst, blocks[k.y], x)
	}
}

// addCross adds x.T@y to dst, or sets dst to it. Only a product of two matrices has a scale.
func addCross(dst []float64, effect simd.Effect, x, y window) {
	if x.cols > 1 && y.cols > 1 {
		simd.MatMul(denseWindow(dst, y.cols).matrix(), effect, x.transposed().matrix(), y.matrix())
		return
	}
	if effect.Overwrite {
		clear(dst)
	}
	if y.cols > 1 {
		x, y = y, x
	}
	simd.MatTVecAdd(dst, x.data, x.cols, y.data)
}

// windowOf returns the array that k reads whole.
func (m *Machine) windowOf(k *kernel) window {
	w := k.window
	if k.inPoint {
		w.data, w.offset = m.inPoint(w.offset)
	}
	return w.in(m.memory)
}

// rearrange runs the kernels that give each row of a block from several entries.
func (m *Machine) rearrange(k *kernel, s *stage, blocks [][]float64, first int) {
	dst := blocks[k.dst]
	switch k.form {
	case diagonalBlock:
		clear(dst)
		for i, x := range blocks[k.x] {
			dst[i*s.slots[k.dst].width+first+i] = x
		}
	case acrossBlock:
		foldAcross(k.op, dst, blocks[k.x], s.slots[k.x].width)
	case productBlock:
		x, y := blocks[k.x], m.windowOf(k)
		if y.cols == 1 {
			simd.MatVec(dst, x, y.rows, y.entries())
			return
		}
		sets := simd.Effect{Scale: 1, Overwrite: true}
		simd.MatMul(denseWindow(dst, y.cols).matrix(), sets, denseWindow(x, y.rows).matrix(), y.matrix())
	case rowsAtBlock:
		copyRowsAt(dst, m.windowOf(k).entries(), blocks[k.x])
	case loadBlock:
		m.windowOf(k).copyRows(dst, first)
	case pickBlock:
		k.window.in(blocks[k.x]).copyRows(dst, 0)
	case gatherBlock:
		m.windowOf(k).gatherRows(dst, &k.places[0], first)
	case joinBlocks:
		clear(dst)
		all := denseWindow(dst, s.slots[k.dst].width)
		for j, piece := range k.pieces {
			all.addPiece(denseWindow(blocks[piece], s.slots[piece].width), &k.places[j])
		}
	}
}
