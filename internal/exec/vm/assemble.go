package vm

import (
	"fmt"
	"math"
	"slices"

	"gdsh/internal/base/memory"
	"gdsh/internal/ir/array"
)

// maxMemory is the most numbers a machine may hold.
const maxMemory = 4 * array.MaxLen

// An assembler gives scheduled values their places in memory, and writes the steps that compute them.
// Memory holds the point, the constants, any kept values, and then results, whose places are reused once they are dead.
type assembler struct {
	*schedule
	program *Program
	address []int32 // by id
	lastUse []int32 // by id: the last group that reads a value
	memory  arena
	tape    []instruction // not yet part of a step

	straight map[*value]int // the outputs that their stage writes to the caller's result, and where
}

// assemble returns the program that computes roots.
func (b *builder) assemble(inputLen int, roots []*value) (*Program, error) {
	roots = flatten(roots)
	b.fuse(roots, func(v *value) bool { return !v.isScalar() })
	values := b.reachable(roots)
	p := &Program{inputLen: inputLen, metSingular: b.metSingular, steady: b.steady}
	a := assembler{program: p, address: make([]int32, b.count+1), lastUse: make([]int32, b.count+1)}
	for _, v := range values {
		if err := checkSize(v.rows, v.cols); err != nil {
			return nil, err
		}
		p.cost += cost(v)
		if v.kind == constant {
			a.address[v.id] = int32(inputLen + len(p.constants))
			p.constants = append(p.constants, v.number)
		}
	}
	a.memory.size = inputLen + len(p.constants)
	if b.steady != nil {
		b.steady.address = a.memory.take(b.steady.outputLen)
		at := b.steady.address
		for _, v := range b.kept {
			a.address[v.id], at = int32(at), at+v.size()
		}
	}
	a.schedule = newSchedule(values, roots, b.count)
	a.writeSteps(roots)
	p.memoryLen = a.memory.size
	if p.memoryLen > maxMemory {
		return nil, fmt.Errorf("this needs %d numbers in memory at once, and the limit is %d", p.memoryLen, maxMemory)
	}
	a.writeOutputs(roots)
	p.copied = joined(p.copied)
	return p, memory.Reserve(p.memoryLen)
}

// flatten replaces lists by their entries, which can then go straight to the output.
func flatten(roots []*value) []*value {
	flat := make([]*value, 0, len(roots))
	for _, root := range roots {
		if root.kind == list {
			flat = append(flat, root.args...)
		} else if root.size() > 0 {
			flat = append(flat, root)
		}
	}
	return flat
}

func (a *assembler) writeSteps(roots []*value) {
	const never = math.MaxInt32
	a.tape = make([]instruction, 0, a.instructions())
	groupOf := make([]int32, len(a.lastUse))
	for i, group := range a.groups {
		for _, v := range group {
			a.noteUses(v.args, int32(i))
			groupOf[v.id] = int32(i)
		}
	}
	a.findStraight(roots, groupOf)
	a.noteUses(roots, never)
	for i, group := range a.groups {
		for _, v := range group {
			if _, isStraight := a.straight[v]; a.isStored(v) && !isStraight {
				a.address[v.id] = int32(a.memory.take(v.size()))
			}
		}
		a.write(group)
		for _, v := range group {
			for _, arg := range v.args {
				if base, _ := arg.source(); a.lastUse[base.id] == int32(i) && base.kind >= apply && a.isStored(base) {
					a.memory.release(int(a.address[base.id]), base.size())
					a.lastUse[base.id] = never
				}
			}
		}
	}
	if len(a.tape) > 0 {
		a.endStep(step{})
	}
}

// findStraight finds the long outputs that nothing reads outside their own stage, so that they need no copy.
func (a *assembler) findStraight(roots []*value, groupOf []int32) {
	uses, offset := map[*value]int{}, 0
	for _, root := range roots {
		if base, _ := root.source(); a.height(base) > 0 {
			uses[base]++
		}
	}
	a.straight = map[*value]int{}
	for _, root := range roots {
		base, _ := root.source()
		isWhole := root.isDense() && root.size() == base.size()
		isReadLater := a.lastUse[base.id] > groupOf[base.id]
		if uses[base] == 1 && isWhole && !isReadLater && base.size() > maxBlockRows {
			a.straight[base], a.program.writesStraight = offset, true
		}
		offset += root.size()
	}
}

// instructions returns the length of all tapes together.
func (a *assembler) instructions() int {
	count := 0
	for _, v := range a.order {
		if v.kind == list {
			count += len(v.args)
		} else if v.kind == apply && v.isScalar() {
			count++
		}
	}
	return count
}

func (a *assembler) noteUses(values []*value, group int32) {
	for _, v := range values {
		base, _ := v.source()
		a.lastUse[base.id] = group
	}
}

func (a *assembler) write(group []*value) {
	switch v := group[0]; {
	case a.height(v) > 0:
		a.endStep(step{stage: a.stage(group)})
	case v.kind == apply:
		var args [3]int32
		for i, arg := range v.args {
			args[i] = a.register(arg)
		}
		a.tape = append(a.tape, instruction{v.code, v.op, a.address[v.id], args[0], args[1], args[2], signOf[v.code]})
	case v.kind == list:
		for i, arg := range v.args {
			a.tape = append(a.tape, instruction{code: move, dst: a.address[v.id] + int32(i), a: a.register(arg)})
		}
	default:
		a.endStep(step{whole: a.whole(v)})
	}
}

func (a *assembler) endStep(s step) {
	s.tape, a.tape = a.tape, a.tape[len(a.tape):]
	a.program.steps = append(a.program.steps, s)
}

func (a *assembler) whole(v *value) *whole {
	w := &whole{kind: v.kind, op: v.op, code: v.code, varying: v.varying, dst: a.window(v)}
	for _, arg := range v.args {
		w.args = append(w.args, a.window(arg))
	}
	if v.kind == nested {
		w.routine = v.routine
	}
	if v.kind == columnwise && v.contents != nil {
		w.wanted = v.wanted
	}
	if v.kind == scatter {
		w.places = v.places
	}
	return w
}

func (a *assembler) writeOutputs(roots []*value) {
	p := a.program
	for _, root := range roots {
		base, _ := root.source()
		switch _, isStraight := a.straight[base]; {
		case root.isScalar():
			p.numbersOut = append(p.numbersOut, numberOut{p.outputLen, a.register(root)})
		case !isStraight:
			p.arraysOut = append(p.arraysOut, arrayOut{p.outputLen, a.window(root)})
		}
		p.outputLen += root.size()
	}
}

// register returns the address of a number.
func (a *assembler) register(v *value) int32 {
	base, l := v.source()
	a.noteReading(v)
	return a.address[base.id] + int32(l.offset)
}

// window returns where the entries of v, which is stored or known, are found.
func (a *assembler) window(v *value) window {
	base, l := v.source()
	a.noteReading(v)
	w := window{rows: v.rows, cols: v.cols, layout: l}
	if base.kind == data {
		w.data = base.data
	} else {
		w.offset += int(a.address[base.id])
	}
	return w
}

// noteReading has v copied into memory if it is part of the point.
func (a *assembler) noteReading(v *value) {
	if base, l := v.source(); base.kind == point && v.size() > 0 {
		down, across := (v.rows-1)*l.rowStride, (v.cols-1)*l.colStride
		from := l.offset + min(down, 0) + min(across, 0)
		a.program.copied = append(a.program.copied, stretch{from, l.offset + max(down, 0) + max(across, 0) + 1})
	}
}

// joined returns stretches that cover the given ones, with no short gap between any two.
func joined(stretches []stretch) (long []stretch) {
	slices.SortFunc(stretches, func(a, b stretch) int { return a.from - b.from })
	for _, s := range stretches {
		if last := len(long) - 1; last >= 0 && s.from <= long[last].to+maxBlockRows {
			long[last].to = max(long[last].to, s.to)
		} else {
			long = append(long, s)
		}
	}
	return long
}

// cacheLine is the numbers in a cache line, which is also the widest vector.
const cacheLine = 8

func roundUp(n, unit int) int { return ceilDiv(n, unit) * unit }

func ceilDiv(n, d int) int { return (n + d - 1) / d }

// An arena hands out ranges of one slice, and reuses those of equal length.
type arena struct {
	size    int
	singles []int // free ranges of one number, the common case
	free    map[int][]int
}

func (a *arena) take(n int) (offset int) {
	if last := len(a.singles) - 1; n == 1 && last >= 0 {
		offset, a.singles = a.singles[last], a.singles[:last]
		return offset
	}
	if free := a.free[n]; len(free) > 0 {
		offset, a.free[n] = free[len(free)-1], free[:len(free)-1]
		return offset
	}
	if n >= cacheLine {
		a.size = roundUp(a.size, cacheLine)
	}
	a.size += n
	return a.size - n
}

func (a *arena) release(offset, n int) {
	if n == 1 {
		a.singles = append(a.singles, offset)
		return
	}
	if a.free == nil {
		a.free = map[int][]int{}
	}
	a.free[n] = append(a.free[n], offset)
}
