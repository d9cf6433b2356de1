package derive

// The derivatives of nodes with bodies are nodes of the same kinds, so derivatives of any order follow. Each rule
// sees its node with fresh unknowns for the arguments, so that it can take partial derivatives by them.

import (
	"cmp"
	"context"
	"slices"

	"gdsh/internal/base/xslices"
	g "gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
)

// throughBody returns the share of each wanted argument of y, whose adjoint is dy.
func throughBody(ctx context.Context, dy adjoint, y *g.Node, wanted []bool) ([]adjoint, error) {
	args := slices.Clone(y.Args)
	var standIns, originals, by []*g.Node
	for i, arg := range args {
		switch {
		case y.IsEntrywise() && (arg.HasVar() || !arg.Shape.IsScalar()):
			args[i] = g.Fresh("", g.Shape{})
		case arg.HasVar():
			args[i] = g.FreshLike(arg)[0]
		default:
			continue
		}
		standIns, originals = append(standIns, args[i]), append(originals, arg)
		if wanted[i] {
			by = append(by, args[i])
		}
	}
	// A root or an integral is a number now, and its partials are found apart from its adjoint.
	seed := g.One
	if !y.IsEntrywise() {
		dy = dy.through(func(d *g.Node) *g.Node { return d })
		seed = dy.value
	}
	found, err := pullBody(ctx, g.Rebuild(y, args), seed, by)
	if err != nil {
		return nil, err
	}
	found = g.Put(standIns, originals, found...)
	shares := make([]adjoint, len(args))
	dy.needsMask, dy.steep = true, true
	for i := range args {
		if !wanted[i] {
			continue
		}
		if y.IsEntrywise() {
			shares[i] = dy.throughEntries(y, i, found[0])
		} else {
			shares[i] = dy
			shares[i].value = found[0]
		}
		found = found[1:]
	}
	maskUnread(y, shares)
	return shares, nil
}

// pullBody is Pullback for a node with a body, by unknowns that are among its arguments.
func pullBody(ctx context.Context, y, dy *g.Node, by []*g.Node) ([]*g.Node, error) {
	switch y.Op {
	case op.Iterate:
		return pullLoop(ctx, y, dy, by)
	case op.ODE:
		return pullODE(ctx, y, dy, by)
	case op.Root:
		return pullRoot(ctx, y, dy, by)
	}
	return pullIntegral(ctx, y.Open(), dy, by)
}

// pullRoot applies the implicit function theorem: where F(x, p) = 0, dx/dp is -F_p/F_x.
func pullRoot(ctx context.Context, y, dy *g.Node, by []*g.Node) ([]*g.Node, error) {
	b := y.Open()
	partials, err := Gradient(ctx, b.Results[0], slices.Concat(b.Own, by))
	if err != nil {
		return nil, err
	}
	partials = g.Put(b.Own, []*g.Node{y}, partials...)
	return xslices.Map(partials[1:], func(d *g.Node) *g.Node { return g.Neg(g.Div(g.Mul(dy, d), partials[0])) }), nil
}

// pullIntegral applies Leibniz's rule.
func pullIntegral(ctx context.Context, b g.Body, dy *g.Node, by []*g.Node) ([]*g.Node, error) {
	if steps := movingSteps(b, by); steps != nil {
		placed, err := placeJumps(ctx, b, steps)
		if placed == nil {
			return nil, cmp.Or(err, ErrJump)
		}
		return Pullback(ctx, placed.splitIntegral(b), dy, by)
	}
	integrand := b.Results[0]
	partials, err := Gradient(ctx, integrand, by)
	if err != nil {
		return nil, err
	}
	for i, v := range by {
		if end := slices.IndexFunc(b.Given, v.Same); end >= 0 {
			partials[i] = g.Mul(g.Int(2*end-1), g.Put(b.Own, by[i:i+1], integrand)[0])
		} else if !partials[i].IsZero() {
			inside := b
			inside.Results = partials[i : i+1]
			partials[i] = inside.Node()
		}
		partials[i] = g.Mul(dy, partials[i])
	}
	return partials, nil
}

// influence says which states of a loop or a differential equation each next value or rate reads.
type influence struct {
	body  g.Body
	reads []map[g.ID]bool
}

func influenceIn(b g.Body) influence {
	return influence{b, xslices.Map(b.Results, func(n *g.Node) map[g.ID]bool { return g.Dependents(g.Vars(n)) })}
}

// movedBy reports for each state whether it depends on any of vars.
func (in influence) movedBy(vars []*g.Node) []bool {
	b := in.body
	sources, moved := slices.Clone(vars), make([]bool, len(b.Results))
	shiftsAll := b.Op == op.ODE && slices.ContainsFunc(vars, b.Given[len(moved)].Same) // the time of the start
	for i, own := range b.Own {
		if shiftsAll || slices.ContainsFunc(vars, b.Given[i].Same) {
			sources = append(sources, own)
		}
	}
	for k := 0; k < len(sources); k++ {
		for i, state := range b.States() {
			if !moved[i] && (in.reads[i][sources[k].ID] || state == sources[k]) {
				moved[i], sources = true, append(sources, state)
			}
		}
	}
	return moved
}

// leadingTo reports for each state whether it is one of those marked, or any of them depends on it.
func (in influence) leadingTo(marked []bool) []bool {
	leads := make([]bool, len(marked))
	var mark func(i int)
	mark = func(i int) {
		leads[i] = true
		for j, state := range in.body.States() {
			if !leads[j] && in.reads[i][state.ID] {
				mark(j)
			}
		}
	}
	for i := range marked {
		if marked[i] {
			mark(i)
		}
	}
	return leads
}

// seedsOf cuts the adjoint of the node of b into a vector for each state. It sees through a Scatter, so that a
// state that is not used gets zeros by form and no long vector is copied.
func seedsOf(b g.Body, dy *g.Node) []*g.Node {
	seeds := make([]*g.Node, len(b.Results))
	for i := range seeds {
		first := b.Offset(i)
		seeds[i] = runOf(dy, first, b.Offset(i+1)-first)
	}
	return seeds
}

func runOf(vector *g.Node, first, count int) *g.Node {
	plain := g.Index(vector, g.Place{g.Run(g.Fixed(first), g.Fixed(count))})
	if vector.Op != op.Scatter {
		return plain
	}
	var pieces []*g.Node
	var places []g.Place
	for i, place := range vector.Places {
		span := place[0]
		if span.List != nil {
			return plain
		}
		a, b := span.Position(0)-first, span.Position(span.Count.N-1)-first
		switch low, high := min(a, b), max(a, b); {
		case high < 0 || low >= count:
		case low < 0 || high >= count:
			return plain
		default:
			span.Start.N -= first
			pieces, places = append(pieces, vector.Args[i]), append(places, g.Place{span})
		}
	}
	return g.Scatter(g.Vector(g.Fixed(count)), pieces, places)
}

// changeIn returns a fresh unknown for a derivative that belongs to the variable v.
func changeIn(v *g.Node) *g.Node { return g.Fresh("d"+v.Name, v.Shape) }
