package codegen

// Go and C compute arrays in loops over flat, row-major storage. A node is stored in a variable if it has several
// uses, if its one use reads entries more than once, or if it is no formula of an entry, as a sum or a product of
// matrices is not. All else is written into the loop that uses it. Operations that only move entries are never
// stored: they become arithmetic on the position.

import (
	"context"
	"fmt"
	"slices"

	g "gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
)

// storage is what differs between the languages with loops.
type storage interface {
	// allocate declares an array of zeros.
	allocate(b *body, array string, length offset)
	// clear sets the entries of the routine's own result to zero, unless they already are.
	clear(b *body, array string, length offset)
	// from returns the part of an array from start on.
	from(array string, start offset) string
	constants(array, table string) string
	positions(array, table string) string
	// loop returns the line that opens a loop.
	loop(index string, count offset) string
}

type loops struct {
	*body
	storage
	result   string
	reread   map[g.ID]bool     // some use of the node needs it stored
	lists    map[string]string // the arrays of listed positions, by their contents
	tables   []string          // the declarations of constant arrays
	counters []string          // by depth
}

// target is where an array is to be written.
type target struct {
	array string
	start offset
}

func (t target) entry(at offset) string { return fmt.Sprintf("%s[%s]", t.array, t.start.plus(at)) }

// writeLoops drafts a routine, and returns the name of the array that its parts are written to.
func writeLoops(ctx context.Context, m *module, r routine, s storage) (d draft, result string) {
	l := &loops{body: newBody(ctx, m, r), storage: s, reread: map[g.ID]bool{}, lists: map[string]string{}}
	l.result = l.locals.claim(resultNames[r.purpose])
	for _, counter := range []string{"i", "j", "k"} {
		l.counters = append(l.counters, l.locals.claim(counter))
	}
	l.plan(r)
	l.prepare(r.guards, l.storeIfNeeded)
	for _, guard := range r.guards {
		d.defined = l.both(l.and, l.logicOperand, d.defined, l.everywhere(guard))
	}
	checks := l.take()
	l.prepare(r.outputs(), l.storeIfNeeded)
	if ctx.Err() != nil {
		return draft{}, ""
	}
	to := target{array: l.result}
	for _, part := range r.parts {
		l.assign(to, part)
		to.start = to.start.plus(l.count(part.Shape))
	}
	if r.value != nil {
		d.value = l.asNumber(l.entry(r.value, nil)).text
	}
	d.checks, d.work = append(l.tables, checks...), l.take()
	return d, l.result
}

// plan marks the nodes that cannot be written into the place that uses them.
func (l *loops) plan(r routine) {
	for _, n := range g.Order(slices.Concat(r.guards, r.outputs())...) {
		for _, arg := range n.Args {
			readsOnce := n.Op.IsElementwise() && arg.Shape == n.Shape || n.Op == op.Scatter || n.Op == op.Diag ||
				n.Op.HasAxis() || op.Inv <= n.Op
			l.reread[arg.ID] = l.reread[arg.ID] || !readsOnce || !arg.Op.IsElementwise()
		}
	}
	for _, n := range slices.Concat(r.guards, r.outputs()) {
		isWritten := !n.Shape.IsScalar() && slices.Contains(r.parts, n)
		l.reread[n.ID] = l.reread[n.ID] || !n.Op.IsElementwise() && !isWritten
	}
}

func isView(o op.Op) bool {
	return o == op.Broadcast || o == op.Reshape || o == op.Transpose || o == op.Index || o == op.Diagonal
}

func (l *loops) storeIfNeeded(n *g.Node) {
	switch {
	case n.Op == op.Data:
		array := l.locals.next("c")
		l.tables = append(l.tables, l.constants(array, l.numberTable(n.Array.Data)))
		l.stored[n.ID] = name(array)
	case n.Op.IsLeaf() || isView(n.Op) || l.uses[n.ID] == 1 && !l.reread[n.ID]:
	case !n.Shape.IsScalar():
		l.stored[n.ID] = name(l.copyOf(n))
	case n.Op.IsElementwise():
		l.stored[n.ID] = l.declare(l.entry(n, nil))
	default:
		l.stored[n.ID] = l.scalar(n)
	}
}

// copyOf returns a new array with the entries of n.
func (l *loops) copyOf(n *g.Node) string {
	array := l.locals.next("t")
	l.allocate(l.body, array, l.count(n.Shape))
	l.assign(target{array: array}, n)
	return array
}

// arrayOf returns an array with the entries of n, which must not be changed.
func (l *loops) arrayOf(n *g.Node) string {
	if l.isStored(n) {
		return l.stored[n.ID].text
	}
	return l.copyOf(n)
}

// repeat writes a loop around what inside writes.
func (l *loops) repeat(size g.Dim, inside func(i offset)) {
	counter := l.counters[l.depth]
	l.line("%s", l.loop(counter, l.dim(size)))
	l.depth++
	inside(variable(counter))
	l.depth--
	l.line("}")
}

// each writes loops over all positions in a shape. An axis of one entry needs none.
func (l *loops) each(shape g.Shape, inside func(at []offset)) {
	var nest func(at []offset)
	nest = func(at []offset) {
		switch {
		case len(at) == shape.Rank:
			inside(at)
		case shape.Dims[len(at)] == g.Fixed(1):
			nest(append(at, fixed(0)))
		default:
			l.repeat(shape.Dims[len(at)], func(i offset) { nest(append(at, i)) })
		}
	}
	nest(nil)
}

// everywhere returns the condition that no entry of n is false.
func (l *loops) everywhere(n *g.Node) phrase {
	if n.Shape.IsScalar() {
		return asCondition(l.entry(n, nil))
	}
	all := l.declare(phrase{"true", levelName, true})
	l.each(n.Shape, func(at []offset) {
		l.statement("%s = %s", all.text, l.both(l.and, l.logicOperand, all, asCondition(l.entry(n, at))).text)
	})
	return all
}

// entry returns the entry of n at a position, which has one offset for each axis.
func (l *loops) entry(n *g.Node, at []offset) phrase {
	if variable, ok := l.stored[n.ID]; ok {
		if n.Shape.IsScalar() {
			return variable
		}
		return name(target{array: variable.text}.entry(l.flat(n.Shape, at)))
	}
	broadcast := func(arg *g.Node) phrase { return l.entry(arg, lineUp(arg.Shape, at)) }
	switch n.Op {
	case op.Broadcast:
		return broadcast(n.Args[0])
	case op.Reshape:
		return l.entry(n.Args[0], l.unflatten(n.Args[0].Shape, l.flat(n.Shape, at)))
	case op.Transpose:
		return l.entry(n.Args[0], []offset{at[1], at[0]})
	case op.Diagonal:
		return l.entry(n.Args[0], []offset{at[0], at[0]})
	case op.Index:
		return l.entry(n.Args[0], l.within(n.Places[0], at))
	}
	return formula{l.body, broadcast}.write(n)
}

func (l *loops) valueAt(n *g.Node, at ...offset) phrase { return l.asNumber(l.entry(n, at)) }

// lineUp returns the position in shape that broadcasts to at.
func lineUp(shape g.Shape, at []offset) []offset {
	own := slices.Clone(at[len(at)-shape.Rank:])
	for axis := range own {
		if shape.Dims[axis] == g.Fixed(1) {
			own[axis] = fixed(0)
		}
	}
	return own
}

func (l *loops) flat(shape g.Shape, at []offset) offset {
	var flat offset
	for axis, position := range at {
		flat = flat.times(l.dim(shape.Dims[axis])).plus(position)
	}
	return flat
}

func (l *loops) unflatten(shape g.Shape, flat offset) []offset {
	switch {
	case shape.Rank < 2:
		return []offset{flat}[:shape.Rank]
	case shape.Dims[0] == g.Fixed(1):
		return []offset{fixed(0), flat}
	case shape.Dims[1] == g.Fixed(1):
		return []offset{flat, fixed(0)}
	}
	row, column := flat.divide(l.dim(shape.Dims[1]))
	return []offset{row, column}
}

func (l *loops) within(place g.Place, at []offset) []offset { return within(place, at, l.dim, l.list) }

// list returns the name of a constant array of positions.
func (l *loops) list(positions []int) string {
	key := fmt.Sprint(positions)
	if l.lists[key] == "" {
		l.lists[key] = l.locals.next("at")
		l.tables = append(l.tables, l.positions(l.lists[key], l.positionTable(positions)))
	}
	return l.lists[key]
}
