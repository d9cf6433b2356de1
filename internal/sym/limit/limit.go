// Package limit finds the limit of a formula at a point where it is undefined, as a formula in its other unknowns.
//
// Each part is replaced by its leading term c*t^p as t falls to 0, where the order p may itself be a formula: that of
// (c/t)^h is -h. Products add orders and sums keep the least. Where leading terms cancel, l'Hôpital's rule gives the
// next one. Logarithms are carried along, so that 10^(h*log10(t)) has the order h.
package limit

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gdsh/internal/base/xslices"
	g "gdsh/internal/ir/graph"
	"gdsh/internal/ir/number"
	"gdsh/internal/ir/op"
	"gdsh/internal/sym/derive"
)

// maxCancellations is how many orders past its leading terms a sum is followed.
const maxCancellations = 4

// A logarithm grows more slowly than any power, and an exponential faster. These orders stand for them.
var (
	logarithmic = g.Float(0x1p-30)
	exponential = g.Float(0x1p30)
)

// likeIdentity are the functions that begin with x + ... at 0.
var likeIdentity = []op.Op{op.Sin, op.Tan, op.Sinh, op.Tanh, op.Asin, op.Atan, op.Asinh, op.Atanh, op.Expm1, op.Log1p}

// term is coefficient*t^order, or if logs is set, logs*log(t) + coefficient.
type term struct{ coefficient, order, logs *g.Node }

func constant(n *g.Node) *term { return &term{coefficient: n, order: g.Zero} }

// AtZero returns the limit of n as the unknown t falls to 0. It is +Inf for those values of the other unknowns
// at which n grows without bound, and nil if that is all of them or the limit cannot be found.
func AtZero(ctx context.Context, n, t *g.Node) *g.Node {
	leading := (&expansion{ctx: ctx, t: t}).of(n)
	if leading == nil || leading.logs != nil || signOf(leading.order) < 0 {
		return nil
	}
	return leading.valueOr(g.Inf(1)) // a sign would make the limit jump with a coefficient
}

// signOf returns the sign of a number, and NaN for a formula.
func signOf(n *g.Node) float64 {
	if n.Op != op.Number {
		return math.NaN()
	}
	return float64(n.Value.Sign())
}

// power returns a as a power of t.
func (a *term) power() *term {
	if a.logs == nil {
		return a
	}
	return &term{coefficient: g.Neg(a.logs), order: g.Neg(logarithmic)}
}

func (a *term) value() *g.Node {
	return a.power().valueOr(g.Where(g.Less(a.power().coefficient, g.Zero), g.Inf(-1), g.Inf(1)))
}

func (a *term) valueOr(infinite *g.Node) *g.Node {
	return g.Where(g.Less(g.Zero, a.order), g.Zero, g.Where(g.Less(a.order, g.Zero), infinite, a.coefficient))
}

type expansion struct {
	ctx           context.Context
	t             *g.Node
	cancellations int
}

// of returns the leading term of root, or nil.
func (e *expansion) of(root *g.Node) *term {
	varies := g.Dependents([]*g.Node{e.t}, root)
	terms := map[g.ID]*term{e.t.ID: {coefficient: g.One, order: g.One}}
	termOf := func(n *g.Node) *term {
		if varies[n.ID] {
			return terms[n.ID]
		}
		return constant(n)
	}
	for _, n := range g.OrderWithin(func(n *g.Node) bool { return varies[n.ID] && !n.Same(e.t) }, root) {
		args := xslices.Map(n.Args, termOf)
		leading := e.apply(n, args)
		if leading != nil && leading.logs == nil && leading.coefficient.IsZero() {
			leading = e.afterCancelling(n, leading.order)
		}
		if leading == nil || isNotFinite(leading.coefficient) {
			return nil
		}
		terms[n.ID] = leading
	}
	return termOf(root)
}

func isNotFinite(n *g.Node) bool {
	return n.IsClosed() && !n.HasArray() && number.NotFinite(g.Value(n))
}

// afterCancelling integrates the leading term of the derivative of n, whose own terms of the given order cancel.
func (e *expansion) afterCancelling(n, order *g.Node) *term {
	if e.cancellations == maxCancellations {
		return nil
	}
	further := &expansion{e.ctx, e.t, e.cancellations + 1}
	if divisor := e.commonDivisor(n); divisor != nil { // whose derivative would cancel at an ever lower order
		times := func(term *g.Node) *g.Node { return g.Mul(term, divisor) }
		above, below := further.of(g.Add(xslices.Map(n.Args, times)...)), further.of(g.Div(g.One, divisor))
		if above == nil || below == nil {
			return nil
		}
		return multiply(above, below)
	}
	if !(signOf(order) >= 0) {
		return nil
	}
	derivative, err := derive.Partial(e.ctx, n, e.t)
	if err != nil || derivative.IsZero() {
		return nil
	}
	leading := further.of(derivative)
	if leading == nil {
		return nil
	}
	leading = leading.power()
	order = g.Add(leading.order, g.One)
	return &term{coefficient: g.Div(leading.coefficient, order), order: order}
}

// commonDivisor returns the product of what the terms of a sum are divided by that vanishes with t, or nil.
func (e *expansion) commonDivisor(sum *g.Node) (divisor *g.Node) {
	if sum.Op != op.Add {
		return nil
	}
	for _, term := range sum.Args {
		for _, factor := range g.Factors(g.Mul(term, cmp.Or(divisor, g.One))) {
			base, exponent := g.AsPower(factor)
			if signOf(exponent) < 0 && e.vanishes(base) {
				divisor = g.Div(cmp.Or(divisor, g.One), factor)
			}
		}
	}
	return divisor
}

func (e *expansion) vanishes(n *g.Node) bool {
	leading := e.of(n)
	return leading != nil && signOf(leading.order) > 0
}

func (e *expansion) apply(n *g.Node, args []*term) *term {
	switch a := args[0]; n.Op {
	case op.Broadcast:
		return a
	case op.Add:
		return fold(args, add)
	case op.Mul:
		return fold(args, multiply)
	case op.Abs:
		return &term{coefficient: g.Apply(op.Abs, a.power().coefficient), order: a.power().order}
	case op.Exp:
		return exp(a)
	case op.Log, op.Log2, op.Log10:
		return multiply(log(a), constant(g.Apply(n.Op, g.E)))
	case op.Pow:
		if k := args[1]; k.logs == nil && k.coefficient.Same(n.Args[1]) {
			return &term{coefficient: g.Pow(a.power().coefficient, n.Args[1]), order: g.Mul(a.power().order, n.Args[1])}
		}
		if logarithm := e.of(g.Log(n.Args[0])); logarithm != nil {
			return exp(multiply(args[1], logarithm))
		}
		return nil
	}
	switch a := args[0]; {
	case !n.Op.IsElementwise():
		return nil
	case slices.Contains(likeIdentity, n.Op) && signOf(a.order) > 0:
		return a
	case (n.Op == op.Sinh || n.Op == op.Cosh) && signOf(a.order) < 0:
		return e.of(byExponentials(n))
	}
	return constant(g.Rebuild(n, xslices.Map(args, (*term).value)))
}

func byExponentials(hyperbolic *g.Node) *g.Node {
	rising, falling := g.Exp(hyperbolic.Args[0]), g.Exp(g.Neg(hyperbolic.Args[0]))
	if hyperbolic.Op == op.Sinh {
		falling = g.Neg(falling)
	}
	return g.Mul(g.Half, g.Add(rising, falling))
}

func fold(terms []*term, combine func(a, b *term) *term) *term {
	result := terms[0]
	for _, next := range terms[1:] {
		result = combine(result, next)
	}
	return result
}

func add(a, b *term) *term {
	if b.logs != nil {
		a, b = b, a
	}
	switch {
	case b.logs != nil:
		return withLogs(g.Add(a.logs, b.logs), g.Add(a.coefficient, b.coefficient))
	case a.logs != nil && signOf(b.order) >= 0:
		return withLogs(a.logs, g.Add(a.coefficient, b.value()))
	}
	a = a.power()
	leading := func(a, b *term) *g.Node { return g.Where(g.LessEq(a.order, b.order), a.coefficient, g.Zero) }
	return &term{coefficient: g.Add(leading(a, b), leading(b, a)), order: g.Apply(op.Min, a.order, b.order)}
}

func withLogs(logs, rest *g.Node) *term {
	if logs.IsZero() {
		return constant(rest)
	}
	return &term{coefficient: rest, order: g.Zero, logs: logs}
}

func multiply(a, b *term) *term {
	if b.logs != nil {
		a, b = b, a
	}
	if a.logs != nil && b.logs == nil && b.order.IsZero() {
		return withLogs(g.Mul(a.logs, b.coefficient), g.Mul(a.coefficient, b.coefficient))
	}
	a, b = a.power(), b.power()
	return &term{coefficient: g.Mul(a.coefficient, b.coefficient), order: g.Add(a.order, b.order)}
}

func exp(a *term) *term {
	switch {
	case a.logs != nil:
		return &term{coefficient: g.Exp(a.coefficient), order: a.logs}
	case signOf(a.order) >= 0:
		return constant(g.Exp(a.value()))
	}
	grows := g.Less(a.order, g.Zero)
	return &term{
		coefficient: g.Exp(g.Where(g.Equal(a.order, g.Zero), a.coefficient, g.Zero)),
		order:       g.Where(grows, g.Neg(g.Mul(exponential, a.coefficient)), g.Zero),
	}
}

func log(a *term) *term { return withLogs(a.power().order, g.Log(a.power().coefficient)) }
