package eval

import (
	"gdsh/internal/ir/array"
	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/number"
	"gdsh/internal/ir/op"
	"gdsh/lang"
)

// The tolerances of ~=.
var (
	relativeTolerance = graph.Num(number.Ratio(1, 1e6))
	absoluteTolerance = graph.Num(number.Ratio(1, 1e12))
)

func (s *Scope) comparison(e *lang.Comparison) (Value, error) {
	values, err := s.evalAll(e.Operands)
	if err != nil {
		return nil, err
	}
	return s.compareAll(e, values)
}

func (s *Scope) compareAll(e *lang.Comparison, values []Value) (Value, error) {
	var all Math
	for i, operator := range e.Ops {
		one, err := s.compare(values[i], values[i+1], operator, e.Operands[i].Span(), e.Operands[i+1].Span())
		if err == nil && i > 0 {
			one, err = s.Apply(op.And, e.Span(), all, one)
		}
		if err != nil {
			return nil, err
		}
		all = one
	}
	return all, nil
}

func (s *Scope) compare(left, right Value, operator lang.Operator, leftAt, rightAt lang.Span) (Math, error) {
	if isTextual(left) || isTextual(right) {
		if result, ok, err := s.compareTimes(left, right, operator); ok {
			return result, err
		}
		return compareTexts(left, right, operator)
	}
	a, err := s.Math(left, leftAt)
	if err != nil {
		return Math{}, err
	}
	b, err := s.Math(right, rightAt)
	if err != nil {
		return Math{}, err
	}
	if operator.Op == lang.Approx && a.IsKnown() && b.IsKnown() { // each side to its full digits
		if a, err = s.force(a, leftAt); err != nil {
			return Math{}, err
		}
		if b, err = s.force(b, rightAt); err != nil {
			return Math{}, err
		}
	}
	result, err := joinShapes(a, b, operator)
	if err != nil {
		return Math{}, err
	}
	result.Node, result.Bool = relation(operator.Op, a.Node, b.Node), true
	if !a.IsKnown() && a.Node.Same(b.Node) && (operator.Op == lang.Equal || operator.Op == lang.Approx) {
		return Bool(true), nil
	}
	result.Domain = graph.Intersect(a.Domain, b.Domain)
	return result, nil
}

func relation(o lang.Op, a, b *graph.Node) *graph.Node {
	switch o {
	case lang.Less:
		return graph.Less(a, b)
	case lang.LessEqual:
		return graph.LessEq(a, b)
	case lang.Greater:
		return graph.Less(b, a)
	case lang.GreaterEqual:
		return graph.LessEq(b, a)
	case lang.Equal:
		return graph.Equal(a, b)
	case lang.NotEqual:
		return graph.NotEqual(a, b)
	}
	abs := func(x *graph.Node) *graph.Node { return graph.Apply(op.Abs, x) }
	allowed := graph.Mul(relativeTolerance, graph.Apply(op.Min, abs(a), abs(b)))
	allowed = graph.Apply(op.Max, allowed, absoluteTolerance)
	return graph.Or(graph.Equal(a, b), graph.Less(abs(graph.Sub(a, b)), allowed))
}

func isTextual(v Value) bool {
	switch v := v.(type) {
	case Text:
		return true
	case Column:
		return v.IsText()
	case List:
		_, ok := TextsOf(v)
		return ok
	}
	return false
}

// TextsOf returns the texts of a column or of a list of texts.
func TextsOf(v Value) ([]string, bool) {
	if column, ok := v.(Column); ok {
		return column.Texts(), true
	}
	list, ok := v.(List)
	texts := make([]string, len(list))
	for i, item := range list {
		text, isText := item.(Text)
		texts[i], ok = string(text), ok && isText
	}
	return texts, ok
}

// compareTexts compares two texts, two lists of texts, or a column entry by entry.
func compareTexts(left, right Value, operator lang.Operator) (Math, error) {
	if _, ok := right.(Column); ok {
		left, right = right, left
	}
	verdict := func(equal bool) float64 { return op.Truth(equal == (operator.Op == lang.Equal)) }
	a, aIsText := left.(Text)
	b, bIsText := right.(Text)
	as, aIsMany := TextsOf(left)
	bs, bIsMany := TextsOf(right)
	switch {
	case !aIsText && !aIsMany || !bIsText && !bIsMany:
		return Math{}, lang.Errorf(operator.Span, "%s cannot be compared with %s", KindOf(left), KindOf(right))
	case operator.Op != lang.Equal && operator.Op != lang.NotEqual:
		return Math{}, lang.Errorf(operator.Span, "texts can only be compared with == and !=").
			WithHint(`dates like "2024-01-31" and times like "9:30" have an order; days(x, format=) reads others`)
	case aIsText && bIsText:
		return Bool(verdict(a == b) == 1), nil
	case aIsText:
		as, b, bIsText = bs, a, true
	case bIsMany && len(as) != len(bs):
		if _, isColumn := left.(Column); !isColumn {
			return Bool(verdict(false) == 1), nil
		}
		return Math{}, lang.Errorf(operator.Span, "the shapes %d and %d do not match", len(as), len(bs))
	}
	entries := make([]float64, len(as))
	for i, text := range as {
		other := string(b)
		if !bIsText {
			other = bs[i]
		}
		entries[i] = verdict(text == other)
		if text == "" && other != "" {
			entries[i] = array.Missing()
		}
	}
	result := Numbers(array.Vector(entries), "")
	result.Bool = true
	return result, nil
}
