package eval

// A long comprehension is evaluated once rather than item by item. Its names stand for unknowns, as does whatever is
// picked by an index made of them, and the formula in those unknowns is then widened to arrays. Whatever gets in the
// way, an error included, leaves the comprehension to be evaluated item by item, which gives the error its place.

import (
	"errors"
	"slices"
	"strings"

	"gdsh/internal/base/xslices"
	"gdsh/internal/ir/array"
	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
	"gdsh/lang"
)

// longComprehension is the number of items from which a comprehension no longer stays exact and spelt out.
const longComprehension = 128

var (
	errItemByItem = errors.New("this has no form for all items at once")
	errFew        = errors.New("these items are too few to be taken at once")
)

// lanes are the items of a comprehension under evaluation.
type lanes struct {
	graph.Lanes
	rows     map[graph.ID]pickedRows
	literals map[*lang.Number]*graph.Node // the unknowns for the numbers that differ between the terms of a sum
	nest     *nest                        // nil while the sums within are spelt out
}

func (l *lanes) start(count int) {
	*l = lanes{Lanes: graph.Lanes{Count: graph.Fixed(count)}, rows: map[graph.ID]pickedRows{}, nest: l.nest}
}

// pickedRows is what an unknown stands for that is a row of a matrix, so that an entry of it needs no whole row.
type pickedRows struct {
	matrix    *graph.Node
	positions []int
}

// A loopName is a name of a comprehension, with an entry or a row for each item.
type loopName struct {
	name  string
	items *graph.Node
}

// AtOnce returns the items of e as the entries or rows of one array, if they are many and it can.
// If they are to be reduced, the domain need not tell them apart.
func (s *Scope) AtOnce(e *lang.Comprehension, reduced bool) (items Math, ok bool) {
	if s.lanes != nil || s.spelt[e] != nil {
		return items, false
	}
	s.lanes = &lanes{}
	items, err := s.allItems(e, reduced)
	s.lanes = nil
	if err != nil {
		if s.spelt == nil {
			s.spelt = map[*lang.Comprehension]error{}
		}
		s.spelt[e] = err
	}
	return items, err == nil
}

// The groups of built-ins that only compute, beside [Elementary].
const (
	Reductions   = "Reductions"
	Matrices     = "Matrices"
	Constructors = "Constructors"
)

// isPure reports whether a call of b has no effects, and means the same of an unknown as of its value.
func (b *Builtin) isPure() bool {
	return slices.Contains([]string{Elementary, Reductions, Matrices, Constructors}, b.Group) &&
		!strings.Contains(b.Signature, "seed=")
}

func (s *Scope) allItems(e *lang.Comprehension, reduced bool) (items Math, err error) {
	names, err := s.loops(nil, e.Clauses)
	if err != nil {
		return items, err
	}
	var item Math
	if itemCount(names) >= longComprehension {
		item, items, err = s.evalLanes(names, e.Element)
	}
	if err != nil || item.Node == nil {
		item, items, err = s.evalNested(names, e.Element, reduced)
	}
	if err != nil {
		return items, err
	}
	if s.lanes.collectsExactly(item.Node) || item.Bool && !item.Node.Shape.IsScalar() {
		return items, errItemByItem
	}
	return items, CheckLen(e.Span(), items.Node.Shape)
}

// loops returns names with those of clauses, and with an item for each pass through them.
func (s *Scope) loops(names []loopName, clauses []lang.Clause) (_ []loopName, err error) {
	for _, clause := range clauses {
		switch {
		case clause.Var == nil:
			names, err = s.filter(names, clause.X)
		case names == nil:
			names, err = s.firstLoop(clause)
		default:
			names, err = s.innerLoop(names, clause)
		}
		if err != nil {
			return nil, err
		}
	}
	return names, nil
}

func itemCount(names []loopName) int { return names[0].items.Shape.Dims[0].N }

func (s *Scope) firstLoop(clause lang.Clause) ([]loopName, error) {
	v, err := s.Eval(clause.X)
	m, isMath := v.(Math)
	if err != nil || !isMath || m.Node.Op == op.Scatter { // a literal keeps its exact entries
		return nil, errItemByItem
	}
	m, err = s.force(m, clause.X.Span())
	if err != nil || m.Domain != nil || m.Bool || m.Node.Shape.IsScalar() || !m.Node.Shape.Known() {
		return nil, errItemByItem
	}
	if m.Node.Op == op.Data && m.Node.Name == "" && m.Node.Shape.Rank == 1 { // a range is made anew each time
		m.Node = graph.Constants(m.Node.Array.Data)
	}
	return []loopName{{clause.Var.Name, m.Node}}, nil
}

// innerLoop repeats each item for the numbers that a clause goes through.
func (s *Scope) innerLoop(names []loopName, clause lang.Clause) ([]loopName, error) {
	var repeated []int
	var numbers []float64
	for i := range itemCount(names) {
		inner := s
		for _, outer := range names {
			inner = inner.Bind(outer.name, Math{Node: graph.RowsOf(outer.items, graph.At(graph.Fixed(i)))})
		}
		loop, err := inner.firstLoop(clause)
		if err != nil || loop[0].items.Op != op.Data || loop[0].items.Shape.Rank != 1 {
			return nil, errItemByItem
		}
		entries := loop[0].items.Array.Data
		if len(numbers)+len(entries) > maxSteps {
			return nil, errItemByItem
		}
		numbers, repeated = append(numbers, entries...), append(repeated, slices.Repeat([]int{i}, len(entries))...)
	}
	return append(pickItems(names, repeated), loopName{clause.Var.Name, graph.Constants(numbers)}), nil
}

func (s *Scope) filter(names []loopName, condition lang.Expr) ([]loopName, error) {
	_, m, err := s.evalLanes(names, condition)
	if err != nil || m.Node.Shape.Rank != 1 {
		return nil, errItemByItem
	}
	keeps, err := s.Array(m, condition.Span())
	if err != nil {
		return nil, err
	}
	var kept []int
	for i, keep := range keeps.Data {
		if keep != 0 && !array.IsMissing(keep) {
			kept = append(kept, i)
		}
	}
	return pickItems(names, kept), nil
}

func pickItems(names []loopName, positions []int) []loopName {
	return xslices.Map(names, func(n loopName) loopName {
		if n.items.Op == op.Data && n.items.Shape.Rank == 1 {
			return loopName{n.name, graph.Constants(xslices.Pick(n.items.Array.Data, positions))}
		}
		return loopName{n.name, graph.RowsOf(n.items, graph.Picking(positions))}
	})
}

// evalLanes returns the value of e for one item, in unknowns, and for all.
func (s *Scope) evalLanes(names []loopName, e lang.Expr) (item, items Math, err error) {
	if names == nil || itemCount(names) == 0 {
		return item, items, errItemByItem
	}
	s.lanes.start(itemCount(names))
	inner := s
	for _, n := range names {
		inner = inner.Bind(n.name, Math{Node: s.lanes.Stand(n.items)})
	}
	return inner.evalAndWiden(e)
}

func (s *Scope) evalAndWiden(e lang.Expr) (item, items Math, err error) {
	v, err := s.evalBound(e)
	item, isMath := v.(Math)
	if err != nil || !isMath {
		return item, items, errItemByItem
	}
	wide, err := s.widen(item.Node)
	if err != nil {
		return item, items, err
	}
	domain, err := s.widenGuards(item.Domain.Guards(), e.Span())
	return item, Math{Node: wide, Domain: domain, Bool: item.Bool}, err
}
