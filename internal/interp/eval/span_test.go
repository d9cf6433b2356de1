package eval

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gdsh/internal/ir/graph"
)

// walk returns the positions of a slice by stepping through them, as Python defines it.
func walk(start, stop *int, step, size int) []int {
	first, past := 0, size
	if step < 0 {
		first, past = size-1, -1
	}
	low, high := min(first, past), max(first, past)
	end := func(given *int, otherwise int) int {
		switch {
		case given == nil:
			return otherwise
		case *given < 0:
			return max(*given+size, low)
		}
		return min(*given, high)
	}
	positions := []int{}
	for i := end(start, first); (end(stop, past)-i)*step > 0; i += step {
		positions = append(positions, i)
	}
	return positions
}

func TestSlicesFollowPythonOnKnownAndSymbolicSizes(t *testing.T) {
	const length = 7
	known, symbolic := graph.Fixed(length), graph.Dim{Name: "n"}
	binding := graph.Binding{Sizes: map[string]graph.Dim{"n": known}}
	ends := []*int{nil, new(0), new(2), new(-1), new(-3), new(9), new(-9)}
	for _, size := range []graph.Dim{known, symbolic} {
		dim := func(end *int) *graph.Dim {
			switch {
			case end == nil:
				return nil
			case *end < 0:
				return &graph.Dim{Name: size.Name, N: size.N + *end}
			}
			return new(graph.Fixed(*end))
		}
		for i := range len(ends) * len(ends) * 4 {
			start, stop, step := ends[i%len(ends)], ends[i/len(ends)%len(ends)], []int{1, -1, 2, -3}[i%4]
			span, ok := sliceSpan(dim(start), dim(stop), step, size)
			require.True(t, ok || size == symbolic)
			if !ok {
				continue
			}
			part := graph.Index(graph.Var("v", graph.Vector(size)), graph.Place{span})
			if graph.LeastSizes(part)["n"] > length {
				continue // a call with this size is refused
			}
			bound := binding.Shape(graph.Matrix(span.Start, span.Count)).Dims
			span.Start, span.Count = bound[0], bound[1]
			got := graph.Place{span}.Offsets(graph.Vector(known))
			assert.Equal(t, walk(start, stop, step, length), got, "%v:%v:%d of %v", dim(start), dim(stop), step, size)
		}
	}
}
