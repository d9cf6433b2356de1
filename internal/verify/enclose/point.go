package enclose

import (
	"context"
	"slices"

	"gdsh/internal/ir/op"
	"gdsh/internal/verify/ball"
)

// At returns each entry of the outputs at a point. All are undefined where a guard fails, and none
// is real where this precision cannot tell whether one does. The only error is that of the context.
func (t *Tape) At(ctx context.Context, point []ball.Ball, p ball.Precision) ([]ball.Ball, error) {
	r := make([]ball.Ball, len(t.varies))
	copy(r, point)
	for _, c := range t.constants {
		r[c.to] = c.ball(p, t.loose)
	}
	for _, s := range slices.Concat(t.fixed, t.steps) {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		r[s.to] = applyStep(p, s.op, r[s.x], r[s.y], r[s.z])
	}
	inside := ball.Int(1)
	for _, guard := range t.guards {
		inside = p.Apply(op.And, inside, r[guard])
	}
	results := make([]ball.Ball, len(t.outputs))
	for i, output := range t.outputs {
		results[i] = p.Apply(op.Where, inside, r[output], ball.Undefined())
	}
	return results, nil
}

func applyStep(p ball.Precision, o op.Op, x, y, z ball.Ball) ball.Ball {
	switch {
	case o == subtract:
		return p.Sub(x, y)
	case o == divide:
		return p.Div(x, y)
	case o == square:
		return p.Mul(x, x)
	case o == timesLog:
		return p.Mul(x, p.Apply(op.Log, x))
	case o == sinc:
		return p.Div(p.Apply(op.Sin, x), x)
	case o.IsTernary():
		return p.Apply(o, x, y, z)
	case o.IsUnary():
		return p.Apply(o, x)
	}
	return p.Apply(o, x, y)
}

func (c constant) ball(p ball.Precision, loose bool) ball.Ball {
	switch {
	case c.isPi:
		return p.Pi()
	case loose && c.isRounded():
		return ball.Around(c.value.Float64())
	}
	return p.Number(c.value)
}
