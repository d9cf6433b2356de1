package graph

import (
	"slices"

	"gdsh/internal/base/xslices"
	"gdsh/internal/ir/number"
	"gdsh/internal/ir/op"
)

// longSum is the length from which a sum is not merged into the sums that use it.
const longSum = 64

// Coefficient returns the number that n is a multiple of, and the other factors.
func Coefficient(n *Node) (number.Number, []*Node) {
	switch {
	case n.Op == op.Number:
		return n.Value, nil
	case n.Op != op.Mul:
		return One.Value, []*Node{n}
	case n.Args[0].Op == op.Number:
		return n.Args[0].Value, n.Args[1:]
	}
	return One.Value, n.Args
}

// Terms returns the terms of a sum, or n alone.
func Terms(n *Node) []*Node {
	if n.Op == op.Add {
		return n.Args
	}
	return []*Node{n}
}

// IsNegated reports whether n is written with a leading minus.
func IsNegated(n *Node) bool {
	if n.Op == op.Mul {
		n = n.Args[0]
	}
	return n.Op == op.Number && n.Value.Sign() < 0
}

// Add returns the sum of terms, with like terms collected at the place of the first.
func Add(terms ...*Node) *Node {
	if len(terms) == 1 {
		return terms[0]
	}
	if areTwoNumbers(terms) {
		if sum := terms[0].Value.Add(terms[1].Value); !sum.Is(0) {
			return Num(sum)
		}
		return Zero
	}
	sum := likeTerms{groups: make([]termGroup, 0, countTerms(terms))}
	for _, t := range unbroadcast(terms) {
		if isShortSum(t) {
			for _, inner := range t.Args {
				sum.add(inner)
			}
		} else {
			sum.add(t)
		}
	}
	sum.cancelBrackets()
	return Broadcast(sum.node(), JoinShapes(terms...))
}

// areTwoNumbers picks out the commonest sums and products, those of indexes and exponents.
func areTwoNumbers(nodes []*Node) bool {
	return len(nodes) == 2 && nodes[0].Op == op.Number && nodes[1].Op == op.Number
}

func isShortSum(n *Node) bool { return n.Op == op.Add && len(n.Args) < longSum }

// countTerms returns how many terms a sum has before like ones are collected.
func countTerms(terms []*Node) int {
	count := len(terms)
	for _, t := range terms {
		if isShortSum(t) {
			count += len(t.Args) - 1
		}
	}
	return count
}

// Sub returns a-b.
func Sub(a, b *Node) *Node { return Add(a, Neg(b)) }

// Neg returns -a.
func Neg(a *Node) *Node { return Mul(minusOne, a) }

// Opposite returns -a with the sign taken into a sum: b - a rather than -(a - b).
func Opposite(a *Node) *Node {
	terms := xslices.Map(Terms(a), Neg)
	if len(terms) == 2 && IsNegated(terms[0]) && !IsNegated(terms[1]) {
		slices.Reverse(terms)
	}
	return Add(terms...)
}

type likeTerms struct {
	index  keyIndex
	groups []termGroup
}

type termGroup struct {
	first       *Node
	coefficient number.Number
	merged      bool
}

// termKey is the same for like terms, which differ only in their coefficients.
func termKey(factors []*Node) ID {
	if len(factors) == 0 {
		return One.ID
	}
	return unordered(factors)
}

func (s *likeTerms) add(term *Node) {
	c, factors := Coefficient(term)
	i, seen := s.index.slot(termKey(factors))
	if !seen {
		s.groups = append(s.groups, termGroup{first: term, coefficient: c})
		return
	}
	s.groups[i].coefficient = s.groups[i].coefficient.Add(c)
	s.groups[i].merged = true
}

// cancelBrackets opens each -(a + b) in which a term cancels one outside.
// Other brackets stay, since they are the user's and often guard against rounding.
func (s *likeTerms) cancelBrackets() {
	for i := range len(s.groups) {
		group := s.groups[i]
		if !group.coefficient.Is(-1) {
			continue
		}
		_, factors := Coefficient(group.first)
		if len(factors) != 1 || factors[0].Op != op.Add || !slices.ContainsFunc(factors[0].Args, s.holds) {
			continue
		}
		s.groups[i].coefficient = number.Number{}
		for _, t := range factors[0].Args {
			s.add(Neg(t))
		}
	}
}

// holds reports whether the sum has just this term, constants aside.
func (s *likeTerms) holds(term *Node) bool {
	c, factors := Coefficient(term)
	i, seen := s.index.find(termKey(factors))
	return seen && len(factors) > 0 && s.groups[i].coefficient.Cmp(c) == 0
}

func (s *likeTerms) node() *Node {
	terms := make([]*Node, 0, len(s.groups))
	regroup := false
	for _, group := range s.groups {
		term := group.first
		if group.coefficient.Is(0) {
			continue
		}
		if group.merged {
			_, factors := Coefficient(term)
			term = Scale(group.coefficient, factors...)
			regroup = regroup || isShortSum(term)
		}
		terms = append(terms, term)
	}
	switch {
	case len(terms) == 0:
		return Zero
	case len(terms) == 1 || regroup:
		return Add(terms...)
	}
	return build(op.Add, JoinShapes(terms...), terms...)
}
