package optim

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"gdsh/internal/ir/number"
	"gdsh/internal/solve/diagnose"
	"gdsh/internal/sym/format"
)

// conclude fills in the result of a run from how it ended.
func (d *descent) conclude(ctx context.Context, r *Descent, start []float64, end ending) {
	if end.measured == nil {
		end.measured = d.measuredAt(end.at)
	}
	d.endAt(r, end.at, end.steps, end.measured)
	switch place := d.placeAt(end.at, end.measured, end.steps); end.reason {
	case cancelled:
		r.Status = Interrupted
	case notFinite:
		d.concludeNotFinite(ctx, r, start, end.before)
	case blewUp:
		d.concludeGrowth(ctx, r, start)
	case outOfSteps:
		d.concludeOutOfSteps(ctx, r, start, place, end.rate)
	default:
		d.concludeStop(ctx, r, place)
	}
	if r.Status == Interrupted {
		r.Message = "interrupted; this is the best point reached so far"
	}
	r.History.finish(r.Steps, r.At, r.Value)
}

// endAt makes x the end of the run, given the gradient and then the value there.
func (d *descent) endAt(r *Descent, x []float64, steps int, measured []float64) {
	r.At, r.Steps = slices.Clone(x), steps
	r.Value, r.GradientNorm = measured[d.n], d.box.GradientNorm(x, measured[:d.n])
}

// whyNotFinite says why the function or its gradient is of no use at x, or returns nil if both are finite.
func (d *descent) whyNotFinite(ctx context.Context, x []float64) error {
	if math.IsNaN(0 * floats.Sum(d.measuredAt(x))) {
		return d.objective.Explain(ctx, x)
	}
	return nil
}

// concludeNotFinite takes the run back to the last point known to have a value.
func (d *descent) concludeNotFinite(ctx context.Context, r *Descent, start, before []float64) {
	r.History.evaluate(ctx, d.objective, r.History.Len())
	cause, step := d.whyNotFinite(ctx, r.At), r.Steps
	if cause == nil && d.Method == PlainNewton && r.Value <= r.History.Value(0) {
		r.Status, r.Message = Diverged, "the Hessian is singular at "+format.PointText(d.objective.Function(), r.At)+
			", so there is no Newton step; start elsewhere with from=, or use minimize"
		return
	}
	overflowed := math.Abs(r.Value) > hugeSquare || cause == nil
	if math.IsNaN(0 * r.Value) {
		d.endAt(r, before, max(0, step-1), d.measuredAt(before))
	}
	if last := r.History.Len() - 1; math.IsNaN(0*r.Value) && last >= 0 {
		d.endAt(r, r.History.At(last), r.History.Step(last), d.measuredAt(r.History.At(last)))
	}
	if overflowed {
		d.concludeGrowth(ctx, r, start)
		return
	}
	r.Status, r.MaxLR = Diverged, d.stableRate(ctx, start, r.Steps)
	r.Message = fmt.Sprintf(`step %d went too far: %v; lower lr, keep inside with over=, or use method="backtracking"`,
		step, cause)
}

// concludeGrowth ends a run whose steps grew without end.
func (d *descent) concludeGrowth(ctx context.Context, r *Descent, start []float64) {
	r.History.evaluate(ctx, d.objective, r.History.Len())
	if h := &r.History; h.Len() > 1 && r.Value < h.Value(0) && r.Value <= h.Value(h.Len()-1) &&
		floats.Norm(r.At, 2) > floats.Norm(start, 2) {
		r.Status, r.Message = Unbounded, unboundedMessage
		return
	}
	r.Status, r.MaxLR = Diverged, d.stableRate(ctx, start, r.Steps)
	if d.Method == PlainNewton {
		r.Message = "the steps kept growing, as Newton's do far from a minimum; start nearer, lower lr, or use minimize"
		return
	}
	advice := `lower lr, or use method="backtracking"`
	if 0 < r.MaxLR && r.MaxLR <= d.lr {
		advice = fmt.Sprintf("at the start, rates above %s are unstable, so try lr=%s",
			number.Rounded(r.MaxLR, 3), number.Rounded(r.MaxLR/2, 1))
	}
	rate := "lr=" + number.Brief(d.lr)
	if d.Schedule != nil {
		rate = "lr"
	}
	r.Message = fmt.Sprintf("the steps kept growing, as %s is too large; %s", rate, advice)
	d.adviseScaling(ctx, r, d.placeAt(start, nil, r.Steps))
}

const unboundedMessage = "the function keeps falling as the variables grow, so no minimum lies that way; " +
	"bound them with over=, add a penalty, or try another start"

func (d *descent) concludeOutOfSteps(ctx context.Context, r *Descent, start []float64, p diagnose.Place, rate float64) {
	r.Status, r.Message = StepLimit, fmt.Sprintf("reached nmax=%d before the steps became small; ", r.Steps)
	more := "nmax"
	if r.Steps < d.maxSteps {
		more, r.Message = "epochs", fmt.Sprintf("finished epochs=%d before the steps became small; ", r.Epochs)
	} else if d.GTol != nil {
		r.Message = fmt.Sprintf("reached nmax=%d before the gradient was within gtol; ", r.Steps)
	}
	if recentRises(&r.History) > 0 { // which estimates are no grounds for
		r.History.evaluate(ctx, d.objective, r.History.Len()-1)
	}
	switch rises := recentRises(&r.History); {
	case r.Value > r.History.Value(0) && (rises == 1 && d.isUnstable(ctx, r, rate) || d.hasFlownOff(r, start)):
		d.concludeGrowth(ctx, r, start)
	case rises > 0.2 && d.batches != nil:
		r.Message += "the loss goes up and down with the batches, so lower lr or raise batch"
	case rises > 0.2 || d.isBouncing(r, rate):
		r.Message += "the value has stopped falling steadily, so lower lr"
	case d.shouldHaveStopped() && d.isCheapToProbe() && d.judge(ctx, p, true).status() == Unbounded:
		r.Status, r.Message = Unbounded, unboundedMessage
	default:
		r.Message += "raise " + more + " or lr, or use minimize"
		if d.shouldHaveStopped() || d.isCheapToProbe() {
			d.adviseScaling(ctx, r, p)
		}
	}
}

// shouldHaveStopped is false when the user asked for a fixed number of steps.
func (d *descent) shouldHaveStopped() bool { return d.eps > 0 }

func (d *descent) isUnstable(ctx context.Context, r *Descent, rate float64) bool {
	stable := d.stableRate(ctx, r.At, r.Steps)
	return 0 < stable && stable < rate
}

// hasFlownOff reports whether batches have thrown a run far out and up. Their stable rate is below that of all rows.
func (d *descent) hasFlownOff(r *Descent, start []float64) bool {
	const far = 1e3
	return d.batches != nil && r.Value > far*math.Abs(r.History.Value(0)) &&
		floats.Norm(r.At, 2) > far*max(1, floats.Norm(start, 2))
}

// isBouncing reports whether the last rows of a run show it move with no gain, as it does across a kink.
func (d *descent) isBouncing(r *Descent, rate float64) bool {
	h := &r.History
	last := h.Len() - 1
	return last > 2 && h.Value(last) >= h.Value(last-2) && floats.Distance(h.At(last), h.At(last-1), 2) > d.eps &&
		rate*r.GradientNorm > 1e-6*diagnose.Nearness(r.At)
}

// recentRises returns the share of the last rows of h at which the value rose by more than rounding.
func recentRises(h *History) float64 {
	const window = 20
	rows, rises := min(window, h.Len()-1), 0.0
	if h.isEstimated && h.Len() > 2 { // the first estimate is of one batch only
		rows = min(window, h.Len()-2)
	}
	for i := h.Len() - rows; i < h.Len(); i++ {
		if h.Value(i)-h.Value(i-1) > 1e-12*math.Abs(h.Value(i)) {
			rises++
		}
	}
	return rises / float64(max(rows, 1))
}

func (d *descent) concludeStop(ctx context.Context, r *Descent, p diagnose.Place) {
	f := d.judge(ctx, p, true)
	rule := "the steps became shorter than eps"
	if d.GTol != nil {
		rule = "the gradient came within gtol"
		if r.GradientNorm > *d.GTol*math.Sqrt(float64(d.n)) {
			rule = "the steps became too short to change the point"
		}
	}
	r.Status = f.status()
	switch r.Status {
	case Converged:
		r.Message = rule + " at a local minimum"
	case Saddle:
		r.Message = "stopped at a saddle or a maximum, where the gradient vanishes but lower points lie close by; " +
			"start elsewhere with from=, or use minimize"
	case Unbounded:
		r.Message = unboundedMessage
	default:
		r.Message = rule + ", but " + d.whyStalled(f, r.At)
		if f.verdict != diagnose.Plateau {
			d.adviseScaling(ctx, r, p)
		}
	}
}

func (d *descent) whyStalled(f finding, x []float64) string {
	advice := "lower eps, raise lr, or use minimize"
	if d.GTol != nil {
		advice = "lower gtol, or use minimize"
	}
	switch {
	case f.verdict == diagnose.Plateau:
		return "on a plateau, where the function is constant to rounding; give from= another start"
	case f.minimum != nil:
		distance := number.Rounded(floats.Distance(x, f.minimum, 2), 3)
		return fmt.Sprintf("the minimum is still %s away, at %s; %s",
			distance, format.PointText(d.objective.Function(), f.minimum), advice)
	case math.IsNaN(f.newton):
		return "to see whether this is a minimum would cost more than the run; " + advice
	case f.newton > diagnose.Nearness(x):
		return fmt.Sprintf("a Newton step would still move the point by %s; %s", number.Rounded(f.newton, 3), advice)
	}
	return "no minimum was found close by; " + advice
}
