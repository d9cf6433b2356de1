package vm

import (
	"context"
	"math"
	"slices"

	"gdsh/internal/ir/graph"
)

const (
	// unrolledOverPoints is the largest array unrolled for RunMany. Larger ones fill vectors on their own.
	unrolledOverPoints = 256
	// maxUnrolledCost bounds the work of a program whose arrays are unrolled.
	maxUnrolledCost = 1 << 16
)

// points are the arguments of RunMany.
type points struct {
	n       int
	in, out []float64
}

// A manyRunner holds what RunMany needs beyond a machine.
type manyRunner struct {
	overPoints *Machine // nil if the points must run one by one
	x, out     []float64
}

// RunMany computes the outputs at n points. Entry j of point i is xs[j*n+i], and outs is laid out alike;
// the two must not overlap. Results agree with those of Run to rounding. Only the first call allocates.
func (m *Machine) RunMany(n int, xs, outs []float64) {
	if m.many == nil {
		p := m.program
		m.many = &manyRunner{x: make([]float64, p.inputLen), out: make([]float64, p.outputLen)}
		if overPoints := p.overPoints(); overPoints != nil {
			m.many.overPoints = overPoints.NewMachine()
		}
	}
	if wide := m.many.overPoints; wide != nil {
		s := wide.program.steps[0].stage
		wide.points = points{n, xs, outs}
		for first := 0; first < n; first += s.blockRows {
			wide.worker.bind(s, 0, first, min(s.blockRows, n-first))
			wide.worker.runKernels(s, 0, first)
		}
		wide.points = points{}
		return
	}
	for i := range n {
		copyStrided(m.many.x, xs, i, n)
		m.Run(m.many.x, m.many.out)
		for j, y := range m.many.out {
			outs[j*n+i] = y
		}
	}
}

// compileOverPoints returns p as one stage whose rows are points, or nil unless it unrolls into numbers.
func (p *Program) compileOverPoints(vars, outputs []*graph.Node) *Program {
	hasArrays := slices.ContainsFunc(p.steps, func(s step) bool { return !s.isTapeAlone() })
	if (hasArrays || len(p.arraysOut) > 0) && p.Cost() > maxUnrolledCost {
		return nil
	}
	b := newBuilder(unrolledOverPoints)
	arrays, err := b.lower(context.Background(), vars, outputs)
	if err != nil {
		return nil
	}
	var roots []*value
	for _, array := range arrays {
		roots = append(roots, b.entries(array)...)
	}
	if b.hoist(context.Background(), roots) != nil {
		return nil
	}
	if slices.ContainsFunc(b.reachable(roots), func(v *value) bool { return !v.isScalar() && v.kind != point }) {
		return nil
	}
	return b.assembleOverPoints(roots)
}

func (b *builder) assembleOverPoints(roots []*value) *Program {
	isLane := func(v *value) bool { return v.varying }
	b.fuse(roots, isLane)
	p := &Program{}
	a := &assembler{program: p, address: make([]int32, b.count+1)}
	e := a.newEmitter(math.MaxInt, isLane)
	outputOf := make(map[*value]int, len(roots))
	for j, root := range roots {
		outputOf[root] = j
	}
	for _, v := range b.reachable(roots) {
		switch base, l := v.source(); {
		case v.kind == constant:
			a.address[v.id] = int32(len(p.constants))
			p.constants = append(p.constants, v.number)
		case base.kind == point:
			e.slotOf[v] = e.newSlot(slot{space: inInput, offset: l.offset, width: 1})
		case v.kind == apply && v.varying:
			k, to := e.kernel(v), slot{width: 1}
			if j, ok := outputOf[v]; ok {
				to.space, to.offset = inOutput, j
			}
			k.dst = e.newSlot(to)
			e.slotOf[v], e.kernels = k.dst, append(e.kernels, k)
		default:
			return nil
		}
	}
	for j, root := range roots {
		if root.kind != apply || outputOf[root] != j {
			k := newKernel(fillBlock)
			k.a = e.register(root)
			if root.varying {
				k.form, k.x, k.unary = unaryBlock, e.rowsOf(root), copyBlock
			}
			k.dst = e.newSlot(slot{space: inOutput, offset: j, width: 1})
			e.kernels = append(e.kernels, k)
		}
	}
	e.pack(0)
	p.include(e.stage)
	p.steps, p.memoryLen = []step{{stage: e.stage}}, len(p.constants)
	return p
}
