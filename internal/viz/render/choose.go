package render

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gdsh/internal/ir/number"
)

// ChooseRange returns a round range in which f does something: it holds the zeros, poles, turning points and edges
// of the domain nearest to 0, looking out to ±1e6, and any points to include. It looks less closely if
// it may take only a few samples, and gives up when ctx ends.
func ChooseRange(ctx context.Context, f Func, samples int, include ...float64) Range {
	const most = 9 // two periods of a sine
	scan := (&sampler{ctx: ctx, f: f}).sample(scanPoints(samples))
	features := append(crossings(scan), turningPoints(scan)...)
	slices.SortStableFunc(features, func(a, b float64) int { return cmp.Compare(math.Abs(a), math.Abs(b)) })
	asked := Extent(include...)
	r := Extent(features[:min(len(features), most)]...).union(asked)
	switch centre := r.at(0.5); {
	case r.Lo > r.Hi:
		r = Range{-5, 5}
	case r.half() < max(1e-3, math.Abs(centre)/100): // one place, to the precision of the scan
		reach := max(4, math.Abs(centre)/10)
		r = r.union(Extent(centre-reach, centre+reach))
	default:
		r = r.Widened(0.25)
	}
	return roundedOut(withinDomain(r, scan).union(asked))
}

// scanPoints rise from -1e6 through 0 to 1e6, about 1% apart if there may be that many.
func scanPoints(samples int) []float64 {
	side := max(21, min(samples/2, 2001))
	xs := make([]float64, 2*side+1)
	for i, power := range (Range{-4, 6}).spaced(side) {
		x := math.Pow(10, power)
		xs[side-1-i], xs[side+1+i] = -x, x
	}
	return xs
}

// crossings lists where the sign changes or the domain ends. An edge that the curve reaches flat or huge is
// overflow, as in exp(x)/(1+exp(x)), and does not count.
func crossings(scan []point) []float64 {
	var xs []float64
	sign := 0.0
	for i, p := range scan {
		if i > 1 && i < len(scan)-1 && (domainEnds(scan[i-2], scan[i-1], p) || domainEnds(scan[i+1], p, scan[i-1])) {
			xs = append(xs, p.x)
		}
		if p.y*sign < 0 {
			xs = append(xs, p.x)
		}
		if p.y != 0 {
			sign = p.y / math.Abs(p.y) // NaN across a gap in the domain
		}
	}
	return xs
}

func domainEnds(before, last, beyond point) bool {
	return math.IsNaN(beyond.y) && math.Abs(last.y) < 1e100 && math.Abs(last.y-before.y) > 1e-12*math.Abs(last.y)
}

// turningPoints lists the highs and lows from which the curve comes back by more than rounding noise.
func turningPoints(scan []point) []float64 {
	var xs []float64
	extreme, direction := scan[0], 0.0
	for _, p := range scan[1:] {
		change := p.y - extreme.y
		switch {
		case !number.IsFinite(change):
			extreme, direction = p, 0
		case change*direction > 0:
			extreme = p
		case math.Abs(change) > 1e-6*math.Abs(extreme.y):
			if direction != 0 {
				xs = append(xs, extreme.x)
			}
			extreme, direction = p, math.Copysign(1, change)
		}
	}
	return xs
}

// withinDomain trims the ends of r where the function is undefined.
func withinDomain(r Range, scan []point) Range {
	domain := emptyRange()
	for i, p := range scan {
		switch {
		case math.IsNaN(p.y):
		case i == 0 || i == len(scan)-1:
			domain.include(math.Copysign(math.MaxFloat64, p.x))
		case p.x == 0:
			domain.include(0)
		default: // the edge may lie anywhere up to the next sample
			domain = domain.union(Range{scan[i-1].x, scan[i+1].x})
		}
	}
	if trimmed := (Range{max(r.Lo, domain.Lo), min(r.Hi, domain.Hi)}); trimmed.valid() {
		return trimmed
	}
	return r
}

func roundedOut(r Range) Range {
	step := roundStep(r.opened(), 20)
	if round := (Range{math.Floor(r.Lo/step) * step, math.Ceil(r.Hi/step) * step}); round.valid() {
		return round
	}
	return r
}
