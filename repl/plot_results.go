package repl

import (
	"gdsh/internal/eval"
	"gdsh/internal/figure"
	"gdsh/internal/show"
	"gdsh/optim/global"
)

func backdrop(f *eval.Func) figure.Function {
	return figure.Function{Function: f.Function, Name: f.Name}
}

func (r *runResult) subject() (figure.Subject, *eval.Func, error) {
	run := figure.Run{Run: r.run, F: backdrop(r.f), Bounds: r.over, Settings: r.label, Outcome: headline(r.run)}
	switch d := r.descent; {
	case d == nil:
	case d.Starts > 1 && r.f.Len() <= 2:
		return figure.Basins{Descent: d, F: run.F, Bounds: r.over, Settings: r.label}, r.f, nil
	case d.Starts > 1:
		run.Settings += ", best of " + show.Count(d.Starts, "start")
		fallthrough
	default:
		run.Epochs = d.Epochs
	}
	return run, r.f, nil
}

func (r *globalResult) subject() (figure.Subject, *eval.Func, error) {
	found := r.found
	places := found.Minimizers
	if len(places) == 0 && !found.Proved() && found.Status != global.Unbounded {
		places = [][]float64{found.At}
	}
	return figure.Minima{F: backdrop(r.f), Bounds: r.over, At: places, Value: found.Value, Outcome: r.headline()}, r.f, nil
}
