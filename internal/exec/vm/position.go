package vm

import (
	"math"

	"gdsh/internal/linalg/simd"
)

// findExtremes sets out to the column in each row of x of the first NaN, or else the first largest or smallest entry.
func findExtremes(out []float64, x window, largest bool) {
	sign, extremeOf := -1.0, simd.Min
	if largest {
		sign, extremeOf = 1, simd.Max
	}
	if x.colStride == 1 {
		for i := range out {
			out[i] = float64(findExtreme(x.data[x.index(i, 0):][:x.cols], sign, extremeOf))
		}
		return
	}
	var best [maxBlockRows / 4]float64 // for some rows, which are read together as they may share cache lines
	for first := 0; first < len(out); first += len(best) {
		found := out[first:min(first+len(best), len(out))]
		for j := range x.cols {
			for i, at := 0, x.index(first, j); i < len(found); i, at = i+1, at+x.rowStride {
				if entry := sign * x.data[at]; beats(entry, best[i]) || j == 0 {
					best[i], found[i] = entry, float64(j)
				}
			}
		}
	}
}

func beats(x, best float64) bool { return !(x <= best) && !math.IsNaN(best) }

// findExtreme finds the stretch that has it with a vector kernel, and searches only that.
func findExtreme(x []float64, sign float64, extremeOf func([]float64) float64) (at int) {
	var best float64
	for first := 0; first < len(x); first += maxBlockRows {
		if next := sign * extremeOf(x[first:min(first+maxBlockRows, len(x))]); beats(next, best) || first == 0 {
			best, at = next, first
		}
	}
	for extreme := sign * best; x[at] != extreme && !math.IsNaN(x[at]); {
		at++
	}
	return at
}
