package optim

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"gdsh/internal/base/prose"
	"gdsh/internal/interp/display"
	"gdsh/internal/ir/array"
	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/number"
	"gdsh/internal/ir/op"
	"gdsh/internal/solve/problem"
	"gdsh/internal/sym/format"
	"gdsh/lang"
)

const startMovedNote = "The start was outside the bounds, and moved to the nearest point inside."

// Headline says how the run ended and how soon, as its report begins.
func (r *Run) Headline() string {
	words := map[Status]string{Saddle: "stopped at a saddle or a maximum", StepLimit: "not converged"}
	return cmp.Or(words[r.Status], string(r.Status)) + " after " + prose.Count(r.Steps, "step")
}

// String returns the report that the shell prints for minimize and maximize.
func (r *Run) String() string {
	return r.report(r.Method, append(r.endRows(), constraintRows(r)...), r.localOrGlobal())
}

func (r *Run) report(settings string, rows [][]string, notes ...string) string {
	if !r.Converged() {
		notes = slices.Insert(notes, 0, r.Message)
	}
	if r.StartMoved {
		notes = append(notes, startMovedNote)
	}
	return display.Report(r.Headline() + " (" + settings + ")\n" + display.Aligned(rows) + display.Paragraphs(notes...))
}

// endRows says where the run ended.
func (r *Run) endRows() (rows [][]string) {
	if r.f != nil {
		rows = solutionRows(r.f, r.At)
	}
	return append(rows, []string{"value", display.Array(array.Scalar(r.Value), false, display.ReportWidth)},
		[]string{"gradient norm", number.Rounded(r.GradientNorm, 2)})
}

// localOrGlobal says whether a better point than a local optimum can exist. That takes work, and so waits for a report.
func (r *Run) localOrGlobal() string {
	if !r.Converged() || r.sense == (sense{}) {
		return ""
	}
	ctx, f, shape, goal := context.Background(), r.f, "convex", r.sense.goal
	if r.sense == uphill {
		f, shape = f.WithBody(graph.Neg(f.Body())), "concave"
	}
	switch {
	case !problem.IsConvexByRules(ctx, f, r.over) || !r.HasConvexConstraints(ctx):
		return fmt.Sprintf("This is a local %s; another start may find a better one.", goal)
	case r.constrained:
		return fmt.Sprintf("The function is %s over a convex set, so this is the global %s.", shape, goal)
	}
	return fmt.Sprintf("The function is %s, so this is the global %s.", shape, goal)
}

// solutionRows is display.PointRows, but of a long array that is mostly 0 it lists the largest of the other entries.
func solutionRows(f *graph.Function, x []float64) [][]string {
	const longest, listed, margin = 20, 12, 20
	rows, values := display.PointRows(f, x), display.SplitPoint(f, x)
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
			case len(line)+len(item)+2 > display.ReportWidth-margin:
				text += ",\n" + item
			default:
				text += ", " + item
			}
		}
		rows[row][1] = text
	}
	return rows
}

// constraintRows returns a row of the report for each constraint, and leaves out the middle of many.
// Of a run that has not converged, it lists those that are missed.
func constraintRows(run *Run) (rows [][]string) {
	const longest, few = 16, 6
	shown, text := run.Constraints, standingText
	if !run.Converged() {
		shown = slices.DeleteFunc(slices.Clone(shown), func(c Constraint) bool { return c.Missed() == 0 })
		text = missedText
	}
	for _, k := range display.Ends(len(shown), longest, few) {
		if k < 0 {
			rows = append(rows, []string{"...", ""})
		} else {
			rows = append(rows, []string{prose.Plain(shown[k].Label()), text(shown[k])})
		}
	}
	return rows
}

func missedText(c Constraint) string {
	if len(c.Slack) == 1 {
		return "missed by " + number.Brief(c.Violation)
	}
	return fmt.Sprintf("%d of %d missed, by up to %s", c.Missed(), len(c.Slack), number.Brief(c.Violation))
}

func standingText(c Constraint) string {
	active := 0
	for _, isActive := range c.Active {
		active += int(op.Truth(isActive))
	}
	switch {
	case len(c.Active) == 0:
		return "holds, having no entries"
	case active == 0:
		return "not active, slack " + number.Brief(slices.Min(c.Slack))
	case len(c.Active) == 1:
		return "active, multiplier " + number.Brief(c.Multipliers[0])
	}
	largest := slices.MaxFunc(c.Multipliers, func(a, b float64) int { return cmp.Compare(math.Abs(a), math.Abs(b)) })
	return fmt.Sprintf("%d of %d active, largest multiplier %s", active, len(c.Active), number.Brief(largest))
}
