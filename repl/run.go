package repl

import (
	"slices"

	"gdsh/autodiff"
	"gdsh/internal/data/table"
	"gdsh/internal/interp/eval"
	"gdsh/optim"
)

// runResult is what descend and minimize give.
type runResult struct {
	request
	run       *optim.Run
	descent   *optim.Descent // that the run is part of, if any
	subjectTo []*autodiff.Func
	label     string         // tells the run from others in a picture: its method and rate
	statement *statementSlot // of a descent: its context stops the work on the history
}

// record returns the fields of a run, with r as their report.
func (r *runResult) record() *eval.Record {
	run := r.run
	record := &eval.Record{Result: r}
	return record.
		Add("at", pointRecord(r.f, run.At)).
		Add("value", eval.Number(run.Value)).
		Add("gradient_norm", eval.Number(run.GradientNorm)).
		Add("steps", eval.Int(run.Steps)).
		Add("method", eval.Text(run.Method)).
		Add("status", eval.Text(run.Status)).
		Add("converged", eval.Bool(run.Converged())).
		Add("message", eval.Text(run.Message)).
		AddBulky("history", r.history)
}

// Report implements eval.Result.
func (r *runResult) Report() string {
	if r.descent != nil {
		return r.descent.String()
	}
	return r.run.String()
}

// Warning implements eval.Result.
func (r *runResult) Warning() string {
	if r.run.Converged() {
		return ""
	}
	return r.run.Headline() + ": " + r.run.Message
}

func (r *runResult) history() (eval.Value, error) {
	if r.descent != nil {
		if err := r.descent.ComputeHistory(r.statement.context()); err != nil {
			return nil, err
		}
	}
	h := &r.run.History
	steps, values, points := make([]float64, h.Len()), make([]float64, h.Len()), make([][]float64, h.Len())
	for i := range points {
		steps[i], values[i], points[i] = float64(h.Step(i)), h.Value(i), h.At(i)
	}
	columns := pointColumns(r.f, points)
	columns = slices.Insert(columns, 0, table.Numbers(spareName(r.f, "step"), steps))
	return newTable(append(columns, table.Numbers(spareName(r.f, "value"), values))...)
}
