package graph

import (
	"slices"

	"gdsh/internal/ir/op"
)

// Domain is a set of guards that is cheap to join with others. The nil Domain is everywhere.
type Domain struct {
	guards []Guard
	parts  []*Domain
	open   bool // some guard has an unknown
}

// DomainFrom returns the domain on which all of guards hold.
func DomainFrom(guards []Guard) *Domain {
	if len(guards) == 0 {
		return nil
	}
	return &Domain{guards: guards, open: slices.ContainsFunc(guards, func(g Guard) bool {
		return !g.Arg.IsClosed() || g.When != nil && !g.When.IsClosed()
	})}
}

// IsClosed reports whether the guards of d can be computed as they are.
func (d *Domain) IsClosed() bool { return d == nil || !d.open }

// Intersect returns the domain that lies in all of domains.
func Intersect(domains ...*Domain) *Domain {
	var parts []*Domain
	for _, d := range domains {
		if d != nil && (len(parts) == 0 || d != parts[len(parts)-1]) {
			parts = append(parts, d)
		}
	}
	switch len(parts) {
	case 0:
		return nil
	case 1:
		return parts[0]
	}
	return &Domain{parts: parts, open: slices.ContainsFunc(parts, func(d *Domain) bool { return d.open })}
}

// When returns the domain of a formula that is only used where condition holds.
func (d *Domain) When(condition *Node) *Domain {
	var parts []*Domain
	for _, g := range d.Guards() {
		if g.When == nil {
			g.When = condition
		} else if _, fits := g.When.Shape.Join(condition.Shape); fits {
			g.When = And(condition, g.When)
		}
		if _, fits := g.When.Shape.Join(g.Arg.Shape); !fits { // the guard lies under a reduction
			g.When = Reduce(op.Largest, asCondition(g.When), All)
		}
		parts = append(parts, Guarded(g))
	}
	return Intersect(parts...)
}

// Guards returns the distinct guards of d in the order in which they were met.
func (d *Domain) Guards() []Guard {
	if d == nil {
		return nil
	}
	var guards []Guard
	var distinct keyIndex
	visited := map[*Domain]bool{}
	for stack := []*Domain{d}; len(stack) > 0; {
		top := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		if visited[top] {
			continue
		}
		visited[top] = true
		for _, g := range top.guards {
			key := g.Arg.ID.with(uint64(g.Need))
			if g.When != nil {
				key = key.withID(g.When.ID)
			}
			if _, seen := distinct.slot(key); !seen {
				guards = append(guards, g)
			}
		}
		for _, part := range slices.Backward(top.parts) {
			stack = append(stack, part)
		}
	}
	return guards
}
