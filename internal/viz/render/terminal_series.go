package render

import "slices"

func (st style) ink() ink {
	const grey = 244
	switch {
	case st.kind.depth() < 0 && st.colour == neutral:
		return ink{grey, true}
	case st.colour == neutral:
		return ink{}
	}
	return ink{palette[st.colour%len(palette)].terminal, st.kind.depth() < 0 && st.kind != Bars}
}

func (st style) glyph() rune {
	switch st.kind {
	case Start:
		return 'S'
	case End:
		return 'E'
	}
	shapes := []rune("•×+▪▴◦*#")
	return shapes[st.shape%len(shapes)]
}

func (st style) tag() rune { return 'a' + rune(st.line%26) }

// tagged says whether lines carry letters, which they do when colour cannot tell them apart.
func (s screen) tagged() bool { return s.lines > 1 && (!s.Colour || s.lines >= len(palette)) }

// key is what the legend shows for some styles: the front one's sample, or marks on their line.
func (s screen) key(styles []style) string {
	st := styles[len(styles)-1]
	marks := slices.IndexFunc(styles, func(st style) bool { return st.kind == Points })
	if marks >= 0 && slices.ContainsFunc(styles, func(st style) bool { return st.kind == Line }) {
		st = style{kind: Path, shape: styles[marks].shape}
	}
	switch st.kind {
	case Line:
		if s.tagged() {
			return "⠒" + string(st.tag()) + "⠒"
		}
		return "⠒⠒⠒"
	case Dashed:
		return "⠒ ⠒"
	case Path:
		return "⠒" + string(st.glyph()) + "⠒"
	case Level, Upright, Contours:
		return "⠂⠂⠂"
	case Band:
		return "⠅⠅⠅"
	case Region:
		return "⠂ ⠂"
	case Bars:
		return "⡏⠉⢹"
	}
	return string(st.glyph())
}

func (s screen) draw(c *canvas, one series) {
	in := one.ink()
	switch one.kind {
	case Contours:
		if one.relief != nil {
			stride := 1 + len(one.relief.lines)*3/c.rows // a small canvas has room for only some of the levels
			for i := min(stride, len(one.relief.lines)) / 2; i < len(one.relief.lines); i += stride {
				c.stroke(one.relief.lines[i], "- ", in)
			}
		}
	case Level, Upright, Band:
		c.stroke(one.strokes, "- ", in)
	case Dashed:
		c.stroke(one.strokes, "--  ", in)
	default:
		c.stroke(one.strokes, "-", in)
	}
	c.stroke(one.bars, "-", in)
	for _, p := range one.marks {
		if one.kind == Points && one.shape == 0 && len(one.marks) > crowd {
			r := 0.4 * one.grain
			square := box{max(p.x-r, 0), max(p.y-r, 0), min(p.x+r, 1), min(p.y+r, 1)}
			c.stroke([][]point{closed(square.corners())}, "-", in)
		} else {
			c.stamp(p, one.glyph(), in)
		}
	}
}

// stipple sets a sparse lattice of dots where a region lies.
func stipple(c *canvas, f frame, one series) {
	for y := 1; y < 4*c.rows; y += 4 {
		for x := y / 4 % 2 * 2; x < 2*c.cols; x += 4 {
			if f.inRegion(one.region, point{float64(x) / float64(2*c.cols-1), 1 - float64(y)/float64(4*c.rows-1)}) {
				c.set(x, y, one.ink())
			}
		}
	}
}

// tagLines writes each line's letter on it in a few places, in cells that no mark and, if possible, no other line
// passes through.
func tagLines(c *canvas, all []series) {
	const tags = 3
	covered := make([][]int, len(all))
	visitors := make([]int, len(c.cells))
	for i, one := range all {
		if one.kind == Line {
			covered[i] = coveredCells(c, one.strokes)
			for _, at := range covered[i] {
				visitors[at]++
			}
		}
	}
	for i, one := range all {
		var free, own []int
		for _, at := range covered[i] {
			if c.cells[at].glyph == 0 {
				free = append(free, at)
				if visitors[at] == 1 {
					own = append(own, at)
				}
			}
		}
		if len(own) == 0 {
			own = free
		}
		for k, n := 0, min(tags, (len(own)+7)/8); k < n; k++ {
			c.cells[own[len(own)*(2*k+1)/(2*n)]] = cell{glyph: one.tag(), ink: one.ink()}
		}
	}
}

// coveredCells lists, from left to right, the cells of c that strokes pass through.
func coveredCells(c *canvas, strokes [][]point) []int {
	alone := newCanvas(c.cols, c.rows)
	alone.stroke(strokes, "-", ink{})
	var cells []int
	for col := range c.cols {
		for at := col; at < len(alone.cells); at += c.cols {
			if alone.cells[at].dots != 0 {
				cells = append(cells, at)
			}
		}
	}
	return cells
}

func (s screen) stageLines(f frame, rows int) []string {
	c := newCanvas(s.Width, rows)
	c.stroke(f.stage.wires, "-", style{kind: Contours, colour: neutral}.ink())
	c.stroke(f.stage.axes, "-", ink{})
	for _, one := range f.series {
		s.draw(c, one)
	}
	for _, label := range f.stage.labels {
		c.write(label.text, label.at, label.align)
	}
	lines := make([]string, rows)
	for row := range lines {
		lines[row] = c.row(row, s.Colour)
	}
	return lines
}
