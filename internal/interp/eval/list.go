package eval

import (
	"errors"
	"slices"

	"gdsh/internal/data/table"
	"gdsh/internal/ir/array"
	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
	"gdsh/lang"
)

// longLiteral is the length from which a list of numbers becomes data at once instead of staying exact.
const longLiteral = 64

func (s *Scope) list(e *lang.List) (Value, error) {
	if list, ok := s.listOfAlike(e); ok {
		return list, nil
	}
	items, err := s.evalAll(e.Items)
	if err != nil {
		return nil, err
	}
	return s.Collect(items, e.Span())
}

// Collect returns items as an array if they have one shape, as a table if they are like records, and else as a list.
func (s *Scope) Collect(items []Value, at lang.Span) (Value, error) {
	if slices.ContainsFunc(items, func(item Value) bool { return item == nil }) {
		return nil, nil // a comprehension that only prints or saves
	}
	if parts, ok := arrayParts(items); ok {
		return s.stack(parts, at)
	}
	if _, isRecord := items[0].(*Record); !isRecord {
		return List(items), nil
	}
	forced, err := s.Force(List(items), at)
	if err != nil {
		return nil, err
	}
	if t, ok := tableOf(forced.(List)); ok {
		return t, nil
	}
	return forced, nil
}

// listMath returns a list with functions in it, such as [diff(f, x), diff(f, y)], as the array of their formulas.
func (s *Scope) listMath(list List, at lang.Span) (Math, error) {
	items := slices.Clone(list)
	for i, item := range items {
		switch item.(type) {
		case *Func, *Closure, List:
			var err error
			items[i], err = s.Math(item, at)
			if err != nil {
				return Math{}, err
			}
		}
	}
	if parts, ok := arrayParts(items); ok {
		return s.stack(parts, at)
	}
	return Math{}, lang.Errorf(at, "this must be numbers, and it is a list whose items differ in shape or kind")
}

// arrayParts returns items if they are numbers, or vectors of one length. Conditions on unknown
// vectors stay a list, since those are constraints.
func arrayParts(items []Value) ([]Math, bool) {
	parts := make([]Math, len(items))
	for i, item := range items {
		m, ok := item.(Math)
		if !ok || m.Node.Shape.Rank == 2 || i > 0 && m.Node.Shape != parts[0].Node.Shape ||
			m.Bool && m.Node.Shape.Rank == 1 && !m.IsKnown() {
			return nil, false
		}
		parts[i] = m
	}
	return parts, true
}

func (s *Scope) stack(parts []Math, at lang.Span) (result Math, err error) {
	isPlain := func(m Math) bool { return m.Node.Op == op.Number && m.Domain == nil }
	if len(parts) >= longLiteral && !slices.ContainsFunc(parts, func(m Math) bool { return !isPlain(m) }) {
		entries := make([]float64, len(parts))
		for i, m := range parts {
			entries[i] = m.Node.Value.Float64()
		}
		result = Numbers(array.Vector(entries), "")
	} else {
		result, err = s.Combine(at, parts, func(nodes []*graph.Node) *graph.Node { return graph.Stack(nodes...) })
	}
	result.Bool = len(parts) > 0 && !slices.ContainsFunc(parts, func(m Math) bool { return !m.Bool })
	return result, err
}

// tableOf returns the table of records that have the same fields, each a number or a text throughout.
func tableOf(rows List) (Table, bool) {
	names := rows[0].(*Record).Names()
	numbers, texts := make([][]float64, len(names)), make([][]string, len(names))
	for _, row := range rows {
		record, ok := row.(*Record)
		if !ok || record.Result != nil || len(record.Fields) != len(names) {
			return Table{}, false
		}
		for j, name := range names {
			field, _ := record.Field(name)
			if text, ok := field.value.(Text); ok {
				texts[j] = append(texts[j], string(text))
			} else if m, ok := field.value.(Math); ok && m.IsKnown() && m.Node.Shape.IsScalar() {
				numbers[j] = append(numbers[j], m.Array().Data[0])
			}
		}
	}
	columns := make([]*table.Column, len(names))
	for j, name := range names {
		switch len(rows) {
		case len(numbers[j]):
			columns[j] = table.Numbers(name, numbers[j])
		case len(texts[j]):
			columns[j] = table.Texts(name, texts[j])
		default:
			return Table{}, false
		}
	}
	t, err := table.New(columns...)
	return Table{Table: t}, err == nil && len(columns) > 0
}

// Sequence is a value seen as its items.
type Sequence struct {
	Len  int
	Item func(i int) (Value, error)
}

// Items returns the entries of a vector, the rows of a matrix or a table, or the items of a list.
func (s *Scope) Items(v Value, at lang.Span) (Sequence, error) {
	switch v := v.(type) {
	case List:
		return Sequence{len(v), func(i int) (Value, error) { return v[i], nil }}, nil
	case Table:
		return Sequence{v.Len(), func(i int) (Value, error) { return v.Row(i), nil }}, nil
	case Column:
		return Sequence{v.Len(), func(i int) (Value, error) { return Cell(v.Column, i), nil }}, nil
	case Range:
		return Sequence{}, lang.Errorf(at, "a range holds every number between its ends, so it has no items").
			WithHint("write range(start, stop) for whole numbers, or linspace(low, high, n)")
	case Math:
		return s.arrayItems(v, at)
	}
	return Sequence{}, lang.Errorf(at, "%s has no items", KindOf(v))
}

func (s *Scope) arrayItems(m Math, at lang.Span) (Sequence, error) {
	shape := m.Node.Shape
	switch {
	case shape.IsScalar():
		return Sequence{}, s.NeedsArray(m, at, "going through items")
	case !shape.Dims[0].Known():
		return Sequence{}, lang.Errorf(at, "going through items needs a known size, and this is %s", m.Kind())
	}
	var err error
	if m.Node.Op != op.Scatter { // a literal keeps its exact entries
		m, err = s.force(m, at)
	}
	return Sequence{shape.Dims[0].N, func(i int) (Value, error) {
		if m.Node.Op == op.Data && shape.Rank == 1 && m.Domain == nil { // such as a range
			return Math{Node: graph.Float(m.Node.Array.Data[i]), Bool: m.Bool}, nil
		}
		return s.part(m, graph.Place{graph.At(graph.Fixed(i)), graph.Whole(shape.Dims[1])}[:shape.Rank], at)
	}}, err
}

func (s *Scope) comprehension(e *lang.Comprehension) (Value, error) {
	if all, ok := s.AtOnce(e, false); ok {
		return all, nil
	}
	items, err := s.Generate(e)
	if err != nil {
		return nil, err
	}
	return s.Collect(items, e.Span())
}

// Generate returns the items of a comprehension.
func (s *Scope) Generate(e *lang.Comprehension) ([]Value, error) {
	var items []Value
	err := s.Each(e, func(item Value) error {
		items = append(items, item)
		return nil
	})
	return items, err
}

// Each hands the items of a comprehension to use, until that gives an error.
func (s *Scope) Each(e *lang.Comprehension, use func(Value) error) error {
	s.nesting += len(e.Clauses)
	err := s.generate(e, e.Clauses, 1, use)
	s.nesting -= len(e.Clauses)
	return err
}

// generate hands out the items of the remaining clauses, which are reached about repeats times.
func (s *Scope) generate(e *lang.Comprehension, clauses []lang.Clause, repeats float64, use func(Value) error) error {
	if len(clauses) == 0 {
		item, err := s.evalBound(e.Element)
		if err != nil {
			return err
		}
		return use(item)
	}
	clause := clauses[0]
	v, err := s.Eval(clause.X)
	if err != nil {
		return err
	}
	if clause.Var == nil {
		if keep, err := s.Float(v, clause.X.Span()); err != nil || keep == 0 || array.IsMissing(keep) {
			return err
		}
		return s.generate(e, clauses[1:], 1, use)
	}
	sequence, err := s.Items(v, clause.X.Span())
	repeats *= float64(sequence.Len)
	if repeats > 2*maxSteps {
		return tooManySteps(e.Span())
	}
	if repeats >= longComprehension {
		if s.lanes != nil && s.lanes.Count.N < longComprehension {
			return errItemByItem // these items make better lanes than those around them
		}
		if errors.Is(s.spelt[e], errFew) { // it has grown
			delete(s.spelt, e)
		}
	}
	for i := 0; i < sequence.Len && err == nil; i++ {
		v, err = sequence.Item(i)
		if err == nil {
			err = s.step(e)
		}
		if err == nil {
			err = s.Bind(clause.Var.Name, v).generate(e, clauses[1:], repeats, use)
		}
	}
	return err
}

// EachItem calls visit with the value of e or, if that is a list, with each item at any depth. A written list is taken
// item by item, so that an error points at the item and shapes need not match.
func (s *Scope) EachItem(e lang.Expr, visit func(v Value, at lang.Span) error) error {
	list, isWritten := e.(*lang.List)
	if !isWritten {
		v, err := s.Eval(e)
		if err != nil {
			return err
		}
		return EachItem(v, e.Span(), visit)
	}
	for _, item := range list.Items {
		if err := s.EachItem(item, visit); err != nil {
			return err
		}
	}
	return nil
}

// EachItem is [Scope.EachItem] for a value.
func EachItem(v Value, at lang.Span, visit func(v Value, at lang.Span) error) error {
	list, isList := v.(List)
	if !isList {
		return visit(v, at)
	}
	for _, item := range list {
		if err := EachItem(item, at, visit); err != nil {
			return err
		}
	}
	return nil
}
