package graph

// Span picks positions along one axis: Count of them, Step apart from Start, or those in List.
type Span struct {
	Start  Dim
	Step   int
	Count  Dim
	List   []int // replaces Start and Step; positions may repeat
	Single bool  // one position, and the axis is dropped
}

// At returns the span of one position that drops its axis.
func At(position Dim) Span { return Span{Start: position, Step: 1, Count: Fixed(1), Single: true} }

// Run returns the span of count neighbouring positions.
func Run(start, count Dim) Span { return Span{Start: start, Step: 1, Count: count} }

// Whole returns the span of a whole axis.
func Whole(size Dim) Span { return Run(Dim{}, size) }

// Listed returns the span of the given positions.
func Listed(positions []int) Span { return Span{List: positions, Count: Fixed(len(positions))} }

// Picking returns the span of the given positions: a slice if they are evenly spaced, and else a list.
func Picking(positions []int) Span {
	if len(positions) < 2 || positions[0] == positions[1] {
		return Listed(positions)
	}
	slice := Span{Start: Fixed(positions[0]), Step: positions[1] - positions[0], Count: Fixed(len(positions))}
	for i, position := range positions {
		if position != slice.Position(i) {
			return Listed(positions)
		}
	}
	return slice
}

// Known reports whether the positions are plain numbers.
func (s Span) Known() bool { return s.Start.Known() && s.Count.Known() }

// Position returns the ith position of a known span.
func (s Span) Position(i int) int {
	if s.List != nil {
		return s.List[i]
	}
	return s.Start.N + i*s.Step
}

// IsRun reports whether the positions are neighbours in rising order.
func (s Span) IsRun() bool { return s.List == nil && s.Step == 1 }

// IsWhole reports whether s keeps an axis of the given size as it is.
func (s Span) IsWhole(size Dim) bool {
	return !s.Single && s.IsRun() && s.Start == Dim{} && s.Count == size
}

// Place is a part of an array: one span per axis, all combined with all.
type Place []Span

// Shape returns the shape of the part.
func (p Place) Shape() Shape {
	var shape Shape
	for _, span := range p {
		if !span.Single {
			shape.Dims[shape.Rank] = span.Count
			shape.Rank++
		}
	}
	return shape
}

// Known reports whether all positions are plain numbers.
func (p Place) Known() bool { return p[0].Known() && p[len(p)-1].Known() }

// Offsets returns the row-major position of each entry of a known place in an array of the given shape.
func (p Place) Offsets(in Shape) []int {
	_, width := in.Extent()
	rows, cols := p[0], At(Dim{})
	if len(p) == 2 {
		cols = p[1]
	}
	offsets := make([]int, 0, rows.Count.N*cols.Count.N)
	for i := range rows.Count.N {
		for j := range cols.Count.N {
			offsets = append(offsets, rows.Position(i)*width+cols.Position(j))
		}
	}
	return offsets
}

// Entry returns the place of the entry at a row-major offset in an array of a known shape.
func Entry(in Shape, offset int) Place {
	if in.Rank == 1 {
		return Place{At(Fixed(offset))}
	}
	_, cols := in.Extent()
	return Place{At(Fixed(offset / cols)), At(Fixed(offset % cols))}
}
