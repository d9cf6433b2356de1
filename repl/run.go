package repl

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"gdsh/autodiff"
	"gdsh/internal/base/prose"
	"gdsh/internal/data/table"
	"gdsh/internal/interp/display"
	"gdsh/internal/interp/eval"
	"gdsh/internal/ir/array"
	"gdsh/internal/ir/number"
	"gdsh/internal/sym/format"
	"gdsh/lang"
	"gdsh/optim"
)

// reportWidth is where the sentences of a report are wrapped.
const reportWidth = 96

const startMovedNote = "The start was outside the bounds, and moved to the nearest point inside."

// runResult is what descend and minimize give. Commands with more to say add rows and notes.
type runResult struct {
	request
	run       *optim.Run
	descent   *optim.Descent // that the run is part of, if any
	subjectTo []*autodiff.Func
	label     string        // tells the run from others in a picture: its method and rate
	rows      [][]string    // of the report, after the usual ones
	notes     []string      // paragraphs of the report, after the run's message
	remark    func() string // a further paragraph that takes work, and so waits until the report is shown; or nil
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

// headline says how a run ended and how soon.
func headline(run *optim.Run) string {
	outcome := map[optim.Status]string{
		optim.Saddle:    "stopped at a saddle or a maximum",
		optim.StepLimit: "not converged",
	}[run.Status]
	if outcome == "" {
		outcome = string(run.Status)
	}
	return outcome + " after " + prose.Count(run.Steps, "step")
}

// Report implements eval.Result.
func (r *runResult) Report() string {
	var notes []string
	if !r.run.Converged() {
		notes = append(notes, r.run.Message)
	}
	notes = append(notes, r.notes...)
	if r.remark != nil {
		notes = append(notes, r.remark())
	}
	if r.run.StartMoved {
		notes = append(notes, startMovedNote)
	}
	rows := append(r.endRows(), r.rows...)
	return headline(r.run) + " (" + r.label + ")\n" + display.Aligned(rows) + paragraphs(notes...)
}

// endRows says where the run ended. If it flew off, that place tells nothing, and how it began does.
func (r *runResult) endRows() [][]string {
	const shown, digits = 4, 4
	h := &r.run.History
	if r.run.Status != optim.Diverged || !(r.run.Value > h.Value(0)) {
		return append(solutionRows(r.f, r.run.At),
			[]string{"value", display.Array(array.Scalar(r.run.Value), false, reportWidth)},
			[]string{"gradient norm", number.Rounded(r.run.GradientNorm, 2)})
	}
	var values []string
	for i := range min(shown, h.Len()) {
		values = append(values, number.Rounded(h.Value(i), digits))
	}
	if h.Len() > shown {
		values = append(values, "...")
	}
	rows := [][]string{{"first values", strings.Join(values, ", ")}}
	if rate := r.descent.MaxLR; rate > 0 && !math.IsInf(rate, 1) {
		rows = append(rows, []string{"max_lr", number.Rounded(rate, digits)})
	}
	return rows
}

// Warning implements eval.Result.
func (r *runResult) Warning() string {
	if r.run.Converged() {
		return ""
	}
	return headline(r.run) + ": " + r.run.Message
}

// paragraphs makes a sentence of each text that is not empty, wraps it, and ends it with a line break.
// No text may begin with a name or a formula, which a capital letter would change.
func paragraphs(texts ...string) string {
	joined := ""
	for _, text := range texts {
		if text != "" {
			joined += display.Wrapped(prose.Capitalised(strings.TrimSuffix(text, "."))+".", reportWidth) + "\n"
		}
	}
	return joined
}

func (r *runResult) history() (eval.Value, error) {
	h := &r.run.History
	steps, values, points := make([]float64, h.Len()), make([]float64, h.Len()), make([][]float64, h.Len())
	for i := range points {
		steps[i], values[i], points[i] = float64(h.Step(i)), h.Value(i), h.At(i)
	}
	columns := pointColumns(r.f, points)
	columns = slices.Insert(columns, 0, table.Numbers(spareName(r.f, "step"), steps))
	return newTable(append(columns, table.Numbers(spareName(r.f, "value"), values))...)
}

// solutionRows is pointRows, but of a long array that is mostly 0 it lists the largest of the other entries.
func solutionRows(f *eval.Func, x []float64) [][]string {
	const longest, listed, margin = 20, 12, 20
	rows, values := pointRows(f, x), split(f.Function, x)
	for i, p := range f.Params() {
		entries := values[i].Data
		var others []int
		for k, entry := range entries {
			if entry != 0 {
				others = append(others, k)
			}
		}
		row := slices.IndexFunc(rows, func(row []string) bool { return row[0] == lang.QuoteName(p.Name) })
		if len(entries) <= longest || 2*len(others) >= len(entries) || row < 0 {
			continue
		}
		text := fmt.Sprintf("%d of %d entries are not 0", len(others), len(entries))
		if len(others) > listed {
			size := func(k int) float64 { return math.Abs(entries[k]) }
			slices.SortStableFunc(others, func(a, b int) int { return cmp.Compare(size(b), size(a)) })
			others, text = others[:listed], text+"; the largest are"
		}
		for k, at := range others {
			item := rows[row][0] + format.Subscript(p.Shape, at) + " = " + number.Brief(entries[at])
			switch line := text[strings.LastIndex(text, "\n")+1:]; {
			case k == 0:
				text += ":\n" + item
			case len(line)+len(item)+2 > reportWidth-margin:
				text += ",\n" + item
			default:
				text += ", " + item
			}
		}
		rows[row][1] = text
	}
	return rows
}
