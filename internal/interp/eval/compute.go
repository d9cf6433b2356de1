package eval

import (
	"slices"

	"gdsh/internal/exec/vm"
	"gdsh/internal/ir/graph"
	"gdsh/internal/sym/stabilize"
)

// compute calls a large f on known numbers by running it, which spares rebuilding its graph with them in.
// It declines whatever needs more than that: formulas, symbolic sizes, arrays for numbers, missing values.
func (s *Scope) compute(f *Func, args map[string]argument) (result Math, done bool, err error) {
	for _, p := range f.Params() {
		m, isMath := args[p.Name].value.(Math)
		if !isMath || !m.IsKnown() || m.Node.Shape != p.Shape {
			return result, false, nil
		}
	}
	if len(args) == 0 || !isLarge(f.Body()) || f.Body().HasSymbolicSize() || len(f.Free()) > 0 {
		return result, false, nil
	}
	var x []float64
	for _, p := range f.Params() {
		entries, err := s.Array(args[p.Name].value, args[p.Name].at)
		if err != nil || entries.HasMissing() {
			return result, false, err
		}
		x = append(x, entries.Data...)
	}
	if slices.ContainsFunc(f.Guards(), func(g graph.Guard) bool { return g.Need == graph.NeedPresent }) {
		return result, false, nil
	}
	program, err := vm.Compile(s.ctx, f.Params(), []*graph.Node{stabilize.Strict(f.Function)})
	if err != nil {
		return result, false, Locate(err, args[f.Params()[0].Name].at)
	}
	shape := f.Body().Shape
	entries := shape.Array(make([]float64, shape.Len()))
	err = program.NewMachine().RunContext(s.ctx, x, entries.Data)
	result = Numbers(entries, "")
	result.Bool = f.isBool
	return result, true, err
}

// isLarge reports whether n has more operations than a constant may have and stay exact.
func isLarge(n *graph.Node) bool {
	visits := 0
	return len(graph.OrderWithin(func(*graph.Node) bool {
		visits++
		return visits < 100*maxExactSize
	}, n)) > maxExactSize
}
