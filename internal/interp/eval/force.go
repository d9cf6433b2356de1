package eval

import (
	"context"
	"errors"
	"math"
	"slices"

	"gdsh/internal/exec/vm"
	"gdsh/internal/ir/array"
	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/number"
	"gdsh/internal/ir/op"
	"gdsh/internal/sym/stabilize"
	"gdsh/internal/verify/precise"
	"gdsh/lang"
)

// maxExactSize is the most operations that a constant such as sqrt(2)*pi may have and still be stored exactly.
const maxExactSize = 200

// Force finishes the work pending in v and in all that it holds.
func (s *Scope) Force(v Value, at lang.Span) (Value, error) {
	return s.forceWithin(&room{items: maxSteps, levels: lang.MaxDepth}, v, at)
}

func (s *Scope) forceWithin(r *room, v Value, at lang.Span) (Value, error) {
	switch v := v.(type) {
	case Math:
		return s.force(v, at)
	case *Func:
		return s.withNames(v), nil
	case List:
		err := r.enter(len(v), at)
		defer r.leave()
		forced := make(List, len(v))
		for i := 0; i < len(v) && err == nil; i++ {
			forced[i], err = s.forceWithin(r, v[i], at)
		}
		return forced, err
	case *Record:
		err := r.enter(len(v.Fields), at)
		defer r.leave()
		forced := &Record{Fields: append([]Field(nil), v.Fields...), Result: v.Result}
		for i := 0; i < len(v.Fields) && err == nil; i++ {
			forced.Fields[i].value, err = s.forceWithin(r, v.Fields[i].value, at)
		}
		return forced, err
	}
	return v, nil
}

func (s *Scope) force(m Math, at lang.Span) (Math, error) {
	if !m.IsKnown() || m.Domain == nil && m.Node.Op.IsLeaf() {
		return m, nil
	}
	guards := m.Domain.Guards()
	if len(guards) == 1 && guards[0].Need == graph.NeedPresent && guards[0].Arg.Same(m.Node) {
		return m, nil
	}
	n := graph.Enforce(m.Node, guards)
	var forced Math
	switch {
	case n.Op == op.Broadcast && !n.Args[0].HasArray() && n.Args[0].Op != op.Number:
		m.Node, m.Domain = graph.Broadcast(graph.Float(scalarValue(s.ctx, n.Args[0], nil)), n.Shape), nil
		return s.force(m, at)
	case n.HasArray():
		entries, metSingular, err := vm.EvaluateNoting(s.ctx, n)
		if err != nil {
			return Math{}, Locate(err, at)
		}
		if m.Node.Depth() > 1 { // one operation on given numbers is as good as they are
			entries.Data = precise.Compile(graph.NewFunction(nil, m.Node, guards)).Refine(s.ctx, nil, entries.Data)
		}
		s.warnIfSingular(metSingular, entries.Data, at)
		forced = Numbers(entries, "")
	default:
		value := scalarValue(s.ctx, m.Node, guards)
		forced = Number(value)
		if n.IsExact() && !m.Bool && !isLarge(n) && !math.IsNaN(value) {
			forced.Node = n
		}
	}
	forced.Bool, forced.PerRow = m.Bool, m.PerRow
	return forced, nil
}

func (s *Scope) warnIfSingular(metSingular bool, result []float64, at lang.Span) {
	if metSingular && slices.ContainsFunc(result, math.IsNaN) {
		s.warn(lang.Errorf(at, "a matrix here is singular, exactly or to rounding, so solve and inv give nan").
			WithHint("some of its rows or columns are combinations of the others"))
	}
}

// scalarValue returns the value of a closed formula without arrays, or NaN where a guard fails.
func scalarValue(ctx context.Context, body *graph.Node, guards []graph.Guard) float64 {
	n := graph.Enforce(body, guards)
	if n.Op == op.Number {
		return n.Value.Float64()
	}
	if e := graph.Estimate(n); isTrusted(e) {
		return e.Value
	}
	value := graph.Value(stabilize.Rewrite([]*graph.Node{n}, nil)[0])
	return precise.Compile(graph.NewFunction(nil, body, guards)).Refine(ctx, nil, []float64{value})[0]
}

// isTrusted reports whether an estimate of the error is well within what the digits shown allow.
func isTrusted(e graph.Estimated) bool {
	return number.IsFinite(e.Value) && e.Error <= precise.Tolerance/16*math.Abs(e.Value)
}

func missing() *graph.Node { return graph.Float(array.Missing()) }

// named returns v with its data printing in formulas as name.
func named(v Value, name string) Value {
	switch v := v.(type) {
	case Math:
		if v.Node.Op == op.Data && v.IsKnown() {
			renamed := Numbers(v.Node.Array, name)
			v.Node, v.Domain = renamed.Node, renamed.Domain
		}
		return v
	case Table:
		v.name = name
		return v
	}
	return v
}

// Locate gives err the position at, unless it has one or is an interrupt.
func Locate(err error, at lang.Span) error {
	var positioned *lang.Error
	var assertion *AssertionError
	if err == nil || errors.As(err, &positioned) || errors.As(err, &assertion) || errors.Is(err, context.Canceled) {
		return err
	}
	return lang.Errorf(at, "%w", err)
}

// Math returns v as a number, an array or a formula. A function gives its formula.
func (s *Scope) Math(v Value, at lang.Span) (Math, error) {
	switch v := v.(type) {
	case Math:
		return v, nil
	case *Func:
		return s.formulaOf(v, at)
	case *Closure:
		if s.frame != nil {
			return Math{}, lang.Errorf(at, "%s is a function", v.Name()).
				WithHint("call it: %s(%s)", v.Name(), NameList(v.Params()))
		}
		f, err := s.lower(v, at)
		if err != nil {
			return Math{}, err
		}
		return s.formulaOf(f, at)
	case Column:
		_, err := v.Numbers()
		return Math{}, Locate(err, at)
	case Table:
		return Math{}, lang.Errorf(at, "this must be numbers, and it is a table").
			WithHint("take one column with .name, or make a matrix of several with columns(...)")
	case List:
		return s.listMath(v, at)
	}
	return Math{}, lang.Errorf(at, "this must be a number, an array or a formula, and it is %s", KindOf(v))
}

// Array returns the entries of v, which must be known.
func (s *Scope) Array(v Value, at lang.Span) (*array.Array, error) {
	m, err := s.Math(v, at)
	if err != nil {
		return nil, err
	}
	if !m.IsKnown() {
		return nil, NeedsValue(m, at, "known")
	}
	if m, err = s.force(m, at); err != nil {
		return nil, err
	}
	return m.Array(), nil
}

// Float returns v, which must be a known number.
func (s *Scope) Float(v Value, at lang.Span) (float64, error) {
	m, isMath := v.(Math)
	switch {
	case isMath && m.Node.Op == op.Number && m.Domain == nil:
		return m.Node.Value.Float64(), nil
	case isMath && !m.IsKnown():
		return 0, NeedsValue(m, at, "a number")
	case !isMath || !m.Node.Shape.IsScalar():
		return 0, lang.Errorf(at, "this must be a number, and it is %s", KindOf(v))
	}
	a, err := s.Array(m, at)
	if err != nil {
		return 0, err
	}
	return a.Data[0], nil
}

// Int returns v, which must be a whole number.
func (s *Scope) Int(v Value, at lang.Span) (int, error) {
	x, err := s.Float(v, at)
	if err != nil {
		return 0, err
	}
	return whole(x, at)
}

func whole(x float64, at lang.Span) (int, error) {
	k, ok := number.Float(x).Int()
	switch {
	case ok:
		return k, nil
	case x == math.Trunc(x):
		return 0, lang.Errorf(at, "%s is too large here", number.Text(x))
	}
	return 0, lang.Errorf(at, "this must be a whole number, and it is %s", number.Text(x))
}
