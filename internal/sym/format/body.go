package format

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"gdsh/internal/base/xslices"
	g "gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
	"gdsh/lang"
)

// isSystem reports whether n is written as a record, with a field for each state.
func isSystem(n *g.Node) bool { return n.Op == op.Iterate || n.Op == op.ODE }

// definition returns the text that the name of a shared part stands for.
func (w *writer) definition(part *g.Node) string {
	if isSystem(part) {
		return w.system(part)
	}
	return w.write(part).text
}

// withBody writes a node that has variables of its own.
func (w *writer) withBody(n *g.Node) phrase {
	if isSystem(n) {
		return w.trajectory(n, g.Whole(n.Shape.Dims[0]))
	}
	b := n.Open()
	defer w.nameOwn(b.Own)()
	args, options := slices.Concat(b.Results, b.Own), []string(nil)
	if n.Op == op.Integrate {
		return w.call("integrate", slices.Concat(args, b.Given))
	}
	if start := b.Given[0]; start.Op != op.Number || start.Value.IsFinite() {
		options = append(options, "from="+w.write(start).text)
	}
	if low, high := b.Given[1], b.Given[2]; !low.Same(g.Inf(-1)) || !high.Same(g.Inf(1)) {
		options = append(options, "over="+w.write(low).text+".."+w.write(high).text)
	}
	return w.call("root", args, options...)
}

// nameOwn gives vars names that the formula has no other use for, until the result is called.
func (w *writer) nameOwn(vars []*g.Node) (release func()) {
	var names []string
	for _, v := range vars {
		stem := v.Name
		if stem == "" || lang.QuoteName(stem) != stem {
			stem = "u"
		}
		name := stem
		for k := 2; w.taken[name]; k++ {
			name = stem + strconv.Itoa(k)
		}
		w.taken[name], w.named[v.ID], names = true, name, append(names, name)
	}
	return func() {
		for _, name := range names {
			delete(w.taken, name)
		}
	}
}

// partOfTrajectory writes n if it takes entries of a loop or of differential equations.
func (w *writer) partOfTrajectory(n *g.Node) (phrase, bool) {
	x := n.Args[0]
	if n.Op != op.Index || !isSystem(x) {
		return phrase{}, false
	}
	return w.trajectory(x, n.Places[0][0]), true
}

// trajectory writes some entries of the vector that holds all states, as a field of the result if they lie in one.
func (w *writer) trajectory(n *g.Node, span g.Span) phrase {
	call, shared := w.named[n.ID]
	if !shared {
		call = w.system(n)
	}
	b, names := n.Open(), w.fields[n.ID]
	fields := make([]string, len(names))
	picked, within, isWithinOne := b.StateOf(span)
	for i, state := range b.States() {
		first, end := b.Offset(i), b.Offset(i+1)
		field := call + "." + names[i]
		if !b.IsKept(i) {
			field = call + ".last." + names[i]
		}
		isNumber := !b.IsKept(i) && state.Shape.IsScalar()
		fields[i] = field
		switch {
		case isNumber:
			fields[i] = "[" + field + "]"
		case state.Shape.Rank == 2 || state.Shape.Rank == 1 && b.IsKept(i):
			fields[i] = fmt.Sprintf("reshape(%s, %d)", field, end-first)
		}
		switch {
		case !isWithinOne || i != picked:
		case isNumber && span.Single:
			return atom(field)
		default:
			return atom(fields[i] + w.subscript(within, end-first))
		}
	}
	return atom("concat(" + strings.Join(fields, ", ") + ")" + w.subscript(span, n.Shape.Len()))
}

func (w *writer) subscript(span g.Span, size int) string {
	if span.IsWhole(g.Fixed(size)) {
		return ""
	}
	return w.place(g.Place{span}, g.Vector(g.Fixed(size)))
}

// system writes the call of iterate or ode, and notes the names that it gives the states.
func (w *writer) system(n *g.Node) string {
	b := n.Open()
	states := b.States()
	defer w.nameOwn(states)()
	w.fields[n.ID] = xslices.Map(states, func(state *g.Node) string { return w.named[state.ID] })
	record := func(values []*g.Node) string {
		fields := w.list(len(states), func(i int) string {
			return w.named[states[i].ID] + ": " + w.write(values[i]).text
		})
		return "{" + strings.Join(fields, ", ") + "}"
	}
	from := record(b.Given)
	if b.Op == op.Iterate {
		for i := len(states); i < len(b.Own); i++ {
			row := w.write(b.Given[i]).at(levelAtom) + "[step]"
			if shape := b.Own[i].Shape; shape.Rank == 2 {
				row = fmt.Sprintf("reshape(%s, [%s, %s])", row, shape.Dims[0], shape.Dims[1])
			}
			w.named[b.Own[i].ID] = row
		}
		return fmt.Sprintf("iterate(%s, from=%s, steps=%d)", record(b.Results), from, b.Steps)
	}
	options := "at=" + w.write(b.Times()).text
	if start := b.Given[len(states)]; !start.Is(0) {
		options += ", start=" + w.write(start).text
	}
	if b.Tolerance != g.DefaultTolerance {
		options += ", tol=" + constant(g.Float(b.Tolerance)).text
	}
	if len(b.Events) > 0 { // the language has no way to write them
		options += ", jumps=..."
	}
	w.named[b.Own[len(states)].ID] = "t"
	return fmt.Sprintf("ode(%s, from=%s, %s)", record(b.Results), from, options)
}

// writtenOut returns about how many symbols the texts of roots have, with every repeat in full.
func writtenOut(roots []*g.Node) (symbols float64) {
	sizes := map[g.ID]float64{}
	for _, n := range g.Order(roots...) {
		sizes[n.ID] = 1
		if n.Op.HasBody() {
			sizes[n.ID] += writtenOut(n.Inner.Results)
		}
		for _, arg := range n.Args {
			sizes[n.ID] += sizes[arg.ID]
		}
	}
	for _, root := range roots {
		symbols += sizes[root.ID]
	}
	return symbols
}
