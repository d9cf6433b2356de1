package problem

// A pole shows as a change of sign in a denominator. Not every such change is one: sin(x)/x and atan(y/x) stay
// bounded. So a change is narrowed down by bisection, and counts only if the function blows up on the way to it.

import (
	"math"
	"slices"

	"gdsh/internal/ir/analysis"
	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/number"
	"gdsh/internal/ir/op"
)

const (
	segmentSamples = 8   // points tried on a step when a guard can fail and recover along it
	sampledCost    = 1e5 // guards that cost more are tried at the end of the step only
	maxCrossings   = 8   // harmless changes of sign that one step may pass
	bisections     = 44
)

// poles holds the guards that can fail between two points at which they hold.
type poles struct {
	guards  []graph.Guard
	curved  bool // some guard is not affine
	divides bool // some guard is on a denominator, whose sign may differ between the ends
}

func polesOf(f *graph.Function) poles {
	var candidates []graph.Guard
	var args []*graph.Node
	for _, g := range withoutImplied(f.Guards()) {
		if g.Need != graph.NeedPresent && g.Arg.HasVar() && !g.Arg.IsNonNegative() {
			candidates, args = append(candidates, g), append(args, g.Arg)
		}
	}
	var p poles
	for i, affine := range analysis.AreAffine(args...) {
		if !affine || candidates[i].Need == graph.NeedNonZero {
			p.guards = append(p.guards, candidates[i])
		}
		p.curved = p.curved || !affine
		p.divides = p.divides || candidates[i].Need == graph.NeedNonZero
	}
	return p
}

// sameSide returns the formula that is 1 if the guards hold at params, and no denominator has another sign at twins.
func (p poles) sameSide(params, twins []*graph.Node) *graph.Node {
	signs := make([]*graph.Node, len(p.guards))
	for i, g := range p.guards {
		signs[i] = graph.Zero
		if g.Need == graph.NeedNonZero {
			signs[i] = graph.Apply(op.Sign, g.Arg)
		}
		if g.When != nil {
			signs[i] = graph.Where(g.When, signs[i], graph.Zero)
		}
	}
	conditions := graph.Put(params, twins, signs...)
	for i, g := range p.guards {
		if g.Need == graph.NeedNonZero {
			conditions[i] = graph.LessEq(graph.Zero, graph.Mul(signs[i], conditions[i]))
		} else {
			conditions[i] = g.Holds()
		}
	}
	return all(conditions)
}

// CrossesPole reports whether the straight way between two points at which the function is defined is seen to pass
// a pole or a stretch where it is undefined. It costs nothing if the formula can have neither.
func (o *Objective) CrossesPole(from, to []float64) bool {
	if len(o.poles.guards) == 0 {
		return false
	}
	samples := 1.0
	if o.poles.curved && o.side.Cost() < sampledCost {
		samples = segmentSamples
	} else if !o.poles.divides || o.onOneSide(from, to) {
		return false
	}
	way := segment{o: o, from: from, to: to, base: slices.Clone(from), x: make([]float64, o.n)}
	passed, crossings := 0.0, 0
	for next := 1 / samples; passed < 1; {
		if o.onOneSide(way.base, way.at(next)) {
			passed, next = next, next+1/samples
			continue
		}
		before, after := way.narrow(passed, next)
		crossings++
		if crossings > maxCrossings || way.blowsUp(before, -before) || way.blowsUp(after, 1-after) {
			return true
		}
		passed = after
		copy(way.base, way.at(after))
	}
	return false
}

func (o *Objective) onOneSide(base, x []float64) bool {
	out := o.side.Run(x, base...)
	return out != nil && out[0] != 0
}

// segment is the straight way between two points, with a base point whose side of each pole is the current one.
type segment struct {
	o                 *Objective
	from, to, base, x []float64
}

func (s segment) at(t float64) []float64 {
	for i := range s.x {
		s.x[i] = s.from[i]*(1-t) + s.to[i]*t
	}
	return s.x
}

// narrow closes in on a change of side between two fractions of the way.
func (s segment) narrow(before, after float64) (float64, float64) {
	for range bisections {
		if middle := (before + after) / 2; s.o.onOneSide(s.base, s.at(middle)) {
			before = middle
		} else {
			after = middle
		}
	}
	return before, after
}

// blowsUp reports whether the function is undefined or grows without limit as the way comes to t from t+room.
// Each thousandfold approach changes a logarithm equally, a pole more, and a bounded function far less.
func (s segment) blowsUp(t, room float64) bool {
	far, near, nearest := s.o.Value(s.at(t+room*1e-3)), s.o.Value(s.at(t+room*1e-6)), s.o.Value(s.at(t+room*1e-9))
	last := math.Abs(nearest - near)
	return !number.IsFinite(far+last) || last > 0.5*math.Abs(near-far) && last > 1e-6*math.Abs(near)
}
