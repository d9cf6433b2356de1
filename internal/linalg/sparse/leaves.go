package sparse

// A leaf is a short column that no other updates, as each variable of a linear program is. A front for it would cost
// many times its arithmetic. So all leaves are eliminated first, by loops over all their entries at once, and each
// adds its update straight to the front of its parent. One whose pivot is too small is delayed to that front.

import (
	"math"
	"slices"
)

// leafFactors is the part of the factor that the leaves give.
// For a delayed leaf it is that of an identity matrix.
type leafFactors struct {
	entries, multipliers []float64 // of the matrix and of L, for the leaves' part of plan.rows
	reciprocals          []float64 // of the pivots
	delayed              []int32
	taken                int // of those, by fronts
}

// listLeafRows lists the distinct rows of each leaf in order. It takes room for a place for each unknown.
func (p *plan) listLeafRows(place []int32) {
	p.leafStart, p.leafOf = make([]int32, p.leaves+1), make([]int32, 0, p.entries.start[p.leaves])
	for j := range int32(p.leaves) {
		from, to, first := p.entries.start[j], p.entries.start[j+1], len(p.rows)
		p.rows = append(p.rows, p.later[from:to]...)
		slices.Sort(p.rows[first:])
		p.rows = p.rows[:first+len(slices.Compact(p.rows[first:]))]
		for k := first; k < len(p.rows); k++ {
			place[p.rows[k]], p.leafOf = int32(k), append(p.leafOf, j)
		}
		for e := from; e < to; e++ {
			p.inFront[e] = place[p.later[e]]
		}
		p.leafStart[j+1] = int32(len(p.rows))
	}
}

func (p *plan) newLeafFactors() leafFactors {
	rows := len(p.leafOf)
	return leafFactors{entries: make([]float64, rows), multipliers: make([]float64, rows),
		reciprocals: make([]float64, p.leaves)}
}

// eliminateLeaves finds the pivots and multipliers of the leaves, and which are delayed.
func (f *LDL) eliminateLeaves() {
	l := &f.leaf
	clear(l.entries)
	for e, at := range f.inFront[:f.entries.start[f.leaves]] {
		l.entries[at] += f.values[e]
	}
	l.delayed, l.taken = l.delayed[:0], 0
	from := int32(0)
	for j, to := range f.leafStart[1:] {
		entries, multipliers, reciprocal := l.entries[from:to], l.multipliers[from:to], 1/f.diagonal[j]
		size := math.Abs(f.diagonal[j])
		isStable := size > negligible
		for k, entry := range entries {
			multipliers[k], isStable = entry*reciprocal, isStable && f.threshold*math.Abs(entry) <= size
		}
		switch {
		case isStable:
			f.count(reciprocal)
		case from == to:
			reciprocal = 0
		default:
			clear(multipliers)
			l.delayed, reciprocal = append(l.delayed, int32(j)), 1
		}
		l.reciprocals[j], from = reciprocal, to
	}
}

// takeDelayed returns the delayed leaves up to a number that have not been taken.
func (l *leafFactors) takeDelayed(end int32) []int32 {
	first := l.taken
	for l.taken < len(l.delayed) && l.delayed[l.taken] < end {
		l.taken++
	}
	return l.delayed[first:l.taken]
}

// addLeaves adds the updates of a range of leaves to the front, whose planned places are shifted by so many columns.
// The delayed leaves among them are the last of those columns.
func (f *LDL) addLeaves(first, end int32, delayed []int32, shift int) {
	l, n := &f.leaf, f.front.size
	planned, from := f.front.values[shift*(n+1):], f.leafStart[first]
	for _, to := range f.leafStart[first+1 : end+1] {
		places, entries := f.inParent[from:to], l.entries[from:to]
		for j, multiplier := range l.multipliers[from:to] {
			column := int(places[j]) * n
			for i := j; i < len(places); i++ {
				planned[column+int(places[i])] -= multiplier * entries[i]
			}
		}
		from = to
	}
	for k, leaf := range delayed {
		own := shift - len(delayed) + k
		column := f.front.column(own)
		column[own] = f.diagonal[leaf]
		for i := f.leafStart[leaf]; i < f.leafStart[leaf+1]; i++ {
			column[shift+int(f.inParent[i])] = l.entries[i]
		}
	}
}

// subtractProducts subtracts from the entries of x at to their multipliers times the entries at from.
func subtractProducts(x, multipliers []float64, to, from []int32) {
	to, from = to[:len(multipliers)], from[:len(multipliers)]
	for k, multiplier := range multipliers {
		x[to[k]] -= multiplier * x[from[k]]
	}
}
