package codegen

import (
	"math"
	"strings"

	g "gdsh/internal/ir/graph"
	"gdsh/internal/ir/number"
	"gdsh/internal/sym/format"
)

// level is how tightly a text binds.
type level int

const (
	levelChoice level = iota
	levelLogic
	levelCompare
	levelSum // also anything with a leading minus
	levelMatMul
	levelProduct
	levelPower
	levelCall
	levelName // a name, an entry of an array or a literal: it costs nothing to repeat
)

// phrase is the text of an expression.
type phrase struct {
	text        string
	level       level
	isCondition bool // it is true or false, rather than a number
}

func name(text string) phrase { return phrase{text: text, level: levelName} }

// at returns the text, in parentheses if it binds less tightly than least.
func (p phrase) at(least level) string {
	if p.level < least {
		return "(" + p.text + ")"
	}
	return p.text
}

// floating gives a whole literal a decimal point, for the places where it would otherwise be an integer.
func (p phrase) floating() phrase {
	if strings.Trim(strings.TrimPrefix(p.text, "-"), "0123456789") == "" {
		p.text += ".0"
	}
	return p
}

// fraction is a product as it is written: a sign, and factors above and below a line.
type fraction struct {
	negative               bool
	numerator, denominator string // literals, or "" for 1
	above                  []*g.Node
	below                  [][2]*g.Node // bases with their positive exponents
}

// asFraction takes apart a number, a product or a negative power. Factors that have a name stay whole.
func asFraction(n *g.Node, isNamed func(*g.Node) bool) fraction {
	coefficient, factors := g.Coefficient(n)
	f := fraction{negative: coefficient.Sign() < 0}
	f.numerator, f.denominator = literals(coefficient.Abs())
	if f.numerator == "1" {
		f.numerator = ""
	}
	for _, factor := range format.SortFactors(factors) {
		if g.IsDivisor(factor) && (factor == n || !isNamed(factor)) {
			f.below = append(f.below, [2]*g.Node{factor.Args[0], g.Neg(factor.Args[1])})
		} else {
			f.above = append(f.above, factor)
		}
	}
	return f
}

// literals writes v as a fraction if that is short, and otherwise as the nearest float64, "inf" or "nan".
func literals(v number.Number) (numerator, denominator string) {
	const longest = 9
	numerator, denominator = v.Fraction()
	size := math.Abs(v.Float64())
	if max(len(numerator), len(denominator)) > longest || size < 1e-300 || size > 1e300 {
		return number.Text(v.Float64()), ""
	}
	return numerator, denominator
}
