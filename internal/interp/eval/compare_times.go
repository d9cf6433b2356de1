package eval

import (
	"gdsh/internal/data/table"
	"gdsh/internal/ir/array"
	"gdsh/lang"
)

// compareTimes compares dates or clock times by their meaning. It reports false unless both sides are such.
func (s *Scope) compareTimes(left, right Value, operator lang.Operator) (result Math, ok bool, err error) {
	_, leftIsColumn := left.(Column)
	_, rightIsColumn := right.(Column)
	isOrder := operator.Op != lang.Equal && operator.Op != lang.NotEqual
	if operator.Op == lang.Approx || !isOrder && !leftIsColumn && !rightIsColumn {
		return Math{}, false, nil
	}
	b, bIsTime := timesOf(right)
	if !bIsTime {
		return Math{}, false, nil
	}
	a, aIsTime := timesOf(left)
	switch {
	case !aIsTime || a.Clock != b.Clock && !isOrder:
		return Math{}, false, nil
	case a.Clock != b.Clock:
		return Math{}, true, lang.Errorf(operator.Span, "a date cannot be compared with a clock time")
	}
	// Measured from a time nearby, fractions of a second are kept.
	seconds := func(v Value, times table.Times) Math {
		if _, single := v.(Text); single {
			return Number(times.Cells[0].Sub(b.Origin()))
		}
		return Numbers(array.Vector(times.Since(b.Origin())), "")
	}
	result, err = s.compare(seconds(left, a), seconds(right, b), operator, operator.Span, operator.Span)
	return result, true, err
}

func timesOf(v Value) (table.Times, bool) {
	texts, ok := TextsOf(v)
	if text, single := v.(Text); single {
		texts, ok = []string{string(text)}, text != ""
	}
	if !ok {
		return table.Times{}, false
	}
	return table.ISOTimes(texts)
}
