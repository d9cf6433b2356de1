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
	inertia   Inertia

	blocks   []block
	unknowns []int32   // of each front in turn, pivots first
	lower    []float64 // the columns of L in turn, below the diagonal
	inverse  []pivot   // of D, in the order of elimination

	front   front
	updates []update  // that wait for their parents
	stack   []float64 // their lower triangles, by columns
	places  []int32

	permuted, gathered, residual, refined []float64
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
		inverse:  make([]pivot, 0, a.N),
		permuted: vector(), gathered: vector(), residual: vector(), refined: vector(),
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

// Equilibrate returns factors for the rows and columns that bring the largest entry of each near 1, by
// the method of Ruiz (2001). They hold until the next factorisation.
func (f *LDL) Equilibrate() []float64 {
	const settled, most = 0.01, 8 // the factor of a last round, and the number of rounds
	scale, largest := f.scale, f.residual
	rows, cols := f.a.Row[:len(f.a.Value)], f.a.Col[:len(f.a.Value)]
	simd.Fill(scale, 1)
	for worst, round := 0.0, 0; (worst < settled || round < 2) && round < most; round++ {
		clear(largest)
		for k, v := range f.a.Value {
			i, j := rows[k], cols[k]
			size := math.Abs(v) * scale[i] * scale[j]
			if size > largest[i] {
				largest[i] = size
			}
			if size > largest[j] {
				largest[j] = size
			}
		}
		simd.Sqrt(largest, largest)
		worst = 1
		for i, root := range largest {
			if root > 0 {
				scale[i], worst = scale[i]/root, min(worst, root, 1/root)
			}
		}
	}
	return scale
}

// Factor factors the values that the matrix has now. Its only error is that of the context.
func (f *LDL) Factor(ctx context.Context) (Inertia, error) {
	f.Equilibrate()
	f.inertia, f.blocks, f.unknowns = Inertia{}, f.blocks[:0], f.unknowns[:0]
	f.lower, f.inverse, f.updates, f.stack = f.lower[:0], f.inverse[:0], f.updates[:0], f.stack[:0]
	for k := range f.supernodes {
		if k%1024 == 0 && ctx.Err() != nil {
			return Inertia{}, ctx.Err()
		}
		s := &f.supernodes[k]
		f.assemble(s)
		if err := f.eliminate(ctx); err != nil {
			return Inertia{}, err
		}
		f.store(int32(k))
	}
	f.inertia.Zero = f.a.N - f.inertia.Positive - f.inertia.Negative
	return f.inertia, nil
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
	for _, i := range f.rows[s.below:s.end] {
		f.unknowns = append(f.unknowns, i)
	}
	f.front.reset(f.unknowns[first:], delayed+int(s.width))
	a, scale := f.a, f.scale
	for j := range s.width {
		column := f.front.column(delayed + int(j))[delayed:]
		for e, end := f.entries.start[s.first+j], f.entries.start[s.first+j+1]; e < end; e++ {
			k := f.entries.items[e]
			column[f.inFront[e]] += a.Value[k] * scale[a.Row[k]] * scale[a.Col[k]]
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
