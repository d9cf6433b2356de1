package eval

// A long sum that is typed out is mostly terms that differ only in their numbers, as sin(x[7]*y) and sin(x[8]*y) do.
// Those are a comprehension over their numbers in all but spelling, and are evaluated as one. So are the factors of a
// long product and the items of a long list.

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"gdsh/internal/base/xslices"
	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
	"gdsh/lang"
)

// longSum is the number of terms past which a sum was not typed by hand, and is not read back either.
const longSum = 1000

// termsAlike have one operator before them and, but for their numbers, one text. Their whole exponents are the same.
type termsAlike struct {
	members []int     // positions among all the terms
	numbers []float64 // those of each member in turn; NaN where float64 would not do
}

// operatorBefore returns the sign of operand i of a sum or product, of which the first has none of its own.
func operatorBefore(e *lang.Chain, i int, first lang.Op) lang.Op {
	if i == 0 {
		return first
	}
	return e.Ops[i-1].Op
}

// isLong reports whether e has many operands, and between them no operators but the two given.
func (s *Scope) isLong(e *lang.Chain, plain, inverse lang.Op) bool {
	return len(e.Operands) >= longSum && s.lanes == nil &&
		!slices.ContainsFunc(e.Ops, func(o lang.Operator) bool { return o.Op != plain && o.Op != inverse })
}

// sumsOfAlike returns, for the terms of a long sum that could be evaluated together, their own sum in place of the
// first, and which others are merged into those.
func (s *Scope) sumsOfAlike(e *lang.Chain) (sums map[int]Math, merged []bool) {
	if !s.isLong(e, lang.Add, lang.Sub) {
		return nil, nil
	}
	sums, merged = map[int]Math{}, make([]bool, len(e.Operands))
	for _, terms := range groupAlike(e.Operands, func(i int) lang.Op { return operatorBefore(e, i, lang.Add) }) {
		if all, ok := s.allAlike(e.Operands, terms); ok {
			for _, i := range terms.members[1:] {
				merged[i] = true
			}
			sums[terms.members[0]] = Math{Node: graph.Reduce(op.Sum, all.Node, graph.All), Domain: all.Domain}
		}
	}
	return sums, merged
}

// productOfAlike returns a long product, if some of its factors can be evaluated together. They stay in their order,
// since the product of those of one kind can overflow where the whole does not.
func (s *Scope) productOfAlike(e *lang.Chain) (product Math, ok bool) {
	if !s.isLong(e, lang.Mul, lang.Div) {
		return product, false
	}
	factors, ok := s.vectorOfAlike(e.Span(), e.Operands, func(i int) lang.Op { return operatorBefore(e, i, lang.Mul) })
	if !ok {
		return product, false
	}
	product, err := s.Combine(e.Span(), []Math{factors}, func(nodes []*graph.Node) *graph.Node {
		return graph.Reduce(op.Prod, nodes[0], graph.All)
	})
	return product, err == nil
}

// listOfAlike returns a long list of formulas as a vector, if some of them can be evaluated together.
func (s *Scope) listOfAlike(e *lang.List) (list Math, ok bool) {
	if len(e.Items) < longSum || s.lanes != nil {
		return list, false
	}
	if first, ok := s.alone(e.Items[0]); !ok || first.IsKnown() || first.Bool {
		return list, false
	}
	return s.vectorOfAlike(e.Span(), e.Items, func(int) lang.Op { return lang.Add })
}

// alone evaluates a number as a lane is, with no effects, since it may have to be evaluated again.
func (s *Scope) alone(e lang.Expr) (Math, bool) {
	s.lanes = &lanes{}
	defer func() { s.lanes = nil }()
	v, err := s.Eval(e)
	m, isMath := v.(Math)
	return m, err == nil && isMath && m.Node.Shape.IsScalar()
}

// vectorOfAlike returns items as a vector, with the reciprocals of those that divide.
func (s *Scope) vectorOfAlike(at lang.Span, items []lang.Expr, before func(item int) lang.Op) (vector Math, ok bool) {
	var parts []Math
	var places []graph.Place
	var rest []int
	put := func(part Math, first int, rows graph.Span) {
		if before(first) == lang.Div {
			text := "a division like that by " + items[first].Span().Text()
			nonZero := graph.Guarded(graph.Guard{Need: graph.NeedNonZero, Arg: part.Node, Text: text})
			part = Math{Node: graph.Div(graph.One, part.Node), Domain: graph.Intersect(part.Domain, nonZero)}
		}
		parts, places = append(parts, part), append(places, graph.Place{rows})
	}
	for _, terms := range groupAlike(items, before) {
		if all, ok := s.allAlike(items, terms); ok {
			put(all, terms.members[0], graph.Picking(terms.members))
		} else {
			rest = append(rest, terms.members...)
		}
	}
	if parts == nil {
		return vector, false
	}
	for _, i := range rest {
		item, ok := s.alone(items[i])
		if !ok {
			return vector, false
		}
		put(item, i, graph.At(graph.Fixed(i)))
	}
	vector, err := s.Combine(at, parts, func(nodes []*graph.Node) *graph.Node {
		return graph.Scatter(graph.Vector(graph.Fixed(len(items))), nodes, places)
	})
	return vector, err == nil
}

func groupAlike(terms []lang.Expr, before func(term int) lang.Op) (groups []*termsAlike) {
	byKey, spellings := map[string]*termsAlike{}, spellings{}
	var key []byte
	var literals []string
	for i, term := range terms {
		var spelling *spelling
		spelling, literals = spellings.of(term, literals[:0])
		key = append(append(key[:0], byte(before(i))), spelling.text...)
		for _, k := range spelling.exponents {
			if !strings.Contains(literals[k], ".") {
				key = append(key, literals[k]...)
			}
			key = append(key, 0)
		}
		group := byKey[string(key)]
		if group == nil {
			group = &termsAlike{}
			byKey[string(key)], groups = group, append(groups, group)
		}
		group.members = append(group.members, i)
		for _, literal := range literals {
			x, err := strconv.ParseFloat(literal, 64)
			if err != nil || x >= 1<<53 || x < 0x1p-1022 && strings.Trim(literal, "0.") != "" {
				x = math.NaN()
			}
			group.numbers = xslices.Push(group.numbers, x)
		}
	}
	return groups
}

// A spelling is the text of a term with a mark for each of its numbers.
type spelling struct {
	text      string
	exponents []int // among the numbers
}

// spellings keeps those of the terms that variants are like.
type spellings map[lang.Expr]*spelling

// of returns the spelling of term, and appends its numbers to literals.
func (known spellings) of(term lang.Expr, literals []string) (*spelling, []string) {
	if variant, ok := term.(*lang.Variant); ok {
		like := variant.Like()
		if known[like] == nil {
			known[like], _ = known.of(like, nil)
		}
		return known[like], variant.AppendLiterals(literals)
	}
	var made spelling
	var text strings.Builder
	rest := term.Span()
	for k, number := range numbersIn(term) {
		gap := rest.Source.Text[rest.Start:number.Span().Start]
		if sign := strings.TrimRight(gap, " (-"); strings.HasSuffix(sign, "^") || strings.HasSuffix(sign, "**") {
			made.exponents = append(made.exponents, k)
		}
		text.WriteString(gap)
		text.WriteByte(0)
		literals, rest.Start = append(literals, number.Literal), number.Span().End
	}
	text.WriteString(rest.Text())
	made.text = text.String()
	return &made, literals
}

func numbersIn(term lang.Expr) (numbers []*lang.Number) {
	lang.Inspect(term, func(n lang.Node) bool {
		if number, ok := n.(*lang.Number); ok {
			numbers = append(numbers, number)
		}
		return true
	})
	return numbers
}

// allAlike returns the vector of a group of terms, if they are many and can be evaluated together.
func (s *Scope) allAlike(all []lang.Expr, terms *termsAlike) (items Math, ok bool) {
	if len(terms.members) < longComprehension || slices.ContainsFunc(terms.numbers, math.IsNaN) {
		return items, false
	}
	first := all[terms.members[0]]
	if variant, isVariant := first.(*lang.Variant); isVariant {
		first = variant.Expand()
	}
	l := &lanes{}
	s.lanes = l
	defer func() { s.lanes = nil }()
	l.start(len(terms.members))
	l.literals = map[*lang.Number]*graph.Node{}
	literals, typed, hasFractions := numbersIn(first), map[graph.ID]bool{}, false
	for k, literal := range literals {
		column := make([]float64, len(terms.members))
		for i := range column {
			column[i] = terms.numbers[i*len(literals)+k]
		}
		if slices.Min(column) < slices.Max(column) {
			numbers := graph.Constants(column)
			l.literals[literal], typed[numbers.ID] = l.Stand(numbers), true
			hasFractions = hasFractions || !mayBeWhole(numbers)
		}
	}
	item, items, err := s.evalAndWiden(first)
	isStep := func(n *graph.Node) bool { return n.Op.IsStep() }
	isRounded := func(n *graph.Node) bool { return n.Op == op.Data && !typed[n.ID] && !mayBeWhole(n) }
	if err != nil || !item.Node.Shape.IsScalar() || l.collectsExactly(item.Node) ||
		items.IsKnown() && !slices.ContainsFunc(graph.Order(items.Node), isRounded) || // the rest is exact
		hasFractions && slices.ContainsFunc(graph.Order(item.Node), isStep) {
		return items, false
	}
	guards := slices.Clone(items.Domain.Guards())
	for i := range guards {
		guards[i].Text = "a term like " + guards[i].Text
	}
	items.Domain = graph.DomainFrom(guards)
	return items, true
}
