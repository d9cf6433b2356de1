package fitting

import (
	"context"
	"math"
	"slices"

	"gdsh/internal/base/xslices"
	"gdsh/internal/ir/analysis"
	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/number"
	"gdsh/internal/linalg/simd"
	"gdsh/internal/solve/diagnose"
	"gdsh/internal/solve/inference"
	"gdsh/internal/solve/problem"
)

// refitGain is the gain of deviance at which a refit stops, which then misses an end by next to nothing.
const refitGain = 1e-7

// Estimate is the value of a quantity, with its standard error and the ends of its interval.
type Estimate struct{ Value, StdErr, Low, High float64 }

// An Inquiry answers questions about a solution. It serves one goroutine, and one context.
type Inquiry struct {
	*Solution
	critical float64 // standard errors to the end of a symmetric interval
	on       surface // made on first use
}

// Inquire prepares for intervals whose ends would lie so many standard errors out if the model were linear.
func (s *Solution) Inquire(critical float64) *Inquiry {
	return &Inquiry{Solution: s, critical: critical}
}

// Entry returns the estimate of an entry of the point.
func (q *Inquiry) Entry(ctx context.Context, i int) (Estimate, error) {
	e, err := q.estimate(ctx, entry(i), true)
	if err == nil && slices.Contains(q.Singular, i) && 0 < q.unit && q.unit < math.Inf(1) {
		e.Low, e.High, err = q.singularInterval(ctx, i)
	}
	e.Low, e.High = max(e.Low, q.box.Lo[i]), min(e.High, q.box.Hi[i])
	return e, err
}

// singularInterval profiles an entry that has no standard error. What stands in for one is about the least move of
// that entry alone which is worth as much.
func (q *Inquiry) singularInterval(ctx context.Context, i int) (low, high float64, err error) {
	if err := q.compile(ctx); err != nil {
		return 0, 0, err
	}
	minimum, x := q.on.deviance(ctx, q.X), slices.Clone(q.X)
	for move := max(1e-9*math.Abs(x[i]), 1e-30); move < 1e30; move *= 4 {
		for _, x[i] = range [...]float64{q.X[i] - move, q.X[i] + move} {
			if q.on.deviance(ctx, x) > minimum+q.unit*q.unit {
				profile := inference.Profile{
					At: q.X, Value: q.X[i], StdErr: move, Refit: q.refitter(ctx, entry(i)), IsUnlimited: true,
				}
				return profile.End(ctx, -1, q.critical), profile.End(ctx, 1, q.critical), ctx.Err()
			}
		}
	}
	return math.Inf(-1), math.Inf(1), ctx.Err()
}

// Formula returns the estimate of a number that is a function of the same parameters as the fit.
func (q *Inquiry) Formula(ctx context.Context, f *graph.Function) (Estimate, error) {
	if i := slices.IndexFunc(entriesOf(f.Params()), f.Body().Same); i >= 0 {
		return q.Entry(ctx, i)
	}
	o := problem.New(ctx, f)
	if number.NotFinite(o.Value(q.X)) {
		return Estimate{}, o.Explain(ctx, q.X)
	}
	return q.estimate(ctx, o, analysis.AreAffine(f.Body())[0])
}

func entriesOf(params []*graph.Node) (entries []*graph.Node) {
	for _, p := range params {
		for i := range p.Shape.Len() {
			entries = append(entries, graph.Item(p, i))
		}
	}
	return entries
}

func (q *Inquiry) estimate(ctx context.Context, of quantity, affine bool) (Estimate, error) {
	gradient := make([]float64, len(q.X))
	e := Estimate{Value: of.Gradient(q.X, gradient)}
	roots := q.rootFor(gradient)
	root := inference.Propagate(roots, q.Rank, gradient)
	e.StdErr, e.Low, e.High = inference.StdErr(root), e.Value, e.Value
	switch {
	case e.StdErr == 0 && (affine || q.Outcome != diagnose.Minimum || number.NotFinite(q.critical)):
		return e, nil
	case e.StdErr == 0:
		return q.stationaryInterval(ctx, of, e)
	}
	e.Low, e.High = e.Value-q.critical*e.StdErr, e.Value+q.critical*e.StdErr
	isSettled := q.Outcome == diagnose.Minimum || q.Outcome.IsUnbounded() // or it would have no standard error
	// An error near the rounding of the value leaves nothing to profile.
	if !isSettled || number.NotFinite(e.StdErr*q.critical) || e.StdErr < 1e-9*math.Abs(e.Value) {
		return e, nil
	}
	// Along this step the quantity changes by so many standard errors, at the least cost if all is linear.
	step := make([]float64, len(q.X))
	for i, row := range roots {
		if row != nil {
			step[i] = q.critical * simd.Dot(row, root) / e.StdErr
		}
	}
	along := func(multiple float64) []float64 {
		x := make([]float64, len(step))
		simd.ScaleAdd(x, multiple, step, q.X)
		return x
	}
	inBounds := !q.box.Clamp(along(1)) && !q.box.Clamp(along(-1)) && !q.isOnBound()
	if inBounds && affine && q.Linear == q.Free {
		return e, nil
	}
	if err := q.compile(ctx); err != nil {
		return e, err
	}
	strays := func(multiple, end float64) bool {
		return !(math.Abs(of.Gradient(along(multiple), gradient)-end) < inference.SymmetricShare*(e.High-e.Value))
	}
	level := q.on.estimate(ctx, q.X)
	rise := func(multiple float64) float64 { return (q.on.estimate(ctx, along(multiple)) - level) / q.unit / q.unit }
	if inBounds && inference.IsSymmetric(rise, q.critical) && !strays(1, e.High) && !strays(-1, e.Low) {
		return e, ctx.Err()
	}
	profile := inference.Profile{At: q.X, Value: e.Value, StdErr: e.StdErr, Refit: q.refitter(ctx, of)}
	_, profile.IsUnlimited = of.(entry)
	e.Low, e.High = profile.End(ctx, -1, q.critical), profile.End(ctx, 1, q.critical)
	return e, ctx.Err()
}

// stationaryInterval profiles a quantity whose gradient is 0 at the estimate. No restraint can pull it away from there,
// so each end is sought from the neighbour at which it has moved furthest towards that end.
func (q *Inquiry) stationaryInterval(ctx context.Context, of quantity, e Estimate) (Estimate, error) {
	if err := q.compile(ctx); err != nil {
		return e, err
	}
	points, gradient := q.neighbours(), make([]float64, len(q.X))
	end := func(sign float64) float64 {
		profile := inference.Profile{Value: e.Value, Refit: q.refitter(ctx, of)}
		for _, x := range points {
			if move := sign * (of.Gradient(x, gradient) - e.Value); move > profile.StdErr && number.IsFinite(move) {
				profile.At, profile.StdErr = x, move
			}
		}
		if profile.At == nil {
			return e.Value
		}
		return profile.End(ctx, sign, q.critical)
	}
	e.Low, e.High = end(-1), end(1)
	return e, ctx.Err()
}

// neighbours returns the points at the critical distance from the estimate, both ways along each column of the root.
func (q *Inquiry) neighbours() (points [][]float64) {
	for k := range q.Rank {
		for _, sign := range [...]float64{-1, 1} {
			x := slices.Clone(q.X)
			for i, row := range q.Root {
				if row != nil {
					x[i] += sign * q.critical * row[k]
				}
			}
			q.box.Clamp(x)
			points = append(points, x)
		}
	}
	return points
}

func (q *Inquiry) isOnBound() bool {
	return slices.ContainsFunc(xslices.Indexes(len(q.X)), func(i int) bool {
		return q.box.Lo[i] < q.box.Hi[i] && (q.X[i] == q.box.Lo[i] || q.X[i] == q.box.Hi[i])
	})
}

func (q *Inquiry) compile(ctx context.Context) error {
	if q.on != nil {
		return nil
	}
	on, err := q.newSurface(ctx)
	if err == nil {
		q.on = on
	}
	return err
}

func (q *Inquiry) refitter(ctx context.Context, of quantity) inference.Refit {
	minimum := q.on.deviance(ctx, q.X)
	return func(ctx context.Context, x []float64, target, tolerance float64) (float64, float64) {
		r := &restraint{quantity: of, target: target, weight: q.unit / tolerance}
		q.on.refit(ctx, x, r, refitGain*q.unit*q.unit)
		return of.Gradient(x, make([]float64, len(x))), (q.on.deviance(ctx, x) - minimum) / q.unit / q.unit
	}
}
