package curvature

import (
	"math"
	"math/rand/v2"
	"slices"

	g "gdsh/internal/ir/graph"
	"gdsh/internal/verify/branch"
	"gdsh/internal/verify/interval"
	"gdsh/internal/verify/probe"
)

type box = branch.Box

const (
	// On a line, subdivision stops early, since the stretches that it leaves have another method.
	roundsOnLine, pendingOnLine = 24, 512
	// In space it goes on until this much work is done.
	workInSpace = thoroughBudget / 4
)

// A survey bounds formulas over the boxes of a region.
type survey struct {
	*job
	*branch.Survey
	whole box
	cost  int // of one box
	crowd int // the most boxes pending on a line
}

func (r *region) newSurvey(formulas []*g.Node, withGradients bool) *survey {
	const compileCost = 100 // of one operation and its derivative
	if !r.spend(compileCost * sizeOf(formulas...)) {
		return nil
	}
	unknowns := g.Vars(formulas...)
	// Leaving out a guard only makes the region larger.
	guards := slices.DeleteFunc(slices.Clone(r.guards), func(guard g.Guard) bool {
		return guard.Arg.HasArray() || slices.ContainsFunc(g.Vars(guard.Arg), func(v *g.Node) bool {
			return !slices.ContainsFunc(unknowns, v.Same)
		})
	})
	bounds, err := branch.NewSurvey(r.ctx, unknowns, formulas, guards, withGradients)
	if err != nil || !r.spend(20*bounds.Tape.Cost()) {
		return nil
	}
	s := &survey{job: r.job, Survey: bounds, cost: 2*bounds.Tape.Cost() + 20, crowd: pendingOnLine}
	for _, v := range unknowns {
		s.whole = append(s.whole, r.span(v).Interval)
	}
	return s
}

// subdivide splits boxes, round by round, until isSettled holds of each. It returns those that are left when it
// gives up, and false if isHopeless held at the center of one.
func (s *survey) subdivide(isSettled, isHopeless func() bool) (left []box, possible bool) {
	pending, work := []box{s.whole}, 0
	for round := 0; len(pending) > 0; round++ {
		if len(s.whole) == 1 && (round == roundsOnLine || len(pending) > s.crowd) || work > workInSpace {
			break
		}
		var next []box
		for _, b := range pending {
			work += s.cost
			if !s.spend(s.cost) {
				return nil, false
			}
			switch meets, centered := s.Look(b); {
			case !meets || isSettled():
			case len(b) == 0 || centered && isHopeless():
				return nil, false
			case len(b) == 1 && s.isOutOfReach(b[0]):
				left = append(left, b)
			default:
				lower, upper := s.Halves(b)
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
	overflows := s.AtCenter[0].Mag() > math.MaxFloat64 && s.AtCenter[0].Contains(0)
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
		func() bool { return s.Values[0].Lo > 0 || !strict && s.Values[0].Lo == 0 },
		func() bool { return s.AtCenter[0].Hi < 0 && s.isInner() || strict && s.AtCenter[0].Hi <= 0 },
	)
}

// isInner reports whether the center is clear of the edge, which may be rounded outward.
func (s *survey) isInner() bool {
	for i, side := range s.whole {
		x := s.Center[i].Lo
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
			s.Center[i] = interval.Point(probe.Scatter(side, random, try))
		}
		if value := s.At(s.Center)[0]; value.Hi < 0 && value.Grade >= interval.Defined && s.isInner() {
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
		d := branch.DefinitenessOf(s.Values, n)
		if d == semidefinite {
			result = d
		}
		return d != unproved
	}, func() bool { return branch.DefinitenessOf(s.AtCenter, n) == unproved })
	if !possible || len(left) > 0 {
		return unproved
	}
	return result
}
