package codegen

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"gdsh/internal/base/xslices"
	g "gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
)

// numpy writes arrays as calls to NumPy, whose broadcasting is the graph's own.
type numpy struct{ *body }

func undefined() *g.Node { return g.Float(math.NaN()) }

func (p numpy) storeIfShared(n *g.Node) {
	isViewOfArgument := (n.Op == op.Transpose || n.Op == op.Index && !hasList(n.Places[0])) && n.Args[0].Op.IsLeaf()
	if n.Op == op.Data || p.uses[n.ID] > 1 && !isScalarLeaf(n) && !isViewOfArgument {
		written := p.array(n)
		if written.level != levelName {
			written = p.declare(written)
		}
		p.stored[n.ID] = written
	}
}

func (p numpy) everywhere(n *g.Node) phrase {
	condition := asCondition(p.array(n))
	if n.Shape.IsScalar() {
		return condition
	}
	return phrase{p.call("np.all", condition).text, levelCall, true}
}

// result returns n as a float, or as an array that shares no memory with an argument or another result.
func (p numpy) result(n *g.Node) phrase {
	x := p.value(n).floating()
	isFresh := n.Op == op.Broadcast && n.Args[0].Shape.IsScalar() || !isView(n.Op) && !n.Op.IsLeaf()
	switch {
	case n.Shape.IsScalar() && (n.Op == op.Where || n.Op.IsCondition()):
		return p.call("float", x)
	case !n.Shape.IsScalar() && !isFresh:
		return phrase{text: x.at(levelCall) + ".copy()", level: levelCall}
	}
	return x
}

func (p numpy) value(n *g.Node) phrase { return p.asNumber(p.array(n)) }

// array returns the whole of n.
func (p numpy) array(n *g.Node) phrase {
	switch {
	case p.isStored(n):
		return p.stored[n.ID]
	case n.Op == op.Data:
		return p.reshaped(fmt.Sprintf("np.array([%s], dtype=float)", p.numberTable(n.Array.Data)), n.Shape)
	case n.Op.IsLeaf() || n.Op.IsElementwise():
		return formula{p.body, p.array}.write(n)
	case n.IsEye():
		return p.call("np.eye", name(p.dim(n.Shape.Dims[0]).String()))
	case n.Op.HasAxis() && n.Axis != g.All:
		return p.call(p.functions[n.Op], p.value(n.Args[0]), name(fmt.Sprintf("axis=%d", n.Axis)))
	case p.functions[n.Op] != "":
		return p.call(p.functions[n.Op], xslices.Map(n.Args, p.value)...)
	}
	return p.move(n)
}

// move writes the operations that NumPy has no plain function for.
func (p numpy) move(n *g.Node) phrase {
	suffixed := func(suffix string) phrase {
		return phrase{text: p.fit(p.value(n.Args[0]), name(suffix))[0].at(levelCall) + suffix, level: levelCall}
	}
	switch n.Op {
	case op.Broadcast:
		return p.broadcast(n.Args[0], n.Shape)
	case op.Reshape:
		return suffixed(".reshape(" + p.dims(n.Shape) + ")")
	case op.Transpose:
		return suffixed(".T")
	case op.Index:
		return suffixed("[" + p.index(n.Places[0], n.Args[0].Shape) + "]")
	case op.MatMul:
		parts := p.fit(p.value(n.Args[0]), p.value(n.Args[1]))
		return phrase{text: parts[0].at(levelPower) + " @ " + parts[1].at(levelPower), level: levelMatMul}
	}
	return p.scatter(n)
}

func (p numpy) dims(s g.Shape) string {
	return commas(s.Dims[:s.Rank], func(d g.Dim) string { return p.dim(d).String() })
}

func (p numpy) shape(s g.Shape) phrase {
	if s.Rank == 1 {
		return name(p.dims(s))
	}
	return name("(" + p.dims(s) + ")")
}

// reshaped gives a flat array its shape.
func (p numpy) reshaped(flat string, s g.Shape) phrase {
	if s.Rank == 2 {
		flat += ".reshape(" + p.dims(s) + ")"
	}
	return phrase{text: flat, level: levelCall}
}

func (p numpy) broadcast(x *g.Node, to g.Shape) phrase {
	switch {
	case x.Is(0):
		return p.call("np.zeros", p.shape(to))
	case x.Is(1):
		return p.call("np.ones", p.shape(to))
	case x.Shape.IsScalar():
		return p.call("np.full", p.shape(to), p.value(x).floating())
	}
	return p.call("np.broadcast_to", p.value(x), p.shape(to))
}

func (p numpy) scatter(n *g.Node) phrase {
	if n.IsListOfScalars() && n.Shape.Known() && n.Shape.Len() <= 2*len(n.Args)+2 {
		return p.literal(n)
	}
	result := p.declare(p.call("np.zeros", p.shape(n.Shape)))
	for i, piece := range n.Args {
		index, value := p.index(n.Places[i], n.Shape), p.value(piece).text
		if hasList(n.Places[i]) { // positions may repeat
			p.line("np.add.at(%s, np.s_[%s], %s)", result.text, index, value)
		} else {
			p.line("%s[%s] += %s", result.text, index, value)
		}
	}
	return result
}

// literal writes a list of numbers as np.array of its entries.
func (p numpy) literal(n *g.Node) phrase {
	entries := slices.Repeat([]string{"0.0"}, n.Shape.Len())
	for i, piece := range n.Args {
		entries[n.Places[i].Offsets(n.Shape)[0]] = p.value(piece).floating().text
	}
	if n.Shape.Rank == 2 {
		var rows []string
		for row := range slices.Chunk(entries, n.Shape.Dims[1].N) {
			rows = append(rows, "["+strings.ReplaceAll(p.table(row), "\n", "\n"+p.indent)+"]")
		}
		entries = rows
	}
	return phrase{text: "np.array([" + p.table(entries) + "])", level: levelCall}
}

func hasList(place g.Place) bool { return slices.ContainsFunc(place, isListed) }

// isListed reports whether a span is written as an array of positions. One that runs backwards is, since a slice
// that ends at -1 would wrap around.
func isListed(s g.Span) bool { return s.List != nil || s.Step < 0 }

func (p numpy) index(place g.Place, in g.Shape) string {
	spans := make([]string, len(place))
	for axis, span := range place {
		spans[axis] = p.span(span, in.Dims[axis])
	}
	text := strings.Join(spans, ", ")
	if len(place) == 2 && isListed(place[0]) && isListed(place[1]) { // two lists would pair up
		return "np.ix_(" + text + ")"
	}
	return strings.TrimSuffix(text, ", :")
}

func (p numpy) span(s g.Span, size g.Dim) string {
	start := p.dim(s.Start)
	stop := start.plus(p.dim(s.Count).times(fixed(s.Step)))
	switch {
	case s.Single:
		return fromEnd(start, p.dim(size))
	case s.List != nil:
		return "[" + p.positionTable(s.List) + "]"
	case s.Step < 0:
		return fmt.Sprintf("np.arange(%s, %s, %d)", start, stop, s.Step)
	}
	var from, to string
	if start != fixed(0) {
		from = fromEnd(start, p.dim(size))
	}
	if stop != p.dim(size) {
		to = fromEnd(stop, p.dim(size))
	}
	if s.Step == 1 {
		return from + ":" + to
	}
	return fmt.Sprintf("%s:%s:%d", from, to, s.Step)
}

// fromEnd writes position n - 1 on an axis of n as -1.
func fromEnd(position, size offset) string {
	if !size.known() && position.terms == size.terms && position.n < size.n {
		return fixed(position.n - size.n).String()
	}
	return position.String()
}
