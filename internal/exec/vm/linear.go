package vm

import (
	"math"
	"slices"

	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
	"gdsh/internal/linalg/dense"
	"gdsh/internal/linalg/simd"
)

func (l *lowering) linearAlgebra(n *graph.Node) *value {
	rows, cols := n.Shape.Extent()
	args := l.all(l.args)
	result := value{kind: factored, op: n.Op, rows: rows, cols: cols}
	switch a := args[0]; {
	case a.size() == 0:
		return l.broadcast(l.number(op.Truth(n.Op == op.Det)), rows, cols)
	case n.Op == op.MatMul:
		return l.chainProduct(l.nodes.Number(n))
	case n.Op == op.Outer:
		return l.mul(a, l.transpose(args[1]))
	case n.Op == op.Cholesky:
		result.kind = decomposed
		return l.shared(result, l.dense(l.mul(l.number(0.5), l.add(a, l.transpose(a)))))
	case n.Op == op.Cofactors && len(args) > 1:
		result.kind = decomposed
		for i, arg := range args {
			args[i] = l.contiguous(arg)
		}
		return l.fresh(result, args...)
	}
	// A matrix and its transpose share their factors, with all that is computed from them.
	args[0] = l.contiguous(args[0])
	if args[0].isTransposed() {
		args[0], result.code = l.transpose(args[0]), ofTranspose
	}
	of := value{kind: factors, rows: 1, cols: 1}
	if l.isKnownSymmetric(l.args[0]) {
		of.code = ofSymmetric
	}
	return l.shared(result, append(args, l.shared(of, args[0]))...)
}

// isSymmetric reports whether node i is a matrix whose form shows it to equal its transpose.
func (l *lowering) isSymmetric(i int) bool {
	n, args := l.nodes.Nodes[i], l.nodes.Args(i)
	switch {
	case n.Shape.Rank < 2 || !n.Shape.IsSquare():
		return false
	case n.Op == op.Data:
		for k, size := 0, n.Array.Rows; k < size; k++ {
			for j, x := range n.Array.Row(k)[:k] {
				if x != n.Array.Data[j*size+k] {
					return false
				}
			}
		}
		return true
	case n.Op.IsElementwise(), n.Op == op.Broadcast, n.Op == op.Transpose, n.Op == op.Inv:
		return !slices.ContainsFunc(args, func(arg int32) bool {
			return !l.nodes.Nodes[arg].Shape.IsScalar() && !l.isKnownSymmetric(arg)
		})
	}
	return n.Op == op.Diag
}

func (l *lowering) isKnownSymmetric(node int32) bool {
	note := &l.notes[node]
	if !note.judged {
		note.symmetric, note.judged = l.isSymmetric(int(node)), true
	}
	return note.symmetric
}

// contiguous returns x with its entries one after another, by rows or by columns.
func (b *builder) contiguous(x *value) *value {
	if x.isTransposed() {
		return x
	}
	return b.dense(x)
}

// A factorization is what a machine keeps for the factors of a matrix.
type factorization struct {
	dense.Solver
	matrix  dense.Matrix
	current *whole // the step that last factored into it
}

// factorsAt returns the factorization that a value of the kind factors stands for. It is found by the address of
// that value, and so is reused when the address is.
func (m *Machine) factorsAt(address int) *factorization {
	if m.factorizations[address] == nil {
		if m.factorizations == nil {
			m.factorizations = map[int]*factorization{}
		}
		m.factorizations[address] = new(factorization)
	}
	return m.factorizations[address]
}

func (m *Machine) runFactors(w *whole) {
	f := m.factorsAt(w.dst.offset)
	if f.current == w && !w.varying {
		return
	}
	f.matrix, f.Symmetric = w.args[0].in(m.memory).matrix(), w.code == ofSymmetric
	f.Factor(m.ctx, f.matrix)
	f.current = w
	m.forgetIfStopped(f)
}

func (m *Machine) forgetIfStopped(f *factorization) {
	if m.stopped() {
		f.current = nil
	}
}

// runFactored computes what follows from the factors, which are the last argument. The first is their matrix.
// Where that is singular, exactly or to rounding, its inverse and all solutions are NaN.
func (m *Machine) runFactored(w *whole, out window) {
	f, transposed := m.factorsAt(w.args[len(w.args)-1].offset), w.code == ofTranspose
	defer m.forgetIfStopped(f)
	switch {
	case f.HasNaN():
		simd.Fill(out.entries(), math.NaN())
	case w.op == op.Det:
		out.entries()[0] = f.Det().Value()
	case w.op == op.LogDet:
		out.entries()[0] = f.Det().Log()
	case w.op == op.Cofactors:
		m.cofactors(f, out, transposed)
	case f.IsSingular(m.ctx, f.matrix):
		m.metSingular = true
		simd.Fill(out.entries(), math.NaN())
	case w.op == op.Inv:
		m.invert(f, out, transposed)
	default:
		w.args[1].in(m.memory).copyRows(out.entries(), 0)
		f.Solve(m.ctx, out.matrix(), transposed)
	}
}

func (m *Machine) invert(f *factorization, out window, transposed bool) {
	inverse := out.matrix()
	f.Inverse(m.ctx, inverse)
	for i := 0; transposed && i < out.rows; i++ {
		for j := range i {
			upper, lower := inverse.At(j, i), inverse.At(i, j)
			inverse.Set(i, j, upper)
			inverse.Set(j, i, lower)
		}
	}
}

// cofactors takes det(a)*inv(a).T where it can, which is accurate however large the condition (Stewart, 1998).
func (m *Machine) cofactors(f *factorization, out window, transposed bool) {
	const leastNormal = 0x1p-1022
	singular, det := f.IsSingular(m.ctx, f.matrix), f.Det().Value()
	if singular || math.Abs(det) < leastNormal || math.IsInf(det, 0) {
		a := f.matrix
		if transposed {
			a = a.T()
		}
		dense.Cofactors(m.ctx, out.matrix(), a, nil)
		return
	}
	m.invert(f, out, !transposed)
	simd.Affine(out.entries(), out.entries(), det, 0)
}

// MetSingular reports whether the last [Machine.RunContext] solved with, or inverted, a singular matrix.
func (m *Machine) MetSingular() bool { return m.metSingular || m.program.metSingular }

func (m *Machine) runDecomposed(w *whole, out window) {
	a := w.args[0].in(m.memory).matrix()
	if w.op == op.Cofactors {
		directions := make([]dense.Matrix, len(w.args)-1)
		for k := range directions {
			directions[k] = w.args[k+1].in(m.memory).matrix()
		}
		dense.Cofactors(m.ctx, out.matrix(), a, directions)
		return
	}
	if !m.cholesky.Factor(m.ctx, a) {
		simd.Fill(out.entries(), math.NaN())
		return
	}
	factor := out.matrix()
	simd.Copy(factor, m.cholesky.L().Matrix)
	for i := range out.rows {
		clear(factor.Row(i)[i+1:])
	}
}
