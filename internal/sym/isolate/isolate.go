// Package isolate takes one step towards solving an equation for one of its unknowns, in closed form.
package isolate

import (
	"context"
	"slices"

	"gdsh/internal/base/xslices"
	"gdsh/internal/ir/analysis"
	g "gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
	"gdsh/internal/sym/algebra"
	"gdsh/internal/sym/derive"
)

// A Step replaces an equation by cases. Where Leading is not 0 and the assumptions hold,
// the equation is met just where one of the cases is.
type Step struct {
	Cases   []Case
	Leading *g.Node   // the highest coefficient
	Rest    *g.Node   // what is left of the equation where Leading is 0
	Matrix  *g.Node   // that must be invertible, or nil
	Assumed []g.Guard // for a power whose base or exponent is not known
}

// A Case says that Part, which is the unknown or a formula that holds it, equals Value, and that the guards hold.
type Case struct {
	Part, Value *g.Node
	Guards      []g.Guard
}

// Linear solves equation == 0 if it is affine in x, which may be an array of the same shape.
func Linear(ctx context.Context, equation, x *g.Node) (Step, bool) {
	if equation.Shape != x.Shape || analysis.DegreesIn([]*g.Node{x}).Of(equation) != analysis.Affine {
		return Step{}, false
	}
	if x.Shape.IsScalar() {
		return polynomial(ctx, equation, x)
	}
	return linearInArray(ctx, equation, x)
}

// Nonlinear solves the scalar equation == 0 if it is at most quadratic in x, or in a function that holds every x
// and can be inverted.
func Nonlinear(ctx context.Context, equation, x *g.Node) (Step, bool) {
	if !equation.Shape.IsScalar() || !x.Shape.IsScalar() {
		return Step{}, false
	}
	depends := g.Dependents([]*g.Node{x}, equation)
	u := g.Fresh("part", g.Shape{})
	for _, part := range g.OrderWithin(func(n *g.Node) bool { return depends[n.ID] }, equation) {
		if part.Op == op.Add || part.Op == op.Mul || !part.Shape.IsScalar() || ctx.Err() != nil {
			continue
		}
		inPart := inTermsOf(equation, part, u, depends)
		if slices.ContainsFunc(g.Vars(inPart), x.Same) {
			continue
		}
		step, ok := polynomial(ctx, inPart, u)
		if ok && step.invert(part, depends) {
			step.Rest = g.Put([]*g.Node{u}, []*g.Node{part}, step.Rest)[0]
			return step, true
		}
	}
	return Step{}, false
}

// Squared frees a scalar equation that is algebraic in x of one square root, by bringing it to the form
// p*sqrt(q) + r == 0.
func Squared(ctx context.Context, equation, x *g.Node) (Step, bool) {
	depends := g.Dependents([]*g.Node{x}, equation)
	parts := g.OrderWithin(func(n *g.Node) bool { return depends[n.ID] }, equation)
	isTranscendental := func(n *g.Node) bool {
		return n.Op != op.Var && n.Op != op.Add && n.Op != op.Mul && (n.Op != op.Pow || n.Args[1].Op != op.Number)
	}
	if !equation.Shape.IsScalar() || slices.ContainsFunc(parts, isTranscendental) {
		return Step{}, false
	}
	u := g.Fresh("root", g.Shape{})
	for _, part := range parts {
		q, exponent := g.AsPower(part)
		if !exponent.Same(g.Half) {
			continue
		}
		inRoot, ok := polynomial(ctx, g.Put([]*g.Node{part}, []*g.Node{u}, equation)[0], u)
		if isQuadratic := len(inRoot.Cases) == 2; isQuadratic {
			inRoot, ok = polynomial(ctx, g.Add(g.Mul(inRoot.Leading, q), inRoot.Rest), u)
		}
		if ok {
			p, r := inRoot.Leading, inRoot.Rest
			squared := g.Sub(g.Mul(g.Square(p), q), g.Square(r))
			return Step{Cases: []Case{{squared, g.Zero, nonNegative(g.Opposite(g.Mul(p, r)))}}, Leading: g.One}, true
		}
	}
	return Step{}, false
}

// inTermsOf writes part as u, and its square as u^2.
func inTermsOf(n, part, u *g.Node, depends map[g.ID]bool) *g.Node {
	base, exponent := asPower(part)
	order := g.OrderWithin(func(m *g.Node) bool { return depends[m.ID] }, n)
	return g.Transform([]*g.Node{n}, order, func(m *g.Node, args []*g.Node) *g.Node {
		switch b, k := asPower(m); {
		case m.Same(part):
			return u
		case part.Op != op.Var && b.Same(base) && g.Div(k, exponent).Is(2):
			return g.Square(u)
		}
		return g.Rebuild(m, args)
	})[0]
}

func asPower(n *g.Node) (base, exponent *g.Node) {
	if n.Op == op.Exp {
		return g.E, n.Args[0]
	}
	return g.AsPower(n)
}

// polynomial solves an equation of degree 1 or 2 in the scalar x.
func polynomial(ctx context.Context, equation, x *g.Node) (Step, bool) {
	degree := analysis.DegreesIn([]*g.Node{x}).Of(equation)
	if degree != analysis.Affine && degree != analysis.Quadratic {
		return Step{}, false
	}
	first, err := derive.Partial(ctx, equation, x)
	if err != nil {
		return Step{}, false
	}
	b, c := atZero(first, x), atZero(equation, x)
	if degree == analysis.Affine {
		return Step{Cases: []Case{{Part: x, Value: g.Div(g.Opposite(c), b)}}, Leading: b, Rest: c}, true
	}
	twiceA, err := derive.Partial(ctx, first, x)
	if err != nil {
		return Step{}, false
	}
	step := Step{Leading: g.Mul(g.Half, twiceA), Rest: g.Add(g.Mul(b, x), c)}
	center, square, divisor := g.Opposite(b), g.Sub(g.Square(b), g.Mul(g.Two, twiceA, c)), twiceA
	if b.IsZero() {
		square, divisor = g.Div(g.Opposite(c), step.Leading), g.One
	}
	for _, root := range bothSigns(eitherRoot(ctx, square)) {
		step.Cases = append(step.Cases, Case{x, g.Div(g.Add(center, root), divisor), nonNegative(square)})
	}
	return step, true
}

// eitherRoot returns a square root of either sign, such as a for a^2.
func eitherRoot(ctx context.Context, square *g.Node) *g.Node {
	root := g.Sqrt(square)
	if square.HasArray() || !square.HasVar() {
		return root
	}
	simpler, err := algebra.Domain{}.Simplify(ctx, root)
	if err != nil {
		return root
	}
	return g.Mul(xslices.Map(g.Factors(simpler), func(factor *g.Node) *g.Node {
		if factor.Op == op.Abs {
			return factor.Args[0]
		}
		return factor
	})...)
}

func atZero(n, x *g.Node) *g.Node {
	return g.Substitute(g.Binding{Values: map[string]*g.Node{x.Name: g.Broadcast(g.Zero, x.Shape)}}, n)[0]
}

func nonNegative(n *g.Node) []g.Guard { return []g.Guard{{Need: g.NeedNonNegative, Arg: n}} }
func positive(n *g.Node) []g.Guard    { return []g.Guard{{Need: g.NeedPositive, Arg: n}} }
func nonZero(n *g.Node) []g.Guard     { return []g.Guard{{Need: g.NeedNonZero, Arg: n}} }
