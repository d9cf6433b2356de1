package sparsead

import (
	"math"

	"gdsh/internal/base/budget"
	"gdsh/internal/linalg/sparse"
)

type hessian struct {
	curved    []int32 // the slots that have second derivatives
	matrix    *sparse.Symmetric
	positions []int32 // in matrix, of each product that Hessian forms
}

var ownPairs = [...][]pair{product: {{1, 0}}, power: {{0, 0}}, external: nil}

// pairs returns the arguments by which a node has second derivatives. Those of a block are kept apart.
func (t *Tape) pairs(nd *node) []pair {
	if nd.kind == function {
		return t.kernels[nd.detail].pairs
	}
	return ownPairs[nd.kind]
}

// planHessian lists the place of each product in the order in which Hessian forms them.
func (t *Tape) planHessian(b *budget.Budget) {
	var rows, cols []int32
	outer := func(left, right []int32, isTriangle bool) {
		if !b.Spend(len(left) * len(right)) {
			return
		}
		for k, i := range left {
			if isTriangle {
				right = left[:k+1]
			}
			for range right {
				rows = append(rows, i)
			}
			cols = append(cols, right...)
		}
	}
	for _, slot := range t.hessian.curved {
		nd := &t.nodes[slot]
		for _, p := range t.pairs(nd) {
			u, v := t.of[t.args[nd.from+p.a]], t.of[t.args[nd.from+p.b]]
			outer(t.cols[u.from:u.to], t.cols[v.from:v.to], p.a == p.b)
		}
	}
	for _, bl := range t.derived {
		variables := make([]int32, len(bl.inputs))
		for i, slot := range bl.inputs {
			variables[i] = slot - 1
		}
		outer(variables, variables, true)
	}
	for k, l := range t.lifts {
		multiplier := []int32{int32(t.n + len(t.lifts) + k)}
		outer(multiplier, t.cols[l.own.from:l.own.to], false)
		outer(multiplier, []int32{int32(t.n + k)}, false)
	}
	t.hessian.matrix, t.hessian.positions = sparse.Merge(t.n+2*len(t.lifts), rows, cols)
}

// Hessian returns the second derivatives of weight*objective + multipliers·constraints, after Derivatives.
// Its unknowns past the variables are auxiliary, and their block has as many positive eigenvalues as negative ones.
// It is the same matrix at every call, and the caller may change its values.
func (t *Tape) Hessian(weight float64, multipliers []float64) *sparse.Symmetric {
	t.sweep(weight, multipliers)
	values, positions := t.hessian.matrix.Value, t.hessian.positions
	clear(values)
	for _, slot := range t.hessian.curved {
		nd, adjoint := &t.nodes[slot], t.adjoints[slot]
		for k, p := range t.pairs(nd) {
			u, v := t.of[t.args[nd.from+p.a]], t.of[t.args[nd.from+p.b]]
			factor := adjoint * t.seconds[int(nd.seconds)+k]
			for i := u.from; i < u.to; i++ {
				if p.a == p.b {
					v.to = i + 1
				}
				if left := factor * t.entries[i]; adjoint != 0 && t.entries[i] != 0 {
					for j := v.from; j < v.to; j++ {
						term := left * t.entries[j]
						if p.a != p.b && t.cols[i] == t.cols[j] { // its mirror image has the same place
							term *= 2
						}
						values[positions[j-v.from]] += term
					}
				}
				positions = positions[v.len():]
			}
		}
	}
	add := func(terms ...float64) {
		for k, term := range terms {
			values[positions[k]] += term
		}
		positions = positions[len(terms):]
	}
	for _, bl := range t.derived {
		bl.curve(t.adjoints)
		for i := range bl.inputs {
			add(bl.seconds[i*len(bl.inputs):][:i+1]...)
		}
	}
	for _, l := range t.lifts {
		add(t.entries[l.own.from:l.own.to]...)
		add(-1)
	}
	return t.hessian.matrix
}

// Magnitudes returns what the objective would be if no terms cancelled and the variables had the given sizes, and
// writes the same for each constraint and for each entry of the gradient of weight*objective +
// multipliers·constraints. Rounding errors are of the order of these times the precision (Wilkinson's running error
// analysis). It follows Derivatives, and leaves out terms that are not finite.
func (t *Tape) Magnitudes(sizes []float64, weight float64, multipliers, constraints, gradient []float64) float64 {
	magnitudes, adjoints := t.magnitudes, t.adjoints
	magnitudes[0] = 1
	copy(magnitudes[1:], sizes[:t.n])
	for _, slot := range t.steps {
		nd, total := &t.nodes[slot], 0.0
		if nd.kind != sum {
			total = finiteSize(t.values[slot])
		}
		for k := nd.from; k < nd.to; k++ {
			total += finiteSize(t.partials[k] * magnitudes[t.args[k]])
		}
		magnitudes[slot] = total
	}
	clear(adjoints)
	adjoints[t.objective.slot] = math.Abs(weight * t.objective.weight)
	for i, r := range t.rows {
		constraints[i] = math.Abs(r.weight) * magnitudes[r.slot]
		adjoints[r.slot] += math.Abs(multipliers[i] * r.weight)
	}
	for i := len(t.steps) - 1; i >= 0; i-- {
		nd, adjoint := &t.nodes[t.steps[i]], adjoints[t.steps[i]]
		args := t.args[nd.from:nd.to]
		for k, partial := range t.partials[nd.from:nd.to] {
			adjoints[args[k]] += finiteSize(adjoint * partial)
		}
		if nd.kind == sum {
			continue
		}
		for k, p := range t.pairs(nd) {
			second := adjoint * t.seconds[int(nd.seconds)+k]
			adjoints[args[p.a]] += finiteSize(second * magnitudes[args[p.b]])
			adjoints[args[p.b]] += finiteSize(second * magnitudes[args[p.a]])
		}
	}
	for _, bl := range t.derived {
		for i := range len(bl.seconds) / max(1, len(bl.inputs)) { // none before the first Hessian
			total, row := 0.0, bl.seconds[i*len(bl.inputs):]
			for j, slot := range bl.inputs {
				total += finiteSize(row[j] * magnitudes[slot])
			}
			adjoints[bl.inputs[i]] += total
		}
	}
	copy(gradient, adjoints[1:1+t.n])
	return math.Abs(t.objective.weight) * magnitudes[t.objective.slot]
}

func finiteSize(x float64) float64 {
	if size := math.Abs(x); size <= math.MaxFloat64 {
		return size
	}
	return 0
}
