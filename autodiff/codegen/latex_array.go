package codegen

import (
	"fmt"
	"slices"
	"strings"

	g "gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
)

// array sets the whole of an operation that does not work entry by entry.
func (t typesetter) array(n *g.Node) phrase {
	x := n.Args[0]
	switch n.Op {
	case op.Broadcast:
		return t.broadcast(n)
	case op.Reshape:
		return t.reshape(n)
	case op.Transpose:
		return transposed(t.value(x))
	case op.Index:
		return t.index(n)
	case op.Scatter:
		return t.scatter(n)
	case op.MatMul:
		return matrixProduct(t.value(x), t.value(n.Args[1]))
	case op.Outer:
		return matrixProduct(t.value(x), transposed(t.value(n.Args[1])))
	case op.Inv:
		return raised(t.value(x), "-1")
	case op.Solve:
		return matrixProduct(raised(t.value(x), "-1"), t.value(n.Args[1]))
	case op.Softmax:
		along := [...]string{"", `_{\text{columns}}`, `_{\text{rows}}`}[n.Axis-g.All]
		return applied(`\operatorname{softmax}`+along, t.value(x))
	}
	switch {
	case n.IsEye():
		return t.identity()
	case !n.Op.HasAxis():
		return applied(latexFunctions[n.Op], t.value(x))
	case n.Axis == g.All:
		return t.total(n)
	}
	i := t.subscript()
	return subscripted(fenced("[", t.entry(i).value(n).text, "]"), []offset{i})
}

// arrayEntry sets one entry of an operation that does not work entry by entry.
func (t typesetter) arrayEntry(n *g.Node) phrase {
	switch {
	case n.Op == op.Broadcast:
		return typesetter.set(t.operand(n, n.Args[0]))
	case n.Op == op.Transpose:
		return t.entry(t.at[1], t.at[0]).set(n.Args[0])
	case n.Op == op.Diagonal:
		return t.entry(t.at[0], t.at[0]).set(n.Args[0])
	case n.Op == op.Reshape && n.Args[0].Shape.Rank == 1 && n.Shape.Dims[1] == g.Fixed(1):
		return t.entry(t.at[0]).set(n.Args[0])
	case n.Op == op.Index && !hasList(n.Places[0]):
		return t.entry(within(n.Places[0], t.at, latexDim, nil)...).set(n.Args[0])
	case n.Op.HasAxis() && n.Op != op.Softmax:
		return t.reduction(n)
	}
	return subscripted(t.whole().value(n), t.at)
}

// subscript returns a letter that is neither in the formula nor in use, and marks it as in use.
func (t *typesetter) subscript() offset {
	const letters = "ijklpqrs"
	for {
		letter := letters[t.bound%len(letters):][:1] + strings.Repeat("'", t.bound/len(letters))
		t.bound++
		if !t.taken[letter] {
			return variable(letter)
		}
	}
}

// total sets a reduction over all entries, by its own name if it has one.
func (t typesetter) total(n *g.Node) phrase {
	x := n.Args[0]
	if norm, ok := t.norm(n); ok {
		return raised(norm, "2")
	}
	switch {
	case n.Op != op.Sum || t.isShared(x):
	case x.Op == op.Diagonal:
		return applied(`\operatorname{tr}`, t.value(x.Args[0]))
	case x.Op == op.Abs && x.Shape.Rank == 1:
		return subscripted(fenced(`\lVert `, t.value(x.Args[0]).text, `\rVert`), []offset{fixed(1)})
	case x.Op == op.Mul && x.Shape.Rank == 1 && len(x.Args) == 2 && !slices.ContainsFunc(x.Args, isEntrywise):
		return t.dot(x.Args[0], x.Args[1])
	}
	return t.reduction(n)
}

// dot sets the product of two vectors, with any matrix between them.
func (t typesetter) dot(a, b *g.Node) phrase {
	if a.Op == op.MatMul && !t.isShared(a) && b.Op != op.MatMul {
		if a.Args[0].Op == op.Transpose {
			a, b = a.Args[1], g.MatMul(a.Args[0].Args[0], b)
		} else {
			a, b = b, a
		}
	}
	return matrixProduct(transposed(t.value(a)), t.value(b))
}

// isEntrywise reports whether a book would write the vector n by its entries.
func isEntrywise(n *g.Node) bool {
	return n.Op.IsElementwise() && n.Op != op.Add || n.Op.HasAxis() || n.Shape.Dims[0] == g.Fixed(1)
}

// norm sets the length of v, if n is the sum of the squares of a v that has a place in linear algebra.
func (t typesetter) norm(n *g.Node) (phrase, bool) {
	if n.Op != op.Sum || n.Axis != g.All || t.isShared(n) || t.isShared(n.Args[0]) {
		return phrase{}, false
	}
	v, exponent := g.AsPower(n.Args[0])
	if !exponent.Is(2) || !t.isLinear(v) {
		return phrase{}, false
	}
	norm := fenced(`\lVert `, t.whole().value(v).text, `\rVert`)
	if v.Shape.Rank == 2 {
		return subscripted(norm, []offset{variable("F")}), true
	}
	return norm, true
}

// isLinear reports whether n is a sum of multiples of whole arrays.
func (t typesetter) isLinear(n *g.Node) bool {
	return t.isShared(n) || !slices.ContainsFunc(g.Terms(n), func(term *g.Node) bool {
		_, array := g.SplitScalar(term)
		return term.Shape != n.Shape || array.Op.IsElementwise() || array.Op == op.Index || array.Op.HasAxis()
	})
}

// reduction sets a reduction with a big operator: all of it, or the current entry of one along an axis.
func (t typesetter) reduction(n *g.Node) phrase {
	x := n.Args[0]
	at, operators := make([]offset, x.Shape.Rank), ""
	for axis := range at {
		if n.Axis != g.All && int(n.Axis) != axis {
			at[axis] = t.at[0]
			continue
		}
		at[axis] = t.subscript()
		if last := latexDim(x.Shape.Dims[axis]).plus(fixed(-1)); n.Op == op.Sum || n.Op == op.Prod {
			operators += fmt.Sprintf("%s_{%s=0}^{%s} ", latexFunctions[n.Op], at[axis], last)
		} else if operators == "" {
			operators = fmt.Sprintf("%s_{%s} ", latexFunctions[n.Op], at[axis])
		} else {
			operators = fmt.Sprintf("%s_{%s,%s} ", latexFunctions[n.Op], at[0], at[1])
		}
	}
	term := t.entry(at...).value(x)
	if n.Op == op.LogSumExp {
		term = t.entry(at...).exp(x, term)
	}
	return phrase{text: operators + bracketed(term, levelMatMul), level: levelMatMul}
}

func (t typesetter) identity() phrase {
	if t.taken["I"] {
		return name(`\mathbf{I}`)
	}
	return name("I")
}

func (t typesetter) broadcast(n *g.Node) phrase {
	x, ones := n.Args[0], name(`\mathbf{1}`)
	switch {
	case x.Is(0):
		return name(`\mathbf{0}`)
	case x.Shape.IsScalar():
		if n.Shape.Rank == 2 {
			ones = matrixProduct(ones, transposed(ones))
		}
		if x.Is(1) {
			return ones
		}
		return juxtaposed([]phrase{t.value(x), ones})
	case x.Shape.Rank == 1:
		return matrixProduct(ones, transposed(t.value(x)))
	case x.Shape.Dims[0] == g.Fixed(1):
		return matrixProduct(ones, t.value(x))
	}
	return matrixProduct(t.value(x), transposed(ones))
}

// reshape takes a vector for a column, as books do.
func (t typesetter) reshape(n *g.Node) phrase {
	upright := func(s g.Shape) g.Shape {
		if s.Rank == 1 {
			return g.Matrix(s.Dims[0], g.Fixed(1))
		}
		return s
	}
	x := t.value(n.Args[0])
	switch from, to := upright(n.Args[0].Shape), upright(n.Shape); {
	case from == to:
		return x
	case from.Dims[0] == to.Dims[1] && slices.Contains(from.Dims[:], g.Fixed(1)):
		return transposed(x)
	default:
		rows, columns := latexDim(to.Dims[0]), latexDim(to.Dims[1])
		return applied(fmt.Sprintf(`\operatorname{reshape}_{%s \times %s}`, rows, columns), x)
	}
}

func (t typesetter) index(n *g.Node) phrase {
	x, place := n.Args[0], n.Places[0]
	if n.Shape.IsScalar() {
		return t.entry(within(place, nil, latexDim, nil)...).set(x)
	}
	spans := make([]offset, len(place))
	for axis, span := range place {
		spans[axis] = latexSpan(span, x.Shape.Dims[axis])
	}
	return subscripted(t.value(x), spans)
}

func latexSpan(s g.Span, size g.Dim) offset {
	first := latexDim(s.Start)
	last := first.plus(latexDim(s.Count).plus(fixed(-1)).times(fixed(s.Step)))
	switch {
	case s.Single:
		return first
	case s.IsWhole(size):
		return variable(":")
	case s.List != nil || s.Known() && s.Count.N <= 3:
		positions := commas(g.Place{s}.Offsets(g.Vector(size)), func(i int) string { return fixed(i).String() })
		return variable("(" + positions + ")")
	case s.Step != 1:
		return variable(fmt.Sprintf(`(%s, %s, \ldots, %s)`, first, first.plus(fixed(s.Step)), last))
	}
	return variable(fmt.Sprintf(`(%s, \ldots, %s)`, first, last))
}

func latexDim(d g.Dim) offset {
	if d.Known() {
		return fixed(d.N)
	}
	return variable(latexName(d.Name).text).plus(fixed(d.N))
}

// scatter sets a list of numbers in brackets, and anything else as a sum of pieces among zeros.
func (t typesetter) scatter(n *g.Node) phrase {
	if n.IsListOfScalars() && n.Shape.Known() && n.Shape.Len() <= 200+20*len(n.Args) {
		entries := slices.Repeat([]*g.Node{g.Zero}, n.Shape.Len())
		for i, piece := range n.Args {
			entries[n.Places[i].Offsets(n.Shape)[0]] = piece
		}
		return t.matrix(n.Shape, func(i int) *g.Node { return entries[i] })
	}
	terms := make([]phrase, len(n.Args))
	for i, piece := range n.Args {
		terms[i] = t.placed(t.value(piece), n.Places[i], n.Shape)
	}
	return latexSum(terms)
}

// placed sets a piece among zeros: as a block of a vector, or else between columns of the identity.
func (t typesetter) placed(piece phrase, place g.Place, in g.Shape) phrase {
	if span := place[0]; in.Rank == 1 && span.IsRun() && !span.Single {
		blocks := []string{piece.text}
		if span.Start != (g.Dim{}) {
			blocks = append([]string{`\mathbf{0}`}, blocks...)
		}
		if end, _ := span.Start.Plus(span.Count); end != in.Dims[0] {
			blocks = append(blocks, `\mathbf{0}`)
		}
		return bracketedRows(blocks, 1)
	}
	if in.Rank == 2 && place[0].Single && !place[1].Single {
		piece = transposed(piece)
	}
	for axis, span := range place {
		columns := subscripted(t.identity(), []offset{variable(":"), latexSpan(span, in.Dims[axis])})
		if span.Single {
			columns = subscripted(name(`\mathbf{e}`), []offset{latexDim(span.Start)})
		}
		switch {
		case span.IsWhole(in.Dims[axis]):
		case axis == 1:
			piece = matrixProduct(piece, transposed(columns))
		case piece.text == "1":
			piece = columns
		case place.Shape().IsScalar():
			piece = matrixProduct(piece, columns)
		default:
			piece = matrixProduct(columns, piece)
		}
	}
	return piece
}

func (t typesetter) matrix(shape g.Shape, entry func(offset int) *g.Node) phrase {
	height, width := shape.Extent()
	rows := make([]string, height)
	for i := range rows {
		cells := make([]string, width)
		for j := range cells {
			cells[j] = t.value(entry(i*width + j)).text
		}
		rows[i] = strings.Join(cells, " & ")
	}
	return bracketedRows(rows, width)
}
