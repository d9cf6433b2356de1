package gradcheck

import (
	"slices"

	g "gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
)

// mostSites bounds the places in one formula at which a slip is sought.
const mostSites = 80

// site is one occurrence of a node in a formula.
type site struct {
	node   *g.Node
	parent *site
	index  int // among the arguments of the parent
}

// sitesOf returns the occurrences in root, outermost first.
func sitesOf(root *g.Node) []*site {
	sites := []*site{{node: root}}
	for i := 0; i < len(sites) && len(sites) < mostSites; i++ {
		for k, arg := range sites[i].node.Args {
			sites = append(sites, &site{arg, sites[i], k})
		}
	}
	return sites[:min(len(sites), mostSites)]
}

// put returns the whole formula with n, broadcast to the shape of the site, in its place.
func (s *site) put(n *g.Node) *g.Node {
	n = g.Broadcast(n, s.node.Shape)
	if s.parent == nil {
		return n
	}
	args := slices.Clone(s.parent.node.Args)
	args[s.index] = n
	return s.parent.put(g.Rebuild(s.parent.node, args))
}

// fits reports whether n can stand at the site, or multiply what is there.
func (s *site) fits(n *g.Node) bool {
	joined, ok := s.node.Shape.Join(n.Shape)
	return ok && joined == s.node.Shape
}

func (s *site) isUnder(o op.Op) bool { return s.parent != nil && s.parent.node.Op == o }

// isTerm reports whether the site is a term of a sum or a branch of where.
func (s *site) isTerm() bool { return s.isUnder(op.Add) || s.isUnder(op.Where) && s.index > 0 }

// isOuterTerm reports whether the site is a term of the whole formula, constant factors aside.
func (s *site) isOuterTerm() bool {
	for above := s.parent; above != nil; above = above.parent {
		others := slices.Delete(slices.Clone(above.node.Args), s.index, s.index+1)
		isMultiple := above.node.Op == op.Mul && !slices.ContainsFunc(others, (*g.Node).HasVar)
		if above.node.Op != op.Add && !isMultiple {
			return false
		}
		s = above
	}
	return true
}

// withoutSign returns a term without its leading minus.
func withoutSign(n *g.Node) *g.Node {
	if g.IsNegated(n) {
		return g.Neg(n)
	}
	return n
}
