package eval

import (
	"math"
	"slices"

	"gdsh/internal/ir/array"
	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
	"gdsh/lang"
)

// A Binder gives names to the variables of a loop, an equation or an integral, and evaluates the formulas in them.
type Binder struct {
	scope *Scope
	own   []*graph.Node
	outer []graph.Guard // of the formulas so far, where they do not depend on the variables

	step  *graph.Node // of a loop
	steps int

	// Rows stand for what a loop picks by its step, such as y[step], and go through the Sequences.
	Rows, Sequences []*graph.Node
}

// Example returns the statements that help shows for the built-in.
func (c *Call) Example() string { return c.builtin.Example }

// NewBinder returns a binder for fresh variables, whose labels are their names.
func (s *Scope) NewBinder(own ...*graph.Node) *Binder {
	b := &Binder{scope: s.WithUnknowns(own...), own: own}
	b.scope.binders = append(slices.Clip(s.binders), b)
	return b
}

// Counting says that the variable step counts so many steps from 0, and returns b.
func (b *Binder) Counting(step *graph.Node, steps int) *Binder {
	b.step, b.steps = step, steps
	return b
}

// Eval returns the value of e, in which the names of the variables stand for them.
func (b *Binder) Eval(e lang.Expr) (Value, error) {
	s := b.scope
	v, err := s.evalCallable(e)
	record, isRecord := v.(*Record)
	name, isName := e.(*lang.Name)
	if !isRecord || !isName || s.IsLocal(name.Name) {
		return v, err
	}
	// The formulas of a stored record are stored formulas, whose unknowns go by name.
	bound := &Record{}
	for _, field := range record.Fields {
		v, err := field.Value()
		if m, ok := v.(Math); ok {
			v, err = s.stored(name, formulaFunc(m))
		}
		if err != nil {
			return nil, err
		}
		bound.Add(field.Name, v)
	}
	return bound, nil
}

// Math returns v as a formula. A function takes the variables by their names, or a lone one by position.
func (b *Binder) Math(v Value, at lang.Span) (Math, error) {
	switch v.(type) {
	case *Closure, *Func:
	default:
		return b.scope.Math(v, at)
	}
	f, err := b.scope.Function(v, at)
	if err != nil {
		return Math{}, err
	}
	bound := *f
	bound.outer = b.scope.localsAmong(f.Params())
	if _, isClosure := v.(*Closure); len(f.Params()) == 1 && len(b.own) == 1 && (isClosure || f.Name != "") {
		bound.outer[f.Params()[0].Name] = Math{Node: b.own[0]}
	}
	return b.scope.formulaOf(&bound, at)
}

// Formula is Eval and then Math.
func (b *Binder) Formula(e lang.Expr) (Math, error) {
	v, err := b.Eval(e)
	if err != nil {
		return Math{}, err
	}
	return b.Math(v, e.Span())
}

// Inside returns m as a formula for the body, which is NaN where the variables take it out of its domain.
// The rest of its domain is kept for Guards.
func (b *Binder) Inside(m Math) *graph.Node {
	f := graph.NewFunction(nil, m.Node, m.Domain.Guards())
	depends := graph.Dependents(slices.Concat(b.own, b.Rows), f.Roots()...)
	// Most operations give NaN by themselves. Only those that simplifying has removed need a test.
	type test struct {
		need graph.Need
		arg  graph.ID
	}
	implied := map[test]bool{}
	for _, n := range graph.OrderWithin(func(n *graph.Node) bool { return depends[n.ID] }, m.Node) {
		if n.Op.IsElementwise() {
			for _, g := range graph.DomainOf(n.Op, "", n.Args...).Guards() {
				implied[test{g.Need, g.Arg.ID}] = true
			}
		}
	}
	var lost []graph.Guard
	for _, g := range f.Guards() {
		switch {
		case !depends[g.Arg.ID] && (g.When == nil || !depends[g.When.ID]):
			b.outer = append(b.outer, g)
		case depends[g.Arg.ID] && !implied[test{g.Need, g.Arg.ID}]:
			lost = append(lost, g)
		}
	}
	return graph.Enforce(m.Node, lost)
}

// Outside returns m as an argument of the node, and keeps its domain for Guards.
func (b *Binder) Outside(m Math) *graph.Node {
	b.outer = append(b.outer, m.Domain.Guards()...)
	return m.Node
}

// Guards returns the conditions that the node as a whole needs.
func (b *Binder) Guards() []graph.Guard { return graph.DomainFrom(b.outer).Guards() }

// reaches reports whether n depends on the variables of any of binders.
func reaches(binders []*Binder, n *graph.Node) bool {
	return slices.ContainsFunc(binders, func(b *Binder) bool {
		return graph.Dependents(slices.Concat(b.own, b.Rows), n)[n.ID]
	})
}

// movingIndex returns v if it is an index that depends on bound variables.
func (s *Scope) movingIndex(v Value) (Math, bool) {
	m, isMath := v.(Math)
	return m, isMath && m.Node.Shape.IsScalar() && !m.Bool &&
		(reaches(s.binders, m.Node) || s.lanes != nil && m.Node.HasVar())
}

// pickMoving returns the entry or the row of x at a moving index.
func (s *Scope) pickMoving(x, index Math, e lang.Expr) (Math, error) {
	if s.lanes != nil {
		return s.pickLanes(x, index, e.Span())
	}
	if !x.Node.Shape.Known() {
		return Math{}, lang.Errorf(e.Span(), "this index needs an array of known size, not %s", x.Kind())
	}
	if x.IsKnown() && x.Domain != nil { // missing values go along with their entries
		forced, err := s.force(x, e.Span())
		if err != nil {
			return Math{}, err
		}
		x = Math{Node: forced.Node, Bool: x.Bool}
	}
	x.Domain = graph.DomainFrom(graph.Wholly(x.Domain.Guards()))
	vars := graph.Vars(index.Node)
	for i, b := range s.binders {
		if b.step != nil && len(vars) == 1 && vars[0].Same(b.step) && !reaches(s.binders[i:], x.Node) {
			var err error
			x.Node, err = b.row(x.Node, index.Node, e)
			return x, err
		}
	}
	x.Node, x.Domain = compareWithAll(x.Node, index.Node), graph.Intersect(x.Domain, index.Domain)
	return x, nil
}

// row returns the variable for the rows of x that a formula in the step picks.
func (b *Binder) row(x, index *graph.Node, e lang.Expr) (*graph.Node, error) {
	span, err := b.positions(index, x.Shape.Dims[0], e.Span())
	if err != nil {
		return nil, err
	}
	sequence := graph.RowsOf(x, span)
	if i := slices.IndexFunc(b.Sequences, sequence.Same); i >= 0 {
		return b.Rows[i], nil
	}
	label := "row " + graph.Fixed(len(b.Rows)).String() + " by " + e.Span().Brief()
	row := graph.Fresh(label, x.Shape.Without(graph.Down))
	if x.Shape.Rank == 1 {
		row = graph.Fresh(label, graph.Shape{})
	}
	b.Rows, b.Sequences = append(b.Rows, row), append(b.Sequences, sequence)
	return row, nil
}

// positions returns the values of index at all steps, each of which must be in range.
func (b *Binder) positions(index *graph.Node, size graph.Dim, at lang.Span) (graph.Span, error) {
	if shift := graph.Sub(index, b.step); shift.Op == op.Number {
		if first, whole := shift.Value.Int(); whole && first >= 0 {
			if last := first + b.steps - 1; b.steps > 0 && last >= size.N {
				return graph.Span{}, lang.Errorf(at, "this reaches index %d, which is out of range for size %d",
					last, size.N).WithHint("step counts from 0, so steps= can be at most %d", max(size.N-first, 0))
			}
			return graph.Run(graph.Fixed(first), graph.Fixed(b.steps)), nil
		}
	}
	if err := CheckLen(at, graph.Vector(graph.Fixed(b.steps))); err != nil {
		return graph.Span{}, err
	}
	values := graph.Along(b.steps, []*graph.Node{b.step}, []*graph.Node{Counts(b.steps)}, []*graph.Node{index})
	positions, err := b.scope.Positions(Math{Node: values[0]}, size, at)
	return graph.Listed(positions), err
}

// Counts returns the vector of the first n whole numbers, from 0.
func Counts(n int) *graph.Node {
	counts := make([]float64, n)
	for i := range counts {
		counts[i] = float64(i)
	}
	return graph.Data(array.Vector(counts), "range("+graph.Fixed(n).String()+")")
}

// compareWithAll picks from x by an index that only the run itself can tell. It gives NaN where that is out of range.
func compareWithAll(x, index *graph.Node) *graph.Node {
	size := graph.Int(x.Shape.Dims[0].N)
	counts := Counts(x.Shape.Dims[0].N)
	hit, axis := graph.Or(graph.Equal(counts, index), graph.Equal(graph.Sub(counts, size), index)), graph.All
	found := graph.Reduce(op.Largest, hit, graph.All)
	if x.Shape.Rank == 2 {
		hit, axis = graph.AsColumn(hit), graph.Down
	}
	return graph.Where(found, graph.Reduce(op.Sum, graph.Where(hit, x, graph.Zero), axis), graph.Float(math.NaN()))
}
