package gradcheck

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"gdsh/autodiff"
	"gdsh/internal/base/prose"
	"gdsh/internal/base/xslices"
	"gdsh/internal/exec/vm"
	g "gdsh/internal/ir/graph"
	"gdsh/internal/ir/number"
	"gdsh/internal/ir/op"
	"gdsh/internal/sym/format"
	"gdsh/lang"
)

func shapeOf(dims []int) (shape g.Shape) {
	for i, n := range dims[:min(len(dims), 2)] {
		shape.Rank, shape.Dims[i] = i+1, g.Fixed(n)
	}
	return shape
}

// rows returns the entries of v at each point, if it has the known shape wanted, or a row of that shape per point.
// A matrix of one row or column serves for a vector.
func (v Value) rows(wanted g.Shape) (rows [][]float64, ok bool) {
	shape, n := shapeOf(v.Shape), wanted.Len()
	switch r, c := shape.Extent(); {
	case len(v.Shape) > 2 || len(v.Entries) != shape.Len() || len(v.Entries) == 0:
		return nil, false
	case shape == wanted || wanted.Rank < 2 && shape.Len() == n && min(r, c) == 1:
		return [][]float64{v.Entries}, true
	case shape.Rank == wanted.Rank+1 && c == n:
		return slices.Collect(slices.Chunk(v.Entries, n)), true
	}
	return nil, false
}

// supplyUpstream turns an upstream gradient that is numbers into an unknown with a value in at,
// if f has symbolic sizes, which numbers cannot have.
func supplyUpstream(ctx context.Context, f *g.Function, at []Value, options *Options) ([]Value, error) {
	upstream := (*g.Function)(options.Upstream)
	if f == nil || upstream == nil || f.Body() == nil || upstream.Body() == nil ||
		f.Body().Shape.Known() || !upstream.Body().IsClosed() || upstream.Body().Shape.IsScalar() {
		return at, nil
	}
	a, err := vm.Evaluate(ctx, upstream.Body())
	if err != nil {
		return nil, err
	}
	v := g.Var("upstream", f.Body().Shape)
	if data := upstream.Body(); data.Op == op.Data && lang.QuoteName(data.Name) == data.Name &&
		!slices.ContainsFunc(g.Vars(slices.Concat(f.Params(), f.Roots())...), func(own *g.Node) bool {
			return own.Name == data.Name
		}) {
		v = g.Var(data.Name, v.Shape) // the user's formulas may have an unknown of that name for it
	}
	options.Upstream = (*autodiff.Func)(g.NewFunction(nil, v, nil))
	return append([]Value{{v.Name, []int{a.Rows, a.Cols}[:a.Rank], a.Data}}, at...), nil
}

// setPoints takes the values of all unknowns, which also settle the symbolic sizes.
func (p *exercise) setPoints(at []Value) error {
	p.suppliedSizes = map[string]g.Dim{}
	count, columns := 1, make([][][]float64, len(p.f.Params()))
	for i, v := range p.f.Params() {
		k := slices.IndexFunc(at, func(value Value) bool { return value.Name == v.Name })
		if k < 0 || len(at[k].Entries) == 0 {
			return fmt.Errorf("at has no value for %s", lang.QuoteName(v.Name))
		}
		for axis, d := range v.Shape.Dims[:v.Shape.Rank] {
			own := len(at[k].Shape) - v.Shape.Rank + axis
			if _, isSet := p.suppliedSizes[d.Name]; !d.Known() && !isSet && own >= 0 {
				p.suppliedSizes[d.Name] = g.Fixed(at[k].Shape[own] - d.N)
			}
		}
		var ok bool
		if wanted := (g.Binding{Sizes: p.suppliedSizes}).Shape(v.Shape); wanted.Known() {
			columns[i], ok = at[k].rows(wanted)
		}
		switch n := len(columns[i]); {
		case !ok:
			return fmt.Errorf("%s is %s%s, but at gives it %s", lang.QuoteName(v.Name), v.Shape.Kind(),
				sizesText(" with ", p.suppliedSizes), shapeOf(at[k].Shape).Kind())
		case n > 1 && count > 1 && n != count:
			return fmt.Errorf("at has %d values of %s, but %d of an earlier unknown", n, lang.QuoteName(v.Name), count)
		}
		count = max(count, len(columns[i]))
	}
	for name, least := range g.LeastSizes(p.f.Roots()...) {
		if p.suppliedSizes[name].N < least {
			return fmt.Errorf("at must make the size %s at least %d", lang.QuoteName(name), least)
		}
	}
	p.names = slices.DeleteFunc(p.names, func(n format.Name) bool {
		least := g.LeastSizes(n.Formula)
		return slices.ContainsFunc(p.sizes, func(size string) bool { return p.suppliedSizes[size].N < least[size] })
	})
	p.supplied = make([][]float64, count)
	for row := range count {
		for _, column := range columns {
			p.supplied[row] = append(p.supplied[row], column[min(row, len(column)-1)]...)
		}
	}
	return nil
}

func sizesText(before string, sizes map[string]g.Dim) string {
	if len(sizes) == 0 {
		return ""
	}
	return before + prose.List(xslices.Map(slices.Sorted(maps.Keys(sizes)), func(name string) string {
		return lang.QuoteName(name) + " = " + sizes[name].String()
	}), longestList)
}

// addNumbers takes the values of a derivative at the given points.
func (p *exercise) addNumbers(claim Value) error {
	pt, err := p.partFor(claim.Name)
	if err != nil {
		return err
	}
	shape := shapeOf(claim.Shape)
	rows, ok := claim.rows(g.Binding{Sizes: p.suppliedSizes}.Shape(pt.shape))
	switch {
	case ok && len(rows) == len(p.supplied):
		pt.numbers, pt.precision = rows, precisionOf(claim.Entries)
		pt.pointPrecision = precisionOfPoints(slices.Concat(p.supplied...), pt.precision)
	case len(p.supplied) > 1 || shape.Len() != len(claim.Entries):
		return fmt.Errorf("the claim for %s is %s, but it needs %s for each of the %s", pt.name(), shape.Kind(),
			pt.shape.Kind(), prose.Count(len(p.supplied), "point"))
	default: // a wrong shape is a slip like any other
		pt.claim = g.NewFunction(nil, g.Data(shape.Array(claim.Entries), ""), nil)
	}
	return nil
}

// compareSupplied tries the claims at every one of the given points.
func (in *instance) compareSupplied(parts []*part) error {
	for row, x := range in.supplied {
		if slices.ContainsFunc(x, number.NotFinite) || !in.isInside(x) {
			return fmt.Errorf("the function is not defined at %s", finding{in: in, x: x, row: row}.pointText())
		}
	}
	for _, pt := range parts {
		c := in.newRough(pt)
		sizes := xslices.Map(pt.numbers, func(row []float64) float64 { return floats.Norm(row, math.Inf(1)) })
		c.typical = slices.Sorted(slices.Values(sizes))[(len(sizes)-1)/2]
		if number.NotFinite(c.typical) {
			c.typical = 0
		}
		for row := 0; row < len(in.supplied) && in.ctx.Err() == nil; row++ {
			pt.findings = append(pt.findings, c.compare(finding{x: in.supplied[row], row: row}))
		}
	}
	return in.numeric.Err()
}

// claimedAt returns the entries of a claim that is numbers or code at the point of a finding.
func (in *instance) claimedAt(pt *part, at finding) []float64 {
	if pt.numbers != nil {
		return pt.numbers[at.row]
	}
	rows := 1
	if in.isJacobian() {
		rows = in.output.Shape.Len()
	}
	all := make([]float64, rows*in.f.Len())
	in.code(all, slices.Clone(at.x))
	var entries []float64
	for row := range slices.Chunk(all, in.f.Len()) {
		entries = append(entries, in.entriesOf(in.unknowns[pt.variable.Name], row)...)
	}
	return entries
}
