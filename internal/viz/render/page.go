package render

import (
	"cmp"
	"image/color"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/plot/vg"
)

// Sizes on the page, in points.
const (
	inch        = 72
	usualWidth  = 8 * inch
	frameHeight = 280 // of a frame of weight 1
	pageMargin  = 14
	titleSize   = 13.5
	labelSize   = 11
	smallSize   = 9.5 // of ticks, the legend and notes
	leading     = 16
	keyWidth    = 20 // of the samples in the legend
	keyGaps     = 18 // before and after each label there
	scaleWidth  = 46 // kept beside contours for their key of shades
)

// Aspect is about how many times wider than high a panel of contours is in a picture of this size.
func (s Size) Aspect() float64 {
	const beside, aboveAndBelow = 112, 90 // points, for the labels
	if s == (Size{}) {
		return 1.66
	}
	return max(1, s.Width*inch-beside) / max(1, s.Height*inch-aboveAndBelow)
}

// A page is a scene laid out for a file: title, legend, frames and notes from top to bottom.
type page struct {
	Scene
	pen
	width, height float64
	left, right   float64 // of the frames
	titleLines    []string
	noteLines     []string
	legendRows    [][]entry
	boxes         []box // of the frames
}

func newPage(s Scene, fonts *typesetter) *page {
	pg := &page{Scene: s, pen: pen{fonts: fonts}, width: cmp.Or(s.size.Width*inch, usualWidth)}
	pg.right = pg.width - pageMargin - 8
	small := fonts.measure(smallSize)
	for _, f := range s.frames {
		pg.left = max(pg.left, pageMargin+leading+widestLabel(f.y.ticks, small)+8)
		if f.shaded() != nil {
			pg.right = pg.width - pageMargin - scaleWidth
		}
	}
	pg.titleLines = wrap(s.title, pg.width-pageMargin-pg.left, fonts.measure(titleSize))
	legend := slices.DeleteFunc(slices.Clone(s.legend), func(e entry) bool { return e.levelsOnly })
	pg.legendRows = flow(legend, pg.width-pg.left, keyWidth+keyGaps, small)
	for _, note := range s.notes {
		pg.noteLines = append(pg.noteLines, wrap(note, pg.width-pageMargin-pg.left, small)...)
	}
	pg.height = math.Ceil(pg.stackFrames(frameHeight))
	if s.size.Height > 0 {
		const least = 40 // the page grows rather than leave a frame less
		labels := pg.stackFrames(0)
		pg.height = math.Round(pg.stackFrames(max(least, (s.size.Height*inch-labels)/(pg.stackFrames(1)-labels))))
	}
	return pg
}

// stackFrames places the frames, of which one of weight 1 gets the given height, and returns that of the page.
func (pg *page) stackFrames(height float64) float64 {
	y := float64(pageMargin + leading*len(pg.noteLines))
	pg.boxes = make([]box, len(pg.frames))
	for i, f := range slices.Backward(pg.frames) {
		if !f.xHidden && f.stage == nil {
			y += leading
			if f.x.label != "" {
				y += leading
			}
		}
		pg.boxes[i] = box{pg.left, y, pg.right, y + height*f.weight()}
		y = pg.boxes[i].top + 10
	}
	return y + float64((leading+3)*len(pg.titleLines)+leading*len(pg.legendRows)) + pageMargin - 6
}

// shaded returns the relief whose bands are shaded, if any: the first, since shades cannot overlay.
func (f frame) shaded() *relief {
	for _, one := range f.series {
		if one.relief != nil {
			return one.relief
		}
	}
	return nil
}

func (pg *page) draw(canvas vg.Canvas) {
	pg.canvas = canvas
	pg.fill(color.White, box{0, 0, pg.width, pg.height}.corners())
	pg.drawShades()
	pg.drawHeader()
	for i, f := range pg.frames {
		if f.stage != nil {
			pg.drawStage(f.stage, pg.boxes[i])
		} else {
			pg.drawAxes(f, pg.boxes[i])
		}
		for _, one := range f.series {
			pg.drawSeries(one, pg.boxes[i])
		}
		if r := f.shaded(); r != nil {
			pg.drawShadeKey(r, pg.boxes[i])
		}
	}
	for i, note := range slices.Backward(pg.noteLines) {
		at := point{pg.left, float64(pageMargin + leading*(len(pg.noteLines)-1-i))}
		pg.write(note, at, lettering{size: smallSize, colour: mutedColour})
	}
}

func (pg *page) drawHeader() {
	y := pg.height - pageMargin + 6
	for _, line := range pg.titleLines {
		y -= leading + 3
		pg.write(line, point{pg.left, y + 2}, lettering{size: titleSize, colour: textColour})
	}
	for _, row := range pg.legendRows {
		y -= leading
		x := pg.left
		for _, e := range row {
			width := pg.drawKey(e.styles, point{x, y + 3.3})
			pg.write(e.label, point{x + width + 5, y}, lettering{size: smallSize, colour: textColour})
			x += width + keyGaps + pg.fonts.measure(smallSize)(e.label)
		}
	}
}

func (pg *page) drawAxes(f frame, b box) {
	var grid, ticks [][]point
	room := (widestLabel(f.x.ticks, pg.fonts.measure(smallSize)) + 8) / (b.right - b.left)
	for _, t := range spacedTicks(f.x.ticks, room) {
		at := b.at(point{t.place, 0})
		grid, ticks = append(grid, []point{at, {at.x, b.top}}), append(ticks, []point{at, {at.x, at.y - 3}})
		if !f.xHidden {
			pg.writeTick(t.label, point{at.x, at.y - 14}, 0.5)
		}
	}
	for _, t := range spacedTicks(f.y.ticks, leading/(b.top-b.bottom)) {
		at := b.at(point{0, t.place})
		grid, ticks = append(grid, []point{at, {b.right, at.y}}), append(ticks, []point{at, {at.x - 3, at.y}})
		pg.writeTick(t.label, point{at.x - 6, at.y - 3.3}, 1)
	}
	for _, t := range f.x.minorTicks() {
		at := b.at(point{t.place, 0})
		ticks = append(ticks, []point{at, {at.x, at.y - 1.8}})
	}
	for _, t := range f.y.minorTicks() {
		at := b.at(point{0, t.place})
		ticks = append(ticks, []point{at, {at.x - 1.8, at.y}})
	}
	if f.shaded() == nil {
		pg.stroke(gridColour, 0.6, nil, grid...)
	}
	pg.stroke(mutedColour, 0.6, nil, append(ticks, closed(b.corners()))...)

	centre, width := b.at(point{0.5, 0.5}), pg.fonts.measure(labelSize)
	label := lettering{size: labelSize, colour: textColour, align: 0.5}
	if !f.xHidden {
		pg.write(shorten(f.x.label, b.right-b.left, width), point{centre.x, b.bottom - 30}, label)
	}
	label.angle = math.Pi / 2
	pg.write(shorten(f.y.label, b.top-b.bottom, width), point{pageMargin + 8, centre.y}, label)
}

// writeTick sets a tick's label, a negative number with a minus sign in place of the hyphen.
func (pg *page) writeTick(label string, at point, align float64) {
	if size, isNegative := strings.CutPrefix(label, "-"); isNegative {
		label = "−" + size
	}
	pg.write(label, at, lettering{size: smallSize, colour: textColour, align: align})
}
