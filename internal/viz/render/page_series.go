package render

import (
	"image/color"
	"math"

	"gonum.org/v1/plot/vg"

	"gdsh/internal/base/xslices"
)

func (pg *page) drawSeries(one series, b box) {
	colour := one.fileColour()
	if one.relief != nil {
		for _, strokes := range one.relief.lines {
			pg.stroke(colour, 0.5, nil, b.allAt(strokes)...)
		}
	}
	pg.fill(one.tint(), b.allAt(one.fills)...)
	if width, dashes := one.lineStyle(); width > 0 {
		pg.stroke(colour, width, dashes, b.allAt(one.strokes)...)
	}
	for _, bar := range b.allAt(one.bars) {
		lines := [][]point{bar}
		if len(one.bars) <= crowd {
			serif := point{2, 0}
			if bar[0].x != bar[1].x {
				serif = point{0, 2}
			}
			for _, end := range bar {
				lines = append(lines, []point{{end.x - serif.x, end.y - serif.y}, {end.x + serif.x, end.y + serif.y}})
			}
		}
		pg.stroke(colour, 0.8, nil, lines...)
	}
	pg.drawMarks(one, b)
}

// lineStyle is the width and dashes of a line. Dashes take over where colours repeat.
func (st style) lineStyle() (width float64, dashes []vg.Length) {
	switch {
	case st.kind == Band:
		return 0, nil
	case st.kind == Contours, st.kind == Bars:
		return 0.5, nil
	case st.kind.depth() < 0:
		return 0.8, []vg.Length{3, 3}
	case st.kind == Dashed:
		return 1.4, []vg.Length{5, 3}
	case st.colour >= len(palette):
		return 1.4, []vg.Length{vg.Length(3 * (st.colour / len(palette))), 2, 1, 2}
	case st.kind == Path:
		return 1.2, nil
	}
	return 1.7, nil
}

func (pg *page) drawMarks(one series, b box) {
	crowded := len(one.marks) > crowd && one.kind.depth() == 0
	if crowded && one.kind == Path {
		return // the line says it all
	}
	shapes := make([][]point, len(one.marks))
	for i, p := range one.marks {
		if at := b.at(p); crowded { // squares are short to write, and fill the cells that they stand for
			w, h := max(1, 0.6*one.grain*(b.right-b.left)), max(1, 0.6*one.grain*(b.top-b.bottom))
			shapes[i] = box{at.x - w, at.y - h, at.x + w, at.y + h}.corners()
		} else {
			shapes[i] = one.mark(at)
		}
	}
	switch one.kind {
	case Start, End:
		for _, shape := range shapes {
			inside, rim, width := color.Color(one.fileColour()), textColour, 0.7
			if one.kind == Start {
				inside, rim, width = color.White, one.fileColour(), 1.6
			}
			pg.fill(inside, shape)
			pg.stroke(rim, width, nil, closed(shape))
		}
	default:
		pg.fill(one.fileColour(), shapes...)
	}
}

// mark is the outline of a style's mark.
func (st style) mark(at point) []point {
	switch st.kind {
	case Start:
		return polygon(at, 20, 0, 4.2, 4.2)
	case End:
		return polygon(at, 10, 0, 6.8, 3)
	}
	shapes := [...]struct {
		corners      int
		turn, radius float64
	}{{12, 0, 2.7}, {4, 0.125, 3.3}, {3, 0, 3.7}, {4, 0, 3.4}, {3, 0.5, 3.7}}
	s := shapes[st.shape%len(shapes)]
	if st.kind == Path {
		s.radius *= 0.8
	}
	return polygon(at, s.corners, s.turn, s.radius, s.radius)
}

// polygon has corners at the two radii by turns, the first at the top before a fraction of a turn.
func polygon(centre point, corners int, turn, outer, inner float64) []point {
	points := make([]point, corners)
	for i := range points {
		sin, cos := math.Sincos(2 * math.Pi * (turn + float64(i)/float64(corners)))
		radius := [2]float64{outer, inner}[i%2]
		points[i] = point{centre.x + radius*sin, centre.y + radius*cos}
	}
	return points
}

// drawKey draws the legend's sample of some styles to the right of at, and returns its width.
func (pg *page) drawKey(styles []style, at point) float64 {
	width := keyWidth / 2.0
	samples := make([]series, len(styles))
	for i, st := range styles {
		samples[i].style = st
		switch st.kind {
		case Points, Start, End:
			samples[i].marks = []point{{0.5, 0.5}}
			continue
		case Band, Bars, Region:
			samples[i].fills = [][]point{box{0, 0, 1, 1}.corners()}
		case Path:
			samples[i].marks = []point{{0.5, 0.5}}
			fallthrough
		default:
			samples[i].strokes = [][]point{{{0, 0.5}, {1, 0.5}}}
		}
		width = keyWidth
	}
	for _, sample := range samples {
		pg.drawSeries(sample, box{at.x, at.y - 4.5, at.x + width, at.y + 4.5})
	}
	return width
}

func (pg *page) drawStage(s *stage, b box) {
	pg.stroke(gridColour, 0.6, nil, b.allAt(s.rules)...)
	pg.stroke(mutedColour, 0.6, nil, b.allAt(s.axes)...)
	for _, f := range s.facets {
		corners := xslices.Map(f.corners, b.at)
		pg.fill(f.colour, corners)
		pg.stroke(dimmed(f.colour, 0.8), 0.3, nil, closed(corners))
	}
	for _, c := range s.labels {
		at := b.at(c.at)
		at.y -= 3.3
		if c.isTick {
			pg.writeTick(c.text, at, c.align)
		} else {
			pg.write(c.text, at, lettering{size: labelSize, colour: textColour, align: c.align})
		}
	}
}
