package render

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

// plenty is more samples than any layer takes.
const plenty = 1 << 20

func batch(f func(float64) float64) Func {
	return func(xs, ys []float64) {
		for i, x := range xs {
			ys[i] = f(x)
		}
	}
}

func apply(f func(float64) float64, xs []float64) []float64 {
	ys := make([]float64, len(xs))
	batch(f)(xs, ys)
	return ys
}

func curve(t testing.TB, label string, f func(float64) float64, over Range) Layer {
	layer, err := SampleCurve(context.Background(), batch(f), over, false, plenty)
	require.NoError(t, err)
	layer.Label = label
	return layer
}

func contours(t testing.TB, f func(x, y float64) float64, x, y Range) Layer {
	layer, err := SampleGrid(context.Background(), func(xs, ys, zs []float64) {
		for i := range zs {
			zs[i] = f(xs[i], ys[i])
		}
	}, x, y, plenty)
	require.NoError(t, err)
	return layer
}

func single(title, x, y string, layers ...Layer) Picture {
	return Picture{Title: title, Panels: []Panel{{X: Axis{Label: x}, Y: Axis{Label: y}, Layers: layers}}}
}

func wavy(w float64) float64      { return (w-0.5)*(w-0.5) + 2 + math.Sin(4*w) }
func wavySlope(w float64) float64 { return 2*(w-0.5) + 4*math.Cos(4*w) }

func rosenbrock(x, y float64) float64 { return (1-x)*(1-x) + 100*(y-x*x)*(y-x*x) }

func himmelblau(x, y float64) float64 { return (x*x+y-11)*(x*x+y-11) + (x+y*y-7)*(x+y*y-7) }

// descend follows a numerical gradient.
func descend(f func(x, y float64) float64, x, y, rate float64, steps int) (xs, ys []float64) {
	const h = 1e-5
	for range steps + 1 {
		xs, ys = append(xs, x), append(ys, y)
		x, y = x-rate*(f(x+h, y)-f(x-h, y))/(2*h), y-rate*(f(x, y+h)-f(x, y-h))/(2*h)
	}
	return xs, ys
}

// gallery holds one picture of each kind.
func gallery(t testing.TB) map[string]Picture {
	ws, _ := descend(func(w, _ float64) float64 { return wavy(w) }, 3, 0, 0.01, 71)
	xs, ys := descend(rosenbrock, -1.2, 2, 0.001, 8000)
	bowl := func(x, y float64) float64 { return x*x + 5*y*y }
	slowX, slowY := descend(bowl, -4, 1, 0.04, 40)
	fastX, fastY := descend(bowl, -4, 1, 0.17, 12)
	over := Range{-3, 3}
	return map[string]Picture{
		"run": single("Converged in 71 steps", "w", "", append([]Layer{
			curve(t, "f", wavy, over), curve(t, "f'", wavySlope, over), {Kind: Level, Y: []float64{0}},
		}, Trail("path", 1, ws, apply(wavy, ws), ws)...)...),
		"valley": single("Rosenbrock's valley", "x", "y",
			append(Trail("path", 1, xs, ys, xs), contours(t, rosenbrock, Range{-2, 2}, Range{-1, 3}))...),
		"paths": single("Two rates", "θ₀", "θ₁", slices.Concat(
			[]Layer{contours(t, bowl, Around(slowX...), Around(fastY...))},
			Trail("lr=0.04", 1, slowX, slowY, slowX), Trail("lr=0.17", 2, fastX, fastY, fastX))...),
		"poles": single("Poles and jumps", "x", "", curve(t, "tan(x)", math.Tan, Range{-5, 5}),
			curve(t, "floor(x)", math.Floor, Range{-5, 5})),
		"chord": single("Not convex", "w", "f(w)", curve(t, "f", wavy, over),
			Layer{Kind: Path, Label: "chord", X: []float64{-0.4, 1.2}, Y: apply(wavy, []float64{-0.4, 1.2})},
			Layer{Kind: Dashed, Label: "gap 1.36", X: []float64{0.4, 0.4}, Y: []float64{1.652, wavy(0.4)}}),
		"rates":  ratesPicture(),
		"starts": startsPicture(t),
		"fit":    fitPicture(t),
	}
}

func ratesPicture() Picture {
	panel := Panel{X: Axis{Label: "step", Whole: true}, Y: Axis{Label: "学习 ‖∇f‖²", Log: true}}
	steps := Range{0, 200}.spaced(201)
	for i, label := range []string{"gd, lr=0.01", "gd, lr=0.1", "momentum, lr=0.1"} {
		k := float64(i)
		values := apply(func(s float64) float64 {
			return 50 * math.Exp(-s*(0.02+0.05*k)) * (1 + 0.45*k*(k-1)*math.Sin(s/4))
		}, steps)
		panel.Layers = append(panel.Layers, Layer{Label: label, X: steps, Y: values})
	}
	return Picture{Title: "学习率: three runs", Panels: []Panel{panel}}
}

func startsPicture(t testing.TB) Picture {
	random := rand.New(rand.NewPCG(1, 2))
	starts, ends := make([]Layer, 4), make([]Layer, 4)
	for range 80 {
		xs, ys := descend(himmelblau, random.Float64()*9-4.5, random.Float64()*9-4.5, 0.002, 500)
		x, y := xs[500], ys[500]
		i := int(math.Copysign(0.5, x)+0.5) + int(math.Copysign(1, y)+1)
		starts[i] = Layer{Kind: Points, Group: i + 1, Label: fmt.Sprintf("to (%.1f, %.1f)", x, y),
			X: append(starts[i].X, xs[0]), Y: append(starts[i].Y, ys[0])}
		ends[i] = Layer{Kind: End, Group: i + 1, Label: "minimum", X: []float64{x}, Y: []float64{y}}
	}
	return single("Where 80 starts end", "x", "y",
		append(append(starts, ends...), contours(t, himmelblau, Range{-5, 5}, Range{-5, 5}))...)
}

func fitPicture(t testing.TB) Picture {
	model := func(x float64) float64 { return 210 * x / (0.2 + x) }
	xs := Range{0.05, 1.1}.spaced(14)
	residuals := apply(func(x float64) float64 { return 11 * math.Sin(50*x) }, xs)
	ys := apply(func(x float64) float64 { return model(x) + 11*math.Sin(50*x) }, xs)
	errs := apply(func(x float64) float64 { return 7 + 6*x }, xs)
	p := single("rate ~ vmax*c/(k + c)", "Conc (µM)", "rate",
		Layer{Kind: Points, Label: "data", Group: 1, X: xs, Y: ys, Err: errs}, curve(t, "fit", model, Range{0.05, 1.1}))
	p.Panels = append(p.Panels, Panel{Strip: true, Y: Axis{Label: "residual"}, Layers: []Layer{
		{Kind: Points, Group: 1, X: xs, Y: residuals, Err: errs}, {Kind: Level, Y: []float64{0}},
	}})
	return p
}
