package local

// The widths of the envelopes must not depend on the units of the objective, a constraint or a variable. So each is
// set from scales: how much the objective and the piece change when the point moves by about its own size.

import (
	"math"
	"slices"

	"gdsh/internal/linalg/simd"
	"gdsh/internal/solve/trustregion"
)

const (
	scaleSamples = 6
	maxTempered  = 50   // entries up to which each is tried by itself
	scaleShare   = 0.05 // of each entry's size, by which a sample moves it
)

// rescale measures the scales anew if the size of any entry has changed by much.
func (l *lagrangian) rescale(search *trustregion.Search) {
	sizes := sizesOf(search)
	if l.sizes != nil && slices.EqualFunc(sizes, l.sizes, func(a, b float64) bool { return a < 2*b && b < 2*a }) {
		return
	}
	if l.sizes == nil {
		for _, st := range l.states {
			simd.Fill(st.widths, 1e-100) // so that nested kinks are measured as they are
		}
	}
	l.sizes = sizes
	here := slices.Clone(l.measure.Run(search.X))
	if here == nil {
		return
	}
	changes := l.typicalChanges(search, l.tempered(search, here), here)
	l.valueScale = firstPositive(changes[0], math.Abs(here[0]), 1)
	for k, st := range l.states {
		n := len(st.multipliers)
		u, change := here[st.offset:][:n], changes[st.offset:][:n]
		if l.pieces[k].constraint < 0 {
			st.scales[0] = firstPositive(max(rootMeanSquare(change), rootMeanSquare(u)), 1)
			continue
		}
		for i := range st.scales {
			st.scales[i] = firstPositive(change[i], 1e-15*math.Abs(u[i]), 1)
		}
	}
}

// sizesOf returns the size of each entry of the point. One that has come near 0 is given more, up to what it once had.
func sizesOf(search *trustregion.Search) []float64 {
	sizes, usual := make([]float64, len(search.X)), rootMeanSquare(search.X)
	for i, x := range search.X {
		peak := search.Peak(i)
		sizes[i] = firstPositive(max(math.Abs(x), min(peak, usual), peak/1e3), usual, 1)
	}
	return sizes
}

// tempered returns the sizes, with those that are mere guesses cut down while a move by them makes a power blow up.
func (l *lagrangian) tempered(search *trustregion.Search, here []float64) []float64 {
	sizes, x := slices.Clone(l.sizes), slices.Clone(search.X)
	if len(x) > maxTempered {
		return sizes
	}
	// effect returns the largest relative change that a move of entry i makes in the objective or a piece.
	effect := func(i int, move float64) (largest float64) {
		x[i] += move
		out := l.measure.Run(x)
		x[i] = search.X[i]
		compare := func(k int) {
			if here[k] != 0 {
				largest = max(largest, math.Abs(out[k]/here[k]-1))
			}
		}
		compare(0)
		for _, st := range l.states {
			for k := range st.multipliers {
				compare(st.offset + k)
			}
		}
		return largest
	}
	for i := range x {
		for cuts := 0; cuts < 30 && math.Abs(x[i]) < sizes[i]/10; cuts++ {
			whole := effect(i, sizes[i])
			if !(whole > 1e4 && whole > 30*effect(i, sizes[i]/10) || math.IsInf(whole, 1)) {
				break
			}
			sizes[i] /= 10
		}
	}
	return sizes
}

// typicalChanges returns how fast each output of measure changes, as the point moves at random by shares of its sizes.
func (l *lagrangian) typicalChanges(search *trustregion.Search, sizes, here []float64) []float64 {
	changes, x := make([]float64, len(here)), make([]float64, len(search.X))
	for sample := range scaleSamples {
		simd.Uniform(x, uint64(sample), 0)
		for i, u := range x {
			move := scaleShare * sizes[i] * math.Copysign(0.5+math.Abs(2*u-1), u-0.5)
			if x[i] = search.X[i] + move; x[i] < search.Box.Lo[i] || x[i] > search.Box.Hi[i] {
				x[i] = search.X[i] - move
			}
		}
		search.Box.Clamp(x)
		for i, there := range l.measure.Run(x) {
			if change := math.Abs(there - here[i]); change < math.Inf(1) {
				changes[i] += change / scaleShare / scaleSamples
			}
		}
	}
	return changes
}

// setWidths sets the width of each envelope from the scales and the stiffness.
func (l *lagrangian) setWidths() {
	for k, st := range l.states {
		for i, scale := range st.scales {
			if st.widths[i] = scale / l.stiffness; l.pieces[k].constraint >= 0 {
				st.widths[i] *= scale / l.valueScale
			}
		}
	}
}

func rootMeanSquare(x []float64) float64 { return math.Sqrt(simd.Dot(x, x) / float64(len(x))) }

// firstPositive returns the first of candidates that is above 0 and finite.
func firstPositive(candidates ...float64) float64 {
	return candidates[slices.IndexFunc(candidates, func(x float64) bool { return x > 0 && x < math.Inf(1) })]
}
