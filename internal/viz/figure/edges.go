package figure

import (
	"slices"

	"gdsh/internal/ir/graph"
	"gdsh/internal/solve/local"
	"gdsh/internal/sym/format"
	"gdsh/internal/viz/render"
)

// markEdges adds a dashed line wherever the two sides of a constraint of a run in the plane are equal.
func (r Run) markEdges(s *sheet) error {
	for _, constraint := range r.SubjectTo {
		comparisons, err := local.Comparisons(constraint.Body())
		if err != nil {
			return err
		}
		for _, c := range comparisons {
			if err := r.markEdge(s, c.Node, constraint.Guards()); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r Run) markEdge(s *sheet, comparison *graph.Node, guards []graph.Guard) error {
	const most = 50 // entries of one comparison
	edge := render.Layer{Kind: render.Dashed, Label: format.Brief(comparison)}
	difference := graph.Sub(comparison.Args[0], comparison.Args[1])
	isDrawn := func(l render.Layer) bool { return l.Kind == edge.Kind && l.Label == edge.Label }
	if slices.ContainsFunc(s.layers, isDrawn) || difference.Shape.Len() > most {
		return nil
	}
	window := s.behind(r.F).window
	entries := graph.Reshape(difference, graph.Vector(graph.Fixed(difference.Shape.Len())))
	for i := range difference.Shape.Len() {
		p, err := newProbe(s.ctx, graph.NewFunction(r.F.Params(), graph.Item(entries, i), guards))
		if err != nil {
			return err
		}
		sampled, err := render.SampleGrid(s.ctx, p.surface, window[0], window[1], p.samples()/difference.Shape.Len())
		if err != nil {
			return err
		}
		xs, ys := sampled.Grid.Zeros()
		edge.X, edge.Y = append(edge.X, xs...), append(edge.Y, ys...)
	}
	s.add(edge)
	return nil
}
