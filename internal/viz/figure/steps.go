package figure

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"gdsh/internal/base/xslices"
	"gdsh/internal/viz/render"
	"gdsh/optim"
)

// showsValues reports whether runs are shown as their value against the step. They are when they have no path to
// draw, and when their paths would lie on top of one another.
func (f Figure) showsValues() bool {
	runs := runsAmong(f.Items)
	switch {
	case f.View != "":
		return f.View == Values
	case slices.ContainsFunc(runs, func(r Run) bool { return r.F.Len() > 2 || r.F.Len() != runs[0].F.Len() }):
		return true
	case len(runs) < len(f.Items) || f.Items[0].hasRange():
		return false
	}
	return slices.ContainsFunc(runs, Run.isStochastic) ||
		len(runs) > 1 && runs[0].F.Len() == 1 && shareStart(runs)
}

func (f Figure) againstSteps(context.Context) (render.Picture, error) {
	f.Items = slices.Clone(f.Items)
	for i, item := range f.Items {
		if many, ok := item.Subject.(Basins); ok {
			f.Items[i].Subject = many.Best
		}
	}
	runs := runsAmong(f.Items)
	switch {
	case len(runs) < len(f.Items):
		return render.Picture{}, errors.New("the value against the step is a picture of runs only; plot the rest apart")
	case slices.ContainsFunc(f.Items, Item.hasRange):
		return render.Picture{}, errors.New("over= is for variables, and this picture is of the value against the step")
	}
	log := *cmp.Or(f.Log, &Scales{Y: true})
	panel := render.Panel{
		X: render.Axis{Label: "step", Whole: true, Log: log.X},
		Y: render.Axis{Label: "value", Log: log.Y},
	}
	if slices.ContainsFunc(runs, Run.isStochastic) {
		panel.X.Label = "passes over the data"
	}
	outlines := f.outlines()
	for i, r := range runs {
		layer := render.Layer{Label: outlines[i].label, Group: render.FixedGroup(i)}
		layer.X, layer.Y, layer.Steps = r.times(), r.values(), r.steps()
		if len(layer.X) == 1 || len(runs) == 1 && len(layer.X) <= fewSteps {
			layer.Kind = render.Path
		}
		panel.Layers = append(panel.Layers, layer)
	}
	if log.Y {
		measureFromBest(&panel, runs)
	}
	focusOnSettled(panel, runs)
	return render.Picture{Title: title(outlines), Panels: []render.Panel{panel}}, nil
}

// fewSteps is the most that get a mark each.
const fewSteps = 40

func (r Run) isStochastic() bool { return r.StepsPerPass > 0 }

// times returns the passes over the data at each row of the history. Without batches, each step is one.
func (r Run) times() []float64 {
	return xslices.Map(r.steps(), func(step float64) float64 { return step / float64(max(1, r.StepsPerPass)) })
}

func (r Run) fliesOff() bool { return r.Status == optim.Diverged || r.Status == optim.Unbounded }

// measureFromBest makes values fit for a logarithmic axis. Unless they fall by a good factor and stay above zero,
// that axis shows how far they are from the best value reached.
func measureFromBest(panel *render.Panel, runs []Run) {
	const rounding = 1e-15
	var settled, all []float64
	rising := true
	for i, r := range runs {
		values := panel.Layers[i].Y
		all = append(all, values...)
		if !r.fliesOff() && len(values) > 0 {
			settled, rising = append(settled, values...), rising && r.Converged() && r.Value > values[0]
		}
	}
	span := render.Extent(settled...)
	best, name := span.Lo, "value − lowest value reached"
	switch whole := render.Extent(all...); {
	case !(span.Lo < span.Hi):
		panel.Y.Log = whole.Lo >= 0 && whole.Hi > 0
		return
	case rising:
		best, name = span.Hi, "highest value reached − value"
	case span.Lo >= 0 && (len(runs) == 1 || span.Hi > 100*span.Lo || slices.ContainsFunc(runs, Run.isStochastic)):
		return
	}
	panel.Y.Label = name
	for _, layer := range panel.Layers {
		for i, value := range layer.Y {
			layer.Y[i] = value - best
			if rising {
				layer.Y[i] = best - value
			}
			if math.Abs(value-best) <= rounding*math.Abs(best) {
				layer.Y[i] = math.NaN()
			}
		}
	}
}

// focusOnSettled lets runs that fly off leave the picture, if there are others that they would flatten.
func focusOnSettled(panel render.Panel, runs []Run) {
	var values []float64
	for i, r := range runs {
		if !r.fliesOff() {
			values = append(values, panel.Layers[i].Y...)
		}
	}
	focus := render.Extent(slices.DeleteFunc(values, func(v float64) bool { return panel.Y.Log && v <= 0 })...)
	if panel.Y.Log {
		focus.Hi *= 100
	} else {
		focus.Hi += focus.Hi - focus.Lo
	}
	for i, r := range runs {
		layer := &panel.Layers[i]
		if !r.fliesOff() || !(focus.Lo < focus.Hi) {
			continue
		}
		layer.Focus = focus
		end := len(layer.Y)
		for end > 2 && !focus.Holds(layer.Y[end-2]) {
			end--
		}
		layer.X, layer.Y = layer.X[:end], layer.Y[:end]
	}
}
