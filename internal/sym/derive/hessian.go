package derive

import (
	"context"
	"slices"
	"sync/atomic"

	"gdsh/internal/base/parallel"
	g "gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
)

// Hessian returns the matrix of second derivatives of the scalar f by the entries of vars.
func Hessian(ctx context.Context, f *g.Node, vars []*g.Node) (*g.Node, error) {
	entries, byEntry := usedByEntry(f, vars)
	if byEntry {
		vars = entries
	}
	gradient, err := Gradient(ctx, f, vars)
	switch {
	case err != nil:
		return nil, err
	case byEntry:
		return triangle(ctx, gradient, vars)
	}
	return blocks(ctx, gradient, vars, true)
}

// HessianTimes returns the Hessian times directions, given the gradient, in the shapes of vars.
func HessianTimes(ctx context.Context, gradient, vars, directions []*g.Node) ([]*g.Node, error) {
	return Gradient(ctx, dotAll(gradient, directions), vars)
}

// usedByEntry returns the entries of vars, if f only ever takes them one at a time and they are not too many.
func usedByEntry(f *g.Node, vars []*g.Node) ([]*g.Node, bool) {
	isVar, count := g.Dependents(vars), 0
	for _, v := range vars {
		count += v.Shape.Len()
		if !v.Shape.Known() || count > maxSide {
			return nil, false
		}
	}
	isWholeArray := func(arg *g.Node) bool { return !arg.Shape.IsScalar() && isVar[arg.ID] }
	for _, n := range g.OrderWithin((*g.Node).HasArray, f) {
		if (n.Op != op.Index || !n.Shape.IsScalar() || n.HasSymbolicSize()) &&
			slices.ContainsFunc(n.Args, isWholeArray) {
			return nil, false
		}
	}
	entries := make([]*g.Node, 0, count)
	for _, v := range vars {
		entries = append(entries, entriesOf(v)...)
	}
	return entries, true
}

// triangle returns the Hessian by scalars. It sweeps each entry of the gradient, on
// all cores, for just the variables that occur in it and lie on or above the diagonal.
func triangle(ctx context.Context, gradient, vars []*g.Node) (*g.Node, error) {
	var position g.Table[int]
	for i, v := range vars {
		position.Set(v.ID, i)
	}
	occurring, rows := make([][]*g.Node, len(vars)), make([][]*g.Node, len(vars))
	var size atomic.Int64
	err := parallel.Try(ctx, len(gradient), func(ctx context.Context, i int) (err error) {
		nodes := listVarying(gradient[i])
		if size.Add(int64(len(nodes.Nodes))) > maxSize {
			return errTooLarge
		}
		for _, n := range nodes.Nodes {
			if j, isVar := position.Get(n.ID); isVar && j >= i {
				occurring[i] = append(occurring[i], n)
			}
		}
		rows[i], err = sweepBack(ctx, nodes, g.One, occurring[i])
		return err
	})
	if err != nil {
		return nil, err
	}
	var m matrix
	for i, row := range rows {
		for k, entry := range row {
			j, _ := position.Get(occurring[i][k].ID)
			m.add(entry, g.At(g.Fixed(i)), g.At(g.Fixed(j)), j != i)
		}
	}
	return g.Scatter(g.Matrix(g.Fixed(len(vars)), g.Fixed(len(vars))), m.pieces, m.places), nil
}
