package global

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"gdsh/internal/bigmath"
	"gdsh/internal/interval"
	"gdsh/internal/objective"
)

// isolatedWidth is the relative width up to which a cluster counts as one place.
// Rounding alone blurs a minimum as flat as that of x^4 by about 1e-4.
const isolatedWidth = 1e-3

// cluster is a group of boxes that touch.
type cluster struct {
	hull []interval.Interval
	best *box // the one with the lowest sample, or among equals the one nearest the origin
}

// clusters gathers the boxes that are left.
func (s *search) clusters(ctx context.Context) []cluster {
	boxes := s.alive()
	slices.SortStableFunc(boxes, func(a, b *box) int { return cmp.Compare(a.sides[0].Lo, b.sides[0].Lo) })
	var closed, open []cluster
	for _, b := range boxes {
		if ctx.Err() != nil {
			break
		}
		joined, kept := cluster{slices.Clone(b.sides), b}, open[:0]
		for _, c := range open {
			switch {
			case s.areNeighbours(c.hull, joined.hull):
				joined.absorb(c)
			case b.sides[0].Lo-c.hull[0].Hi > isolatedWidth*s.region.scale(0, b.sides[0]):
				closed = append(closed, c)
			default:
				kept = append(kept, c)
			}
		}
		open = append(kept, joined)
	}
	return append(closed, open...)
}

// areNeighbours allows a gap like the widths themselves, since rounding frays the edge of a cluster.
func (s *search) areNeighbours(a, b []interval.Interval) bool {
	for i := range a {
		scale := s.region.scale(i, a[i].Hull(b[i]))
		margin := min(a[i].Width()+b[i].Width()+speckWidth*scale, isolatedWidth*scale)
		if a[i].Lo > b[i].Hi+margin || b[i].Lo > a[i].Hi+margin {
			return false
		}
	}
	return true
}

func (c *cluster) absorb(other cluster) {
	for i, side := range other.hull {
		c.hull[i] = c.hull[i].Hull(side)
	}
	if other.best.sample < c.best.sample {
		c.best = other.best
	}
}

// places returns a point for each cluster that reaches the best value, and why that may not be all.
func (s *search) places(ctx context.Context) (places []point, caveat string) {
	s.descents = 0
	for _, c := range s.clusters(ctx) {
		p, isolated := s.representative(ctx, c), s.isWithin(c.hull, isolatedWidth)
		doubt := ""
		switch {
		case p.at == nil:
			doubt = "the value may also be approached with " + s.describe(c.hull)
		case isolated && s.isUndefinedAt(pick(c.hull, roundest)):
			doubt = fmt.Sprintf("the value is approached towards %s, where the function is undefined",
				s.describePoint(pick(c.hull, roundest)))
		case !isolated && s.fallsOutward(ctx, p.at, c.hull):
			doubt = "the value is approached, and seems never to be reached, with " + s.describe(c.hull)
		case !isolated:
			doubt = "the minimizers could not be told apart and may fill a curve or a region, with " + s.describe(c.hull)
			fallthrough
		default:
			places = append(places, p)
		}
		caveat = cmp.Or(caveat, doubt)
	}
	return places, caveat
}

// representative returns the simplest point of a cluster that is as low as any other found there.
func (s *search) representative(ctx context.Context, c cluster) point {
	candidates := []point{
		s.evaluate(pick(c.hull, roundest)),
		s.evaluate(pick(c.best.sides, roundest)),
		s.evaluate(pick(c.best.sides, interval.Interval.Mid)),
	}
	if holds(c.hull, s.best.at) {
		candidates = append(candidates, s.best)
	}
	lowest := func() point {
		return slices.MinFunc(candidates, func(a, b point) int { return cmp.Compare(a.value.Hi, b.value.Hi) })
	}
	if !s.reaches(lowest().value.Hi) {
		if end := s.descend(ctx, lowest().at); holds(c.hull, end.at) {
			candidates = append(candidates, end)
		}
	}
	toMatch := lowest().value.Hi
	for _, p := range candidates {
		if p.value.Lo <= toMatch && s.reaches(p.value.Hi) {
			return p
		}
	}
	return noPoint()
}

func holds(sides []interval.Interval, x []float64) bool {
	for i, v := range x {
		if !sides[i].Contains(v) {
			return false
		}
	}
	return x != nil
}

func (s *search) isUndefinedAt(x []float64) bool {
	sides := intervals(len(x))
	for i, v := range x {
		sides[i] = interval.Point(v)
	}
	return s.examiners[0].value.Over(sides)[0].Grade == interval.Undefined
}

// fallsOutward reports whether the function is certainly lower further out along the unbounded sides than at x.
func (s *search) fallsOutward(ctx context.Context, x []float64, sides []interval.Interval) bool {
	further := bigmath.Floats(x...)
	for i, side := range sides {
		if !side.IsBounded() {
			further[i] = further[i].Shift(1)
		}
	}
	return s.drop(ctx, x, further).IsPositive()
}

// keepsFalling reports whether the function goes on down from the best point, beyond what float64 can reach:
// far further out along its huge entries, and far closer to the round numbers that its other entries are beside.
func (s *search) keepsFalling(ctx context.Context) bool {
	const huge, bits = 1e15, 500
	x := s.best.at
	further := bigmath.Floats(pick(s.neighbourhood(x, 1e-12), roundest)...)
	for i, v := range x {
		if math.Abs(v) > huge && !s.region.outer[i].IsBounded() {
			further[i] = bigmath.Float(v).Shift(bits)
		} else {
			further[i] = probing.Add(further[i], probing.Sub(bigmath.Float(v), further[i]).Shift(-bits))
		}
	}
	lo, _ := s.drop(ctx, x, further).Bounds()
	return lo > 0.1
}

const probing bigmath.Precision = 2048

// drop returns by how much the function is lower at further than at x.
func (s *search) drop(ctx context.Context, x []float64, further []bigmath.Ball) bigmath.Ball {
	const maxCost = 20_000
	if s.value.cost > maxCost {
		return bigmath.Unknown()
	}
	here, err := s.value.At(ctx, bigmath.Floats(x...), probing)
	there, laterErr := s.value.At(ctx, further, probing)
	if err != nil || laterErr != nil {
		return bigmath.Unknown()
	}
	return probing.Sub(here[0], there[0])
}

// describe returns a box in words: "x in 0..1, y = 2".
func (s *search) describe(sides []interval.Interval) string {
	return s.perVariable(func(i int) string {
		if side := sides[i]; !s.isNarrow(i, side, speckWidth) {
			return " in " + objective.NumberText(side.Lo) + ".." + objective.NumberText(side.Hi)
		}
		return " = " + objective.NumberText(roundest(sides[i]))
	})
}

func (s *search) describePoint(x []float64) string {
	return s.perVariable(func(i int) string { return " = " + objective.NumberText(x[i]) })
}

// perVariable lists the names of the first few variables, each followed by its text.
func (s *search) perVariable(text func(i int) string) string {
	const mostNamed = 6
	var texts []string
	for i, v := range s.f.Params() {
		if i == mostNamed {
			return strings.Join(texts, ", ") + ", ..."
		}
		texts = append(texts, v.Name+text(i))
	}
	return strings.Join(texts, ", ")
}
