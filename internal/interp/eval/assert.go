package eval

import (
	"slices"

	"gdsh/internal/ir/graph"
	"gdsh/internal/sym/algebra"
	"gdsh/internal/sym/format"
	"gdsh/lang"
)

// AssertionError is an assert that does not hold.
type AssertionError struct {
	Span  lang.Span
	Sides []Side // what was compared, or the result that is not ok
}

// Side is an operand of a failed assert.
type Side struct {
	Span  lang.Span
	Value Value
}

func (e *AssertionError) Error() string { return lang.Errorf(e.Span, "assertion failed").Error() }

func (s *Scope) assert(stmt *lang.Assert) error {
	failure := &AssertionError{Span: stmt.Cond.Span()}
	comparison, isComparison := stmt.Cond.(*lang.Comparison)
	operands := []lang.Expr{stmt.Cond}
	if isComparison {
		operands = comparison.Operands
	}
	values := make([]Value, len(operands))
	for i, operand := range operands {
		var err error
		if values[i], err = s.Compute(operand); err != nil {
			return err
		}
		if _, isMath := values[i].(Math); isComparison || !isMath {
			failure.Sides = append(failure.Sides, Side{operand.Span(), values[i]})
		}
	}
	verdict := values[0]
	if isComparison {
		var err error
		if verdict, err = s.compareAll(comparison, values); err != nil {
			return err
		}
		if m, ok := verdict.(Math); ok && !m.IsKnown() && isEquation(comparison) {
			return s.assertIdentity(comparison, values)
		}
	}
	holds, err := s.allTrue(verdict, stmt.Cond.Span())
	if err == nil && !holds {
		return failure
	}
	return err
}

func isEquation(e *lang.Comparison) bool {
	return len(e.Ops) == 1 && (e.Ops[0].Op == lang.Equal || e.Ops[0].Op == lang.Approx)
}

// assertIdentity passes two formulas that algebra shows equal wherever both are defined. It cannot show them unequal.
func (s *Scope) assertIdentity(e *lang.Comparison, values []Value) error {
	var sides [2]Math
	for i := range sides {
		var err error
		if sides[i], err = s.Math(values[i], e.Operands[i].Span()); err != nil {
			return err
		}
	}
	domain := algebra.Domain{Guards: graph.Intersect(sides[0].Domain, sides[1].Domain).Guards()}
	difference := graph.Sub(sides[0].Node, sides[1].Node)
	if domain.IsZero(s.ctx, difference) {
		return nil
	}
	if err := s.ctx.Err(); err != nil {
		return err
	}
	return lang.Errorf(e.Span(), "the sides are formulas, and algebra does not show that %s is 0",
		format.Brief(difference)).
		WithHint("give the unknowns values, or test a derivative with assert check(f, claim)")
}

// allTrue reports whether v is a condition that holds in every entry, or a result that is ok.
func (s *Scope) allTrue(v Value, at lang.Span) (bool, error) {
	if r, isRecord := v.(*Record); isRecord {
		ok, found := r.Field("ok")
		if !found {
			return false, lang.Errorf(at, "assert needs a condition, and this is a record").
				WithHint("test one of its fields: %s", NameList(r.Names()))
		}
		v = ok.value
	}
	if m, ok := v.(Math); ok && !m.Bool && m.IsKnown() {
		return false, lang.Errorf(at, "assert needs a condition, and this is %s", m.Kind()).
			WithHint("compare it with ==, ~= or <")
	}
	entries, err := s.Array(v, at)
	if err != nil {
		return false, err
	}
	return !slices.ContainsFunc(entries.Data, func(x float64) bool { return x != 1 }), nil
}
