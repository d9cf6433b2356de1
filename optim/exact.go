package optim

import (
	"fmt"
	"math"

	"gdsh/autodiff"
	"gdsh/internal/ir/graph"
	"gdsh/internal/verify/ranges"
)

// ExactRange is a range for a proof whose ends no decimal spells, such as pi/2 or 1/3. In a [Range], an end is the
// shortest decimal of its float64: 0.1 is a tenth, and math.Pi is a little less than pi.
// The zero value is the whole line.
type ExactRange ranges.Exact

// Between returns the range from one constant formula to another, as in Between("0", "pi/2") or Between("1/3", "inf").
func Between(lo, hi string) (ExactRange, error) {
	var ends [2]ranges.End
	for i, source := range [...]string{lo, hi} {
		parsed, err := autodiff.Parse(source)
		if err != nil {
			return ExactRange{}, err
		}
		f := (*graph.Function)(parsed)
		end := graph.Enforce(f.Body(), f.Guards())
		if !end.IsClosed() || end.HasArray() || math.IsNaN(graph.Value(end)) {
			return ExactRange{}, fmt.Errorf("the end of a range must be a number, and %s is none", source)
		}
		ends[i] = ranges.EndAt(end, graph.Value(end))
	}
	return ExactRange(ranges.Between(ends[0], ends[1])), nil
}
