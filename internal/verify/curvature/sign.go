package curvature

// A formula is shown not to be negative by the first of these that works:
//
//   - its interval;
//   - bringing it over one denominator and factoring, so that only some factors are left in doubt;
//   - for a polynomial, in unknowns or in functions taken as unknowns, the tests of polynomial.go;
//   - subdivision;
//   - in one variable, for the stretches that subdivision leaves around a zero or out to infinity:
//     the formula is not negative at one point, and its derivative leads away from there.

import (
	"cmp"
	"slices"

	g "gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
	"gdsh/internal/sym/algebra"
	"gdsh/internal/sym/derive"
	"gdsh/internal/verify/enclose"
	"gdsh/internal/verify/interval"
	"gdsh/internal/verify/ranges"
)

const (
	// deepestSign bounds the formulas, each derived from the one before, that one proof of a sign goes through.
	deepestSign = 12
	// algebraCost is the work counted for each node of a formula that is brought to normal form.
	algebraCost = 1500
)

func (r *region) algebra() algebra.Domain {
	return algebra.Domain{Guards: r.guards, Signs: r.Signs}
}

func (j *job) affordsAlgebra(n *g.Node) bool { return j.spend(algebraCost * sizeOf(n)) }

// isZero reports whether n is 0 wherever it is defined in r.
func (r *region) isZero(n *g.Node) bool {
	return n.IsZero() || !r.span(n).NonZero && r.affordsAlgebra(n) && r.algebra().IsZero(r.ctx, n)
}

func (r *region) fractions(n *g.Node) []algebra.Fraction {
	if !r.affordsAlgebra(n) {
		return nil
	}
	return r.algebra().Fractions(r.ctx, n)
}

// reduced returns n over one denominator, if that can be had.
func (r *region) reduced(n *g.Node) *g.Node {
	if fractions := r.fractions(n); len(fractions) > 0 {
		return g.Div(fractions[0].Numerator, fractions[0].Denominator)
	}
	return n
}

// isNonNegative reports whether the scalar formula n is at least 0 wherever it is defined in r.
func (r *region) isNonNegative(n *g.Node, depth int) bool {
	values := r.span(n)
	switch {
	case !n.IsExact():
		return false // a number has outgrown exact arithmetic
	case values.Lo >= 0:
		return true
	case values.Hi < 0 || depth > deepestSign || r.isNegativeSomewhere(n):
		return false
	case !n.HasVar():
		return r.isZero(n)
	}
	doubts := []*g.Node{n}
	for _, f := range r.fractions(n) {
		doubtful := r.doubtfulPart(f)
		if r.span(doubtful).Lo >= 0 || r.byFactors(doubtful, depth) {
			return true
		}
		if !slices.ContainsFunc(doubts, doubtful.Same) {
			doubts = slices.Insert(doubts, len(doubts)-1, doubtful)
		}
	}
	return slices.ContainsFunc(doubts, r.exceedsGuard) ||
		slices.ContainsFunc(doubts, func(d *g.Node) bool { return r.asPolynomial(d, depth) }) ||
		slices.ContainsFunc(doubts, func(d *g.Node) bool { return r.bySubdivision(d, depth) })
}

// exceedsGuard reports whether n is a positive multiple of what a guard keeps from being negative, or more.
func (r *region) exceedsGuard(n *g.Node) bool {
	terms := flatTerms(n)
	return slices.ContainsFunc(r.guards, func(guard g.Guard) bool {
		if guard.Need == g.NeedNonZero || guard.Arg.HasArray() || !r.spend(100*len(terms)) {
			return false
		}
		return slices.ContainsFunc(flatTerms(guard.Arg), func(term *g.Node) bool {
			c, rest := extract(n, term)
			return rest != nil && c.Sign() > 0 &&
				r.span(g.Add(slices.Concat(terms, flatTerms(g.Scale(c.Neg(), guard.Arg)))...)).Lo >= 0
		})
	})
}

// doubtfulPart returns a product that is not negative only if f is not: f without the factors whose sign is plain.
func (r *region) doubtfulPart(f algebra.Fraction) *g.Node {
	if f.Numerator.IsZero() {
		return g.Zero
	}
	sign := Convex
	var doubtful []*g.Node
	for _, factor := range slices.Concat(g.Factors(f.Numerator), g.Factors(f.Denominator)) {
		base, k := g.AsPower(factor)
		switch own := r.span(factor).Sign(); {
		case own != 0:
			sign *= own
		case k.Op == op.Number && k.Value.IsWhole():
			doubtful = append(doubtful, base)
		default:
			doubtful = append(doubtful, factor)
		}
	}
	if len(doubtful) == 1 && sign == Concave {
		return g.Opposite(doubtful[0])
	}
	return sign.Orient(g.Mul(doubtful...))
}

// byFactors finds the sign of each factor of a product apart.
func (r *region) byFactors(n *g.Node, depth int) bool {
	if _, factors := g.Coefficient(n); len(factors) < 2 {
		return false
	}
	sign := Convex
	for _, factor := range n.Args {
		if !r.isNonNegative(factor, depth+1) {
			sign = -sign
			if !r.isNonNegative(g.Opposite(factor), depth+1) {
				return false
			}
		}
	}
	return sign == Convex
}

func (r *region) bySubdivision(n *g.Node, depth int) bool {
	unknowns := g.Vars(n)
	if len(unknowns) == 0 {
		return false
	}
	x := unknowns[0]
	if period := periodOf(n, x); len(unknowns) == 1 && period != nil && !r.span(x).IsBounded() {
		return newRegion(r.job).on(x, stretch{g.Zero, period}).bySubdivision(n, depth)
	}
	left, possible := r.signOnBoxes(n, false, depth)
	if !possible || len(unknowns) > 1 {
		return possible && len(left) == 0
	}
	stretches := r.clusters(left, r.stretchOf(x))
	const mostClusters = 8
	return len(stretches) <= mostClusters && !slices.ContainsFunc(stretches, func(s stretch) bool {
		// An argument along the stretch must hold on all of it, so it cannot lean on guards.
		line := newRegion(r.job).on(x, s)
		if values := line.span(x); values.Lo == 0 || values.Hi == 0 {
			line.Learn(x, span{Interval: values.Interval, NonZero: true}) // continuity carries a sign to the end
		}
		return !line.byDerivative(n, x, s, depth) && !line.inExponential(n, x, depth)
	})
}

// inExponential brings a far end near, for a formula that has x only through exp(x), by taking that for the unknown.
func (r *region) inExponential(n, x *g.Node, depth int) bool {
	side := r.span(x).Sign()
	if side == 0 || r.span(x).IsBounded() {
		return false
	}
	t := g.Fresh("t", g.Shape{})
	inT := g.Rewrite([]*g.Node{n}, func(m *g.Node) *g.Node {
		if m.Op != op.Exp && m.Op != op.Softplus && m.Op != op.Sigmoid {
			return m
		}
		c, rest := extract(m.Args[0], x)
		if rest == nil || rest.HasVar() {
			return m
		}
		power := g.Mul(g.Exp(rest), g.Pow(t, (-side).Orient(g.Num(c))))
		return map[op.Op]*g.Node{
			op.Exp: power, op.Softplus: g.Log(g.Add(g.One, power)), op.Sigmoid: g.Div(power, g.Add(g.One, power)),
		}[m.Op]
	})[0]
	near := newRegion(r.job).on(t, stretch{g.Zero, exactEnd(r.span(g.Exp((-side).Orient(x))).Hi)})
	near.Learn(t, ranges.Meeting(g.NeedPositive))
	return !slices.ContainsFunc(g.Vars(inT), x.Same) && near.isNonNegative(inT, depth+1)
}

// periodOf returns a period of n, if x only occurs in sines and cosines of its rational multiples. Otherwise it is nil.
func periodOf(n, x *g.Node) *g.Node {
	period, periodic := g.Mul(g.Two, g.Pi), true
	seen := map[string]bool{}
	g.OrderWithin(func(m *g.Node) bool {
		if m.Op == op.Sin || m.Op == op.Cos {
			if c, rest := extract(m.Args[0], x); rest != nil && !rest.HasVar() {
				if q := c.Rat().Denom(); q.IsInt64() && q.Int64() < 100 {
					if !seen[q.String()] {
						period, seen[q.String()] = g.Mul(period, g.Int(int(q.Int64()))), true
					}
					return false
				}
			}
		}
		periodic = periodic && m.Op != op.Var
		return m.HasVar()
	}, n)
	if !periodic {
		return nil
	}
	return period
}

// clusters joins neighbouring sides into stretches, which keep the exact ends of whole where they reach them.
func (r *region) clusters(boxes []box, whole stretch) []stretch {
	var runs []interval.Interval
	slices.SortFunc(boxes, func(a, b box) int { return cmp.Compare(a[0].Lo, b[0].Lo) })
	for _, b := range boxes {
		if last := len(runs) - 1; last >= 0 && areClose(runs[last], b[0]) {
			runs[last].Hi = b[0].Hi
		} else {
			runs = append(runs, b[0])
		}
	}
	stretches := make([]stretch, len(runs))
	for i, run := range runs {
		s := floatStretch(run)
		if whole.lo != nil && run.Lo <= r.span(whole.lo).Hi {
			s.lo = whole.lo
		}
		if whole.hi != nil && run.Hi >= r.span(whole.hi).Lo {
			s.hi = whole.hi
		}
		stretches[i] = s
	}
	return stretches
}

func areClose(left, right interval.Interval) bool {
	gap := right.Lo - left.Hi
	return gap <= 0 || left.IsBounded() && right.IsBounded() && gap <= 4*min(left.Width(), right.Width())
}

// byDerivative looks for a point of s at which n is not negative, with n falling before it and rising after it.
func (r *region) byDerivative(n, x *g.Node, s stretch, depth int) bool {
	derivative, err := derive.Partial(r.ctx, n, x)
	if err != nil || !r.isContinuous(n, x) {
		return false
	}
	for _, at := range append(r.simplePoints(s), s.lo, s.hi) {
		if at == nil {
			continue
		}
		value := r.valueAt(n, x, at)
		if value != nil && r.isNonNegative(value, depth) &&
			(at == s.lo || r.on(x, stretch{s.lo, at}).isNonNegative(g.Opposite(derivative), depth+1)) &&
			(at == s.hi || r.on(x, stretch{at, s.hi}).isNonNegative(derivative, depth+1)) {
			return true
		}
	}
	return false
}

// isContinuous reports whether n is continuous on the stretch of x, but for an end at which it is undefined.
func (r *region) isContinuous(n, x *g.Node) bool {
	values := r.span(x).Interval
	tape, err := enclose.Compile([]*g.Node{x}, []*g.Node{n}, nil)
	if err != nil {
		return false
	}
	if tape.NewEvaluator().Over(box{values})[0].Grade >= interval.Continuous {
		return true
	}
	// Intervals cannot leave out an end, as log(x) needs at 0. Spans can.
	open := newProver(r.job, []*g.Node{x})
	open.Learn(x, r.span(x))
	return open.isTotal(n) && !open.mayJump(n) && !slices.ContainsFunc(g.Order(n), func(m *g.Node) bool {
		return m.Op == op.Atan2 || m.Op == op.Where || m.Op == op.Pow && m.Args[1].HasVar()
	})
}
