package optim

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"gdsh/internal/base/prose"
	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/number"
	"gdsh/internal/sym/format"
)

// Settings returns the method with its rate and the options that were given, as in "adam, lr=0.01, batch=50".
func (d *Descent) Settings() string { return d.settings }

func (d *descent) settings() string {
	rate := number.Text(d.lr)
	if d.Schedule != nil {
		rate = format.Brief((*graph.Function)(d.Schedule).Body())
	}
	text := string(d.Method) + ", lr=" + rate
	if d.Beta != nil {
		text += ", beta=" + number.Text(d.beta)
	}
	if d.Beta2 != nil {
		text += ", beta2=" + number.Text(d.beta2)
	}
	if d.Batch > 0 {
		text += ", batch=" + strconv.Itoa(d.Batch)
	}
	return text
}

// String returns the report that the shell prints.
func (d *Descent) String() string {
	rows := d.endRows()
	if d.Status == Diverged && d.Value > d.History.Value(0) {
		rows = d.beginningRows()
	}
	if d.StepsPerEpoch > 0 {
		rows = append(rows, []string{"epochs", strconv.Itoa(d.Epochs)})
	}
	if d.Starts <= 1 {
		return d.report(d.settings, rows)
	}
	return d.report(d.settings, append(rows, []string{"best of", prose.Count(d.Starts, "start")}), d.minimaNotes()...)
}

// beginningRows says how a run began that flew off, since the place where it ended tells nothing.
func (d *Descent) beginningRows() [][]string {
	const shown, digits = 4, 4
	var values []string
	for i := range min(shown, d.History.Len()) {
		values = append(values, number.Rounded(d.History.Value(i), digits))
	}
	if d.History.Len() > shown {
		values = append(values, "...")
	}
	rows := [][]string{{"first values", strings.Join(values, ", ")}}
	if d.MaxLR > 0 && !math.IsInf(d.MaxLR, 1) {
		rows = append(rows, []string{"max_lr", number.Rounded(d.MaxLR, digits)})
	}
	return rows
}

// minimaNotes returns a line for each of the lowest places reached, and accounts for the other starts.
func (d *Descent) minimaNotes() []string {
	const shown = 6
	var notes []string
	elsewhere := d.Starts
	for i, p := range d.Minima {
		elsewhere -= p.Count
		if i >= shown {
			continue
		}
		note := fmt.Sprintf("%s reached %s at %s",
			prose.Count(p.Count, "start"), number.Brief(p.Value), format.PointText(d.f, p.At))
		if p.Status != Converged {
			note += " (" + string(p.Status) + ")"
		}
		notes = append(notes, note)
	}
	if more := len(d.Minima) - shown; more > 0 {
		notes = append(notes, "the field minima has "+prose.Count(more, "more place"))
	}
	if elsewhere > 0 {
		notes = append(notes, prose.Count(elsewhere, "start")+" diverged, did not finish or ended elsewhere")
	}
	return notes
}
