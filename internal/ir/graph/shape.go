package graph

import (
	"fmt"
	"strconv"
)

// Dim is a size or a position along an axis: N, plus the symbolic size Name if there is one.
type Dim struct {
	Name string
	N    int
}

// Fixed returns the known size n.
func Fixed(n int) Dim { return Dim{N: n} }

// Known reports whether d is a plain number.
func (d Dim) Known() bool { return d.Name == "" }

// Plus returns d+e, unless both are symbolic.
func (d Dim) Plus(e Dim) (Dim, bool) {
	return Dim{Name: d.Name + e.Name, N: d.N + e.N}, d.Known() || e.Known()
}

// Minus returns d-e, unless that leaves a symbolic size subtracted.
func (d Dim) Minus(e Dim) (Dim, bool) {
	if d.Name == e.Name {
		return Fixed(d.N - e.N), true
	}
	return Dim{Name: d.Name, N: d.N - e.N}, e.Known()
}

func (d Dim) String() string {
	switch {
	case d.Known():
		return strconv.Itoa(d.N)
	case d.N > 0:
		return fmt.Sprintf("%s + %d", d.Name, d.N)
	case d.N < 0:
		return fmt.Sprintf("%s - %d", d.Name, -d.N)
	}
	return d.Name
}

// Shape is that of a number (the zero value), a vector or a matrix. Shapes compare with ==.
type Shape struct {
	Rank int
	Dims [2]Dim // those past Rank are zero
}

// Vector returns the shape of a vector of n.
func Vector(n Dim) Shape { return Shape{Rank: 1, Dims: [2]Dim{n}} }

// Matrix returns the shape of a matrix.
func Matrix(rows, cols Dim) Shape { return Shape{Rank: 2, Dims: [2]Dim{rows, cols}} }

// IsScalar reports whether s is the shape of a number.
func (s Shape) IsScalar() bool { return s.Rank == 0 }

// IsSquare reports whether s is the shape of a square matrix.
func (s Shape) IsSquare() bool { return s.Rank == 2 && s.Dims[0] == s.Dims[1] }

// Known reports whether no size is symbolic.
func (s Shape) Known() bool { return s.Dims[0].Known() && s.Dims[1].Known() }

// Extent returns the rows and columns of a known shape. A vector counts as one column.
func (s Shape) Extent() (rows, cols int) {
	extent := [2]int{1, 1}
	for axis := range s.Rank {
		extent[axis] = s.Dims[axis].N
	}
	return extent[0], extent[1]
}

// Len returns the number of entries of a known shape.
func (s Shape) Len() int {
	rows, cols := s.Extent()
	return rows * cols
}

// IsColumn reports whether s is a matrix of one column.
func (s Shape) IsColumn() bool { return s.Rank == 2 && s.Dims[1] == Fixed(1) }

// Kind names the arrays of shape s in messages, as in "a vector of 3".
func (s Shape) Kind() string {
	return [...]string{"a number", "a vector of " + s.String(), "a matrix of " + s.String()}[s.Rank]
}

// String returns the shape as errors name it: "3" or "3x1".
func (s Shape) String() string {
	switch {
	case s.Rank == 0:
		return "number"
	case s.Rank == 1:
		return s.Dims[0].String()
	case s.Known():
		return s.Dims[0].String() + "x" + s.Dims[1].String()
	}
	return s.Dims[0].String() + " x " + s.Dims[1].String()
}

// Join returns the shape that s and t broadcast to under NumPy's rules, if there is one.
func (s Shape) Join(t Shape) (Shape, bool) {
	if s.Rank < t.Rank {
		s, t = t, s
	}
	for axis := range t.Rank {
		mine := &s.Dims[axis+s.Rank-t.Rank]
		switch theirs := t.Dims[axis]; {
		case *mine == Fixed(1):
			*mine = theirs
		case theirs != Fixed(1) && theirs != *mine:
			return Shape{}, false
		}
	}
	return s, true
}

// Axis says which way a reduction runs.
type Axis int8

// The axes. A vector is only ever reduced over All.
const (
	All    Axis = -1
	Down   Axis = 0 // one result per column
	Across Axis = 1 // one result per row
)

// Without returns the shape left by reducing s along axis.
func (s Shape) Without(axis Axis) Shape {
	if axis == All {
		return Shape{}
	}
	return Vector(s.Dims[1-axis])
}
