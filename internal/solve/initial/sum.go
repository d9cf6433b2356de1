package initial

import (
	"math"
	"slices"
)

// aimSum draws the terms that have a size of their own first. The others then meet the goal or balance those.
func (g *Guesser) aimSum(t *term, to goal) {
	var fixed, varying, offsets []*term
	for _, arg := range t.args {
		if !g.scales(arg) {
			g.aim(arg, to.none())
		}
	}
	for _, arg := range t.args {
		switch {
		case !g.isOpen(arg):
			fixed = append(fixed, arg)
		case arg.varies:
			varying = append(varying, arg)
		default:
			offsets = append(offsets, arg)
		}
	}
	switch {
	case to.swing != 0 || to.isSet() && !t.varies:
		g.meet(fixed, varying, offsets, to)
	case len(fixed) > 0 && (t != g.model || g.chance(0.5)):
		for _, arg := range slices.Concat(varying, offsets) {
			g.balance(arg, fixed, to.inArgument)
		}
	default:
		g.share(slices.Concat(varying, offsets), to)
	}
}

func (g *Guesser) sumAt(terms []*term, row int) (sum float64) {
	for _, t := range terms {
		sum += g.at(t, row)
	}
	return sum
}

// meet gives the swing to the terms that vary, and lets a constant one make up the level.
func (g *Guesser) meet(fixed, varying, offsets []*term, to goal) {
	for _, t := range varying {
		g.aim(t, to)
		fixed = append(fixed, t)
	}
	for _, offset := range offsets {
		g.aim(offset, goal{row: to.row, level: to.level - g.sumAt(fixed, to.row)})
		fixed = append(fixed, offset)
	}
}

// share gives each term some part of the level.
func (g *Guesser) share(terms []*term, to goal) {
	if !to.isSet() {
		to.row, to.level = g.anyRow(), 1
	}
	for _, t := range terms {
		part := to
		part.level *= g.sign() * g.between(0.05, 1)
		g.aim(t, part)
	}
}

// balance makes t matter beside the fixed terms of its sum: it cancels them at some row, as the place of a peak does,
// or just outside the data, as a threshold does, or it is merely of their size.
func (g *Guesser) balance(t *term, fixed []*term, inArgument bool) {
	to := goal{row: g.tellingRow(), inArgument: inArgument}
	beside := g.sumAt(fixed, to.row)
	column := slices.IndexFunc(fixed, func(f *term) bool { return f.varies })
	switch isPlace := column >= 0 && !t.varies; {
	case isPlace && (g.chance(0.2) || inArgument && g.chance(0.8)):
		jitter := (g.sumAt(fixed, g.anyRow()) - beside) / float64(len(g.response))
		to.level = -beside - jitter
	case isPlace && g.chance(0.4):
		axis := g.axisOf(fixed[column])
		near, far := g.sumAt(fixed, axis.lowest), g.sumAt(fixed, axis.highest)
		if g.chance(0.5) {
			near, far = far, near
		}
		to.level = -near + (far-near)*g.between(0.003, 3)
	default:
		to.level = math.Abs(beside) * g.between(0.1, 10)
		to.anySign = true
	}
	g.aim(t, to)
}
