package vm

// A product of several matrices is bracketed so as to take the fewest multiplications, by dynamic programming
// (Godbole, 1973). The rules of differentiation leave such products as F@S@F.T@diag(v)@F, which as written passes
// through a square matrix with a side for each row of F.

import (
	"slices"

	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
)

// maxFactors bounds a chain, whose brackets take the cube of its length to find.
const maxFactors = 12

// factorsOf returns the matrices whose product is a node. It keeps whole a product that is computed anyway, unless
// that has more entries than its factors.
func (l *lowering) factorsOf(node int32) []*value {
	note := &l.notes[node]
	if l.nodes.Nodes[node].Op == op.Transpose {
		factors := slices.Clone(l.factorsOf(l.nodes.Args(int(node))[0]))
		for i, factor := range factors {
			factors[i] = l.transpose(factor)
		}
		if len(factors) > 1 && (note.uses == 1 || expands(factors)) {
			slices.Reverse(factors)
			return factors
		}
	}
	factors := l.chains[node]
	if len(factors) > 0 && !l.strict && (note.uses == 1 && note.value.varying || expands(factors)) {
		return factors
	}
	return []*value{note.value}
}

func expands(factors []*value) bool {
	entries := 0
	for _, factor := range factors {
		if factor.kind != diagonal {
			entries += factor.size()
		}
	}
	return factors[0].rows*factors[len(factors)-1].cols > entries
}

// chainProduct lowers node i, which is a product of two.
func (l *lowering) chainProduct(i int32) *value {
	factors := slices.Concat(l.factorsOf(l.args[0]), l.factorsOf(l.args[1]))
	if len(factors) > maxFactors {
		factors = l.all(l.args)
	}
	l.chains[i] = factors
	return l.bracketed(newChain(factors), 0, len(factors)-1)
}

// diagonalOfProduct sums the rows of an entrywise product, and so never forms the rest of the matrix.
func (l *lowering) diagonalOfProduct(factors []*value) *value {
	c, last := newChain(factors), len(factors)-1
	_, split := c.cheapest(0, last, 1)
	left, right := l.bracketed(c, 0, split), l.bracketed(c, split+1, last)
	return l.reshape(l.reduce(op.Add, l.mul(left, l.transpose(right)), graph.Across), left.rows, 1)
}

// A chain knows, for each run of its factors, the least cost of their product and the factor after which to split it.
type chain struct {
	factors []*value
	cost    [maxFactors][maxFactors]float64
	split   [maxFactors][maxFactors]int
}

func newChain(factors []*value) *chain {
	c := &chain{factors: factors}
	for last := range factors {
		for first := last - 1; first >= 0; first-- {
			c.cost[first][last], c.split[first][last] = c.cheapest(first, last, factors[last].cols)
		}
	}
	return c
}

// cheapest finds the best split of a run, of whose product so many entries in each row are wanted.
// Among equals it takes the last, as the product is written.
func (c *chain) cheapest(first, last, wanted int) (least float64, split int) {
	for k := last - 1; k >= first; k-- {
		terms := c.factors[k].cols
		if k == first && c.factors[first].kind == diagonal || k+1 == last && c.factors[last].kind == diagonal {
			terms = 1
		}
		cost := c.cost[first][k] + c.cost[k+1][last] + float64(c.factors[first].rows)*float64(wanted)*float64(terms)
		if k == last-1 || cost < least {
			least, split = cost, k
		}
	}
	return least, split
}

func (b *builder) bracketed(c *chain, first, last int) *value {
	if first == last {
		return c.factors[first]
	}
	split := c.split[first][last]
	return b.matMul(b.bracketed(c, first, split), b.bracketed(c, split+1, last))
}
