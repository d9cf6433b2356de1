package graph

import (
	"math/bits"
	"slices"

	"gdsh/internal/base/xslices"
	"gdsh/internal/ir/op"
)

// Cofactors returns the gradient of det(a), differentiated along each of directions. Unlike its usual formula,
// for which see [ByInverse], it is defined at a singular matrix too.
func Cofactors(a *Node, directions ...*Node) *Node {
	size := a.Shape.Dims[0]
	if slices.ContainsFunc(directions, (*Node).IsZero) || size.Known() && len(directions) >= size.N {
		return Broadcast(Zero, a.Shape)
	}
	scalars, args := make([]*Node, len(directions)), append([]*Node{a}, directions...)
	for i, direction := range directions {
		scalars[i], args[i+1] = SplitScalar(direction)
	}
	return Mul(append(scalars, build(op.Cofactors, a.Shape, args...))...)
}

// ByInverse writes the Cofactors under roots as a textbook would, starting with det(a)*inv(a).T.
func ByInverse(roots ...*Node) []*Node {
	return Transform(roots, OrderWithin((*Node).HasArray, roots...), func(n *Node, args []*Node) *Node {
		if n.Op != op.Cofactors {
			return Rebuild(n, args)
		}
		// For each set of directions, the derivative of adj(a) along them over det(a), from adj(a)@a = det(a)*I.
		inverse, directions := Inv(args[0]), args[1:]
		along := append(make([]*Node, 0, 1<<len(directions)), inverse)
		for set := uint(1); set < 1<<len(directions); set++ {
			var products []*Node
			for rest := set; rest != 0; rest &= rest - 1 {
				k := bits.TrailingZeros(rest)
				products = append(products, MatMul(along[set&^(1<<k)], directions[k]))
			}
			along = append(along, Sub(Mul(Trace(products[0]), inverse), MatMul(Add(products...), inverse)))
		}
		return Mul(Det(args[0]), Transpose(along[len(along)-1]))
	})
}

// minors expands determinants along their first row, sharing the minors they have in common.
// With directions it gives their derivatives along all of those.
type minors struct {
	entries    []*Node
	directions [][]*Node
	size       int
	known      map[minor]*Node
}

// A minor is three sets: the rows and the columns that are struck out, and the directions that have been taken.
type minor struct{ rows, cols, taken uint }

func newMinors(entries []*Node, size int, directions ...[]*Node) minors {
	return minors{entries: entries, directions: directions, size: size, known: map[minor]*Node{}}
}

func minorsOf(a *Node) minors {
	entries := make([]*Node, a.Shape.Len())
	for i := range entries {
		entries[i] = Item(a, i)
	}
	return newMinors(entries, a.Shape.Dims[0].N)
}

func (m minors) of(key minor) *Node {
	row := bits.TrailingZeros(^key.rows)
	if row == m.size {
		return Bool(bits.OnesCount(key.taken) == len(m.directions))
	}
	if m.known[key] != nil {
		return m.known[key]
	}
	var terms []*Node
	for col, sign := 0, 1; col < m.size; col++ {
		if key.cols&(1<<col) != 0 {
			continue
		}
		at, rest := row*m.size+col, minor{key.rows | 1<<row, key.cols | 1<<col, key.taken}
		terms = append(terms, Mul(Int(sign), m.entries[at], m.of(rest)))
		for k, direction := range m.directions {
			if key.taken&(1<<k) == 0 {
				rest.taken = key.taken | 1<<k
				terms = append(terms, Mul(Int(sign), direction[at], m.of(rest)))
			}
		}
		sign = -sign
	}
	m.known[key] = Add(terms...)
	return m.known[key]
}

func (m minors) det() *Node { return m.of(minor{}) }

func (m minors) cofactor(row, col int) *Node {
	return Mul(Int(1-2*((row+col)%2)), m.of(minor{rows: 1 << row, cols: 1 << col}))
}

func (m minors) adjugate() []*Node {
	entries := make([]*Node, len(m.entries))
	for i := range entries {
		entries[i] = m.cofactor(i%m.size, i/m.size)
	}
	return entries
}

func (m minors) inverse() []*Node {
	return xslices.Map(m.adjugate(), func(entry *Node) *Node { return Div(entry, m.det()) })
}
