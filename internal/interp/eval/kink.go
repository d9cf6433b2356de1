package eval

import (
	"math"
	"slices"

	"gdsh/internal/base/xslices"
	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/number"
	"gdsh/internal/ir/op"
	"gdsh/internal/sym/format"
	"gdsh/internal/verify/precise"
	"gdsh/lang"
)

// derivativeAt returns the value of a derivative at known arguments, given what its formula makes of them.
// Where that meets a kink or 0/0 and the derivative has a limit, it is the limit. Where it stays NaN, a note says why.
func (s *Scope) derivativeAt(f *Func, args map[string]argument, plain Math, at lang.Span) (Value, error) {
	forced, err := s.force(plain, at)
	if err != nil {
		return nil, err
	}
	values, formula := forced.Array(), s.compiledForm(f).precise()
	if formula == nil || len(values.Data) > precise.MaxOperations {
		formula = nil
		if !slices.ContainsFunc(values.Data, math.IsNaN) {
			return forced, nil
		}
	}
	// A function of numbers that is given arrays has been called once for each entry.
	size := f.Body().Shape.Len()
	entries, explained := slices.Clone(values.Data), false
	for call := 0; size > 0 && call < len(entries)/size; call++ {
		own := entries[call*size:][:size]
		isNaN := slices.ContainsFunc(own, math.IsNaN)
		if formula == nil && (explained || !isNaN) {
			continue
		}
		x, err := s.pointOfCall(f, args, plain.Node.Shape, call)
		switch {
		case err != nil:
			return nil, err
		case len(x) == 0 || slices.ContainsFunc(x, number.NotFinite) || !isNaN && formula.IsSmoothAt(x):
			continue
		}
		point := exactPoint(f, args, x)
		if limit, ok := precise.Limit(s.ctx, around(f.Function, point)); ok {
			copy(own, limit)
		} else if isNaN && !explained {
			explained = true
			s.explainNaN(f.Function, point, at)
		}
	}
	if slices.Equal(entries, values.Data) {
		return forced, nil
	}
	return Numbers(forced.Node.Shape.Array(entries), ""), nil
}

// pointOfCall returns the entries of the arguments of one call.
func (s *Scope) pointOfCall(f *Func, args map[string]argument, result graph.Shape, call int) ([]float64, error) {
	var x []float64
	for _, p := range f.Params() {
		arg := args[p.Name]
		m, err := s.Math(arg.value, arg.at)
		if err != nil {
			return nil, err
		}
		isSpread := m.Node.Shape != p.Shape
		if isSpread && f.Body().Shape.IsScalar() {
			m.Node = graph.Broadcast(m.Node, result)
		}
		a, err := s.Array(m, arg.at)
		switch {
		case err != nil:
			return nil, err
		case isSpread:
			x = append(x, a.Data[call])
		default:
			x = append(x, a.Data...)
		}
	}
	return x, nil
}

// exactPoint returns the point x by name: as it was given where that is exact, else as the decimals that it prints as.
func exactPoint(f *Func, args map[string]argument, x []float64) map[string]*graph.Node {
	decimal := func(x float64) *graph.Node { return graph.Num(number.Decimal(x)) }
	point := map[string]*graph.Node{}
	for _, p := range f.Params() {
		switch m, isMath := args[p.Name].value.(Math); {
		case isMath && m.Node.IsExact() && m.Node.Shape == p.Shape:
			point[p.Name] = m.Node
		case p.Shape.Len() > precise.MaxOperations:
			point[p.Name] = graph.Data(p.Shape.Array(x), "")
		default:
			point[p.Name] = graph.Assemble(p.Shape, xslices.Map(x[:p.Shape.Len()], decimal))
		}
		x = x[p.Shape.Len():]
	}
	return point
}

// around returns f as a function of how far the variables that it is a derivative by are from point.
func around(f *graph.Function, point map[string]*graph.Node) *graph.Function {
	moved := graph.Binding{Values: map[string]*graph.Node{}}
	var offsets []*graph.Node
	for _, p := range f.Params() {
		moved.Values[p.Name] = point[p.Name]
		if slices.ContainsFunc(f.Varied(), p.Same) {
			moved.Values[p.Name], offsets = graph.Add(point[p.Name], p), append(offsets, p)
		}
	}
	bound := f.Bind(moved)
	return graph.NewFunction(offsets, bound.Body(), bound.Guards())
}

// explainNaN names the operation that is undefined at point, or the divisor in the derivative that is 0 there.
func (s *Scope) explainNaN(f *graph.Function, point map[string]*graph.Node, at lang.Span) {
	anywhere := func(condition *graph.Node) bool {
		n := graph.Substitute(graph.Binding{Values: point}, condition)[0]
		holds, err := s.Array(Math{Node: n}, at)
		return err == nil && slices.Contains(holds.Data, 1)
	}
	for _, guard := range f.Guards() {
		if guard.Need != graph.NeedPresent && anywhere(graph.Not(guard.Holds())) {
			s.warn(lang.Errorf(at, "there is no derivative here, since %s is undefined", guard.Text))
			return
		}
	}
	for _, n := range graph.OrderWithin((*graph.Node).HasVar, f.Body()) {
		if n.Op == op.Pow && graph.IsDivisor(n) && anywhere(graph.Equal(n.Args[0], graph.Zero)) {
			s.warn(lang.Errorf(at, "there is no derivative here: its formula divides by %s, which is 0, "+
				"and no limit was found", format.Brief(n.Args[0])))
			return
		}
	}
}
