package format

import (
	g "gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
)

const (
	// shortFormula is the number of symbols up to which a formula is always written in one piece.
	shortFormula = 150
	// smallPart is the number of symbols up to which repeating a part reads better than naming it.
	smallPart = 5
	// deepPart is the depth at which a part gets a name though it is used once, so that the text parses back.
	deepPart = 200
)

// Symbols returns about how many numbers, names and operations the text of n has.
func Symbols(n *g.Node) float64 {
	_, symbols := SharedParts(g.Order(n))
	return symbols
}

// SharedParts returns the nodes of order that deserve a definition of their own, in
// the order of definition, and the number of symbols in the text that results.
func SharedParts(order []*g.Node) (parts []*g.Node, symbols float64) {
	type measure struct {
		uses, depth       int
		inFull, withNames float64 // as a formula written out in full can be exponentially long
	}
	measures, of, defined := make([]measure, len(order)), make(map[g.ID]*measure, len(order)), 0.0
	for i, n := range order {
		of[n.ID] = &measures[i]
		for _, arg := range n.Args {
			of[arg.ID].uses++
		}
	}
	for i, n := range order {
		full, short, depth := 1.0, 1.0, 0
		if n.Op == op.Data && n.Name == "" {
			full, short = float64(n.Shape.Len()), float64(n.Shape.Len())
		}
		if n.Op.HasBody() { // no part of a body can have a name
			full += writtenOut(n.Inner.Results)
			short = full
		}
		for _, arg := range n.Args {
			m := of[arg.ID]
			full, short, depth = full+m.inFull, short+m.withNames, max(depth, m.depth+1)
		}
		own := &measures[i]
		if own.uses > 1 && short > smallPart || own.uses > 0 && depth >= deepPart {
			parts, defined, short, depth = append(parts, n), defined+short, 1, 0
		}
		own.inFull, own.withNames, own.depth = full, short, depth
	}
	root, isShallow := measures[len(order)-1], order[len(order)-1].Depth() <= deepPart
	if root.inFull <= shortFormula || isShallow && root.inFull < 1.5*(defined+root.withNames) {
		return nil, root.inFull
	}
	return parts, defined + root.withNames
}
