package repl

import (
	"gdsh/internal/base/prose"
	"gdsh/internal/interp/eval"
	"gdsh/internal/viz/figure"
	"gdsh/optim/global"
)

var _ = [...]plotted{(*runResult)(nil), (*fitResult)(nil), (*globalResult)(nil), (*convexResult)(nil)}

func backdrop(f *eval.Func) figure.Function {
	return figure.Function{Function: f.Function, Name: f.Name}
}

func (r *runResult) subject() (figure.Subject, *eval.Func, error) {
	run := figure.Run{Run: r.run, F: backdrop(r.f), Bounds: r.over, Settings: r.label, Outcome: r.run.Headline()}
	run.SubjectTo = graphsOf(r.subjectTo)
	d := r.descent
	if d == nil {
		return run, r.f, nil
	}
	if err := d.ComputeHistory(r.statement.context()); err != nil {
		return nil, nil, err
	}
	run.StepsPerPass = d.StepsPerEpoch
	if d.Starts > 1 {
		run.Settings += ", best of " + prose.Count(d.Starts, "start")
	}
	if d.Starts > 1 && r.f.Len() <= 2 {
		return figure.Basins{Descent: d, Best: run, Settings: r.label}, r.f, nil
	}
	return run, r.f, nil
}

func (r *globalResult) subject() (figure.Subject, *eval.Func, error) {
	found := r.found
	if found.Status == global.Unbounded || found.At == nil {
		return figure.Verdict{F: backdrop(r.f), Bounds: r.over, Outcome: r.headline()}, r.f, nil
	}
	places := found.Minimizers
	if len(places) == 0 && !found.Proved() {
		places = [][]float64{found.At}
	}
	minima := figure.Minima{F: backdrop(r.f), Bounds: r.over, At: places, Value: found.Value, Outcome: r.headline()}
	minima.SubjectTo = graphsOf(r.subjectTo)
	return minima, r.f, nil
}

func (r *convexResult) subject() (figure.Subject, *eval.Func, error) {
	verdict := figure.Verdict{F: backdrop(r.f), Bounds: r.over, Outcome: r.found.Headline()}
	w := r.found.Witness
	if w == nil {
		return verdict, r.f, nil
	}
	if w.Choice != "" {
		verdict.Outcome += " for " + w.Choice
	}
	chord := figure.NewChord(verdict, w.A, w.B, w.T, w.Gap)
	return chord, &eval.Func{Function: chord.F.Function}, nil
}
