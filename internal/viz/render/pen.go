package render

import (
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
)

// A box is a rectangle on the page, in points from its bottom left.
type box struct{ left, bottom, right, top float64 }

// at maps a point of the unit square into b, to a precision that keeps files short.
func (b box) at(p point) point {
	round := func(v float64) float64 { return math.Round(v*100) / 100 }
	return point{round(b.left + p.x*(b.right-b.left)), round(b.bottom + p.y*(b.top-b.bottom))}
}

func (b box) allAt(strokes [][]point) [][]point {
	placed := make([][]point, len(strokes))
	for i, stroke := range strokes {
		placed[i] = make([]point, len(stroke))
		for j, p := range stroke {
			placed[i][j] = b.at(p)
		}
	}
	return placed
}

func (b box) corners() []point {
	return []point{{b.left, b.bottom}, {b.right, b.bottom}, {b.right, b.top}, {b.left, b.top}}
}

// closed goes round a polygon and past its start, so that every corner is a join.
func closed(polygon []point) []point { return slices.Concat(polygon, polygon[:2]) }

func (p point) vg() vg.Point { return vg.Point{X: vg.Length(p.x), Y: vg.Length(p.y)} }

func addLine(path *vg.Path, line []point) {
	path.Move(line[0].vg())
	for _, p := range line[1:] {
		path.Line(p.vg())
	}
}

func addPolygon(path *vg.Path, corners []point) {
	addLine(path, corners)
	path.Close()
}

// A pen draws lines, shapes and text on a canvas.
type pen struct {
	canvas   vg.Canvas
	fonts    *typesetter
	keepText bool // the format holds text as text
}

func (p pen) fill(colour color.Color, polygons ...[]point) {
	if len(polygons) == 0 {
		return
	}
	p.canvas.SetColor(colour)
	for batch := range slices.Chunk(polygons, 100) {
		var path vg.Path
		for _, corners := range batch {
			addPolygon(&path, corners)
		}
		p.canvas.Fill(path)
	}
}

// stroke draws lines in batches, since the time to rasterize a path grows with the square of its crossings.
// A line of no length is drawn as a dot.
func (p pen) stroke(colour color.Color, width float64, dashes []vg.Length, lines ...[]point) {
	const batch = 100
	p.canvas.SetColor(colour)
	p.canvas.SetLineWidth(vg.Length(width))
	p.canvas.SetLineDash(dashes, 0)
	var path vg.Path
	var dots [][]point
	for _, line := range lines {
		line = slices.Compact(line)
		if len(line) == 1 {
			dots = append(dots, polygon(line[0], 8, 0, width*0.8, width*0.8))
			continue
		}
		for len(line) > 1 {
			n := min(len(line), batch)
			if dashes != nil { // a new path would restart the pattern
				n = len(line)
			}
			addLine(&path, line[:n])
			line = line[n-1:]
			if len(path) >= batch {
				p.canvas.Stroke(path)
				path = nil
			}
		}
	}
	if len(path) > 0 {
		p.canvas.Stroke(path)
	}
	p.fill(colour, dots...)
}

type lettering struct {
	size   float64
	colour color.Color
	align  float64 // the fraction of the text that comes before its anchor
	angle  float64
}

// write sets text with its baseline through at.
func (p pen) write(text string, at point, l lettering) {
	if text == "" {
		return
	}
	before := l.align * p.fonts.measure(l.size)(text)
	sin, cos := math.Sincos(l.angle)
	p.canvas.Push()
	defer p.canvas.Pop()
	p.canvas.SetColor(l.colour)
	p.canvas.Translate(point{at.x - before*cos, at.y - before*sin}.vg())
	if l.angle != 0 {
		p.canvas.Rotate(l.angle)
	}
	if p.keepText {
		face := font.Face{Font: font.Font{Variant: "Sans", Size: vg.Length(l.size)}, Face: p.fonts.fonts[0]}
		p.canvas.FillString(face, vg.Point{}, text)
	} else if path := p.fonts.outline(text, l.size); len(path) > 0 {
		p.canvas.Fill(path)
	}
}
