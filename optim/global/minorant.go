package global

import (
	"context"
	"maps"
	"slices"

	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/number"
	"gdsh/internal/ir/op"
)

// With several unbounded variables, a mixed term such as x*y hides the growth of
// x^4 + y^2 from intervals. So f is expanded as a polynomial in those variables,
// and Young's inequality shares each mixed term out among pure powers. What is left
// is a sum of polynomials in one variable each, which Horner's form bounds well.

// Expanding takes formulas of so many nodes, and stops at this degree and this many terms.
const (
	maxExpanded  = 5000
	maxDegree    = 32
	maxMonomials = 500
)

// monomial has a byte for each unbounded variable: its exponent.
type monomial string

// polynomial gives each monomial a coefficient, which may be any formula.
type polynomial map[monomial]*graph.Node

func (p polynomial) monomials() []monomial { return slices.Sorted(maps.Keys(p)) }

func (p polynomial) add(m monomial, coefficient *graph.Node) {
	if p[m] != nil {
		coefficient = graph.Add(p[m], coefficient)
	}
	p[m] = coefficient
}

// times returns nil if the product, or a factor, is too large.
func (p polynomial) times(q polynomial) polynomial {
	if p == nil || q == nil || len(p)*len(q) > maxMonomials {
		return nil
	}
	product := polynomial{}
	for _, a := range p.monomials() {
		for _, b := range q.monomials() {
			exponents := []byte(a)
			for i := range exponents {
				exponents[i] += b[i]
			}
			if slices.Max(exponents) > maxDegree {
				return nil
			}
			product.add(monomial(exponents), graph.Mul(p[a], q[b]))
		}
	}
	return product
}

// minorant returns a formula that is nowhere above the part's, if several variables are unbounded.
func minorant(ctx context.Context, p part) []*graph.Node {
	var vars []*graph.Node
	for i, v := range p.f.Params() {
		if !p.region.outer[i].IsBounded() {
			vars = append(vars, v)
		}
	}
	if len(vars) < 2 || len(vars) > maxCurvedVariables || len(graph.Order(p.f.Body())) > maxExpanded {
		return nil
	}
	expanded := expand(ctx, p.f.Body(), vars)
	s := separated{vars: vars, powers: make([][]*graph.Node, len(vars)), constant: graph.Zero}
	var mixed []monomial
	for _, m := range expanded.monomials() {
		if !s.addPure(m, expanded[m]) {
			mixed = append(mixed, m)
		}
	}
	degrees := make([]int, len(vars))
	for i := range degrees {
		degrees[i] = len(s.powers[i])
	}
	for _, m := range mixed {
		s.addMixed(m, expanded[m], degrees)
	}
	return []*graph.Node{s.horner()}
}

// expand writes body as a polynomial in vars. What is none, or too large a one, counts as a coefficient.
func expand(ctx context.Context, body *graph.Node, vars []*graph.Node) polynomial {
	one := make([]byte, len(vars))
	known := map[graph.ID]polynomial{}
	for i, v := range vars {
		exponents := slices.Clone(one)
		exponents[i] = 1
		known[v.ID] = polynomial{monomial(exponents): graph.One}
	}
	of := func(n *graph.Node) polynomial {
		if known[n.ID] != nil {
			return known[n.ID]
		}
		return polynomial{monomial(one): n}
	}
	for _, n := range graph.OrderWithin((*graph.Node).HasVar, body) {
		if ctx.Err() != nil {
			break
		}
		var factors []*graph.Node
		switch n.Op {
		case op.Add:
			known[n.ID] = polynomial{}
			for _, term := range n.Args {
				for m, coefficient := range of(term) {
					known[n.ID].add(m, coefficient)
				}
			}
		case op.Mul:
			factors = n.Args
		case op.Pow:
			for k := range int64(maxDegree) {
				if n.Args[1].Is(k + 1) {
					factors = slices.Repeat(n.Args[:1], int(k+1))
				}
			}
		}
		if len(factors) > 0 {
			product := of(graph.One)
			for _, factor := range factors {
				product = product.times(of(factor))
			}
			known[n.ID] = product
		}
	}
	return of(body)
}

// separated is a constant plus, for each variable, a polynomial in its absolute value.
type separated struct {
	vars     []*graph.Node
	powers   [][]*graph.Node // powers[i][k-1] multiplies |vars[i]|^k
	constant *graph.Node
}

func (s *separated) add(i, k int, coefficient *graph.Node) {
	for len(s.powers[i]) < k {
		s.powers[i] = append(s.powers[i], graph.Zero)
	}
	s.powers[i][k-1] = graph.Add(s.powers[i][k-1], coefficient)
}

// addPure adds a term, unless it has several variables.
func (s *separated) addPure(m monomial, coefficient *graph.Node) bool {
	isUsed := func(exponent byte) bool { return exponent > 0 }
	switch i := slices.IndexFunc([]byte(m), isUsed); {
	case i < 0:
		s.constant = coefficient
	case slices.ContainsFunc([]byte(m[i+1:]), isUsed):
		return false
	case m[i]%2 == 1:
		s.add(i, int(m[i]), graph.Mul(coefficient, graph.Apply(op.Sign, s.vars[i])))
	default:
		s.add(i, int(m[i]), coefficient)
	}
	return true
}

// addMixed adds a bound under a mixed term. With weights w = exponent/degree that sum to 1 - rest,
//
//	c * prod(|x|^exponent) <= small*sum(w*|x|^degree) + rest*small*(c/small)^(1/rest).
//
// If nothing rests, small must be c. If the degrees of the pure powers are too low, that of the term is used.
func (s *separated) addMixed(m monomial, coefficient *graph.Node, degrees []int) {
	size, total, rest := graph.Apply(op.Max, graph.Neg(coefficient), graph.Zero), 0, number.Int(1)
	for i, exponent := range []byte(m) {
		total += int(exponent)
		if exponent%2 == 1 {
			size = graph.Apply(op.Abs, coefficient)
		}
		rest = rest.Add(number.Ratio(-int64(exponent), int64(max(degrees[i], 1))))
	}
	small := size
	if rest.Sign() < 0 {
		degrees = slices.Repeat([]int{total}, len(m))
	} else if rest.Sign() > 0 {
		small = graph.Num(number.Ratio(1, 64))
		// Written so, the power is defined at 0 and is never folded into a rounded number.
		power := graph.Exp(graph.Div(graph.Log(graph.Add(graph.One, graph.Div(size, small))), graph.Num(rest)))
		s.constant = graph.Sub(s.constant, graph.Scale(rest, small, power))
	}
	for i, exponent := range []byte(m) {
		if exponent > 0 {
			s.add(i, degrees[i], graph.Scale(number.Ratio(-int64(exponent), int64(degrees[i])), small))
		}
	}
}

func (s *separated) horner() *graph.Node {
	terms := []*graph.Node{s.constant}
	for i, v := range s.vars {
		nested := graph.Zero
		for _, coefficient := range slices.Backward(s.powers[i]) {
			nested = graph.Mul(graph.Apply(op.Abs, v), graph.Add(coefficient, nested))
		}
		terms = append(terms, nested)
	}
	return graph.Add(terms...)
}
