package fitting

import (
	"math"
	"slices"

	"gdsh/internal/linalg/simd"
	"gdsh/internal/solve/diagnose"
	"gdsh/internal/solve/inference"
)

// setRoot takes the root of a generalised inverse for the free entries, and multiplies it by the unit. If there is
// none, as with no rows to spare, nothing free has a root.
func (s *Solution) setRoot(free []int, root, null [][]float64) {
	s.basic, s.null = slices.Repeat([][]float64{make([]float64, s.Rank)}, len(s.X)), nil
	for j, entry := range free {
		s.basic[entry] = root[j]
	}
	for _, direction := range null {
		whole := make([]float64, len(s.X))
		for j, entry := range free {
			whole[entry] = direction[j]
		}
		s.null = append(s.null, whole)
	}
	s.Root = determined(s.basic, s.null)
	for i, row := range s.basic {
		switch {
		case simd.Norm(row) == 0:
		case s.unit < math.Inf(1):
			simd.Affine(row, row, s.unit, 0)
		case s.Root[i] != nil:
			s.Root[i], s.Singular = nil, append(s.Singular, i)
		}
	}
}

// determined returns the rows of a root, with nil for each entry that a null direction moves.
func determined(root, null [][]float64) [][]float64 {
	root = slices.Clone(root)
	for _, direction := range null {
		for i := range root {
			if direction[i] != 0 {
				root[i] = nil
			}
		}
	}
	return root
}

// rootFor returns the root that gives the error of a quantity with this gradient. The data may determine it although
// they do not determine its entries, as with the difference of two levels in a model of two factors.
func (s *Solution) rootFor(gradient []float64) [][]float64 {
	isRegular := s.Outcome == diagnose.Minimum && s.Singular == nil && s.unit < math.Inf(1)
	if s.null != nil && isRegular && inference.IsEstimable(gradient, s.null) {
		return s.basic
	}
	return s.Root
}
