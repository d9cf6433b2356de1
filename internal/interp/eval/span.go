package eval

import (
	"gdsh/internal/ir/array"
	"gdsh/internal/ir/graph"
	"gdsh/internal/linalg/simd"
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
		return graph.Span{}, lang.Errorf(at, "a range is no index").
			WithHint("a slice is written start:stop, and leaves out stop")
	}
	if isMath && m.Node.Shape.Rank == 1 {
		positions, err := s.Positions(m, size, at)
		return graph.Listed(positions), err
	}
	if isMath && m.Bool && m.Node.Shape.IsScalar() {
		return graph.Span{}, lang.Errorf(at, "true or false is no index").
			WithHint("a condition needs an entry for each position, as in v[v > 0]")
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
	if !m.Bool {
		return positionsIn(entries.Data, size, at)
	}
	positions, kept, untold := simd.Make[int](len(entries.Data)), 0, 0
	for i, x := range entries.Data { // without a branch on the condition, which is as good as random
		positions[kept] = i
		if x*(1-x) == 0 {
			kept += int(x)
		} else {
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
	return positions[:kept], nil
}

func positionsIn(numbers []float64, size graph.Dim, at lang.Span) ([]int, error) {
	positions := simd.Make[int](len(numbers))
	for i, x := range numbers {
		positions[i] = int(x)
		if 0 <= x && x < float64(size.N) && float64(positions[i]) == x {
			continue
		}
		k, err := whole(x, at)
		position := graph.Fixed(k)
		if err == nil {
			position, err = inRange(position, size, at)
		}
		if err != nil {
			return nil, err
		}
		positions[i] = position.N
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
		return span, lang.Errorf(e.Span(), "this slice of %s entries needs known sizes", size).
			WithHint("declare the sizes as numbers")
	}
	return span, nil
}

// sliceSpan follows Python's rules. Ends that count from the back have had the size added.
// On a symbolic size the step must be 1 or -1, and the ends numbers or that size plus a number.
func sliceSpan(start, stop *graph.Dim, step int, size graph.Dim) (graph.Span, bool) {
	first, past := graph.Dim{}, size
	low, high := first, past
	if step < 0 {
		first, past = graph.Dim{Name: size.Name, N: size.N - 1}, graph.Fixed(-1)
		low, high = past, first
	}
	clamp := func(given *graph.Dim, otherwise graph.Dim) graph.Dim {
		switch {
		case given == nil:
			return otherwise
		case given.Name == high.Name && given.N > high.N:
			return high
		case given.Known() && given.N < low.N:
			return low
		}
		return *given
	}
	first, past = clamp(start, first), clamp(stop, past)
	isForeign := func(d graph.Dim) bool { return !d.Known() && d.Name != size.Name }
	distance, ok := past.Minus(first)
	if step < 0 {
		distance, ok = first.Minus(past)
	}
	stride := max(step, -step)
	switch {
	case !ok || step == 0 || isForeign(first) || isForeign(past) || stride > 1 && !size.Known():
		return graph.Span{}, false
	case distance.Known() && distance.N <= 0:
		return graph.Run(graph.Dim{}, graph.Dim{}), true
	}
	distance.N = (distance.N + stride - 1) / stride
	return graph.Span{Start: first, Step: step, Count: distance}, true
}
