package repl

import (
	"cmp"
	"slices"

	"gdsh/internal/base/xslices"
	"gdsh/internal/exec/vm"
	"gdsh/internal/interp/builtin"
	"gdsh/internal/interp/eval"
	"gdsh/internal/ir/graph"
	"gdsh/internal/sym/format"
	"gdsh/internal/viz/figure"
	"gdsh/lang"
)

// addTrajectory adds the result of iterate or ode: as a path if a function in the picture has its states for
// variables or the view asks for one, and otherwise each state against the step or the time.
func (r *subjectReader) addTrajectory(t *builtin.Trajectory, o operand) error {
	all, err := r.trajectorySeries(t, o.at)
	if err != nil {
		return err
	}
	clock, states := all[0], all[1:]
	f, variables := r.functionOfStates(states)
	switch view := r.figure.View; {
	case f != nil && view != figure.Values:
		return r.addPath(f, clock, variables, o)
	case view == figure.Paths && len(states) != 2:
		return lang.Errorf(o.at, "a path needs two states, and this has %d", len(states)).
			WithHint(`plot two of them, as in plot(s.x, s.y, style="line")`)
	case view == figure.Paths:
		return r.addPath(nil, clock, states, o)
	}
	const fewSteps = 50 // beyond this, marks would hide the line
	style := figure.Lines
	if len(clock.entries) <= fewSteps {
		style = figure.Both
	}
	for _, state := range states {
		points := figure.Points{X: clock.entries, Y: state.entries, XName: clock.name, YName: state.name, Style: style}
		if err := r.addPoints(points, o.at); err != nil {
			return err
		}
	}
	return nil
}

// trajectorySeries returns the step or the time, and then each entry of the states, in the order of time.
func (r *subjectReader) trajectorySeries(t *builtin.Trajectory, at lang.Span) ([]series, error) {
	rows, err := t.Table(r.Context())
	if err != nil {
		return nil, eval.Locate(err, at)
	}
	all := make([]series, len(rows.Columns()))
	for i, column := range rows.Columns() {
		if all[i], err = columnSeries(column, at); err != nil {
			return nil, err
		}
	}
	if times := all[0].entries; !slices.IsSorted(times) {
		order := xslices.Indexes(len(times))
		slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(times[i], times[j]) })
		for i := range all {
			all[i].entries = xslices.Pick(all[i].entries, order)
		}
	}
	return all, nil
}

// functionOfStates returns a function among the arguments whose variables are states, and those states: by their
// names, or else the only two for a function of two.
func (r *subjectReader) functionOfStates(states []series) (*eval.Func, []series) {
	for _, o := range r.operands {
		if !eval.IsFormula(o.value) {
			continue
		}
		f, err := r.scope.Function(o.value, o.at)
		if err != nil || f.Len() > 2 || !f.Body().Shape.IsScalar() { // drawing it will say why
			continue
		}
		var named []series
		for entry := range f.Len() {
			name := format.EntryName(f.Function, entry)
			if i := slices.IndexFunc(states, func(s series) bool { return s.name == name }); i >= 0 {
				named = append(named, states[i])
			}
		}
		switch {
		case len(named) == f.Len():
			return f, named
		case f.Len() == 2 && len(states) == 2:
			return f, states
		}
	}
	return nil, nil
}

// addPath adds the path of two states, or that of one along the curve of f.
func (r *subjectReader) addPath(f *eval.Func, clock series, states []series, o operand) error {
	last := states[len(states)-1]
	trail := figure.Trail{
		X: states[0].entries, Y: last.entries, Steps: clock.entries, Axes: [2]string{states[0].name, last.name},
	}
	if name, isName := o.expr.(*lang.Name); isName {
		trail.Name = name.Name
	}
	if f != nil {
		trail.F = backdrop(f)
	}
	if len(states) == 1 {
		program, err := vm.Compile(r.Context(), f.Params(), []*graph.Node{f.Body()})
		if err != nil {
			return eval.Locate(err, o.at)
		}
		trail.Y = make([]float64, len(trail.X))
		program.NewMachine().RunMany(len(trail.X), trail.X, trail.Y)
	}
	return r.addSubject(trail, variablesOf(f), o.at)
}
