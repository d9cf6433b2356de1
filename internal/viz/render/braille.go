package render

import (
	"math"
	"slices"
	"strings"
)

// A cell is one character of the terminal: a glyph, or else two by four braille dots.
type cell struct {
	glyph rune
	dots  uint8
	ink   ink
}

// An ink is a colour of the terminal's 256, or 0 for that of text. Faint dots give way to any others in their cell.
type ink struct {
	colour uint8
	faint  bool
}

type canvas struct {
	cols, rows int
	cells      []cell
}

func newCanvas(cols, rows int) *canvas { return &canvas{cols, rows, make([]cell, cols*rows)} }

// dot is the column and row of the dot nearest to p, counted from the top left.
func (c *canvas) dot(p point) (x, y int) {
	return int(math.Round(p.x * float64(2*c.cols-1))), int(math.Round((1 - p.y) * float64(4*c.rows-1)))
}

func (c *canvas) cellAt(p point) *cell {
	x, y := c.dot(p)
	return &c.cells[y/4*c.cols+x/2]
}

func (c *canvas) set(x, y int, in ink) {
	at := &c.cells[y/4*c.cols+x/2]
	if at.glyph != 0 || in.faint && at.dots != 0 && !at.ink.faint {
		return
	}
	if at.ink.faint && !in.faint {
		at.dots = 0
	}
	at.dots |= [4][2]uint8{{0x01, 0x08}, {0x02, 0x10}, {0x04, 0x20}, {0x40, 0x80}}[y%4][x%2]
	at.ink = in
}

func (c *canvas) stamp(p point, glyph rune, in ink) { *c.cellAt(p) = cell{glyph: glyph, ink: in} }

// write sets text at p, with a fraction of it to the left, unless it would leave the canvas or touch another glyph.
func (c *canvas) write(text string, p point, align float64) {
	runes := []rune(text)
	x, y := c.dot(point{p.x, clamp(p.y, 0, 1)})
	start := x/2 - int(align*float64(len(runes)-1))
	if start < 1 || start+len(runes) >= c.cols {
		return
	}
	cells := c.cells[y/4*c.cols+start-1:][:len(runes)+2]
	if !slices.ContainsFunc(cells, func(c cell) bool { return c.glyph != 0 }) {
		for i, r := range runes {
			cells[i+1] = cell{glyph: r}
		}
	}
}

// stroke draws lines in a repeating pattern, in which '-' sets a dot and ' ' skips one.
func (c *canvas) stroke(strokes [][]point, pattern string, in ink) {
	for _, line := range strokes {
		x, y := c.dot(line[0])
		c.set(x, y, in)
		count := 0
		for _, p := range line[1:] {
			toX, toY := c.dot(p)
			dx, dy := float64(toX-x), float64(toY-y)
			n := max(math.Abs(dx), math.Abs(dy))
			for k := 1.0; k <= n; k++ {
				count++
				if pattern[count%len(pattern)] == '-' {
					c.set(x+int(math.Round(dx*k/n)), y+int(math.Round(dy*k/n)), in)
				}
			}
			x, y = toX, toY
		}
	}
}

// row returns one line of the canvas, without trailing blanks.
func (c *canvas) row(row int, colour bool) string {
	var line strings.Builder
	cells := c.cells[row*c.cols : (row+1)*c.cols]
	for len(cells) > 0 {
		var run []rune
		in := cells[0].ink
		for ; len(cells) > 0 && cells[0].ink == in; cells = cells[1:] {
			run = append(run, cells[0].rune())
		}
		line.WriteString(in.paint(string(run), colour))
	}
	return strings.TrimRight(line.String(), " ")
}

func (c cell) rune() rune {
	switch {
	case c.glyph != 0:
		return c.glyph
	case c.dots != 0:
		return '\u2800' + rune(c.dots)
	}
	return ' '
}
