package fitting

// Many models give the same curve at several points: a width may change sign, two exponentials may trade places,
// a phase may turn. Such moves are proposed from the form of the model, and kept where the fit stays the same,
// so as to end at the point that is most like the start or, without one, the easiest to read.

import (
	"context"
	"math"
	"slices"

	"gdsh/internal/base/xslices"
)

// mirror moves a point among its equals.
type mirror struct {
	*system
	x, like []float64 // like is NaN where nothing is asked for
	rss     float64
}

// resemble replaces x by the equally good point that is most like another.
func (s *system) resemble(ctx context.Context, x, like []float64) {
	m := &mirror{system: s, x: slices.Clone(x), like: like}
	m.rss = s.Project(ctx, m.x)
	reached, components := slices.Clone(m.x), s.components
	for range components {
		for i, a := range components {
			for _, b := range components[:i] {
				m.order(ctx, b, a)
			}
		}
	}
	for _, j := range xslices.Indexes(len(x))[s.linear:] {
		m.flip(ctx, j, components)
	}
	for _, j := range m.phases {
		m.turn(ctx, j)
	}
	if !slices.Equal(m.x, reached) {
		copy(x, m.x)
	}
}

// equal returns the point that a change of the nonlinear parameters leads to, or nil unless it fits equally well.
func (m *mirror) equal(ctx context.Context, change func(x []float64)) []float64 {
	x := slices.Clone(m.x)
	change(x)
	moved := m.box.Clamp(x)
	if moved {
		return nil
	}
	if gap := math.Abs(math.Sqrt(m.Project(ctx, x)) - math.Sqrt(m.rss)); gap <= 1e-9*math.Sqrt(m.rss)+1e-12*m.Size {
		return x
	}
	return nil
}

// order puts two components in the order that they have in the start, or else in that of their first parameter.
func (m *mirror) order(ctx context.Context, a, b []int) {
	a, b = without(a, b), without(b, a)
	if len(a) != len(b) || len(a) == 0 {
		return
	}
	agreement := 0.0
	for k := range a {
		i, j := a[k], b[k]
		scale := math.Abs(m.like[i]) + math.Abs(m.like[j])
		if share := (m.x[i] - m.x[j]) / scale * (m.like[i] - m.like[j]) / scale; !math.IsNaN(share) {
			agreement += share
		} else if known := !math.IsNaN(m.like[i]); known != !math.IsNaN(m.like[j]) {
			if !known {
				i, j = j, i
			}
			agreement += math.Abs(m.x[j]-m.like[i]) - math.Abs(m.x[i]-m.like[i])
		}
	}
	if agreement > 0 || agreement == 0 && m.x[a[0]] <= m.x[b[0]] {
		return
	}
	if x := m.equal(ctx, func(x []float64) {
		for k := range a {
			x[a[k]], x[b[k]] = x[b[k]], x[a[k]]
		}
	}); x != nil {
		m.x = x
	}
}

func without(these, those []int) []int {
	return slices.DeleteFunc(slices.Clone(these), func(j int) bool { return slices.Contains(those, j) })
}

// hasWrongSign reports whether entry j of x differs in sign from the start, or is negative where that has none.
func (m *mirror) hasWrongSign(x []float64, j int) bool {
	return x[j] != 0 && x[j] < 0 != (m.like[j] < 0)
}

// wrongSigns counts those entries. An entry that the start gives counts for more than all that it does not.
func (m *mirror) wrongSigns(x []float64) (count int) {
	for j := range x {
		switch {
		case !m.hasWrongSign(x, j) || slices.Contains(m.phases, j):
		case math.IsNaN(m.like[j]):
			count++
		default:
			count += len(x)
		}
	}
	return count
}

// flip changes the sign of parameter j, alone or with another of its component, as a frequency does with its phase.
func (m *mirror) flip(ctx context.Context, j int, components [][]int) {
	partners := []int{j}
	for _, component := range components {
		if slices.Contains(component, j) {
			partners = append(partners, without(component, partners)...)
		}
	}
	for _, k := range partners {
		if !m.hasWrongSign(m.x, j) {
			return
		}
		x := m.equal(ctx, func(x []float64) { x[j], x[k] = -x[j], -x[k] })
		if x != nil && (k == j || slices.Contains(m.phases, k) || m.wrongSigns(x) < m.wrongSigns(m.x)) {
			m.x = x
		}
	}
}

// turn brings a phase within half a turn of the start, or of 0. A further half turn may put the amplitude's sign right.
func (m *mirror) turn(ctx context.Context, j int) {
	centre := m.like[j]
	if math.IsNaN(centre) {
		centre = 0
	}
	nearest := centre + math.Remainder(m.x[j]-centre, math.Pi)
	var best []float64
	for _, phase := range []float64{nearest, nearest - math.Copysign(math.Pi, nearest-centre)} {
		x := m.x
		if math.Abs(phase-x[j]) > 1 {
			x = m.equal(ctx, func(x []float64) { x[j] = phase })
		}
		if x != nil && (best == nil || m.wrongSigns(x) < m.wrongSigns(best)) {
			best = x
		}
	}
	if best != nil {
		m.x = best
	}
}
