package algebra

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	g "gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
)

const (
	// maxTerms bounds the terms of an expanded sum.
	maxTerms = 20_000
	// maxProducts bounds the products of two terms in one expansion.
	maxProducts = 50 * maxTerms
)

// ErrTooLarge reports an expansion past its limits.
var ErrTooLarge = fmt.Errorf("the expansion is too large: the limit is %d terms, from %d products",
	maxTerms, maxProducts)

// Expand multiplies out the products, whole powers and matrix products of sums in n, inside functions too.
// Like terms are collected, and the highest powers of the first unknown come first.
func Expand(ctx context.Context, n *g.Node) (*g.Node, error) {
	return ExpandWithin(ctx, n, maxProducts)
}

// ExpandWithin is [Expand] with a limit of its own on the products of two terms.
func ExpandWithin(ctx context.Context, n *g.Node, products int) (*g.Node, error) {
	e := expander{ctx: ctx, maxProducts: products, done: map[g.ID][]*g.Node{}}
	for _, m := range g.Order(n) {
		e.done[m.ID] = e.open(m)
		if e.err != nil {
			return nil, e.err
		}
	}
	expanded := e.whole(n)
	if n.IsExact() && !expanded.IsExact() {
		return nil, ErrTooLarge // a coefficient outgrew the exact numbers
	}
	return expanded, nil
}

type expander struct {
	ctx                   context.Context
	done                  map[g.ID][]*g.Node // the terms of each node
	products, maxProducts int
	err                   error
}

func (e *expander) whole(n *g.Node) *g.Node {
	return g.Broadcast(sumOf(byDegree(e.done[n.ID], n)), n.Shape)
}

func (e *expander) open(n *g.Node) []*g.Node {
	switch n.Op {
	case op.Add:
		var terms []*g.Node
		for _, arg := range n.Args {
			terms = append(terms, e.done[arg.ID]...)
		}
		return e.collect(terms)
	case op.Mul:
		terms := e.done[n.Args[0].ID]
		for _, arg := range n.Args[1:] {
			terms = e.distribute(terms, e.done[arg.ID], multiply)
		}
		return terms
	case op.Pow:
		if k := n.Args[1]; k.Op == op.Number && k.IsPositive() && k.Value.IsWhole() {
			return e.power(e.done[n.Args[0].ID], k)
		}
	case op.MatMul, op.Outer:
		return e.distribute(e.done[n.Args[0].ID], e.done[n.Args[1].ID], func(a, b *g.Node) *g.Node {
			return g.Rebuild(n, []*g.Node{g.Broadcast(a, n.Args[0].Shape), g.Broadcast(b, n.Args[1].Shape)})
		})
	case op.Sum, op.Transpose, op.Diagonal, op.Broadcast:
		return e.distribute(e.done[n.Args[0].ID], []*g.Node{g.One}, func(a, _ *g.Node) *g.Node {
			return g.Rebuild(n, []*g.Node{g.Broadcast(a, n.Args[0].Shape)})
		})
	}
	args := make([]*g.Node, len(n.Args))
	for i, arg := range n.Args {
		args[i] = e.whole(arg)
	}
	return []*g.Node{g.Rebuild(n, args)}
}

func multiply(a, b *g.Node) *g.Node { return g.Mul(a, b) }

func (e *expander) collect(terms []*g.Node) []*g.Node {
	sum := g.Add(terms...)
	if sum.Op == op.Broadcast {
		sum = sum.Args[0]
	}
	terms = g.Terms(sum)
	if len(terms) > maxTerms {
		e.err = ErrTooLarge
	}
	return terms
}

func (e *expander) distribute(as, bs []*g.Node, product func(a, b *g.Node) *g.Node) []*g.Node {
	e.products += len(as) * len(bs)
	if e.products > e.maxProducts {
		e.err = ErrTooLarge
	}
	var terms []*g.Node
	for _, a := range as {
		e.err = cmp.Or(e.err, e.ctx.Err())
		if e.err != nil {
			return as
		}
		for _, b := range bs {
			terms = append(terms, product(a, b))
		}
		if len(terms) > 2*maxTerms {
			terms = slices.Clone(e.collect(terms))
		}
	}
	return e.collect(terms)
}

func (e *expander) power(terms []*g.Node, k *g.Node) []*g.Node {
	if len(terms) == 1 {
		factors := slices.Clone(g.Factors(terms[0]))
		for i, f := range factors {
			factors[i] = g.Pow(f, k)
		}
		return []*g.Node{g.Mul(factors...)}
	}
	count := k.Value.Float64()
	if size := termsInPower(terms, count); size > maxTerms || size*count > float64(e.maxProducts) {
		e.err = ErrTooLarge
	}
	result := terms
	for ; count > 1 && e.err == nil; count-- {
		result = e.distribute(result, terms, multiply)
	}
	return result
}

// termsInPower estimates the terms of a sum to the kth power, by their combinations and by their degrees.
func termsInPower(terms []*g.Node, k float64) float64 {
	combinations := 1.0
	for i := 1.0; i < float64(len(terms)); i++ {
		combinations *= (k + i) / i
	}
	bases, degrees := degreesOf(terms, nil)
	byDegrees := 1.0
	for i := range len(bases) {
		low, high := 0.0, 0.0
		for _, of := range degrees {
			low, high = min(low, of[i]), max(high, of[i])
		}
		byDegrees *= k*math.Ceil(high-low) + 1
	}
	return min(combinations, byDegrees)
}

// degreesOf returns the bases of the factors of terms, after those in first, and the exponents of each term by base.
func degreesOf(terms, first []*g.Node) (map[g.ID]int, []map[int]float64) {
	bases := map[g.ID]int{}
	for _, base := range first {
		bases[base.ID] = len(bases)
	}
	degrees := make([]map[int]float64, len(terms))
	for i, t := range terms {
		degrees[i] = map[int]float64{}
		_, factors := g.Coefficient(t)
		for _, f := range factors {
			base, k := g.AsPower(f)
			if k.Op != op.Number {
				base, k = f, g.One
			}
			if _, seen := bases[base.ID]; !seen {
				bases[base.ID] = len(bases)
			}
			degrees[i][bases[base.ID]] = k.Value.Float64()
		}
	}
	return bases, degrees
}

// byDegree orders the terms of a polynomial by falling powers of the unknowns as they appear in n.
// Terms of arrays keep their order.
func byDegree(terms []*g.Node, n *g.Node) []*g.Node {
	if len(terms) < 2 || n.HasArray() {
		return terms
	}
	_, degrees := degreesOf(terms, g.Vars(n))
	position := make(map[*g.Node]map[int]float64, len(terms))
	for i, t := range terms {
		position[t] = degrees[i]
	}
	return slices.SortedStableFunc(slices.Values(terms), func(a, b *g.Node) int {
		ofA, ofB := position[a], position[b]
		first := math.MaxInt
		for _, of := range []map[int]float64{ofA, ofB} {
			for base := range of {
				if ofA[base] != ofB[base] {
					first = min(first, base)
				}
			}
		}
		return cmp.Compare(ofB[first], ofA[first])
	})
}
