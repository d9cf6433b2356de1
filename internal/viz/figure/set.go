package figure

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gdsh/internal/base/xslices"
	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
	"gdsh/internal/viz/render"
	"gdsh/optim"
)

// A condition is drawn through its margin, a continuous function that is not above 0 just where the condition holds.
// The margin gives the shading, and the zeros of each comparison's gap give the edges.

// A Set is the places where a condition on one or two variables holds: an equation's curve, an inequality's region.
type Set struct{ Condition Function }

func (set Set) margin() Function {
	return Function{Function: set.Condition.WithBody(greatest(margin(set.Condition.Body())))}
}

// Check returns an error unless the set can be drawn.
func (set Set) Check(ctx context.Context) error { return set.margin().Check(ctx) }

func (set Set) outline() outline {
	o, named := set.margin().backdrop(), set.Condition.outline()
	o.unseen, o.title, o.label = true, named.title, named.label
	return o
}

func (set Set) mark(s *sheet, label string) error {
	group := s.newGroup()
	if err := s.shade(set.margin(), set.Condition.Body(), label, group); err != nil {
		return err
	}
	edge, err := set.edge(s)
	edge.Label, edge.Group = label, group
	s.add(edge)
	return err
}

func (set Set) edge(s *sheet) (edge render.Layer, err error) {
	whole := set.margin()
	for _, comparison := range comparisons(set.Condition.Body()) {
		if err := s.addZeros(&edge, whole, comparison, whole.Body()); err != nil {
			return edge, err
		}
	}
	return edge, nil
}

// extent returns the ends of the set's edge along each axis, if that is closed. It looks in ever wider windows.
func (set Set) extent(s *sheet) (places [2][]float64, err error) {
	b := s.behind(set.margin())
	near := [2]render.Range{s.natural(b, 0, nil), s.natural(b, 1, nil)}
	for _, wider := range []float64{0.5, 4, 32} {
		b.window = [2]render.Range{near[0].Widened(wider), near[1].Widened(wider)}
		edge, err := set.edge(s)
		if err != nil {
			return places, err
		}
		x, y := render.Extent(edge.X...), render.Extent(edge.Y...)
		inner := [2]render.Range{b.window[0].Widened(-0.01), b.window[1].Widened(-0.01)}
		if inner[0].Holds(x.Lo) && inner[0].Holds(x.Hi) && inner[1].Holds(y.Lo) && inner[1].Holds(y.Hi) {
			return [2][]float64{{x.Lo, x.Hi}, {y.Lo, y.Hi}}, nil
		}
	}
	return places, nil
}

func gap(comparison *graph.Node) *graph.Node {
	return graph.Sub(comparison.Args[0], comparison.Args[1])
}

func greatest(n *graph.Node) *graph.Node { return graph.Reduce(op.Max, n, graph.All) }

func margin(condition *graph.Node) *graph.Node {
	switch args := condition.Args; condition.Op {
	case op.Less, op.LessEq:
		return gap(condition)
	case op.Equal:
		return graph.Apply(op.Abs, gap(condition))
	case op.NotEqual:
		return graph.Neg(graph.Apply(op.Abs, gap(condition)))
	case op.Not:
		return graph.Neg(margin(args[0]))
	case op.Or:
		return graph.Apply(op.Min, margin(args[0]), margin(args[1]))
	case op.And:
		return graph.Apply(op.Max, margin(args[0]), margin(args[1]))
	case op.Broadcast, op.Scatter: // a list, all of which must hold
		worst := greatest(margin(args[0]))
		for _, arg := range args[1:] {
			worst = graph.Apply(op.Max, worst, greatest(margin(arg)))
		}
		return worst
	}
	return graph.Where(condition, graph.Float(-math.MaxFloat64), graph.Float(math.MaxFloat64))
}

func comparisons(condition *graph.Node) (all []*graph.Node) {
	switch condition.Op {
	case op.Less, op.LessEq, op.Equal, op.NotEqual:
		return []*graph.Node{condition}
	case op.Not, op.Or, op.And, op.Broadcast, op.Scatter:
		for _, arg := range condition.Args {
			all = append(all, comparisons(arg)...)
		}
	}
	return all
}

// hasArea reports whether a condition can hold on more than curves.
func hasArea(condition *graph.Node) bool {
	switch condition.Op {
	case op.Or:
		return slices.ContainsFunc(condition.Args, hasArea)
	case op.And, op.Broadcast, op.Scatter:
		return !slices.ContainsFunc(condition.Args, func(arg *graph.Node) bool { return !hasArea(arg) })
	}
	return condition.Op != op.Equal
}

// shade adds the region of a condition, over the window of a backdrop whose variables and domain it has.
func (s *sheet) shade(on Function, condition *graph.Node, label string, group int) error {
	if !hasArea(condition) {
		return nil
	}
	p, err := newProbe(s.ctx, on.WithBody(greatest(margin(condition))))
	if err != nil {
		return err
	}
	window := s.behind(on).window
	layer := render.Layer{Kind: render.Region, Label: label, Group: group}
	if s.plane {
		sampled, err := render.SampleGrid(s.ctx, p.surface, window[0], window[1], p.samples())
		layer.Grid = sampled.Grid
		s.add(layer)
		return err
	}
	curve, err := render.SampleCurve(s.ctx, p.curve, window[0], s.log.X, p.samples())
	layer.Kind, layer.X, layer.Upper = render.Band, curve.X, slices.Repeat([]float64{math.Inf(1)}, len(curve.X))
	layer.Y = xslices.Map(curve.Y, func(margin float64) float64 {
		if margin <= 0 {
			return math.Inf(-1)
		}
		return math.NaN()
	})
	s.add(layer)
	return err
}

// addZeros adds to a line the places where the sides of a comparison are equal, and only those where its gap is what
// decides the margin, if one is given. With one variable the line becomes uprights.
func (s *sheet) addZeros(line *render.Layer, on Function, comparison, margin *graph.Node) error {
	const most = 50 // entries of one comparison
	window, count := s.behind(on).window, comparison.Shape.Len()
	if count > most {
		return nil
	}
	for i := range count {
		entry := gap(comparison)
		if !entry.Shape.IsScalar() {
			entry = graph.Item(graph.Flatten(entry), i)
		}
		decides := graph.One
		if margin != nil {
			decides = graph.LessEq(graph.Apply(op.Abs, margin), graph.Apply(op.Abs, entry))
		}
		p, err := newProbe(s.ctx, on.WithBody(entry))
		keep, keepErr := newProbe(s.ctx, on.WithBody(decides))
		if err = cmp.Or(err, keepErr); err != nil {
			return err
		}
		places, err := s.zeros(p, window, p.samples()/count)
		if err != nil {
			return err
		}
		kept := make([]float64, len(places[0]))
		keep.fill(kept, places[:on.Len()]...)
		for k := range kept {
			for axis := 0; axis < on.Len() && kept[k] != 1; axis++ {
				places[axis][k] = math.NaN()
			}
		}
		line.X, line.Y = append(line.X, places[0]...), append(line.Y, places[1]...)
	}
	if !s.plane {
		line.Kind = render.Upright
	}
	return nil
}

func (s *sheet) zeros(p *probe, window [2]render.Range, samples int) (places [2][]float64, err error) {
	if s.plane {
		places[0], places[1], err = render.TraceZeros(s.ctx, p.surface, window[0], window[1], samples)
		return places, err
	}
	places[0], err = render.FindZeros(s.ctx, p.curve, window[0], s.log.X, samples)
	return places, err
}

// withSetsAligned returns the items with each set a condition on all the variables of the picture, as x > 0 is a half
// of the plane beside y < x. A lone comparison in one variable gains the curves of its two sides.
func withSetsAligned(items []Item) []Item {
	var variables, ofSets []*graph.Node
	for _, item := range items {
		_, isSet := item.Subject.(Set)
		switch f := item.Subject.outline().f; {
		case f.Function == nil:
		case f.Len() == 2 && variables == nil:
			variables = f.Params()
		case isSet && !slices.ContainsFunc(ofSets, f.Params()[0].Same):
			ofSets = append(ofSets, f.Params()[0])
		}
	}
	if variables == nil && len(ofSets) == 2 {
		slices.SortFunc(ofSets, func(a, b *graph.Node) int { return cmp.Compare(a.Name, b.Name) })
		variables = ofSets
	}
	items = slices.Clone(items)
	for i, item := range items {
		set, isSet := item.Subject.(Set)
		if !isSet || set.Condition.Len() != 1 {
			continue
		}
		c := set.Condition
		if axis := slices.IndexFunc(variables, c.Params()[0].Same); axis >= 0 {
			c.Function = graph.NewFunction(variables, c.Body(), c.Guards())
			items[i].Subject = Set{c}
			if item.hasRange() {
				items[i].Over = []optim.Range{optim.Anywhere(), optim.Anywhere()}
				items[i].Over[axis] = item.Over[0]
			}
		} else if len(items) == 1 && c.Body().Shape.IsScalar() && slices.Contains(comparisons(c.Body()), c.Body()) {
			for _, side := range c.Body().Args {
				items = append(items, Item{Subject: Function{Function: c.WithBody(side)}, Over: item.Over})
			}
		}
	}
	return items
}
