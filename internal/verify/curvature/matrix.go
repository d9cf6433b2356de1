package curvature

import (
	"math/big"
	"slices"

	"gdsh/internal/ir/analysis"
	"gdsh/internal/ir/array"
	g "gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
	"gdsh/internal/verify/branch"
	"gdsh/internal/verify/enclose"
)

const (
	// largestMatrix is the side of the largest matrix of numbers that is tested.
	largestMatrix = 500
	// mostEntries bounds the arrays that are written out entry by entry.
	mostEntries = 20_000
)

// definiteness returns what the form or the numbers of the square matrix m show of v'mv.
func (r *region) definiteness(m *g.Node) definiteness {
	if d := r.definitenessByForm(m); d != unproved || !m.IsClosed() {
		return d
	}
	return r.numericDefiniteness(g.Add(m, g.Transpose(m)))
}

func (r *region) definitenessByForm(m *g.Node) definiteness {
	scalar, rest := g.SplitScalar(m)
	switch {
	case !r.spend(100):
	case !scalar.Is(1) && rest.Shape == m.Shape:
		return min(definitenessOf(r.span(scalar)), r.definiteness(rest))
	case m.Op == op.Var && m.Structure == g.PositiveDefinite:
		return definite
	case m.Op == op.Diag:
		return definitenessOf(r.span(m.Args[0]))
	case m.Op == op.Transpose:
		return r.definiteness(m.Args[0])
	case m.Op == op.Inv && r.definiteness(m.Args[0]) == definite:
		return definite
	case m.Op == op.Outer && m.Args[0].Same(m.Args[1]), m.Op == op.MatMul && g.Transpose(m.Args[0]).Same(m.Args[1]):
		return semidefinite
	case m.Op == op.MatMul:
		if middle := sandwiched(m); middle != nil {
			return min(semidefinite, r.definiteness(middle))
		}
	case m.Op == op.Add:
		best := semidefinite
		for _, term := range m.Args {
			if term.Shape != m.Shape {
				return unproved
			}
			d := r.definiteness(term)
			best = max(best, d)
			if d == unproved {
				return d
			}
		}
		return best
	}
	return unproved
}

// sandwiched returns B if the product m is A.T@B@A, and nil otherwise.
func sandwiched(m *g.Node) *g.Node {
	switch left, right := m.Args[0], m.Args[1]; {
	case left.Op == op.MatMul && g.Transpose(left.Args[0]).Same(right):
		return left.Args[1]
	case right.Op == op.MatMul && g.Transpose(left).Same(right.Args[1]):
		return right.Args[0]
	}
	return nil
}

func definitenessOf(diagonal span) definiteness {
	switch {
	case diagonal.IsPositive():
		return definite
	case diagonal.Lo >= 0:
		return semidefinite
	}
	return unproved
}

// isPositiveDefinite reports whether m is symmetric and positive definite.
func (r *region) isPositiveDefinite(m *g.Node) bool {
	return r.definiteness(m) == definite && r.isZero(g.UseSymmetry(g.Sub(m, g.Transpose(m))))
}

// numericDefiniteness tests a closed symmetric matrix: in intervals, and exactly if that fails and it is small.
func (j *job) numericDefiniteness(m *g.Node) definiteness {
	n := m.Shape.Dims[0].N
	if n > largestMatrix || !j.spend(n*n*n/8+enclose.ArrayCost(m)/64) {
		return unproved
	}
	entries, err := enclose.Enclose(j.ctx, m, nil, nil)
	if err != nil {
		return unproved
	}
	if d := branch.DefinitenessOf(entries, n); d == definite {
		return d
	}
	var exact []*big.Rat
	for _, entry := range exactEntries(m) {
		if entry.Op != op.Number || !entry.IsExact() {
			return branch.Dominance(entries, n)
		}
		exact = append(exact, entry.Value.Rat())
	}
	if exact == nil {
		return branch.Dominance(entries, n)
	}
	return j.eliminate(exact, n)
}

// exactEntries writes n out as scalar formulas with its data as rationals, or returns nil if it is large.
func exactEntries(n *g.Node) []*g.Node {
	if enclose.ArrayCost(n) > mostEntries || n.HasSymbolicSize() {
		return nil
	}
	exact := g.Rewrite([]*g.Node{n}, func(m *g.Node) *g.Node {
		if m.Op != op.Data || slices.ContainsFunc(m.Array.Data, array.IsMissing) {
			return m
		}
		return g.ExactData(m)
	})
	entries, err := g.Entries(mostEntries, exact...)
	if err != nil {
		return nil
	}
	return entries[0]
}

func (p *prover) logDet(m *g.Node, want Sign) *step {
	if want != Concave || p.degree(m) != analysis.Affine || !p.isPositiveDefinite(m) {
		return nil
	}
	s := fact("log(det(X)) is concave on positive definite matrices X")
	s.because = func() string { return "along any line it is a sum of logarithms of affine functions" }
	s.pins = []*g.Node{m}
	return s
}

func (p *prover) diagonal(n *g.Node, want Sign) *step {
	switch m := n.Args[0]; {
	case m.Op == op.Inv && want == Convex && p.degree(m.Args[0]) == analysis.Affine && p.isPositiveDefinite(m.Args[0]):
		return fact("the diagonal of inv(X) is convex on positive definite matrices X")
	case m.Op == op.MatMul:
		return p.prove(g.Reduce(op.Sum, g.Mul(m.Args[0], g.Transpose(m.Args[1])), g.Across), want)
	default:
		return p.prove(m, want).blunted()
	}
}
