package eval

// A long sum that is typed out is mostly terms that differ only in their numbers, as sin(x[7]*y) and sin(x[8]*y) do.
// Those are a comprehension over their numbers in all but spelling, and are evaluated as one.

import (
	"slices"
	"strconv"
	"strings"

	"gdsh/internal/base/xslices"
	"gdsh/internal/ir/graph"
	"gdsh/lang"
)

// longSum is the number of terms past which a sum was not typed by hand, and is not read back either.
const longSum = 1000

// termsAlike are terms with one sign and, but for their numbers, one text.
type termsAlike struct {
	first   lang.Expr
	members []int // positions in the sum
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
		sum, err := s.sumOfAlike(e, terms)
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
	type signed struct {
		like       lang.Expr
		subtracted bool
	}
	byText, byLike := map[string]*termsAlike{}, map[signed]*termsAlike{}
	var text []byte
	var literals []*lang.Number
	for i, term := range e.Operands {
		key := signed{subtracted: i > 0 && e.Ops[i-1].Op == lang.Sub}
		if variant, ok := term.(*lang.Variant); ok {
			key.like = variant.Like()
			if group := byLike[key]; group != nil {
				group.members = append(group.members, i)
				continue
			}
			term = variant.Expand()
		}
		literals = appendLiterals(literals[:0], term)
		text = appendWithout(strconv.AppendBool(text[:0], key.subtracted), term.Span(), literals)
		group := byText[string(text)]
		if group == nil {
			group = &termsAlike{first: term}
			byText[string(text)], groups = group, append(groups, group)
		}
		group.members, byLike[key] = append(group.members, i), group
	}
	return groups
}

func appendLiterals(literals []*lang.Number, term lang.Expr) []*lang.Number {
	lang.Inspect(term, func(n lang.Node) bool {
		if literal, ok := n.(*lang.Number); ok {
			literals = append(literals, literal)
		}
		return true
	})
	return literals
}

// columns returns, for each of count literals, its value in each of the terms. It fails if float64 would not do.
func (t *termsAlike) columns(e *lang.Chain, count int) ([][]float64, error) {
	columns := make([][]float64, count)
	for k := range columns {
		columns[k] = make([]float64, len(t.members))
	}
	var texts []string
	for row, i := range t.members {
		if variant, ok := e.Operands[i].(*lang.Variant); ok {
			texts = variant.AppendLiterals(texts[:0])
		} else {
			texts = xslices.Map(appendLiterals(nil, e.Operands[i]), func(n *lang.Number) string { return n.Literal })
		}
		for k, text := range texts {
			x, err := strconv.ParseFloat(text, 64)
			if err != nil || x >= 1<<53 || x < 0x1p-1022 && strings.Trim(text, "0.") != "" {
				return nil, errItemByItem
			}
			columns[k][row] = x
		}
	}
	return columns, nil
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

func (s *Scope) sumOfAlike(e *lang.Chain, terms *termsAlike) (Math, error) {
	literals := appendLiterals(nil, terms.first)
	columns, err := terms.columns(e, len(literals))
	if err != nil {
		return Math{}, err
	}
	l := s.lanes
	l.start(len(terms.members))
	l.literals = map[*lang.Number]*graph.Node{}
	hasFractions := false
	for k, column := range columns {
		if slices.Min(column) < slices.Max(column) {
			numbers := graph.Constants(column)
			l.literals[literals[k]], hasFractions = l.Stand(numbers), hasFractions || !mayBeWhole(numbers)
		}
	}
	item, items, err := s.evalAndWiden(terms.first)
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
