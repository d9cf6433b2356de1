package global

import (
	"gdsh/internal/verify/branch"
	"gdsh/internal/verify/interval"
	"gdsh/internal/verify/ranges"
)

// region is where a search looks. An end such as 0.1 or π is no float64, and
// the function may be steep there, so the two bounds treat an end differently.
type region struct {
	exact []ranges.Exact
	given []interval.Interval // holds the points that are reported
	outer branch.Box          // holds the true range: the lower bound covers all of it
}

func (r *region) add(side ranges.Exact) {
	r.exact, r.given, r.outer = append(r.exact, side), append(r.given, side.Nearest()), append(r.outer, side.Outer())
}

// admit moves x into the region, and writes a box around it that is sure to meet the true range.
func (r *region) admit(x []float64, around []interval.Interval) {
	for i, given := range r.given {
		x[i] = min(max(x[i], given.Lo), given.Hi) + 0 // never -0
		around[i] = interval.Point(x[i])
		if lo, hi := r.exact[i].Ends(); x[i] == given.Lo {
			around[i] = lo.Bounds
		} else if x[i] == given.Hi {
			around[i] = hi.Bounds
		}
	}
}

// scale returns the size against which a side along variable i counts as wide or narrow.
func (r *region) scale(i int, side interval.Interval) float64 {
	return max(side.Mig(), min(1, r.outer[i].Width()))
}
