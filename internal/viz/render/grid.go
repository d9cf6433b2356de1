package render

import (
	"context"
	"math"
	"slices"

	"gdsh/internal/ir/number"
)

// A Grid holds a function of two variables at evenly spaced points, the edges of X and Y included.
type Grid struct {
	X, Y    Range
	Cols    int
	Sampled int       // if Z is interpolated, the number of samples along each side
	Z       []float64 // by rows, from Y.Lo up
}

// A Surface sets zs[i] to the value at (xs[i], ys[i]), or to NaN where there is none.
type Surface func(xs, ys, zs []float64)

// The number of samples along each side that gives smooth contours, and the least that is ever taken.
const (
	fineSide   = 201
	coarseSide = 9
)

// SampleGrid returns the contours of f. If it may take too few samples for smooth ones, it interpolates between them.
// Its only error is that of ctx, which it checks after each row.
func SampleGrid(ctx context.Context, f Surface, x, y Range, samples int) (Layer, error) {
	side := max(coarseSide, min(int(math.Sqrt(float64(samples))), fineSide))
	g := &Grid{X: x.opened(), Y: y.opened(), Cols: side, Z: make([]float64, side*side)}
	xs := g.X.spaced(side)
	for row, at := range g.Y.spaced(side) {
		f(xs, slices.Repeat([]float64{at}, side), g.Z[row*side:(row+1)*side])
		if err := ctx.Err(); err != nil {
			return Layer{}, err
		}
	}
	if side < fineSide/2 {
		g.Z, g.Cols, g.Sampled = refineRows(refineRows(g.Z, side), side), fineSide, side
	}
	return Layer{Kind: Contours, Grid: g}, nil
}

// refineRows stretches each row of z to fineSide entries, and returns the transpose. Each entry lies on the cubic
// through the four nearest samples, so the narrow valley of a sum of squares comes out exactly.
func refineRows(z []float64, cols int) []float64 {
	rows := len(z) / cols
	fine := make([]float64, fineSide*rows)
	for i, at := range (Range{0, float64(cols - 1)}).spaced(fineSide) {
		first := max(0, min(int(at)-1, cols-4))
		t := at - float64(first)
		for row := range rows {
			v := z[row*cols+first:]
			fine[i*rows+row] = (t-1)*(t-2)*(t*v[3]-(t-3)*v[0])/6 + t*(t-3)*((t-2)*v[1]-(t-1)*v[2])/2
		}
	}
	return fine
}

func (g *Grid) rows() int { return len(g.Z) / g.Cols }

func (g *Grid) valid() bool {
	return g != nil && g.Cols >= 2 && g.rows() >= 2 && g.X.valid() && g.Y.valid()
}

// at interpolates bilinearly. It is NaN outside the grid.
func (g *Grid) at(x, y float64) float64 {
	p := point{g.X.fraction(x), g.Y.fraction(y)}
	if !p.inside() {
		return math.NaN()
	}
	u, v := p.x*float64(g.Cols-1), p.y*float64(g.rows()-1)
	col, row := min(int(u), g.Cols-2), min(int(v), g.rows()-2)
	u, v = u-float64(col), v-float64(row)
	z := g.Z[row*g.Cols+col:]
	return (z[0]*(1-u)+z[1]*u)*(1-v) + (z[g.Cols]*(1-u)+z[g.Cols+1]*u)*v
}

// A sorted list holds finite values in rising order.
type sorted []float64

func sortFinite(values []float64) sorted {
	s := slices.DeleteFunc(slices.Clone(values), number.NotFinite)
	slices.Sort(s)
	return s
}

func (s sorted) quantile(q float64) float64 { return s[int(math.Round(q*float64(len(s)-1)))] }

// contourLevels picks round heights. Even steps would spend them all on the walls of a narrow valley, so when most
// of the grid lies low, the k-th level instead encloses an area that grows as k², like even rings in a bowl.
func contourLevels(z []float64) []float64 {
	const count = 12
	s := sortFinite(z)
	if len(s) == 0 {
		return nil
	}
	bulk := Range{s.quantile(0.002), s.quantile(0.998)}
	if bulk.opened() != bulk {
		bulk = Range{s[0], s[len(s)-1]}
		if bulk.opened() != bulk {
			return nil
		}
	}
	var levels []float64
	if bulk.fraction(s.quantile(0.5)) > 0.35 {
		levels = multiples(bulk, roundStep(bulk, 1.5*count))
	} else {
		below := s[0]
		for k := 1.0; k <= count; k++ {
			radius := k / (count + 0.3)
			level := s.quantile(radius * radius)
			if gap := (Range{below, level}); gap.opened() == gap {
				levels, below = append(levels, roundest(level, gap.half()/2)), level
			}
		}
		levels = append(levels, multiples(Range{min(below+bulk.half()/2, bulk.Hi), bulk.Hi}, roundStep(bulk, 5))...)
	}
	slices.Sort(levels)
	return slices.DeleteFunc(slices.Compact(levels), func(v float64) bool { return v <= s[0] || v >= s[len(s)-1] })
}

// roundest is a number with the fewest digits that is within slack of v.
func roundest(v, slack float64) float64 {
	for power := int(math.Ceil(log10(slack))) + 1; ; power-- {
		if r := decimal(math.Round(v/decimal(1, power)), power); math.Abs(r-v) <= slack {
			return r
		}
	}
}
