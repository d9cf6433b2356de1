package sparse

// The plan of a multifrontal factorisation (Duff and Reid, 1983; Liu, 1992). Columns of the factor with nearly the
// same pattern form a supernode, which is eliminated in one dense matrix, its front. What is left of a front is added
// to that of its parent in the elimination tree. Short columns that wait for no other are leaves; see leaves.go.

import (
	"context"
	"errors"
	"slices"
)

// ErrTooDense reports a pattern whose factor would have more than [MaxEntries].
var ErrTooDense = errors.New("the factor is too dense")

// MaxEntries bounds the entries of a factor, to 2 GiB.
const MaxEntries = 1 << 28

// supernode is the plan of one front. Unknowns are numbered in their order of elimination.
type supernode struct {
	first, width int32 // its own unknowns
	children     int32 // other than leaves
	leavesEnd    int32 // its leaves follow those of the supernode before, and end here
	below, end   int32 // the span of plan.rows and plan.inParent that has the other unknowns of its front
}

func (s *supernode) updateSize() int { return int(s.end-s.below) * int(s.end-s.below+1) / 2 }

type plan struct {
	order      []int32     // the unknown of the matrix that has each number
	leaves     int         // which have the first numbers
	supernodes []supernode // children before parents
	stackSize  int         // of the updates that wait at one time
	size       int         // entries of the factor, if no pivot is delayed

	rows      []int32 // of the leaves' columns in turn, and then of the supernodes'
	inParent  []int32 // the place of each in the parent's front
	leafStart []int32 // of each leaf among rows
	leafOf    []int32 // each of those rows

	onDiagonal     []struct{ entry, unknown int32 }
	entries        lists   // of the matrix off its diagonal, by the number of their earlier unknown
	earlier, later []int32 // the unknowns of each
	inFront        []int32 // the place of the later one in the front, or for a leaf among rows
}

func newPlan(ctx context.Context, a *Symmetric) (*plan, error) {
	graph := adjacency(a)
	order, err := minimumDegree(ctx, graph)
	if err != nil {
		return nil, err
	}
	parent, counts, err := eliminationTree(ctx, graph, order)
	if err != nil {
		return nil, err
	}
	p := &plan{}
	p.number(order, parent, counts)
	p.listEntries(a)
	p.listRows()
	return p, nil
}

func inverse(order []int32) []int32 {
	rank := make([]int32, len(order))
	for k, i := range order {
		rank[i] = int32(k)
	}
	return rank
}

// eliminationTree returns the parent of each column of the factor, and its number of entries below the diagonal.
// The entries of a row are the columns on the ways up the tree from its entries in the matrix.
func eliminationTree(ctx context.Context, graph lists, order []int32) (parent, counts []int32, _ error) {
	n, rank := len(order), inverse(order)
	parent, counts = filled(n, none), make([]int32, n)
	reachedBy, total := filled(n, none), 0
	for i := range int32(n) {
		for _, neighbour := range graph.of(order[i]) {
			for j := rank[neighbour]; j < i && reachedBy[j] != i; j = parent[j] {
				if parent[j] == none {
					parent[j] = i
				}
				reachedBy[j] = i
				counts[j]++
				total++
			}
		}
		if total > MaxEntries {
			return nil, nil, ErrTooDense
		}
		if i%256 == 0 && ctx.Err() != nil {
			return nil, nil, ctx.Err()
		}
	}
	return parent, counts, nil
}

// amalgamate returns the last column of the supernode of each column. A child joins its parent if the zeros that this
// stores cost less than a front of its own. Siblings with the same pattern, as the rows of a table of data have, are
// put together in blocks so that they update their parent by one matrix product.
func amalgamate(parent, counts []int32) (top []int32) {
	n := len(parent)
	children := groupBy(n, n, func(j int) int32 { return parent[j] })
	top, width := make([]int32, n), filled(n, 1)
	for j := range int32(n) {
		top[j] = j
		block := int32(none)
		for _, child := range slices.Backward(children.of(j)) {
			front, left := int(width[j]+counts[j]), int(counts[child])
			zeros := int(width[child]) * (front - left)
			switch {
			case zeros*(8+front/16) <= 24+left*left:
				top[child] = j
			case counts[child] <= counts[j]:
				continue
			case block != none && width[block]+width[child] <= min(panelWidth, counts[child]+1):
				top[child] = block
			default:
				block = child
				continue
			}
			width[top[child]] += width[child]
		}
	}
	for j := n - 1; j >= 0; j-- {
		top[j] = top[top[j]]
	}
	return top
}

// number lists the supernodes in postorder, and numbers the unknowns to match: first their leaves, then their own.
func (p *plan) number(order, parent, counts []int32) {
	n, top := len(order), amalgamate(parent, counts)
	members, hasChildren := groupBy(n, n, func(j int) int32 { return top[j] }), make([]bool, n+1)
	above := filled(n, none) // the supernode of the parent of each supernode, or n for a root
	for j, up := range parent {
		if top[j] == int32(j) {
			above[j] = int32(n)
			if up != none {
				above[j] = top[up]
			}
			hasChildren[above[j]] = true
		}
	}
	// The leaves of supernode j are listed at 2j, and its other children at 2j + 1.
	children := groupBy(2*n+2, n, func(j int) int32 {
		switch {
		case above[j] == none:
			return none
		case len(members.of(int32(j))) == 1 && !hasChildren[j] && counts[j] < shortLoop:
			return 2 * above[j]
		}
		return 2*above[j] + 1
	})
	var preorder []int32
	for stack := slices.Clone(children.of(int32(2*n + 1))); len(stack) > 0; {
		j := stack[len(stack)-1]
		preorder, stack = append(preorder, j), append(stack[:len(stack)-1], children.of(2*j+1)...)
	}
	slices.Reverse(preorder)
	p.order, p.supernodes = make([]int32, 0, n), make([]supernode, len(preorder))
	numberNext := func(columns []int32) {
		for _, j := range columns {
			p.order = append(p.order, order[j])
		}
	}
	for k, j := range preorder {
		numberNext(children.of(2 * j))
		p.supernodes[k].leavesEnd = int32(len(p.order))
	}
	numberNext(children.of(int32(2 * n)))
	p.leaves = len(p.order)
	for k, j := range preorder {
		s := &p.supernodes[k]
		s.first, s.width, s.children = int32(len(p.order)), int32(len(members.of(j))), int32(len(children.of(2*j+1)))
		numberNext(members.of(j))
	}
}

// listEntries sorts the entries of the matrix by the new numbers.
func (p *plan) listEntries(a *Symmetric) {
	rank := inverse(p.order)
	p.onDiagonal = slices.Grow(p.onDiagonal, a.N)
	p.entries = groupBy(a.N, len(a.Row), func(k int) int32 {
		i, j := rank[a.Row[k]], rank[a.Col[k]]
		if i == j {
			p.onDiagonal = append(p.onDiagonal, struct{ entry, unknown int32 }{int32(k), i})
			return none
		}
		return min(i, j)
	})
	count := len(p.entries.items)
	p.earlier, p.later, p.inFront = make([]int32, count), make([]int32, count), make([]int32, count)
	for e, k := range p.entries.items {
		i, j := rank[a.Row[k]], rank[a.Col[k]]
		p.earlier[e], p.later[e] = min(i, j), max(i, j)
	}
}

// listRows finds the unknowns of each front, and the place in it of all that is added to it.
func (p *plan) listRows() {
	n := len(p.order)
	p.rows = make([]int32, 0, len(p.later)+n)
	place, listedBy := make([]int32, n), filled(n, none)
	p.listLeafRows(place)
	p.inParent = make([]int32, len(p.rows), cap(p.rows))
	var waiting []*supernode
	stacked, firstLeaf := 0, int32(0)
	for k := range p.supernodes {
		s := &p.supernodes[k]
		children, after := waiting[len(waiting)-int(s.children):], s.first+s.width
		add := func(rows []int32) {
			for _, i := range rows {
				if i >= after && listedBy[i] != s.first {
					listedBy[i], p.rows, p.inParent = s.first, append(p.rows, i), append(p.inParent, none)
				}
			}
		}
		locate := func(places, rows []int32) {
			for k, i := range rows {
				places[k] = place[i]
			}
		}
		s.below = int32(len(p.rows))
		from, to := p.entries.start[s.first], p.entries.start[after]
		leafFrom, leafTo := p.leafStart[firstLeaf], p.leafStart[s.leavesEnd]
		add(p.later[from:to])
		add(p.rows[leafFrom:leafTo])
		for _, child := range children {
			add(p.rows[child.below:child.end])
		}
		s.end = int32(len(p.rows))
		slices.Sort(p.rows[s.below:])
		for i := range s.width {
			place[s.first+i] = i
		}
		for i, row := range p.rows[s.below:] {
			place[row] = s.width + int32(i)
		}
		locate(p.inFront[from:], p.later[from:to])
		locate(p.inParent[leafFrom:], p.rows[leafFrom:leafTo])
		for _, child := range children {
			locate(p.inParent[child.below:], p.rows[child.below:child.end])
			stacked -= child.updateSize()
		}
		p.size += int(s.width) * int(s.width-1+2*(s.end-s.below)) / 2
		stacked += s.updateSize()
		p.stackSize = max(p.stackSize, stacked)
		waiting, firstLeaf = append(waiting[:len(waiting)-len(children)], s), s.leavesEnd
	}
}
