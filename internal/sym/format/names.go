package format

// A graph does not remember the names that its parts were given, and its constructors merge those parts with what
// surrounds them: with xh = c/s, the product xh*mean(dy*xh) is c*sum(dy*c)/(n*s^2). So the names are found again by
// matching. Each definition in turn, the shortest first, is divided out of the products that have its factors and
// subtracted from the sums that have its terms, if the formula gets shorter by it.

import (
	"cmp"
	"math"
	"slices"

	"gdsh/internal/base/xslices"
	g "gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
)

// mostMatching bounds the nodes of a formula times the names that are sought in it.
const mostMatching = 100_000

// A Name is what the user calls a formula.
type Name struct {
	Text    string
	Formula *g.Node
}

// Var returns the unknown that stands for the formula where it is folded.
func (n Name) Var() *g.Node { return g.Var(n.Text, n.Formula.Shape) }

// Names are definitions to write formulas by. None may be called as an unknown of those formulas is: see [Names.For].
type Names []Name

// For returns the names that can stand in a formula of these unknowns, the shortest formula first.
func (names Names) For(unknowns []*g.Node) Names {
	known := map[string]*g.Node{}
	for _, v := range unknowns {
		known[v.Name] = v
	}
	isForeign := func(v *g.Node) bool { return known[v.Name] == nil || !known[v.Name].Same(v) }
	length := lengths{}
	return slices.SortedFunc(slices.Values(slices.DeleteFunc(slices.Clone(names), func(n Name) bool {
		return known[n.Text] != nil || n.Formula.Op.IsLeaf() || n.Formula.IsClosed() ||
			slices.ContainsFunc(g.Vars(n.Formula), isForeign)
	})), func(a, b Name) int {
		return cmp.Or(cmp.Compare(length.of(a.Formula), length.of(b.Formula)), cmp.Compare(a.Text, b.Text))
	})
}

// Around returns the names that roots are written by, directly or through other names, and all names of arrays.
// Other names of numbers would match by chance, as y = 2*x does in the derivative of x^2*z.
func (names Names) Around(roots ...*g.Node) Names {
	_, used := names.split(roots)
	return slices.DeleteFunc(slices.Clone(names), func(n Name) bool {
		return n.Formula.Shape.IsScalar() && !slices.ContainsFunc(used, func(u Name) bool { return u.Text == n.Text })
	})
}

// Fold returns n with unknowns in place of its named parts.
func (names Names) Fold(n *g.Node) *g.Node {
	folded, _ := names.Split(n)
	return folded
}

// Split is Fold, and also returns the definitions that the result rests on, each folded by those before it.
func (names Names) Split(n *g.Node) (*g.Node, Names) {
	roots, definitions := names.split([]*g.Node{n})
	return roots[0], definitions
}

func (names Names) split(roots []*g.Node) ([]*g.Node, Names) {
	if len(names) == 0 || len(names)*len(g.Order(roots...)) > mostMatching {
		return roots, nil
	}
	length := lengths{}
	bodies := xslices.Map(names, func(n Name) *g.Node { return n.Formula })
	for i, name := range names {
		for _, p := range patternsOf(bodies[i], name.Var()) {
			least, best := length.of(roots...), func(same []*g.Node) []*g.Node { return same }
			for _, fold := range []func([]*g.Node) []*g.Node{p.foldLocally, p.foldEverywhere} {
				if l := length.of(fold(roots)...); l < least {
					least, best = l, fold
				}
			}
			roots = best(roots)
			copy(bodies[i+1:], best(bodies[i+1:]))
		}
	}
	var used Names
	needed := g.Vars(roots...)
	for i, name := range slices.Backward(names) {
		if slices.ContainsFunc(needed, name.Var().Same) {
			used, needed = append(used, Name{name.Text, bodies[i]}), append(needed, g.Vars(bodies[i])...)
		}
	}
	slices.Reverse(used)
	return roots, used
}

// lengths holds the number of symbols in formulas written out in full, which can be exponential.
type lengths map[g.ID]float64

func (l lengths) of(roots ...*g.Node) (total float64) {
	for _, n := range g.OrderWithin(func(n *g.Node) bool { return l[n.ID] == 0 }, roots...) {
		length := 1.0
		for _, arg := range n.Args {
			length += l[arg.ID]
		}
		l[n.ID] = length
	}
	for _, root := range roots {
		total += l[root.ID]
	}
	return total
}

// A pattern is a formula, and the short one that equals it.
type pattern struct{ long, short *g.Node }

// patternsOf returns the forms that the constructors may have left a named formula in.
func patternsOf(formula, name *g.Node) []pattern {
	if formula.Op.IsLeaf() { // an earlier name has the same formula
		return nil
	}
	patterns := []pattern{{formula, name}}
	switch base, exponent := g.AsPower(formula); {
	case formula.Op == op.Add:
		return append(patterns, pattern{g.Opposite(formula), g.Neg(name)})
	case base.Op == op.Mul && exponent.Same(g.Half):
		return append(patterns, pattern{base, g.Square(name)})
	}
	if _, rest := g.SplitScalar(formula); rest.Shape.Rank == 2 && (rest.Op == op.MatMul || rest.Op == op.Outer) {
		return append(patterns, pattern{g.Transpose(formula), g.Transpose(name)})
	}
	return patterns
}

// foldLocally uses the pattern at each node that gets shorter by it.
func (p pattern) foldLocally(roots []*g.Node) []*g.Node {
	length := lengths{}
	return p.rewrite(roots, func(_, n *g.Node) *g.Node {
		if folded := p.fold(n); folded != n && length.of(folded) < length.of(n) {
			return folded
		}
		return n
	})
}

// foldEverywhere uses the pattern wherever it fits, in the hope that the divisors it brings in cancel further out.
func (p pattern) foldEverywhere(roots []*g.Node) []*g.Node {
	return p.rewrite(roots, func(old, n *g.Node) *g.Node {
		if s, ok := asSum(n); ok && n != old && p.long.Op == op.Mul && slices.ContainsFunc(p.long.Args, g.IsDivisor) {
			n = s.withoutConstants()
		}
		return p.fold(n)
	})
}

// rewrite passes each node, as it was and as it is rebuilt, through rule. A power of a factor is matched as a whole.
func (p pattern) rewrite(roots []*g.Node, rule func(old, rebuilt *g.Node) *g.Node) []*g.Node {
	return p.cancel(g.Transform(roots, g.Order(roots...), func(n *g.Node, args []*g.Node) *g.Node {
		if n.Op == op.Pow && p.long.Op == op.Mul && slices.ContainsFunc(p.long.Args, n.Args[0].Same) {
			return rule(n, n)
		}
		return rule(n, g.Rebuild(n, args))
	}))
}

// cancel undoes the pattern where its divisors are left over, so that with xh = c/s, c is not written xh*s.
func (p pattern) cancel(roots []*g.Node) []*g.Node {
	divisors := slices.DeleteFunc(slices.Clone(g.Factors(p.long)), func(f *g.Node) bool { return !g.IsDivisor(f) })
	below := g.Mul(divisors...)
	if back := (pattern{g.Div(p.short, below), g.Div(p.long, below)}); len(divisors) > 0 && p.short.Op != op.Pow {
		return g.Rewrite(roots, back.fold)
	}
	return roots
}

// fold returns n written by the pattern, or n.
func (p pattern) fold(n *g.Node) *g.Node {
	if n.Same(p.long) {
		return p.short
	}
	if n.Op == op.Add && p.long.Op == op.Add {
		return p.foldTerms(n)
	}
	if p.long.Op == op.Mul || p.long.Op == op.Pow {
		return p.foldFactors(n)
	}
	return n
}

func (p pattern) foldTerms(n *g.Node) *g.Node {
	isOwn := func(term *g.Node) bool { return slices.ContainsFunc(p.long.Args, term.Same) }
	others := slices.DeleteFunc(slices.Clone(n.Args), isOwn)
	if len(others) != len(n.Args)-len(p.long.Args) {
		return n
	}
	return g.Add(slices.Insert(others, slices.IndexFunc(n.Args, isOwn), p.short)...)
}

// foldFactors takes the pattern out of n as often as it goes. To go once, it needs none of its divisors in n.
func (p pattern) foldFactors(n *g.Node) *g.Node {
	_, needed := g.Coefficient(p.long)
	if above := slices.DeleteFunc(slices.Clone(needed), g.IsDivisor); len(above) > 0 {
		needed = above
	}
	times := 0.0
	for _, f := range needed {
		k := math.Trunc(timesIn(n, f))
		if k == 0 || k*times < 0 {
			return n
		}
		if times == 0 || math.Abs(k) < math.Abs(times) {
			times = k
		}
	}
	factors := []*g.Node{g.Pow(p.short, g.Float(times)), n}
	for _, f := range g.Factors(p.long) {
		if times != 1 && f.HasVar() && timesIn(n, f)*times <= 0 {
			return n
		}
		factors = append(factors, g.Pow(f, g.Float(-times)))
	}
	return g.Mul(factors...)
}

// timesIn returns the power to which n has a factor. The base of a root does not count as its square.
func timesIn(n, factor *g.Node) float64 {
	base, unit := g.AsPower(factor)
	for _, f := range g.Factors(n) {
		switch b, k := g.AsPower(f); {
		case f.Same(factor):
			return 1
		case b.Same(base) && k.Op == op.Number && unit.Op == op.Number && f.Op == op.Pow:
			return k.Value.Quo(unit.Value).Float64()
		}
	}
	return 0
}
