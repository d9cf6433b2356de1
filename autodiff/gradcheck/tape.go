package gradcheck

import (
	"slices"

	"gdsh/internal/bigmath"
	"gdsh/internal/bound"
	g "gdsh/internal/graph"
	"gdsh/internal/interval"
	"gdsh/internal/number"
	"gdsh/internal/op"
	"gdsh/internal/xslices"
)

// mostEntries bounds the entries and products of the arrays in a formula that is computed with bounded errors.
const mostEntries = 30_000

// tape returns the tape of formulas, on which data is as uncertain as its rounding, or nil if they are too large.
func (in *instance) tape(guards []g.Guard, formulas ...*g.Node) *bound.Tape {
	outputs := in.bindAll(formulas)
	entries := in.f.Len()
	for _, n := range g.OrderWithin((*g.Node).HasArray, outputs...) {
		if entries += n.Shape.Len(); n.Op == op.MatMul {
			entries += n.Shape.Len() * n.Args[0].Shape.Dims[1].N
		}
	}
	if entries > mostEntries || in.ctx.Err() != nil {
		return nil
	}
	tape, err := bound.Compile(in.f.Params(), outputs, guards)
	if err != nil {
		return nil
	}
	return tape.WithRounding()
}

func (in *instance) residualTape(pt *part) *bound.Tape {
	if pt.residual == nil {
		return nil
	}
	return in.tape(nil, pt.residual)
}

// decimals returns the shortest decimal of each entry of x.
func decimals(x []float64) []number.Number { return xslices.Map(x, number.Decimal) }

// at returns the outputs of a tape, which are unknown if the work was cancelled. No tape has none.
func (in *instance) at(tape *bound.Tape, point []bigmath.Ball, p bigmath.Precision) []bigmath.Ball {
	if tape == nil {
		return nil
	}
	if uncertain := in.box.Uncertain(); uncertain != nil && point != nil {
		point = slices.Clone(point)
		for _, i := range uncertain {
			point[i] = bigmath.Around(in.box.Lo[i])
		}
	}
	values, err := tape.At(in.ctx, point, p)
	if err != nil {
		return make([]bigmath.Ball, tape.OutputLen())
	}
	return values
}

func boxAround(point []number.Number) []interval.Interval { return xslices.Map(point, interval.Number) }

func balls(point []number.Number, p bigmath.Precision) []bigmath.Ball {
	balls := make([]bigmath.Ball, len(point))
	for i, x := range point {
		balls[i] = p.Number(x)
	}
	return balls
}
