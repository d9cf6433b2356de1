package derive

import (
	"slices"

	g "gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
)

// pullback returns what the adjoint dy of the array operation y adds to that of its ith argument, x.
type pullback func(dy, y, x *g.Node, i int) *g.Node

// pullbacks has a row for each operation that is not elementwise.
var pullbacks = [op.Count]pullback{
	op.Sum:       func(dy, y, x *g.Node, _ int) *g.Node { return g.Broadcast(g.KeepAxis(dy, y.Axis), x.Shape) },
	op.Prod:      prodPullback,
	op.Largest:   extremePullback,
	op.Smallest:  extremePullback,
	op.ArgMax:    func(_, _, _ *g.Node, _ int) *g.Node { return g.Zero },
	op.ArgMin:    func(_, _, _ *g.Node, _ int) *g.Node { return g.Zero },
	op.LogSumExp: logSumExpPullback,
	op.Softmax:   softmaxPullback,
	op.Broadcast: func(dy, _, x *g.Node, _ int) *g.Node { return g.SumTo(dy, x.Shape) },
	op.Reshape:   func(dy, _, x *g.Node, _ int) *g.Node { return g.Reshape(dy, x.Shape) },
	op.Transpose: func(dy, _, _ *g.Node, _ int) *g.Node { return g.Transpose(dy) },
	op.Index:     func(dy, _, _ *g.Node, _ int) *g.Node { return dy }, // the sweep scatters all of them at once
	op.Scatter:   func(dy, y, _ *g.Node, i int) *g.Node { return g.Index(dy, y.Places[i]) },
	op.Diag:      func(dy, _, _ *g.Node, _ int) *g.Node { return g.Diagonal(dy) },
	op.Diagonal:  func(dy, _, _ *g.Node, _ int) *g.Node { return g.Diag(dy) },
	op.MatMul:    matMulPullback,
	op.Outer:     outerPullback,
	op.Inv:       invPullback,
	op.Det:       detPullback,
	op.LogDet:    func(dy, _, x *g.Node, _ int) *g.Node { return g.Mul(dy, g.Transpose(g.Inv(x))) },
	op.Solve:     solvePullback,
	op.Cholesky:  choleskyPullback,
	op.Cofactors: cofactorsPullback,
	op.CumSum:    func(dy, _, _ *g.Node, _ int) *g.Node { return g.Reversed(g.CumSum(g.Reversed(dy))) },
	op.ArgSort:   func(_, _, _ *g.Node, _ int) *g.Node { return g.Zero },
	op.SortBy:    sortPullback,
}

// prodPullback writes a short product out, since prod(x)/x is undefined at a zero.
func prodPullback(dy, y, x *g.Node, _ int) *g.Node {
	const short = 24
	if y.Axis != g.All || !x.Shape.Known() || x.Shape.Len() > short {
		return g.Mul(g.KeepAxis(dy, y.Axis), otherFactors(x, y.Axis))
	}
	others := make([]*g.Node, x.Shape.Len())
	for i := range others {
		others[i] = g.One
		for k := range others {
			if k != i {
				others[i] = g.Mul(others[i], g.Item(x, k))
			}
		}
	}
	return g.Mul(dy, g.Assemble(x.Shape, others))
}

// otherFactors returns, for each entry of x, the product of the others along axis. Zeros are set aside and
// come back as a sum, which is right to first order where one is left; beside more the product is flat.
func otherFactors(x *g.Node, axis g.Axis) *g.Node {
	along := func(o op.Op, n *g.Node) *g.Node { return g.KeepAxis(g.Reduce(o, n, axis), axis) }
	isZero := g.Equal(x, g.Zero)
	nonZero, zero := g.Where(isZero, g.One, x), g.Where(isZero, x, g.Zero)
	otherZeros := g.Sub(along(op.Sum, isZero), isZero)
	return g.Mul(g.Div(along(op.Prod, nonZero), nonZero), g.Where(g.Equal(otherZeros, g.Zero), g.One,
		g.Where(g.Equal(otherZeros, g.One), g.Sub(along(op.Sum, zero), zero), g.Zero)))
}

func extremePullback(dy, y, x *g.Node, _ int) *g.Node {
	reached := g.Equal(x, g.KeepAxis(y, y.Axis))
	return g.Mul(g.KeepAxis(g.Div(dy, g.Reduce(op.Sum, reached, y.Axis)), y.Axis), reached)
}

func logSumExpPullback(dy, y, x *g.Node, _ int) *g.Node {
	return g.Mul(g.KeepAxis(dy, y.Axis), g.Reduce(op.Softmax, x, y.Axis))
}

func softmaxPullback(dy, y, _ *g.Node, _ int) *g.Node {
	return g.Mul(y, g.Sub(dy, g.KeepAxis(g.Reduce(op.Sum, g.Mul(y, dy), y.Axis), y.Axis)))
}

func matMulPullback(dy, y, _ *g.Node, i int) *g.Node {
	if i == 0 {
		return timesTransposed(dy, y.Args[1])
	}
	return g.MatMul(g.Transpose(y.Args[0]), dy)
}

// timesTransposed returns a@b.T, with vectors taken as columns.
func timesTransposed(a, b *g.Node) *g.Node {
	if b.Shape.Rank == 1 {
		return g.Outer(a, b)
	}
	return g.MatMul(a, g.Transpose(b))
}

func outerPullback(dy, y, _ *g.Node, i int) *g.Node {
	if i == 0 {
		return g.MatMul(dy, y.Args[1])
	}
	return g.MatMul(y.Args[0], dy)
}

func invPullback(dy, y, _ *g.Node, _ int) *g.Node {
	return g.Neg(g.MatMul(g.MatMul(g.Transpose(y), dy), g.Transpose(y)))
}

func solvePullback(dy, y, _ *g.Node, i int) *g.Node {
	db := g.Solve(g.Transpose(y.Args[0]), dy)
	if i == 0 {
		return g.Neg(timesTransposed(db, y))
	}
	return db
}

// detPullback keeps to the inverse where dy divides by the determinant, which then cancels and cannot overflow.
func detPullback(dy, y, x *g.Node, _ int) *g.Node {
	dividesByDet := func(f *g.Node) bool {
		base, _ := g.AsPower(f)
		return g.IsDivisor(f) && base.Same(y)
	}
	if slices.ContainsFunc(g.Factors(dy), dividesByDet) {
		return g.Mul(dy, y, g.Transpose(g.Inv(x)))
	}
	return g.Mul(dy, g.Cofactors(x))
}

// cofactorsPullback relies on sum(dy*y) being a derivative of the determinant along dy and the directions of y,
// in any order.
func cofactorsPullback(dy, y, _ *g.Node, i int) *g.Node {
	directions := append(slices.Clone(y.Args[1:]), dy)
	if i > 0 {
		directions = slices.Delete(directions, i-1, i)
	}
	return g.Cofactors(y.Args[0], directions...)
}

// choleskyPullback is the symmetric part of L⁻ᵀ·Φ(Lᵀ·dL)·L⁻¹, where Φ keeps the lower triangle and half the diagonal
// (Murray, 2016).
func choleskyPullback(dy, y, _ *g.Node, _ int) *g.Node {
	upper, share := g.Transpose(y), g.Mul(g.Half, g.Sub(g.One, g.Apply(op.Sign, g.Diagonals(y.Shape))))
	return g.SymmetricPart(g.Solve(upper, g.Transpose(g.Solve(upper, g.Mul(share, g.MatMul(upper, dy))))))
}

// sortPullback moves each entry back: sorting by the positions that entries came from undoes a sort.
func sortPullback(dy, y, _ *g.Node, i int) *g.Node {
	if i == 1 {
		return g.Zero
	}
	return g.SortBy(dy, g.ArgSort(y.Args[1]))
}
