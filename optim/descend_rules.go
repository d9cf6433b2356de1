package optim

// A step of descent is a formula: from the point, the gradient and what the method remembers, to their next values
// and whether the run ends. Compiled by itself it serves large problems, batches and many starts. With the gradient's
// own formula put in, it is a whole loop that can become machine code. The rules and their constants are PyTorch's.

import (
	"math"

	"gdsh/internal/base/xslices"
	"gdsh/internal/ir/array"
	g "gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
	"gdsh/internal/solve/problem"
)

// A rule returns the move of an array of variables at the rate 1, against which the step goes.
type rule func(d *descent, m *memory, gradient *g.Node) *g.Node

// A method is a rule, with what is known of it.
type method struct {
	rule        rule
	lr          float64 // by default
	beta, beta2 float64 // by default, or 0 if it has none
	// stability returns the largest stable rate on a parabola of curvature 1. It is nil if steps adapt to the function.
	stability func(beta float64) float64
}

var methods = map[DescentMethod]method{
	GradientDescent: {rule: plain, lr: 0.01, stability: func(float64) float64 { return 2 }},
	Momentum:        {rule: heavyBall, lr: 0.01, beta: 0.9, stability: func(b float64) float64 { return 2 + 2*b }},
	Nesterov:        {rule: nesterov, lr: 0.01, beta: 0.9, stability: func(b float64) float64 { return 1 + 1/(1+2*b) }},
	Adam:            {rule: adam, lr: 0.01, beta: 0.9, beta2: 0.999},
	RMSProp:         {rule: rmsProp, lr: 0.01, beta2: 0.99},
	AdaGrad:         {rule: adaGrad, lr: 0.01},
	PlainNewton:     {rule: plain, lr: 1},    // given the Newton direction for the gradient
	Backtracking:    {rule: plain, lr: 0.01}, // at a share of the rate, which a search sets
}

func plain(_ *descent, _ *memory, gradient *g.Node) *g.Node { return gradient }

// heavyBall is Polyak's momentum.
func heavyBall(d *descent, m *memory, gradient *g.Node) *g.Node {
	return m.accumulate(d.beta, 1, gradient)
}

func nesterov(d *descent, m *memory, gradient *g.Node) *g.Node {
	return g.Add(gradient, g.Mul(g.Float(d.beta), heavyBall(d, m, gradient)))
}

// adam is the method of Kingma and Ba (2015). Its means start at 0, so each is divided by the same mean of ones.
func adam(d *descent, m *memory, gradient *g.Node) *g.Node {
	mean, weight := m.accumulate(d.beta, 1-d.beta, gradient), m.accumulate(d.beta, 1-d.beta, g.One)
	square, weight2 := m.accumulate(d.beta2, 1-d.beta2, g.Square(gradient)), m.accumulate(d.beta2, 1-d.beta2, g.One)
	root := g.Sqrt(weight2)
	return g.Div(g.Mul(root, mean), g.Mul(weight, g.Add(g.Sqrt(square), g.Mul(g.Float(1e-8), root))))
}

func rmsProp(d *descent, m *memory, gradient *g.Node) *g.Node {
	return g.Div(gradient, g.Add(g.Sqrt(m.accumulate(d.beta2, 1-d.beta2, g.Square(gradient))), g.Float(1e-8)))
}

// adaGrad is the method of Duchi, Hazan and Singer (2011).
func adaGrad(_ *descent, m *memory, gradient *g.Node) *g.Node {
	return g.Div(gradient, g.Add(g.Sqrt(m.accumulate(1, 1, g.Square(gradient))), g.Float(1e-10)))
}

// memory collects the states of a step other than the point. All start at 0.
type memory struct{ states, next []*g.Node }

// add returns a new state, whose next value follows from it.
func (m *memory) add(shape g.Shape, next func(state *g.Node) *g.Node) *g.Node {
	state := g.Fresh("memory", shape)
	m.states, m.next = append(m.states, state), append(m.next, next(state))
	return state
}

// accumulate returns the next value of a new state s, which is decay*s + weight*x.
func (m *memory) accumulate(decay, weight float64, x *g.Node) *g.Node {
	m.add(x.Shape, func(s *g.Node) *g.Node { return g.Add(g.Mul(g.Float(decay), s), g.Mul(g.Float(weight), x)) })
	return m.next[len(m.next)-1]
}

// A step holds the formulas of one step.
type step struct {
	states, next []*g.Node // the point, and then the memory
	// The run goes on only if it has not met its rule for stopping, and headroom is above 0. That is negative if the
	// step is huge, and NaN if it is undefined or the rate is unsound.
	met, headroom *g.Node
	rate          *g.Node
}

// newStep returns the step of a method from the point w, which is a vector. The direction is what its rule works on.
func (d *descent) newStep(name DescentMethod, w, gradient, direction *g.Node) step {
	m, rate, mayStop := &memory{}, g.Float(d.lr), g.One
	share := g.One
	if name == Backtracking { // the first state after the point, since a search writes it
		share = m.add(g.Shape{}, func(*g.Node) *g.Node { return g.One })
	}
	if d.Schedule != nil {
		count := m.add(g.Shape{}, func(count *g.Node) *g.Node { return g.Add(count, g.One) })
		rate = d.rateAt(count)
		mayStop = g.Not(g.Less(rate, d.rateAt(g.Add(count, g.One)))) // a warm-up has short steps too
	}
	before := len(m.states)
	next := d.project(g.Add(w, scaled(g.Neg(g.Mul(rate, share)), methods[name].rule(d, m, direction))))
	remembers, square := len(m.states) > before, squaredDistance(next, w)

	met := g.Zero
	switch {
	case d.GTol != nil && remembers:
		met = d.isLevel(w, gradient)
	case d.GTol != nil: // a method without memory that no longer moves will never move again
		met = g.Or(d.isLevel(w, gradient), g.And(mayStop, every(g.Equal(next, w))))
	case d.eps > 0:
		shortest := g.Float(max(d.eps*d.eps, math.SmallestNonzeroFloat64))
		met = g.And(mayStop, g.Less(square, shortest))
		if remembers { // its steps are also short wherever it turns round
			met = g.And(met, g.Less(squaredDistance(d.project(g.Sub(w, g.Mul(rate, gradient))), w), shortest))
		}
	}
	headroom := g.Where(g.LessEq(g.Zero, rate), g.Sub(g.Float(hugeSquare), square), g.Float(math.NaN()))
	return step{append([]*g.Node{w}, m.states...), append([]*g.Node{next}, m.next...), met, headroom, rate}
}

// scaled returns c*v. A number joins the coefficients of the entries and terms of v. Each step waits for the one
// before, so the multiplication that this saves is a good part of the time of a small one.
func scaled(c, v *g.Node) *g.Node {
	within := func(part *g.Node) *g.Node { return scaled(c, part) }
	switch {
	case c.Op != op.Number:
	case v.IsListOfScalars():
		return g.Scatter(v.Shape, xslices.Map(v.Args, within), v.Places)
	case v.Op == op.Add && v.Shape.IsScalar() && len(v.Args) == 2:
		return g.Add(g.Mul(c, v.Args[0]), g.Mul(c, v.Args[1]))
	}
	return g.Mul(c, v)
}

// rateAt returns the schedule's rate after a count of steps, which is NaN where it is undefined.
func (d *descent) rateAt(count *g.Node) *g.Node {
	f := (*g.Function)(d.Schedule)
	return g.Put(f.Params(), []*g.Node{count}, problem.Guarded(f.Body(), f.Guards()))[0]
}

// project returns the nearest point within the bounds.
func (d *descent) project(w *g.Node) *g.Node {
	if !d.bounded {
		return w
	}
	return g.Apply(op.Min, g.Apply(op.Max, w, vectorOf(d.box.Lo)), vectorOf(d.box.Hi))
}

// isLevel returns the condition that the gradient is within gtol, bar what the bounds hold back.
func (d *descent) isLevel(w, gradient *g.Node) *g.Node {
	level := g.LessEq(g.Apply(op.Abs, gradient), g.Float(*d.GTol))
	if d.bounded {
		level = g.Or(level, g.Or(
			g.And(g.LessEq(w, vectorOf(d.box.Lo)), g.Less(g.Zero, gradient)),
			g.And(g.LessEq(vectorOf(d.box.Hi), w), g.Less(gradient, g.Zero))))
	}
	return every(level)
}

func squaredDistance(a, b *g.Node) *g.Node { return g.Sum(g.Square(g.Sub(a, b))) }

func every(condition *g.Node) *g.Node { return g.Reduce(op.Smallest, condition, g.All) }

func vectorOf(entries []float64) *g.Node { return g.Data(array.Vector(entries), "") }
