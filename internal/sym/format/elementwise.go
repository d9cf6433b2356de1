package format

import (
	"slices"
	"strings"

	g "gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
)

func (w *writer) elementwise(n *g.Node) phrase {
	switch n.Op {
	case op.Add:
		return w.sum(n)
	case op.Mul:
		return w.product(n, w.withMean(n))
	case op.Pow:
		if g.IsNegated(n.Args[1]) && n.Args[1].Op == op.Number {
			return w.product(n, []*g.Node{n})
		}
		return w.power(lineUp(n, n.Args[0]), lineUp(n, n.Args[1]))
	case op.Less, op.LessEq, op.Equal, op.NotEqual:
		return w.comparison(n.Op.String(), lineUp(n, n.Args[0]), lineUp(n, n.Args[1]))
	case op.And:
		return w.connective(n, levelAnd)
	case op.Or:
		return w.connective(n, levelOr)
	case op.Not:
		return phrase{"not " + w.write(n.Args[0]).at(levelNot), levelNot}
	}
	if n.Same(g.E) && !w.taken["e"] {
		return atom("e")
	}
	args := make([]*g.Node, len(n.Args))
	for i, arg := range n.Args {
		args[i] = lineUp(n, arg)
	}
	return w.call(n.Op.String(), args)
}

// lineUp returns arg as the language wants it in the matrix n: a vector as a row, and a row that
// meets a column in full.
func lineUp(n, arg *g.Node) *g.Node {
	if n.Shape.Rank < 2 {
		return arg
	}
	if arg.Shape.Rank == 1 {
		arg = g.AsRow(arg)
	}
	if arg.Shape.Rank == 2 && !isColumn(arg) && meetsColumn(n) {
		return g.Broadcast(arg, n.Shape)
	}
	return arg
}

func isColumn(n *g.Node) bool { return n.Shape.IsColumn() }

// meetsColumn reports whether a column is among the arguments of n, unless n is a sum that starts in full.
func meetsColumn(n *g.Node) bool {
	return slices.ContainsFunc(n.Args, isColumn) && (n.Op != op.Add || n.Args[0].Shape != n.Shape)
}

// takesVectors reports whether the matrix n may have vectors added to it as they are.
func takesVectors(n *g.Node) bool {
	if n.Shape.Rank < 2 {
		return true
	}
	isVector := func(m *g.Node) bool { return m.Shape.Rank == 1 }
	isPerRow := func(m *g.Node) bool { return m.Op.HasAxis() && m.Axis == g.Across }
	return !slices.ContainsFunc(n.Args, isColumn) && !slices.ContainsFunc(g.OrderWithin(isVector, n.Args...), isPerRow)
}

func (w *writer) sum(n *g.Node) phrase {
	plain := takesVectors(n)
	terms := w.list(len(n.Args), func(i int) string {
		term := n.Args[i]
		if !plain {
			term = lineUp(n, term)
		}
		return w.write(term).at(levelSum)
	})
	return phrase{joinTerms(terms), levelSum}
}

func joinTerms(terms []string) string {
	var text strings.Builder
	for i, term := range terms {
		switch rest, negative := strings.CutPrefix(term, "-"); {
		case i == 0:
			text.WriteString(term)
		case negative:
			text.WriteString(" - " + rest)
		default:
			text.WriteString(" + " + term)
		}
	}
	return text.String()
}

// product writes factors as one fraction.
func (w *writer) product(n *g.Node, factors []*g.Node) phrase {
	var above, below []phrase
	sign := ""
	if c := factors[0]; c.Op == op.Number {
		factors = factors[1:]
		if g.IsNegated(c) {
			sign = "-"
		}
		numerator, denominator := c.Value.Abs().Fraction()
		if numerator == "nan" {
			numerator = constant(c).text
		}
		if numerator != "1" {
			above = append(above, atom(numerator))
		}
		if denominator != "" {
			below = append(below, atom(denominator))
		}
	}
	factors, plainDivisors := SortFactors(factors), dividesByVectors(n)
	for _, f := range factors {
		base, exponent := g.AsPower(f)
		if _, shared := w.named[f.ID]; (!shared || f == n) && g.IsNegated(exponent) && exponent.Op == op.Number {
			if !plainDivisors {
				base = lineUp(n, base)
			}
			below = append(below, w.power(base, g.Neg(exponent)))
			continue
		}
		p := w.write(lineUp(n, f))
		if f.Op == op.MatMul && !hasOtherArray(factors, f) && !strings.HasPrefix(p.text, "-") {
			p.level = max(p.level, levelPower) // 2*A@x reads as in a book
		}
		above = append(above, p)
	}
	text := sign + w.joinFactors(above).text
	if len(below) > 0 {
		text += "/" + w.joinFactors(below).at(levelPower)
	}
	return phrase{text, levelProduct}
}

// dividesByVectors reports whether the product n is a full matrix over vectors that need no lining up.
func dividesByVectors(n *g.Node) bool {
	isFull := func(f *g.Node) bool { return f.Shape == n.Shape && !g.IsDivisor(f) }
	isMatrixBelow := func(f *g.Node) bool { return f.Shape.Rank == 2 && g.IsDivisor(f) }
	return n.Shape.Rank == 2 && slices.ContainsFunc(n.Args, isFull) && !slices.ContainsFunc(n.Args, isMatrixBelow) &&
		takesVectors(n)
}

func hasOtherArray(factors []*g.Node, f *g.Node) bool {
	return slices.ContainsFunc(factors, func(other *g.Node) bool { return other != f && !other.Shape.IsScalar() })
}

func (w *writer) joinFactors(factors []phrase) phrase {
	switch len(factors) {
	case 0:
		return atom("1")
	case 1:
		return phrase{factors[0].at(levelPower), levelPower}
	}
	texts := w.list(len(factors), func(i int) string { return factors[i].at(levelPower) })
	return phrase{strings.Join(texts, "*"), levelProduct}
}

// SortFactors returns factors in the order in which they are written: constants, unknowns, the rest, and arrays last.
func SortFactors(factors []*g.Node) []*g.Node {
	byRank := func(a, b *g.Node) int {
		baseA, _ := g.AsPower(a)
		baseB, _ := g.AsPower(b)
		if factorRank(a) == factorRank(b) && baseA.Op == op.Var && baseB.Op == op.Var && a.Shape.IsScalar() {
			return strings.Compare(baseA.Name, baseB.Name)
		}
		return factorRank(a) - factorRank(b)
	}
	return slices.SortedStableFunc(slices.Values(factors), byRank)
}

func factorRank(f *g.Node) int {
	base, exponent := g.AsPower(f)
	isSimple := func(n *g.Node) bool {
		return n.Op.IsLeaf() || n.Op == op.Index && n.Args[0].Op.IsLeaf()
	}
	rank := 3
	switch {
	case f.IsClosed() && !f.HasArray():
		rank = 0
	case isSimple(base) && exponent.Op == op.Number:
		rank = 1
	case isSimple(base):
		rank = 2
	}
	if !f.Shape.IsScalar() {
		rank += 4
	}
	return rank
}

func (w *writer) power(base, exponent *g.Node) phrase {
	if exponent.Is(1) {
		return w.write(base)
	}
	root, isDeviation := w.deviation(base)
	isRoot := exponent.Op == op.Number && !exponent.Value.IsWhole()
	switch v := w.squaredArray(base); {
	case isDeviation && isRoot:
		exponent = g.Mul(g.Two, exponent)
	case v != nil && isRoot:
		root, exponent = w.call("norm", []*g.Node{v}), g.Mul(g.Two, exponent)
	case exponent.Same(g.Half):
		root, exponent = w.call("sqrt", []*g.Node{base}), g.One
	default:
		root = w.write(base)
	}
	if exponent.Is(1) {
		return root
	}
	return phrase{root.at(levelAtom) + "^" + w.write(exponent).at(levelAtom), levelPower}
}

// squaredArray returns v if n is written sum(v^2), and nil otherwise.
func (w *writer) squaredArray(n *g.Node) *g.Node {
	if _, shared := w.named[n.ID]; shared || n.Op != op.Sum || n.Axis != g.All {
		return nil
	}
	if v, exponent := g.AsPower(n.Args[0]); exponent.Is(2) {
		return v
	}
	return nil
}

func (w *writer) comparison(symbol string, a, b *g.Node) phrase {
	if a.IsClosed() && !b.IsClosed() || a.Op == op.Number {
		symbol, a, b = strings.Replace(symbol, "<", ">", 1), b, a
	}
	return phrase{w.write(a).at(levelSum) + " " + symbol + " " + w.write(b).at(levelSum), levelCompare}
}

func (w *writer) connective(n *g.Node, at level) phrase {
	a, b := w.write(lineUp(n, n.Args[0])), w.write(lineUp(n, n.Args[1]))
	return phrase{a.at(at) + " " + n.Op.String() + " " + b.at(at), at}
}
