// Package sparsead computes an objective and many constraints with their sparse first and second derivatives.
//
// The graph is written out once as a tape of operations on single numbers, from which the patterns of the Jacobian
// and the Hessian follow. Sparse gradients then run forward along the tape and adjoints backward, and the Hessian is
// the sum, over the curved operations, of adjoint × second derivative × the outer product of the arguments' gradients
// (Griewank and Walther, 2008, chapter 7). Nothing is derived symbolically but the table of each distinct function,
// so a tape is ready in the time of a few evaluations.
//
// An argument with a long gradient, as in sum(w)^2, would make the Hessian dense. It is lifted instead: it gets two
// auxiliary unknowns, for its change and for the multiplier that ties that to its gradient. The Hessian is then the
// Schur complement of the auxiliary block in a larger matrix that is sparse.
package sparsead

import (
	"context"
	"errors"
	"math"

	"gdsh/internal/ir/graph"
	"gdsh/internal/linalg/sparse"
	"gdsh/internal/sym/stabilize"
)

// ErrTooLarge reports formulas that take more than [MaxOperations] on single numbers to write out or differentiate.
var ErrTooLarge = errors.New("the formulas are too large to write out number by number")

// MaxOperations bounds a tape, to a few gigabytes.
const MaxOperations = 50_000_000

// kind is how a node gets its value.
type kind uint8

const (
	input    kind = iota // the constant 1 in slot 0, and then the variables
	sum                  // of the arguments, with the partials as weights
	product              // of two arguments
	power                // of one argument, to a constant
	function             // any other operation on numbers
	external             // an entry of a block
)

// node is an operation. Its index is the slot of its value.
type node struct {
	kind     kind
	from, to int32 // its span of args and partials
	detail   int32 // of a power, its exponent; of a function, its kernel
	seconds  int32 // where its second derivatives begin
}

// term is a multiple of a slot.
type term struct {
	slot   int32
	weight float64
}

// Tape evaluates formulas. Its derivatives are those at the point last given to Values. It serves one goroutine.
type Tape struct {
	n         int
	nodes     []node
	steps     []int32 // the operations that are in use, in order
	phases    []phase
	args      []int32
	exponents []float64
	kernels   []*kernel
	blocks    []*block
	derived   []*block // those that have derivatives

	objective     term
	rows, watched []term

	values, partials, seconds []float64
	adjoints, magnitudes      []float64
	watchedValues             []float64

	gradients
	hessian hessian
}

// Formulas are what a tape computes. Constraints and Watched may have any shape, and count entry by entry.
type Formulas struct {
	Objective   *graph.Node
	Constraints []*graph.Node
	Watched     []*graph.Node // are evaluated but not differentiated
}

// New returns the tape of formulas in vars, whose sizes must be known.
func New(ctx context.Context, vars []*graph.Node, formulas Formulas) (*Tape, error) {
	roots := append(append([]*graph.Node{formulas.Objective}, formulas.Constraints...), formulas.Watched...)
	b := newBuilder(ctx, vars)
	entries, err := b.lower(stabilize.Rewrite(roots, vars))
	if err != nil {
		return nil, err
	}
	t := b.Tape
	t.objective = entries[0].at(0)
	for k, e := range entries[1:] {
		if k < len(formulas.Constraints) {
			t.rows = e.appendTo(t.rows, roots[k+1].Shape)
		} else {
			t.watched = e.appendTo(t.watched, roots[k+1].Shape)
		}
	}
	t.compact()
	t.planPhases()
	t.values, t.watchedValues = make([]float64, len(t.nodes)), make([]float64, len(t.watched))
	t.adjoints, t.magnitudes = make([]float64, len(t.nodes)), make([]float64, len(t.nodes))
	t.values[0] = 1
	usages := t.usages()
	b.deriveBlocks(usages)
	t.planGradients(usages, b.budget)
	t.planHessian(b.budget)
	return t, b.err()
}

// Infinite returns the constraints that are the infinity of the given sign at every point.
func (t *Tape) Infinite(sign int) (rows []int) {
	for i, r := range t.rows {
		if r.slot == 0 && math.IsInf(r.weight, sign) {
			rows = append(rows, i)
		}
	}
	return rows
}

// Watched returns the entries of the watched formulas, until the next call.
func (t *Tape) Watched() []float64 {
	t.read(t.watchedValues, t.watched)
	return t.watchedValues
}

func (t *Tape) read(dst []float64, terms []term) {
	for i, r := range terms {
		dst[i] = r.weight * t.values[r.slot]
	}
}

// Derivatives writes the gradient of the objective, and returns the Jacobian of the constraints.
// That is the same matrix at every call, which the caller must not change.
func (t *Tape) Derivatives(gradient []float64) *sparse.Matrix {
	for _, b := range t.derived {
		b.differentiate(t)
	}
	t.sweep(1, nil)
	copy(gradient, t.adjoints[1:1+t.n])
	t.propagate(t.varying)
	return &t.jacobian
}

// sweep finds the derivative of weight*objective + multipliers·constraints by every slot. An adjoint or a partial
// that is 0 passes nothing on, so the side that a where leaves out may be undefined.
func (t *Tape) sweep(weight float64, multipliers []float64) {
	adjoints := t.adjoints
	clear(adjoints)
	adjoints[t.objective.slot] = weight * t.objective.weight
	for i, y := range multipliers {
		adjoints[t.rows[i].slot] += y * t.rows[i].weight
	}
	for i := len(t.steps) - 1; i >= 0; i-- {
		nd, adjoint := &t.nodes[t.steps[i]], adjoints[t.steps[i]]
		if adjoint == 0 {
			continue
		}
		args := t.args[nd.from:nd.to]
		for k, partial := range t.partials[nd.from:nd.to] {
			if partial != 0 {
				adjoints[args[k]] += adjoint * partial
			}
		}
	}
}

// compact drops the operations that nothing uses, and takes a sum that one other sum alone uses into that.
func (t *Tape) compact() {
	const shared = 2
	uses := make([]uint8, len(t.nodes))
	for _, roots := range [][]term{{t.objective}, t.rows, t.watched} {
		for _, r := range roots {
			uses[r.slot] = shared
		}
	}
	edges := 0
	for slot := len(t.nodes) - 1; slot > t.n; slot-- {
		if nd := t.nodes[slot]; uses[slot] > 0 {
			edges += int(nd.to - nd.from)
			for _, arg := range t.args[nd.from:nd.to] {
				if uses[arg] == 0 && nd.kind == sum && t.nodes[arg].kind == sum {
					uses[arg] = 1
				} else {
					uses[arg] = shared
				}
			}
		}
	}
	args, partials := make([]int32, 0, edges), make([]float64, 0, edges)
	var emit func(nd node, weight float64)
	emit = func(nd node, weight float64) {
		for k := nd.from; k < nd.to; k++ {
			if arg := t.args[k]; uses[arg] == shared {
				args, partials = append(args, arg), append(partials, weight*t.partials[k])
			} else {
				emit(t.nodes[arg], weight*t.partials[k])
			}
		}
	}
	for slot := t.n + 1; slot < len(t.nodes); slot++ {
		if nd := &t.nodes[slot]; uses[slot] == shared {
			from := int32(len(args))
			emit(*nd, 1)
			nd.from, nd.to, t.steps = from, int32(len(args)), append(t.steps, int32(slot))
		} else if uses[slot] == 0 {
			nd.from, nd.to = 0, 0
		}
	}
	t.args, t.partials = args, partials
}
