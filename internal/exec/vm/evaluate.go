package vm

import (
	"cmp"
	"context"
	"slices"

	"gdsh/internal/ir/array"
	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
	"gdsh/internal/linalg/simd"
	"gdsh/internal/sym/stabilize"
)

// Evaluate computes a closed node. With nothing to gain from reordering, it rounds as the formula is written.
func Evaluate(ctx context.Context, n *graph.Node) (*array.Array, error) {
	result, _, err := EvaluateNoting(ctx, n)
	return result, err
}

// EvaluateNoting is like [Evaluate], and also reports what [Machine.MetSingular] does.
func EvaluateNoting(ctx context.Context, n *graph.Node) (result *array.Array, metSingular bool, err error) {
	switch n.Op {
	case op.Data:
		return n.Array, false, nil
	case op.Number:
		return array.Scalar(n.Value.Float64()), false, nil
	}
	outputs := []*graph.Node{n}
	if err := checkInterface(nil, outputs); err != nil {
		return nil, false, err
	}
	b := newBuilder(unrolledLen)
	b.strict = true
	roots, err := b.lower(ctx, nil, stabilize.Rewrite(outputs, nil))
	if err != nil {
		return nil, false, err
	}
	entries, err := b.evaluate(ctx, roots[0])
	if err != nil {
		return nil, false, err
	}
	return n.Shape.Array(entries), b.metSingular, nil
}

func (b *builder) evaluate(ctx context.Context, v *value) ([]float64, error) {
	switch base, l := v.source(); {
	case v.kind == constant:
		return []float64{v.number}, nil
	case base.kind == data && v.isDense():
		return base.data[l.offset:][:v.size():v.size()], nil
	}
	p, err := b.assemble(0, []*value{b.dense(v)})
	if err != nil {
		return nil, err
	}
	m := p.NewMachine()
	defer func() { b.metSingular = m.MetSingular() }()
	if len(p.arraysOut) == 1 && p.memoryLen < 2*p.outputLen {
		// The result is most of the machine's memory, so it can stay there.
		m.watch(ctx)
		m.compute(nil)
		out := slices.Clip(p.arraysOut[0].from.in(m.memory).entries())
		return out, cmp.Or(ctx.Err(), m.Failure(out))
	}
	out := simd.Make[float64](p.outputLen)
	err = m.RunContext(ctx, nil, out)
	return out, cmp.Or(err, m.Failure(out))
}
