package repl

import (
	"math"
	"strings"

	"gdsh/internal/base/prose"
	"gdsh/internal/interp/display"
	"gdsh/internal/interp/eval"
	"gdsh/internal/ir/number"
	"gdsh/optim/global"
)

func (sh *session) globalCommands() []eval.Builtin {
	return []eval.Builtin{{
		Signature: "globalmin(f, over=, effort=1)", Group: commandGroup, Run: sh.globalMin,
		Doc: "The global minimum, proved by interval arithmetic: value, at, lower (a guaranteed bound), proved, and " +
			"minimizers, a table of every place that reaches the value. " +
			"effort multiplies the work budget of a few seconds.",
		Example: "globalmin((w - 0.5)^2 + 2 + sin(4*w), over=-3..3)",
	}}
}

func (sh *session) globalMin(c *eval.Call) (eval.Value, error) {
	const mostEffort = 1e6
	effort := c.NumberOption("effort", 1, "a positive number up to a million", func(x float64) bool {
		return 0 < x && x <= mostEffort
	})
	p, err := readProblem(c)
	if err != nil || c.Err() != nil {
		return nil, err
	}
	over, err := readExactRanges(c, p.f)
	if err != nil {
		return nil, err
	}
	found, err := global.Minimize(c.Context(), public(p.f), global.Options{
		ExactOver: over,
		Budget:    int64(math.Ceil(effort * global.DefaultBudget)),
		Progress: watch(sh, func(p global.Progress) string {
			return prose.Count(p.Boxes, "piece") + "   gap " + number.Rounded(p.Gap, 3)
		}),
	})
	if err != nil {
		return nil, err
	}
	minimizers, err := newTable(pointColumns(p.f, found.Minimizers)...)
	record := &eval.Record{Result: &globalResult{p, found}}
	return record.
		Add("value", eval.Number(found.Value)).
		Add("at", pointRecord(p.f, found.At)).
		Add("lower", eval.Number(found.Lower)).
		Add("proved", eval.Bool(found.Proved())).
		Add("minimizers", minimizers).
		Add("complete", eval.Bool(found.Complete)).
		Add("status", eval.Text(found.Status)).
		Add("message", eval.Text(found.Message)), err
}

// globalResult is what globalmin gives.
type globalResult struct {
	request
	found *global.Result
}

func (r *globalResult) headline() string {
	switch places := len(r.found.Minimizers); {
	case r.found.Status == global.Unbounded:
		return "no minimum found"
	case !r.found.Proved():
		return "not proved"
	case places == 0:
		return "greatest lower bound, proved"
	case places > 1 && r.found.Complete:
		return "global minimum, proved, at " + prose.Count(places, "place")
	}
	return "global minimum, proved"
}

// Report implements eval.Result.
func (r *globalResult) Report() string {
	found := r.found
	if found.Status == global.Unbounded {
		return paragraphs(r.Warning())
	}
	var rows [][]string
	if len(found.Minimizers) <= 1 {
		rows = pointRows(r.f, found.At)
	}
	rows = append(rows, []string{"value", number.Rounded(found.Value, display.LoneDigits)})
	if gap := found.Value - found.Lower; math.IsInf(found.Lower, -1) {
		rows = append(rows, []string{"lower bound", "none"})
	} else if gap > 0 {
		rows = append(rows, []string{"lower bound", number.Rounded(gap, 2) + " below"})
	} else {
		rows = append(rows, []string{"lower bound", "the same"})
	}
	return r.headline() + "\n" + display.Aligned(append(rows, r.placeRows()...)) + paragraphs(found.Message)
}

// placeRows lists the minimizers, if there are several, leaving out the middle of many.
func (r *globalResult) placeRows() [][]string {
	const longest, few = 20, 4
	places := r.found.Minimizers
	if len(places) <= 1 {
		return nil
	}
	var rows [][]string
	for _, i := range display.Ends(len(places), longest, few) {
		texts := []string{"..."}
		if i >= 0 {
			texts = nil
			for _, row := range pointRows(r.f, places[i]) {
				texts = append(texts, strings.TrimSuffix(strings.Join(row, " = "), " = "))
			}
		}
		rows = append(rows, []string{"", strings.Join(texts, ", ")})
	}
	rows[0][0] = "at"
	return rows
}

// Warning implements eval.Result.
func (r *globalResult) Warning() string {
	if r.found.Proved() {
		return ""
	}
	return r.headline() + ": " + r.found.Message
}
