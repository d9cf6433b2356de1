package repl

import (
	"cmp"
	"slices"

	"gdsh/internal/base/prose"
	"gdsh/internal/data/table"
	"gdsh/internal/interp/eval"
	"gdsh/internal/viz/figure"
	"gdsh/internal/viz/render"
)

// readFigure reads figureOptions, but for label.
func readFigure(c *eval.Call) (figure.Figure, error) {
	fig := figure.Figure{
		Title: c.TextOption("title", ""), XLabel: c.TextOption("xlabel", ""), YLabel: c.TextOption("ylabel", ""),
		Log: readScales(c),
	}
	var errs [3]error
	fig.Limits[0], errs[0] = readLimits(c.Option("xlim"))
	fig.Limits[1], errs[1] = readLimits(c.Option("ylim"))
	fig.Size, errs[2] = readSize(c.Option("size"))
	return fig, cmp.Or(c.Err(), cmp.Or(errs[:]...))
}

// readLimits reads a range, or a list of two numbers or times.
func readLimits(arg *eval.Arg) (render.Range, error) {
	if arg == nil {
		return render.Range{}, nil
	}
	v, err := arg.Computed()
	if err != nil {
		return render.Range{}, err
	}
	var ends []float64
	switch v := v.(type) {
	case eval.Range:
		ends = []float64{v.Low, v.High}
	case eval.List:
		texts, _ := eval.TextsOf(v)
		times, _ := table.ISOTimes(texts)
		ends = times.Since(table.Time{})
	case eval.Math:
		if isKnown(v, 1) {
			ends = v.Array().Data
		}
	}
	if len(ends) != 2 || !(ends[0] < ends[1]) {
		return render.Range{}, arg.Errorf("this must be a lower and a higher limit").
			WithHint(`write 0..10, 0..inf, or ["2024-01-01", "2024-07-01"]`)
	}
	return render.Range{Lo: ends[0], Hi: ends[1]}, nil
}

func readSize(arg *eval.Arg) (render.Size, error) {
	const least, most = 2, 20
	if arg == nil {
		return render.Size{}, nil
	}
	a, err := arg.Array()
	if err != nil {
		return render.Size{}, err
	}
	if len(a.Data) != 2 || !(slices.Min(a.Data) >= least && slices.Max(a.Data) <= most) {
		return render.Size{}, arg.Errorf("size must be [width, height] in inches, each from %d to %d", least, most)
	}
	return render.Size{Width: a.Data[0], Height: a.Data[1]}, nil
}

// readPointOptions reads style, xerr and yerr, which hold for all the points among the items.
func readPointOptions(c *eval.Call, items []figure.Item) error {
	style := figure.Style(c.TextOption("style", "", string(figure.Marks), string(figure.Lines), string(figure.Both)))
	found := false
	for i, item := range items {
		p, ok := item.Subject.(figure.Points)
		if !ok {
			continue
		}
		p.Style, found = cmp.Or(style, p.Style), true
		err := cmp.Or(readErrors(c.Option("xerr"), &p.XErr, len(p.X)), readErrors(c.Option("yerr"), &p.YErr, len(p.X)))
		if err != nil {
			return err
		}
		items[i].Subject = p
	}
	if arg := cmp.Or(c.Option("style"), c.Option("xerr"), c.Option("yerr")); arg != nil && !found {
		return arg.Errorf("this is for points, as in plot(xs, ys), and the picture has none")
	}
	return c.Err()
}

// readErrors sets the lengths of n error bars, if the option is given.
func readErrors(arg *eval.Arg, lengths *[]float64, n int) error {
	if arg == nil {
		return nil
	}
	a, err := arg.Array()
	switch {
	case err != nil:
		return err
	case slices.ContainsFunc(a.Data, func(x float64) bool { return x < 0 }):
		return arg.Errorf("an error bar cannot have a negative length")
	case a.Rank == 0:
		*lengths = slices.Repeat(a.Data, n)
	case a.Rows == n && a.Cols == 1:
		*lengths = a.Data
	default:
		return arg.Errorf("this must be a number, or one for each of %s", prose.Count(n, "point"))
	}
	return nil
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
