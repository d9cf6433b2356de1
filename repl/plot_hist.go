package repl

import (
	"fmt"
	"slices"

	"gdsh/internal/base/parallel"
	"gdsh/internal/interp/eval"
	"gdsh/internal/ir/number"
	"gdsh/internal/viz/figure"
	"gdsh/internal/viz/render"
)

func runHist(c *eval.Call) (eval.Value, error) {
	density := c.BoolOption("density", false)
	fig, err := readFigure(c)
	if err != nil {
		return nil, err
	}
	if len(c.Args) > figure.MaxItems {
		return nil, fmt.Errorf("this is too much for one picture: the limit is %d things", figure.MaxItems)
	}
	samples := make([][]float64, len(c.Args))
	for i, arg := range c.Args {
		a, err := arg.Array()
		switch {
		case err != nil:
			return nil, err
		case a.Rank == 0:
			return nil, arg.Errorf("hist needs several values, and this is one number").
				WithHint("for the number of bins, write bins=%s", arg.Span().Brief())
		case !slices.ContainsFunc(a.Data, number.IsFinite):
			return nil, arg.Errorf("there is no finite value here to count")
		}
		samples[i] = a.Data
	}
	edges, err := readBins(c, samples)
	if err != nil {
		return nil, err
	}
	for i, values := range samples {
		h := figure.Histogram{Values: values, Edges: edges, Name: dataName(c.Args[i].Expr), Density: density}
		fig.Items = append(fig.Items, figure.Item{Subject: h})
	}
	return newPicture(c, fig)
}

// readBins returns the edges that all samples share.
func readBins(c *eval.Call, samples [][]float64) ([]float64, error) {
	if arg := c.Option("bins"); arg != nil {
		a, err := arg.Array()
		if err != nil {
			return nil, err
		}
		if edges := a.Data; a.Rank > 0 {
			rise := slices.IsSorted(edges) && len(slices.Compact(slices.Clone(edges))) == len(edges)
			if !rise || len(edges) < 2 || len(edges) > render.MaxBins+1 ||
				slices.ContainsFunc(edges, number.NotFinite) {
				return nil, arg.Errorf("the edges of bins must be 2 to %d finite, rising numbers", render.MaxBins+1)
			}
			return edges, nil
		}
	}
	count := c.CountOption("bins", 0, 1, render.MaxBins)
	return parallel.Abandonable(c.Context(), func() ([]float64, error) {
		return render.BinEdges(slices.Concat(samples...), count), nil
	})
}
