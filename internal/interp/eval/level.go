package eval

import (
	"gdsh/internal/data/table"
	"gdsh/internal/ir/array"
	"gdsh/internal/ir/graph"
	"gdsh/lang"
)

// Grouped is a parameter of a fit that has a value for each level of a column.
// With any index it gives its unknown, which the fit then spreads over the levels.
type Grouped struct{ Unknown *graph.Node }

// Kind implements Value.
func (Grouped) Kind() string { return "a parameter with a value for each level" }

// Labels returns v, a column of text or known numbers, as a column of that name.
func (s *Scope) Labels(v Value, name string, at lang.Span) (*table.Column, error) {
	if c, isColumn := v.(Column); isColumn {
		return c.Column, nil
	}
	if texts, ok := TextsOf(v); ok {
		return table.Texts(name, texts), nil
	}
	numbers, err := s.Array(v, at)
	if err != nil {
		return nil, err
	}
	if numbers.Rank == 2 {
		return nil, lang.Errorf(at, "this must be a column of text or numbers, and it is a matrix")
	}
	if m, _ := v.(Math); !m.Bool {
		return table.Numbers(name, numbers.Data), nil
	}
	texts := make([]string, len(numbers.Data))
	for i, x := range numbers.Data {
		texts[i] = map[float64]string{0: "false", 1: "true"}[x]
	}
	return table.Texts(name, texts), nil
}

// byLevel returns the field of r that a number names, or the numbers in the fields that a column names.
func (s *Scope) byLevel(r *Record, picker Value, at lang.Span) (Value, error) {
	labels, err := s.Labels(picker, "level", at)
	if err != nil {
		return nil, err
	}
	if m, isMath := picker.(Math); isMath && m.Node.Shape.IsScalar() {
		return s.fieldOf(r, labels.Text(0), at, at)
	}
	values, known := make([]float64, labels.Len()), map[string]float64{"": array.Missing()}
	for row, label := range labels.Texts() {
		if _, seen := known[label]; !seen {
			field, err := s.fieldOf(r, label, at, at)
			if err == nil {
				known[label], err = s.Float(field, at)
			}
			if err != nil {
				return nil, err
			}
		}
		values[row] = known[label]
	}
	return Numbers(array.Vector(values), ""), nil
}
