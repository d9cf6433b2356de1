package sparse

// The plan of a multifrontal factorisation (Duff and Reid, 1983; Liu, 1992). Columns of the factor with nearly the
// same pattern form a supernode, which is eliminated in one dense matrix, its front. What is left of a front is added
// to that of its parent in the elimination tree.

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
	children     int32
	below, end   int32 // the span of plan.rows and plan.inParent that has the other unknowns of its front
}

func (s *supernode) updateSize() int { return int(s.end-s.below) * int(s.end-s.below+1) / 2 }

type plan struct {
	order      []int32     // the unknown of the matrix that has each number
	supernodes []supernode // children before parents
	rows       []int32
	inParent   []int32 // the place of each of rows in the parent's front
	entries    lists   // of the matrix, by the number of their earlier unknown
	later      []int32 // the other unknown of each of entries
	inFront    []int32 // and its place in the front
	stackSize  int     // and of the updates that wait at one time
	size       int     // entries of the factor, if no pivot is delayed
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
	p.number(order, parent, amalgamate(parent, counts))
	p.listRows(a)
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

// number lists the supernodes in postorder, and numbers the unknowns to match.
func (p *plan) number(order, parent, top []int32) {
	n := len(order)
	members := groupBy(n, n, func(j int) int32 { return top[j] })
	children := groupBy(n+1, n, func(j int) int32 {
		switch {
		case top[j] != int32(j):
			return none
		case parent[j] == none:
			return int32(n)
		}
		return top[parent[j]]
	})
	preorder := make([]int32, 0, len(children.items))
	for stack := slices.Clone(children.of(int32(n))); len(stack) > 0; {
		j := stack[len(stack)-1]
		preorder, stack = append(preorder, j), append(stack[:len(stack)-1], children.of(j)...)
	}
	p.order, p.supernodes = make([]int32, 0, n), make([]supernode, 0, len(preorder))
	for _, j := range slices.Backward(preorder) {
		p.supernodes = append(p.supernodes, supernode{
			first: int32(len(p.order)), width: int32(len(members.of(j))), children: int32(len(children.of(j))),
		})
		for _, member := range members.of(j) {
			p.order = append(p.order, order[member])
		}
	}
}

// listRows finds the unknowns of each front, and the place in it of all that is added to it.
func (p *plan) listRows(a *Symmetric) {
	rank := inverse(p.order)
	p.entries = groupBy(a.N, len(a.Row), func(k int) int32 { return min(rank[a.Row[k]], rank[a.Col[k]]) })
	p.later, p.inFront = make([]int32, len(a.Row)), make([]int32, len(a.Row))
	for e, k := range p.entries.items {
		p.later[e] = max(rank[a.Row[k]], rank[a.Col[k]])
	}
	p.rows, p.inParent = make([]int32, 0, 2*a.N), make([]int32, 0, 2*a.N)
	place, listedBy := make([]int32, a.N), filled(a.N, none)
	var waiting []*supernode
	stacked := 0
	for k := range p.supernodes {
		s := &p.supernodes[k]
		children, after := waiting[len(waiting)-int(s.children):], s.first+s.width
		add := func(i int32) {
			if i >= after && listedBy[i] != s.first {
				listedBy[i], p.rows, p.inParent = s.first, append(p.rows, i), append(p.inParent, none)
			}
		}
		s.below = int32(len(p.rows))
		from, to := p.entries.start[s.first], p.entries.start[after]
		for _, i := range p.later[from:to] {
			add(i)
		}
		for _, child := range children {
			for _, i := range p.rows[child.below:child.end] {
				add(i)
			}
		}
		s.end = int32(len(p.rows))
		slices.Sort(p.rows[s.below:])
		for i := range s.width {
			place[s.first+i] = i
		}
		for i, row := range p.rows[s.below:] {
			place[row] = s.width + int32(i)
		}
		for e := from; e < to; e++ {
			p.inFront[e] = place[p.later[e]]
		}
		for _, child := range children {
			for i := child.below; i < child.end; i++ {
				p.inParent[i] = place[p.rows[i]]
			}
			stacked -= child.updateSize()
		}
		p.size += int(s.width) * int(s.width-1+2*(s.end-s.below)) / 2
		stacked += s.updateSize()
		p.stackSize = max(p.stackSize, stacked)
		waiting = append(waiting[:len(waiting)-len(children)], s)
	}
}
