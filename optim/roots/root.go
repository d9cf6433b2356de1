package roots

import (
	"context"
	"math"
	"slices"

	"gdsh/internal/base/xslices"
	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
	"gdsh/internal/sym/algebra"
	"gdsh/internal/sym/format"
	"gdsh/internal/sym/polynomial"
	"gdsh/internal/verify/ball"
	"gdsh/internal/verify/branch"
	"gdsh/internal/verify/enclose"
	"gdsh/internal/verify/interval"
)

var inf = math.Inf(1)

// root is a point that is proved to solve the equations of a case.
type root struct {
	system
	*solver
	inner       branch.Box        // encloses the unknowns of the case
	exact       []*graph.Node     // their values, where known
	algebraic   *polynomial.Point // or nil
	isContinuum bool              // it stands for a curve or a region of solutions

	at branch.Box // encloses the solver's variables, once it is admitted
}

func (s *solver) newRoot(c system, inner branch.Box) *root {
	r := &root{system: c, solver: s, inner: inner, exact: make([]*graph.Node, len(inner))}
	for i, side := range inner {
		if side.IsPoint() {
			r.exact[i] = graph.Exactly(side.Lo)
		}
	}
	return r
}

func (s *solver) algebraicRoot(c system, p *polynomial.Point) *root {
	r := s.newRoot(c, slices.Repeat(branch.Box{interval.Entire()}, len(c.unknowns)))
	r.algebraic = p
	for i, x := range c.unknowns {
		r.inner[i] = r.enclose(x)
		r.exact[i] = r.formOf(x, r.inner[i])
	}
	return r
}

// own returns a formula in the solver's variables as one in the unknowns of the case.
func (r *root) own(n *graph.Node) *graph.Node { return graph.Put(r.vars, r.values, n)[0] }

// withExact puts in the values of the unknowns that have exact ones.
func (r *root) withExact(n *graph.Node) *graph.Node {
	values := slices.Clone(r.unknowns)
	for i, value := range r.exact {
		if value != nil {
			values[i] = value
		}
	}
	return graph.Put(r.unknowns, values, n)[0]
}

// enclose returns an interval around a formula in the unknowns of the case, which is 0 alone if that is proved.
func (r *root) enclose(n *graph.Node) interval.Interval {
	if r.algebraic != nil {
		if value, ok := r.algebraic.Value(r.ctx, n); ok {
			return aroundBig(value)
		}
	}
	if exact := r.withExact(n); exact.IsClosed() && exact.IsExact() {
		return constantValue(r.ctx, exact)
	} else if exact.Op == op.Number && !exact.Value.IsFinite() {
		return interval.Empty()
	}
	tape, err := enclose.Compile(r.unknowns, []*graph.Node{n}, nil)
	if err != nil {
		return interval.Entire()
	}
	value := tape.NewEvaluator().Over(r.inner)[0]
	if value.IsEmpty() {
		return value.Interval
	}
	if value.Grade >= interval.Defined && value.Contains(0) && r.sharesFactor(n) {
		return interval.Point(0)
	}
	return value.Known()
}

// sharesFactor reports whether n is 0 by algebra, or has one of the equations as a factor.
func (r *root) sharesFactor(n *graph.Node) bool {
	factors := algebra.Domain{}.Factors(r.ctx, false, append([]*graph.Node{n}, r.equations...)...)
	return factors != nil && slices.ContainsFunc(factors[0], func(factor *graph.Node) bool {
		return factor.IsZero() || slices.ContainsFunc(factors[1:], func(own []*graph.Node) bool {
			return len(own) == 1 && own[0].Same(factor)
		})
	})
}

// signs returns those that a formula in the unknowns of the case may have: none if it is undefined.
func (r *root) signs(n *graph.Node) algebra.Signs { return signsIn(r.enclose(n)) }

func signsIn(x interval.Interval) (signs algebra.Signs) {
	if x.Lo < 0 {
		signs |= algebra.Negative
	}
	if x.Contains(0) {
		signs |= algebra.Zero
	}
	if x.Hi > 0 {
		signs |= algebra.Positive
	}
	return signs
}

func constantSigns(ctx context.Context, n *graph.Node) algebra.Signs {
	if n.Op == op.Number && n.Value.IsFinite() {
		return algebra.Negative << (n.Value.Sign() + 1)
	}
	return signsIn(constantValue(ctx, n))
}

// constantValue encloses a closed formula. It is empty if the formula is undefined, and 0 alone if that is proved.
func constantValue(ctx context.Context, n *graph.Node) interval.Interval {
	if n.Op == op.Number && n.Value.IsFinite() {
		return interval.Number(n.Value)
	}
	lo, hi := constantBall(ctx, n).Bounds()
	return interval.Interval{Lo: lo, Hi: hi}
}

// constantBall returns a closed formula to the last bit of a float64, with as much precision as that takes.
func constantBall(ctx context.Context, n *graph.Node) ball.Ball {
	const leastBits, mostBits, enough = 128, 2048, 60
	if n.Op == op.Number && !n.Value.IsFinite() {
		return ball.Undefined()
	}
	value := ball.Unknown()
	tape, err := enclose.Compile(nil, []*graph.Node{n}, nil)
	for bits := ball.Precision(leastBits); err == nil && tape.OutputLen() == 1 && bits <= mostBits; bits *= 4 {
		values, err := tape.At(ctx, nil, bits)
		if err != nil {
			break
		}
		value = values[0]
		if value.IsAccurate(enough) || value.IsUndefined() || value.IsZero() {
			break
		}
		if bits == leastBits && !value.IsNonZero() && (algebra.Domain{}).IsZero(ctx, n) {
			return ball.Int(0)
		}
	}
	return value
}

// truth is what is known of a claim.
type truth int

const (
	no truth = iota
	unsure
	yes
)

// truthOf returns whether a number with one of the possible signs has one of those wanted.
func truthOf(possible, wanted algebra.Signs) truth {
	switch {
	case possible&wanted == 0:
		return no
	case possible&^wanted == 0:
		return yes
	}
	return unsure
}

// holds decides a condition on the unknowns of the case.
func (r *root) holds(condition *graph.Node) truth {
	const nonZero = algebra.Negative | algebra.Positive
	wanted := map[op.Op]algebra.Signs{
		op.Less: algebra.Negative, op.LessEq: algebra.Negative | algebra.Zero,
		op.Equal: algebra.Zero, op.NotEqual: nonZero,
	}
	switch args := condition.Args; {
	case condition.Op == op.And:
		return min(r.holds(args[0]), r.holds(args[1]))
	case condition.Op == op.Or:
		return max(r.holds(args[0]), r.holds(args[1]))
	case condition.Op == op.Not:
		return yes - r.holds(args[0])
	case wanted[condition.Op] != 0:
		return truthOf(r.signs(graph.Add(args[0], graph.Opposite(args[1]))), wanted[condition.Op])
	}
	return truthOf(r.signs(condition), nonZero)
}

// admit lists a root, if it lies in the ranges and meets the guards.
func (s *solver) admit(r *root) {
	r.at = xslices.Map(r.values, r.enclose)
	isValid := yes
	for i, side := range r.at {
		if side.Intersect(s.box[i]).IsEmpty() {
			return
		}
		if i < len(s.periods) && s.periods[i] != nil && r.signs(graph.Sub(r.values[i], s.periods[i])) == algebra.Zero {
			return
		}
	}
	for _, guard := range r.guards {
		isValid = min(isValid, r.holds(guard.Holds()))
		if isValid == no {
			return
		}
	}
	if isValid == yes && r.at.IsBounded() {
		s.roots = append(s.roots, r)
	} else if isValid == yes {
		s.doubt("there is a solution beyond the range of float64")
	} else {
		s.doubt("could not tell whether all formulas are defined and all inequalities hold at " + s.describe(r.at))
	}
}

// simplified leaves sums over arrays as they are: multiplied out, a variance would be shorter, but would cancel.
func simplified(ctx context.Context, domain algebra.Domain, n *graph.Node) *graph.Node {
	if n.HasArray() {
		if fractions := domain.Fractions(ctx, n); n.Shape.IsScalar() && len(fractions) > 0 {
			reduced := graph.Div(fractions[0].Numerator, fractions[0].Denominator)
			if format.Symbols(reduced) < format.Symbols(n) {
				return reduced
			}
		}
		return n
	}
	if simpler, err := domain.Simplify(ctx, n); err == nil {
		return simpler
	}
	return n
}
