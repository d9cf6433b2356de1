package gradcheck

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"gdsh/autodiff"
	"gdsh/internal/base/prose"
	"gdsh/internal/base/xslices"
	g "gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
	"gdsh/internal/solve/problem"
	"gdsh/internal/sym/format"
	"gdsh/internal/verify/ranges"
	"gdsh/lang"
)

// exercise is one check.
type exercise struct {
	ctx       context.Context
	f         *g.Function // see setOutput; its parameters are followed by the other unknowns that it has
	output    *g.Node     // the function's value
	upstream  *g.Node     // or nil
	names     format.Names
	used      format.Names // those of names that the function and the claims are written by
	unknowns  map[string]int
	over      []ranges.Exact
	facts     *ranges.Facts
	zeros     []*g.Node // what is assumed to be 0; the other assumptions are guards of f
	assumes   bool
	hasVolume bool     // no range is a single number, and no equality is assumed
	sizes     []string // the symbolic ones
	parts     []*part  // one for each parameter
	plateau   *g.Node  // see findPlateau
	code      func(grad, x []float64)
	tol       float64
	instances []*instance

	supplied      [][]float64 // the points of claims that are numbers
	suppliedSizes map[string]g.Dim
}

// part is the derivative by one parameter, and what is found of the claim for it.
type part struct {
	variable *g.Node
	shape    g.Shape // of the derivative
	truth    *g.Node
	claim    *g.Function // nil unless it is a formula
	numbers  [][]float64 // the claim at each supplied point

	precision, pointPrecision precision // of numbers or code

	proof    proof
	residual *g.Node // claim - truth, if that has an exact form
	findings []finding
	doubt    string // why agreement at all points tried does not settle it
	flaw     string // why even algebra, which leaves out single points, does not
}

func (pt *part) name() string { return lang.QuoteName(pt.variable.Name) }

func newExercise(ctx context.Context, f *g.Function, options Options) (*exercise, error) {
	if f == nil || f.Body() == nil {
		return nil, errNoClaim
	}
	if !(options.Tol >= 0 && options.Tol < 1) {
		return nil, errors.New("tol must be at least 0 and less than 1")
	}
	p := &exercise{ctx: ctx, over: ranges.Given(options.ExactOver, options.Over), unknowns: map[string]int{}}
	f, err := p.setOutput(f, (*g.Function)(options.Upstream))
	if err != nil {
		return nil, err
	}
	f, err = f.Assuming(xslices.Map(options.Assume, func(c *autodiff.Func) *g.Function { return (*g.Function)(c) })...)
	if err != nil {
		return nil, err
	}
	zeros, guards := g.Equalities(f.Guards())
	p.zeros, p.assumes, p.tol = zeros, len(options.Assume) > 0, options.Tol
	p.hasVolume = zeros == nil &&
		!slices.ContainsFunc(p.over, func(r ranges.Exact) bool { return r.Nearest().IsPoint() })
	var params []*g.Node
	for _, v := range slices.Concat(f.Params(), g.Vars(f.Roots()...)) {
		if _, seen := p.unknowns[v.Name]; !seen {
			p.unknowns[v.Name], params = len(params), append(params, v)
		}
	}
	for _, v := range f.Params() {
		p.parts = append(p.parts, &part{variable: v})
	}
	p.f = g.NewFunction(params, f.Body(), guards)
	p.sizes = slices.Sorted(maps.Keys(g.LeastSizes(slices.Concat(params, f.Roots())...)))
	for text, formula := range options.Names {
		if formula != nil && (*g.Function)(formula).Body() != nil {
			p.names = append(p.names, format.Name{Text: text, Formula: g.UseSymmetry((*g.Function)(formula).Body())})
		}
	}
	p.names = slices.DeleteFunc(p.names.For(params), func(n format.Name) bool {
		sizes := slices.Collect(maps.Keys(g.LeastSizes(n.Formula)))
		return slices.ContainsFunc(sizes, func(size string) bool { return !slices.Contains(p.sizes, size) })
	})
	return p, nil
}

// partFor returns the part that a claim under a name is for, with the shape that it must have.
func (p *exercise) partFor(name string) (pt *part, err error) {
	i, known := p.unknowns[name]
	if !known || i >= len(p.parts) {
		return nil, p.strangerError("the claim is for", name)
	}
	pt = p.parts[i]
	pt.shape, err = p.derivativeShape(pt.variable)
	return pt, err
}

func (p *exercise) addClaim(name string, claim *g.Function) error {
	pt, err := p.partFor(name)
	switch {
	case err != nil:
		return err
	case claim == nil || claim.Body() == nil:
		return fmt.Errorf("the claim for %s is nil", lang.QuoteName(name))
	}
	roots := claim.Roots()
	for _, v := range g.Vars(roots...) {
		k, known := p.unknowns[v.Name]
		if !known {
			return p.strangerError("the claim uses", v.Name)
		}
		if own := p.f.Params()[k]; own.Shape != v.Shape {
			return fmt.Errorf("%s is %s in the function, but %s in the claim; declare it alike in both",
				lang.QuoteName(v.Name), own.Shape.Kind(), v.Shape.Kind())
		}
	}
	for _, size := range slices.Sorted(maps.Keys(g.LeastSizes(roots...))) {
		if !slices.Contains(p.sizes, size) {
			return fmt.Errorf("the claim uses the size %s, which the function does not have", lang.QuoteName(size))
		}
	}
	switch body := claim.Body(); {
	case body.Shape.IsScalar(): // a number goes with anything
		claim = claim.WithBody(g.Broadcast(body, pt.shape))
	case p.isJacobian() && pt.shape.Rank == 1 && body.Shape == g.Matrix(pt.shape.Dims[0], g.Fixed(1)):
		claim = claim.WithBody(g.Reshape(body, pt.shape))
	}
	pt.claim = claim
	return nil
}

func (p *exercise) strangerError(what, name string) error {
	var names []string
	for _, pt := range p.parts {
		names = append(names, pt.name())
	}
	return fmt.Errorf("%s %s, which is not a variable of the function; it has %s",
		what, lang.QuoteName(name), prose.List(names, longestList))
}

// splitClaim divides a claim for the whole gradient, or the columns of one for a Jacobian, among the parameters.
func (p *exercise) splitClaim(claim *g.Function) (map[string]*autodiff.Func, error) {
	params := p.f.Params()[:len(p.parts)]
	if len(params) == 1 {
		return map[string]*autodiff.Func{params[0].Name: (*autodiff.Func)(claim)}, nil
	}
	if claim.Body() == nil || len(params) == 0 {
		return nil, errors.New("check needs a function that has variables, and a claim")
	}
	var pairs []string
	length, known := 0, true
	for _, v := range params {
		pairs = append(pairs, lang.QuoteName(v.Name)+": ...")
		length, known = length+v.Shape.Len(), known && v.Shape.Known()
	}
	body, whole := claim.Body(), g.Vector(g.Fixed(length))
	var rows g.Place
	if p.isJacobian() {
		whole, rows = g.Matrix(p.output.Shape.Dims[0], g.Fixed(length)), g.Place{g.Whole(p.output.Shape.Dims[0])}
	}
	if !known || body.Shape != whole {
		needed := ""
		if known && p.isJacobian() {
			needed = ", not " + whole.Kind() + " with a column for each"
		}
		return nil, fmt.Errorf("the function has %d variables, and the claim is %s%s; "+
			"give the derivatives by name, as in {%s}",
			len(params), body.Shape.Kind(), needed, strings.Join(pairs[:min(len(pairs), longestList)], ", "))
	}
	entries := make([]*g.Node, len(params))
	offset := 0
	for i, v := range params {
		span := g.Run(g.Fixed(offset), g.Fixed(v.Shape.Len()))
		if v.Shape.IsScalar() {
			span = g.At(g.Fixed(offset))
		}
		entries[i] = g.Index(body, slices.Concat(rows, g.Place{span}))
		if rows == nil {
			entries[i] = g.Reshape(entries[i], v.Shape)
		} else if v.Shape.IsScalar() && body.Op == op.Scatter && body.Shape.Known() { // as it was typed
			column := make([]*g.Node, entries[i].Shape.Len())
			for row := range column {
				column[row] = g.Item(body, row*length+offset)
			}
			entries[i] = g.Stack(column...)
		}
		offset += v.Shape.Len()
	}
	claims := make(map[string]*autodiff.Func, len(params))
	for i, guards := range shareGuards(claim.Guards(), entries) {
		claims[params[i].Name] = (*autodiff.Func)(g.NewFunction(claim.Params(), entries[i], guards))
	}
	return claims, nil
}

// shareGuards gives each guard to the entries that have its argument, or to all if none has.
func shareGuards(guards []g.Guard, entries []*g.Node) [][]g.Guard {
	users := map[g.ID][]int{}
	for i := 0; i < len(entries) && len(guards) > 0; i++ {
		for _, n := range g.Order(entries[i]) {
			if isPartial(n) {
				for _, under := range g.Order(n.Args...) {
					users[under.ID] = append(users[under.ID], i)
				}
			}
		}
	}
	shared := make([][]g.Guard, len(entries))
	for _, guard := range guards {
		for i := range entries {
			if owners := users[guard.Arg.ID]; owners == nil || slices.Contains(owners, i) {
				shared[i] = append(shared[i], guard)
			}
		}
	}
	return shared
}

func isPartial(n *g.Node) bool { return n.Op.IsElementwise() && g.DomainOf(n.Op, "", n.Args...) != nil }

// claimed returns the parts that there is a claim for.
func (p *exercise) claimed() []*part {
	return slices.DeleteFunc(slices.Clone(p.parts), p.isUnchecked)
}

func (p *exercise) isUnchecked(pt *part) bool {
	return pt.claim == nil && pt.numbers == nil && p.code == nil
}

func (pt *part) hasWrongShape() bool {
	return pt.claim != nil && pt.claim.Body().Shape != pt.shape
}

func (p *exercise) check() (*Report, error) {
	if err := p.differentiate(p.claimed()); err != nil {
		return nil, err
	}
	if err := p.instantiate(); err != nil {
		return nil, err
	}
	if err := problem.Check(p.ctx, p.instances[0].f); err != nil {
		return nil, err
	}
	p.facts = p.knownRanges()
	p.plateau = p.findPlateau()
	var open []*part
	for _, pt := range p.claimed() {
		if pt.hasWrongShape() {
			continue
		}
		pt.proof = p.prove(pt)
		if pt.proof != provedEverywhere {
			open = append(open, pt)
		}
		if pt.proof == unproved && pt.claim != nil {
			pt.residual = p.residual(pt)
		}
	}
	if err := p.compare(open); err != nil {
		return nil, err
	}
	p.findUsedNames()
	report := p.report()
	if err := p.ctx.Err(); err != nil {
		return nil, err
	}
	return report, nil
}

// findUsedNames keeps other names of numbers out of what is printed, where they would match by chance.
func (p *exercise) findUsedNames() {
	written := []*g.Node{p.output, cmp.Or(p.upstream, g.One)}
	for _, pt := range p.parts {
		if pt.claim != nil {
			written = append(written, g.UseSymmetry(pt.claim.Body()))
		}
	}
	if slices.ContainsFunc(p.claimed(), func(pt *part) bool { v, _ := pt.verdict(); return v != Right }) {
		p.used = p.names.Around(written...)
	}
}

// longestList is the most names that a message lists.
const longestList = 8
