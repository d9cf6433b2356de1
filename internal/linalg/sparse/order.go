package sparse

// Approximate minimum degree (Amestoy, Davis and Duff, 1996). Eliminating an unknown joins its neighbours into a
// clique. The graph keeps each clique as one "element" that lists its variables, so it never grows. The next pivot is
// the variable with the least bound on its number of neighbours. Variables with the same neighbours are merged, and
// an element that lies within a newer one is absorbed by it.

import (
	"cmp"
	"context"
	"math"
	"slices"
)

// vertex is a variable of the quotient graph or, once eliminated, an element.
type vertex struct {
	list       []int32 // of a variable, its elements and then its variables; of an element, its variables
	elements   int32   // how many of list are elements
	weight     int32   // the unknowns that a variable stands for; 0 once it is merged, eliminated or put off
	degree     int32   // of a variable, the bound on its neighbours; of an element, the weight of its variables
	outside    int32   // the weight of an element's variables that are not in the newest element
	seen       int32   // the last pivot that reached it
	next, prev int32   // among the variables of the same degree, or next with the same hash
	merged     int32   // the next unknown that is eliminated with it
	last       int32   // the end of that chain
	hash       uint32
	absorbed   bool
}

type quotientGraph struct {
	vertices  []vertex
	byDegree  []int32 // the first variable of each degree
	byHash    []int32
	marks     []int // for comparing lists
	mark      int
	least     int32 // no variable has a lower degree
	remaining int32
	arena     []int32 // room for the lists of elements
}

// minimumDegree returns the unknowns in an order of elimination that causes little fill.
func minimumDegree(ctx context.Context, graph lists) ([]int32, error) {
	n := len(graph.start) - 1
	dense := denseUnknowns(graph)
	q := newQuotientGraph(graph, dense)
	order := make([]int32, 0, n)
	for pivots := 0; q.remaining > 0; pivots++ {
		if pivots%256 == 0 && ctx.Err() != nil {
			return nil, ctx.Err()
		}
		for q.byDegree[q.least] == none {
			q.least++
		}
		pivot := q.byDegree[q.least]
		q.eliminate(pivot)
		for i := pivot; i != none; i = q.vertices[i].merged {
			order = append(order, i)
		}
	}
	return append(order, dense...), nil
}

// denseUnknowns returns, by rising degree, those that go last unexamined because their lists would be scanned at
// almost every step: all with more than 10√n neighbours, as in the paper's code, and those with ten times the mean
// as long as they are so few that a full block of them costs less than the scans.
func denseUnknowns(graph lists) (dense []int32) {
	n := len(graph.start) - 1
	degree := func(i int32) int { return len(graph.of(i)) }
	always := max(16, int(10*math.Sqrt(float64(n))))
	for i := range int32(n) {
		if degree(i) > min(always, max(40, 10*len(graph.items)/n)) {
			dense = append(dense, i)
		}
	}
	slices.SortStableFunc(dense, func(i, j int32) int { return cmp.Compare(degree(i), degree(j)) })
	for len(dense) > 0 && degree(dense[0]) <= always && len(dense) > 4*degree(dense[0]) {
		dense = dense[1:]
	}
	return dense
}

func newQuotientGraph(graph lists, dense []int32) *quotientGraph {
	n := len(graph.start) - 1
	q := &quotientGraph{
		vertices: make([]vertex, n), byDegree: filled(n+1, none), byHash: filled(n, none), marks: make([]int, n),
		remaining: int32(n - len(dense)),
	}
	own := lists{graph.start, slices.Clone(graph.items)}
	for i := range int32(n) {
		q.vertices[i] = vertex{list: own.of(i), weight: 1, seen: none, merged: none, last: i}
	}
	for _, i := range dense {
		q.vertices[i].weight = 0
	}
	for i := int32(n) - 1; i >= 0; i-- {
		if v := &q.vertices[i]; v.weight > 0 {
			for _, j := range v.list {
				v.degree += q.vertices[j].weight
			}
			q.link(i)
		}
	}
	return q
}

func (q *quotientGraph) link(i int32) {
	v := &q.vertices[i]
	v.prev, v.next = none, q.byDegree[v.degree]
	if v.next != none {
		q.vertices[v.next].prev = i
	}
	q.byDegree[v.degree], q.least = i, min(q.least, v.degree)
}

func (q *quotientGraph) unlink(i int32) {
	v := &q.vertices[i]
	if v.next != none {
		q.vertices[v.next].prev = v.prev
	}
	if v.prev != none {
		q.vertices[v.prev].next = v.next
	} else {
		q.byDegree[v.degree] = v.next
	}
}

// eliminate turns the pivot into an element, and brings the degrees of its neighbours up to date.
func (q *quotientGraph) eliminate(pivot int32) {
	p := &q.vertices[pivot]
	q.unlink(pivot)
	q.remaining -= p.weight
	p.weight = 0
	clique := q.gather(pivot)
	q.measureElements(pivot, clique)
	for _, i := range clique {
		q.prune(pivot, i)
	}
	for _, i := range clique {
		q.mergeTwins(i)
	}
	p.list, p.degree = clique[:0], 0
	for _, i := range clique {
		if weight := q.vertices[i].weight; weight > 0 {
			p.list, p.degree = append(p.list, i), p.degree+weight
		}
	}
	for _, i := range p.list {
		v := &q.vertices[i]
		v.degree = min(v.degree+p.degree, q.remaining) - v.weight
		q.link(i)
	}
}

// gather returns the variables next to the pivot, directly or through its elements, which it absorbs.
func (q *quotientGraph) gather(pivot int32) []int32 {
	p := &q.vertices[pivot]
	if cap(q.arena) < int(p.degree) {
		q.arena = make([]int32, 0, len(q.vertices))
	}
	clique := q.arena
	add := func(variables []int32) {
		for _, i := range variables {
			if v := &q.vertices[i]; v.weight > 0 && v.seen != pivot {
				v.seen, clique = pivot, append(clique, i)
				q.unlink(i)
			}
		}
	}
	for _, e := range p.list[:p.elements] {
		if element := &q.vertices[e]; !element.absorbed {
			add(element.list)
			element.absorbed, element.list = true, nil
		}
	}
	add(p.list[p.elements:])
	q.arena = clique[len(clique):]
	return clique
}

// measureElements finds how much of each element that meets the clique lies outside it.
func (q *quotientGraph) measureElements(pivot int32, clique []int32) {
	for _, i := range clique {
		v := &q.vertices[i]
		for _, e := range v.list[:v.elements] {
			element := &q.vertices[e]
			if element.seen != pivot {
				element.seen, element.outside = pivot, element.degree
			}
			element.outside -= v.weight
		}
	}
}

// prune drops from the list of variable i what the pivot's element covers, and bounds its degree outside that.
func (q *quotientGraph) prune(pivot, i int32) {
	v := &q.vertices[i]
	kept, degree, hash := v.list[:0], int32(0), uint32(0)
	for _, e := range v.list[:v.elements] {
		element := &q.vertices[e]
		element.absorbed = element.absorbed || element.outside == 0
		if !element.absorbed {
			kept, degree, hash = append(kept, e), min(degree+element.outside, q.remaining), hash+uint32(e)
		}
	}
	elements := len(kept)
	for _, j := range v.list[v.elements:] {
		if other := &q.vertices[j]; other.weight > 0 && other.seen != pivot {
			kept, degree, hash = append(kept, j), degree+other.weight, hash+uint32(j)
		}
	}
	if len(kept) == 0 { // eliminating it next causes no fill
		q.remaining -= v.weight
		q.join(pivot, i)
		return
	}
	kept = append(kept, pivot) // there is room, as the pivot or one of its elements has gone
	kept[elements], kept[len(kept)-1] = pivot, kept[elements]
	v.list, v.elements, v.degree = kept, int32(elements+1), min(v.degree, degree)
	v.hash = hash % uint32(len(q.byHash))
	v.next, q.byHash[v.hash] = q.byHash[v.hash], i
}

// join has variable j eliminated right after i.
func (q *quotientGraph) join(i, j int32) {
	v, other := &q.vertices[i], &q.vertices[j]
	q.vertices[v.last].merged, v.last = j, other.last
	other.weight, other.list = 0, nil
}

// mergeTwins merges the variables with equal lists among those that have the hash of the given one.
func (q *quotientGraph) mergeTwins(variable int32) {
	bucket := &q.byHash[q.vertices[variable].hash]
	for i := *bucket; i != none; i = q.vertices[i].next {
		v := &q.vertices[i]
		if v.weight == 0 || v.next == none {
			continue
		}
		q.mark++
		for _, j := range v.list {
			q.marks[j] = q.mark
		}
		unmarked := func(j int32) bool { return q.marks[j] != q.mark }
		for j := v.next; j != none; j = q.vertices[j].next {
			if other := &q.vertices[j]; len(other.list) == len(v.list) && !slices.ContainsFunc(other.list, unmarked) {
				v.weight += other.weight
				q.join(i, j)
			}
		}
	}
	*bucket = none
}
