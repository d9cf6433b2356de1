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

	"gdsh/internal/algebra"
	"gdsh/internal/bound"
	"gdsh/internal/derive"
	g "gdsh/internal/graph"
	"gdsh/internal/interval"
	"gdsh/internal/op"
)

const (
	// deepestSign bounds the formulas, each derived from the one before, that one proof of a sign goes through.
	deepestSign = 12
	// algebraCost is the work counted for each node of a formula that is brought to normal form.
	algebraCost = 1500
)

func (r *region) algebra() algebra.Domain {
	return algebra.Domain{Guards: r.guards, Signs: func(n *g.Node) algebra.Signs {
		values, signs := r.span(n), algebra.AnySign
		if values.Lo >= 0 {
			signs &^= algebra.Negative
		}
		if values.Hi <= 0 {
			signs &^= algebra.Positive
		}
		if values.nonZero {
			signs &^= algebra.Zero
		}
		return signs
	}}
}

func (j *job) affordsAlgebra(n *g.Node) bool { return j.spend(algebraCost * len(g.Order(n))) }

// isZero reports whether n is 0 wherever it is defined in r.
func (r *region) isZero(n *g.Node) bool {
	return n.IsZero() || !r.span(n).nonZero && r.affordsAlgebra(n) && r.algebra().IsZero(r.ctx, n)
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
	if len(r.guards) > 0 && r.affordsAlgebra(n) && r.algebra().Implies(r.ctx, g.Guard{Need: g.NeedNonNegative, Arg: n}) {
		return true
	}
	return slices.ContainsFunc(doubts, func(d *g.Node) bool { return r.asPolynomial(d, depth) }) ||
		slices.ContainsFunc(doubts, func(d *g.Node) bool { return r.bySubdivision(d, depth) })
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
		switch own := r.span(factor).sign(); {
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
	return sign.orient(g.Mul(doubtful...))
}

// byFactors finds the sign of each factor of a product apart.
func (r *region) byFactors(n *g.Node, depth int) bool {
	if _, factors := g.Coefficient(n); len(factors) < 2 {
		return false
	}
	sign := Convex
	for _, factor := range n.Args {
		if !r.isNonNegative(factor, depth+1) {
			if sign = -sign; !r.isNonNegative(g.Opposite(factor), depth+1) {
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
	left, possible := r.signOnBoxes(n, false)
	if !possible || len(unknowns) > 1 {
		return possible && len(left) == 0
	}
	stretches := r.clusters(left, r.stretchOf(x))
	const mostClusters = 8
	return len(stretches) <= mostClusters &&
		!slices.ContainsFunc(stretches, func(s stretch) bool { return !r.on(x, s).byDerivative(n, x, s, depth) })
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
		if last := len(runs) - 1; last >= 0 && b[0].Lo-runs[last].Hi <= 4*min(runs[last].Width(), b[0].Width()) {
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

// byDerivative looks for a point of s at which n is not negative, with n falling before it and rising after it.
func (r *region) byDerivative(n, x *g.Node, s stretch, depth int) bool {
	slope, err := derive.Partial(r.ctx, n, x)
	if err != nil || !r.isContinuous(n, x) {
		return false
	}
	for _, at := range append(r.simplePoints(s), s.lo, s.hi) {
		if at == nil {
			continue
		}
		value := r.valueAt(n, x, at)
		if value != nil && r.isNonNegative(value, depth) &&
			(at == s.lo || r.on(x, stretch{s.lo, at}).isNonNegative(g.Opposite(slope), depth+1)) &&
			(at == s.hi || r.on(x, stretch{at, s.hi}).isNonNegative(slope, depth+1)) {
			return true
		}
	}
	return false
}

// isContinuous reports whether n is continuous on the stretch of x, but for an end at which it is undefined.
func (r *region) isContinuous(n, x *g.Node) bool {
	values := r.span(x).Interval
	tape, err := bound.Compile([]*g.Node{x}, []*g.Node{n}, nil)
	if err != nil {
		return false
	}
	if tape.NewEvaluator().Over(box{values})[0].Grade >= interval.Continuous {
		return true
	}
	// Intervals cannot leave out an end, as log(x) needs at 0. Spans can.
	open := newProver(r.job, []*g.Node{x})
	open.learn(x, span{values, values.Lo == 0 || values.Hi == 0})
	return open.isTotal(n) && !open.mayJump(n) && !slices.ContainsFunc(g.Order(n), func(m *g.Node) bool {
		return m.Op == op.Atan2 || m.Op == op.Where || m.Op == op.Pow && m.Args[1].HasVar()
	})
}
