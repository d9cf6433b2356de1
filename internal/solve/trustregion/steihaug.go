package trustregion

// The trust-region step of Steihaug and Toint: conjugate gradients on the Newton equations, preconditioned by the
// metric and cut short at the edge of the region or on meeting negative curvature. It needs only products with the
// Hessian, so its memory is linear in the number of variables.

import (
	"context"
	"math"

	"gdsh/internal/ir/op"
	"gdsh/internal/linalg/simd"
)

const (
	scaleProbes    = 4     // random products that estimate the sizes of the rows
	evenScales     = 30    // sizes closer than this factor are taken as equal, since the estimates are rough
	solveTolerance = 1e-9  // of solve, relative to the right-hand side
	maxProducts    = 20000 // in one step or solve
)

// Operator is a symmetric matrix known only by its products with vectors.
type Operator struct {
	product     func(dst, v []float64)
	metric      *metric
	shift       float64
	firstLength float64

	scale, residual, direction, image, scaled []float64
}

// NewOperator returns the matrix for which product writes H@v into dst.
func NewOperator(n int, product func(dst, v []float64)) *Operator {
	o := &Operator{product: product}
	vectors(n, &o.scale, &o.residual, &o.direction, &o.image, &o.scaled)
	simd.Fill(o.scale, 1)
	return o
}

func (o *Operator) times(dst, v []float64) {
	o.product(dst, v)
	clearNotFinite(dst)
}

// sizes equilibrates the matrix from its products with random vectors (Bradley and Murray, 2011): it seeks the scale
// under which all rows are equally long. Noise in a preconditioner would spread clustered eigenvalues, so if most rows
// are of about one size they all get it.
func (o *Operator) sizes(dst []float64) {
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

func (o *Operator) prepare(_ context.Context, m *metric, shift float64) { o.metric, o.shift = m, shift }

func (o *Operator) step(ctx context.Context, p, g []float64, m *metric, radius float64) step {
	o.prepare(ctx, m, 0)
	steepness := m.dualLength(g)
	o.firstLength = max(o.firstLength, steepness)
	// The tolerance tightens as the gradient shrinks, which keeps convergence superlinear.
	found, _ := o.iterate(ctx, p, g, radius, max(1e-6, min(0.1, math.Sqrt(steepness/o.firstLength))))
	simd.Affine(p, p, -1, 0)
	return found
}

func (o *Operator) solve(ctx context.Context, dst, b []float64) bool {
	size := 0.0 // b is scaled by it, so that squares neither underflow nor overflow
	for i, w := range o.metric.weight {
		size = max(size, math.Abs(b[i])/math.Sqrt(w))
	}
	size = max(size, 1e-300)
	simd.Affine(o.residual, b, 1/size, 0)
	_, definite := o.iterate(ctx, dst, o.residual, math.Inf(1), solveTolerance)
	if !definite {
		copy(dst, o.direction)
		return false
	}
	simd.Affine(dst, dst, size, 0)
	return true
}

// iterate brings p towards the solution of the prepared system with the right-hand side b.
func (o *Operator) iterate(ctx context.Context, p, b []float64, radius, tolerance float64) (_ step, definite bool) {
	m, r, d := o.metric, o.residual, o.direction
	clear(p)
	m.free(r, b)
	simd.Div(d, r, m.weight)
	size := simd.Dot(r, d)
	goal, fall := tolerance*tolerance*size, 0.0
	pp, pd, dd := 0.0, 0.0, size // products in the metric, by recurrence
	for k := 0; size > goal && k < min(maxProducts, 20+4*len(p)) && ctx.Err() == nil; k++ {
		o.shiftedTimes(o.image, d)
		curvature := simd.Dot(d, o.image)
		t := size / curvature
		definite = curvature > 0
		if !definite || pp+t*(2*pd+t*dd) >= radius*radius {
			t = toEdge(pp, pd, dd, radius)
			simd.ScaleAdd(p, t, d, p)
			return step{fall: fall + t*(size-t*curvature/2), length: radius}, definite
		}
		simd.ScaleAdd(p, t, d, p)
		simd.ScaleAdd(r, -t, o.image, r)
		simd.Div(o.scaled, r, m.weight)
		next := simd.Dot(r, o.scaled)
		beta := next / size
		simd.ScaleAdd(d, beta, d, o.scaled)
		pp, pd, dd = pp+t*(2*pd+t*dd), beta*(pd+t*dd), next+beta*beta*dd
		fall, size = fall+t*size/2, next
	}
	return step{fall: fall, length: math.Sqrt(pp), interior: true}, true
}

func (o *Operator) shiftedTimes(dst, v []float64) {
	o.times(dst, v)
	if o.shift != 0 {
		simd.Affine(o.scaled, v, o.shift, 0)
		simd.MulAdd(dst, o.scaled, o.metric.weight, dst)
	}
	o.metric.free(dst, dst)
}
