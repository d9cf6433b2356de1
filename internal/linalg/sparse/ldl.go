package sparse

import (
	"context"
	"math"
	"slices"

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
	values    []float64 // of P·S·A·S·Pᵀ, in the order of plan.entries
	inertia   Inertia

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
	return &LDL{
		plan: p, a: a, threshold: firstThreshold, scale: vector(),
		lower: make([]float64, 0, p.size+p.size/8), unknowns: make([]int32, 0, 2*a.N+len(p.rows)),
		stack: make([]float64, 0, p.stackSize), blocks: make([]block, 0, len(p.supernodes)),
		updates: make([]update, 0, len(p.supernodes)),
		inverse: make([]pivot, 0, a.N),
		values:  make([]float64, len(a.Value)), largest: make([]uint64, a.N),
		side: vector(), x: vector(), gathered: vector(), residual: vector(), refined: vector(),
	}, nil
}

// Size returns the number of entries below the diagonal of L, if no pivot is delayed.
func (f *LDL) Size() int { return f.size }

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
	for e, k := range f.entries.items {
		f.values[e] = f.a.Value[k]
	}
	scale, largest := f.scale, f.largest
	simd.Fill(scale, 1)
	for worst, round := 0.0, 0; worst < settled && round < most; round++ {
		clear(largest)
		from := int32(0)
		for j, to := range f.entries.start[1:] {
			values, own, factor := f.values[from:to], largest[j], scale[j]
			for e, i := range f.later[from:to] { // sizes compare as their bits do, which needs no branch
				size := math.Float64bits(values[e]*scale[i]*factor) << 1
				largest[i], own = max(largest[i], size), max(own, size)
			}
			largest[j], from = own, to
		}
		roots := f.residual
		for i, size := range largest {
			roots[i] = math.Float64frombits(size >> 1)
			if size == 0 {
				roots[i] = 1
			}
		}
		simd.Sqrt(roots, roots)
		simd.Div(scale, scale, roots)
		worst = min(simd.Min(roots), 1/simd.Max(roots))
	}
}

// Factor factors the values that the matrix has now. Its only error is that of the context.
func (f *LDL) Factor(ctx context.Context) (Inertia, error) {
	f.equilibrate()
	f.inertia, f.blocks, f.unknowns = Inertia{}, f.blocks[:0], f.unknowns[:0]
	f.lower, f.inverse, f.updates, f.stack = f.lower[:0], f.inverse[:0], f.updates[:0], f.stack[:0]
	for k := range f.supernodes {
		if k%1024 == 0 && ctx.Err() != nil {
			return Inertia{}, ctx.Err()
		}
		s := &f.supernodes[k]
		f.scaleColumns(s)
		if s.width == 1 && s.children == 0 && f.eliminateLeaf(int32(k)) {
			continue
		}
		f.assemble(s)
		if err := f.eliminate(ctx); err != nil {
			return Inertia{}, err
		}
		f.store(int32(k))
	}
	f.inertia.Zero = f.a.N - f.inertia.Positive - f.inertia.Negative
	return f.inertia, nil
}

func (f *LDL) scaleColumns(s *supernode) {
	for j := s.first; j < s.first+s.width; j++ {
		from, to, factor := f.entries.start[j], f.entries.start[j+1], f.scale[j]
		values := f.values[from:to]
		for e, i := range f.later[from:to] {
			values[e] *= factor * f.scale[i]
		}
	}
}

// eliminateLeaf does the work of a front that has one column and no children, as most of a linear program's have,
// without forming it. It reports false, and does nothing, if the column is long or its pivot too small.
func (f *LDL) eliminateLeaf(supernode int32) bool {
	var column [shortLoop]float64
	s := &f.supernodes[supernode]
	rows := f.rows[s.below:s.end]
	if len(rows) >= shortLoop {
		return false
	}
	for e, end := f.entries.start[s.first], f.entries.start[s.first+1]; e < end; e++ {
		column[f.inFront[e]] += f.values[e]
	}
	size, below := math.Abs(column[0]), column[1:1+len(rows)]
	isStable := size > negligible
	for _, entry := range below {
		isStable = isStable && f.threshold*math.Abs(entry) <= size
	}
	if !isStable {
		return false
	}
	reciprocal := 1 / column[0]
	f.count(reciprocal)
	f.blocks = append(f.blocks, block{int32(1 + len(rows)), 1})
	f.inverse = append(f.inverse, pivot{reciprocal, 0})
	f.updates = append(f.updates, update{supernode: supernode, values: len(f.stack)})
	f.unknowns = append(f.unknowns, s.first)
	for j, entry := range below {
		f.unknowns = append(f.unknowns, rows[j])
		f.lower = append(f.lower, entry*reciprocal)
		for _, other := range below[j:] {
			f.stack = append(f.stack, -entry*reciprocal*other)
		}
	}
	return true
}

// assemble sets up the front of s: the pivots that its children delayed, its own, and its other rows.
func (f *LDL) assemble(s *supernode) {
	children, first := f.updates[len(f.updates)-int(s.children):], len(f.unknowns)
	for _, child := range children {
		if child.delayed > 0 {
			f.unknowns = append(f.unknowns, f.unknowns[child.unknowns:][:child.delayed]...)
		}
	}
	delayed := len(f.unknowns) - first
	for i := range s.width {
		f.unknowns = append(f.unknowns, s.first+i)
	}
	f.unknowns = append(f.unknowns, f.rows[s.below:s.end]...)
	f.front.reset(f.unknowns[first:], delayed+int(s.width))
	for j := range s.width {
		column := f.front.column(delayed + int(j))[delayed:]
		for e, end := f.entries.start[s.first+j], f.entries.start[s.first+j+1]; e < end; e++ {
			column[f.inFront[e]] += f.values[e]
		}
	}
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

// resized returns s with n entries, which may hold anything.
func resized(s []float64, n int) []float64 { return slices.Grow(s[:0], n)[:n] }
