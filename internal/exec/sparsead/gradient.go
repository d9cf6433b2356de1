package sparsead

import (
	"slices"

	"gdsh/internal/base/budget"
	"gdsh/internal/linalg/sparse"
)

// longGradient is the entries from which the outer product of a gradient costs more than two more unknowns do.
const longGradient = 24

// span is a sparse vector: a part of gradients.cols and gradients.entries.
type span struct{ from, to int32 }

func (s span) len() int { return int(s.to - s.from) }

// lift is a node that stands as an unknown of its own in the gradients of those that use it.
type lift struct {
	own  span // its gradient by the variables and the earlier lifts
	full span // its gradient by the variables alone, if a constraint needs it
}

// task computes one gradient.
type task struct {
	slot   int32 // the node whose arguments' gradients are combined; or 0, and lifts are replaced in source
	row    int32 // of the Jacobian, which then takes the place of target; or -1
	source span
	target span
}

// gradients holds the sparse gradients of the nodes that the Jacobian and the Hessian need.
// Columns from n on stand for lifts.
type gradients struct {
	cols     []int32
	entries  []float64
	of       []span // the gradient of each slot, as its users see it
	lifts    []lift
	varying  []task // those whose results depend on the point
	jacobian sparse.Matrix
	work     []float64 // a dense vector of zeros
}

// usage is what the users of a slot ask of it.
type usage struct {
	wanted   bool  // by the objective or a constraint, so not merely watched
	needed   bool  // its gradient
	curved   bool  // its gradient enters the Hessian, and not just beside a single variable's
	varies   bool  // its gradient depends on the point
	listedBy int32 // as a column: the last gradient that has it
}

// planner finds the patterns of gradients.
type planner struct {
	*Tape
	usages   []usage
	constant []task
	count    int32 // of gradients
	budget   *budget.Budget
}

func (t *Tape) planGradients(usages []usage, b *budget.Budget) {
	p := planner{Tape: t, usages: usages, budget: b}
	t.of, t.cols = make([]span, len(t.nodes)), make([]int32, 0, t.n+len(t.args))
	for j := range int32(t.n) {
		t.of[1+j], t.cols = span{j, j + 1}, append(t.cols, j)
	}
	for _, slot := range t.steps {
		if p.usages[slot].needed && b.Err() == nil {
			p.planNode(slot)
		}
	}
	t.jacobian.Start = make([]int32, 1, 1+len(t.rows))
	t.jacobian.Col = make([]int32, 0, len(t.cols)-t.n+len(t.rows))
	for i, r := range t.rows {
		source := t.of[r.slot]
		t.jacobian.Col = p.expand(t.jacobian.Col, source)
		t.jacobian.Start = append(t.jacobian.Start, int32(len(t.jacobian.Col)))
		p.schedule(task{row: int32(i), source: source}, p.usages[r.slot].varies || p.hasLifts(source))
	}
	t.entries, t.work = slices.Repeat([]float64{1}, len(t.cols)), make([]float64, t.n+len(t.lifts))
	t.jacobian.Value = make([]float64, len(t.jacobian.Col))
	t.propagate(p.constant)
}

func (t *Tape) usages() []usage {
	usages := make([]usage, len(t.nodes))
	usages[t.objective.slot].wanted = true
	for _, r := range t.rows {
		usages[r.slot].wanted, usages[r.slot].needed = true, true
	}
	for _, slot := range slices.Backward(t.steps) {
		nd, own := &t.nodes[slot], usages[slot]
		if !own.wanted {
			continue
		}
		args, isCurved := t.args[nd.from:nd.to], len(t.pairs(nd)) > 0
		if isCurved {
			t.hessian.curved = append(t.hessian.curved, slot)
		}
		for k, arg := range args {
			u := &usages[arg]
			besideVariable := nd.kind == product && t.nodes[args[1-k]].kind == input && !u.wanted
			u.needed = u.needed || own.needed || isCurved
			u.curved = u.curved || own.curved || isCurved && !besideVariable
			u.wanted = true
		}
	}
	return usages
}

func (p *planner) planNode(slot int32) {
	nd, u := p.nodes[slot], &p.usages[slot]
	from := int32(len(p.cols))
	p.count++
	u.varies = nd.kind != sum
	for _, arg := range p.args[nd.from:nd.to] {
		p.cols = p.union(p.cols, p.of[arg])
		u.varies = u.varies || p.usages[arg].varies
	}
	own := span{from, int32(len(p.cols))}
	p.schedule(task{slot: slot, row: -1, target: own}, u.varies)
	p.of[slot] = own
	if u.curved && own.len() > longGradient {
		p.of[slot], p.cols = span{own.to, own.to + 1}, append(p.cols, int32(p.n+len(p.lifts)))
		p.lifts, u.varies = append(p.lifts, lift{own: own}), false
	}
}

// union appends the columns of s that the gradient being planned lacks.
func (p *planner) union(cols []int32, s span) []int32 {
	p.budget.Spend(s.len() - 1)
	for _, j := range p.cols[s.from:s.to] {
		if u := &p.usages[j]; u.listedBy != p.count {
			u.listedBy, cols = p.count, append(cols, j)
		}
	}
	return cols
}

func (p *planner) hasLifts(s span) bool {
	return len(p.lifts) > 0 && slices.ContainsFunc(p.cols[s.from:s.to], func(j int32) bool { return int(j) >= p.n })
}

// expand appends the variables that a gradient comes down to once its lifts are replaced.
func (p *planner) expand(cols []int32, s span) []int32 {
	if !p.hasLifts(s) {
		return append(cols, p.cols[s.from:s.to]...)
	}
	for _, j := range p.cols[s.from:s.to] {
		if k := int(j) - p.n; k >= 0 && p.lifts[k].full.len() == 0 && p.budget.Err() == nil {
			full := p.expand(nil, p.lifts[k].own)
			p.cols = append(p.cols, full...)
			p.lifts[k].full = span{int32(len(p.cols) - len(full)), int32(len(p.cols))}
			p.schedule(task{row: -1, source: p.lifts[k].own, target: p.lifts[k].full}, true)
		}
	}
	p.count++
	for _, j := range p.cols[s.from:s.to] {
		if k := int(j) - p.n; k >= 0 {
			cols = p.union(cols, p.lifts[k].full)
		} else {
			cols = p.union(cols, p.of[1+j])
		}
	}
	return cols
}

func (p *planner) schedule(t task, varies bool) {
	if varies {
		p.varying = append(p.varying, t)
	} else {
		p.constant = append(p.constant, t)
	}
}

// propagate carries out tasks in order.
func (t *Tape) propagate(tasks []task) {
	for _, task := range tasks {
		if task.slot != 0 {
			nd := &t.nodes[task.slot]
			for k, arg := range t.args[nd.from:nd.to] {
				t.accumulate(t.partials[int(nd.from)+k], t.of[arg])
			}
		}
		for k := task.source.from; k < task.source.to; k++ {
			if j := int(t.cols[k]); j < t.n {
				t.work[j] += t.entries[k]
			} else {
				t.accumulate(t.entries[k], t.lifts[j-t.n].full)
			}
		}
		cols, entries, weight := t.cols[task.target.from:task.target.to], t.entries[task.target.from:], 1.0
		if task.row >= 0 {
			cols, entries = t.jacobian.Row(int(task.row))
			weight = t.rows[task.row].weight
		}
		for k, j := range cols {
			entries[k], t.work[j] = weight*t.work[j], 0
		}
	}
}

func (t *Tape) accumulate(weight float64, s span) {
	if weight == 0 {
		return
	}
	for k := s.from; k < s.to; k++ {
		t.work[t.cols[k]] += weight * t.entries[k]
	}
}
