package render

import "image/color"

// palette holds the colours of groups, each with a near one among the terminal's that reads on dark and light.
// The first six are from Okabe and Ito's set for readers with colour blindness.
var palette = [...]struct {
	file     color.RGBA
	terminal uint8
}{
	{color.RGBA{0x00, 0x72, 0xb2, 0xff}, 32},
	{color.RGBA{0xd5, 0x5e, 0x00, 0xff}, 166},
	{color.RGBA{0x00, 0x9e, 0x73, 0xff}, 35},
	{color.RGBA{0xcc, 0x79, 0xa7, 0xff}, 175},
	{color.RGBA{0xe6, 0x9f, 0x00, 0xff}, 178},
	{color.RGBA{0x56, 0xb4, 0xe9, 0xff}, 74},
	{color.RGBA{0x6a, 0x3d, 0x9a, 0xff}, 98},
	{color.RGBA{0x8c, 0x56, 0x4b, 0xff}, 131},
}

var (
	textColour    = color.RGBA{0x22, 0x26, 0x2b, 0xff}
	mutedColour   = color.RGBA{0x5f, 0x66, 0x6e, 0xff}
	gridColour    = color.RGBA{0xe8, 0xea, 0xed, 0xff}
	contourColour = color.RGBA{0x80, 0x96, 0xa6, 0xff}
)

func (st style) fileColour() color.RGBA {
	switch {
	case st.kind == Contours:
		return contourColour
	case st.colour != neutral:
		return palette[st.colour%len(palette)].file
	case st.kind.depth() < 0:
		return mutedColour
	}
	return textColour
}

// tint is the colour of a style's shapes, through which others show.
func (st style) tint() color.NRGBA {
	c, opacity := st.fileColour(), uint8(0x38)
	if st.kind == Bars {
		opacity = 0x70
	}
	return color.NRGBA{c.R, c.G, c.B, opacity}
}

// bandColour shades the band above a number of the levels: darkest at the bottom, yet pale enough to draw over.
func bandColour(band, levels int) color.RGBA {
	t := float64(band) / float64(max(levels, 1))
	mix := func(low, high float64) uint8 { return uint8(low + t*(high-low)) }
	return color.RGBA{mix(0xa9, 0xfd), mix(0xc6, 0xfb), mix(0xd6, 0xf2), 0xff}
}

// surfaceColour runs from blue at 0 through green to yellow at 1, ever lighter, so that it reads in grey too.
func surfaceColour(t float64) color.RGBA {
	mix := func(low, middle, high float64) uint8 { return uint8((1-t)*(1-t)*low + 2*t*(1-t)*middle + t*t*high) }
	return color.RGBA{mix(0x5b, 0x60, 0xff), mix(0x8f, 0xe0, 0xf3), mix(0xd0, 0xd0, 0xa0), 0xff}
}

func dimmed(c color.RGBA, brightness float64) color.RGBA {
	return over(color.NRGBA{A: uint8(0xff * (1 - brightness))}, c)
}
