package algebra

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gdsh/internal/base/budget"
	g "gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
)

const (
	// simplifyBudget is the work of one ring over a whole formula, and nodeBudget that on one part of it.
	simplifyBudget = 600_000
	nodeBudget     = 20_000
	// mostAngles bounds the arguments for which a function such as tanh(u) is sought in a result.
	mostAngles = 3
)

// Simplify returns the shortest form of n that it finds. The form is defined and
// equal to n wherever n is defined in d. The only error is that of ctx.
func (d Domain) Simplify(ctx context.Context, n *g.Node) (*g.Node, error) {
	order := g.Order(n)
	s := simplifier{lengths: map[g.ID]float64{}}
	for _, depth := range []depth{surface, structural, transcendental} {
		r := newRing(ctx, d, depth, n)
		r.budget = budget.New(ctx, simplifyBudget)
		r.keepRounded, r.decimals = true, slices.ContainsFunc(order, isDecimal)
		s.rings = append(s.rings, r)
	}
	simpler := g.Transform([]*g.Node{n}, order, func(m *g.Node, args []*g.Node) *g.Node {
		if ctx.Err() != nil {
			return m
		}
		return s.shortest(g.Rebuild(m, args), m)
	})
	return simpler[0], ctx.Err()
}

func isDecimal(n *g.Node) bool {
	if n.Op != op.Number || n.Value.IsWhole() {
		return false
	}
	_, denominator := n.Value.Fraction()
	return denominator == ""
}

type simplifier struct {
	rings   []*ring
	lengths map[g.ID]float64
}

// shortest returns the shortest of the forms of n, which is original with its arguments simplified.
// Both are tried, since a part in its shortest form can hide a factor that the whole would cancel.
func (s *simplifier) shortest(n, original *g.Node) *g.Node {
	if n.Op.IsLeaf() || n.Op.IsCondition() {
		return n
	}
	forms := []*g.Node{joinProducts(n)}
	for _, r := range s.rings {
		for _, source := range slices.CompactFunc([]*g.Node{n, original}, (*g.Node).Same) {
			for _, write := range []func(*g.Node) []*g.Node{r.rewritings, r.namedForms} {
				var written []*g.Node
				if !r.attempt(nodeBudget, func() { written = write(source) }) {
					break
				}
				forms = append(forms, written...)
			}
		}
	}
	best := n
	for _, form := range forms {
		form = g.Broadcast(form, n.Shape)
		if s.length(form) < s.length(best) {
			best = form
		}
	}
	return best
}

// joinProducts writes a*M@u + b*M@v as M@(a*u + b*v), with a numeric factor that all terms share kept outside.
func joinProducts(n *g.Node) *g.Node {
	if n.Op != op.Add {
		return n
	}
	var first *g.Node
	shared, _ := g.Coefficient(n.Args[0])
	rights := make([]*g.Node, len(n.Args))
	for i, t := range n.Args {
		scale, product := g.SplitScalar(t)
		first = cmp.Or(first, product)
		if product.Op != op.MatMul || product.Shape != n.Shape || !product.Args[0].Same(first.Args[0]) {
			return n
		}
		if c, _ := g.Coefficient(t); !c.IsExact() || c.Abs().Cmp(shared.Abs()) != 0 {
			shared = g.One.Value
		}
		rights[i] = g.Mul(scale, product.Args[1])
	}
	for i, right := range rights {
		rights[i] = g.Div(right, g.Num(shared))
	}
	return g.Scale(shared, g.MatMul(first.Args[0], joinProducts(g.Add(rights...))))
}

// rewritings returns n factored, over one denominator, and multiplied out.
func (r *ring) rewritings(n *g.Node) []*g.Node {
	t := r.normal(n)
	factored := r.factorise(t)
	forms := []*g.Node{r.write(factored), r.write(t)}
	var expanded []*g.Node
	if r.attempt(factorBudget, func() {
		outside, inside := factored.m.split(func(p power) bool { return p.kind == expAtom })
		above, below := term{factored.c, inside}.fraction()
		numerator := g.Mul(r.writeSum(r.expand(above)), r.write(outside.term()))
		expanded = []*g.Node{g.Div(numerator, r.write(below)), g.Div(numerator, r.writeSum(r.expand(below)))}
		if !slices.ContainsFunc(below.m, power.isReducible) { // partial fractions are short, but seldom simpler
			expanded = append(expanded, r.writeSum(r.spread(factored)))
		}
	}) {
		forms = append(forms, expanded...)
	}
	return forms
}

// namedForms returns n with a function that the normal form has opened, such as sin(2*u), taken out as a factor.
func (r *ring) namedForms(n *g.Node) []*g.Node {
	if r.depth != transcendental || n.Op != op.Add && n.Op != op.Mul {
		return nil
	}
	var forms []*g.Node
	t := r.factorise(r.normal(n))
	for _, candidate := range namedFactors(n) {
		if familyOf(candidate.Op) == nil && candidate.Op != op.Pow {
			forms = append(forms, r.multipleOf(t, candidate)...)
			continue
		}
		factor := r.factorise(r.of(candidate))
		if factor.isZero() {
			continue
		}
		rest := r.div(t, factor)
		addsPole := func(p power) bool { return p.k < 0 && t.m.degreeIn(p.atom) >= 0 && r.signsOf(p.atom)&Zero != 0 }
		if len(rest.m) <= len(t.m) && !slices.ContainsFunc(slices.Concat(rest.m, factor.m), addsPole) {
			forms = append(forms, g.Mul(r.write(rest), candidate))
		}
	}
	return forms
}

// multipleOf returns t as a term times n, if it is one.
func (r *ring) multipleOf(t term, n *g.Node) []*g.Node {
	a, b := r.expand(t), r.expand(r.of(n))
	if len(a) == 0 || len(b) == 0 {
		return nil
	}
	multiple := a[0].over(b[0])
	if slices.ContainsFunc(multiple.m, power.isBelow) || !r.vanishes(r.sub(t, r.mul(multiple, r.of(n)))) {
		return nil
	}
	return []*g.Node{g.Mul(r.write(multiple), n)}
}

// namedFactors lists the functions worth seeking in n, from the arguments of those that it has outermost.
func namedFactors(n *g.Node) []*g.Node {
	var factors, seen []*g.Node
	isArithmetic := func(m *g.Node) bool { return m.Op == op.Add || m.Op == op.Mul || m.Op == op.Pow }
	for _, parent := range g.OrderWithin(isArithmetic, n) {
		for _, m := range parent.Args {
			if (m.Op == op.Max || m.Op == op.Min || m.Op == op.Abs) && len(factors) < mostAngles {
				factors = append(factors, m)
			}
			family := familyOf(m.Op)
			if family == nil || len(seen) == mostAngles || slices.ContainsFunc(seen, m.Args[0].Same) {
				continue
			}
			u := m.Args[0]
			seen = append(seen, u)
			for _, o := range family {
				f := g.Apply(o, u)
				factors = append(factors, f, g.Square(f), g.Apply(o, g.Mul(g.Two, u)))
			}
		}
	}
	return factors
}

func familyOf(o op.Op) []op.Op {
	switch o {
	case op.Sin, op.Cos, op.Tan:
		return []op.Op{op.Sin, op.Cos, op.Tan}
	case op.Exp, op.Sinh, op.Cosh, op.Tanh, op.Sigmoid:
		return []op.Op{op.Sinh, op.Cosh, op.Tanh, op.Sigmoid}
	}
	return nil
}

// length estimates the symbols in the text of n. It is a float because shared parts can make it huge.
func (s *simplifier) length(n *g.Node) float64 {
	if length, known := s.lengths[n.ID]; known {
		return length
	}
	length := 2.0
	switch n.Op {
	case op.Number:
		length = numberLength(n)
	case op.Add, op.Mul:
		length = float64(len(n.Args) - 1)
	case op.Pow, op.MatMul, op.Transpose:
		length = 1
	case op.Var, op.Data, op.Pi, op.Size:
		length = 1
	}
	for _, arg := range n.Args {
		length += s.length(arg)
		switch {
		case arg.Is(-1) && (n.Op == op.Mul || n.Op == op.Pow):
			length -= 1.75 // only a minus sign, or a stroke
		case arg.Op == op.Add && (n.Op == op.Mul || n.Op == op.Pow || n.Op == op.MatMul):
			length += 0.5 // brackets
		}
	}
	s.lengths[n.ID] = length
	return length
}

func numberLength(n *g.Node) float64 {
	if !n.Value.IsExact() {
		return 1
	}
	numerator, denominator := n.Value.Abs().Fraction()
	return 1 + math.Floor(float64(len(numerator)+2*len(denominator))/2)/4
}
