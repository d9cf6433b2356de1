package sparsead

// Values are not computed in the order of the tape. The calls of one function that do not wait for each other are
// made together, so that vector kernels can take them, however the formulas were typed.

import (
	"cmp"
	"math"
	"slices"

	"gdsh/internal/linalg/simd"
)

// noKernel marks a phase of the operations that are not functions.
const noKernel = -1

// A phase is operations that are carried out together. Its depth counts the functions that come before them.
type phase struct {
	phaseKey
	slots []int32
}

type phaseKey struct{ depth, kernel int32 }

// planPhases sorts the steps into phases.
func (t *Tape) planPhases() {
	if len(t.kernels) == 0 {
		t.phases = []phase{{phaseKey{0, noKernel}, t.steps}}
		return
	}
	depths, numbers, last := make([]int32, len(t.nodes)), map[phaseKey]int{}, 0
	for _, slot := range t.steps {
		nd, key := &t.nodes[slot], phaseKey{kernel: noKernel}
		for _, arg := range t.args[nd.from:nd.to] {
			key.depth = max(key.depth, depths[arg])
		}
		depths[slot] = key.depth
		if nd.kind == function {
			key.kernel, depths[slot] = nd.detail, key.depth+1
		}
		if len(t.phases) == 0 || t.phases[last].phaseKey != key {
			if _, known := numbers[key]; !known {
				numbers[key], t.phases = len(t.phases), append(t.phases, phase{phaseKey: key})
			}
			last = numbers[key]
		}
		t.phases[last].slots = append(t.phases[last].slots, slot)
	}
	slices.SortFunc(t.phases, func(p, q phase) int {
		return cmp.Or(cmp.Compare(p.depth, q.depth), cmp.Compare(p.kernel, q.kernel))
	})
}

// Values returns the objective at x, and writes the constraints.
func (t *Tape) Values(x, constraints []float64) float64 {
	copy(t.values[1:], x[:t.n])
	for _, b := range t.blocks {
		b.evaluate(t.values)
	}
	for _, p := range t.phases {
		if p.kernel == noKernel {
			t.runArithmetic(p.slots)
		} else {
			t.runKernel(t.kernels[p.kernel], p.slots)
		}
	}
	t.read(constraints, t.rows)
	return t.objective.weight * t.values[t.objective.slot]
}

func (t *Tape) runArithmetic(slots []int32) {
	values := t.values
	for _, slot := range slots {
		nd := &t.nodes[slot]
		args, partials := t.args[nd.from:nd.to], t.partials[nd.from:nd.to]
		switch nd.kind {
		case sum:
			total := 0.0
			for k, arg := range args {
				total += partials[k] * values[arg]
			}
			values[slot] = total
		case product:
			a, b := values[args[0]], values[args[1]]
			values[slot], partials[0], partials[1] = a*b, b, a
		case power:
			values[slot], partials[0], t.seconds[nd.seconds] = raise(values[args[0]], t.exponents[nd.detail])
		case input, function, external:
		}
	}
}

// runKernel finds the values and the derivatives of some calls of k.
func (t *Tape) runKernel(k *kernel, slots []int32) {
	const most, fewest = 256, 16 // calls that stay in the cache, and that pay for compiling a program over many
	together := most
	if len(slots) < fewest {
		together = 1
	}
	for batch := range slices.Chunk(slots, together) {
		t.runBatch(k, batch)
	}
}

func (t *Tape) runBatch(k *kernel, slots []int32) {
	n := len(slots)
	k.in, k.out = simd.Resized(k.in, n*k.arity), simd.Resized(k.out, n*(1+k.arity+len(k.pairs)))
	for i, slot := range slots {
		for j, arg := range t.args[t.nodes[slot].from:][:k.arity] {
			k.in[j*n+i] = t.values[arg]
		}
	}
	if n == 1 {
		k.machine.Run(k.in, k.out)
	} else {
		k.machine.RunMany(n, k.in, k.out)
	}
	firsts, seconds := k.out[n:], k.out[n*(1+k.arity):]
	for i, slot := range slots {
		nd := &t.nodes[slot]
		t.values[slot] = k.out[i]
		for j := range k.arity {
			t.partials[int(nd.from)+j] = firsts[j*n+i]
		}
		for j := range k.pairs {
			t.seconds[int(nd.seconds)+j] = seconds[j*n+i]
		}
	}
}

// raise returns x^p with its first and second derivatives.
func raise(x, p float64) (y, first, second float64) {
	switch p {
	case 2:
		return x * x, 2 * x, 2
	case -1:
		y = 1 / x
		return y, -y * y, 2 * y * y * y
	}
	y = math.Pow(x, p)
	if y == 0 || math.IsInf(y, 0) {
		return y, p * math.Pow(x, p-1), p * (p - 1) * math.Pow(x, p-2)
	}
	first = p * y / x
	return y, first, (p - 1) * first / x
}
