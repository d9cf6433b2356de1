package sparsead

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"gdsh/internal/base/budget"
	"gdsh/internal/ir/graph"
)

// builder writes a graph out on a tape.
type builder struct {
	*Tape
	ctx      context.Context
	budget   *budget.Budget
	failure  error
	first    map[graph.ID]int32 // the first slot of each variable
	kernelOf map[graph.ID]int32
	known    map[graph.ID][]float64
	arena    []term
	scratch  []term
}

func newBuilder(ctx context.Context, vars []*graph.Node) *builder {
	b := &builder{
		Tape: &Tape{}, ctx: ctx, budget: budget.New(ctx, MaxOperations), first: make(map[graph.ID]int32, len(vars)),
		kernelOf: map[graph.ID]int32{}, known: map[graph.ID][]float64{},
	}
	for _, v := range vars {
		b.first[v.ID] = int32(1 + b.n)
		b.n += v.Shape.Len()
	}
	b.nodes = make([]node, 1+b.n, 2*b.n+64)
	return b
}

func (b *builder) err() error {
	if errors.Is(b.budget.Err(), budget.ErrExhausted) {
		return ErrTooLarge
	}
	return cmp.Or(b.failure, b.budget.Err())
}

// each returns the n terms that entry gives.
func (b *builder) each(n int, entry func(i int) term) []term {
	if len(b.arena) < n || b.arena == nil {
		b.arena = make([]term, max(n, 128))
	}
	terms := b.arena[:n:n]
	b.arena = b.arena[n:]
	for i := range terms {
		terms[i] = entry(i)
	}
	return terms
}

// reserve makes room for so many more arguments.
func (b *builder) reserve(edges int) {
	b.args, b.partials = slices.Grow(b.args, edges), slices.Grow(b.partials, edges)
}

// add returns the sum of terms, which is a constant if one of them is infinite.
func (b *builder) add(terms ...term) term {
	from := len(b.args)
	for _, t := range terms {
		if t.slot == 0 && math.IsInf(t.weight, 0) {
			b.args, b.partials = b.args[:from], b.partials[:from]
			return t
		}
		if t.weight != 0 {
			b.args, b.partials = append(b.args, t.slot), append(b.partials, t.weight)
		}
	}
	switch len(b.args) - from {
	case 0:
		return term{}
	case 1:
		only := term{b.args[from], b.partials[from]}
		b.args, b.partials = b.args[:from], b.partials[:from]
		return only
	}
	return b.push(node{kind: sum, from: int32(from)})
}

// times returns the product of two terms. A factor that is known to be 0 makes it 0.
func (b *builder) times(x, y term) term {
	switch {
	case x.weight == 0 || y.weight == 0:
		return term{}
	case x.slot == 0 || y.slot == 0:
		return term{x.slot + y.slot, x.weight * y.weight}
	}
	b.args, b.partials = append(b.args, x.slot, y.slot), append(b.partials, 0, 0)
	b.seconds = append(b.seconds, 1)
	slot := b.push(node{kind: product, from: int32(len(b.args) - 2), seconds: int32(len(b.seconds) - 1)}).slot
	return term{slot, x.weight * y.weight}
}

// apply returns a curved operation with so many second derivatives. It overwrites the operands.
func (b *builder) apply(k kind, detail int32, seconds int, operands ...term) term {
	for i, t := range operands {
		if t.weight != 1 {
			b.args, b.partials = append(b.args, t.slot), append(b.partials, t.weight)
			operands[i] = b.push(node{kind: sum, from: int32(len(b.args) - 1)})
		}
	}
	nd := node{kind: k, from: int32(len(b.args)), detail: detail, seconds: int32(len(b.seconds))}
	for _, t := range operands {
		b.args, b.partials = append(b.args, t.slot), append(b.partials, 0)
	}
	b.seconds = append(b.seconds, make([]float64, seconds)...)
	return b.push(nd)
}

// push adds a node whose arguments are the last that were listed.
func (b *builder) push(nd node) term {
	nd.to = int32(len(b.args))
	b.nodes = append(b.nodes, nd)
	return term{int32(len(b.nodes) - 1), 1}
}

// pairwise combines terms, of which there must be some, in a balanced tree so that gradients stay short.
func pairwise(terms []term, both func(x, y term) term) term {
	if len(terms) == 1 {
		return terms[0]
	}
	return both(pairwise(terms[:len(terms)/2], both), pairwise(terms[len(terms)/2:], both))
}
