package eval

import (
	"slices"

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
	}
	holds, err := s.allTrue(verdict, stmt.Cond.Span())
	if err == nil && !holds {
		return failure
	}
	return err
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
