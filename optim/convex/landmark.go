package convex

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"gdsh/internal/base/xslices"
	"gdsh/internal/ir/analysis"
	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/number"
	"gdsh/internal/ir/op"
	"gdsh/internal/solve/problem"
	"gdsh/internal/verify/probe"
)

const (
	mostTriggers = 32
	// mostEntries bounds the arrays that are written out to find triggers.
	mostEntries = 2000
)

// A landmark is where the argument of a function vanishes, or comes closest to that. Kinks, poles and jumps lie
// there, and the bumps of exp(-u), sigmoid(u) or 1/(1 + u) nearby, however narrow they are.
type landmark struct {
	at, across []float64
	sharp      bool // the function may not be smooth there
}

type trigger struct {
	node  *graph.Node
	sharp bool
}

// triggers returns the scalar formulas whose zeros are landmarks, those of sharp ones first.
func triggers(f *graph.Function) []trigger {
	var all []trigger
	add := func(n *graph.Node, sharp bool) {
		if !n.HasVar() || len(all) > 8*mostTriggers {
			return
		}
		entries, err := graph.Entries(mostEntries, n)
		if err != nil {
			return
		}
		for _, entry := range entries[0][:min(len(entries[0]), mostTriggers/4)] {
			if entry.HasVar() && !slices.ContainsFunc(all, func(t trigger) bool { return t.node.Same(entry) }) {
				all = append(all, trigger{entry, sharp})
			}
		}
	}
	for _, guard := range f.Guards() {
		add(guard.Arg, true)
	}
	nodes := graph.OrderWithin((*graph.Node).HasVar, f.Body())
	for _, n := range nodes {
		for _, u := range analysis.Switches(n, 4) {
			add(u, true)
		}
		if n.Op == op.Cbrt || n.Op.Traits().Switch == op.AtWhole {
			add(n.Args[0], true)
		}
	}
	for _, n := range nodes {
		if n.Op.IsUnary() || n.Op == op.Pow {
			for _, arg := range n.Args {
				add(arg, false)
			}
		}
	}
	return all[:min(len(all), mostTriggers)]
}

// landmarks seeks each trigger from the landmark before it, which finds where several meet, and from random points.
func (s *search) landmarks() []landmark {
	var found []landmark
	last := s.centre
	for _, t := range triggers(s.f) {
		o := problem.New(s.ctx, graph.NewFunction(s.f.Params(), t.node, nil))
		for _, start := range [][]float64{last, s.draw(0), s.draw(2), s.draw(4)} {
			l := s.seekZero(o, start)
			isNew := !slices.ContainsFunc(found, func(m landmark) bool { return floats.EqualApprox(m.at, l.at, 1e-9) })
			if l.at != nil && isNew {
				l.sharp, last = t.sharp, l.at
				found = append(found, l)
			}
		}
	}
	return found
}

// seekZero walks from start to the nearest landmark of a trigger.
func (s *search) seekZero(o *problem.Objective, start []float64) landmark {
	x := slices.Clone(start)
	normal := probe.Zero(s.box, x, func() bool { return s.spend(2 * o.Cost()) }, o)
	value := o.Value(x)
	if !number.IsFinite(value) {
		return landmark{}
	}
	// A pole at a short decimal is only hit exactly after rounding.
	short := xslices.Map(x, func(entry float64) float64 { return probe.ToDigits(probe.ToPlaces(entry, 9), 9) })
	s.box.Clamp(short)
	if math.Abs(o.Value(short)) <= math.Abs(value)+1e-15 {
		x = short
	}
	if normal == nil {
		return landmark{at: x, across: s.randomDirection()}
	}
	return landmark{at: x, across: s.normalised(normal)}
}

// visit tries chords across a landmark, and has look examine points at all distances from it.
func (s *search) visit(l landmark, look func([]float64) bool) bool {
	if s.tryLengths(l.at, l.across, l.sharp) || look(l.at) {
		return true
	}
	// A jump shows when the middle of the chord is on its higher side, or an end on a lone lower point.
	leans := func(lean float64) bool { return s.tryLeaning(l.at, l.across, lean, true) }
	if l.sharp && (slices.ContainsFunc([]float64{0.5, -0.5, 1, -1}, leans) ||
		s.tryLengths(l.at, s.randomDirection(), false)) {
		return true
	}
	for distance := 100.0; distance > 1e-10 && s.work.Err() == nil; distance /= 1.7 {
		if look(s.moved(l.at, distance, l.across)) || look(s.moved(l.at, -distance, l.across)) ||
			len(l.at) > 1 && look(s.moved(l.at, distance, s.randomDirection())) {
			return true
		}
	}
	return false
}
