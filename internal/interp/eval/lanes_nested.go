package eval

// A sum within the element of a comprehension is spelt out, term by term, for all items at once. That fails if its
// range or its condition depends on the item, and gains nothing if both are short. The terms of all items can then
// be the lanes of one comprehension instead, to be added up by item as a segmented sum.

import (
	"slices"

	"gdsh/internal/ir/graph"
	"gdsh/lang"
)

// fewestOuter is the number of items whose sums are worth a try, which costs as much as spelling out that many.
const fewestOuter = 32

// nest is what a comprehension knows of the sums within it that are evaluated for all its items at once.
type nest struct {
	terms  int
	guards map[graph.ID]bool // by their Arg, which has an entry for each term
}

// evalNested is evalLanes with the sums within e as segmented ones. Only if the items are to be reduced may those
// have guards, which do not tell the items apart.
func (s *Scope) evalNested(names []loopName, e lang.Expr, reduced bool) (item, items Math, err error) {
	count, hasSum := itemCount(names), false
	inspectNames(e, func(n lang.Node) bool {
		_, isLoop := n.(*lang.Comprehension)
		hasSum = hasSum || isLoop
		return !hasSum
	})
	if count < longComprehension && !hasSum || count < fewestOuter {
		return item, items, errFew
	}
	inner := &nest{guards: map[graph.ID]bool{}}
	s.lanes.nest = inner
	item, items, err = s.evalLanes(names, e)
	if inner.terms < longSum || len(inner.guards) > 0 && !reduced {
		return item, items, errItemByItem
	}
	return item, items, err
}

// SegmentedSum returns an unknown for the sum of e, if that lies within a comprehension that asks for it.
func (s *Scope) SegmentedSum(e *lang.Comprehension) (sum Math, ok bool) {
	outer := s.lanes
	if outer == nil || outer.nest == nil {
		return sum, false
	}
	names := []loopName{{"", Counts(outer.Count.N)}}
	inspectNames(e, func(n lang.Node) bool {
		if name, isName := n.(*lang.Name); isName {
			items := outer.itemsOf(s.Lookup(name.Name))
			if items != nil && !slices.ContainsFunc(names, func(n loopName) bool { return n.name == name.Name }) {
				names = append(names, loopName{name.Name, items})
			}
		}
		return true
	})
	if len(names) == 1 {
		return sum, false
	}
	s.lanes = &lanes{nest: outer.nest}
	defer func() { s.lanes = outer }()
	names, err := s.loops(names, e.Clauses)
	if err != nil || outer.Count.N < longComprehension && itemCount(names) >= outer.Count.N*longComprehension {
		return sum, false
	}
	term, terms, err := s.evalLanes(names, e.Element)
	if err != nil || !term.Node.Shape.IsScalar() || s.lanes.collectsExactly(term.Node) ||
		!outer.isCommon(graph.NewFunction(nil, terms.Node, terms.Domain.Guards()).Roots()...) {
		return sum, false
	}
	owners := make([]int, itemCount(names))
	for i, owner := range names[0].items.Array.Data {
		owners[i] = int(owner)
	}
	outer.nest.terms += len(owners)
	for _, g := range terms.Domain.Guards() {
		outer.nest.guards[g.Arg.ID] = true
	}
	sums := graph.Scatter(graph.Vector(outer.Count), []*graph.Node{terms.Node}, []graph.Place{{graph.Listed(owners)}})
	return Math{Node: outer.Stand(sums), Domain: terms.Domain}, true
}

// itemsOf returns what v stands for, if it is no more than an unknown of l.
func (l *lanes) itemsOf(v Value) *graph.Node {
	m, isMath := v.(Math)
	if !isMath || !m.Node.Op.IsLeaf() || m.Domain != nil || m.Bool {
		return nil
	}
	items, _ := l.Widen(m.Node)
	return items
}
