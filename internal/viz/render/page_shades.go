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

// drawShades paints the bands between contours, and regions. All frames share one image, since a PDF would list
// several in random order.
func (pg *page) drawShades() {
	if !slices.ContainsFunc(pg.frames, frame.isPainted) {
		return
	}
	const density = 2 // pixels to a point
	whole := box{pg.left, pg.boxes[len(pg.boxes)-1].bottom, pg.right, pg.boxes[0].top}
	pixels := func(length float64) int { return int(math.Round(length * density)) }
	img := image.NewRGBA(image.Rect(0, 0, pixels(whole.right-whole.left), pixels(whole.top-whole.bottom)))
	draw.Draw(img, img.Rect, image.White, image.Point{}, draw.Src)
	for i, f := range pg.frames {
		if f.isPainted() {
			b := pg.boxes[i]
			shade(img, image.Rect(0, pixels(whole.top-b.top), img.Rect.Dx(), pixels(whole.top-b.bottom)), f)
		}
	}
	pg.canvas.DrawImage(vg.Rectangle{Min: whole.at(point{0, 0}).vg(), Max: whole.at(point{1, 1}).vg()}, img)
}

func (f frame) isPainted() bool {
	return f.stage == nil &&
		slices.ContainsFunc(f.series, func(one series) bool { return one.relief != nil || one.region != nil })
}

func shade(img *image.RGBA, area image.Rectangle, f frame) {
	pixels := func(yield func(image.Point, point) bool) {
		for row := range area.Dy() {
			for col := range area.Dx() {
				place := point{(float64(col) + 0.5) / float64(area.Dx()), 1 - (float64(row)+0.5)/float64(area.Dy())}
				if !yield(area.Min.Add(image.Pt(col, row)), place) {
					return
				}
			}
		}
	}
	if r := f.shaded(); r != nil {
		for pixel, p := range pixels {
			if z := r.grid.at(f.x.value(p.x), f.y.value(p.y)); number.IsFinite(z) {
				band, _ := slices.BinarySearch(r.levels, z)
				img.SetRGBA(pixel.X, pixel.Y, bandColour(band, len(r.levels)))
			}
		}
	}
	for _, one := range f.series {
		if one.region == nil {
			continue
		}
		mask := image.NewAlpha(area)
		for pixel, p := range pixels {
			if f.inRegion(one.region, p) {
				mask.SetAlpha(pixel.X, pixel.Y, color.Alpha{A: 0xff})
			}
		}
		draw.DrawMask(img, area, image.NewUniform(one.tint()), image.Point{}, mask, area.Min, draw.Over)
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
			size := min(8, (pg.width-high.x-5)/pg.fonts.measure(1)(label))
			pg.write(label, point{high.x + 3, high.y - 2.8}, lettering{size: size, colour: mutedColour})
		}
	}
}
