package curvature

// The eigenvalues of a Hessian are bounded in two ways, and the better bound is kept.
//
// By form: if a term is a sum over entries of h(u), with u affine and l ≤ h'' ≤ L, then its Hessian lies between
// l·JᵀJ and L·JᵀJ in Loewner's order, with J the Jacobian of u. These constant matrices add up over the terms.
// That serves any amount of data on an unbounded range, and gives the textbook constants of least squares and of
// logistic regression. For logsumexp, l = 0 and L = 1/2 (Böhning, 1992).
//
// By branch and bound, for a smooth formula in a few variables: see eigenvalue.go.

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gdsh/internal/base/xslices"
	"gdsh/internal/exec/vm"
	"gdsh/internal/ir/analysis"
	g "gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
	"gdsh/internal/linalg/dense"
	"gdsh/internal/sym/derive"
	"gdsh/internal/verify/enclose"
	"gdsh/internal/verify/interval"
	"gdsh/internal/verify/probe"
	"gdsh/internal/verify/ranges"
)

// LargestSpectrum is the side of the largest Hessian whose eigenvalues are bounded.
const LargestSpectrum = 1000

// Spectrum encloses the least and the greatest eigenvalue that the Hessian has anywhere in the domain. The outer ends
// are proved, and the inner ones are values found at points. Sizes must be known, and all unknowns parameters.
func (q Question) Spectrum(ctx context.Context) (least, greatest interval.Interval) {
	p, guards := q.prover(ctx, Thorough)
	least, greatest = interval.Entire(), interval.Entire()
	if len(p.vars) == 0 || p.degree(p.root) <= analysis.Affine {
		return interval.Point(0), interval.Point(0)
	}
	if p.root.Depth() > largestOuter || !p.isFinite([]*g.Node{p.root}) {
		return least, greatest
	}
	p.admit(guards)
	least, greatest = p.spectrumByForm()
	if p.degree(p.root) > analysis.Quadratic {
		seen := p.eigenvaluesAtPoints(guards)
		least.Hi = max(least.Lo, min(least.Hi, seen.Lo))
		greatest.Lo = min(greatest.Hi, max(greatest.Lo, seen.Hi))
	}
	if least.Lo < 0 && !(least.Hi < -1e-9*greatest.Mig()) && p.prove(p.root, Convex) != nil {
		least = interval.Interval{Lo: 0, Hi: max(0, least.Hi)}
	}
	if greatest.Hi > 0 && !(greatest.Lo > 1e-9*least.Mig()) && p.prove(p.root, Concave) != nil {
		greatest = interval.Interval{Lo: min(0, greatest.Lo), Hi: 0}
	}
	if IsTight(least, greatest) {
		return least, greatest
	}
	if c := p.scalarPiece(); c != nil {
		least, greatest = narrowed(least, c.extreme(Concave)), narrowed(greatest, c.extreme(Convex))
	}
	return least, greatest
}

// narrowed returns what two enclosures share, or their hull if rounding at a point has parted them.
func narrowed(a, b interval.Interval) interval.Interval {
	if both := a.Intersect(b); !both.IsEmpty() {
		return both
	}
	return a.Hull(b)
}

// IsTight reports whether each enclosure is within 1% of its size, or negligible beside the other.
func IsTight(least, greatest interval.Interval) bool {
	size := max(least.Mig(), greatest.Mig())
	return isWithin(least, 0.01, size) && isWithin(greatest, 0.01, size)
}

// isWithin reports whether the width of x is at most a share of its size. About 0, where no share would do, it is
// measured against the size of the Hessian.
func isWithin(x interval.Interval, share, size float64) bool {
	const negligible = 1e-6
	return x.Width() <= share*max(x.Mig(), negligible*size) || x.Mig() > 1e300
}

// A weighted form is a quadratic whose Hessian is semidefinite, with the range of its factor.
type weightedForm struct {
	quadratic *g.Node
	factor    interval.Interval
}

func (p *prover) spectrumByForm() (least, greatest interval.Interval) {
	var fixed []*g.Node
	var forms []weightedForm
	for _, term := range flatTerms(p.root) {
		if p.degree(term) <= analysis.Quadratic {
			fixed = append(fixed, term)
			continue
		}
		more := p.formsOf(term)
		if more == nil {
			return interval.Entire(), interval.Entire()
		}
		forms = append(forms, more...)
	}
	bound := func(side Sign) interval.Interval {
		terms := slices.Clone(fixed)
		for _, f := range forms {
			end := f.factor.Mul(interval.Point(float64(side))).Hi
			if math.IsInf(end, 0) {
				return interval.Entire()
			}
			terms = append(terms, g.Mul(side.Orient(g.Exactly(end)), f.quadratic))
		}
		largest := p.largestEigenvalueOf(side.Orient(g.Add(terms...)))
		if len(forms) > 0 {
			largest.Lo = math.Inf(-1)
		}
		return largest
	}
	return bound(Concave).Neg(), bound(Convex)
}

// largestEigenvalueOf encloses the largest eigenvalue of the Hessian of a quadratic.
func (p *prover) largestEigenvalueOf(quadratic *g.Node) interval.Interval {
	hessian, err := derive.Hessian(p.ctx, quadratic, p.vars)
	if err != nil {
		return interval.Entire()
	}
	entries, err := enclose.Enclose(p.ctx, hessian, nil, nil)
	if err != nil {
		return interval.Entire()
	}
	return largestEigenvalue(p.ctx, entries, g.TotalLen(p.vars))
}

// formsOf returns forms between whose sums the Hessian of the sum of the entries of n lies, or nil.
func (p *prover) formsOf(n *g.Node) []weightedForm {
	halfSquare := func(u *g.Node) *g.Node { return g.Mul(g.Half, g.Sum(g.Square(u))) }
	// A part counts once for each time that broadcasting repeats it.
	scaled := func(part *g.Node, weight interval.Interval) []weightedForm {
		forms := p.formsOf(part)
		for i := range forms {
			forms[i].factor = forms[i].factor.Mul(weight).Mul(interval.Point(float64(n.Shape.Len() / part.Shape.Len())))
		}
		return forms
	}
	switch constants, varying := p.split(g.Factors(n)); {
	case p.degree(n) <= analysis.Affine || n.Shape.Len() == 0:
		return []weightedForm{}
	case !p.spend(1000):
		return nil
	case n.Op == op.Sum || n.Op == op.Reshape || n.Op == op.Transpose:
		return p.formsOf(n.Args[0])
	case n.Op == op.Broadcast:
		return scaled(n.Args[0], interval.Point(1))
	case n.Op == op.LogSumExp && p.degree(n.Args[0]) == analysis.Affine:
		return []weightedForm{{halfSquare(n.Args[0]), interval.Interval{Lo: 0, Hi: 0.5}}}
	case n.Op == op.Mul && len(varying) == 1:
		return scaled(varying[0], p.span(g.Mul(constants...)).Interval)
	}
	if inner := p.affineParts(n); len(inner) == 1 && p.degree(inner[0]) == analysis.Affine {
		if h := p.abstract(n, inner); h != nil {
			return []weightedForm{{halfSquare(g.Broadcast(inner[0], n.Shape)), h.secondDerivatives()}}
		}
	}
	if exponents := p.exponentsOfLogSum(n); exponents != nil {
		return []weightedForm{{g.Add(xslices.Map(exponents, halfSquare)...), interval.Interval{Lo: 0, Hi: 0.5}}}
	}
	if n.Op != op.Add {
		return nil
	}
	forms := []weightedForm{}
	for _, term := range n.Args {
		more := scaled(term, interval.Point(1))
		if more == nil {
			return nil
		}
		forms = append(forms, more...)
	}
	return forms
}

// exponentsOfLogSum returns the exponents that vary, if n is log(exp(u) + exp(v) + ...) for affine ones. A constant
// that is not negative counts as an exponential too.
func (p *prover) exponentsOfLogSum(n *g.Node) (exponents []*g.Node) {
	if n.Op != op.Log {
		return nil
	}
	for _, term := range g.Terms(n.Args[0]) {
		constants, varying := p.split(g.Factors(term))
		if !(p.span(g.Mul(constants...)).Lo >= 0) || len(varying) > 1 {
			return nil
		}
		for _, f := range varying {
			if f.Op != op.Exp || p.degree(f.Args[0]) != analysis.Affine {
				return nil
			}
			exponents = append(exponents, g.Broadcast(f.Args[0], n.Shape))
		}
	}
	return exponents
}

// secondDerivatives bounds those of a function of one variable. Where its derivative jumps, it has an infinite one.
func (h *outer) secondDerivatives() interval.Interval {
	pieces, all := h.pieces(), interval.Empty()
	if pieces == nil {
		return interval.Entire()
	}
	for i, c := range pieces {
		all = all.Hull(interval.Interval{Lo: c.extreme(Concave).Lo, Hi: c.extreme(Convex).Hi})
		if len(c.jumps) > 0 || i > 0 && !h.turnsAt(pieces[i-1], c, Convex) {
			all.Lo = math.Inf(-1)
		}
		if len(c.jumps) > 0 || i > 0 && !h.turnsAt(pieces[i-1], c, Concave) {
			all.Hi = math.Inf(1)
		}
	}
	return all
}

// scalarPiece returns the function in scalar variables, one for each entry, or nil if it is large or may have a kink.
func (p *prover) scalarPiece() *piece {
	if g.TotalLen(p.vars) > mostUnknowns {
		return nil
	}
	r, scalars := newRegion(p.job), g.Binding{Values: map[string]*g.Node{}}
	var vars []*g.Node
	for _, v := range p.vars {
		entries := make([]*g.Node, v.Shape.Len())
		for i := range entries {
			entries[i] = g.Fresh(v.Name, g.Shape{})
			r.limit(entries[i], p.stretchOf(g.Item(v, i)))
		}
		scalars.Values[v.Name], vars = g.Assemble(v.Shape, entries), append(vars, entries...)
	}
	for _, v := range g.Vars(p.root) {
		if !p.varies(v) {
			r.limit(v, p.stretchOf(v))
		}
	}
	written := exactEntries(g.Substitute(scalars, p.root)[0])
	if written == nil {
		return nil
	}
	scalar := newProver(p.job, vars).within(r)
	body := scalar.withoutIdleKinks(written[0])
	gradient, err := derive.Gradient(p.ctx, body, vars)
	if err != nil || scalar.hasKink(body) {
		return nil
	}
	r.guards = ranges.NaturalGuards(body)
	return &piece{prover: scalar, body: body, gradient: gradient}
}

// withoutIdleKinks resolves the kinks that the region stays on one side of.
func (p *prover) withoutIdleKinks(body *g.Node) *g.Node {
	for kink := p.firstKink(body); kink != nil && triggerOf(kink) != nil && p.spend(1000); kink = p.firstKink(body) {
		values := p.span(triggerOf(kink))
		if values.Sign() == 0 || kink.Op.MayJump() && !values.NonZero {
			break
		}
		body = g.Replace(map[g.ID]*g.Node{kink.ID: resolved(kink, values.Sign())}, body)[0]
	}
	return body
}

// eigenvaluesAtPoints returns the range of the eigenvalues at a few points of the domain, to within rounding.
func (p *prover) eigenvaluesAtPoints(guards []g.Guard) interval.Interval {
	const tries = 30
	seen, n := interval.Interval{Lo: math.Inf(1), Hi: math.Inf(-1)}, g.TotalLen(p.vars)
	hessian, err := derive.Hessian(p.ctx, p.root, p.vars)
	if err != nil {
		return seen
	}
	unknowns, hessian := g.Vars(append(slices.Clone(p.vars), p.root)...), g.Enforce(hessian, g.Wholly(guards))
	program, err := vm.Compile(p.ctx, unknowns, []*g.Node{hessian})
	if err != nil {
		return seen
	}
	machine, entries := program.NewMachine(), make([]float64, n*n)
	random, cost := rand.New(rand.NewPCG(5, 6)), (program.Cost()+n*n*n)/16
	for try := 0; try == 0 || try < tries && try*cost < thoroughBudget; try++ {
		var x []float64
		for _, v := range unknowns {
			for i := range v.Shape.Len() {
				side := p.span(g.Item(v, i)).Interval
				entry := probe.Scatter(side, random, try)
				if try == 0 && side.Lo < 0 && 0 < side.Hi {
					entry = 0
				} else if try%3 == 2 && side.IsBounded() { // curvature often peaks in a corner
					entry = [...]float64{side.Lo, side.Hi}[random.IntN(2)]
				}
				x = append(x, entry)
			}
		}
		if machine.RunContext(p.ctx, x, entries) != nil {
			break
		}
		if values := dense.Eigenvalues(p.ctx, dense.Square(entries, n)); values != nil {
			seen = interval.Interval{Lo: min(seen.Lo, values[0]), Hi: max(seen.Hi, values[n-1])}
		}
	}
	return seen
}
