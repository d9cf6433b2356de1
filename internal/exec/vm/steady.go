package vm

// Conjugate gradients multiply one Hessian by many vectors, and much of that work depends on the point alone. So a
// program may have steady variables. What follows from them is kept in the machine, until they change.

import "slices"

// steadyPart is the program that computes the kept values, into memory from an address on.
type steadyPart struct {
	*Program
	steadyLen, address int
}

// keepSteady turns into kept values what is worth it and depends only on the steady entries, if anything.
func (b *builder) keepSteady(inputLen int, roots []*value) error {
	steadyLen := b.steadyLen
	if steadyLen == 0 {
		return nil
	}
	moves := make([]bool, b.count+1)
	for _, v := range b.reachable(roots) {
		if base, l := v.source(); base.kind == point {
			moves[v.id] = l.offset >= steadyLen || v == base
		} else {
			moves[v.id] = slices.ContainsFunc(v.args, func(arg *value) bool { return moves[arg.id] })
		}
	}
	chosen := b.frontier(roots, func(v *value) bool { return v.kind >= apply && !moves[v.id] && worthKeeping(v) })
	slices.SortStableFunc(chosen, func(v, w *value) int { return w.size() - v.size() }) // so that most are aligned
	p, err := b.assemble(inputLen, chosen)
	if err != nil || p.cost <= steadyLen+p.outputLen || p.outputLen > maxHoisted {
		return err
	}
	for _, v := range chosen {
		v.kind, v.args, v.contents = kept, nil, nil
	}
	b.steady, b.kept = &steadyPart{Program: p, steadyLen: steadyLen}, chosen
	return nil
}

// keeper is what a machine needs for the steady part of its program.
type keeper struct {
	*Machine
	at []float64 // the steady entries for which the kept values hold, or empty
}

// refreshKept computes the kept values unless they hold at x.
func (m *Machine) refreshKept(x []float64) {
	part, k := m.program.steady, m.keeper
	head := x[:min(len(x), part.steadyLen)]
	rest := m.following[:part.steadyLen-len(head)]
	if len(k.at) > 0 && slices.Equal(k.at[:len(head)], head) && slices.Equal(k.at[len(head):], rest) {
		return
	}
	k.Follow(m.following)
	k.at = k.at[:0]
	if k.RunContext(m.ctx, x, m.memory[part.address:][:part.outputLen]) == nil {
		k.at = append(append(k.at, head...), rest...)
	}
}
