package render

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"gdsh/internal/ir/number"
)

// Contours come from marching squares. A level crosses some edges of the grid, each cell links its crossings in
// pairs, and the links are followed from edge to edge to make whole lines.

// A relief is a grid ready to draw.
type relief struct {
	grid   *Grid
	levels []float64
	lines  [][][]point // the strokes of each level
}

// newRelief returns nil if the grid has no finite value.
func newRelief(g *Grid, x, y scale) *relief {
	if !slices.ContainsFunc(g.Z, number.IsFinite) {
		return nil
	}
	r := &relief{grid: g, levels: contourLevels(g.Z)}
	for _, level := range r.levels {
		var strokes [][]point
		for _, chain := range chains(g.links(level)) {
			line := make([]point, len(chain))
			for i, e := range chain {
				at := g.crossing(e, level)
				line[i] = point{x.place(at.x), y.place(at.y)}
			}
			strokes = append(strokes, clip(line)...)
		}
		r.lines = append(r.lines, thinStrokes(strokes))
	}
	return r
}

func (r *relief) describe(label string) string {
	if label != "" {
		label += ": "
	}
	return fmt.Sprintf("%scontours from %s to %s", label, formatNumber(r.levels[0]), formatNumber(slices.Max(r.levels)))
}

// An edge joins two neighbouring samples, given as rising indexes into Z.
type edge struct{ from, to int }

// links maps each edge that level crosses to the next edges along the contour.
func (g *Grid) links(level float64) map[edge][]edge {
	links := map[edge][]edge{}
	for i := range (g.rows() - 1) * g.Cols {
		if (i+1)%g.Cols == 0 {
			continue
		}
		a, b, c, d := i, i+1, i+g.Cols, i+g.Cols+1
		centre := g.Z[a]/4 + g.Z[b]/4 + g.Z[c]/4 + g.Z[d]/4
		if !number.IsFinite(centre) {
			continue
		}
		crossed := make([]edge, 0, 4)
		for _, e := range [4]edge{{a, b}, {b, d}, {c, d}, {a, c}} {
			if (g.Z[e.from] < level) != (g.Z[e.to] < level) {
				crossed = append(crossed, e)
			}
		}
		if len(crossed) == 4 && (centre < level) != (g.Z[a] < level) { // a saddle that cuts off a and d
			crossed[1], crossed[3] = crossed[3], crossed[1]
		}
		for k, e := range crossed {
			links[e] = append(links[e], crossed[k^1])
		}
	}
	return links
}

// chains follows and uses up links: first the open lines from their ends, then the loops.
func chains(links map[edge][]edge) [][]edge {
	starts := slices.SortedFunc(maps.Keys(links), func(a, b edge) int {
		return cmp.Or(len(links[a])-len(links[b]), a.from-b.from, a.to-b.to)
	})
	var all [][]edge
	for _, at := range starts {
		chain := []edge{at}
		for len(links[at]) > 0 {
			next := links[at][0]
			links[at] = links[at][1:]
			links[next] = slices.DeleteFunc(links[next], func(e edge) bool { return e == at })
			chain, at = append(chain, next), next
		}
		if len(chain) > 1 {
			all = append(all, chain)
		}
	}
	return all
}

// sample is where entry i of Z was taken.
func (g *Grid) sample(i int) point {
	return point{g.X.at(float64(i%g.Cols) / float64(g.Cols-1)), g.Y.at(float64(i/g.Cols) / float64(g.rows()-1))}
}

// crossing is where level meets an edge, in the grid's own coordinates.
func (g *Grid) crossing(e edge, level float64) point {
	return g.sample(e.from).toward(g.sample(e.to), Range{g.Z[e.from], g.Z[e.to]}.fraction(level))
}
