package vm

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	g "gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
)

// reference computes every node entry by entry, sharing nothing with the compiler.
type reference map[g.ID][]float64

func newReference(vars, outputs []*g.Node, x []float64) reference {
	r := reference{}
	for _, v := range vars {
		r[v.ID], x = x[:v.Shape.Len()], x[v.Shape.Len():]
	}
	for _, n := range g.Order(outputs...) {
		if n.Op != op.Var {
			r[n.ID] = r.compute(n)
		}
	}
	return r
}

func (r reference) concat(nodes []*g.Node) []float64 {
	all := []float64{}
	for _, n := range nodes {
		all = append(all, r[n.ID]...)
	}
	return all
}

func (r reference) at(n *g.Node, i, j int) float64 {
	_, cols := n.Shape.Extent()
	return r[n.ID][i*cols+j]
}

func (r reference) broadcastAt(n *g.Node, within g.Shape, i, j int) float64 {
	rows, cols := n.Shape.Extent()
	if n.Shape.Rank == 1 && within.Rank == 2 {
		i = j
	}
	return r.at(n, i%rows, j%cols)
}

func (r reference) dense(n *g.Node) *mat.Dense {
	rows, cols := n.Shape.Extent()
	return mat.NewDense(rows, cols, r[n.ID])
}

// extended computes a node that is built on those known.
func (r reference) extended(root *g.Node) []float64 {
	for _, n := range g.Order(root) {
		if r[n.ID] == nil {
			r[n.ID] = r.compute(n)
		}
	}
	return r[root.ID]
}

func (r reference) compute(n *g.Node) []float64 {
	out := make([]float64, n.Shape.Len())
	rows, cols := n.Shape.Extent()
	switch n.Op {
	case op.Data:
		return n.Array.Data
	case op.Reshape:
		return r[n.Args[0].ID]
	case op.Index:
		for k, at := range n.Places[0].Offsets(n.Args[0].Shape) {
			out[k] = r[n.Args[0].ID][at]
		}
	case op.Scatter:
		for i, piece := range n.Args {
			for k, at := range n.Places[i].Offsets(n.Shape) {
				out[at] += r[piece.ID][k]
			}
		}
	case op.Inv:
		_ = mat.NewDense(rows, cols, out).Inverse(r.dense(n.Args[0]))
	case op.Solve:
		_ = mat.NewDense(rows, cols, out).Solve(r.dense(n.Args[0]), r.dense(n.Args[1]))
	case op.Cholesky:
		var factors mat.Cholesky
		part := g.SymmetricPart(n.Args[0])
		factors.Factorize(mat.NewSymDense(rows, r.extended(part)))
		mat.NewDense(rows, cols, out).Copy(factors.RawU().T())
	case op.Cofactors:
		return r.extended(g.ByInverse(n)[0])
	case op.CumSum:
		for k, x := range r[n.Args[0].ID] {
			out[k] = x
			if k >= cols {
				out[k] += out[k-cols]
			}
		}
	case op.ArgSort, op.SortBy:
		key := r[n.Args[len(n.Args)-1].ID]
		for k, x := range key {
			rank := 0
			for other := k % cols; other < len(key); other += cols {
				rank += int(op.Truth(key[other] < x || key[other] == x && other < k))
			}
			out[rank*cols+k%cols] = float64(k / cols)
			if n.Op == op.SortBy {
				out[rank*cols+k%cols] = r[n.Args[0].ID][k]
			}
		}
	case op.Softmax:
		totals := r.compute(&g.Node{Op: op.LogSumExp, Axis: n.Axis, Shape: n.Shape.Without(n.Axis), Args: n.Args})
		for k, x := range r[n.Args[0].ID] {
			out[k] = math.Exp(x - totals[[]int{0, k % cols, k / cols}[n.Axis+1]])
		}
	default:
		for k := range out {
			out[k] = r.entry(n, k/cols, k%cols)
		}
	}
	return out
}

func (r reference) entry(n *g.Node, i, j int) float64 {
	switch n.Op {
	case op.Number:
		return n.Value.Float64()
	case op.Pi:
		return math.Pi
	case op.Broadcast:
		return r.broadcastAt(n.Args[0], n.Shape, i, j)
	case op.Transpose:
		return r.at(n.Args[0], j, i)
	case op.Diag:
		return r.at(n.Args[0], i, 0) * op.Truth(i == j)
	case op.Diagonal:
		return r.at(n.Args[0], i, i)
	case op.Outer:
		return r.at(n.Args[0], i, 0) * r.at(n.Args[1], j, 0)
	case op.MatMul:
		sum := 0.0
		for k := range n.Args[1].Shape.Dims[0].N {
			sum += r.at(n.Args[0], i, k) * r.at(n.Args[1], k, j)
		}
		return sum
	case op.Det:
		return mat.Det(r.dense(n.Args[0]))
	case op.LogDet:
		return math.Log(mat.Det(r.dense(n.Args[0])))
	}
	if n.Op.HasAxis() {
		return reduceLine(n.Op, r.line(n.Args[0], n.Axis, i))
	}
	return r.entrywise(n, i, j)
}

func (r reference) entrywise(n *g.Node, i, j int) float64 {
	arg := func(k int) float64 { return r.broadcastAt(n.Args[k], n.Shape, i, j) }
	switch {
	case n.Op.IsUnary():
		return n.Op.Unary()(arg(0))
	case n.Op.IsTernary():
		return n.Op.Ternary()(arg(0), arg(1), arg(2))
	}
	result := arg(0)
	for k := 1; k < len(n.Args); k++ {
		result = n.Op.Binary()(result, arg(k))
	}
	return result
}

func (r reference) line(n *g.Node, axis g.Axis, i int) []float64 {
	switch axis {
	case g.Down:
		return mat.Col(nil, i, r.dense(n))
	case g.Across:
		return mat.Row(nil, i, r.dense(n))
	}
	return r[n.ID]
}

func reduceLine(o op.Op, line []float64) float64 {
	switch o {
	case op.Largest:
		return slices.Max(line)
	case op.Smallest:
		return slices.Min(line)
	case op.ArgMax, op.ArgMin:
		extreme := map[op.Op]float64{op.ArgMax: slices.Max(line), op.ArgMin: slices.Min(line)}[o]
		return float64(slices.IndexFunc(line, func(x float64) bool { return x == extreme || math.IsNaN(x) }))
	}
	sum, product, exponentials := 0.0, 1.0, 0.0
	for _, x := range line {
		sum, product, exponentials = sum+x, product*x, exponentials+math.Exp(x)
	}
	return map[op.Op]float64{op.Sum: sum, op.Prod: product, op.LogSumExp: math.Log(exponentials)}[o]
}
