package graph

import (
	"errors"
	"fmt"
	"slices"

	"gdsh/internal/ir/op"
)

// IsCondition reports whether the form of n shows each entry to be true or false.
func (n *Node) IsCondition() bool {
	if n.Op == op.Smallest || n.Op == op.Largest || n.Op == op.Broadcast ||
		n.IsListOfScalars() && len(n.Args) == n.Shape.Len() {
		return !slices.ContainsFunc(n.Args, func(arg *Node) bool { return !arg.IsCondition() && !arg.Is(1) })
	}
	return n.Op.IsCondition()
}

// Requiring returns guards that together hold just where all entries of a condition do.
func Requiring(condition *Node) []Guard {
	c, holds := condition, true
	if c.Op == op.Not {
		c, holds = c.Args[0], false
	}
	var guards []Guard
	switch isAll := c.Op == op.And || c.Op == op.Smallest || c.IsListOfScalars(); {
	case condition.Is(1):
		return nil
	case holds && isAll && c.IsCondition():
		for _, part := range c.Args {
			guards = append(guards, Requiring(part)...)
		}
		return guards
	case !holds && c.Op == op.Or:
		return append(Requiring(Not(c.Args[0])), Requiring(Not(c.Args[1]))...)
	case holds && (c.Op == op.Less || c.Op == op.LessEq):
		return ordered(c.Args[0], c.Args[1], c.Op == op.Less)
	case c.Op == op.Less || c.Op == op.LessEq:
		return ordered(c.Args[1], c.Args[0], c.Op == op.LessEq)
	case c.Op == op.Equal:
		gap := Add(c.Args[0], Opposite(c.Args[1]))
		return []Guard{{Need: NeedNonNegative, Arg: gap}, {Need: NeedNonNegative, Arg: Opposite(gap)}}
	case c.Op == op.NotEqual && c.Args[0].IsCondition() && c.Args[1].IsZero():
		return Requiring(c.Args[0])
	case c.Op == op.NotEqual:
		return []Guard{{Need: NeedNonZero, Arg: Add(c.Args[0], Opposite(c.Args[1]))}}
	}
	return []Guard{{Need: NeedNonZero, Arg: condition}}
}

// ordered returns the guards that below is at most above, or less if strict. A bound on abs or max is one on each side.
func ordered(below, above *Node, strict bool) []Guard {
	var guards []Guard
	switch {
	case below.Op == op.Abs && below.Args[0].Depth() < above.Depth()+8: // deep nests would double at each level
		return append(ordered(below.Args[0], above, strict), ordered(Opposite(below.Args[0]), above, strict)...)
	case below.Op == op.Max && below.Depth() < 8:
		for _, arg := range below.Args {
			guards = append(guards, ordered(arg, above, strict)...)
		}
		return guards
	case strict:
		return []Guard{{Need: NeedPositive, Arg: Add(above, Opposite(below))}}
	}
	return []Guard{{Need: NeedNonNegative, Arg: Add(above, Opposite(below))}}
}

// Assuming returns f confined to where the conditions hold, which become guards.
// An unknown of a condition is the one of that name in f, if there is one.
func (f *Function) Assuming(conditions ...*Function) (*Function, error) {
	if f == nil || f.body == nil || len(conditions) == 0 {
		return f, nil
	}
	own := Binding{Values: map[string]*Node{}}
	for _, v := range Vars(slices.Concat(f.params, f.Roots())...) {
		own.Values[v.Name] = v
	}
	confined := *f
	for _, c := range conditions {
		if c == nil || c.body == nil || !c.body.IsCondition() && !c.body.Is(0) && !c.body.Is(1) {
			return nil, errors.New("an assumption must be a comparison, such as a >= 0")
		}
		for _, v := range Vars(c.Roots()...) {
			if mine := own.Values[v.Name]; mine != nil && mine.Shape != v.Shape {
				return nil, fmt.Errorf("%s is %s in the function, but %s in an assumption",
					v.Name, mine.Shape.Kind(), v.Shape.Kind())
			}
		}
		c = c.Map(nil, func(roots []*Node) []*Node { return Substitute(own, roots...) })
		if c.body.Is(0) {
			return nil, errors.New("an assumption is false")
		}
		confined.guards = slices.Concat(confined.guards, c.guards, Requiring(c.body))
	}
	return &confined, nil
}

// Equalities returns the formulas that guards keep from being either negative or positive, and the other guards.
func Equalities(guards []Guard) (zeros []*Node, others []Guard) {
	bounded := map[ID]bool{}
	isBound := func(g Guard) bool { return g.Need == NeedNonNegative && g.When == nil && g.Arg.HasVar() }
	for _, g := range guards {
		bounded[g.Arg.ID] = bounded[g.Arg.ID] || isBound(g)
	}
	for _, g := range guards {
		switch {
		case !isBound(g) || !bounded[Opposite(g.Arg).ID]:
			others = append(others, g)
		case !slices.ContainsFunc(zeros, Opposite(g.Arg).Same):
			zeros = append(zeros, g.Arg)
		}
	}
	return zeros, others
}

// Eliminate returns a formula that equals n wherever all of zeros are 0. Each is solved for one of its terms, which
// is replaced: with sum(p) - 1 among them, sum(p)*x becomes x.
func Eliminate(n *Node, zeros []*Node) *Node {
	for len(zeros) > 0 {
		zero, roots := zeros[0], append([]*Node{n}, zeros[1:]...)
		for _, term := range Terms(zero) {
			c, factors := Coefficient(term)
			part := Mul(factors...)
			solved := Div(Opposite(Add(zero, Neg(term))), Num(c))
			isIn := func(m *Node) bool { return slices.ContainsFunc(Order(m), part.Same) }
			if part.HasVar() && part.Shape == zero.Shape && isIn(n) && !isIn(solved) {
				roots = Replace(map[ID]*Node{part.ID: Broadcast(solved, part.Shape)}, roots...)
				break
			}
		}
		n, zeros = roots[0], roots[1:]
	}
	return n
}
