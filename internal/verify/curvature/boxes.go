package curvature

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/mat"

	g "gdsh/internal/ir/graph"
	"gdsh/internal/ir/number"
	"gdsh/internal/sym/derive"
	"gdsh/internal/verify/enclose"
	"gdsh/internal/verify/interval"
)

// A box has a side for each unknown.
type box []interval.Interval

const (
	// On a line, subdivision stops early, since the stretches that it leaves have another method.
	roundsOnLine, pendingOnLine = 24, 512
	// In space it goes on until this much work is done.
	workInSpace = budget / 4
)

// A survey bounds formulas over boxes, tightened by the mean value theorem where they are smooth.
type survey struct {
	*job
	evaluator *enclose.Evaluator
	count     int // of formulas; their gradients follow them among the outputs
	whole     box
	cost      int
	crowd     int // the most boxes pending on a line
	centre    box
	atCentre  []interval.Interval
	values    []interval.Interval
	gain      []float64 // of splitting each side
}

func (r *region) newSurvey(formulas []*g.Node, withSlopes bool) *survey {
	unknowns := g.Vars(formulas...)
	outputs := slices.Clone(formulas)
	for i := 0; withSlopes && i < len(formulas); i++ {
		gradient, err := derive.Gradient(r.ctx, formulas[i], unknowns)
		if err != nil {
			return nil
		}
		outputs = append(outputs, gradient...)
	}
	// Leaving out a guard only makes the region larger.
	guards := slices.DeleteFunc(slices.Clone(r.guards), func(guard g.Guard) bool {
		return guard.Arg.HasArray() || slices.ContainsFunc(g.Vars(guard.Arg), func(v *g.Node) bool {
			return !slices.ContainsFunc(unknowns, v.Same)
		})
	})
	tape, err := enclose.Compile(unknowns, outputs, guards)
	if err != nil || tape.InputLen() != len(unknowns) || !r.spend(40*tape.Cost()) {
		return nil
	}
	s := &survey{
		job: r.job, evaluator: tape.NewEvaluator(), count: len(formulas), cost: 2*tape.Cost() + 20,
		crowd:  pendingOnLine,
		centre: make(box, len(unknowns)), gain: make([]float64, len(unknowns)),
		atCentre: make([]interval.Interval, len(formulas)), values: make([]interval.Interval, len(formulas)),
	}
	for _, v := range unknowns {
		s.whole = append(s.whole, r.span(v).Interval)
	}
	return s
}

// look sets values and atCentre for a box. It reports whether the box meets the region, and its centre lies in it.
func (s *survey) look(b box) (meets, centred bool) {
	for i, side := range b {
		s.centre[i] = interval.Point(middle(side))
	}
	centred = true
	for i, value := range s.evaluator.Over(s.centre)[:s.count] {
		s.atCentre[i], centred = value.Interval, centred && value.Grade >= interval.Defined
	}
	ranges := s.evaluator.Over(b)
	clear(s.gain)
	for i, value := range ranges[:s.count] {
		s.values[i], meets = value.Interval, meets || value.Grade != interval.Undefined
		if len(ranges) > s.count {
			s.tighten(i, b, ranges[s.count+i*len(b):][:len(b)], value.Grade == interval.Smooth && centred)
		}
	}
	return meets, centred
}

func (s *survey) tighten(i int, b box, slopes []interval.Range, isSmooth bool) {
	byMeanValue := s.atCentre[i]
	for k, slope := range slopes {
		change := slope.Mul(b[k].Sub(s.centre[k]))
		byMeanValue, isSmooth = byMeanValue.Add(change), isSmooth && slope.Grade >= interval.Defined
		s.gain[k] += change.Width()
	}
	if isSmooth {
		s.values[i] = s.values[i].Intersect(byMeanValue)
	}
}

// middle splits a side that spans many scales by its geometric mean.
func middle(side interval.Interval) float64 {
	switch small, large := side.Mig(), side.Mag(); {
	case side.Lo < 0 && side.Hi > 0 && side.Width() > 4 && min(-side.Lo, side.Hi) > 0:
		return 0
	case side.IsBounded() && small > 0 && large > 16*small:
		return math.Copysign(math.Sqrt(small)*math.Sqrt(large), side.Lo)
	}
	return side.Mid()
}

// halves splits the box that was last looked at along the side that does most to widen its values.
func (s *survey) halves(b box) (box, box) {
	finite := !slices.ContainsFunc(s.gain, number.NotFinite) && slices.Max(s.gain) > 0
	best, score := 0, -1.0
	for k, side := range b {
		own := math.Atan(side.Hi) - math.Atan(side.Lo)
		if finite {
			own = s.gain[k]
		}
		if own > score {
			best, score = k, own
		}
	}
	lower, upper := slices.Clone(b), slices.Clone(b)
	lower[best].Hi, upper[best].Lo = s.centre[best].Lo, s.centre[best].Lo
	return lower, upper
}

// subdivide splits boxes, round by round, until isSettled holds of each. It returns those that are left when it
// gives up, and false if isHopeless held at the centre of one.
func (s *survey) subdivide(isSettled, isHopeless func() bool) (left []box, possible bool) {
	pending, work := []box{s.whole}, 0
	for round := 0; len(pending) > 0; round++ {
		if len(s.whole) == 1 && (round == roundsOnLine || len(pending) > s.crowd) || work > workInSpace {
			break
		}
		var next []box
		for _, b := range pending {
			if work += s.cost; !s.spend(s.cost) {
				return nil, false
			}
			switch meets, centred := s.look(b); {
			case !meets || isSettled():
			case len(b) == 0 || centred && isHopeless():
				return nil, false
			case len(b) == 1 && s.isOutOfReach(b[0]):
				left = append(left, b)
			default:
				lower, upper := s.halves(b)
				next = append(next, lower, upper)
			}
		}
		pending = next
	}
	return append(left, pending...), true
}

// isOutOfReach reports whether splitting the side last looked at would only lead further into overflow.
func (s *survey) isOutOfReach(side interval.Interval) bool {
	const far = 1e9
	if !side.IsBounded() {
		return side.Mig() > far
	}
	overflows := s.atCentre[0].Mag() > math.MaxFloat64 && s.atCentre[0].Contains(0)
	return overflows && side.Mag() < 32*side.Mig()
}

// signOnBoxes returns the boxes on which n could not be shown positive, or if strict is false, at least 0.
func (r *region) signOnBoxes(n *g.Node, strict bool, depth int) (left []box, possible bool) {
	s := r.newSurvey([]*g.Node{n}, true)
	if s == nil {
		return nil, false
	}
	s.crowd = max(32, s.crowd>>(2*depth)) // deep in a proof, the trouble is a zero that no splitting resolves
	return s.subdivide(
		func() bool { return s.values[0].Lo > 0 || !strict && s.values[0].Lo == 0 },
		func() bool { return s.atCentre[0].Hi < 0 && s.isInner() || strict && s.atCentre[0].Hi <= 0 },
	)
}

// isInner reports whether the centre is clear of the edge, which may be rounded outward.
func (s *survey) isInner() bool {
	for i, side := range s.whole {
		x := s.centre[i].Lo
		if margin := 1e-14 * math.Abs(x); x-side.Lo <= margin || side.Hi-x <= margin {
			return false
		}
	}
	return true
}

// isPositiveOnBoxes reports whether n is positive wherever it is defined in r.
func (r *region) isPositiveOnBoxes(n *g.Node) bool {
	left, possible := r.signOnBoxes(n, true, 0)
	return possible && len(left) == 0
}

// isNegativeSomewhere tries a few points, to spare the work on a claim that is false.
func (r *region) isNegativeSomewhere(n *g.Node) bool {
	s := r.newSurvey([]*g.Node{n}, false)
	if s == nil {
		return true
	}
	random := rand.New(rand.NewPCG(3, 4))
	for try := range 20 {
		for i, side := range s.whole {
			s.centre[i] = interval.Point(scatter(side, random, try))
		}
		if value := s.evaluator.Over(s.centre)[0]; value.Hi < 0 && value.Grade >= interval.Defined && s.isInner() {
			return true
		}
	}
	return false
}

// hessianOnBoxes tests an n×n matrix of formulas by subdivision.
func (r *region) hessianOnBoxes(hessian []*g.Node, n int) definiteness {
	s := r.newSurvey(hessian, n <= mostPivots)
	if s == nil {
		return unproved
	}
	s.cost += n*n*n + 100
	result := definite
	left, possible := s.subdivide(func() bool {
		d := verify(s.values, n)
		if d == semidefinite {
			result = d
		}
		return d != unproved
	}, func() bool { return verify(s.atCentre, n) == unproved })
	if !possible || len(left) > 0 {
		return unproved
	}
	return result
}

// looksIndefinite reports whether a narrow interval matrix has a clearly negative eigenvalue.
func looksIndefinite(a []interval.Interval, n int) bool {
	middle, size, doubt := mat.NewSymDense(n, nil), 0.0, 0.0
	for k, entry := range a {
		if !entry.IsBounded() {
			return false
		}
		middle.SetSym(k/n, k%n, entry.Mid())
		size, doubt = max(size, entry.Mag()), doubt+entry.Width()
	}
	for i := range n {
		middle.SetSym(i, i, middle.At(i, i)+1e-12*size+doubt)
	}
	return size > 0 && !new(mat.Cholesky).Factorize(middle)
}
