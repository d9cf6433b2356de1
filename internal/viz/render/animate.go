package render

import (
	"context"
	"errors"
	"fmt"
	"image"
	"image/gif"
	"io"
	"maps"
	"math"
	"slices"
	"sort"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/vgimg"
)

// An animation draws what stands still once, and the moving layers over a copy of that for each frame. A frame keeps
// only the pixels that changed, so files stay small.

const (
	gifDPI     = 108
	mostFrames = 60
	gifLength  = 600 // hundredths of a second, unless there are few steps
	gifPause   = 200 // on the last frame
)

// ErrStill is the error for animating a picture in which no layer has Steps.
var ErrStill = errors.New("a .gif shows runs step by step, and this picture has none; save it as .png")

// Animate writes a GIF in which the layers that have Steps grow, and returns what [Scene.Write] does.
func Animate(ctx context.Context, w io.Writer, p Picture) (missing []rune, err error) {
	fonts, err := newTypesetter()
	if err != nil {
		return nil, err
	}
	scene := NewScene(p)
	if len(p.Panels) == 0 || !slices.ContainsFunc(p.Panels[0].Layers, Layer.moves) {
		return nil, ErrStill
	}
	f, layers := &scene.frames[0], p.Panels[0].Layers
	moving := slices.DeleteFunc(slices.Clone(f.series), func(one series) bool { return !layers[one.layer].moves() })
	f.series = slices.DeleteFunc(f.series, func(one series) bool { return layers[one.layer].moves() })
	pg := newPage(scene, fonts)
	canvas := vgimg.NewWith(vgimg.UseWH(vg.Length(pg.width), vg.Length(pg.height)), vgimg.UseDPI(gifDPI))
	pg.draw(canvas)
	img := canvas.Image().(*image.RGBA)
	still := slices.Clone(img.Pix)
	drawUpTo := func(step float64) {
		copy(img.Pix, still)
		for _, one := range moving {
			pg.drawMoving(f, layers[one.layer].upTo(step), one)
		}
		label := lettering{size: smallSize, colour: textColour, align: 1}
		pg.write(fmt.Sprintf("step %.0f", step), point{pg.right, pageMargin}, label)
	}

	steps := shownSteps(layers)
	drawUpTo(steps[len(steps)-1])
	film := newFilm(img)
	for _, step := range steps {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		drawUpTo(step)
		film.add(img, min(gifLength/len(steps), gifPause/4))
	}
	film.Delay[len(steps)-1] = gifPause
	return slices.Sorted(maps.Keys(fonts.missing)), gif.EncodeAll(w, &film.GIF)
}

func (l Layer) moves() bool { return len(l.Steps) > 0 }

// upTo returns the layer as it is after a step.
func (l Layer) upTo(step float64) Layer {
	n := min(len(l.X), len(l.Y), sort.Search(len(l.Steps), func(i int) bool { return l.Steps[i] > step }))
	l.X, l.Y = l.X[:n], l.Y[:n]
	return l
}

// drawMoving draws a layer on its way to being whole, with a large mark at its head.
func (pg *page) drawMoving(f *frame, l Layer, whole series) {
	one := f.project(l)
	one.style = whole.style
	if len(whole.marks) > crowd {
		one.marks = nil // or they would vanish on the way
	}
	pg.drawSeries(one, pg.boxes[0])
	if n := len(l.X); n > 0 && l.Kind != End {
		for _, head := range f.project(Layer{Kind: Points, X: l.X[n-1:], Y: l.Y[n-1:]}).marks {
			pg.fill(one.fileColour(), polygon(pg.boxes[0].at(head), 20, 0, 4.5, 4.5))
		}
	}
}

// shownSteps returns every step of a short run. A long one does most in its first steps, so they grow geometrically.
func shownSteps(layers []Layer) []float64 {
	last := 0.0
	for _, l := range layers {
		if l.moves() {
			last = max(last, l.Steps[len(l.Steps)-1])
		}
	}
	steps := []float64{0}
	for at := 0.0; at < last; {
		factor := math.Pow((last+1)/(at+1), 1/float64(mostFrames-len(steps)))
		at = min(last, max(at+1, math.Round((at+1)*factor-1)))
		steps = append(steps, at)
	}
	return steps
}
