package render

import (
	"image"
	"image/color"
	"image/draw"
	"math"
	"slices"

	"gonum.org/v1/plot/vg"

	"gdsh/internal/ir/number"
)

// Sizes on the page, in points.
const (
	pageWidth   = 576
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

// Aspect is about how many times wider than high a panel of contours is.
const Aspect = 1.66

// A page is a scene laid out for a file: title, legend, frames and notes from top to bottom.
type page struct {
	Scene
	pen
	height      float64
	left, right float64 // of the frames
	titleLines  []string
	legendRows  [][]entry
	boxes       []box // of the frames
}

func newPage(s Scene, fonts *typesetter) *page {
	pg := &page{Scene: s, pen: pen{fonts: fonts}, right: pageWidth - pageMargin - 8}
	small := fonts.measure(smallSize)
	for _, f := range s.frames {
		pg.left = max(pg.left, pageMargin+leading+widestLabel(f.y.ticks, small)+8)
		if f.shaded() != nil {
			pg.right = pageWidth - pageMargin - scaleWidth
		}
	}
	pg.titleLines = wrap(s.title, pageWidth-pageMargin-pg.left, fonts.measure(titleSize))
	legend := slices.DeleteFunc(slices.Clone(s.legend), func(e entry) bool { return e.levelsOnly })
	pg.legendRows = flow(legend, pageWidth-pg.left, keyWidth+keyGaps, small)
	y := float64(pageMargin + leading*len(s.notes))
	pg.boxes = make([]box, len(s.frames))
	for i, f := range slices.Backward(s.frames) {
		if !f.xHidden {
			y += leading
			if f.x.label != "" {
				y += leading
			}
		}
		pg.boxes[i] = box{pg.left, y, pg.right, y + frameHeight*f.weight()}
		y = pg.boxes[i].top + 10
	}
	pg.height = math.Ceil(y + float64((leading+3)*len(pg.titleLines)+leading*len(pg.legendRows)) + pageMargin - 6)
	return pg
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
	pg.fill(color.White, box{0, 0, pageWidth, pg.height}.corners())
	pg.drawShades()
	pg.drawHeader()
	for i, f := range pg.frames {
		pg.drawAxes(f, pg.boxes[i])
		for _, one := range f.series {
			pg.drawSeries(one, pg.boxes[i])
		}
		if r := f.shaded(); r != nil {
			pg.drawShadeKey(r, pg.boxes[i])
		}
	}
	for i, note := range slices.Backward(pg.notes) {
		at := point{pg.left, float64(pageMargin + leading*(len(pg.notes)-1-i))}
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
			width := pg.drawKey(e.style, point{x, y + 3.3})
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
			pg.write(t.label, point{at.x, at.y - 14}, lettering{size: smallSize, colour: mutedColour, align: 0.5})
		}
	}
	for _, t := range spacedTicks(f.y.ticks, leading/(b.top-b.bottom)) {
		at := b.at(point{0, t.place})
		grid, ticks = append(grid, []point{at, {b.right, at.y}}), append(ticks, []point{at, {at.x - 3, at.y}})
		pg.write(t.label, point{at.x - 6, at.y - 3.3}, lettering{size: smallSize, colour: mutedColour, align: 1})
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

// drawShades paints the bands between contours. All frames share one image, since a PDF would list several in
// random order.
func (pg *page) drawShades() {
	if !slices.ContainsFunc(pg.frames, func(f frame) bool { return f.shaded() != nil }) {
		return
	}
	const density = 2 // pixels to a point
	whole := box{pg.left, pg.boxes[len(pg.boxes)-1].bottom, pg.right, pg.boxes[0].top}
	pixels := func(length float64) int { return int(math.Round(length * density)) }
	img := image.NewRGBA(image.Rect(0, 0, pixels(whole.right-whole.left), pixels(whole.top-whole.bottom)))
	draw.Draw(img, img.Rect, image.White, image.Point{}, draw.Src)
	for i, f := range pg.frames {
		if f.shaded() != nil {
			b := pg.boxes[i]
			shade(img, image.Rect(0, pixels(whole.top-b.top), img.Rect.Dx(), pixels(whole.top-b.bottom)), f)
		}
	}
	pg.canvas.DrawImage(vg.Rectangle{Min: whole.at(point{0, 0}).vg(), Max: whole.at(point{1, 1}).vg()}, img)
}

func shade(img *image.RGBA, area image.Rectangle, f frame) {
	r := f.shaded()
	for row := range area.Dy() {
		y := f.y.value(1 - (float64(row)+0.5)/float64(area.Dy()))
		for col := range area.Dx() {
			if z := r.grid.at(f.x.value((float64(col)+0.5)/float64(area.Dx())), y); number.IsFinite(z) {
				band, _ := slices.BinarySearch(r.levels, z)
				img.SetRGBA(area.Min.X+col, area.Min.Y+row, bandColour(band, len(r.levels)))
			}
		}
	}
}

// drawShadeKey stacks the shades beside a frame, with each level written where two meet.
func (pg *page) drawShadeKey(r *relief, b box) {
	key, bands := box{b.right + 8, b.bottom, b.right + 17, b.top}, float64(len(r.levels)+1)
	for band := range len(r.levels) + 1 {
		low, high := key.at(point{0, float64(band) / bands}), key.at(point{1, float64(band+1) / bands})
		corners := box{low.x, low.y, high.x, high.y}.corners()
		pg.fill(bandColour(band, len(r.levels)), corners)
		pg.stroke(contourColour, 0.4, nil, closed(corners))
		if band < len(r.levels) {
			label := formatNumber(r.levels[band])
			size := min(8, (pageWidth-high.x-5)/pg.fonts.measure(1)(label))
			pg.write(label, point{high.x + 3, high.y - 2.8}, lettering{size: size, colour: mutedColour})
		}
	}
}
