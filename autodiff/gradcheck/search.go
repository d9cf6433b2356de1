package gradcheck

// The search for a repair. An edit multiplies, adds to or replaces one site of a script. It explains the slip if,
// made in the claim, it gives the derivative at every point sampled; or, made in the derivative, it gives the claim,
// which is the only way for a claim that is numbers. A weight that an edit leaves open is fitted by least squares
// and rounded to a plain constant. Edits are compiled in batches, which share all but the paths to their sites, and
// are screened at the witness before they are tried at all points.

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	g "gdsh/internal/ir/graph"
)

type action int

const (
	multiply action = iota
	add
	replace
)

type edit struct {
	site     *site
	action   action
	operand  *g.Node
	kind     Kind // of a replacement
	weighted bool // the operand may need a constant factor
}

// A move lists the edits of one sort at a site.
type move func(*site) []edit

// result returns what the edit leaves at its site.
func (e edit) result() *g.Node {
	switch e.action {
	case multiply:
		return g.Mul(e.operand, e.site.node)
	case add:
		return g.Add(e.site.node, e.operand)
	}
	return e.operand
}

func (e edit) times(weight *g.Node) edit {
	e.operand, e.weighted = g.Mul(weight, e.operand), false
	return e
}

// effect returns how much of derivative - claim the edit accounts for, or nil if it cannot be made.
func (q *inquiry) effect(e edit) *g.Node {
	s := e.site.script
	if !q.budget.Spend(rebuildCost * s.size) {
		return nil
	}
	lines := e.site.put(e.result())
	if lines == nil {
		return nil
	}
	if s == q.claimed {
		return g.Sub(s.expand(lines), s.formula)
	}
	return g.Sub(s.formula, s.expand(lines))
}

// search returns the slip with the shortest text among those that moves find in a script, which may be nil.
func (q *inquiry) search(s *script, moves ...move) []slip {
	const mostInBatch, entriesInBatch = 64, 1 << 20
	var edits []edit
	for i := 0; s != nil && i < len(s.sites) && !q.isSpent(); i++ {
		for _, m := range moves {
			edits = append(edits, m(s.sites[i])...)
		}
	}
	edits = slices.DeleteFunc(edits, func(e edit) bool { return !e.site.sees(e.operand) })
	var slips []slip
	for batch := range slices.Chunk(edits, max(1, min(mostInBatch, entriesInBatch/(q.entries()+1)))) {
		for _, e := range q.screen(batch) {
			if q.lacks(q.effect(e)) {
				slips = append(slips, q.describe(e))
			}
		}
	}
	if len(slips) == 0 {
		return nil
	}
	return []slip{slices.MinFunc(slips, func(a, b slip) int { return cmp.Compare(a.length, b.length) })}
}

// screen returns the edits that hold at the first points, with their weights put in.
func (q *inquiry) screen(edits []edit) (passed []edit) {
	if q.isSpent() {
		return nil
	}
	effects := make([]*g.Node, 2*len(edits)) // with a weight of 1, and of 0
	for i, e := range edits {
		effects[2*i] = q.effect(e)
		switch {
		case !e.weighted:
		case i > 0 && edits[i-1].weighted && edits[i-1].site == e.site && edits[i-1].action == e.action:
			effects[2*i+1] = effects[2*i-1]
		default:
			effects[2*i+1] = q.effect(e.times(g.Zero))
		}
	}
	values := q.valuesAt(q.points[:q.screening], effects)
	missing, floor := q.missing[:min(q.screening, len(q.missing))], q.floor
	for i, e := range edits {
		full, none := values[2*i], values[2*i+1]
		if matches(missing, full, 1, floor) {
			passed = append(passed, e.times(g.One))
		} else if c, doubt, ok := fit(difference(missing, none), difference(full, none), floor); ok {
			if weight := q.constant(c, doubt, e.operand.Is(1)); weight != nil && !weight.Is(1) {
				passed = append(passed, e.times(weight))
			}
		}
	}
	return passed
}

// difference returns a - b at each point, or nil if either is unknown.
func difference(a, b [][]float64) [][]float64 {
	if !areAlike(a, b) {
		return nil
	}
	gaps := make([][]float64, len(a))
	for i := range a {
		gaps[i] = floats.SubTo(make([]float64, len(a[i])), a[i], b[i])
	}
	return gaps
}

func areAlike(a, b [][]float64) bool {
	return len(a) > 0 && slices.EqualFunc(a, b, func(a, b []float64) bool { return len(a) == len(b) })
}

// matchTolerance is the part of the claim's error that a guess may leave unexplained.
const matchTolerance = 1e-7

func allowance(a []float64, floor float64) float64 {
	return matchTolerance*floats.Norm(a, math.Inf(1)) + floor
}

// matches reports whether a is c*b at every point. floor is the size at each point below which a is only rounding.
func matches(a, b [][]float64, c float64, floor []float64) bool {
	if !areAlike(a, b) {
		return false
	}
	for i := range a {
		allowed := allowance(a[i], floor[i])
		for k := range a[i] {
			if !(math.Abs(a[i][k]-c*b[i][k]) <= allowed) {
				return false
			}
		}
	}
	return true
}

// fit returns the c other than 0 for which a matches c*b, if there is one, and the part of c that rounding leaves open.
func fit(a, b [][]float64, floor []float64) (c, doubt float64, ok bool) {
	var ab, bb, resolved float64
	for i := 0; i < len(a) && areAlike(a, b); i++ {
		allowed := allowance(a[i], floor[i])
		for k := 0; k < len(a[i]) && allowed > 0; k++ {
			ab, bb = ab+a[i][k]/allowed*(b[i][k]/allowed), bb+b[i][k]/allowed*(b[i][k]/allowed)
			resolved = max(resolved, math.Abs(a[i][k])/(floor[i]+matchTolerance*allowed))
		}
	}
	c = ab / bb
	return c, 1 / resolved, c != 0 && resolved > 1 && matches(a, b, c, floor)
}
