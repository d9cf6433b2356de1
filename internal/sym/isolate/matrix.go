package isolate

import (
	"context"
	"slices"

	"gdsh/internal/base/xslices"
	"gdsh/internal/ir/analysis"
	g "gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
	"gdsh/internal/sym/derive"
)

// linearInArray solves A@x = b for a vector or a matrix x, or x@A = b for a matrix.
func linearInArray(ctx context.Context, equation, x *g.Node) (Step, bool) {
	b := g.Opposite(atZero(equation, x))
	if x.Shape.Rank == 1 {
		a, err := derive.Jacobian(ctx, equation, []*g.Node{x})
		if err != nil {
			return Step{}, false
		}
		return solved(a, b, x), true
	}
	depends := g.Dependents([]*g.Node{x}, equation)
	if a := multiplier(equation, x, depends, 0); a != nil {
		return solved(a, b, x), true
	}
	a := multiplier(equation, x, depends, 1)
	if a == nil {
		return Step{}, false
	}
	step := solved(g.Transpose(a), g.Transpose(b), x)
	step.Cases[0].Value = g.Transpose(step.Cases[0].Value)
	return step, true
}

// multiplier returns the matrix that multiplies the matrix x in n from the left (side 0) or the right (1), or nil.
func multiplier(n, x *g.Node, depends map[g.ID]bool, side int) *g.Node {
	scale, rest := g.SplitScalar(n)
	switch {
	case n.Same(x):
		return g.Eye(x.Shape.Dims[side])
	case n.Op == op.Add:
		var terms []*g.Node
		for _, term := range n.Args {
			if depends[term.ID] && term.Shape != n.Shape {
				return nil
			} else if depends[term.ID] {
				terms = append(terms, multiplier(term, x, depends, side))
			}
		}
		if !slices.Contains(terms, nil) {
			return g.Add(terms...)
		}
	case !scale.Is(1) && depends[rest.ID]:
		if inner := multiplier(rest, x, depends, side); inner != nil {
			return g.Mul(scale, inner)
		}
	case n.Op == op.MatMul && !depends[n.Args[side].ID] && n.Shape.Rank == 2:
		factors := slices.Clone(n.Args)
		factors[1-side] = multiplier(factors[1-side], x, depends, side)
		if factors[1-side] != nil {
			return g.MatMul(factors[0], factors[1])
		}
	}
	return nil
}

// solved returns the step from a@x = b, with the numbers that scale a taken out of it.
func solved(a, b, x *g.Node) Step {
	scale, a := g.SplitScalar(a)
	terms := slices.Clone(g.Terms(a))
	if shared, _ := g.Coefficient(terms[0]); shared.Sign() != 0 && shared.IsExact() {
		for i, term := range terms {
			terms[i] = g.Div(term, g.Num(shared))
		}
		scale, a = g.Mul(scale, g.Num(shared)), g.Add(terms...)
	}
	step := Step{Leading: scale, Rest: b}
	if a.Op == op.Diag && x.Shape.Rank == 1 || a.IsEye() {
		if !a.IsEye() {
			step.Leading = g.Mul(scale, a.Args[0])
		}
		step.Cases = []Case{{Part: x, Value: g.Broadcast(g.Div(b, step.Leading), b.Shape)}}
		return step
	}
	step.Matrix, step.Cases = a, []Case{{Part: x, Value: g.Solve(a, g.Div(b, scale))}}
	return step
}

// Cramer solves as many scalar equations as unknowns, if they are affine in all together. It returns the
// determinant, which must not be 0, and the values.
func Cramer(ctx context.Context, equations, unknowns []*g.Node) (det *g.Node, values []*g.Node, ok bool) {
	const mostUnknowns, mostEntries = 5, 10_000
	n, degrees := len(unknowns), analysis.DegreesIn(unknowns)
	isArray := func(m *g.Node) bool { return !m.Shape.IsScalar() }
	if n > mostUnknowns || len(equations) != n || slices.ContainsFunc(slices.Concat(equations, unknowns), isArray) {
		return nil, nil, false
	}
	var coefficients []*g.Node
	for _, equation := range equations {
		row, err := derive.Gradient(ctx, equation, unknowns)
		if err != nil || degrees.Of(equation) != analysis.Affine {
			return nil, nil, false
		}
		coefficients = append(coefficients, row...)
	}
	standIns := xslices.Map(coefficients, func(*g.Node) *g.Node { return g.Fresh("coefficient", g.Shape{}) })
	entries, err := g.Entries(mostEntries, g.Adjugate(g.Assemble(g.Matrix(g.Fixed(n), g.Fixed(n)), standIns)))
	if err != nil {
		return nil, nil, false
	}
	adjugate := g.Put(standIns, coefficients, entries[0]...)
	constants := g.Put(unknowns, slices.Repeat([]*g.Node{g.Zero}, n), equations...)
	det, values = g.Zero, slices.Repeat([]*g.Node{g.Zero}, n)
	for i := range n {
		det = g.Add(det, g.Mul(coefficients[i], adjugate[i*n]))
		for j, constant := range constants {
			values[i] = g.Sub(values[i], g.Mul(adjugate[i*n+j], constant))
		}
	}
	return det, xslices.Map(values, func(value *g.Node) *g.Node { return g.Div(value, det) }), true
}
