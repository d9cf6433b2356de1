package eval

import (
	"gdsh/internal/base/xslices"
	"gdsh/internal/data/table"
	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
	"gdsh/lang"
)

func (s *Scope) field(e *lang.Field) (Value, error) {
	if prefix, ok := e.X.(*lang.Name); ok && s.Lookup(prefix.Name) == nil && e.Name.Name != "T" {
		return nil, s.undefined(prefix)
	}
	x, err := s.Eval(e.X)
	if err != nil {
		return nil, err
	}
	return s.fieldOf(x, e.Name.Name, e.X.Span(), e.Name.Span())
}

func (s *Scope) fieldOf(x Value, name string, owner, at lang.Span) (Value, error) {
	switch x := x.(type) {
	case *Record:
		field, ok := x.Field(name)
		if !ok {
			return nil, NoSuch(at, "field", name, x.Names())
		}
		v, err := field.Value()
		return v, Locate(err, at)
	case Table:
		return x.column(name, at)
	case List:
		fields := make([]Value, len(x))
		for i, item := range x {
			var err error
			if fields[i], err = s.fieldOf(item, name, owner, at); err != nil {
				return nil, err
			}
		}
		return s.Collect(fields, at)
	}
	if name != "T" {
		return nil, lang.Errorf(at, "%s has no field %s", KindOf(x), lang.QuoteName(name)).
			WithHint("to apply a function, write it first: %s(%s)", name, owner.Brief())
	}
	m, err := s.Math(x, owner)
	if err != nil || m.Node.Shape.Rank < 2 {
		return m, err
	}
	transposed, err := s.Combine(at, []Math{m}, func(n []*graph.Node) *graph.Node { return graph.Transpose(n[0]) })
	transposed.Bool = m.Bool
	return transposed, err
}

func (t Table) column(name string, at lang.Span) (Value, error) {
	c, ok := t.Column(name)
	switch {
	case !ok:
		return nil, NoSuch(at, "column", name, t.Names())
	case t.name == "":
		return ColumnValue(c, ""), nil
	}
	return ColumnValue(c, t.name+"."+lang.QuoteName(name)), nil
}

func (s *Scope) index(e *lang.Index) (Value, error) {
	x, err := s.Eval(e.X)
	if err != nil {
		return nil, err
	}
	switch x := x.(type) {
	case Grouped:
		return Math{Node: x.Unknown}, nil
	case Table, Column, List, *Record:
		if len(e.Indexes) > 1 {
			return nil, lang.Errorf(e.Indexes[1].Span(), "%s takes one index", x.Kind())
		}
		return s.indexContainer(x, e)
	}
	m, err := s.Math(x, e.X.Span())
	if err != nil {
		return nil, err
	}
	if c, ok := x.(*Closure); ok && m.Node.Shape.IsScalar() {
		return nil, lang.Errorf(e.X.Span(), "%s is a function whose value is a number", c.Name()).
			WithHint("a call takes round brackets: %s(%s)", c.Name(), NameList(c.Params()))
	}
	v, err := s.indexArray(m, e)
	part, isMath := v.(Math)
	// A part of a function, such as grad(f)[0], keeps all its parameters.
	if f, ok := x.(*Func); ok && len(f.outer) == 0 && isMath && !part.IsKnown() && err == nil {
		entry := f.With(f.WithBody(part.Node))
		entry.isBool = part.Bool
		return entry, nil
	}
	return v, err
}

func (s *Scope) indexArray(m Math, e *lang.Index) (Value, error) {
	shape := m.Node.Shape
	switch {
	case shape.IsScalar():
		return nil, s.NeedsArray(m, e.X.Span(), "an index")
	case len(e.Indexes) > shape.Rank:
		return nil, lang.Errorf(e.Indexes[shape.Rank].Span(), "too many indexes for %s", m.Kind())
	}
	place := graph.Place(xslices.Map(shape.Dims[:shape.Rank], graph.Whole))
	var moving [2]Math
	for axis, index := range e.Indexes {
		picker, err := s.picker(index)
		if err != nil {
			return nil, err
		}
		if position, moves := s.movingIndex(picker); moves {
			moving[axis] = position
			continue
		}
		if mask, ok := picker.(Math); ok && mask.Bool && shape.Rank == 2 && mask.Node.Shape == shape &&
			len(e.Indexes) == 1 && shape.Known() {
			return s.masked(m, mask, index.Span())
		}
		place[axis], err = s.span(picker, index, shape.Dims[axis])
		if slice, ok := index.(*lang.Slice); ok && err != nil && s.lanes != nil {
			return s.sliceLanes(m, slice)
		} else if err != nil {
			return nil, err
		}
	}
	if shape.Rank == 2 && place[0].List != nil && place[1].List != nil {
		return s.pairs(m, place[0].List, place[1].List, e.Span())
	}
	part, err := s.part(m, place, e.Span())
	for axis := len(e.Indexes) - 1; axis >= 0 && err == nil; axis-- {
		if moving[axis].Node != nil {
			if axis == 1 {
				part.Node = graph.Transpose(part.Node)
			}
			part, err = s.pickMoving(part, moving[axis], e.Indexes[axis])
		}
	}
	return part, err
}

// pairs picks one entry for each row and column in step, as NumPy does with two lists.
func (s *Scope) pairs(m Math, rows, cols []int, at lang.Span) (Value, error) {
	if len(rows) != len(cols) {
		return nil, lang.Errorf(at, "two lists of positions pair up, so %d and %d do not match", len(rows), len(cols)).
			WithHint("for all their combinations, write A[rows][:, cols]")
	}
	offsets := make([]int, len(rows))
	for i := range rows {
		offsets[i] = rows[i]*m.Node.Shape.Dims[1].N + cols[i]
	}
	return s.entriesAt(m, offsets, at)
}

// masked picks the entries of a matrix at which a matrix of conditions holds, row by row.
func (s *Scope) masked(m, mask Math, at lang.Span) (Value, error) {
	flat, err := s.Combine(at, []Math{mask}, func(n []*graph.Node) *graph.Node { return graph.Flatten(n[0]) })
	if err != nil {
		return nil, err
	}
	flat.Bool = true
	offsets, err := s.Positions(flat, flat.Node.Shape.Dims[0], at)
	if err != nil {
		return nil, err
	}
	return s.entriesAt(m, offsets, at)
}

// entriesAt returns the vector of the entries of m at row-major offsets.
func (s *Scope) entriesAt(m Math, offsets []int, at lang.Span) (Value, error) {
	return s.Combine(at, []Math{m}, func(n []*graph.Node) *graph.Node {
		return graph.Index(graph.Flatten(n[0]), graph.Place{graph.Listed(offsets)})
	})
}

func (s *Scope) part(m Math, place graph.Place, at lang.Span) (Math, error) {
	part, err := s.Combine(at, []Math{m}, func(n []*graph.Node) *graph.Node { return graph.Index(n[0], place) })
	part.Bool = m.Bool
	if err == nil && m.Node.Op == op.Var && part.Node.Shape.IsScalar() { // a long formula names each many times
		if earlier, ok := s.entries.Get(part.Node.ID); ok {
			part.Node = earlier
		}
		s.entries.Set(part.Node.ID, part.Node)
	}
	return part, err
}

func (s *Scope) indexContainer(x Value, e *lang.Index) (Value, error) {
	index := e.Indexes[0]
	picker, err := s.picker(index)
	if err != nil {
		return nil, err
	}
	t, isTable := x.(Table)
	if name, ok := picker.(Text); ok {
		return s.fieldOf(x, string(name), e.X.Span(), index.Span())
	}
	if r, isRecord := x.(*Record); isRecord && picker != nil {
		return s.byLevel(r, picker, index.Span())
	}
	if names, ok := TextsOf(picker); ok && isTable {
		picked, err := t.PickColumns(names...)
		return Table{Table: picked}, Locate(err, index.Span())
	}
	items, err := s.Items(x, e.X.Span())
	if err != nil {
		return nil, err
	}
	span, err := s.span(picker, index, graph.Fixed(items.Len))
	switch {
	case err != nil:
		return nil, err
	case span.Single:
		return items.Item(span.Start.N)
	}
	picked, err := pickRows(x, graph.Place{span}.Offsets(graph.Vector(graph.Fixed(items.Len))))
	return picked, Locate(err, index.Span())
}

// pickRows returns the rows of a table, a column or a list at the given positions.
func pickRows(x Value, rows []int) (Value, error) {
	switch x := x.(type) {
	case Table:
		picked, err := x.PickRows(rows)
		return Table{Table: picked}, err
	case Column:
		alone, err := table.New(x.Column)
		if err == nil {
			alone, err = alone.PickRows(rows)
		}
		if err != nil {
			return nil, err
		}
		return ColumnValue(alone.Columns()[0], ""), nil
	}
	picked := make(List, len(rows))
	for i, row := range rows {
		picked[i] = x.(List)[row]
	}
	return picked, nil
}
