package sparsead

// A part of a graph stays whole, and is compiled with dense derivatives by the variables in it, if it has no form on
// the tape, as a determinant has not, or if it sums much data over few variables, which array kernels do faster.

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gdsh/internal/exec/vm"
	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
	"gdsh/internal/sym/derive"
)

// treatment is what becomes of a node of the graph.
type treatment uint8

const (
	unused treatment = iota
	writtenOut
	asBlock
)

// worthCompiling is the operations in a sum from which the tape would spend more on it than compiling does.
const worthCompiling = 20_000

func canWriteOut(n *graph.Node) bool {
	switch n.Op {
	case op.Var, op.Sum, op.Broadcast, op.Reshape, op.Transpose, op.Index, op.Scatter, op.Diag, op.Diagonal,
		op.MatMul, op.Outer, op.CumSum:
		return true
	case op.Prod, op.Largest, op.Smallest, op.LogSumExp, op.Softmax:
		return n.Args[0].Shape.Len() > 0
	}
	return n.Op.IsElementwise()
}

// cost returns the operations that n adds to a tape.
func cost(n *graph.Node, t treatment) int {
	switch {
	case t == asBlock:
		return graph.TotalLen(graph.Vars(n)) * n.Shape.Len()
	case n.Op == op.MatMul:
		return n.Shape.Len() * n.Args[0].Shape.Dims[1].N
	case n.Op.HasAxis():
		return n.Args[0].Shape.Len()
	}
	return n.Shape.Len()
}

func treatmentsOf(list *graph.Listing) []treatment {
	work := make([]float64, len(list.Nodes)) // counts a shared node at each use
	for i, n := range list.Nodes {
		work[i] = float64(cost(n, writtenOut))
		for _, arg := range list.Args(i) {
			if arg != graph.Unlisted {
				work[i] += work[arg]
			}
		}
	}
	all := make([]treatment, len(list.Nodes))
	use := func(numbers []int32) {
		for _, i := range numbers {
			if i != graph.Unlisted {
				all[i] = writtenOut
			}
		}
	}
	use(list.Roots)
	for i, n := range slices.Backward(list.Nodes) {
		switch {
		case all[i] == unused:
		case !canWriteOut(n), work[i] >= worthCompiling && n.Op == op.Sum && n.Shape.IsScalar() && isDense(n):
			all[i] = asBlock
		default:
			use(list.Args(i))
		}
	}
	return all
}

// isDense reports whether n takes more operations than its whole Hessian has entries.
func isDense(n *graph.Node) bool {
	list := graph.ListWithin((*graph.Node).HasVar, n)
	operations, inputs := 0, 0
	for _, m := range list.Nodes {
		operations += cost(m, writtenOut)
		if m.Op == op.Var {
			inputs += m.Shape.Len()
		}
	}
	return operations >= max(worthCompiling, inputs*inputs)
}

// routine is a compiled program whose results are NaN once its context is cancelled.
type routine struct {
	ctx     context.Context
	machine *vm.Machine
	out     []float64
}

func (r *routine) run(in []float64) []float64 {
	if r.machine.RunContext(r.ctx, in, r.out) != nil {
		for i := range r.out {
			r.out[i] = math.NaN()
		}
	}
	return r.out
}

// block is a node of the graph that stays whole.
type block struct {
	node, weights            *graph.Node
	inputs                   []int32 // the slots of its variables
	first, size              int32   // the slots of its entries
	value, jacobian, hessian routine
	in                       []float64 // the inputs, then weights for the entries
	seconds                  []float64 // the last Hessian, by rows
}

// block returns the entries of n, computed as a block.
func (b *builder) block(n *graph.Node) []term {
	bl := &block{node: n, weights: graph.Fresh("", n.Shape), first: int32(len(b.nodes)), size: int32(n.Shape.Len())}
	for _, v := range graph.Vars(n) {
		for i := range int32(v.Shape.Len()) {
			bl.inputs = append(bl.inputs, b.first[v.ID]+i)
		}
	}
	bl.in, b.blocks = make([]float64, len(bl.inputs)+n.Shape.Len()), append(b.blocks, bl)
	bl.value = b.routineOf(bl, n)
	return b.each(n.Shape.Len(), func(int) term {
		b.args, b.partials = append(b.args, bl.inputs...), append(b.partials, make([]float64, len(bl.inputs))...)
		return b.push(node{kind: external, from: int32(len(b.args) - len(bl.inputs))})
	})
}

func (b *builder) routineOf(bl *block, formula *graph.Node) routine {
	program, err := vm.Compile(b.ctx, append(slices.Clip(graph.Vars(bl.node)), bl.weights), []*graph.Node{formula})
	if err != nil {
		b.failure = err
		return routine{}
	}
	return routine{context.WithoutCancel(b.ctx), program.NewMachine(), make([]float64, program.OutputLen())}
}

// deriveBlocks gives derivatives to the blocks that are not merely watched, as the minors of a definite matrix are.
func (b *builder) deriveBlocks(usages []usage) {
	for _, bl := range b.blocks {
		isWanted := slices.ContainsFunc(usages[bl.first:][:bl.size], func(u usage) bool { return u.wanted })
		if !isWanted || !b.budget.Spend(len(bl.inputs)*len(bl.inputs)/2) {
			continue
		}
		vars := graph.Vars(bl.node)
		jacobian, err := derive.Jacobian(b.ctx, bl.node, vars)
		hessian, errOfHessian := derive.Hessian(b.ctx, graph.Sum(graph.Mul(bl.weights, bl.node)), vars)
		b.failure = cmp.Or(b.failure, err, errOfHessian)
		if b.failure != nil {
			return
		}
		bl.jacobian, bl.hessian, b.derived = b.routineOf(bl, jacobian), b.routineOf(bl, hessian), append(b.derived, bl)
		bl.hessian.ctx = b.ctx // the others are still needed, for the point that an interrupted search gives
	}
}

func (bl *block) evaluate(values []float64) {
	for i, slot := range bl.inputs {
		bl.in[i] = values[slot]
	}
	copy(values[bl.first:], bl.value.run(bl.in))
}

func (bl *block) differentiate(t *Tape) {
	jacobian := bl.jacobian.run(bl.in)
	for i, nd := range t.nodes[bl.first:][:bl.size] {
		copy(t.partials[nd.from:nd.to], jacobian[i*len(bl.inputs):])
	}
}

// curve computes the Hessian of the entries, weighted by their adjoints.
func (bl *block) curve(adjoints []float64) {
	copy(bl.in[len(bl.inputs):], adjoints[bl.first:])
	bl.seconds = bl.hessian.run(bl.in)
}
