package format

import (
	"cmp"
	"strings"

	g "gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
)

// scatter writes pieces at their places as a literal or a joining where they make one, and otherwise as a sum.
func (w *writer) scatter(n *g.Node) phrase {
	if entries := entriesOf(n); entries != nil {
		return w.literal(n.Shape, func(i int) string { return w.write(entries[i]).text })
	}
	if n.Shape.Rank == 1 {
		if text, ok := w.concat(n.Shape, 0, n.Args, n.Places); ok {
			return text
		}
	} else if text, ok := w.vectors(n); ok {
		return text
	}
	terms := w.list(len(n.Args), func(i int) string { return w.placedPiece(n.Shape, n.Args[i], n.Places[i]) })
	return phrase{joinTerms(terms), levelSum}
}

// entriesOf returns the entries of a scatter of scalars, or of a small matrix of
// blocks that each repeat one scalar, unless it is mostly zeros.
func entriesOf(n *g.Node) []*g.Node {
	const small = 64
	isSmallMatrix := n.Shape.Rank == 2 && n.Shape.Len() <= small
	if !n.Shape.Known() || n.Shape.Len() > 200+20*len(n.Args) {
		return nil
	}
	entries := make([]*g.Node, n.Shape.Len())
	for i, piece := range n.Args {
		if isSmallMatrix && piece.Op == op.Broadcast {
			piece = piece.Args[0]
		}
		if !piece.Shape.IsScalar() {
			return nil
		}
		for _, offset := range n.Places[i].Offsets(n.Shape) {
			if entries[offset] != nil {
				return nil
			}
			entries[offset] = piece
		}
	}
	for i := range entries {
		entries[i] = cmp.Or(entries[i], g.Zero)
	}
	return entries
}

// concat writes pieces that follow one another along an axis, with zeros in the gaps.
func (w *writer) concat(in g.Shape, axis int, pieces []*g.Node, places []g.Place) (phrase, bool) {
	var parts []string
	var at g.Dim
	skipTo := func(next g.Dim) bool {
		gap, ok := next.Minus(at)
		zeros := in
		zeros.Dims[axis] = gap
		switch {
		case zeros == g.Vector(g.Fixed(1)):
			parts = append(parts, "0")
		case gap != g.Dim{}:
			parts = append(parts, "zeros("+shape(zeros)+")")
		}
		return ok && (!gap.Known() || gap.N >= 0)
	}
	for i, piece := range pieces {
		span := places[i][axis]
		if !span.IsRun() || !skipTo(span.Start) {
			return phrase{}, false
		}
		at, _ = span.Start.Plus(span.Count)
		parts = append(parts, w.write(piece).text)
	}
	if !skipTo(in.Dims[axis]) {
		return phrase{}, false
	}
	parts = w.list(len(parts), func(i int) string { return parts[i] })
	if axis == 1 {
		parts = append(parts, "axis=1")
	}
	return atom("concat(" + strings.Join(parts, ", ") + ")"), true
}

// vectors writes a matrix that is given row by row, or by columns and blocks of them.
func (w *writer) vectors(n *g.Node) (phrase, bool) {
	for axis, brackets := range [...][2]string{{"[", "]"}, {"columns(", ")"}} {
		var next g.Dim
		complete := true
		for _, place := range n.Places {
			span := place[axis]
			complete = complete && (span.Single || axis == 1 && span.IsRun()) && span.Start == next &&
				place[1-axis].IsWhole(n.Shape.Dims[1-axis])
			next, _ = next.Plus(span.Count)
		}
		if complete && next == n.Shape.Dims[axis] {
			items := w.list(len(n.Args), func(i int) string { return w.write(n.Args[i]).text })
			return atom(brackets[0] + strings.Join(items, ", ") + brackets[1]), true
		}
	}
	return phrase{}, false
}

// placedPiece writes one piece among zeros: joined to them, or else multiplied by rows of the identity.
func (w *writer) placedPiece(in g.Shape, piece *g.Node, place g.Place) string {
	if _, shared := w.named[piece.ID]; !shared && piece.Op == op.Mul && !piece.Shape.IsScalar() {
		if scalar, rest := g.SplitScalar(piece); !scalar.Is(1) {
			return w.write(g.Mul(scalar, w.standIn(w.placedPiece(in, rest, place), in))).at(levelSum)
		}
	}
	for axis := range in.Rank {
		if in.Rank == 1 || piece.Shape.Rank == 2 && place[1-axis].IsWhole(in.Dims[1-axis]) {
			if text, ok := w.concat(in, axis, []*g.Node{piece}, []g.Place{place}); ok {
				return text.text
			}
		}
	}
	picker := func(axis int) *g.Node {
		return g.Index(g.Eye(in.Dims[axis]), g.Place{place[axis], g.Whole(in.Dims[axis])})
	}
	switch rows := picker(0); {
	case in.Rank == 1 && place[0].Single:
		piece = g.Mul(piece, rows)
	case in.Rank == 1:
		piece = g.MatMul(piece, rows)
	case place[0].Single && place[1].Single:
		piece = g.Mul(piece, g.Outer(rows, picker(1)))
	case place[0].Single:
		piece = g.Outer(rows, g.MatMul(piece, picker(1)))
	case place[1].Single:
		piece = g.Outer(g.MatMul(piece, rows), picker(1))
	default:
		piece = g.MatMul(g.MatMul(g.Transpose(rows), piece), picker(1))
	}
	return w.write(piece).at(levelSum)
}
