package vm

import (
	"gdsh/internal/ir/op"
	"gdsh/internal/linalg/simd"
)

// An emitter writes the kernels of one stage. Each result gets a slot of its own at first; see [stage.pack].
type emitter struct {
	*assembler
	*stage
	slotOf map[*value]int32
	feedOf map[*value]*feed
	isLane func(*value) bool // whether a value differs from row to row
}

func (a *assembler) newEmitter(rows int, isLane func(*value) bool) *emitter {
	return &emitter{a, &stage{rows: rows}, map[*value]int32{}, map[*value]*feed{}, isLane}
}

// stage returns the pass that computes a group of the schedule.
func (a *assembler) stage(group []*value) *stage {
	e := a.newEmitter(a.height(group[0]), func(v *value) bool { return !v.isScalar() })
	work := 0
	for _, v := range group {
		work += cost(v)
		if v.kind == nested {
			e.addFeed(v)
			continue
		}
		k := e.kernel(v)
		switch to, isStraight := a.straight[v]; {
		case v.kind == visit:
			a.program.columns = len(v.args)
		case v.accumulates():
			k.dst = e.newSlot(slot{space: inTotal, offset: len(e.totals), width: v.size()})
			if !isStraight {
				to = int(a.address[v.id])
			}
			e.totals = append(e.totals, total{v.op, isStraight, to, e.partialLen, v.size()})
			e.usesCallers = e.usesCallers || isStraight
			e.partialLen += v.size()
		case isStraight:
			e.usesCallers = true
			k.dst = e.newSlot(slot{space: inResult, offset: to, width: v.cols})
		case a.isStored(v):
			k.dst = e.newSlot(slot{space: inArray, offset: int(a.address[v.id]), width: v.cols})
		default:
			k.dst = e.newSlot(slot{width: v.cols})
		}
		if v.streams() {
			e.slotOf[v] = k.dst
		}
		e.kernels = append(e.kernels, k)
	}
	e.pack(work)
	e.divide(work)
	e.layOutTraces()
	a.program.include(e.stage)
	return e.stage
}

func (e *emitter) newSlot(s slot) int32 {
	e.slots = append(e.slots, s)
	return int32(len(e.slots) - 1)
}

func newKernel(f form) kernel { return kernel{form: f, dst: none, x: none, y: none, z: none} }

// block returns the slot with the current rows of v, in a block of the given width. It fetches them if need be.
func (e *emitter) block(v *value, width int) int32 {
	if s, ok := e.slotOf[v]; ok && e.slots[s].width == width {
		return s
	}
	base, l := v.source()
	_, inStage := e.slotOf[base]
	var k kernel
	switch {
	case v.isUniform():
		k = newKernel(fillBlock)
		k.a = e.register(v)
	case e.feedOf[base] != nil:
		k = newKernel(pickBlock)
		k.x, l = e.tapped(e.feedOf[base], v)
		if v.isDense() {
			e.slotOf[v] = k.x
			return k.x
		}
		k.operands = &operands{window: window{cols: v.cols, layout: l}}
	case inStage && v.keepsRows():
		k = newKernel(pickBlock)
		k.x, k.operands = e.slotOf[base], &operands{window: window{cols: v.cols, layout: l}}
	case v.isDense() && base.kind == point && v.size() > maxBlockRows:
		e.usesCallers = true
		e.slotOf[v] = e.newSlot(slot{space: inPoint, offset: l.offset, width: width})
		return e.slotOf[v]
	case v.isDense():
		w := e.window(v)
		e.slotOf[v] = e.newSlot(slot{space: inArray, data: w.data, offset: w.offset, width: width})
		return e.slotOf[v]
	default:
		k = newKernel(loadBlock)
		k.operands = &operands{window: e.window(v)}
	}
	k.dst = e.newSlot(slot{width: width})
	e.kernels = append(e.kernels, k)
	e.slotOf[v] = k.dst
	return k.dst
}

func (e *emitter) rowsOf(v *value) int32 { return e.block(v, v.cols) }

// kernel returns the kernel that computes v, without its destination.
func (e *emitter) kernel(v *value) kernel {
	if v.kind == apply {
		return e.entrywise(v)
	}
	k := newKernel(formOf[v.kind])
	k.op = v.op
	if v.code == ofPositions {
		k.form = lookupForms[v.kind]
	}
	switch v.kind {
	case gather:
		k.operands = e.readWhole(v.args[0])
		k.places = v.places
	case product:
		k.x, k.operands = e.rowsOf(v.args[0]), e.readWhole(v.args[1])
	case join, visit:
		k.operands = new(operands)
		if v.kind == join {
			k.places = v.places
		}
		for _, arg := range v.args {
			k.pieces = append(k.pieces, e.rowsOf(arg))
		}
	case dot, cross:
		k.x, k.y, k.a = e.rowsOf(v.args[0]), e.rowsOf(v.args[1]), none
		k.symmetric = v.code == ofSymmetric
		if len(v.args) > 2 {
			k.a = e.register(v.args[2])
		}
	default:
		k.x = e.rowsOf(v.args[0])
		if v.kind == fold && v.op == op.Add {
			k.form = sumBlock
		}
	}
	return k
}

// readWhole returns the operands of a kernel that reads all of v, where the caller has it if it is a variable.
func (e *emitter) readWhole(v *value) *operands {
	if base, l := v.source(); base.kind == point {
		return &operands{window: window{rows: v.rows, cols: v.cols, layout: l}, inPoint: true}
	}
	return &operands{window: e.window(v)}
}

var formOf = [...]form{
	diagonal: diagonalBlock, across: acrossBlock, product: productBlock, gather: gatherBlock, join: joinBlocks,
	fold: foldBlock, dot: dotBlocks, down: downBlock, cross: crossBlocks, visit: visitBlocks,
}

var lookupForms = [...]form{product: rowsAtBlock, cross: addAtBlock}

func (e *emitter) entrywise(v *value) kernel {
	block := func(i int) int32 { return e.block(v.args[i], v.cols) }
	k := newKernel(unaryBlock)
	switch {
	case v.code == combine:
		return e.combination(v)
	case v.code == move:
		k.x, k.unary = block(0), copyBlock
	case v.code == sqrt:
		k.x, k.unary = block(0), simd.Sqrt
	case v.code == unary:
		k.x, k.unary = block(0), simd.Unary(v.op)
	case v.code == tanhSlope:
		k.form, k.x, k.y, k.binary = binaryBlocks, block(0), block(1), simd.TanhSlope
	case v.code == where:
		k.form, k.x, k.y, k.z = selectBlocks, block(0), block(1), block(2)
	case v.code == ternary:
		k.form, k.op, k.x, k.y, k.z = ternaryBlocks, v.op, block(0), block(1), block(2)
	case v.op == op.Polygamma && simd.Polygamma(v.args[0].number) != nil:
		k.x, k.unary = block(1), simd.Polygamma(v.args[0].number)
	case v.code == binary:
		k.form, k.x, k.y, k.binary = binaryBlocks, block(0), block(1), simd.Binary(v.op)
	case !e.isLane(v.args[0]):
		k.form, k.a, k.x = overBlock, e.register(v.args[0]), block(1)
	case !e.isLane(v.args[1]) && !v.strict:
		k.form, k.x, k.a = dividedBlock, block(0), e.register(v.args[1])
	default:
		k.form, k.x, k.y, k.binary = binaryBlocks, block(0), block(1), simd.Div
	}
	return k
}

func copyBlock(dst, x []float64) { copy(dst, x) }

// combination returns the kernel for a*(x*y) + b*z, where y and z may be the number 1.
func (e *emitter) combination(v *value) kernel {
	a, x, y, b, z := v.args[0], v.args[1], v.args[2], v.args[3], v.args[4]
	k := newKernel(affineBlock)
	k.a, k.x, k.b = e.register(a), e.rowsOf(x), e.register(b)
	if e.isLane(y) {
		k.form, k.y = scaleMulBlocks, e.rowsOf(y)
	}
	if e.isLane(z) {
		k.form, k.z = combineBlocks, e.rowsOf(z)
	}
	if e.isLane(y) && e.isLane(z) {
		k.form = scaleMulAddBlock
	}
	return k
}
