package eval

// A long sum that is typed out is mostly terms that differ only in their numbers, as sin(x[7]*y) and sin(x[8]*y) do.
// Those are a comprehension over their numbers in all but spelling, and are evaluated as one.

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"gdsh/internal/ir/graph"
	"gdsh/lang"
)

// longSum is the number of terms past which a sum was not typed by hand, and is not read back either.
const longSum = 1000

// termsAlike are terms with one sign and, but for their numbers, one text.
type termsAlike struct {
	members  []int          // positions in the sum
	literals []*lang.Number // of the first
	columns  [][]float64    // for each of those, its value in each member
}

// sumsOfAlike returns, for the terms of e that could be evaluated together, their sum in place of the first and 0 in
// place of the others. It has no node for any other term, and is nil unless e is a long sum.
func (s *Scope) sumsOfAlike(e *lang.Chain) []Math {
	if len(e.Operands) < longSum || s.lanes != nil || e.Ops[0].Op != lang.Add && e.Ops[0].Op != lang.Sub {
		return nil
	}
	sums := make([]Math, len(e.Operands))
	for _, terms := range groupAlike(e) {
		if len(terms.members) < longComprehension {
			continue
		}
		s.lanes = &lanes{}
		sum, err := s.sumOfAlike(e.Operands[terms.members[0]], terms)
		s.lanes = nil
		if err != nil {
			continue
		}
		for _, i := range terms.members {
			sums[i].Node = graph.Zero
		}
		sums[terms.members[0]] = sum
	}
	return sums
}

func groupAlike(e *lang.Chain) (groups []*termsAlike) {
	byText := map[string]*termsAlike{}
	var text []byte
	var literals []*lang.Number
	for i, term := range e.Operands {
		literals = literals[:0]
		lang.Inspect(term, func(n lang.Node) bool {
			if literal, ok := n.(*lang.Number); ok {
				literals = append(literals, literal)
			}
			return true
		})
		text = appendWithout(strconv.AppendBool(text[:0], i > 0 && e.Ops[i-1].Op == lang.Sub), term.Span(), literals)
		group := byText[string(text)]
		if group == nil {
			group = &termsAlike{literals: slices.Clone(literals), columns: make([][]float64, len(literals))}
			byText[string(text)], groups = group, append(groups, group)
		}
		group.members = append(group.members, i)
		for k, literal := range literals {
			x, err := strconv.ParseFloat(literal.Literal, 64)
			if err != nil || x >= 1<<53 || x < 0x1p-1022 && strings.Trim(literal.Literal, "0.") != "" {
				x = math.NaN() // float64 would not do for it
			}
			group.columns[k] = append(group.columns[k], x)
		}
	}
	return groups
}

// appendWithout appends the text of a span with a mark in place of each of its literals, which are in order.
func appendWithout(text []byte, span lang.Span, literals []*lang.Number) []byte {
	at := span.Start
	for _, literal := range literals {
		text = append(append(text, span.Source.Text[at:literal.Span().Start]...), 0)
		at = literal.Span().End
	}
	return append(text, span.Source.Text[at:span.End]...)
}

func (s *Scope) sumOfAlike(first lang.Expr, terms *termsAlike) (Math, error) {
	l := s.lanes
	l.start(len(terms.members))
	l.literals = map[*lang.Number]*graph.Node{}
	hasFractions := false
	for k, column := range terms.columns {
		if slices.ContainsFunc(column, math.IsNaN) {
			return Math{}, errItemByItem
		}
		if slices.Min(column) < slices.Max(column) {
			numbers := graph.Constants(column)
			l.literals[terms.literals[k]], hasFractions = l.Stand(numbers), hasFractions || !mayBeWhole(numbers)
		}
	}
	item, items, err := s.evalAndWiden(first)
	isStep := func(n *graph.Node) bool { return n.Op.IsStep() }
	if err != nil || items.IsKnown() || !item.Node.Shape.IsScalar() || l.collectsExactly(item.Node) ||
		hasFractions && slices.ContainsFunc(graph.Order(item.Node), isStep) {
		return Math{}, errItemByItem
	}
	guards := slices.Clone(items.Domain.Guards())
	for i := range guards {
		guards[i].Text = "a term like " + guards[i].Text
	}
	return Math{Node: graph.Sum(items.Node), Domain: graph.DomainFrom(guards)}, nil
}
