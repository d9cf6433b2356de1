package convex

import (
	"context"
	"math"
	"math/big"
	"slices"
	"sync"

	"gdsh/internal/base/budget"
	"gdsh/internal/base/parallel"
	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/number"
	"gdsh/internal/ir/op"
	"gdsh/internal/solve/problem"
	"gdsh/internal/verify/ball"
	"gdsh/internal/verify/enclose"
	"gdsh/internal/verify/interval"
)

const (
	// largestTape is the cost of arrays up to which a chord is judged in high precision first.
	// Past it intervals are tried first: they are as rigorous, but see no gap below about 1e-14 of the values.
	largestTape = 4000
	// judgeWork is what all verdicts of a search may cost, in operations at 128 bits: about half a second.
	judgeWork = 400_000
	// intervalsPerBall is how many operations on intervals cost as much as one in high precision.
	intervalsPerBall = 100
	// leastVerdicts is how many chords are judged whatever they cost.
	leastVerdicts = 4
)

// A judge computes gaps with rigorous error bounds. Data and rounded numbers stand for all that rounds to them.
type judge struct {
	ctx      context.Context
	f        *graph.Function
	box      box
	cost     int
	tape     func() (*enclose.Tape, error)
	work     *budget.Budget
	verdicts int
}

func newJudge(ctx context.Context, f *graph.Function, box box, share int) *judge {
	return &judge{ctx: ctx, f: f, box: box, work: budget.New(ctx, judgeWork/share),
		cost: enclose.ArrayCost(f.Body()),
		tape: sync.OnceValues(func() (*enclose.Tape, error) {
			tape, err := enclose.Compile(f.Params(), []*graph.Node{f.Body()}, f.Guards())
			if err != nil {
				return nil, err
			}
			return tape.WithRounding(), nil
		})}
}

func (j *judge) isTired() bool {
	return j.work.Err() != nil && j.verdicts >= leastVerdicts || j.ctx.Err() != nil
}

// gap returns how far f is above the middle of c if it certainly is, and otherwise 0.
func (j *judge) gap(c chord) float64 {
	if j.isTired() {
		return 0
	}
	j.verdicts++
	if j.cost > largestTape && j.f.Body().HasArray() {
		if gap, err := j.gapInIntervals(c); err == nil {
			return gap
		}
	}
	tape, err := j.tape()
	if err != nil {
		j.work.Spend(judgeWork + 1)
		return 0
	}
	for precision := ball.Precision(128); precision <= 512; precision *= 4 {
		j.work.Spend(3 * tape.Cost() * int(precision/128))
		if gap, settled := j.gapInBalls(tape, c, precision); settled {
			return gap
		}
	}
	return 0
}

func (j *judge) gapInBalls(tape *enclose.Tape, c chord, p ball.Precision) (gap float64, settled bool) {
	var points [3][]*big.Rat
	for i := range c.a {
		a, b := number.Decimal(c.a[i]).Rat(), number.Decimal(c.b[i]).Rat()
		if a == nil || b == nil {
			return 0, true
		}
		middle := new(big.Rat).Add(a, b)
		for k, x := range []*big.Rat{a, b, middle.Mul(middle, big.NewRat(1, 2))} {
			points[k] = append(points[k], x)
		}
	}
	var values [3]ball.Ball
	for k, point := range points {
		values[k] = j.valueAt(tape, point, p)
		if k < 2 && !values[k].IsReal() {
			return 0, values[k].IsUndefined()
		}
	}
	if values[2].IsUndefined() {
		return math.Inf(1), true
	}
	above := p.Sub(values[2], p.Add(values[0], values[1]).Shift(-1))
	if above.IsPositive() && !math.IsInf(above.Float64(), 1) {
		return above.Float64(), true
	}
	return 0, above.IsNegative() || above.IsZero()
}

// valueAt returns f at a point. No precision can tell that a point such as 0.3 is exactly on a pole or a jump,
// so where the tape leaves the value open the point is put in with rational arithmetic.
func (j *judge) valueAt(tape *enclose.Tape, point []*big.Rat, p ball.Precision) ball.Ball {
	balls := make([]ball.Ball, len(point))
	for i, x := range point {
		balls[i] = p.Rat(x)
	}
	uncertain := j.box.uncertain
	for _, i := range uncertain {
		balls[i] = ball.Around(j.box.Lo[i])
	}
	values, err := tape.At(j.ctx, balls, p)
	if err != nil {
		return ball.Unknown()
	}
	if value := values[0]; value.IsAccurate(int(p)/4) || value.IsZero() || value.IsUndefined() ||
		!tape.IsExact() || uncertain != nil || j.cost > largestTape {
		return value
	}
	j.work.Spend(tape.Cost())
	exact := graph.Binding{Values: map[string]*graph.Node{}}
	for _, param := range j.f.Params() {
		entries := make([]*graph.Node, param.Shape.Len())
		for i := range entries {
			entries[i], point = graph.Num(number.Rat(point[0])), point[1:]
		}
		exact.Values[param.Name] = graph.Assemble(param.Shape, entries)
	}
	formula := graph.Substitute(exact, problem.Defined(j.f.Guards()), j.f.Body())
	closed, err := enclose.Compile(nil, formula, nil)
	if err != nil || !formula[1].IsExact() && !formula[0].Is(0) || !isExactAt(exact, j.f.Guards()) {
		return values[0]
	}
	values, err = closed.At(j.ctx, nil, p)
	if err != nil {
		return ball.Unknown()
	}
	return p.Apply(op.Where, values[0], values[1], ball.Undefined())
}

// isExactAt reports whether the guards are computed at a point without a number outgrowing exact arithmetic.
func isExactAt(point graph.Binding, guards []graph.Guard) bool {
	return !slices.ContainsFunc(guards, func(guard graph.Guard) bool {
		return !graph.Substitute(point, guard.Arg)[0].IsExact()
	})
}

func (j *judge) gapInIntervals(c chord) (float64, error) {
	j.work.Spend(3 * j.cost / intervalsPerBall)
	var boxes [3][]interval.Interval
	half := interval.Point(0.5)
	for i := range c.a {
		a, b := interval.Around(c.a[i]), interval.Around(c.b[i])
		for k, x := range []interval.Interval{a, b, a.Add(b).Mul(half)} {
			boxes[k] = append(boxes[k], x)
		}
	}
	both := graph.Stack(j.f.Body(), problem.Defined(j.f.Guards()))
	var values [3]interval.Interval
	err := parallel.Try(j.ctx, len(boxes), func(ctx context.Context, k int) error {
		outputs, err := enclose.Enclose(ctx, both, j.f.Params(), boxes[k])
		values[k] = interval.Empty()
		if err == nil && outputs[1].Lo == 1 {
			values[k] = outputs[0]
		}
		return err
	})
	if err != nil {
		return 0, err
	}
	if above := values[2].Sub(values[0].Add(values[1]).Mul(half)); above.Lo > 0 && above.IsBounded() {
		return above.Mid(), nil
	}
	return 0, nil
}
