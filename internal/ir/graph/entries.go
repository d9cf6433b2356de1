package graph

import (
	"errors"
	"slices"

	"gdsh/internal/base/xslices"
	"gdsh/internal/ir/op"
)

// ErrTooLarge reports a formula with more entries than may be written out one by one.
var ErrTooLarge = errors.New("the formula is too large to write out entry by entry")

// Entries writes each root out as scalar formulas, one per entry in row-major order. They
// hold only elementwise operations, constants, scalar unknowns and Item(unknown, i); the
// entries of a symmetric unknown stay distinct. Sizes must be known, and the work at most limit.
func Entries(limit int, roots ...*Node) ([][]*Node, error) {
	done := map[ID][]*Node{}
	of := func(n *Node) []*Node {
		if !n.HasArray() {
			return []*Node{n}
		}
		return done[n.ID]
	}
	order := OrderWithin((*Node).HasArray, roots...)
	for _, n := range order {
		limit -= writingCost(n)
		if limit < 0 || n.HasSymbolicSize() {
			return nil, ErrTooLarge
		}
	}
	for _, n := range order {
		args := make([][]*Node, len(n.Args))
		for i, arg := range n.Args {
			args[i] = of(arg)
		}
		done[n.ID] = writeOut(n, args)
		if done[n.ID] == nil && n.Shape.Len() > 0 {
			return nil, ErrTooLarge
		}
	}
	written := make([][]*Node, len(roots))
	for i, root := range roots {
		written[i] = of(root)
	}
	return written, nil
}

// largestCofactored is the largest matrix whose determinant is written out.
const largestCofactored = 10

func writingCost(n *Node) int {
	switch n.Op {
	case op.MatMul:
		return n.Shape.Len() * n.Args[0].Shape.Dims[1].N
	case op.Inv, op.Det, op.LogDet, op.Solve, op.Cofactors:
		size := n.Args[0].Shape.Dims[0].N
		if size > largestCofactored || len(n.Args) > largestCofactored {
			return 1 << 60
		}
		if n.Op == op.Cofactors {
			return size * size << size << (len(n.Args) - 1)
		}
		return size * size << size
	}
	return n.Shape.Len()
}

// writeOut returns the entries of n from those of its arguments, or nil if it is opaque.
func writeOut(n *Node, args [][]*Node) []*Node {
	rows, cols := n.Shape.Extent()
	entry := func(row, col int) *Node { return Item(n, row*cols+col) }
	switch source := Source(n); {
	case source != nil:
		entry = func(row, col int) *Node { return args[0][source(row*cols+col)] }
	case n.Op.IsElementwise():
		entry = func(row, col int) *Node { return writeElementwise(n, args, row*cols+col) }
	case n.Op.HasAxis():
		return writeReduction(n, args[0])
	}
	switch n.Op {
	case op.Scatter:
		terms := make([][]*Node, rows*cols)
		for i, place := range n.Places {
			for k, offset := range place.Offsets(n.Shape) {
				terms[offset] = append(terms[offset], args[i][k])
			}
		}
		entry = func(row, col int) *Node { return Add(terms[row*cols+col]...) }
	case op.Diag:
		entry = func(row, col int) *Node { return Where(Bool(row == col), args[0][row], Zero) }
	case op.Outer:
		entry = func(row, col int) *Node { return Mul(args[0][row], args[1][col]) }
	case op.MatMul:
		entry = productEntry(args[0], args[1], n.Args[0].Shape.Dims[1].N, cols)
	case op.Solve:
		entry = productEntry(newMinors(args[0], rows).inverse(), args[1], rows, cols)
	case op.Inv:
		return newMinors(args[0], rows).inverse()
	case op.Cofactors:
		entry = newMinors(args[0], rows, args[1:]...).cofactor
	case op.CumSum:
		totals := slices.Clone(args[0])
		for i := cols; i < len(totals); i++ {
			totals[i] = Add(totals[i-cols], totals[i])
		}
		return totals
	case op.Det:
		return []*Node{newMinors(args[0], n.Args[0].Shape.Dims[0].N).det()}
	case op.LogDet:
		return []*Node{Log(newMinors(args[0], n.Args[0].Shape.Dims[0].N).det())}
	default:
		if !n.Op.IsLeaf() && !n.Op.IsElementwise() && !n.Op.MovesEntries() {
			return nil
		}
	}
	entries := make([]*Node, rows*cols)
	for i := range entries {
		entries[i] = entry(i/cols, i%cols)
	}
	return entries
}

func writeElementwise(n *Node, args [][]*Node, offset int) *Node {
	picked := make([]*Node, len(args))
	for i, arg := range args {
		picked[i] = arg[Stretching(n.Args[i].Shape, n.Shape).Source(offset)]
	}
	return Apply(n.Op, picked...)
}

func productEntry(a, b []*Node, inner, cols int) func(row, col int) *Node {
	return func(row, col int) *Node {
		terms := make([]*Node, inner)
		for k := range terms {
			terms[k] = Mul(a[row*inner+k], b[k*cols+col])
		}
		return Add(terms...)
	}
}

func writeReduction(n *Node, entries []*Node) []*Node {
	fibres := n.Args[0].Shape.Fibres(n.Axis)
	reduced := make([]*Node, fibres.Count)
	for i := range reduced {
		fibre := make([]*Node, fibres.Length)
		for k := range fibre {
			fibre[k] = entries[fibres.Offset(i, k)]
		}
		reduced[i] = reduceFibre(n.Op, fibre)
	}
	if n.Op != op.Softmax {
		return reduced
	}
	shares := make([]*Node, len(entries))
	for i, total := range reduced {
		for k := range fibres.Length {
			shares[fibres.Offset(i, k)] = Div(Exp(entries[fibres.Offset(i, k)]), total)
		}
	}
	return shares
}

// reduceFibre reduces scalars. For Softmax it gives the denominator.
func reduceFibre(o op.Op, fibre []*Node) *Node {
	switch o {
	case op.Sum:
		return Add(fibre...)
	case op.Prod:
		return Mul(fibre...)
	case op.Largest:
		return Apply(op.Max, fibre...)
	case op.Smallest:
		return Apply(op.Min, fibre...)
	case op.Softmax:
		return Add(xslices.Map(fibre, Exp)...)
	case op.LogSumExp:
		return Log(reduceFibre(op.Softmax, fibre))
	case op.ArgMin:
		fibre = xslices.Map(fibre, Neg)
	}
	best, position := Apply(op.Max, fibre...), Int(len(fibre)-1)
	for i := len(fibre) - 2; i >= 0; i-- {
		position = Where(Equal(fibre[i], best), Int(i), position)
	}
	return position
}
