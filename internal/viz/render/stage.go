package render

import (
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"

	"gdsh/internal/base/xslices"
	"gdsh/internal/ir/number"
)

// A surface is shown in parallel projection, from the side and the height that matplotlib uses. Files paint its
// facets from back to front. The terminal draws those lines of a coarse mesh that no ray to the eye finds covered.
// Other layers are laid out flat as over contours, and then lifted onto the surface.

const (
	azimuth   = -60 * math.Pi / 180
	elevation = 35 * math.Pi / 180
	boxHeight = 0.7 // for a floor of side 1

	facetsPerSide = 40
	wiresPerSide  = 6
)

// A stage is a surface in its box, ready to draw. Within the box, all three coordinates run from 0 to 1.
type stage struct {
	grid    *Grid
	x, y, z scale

	facets       []facet // from back to front
	wires, rules [][]point
	axes         [][]point
	labels       []caption
}

type facet struct {
	corners []point
	colour  color.RGBA
}

type caption struct {
	text   string
	at     point
	align  float64
	isTick bool
}

// newStage returns nil unless one of the layers is contours with a finite value.
func newStage(f frame, layers []Layer, label string) *stage {
	i := slices.IndexFunc(layers, func(l Layer) bool { return l.Kind == Contours && l.Grid.valid() })
	if i < 0 || !slices.ContainsFunc(layers[i].Grid.Z, number.IsFinite) {
		return nil
	}
	values := sortFinite(layers[i].Grid.Z)
	bulk := Range{values.quantile(0.02), values.quantile(0.98)}.opened().Widened(1) // beyond it are poles
	view := Range{max(values[0], bulk.Lo), min(values[len(values)-1], bulk.Hi)}.opened()
	s := &stage{grid: layers[i].Grid, x: f.x, y: f.y, z: newFitter(Axis{Label: label, View: view}).scale()}
	s.addAxes()
	s.addWires()
	return s
}

// inBox returns where a place of the box is seen in the frame.
func inBox(p point, height float64) point {
	sin, cos := math.Sincos(azimuth)
	right := (p.y-0.5)*cos - (p.x-0.5)*sin
	up := (height-0.5)*boxHeight*math.Cos(elevation) - nearness(p)*math.Sin(elevation)
	return point{0.5 + 0.54*right, 0.535 + 0.68*up} // this leaves room for the labels
}

// towardEye is the direction on the floor in which the eye lies.
var towardEye = point{math.Cos(azimuth), math.Sin(azimuth)}

func nearness(p point) float64 { return (p.x-0.5)*towardEye.x + (p.y-0.5)*towardEye.y }

// height is that of the surface over a place of the floor, or NaN.
func (s *stage) height(p point) float64 {
	return clamp(s.z.place(s.grid.at(s.x.value(p.x), s.y.value(p.y))), 0, 1)
}

func (s *stage) onSurface(p point) point { return inBox(p, s.height(p)) }

// lift moves a series from the floor to the surface.
func (s *stage) lift(flat series) series {
	lifted := series{grain: flat.grain, region: flat.region}
	for _, stroke := range flat.strokes {
		lifted.strokes = append(lifted.strokes, clip(xslices.Map(stroke, s.onSurface))...)
	}
	lifted.marks = slices.DeleteFunc(xslices.Map(flat.marks, s.onSurface), func(p point) bool { return !p.inside() })
	return lifted
}

// addFacets colours each by the rank of its height, which shows a flat valley too, and by the regions it lies in.
func (s *stage) addFacets(f frame) {
	const side = 1.0 / facetsPerSide
	values := sortFinite(s.grid.Z)
	hasRegion := slices.ContainsFunc(f.series, func(one series) bool { return one.region != nil })
	for i := range facetsPerSide * facetsPerSide {
		left, bottom := side*float64(i%facetsPerSide), side*float64(facetsPerSide-1-i/facetsPerSide)
		floor, centre := box{left, bottom, left + side, bottom + side}.corners(), point{left + side/2, bottom + side/2}
		corners := xslices.Map(floor, s.onSurface)
		if slices.ContainsFunc(corners, func(p point) bool { return !p.defined() }) {
			continue
		}
		rank, _ := slices.BinarySearch(values, s.grid.at(s.x.value(centre.x), s.y.value(centre.y)))
		colour := surfaceColour(float64(rank) / float64(len(values)))
		if hasRegion { // whose tint and edges need a pale ground
			colour = bandColour(rank, len(values))
		}
		for _, one := range f.series {
			if one.region != nil && f.inRegion(one.region, centre) {
				colour = over(one.tint(), colour)
			}
		}
		s.facets = append(s.facets, facet{corners, dimmed(colour, s.light(centre, side))})
	}
}

// light is the brightness of the facet around p, by Lambert's law for a lamp high on the eye's left.
func (s *stage) light(p point, side float64) float64 {
	const ambient = 0.7
	rise := func(dx, dy float64) float64 {
		return boxHeight * (s.height(point{p.x + dx, p.y + dy}) - s.height(point{p.x - dx, p.y - dy})) / side
	}
	normal, lamp := r3.Vec{X: -rise(side/2, 0), Y: -rise(0, side/2), Z: 1}, r3.Vec{X: -0.3, Y: -0.6, Z: 1}
	if facing := r3.Cos(normal, lamp); facing > 0 {
		return ambient + (1-ambient)*facing
	}
	return ambient
}

func over(top color.NRGBA, under color.RGBA) color.RGBA {
	mix := func(a, b uint8) uint8 { return uint8((int(a)*int(top.A) + int(b)*int(0xff-top.A)) / 0xff) }
	return color.RGBA{mix(top.R, under.R), mix(top.G, under.G), mix(top.B, under.B), 0xff}
}

func (s *stage) addWires() {
	for _, across := range (Range{0, 1}).spaced(wiresPerSide + 1) {
		var lines [2][]point
		for _, along := range (Range{0, 1}).spaced(2 * facetsPerSide) {
			lines[0] = append(lines[0], s.ifSeen(point{along, across}))
			lines[1] = append(lines[1], s.ifSeen(point{across, along}))
		}
		s.wires = slices.Concat(s.wires, clip(lines[0]), clip(lines[1]))
	}
}

// ifSeen is onSurface, or NaN where the ray to the eye passes through the surface.
func (s *stage) ifSeen(p point) point {
	const step = 1.0 / facetsPerSide
	ray, above, below := s.height(p), false, false
	for q := p; ; {
		q, ray = point{q.x + step*towardEye.x, q.y + step*towardEye.y}, ray+step*math.Tan(elevation)/boxHeight
		if !q.inside() {
			return s.onSurface(p)
		}
		above, below = above || ray > s.height(q), below || ray < s.height(q)
		if above && below {
			return point{math.NaN(), math.NaN()}
		}
	}
}

// addAxes puts x and y along the near edges of the floor and z up its left corner, with rules on the floor and the
// far walls.
func (s *stage) addAxes() {
	s.axes = [][]point{{inBox(point{0, 0}, 1), inBox(point{0, 0}, 0), inBox(point{1, 0}, 0), inBox(point{1, 1}, 0)}}
	label := func(text string, at, by point, align float64, isTick bool) {
		s.labels = append(s.labels, caption{text, point{at.x + by.x, at.y + by.y}, align, isTick})
	}
	for _, t := range spacedTicks(s.x.ticks, 0.14) {
		near, far := point{t.place, 0}, point{t.place, 1}
		s.rules = append(s.rules, []point{inBox(near, 0), inBox(far, 0), inBox(far, 1)})
		label(t.label, inBox(near, 0), point{-0.005, -0.045}, 0.8, true)
	}
	for _, t := range spacedTicks(s.y.ticks, 0.14) {
		near, far := point{1, t.place}, point{0, t.place}
		s.rules = append(s.rules, []point{inBox(near, 0), inBox(far, 0), inBox(far, 1)})
		label(t.label, inBox(near, 0), point{0.015, -0.02}, 0, true)
	}
	for _, t := range spacedTicks(s.z.ticks, 0.14) {
		wall := []point{inBox(point{0, 0}, t.place), inBox(point{0, 1}, t.place), inBox(point{1, 1}, t.place)}
		s.rules = append(s.rules, wall)
		label(t.label, wall[0], point{-0.015, 0.005}, 1, true)
	}
	label(s.x.label, inBox(point{0.5, 0}, 0), point{-0.05, -0.11}, 1, false)
	label(s.y.label, inBox(point{1, 0.5}, 0), point{0.09, -0.06}, 0, false)
	label(s.z.label, inBox(point{0, 0}, 1), point{0, 0.07}, 1, false)
}
