package figure

import (
	"cmp"
	"math"
	"slices"

	"gdsh/autodiff"
	"gdsh/internal/base/xslices"
	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
	"gdsh/internal/viz/render"
	"gdsh/optim"
)

// A FittedSample is values with the distribution fitted to them, for each of some groups: a density over a histogram.
// A histogram cannot show censored values, so with those it is the share that survives, over Kaplan and Meier's steps.
type FittedSample struct {
	Groups               []optim.Curve
	Labels               []string
	Name, Title, Formula string
}

func (f FittedSample) isCensored() bool {
	return slices.ContainsFunc(f.Groups, func(c optim.Curve) bool { return c.Censored != nil })
}

func (f FittedSample) fitted(c optim.Curve) *autodiff.Func {
	if f.isCensored() {
		return c.Survival
	}
	return c.Density
}

func (f FittedSample) edges() []float64 {
	values := xslices.Map(f.Groups, func(c optim.Curve) []float64 { return c.Values })
	return render.BinEdges(slices.Concat(values...), 0)
}

func (f FittedSample) outline() outline {
	o := Histogram{Edges: f.edges(), Name: f.Name, Density: true}.outline()
	o.title, o.label = f.Title, f.Formula
	if f.isCensored() {
		o.axes[1] = "share surviving"
	} else if f.Groups[0].Whole {
		o.axes[1] = "probability"
		return o
	}
	o.f.Function = (*graph.Function)(f.fitted(f.Groups[0]))
	return o
}

func (f FittedSample) mark(s *sheet, label string) error {
	first, edges := f.outline().f, f.edges()
	for i, c := range f.Groups {
		data := render.Histogram(c.Values, edges, true)
		if f.isCensored() {
			data = kaplanMeier(c.Values, c.Censored, edges[0])
		}
		data.Label, data.Group = "data", s.newGroup()
		line := render.Layer{Kind: render.Path, Label: cmp.Or(label, "fit"), Group: s.newGroup()}
		if first.Function != nil && i == 0 {
			line.Group = s.behind(first).group
		}
		if len(f.Groups) > 1 {
			line.Label = within(label, f.Labels[i])
			data.Label, data.Group = line.Label, line.Group
		}
		s.add(data)
		if first.Function != nil {
			if err := s.addCurve(s.behind(first), f.fitted(c), i == 0, line); err != nil {
				return err
			}
			continue
		}
		probabilities, err := newProbe(s.ctx, (*graph.Function)(c.Density))
		if err != nil {
			return err
		}
		line.X = wholeNumbers(edges[0], edges[len(edges)-1])
		line.Y = probabilities.at(line.X)
		s.add(line)
	}
	return nil
}

// wholeNumbers returns those from lo to hi, or as many as can be told apart.
func wholeNumbers(lo, hi float64) (xs []float64) {
	const most = 100
	stride := math.Ceil((hi - lo) / most)
	for k := range most + 1 {
		if x := math.Ceil(lo) + float64(k)*stride; x <= hi {
			xs = append(xs, x)
		}
	}
	return xs
}

// kaplanMeier returns the steps of the product-limit estimate. Among equal times, the censored ones last longer.
func kaplanMeier(times []float64, censored []bool, start float64) render.Layer {
	isCensored := func(i int) bool { return censored != nil && censored[i] }
	order := xslices.Indexes(len(times))
	slices.SortFunc(order, func(i, j int) int {
		return cmp.Or(cmp.Compare(times[i], times[j]), cmp.Compare(op.Truth(isCensored(i)), op.Truth(isCensored(j))))
	})
	steps, share := render.Layer{Kind: render.Line, X: []float64{start}, Y: []float64{1}}, 1.0
	for gone, i := range order {
		steps.X, steps.Y = append(steps.X, times[i]), append(steps.Y, share)
		if !isCensored(i) {
			share *= 1 - 1/float64(len(times)-gone)
			steps.X, steps.Y = append(steps.X, times[i]), append(steps.Y, share)
		}
	}
	return steps
}
