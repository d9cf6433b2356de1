package gradcheck

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"sync"

	"gdsh/internal/ir/number"
	"gdsh/internal/verify/probe"
)

// outcome is what one point shows of a claim.
type outcome int

const (
	silent    outcome = iota // f is not differentiable there
	unknown                  // the arithmetic cannot tell
	agrees                   // within the error of the arithmetic
	unclear                  // further apart than float64 should be, but too close to be sure
	suspect                  // far apart in float64, but perhaps by cancellation
	differs                  // beyond any rounding
	undefined                // f is differentiable, and the claim has no value
)

// finding is the comparison of a claim with the derivative at one point, for the entry where they differ most.
type finding struct {
	outcome
	in              *instance
	x               []float64
	entry           int
	claimed, actual float64
	gap             float64 // claimed - actual, accurate even where the two round alike
	certain         bool    // it rests on bounds of the error, not estimates

	// Of numbers and code:
	row      int     // among the supplied points
	rounding float64 // the most that their precision explains
	isLoose  bool    // they agree, but not as closely as float64 would
	excess   float64 // the part of the derivative that only a rounded constant explains
}

func (f finding) isWitness() bool { return f.outcome >= differs }

// visibility is the gap as a part of the values.
func (f finding) visibility() float64 {
	if f.outcome == undefined || math.IsInf(f.gap, 0) {
		return 1
	}
	if size := max(math.Abs(f.claimed), math.Abs(f.actual)); size > 0 && !math.IsInf(size, 0) {
		return math.Abs(f.gap) / size
	}
	return 0
}

// isFaint reports whether the gap is lost in the first digits of the values.
func (f finding) isFaint() bool { return f.visibility() < 1e-4 }

const (
	// roughBudget and preciseBudget bound the operations, in float64 and in high precision, for all parts together.
	roughBudget   = 2e9
	preciseBudget = 1e6
	// leastPoints is how many points must agree before sampling calls a claim right.
	leastPoints = 3
)

var errNoDomain = errors.New("no point was found at which the function is defined; say where it is with over=")

// compare tries the claims of parts at points of every instance.
func (p *exercise) compare(parts []*part) error {
	if p.supplied != nil {
		return p.instances[0].compareSupplied(parts)
	}
	hasDomain := false
	for _, in := range p.instances {
		if hasDomain { // a proof holds for all sizes, and its kinks need trying at only one
			parts = slices.DeleteFunc(parts, func(pt *part) bool { return pt.proof != unproved })
		}
		if len(parts) == 0 {
			hasDomain = hasDomain || len(in.ordinary(1)) > 0
			continue
		}
		points := in.ordinary(affordable(pointBudget, in.pointCost(), leastPoints+1, ordinaryPoints))
		points = append(points, in.scaled()...)
		if len(points) == 0 {
			continue
		}
		hasDomain = true
		in.compareParts(parts, points)
	}
	for _, in := range p.instances {
		if err := cmp.Or(p.ctx.Err(), in.numeric.Err()); err != nil {
			return err
		}
	}
	if !hasDomain && len(p.zeros) == 0 {
		return errNoDomain
	}
	for i := 0; !hasDomain && i < len(parts); i++ { // no decimals may meet the equalities
		parts[i].proof = unproved
	}
	return nil
}

// compareParts tries the claims at points, and at the special points of the formulas unless all are known to be wrong.
func (in *instance) compareParts(parts []*part, points [][]float64) {
	var roots [][]float64
	missed := func() ([][]float64, string) { return nil, "" }
	if slices.ContainsFunc(parts, func(pt *part) bool { return pt.count(differs) == 0 }) {
		var more [][]float64
		features := in.features(parts)
		more, roots = in.around(features, points)
		points = append(points, more...)
		missed = sync.OnceValues(func() ([][]float64, string) {
			return in.missedSides(features, points, in.sizeSwitches(parts))
		})
	}
	share := 1 / float64(len(parts)*len(in.instances))
	for _, pt := range parts {
		if in.code != nil {
			pt.precision = in.precisionOfCode(pt, points)
		}
		findings := in.compareAt(pt, points, roots, share)
		if !slices.ContainsFunc(findings, finding.isWitness) { // the search for far sides is dear
			far, doubt := missed()
			pt.doubt = cmp.Or(pt.doubt, doubt)
			if len(far) > 0 {
				findings = append(findings, in.compareAt(pt, far, nil, share)...)
			}
		}
		pt.findings = append(pt.findings, findings...)
		if term := in.unseenTerm(pt, findings); term != nil {
			pt.doubt = "the term " + brief(term) + " is too small to be seen at any of the points tried"
		}
		if in.plateau != nil && pt.count(unknown) > 0 {
			pt.doubt = "the derivative could not be computed where " + brief(in.plateau) + " is constant"
		}
	}
}

// compareAt compares one claim at as many points as its share of the budgets allows. Where
// high precision is too dear for all of them, float64 picks those that look wrong to go first.
func (in *instance) compareAt(pt *part, points, roots [][]float64, share float64) []finding {
	precise := in.newPrecise(pt)
	if precise == nil {
		return in.newRough(pt).compareAll(points, share*roughBudget)
	}
	if i := slices.IndexFunc(roots, precise.hidesFlaw); i >= 0 {
		near := finding{in: in, x: make([]float64, len(roots[i]))}
		for k, x := range roots[i] {
			near.x[k] = probe.ToDigits(x, 6)
		}
		pt.flaw = "it seems to have a pole or a jump near " + near.pointText() + ", where the function has none"
	}
	rough := in.newRough(pt)
	count := affordable(share*preciseBudget, precise.cost, leastPoints+1, len(points))
	if count < len(points) {
		var suspects [][]float64
		for _, f := range rough.compareAll(points, share*roughBudget) {
			if f.outcome > agrees && len(suspects) < count {
				suspects = append(suspects, f.x)
			}
		}
		points = slices.Concat(suspects, thinned(points, count))
	}
	var findings []finding
	for i, x := range points {
		f := precise.compare(x)
		findings = append(findings, f)
		if f.outcome == unknown && rough.compare(finding{x: x}).outcome == differs {
			pt.doubt = "at one point it differs in float64, and high precision could not settle that"
		}
		// A witness settles the verdict. Further points only help to describe the slip.
		isLong := i >= leastPoints && float64(i)*precise.cost > share*preciseBudget/20
		if in.ctx.Err() != nil || isLong && slices.ContainsFunc(findings, finding.isWitness) {
			break
		}
	}
	return findings
}

// thinned returns at most count of points: the first few, which are ordinary, and then some of each kind.
func thinned(points [][]float64, count int) [][]float64 {
	if count >= len(points) {
		return points
	}
	first := min(count, leastPoints)
	kept := slices.Clone(points[:first])
	for i := range count - first {
		kept = append(kept, points[first+(2*i+1)*(len(points)-first)/(2*(count-first))])
	}
	return kept
}

// witness returns the finding that shows the error best, or a silent one if there is no error.
func (pt *part) witness() finding {
	// A claim that is wrong where it has a value is not just undefined somewhere.
	wanted := undefined
	if differing := pt.count(differs); differing > pt.count(agrees) || pt.count(undefined) == 0 {
		wanted = differs
	}
	best, least := finding{}, math.Inf(1)
	for _, f := range pt.findings {
		if f.outcome != wanted {
			continue
		}
		if effort := f.effort(); !best.isWitness() || effort < least-2 {
			best, least = f, effort
		}
	}
	return best
}

// effort is about how many digits one must read to see that a witness is one.
func (f finding) effort() float64 {
	digits := max(0, -math.Log10(f.visibility()+1e-300)-1)
	for _, x := range f.x[:min(len(f.x), longestList)] {
		digits += float64(len(number.Text(x))) / math.Sqrt(float64(min(len(f.x), longestList)))
	}
	if f.outcome == undefined {
		return digits
	}
	return digits + math.Abs(math.Log10(math.Abs(f.gap)+1e-300))/4
}

func (pt *part) count(o outcome) int {
	n := 0
	for _, f := range pt.findings {
		if f.outcome == o {
			n++
		}
	}
	return n
}

// verdict sums up a part, and says why if it is undecided.
func (pt *part) verdict() (Verdict, string) {
	switch {
	case pt.hasWrongShape() || slices.ContainsFunc(pt.findings, finding.isWitness):
		return Wrong, ""
	case pt.flaw != "":
		return Undecided, pt.flaw
	case pt.proof != unproved:
		return Right, ""
	case pt.count(suspect) > 0:
		return Undecided, "at some points it differs in float64, and the problem is too large to confirm that"
	case pt.numbers != nil && pt.count(unclear) > 0:
		return Undecided, "it is a little further from the derivative than rounding explains; give tol= to decide"
	case pt.numbers != nil && pt.count(agrees) == 0:
		return Undecided, "the points tell nothing: the derivative there jumps, or is lost in the rounding"
	case pt.numbers != nil:
	case pt.count(unclear) > pt.count(agrees)/8:
		return Undecided, "it differs from the derivative by a little more than rounding usually does"
	case pt.count(agrees) < leastPoints:
		return Undecided, "too few points were found at which both it and the derivative can be computed"
	case pt.doubt != "":
		return Undecided, pt.doubt
	}
	return Right, ""
}
