package render

import (
	"fmt"
	"unicode"

	"codeberg.org/go-fonts/dejavu/dejavusans"
	"codeberg.org/go-fonts/liberation/liberationsansregular"
	"golang.org/x/image/font"
	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
	"gonum.org/v1/plot/vg"
)

// A typesetter turns text into outlines. The canvases' own text would lose characters: in PNG all that one font
// lacks, and in PDF all beyond Western European.
type typesetter struct {
	fonts   []*sfnt.Font // in order of preference
	buffer  sfnt.Buffer
	missing map[rune]bool
}

// em is the size at which glyphs are loaded.
const em = fixed.Int26_6(2048)

func newTypesetter() (*typesetter, error) {
	t := &typesetter{missing: map[rune]bool{}}
	for _, data := range [][]byte{liberationsansregular.TTF, dejavusans.TTF} {
		f, err := sfnt.Parse(data)
		if err != nil {
			return nil, fmt.Errorf("reading a built-in font: %w", err)
		}
		t.fonts = append(t.fonts, f)
	}
	return t, nil
}

// glyph returns the outline of r, valid until the next call, and its width in ems.
func (t *typesetter) glyph(r rune) (outline sfnt.Segments, width float64, ok bool) {
	if unicode.In(r, unicode.Arabic, unicode.Hebrew, unicode.Nko) { // glyph after glyph, these would read backwards
		return nil, 1, false
	}
	for _, f := range t.fonts {
		index, err := f.GlyphIndex(&t.buffer, r)
		if err != nil || index == 0 {
			continue
		}
		advance, err := f.GlyphAdvance(&t.buffer, index, em, font.HintingNone)
		if err != nil {
			continue
		}
		if outline, err = f.LoadGlyph(&t.buffer, index, em, nil); err == nil {
			return outline, float64(advance) / float64(em), true
		}
	}
	return nil, 1, false
}

func (t *typesetter) measure(size float64) measure {
	return func(text string) float64 {
		total := 0.0
		for _, r := range text {
			_, width, _ := t.glyph(r)
			total += width
		}
		return total * size
	}
}

// outline returns the shape of text set from the origin, and notes the characters it had to draw as boxes.
func (t *typesetter) outline(text string, size float64) vg.Path {
	var path vg.Path
	x := 0.0
	for _, r := range text {
		segments, width, ok := t.glyph(r)
		if !ok {
			t.missing[r] = true
			addPolygon(&path, box{x + 0.15*size, 0, x + 0.85*size, 0.75 * size}.corners())
			addPolygon(&path, box{x + 0.79*size, 0.06 * size, x + 0.21*size, 0.69 * size}.corners()) // the hole
		}
		addGlyph(&path, segments, x, size/float64(em))
		x += width * size
	}
	return path
}

func addGlyph(path *vg.Path, segments sfnt.Segments, x, unit float64) {
	var pen point
	for _, s := range segments {
		var args [3]point
		for i, a := range s.Args {
			args[i] = point{x + float64(a.X)*unit, -float64(a.Y) * unit}
		}
		switch s.Op {
		case sfnt.SegmentOpMoveTo:
			pen = args[0]
			path.Move(pen.vg())
		case sfnt.SegmentOpLineTo:
			pen = args[0]
			path.Line(pen.vg())
		case sfnt.SegmentOpQuadTo: // as a cubic, since PDF has no quadratic curves
			path.CubeTo(pen.toward(args[0], 2.0/3).vg(), args[1].toward(args[0], 2.0/3).vg(), args[1].vg())
			pen = args[1]
		case sfnt.SegmentOpCubeTo:
			pen = args[2]
			path.CubeTo(args[0].vg(), args[1].vg(), pen.vg())
		}
	}
}
