package figure

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"gdsh/internal/base/prose"
	"gdsh/internal/ir/graph"
	"gdsh/internal/sym/derive"
	"gdsh/internal/sym/format"
	"gdsh/internal/viz/render"
	"gdsh/optim"
)

// A Run is one search for a minimum or a maximum.
type Run struct {
	*optim.Run
	F            Function
	Bounds       []optim.Range
	SubjectTo    []*graph.Function
	Settings     string // tell it from other runs: its method and rate
	Outcome      string // how it ended and how soon
	StepsPerPass int    // over the data, in a stochastic descent; otherwise 0
}

func (r Run) outline() outline {
	o := r.F.backdrop()
	o.places, o.bounds, o.title = r.nearPlaces(reachAlone), r.Bounds, r.title()
	return o
}

func (r Run) title() string { return prose.Capitalised(r.Outcome) + " (" + r.Settings + ")" }

func (r Run) path() [][]float64 {
	points := make([][]float64, r.History.Len())
	for i := range points {
		points[i] = r.History.At(i)
	}
	return points
}

// How far a picture follows a run that flies off, in lengths of its first step.
const reachAlone, reachAmongOthers = 6, 1.5

// nearPlaces returns the part of the path that a picture makes room for. The last steps of a run that flies off
// would shrink all others to a dot, so it ends within reach of the start.
func (r Run) nearPlaces(reach float64) [2][]float64 {
	path := r.path()
	if !r.fliesOff() || len(path) < 3 {
		return coordinates(path)
	}
	unit := floats.Distance(path[0], path[1], 2)
	if r.Status == optim.Unbounded {
		unit = max(unit, 1, floats.Norm(path[0], 2))
	}
	isFar := func(x []float64) bool { return !(floats.Distance(path[0], x, 2) <= reach*unit) }
	if far := slices.IndexFunc(path, isFar); far > 0 {
		path = path[:far]
	}
	return coordinates(path)
}

func (r Run) mark(s *sheet, label string) error {
	places := coordinates(r.path())
	xs, ys := places[0], places[1]
	if !s.plane {
		ys = r.values()
		if s.alone && !s.log.Y {
			if err := r.markDerivative(s); err != nil {
				return err
			}
		}
	}
	if len(xs) > 0 {
		r.markPath(s, cmp.Or(label, "path"), xs, ys)
	}
	s.runs++
	return r.markConstraints(s)
}

func (r Run) markPath(s *sheet, label string, xs, ys []float64) {
	window := s.behind(r.F).window
	inView := func(i int) bool { return window[0].Holds(xs[i]) && (!s.plane || window[1].Holds(ys[i])) }
	end, group := len(xs), render.FixedGroup(s.runs)
	if inView(end - 1) {
		s.add(render.Trail(label, group, xs, ys, r.steps())...)
		return
	}
	for end > 2 && !inView(end-2) { // keeps the step that leaves
		end--
	}
	trail := render.Trail(label, group, xs[:end], ys[:end], r.steps()[:end])
	s.add(slices.DeleteFunc(trail, func(l render.Layer) bool { return l.Kind == render.End })...)
	if s.alone {
		s.note("the run ends outside the picture, at %s", format.PointText(r.F.Function, r.At))
	}
}

// markDerivative adds the derivative, and the level at which it shows a minimum.
func (r Run) markDerivative(s *sheet) error {
	gradient, err := derive.Gradient(s.ctx, r.F.Body(), r.F.Params())
	if err != nil {
		return err
	}
	derivative, err := newProbe(s.ctx, r.F.WithBody(gradient[0]))
	if err != nil {
		return err
	}
	layer, err := s.sample(&backdrop{probe: derivative, label: r.F.shortName() + "'", window: s.behind(r.F).window})
	s.add(layer, render.Layer{Kind: render.Level, Y: []float64{0}})
	return err
}

func (r Run) values() []float64 {
	values := make([]float64, r.History.Len())
	for i := range values {
		values[i] = r.History.Value(i)
	}
	return values
}

func (r Run) steps() []float64 {
	steps := make([]float64, r.History.Len())
	for i := range steps {
		steps[i] = float64(r.History.Step(i))
	}
	return steps
}

func (r Run) start() []float64 {
	if r.History.Len() == 0 {
		return slices.Repeat([]float64{math.NaN()}, len(r.At))
	}
	return r.History.At(0)
}

// runLabels returns, for each item that is one of several runs, what tells it from the others and how it ended.
func runLabels(items []Item) []string {
	labels := make([]string, len(items))
	runs := runsAmong(items)
	for i, item := range items {
		r, ok := item.Subject.(Run)
		if !ok || len(runs) == 1 {
			continue
		}
		twins := slices.DeleteFunc(slices.Clone(runs), func(other Run) bool { return other.Settings != r.Settings })
		labels[i] = r.Settings
		if slices.ContainsFunc(runs, func(other Run) bool { return !other.F.same(r.F) }) {
			labels[i] = r.F.outline().label + ", " + labels[i]
		}
		if !shareStart(twins) {
			labels[i] += ", from " + pointText(r.start())
		}
		labels[i] += fmt.Sprintf(" (%s)", r.Outcome)
	}
	return labels
}

func runsAmong(items []Item) []Run {
	var runs []Run
	for _, item := range items {
		if r, ok := item.Subject.(Run); ok {
			runs = append(runs, r)
		}
	}
	return runs
}

func shareStart(runs []Run) bool {
	return !slices.ContainsFunc(runs, func(r Run) bool { return !slices.Equal(r.start(), runs[0].start()) })
}
