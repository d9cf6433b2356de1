package repl

import (
	"cmp"
	"errors"
	"maps"
	"slices"

	"gdsh/internal/base/prose"
	"gdsh/internal/base/xslices"
	"gdsh/internal/data/table"
	"gdsh/internal/interp/eval"
	"gdsh/internal/ir/array"
	"gdsh/internal/ir/graph"
	"gdsh/lang"
	"gdsh/optim"
)

// fitGroups is fit with by=.
func (sh *session) fitGroups(r *fitReader, options optim.FitOptions) (eval.Value, error) {
	data, err := r.readAll(nil)
	if err != nil {
		return nil, err
	}
	layout, err := r.layoutOf(data)
	if err != nil {
		return nil, err
	}
	arg, all := r.Option("by"), data[0].picked+data[0].unpicked
	labels, err := r.labels(withColumns(r.Scope, r.table), arg.Expr, all)
	if err == nil && labels == nil {
		err = arg.Errorf("by must be a column, whose levels are fitted apart")
	}
	if err != nil {
		return nil, err
	}
	picked, err := r.picked(all)
	if err != nil {
		return nil, err
	}
	by := factorsOf([]*table.Column{labels}, [][]int{picked})[0]
	if len(by.Levels) == 0 {
		return nil, arg.Errorf("this is missing in every row, so there is nothing to fit")
	}
	options.FromRanges, options.Over = layout.from, layout.over
	var fits []optim.GroupFit
	if own := by; len(data) == 1 && r.worksByRows(data[0]) {
		if data[0].origins != nil {
			own.Codes = xslices.Pick(by.Codes, data[0].origins)
		}
		fits, err = optim.FitBy(r.Context(), options, data[0].Response, own)
	} else {
		fits, err = r.fitEach(options, data, by)
	}
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(fits, func(f optim.GroupFit) bool { return f.Err == nil }) {
		return nil, fits[0].Err
	}
	sh.note(r.Call, r.heldNotes()...)
	r.warnOfFailures(fits, by)
	return groupTable(layout, data, fits, labels, by)
}

// worksByRows reports whether all that is typed works on the columns entry by entry, and so on numbers in their place.
// One evaluation then serves all groups. Otherwise each needs its own, in which mean(x) is the mean of that group.
func (r *fitReader) worksByRows(d *fitData) bool {
	scope := withColumns(r.Scope, d.table)
	for _, name := range r.dataNames(d.fitFormula) {
		if m, isMath := scope.Lookup(name).(eval.Math); isMath && m.IsKnown() && m.Node.Shape.Rank == 1 &&
			m.Node.Shape.Len() == d.height {
			scope = scope.WithUnknowns(graph.Var(name, graph.Shape{}))
		}
	}
	_, _, err := r.evalModel(scope, d)
	for _, e := range append(slices.Collect(maps.Values(d.perRow)), d.response) {
		if e != nil && err == nil {
			_, err = scope.Eval(e)
		}
	}
	return err == nil
}

// fitEach evaluates the responses on the rows of each level. All keep the levels that their parameters have in whole.
func (r *fitReader) fitEach(options optim.FitOptions, whole []*fitData, by optim.Factor) ([]optim.GroupFit, error) {
	groups, failures := make([][]optim.Response, len(by.Levels)), make([]error, len(by.Levels))
	for i, rows := range by.Groups() {
		data, err := r.readAll(rows)
		if r.Context().Err() != nil {
			return nil, r.Context().Err()
		}
		for k, d := range data {
			for name, factor := range d.Levels {
				d.Levels[name] = withLevels(factor, whole[k].Levels[name].Levels)
			}
		}
		groups[i], failures[i] = responsesOf(data), err
	}
	fits, err := optim.FitEach(r.Context(), options, groups)
	for i := range fits {
		fits[i].Err = cmp.Or(failures[i], fits[i].Err)
	}
	return fits, err
}

func withLevels(f optim.Factor, levels []string) optim.Factor {
	return optim.Factor{Name: f.Name, Levels: levels, Codes: xslices.Map(f.Codes, func(code int) int {
		if code < 0 {
			return code
		}
		return slices.Index(levels, f.Levels[code])
	})}
}

func (r *fitReader) warnOfFailures(fits []optim.GroupFit, by optim.Factor) {
	failed := slices.DeleteFunc(xslices.Indexes(len(fits)), func(i int) bool {
		return fits[i].Status == optim.Converged
	})
	if len(failed) == 0 {
		return
	}
	first := fits[failed[0]]
	if positioned, ok := errors.AsType[*lang.Error](first.Err); ok {
		first.Message = positioned.Message
	} else if first.Err != nil {
		first.Message = first.Err.Error()
	}
	r.Warn("%d of %s did not converge; for %s %s: %s",
		len(failed), prose.Count(len(fits), "fit"), by.Name, by.Levels[failed[0]], first.Message)
}

func groupTable(
	l fitLayout, data []*fitData, fits []optim.GroupFit, labels *table.Column, by optim.Factor,
) (eval.Value, error) {
	firsts := make([]int, len(by.Levels))
	for row, code := range slices.Backward(by.Codes) {
		if code >= 0 {
			firsts[code] = row
		}
	}
	levels, err := table.New(labels)
	if err == nil {
		levels, err = levels.PickRows(firsts)
	}
	if err != nil {
		return nil, err
	}
	numbers := func(name string, of func(optim.GroupFit) float64) *table.Column {
		return table.Numbers(name, xslices.Map(fits, func(f optim.GroupFit) float64 {
			if f.Err != nil {
				return array.Missing()
			}
			return of(f)
		}))
	}
	columns := slices.Clone(levels.Columns())
	for i, name := range optim.EntryNames(public(l.f), l.levels) {
		columns = append(columns, numbers(name, func(f optim.GroupFit) float64 { return f.At[i] }),
			numbers(name+"_stderr", func(f optim.GroupFit) float64 { return f.StdErr[i] }))
	}
	if data[0].Model != nil {
		columns = append(columns, numbers("rss", func(f optim.GroupFit) float64 { return f.RSS }))
	} else {
		columns = append(columns, numbers("loglik", func(f optim.GroupFit) float64 { return -f.Value }))
	}
	statuses := xslices.Map(fits, func(f optim.GroupFit) string { return cmp.Or(string(f.Status), "failed") })
	return newTable(withDistinctNames(append(columns,
		table.Numbers("rows", xslices.Map(fits, func(f optim.GroupFit) float64 { return float64(f.Rows) })),
		table.Texts("status", statuses),
	))...)
}

// withDistinctNames adds underscores to the name of a column while a later one has it.
func withDistinctNames(columns []*table.Column) []*table.Column {
	taken := map[string]bool{}
	for i := range slices.Backward(columns) {
		for taken[columns[i].Name()] {
			columns[i] = columns[i].Renamed(columns[i].Name() + "_")
		}
		taken[columns[i].Name()] = true
	}
	return columns
}
