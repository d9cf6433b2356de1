package vm

import (
	"slices"

	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
)

// view returns the entries of base, which is not a view, that lie at l.
func (b *builder) view(base *value, rows, cols int, l layout) *value {
	// Strides along an axis of one entry are arbitrary: fix them, so that equal views look equal.
	if cols == 1 {
		l.colStride = 1
	}
	if rows == 1 {
		l.rowStride = cols
	}
	switch one := rows == 1 && cols == 1; {
	case rows == base.rows && cols == base.cols && l == layout{rowStride: cols, colStride: 1}:
		return base
	case one && base.kind == list:
		return base.args[l.offset]
	case one && base.kind == data:
		return b.number(base.data[l.offset])
	}
	key := viewRecipe{int(base.id), rows, cols, l}
	made := b.views[key]
	if made == nil {
		made = b.fresh(value{kind: view, rows: rows, cols: cols, layout: l}, base)
		b.views[key] = made
	}
	return made
}

func (b *builder) entry(x *value, i, j int) *value {
	base, l := x.source()
	return b.view(base, 1, 1, layout{offset: l.index(i, j)})
}

func (b *builder) transpose(x *value) *value {
	base, l := x.source()
	return b.view(base, x.cols, x.rows, layout{l.offset, l.colStride, l.rowStride})
}

// broadcast repeats x along the axes on which it has one entry.
func (b *builder) broadcast(x *value, rows, cols int) *value {
	base, l := x.source()
	if x.rows == 1 {
		l.rowStride = 0
	}
	if x.cols == 1 {
		l.colStride = 0
	}
	return b.view(base, rows, cols, l)
}

// dense returns x with its entries one after another.
func (b *builder) dense(x *value) *value {
	if x.isDense() {
		return x
	}
	return b.apply(move, 0, x)
}

func (b *builder) reshape(x *value, rows, cols int) *value {
	switch {
	case x.rows == rows:
		return x
	case x.rows == cols && min(rows, cols) == 1:
		return b.transpose(x)
	}
	base, l := b.dense(x).source()
	return b.view(base, rows, cols, layout{l.offset, cols, 1})
}

func (b *builder) diagonalOf(x *value) *value {
	base, l := x.source()
	return b.view(base, x.rows, 1, layout{offset: l.offset, rowStride: l.rowStride + l.colStride})
}

var onlyColumn = graph.At(graph.Dim{})

func placeOf(p graph.Place) place {
	if len(p) == 1 {
		return place{&p[0], &onlyColumn}
	}
	return place{&p[0], &p[1]}
}

func (p place) extent() (rows, cols int) { return p.rows.Count.N, p.cols.Count.N }

func (b *builder) index(x *value, p place) *value {
	rows, cols := p.extent()
	switch base, l := x.source(); {
	case p.rows.List == nil && p.cols.List == nil:
		start := l.index(p.rows.Start.N, p.cols.Start.N)
		return b.view(base, rows, cols, layout{start, p.rows.Step * l.rowStride, p.cols.Step * l.colStride})
	case rows*cols <= b.unroll:
		return b.tabulate(rows, cols, func(i, j int) *value {
			return b.entry(x, p.rows.Position(i), p.cols.Position(j))
		})
	}
	at := &contents{places: []place{p}}
	return b.fresh(value{kind: gather, rows: rows, cols: cols, contents: at}, x)
}

// scatter adds each piece, which has the extent of its place, to an array of zeros.
func (b *builder) scatter(rows, cols int, pieces []*value, places []place) *value {
	const zerosPerPiece = 16 // beyond this, clearing the array beats storing each zero
	small := !slices.ContainsFunc(pieces, func(piece *value) bool { return piece.size() > b.unroll })
	if rows*cols <= b.unroll || small && rows*cols <= zerosPerPiece*len(pieces) {
		return b.scatterNumbers(rows, cols, pieces, places)
	}
	k := join
	for i, p := range places {
		if !p.rows.IsWhole(graph.Fixed(rows)) || pieces[i].isScalar() {
			k = scatter
		}
	}
	return b.fresh(value{kind: k, rows: rows, cols: cols, contents: &contents{places: places}}, pieces...)
}

func (b *builder) scatterNumbers(rows, cols int, pieces []*value, places []place) *value {
	terms := make([][]*value, rows*cols)
	for k, piece := range pieces {
		for i := range piece.rows {
			for j := range piece.cols {
				at := places[k].rows.Position(i)*cols + places[k].cols.Position(j)
				terms[at] = append(terms[at], b.entry(piece, i, j))
			}
		}
	}
	return b.tabulate(rows, cols, func(i, j int) *value {
		if len(terms[i*cols+j]) == 0 {
			return b.zero
		}
		return b.chain(op.Add, terms[i*cols+j])
	})
}
