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

// reducedAlike returns, for the operands of a long sum or product that could be evaluated together, their own sum or
// product in place of the first, and which others are merged into those.
func (s *Scope) reducedAlike(e *lang.Chain) (reduced map[int]Math, merged []bool) {
	if len(e.Operands) < longSum || s.lanes != nil ||
		slices.ContainsFunc(e.Ops, func(o lang.Operator) bool { return o.Op > lang.Div }) {
		return nil, nil
	}
	reduction, plain := op.Sum, lang.Add
	if e.Ops[0].Op > lang.Sub {
		reduction, plain = op.Prod, lang.Mul
	}
	before := func(i int) lang.Op {
		if i == 0 {
			return plain
		}
		return e.Ops[i-1].Op
	}
	reduced, merged = map[int]Math{}, make([]bool, len(e.Operands))
	for _, terms := range groupAlike(e.Operands, before) {
		if before(terms.members[0]) == lang.Div { // the product of the divisors could underflow
			continue
		}
		if all, ok := s.allAlike(e.Operands, terms); ok {
			for _, i := range terms.members[1:] {
				merged[i] = true
			}
			reduced[terms.members[0]] = Math{Node: graph.Reduce(reduction, all.Node, graph.All), Domain: all.Domain}
		}
	}
	return reduced, merged
}

// listOfAlike returns a long list of formulas as a vector, if some of them can be evaluated together.
func (s *Scope) listOfAlike(e *lang.List) (list Math, ok bool) {
	if len(e.Items) < longSum || s.lanes != nil {
		return list, false
	}
	// An item is evaluated here as a lane is, with no effects, since it may have to be evaluated again.
	alone := func(i int) (Math, bool) {
		s.lanes = &lanes{}
		defer func() { s.lanes = nil }()
		v, err := s.Eval(e.Items[i])
		m, isMath := v.(Math)
		return m, err == nil && isMath && m.Node.Shape.IsScalar()
	}
	if first, ok := alone(0); !ok || first.IsKnown() || first.Bool {
		return list, false
	}
	var parts []Math
	var places []graph.Place
	var rest []int
	for _, terms := range groupAlike(e.Items, func(int) lang.Op { return lang.Add }) {
		if all, ok := s.allAlike(e.Items, terms); ok {
			parts, places = append(parts, all), append(places, graph.Place{graph.Picking(terms.members)})
		} else {
			rest = append(rest, terms.members...)
		}
	}
	if parts == nil {
		return list, false
	}
	for _, i := range rest {
		item, ok := alone(i)
		if !ok {
			return list, false
		}
		parts, places = append(parts, item), append(places, graph.Place{graph.At(graph.Fixed(i))})
	}
	list, err := s.Combine(e.Span(), parts, func(nodes []*graph.Node) *graph.Node {
		return graph.Scatter(graph.Vector(graph.Fixed(len(e.Items))), nodes, places)
	})
	return list, err == nil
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
