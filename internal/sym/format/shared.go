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
	uses := make(map[g.ID]int, len(order))
	for _, n := range order {
		for _, arg := range n.Args {
			uses[arg.ID]++
		}
	}
	// Sizes are floats because a formula written out in full can be exponentially long.
	inFull, withNames := map[g.ID]float64{}, map[g.ID]float64{}
	depths, defined := map[g.ID]int{}, 0.0
	for _, n := range order {
		full, short, depth := 1.0, 1.0, 0
		if n.Op == op.Data && n.Name == "" {
			full, short = float64(n.Shape.Len()), float64(n.Shape.Len())
		}
		if n.Op.HasBody() { // no part of a body can have a name
			full += writtenOut(n.Inner.Results)
			short = full
		}
		for _, arg := range n.Args {
			full, short, depth = full+inFull[arg.ID], short+withNames[arg.ID], max(depth, depths[arg.ID]+1)
		}
		if uses[n.ID] > 1 && short > smallPart || uses[n.ID] > 0 && depth >= deepPart {
			parts, defined, short, depth = append(parts, n), defined+short, 1, 0
		}
		inFull[n.ID], withNames[n.ID], depths[n.ID] = full, short, depth
	}
	root, isShallow := order[len(order)-1].ID, order[len(order)-1].Depth() <= deepPart
	if inFull[root] <= shortFormula || isShallow && inFull[root] < 1.5*(defined+withNames[root]) {
		return nil, inFull[root]
	}
	return parts, defined + withNames[root]
}
