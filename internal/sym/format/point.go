package format

import (
	"fmt"
	"strings"

	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/number"
)

// Messages show this many parameters of a point, and this many entries of each.
const (
	shownParams  = 6
	shownEntries = 4
)

// EntryName returns the text that names entry i of a point of f: "x", "w[3]" or "W[0, 1]".
func EntryName(f *graph.Function, i int) string {
	for _, p := range f.Params() {
		if i >= p.Shape.Len() {
			i -= p.Shape.Len()
			continue
		}
		return Text(p) + Subscript(p.Shape, i)
	}
	return ""
}

// Subscript returns the index of the entry at a row-major offset: "", "[3]" or "[0, 1]".
func Subscript(shape graph.Shape, offset int) string {
	switch _, cols := shape.Extent(); shape.Rank {
	case 0:
		return ""
	case 1:
		return fmt.Sprintf("[%d]", offset)
	default:
		return fmt.Sprintf("[%d, %d]", offset/cols, offset%cols)
	}
}

// PointText returns a point of f for a message, cut short if it is long: "x = 1, w = [2, 3]".
func PointText(f *graph.Function, x []float64) string {
	var parts []string
	for i, p := range f.Params() {
		if i == shownParams {
			parts = append(parts, "...")
			break
		}
		n := p.Shape.Len()
		text := entriesText(x[:n])
		if !p.Shape.IsScalar() {
			text = "[" + text + "]"
		}
		parts, x = append(parts, Text(p)+" = "+text), x[n:]
	}
	return strings.Join(parts, ", ")
}

func entriesText(x []float64) string {
	var parts []string
	for _, entry := range x[:min(len(x), shownEntries)] {
		parts = append(parts, number.Brief(entry))
	}
	if len(x) > shownEntries {
		parts = append(parts, "...")
	}
	return strings.Join(parts, ", ")
}
