package repl

import (
	"gdsh/internal/eval"
	"gdsh/internal/figure"
)

func backdrop(f *eval.Func) figure.Function {
	return figure.Function{Function: f.Function, Name: f.Name}
}

func (r *runResult) subject() (figure.Subject, *eval.Func, error) {
	run := figure.Run{Run: r.run, F: backdrop(r.f), Bounds: r.over, Settings: r.label, Outcome: headline(r.run)}
	if r.descent != nil {
		run.Epochs = r.descent.Epochs
	}
	return run, r.f, nil
}
