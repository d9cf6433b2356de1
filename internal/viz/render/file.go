package render

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"io"
	"maps"
	"regexp"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgpdf"
	"gonum.org/v1/plot/vg/vgsvg"
)

// A Format is a kind of picture file, named by its extension.
type Format string

// The formats that Write knows.
const (
	PNG Format = "png"
	SVG Format = "svg"
	PDF Format = "pdf"
)

const pngDPI = 180

// Write draws the picture as a file, with the same bytes each time.
//
// PNG and PDF use built-in fonts, which cover Latin, Greek, Cyrillic and mathematical signs. A character that they
// cannot set is drawn as a box and listed in missing, which the caller should pass on to the user. SVG keeps labels
// as text for the viewer to set, so it misses none.
func (s Scene) Write(w io.Writer, format Format) (missing []rune, err error) {
	fonts, err := newTypesetter()
	if err != nil {
		return nil, err
	}
	pg := newPage(s, fonts)
	width, height := vg.Length(pg.width), vg.Length(pg.height)
	var canvas vg.CanvasWriterTo
	switch format {
	case PNG:
		canvas = vgimg.PngCanvas{Canvas: vgimg.NewWith(vgimg.UseWH(width, height), vgimg.UseDPI(pngDPI))}
	case SVG:
		canvas, pg.keepText = vgsvg.New(width, height), true
	case PDF:
		canvas = mendedPDF{vgpdf.New(width, height)}
	default:
		return nil, fmt.Errorf("a picture cannot be written as %q: use png, svg or pdf", format)
	}
	pg.draw(canvas)
	var file bytes.Buffer
	if _, err := canvas.WriteTo(&file); err != nil {
		return nil, err
	}
	_, err = w.Write(format.amend(file.Bytes()))
	return slices.Sorted(maps.Keys(fonts.missing)), err
}

// mendedPDF corrects a canvas that draws images upside down, and darkens translucent colours.
type mendedPDF struct{ *vgpdf.Canvas }

func (c mendedPDF) DrawImage(area vg.Rectangle, img image.Image) {
	c.Push()
	defer c.Pop()
	c.Translate(vg.Point{Y: area.Min.Y + area.Max.Y})
	c.Scale(1, -1)
	c.Canvas.DrawImage(area, img)
}

func (c mendedPDF) SetColor(colour color.Color) {
	// The canvas takes what RGBA returns for channels that are not multiplied by the opacity.
	c.Canvas.SetColor(color.RGBA(color.NRGBAModel.Convert(colour).(color.NRGBA)))
}

// amend changes what the canvases have no setting for.
func (f Format) amend(file []byte) []byte {
	switch f {
	case SVG:
		for _, change := range [][2]string{
			{`<svg `, `<svg stroke-linejoin="round" `},
			{`"data:image/jpg;`, `"data:image/png;`},
			{`<image `, `<image preserveAspectRatio="none" `},
			{`"font-family:Liberation Sans;`, `"font-family:Liberation Sans,Arial,sans-serif;`},
		} {
			file = bytes.ReplaceAll(file, []byte(change[0]), []byte(change[1]))
		}
	case PDF: // The dates are blanked, not removed, since a PDF ends with a table of offsets.
		return regexp.MustCompile(`/(Creation|Mod)Date \(D:\d+\)`).ReplaceAllFunc(file, func(date []byte) []byte {
			return bytes.Repeat([]byte{' '}, len(date))
		})
	}
	return file
}
