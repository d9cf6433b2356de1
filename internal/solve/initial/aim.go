package initial

import (
	"math"
	"slices"

	"gdsh/internal/ir/number"
	"gdsh/internal/ir/op"
)

// goal is what a part of the model should come to. The zero goal asks for nothing.
type goal struct {
	row, other int
	level      float64 // the value at row
	swing      float64 // if not 0, the size of the change from row to other; it comes before the level
	anySign    bool    // only the size of the level matters
	inArgument bool    // the part lies in the argument of a function, where x - m marks a place among the data
	inWave     bool    // that function is periodic, so the sign of the swing does not matter
}

// none returns no goal, for a part that lies where this one does.
func (to goal) none() goal { return goal{inArgument: to.inArgument} }

func (to goal) isSet() bool { return to.level != 0 || to.swing != 0 }

// isOpen reports whether t has a parameter that is not drawn yet.
func (g *Guesser) isOpen(t *term) bool {
	return slices.ContainsFunc(t.params, func(i int) bool { return math.IsNaN(g.x[i]) })
}

// scales reports whether the open parameters of t can give it any size.
func (g *Guesser) scales(t *term) bool { return g.scalesWithin(t, 6) }

func (g *Guesser) scalesWithin(t *term, depth int) bool {
	if depth == 0 || !g.isOpen(t) {
		return false
	}
	scales := func(arg *term) bool { return g.scalesWithin(arg, depth-1) }
	switch t.op {
	case op.Mul:
		return slices.ContainsFunc(t.args, scales)
	case op.Add:
		return !t.varies || !slices.ContainsFunc(t.args, func(arg *term) bool { return !scales(arg) })
	case op.Pow:
		return !t.varies || !t.args[1].varies && scales(t.args[0])
	case op.Abs:
		return scales(t.args[0])
	case op.Where:
		if t.isSwitch() {
			return g.scalesWithin(t.args[1], depth) || g.scalesWithin(t.args[2], depth)
		}
	}
	return !t.varies
}

// aim draws the open parameters of t so that it comes near a goal, as far as it can.
func (g *Guesser) aim(t *term, to goal) {
	if !g.isOpen(t) {
		return
	}
	switch t.op {
	case op.Var:
		g.set(t.params[0], to)
	case op.Add:
		g.aimSum(t, to)
	case op.Mul:
		g.aimProduct(t, to)
	case op.Pow:
		g.aimPower(t.args[0], t.args[1], to)
	case op.Abs:
		g.aim(t.args[0], to)
	case op.Exp:
		g.aimExponent(t.args[0], 1, to)
	case op.Log, op.Log2, op.Log10:
		g.aimLogarithm(t, to)
	case op.Sin, op.Cos, op.Tan:
		g.aimWave(t.args[0])
	case op.Less, op.LessEq, op.Max, op.Min:
		g.aimMeeting(t.args)
	case op.ODE:
		g.aim(t.args[0], goal{level: g.between(t.data[0], t.data[1])})
	case op.Where, op.Count:
		if t.isSwitch() {
			g.aimSwitch(t, to)
		}
		for _, arg := range t.args {
			g.aim(arg, to)
		}
	default:
		for _, arg := range t.args {
			g.aim(arg, g.argument(1))
		}
	}
}

// aimSwitch gives the groups of a parameter one value, and aims each of two curves at a row of its own.
func (g *Guesser) aimSwitch(t *term, to goal) {
	if !t.varies {
		if g.isOpen(t.args[1]) && g.isOpen(t.args[2]) {
			g.aim(t.args[1], to)
			g.aim(t.args[2], goal{level: g.at(t.args[1], to.row)})
		}
		return
	}
	for i, side := range t.args[1:] {
		own := to
		for range 8 {
			if g.at(t.args[0], own.row) != 0 == (i == 0) {
				break
			}
			own.row = g.anyRow()
		}
		if to.level == g.response[to.row] {
			own.level = g.response[own.row]
		}
		g.aim(side, own)
	}
}

func (g *Guesser) set(param int, to goal) {
	value := to.level
	if value == 0 || !number.IsFinite(value) {
		value, to.anySign = g.between(0.1, 10), true
	}
	if to.anySign {
		value = g.sign() * math.Abs(value)
	}
	g.x[param] = value
}

// argument returns the goal of the argument of a function that bends within about a unit of 0.
func (g *Guesser) argument(unit float64) goal {
	to := goal{row: g.tellingRow(), other: g.anyRow(), level: unit * g.random.NormFloat64(), inArgument: true}
	to.swing = unit * g.between(0.2, 20)
	if g.chance(0.2) {
		to.swing = unit * g.between(0.01, float64(20+len(g.response)))
	}
	return to
}

// aimExponent aims u so that exp(rate*u) comes near the goal.
func (g *Guesser) aimExponent(u *term, rate float64, to goal) {
	inner := g.argument(1 / math.Abs(rate))
	if to.level != 0 {
		inner.row, inner.level = to.row, math.Log(math.Abs(to.level))/rate
	}
	g.aim(u, inner)
}

func (g *Guesser) aimLogarithm(t *term, to goal) {
	inner := goal{row: g.anyRow(), level: g.between(0.1, 10)}
	if !t.varies && to.level != 0 {
		inner.level = math.Exp(to.level / t.op.Unary()(math.E))
	}
	g.aim(t.args[0], inner)
}

// aimWave draws a frequency from a fraction of a cycle over all the data to the highest that its spacing shows.
func (g *Guesser) aimWave(phase *term) {
	to := goal{level: 2 * math.Pi * (g.random.Float64() - 0.5), inArgument: true, inWave: true}
	if phase.varies {
		axis := g.axisOf(phase)
		to.row, to.other, to.swing = axis.lowest, axis.highest, math.Pi*axis.steps*g.random.Float64()
		if g.chance(0.5) {
			to.swing = g.between(1, math.Pi*axis.steps)
		}
		g.waves = max(g.waves, axis.steps)
	}
	g.aim(phase, to)
}

// aimMeeting makes the sides of a comparison equal at some row.
func (g *Guesser) aimMeeting(sides []*term) {
	to := goal{row: g.anyRow(), inArgument: true}
	to.level = g.response[to.row]
	for _, side := range sides {
		if !g.scales(side) {
			g.aim(side, to.none())
			to.level = g.at(side, to.row)
		}
	}
	for _, side := range sides {
		g.aim(side, to)
	}
}

func (g *Guesser) aimPower(base, exponent *term, to goal) {
	switch {
	case exponent.varies && !base.varies && g.isOpen(base):
		g.aim(exponent, g.argument(1))
		inner := g.argument(1)
		rate := inner.swing / (g.at(exponent, inner.row) - g.at(exponent, inner.other))
		g.aim(base, goal{level: math.Exp(rate)})
	case !base.varies && !g.isOpen(base):
		g.aimExponent(exponent, math.Log(g.at(base, 0)), to)
	default:
		g.aim(exponent, goal{row: g.anyRow(), level: g.between(0.2, 5), anySign: true})
		k := g.at(exponent, to.row)
		inner := goal{row: to.row, inArgument: to.inArgument || k == 2}
		if to.level != 0 {
			inner.level = math.Pow(math.Abs(to.level), 1/k)
		} else if base.varies {
			inner.row, inner.level = g.anyRow(), g.between(0.5, 2)
		}
		if math.Abs(math.Mod(k, 2)) == 1 {
			inner.level, inner.anySign = math.Copysign(inner.level, to.level), to.anySign
		}
		g.aim(base, inner)
	}
}

// aimProduct draws all factors but one freely, and leaves it to that one to meet the goal.
func (g *Guesser) aimProduct(t *term, to goal) {
	chosen := g.chooseFactor(t, to)
	if chosen == nil {
		return
	}
	rest := func(row int) float64 {
		product := 1.0
		for _, factor := range t.args {
			if factor != chosen {
				product *= g.at(factor, row)
			}
		}
		return product
	}
	here := rest(to.row)
	inner := to
	inner.level, inner.swing = to.level/here, to.swing/math.Abs(here)
	if to.swing != 0 && t.varies && !chosen.varies {
		swing := to.swing
		if chosen.op == op.Pow && !to.inWave && math.Abs(g.at(chosen.args[1], 0)) == 2 {
			swing *= swing // so that a width covers the same range whether or not it is squared
		}
		inner = goal{level: swing / math.Abs(here-rest(to.other)), anySign: !to.inWave}
	}
	g.aim(chosen, inner)
}

// chooseFactor draws the factors of t but for the one that is best placed to meet a goal, and returns that, if any.
func (g *Guesser) chooseFactor(t *term, to goal) (chosen *term) {
	anyScales := g.scales(t)
	for _, factor := range t.args {
		switch {
		case anyScales && !g.scales(factor):
			g.aim(factor, to.none())
		case g.isOpen(factor) && (chosen == nil || chosen.op != op.Var):
			chosen = factor
		}
	}
	if chosen != nil && !g.isOpen(chosen) {
		chosen = nil
	}
	for _, factor := range t.args {
		if factor != chosen {
			g.aim(factor, to.none())
		}
	}
	return chosen
}
