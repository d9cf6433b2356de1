package sparse

import (
	"context"
	"math"

	"gdsh/internal/ir/op"
	"gdsh/internal/linalg/simd"
)

// Inertia counts the eigenvalues of a symmetric matrix by sign. Those that are lost in rounding count as zero.
type Inertia struct{ Positive, Negative, Zero int }

// LDL is the factorisation P·S·A·S·Pᵀ = L·D·Lᵀ, where S scales, P permutes, L is unit lower triangular and D has
// blocks of order 1 and 2. It serves one goroutine.
type LDL struct {
	*plan
	a         *Symmetric
	threshold float64   // the least share of its column that a pivot may be
	scale     []float64 // S
	diagonal  []float64 // of P·S·A·S·Pᵀ
	values    []float64 // its other entries, in the order of plan.entries
	inertia   Inertia

	leaf     leafFactors
	blocks   []block
	unknowns []int32   // of each front in turn, pivots first
	lower    []float64 // the columns of L in turn, below the diagonal
	inverse  []pivot   // of D, in the order of elimination

	front   front
	updates []update  // that wait for their parents
	stack   []float64 // their lower triangles, by columns
	places  []int32

	largest                              []uint64
	side, x, gathered, residual, refined []float64
}

// block is the part of the factor that one front gave.
type block struct{ size, pivots int32 }

// update is what is left of a front: the pivots that it had to delay, then the rows of its supernode.
type update struct {
	supernode, delayed int32
	unknowns, values   int // where they begin in LDL.unknowns and LDL.stack
}

// Ipopt's choice: a low threshold delays few pivots, and refinement shows when it has to be raised.
const (
	firstThreshold = 1e-8
	lastThreshold  = 1e-2
)

// Analyze plans the factorisation of a, whose values may then change but not its pattern.
func Analyze(ctx context.Context, a *Symmetric) (*LDL, error) {
	p, err := newPlan(ctx, a)
	if err != nil {
		return nil, err
	}
	vector := func() []float64 { return make([]float64, a.N) }
	inFronts := a.N - p.leaves
	return &LDL{
		plan: p, a: a, threshold: firstThreshold, scale: vector(), diagonal: vector(), leaf: p.newLeafFactors(),
		lower: make([]float64, 0, p.size+p.size/8), unknowns: make([]int32, 0, 2*inFronts+len(p.rows)-len(p.leafOf)),
		stack: make([]float64, 0, p.stackSize), blocks: make([]block, 0, len(p.supernodes)),
		updates: make([]update, 0, len(p.supernodes)),
		inverse: make([]pivot, 0, inFronts),
		values:  make([]float64, len(p.later)), largest: make([]uint64, a.N),
		side: vector(), x: vector(), gathered: vector(), residual: vector(), refined: vector(),
	}, nil
}

// Size returns the number of entries below the diagonal of L, if no pivot is delayed.
func (f *LDL) Size() int { return f.size + len(f.leafOf) }

// Tighten makes later factorisations more accurate and slower. It reports false if they cannot be.
func (f *LDL) Tighten() bool {
	before := f.threshold
	f.threshold = min(lastThreshold, 1000*before)
	return f.threshold > before
}

// Equilibrate writes factors for the rows and columns that bring the largest entry of each near 1.
func (f *LDL) Equilibrate(factors []float64) {
	f.equilibrate()
	for k, i := range f.order {
		factors[i] = f.scale[k]
	}
}

// equilibrate reads the values of the matrix, and finds S by the method of Ruiz (2001).
func (f *LDL) equilibrate() {
	const settled, most = 0.01, 8 // the factor of a last round, and the number of rounds
	clear(f.diagonal)
	for _, at := range f.onDiagonal {
		f.diagonal[at.unknown] += f.a.Value[at.entry]
	}
	for e, k := range f.entries.items {
		f.values[e] = f.a.Value[k]
	}
	simd.Fill(f.scale, 1)
	for worst, round := 0.0, 0; worst < settled && round < most; round++ {
		factors := f.largestEntries()
		simd.Sqrt(factors, factors)
		simd.ScalarOver(factors, 1, factors)
		worst = min(simd.Min(factors), 1/simd.Max(factors))
		f.rescale(factors)
	}
}

// largestEntries returns the size of the largest entry in each row, or 1 where there is none.
func (f *LDL) largestEntries() []float64 {
	sizeBits := func(x float64) uint64 { return math.Float64bits(x) << 1 } // these compare with no branch
	largest, values, later, e := f.largest, f.values, f.later[:len(f.values)], 0
	for i, value := range f.diagonal {
		largest[i] = sizeBits(value)
	}
	for j, end := range f.entries.start[1:] {
		own := largest[j]
		for ; e < int(end); e++ {
			size, i := sizeBits(values[e]), later[e]
			largest[i], own = max(largest[i], size), max(own, size)
		}
		largest[j] = own
	}
	sizes := f.residual[:len(largest)]
	for i, size := range largest {
		sizes[i] = math.Float64frombits(size >> 1)
		if size == 0 {
			sizes[i] = 1
		}
	}
	return sizes
}

// rescale multiplies the rows and columns by further factors.
func (f *LDL) rescale(factors []float64) {
	multiply, earlier, later := simd.Binary(op.Mul), f.earlier[:len(f.values)], f.later[:len(f.values)]
	multiply(f.scale, f.scale, factors)
	multiply(f.diagonal, f.diagonal, factors)
	multiply(f.diagonal, f.diagonal, factors)
	for e, value := range f.values {
		f.values[e] = value * factors[earlier[e]] * factors[later[e]]
	}
}

// Factor factors the values that the matrix has now. Its only error is that of the context.
func (f *LDL) Factor(ctx context.Context) (Inertia, error) {
	f.equilibrate()
	f.inertia, f.blocks, f.unknowns = Inertia{}, f.blocks[:0], f.unknowns[:0]
	f.lower, f.inverse, f.updates, f.stack = f.lower[:0], f.inverse[:0], f.updates[:0], f.stack[:0]
	f.eliminateLeaves()
	firstLeaf := int32(0)
	for k := range f.supernodes {
		if k%1024 == 0 && ctx.Err() != nil {
			return Inertia{}, ctx.Err()
		}
		s := &f.supernodes[k]
		f.assemble(s, firstLeaf)
		if err := f.eliminate(ctx); err != nil {
			return Inertia{}, err
		}
		f.store(int32(k))
		firstLeaf = s.leavesEnd
	}
	f.inertia.Zero = f.a.N - f.inertia.Positive - f.inertia.Negative
	return f.inertia, nil
}

// assemble sets up the front of s: the pivots that its children and leaves delayed, its own, and its other rows.
func (f *LDL) assemble(s *supernode, firstLeaf int32) {
	children, first := f.updates[len(f.updates)-int(s.children):], len(f.unknowns)
	for _, child := range children {
		if child.delayed > 0 {
			f.unknowns = append(f.unknowns, f.unknowns[child.unknowns:][:child.delayed]...)
		}
	}
	delayedLeaves := f.leaf.takeDelayed(s.leavesEnd)
	f.unknowns = append(f.unknowns, delayedLeaves...)
	delayed := len(f.unknowns) - first
	for i := range s.width {
		f.unknowns = append(f.unknowns, s.first+i)
	}
	f.unknowns = append(f.unknowns, f.rows[s.below:s.end]...)
	f.front.reset(f.unknowns[first:], delayed+int(s.width))
	for j := range s.width {
		column := f.front.column(delayed + int(j))[delayed:]
		column[j] = f.diagonal[s.first+j]
		for e, end := f.entries.start[s.first+j], f.entries.start[s.first+j+1]; e < end; e++ {
			column[f.inFront[e]] += f.values[e]
		}
	}
	f.addLeaves(firstLeaf, s.leavesEnd, delayedLeaves, delayed)
	placed := int32(0)
	for _, child := range children {
		from := &f.supernodes[child.supernode]
		places := f.inParent[from.below:from.end]
		if delayed > 0 {
			f.places = f.places[:0]
			for i := range child.delayed {
				f.places = append(f.places, placed+i)
			}
			for _, i := range places {
				f.places = append(f.places, i+int32(delayed))
			}
			places, placed = f.places, placed+child.delayed
		}
		f.front.add(places, f.stack[child.values:])
	}
	if len(children) > 0 {
		f.stack, f.updates = f.stack[:children[0].values], f.updates[:len(f.updates)-len(children)]
	}
}

// store moves the eliminated columns of the front to the factor, and the rest to the stack.
func (f *LDL) store(supernode int32) {
	fr := &f.front
	f.blocks = append(f.blocks, block{int32(fr.size), int32(fr.done)})
	f.updates = append(f.updates,
		update{supernode, int32(fr.candidates - fr.done), len(f.unknowns) - fr.size + fr.done, len(f.stack)})
	for j := range fr.done {
		f.lower = append(f.lower, fr.column(j)[j+1:]...)
	}
	for j := fr.done; j < fr.size; j++ {
		f.stack = append(f.stack, fr.column(j)[j:]...)
	}
}
