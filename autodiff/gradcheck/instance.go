package gradcheck

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"

	"gonum.org/v1/gonum/mat"

	g "gdsh/internal/ir/graph"
	"gdsh/internal/ir/number"
	"gdsh/internal/solve/problem"
	"gdsh/internal/sym/format"
	"gdsh/internal/verify/interval"
	"gdsh/internal/verify/ranges"
)

// instance is the problem with a number for each symbolic size.
type instance struct {
	*exercise
	binding    g.Binding
	f          *g.Function
	numeric    *problem.Objective
	defined    *problem.Routine
	offsets    []int          // where each unknown starts in a point, and then the length of a point
	given      []ranges.Exact // the bounds that a proof covers
	box        problem.Box    // those of the points that are tried
	uncertain  []int          // the entries that box fixes at a rounded value
	random     *rand.Rand
	equalities func() ([]*problem.Objective, bool)
	wallSet    featureSet
}

// instantiate makes one instance, or two if there are symbolic sizes. Different
// sizes get different values, and each a new one the second time, in the opposite order.
func (p *exercise) instantiate() error {
	roots := p.f.Roots()
	for _, name := range p.names {
		roots = append(roots, name.Formula)
	}
	for _, pt := range p.parts {
		if pt.claim != nil {
			roots = append(roots, pt.claim.Roots()...)
		}
	}
	smallest := 2
	if slices.ContainsFunc(p.claimed(), func(pt *part) bool { return format.Textbook(pt.truth) != pt.truth }) {
		smallest = 3 // two numbers always normalise to -1 and 1
	}
	for _, least := range g.LeastSizes(roots...) {
		smallest = max(smallest, least+1)
	}
	small, large := map[string]g.Dim{}, map[string]g.Dim{}
	for i, name := range p.sizes {
		small[name], large[name] = g.Fixed(smallest+i), g.Fixed(smallest+len(p.sizes)+2-i)
		if large[name] == small[name] {
			large[name] = g.Fixed(smallest + len(p.sizes) + 3)
		}
	}
	choices := []map[string]g.Dim{small, large}[:min(len(p.sizes), 1)+1]
	if p.supplied != nil {
		choices = []map[string]g.Dim{p.suppliedSizes}
	}
	for _, sizes := range choices {
		in, err := p.newInstance(sizes)
		if err != nil {
			return err
		}
		p.instances = append(p.instances, in)
	}
	return nil
}

func (p *exercise) newInstance(sizes map[string]g.Dim) (*instance, error) {
	in := &instance{exercise: p, binding: g.Binding{Sizes: sizes}, f: p.f, offsets: []int{0}}
	in.random = rand.New(rand.NewPCG(uint64(len(p.instances)), 0)) // the same points each time
	if len(sizes) > 0 {
		in.f = p.f.Bind(in.binding)
	}
	in.equalities = sync.OnceValues(in.equations)
	in.numeric = problem.New(p.ctx, in.f)
	in.defined = in.routine(problem.Defined(in.f.Guards()))
	for i, v := range in.f.Params() {
		in.offsets = append(in.offsets, in.offsets[i]+v.Shape.Len())
	}
	sides := p.over
	if len(sides) > 1 || len(sides) == 1 && len(p.parts) < len(in.f.Params()) {
		sides = make([]ranges.Exact, in.f.Len())
		switch own := sides[:in.offsets[len(p.parts)]]; {
		case len(p.over) == 1 || len(p.over) == len(p.parts):
			for i := range p.parts {
				for k := in.offsets[i]; k < in.offsets[i+1]; k++ {
					own[k] = p.over[min(i, len(p.over)-1)]
				}
			}
		case len(p.over) == len(own) && len(sizes) == 0:
			copy(own, p.over)
		default:
			return nil, fmt.Errorf("over has %d ranges; give one, one for each variable, or one for each entry",
				len(p.over))
		}
	}
	sides, err := problem.ExactBox(in.f, sides)
	in.given = sides
	in.box.Lo, in.box.Hi, in.uncertain = ranges.Inside(sides)
	return in, err
}

// bindAll returns formulas with the sizes put in.
func (in *instance) bindAll(formulas []*g.Node) []*g.Node {
	if len(in.sizes) == 0 {
		return formulas
	}
	return g.Substitute(in.binding, formulas...)
}

// claimOf returns the formula claimed for a part, with the sizes put in.
func (in *instance) claimOf(pt *part) *g.Function {
	if len(in.sizes) == 0 {
		return pt.claim
	}
	return pt.claim.Bind(in.binding)
}

// entriesOf returns the part of a point or a gradient that belongs to the ith unknown.
func (in *instance) entriesOf(i int, x []float64) []float64 { return x[in.offsets[i]:in.offsets[i+1]] }

// hull returns the range of all entries of the ith unknown.
func (in *instance) hull(i int) interval.Interval {
	if in.offsets[i] == in.offsets[i+1] {
		return interval.Entire()
	}
	hull := interval.Empty()
	for _, side := range in.given[in.offsets[i]:in.offsets[i+1]] {
		hull = hull.Hull(side.Outer())
	}
	return hull
}

// admit moves x into the bounds and onto the equalities, and makes its symmetric matrices so.
// It reports whether x is then as declared.
func (in *instance) admit(x []float64) bool {
	in.box.Clamp(x)
	in.meetEqualities(x)
	for i, v := range in.f.Params() {
		n, _ := v.Shape.Extent()
		if v.Structure == g.General || n == 0 {
			continue
		}
		a := in.entriesOf(i, x)
		for row := range n {
			for col := range row {
				a[row*n+col] = a[col*n+row]
			}
		}
		if v.Structure == g.PositiveDefinite && !isWellWithinDefinite(n, a) {
			return false
		}
	}
	return !slices.ContainsFunc(x, number.NotFinite) && !in.box.Clamp(x) && in.meetsEqualities(x)
}

func isWellWithinDefinite(n int, a []float64) bool {
	var factors mat.Cholesky
	return factors.Factorize(mat.NewSymDense(n, a)) && factors.Cond() < 1e10
}

// isInside reports whether f is defined at x. It may overflow there.
func (in *instance) isInside(x []float64) bool {
	return len(in.f.Guards()) == 0 || slices.Equal(in.defined.Run(x), []float64{1})
}

func (in *instance) isOnEdge(x []float64) bool {
	for i, v := range x {
		if v == in.box.Lo[i] || v == in.box.Hi[i] {
			return true
		}
	}
	return false
}

// routine returns the float64 program of formulas, whose sizes may be symbolic.
func (in *instance) routine(formulas ...*g.Node) *problem.Routine {
	r := in.numeric.Routine(problem.Formulas(in.bindAll(formulas)...))
	return &r
}
