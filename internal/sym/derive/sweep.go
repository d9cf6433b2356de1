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

	"gdsh/internal/base/xslices"
	g "gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
)

// maxSize bounds the arguments that one derivative may join, in all its nodes.
const maxSize = 20_000_000

// maxOrder bounds the order of a derivative.
const maxOrder = 20

// errTooLarge reports a derivative past maxSize.
var errTooLarge = fmt.Errorf("the derivative is too large: the limit is %d operations", maxSize)

// Gradient returns the derivative of the scalar f by each of vars, in that variable's shape.
func Gradient(ctx context.Context, f *g.Node, vars []*g.Node) ([]*g.Node, error) {
	return Pullback(ctx, f, g.One, vars)
}

// Pullback returns the gradient of sum(seed*f), with seed held fixed.
func Pullback(ctx context.Context, f, seed *g.Node, vars []*g.Node) ([]*g.Node, error) {
	return sweepBack(ctx, listVarying(f), seed, vars)
}

func listVarying(f *g.Node) *g.Listing { return g.ListWithin((*g.Node).HasVar, f) }

// sweepBack is Pullback for the root of a listing.
func sweepBack(ctx context.Context, nodes *g.Listing, seed *g.Node, vars []*g.Node) ([]*g.Node, error) {
	s := newSweep(nodes, vars)
	if root := nodes.Roots[0]; s.varies(root) {
		s.partsOf(root)[0].value = g.Broadcast(seed, nodes.Nodes[root].Shape)
	}
	size := 0
	for i := range slices.Backward(s.steps) {
		if i%256 == 0 && ctx.Err() != nil {
			return nil, ctx.Err()
		}
		built, err := s.handOn(ctx, int32(i))
		if err != nil {
			return nil, err
		}
		size += built
		if size > maxSize {
			return nil, errTooLarge
		}
	}
	gradient := make([]*g.Node, len(vars))
	for i, v := range vars {
		gradient[i] = gather(v, s.partsOf(nodes.Number(v))).masked()
	}
	return gradient, nil
}

// A sweep gives each use of a node a slot for its part of that node's adjoint. Fixing the
// slots beforehand keeps the terms of a derivative in the order of the formula's.
type sweep struct {
	nodes *g.Listing
	steps []step  // by the nodes' numbers
	slots []int32 // for each argument of each operation, which use of that argument it is
	parts []part
}

// step is a node's share of a sweep.
type step struct {
	isVar, varies        bool
	uses                 int32
	firstPart, firstSlot int32
}

func newSweep(nodes *g.Listing, vars []*g.Node) *sweep {
	s := &sweep{nodes: nodes, steps: make([]step, len(nodes.Nodes))}
	for _, v := range vars {
		if i := nodes.Number(v); i != g.Unlisted {
			s.steps[i].isVar = true
		}
	}
	var slots, parts int32
	for i := range s.steps {
		at, args := &s.steps[i], nodes.Args(i)
		at.varies = at.isVar || slices.ContainsFunc(args, s.varies)
		at.firstSlot, slots = slots, slots+int32(len(args))
	}
	s.slots = make([]int32, slots)
	if root := nodes.Roots[0]; s.varies(root) {
		s.use(root)
	}
	for i := range s.steps {
		s.steps[i].firstPart, parts = parts, parts+s.steps[i].uses
	}
	s.parts = make([]part, parts)
	return s
}

func (s *sweep) varies(node int32) bool { return node != g.Unlisted && s.steps[node].varies }

// use counts a use of a node that varies, and returns how many are written before it.
func (s *sweep) use(node int32) int32 {
	at := &s.steps[node]
	if at.uses == 0 && !at.isVar {
		for i, arg := range s.nodes.Args(int(node)) {
			if s.varies(arg) {
				s.slots[int(at.firstSlot)+i] = s.use(arg)
			}
		}
	}
	at.uses++
	return at.uses - 1
}

func (s *sweep) partsOf(node int32) []part {
	if node == g.Unlisted {
		return nil
	}
	return s.parts[s.steps[node].firstPart:][:s.steps[node].uses]
}

// handOn gives the arguments their shares of a node's adjoint, and returns the size of what it built.
func (s *sweep) handOn(ctx context.Context, node int32) (int, error) {
	at, y := s.steps[node], s.nodes.Nodes[node]
	if at.uses == 0 || at.isVar {
		return 0, nil
	}
	steep := Steepness(y) != nil || slices.ContainsFunc(s.partsOf(node), func(p part) bool { return p.steep })
	dy := gather(y, s.partsOf(node))
	if dy.value.IsZero() {
		return 0, nil
	}
	var ofBody []adjoint
	if y.Op.HasBody() {
		var err error
		ofBody, err = throughBody(ctx, dy, y, xslices.Map(s.nodes.Args(int(node)), s.varies))
		if err != nil {
			return 0, err
		}
	}
	dy.needsMask, dy.steep = dy.needsMask || !hasFinitePartial(y), steep
	size, together := 0, partialsTogether(y)
	for i, arg := range s.nodes.Args(int(node)) {
		if !s.varies(arg) {
			continue
		}
		share := &s.partsOf(arg)[s.slots[int(at.firstSlot)+i]]
		switch {
		case ofBody != nil:
			share.adjoint = ofBody[i]
		case together != nil:
			share.adjoint = dy.throughEntries(y, i, together[i])
		case y.Op.IsElementwise() && y.Op.IsStep():
			share.adjoint = dy.throughEntries(y, i, g.Zero)
		case y.Op.IsElementwise():
			share.adjoint = dy.throughEntries(y, i, partialRules[y.Op](y, y.Args[i], i))
		default:
			share.adjoint = dy.through(func(d *g.Node) *g.Node { return pullbacks[y.Op](d, y, y.Args[i], i) })
		}
		if y.Op == op.Index {
			share.index = y
		}
		size += 1 + len(share.value.Args)
	}
	return size, nil
}
