package repl

import (
	"bytes"
	"io"
	"strings"

	"gdsh/internal/base/parallel"
	"gdsh/internal/base/prose"
	"gdsh/internal/interp/display"
	"gdsh/internal/interp/eval"
	"gdsh/internal/viz/figure"
	"gdsh/internal/viz/render"
)

func plotCommands() []eval.Builtin {
	return []eval.Builtin{{
		Signature: "plot(x, ..., over=, title=, xlabel=, ylabel=, label=, log=, view=)", Group: fileGroup, Run: runPlot,
		Doc: "A picture of functions of one or two variables, points (plot(xs, ys)) and the results of commands. " +
			"Several, lists of them and pictures overlay. Printing draws it; save writes .png, .svg or .pdf. " +
			`log is "x", "y" or "xy", and view shows runs by their "path" or their "value" at each step.`,
		Example: "plot(sin(x), x - x^3/6, over=-3..3)",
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
	format, ok := map[string]render.Format{".png": render.PNG, ".svg": render.SVG, ".pdf": render.PDF}[extension]
	if !ok {
		return nil, c.Args[1].Errorf("a picture is saved as .png, .svg, .pdf or .txt")
	}
	return func(w io.Writer) error {
		var file bytes.Buffer
		missing, err := parallel.Abandonable(c.Context(), func() ([]rune, error) {
			return p.scene.Write(&file, format)
		})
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
	fig := figure.Figure{
		Title: c.TextOption("title", ""), XLabel: c.TextOption("xlabel", ""), YLabel: c.TextOption("ylabel", ""),
		View: figure.View(c.TextOption("view", "", string(figure.Paths), string(figure.Values))),
		Log:  readScales(c),
	}
	if c.Err() != nil {
		return nil, c.Err()
	}
	if err := readSubjects(c, &fig); err != nil {
		return nil, err
	}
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

// readScales reads the option log, for which true means "y".
func readScales(c *eval.Call) *figure.Scales {
	arg := c.Option("log")
	if arg == nil {
		return nil
	}
	v, _ := arg.Value() // an error comes again below
	if m, ok := v.(eval.Math); ok && m.IsKnown() {
		return &figure.Scales{Y: c.BoolOption("log", false)}
	}
	axes := c.TextOption("log", "", "x", "y", "xy")
	return &figure.Scales{X: axes != "y", Y: axes != "x"}
}

// readLabels reads the option label: a text for each item.
func readLabels(c *eval.Call, items []figure.Item) error {
	arg := c.Option("label")
	if arg == nil || len(items) == 0 {
		return nil
	}
	v, err := arg.Value()
	if err != nil {
		return err
	}
	labels, isList := eval.TextsOf(v)
	if !isList {
		label, err := arg.Text()
		if err != nil {
			return err
		}
		labels = []string{label}
	}
	if len(labels) != len(items) {
		return arg.Errorf("the picture shows %s, and this gives %s",
			prose.Count(len(items), "thing"), prose.Count(len(labels), "label")).
			WithHint(`give a list with one for each, or label one alone: plot(plot(f, label="mine"), g)`)
	}
	for i, label := range labels {
		items[i].Label = label
	}
	return nil
}
