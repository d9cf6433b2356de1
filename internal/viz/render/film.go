package render

import (
	"image"
	"image/color"
	"image/gif"
	"slices"
)

// A film collects frames in one palette, whose first colour is transparent.
type film struct {
	gif.GIF
	palette color.Palette
	nearest map[color.RGBA]uint8
	shown   *image.RGBA
}

// newFilm takes the commonest colours of a typical frame, leaving out those that are too close to tell apart.
func newFilm(typical *image.RGBA) *film {
	counts := map[color.RGBA]int{}
	var colours []color.RGBA
	for pixel := range slices.Chunk(typical.Pix, 4) {
		c := color.RGBA{pixel[0], pixel[1], pixel[2], 0xff}
		if counts[c] == 0 {
			colours = append(colours, c)
		}
		counts[c]++
	}
	slices.SortStableFunc(colours, func(a, b color.RGBA) int { return counts[b] - counts[a] })
	f := &film{palette: color.Palette{color.RGBA{}}, nearest: map[color.RGBA]uint8{}}
	f.shown = image.NewRGBA(typical.Rect)
	taken := map[color.RGBA]bool{}
	for _, c := range slices.Concat(markColours(), colours) {
		if cell := (color.RGBA{R: c.R / 6, G: c.G / 6, B: c.B / 6}); !taken[cell] && len(f.palette) < 256 {
			f.palette, taken[cell] = append(f.palette, c), true
		}
	}
	f.Config = image.Config{ColorModel: f.palette, Width: typical.Rect.Dx(), Height: typical.Rect.Dy()}
	return f
}

func markColours() (colours []color.RGBA) {
	for _, c := range palette {
		colours = append(colours, c.file)
	}
	return append(colours, textColour)
}

func (f *film) add(img *image.RGBA, delay int) {
	changes := image.NewPaletted(img.Rect, f.palette)
	for i := range changes.Pix {
		now := [4]uint8(img.Pix[4*i:])
		if now == [4]uint8(f.shown.Pix[4*i:]) {
			continue
		}
		c := color.RGBA{now[0], now[1], now[2], 0xff}
		if f.nearest[c] == 0 {
			f.nearest[c] = uint8(1 + f.palette[1:].Index(c))
		}
		changes.Pix[i] = f.nearest[c]
	}
	copy(f.shown.Pix, img.Pix)
	f.Image, f.Delay = append(f.Image, changes), append(f.Delay, delay)
	f.Disposal = append(f.Disposal, gif.DisposalNone)
}
