package interior

// The Newton step solves
//
//	[ H + Σx + δw      Jᵀ    ] [dx]
//	[ J             -1/Σs - δc ] [dy]
//
// where Σ is z/distance summed over the bounds of an unknown, and the slacks have been eliminated. The shifts δw and
// δc are raised until the matrix has a positive eigenvalue for each variable and a negative one for each constraint,
// which makes the step one of descent (algorithm IC of the paper). The slacks need no shift. One would hold the
// multiplier of a loose inequality below 0, and its curvature would then ask for the shift for ever.

import (
	"context"
	"math"
	"slices"

	"gdsh/internal/linalg/simd"
	"gdsh/internal/linalg/sparse"
)

const (
	refinedError      = 1e-10 // the backward error at which refinement stops
	lastingDeficiency = 3     // steps in a row that need δc, after which all get it
	usableError       = 1e-5  // and past which the matrix counts as singular
)

// system is the matrix of a Newton step. Its entries are the diagonal, the Hessian, the Jacobian and those of the
// cones. Its unknowns are the variables, those that the Hessian adds, the constraints, and one for each cone.
type system struct {
	matrix            sparse.Symmetric
	ldl               *sparse.LDL
	hessian, jacobian []float64 // the values of those entries
	coneEntries       []int     // where those of each cone begin
	isAccurate        bool      // the present factorisation
	firstRow          int
	want              sparse.Inertia
	sigma             []float64 // for w
	side, x           []float64
	shift             float64 // δw
	dualShift         float64 // δc
	lastShift         float64 // the last that was not 0
	shiftRose         bool    // at the last step
	deficiency        int     // steps in a row at which δc was needed
}

// plan analyses the pattern of the system, if that has not been done.
func (s *solver) plan() bool {
	if s.system == nil {
		s.system, s.err = newSystem(s.ctx, s.n, s.cones, s.Hessian(1, s.y), s.jacobian)
	}
	return s.system != nil
}

// newSystem analyses the system of n variables. It reads only the patterns of the Hessian h and the Jacobian j.
func newSystem(ctx context.Context, n int, cones []cone, h *sparse.Symmetric, j *sparse.Matrix) (*system, error) {
	m := j.Rows()
	lifts, size := (h.N-n)/2, n+m+len(h.Row)+len(j.Col)
	k := &system{firstRow: h.N, want: sparse.Inertia{Positive: n + lifts + len(cones), Negative: m + lifts}}
	rows := make([]int32, 0, size)
	for i := range n + m {
		rows = append(rows, int32(k.place(i, n)))
	}
	cols := slices.Concat(rows, h.Col, j.Col)
	rows = append(rows, h.Row...)
	for i := range m {
		for range j.Start[i+1] - j.Start[i] {
			rows = append(rows, int32(h.N+i))
		}
	}
	for number, c := range cones {
		own := int32(h.N + m + number)
		k.coneEntries = append(k.coneEntries, len(rows))
		for i := c.first; i < c.end; i++ {
			rows, cols = append(rows, own), append(cols, int32(h.N+i))
		}
		rows, cols = append(rows, own), append(cols, own)
	}
	k.matrix = sparse.Symmetric{N: h.N + m + len(cones), Row: rows, Col: cols, Value: make([]float64, len(rows))}
	k.hessian, k.jacobian = k.matrix.Value[n+m:][:len(h.Row)], k.matrix.Value[size-len(j.Col):size]
	k.sigma = make([]float64, n+m)
	simd.Vectors(k.matrix.N, &k.side, &k.x)
	var err error
	if k.ldl, err = sparse.Analyze(ctx, &k.matrix); err != nil {
		return nil, err
	}
	return k, nil
}

// place returns the unknown of the system that goes with entry i of w, which has n variables.
func (k *system) place(i, n int) int {
	if i < n {
		return i
	}
	return i - n + k.firstRow
}

// load puts the Hessian of weight*f + y·c and the Jacobian into the system, without the pinned variables.
func (s *solver) load(weight float64) {
	a, first := &s.system.matrix, s.n+s.m
	copy(s.system.hessian, s.Hessian(weight, s.y).Value)
	copy(s.system.jacobian, s.jacobian.Value)
	if !slices.Contains(s.pinned[:s.n], true) {
		return
	}
	isPinned := func(i int32) bool { return int(i) < s.n && s.pinned[i] }
	for e := first; e < len(a.Value); e++ {
		if isPinned(a.Row[e]) || isPinned(a.Col[e]) {
			a.Value[e] = 0
		}
	}
}

// weighBounds sets Σ, and W for the cones.
func (s *solver) weighBounds() {
	simd.Div(s.perBound, s.z, s.distance)
	s.sumByUnknowns(s.system.sigma, s.perBound)
	for k := range s.cones {
		c := &s.cones[k]
		c.scale(s.slacks(c, s.w), c.of(s.y))
	}
}

// setDiagonal writes Σ and the shifts into the system.
func (s *solver) setDiagonal(shift, dualShift float64) {
	k := s.system
	k.shift, k.dualShift = shift, dualShift
	for i, sigma := range k.sigma {
		switch {
		case i < s.n && s.pinned[i]:
			k.matrix.Value[i] = 1
		case i < s.n:
			k.matrix.Value[i] = sigma + shift
		case s.pinned[i]:
			k.matrix.Value[i] = -dualShift
		default:
			k.matrix.Value[i] = -1/sigma - dualShift
		}
	}
	for number, c := range s.cones {
		s.setCone(number, c.eta*c.eta, dualShift, c.w, math.Sqrt2*c.eta, 1)
	}
}

// factor returns the inertia of the system, which shows it as singular if the job is cancelled.
func (s *solver) factor() sparse.Inertia {
	s.system.isAccurate = false
	inertia, err := s.system.ldl.Factor(s.ctx)
	if err != nil {
		return sparse.Inertia{Zero: s.system.matrix.N}
	}
	return inertia
}

// newtonStep factors the system with the least shifts that will do, and solves it for the step to s.targets.
func (s *solver) newtonStep() bool {
	const (
		firstShift, leastShift, mostShift = 1e-4, 1e-20, 1e40
	)
	k, shift, dualShift := s.system, 0.0, 0.0
	neededDualShift := 1e-8 * math.Pow(s.mu, 0.25)
	if k.deficiency >= lastingDeficiency {
		dualShift = neededDualShift
	}
	if k.shiftRose { // then none at all will hardly do
		shift = k.lastShift / 3
	}
	s.weighBounds()
	for shift <= mostShift && s.ctx.Err() == nil {
		s.setDiagonal(shift, dualShift)
		inertia := s.factor()
		singular := inertia.Zero > 0 || inertia.Negative < k.want.Negative
		if inertia == k.want {
			backward := s.solveFor(&s.step, s.residual)
			if !(backward <= refinedError) && k.ldl.Tighten() {
				continue
			}
			if backward <= usableError {
				k.note()
				return true
			}
			singular = true
		}
		switch {
		case singular && dualShift == 0 && s.m > 0:
			dualShift = neededDualShift
		case inertia.Negative < k.want.Negative && k.ldl.Tighten():
		case shift == 0 && k.lastShift == 0:
			shift = firstShift
		case shift == 0:
			shift = max(leastShift, k.lastShift/3)
		case k.lastShift == 0 || shift > 1e5*k.lastShift:
			shift *= 100
		default:
			shift *= 8
		}
	}
	return false
}

// solve finds x for the right side, and returns the backward error. A factorisation that has proved far more accurate
// than is needed is not checked again.
func (k *system) solve() float64 {
	if k.isAccurate {
		k.ldl.Solve(k.x, k.side)
		return 0
	}
	backward, refinements := k.ldl.SolveRefined(k.x, k.side, refinedError)
	k.isAccurate = refinements == 0 && backward < refinedError/1000
	return backward
}

// note remembers the shifts that served.
func (k *system) note() {
	k.shiftRose = k.lastShift > 0 && k.shift > k.lastShift
	if k.shift > 0 {
		k.lastShift = k.shift
	}
	if k.dualShift > 0 && (k.shift == 0 || k.deficiency >= lastingDeficiency) {
		k.deficiency++
	} else {
		k.deficiency = 0
	}
}

// solveFor writes the step that removes the given residual of the constraints and brings each distance*z to its
// target. It returns the backward error.
func (s *solver) solveFor(d *direction, residual []float64) float64 {
	k := s.system
	simd.Affine(d.w, s.stationarity, -1, 0)
	simd.Div(d.z, s.targets, s.distance)
	simd.ScaleAdd(d.z, -s.mu, s.damped, d.z)
	s.addForces(d.w, 1, d.z)
	for i, pinned := range s.pinned {
		if pinned {
			d.w[i] = 0
		}
	}
	copy(k.side, d.w[:s.n])
	ds, rows := d.w[s.n:], k.side[k.firstRow:]
	for i, r := range residual {
		rows[i] = -r
		if s.Relations[i] == AtMost {
			rows[i] += ds[i] / k.sigma[s.n+i]
		}
	}
	for number := range s.cones { // ds - W²dy = μ/z - s - corrector
		c := &s.cones[number]
		side, y := c.of(rows), c.of(s.y)
		factor := s.coneTarget / determinant(y)
		simd.ScaleAdd(side, factor, y, side)
		side[0] -= 2 * factor * y[0]
		simd.Sub(side, side, s.slacks(c, s.w))
		simd.Sub(side, side, c.corrector)
	}
	backward := k.solve()
	copy(d.w, k.x[:s.n])
	copy(d.y, k.x[k.firstRow:])
	for i, dy := range d.y {
		switch s.Relations[i] {
		case AtMost:
			ds[i] = (ds[i] + dy) / k.sigma[s.n+i]
		case Head, Tail:
			ds[i] = residual[i] - k.dualShift*dy + s.jacobian.RowTimes(i, d.w)
		case Equal:
		}
	}
	s.distanceChanges(d.distance, d.w)
	simd.ScaleMulAdd(d.z, -1, s.z, d.distance, 1, s.targets)
	simd.Div(d.z, d.z, s.distance)
	simd.Sub(d.z, d.z, s.z)
	return backward
}

// estimateMultipliers sets y to what fits the gradient best by least squares, or to 0 if that is large.
func (s *solver) estimateMultipliers() {
	const mostMultiplier = 1e3
	s.forgetMultipliers()
	if s.m == 0 || len(s.cones) > 0 {
		return
	}
	s.computeResiduals()
	s.load(0)
	simd.Fill(s.system.sigma, 1)
	s.setDiagonal(0, 0)
	if s.factor() != s.system.want {
		return
	}
	simd.ScaleMul(s.targets, 1, s.distance, s.z, 0)
	clear(s.residual)
	if s.solveFor(&s.step, s.residual) <= usableError && !s.outweighs(s.step.y, mostMultiplier) {
		copy(s.y, s.step.y)
	}
}
