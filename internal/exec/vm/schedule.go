package vm

import (
	"cmp"
	"slices"
)

// A schedule says when each value is computed.
//
// Time passes in phases. An even phase computes numbers and whatever reads arrays whole. An odd phase
// makes one pass, a stage, over the rows of all arrays of one height. A reduction goes in the first stage
// it can, and row-wise work in the first stage that needs it, so the work on one table falls into one pass
// unless a reduction feeds back into it. Only what is read outside its stage is stored.
type schedule struct {
	order  []*value // the values that take work, in running order
	phase  []int32  // by id
	stored []bool   // by id, for values that stream and for loops

	fed map[*value]reading // the loops that run within a stage
}

func newSchedule(values, roots []*value, count int32) *schedule {
	s := &schedule{phase: make([]int32, count+1), stored: make([]bool, count+1)}
	s.order = make([]*value, 0, len(values))
	for _, v := range values {
		if v.kind >= apply {
			s.order = append(s.order, v)
			s.phase[v.id] = s.earliest(v)
		}
	}
	for _, root := range roots {
		base, _ := root.source()
		s.stored[base.id] = true
	}
	s.postpone()
	s.findFeeds()
	byTime := func(v, w *value) int {
		return cmp.Or(cmp.Compare(s.phase[v.id], s.phase[w.id]), cmp.Compare(s.height(v), s.height(w)))
	}
	if !slices.IsSortedFunc(s.order, byTime) {
		slices.SortStableFunc(s.order, byTime)
	}
	return s
}

// height returns the rows that the stage of v passes over, or 0 if v is not computed in a stage.
func (s *schedule) height(v *value) int {
	switch {
	case v.streams():
		return v.rows
	case v.accumulates():
		return v.args[0].rows
	case v.kind == nested && s.fed[v].reader != nil:
		return s.height(s.fed[v].reader)
	}
	return 0
}

func (s *schedule) areInOneStage(v, w *value) bool {
	return s.height(v) > 0 && s.height(v) == s.height(w) && s.phase[v.id] == s.phase[w.id]
}

// flows reports whether v can take argument i straight from the block that computes it.
func flows(v *value, i int) bool {
	base, _ := v.args[i].source()
	return base.streams() && v.takesRows(i) && v.args[i].keepsRows()
}

func (s *schedule) earliest(v *value) int32 {
	var phase int32
	for i, arg := range v.args {
		base, _ := arg.source()
		ready := s.phase[base.id]
		if !flows(v, i) {
			ready += ready % 2
		}
		phase = max(phase, ready)
	}
	if s.height(v) > 0 {
		phase |= 1
	}
	return phase
}

// postpone moves row-wise work to the first stage that needs it, and marks what must be stored.
func (s *schedule) postpone() {
	firstUse := make([]int32, len(s.phase))
	for _, v := range slices.Backward(s.order) {
		if v.streams() && firstUse[v.id] > 0 {
			s.phase[v.id] = firstUse[v.id]
		}
		for i, arg := range v.args {
			base, _ := arg.source()
			if !base.streams() {
				continue
			}
			use := s.phase[v.id]
			if !flows(v, i) {
				use, s.stored[base.id] = s.phase[base.id], true
			}
			if other := firstUse[base.id]; other > 0 && other != use {
				use, s.stored[base.id] = min(use, other), true
			}
			firstUse[base.id] = use
		}
	}
}

// groups yields the values in running order: those of a stage together, all others alone.
func (s *schedule) groups(yield func(int, []*value) bool) {
	for i, rest := 0, s.order; len(rest) > 0; i++ {
		first, n := rest[0], 1
		for n < len(rest) && s.areInOneStage(first, rest[n]) {
			n++
		}
		if !yield(i, rest[:n]) {
			return
		}
		rest = rest[n:]
	}
}

// isStored reports whether v, which takes work, has a place in memory.
func (s *schedule) isStored(v *value) bool {
	return s.height(v) == 0 || v.accumulates() || s.stored[v.id]
}
