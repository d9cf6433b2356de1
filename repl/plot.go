package repl

import (
	"bytes"
	"cmp"
	"io"
	"strings"

	"gdsh/internal/base/parallel"
	"gdsh/internal/interp/display"
	"gdsh/internal/interp/eval"
	"gdsh/internal/viz/figure"
	"gdsh/internal/viz/render"
)

// figureOptions are those of every built-in that makes a picture.
const figureOptions = "title=, xlabel=, ylabel=, label=, log=, xlim=, ylim=, size="

func plotCommands() []eval.Builtin {
	return []eval.Builtin{{
		Signature: "plot(x, ..., over=, view=, style=, yerr=, xerr=, band=, " + figureOptions + ")",
		Group:     fileGroup, Run: runPlot,
		Doc: "A picture of functions of one or two variables, equations and inequalities, points (plot(xs, ys)) and " +
			"the results of commands. Several, lists of them and pictures overlay. Printing draws it; save writes " +
			`.png, .svg, .pdf, or for runs .gif. log is "x", "y" or "xy"; view is "path", "value" or "surface"; ` +
			`style is "points", "line" or "both"; size is [width, height] in inches; ` +
			`band is "confidence" or "prediction", around a fit.`,
		Example: "plot(sin(x), x - x^3/6, over=-3..3)",
	}, {
		Signature: "hist(values, ..., bins=, density=false, " + figureOptions + ")", Group: fileGroup, Run: runHist,
		Doc:     "A histogram. bins is their number or their edges; with density, the area is 1.",
		Example: "hist(normal(200))",
	}}
}

// picture is what plot gives. It keeps its figure, to be laid out anew with whatever is added to it.
type picture struct {
	figure figure.Figure
	scene  render.Scene
}

// Kind implements eval.Value.
func (*picture) Kind() string { return "a picture" }

// Draw implements display.Drawing. It keeps a pleasant shape on a large screen, and leaves room for the prompt.
func (p *picture) Draw(screen display.Screen) string {
	const widest, tallest, promptLines = 110, 32, 2
	height := min(screen.Height-promptLines, tallest)
	return p.scene.Text(render.Terminal{Width: min(screen.Width, widest), Height: height, Colour: screen.Colour})
}

func (p *picture) writer(c *eval.Call, extension string) (func(io.Writer) error, error) {
	if extension == ".txt" {
		return textWriter(p.scene.Text(render.Terminal{})), nil
	}
	write := func(w io.Writer) ([]rune, error) { return p.scene.Write(w, render.Format(extension[1:])) }
	switch ctx := c.Context(); extension {
	case ".png", ".svg", ".pdf":
	case ".gif":
		write = func(w io.Writer) ([]rune, error) {
			drawn, err := p.figure.Picture(ctx)
			if err != nil {
				return nil, err
			}
			return render.Animate(ctx, w, drawn)
		}
	default:
		return nil, c.Args[1].Errorf("a picture is saved as .png, .svg, .pdf, .gif or .txt")
	}
	return func(w io.Writer) error {
		var file bytes.Buffer
		missing, err := parallel.Abandonable(c.Context(), func() ([]rune, error) { return write(&file) })
		if err != nil {
			return err
		}
		if len(missing) > 0 {
			c.Warn("the built-in fonts cannot draw %s, so the picture has boxes there; a .svg file keeps all text",
				strings.Join(strings.Split(string(missing), ""), " "))
		}
		_, err = file.WriteTo(w)
		return err
	}, nil
}

func runPlot(c *eval.Call) (eval.Value, error) {
	fig, err := readFigure(c)
	views := []string{string(figure.Paths), string(figure.Values), string(figure.Surface)}
	fig.View = figure.View(c.TextOption("view", "", views...))
	if err = cmp.Or(c.Err(), err); err != nil {
		return nil, err
	}
	if err := readSubjects(c, &fig); err != nil {
		return nil, err
	}
	if err := cmp.Or(readPointOptions(c, fig.Items), readBand(c, fig.Items)); err != nil {
		return nil, err
	}
	return newPicture(c, fig)
}

func newPicture(c *eval.Call, fig figure.Figure) (eval.Value, error) {
	if err := readLabels(c, fig.Items); err != nil {
		return nil, err
	}
	ctx := c.Context()
	scene, err := parallel.Abandonable(ctx, func() (render.Scene, error) {
		drawn, err := fig.Picture(ctx)
		return render.NewScene(drawn), err
	})
	return &picture{fig, scene}, err
}
