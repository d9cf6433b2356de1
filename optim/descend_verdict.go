package optim

// Small steps do not make a minimum: they also come of a small rate, a long valley or a saddle. So the place where
// a descent stops is examined twice. The Newton step from it must be short. Then the search behind Minimize, which
// probes flat directions, kinks and plateaus, must find a minimum close by. The run itself is never moved.

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"gdsh/internal/solve/diagnose"
	"gdsh/internal/solve/local"
)

const (
	// nearShare is the share of max(1, norm(x)) by which a Newton step may move a run that has converged.
	nearShare = 0.01
	// newtonReach is how many Newton steps away the minimum may lie: for x^p it is p - 1 of them.
	newtonReach = 16
	// probeSteps limits the search for the minimum.
	probeSteps = 300
	// cheapProbe is the work, as that of a gradient times the entries, up to which that search may go far.
	cheapProbe = 1e7
	// shortProgram is the most instructions of a gradient whose further derivatives are quick to compile.
	shortProgram = 10_000
)

func nearness(x []float64) float64 { return nearShare * max(1, floats.Norm(x, 2)) }

// A finding is what kind of place a run has reached.
type finding struct {
	status  Status
	outcome diagnose.Verdict // of the search from there, or Settled if none was made
	minimum []float64        // where that search ended
	value   float64          // there
	newton  float64          // the length of the Newton step
}

func (d *descent) isCheapToProbe() bool {
	return float64(d.field.full.Cost())*float64(d.n) <= cheapProbe && d.field.full.Instructions() <= shortProgram
}

// judge examines x. If curious, it also finds out where a run that has not converged should have gone.
func (d *descent) judge(ctx context.Context, x []float64, curious bool) finding {
	value, g, free := d.slopeAt(x)
	f := finding{status: Stalled, newton: newtonLength(d.spectrumAt(ctx, x, g, free))}
	near := nearness(x)
	reach, leash := max(near, newtonReach*f.newton), math.Inf(1)
	if !curious || !d.isCheapToProbe() {
		if leash = 2 * reach; f.newton > near {
			return f
		}
	}
	d.probe(ctx, &f, x, leash)
	distance := floats.Distance(x, f.minimum, 2)
	switch {
	case ctx.Err() != nil:
		f.status = Interrupted
	case f.outcome == diagnose.Minimum && distance > reach && d.isPlateau(x, value, f):
		f.outcome = diagnose.Plateau
	case f.newton <= near && distance > newtonReach*f.newton && d.isSaddle(ctx, x, value, g, f):
		f.status = Saddle
	case f.newton <= near && f.outcome == diagnose.Minimum && distance <= reach:
		f.status = Converged
	case f.outcome == diagnose.Runaway || f.outcome == diagnose.Limit:
		f.status = Unbounded
	}
	return f
}

// isPlateau reports whether the first stretch of the way from x to the minimum of f gains nothing beyond rounding.
func (d *descent) isPlateau(x []float64, value float64, f finding) bool {
	const stretch = 0.05
	on := floats.ScaleTo(make([]float64, d.n), 1-stretch, x)
	floats.AddScaled(on, stretch, f.minimum)
	return math.Abs(d.objective.Value(on)-value) < 1e-15*(value-f.value)
}

// isSaddle reports whether the lower point of f is one that the slope at x gave no hint of.
func (d *descent) isSaddle(ctx context.Context, x []float64, value float64, g []float64, f finding) bool {
	slope := d.box.GradientNorm(x, g)
	if !(value-f.value > 1e-14*math.Abs(value)+4*slope*f.newton) {
		return false
	}
	if slope == 0 {
		return f.outcome != diagnose.Plateau
	}
	least, greatest := d.curvatureRange(ctx, x)
	return least < -flatShare*math.Abs(greatest)
}

// probe searches for a minimum from x, and gives up when the search has gone further than the leash.
func (d *descent) probe(ctx context.Context, f *finding, x []float64, leash float64) {
	f.minimum, f.value = x, math.NaN()
	solver, err := d.solver()
	if err != nil {
		return
	}
	ctx, giveUp := context.WithCancel(ctx)
	defer giveUp()
	observe := func(at []float64, _ float64, _ []float64) {
		if floats.Distance(at, x, 2) > leash {
			giveUp()
		}
	}
	found, err := solver.Solve(ctx, local.Attempt{From: x, MaxSteps: probeSteps, Observe: observe})
	if err == nil {
		f.outcome, f.minimum, f.value = found.Outcome, found.X, found.Value
	}
}
