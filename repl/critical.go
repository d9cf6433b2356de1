package repl

import (
	"gdsh/autodiff"
	"gdsh/internal/base/xslices"
	"gdsh/internal/data/table"
	"gdsh/internal/interp/eval"
	"gdsh/internal/ir/graph"
	"gdsh/internal/viz/figure"
	"gdsh/optim/roots"
)

func criticalCommands() []eval.Builtin {
	return []eval.Builtin{{
		Signature: "critical(f, over=, subject_to=, effort=1)", Group: commandGroup, Run: critical,
		Doc: "All points where the gradient is 0 or does not exist, or with subject_to= where Lagrange's conditions " +
			"hold: points, a table with the value and kind of each, and complete, true only with proof.",
		Example: "critical(x^3 - 3*x + y^2)",
	}}
}

func critical(c *eval.Call) (eval.Value, error) {
	options := roots.Options{Budget: readEffort(c, roots.DefaultBudget)}
	p, given, err := readConstrainedProblem(c)
	if err != nil || c.Err() != nil {
		return nil, err
	}
	options.SubjectTo = given.constraints
	if options.ExactOver, err = readExactRanges(c, p.f); err != nil {
		return nil, err
	}
	found, err := roots.Critical(c.Context(), public(p.f), options)
	if err != nil {
		return nil, err
	}
	points := xslices.Map(found.Points, func(p roots.CriticalPoint) roots.Point { return p.Point })
	r := &criticalResult{pointList{p.f, points, found.Coverage, found}, p, options.SubjectTo, found.Points}
	values := xslices.Map(r.found, func(p roots.CriticalPoint) float64 { return p.Value })
	kinds := xslices.Map(r.found, func(p roots.CriticalPoint) string { return string(p.Kind) })
	columns := append(pointColumns(p.f, r.places()),
		table.Numbers(spareName(p.f, "value"), values), table.Texts(spareName(p.f, "kind"), kinds))
	for k, name := range found.MultiplierNames() {
		multipliers := xslices.Map(r.found, func(p roots.CriticalPoint) float64 { return p.Multipliers[k] })
		columns = append(columns, table.Numbers(spareName(p.f, name), multipliers))
	}
	listed, err := newTable(columns...)
	if err != nil {
		return nil, err
	}
	return r.withCoverage((&eval.Record{Result: r}).Add("points", listed))
}

// criticalResult is what critical gives.
type criticalResult struct {
	pointList
	problem   request
	subjectTo []*autodiff.Func
	found     []roots.CriticalPoint
}

var _ plotted = (*criticalResult)(nil)

func (r *criticalResult) subject() (figure.Subject, *eval.Func, error) {
	return figure.Critical{
		F: backdrop(r.f), Bounds: r.problem.over, SubjectTo: graphsOf(r.subjectTo), Points: r.found,
		Outcome: r.report.Headline(),
	}, r.f, nil
}

func graphsOf(public []*autodiff.Func) []*graph.Function {
	return xslices.Map(public, func(f *autodiff.Func) *graph.Function { return (*graph.Function)(f) })
}
