package repl

import (
	"math"
	"slices"

	"gdsh/autodiff"
	"gdsh/internal/base/prose"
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
		if r.found, err = global.Minimize(c.Context(), public(p.f), options); err != nil {
			return nil, err
		}
		r.report = r.found
		return r.record()
	}
	m, err := global.Maximize(c.Context(), public(p.f), options)
	if err != nil {
		return nil, err
	}
	r.report, r.found = m, &global.Result{
		Status: m.Status, Value: m.Value, At: m.At, Lower: m.Upper, Message: m.Message,
		Minimizers: m.Maximizers, Complete: m.Complete,
	}
	return r.record()
}

// A reporter is a public result that writes its own report.
type reporter interface {
	Headline() string
	String() string
}

// globalResult is what globalmin and globalmax give.
type globalResult struct {
	request
	subjectTo []*autodiff.Func
	sense     ranges.Sign    // negative for a maximum
	found     *global.Result // a maximum is in the fields of a minimum
	report    reporter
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

func (r *globalResult) headline() string { return r.report.Headline() }

// Report implements eval.Result.
func (r *globalResult) Report() string { return r.report.String() }

// Warning implements eval.Result.
func (r *globalResult) Warning() string {
	if r.found.Proved() {
		return ""
	}
	return r.headline() + ": " + r.found.Message
}
