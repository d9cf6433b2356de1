package enclose

import (
	"fmt"
	"slices"

	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/number"
	"gdsh/internal/ir/op"
)

// maxEntries bounds the entries of all arrays that a tape writes out, intermediate ones included.
const maxEntries = 200_000

// Compile returns the tape of outputs, which are defined where all guards hold. Points and
// boxes list the entries of vars in order, matrices by rows, and results those of outputs.
// The error is graph.ErrTooLarge if a size is symbolic or there are more than maxEntries.
func Compile(vars, outputs []*graph.Node, guards []graph.Guard) (*Tape, error) {
	c := compiler{of: map[graph.ID]register{}, shared: map[step]register{}, standIns: map[graph.ID]*graph.Node{}}
	inputs, err := graph.Entries(maxEntries, vars...)
	if err != nil {
		return nil, err
	}
	for _, entry := range slices.Concat(inputs...) {
		c.of[entry.ID] = c.allocate(true)
	}
	c.inputs = len(c.varies)
	entries, err := graph.Entries(maxEntries, c.hideRounded(slices.Concat(outputs, conditions(guards)))...)
	if err != nil {
		return nil, err
	}
	for i, list := range entries {
		registers, err := c.compile(list)
		if err != nil {
			return nil, err
		}
		if i < len(outputs) {
			c.outputs = append(c.outputs, registers...)
		} else {
			c.guards = append(c.guards, registers...)
		}
	}
	tape := c.Tape
	tape.dropUnused()
	return &tape, nil
}

func conditions(guards []graph.Guard) []*graph.Node {
	var list []*graph.Node
	for _, g := range guards {
		if g.Need == graph.NeedPositive && g.Arg.Op == op.Det { // its own condition compares with infinity
			g.Need = graph.NeedNonZero
			list = append(list, g.Holds())
			g.Need = graph.NeedNonNegative
		}
		list = append(list, g.Holds())
	}
	return list
}

type compiler struct {
	Tape
	of       map[graph.ID]register
	shared   map[step]register
	standIns map[graph.ID]*graph.Node // the data or rounded number behind an unknown
}

// hideRounded puts unknowns in place of data and rounded numbers, which
// writing out arrays would otherwise combine in float64, with an error nobody counts.
func (c *compiler) hideRounded(roots []*graph.Node) []*graph.Node {
	if !slices.ContainsFunc(roots, (*graph.Node).HasArray) {
		return roots
	}
	inexact := graph.OrderWithin(func(n *graph.Node) bool { return !n.IsExact() }, roots...)
	return graph.Transform(roots, inexact, func(n *graph.Node, args []*graph.Node) *graph.Node {
		if !n.Op.IsLeaf() {
			return graph.Rebuild(n, args)
		}
		standIn := graph.Fresh("rounded", n.Shape)
		c.standIns[standIn.ID] = n
		return standIn
	})
}

func (c *compiler) compile(roots []*graph.Node) ([]register, error) {
	isNew := func(n *graph.Node) bool {
		_, done := c.of[n.ID]
		return !done && n.Shape.IsScalar()
	}
	for _, n := range graph.OrderWithin(isNew, roots...) {
		if n.Op == op.Size {
			return nil, graph.ErrTooLarge
		}
		if n.Op != op.Var && n.Op != op.Index {
			c.of[n.ID] = c.operation(n)
			continue
		}
		value, err := c.hiddenValue(n)
		if err != nil {
			return nil, err
		}
		c.of[n.ID] = c.constant(constant{value: value})
	}
	registers := make([]register, len(roots))
	for i, root := range roots {
		registers[i] = c.of[root.ID]
	}
	return registers, nil
}

// hiddenValue returns the number behind an unknown, or an entry of one, that is no input.
func (c *compiler) hiddenValue(n *graph.Node) (number.Number, error) {
	unknown := n
	if n.Op == op.Index {
		unknown = n.Args[0]
	}
	switch hidden := c.standIns[unknown.ID]; {
	case hidden == nil:
		return number.Number{}, fmt.Errorf("%s has no value", unknown.Name)
	case hidden.Op == op.Number:
		return hidden.Value, nil
	default:
		return number.Float(hidden.Array.Data[n.Places[0].Offsets(unknown.Shape)[0]]), nil
	}
}

func (c *compiler) operation(n *graph.Node) register {
	switch n.Op {
	case op.Number:
		return c.constant(constant{value: n.Value})
	case op.Pi:
		return c.constant(constant{isPi: true})
	case op.Add:
		return c.sum(n.Args)
	case op.Mul:
		return c.product(n.Args)
	}
	if reached, ok := c.reachesExtreme(n); ok {
		return reached
	}
	args := make([]register, len(n.Args))
	for i, arg := range n.Args {
		args[i] = c.of[arg.ID]
		takesTruth := n.Op == op.And || n.Op == op.Or || n.Op == op.Not || n.Op == op.Where && i == 0
		if takesTruth && !arg.Op.IsCondition() {
			args[i] = c.emit(op.NotEqual, args[i], c.number(graph.Zero))
		}
	}
	switch {
	case n.Op == op.Pow && n.Args[1].Is(2):
		return c.emit(square, args[0])
	case n.Op.IsVariadic():
		for len(args) > 2 {
			args = append(args[2:], c.emit(n.Op, args[0], args[1]))
		}
	}
	return c.emit(n.Op, args...)
}

// reachesExtreme compiles a == max(a, b), and a >= max(a, b), as b <= a, which two enclosures can show to be true.
func (c *compiler) reachesExtreme(n *graph.Node) (register, bool) {
	const longest = 64
	for i := 0; i < 2 && (n.Op == op.Equal || n.Op == op.LessEq); i++ {
		extreme, a := n.Args[i], n.Args[1-i]
		isExtreme := extreme.Op == op.Max && (n.Op == op.Equal || i == 0) ||
			extreme.Op == op.Min && (n.Op == op.Equal || i == 1)
		if !isExtreme || len(extreme.Args) > longest || !slices.ContainsFunc(extreme.Args, a.Same) {
			continue
		}
		others := slices.DeleteFunc(slices.Clone(extreme.Args), a.Same)
		rival := c.of[others[0].ID]
		for _, other := range others[1:] {
			rival = c.emit(extreme.Op, rival, c.of[other.ID])
		}
		if extreme.Op == op.Min {
			return c.emit(op.LessEq, c.of[a.ID], rival), true
		}
		return c.emit(op.LessEq, rival, c.of[a.ID]), true
	}
	return 0, false
}

func (c *compiler) sum(terms []*graph.Node) register {
	total := c.of[terms[0].ID]
	for _, term := range terms[1:] {
		if term.Op == op.Mul && term.Args[0].Is(-1) {
			total = c.emit(subtract, total, c.product(term.Args[1:]))
		} else {
			total = c.emit(op.Add, total, c.of[term.ID])
		}
	}
	return total
}

// product divides last, so that x/3 is exactly 1 at 3.
func (c *compiler) product(factors []*graph.Node) register {
	above, factors := c.pairLogarithm(factors)
	if above == nil {
		above, factors = c.pairSine(factors)
	}
	var below []register
	for _, f := range factors {
		switch {
		case f.Op == op.Pow && f.Args[1].Is(-1):
			below = append(below, c.of[f.Args[0].ID])
		case f.Op == op.Number && f.Value.IsUnitFraction():
			below = append(below, c.number(graph.Div(graph.One, f)))
		default:
			above = append(above, c.of[f.ID])
		}
	}
	if len(above) == 0 {
		above = append(above, c.number(graph.One))
	}
	// Constants come last, so that 2*x*y and 3*x*y share x*y, and what narrows one narrows the other.
	slices.SortStableFunc(above, func(a, b register) int { return int(op.Truth(c.varies[b]) - op.Truth(c.varies[a])) })
	result := above[0]
	for _, factor := range above[1:] {
		result = c.emit(op.Mul, min(result, factor), max(result, factor))
	}
	for _, divisor := range below {
		result = c.emit(divide, result, divisor)
	}
	return result
}

// pairLogarithm takes u^k*log(u), for a number k > 0, out of factors as v*log(v)/k with v = u^k.
func (c *compiler) pairLogarithm(factors []*graph.Node) (paired []register, rest []*graph.Node) {
	for _, log := range factors {
		if log.Op != op.Log {
			continue
		}
		for _, power := range factors {
			base, k := graph.AsPower(power)
			if !base.Same(log.Args[0]) || k.Op != op.Number || !k.IsPositive() {
				continue
			}
			pair := c.emit(timesLog, c.of[power.ID])
			if !k.Is(1) { // the power may be positive where log(u) is undefined
				zeroIfDefined := c.emit(op.Mul, c.of[log.ID], c.number(graph.Zero))
				pair = c.emit(op.Add, c.emit(divide, pair, c.of[k.ID]), zeroIfDefined)
			}
			return []register{pair}, without(factors, log, power)
		}
	}
	return nil, factors
}

// pairSine takes sin(k*u)/u, for an exact constant k, out of factors as k*sinc(k*u).
func (c *compiler) pairSine(factors []*graph.Node) (paired []register, rest []*graph.Node) {
	i := slices.IndexFunc(factors, func(f *graph.Node) bool { return f.Op == op.Sin })
	for j := 0; i >= 0 && j < len(factors); j++ {
		if _, power := graph.AsPower(factors[j]); !graph.IsNegated(power) {
			continue
		}
		angle := factors[i].Args[0]
		k := graph.Mul(angle, factors[j])
		if !k.IsClosed() || !k.IsExact() {
			continue
		}
		if scale, err := c.compile([]*graph.Node{k}); err == nil {
			return append(scale, c.emit(sinc, c.of[angle.ID])), without(factors, factors[i], factors[j])
		}
	}
	return nil, factors
}

func without(factors []*graph.Node, a, b *graph.Node) []*graph.Node {
	return slices.DeleteFunc(slices.Clone(factors), func(f *graph.Node) bool { return f == a || f == b })
}

func (c *compiler) number(n *graph.Node) register {
	if _, done := c.of[n.ID]; !done {
		c.of[n.ID] = c.operation(n)
	}
	return c.of[n.ID]
}

func (c *compiler) constant(k constant) register {
	k.to = c.allocate(false)
	c.constants = append(c.constants, k)
	return k.to
}

func (c *compiler) emit(o op.Op, args ...register) register {
	all := [3]register{args[0], args[0], args[0]}
	copy(all[:], args)
	s := step{op: o, x: all[0], y: all[1], z: all[2]}
	if earlier, done := c.shared[s]; done {
		return earlier
	}
	to := c.allocate(c.varies[s.x] || c.varies[s.y] || c.varies[s.z])
	c.shared[s], s.to = to, to
	if c.varies[to] {
		c.steps = append(c.steps, s)
	} else {
		c.fixed = append(c.fixed, s)
	}
	return to
}

func (c *compiler) allocate(varies bool) register {
	c.varies = append(c.varies, varies)
	return register(len(c.varies) - 1)
}

// dropUnused removes the negations and reciprocals that subtraction and division took the place of.
func (t *Tape) dropUnused() {
	used := make([]bool, len(t.varies))
	for _, r := range slices.Concat(t.outputs, t.guards) {
		used[r] = true
	}
	for _, s := range slices.Backward(t.steps) {
		if used[s.to] {
			used[s.x], used[s.y], used[s.z] = true, true, true
		}
	}
	t.steps = slices.DeleteFunc(t.steps, func(s step) bool { return !used[s.to] })
}
