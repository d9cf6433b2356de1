package figure

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"gdsh/autodiff"
	"gdsh/internal/exec/vm"
	"gdsh/internal/ir/graph"
	"gdsh/internal/sym/format"
	"gdsh/internal/viz/render"
	"gdsh/optim"
)

// A Function gives one number. As a subject it is a curve if it has one variable, and contours if it has two.
type Function struct {
	*graph.Function
	Name    string // as the user calls it, if it is more than a formula
	Formula string // as it was typed, if that is known
}

func (f Function) outline() outline {
	o := f.backdrop()
	o.curve, o.title = true, cmp.Or(f.Formula, format.Brief(f.Body()))
	o.label = cmp.Or(f.Name, o.title)
	if f.Name != "" {
		o.title = f.Name + " = " + o.title
		if !strings.Contains(f.Name, "(") {
			o.title = strings.Replace(o.title, " = ", "("+f.parameters()+") = ", 1)
		}
	}
	return o
}

func (Function) mark(*sheet, string) error { return nil }

// backdrop is the outline of a subject that is drawn over f.
func (f Function) backdrop() outline {
	o := outline{f: f}
	for axis := range min(f.Len(), len(o.axes)) {
		o.axes[axis] = strings.ReplaceAll(format.EntryName(f.Function, axis), "`", "")
	}
	return o
}

func (f Function) parameters() string { return strings.Join(f.ParamNames(), ", ") }

// shortName is what a legend calls the function behind a result.
func (f Function) shortName() string { return cmp.Or(f.Name, "f") }

func (f Function) same(g Function) bool {
	return f.Body().Same(g.Body()) && slices.EqualFunc(f.Params(), g.Params(), (*graph.Node).Same) &&
		len(f.Guards()) == len(g.Guards())
}

// Check returns an error unless f can be drawn.
func (f Function) Check(ctx context.Context) error {
	if err := optim.Check(ctx, (*autodiff.Func)(f.Function)); err != nil {
		return err
	}
	if free := f.Free(); len(free) > 0 {
		return fmt.Errorf("this also depends on %s, which has no value", format.Text(free[0]))
	}
	if f.Len() > 2 {
		return fmt.Errorf("a picture has room for one or two variables, and this has %d (%s)", f.Len(), f.parameters())
	}
	return nil
}

// Work is counted in floating-point operations.
const (
	sampleWork = 1_000_000_000 // for one curve or one set of contours: a few tenths of a second
	pollWork   = 10_000_000    // between looks at the context
)

// A probe evaluates a function at many points. It gives NaN outside the domain, and gives up when its context ends.
type probe struct {
	ctx     context.Context
	machine *vm.Machine
	cost    int
}

func newProbe(ctx context.Context, f *graph.Function) (*probe, error) {
	program, err := vm.Compile(ctx, f.Params(), []*graph.Node{graph.Enforce(f.Body(), f.Guards())})
	if err != nil {
		return nil, err
	}
	return &probe{ctx, program.NewMachine(), program.Cost()}, nil
}

// samples is how many evaluations one layer can afford.
func (p *probe) samples() int { return sampleWork / p.cost }

// fill sets values[i] to the function at the point made of entry i of each coordinate.
func (p *probe) fill(values []float64, coordinates ...[]float64) {
	var points []float64
	size := max(1, pollWork/p.cost)
	for first := 0; first < len(values) && p.ctx.Err() == nil; first += size {
		n := min(size, len(values)-first)
		points = points[:0]
		for _, c := range coordinates {
			points = append(points, c[first:first+n]...)
		}
		p.machine.RunMany(n, points, values[first:first+n])
	}
}

func (p *probe) at(xs []float64) []float64 {
	values := make([]float64, len(xs))
	p.fill(values, xs)
	return values
}

// along returns the function on the line from a point in a direction.
func (p *probe) along(from, direction []float64) render.Func {
	return func(ts, values []float64) {
		point := make([]float64, len(from))
		for i := 0; i < len(ts) && p.ctx.Err() == nil; i++ {
			for j := range point {
				point[j] = from[j] + ts[i]*direction[j]
			}
			p.machine.Run(point, values[i:i+1])
		}
	}
}

func (p *probe) curve(xs, ys []float64) { p.fill(ys, xs) }

func (p *probe) surface(xs, ys, zs []float64) { p.fill(zs, xs, ys) }
