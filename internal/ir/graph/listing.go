package graph

import "slices"

// A Listing numbers the distinct nodes under some roots, arguments before their uses and from left to right.
// A pass that keeps its notes by these numbers looks up no ID, which on a large graph is a miss in the cache.
type Listing struct {
	Nodes []*Node
	Roots []int32 // the number of each root

	args    []int32 // those of each node in turn
	argsEnd []int32
	slots   []listingSlot // open addressing
}

// A listingSlot holds just enough of an ID to pass over most other nodes without reading them.
type listingSlot struct {
	hash  uint32
	after int32 // one more than the node's number, or 0 if the slot is free
}

// Unlisted is the number of a node that a listing leaves out.
const Unlisted = -1

// List returns the listing of all nodes under roots.
func List(roots ...*Node) *Listing { return ListWithin(func(*Node) bool { return true }, roots...) }

// ListWithin is List, but leaves out each node that within rejects, and does not look under it.
func ListWithin(within func(*Node) bool, roots ...*Node) *Listing {
	type visit struct {
		node *Node
		rest []*Node
	}
	l := new(Listing)
	l.grow()
	stack := append(make([]visit, 0, 32), visit{rest: roots})
	numbers := make([]int32, 0, 32) // of the arguments so far of each node on the stack
	for {
		top := &stack[len(stack)-1]
		switch {
		case len(top.rest) > 0:
			next := top.rest[0]
			top.rest = top.rest[1:]
			if !within(next) {
				numbers = append(numbers, Unlisted)
			} else if number := l.Number(next); number != Unlisted {
				numbers = append(numbers, number)
			} else {
				stack = append(stack, visit{next, next.Args})
			}
		case top.node == nil:
			l.Roots = numbers
			return l
		default:
			first := len(numbers) - len(top.node.Args)
			numbers = append(numbers[:first], l.add(top.node, numbers[first:]))
			stack = stack[:len(stack)-1]
		}
	}
}

// Args returns the numbers of the arguments of node i.
func (l *Listing) Args(i int) []int32 {
	if i == 0 {
		return l.args[:l.argsEnd[0]]
	}
	return l.args[l.argsEnd[i-1]:l.argsEnd[i]]
}

// Number returns the number of n, or Unlisted.
func (l *Listing) Number(n *Node) int32 {
	hash := uint32(n.ID[0])
	for i := hash; ; i++ {
		slot := l.slots[i&uint32(len(l.slots)-1)]
		if slot.after == 0 || slot.hash == hash && l.Nodes[slot.after-1].ID == n.ID {
			return slot.after - 1
		}
	}
}

func (l *Listing) add(n *Node, args []int32) int32 {
	if 2*len(l.Nodes) == len(l.slots) {
		l.grow()
	}
	l.Nodes, l.args = append(l.Nodes, n), append(l.args, args...)
	l.argsEnd = append(l.argsEnd, int32(len(l.args)))
	l.place(listingSlot{uint32(n.ID[0]), int32(len(l.Nodes))})
	return int32(len(l.Nodes) - 1)
}

func (l *Listing) place(slot listingSlot) {
	i, mask := slot.hash, uint32(len(l.slots)-1)
	for l.slots[i&mask].after != 0 {
		i++
	}
	l.slots[i&mask] = slot
}

// grow doubles all the room at once: append alone would copy a long list five times over.
func (l *Listing) grow() {
	old, more := l.slots, max(16, len(l.Nodes))
	l.slots = make([]listingSlot, 2*(len(l.Nodes)+more))
	l.Nodes, l.argsEnd, l.args = slices.Grow(l.Nodes, more), slices.Grow(l.argsEnd, more), slices.Grow(l.args, 2*more)
	for _, slot := range old {
		if slot.after != 0 {
			l.place(slot)
		}
	}
}
