package trustregion

// The trust-region step of Steihaug and Toint: conjugate gradients on the Newton equations, preconditioned by the
// metric and cut short at the edge of the region or on meeting negative curvature. It needs only products with the
// Hessian, so its memory is linear in the number of variables.

import (
	"context"
	"math"

	"gdsh/internal/ir/number"
	"gdsh/internal/ir/op"
	"gdsh/internal/linalg/simd"
)

const (
	scaleProbes = 4     // random products that estimate the sizes of the rows
	evenScales  = 30    // sizes closer than this factor are taken as equal, since the estimates are rough
	maxProducts = 20000 // in one step or solve
	// solveTolerance is the share of a right-hand side that solve may leave. Along a flat direction, that is worth less
	// of the value than the rest.
	solveTolerance = 1e-5
	// overlooked is about the chance of missing an eigenvalue that is not positive.
	overlooked = 1e-3
)

// iterates reports whether steps come from conjugate gradients.
func (s *Search) iterates() bool {
	_, is := s.model.(*Operator)
	return is
}

// force says how far conjugate gradients must go. The share that they may leave shrinks with the gradient, which keeps
// convergence superlinear (Dembo, Eisenstat and Steihaug, 1982). What the rounding of the point adds to the gradient is
// not worth solving for, and where the Hessian is singular cannot be.
func (s *Search) force(sizes []float64) {
	m := &s.metric
	steepness, length := m.dualLength(s.gradient), m.length(s.X)
	s.steepest = max(s.steepest, steepness)
	m.forcing = max(1e-6, min(0.1, finiteOrZero(math.Sqrt(steepness/s.steepest))))
	if s.Costly && s.age == exact && steepness < lastShare*length {
		m.forcing = 0
	}
	shrunk := 1.0 // a weight that is left from earlier points hides so much of the square of a gradient
	for i, size := range sizes {
		if size > 0 && size < shrunk*m.weight[i] && !m.pinned[i] {
			shrunk = size / m.weight[i]
		}
	}
	m.negligible = max(16*number.Epsilon*length*math.Sqrt(shrunk), math.Sqrt(s.LeastFall)/16)
}

// Operator is a symmetric matrix known only by its products with vectors.
type Operator struct {
	// Patience, if set, is the most products for one step, which is then cut short.
	Patience int

	product func(dst, v []float64)
	sized   []float64 // the sizes, or empty until they are asked for

	// What prepare has chosen and found.
	metric      *metric
	shift       float64
	definite    bool
	inverseNorm float64   // at least the inverse of the least eigenvalue, in the metric
	failed      []float64 // the direction that shows the matrix not to be definite

	scale, residual, direction, image, scaled []float64
}

// NewOperator returns the matrix for which product writes H@v into dst.
func NewOperator(n int, product func(dst, v []float64)) *Operator {
	o := &Operator{product: product}
	simd.Vectors(n, &o.failed, &o.scale, &o.residual, &o.direction, &o.image, &o.scaled)
	simd.Fill(o.scale, 1)
	return o
}

// Change tells o that product now stands for another matrix.
func (o *Operator) Change() { o.sized = o.sized[:0] }

func (o *Operator) times(dst, v []float64) {
	o.product(dst, v)
	clearNotFinite(dst)
}

func (o *Operator) sizes(dst []float64) {
	if len(o.sized) == 0 {
		o.equilibrate(dst)
		o.sized = append(o.sized, dst...)
	}
	copy(dst, o.sized)
}

// equilibrate sizes the matrix from its products with random vectors (Bradley and Murray, 2011): it seeks the scale
// under which all rows are equally long. Noise in a preconditioner would spread clustered eigenvalues, so if most rows
// are of about one size they all get it.
func (o *Operator) equilibrate(dst []float64) {
	simd.Fill(o.scale, 1)
	o.rowLengths(dst, 0)
	simd.Unary(op.Log)(o.image, o.scale)
	typical := math.Exp(simd.Sum(o.image) / float64(len(dst)))
	isTypical := func(size float64) bool { return typical/evenScales < size && size < typical*evenScales }
	even := 0
	for _, size := range dst {
		even += int(op.Truth(isTypical(size)))
	}
	if even <= len(dst)*9/10 {
		o.rowLengths(dst, 1)
		o.rowLengths(dst, 2)
		return
	}
	for i, size := range dst {
		if isTypical(size) {
			dst[i] = typical
		}
	}
}

// rowLengths refines o.scale once, and writes it into dst, with 0 for rows of zeros.
// The first round varies the sizes of its probes as well as their signs, so that a row such as [1, -1] cannot vanish.
func (o *Operator) rowLengths(dst []float64, round int) {
	clear(dst)
	for probe := range scaleProbes {
		simd.Uniform(o.direction, uint64(round*scaleProbes+probe), 0)
		simd.Affine(o.direction, o.direction, 2*math.Sqrt(3), -math.Sqrt(3))
		for i := 0; round > 0 && i < len(dst); i++ {
			o.direction[i] = math.Copysign(1/math.Sqrt(o.scale[i]), o.direction[i])
		}
		o.times(o.image, o.direction)
		simd.MulAdd(dst, o.image, o.image, dst)
	}
	for i, squares := range dst {
		dst[i] = finiteOrZero(math.Sqrt(squares/scaleProbes) * math.Sqrt(o.scale[i]))
		if dst[i] > 0 {
			o.scale[i] = dst[i]
		}
	}
}

// prepare runs conjugate gradients on a random vector. They never shrink its part along an eigenvalue that is not
// positive, so once all of it is far shorter than any part was, they have met one or there is none (Kuczyński and
// Woźniakowski, 1992).
func (o *Operator) prepare(ctx context.Context, m *metric, shift float64) {
	o.metric, o.shift = m, shift
	simd.Uniform(o.residual, 0, 0)
	for i, w := range m.weight {
		o.residual[i] = (o.residual[i] - 0.5) * math.Sqrt(w)
	}
	run := o.iterate(ctx, o.failed, o.residual, math.Inf(1), overlooked/math.Sqrt(12))
	o.definite, o.inverseNorm = run.definite && run.finished, run.inverseNorm
	copy(o.failed, o.direction)
}

func (o *Operator) step(ctx context.Context, p, g []float64, m *metric, radius float64) step {
	o.metric, o.shift = m, 0
	steepness := m.dualLength(g)
	run := o.iterate(ctx, p, g, radius, max(m.forcing*steepness, min(m.negligible, steepness/2)))
	simd.Affine(p, p, -1, 0)
	return run.step
}

func (o *Operator) solve(ctx context.Context, dst, b []float64) bool {
	return o.solveWithin(ctx, dst, b, 0)
}

// solveWithin is solve for a caller to whom an error of some length is harmless.
func (o *Operator) solveWithin(ctx context.Context, dst, b []float64, harmless float64) bool {
	if !o.definite {
		copy(dst, o.failed)
		return false
	}
	size := 1e-300 // b is scaled by it, so that squares neither underflow nor overflow
	for i, w := range o.metric.weight {
		size = max(size, math.Abs(b[i])/math.Sqrt(w))
	}
	simd.Affine(o.residual, b, 1/size, 0)
	goal := max(solveTolerance*o.metric.dualLength(o.residual), finiteOrZero(harmless/size/o.inverseNorm))
	if run := o.iterate(ctx, dst, o.residual, math.Inf(1), goal); !run.definite {
		copy(dst, o.direction)
		return false
	}
	simd.Affine(dst, dst, size, 0)
	return true
}

// An iteration is a step by conjugate gradients, with what they saw of the matrix.
type iteration struct {
	step
	definite    bool
	finished    bool    // before they ran out of products
	inverseNorm float64 // the trace of the inverse, within the directions taken
}

// iterate brings p towards the solution of the prepared system with the right-hand side b, until the residual is no
// longer than goal.
func (o *Operator) iterate(ctx context.Context, p, b []float64, radius, goal float64) (run iteration) {
	m, r, d := o.metric, o.residual, o.direction
	clear(p)
	m.free(r, b)
	simd.Div(d, r, m.weight)
	size := simd.Dot(r, d)
	pp, pd, dd := 0.0, 0.0, size // products in the metric, by recurrence
	limit := min(maxProducts, 20+4*len(p))
	if o.Patience > 0 && !math.IsInf(radius, 1) {
		limit = min(limit, o.Patience)
	}
	for k := 0; size > goal*goal && k < limit && ctx.Err() == nil; k++ {
		o.shiftedTimes(o.image, d)
		curvature := simd.Dot(d, o.image)
		t := size / curvature
		singular := math.IsInf(radius, 1) && run.inverseNorm > 1/leastShift
		if !(curvature > 0) || singular || pp+t*(2*pd+t*dd) >= radius*radius {
			t = toEdge(pp, pd, dd, radius)
			simd.ScaleAdd(p, t, d, p)
			return iteration{step: step{fall: run.fall + t*(size-t*curvature/2), length: radius}}
		}
		simd.ScaleAdd(p, t, d, p)
		simd.ScaleAdd(r, -t, o.image, r)
		simd.Div(o.scaled, r, m.weight)
		next := simd.Dot(r, o.scaled)
		beta := next / size
		simd.ScaleAdd(d, beta, d, o.scaled)
		run.fall, run.inverseNorm, size = run.fall+t*size/2, run.inverseNorm+dd/curvature, next
		pp, pd, dd = pp+t*(2*pd+t*dd), beta*(pd+t*dd), next+beta*beta*dd
	}
	run.length, run.interior, run.definite = math.Sqrt(pp), true, true
	run.finished, run.rough = size <= goal*goal, size > m.negligible*m.negligible
	return run
}

func (o *Operator) shiftedTimes(dst, v []float64) {
	o.times(dst, v)
	if o.shift != 0 {
		simd.Affine(o.scaled, v, o.shift, 0)
		simd.MulAdd(dst, o.scaled, o.metric.weight, dst)
	}
	o.metric.free(dst, dst)
}
