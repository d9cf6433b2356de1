package derive

// Where an integrand or a rate jumps at a place that moves with a variable, the derivative has a term that
// differentiating under the integral sign would miss. So the range is first cut at those places, into pieces in which
// the jumps are frozen. The variable is then in the ends of the pieces, and the usual rules give the term.
// Jumps that only solving can place, as on a state, become events of the sensitivities, which serves for one order.

import (
	"context"
	"errors"
	"math"
	"slices"

	"gdsh/internal/base/xslices"
	"gdsh/internal/ir/analysis"
	g "gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
)

// maxJumps bounds the moving jumps of one node, as sorting them takes the square of their number.
const maxJumps = 64

// ErrJump refuses a derivative that depends on where a jump falls, when no rule gives that.
var ErrJump = errors.New("this derivative is not available: it depends on where a jump inside integrate or ode " +
	"falls; write max, min or abs for what is continuous, or smooth the jump with sigmoid")

// movingSteps returns the step functions in b that change, over whole ranges, at places that depend on vars.
func movingSteps(b g.Body, vars []*g.Node) (steps []*g.Node) {
	// The ends and the times are arguments of their own, so what the formulas read of vars is what moves a jump.
	movers := slices.Clone(vars)
	if b.Op == op.ODE {
		for i, moved := range influenceIn(b).movedBy(vars) {
			if moved {
				movers = append(movers, b.Own[i])
			}
		}
	}
	moves, inside := g.Dependents(movers, b.Results...), g.Dependents(b.Own, b.Results...)
	seen := map[g.ID]bool{}
	var visit func(n *g.Node)
	visit = func(n *g.Node) {
		if seen[n.ID] || !moves[n.ID] || !inside[n.ID] {
			return
		}
		seen[n.ID] = true
		args := n.Args
		if isDomainTest(n) {
			args = args[1:]
		}
		for _, arg := range args {
			visit(arg)
		}
		if changesOverRanges(n) {
			steps = append(steps, n)
		}
	}
	for _, result := range b.Results {
		visit(result)
	}
	return steps
}

// changesOverRanges reports whether n is a step function. An equation holds only at points, unless a side has pieces.
func changesOverRanges(n *g.Node) bool {
	if n.Op == op.Less && n.Args[1].Same(g.Inf(1)) { // a test of being finite
		return false
	}
	if n.Op == op.Equal || n.Op == op.NotEqual {
		return slices.ContainsFunc(n.Args, func(side *g.Node) bool { return side.Op.Traits().Smoothness == op.Kinks })
	}
	at := n.Op.Traits().Switch
	return n.Op.IsStep() && at != 0 && at != op.WithCondition
}

// switchOf returns the formula at whose zeros, or whole or half values, a step function changes, or nil.
func switchOf(step *g.Node) *g.Node {
	switch at := step.Op.Traits().Switch; {
	case step.Op == op.Equal || step.Op == op.NotEqual || !step.Op.IsElementwise() || !step.Shape.Known():
		return nil
	case at == op.AtWhole || at == op.AtHalf:
		return step.Args[0]
	}
	return analysis.Switches(step, 1)[0]
}

// jumps are step functions of the variable x of an integral or an ODE.
type jumps struct {
	x      *g.Node
	steps  []*g.Node
	places []*g.Node // in rising order
}

// placeJumps returns where steps change in the last variable of b, or nil unless a formula gives a few such places.
func placeJumps(ctx context.Context, b g.Body, steps []*g.Node) (*jumps, error) {
	x := b.Own[len(b.Own)-1:]
	ofStates, degrees := g.Dependents(b.Own[:len(b.Own)-1], steps...), analysis.DegreesIn(x)
	j := &jumps{x: x[0], steps: steps}
	for _, n := range steps {
		s := switchOf(n)
		if s == nil || len(analysis.Switches(n, 1)) == 0 || ofStates[n.ID] || degrees.Of(s) > analysis.Affine ||
			len(j.places)+n.Shape.Len() > maxJumps {
			return nil, nil
		}
		derivative, err := Partial(ctx, s, j.x)
		if err != nil {
			return nil, err
		}
		places := g.Neg(g.Div(g.Put(x, []*g.Node{g.Zero}, s)[0], derivative))
		for i := range places.Shape.Len() {
			if place := g.Item(places, i); !slices.ContainsFunc(j.places, place.Same) {
				j.places = append(j.places, place)
			}
		}
	}
	j.sort()
	return j, nil
}

// sort is insertion sort as a formula.
func (j *jumps) sort() {
	for i := range j.places {
		for k := i; k > 0; k-- {
			a, b := j.places[k-1], j.places[k]
			j.places[k-1], j.places[k] = g.Where(g.Less(b, a), b, a), g.Where(g.Less(b, a), a, b)
		}
	}
}

// frozen returns roots with the step functions as they are in a piece, the first of which lies before all places.
func (j *jumps) frozen(piece int, roots []*g.Node) []*g.Node {
	var within *g.Node
	switch last := len(j.places) - 1; {
	case piece == 0:
		within = g.Sub(j.places[0], g.Add(g.One, g.Apply(op.Abs, j.places[0])))
	case piece > last:
		within = g.Add(j.places[last], g.One, g.Apply(op.Abs, j.places[last]))
	default:
		within = g.Mul(g.Half, g.Add(j.places[piece-1], j.places[piece]))
	}
	return g.Put(j.steps, g.Put([]*g.Node{j.x}, []*g.Node{within}, j.steps...), roots...)
}

// clamp returns the nearest to x that lies in a piece. It takes no share of a derivative at a tie, as max would.
func (j *jumps) clamp(piece int, x *g.Node) *g.Node {
	if piece > 0 {
		x = g.Where(g.Less(x, j.places[piece-1]), j.places[piece-1], x)
	}
	if piece < len(j.places) {
		x = g.Where(g.Less(x, j.places[piece]), x, j.places[piece])
	}
	return x
}

func (j *jumps) splitIntegral(b g.Body) *g.Node {
	terms := make([]*g.Node, len(j.places)+1)
	for piece := range terms {
		part := b
		part.Given = xslices.Map(b.Given, func(end *g.Node) *g.Node { return j.clamp(piece, end) })
		part.Results = j.frozen(piece, b.Results)
		terms[piece] = part.Node()
	}
	return g.Add(terms...)
}

// splitODE returns the value of b as a chain of systems, each of which starts where the one before it ends.
// Times before the start give NaN.
func (j *jumps) splitODE(b g.Body) *g.Node {
	count, times := len(b.Results), b.Times()
	states, start, points := b.Given[:count], b.Given[count], times.Shape.Dims[0]
	latest, defined := g.Reduce(op.Largest, times, g.All), g.Where(g.Less(times, start), g.Float(math.NaN()), g.One)
	histories := make([]*g.Node, count)
	for piece := range len(j.places) + 1 {
		from, end := j.clamp(piece, start), j.clamp(piece, latest)
		part := b
		at := g.Where(g.Less(times, start), from, j.clamp(piece, times))
		part.Given = slices.Concat(states, []*g.Node{from, g.Flatten(at, end)})
		part.Results = j.frozen(piece, b.Results)
		n := part.Node()
		states = make([]*g.Node, count)
		for i := range states {
			history := g.RowsOf(part.History(n, i), g.Whole(points))
			if piece > 0 {
				history = g.Where(perRow(g.Less(times, j.places[piece-1]), history), histories[i], history)
			}
			states[i], histories[i] = part.Last(n, i), history
		}
	}
	return g.Flatten(xslices.Map(histories, func(h *g.Node) *g.Node { return g.Mul(perRow(defined, h), h) })...)
}

// perRow returns v in the shape that pairs its entries with the rows of a sequence.
func perRow(v, sequence *g.Node) *g.Node {
	if sequence.Shape.Rank == 2 {
		return g.AsColumn(v)
	}
	return v
}
