package format

import (
	"fmt"
	"strconv"
	"strings"

	g "gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
	"gdsh/lang"
)

func (w *writer) array(n *g.Node) phrase {
	if part, ok := w.partOfTrajectory(n); ok {
		return part
	}
	x := n.Args[0]
	switch n.Op {
	case op.Broadcast:
		return w.broadcast(n)
	case op.Reshape:
		return w.reshape(n)
	case op.Transpose:
		return atom(w.write(x).at(levelAtom) + ".T")
	case op.Index:
		if _, shared := w.named[x.ID]; !shared && x.Op == op.Mul {
			if scalar, rest := g.SplitScalar(x); !scalar.Is(1) {
				return w.write(g.Mul(scalar, g.Index(rest, n.Places[0])))
			}
		}
		return atom(w.write(x).at(levelAtom) + w.place(n.Places[0], x.Shape))
	case op.Scatter:
		return w.scatter(n)
	case op.MatMul:
		return phrase{w.matrixFactor(x) + "@" + w.matrixFactor(n.Args[1]), levelProduct}
	case op.LogDet:
		return atom("log(" + w.call("det", n.Args).text + ")")
	case op.CumSum, op.ArgSort, op.SortBy:
		return w.downColumns(n)
	}
	switch {
	case n.IsEye():
		return atom("eye(" + dim(n.Shape.Dims[0]) + ")")
	case n.Op.HasAxis():
		return w.reduction(n, false)
	}
	return w.call(n.Op.String(), n.Args)
}

func (w *writer) downColumns(n *g.Node) phrase {
	var options []string
	if n.Op == op.SortBy && !n.Args[1].Same(n.Args[0]) {
		options = append(options, "by="+w.write(n.Args[1]).text)
	}
	if n.Shape.Rank == 2 {
		options = append(options, "axis=0")
	}
	return w.call(n.Op.String(), n.Args[:1], options...)
}

// matrixFactor needs no brackets around another matrix product, since those associate.
func (w *writer) matrixFactor(n *g.Node) string {
	if n.Op == op.MatMul {
		return w.write(n).text
	}
	return w.write(n).at(levelAtom)
}

func axisOptions(axis g.Axis, keeps bool) []string {
	if axis == g.All {
		return nil
	}
	options := []string{fmt.Sprintf("axis=%d", axis)}
	if keeps {
		options = append(options, "keepdims=true")
	}
	return options
}

func (w *writer) reduction(n *g.Node, keepsAxis bool) phrase {
	x := n.Args[0]
	_, shared := w.named[x.ID]
	switch plainSum := n.Op == op.Sum && !shared; {
	case n.Axis != g.All:
	case n.Op == op.Softmax && x.Shape.Rank == 2: // the built-in wants an axis
		return atom("exp(" + w.write(x).at(levelSum) + " - " + w.call("logsumexp", n.Args).text + ")")
	case plainSum && x.Op == op.Diagonal:
		return w.call("trace", x.Args)
	case plainSum && isDot(x):
		return w.call("dot", x.Args)
	}
	return w.call(n.Op.String(), n.Args, axisOptions(n.Axis, keepsAxis)...)
}

func isDot(product *g.Node) bool {
	if product.Op != op.Mul || len(product.Args) != 2 || product.Shape.Rank != 1 {
		return false
	}
	a, b := product.Args[0], product.Args[1]
	return a.Shape == b.Shape && a.Op != op.Pow && b.Op != op.Pow
}

func (w *writer) broadcast(n *g.Node) phrase {
	x, ones := n.Args[0], "ones("+shape(n.Shape)+")"
	switch {
	case x.Is(0):
		return atom("zeros(" + shape(n.Shape) + ")")
	case x.Is(1):
		return atom(ones)
	case x.Is(-1):
		return phrase{"-" + ones, levelProduct}
	}
	text := w.write(lineUp(n, x)).at(levelProduct)
	if divisor, ok := strings.CutPrefix(text, "1/"); ok {
		return phrase{ones + "/" + divisor, levelProduct}
	}
	return phrase{text + "*" + ones, levelProduct}
}

func (w *writer) reshape(n *g.Node) phrase {
	x, one := n.Args[0], g.Fixed(1)
	_, shared := w.named[x.ID]
	switch from, to := x.Shape, n.Shape; {
	case keepsAxis(n) && !shared:
		return w.reduction(x, true)
	case from.Rank == 1 && to == g.Matrix(from.Dims[0], one):
		return w.call("columns", n.Args)
	case from.Rank == 1 && to == g.Matrix(one, from.Dims[0]):
		return atom(w.call("columns", n.Args).text + ".T")
	case from == g.Matrix(to.Dims[0], one) && to.Rank == 1:
		return atom(w.write(x).at(levelAtom) + "[:, 0]")
	case from == g.Matrix(one, to.Dims[0]) && to.Rank == 1:
		return atom(w.write(x).at(levelAtom) + "[0]")
	case to == g.Matrix(from.Dims[1], from.Dims[0]) && (to.Dims[0] == one || to.Dims[1] == one):
		return atom(w.write(x).at(levelAtom) + ".T")
	}
	return w.call("reshape", n.Args, shape(n.Shape))
}

func dim(d g.Dim) string {
	if !d.Known() {
		d.Name = lang.QuoteName(d.Name)
	}
	return d.String()
}

func shape(s g.Shape) string {
	if s.Rank == 1 {
		return dim(s.Dims[0])
	}
	return "[" + dim(s.Dims[0]) + ", " + dim(s.Dims[1]) + "]"
}

func (w *writer) place(p g.Place, in g.Shape) string {
	switch {
	case len(p) == 1 || p[1].IsWhole(in.Dims[1]):
		return "[" + w.span(p[0], in.Dims[0]) + "]"
	case p[0].List != nil && p[1].List != nil: // two lists in one index would pair up
		return "[" + w.span(p[0], in.Dims[0]) + "][:, " + w.span(p[1], in.Dims[1]) + "]"
	}
	return "[" + w.span(p[0], in.Dims[0]) + ", " + w.span(p[1], in.Dims[1]) + "]"
}

func (w *writer) span(s g.Span, size g.Dim) string {
	switch {
	case s.Single:
		return position(s.Start, size)
	case s.List != nil:
		return w.literal(g.Vector(s.Count), func(i int) string { return strconv.Itoa(s.List[i]) }).text
	case s.Step == -1 && s.Count == size:
		return "::-1"
	}
	var start, stop string
	if s.Start != (g.Dim{}) || s.Step < 0 {
		start = position(s.Start, size)
	}
	if s.Step == 1 {
		if end, _ := s.Start.Plus(s.Count); end != size {
			stop = stopAt(end, size)
		}
		return start + ":" + stop
	}
	past := g.Dim{Name: s.Start.Name, N: s.Position(s.Count.N)}
	if !s.Count.Known() { // the step is -1, so the size cancels
		past.Name = ""
	}
	if !past.Known() || past.N >= 0 && (!size.Known() || past.N < size.N) {
		stop = position(past, size)
	}
	return fmt.Sprintf("%s:%s:%d", start, stop, s.Step)
}

// position counts from the end of an axis where that avoids the name of its size.
func position(at, size g.Dim) string {
	if fromEnd, ok := at.Minus(size); ok && !at.Known() && fromEnd.Known() {
		return strconv.Itoa(fromEnd.N)
	}
	return dim(at)
}

// stopAt is position for the end of a slice, which is also counted from the end of a long axis that it nearly reaches.
func stopAt(end, size g.Dim) string {
	if left := size.N - end.N; size.Known() && end.Known() && left <= 2 && end.N > 4 {
		return strconv.Itoa(-left)
	}
	return position(end, size)
}

// literal writes an array of known shape entry by entry.
func (w *writer) literal(s g.Shape, entry func(offset int) string) phrase {
	bracket := func(count int, item func(int) string) string {
		return "[" + strings.Join(w.list(count, item), ", ") + "]"
	}
	rows, cols := s.Extent()
	if s.Rank == 1 {
		return atom(bracket(rows, entry))
	}
	return atom(bracket(rows, func(i int) string {
		return bracket(cols, func(j int) string { return entry(i*cols + j) })
	}))
}

// rows writes an array with a line for each row of a matrix, or each entry of a vector.
func (w *writer) rows(s g.Shape, entries []*g.Node) string {
	rows, cols := s.Extent()
	lines := w.list(rows, func(i int) string {
		if s.Rank == 1 {
			return w.write(entries[i]).text
		}
		return w.literal(g.Vector(s.Dims[1]), func(j int) string { return w.write(entries[i*cols+j]).text }).text
	})
	return "[" + strings.Join(lines, ",\n ") + "]"
}
