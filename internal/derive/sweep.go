// Package derive differentiates graphs.
//
// There is one rule per operation and one reverse sweep. The sweep starts from
// an adjoint of the output and hands each node's adjoint on to its arguments,
// so a gradient costs a small multiple of its function. Jacobians, Hessians
// and directional derivatives are further sweeps over its results.
package derive

import (
	"context"
	"fmt"
	"slices"

	g "gdsh/internal/graph"
	"gdsh/internal/op"
)

// MaxSize bounds the arguments that one derivative may join, in all its nodes.
const MaxSize = 20_000_000

// MaxOrder bounds the order of a derivative.
const MaxOrder = 20

// ErrTooLarge reports a derivative past MaxSize.
var ErrTooLarge = fmt.Errorf("the derivative is too large: the limit is %d operations", MaxSize)

// Gradient returns the derivative of the scalar f by each of vars, in that variable's shape.
func Gradient(ctx context.Context, f *g.Node, vars []*g.Node) ([]*g.Node, error) {
	return Pullback(ctx, f, g.One, vars)
}

// Pullback returns the gradient of sum(seed*f), with seed held fixed.
func Pullback(ctx context.Context, f, seed *g.Node, vars []*g.Node) ([]*g.Node, error) {
	var s sweep
	for _, v := range vars {
		s.steps.Set(v.ID, &step{node: v, varies: true})
	}
	root := s.trace(f)
	root.parts = append(root.parts, part{adjoint: adjoint{value: g.Broadcast(seed, f.Shape)}})
	size := 0
	for i, at := range slices.Backward(s.order) {
		if i%256 == 0 && ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if size += at.handOn(); size > MaxSize {
			return nil, ErrTooLarge
		}
	}
	gradient := make([]*g.Node, len(vars))
	for i, v := range vars {
		gradient[i] = s.trace(v).gather().masked()
	}
	return gradient, nil
}

type sweep struct {
	steps g.Table[*step]
	order []*step // the operations that vary, arguments first
}

// step is a node's part in a sweep.
type step struct {
	node   *g.Node
	varies bool
	uses   []use  // one per argument
	parts  []part // one per use of the node, in the order in which they are written
}

// use is where a node's contribution to an argument goes. Fixing the slots
// beforehand keeps the terms of a derivative in the order of the formula's.
type use struct {
	of   *step
	slot int
}

func (s *sweep) trace(n *g.Node) *step {
	if known, ok := s.steps.Get(n.ID); ok {
		return known
	}
	at := &step{node: n, uses: make([]use, len(n.Args))}
	for i, arg := range n.Args {
		if !arg.HasVar() {
			continue
		}
		if of := s.trace(arg); of.varies {
			at.varies, at.uses[i] = true, use{of, len(of.parts)}
			of.parts = append(of.parts, part{})
		}
	}
	s.steps.Set(n.ID, at)
	if at.varies {
		s.order = append(s.order, at)
	}
	return at
}

// handOn gives the arguments their shares of the node's adjoint, and returns the size of what it built.
func (at *step) handOn() int {
	y, dy := at.node, at.gather()
	at.parts = nil
	if dy.value.IsZero() {
		return 0
	}
	dy.needsMask = dy.needsMask || !hasFiniteSlope(y)
	size := 0
	for i, u := range at.uses {
		if u.of == nil {
			continue
		}
		share := &u.of.parts[u.slot]
		if y.Op.IsElementwise() {
			share.adjoint = dy.throughEntries(y, i)
		} else {
			share.adjoint = dy.through(func(d *g.Node) *g.Node { return pullbacks[y.Op](d, y, y.Args[i], i) })
		}
		if y.Op == op.Index {
			share.place = y.Places[0]
		}
		size += 1 + len(share.value.Args)
	}
	return size
}
