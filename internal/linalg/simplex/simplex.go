// Package simplex solves small linear programs in bounded variables, by the dual simplex method in its active-set
// form (Lemke, 1954), with the ratio test of Harris (1973).
//
// The method keeps n active constraints, the inverse of their normals, and multipliers that are never negative. It
// starts at the corner of the box that the cost prefers, and each step trades an active constraint for the most
// violated one, in O(n²). So rows can be added between solves, and the multipliers bound the optimum at any step.
// Variables should be scaled to ranges near 1.
package simplex

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"gdsh/internal/linalg/simd"
)

const (
	feasible      = 1e-10 // the violation that is let pass, as a distance
	smallestPivot = 1e-9
	harrisSlack   = 1e-12 // by which a multiplier may turn negative, for the sake of a larger pivot
)

// Entry is a coefficient of a row.
type Entry struct {
	Column int
	Value  float64
}

// row says that the sum of its entries is at most limit.
type row struct {
	from, to int // in Program.entries
	limit    float64
	norm     float64 // by which it was divided
}

// Program minimizes cost·x subject to rows and bounds. The zero value is ready for Reset, which reuses its memory.
type Program struct {
	X    []float64 // the vertex reached
	Work int       // multiplications so far

	rows        []row // the lower and upper bound of each variable come first
	entries     []Entry
	active      []int     // rows
	multipliers []float64 // of the active rows
	inverse     []float64 // n edges of n entries: edge k moves active row k by 1, and no other
	pivots      []float64 // the entering row, in terms of the active ones
	blocked     int       // the row that no step could meet, or -1
}

// Reset starts a program with finite bounds and no rows.
func (p *Program) Reset(lo, hi []float64) {
	n := len(lo)
	p.rows, p.entries = p.rows[:0], p.entries[:0]
	for j := range n {
		p.Add([]Entry{{j, -1}}, -lo[j])
		p.Add([]Entry{{j, 1}}, hi[j])
	}
	p.X, p.multipliers, p.pivots = simd.Resized(p.X, n), simd.Resized(p.multipliers, n), simd.Resized(p.pivots, n)
	p.active, p.inverse = simd.Resized(p.active, n), simd.Resized(p.inverse, n*n)
}

// Add adds the row entries·x <= limit.
func (p *Program) Add(entries []Entry, limit float64) {
	norm := math.SmallestNonzeroFloat64
	for _, e := range entries {
		norm = max(norm, math.Abs(e.Value))
	}
	r := row{from: len(p.entries), to: len(p.entries) + len(entries), limit: max(limit/norm, -1e300), norm: norm}
	for _, e := range entries {
		p.entries = append(p.entries, Entry{e.Column, e.Value / norm})
	}
	p.rows = append(p.rows, r)
}

// Aim sets the cost, and goes back to the best corner of the box.
func (p *Program) Aim(cost []float64) {
	clear(p.inverse)
	for j, c := range cost {
		side, sign := 2*j, -1.0
		if c < 0 || c == 0 && math.Abs(p.rows[side+1].limit) < math.Abs(p.rows[side].limit) {
			side, sign = side+1, 1
		}
		p.active[j], p.multipliers[j] = side, math.Abs(c)
		p.X[j], p.edge(j)[j] = sign*p.rows[side].limit, sign
	}
}

// Reaim is Aim after a Solve that succeeded. It walks from that vertex by the primal method, often a short way.
func (p *Program) Reaim(cost []float64) {
	for k := range p.multipliers {
		p.multipliers[k] = -floats.Dot(cost, p.edge(k))
	}
	for range 2 * len(p.X) {
		leaving := floats.MinIdx(p.multipliers)
		if p.multipliers[leaving] >= -harrisSlack {
			return
		}
		entering, slack := p.firstMet(p.edge(leaving))
		if entering < 0 {
			break
		}
		p.express(p.rows[entering])
		p.exchange(entering, leaving, -slack)
	}
	p.Aim(cost)
}

// firstMet returns the row that a step against an edge meets first, or among near ties most squarely, and its slack.
func (p *Program) firstMet(edge []float64) (first int, slack float64) {
	first, shortest := -1, math.Inf(1)
	for i, r := range p.rows {
		if rate := -p.dot(r, edge); rate > smallestPivot {
			own := r.limit - p.dot(r, p.X)
			if step := (max(own, 0) + feasible/2) / rate; step < shortest {
				first, slack, shortest = i, own, step
			}
		}
	}
	p.Work += 2 * (len(p.entries) + len(p.rows))
	return first, slack
}

// express writes a row in terms of the active ones.
func (p *Program) express(r row) {
	for k := range p.pivots {
		p.pivots[k] = p.dot(r, p.edge(k))
	}
	p.Work += len(p.X) * (r.to - r.from + 4)
}

func (p *Program) edge(k int) []float64 { return p.inverse[k*len(p.X):][:len(p.X)] }

func (p *Program) dot(r row, x []float64) (sum float64) {
	for _, e := range p.entries[r.from:r.to] {
		sum += e.Value * x[e.Column]
	}
	return sum
}

// Solve steps to the optimum, and reports false if the rows seem to have no point in common.
// It gives up, with valid multipliers, after more steps than any but a cycling program takes.
func (p *Program) Solve() bool {
	p.blocked = -1
	for range 2 * len(p.rows) {
		entering, violation := -1, feasible
		for i, r := range p.rows {
			if excess := p.dot(r, p.X) - r.limit; excess > violation {
				entering, violation = i, excess
			}
		}
		p.Work += len(p.entries) + 2*len(p.rows)
		if entering < 0 {
			break
		}
		leaving := p.ratioTest(p.rows[entering])
		if leaving < 0 {
			p.blocked = entering
			return false
		}
		p.exchange(entering, leaving, violation)
	}
	return true
}

// ratioTest returns the active row whose multiplier reaches 0 first as that of the entering row grows, or -1.
func (p *Program) ratioTest(entering row) int {
	longest, leaving := math.Inf(1), -1
	p.express(entering)
	for k, pivot := range p.pivots {
		p.multipliers[k] = max(p.multipliers[k], 0)
		if pivot > smallestPivot {
			longest = min(longest, (p.multipliers[k]+harrisSlack)/pivot)
		}
	}
	for k, pivot := range p.pivots {
		if pivot > smallestPivot && p.multipliers[k] <= longest*pivot && (leaving < 0 || pivot > p.pivots[leaving]) {
			leaving = k
		}
	}
	return leaving
}

func (p *Program) exchange(entering, leaving int, violation float64) {
	step, edge := p.multipliers[leaving]/p.pivots[leaving], p.edge(leaving)
	floats.Scale(1/p.pivots[leaving], edge)
	floats.AddScaled(p.X, -violation, edge)
	for k, pivot := range p.pivots {
		if k != leaving && pivot != 0 {
			floats.AddScaled(p.edge(k), -pivot, edge)
			p.multipliers[k] -= step * pivot
			p.Work += 4 + len(edge)/4
		}
	}
	p.active[leaving], p.multipliers[leaving] = entering, step
}

// Multipliers visits the rows whose multipliers are positive, by the order in which they were added.
func (p *Program) Multipliers(visit func(row int, multiplier float64)) {
	for k, i := range p.active {
		p.report(visit, i, p.multipliers[k], harrisSlack)
	}
}

// Conflict visits, after a Solve that failed, rows and weights whose sum no point of the box meets (Farkas's lemma).
func (p *Program) Conflict(visit func(row int, weight float64)) {
	p.report(visit, p.blocked, 1, 0)
	for k, i := range p.active {
		p.report(visit, i, -p.pivots[k], harrisSlack)
	}
}

func (p *Program) report(visit func(int, float64), i int, weight, noise float64) {
	if added := i - 2*len(p.X); added >= 0 && weight > noise {
		visit(added, min(weight/p.rows[i].norm, math.MaxFloat64))
	}
}
