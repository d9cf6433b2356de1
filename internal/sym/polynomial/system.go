package polynomial

import (
	"context"
	"math/big"
	"slices"

	"gdsh/internal/base/budget"
	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/number"
	"gdsh/internal/ir/op"
)

const (
	// MaxWork is the work of one system, in products of small numbers: a few tenths of a second.
	MaxWork = 3_000_000
	// maxSolutions bounds the complex solutions, counted with their multiplicities.
	maxSolutions = 256
	// maxSheets bounds the factor by which radicals multiply them.
	maxSheets = 32
)

// Outcome is what came of a system.
type Outcome struct {
	// IsSolved is set if Points holds all real solutions. Some may lie where a divisor is 0.
	IsSolved bool
	Points   []*Point
	// Fewer, if not nil, are fewer equations with the same solutions, of which the complex ones are infinitely many.
	Fewer []*graph.Node
	// Work is what it took, in the operations of a budget.
	Work int
}

// Solve solves equations, each of which is to be 0, in scalar variables. Nothing comes of those that are not made of
// rational numbers, arithmetic and radicals, or that take too much work.
func Solve(ctx context.Context, vars, equations []*graph.Node) (outcome Outcome) {
	if len(vars) > maxVars {
		return Outcome{}
	}
	r := &ring{vars: len(vars), known: map[graph.ID]fraction{}, sheets: 1}
	r.Budget = budget.New(ctx, MaxWork)
	defer func() { outcome.Work = MaxWork - r.Left() }()
	for i, v := range vars {
		r.known[v.ID] = whole(poly{{one, unit(i)}})
	}
	var generators []poly
	for _, equation := range equations {
		f, ok := r.fractionOf(equation)
		if !ok {
			return Outcome{}
		}
		generators = append(generators, f.above)
	}
	r.isClosed = true
	basis := r.groebner(append(generators, r.relations...))
	var fewer []*graph.Node
	if !isFinite(basis, r.vars) && len(basis) < len(equations) && r.vars == len(vars) && !r.failed() {
		fewer = formulas(basis, vars)
	}
	if !isFinite(basis, r.vars) && len(r.divisors) > 0 && r.vars < maxVars {
		basis = r.groebner(append(basis, r.excludePoles()))
	}
	if r.failed() || !isFinite(basis, r.vars) {
		return Outcome{Fewer: fewer}
	}
	points := r.realPoints(basis)
	if r.failed() {
		return Outcome{}
	}
	return Outcome{IsSolved: true, Points: points}
}

// ring turns formulas into polynomials.
type ring struct {
	arithmetic
	vars      int
	known     map[graph.ID]fraction
	relations []poly // that define the radicals
	evenRoots []int  // the variables that may not be negative
	divisors  []poly
	sheets    int  // the choices among the complex values of all radicals
	isClosed  bool // no variable may be added
}

type fraction struct{ above, below poly }

func whole(p poly) fraction { return fraction{p, constant(one)} }

func (r *ring) fractionOf(n *graph.Node) (fraction, bool) {
	f, ok := r.known[n.ID]
	if ok {
		return f, true
	}
	switch {
	case n.Op == op.Number && n.Value.IsExact():
		f, ok = whole(constant(n.Value.Rat())), true
	case n.Op == op.Add || n.Op == op.Mul:
		f, ok = r.combine(n)
	case n.Op == op.Cbrt:
		f, ok = r.radical(n, n.Args[0], 3, false)
	case n.Op == op.Pow && n.Args[1].Op == op.Number && n.Args[1].IsExact():
		f, ok = r.power(n.Args[0], n.Args[1].Value.Rat())
	}
	if !ok || r.failed() {
		return f, false
	}
	r.known[n.ID] = f
	return f, true
}

func (r *ring) combine(n *graph.Node) (fraction, bool) {
	result, ok := r.fractionOf(n.Args[0])
	for _, arg := range n.Args[1:] {
		f, isFraction := r.fractionOf(arg)
		switch {
		case !ok || !isFraction:
			return f, false
		case n.Op == op.Mul:
			result = fraction{r.mul(f.above, result.above), r.mul(f.below, result.below)}
		case len(r.sub(f.below, result.below)) == 0:
			result.above = r.add(result.above, f.above)
		default:
			above := r.add(r.mul(f.below, result.above), r.mul(f.above, result.below))
			result = fraction{above, r.mul(f.below, result.below)}
		}
	}
	return result, ok
}

func (r *ring) power(base *graph.Node, k *big.Rat) (f fraction, ok bool) {
	if max(k.Num().BitLen(), k.Denom().BitLen()) > 10 {
		return f, false
	}
	p, q := int(k.Num().Int64()), k.Denom().Int64()
	if q == 1 {
		f, ok = r.fractionOf(base)
	} else {
		f, ok = r.radical(graph.Pow(base, graph.Num(number.Ratio(1, q))), base, int(q), true)
	}
	if p < 0 {
		f, p, r.divisors = fraction{f.below, f.above}, -p, append(r.divisors, f.above)
	}
	return fraction{r.pow(f.above, p), r.pow(f.below, p)}, ok && len(f.below) > 0
}

// radical returns the variable that stands for n, the kth root of base.
func (r *ring) radical(n, base *graph.Node, k int, isNonNegative bool) (fraction, bool) {
	if f, ok := r.known[n.ID]; ok {
		return f, true
	}
	f, ok := r.fractionOf(base)
	if !ok || r.isClosed || r.vars == maxVars || r.sheets*k > maxSheets {
		return f, false
	}
	r.sheets *= k
	root := poly{{one, unit(r.vars)}}
	if isNonNegative {
		r.evenRoots = append(r.evenRoots, r.vars)
	}
	r.vars++
	r.relations = append(r.relations, r.sub(r.mul(r.pow(root, k), f.below), f.above))
	r.known[n.ID] = whole(root)
	return whole(root), true
}

// excludePoles returns z*divisors - 1 in a new variable z, which no point meets where a divisor is 0 (Rabinowitsch).
func (r *ring) excludePoles() poly {
	product := poly{{one, unit(r.vars)}}
	r.vars++
	for i, d := range r.divisors {
		if !slices.ContainsFunc(r.divisors[:i], func(e poly) bool { return len(r.sub(d, e)) == 0 }) {
			product = r.mul(d, product)
		}
	}
	return r.sub(product, constant(one))
}

// isFinite reports whether a power of each variable leads a member of a Gröbner basis.
func isFinite(basis []poly, vars int) bool {
	for i := range vars {
		if !slices.ContainsFunc(basis, func(p poly) bool { return int(p[0].m[i]) == p[0].m.degree() }) {
			return false
		}
	}
	return true
}

func formulas(polys []poly, vars []*graph.Node) []*graph.Node {
	nodes := make([]*graph.Node, len(polys))
	for i, p := range polys {
		var terms []*graph.Node
		for _, t := range p {
			factors := []*graph.Node{graph.Num(number.Rat(t.c))}
			for j, v := range vars {
				factors = append(factors, graph.Pow(v, graph.Int(int(t.m[j]))))
			}
			terms = append(terms, graph.Mul(factors...))
		}
		nodes[i] = graph.Add(terms...)
		if !nodes[i].IsExact() {
			return nil
		}
	}
	return nodes
}
