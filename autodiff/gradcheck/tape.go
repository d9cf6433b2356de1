package gradcheck

import (
	"slices"

	"gdsh/internal/base/xslices"
	g "gdsh/internal/ir/graph"
	"gdsh/internal/ir/number"
	"gdsh/internal/ir/op"
	"gdsh/internal/verify/ball"
	"gdsh/internal/verify/enclose"
	"gdsh/internal/verify/interval"
)

// mostEntries bounds the entries and products of the arrays in a formula that is computed with bounded errors.
const mostEntries = 30_000

// tape returns the tape of formulas, on which data is as uncertain as its rounding, or nil if they are too large.
func (in *instance) tape(guards []g.Guard, formulas ...*g.Node) *enclose.Tape {
	outputs := in.bindAll(formulas)
	entries := in.f.Len()
	for _, n := range g.OrderWithin((*g.Node).HasArray, outputs...) {
		entries += n.Shape.Len()
		if n.Op == op.MatMul {
			entries += n.Shape.Len() * n.Args[0].Shape.Dims[1].N
		}
	}
	if entries > mostEntries || in.ctx.Err() != nil {
		return nil
	}
	tape, err := enclose.Compile(in.f.Params(), outputs, guards)
	if err != nil {
		return nil
	}
	return tape.WithRounding()
}

func (in *instance) residualTape(pt *part) *enclose.Tape {
	if pt.residual == nil {
		return nil
	}
	return in.tape(nil, pt.residual)
}

// decimals returns the shortest decimal of each entry of x.
func decimals(x []float64) []number.Number { return xslices.Map(x, number.Decimal) }

// at returns the outputs of a tape, which are unknown if the work was cancelled. No tape has none.
func (in *instance) at(tape *enclose.Tape, point []ball.Ball, p ball.Precision) []ball.Ball {
	if tape == nil {
		return nil
	}
	if in.uncertain != nil && point != nil {
		point = slices.Clone(point)
		for _, i := range in.uncertain {
			point[i] = ball.Around(in.box.Lo[i])
		}
	}
	values, err := tape.At(in.ctx, point, p)
	if err != nil {
		return make([]ball.Ball, tape.OutputLen())
	}
	return values
}

func boxAround(point []number.Number) []interval.Interval { return xslices.Map(point, interval.Number) }

func balls(point []number.Number, p ball.Precision) []ball.Ball {
	balls := make([]ball.Ball, len(point))
	for i, x := range point {
		balls[i] = p.Number(x)
	}
	return balls
}
