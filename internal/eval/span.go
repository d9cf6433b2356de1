package eval

import (
	"gdsh/internal/array"
	"gdsh/internal/graph"
	"gdsh/lang"
)

// picker evaluates an index. A slice has no value, and gives nil.
func (s *Scope) picker(index lang.Expr) (Value, error) {
	if _, isSlice := index.(*lang.Slice); isSlice {
		return nil, nil
	}
	return s.Eval(index)
}

// span returns the positions that an index, whose value is picker, picks along an axis.
func (s *Scope) span(picker Value, index lang.Expr, size graph.Dim) (graph.Span, error) {
	if slice, ok := index.(*lang.Slice); ok {
		return s.slice(slice, size)
	}
	at := index.Span()
	m, isMath := picker.(Math)
	if _, isRange := picker.(Range); isRange {
		return graph.Span{}, lang.Errorf(at, "a range is no index").WithHint("a slice is written start:stop, and leaves out stop")
	}
	if isMath && m.Node.Shape.Rank == 1 {
		positions, err := s.Positions(m, size, at)
		return graph.Listed(positions), err
	}
	position, err := s.position(picker, at)
	if err != nil {
		return graph.Span{}, err
	}
	position, err = inRange(position, size, at)
	return graph.At(position), err
}

// inRange returns a position counted from the start, given one that may count from the end.
func inRange(position, size graph.Dim, at lang.Span) (graph.Dim, error) {
	from := position
	if position.Known() && position.N < 0 {
		from, _ = size.Plus(position)
	}
	room, comparable := size.Minus(from)
	if !comparable || from.Known() && from.N < 0 || room.Known() && room.N <= 0 {
		return from, lang.Errorf(at, "index %s is out of range for size %s", position, size).
			WithHint("indexes count from 0, and -1 is the last")
	}
	return from, nil
}

// Positions returns those that a vector of whole numbers or of conditions picks along an axis.
// Where a condition is missing, the position is left out, with a warning that counts them.
func (s *Scope) Positions(m Math, size graph.Dim, at lang.Span) ([]int, error) {
	entries, err := s.Array(m, at)
	switch {
	case err != nil:
		return nil, err
	case !size.Known():
		return nil, lang.Errorf(at, "picking by a vector needs a known size, not %s", size)
	case m.Bool && entries.Rows != size.N:
		return nil, lang.Errorf(at, "the condition has %d entries, and there are %d to pick from", entries.Rows, size.N)
	}
	positions, untold := make([]int, 0, len(entries.Data)), 0
	for i, x := range entries.Data {
		switch {
		case !m.Bool:
			k, err := whole(x, at)
			position := graph.Fixed(k)
			if err == nil {
				position, err = inRange(position, size, at)
			}
			if err != nil {
				return nil, err
			}
			positions = append(positions, position.N)
		case x == 1:
			positions = append(positions, i)
		case x != 0:
			untold++
		}
	}
	if untold > 0 {
		cause := "undefined"
		if entries.HasMissing() {
			cause = "missing a value"
		}
		s.warn(lang.Errorf(at, "left out %d of %d rows, where the condition is %s", untold, size.N, cause))
	}
	return positions, nil
}

func (s *Scope) slice(e *lang.Slice, size graph.Dim) (graph.Span, error) {
	var parts [3]*graph.Dim
	for i, part := range [...]lang.Expr{e.Start, e.Stop, e.Step} {
		if part == nil {
			continue
		}
		v, err := s.Eval(part)
		if err != nil {
			return graph.Span{}, err
		}
		d, err := s.position(v, part.Span())
		if err != nil {
			return graph.Span{}, err
		}
		parts[i] = &d
		if i < 2 && d.Known() && d.N < 0 {
			d, _ = size.Plus(d)
		}
	}
	step := graph.Fixed(1)
	if parts[2] != nil {
		step = *parts[2]
	}
	span, ok := sliceSpan(parts[0], parts[1], step.N, size)
	switch {
	case step == graph.Dim{} || max(step.N, -step.N) > array.MaxLen:
		return span, lang.Errorf(e.Step.Span(), "a slice cannot have a step of %s", step)
	case !ok || !step.Known():
		return span, lang.Errorf(e.Span(), "this slice needs a known size, not %s", size)
	}
	return span, nil
}

// sliceSpan follows Python's rules. Ends that count from the back have had the size added.
func sliceSpan(start, stop *graph.Dim, step int, size graph.Dim) (graph.Span, bool) {
	first, past := graph.Dim{}, size
	if step < 0 {
		first, past = graph.Dim{Name: size.Name, N: size.N - 1}, graph.Fixed(-1)
	}
	low, high := min(first.N, past.N), max(first.N, past.N)
	clamp := func(given *graph.Dim, otherwise graph.Dim) graph.Dim {
		switch {
		case given == nil:
			return otherwise
		case given.Known() && size.Known():
			return graph.Fixed(min(max(given.N, low), high))
		}
		return *given
	}
	first, past = clamp(start, first), clamp(stop, past)
	if step == 0 || !size.Known() || !first.Known() || !past.Known() {
		count, ok := past.Minus(first)
		return graph.Run(first, count), ok && step == 1 && (!count.Known() || count.N >= 0)
	}
	direction := min(max(step, -1), 1)
	count := max(0, (past.N-first.N+step-direction)/step)
	if count == 0 {
		return graph.Run(graph.Dim{}, graph.Dim{}), true
	}
	return graph.Span{Start: first, Step: step, Count: graph.Fixed(count)}, true
}
