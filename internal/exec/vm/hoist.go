package vm

import (
	"context"
	"slices"

	"gdsh/internal/ir/op"
	"gdsh/internal/linalg/simd"
)

const (
	// smallArray is the most entries that are always cheaper to keep than to compute again.
	smallArray = 1 << 16
	// maxHoisted is the most entries kept to save work that could run block by block.
	maxHoisted = 1 << 24
)

// hoist computes the parts of roots that do not depend on the variables, and turns them into data.
func (b *builder) hoist(ctx context.Context, roots []*value) error {
	hoisted := b.frontier(roots, func(v *value) bool { return !v.varying && worthKeeping(v) })
	if len(hoisted) == 0 {
		return nil
	}
	setup, err := b.assemble(0, hoisted)
	if err != nil {
		return err
	}
	out := simd.Make[float64](setup.outputLen)
	m := setup.NewMachine()
	if err := m.RunContext(ctx, nil, out); err != nil {
		return err
	}
	b.metSingular = m.MetSingular()
	for _, v := range hoisted {
		v.kind, v.args, v.contents, out = data, nil, &contents{data: out[:v.size()]}, out[v.size():]
		if v.isScalar() {
			v.kind, v.number = constant, v.data[0]
		}
	}
	return nil
}

// frontier returns the chosen values that roots need other than through chosen ones.
func (b *builder) frontier(roots []*value, isChosen func(*value) bool) (chosen []*value) {
	needed := make([]bool, b.count+1)
	for _, root := range roots {
		needed[root.id] = true
	}
	for _, v := range slices.Backward(b.reachable(roots)) {
		switch {
		case !needed[v.id]:
		case isChosen(v):
			chosen = append(chosen, v)
		default:
			for _, arg := range v.args {
				needed[arg.id] = true
			}
		}
	}
	return chosen
}

func worthKeeping(v *value) bool {
	switch {
	case v.kind == constant, v.kind == data, v.kind == visit, v.kind == factors: // the machine keeps those
		return false
	case v.kind == view:
		return v.isScalar() || !v.isDense() && v.size() <= smallArray
	case !v.streams():
		return true
	case v.kind == join, v.kind == diagonal, v.kind == apply && entryCost(v) < op.CallCost:
		return v.size() <= smallArray
	}
	return v.size() <= maxHoisted
}
