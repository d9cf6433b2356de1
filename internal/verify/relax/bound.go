package relax

import (
	"context"
	"math"
	"slices"

	"gdsh/internal/linalg/simplex"
	"gdsh/internal/verify/branch"
	"gdsh/internal/verify/enclose"
	"gdsh/internal/verify/interval"
)

const (
	// MaxColumns is the most for which programs are solved. Past it, intervals alone bound a box.
	MaxColumns = 400
	// maxPasses bounds the passes of propagation over one box, and the rounds of new tangents.
	maxPasses = 8
	// maxTightening bounds the work of Tighten on one box.
	maxTightening = 20_000_000
	// farOut stands in for infinity in a program, in units of the column.
	farOut = 1e6
	// resolution is a relative change that a program can still tell from its rounding.
	resolution = 1e-9
)

var inf = math.Inf(1)

// Relaxer holds what one goroutine needs to bound boxes.
type Relaxer struct {
	*Problem
	Work int // in interval operations, for the caller to collect

	evaluator  *enclose.Evaluator
	cost       int
	evaluators []*enclose.Evaluator // of each term
	costs      []int
	allowed    []interval.Interval

	ranges     []interval.Interval // of the outputs, at the feasible points of the box
	curvatures []interval.Interval // of each curve
	scales     []scale             // of each column
	rows       []row
	program    simplex.Program
	isAtVertex bool                // the program was last solved to a feasible point
	solution   []float64           // of the program, by column
	reduced    []interval.Interval // the weight of each column in the last certificate
	weights    []float64           // of each term in it
	certified  float64             // the bound that it gave
	costUnit   float64             // by which the cost of the program was divided

	before, point     branch.Box
	arguments, lo, hi []float64
	scaled            []simplex.Entry
}

// scale says that a column is origin + unit*z, with z at a position of the program. A fixed column has no unit.
type scale struct {
	origin, unit float64
	position     int
}

// NewRelaxer returns a relaxer of p.
func (p *Problem) NewRelaxer() *Relaxer {
	r := &Relaxer{
		Problem: p, evaluator: p.tape.NewEvaluator(), cost: p.tape.Cost(), allowed: slices.Clone(p.allowed),
		evaluators: make([]*enclose.Evaluator, len(p.terms)), costs: make([]int, len(p.terms)),
		ranges: make(branch.Box, len(p.outputs)), curvatures: make(branch.Box, len(p.terms)),
		scales: make([]scale, len(p.columns)), solution: make([]float64, len(p.columns)),
		reduced: make(branch.Box, len(p.columns)), weights: make([]float64, len(p.terms)),
		before: make(branch.Box, p.vars),
	}
	for i, t := range p.terms {
		if t.tape != nil {
			r.evaluators[i], r.costs[i] = t.tape.NewEvaluator(), t.tape.Cost()
		}
	}
	return r
}

// Propagate shrinks a box around its feasible points at which the objective is at most ceiling, and reports whether
// there may be any. The other methods work on the box that it leaves.
func (r *Relaxer) Propagate(box branch.Box, ceiling float64) bool {
	r.allowed[r.objective.output].Hi = min(r.Problem.allowed[r.objective.output].Hi, ceiling)
	for range maxPasses {
		copy(r.before, box)
		r.Work += 3 * r.cost
		isUndefined := func(output interval.Range) bool { return output.IsEmpty() }
		if slices.ContainsFunc(r.evaluator.Over(box), isUndefined) || !r.evaluator.Narrow(box, r.allowed) {
			return false
		}
		if !box.HasShrunk(r.before) {
			break
		}
	}
	r.evaluator.Narrowed(r.ranges)
	return true
}

// Bound returns a number that the objective is not below at a feasible point of the box, or +Inf if there is none.
// It cuts off parts of the box that are above ceiling. Tangents are taken at the best point known, if there is one,
// and then at the solutions, for as long as that promises to bring the bound up to enough.
func (r *Relaxer) Bound(ctx context.Context, box branch.Box, best []float64, enough, ceiling float64) float64 {
	lower := r.ranges[r.objective.output].Lo
	if !r.build(best) {
		return lower
	}
	bound := r.minimize(r.objective.form)
	for range maxPasses {
		if bound >= enough || ctx.Err() != nil || !r.addCuts() {
			break
		}
		before := bound
		bound = max(bound, r.certify(r.objective.form))
		if !(bound-before > (enough-bound)/maxPasses) {
			break
		}
	}
	if bound <= ceiling && !r.cutByReducedCosts(box, ceiling) {
		return inf
	}
	return max(lower, bound)
}

// Tighten moves each side of the box in to what the relaxation allows under ceiling, with a program for each, and
// reports whether anything is left. Unless all are asked for, it skips those that no envelope would gain from.
func (r *Relaxer) Tighten(ctx context.Context, box branch.Box, best []float64, ceiling float64, all bool) bool {
	if !r.build(best) {
		return true
	}
	if ceiling < inf {
		cutoff := r.draft().plus(one, r.objective.form)
		cutoff.constant = cutoff.constant.Sub(interval.Point(ceiling))
		r.addRow(-1, 1, cutoff)
	}
	limit, reached := r.Work+maxTightening, slices.Repeat(branch.Box{interval.Empty()}, len(box))
	for k := 0; k < 2*len(box) && ctx.Err() == nil && r.Work <= limit; k++ {
		j, sign := k%len(box), interval.Point(float64(1-2*(k/len(box))))
		values := box[j].Mul(sign)
		isTouched := reached[j].Mul(sign).Lo <= values.Lo+resolution*r.scales[j].unit // by an earlier solution
		if isTouched || values.IsPoint() || values.IsBounded() && !r.isCurved[j] && !all {
			continue
		}
		values.Lo = max(values.Lo, r.minimize(form{entries: []entry{{j, sign}}}))
		if values.IsEmpty() || values.Lo == inf {
			return false
		}
		box[j] = values.Mul(sign)
		for i, x := range r.Solution() {
			reached[i] = reached[i].Hull(interval.Point(x))
		}
	}
	return true
}

// build writes the program of the box, and reports whether it is small enough.
func (r *Relaxer) build(best []float64) bool {
	r.rows, r.lo, r.hi = r.rows[:0], r.lo[:0], r.hi[:0]
	clear(r.weights)
	for j, output := range r.columns {
		values := r.ranges[output]
		s := scale{origin: min(max(0, values.Lo), values.Hi), position: len(r.lo)}
		s.unit = max(1, math.Abs(s.origin))
		if values.Width() < farOut*s.unit {
			s.unit = values.Width()
		}
		r.scales[j], r.solution[j] = s, values.Mid()
		if s.unit > 0 {
			r.lo = append(r.lo, max((values.Lo-s.origin)/s.unit, -farOut))
			r.hi = append(r.hi, min((values.Hi-s.origin)/s.unit, farOut))
		}
	}
	if len(r.lo) > MaxColumns {
		return false
	}
	r.program.Reset(r.lo, r.hi)
	r.isAtVertex = false
	for _, limit := range r.limits {
		r.addRow(-1, 1, r.draft().plus(one, limit.form))
	}
	for i := range r.terms {
		r.addEnvelope(i)
	}
	if best != nil {
		r.addTangentsAt(best)
	}
	return true
}

func (r *Relaxer) addTangentsAt(x []float64) {
	for j := range r.before {
		r.before[j] = interval.Point(x[j])
	}
	outputs := r.evaluator.Over(r.before)
	r.Work += r.cost
	for j, output := range r.columns {
		r.solution[j] = outputs[output].Known().Mid()
	}
	for i, t := range r.terms {
		if t.tape != nil {
			r.addTangent(i, r.argumentsAt(i, r.solution), 1)
			r.addTangent(i, r.argumentsAt(i, r.solution), -1)
		}
	}
}

// addCuts adds tangents where the solution leaves a curve, and reports whether there were any.
func (r *Relaxer) addCuts() bool {
	before := len(r.rows)
	for i, t := range r.terms {
		if t.tape == nil {
			continue
		}
		if shortfall := r.shortfall(i); math.Abs(shortfall) > resolution*math.Abs(t.value.at(r.solution)) {
			r.addTangent(i, r.argumentsAt(i, r.solution), math.Copysign(1, shortfall))
		}
	}
	return len(r.rows) > before
}

// minimize returns a bound under a form. An unbounded column spoils the certificate if rounding leaves it a weight
// that points outward, so a second program has its cost tilted that way, which leaves it one that points inward.
func (r *Relaxer) minimize(f form) float64 {
	bound := r.solveTilted(f, 0)
	if bound == -inf {
		bound = r.solveTilted(f, resolution)
	}
	return bound
}

func (r *Relaxer) solveTilted(f form, by float64) float64 {
	cost := make([]float64, len(r.lo))
	largest := math.SmallestNonzeroFloat64
	for _, e := range f.entries {
		if s := r.scales[e.column]; s.unit > 0 {
			cost[s.position] = e.weight.Mid() * s.unit
			largest = max(largest, math.Abs(cost[s.position]))
		}
	}
	for j := range cost {
		cost[j] /= largest
		if isOpenAbove := r.hi[j] == farOut; isOpenAbove != (r.lo[j] == -farOut) {
			cost[j] -= math.Copysign(by, r.lo[j]+r.hi[j])
		}
	}
	r.costUnit = largest
	if r.isAtVertex {
		r.program.Reaim(cost)
	} else {
		r.program.Aim(cost)
	}
	return r.certify(f)
}

// certify solves the program, and returns the bound on f that its multipliers prove.
func (r *Relaxer) certify(f form) float64 {
	r.isAtVertex = r.program.Solve()
	r.Work += r.program.Work / 4
	r.program.Work = 0
	for j, s := range r.scales {
		if s.unit > 0 {
			r.solution[j] = s.origin + s.unit*r.program.X[s.position]
		}
	}
	if !r.isAtVertex && r.combine(form{}, 1, r.program.Conflict) > 0 {
		return inf
	}
	return r.combine(f, r.costUnit, r.program.Multipliers)
}

// combine adds multiples of rows to f, which makes it no larger at any feasible point, and bounds that over the box.
func (r *Relaxer) combine(f form, unit float64, multipliers func(visit func(row int, multiplier float64))) float64 {
	clear(r.reduced)
	clear(r.weights)
	var sum interval.Interval
	add := func(multiplier interval.Interval, f form) {
		sum = sum.Add(multiplier.Mul(f.constant))
		for _, e := range f.entries {
			r.reduced[e.column] = r.reduced[e.column].Add(multiplier.Mul(e.weight))
		}
		r.Work += 2 * len(f.entries)
	}
	add(one, f)
	multipliers(func(i int, multiplier float64) {
		add(interval.Point(multiplier*unit), r.rows[i].form)
		if term := r.rows[i].term; term >= 0 {
			r.weights[term] += multiplier * unit
		}
	})
	for j, output := range r.columns {
		sum = sum.Add(r.reduced[j].Mul(r.ranges[output]))
	}
	r.certified = -inf
	if !sum.IsEmpty() {
		r.certified = sum.Lo
	}
	return r.certified
}

// cutByReducedCosts uses that the last certificate rises as a variable leaves the end at which it is least.
func (r *Relaxer) cutByReducedCosts(box branch.Box, ceiling float64) bool {
	if r.certified == -inf || ceiling == inf {
		return true
	}
	room := interval.Point(ceiling).Sub(interval.Point(r.certified))
	for j, side := range box {
		if weight := r.reduced[j]; !weight.Contains(0) {
			most := room.Add(interval.Point(weight.Mul(r.ranges[r.columns[j]]).Lo))
			box[j] = side.Intersect(interval.Interval{Lo: -inf, Hi: most.Hi}.Div(weight))
			if box[j].IsEmpty() {
				return false
			}
		}
	}
	return true
}

// Solution returns the variables at the solution of the last program. The next one overwrites them.
func (r *Relaxer) Solution() []float64 { return r.solution[:r.vars] }

// IsCurved reports whether anything depends on a variable other than linearly.
func (p *Problem) IsCurved(variable int) bool { return p.isCurved[variable] }

// Blame says what splitting each variable may gain after Bound. Each term that the solution misses shares out the
// miss, times its multipliers, among its variables in proportion to their widths.
func (r *Relaxer) Blame(gains, widths []float64) {
	clear(gains)
	for i, t := range r.terms {
		weight, total := r.weights[i], 0.0
		if column := t.value.entries; len(column) == 1 {
			weight += r.reduced[column[0].column].Mag() // what the range of the column bears
		}
		for _, j := range t.vars {
			total += widths[j]
		}
		if weight == 0 || total == 0 || t.kind == quadratic {
			continue
		}
		loss := min(weight*math.Abs(r.shortfall(i)), math.MaxFloat64)
		for _, j := range t.vars {
			gains[j] += loss * (widths[j] / total)
		}
	}
}
