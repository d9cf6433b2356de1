package interior

// Near the end the multipliers show which bounds and inequalities hold with equality. With those pinned and the others
// dropped, Newton's method has only equations to solve, and reaches full precision exactly on the bounds. Its matrix
// is shifted slightly, as in a proximal method, so that where the point or the multipliers are not unique they stay
// near the interior ones, whose signs are right.

import (
	"math"
	"slices"

	"gdsh/internal/linalg/simd"
)

const (
	firstProximity = 1e-8 // the square root of the precision: noise moves a point too little to matter
	maxNewtonSteps = 200  // a root of multiplicity 10 gains a digit in 22
	maxSetChanges  = 6
	longestStep    = 0.1 // of the size of a variable; a longer one shows that the active set is wrong
)

// polisher is Newton's method on an active set, which it keeps in solver.pinned.
type polisher struct {
	*solver
	proximity float64
	factored  bool // the factorisation still serves: the active set is the same, and steps gain two digits
	isFresh   bool // it was exact for the last step
	changes   int
}

// polish moves x and y to the solution on the active set that the iterate suggests. It returns the backward error
// there, which is infinite if it has failed.
func (s *solver) polish() float64 {
	pinned, slacks := s.pinned, slices.Clone(s.w[s.n:])
	s.pinned = slices.Clone(pinned)
	defer func() {
		s.pinned = pinned
		copy(s.w[s.n:], slacks)
	}()
	for k, b := range s.bounds {
		if s.distance[k] < s.z[k] && b.kind != Open {
			s.pinned[b.index], s.w[b.index] = true, b.exact
		}
	}
	for k := range s.cones {
		c := &s.cones[k]
		s.classify(c)
		for i := c.first; i < c.end; i++ {
			s.pinned[s.n+i] = c.face != inside
		}
	}
	s.clamp(s.w)
	clear(s.w[s.n:])
	if simd.MaxAbs(s.y) > hugeMultiplier && len(s.cones) == 0 {
		clear(s.y)
	}
	p := polisher{solver: s, proximity: firstProximity}
	for p.changes <= maxSetChanges {
		if backward := p.converge(); math.IsInf(backward, 1) || !p.release() {
			s.dropInactive()
			return backward
		}
	}
	return math.Inf(1)
}

// converge takes Newton steps until the error stops falling, and moves to where it was least, and returns it.
func (p *polisher) converge() float64 {
	var best *candidate
	least, previous, futile := math.Inf(1), math.Inf(1), 0
	floor := epsilon * max(0.5, math.Log10(float64(p.n+p.m))-1) // the worst of more roundings is larger
	for range maxNewtonSteps {
		if !p.evaluate(&p.point) || !p.differentiate() || p.ctx.Err() != nil {
			break
		}
		changed, now := p.pinViolated(), p.backwardError()
		if now <= nearlyFeasible && p.pullsOffBound(now) && p.release() { // no need to polish the wrong point
			changed, now = true, p.backwardError()
		}
		if changed {
			best, least, previous = nil, math.Inf(1), math.Inf(1)
			if p.changes > maxSetChanges {
				break
			}
		}
		futile++
		if now < 0.95*least {
			futile = 0
		}
		if now < least {
			best, least = p.snapshot(), now
		}
		if now <= floor || futile > 2 || least <= 4*epsilon && now > previous/2 && (futile > 0 || now <= epsilon) {
			break
		}
		if now > previous/100 && now > 4*epsilon {
			if p.isFresh && p.proximity > epsilon*epsilon {
				p.proximity /= 1e4
			}
			p.factored = false
		}
		previous = now
		changed, ok := p.newtonStep()
		if !ok {
			break
		}
		if changed {
			best, least, previous = nil, math.Inf(1), math.Inf(1)
		}
	}
	if best == nil || p.changes > maxSetChanges {
		return math.Inf(1)
	}
	if !slices.Equal(best.x, p.w[:p.n]) || !slices.Equal(best.y, p.y) {
		p.moveTo(best)
	}
	return least
}

// pinViolated makes equalities of the inequalities that are missed, and reports whether there were any.
func (p *polisher) pinViolated() (changed bool) {
	for i, c := range p.c {
		if !p.pinned[p.n+i] {
			p.y[i] = 0
			if p.Relations[i] == AtMost && c > p.noise.constraints[i] {
				p.pinned[p.n+i], changed = true, true
			}
		}
	}
	return p.noteChange(changed)
}

func (p *polisher) noteChange(changed bool) bool {
	if changed {
		p.changes, p.factored = p.changes+1, false
	}
	return changed
}

// backwardError returns the largest residual of the equations over its magnitude.
func (p *polisher) backwardError() (worst float64) {
	p.alignCones()
	p.computeResiduals()
	p.equations(p.residual)
	for j := range p.sizes {
		p.sizes[j] = max(math.Abs(p.w[j]), leastSize*leastSize)
	}
	for _, b := range p.bounds {
		if b.kind == Open { // it never reaches its limit, and so has digits of its own
			p.sizes[b.index] = math.Abs(p.w[b.index])
		}
	}
	for i, y := range p.y {
		p.weights[i] = max(math.Abs(y), leastSize*leastSize)
	}
	a := &p.allowed
	p.Magnitudes(p.sizes, 1, p.weights, a.constraints, a.gradient)
	for j, magnitude := range a.gradient {
		if !p.pinned[j] && p.stationarity[j] != 0 {
			worst = max(worst, math.Abs(p.stationarity[j])/magnitude)
		}
	}
	p.poolCones(a.constraints)
	for i, magnitude := range a.constraints {
		p.noise.constraints[i] = rounding * magnitude
		if p.pinned[p.n+i] && p.residual[i] != 0 {
			worst = max(worst, math.Abs(p.residual[i])/magnitude)
		}
	}
	return worst
}

// factorActive factors the system of the active set, with shifts relative to its equilibrated rows.
// The row of a variable counts as having at least the floor for its curvature.
func (s *solver) factorActive(shift, dualShift, floor float64) bool {
	k := s.system
	s.load(1)
	for i, pinned := range s.pinned {
		k.matrix.Value[i] = 0
		switch {
		case i < s.n && pinned:
			k.matrix.Value[i] = 1
		case i >= s.n && !pinned:
			k.matrix.Value[i] = -1
			clear(k.jacobian[s.jacobian.Start[i-s.n]:s.jacobian.Start[i-s.n+1]])
		}
	}
	for number, c := range s.cones {
		switch c.face {
		case inside:
			s.setCone(number, 0, 1, c.w, 0, 1)
		case tip:
			s.setCone(number, 0, 0, c.w, 0, 1)
		case side: // the limit of W²: dy keeps to the side, and moves across it with the curvature of the norm
			s.setCone(number, tailLength(c.of(s.c))/-s.y[c.first], 0, c.w, 1, 0)
		}
	}
	scale := k.x
	k.ldl.Equilibrate(scale)
	for i := range s.pinned {
		factor := scale[k.place(i, s.n)]
		if i < s.n {
			size := max(1, math.Abs(s.w[i]))
			k.matrix.Value[i] += shift * (1/(factor*factor) + floor/(size*size))
		} else {
			k.matrix.Value[i] -= dualShift / (factor * factor)
		}
	}
	return s.factor() == k.want
}

// newtonStep takes a step, and pins the variables that it would take past a bound.
func (p *polisher) newtonStep() (changed, ok bool) {
	k := p.system
	p.isFresh = !p.factored || p.Quadratic && len(p.cones) == 0
	if !p.factored {
		p.factorActive(p.proximity, p.proximity, 0)
		p.factored = true
	}
	for i, pinned := range p.pinned {
		side := &k.side[k.place(i, p.n)]
		switch {
		case i < p.n && !pinned:
			*side = -p.stationarity[i]
		case i >= p.n && pinned:
			*side = -p.residual[i-p.n]
		default:
			*side = 0
		}
	}
	k.ldl.SolveRefined(k.x, k.side, refinedError)
	for j, dx := range k.x[:p.n] {
		if !(math.Abs(dx) <= longestStep*max(1, math.Abs(p.w[j]))) {
			return false, false
		}
	}
	for _, b := range p.bounds {
		// A limit of the domain is approached by Newton's step in the logarithm of the distance.
		if distance := b.sign * (p.w[b.index] - b.exact); b.kind == Open && b.sign*k.x[b.index] < -distance/4 {
			p.w[b.index] = b.exact + b.sign*distance*max(math.Exp(b.sign*k.x[b.index]/distance), epsilon)
			k.x[b.index] = 0
		}
	}
	simd.ScaleAdd(p.w[:p.n], 1, k.x[:p.n], p.w[:p.n])
	simd.ScaleAdd(p.y, 1, k.x[k.firstRow:][:p.m], p.y)
	for _, b := range p.bounds {
		if b.index >= p.n || p.pinned[b.index] {
			continue
		}
		distance := b.sign * (p.w[b.index] - b.exact)
		switch {
		case b.kind == Open && distance <= 0:
			return false, false
		case b.kind != Open && distance <= rounding*max(math.Abs(b.exact), math.Abs(k.x[b.index])):
			p.pinned[b.index], p.w[b.index], changed = true, b.exact, true
		}
	}
	return p.noteChange(changed), p.changes <= maxSetChanges
}

// pullsOffBound reports whether the multiplier of a bound has the wrong sign, by far more than the backward error that
// was just measured explains.
func (p *polisher) pullsOffBound(backward float64) bool {
	const margin = 1000
	doubt := margin * max(backward, optimality)
	return slices.ContainsFunc(p.bounds, func(b bound) bool {
		return b.index < p.n && p.pinned[b.index] && b.sign*p.stationarity[b.index] < -doubt*p.allowed.gradient[b.index]
	})
}

// release frees the bounds and inequalities whose multipliers have the wrong sign, and reports whether there were any.
func (p *polisher) release() (changed bool) {
	p.measureAllowance()
	p.computeResiduals()
	for _, b := range p.bounds {
		if !p.pinned[b.index] || p.w[b.index] != b.exact {
			continue
		}
		allowed := optimality * leastSize
		if b.index < p.n {
			allowed = p.allowed.gradient[b.index]
		}
		if b.sign*p.stationarity[b.index] < -allowed {
			p.pinned[b.index], changed = false, true
		}
	}
	return p.noteChange(changed)
}
