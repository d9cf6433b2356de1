package repl

import (
	"math"
	"slices"
	"strings"

	"gdsh/autodiff"
	"gdsh/internal/base/prose"
	"gdsh/internal/interp/display"
	"gdsh/internal/interp/eval"
	"gdsh/internal/ir/number"
	"gdsh/internal/verify/ranges"
	"gdsh/optim/global"
)

func (sh *session) globalCommands() []eval.Builtin {
	return []eval.Builtin{{
		Signature: "globalmin(f, over=, subject_to=, effort=1)", Group: commandGroup,
		Run: func(c *eval.Call) (eval.Value, error) { return sh.globalSearch(c, ranges.Positive) },
		Doc: "The global minimum, proved by interval arithmetic: value, at, lower (a guaranteed bound), proved, and " +
			"minimizers, a table of every place that reaches the value. subject_to= takes a list of comparisons. " +
			"effort multiplies the work budget of a few seconds.",
		Example: "globalmin((w - 0.5)^2 + 2 + sin(4*w), over=-3..3)",
	}, {
		Signature: "globalmax(f, over=, subject_to=, effort=1)", Group: commandGroup,
		Run:     func(c *eval.Call) (eval.Value, error) { return sh.globalSearch(c, ranges.Negative) },
		Doc:     "The global maximum, proved as globalmin proves a minimum, with the fields upper and maximizers.",
		Example: "globalmax(x*y, subject_to=[x^2 + 4*y^2 <= 8])",
	}}
}

// readEffort reads effort as a budget.
func readEffort(c *eval.Call, usual float64) int64 {
	const mostEffort = 1e6
	effort := c.NumberOption("effort", 1, "a positive number up to a million", func(x float64) bool {
		return 0 < x && x <= mostEffort
	})
	return int64(math.Ceil(effort * usual))
}

func (sh *session) globalSearch(c *eval.Call, sense ranges.Sign) (eval.Value, error) {
	options := global.Options{
		Budget: readEffort(c, global.DefaultBudget),
		Progress: watch(sh, func(p global.Progress) string {
			return prose.Count(p.Boxes, "piece") + "   gap " + number.Rounded(p.Gap, 3)
		}),
	}
	p, given, err := readConstrainedProblem(c)
	if err != nil || c.Err() != nil {
		return nil, err
	}
	options.SubjectTo = given.constraints
	if options.ExactOver, err = readExactRanges(c, p.f); err != nil {
		return nil, err
	}
	r := &globalResult{request: p, subjectTo: options.SubjectTo, sense: sense}
	if sense == ranges.Positive {
		r.found, err = global.Minimize(c.Context(), public(p.f), options)
	} else {
		r.found, err = mirrored(global.Maximize(c.Context(), public(p.f), options))
	}
	if err != nil {
		return nil, err
	}
	return r.record()
}

// mirrored puts a maximum in the fields of a minimum, so that one report serves both.
func mirrored(m *global.Maximum, err error) (*global.Result, error) {
	if err != nil {
		return nil, err
	}
	return &global.Result{
		Status: m.Status, Value: m.Value, At: m.At, Lower: m.Upper, Message: m.Message,
		Minimizers: m.Maximizers, Complete: m.Complete,
	}, nil
}

// globalResult is what globalmin and globalmax give.
type globalResult struct {
	request
	subjectTo []*autodiff.Func
	sense     ranges.Sign // negative for a maximum
	found     *global.Result
}

func (r *globalResult) record() (eval.Value, error) {
	found, at := r.found, r.found.At
	if at == nil {
		at = slices.Repeat([]float64{math.NaN()}, r.f.Len())
	}
	places, err := newTable(pointColumns(r.f, found.Minimizers)...)
	record := &eval.Record{Result: r}
	return record.
		Add("value", eval.Number(found.Value)).
		Add("at", pointRecord(r.f, at)).
		Add(r.sense.Pick("lower", "upper"), eval.Number(found.Lower)).
		Add("proved", eval.Bool(found.Proved())).
		Add(r.sense.Pick("minimizers", "maximizers"), places).
		Add("complete", eval.Bool(found.Complete)).
		Add("status", eval.Text(found.Status)).
		Add("message", eval.Text(found.Message)), err
}

func (r *globalResult) headline() string {
	goal := r.sense.Pick("minimum", "maximum")
	switch places := len(r.found.Minimizers); {
	case r.found.Status == global.Unbounded:
		return "no " + goal + " found"
	case r.found.Status == global.Infeasible:
		return "infeasible, proved"
	case !r.found.Proved():
		return "not proved"
	case places == 0:
		return r.sense.Pick("greatest lower", "least upper") + " bound, proved"
	case places > 1 && r.found.Complete:
		return "global " + goal + ", proved, at " + prose.Count(places, "place")
	}
	return "global " + goal + ", proved"
}

// Report implements eval.Result.
func (r *globalResult) Report() string {
	found := r.found
	if found.Status == global.Unbounded || found.At == nil {
		return paragraphs(r.Warning())
	}
	var rows [][]string
	if len(found.Minimizers) <= 1 {
		rows = pointRows(r.f, found.At)
	}
	rows = append(rows, []string{"value", number.Rounded(found.Value, display.LoneDigits)})
	bound := "the same"
	if gap := math.Abs(found.Value - found.Lower); math.IsInf(found.Lower, 0) {
		bound = "none"
	} else if gap > 0 {
		bound = number.Rounded(gap, 2) + r.sense.Pick(" below", " above")
	}
	rows = append(rows, []string{r.sense.Pick("lower", "upper") + " bound", bound})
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
