package builtin

import (
	"context"
	"fmt"

	"gdsh/internal/data/table"
	"gdsh/internal/exec/vm"
	"gdsh/internal/interp/eval"
	"gdsh/internal/ir/graph"
	"gdsh/internal/sym/format"
)

// A Trajectory is the known result of iterate or ode.
type Trajectory struct {
	Clock string // "step" or "t"

	states []*graph.Node
	steps  int         // of a loop
	times  *graph.Node // of differential equations
	record *eval.Record
}

// attach makes t the result of its record, and adds the step or the time as a field.
func (t *Trajectory) attach() {
	t.record.Result = t
	t.record.AddBulky(t.Clock, func() (eval.Value, error) { return eval.Math{Node: t.clock()}, nil })
}

func (t *Trajectory) clock() *graph.Node {
	if t.times != nil {
		return t.times
	}
	return eval.Counts(t.steps + 1)
}

// Table returns the step or the time, and then a column for each entry of each state.
func (t *Trajectory) Table(ctx context.Context) (*table.Table, error) {
	var columns []*table.Column
	for i, state := range t.states {
		v, err := t.record.Fields[i].Value()
		if err != nil {
			return nil, err
		}
		history, err := vm.Evaluate(ctx, v.(eval.Math).Node)
		if err != nil {
			return nil, err
		}
		for j := range history.Cols {
			entries := make([]float64, history.Rows)
			for k := range entries {
				entries[k] = history.Row(k)[j]
			}
			columns = append(columns, table.Numbers(state.Name+format.Subscript(state.Shape, j), entries))
		}
	}
	clock, err := vm.Evaluate(ctx, t.clock())
	if err != nil {
		return nil, err
	}
	return table.New(append([]*table.Column{table.Numbers(t.Clock, clock.Data)}, columns...)...)
}

// Report implements eval.Result.
func (t *Trajectory) Report() string {
	const width = 100
	if t.record.Fields[0].Bulky {
		return fmt.Sprintf("%d steps, too many to tabulate unasked: take .last, or a state by its name", t.steps)
	}
	columns, err := t.Table(context.Background())
	if err != nil {
		return err.Error()
	}
	return columns.Render(width)
}

// Warning implements eval.Result.
func (*Trajectory) Warning() string { return "" }
