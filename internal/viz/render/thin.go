package render

import "math"

// Thinning bounds the size of a series by what a frame can show. It works on a lattice of cells, and keeps only
// points of the original, so spikes and outliers survive. A line first loses what is hidden within one column,
// which is enough for any curve that runs from left to right. A line that still has too much ink, and a cloud of
// points, lose whatever repeats on the lattice, which is made coarser until the rest is within budget.

const (
	finestLattice = 1000
	strokeBudget  = 8000 // points
	markBudget    = 6000
	crowd         = 400 // marks past which each is drawn small
)

// cell numbers the square that holds p when the frame is cut n by n.
func (p point) cell(n int) int { return int(p.x*float64(n))*(n+1) + int(p.y*float64(n)) }

func (p point) cellCentre(side float64) point {
	centre := func(v float64) float64 { return min(1, (math.Floor(v/side)+0.5)*side) }
	return point{centre(p.x), centre(p.y)}
}

func thinStrokes(strokes [][]point) [][]point {
	total := 0
	for i, stroke := range strokes {
		strokes[i] = columnExtremes(stroke)
		total += len(strokes[i])
	}
	if total <= strokeBudget {
		return strokes
	}
	for n := finestLattice; ; n = n * 2 / 3 {
		if thinned, ok := withoutRepeats(strokes, n); ok {
			return thinned
		}
	}
}

// columnExtremes keeps the first, lowest, highest and last of each run of points in one column, in place.
// This is the M4 reduction of Jugel and others.
func columnExtremes(stroke []point) []point {
	kept := stroke[:0]
	for first := 0; first < len(stroke); {
		column := int(stroke[first].x * finestLattice)
		low, high, end := first, first, first+1
		for ; end < len(stroke) && int(stroke[end].x*finestLattice) == column; end++ {
			if stroke[end].y < stroke[low].y {
				low = end
			} else if stroke[end].y > stroke[high].y {
				high = end
			}
		}
		previous := -1
		for _, i := range [4]int{first, min(low, high), max(low, high), end - 1} {
			if i != previous {
				kept, previous = append(kept, stroke[i]), i
			}
		}
		first = end
	}
	return kept
}

// withoutRepeats keeps one segment between any two cells. It gives up once past the budget.
func withoutRepeats(strokes [][]point, n int) (thinned [][]point, ok bool) {
	seen := map[[2]int]bool{}
	total := 0
	for _, stroke := range strokes {
		from, joined := stroke[0], false
		for i, to := range stroke {
			a, b := from.cell(n), to.cell(n)
			if a == b && i < len(stroke)-1 {
				continue
			}
			key := [2]int{min(a, b), max(a, b)}
			fresh := !seen[key]
			if fresh {
				if !joined {
					thinned, total = append(thinned, []point{from}), total+1
				}
				thinned[len(thinned)-1], total = append(thinned[len(thinned)-1], to), total+1
				seen[key] = true
			}
			if total > strokeBudget {
				return nil, false
			}
			from, joined = to, fresh
		}
	}
	return thinned, true
}

// thinMarks returns the indexes of the first point in each cell of the frame, and the side of the cells.
func thinMarks(points []point) (kept []int, grain float64) {
	for n := finestLattice; ; n = n * 3 / 4 {
		seen := make([]uint64, (n+1)*(n+1)/64+1)
		kept = kept[:0]
		for i := 0; i < len(points) && len(kept) <= markBudget; i++ {
			if !points[i].inside() {
				continue
			}
			if c := points[i].cell(n); seen[c/64]&(1<<(c%64)) == 0 {
				seen[c/64] |= 1 << (c % 64)
				kept = append(kept, i)
			}
		}
		if len(kept) <= markBudget {
			return kept, 1 / float64(n)
		}
	}
}
