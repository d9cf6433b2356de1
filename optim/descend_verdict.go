package optim

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"gdsh/internal/solve/diagnose"
	"gdsh/internal/solve/local"
)

const (
	// probeSteps limits the search for the minimum.
	probeSteps = 300
	// cheapProbe is the work, as that of a gradient times the entries, up to which that search may go far.
	cheapProbe = 1e7
	// shortProgram is the most instructions of a gradient whose further derivatives are quick to compile.
	shortProgram = 10_000
	// A look at the curvature may take freeWork, which is about a tenth of a second, and a share of the run's.
	freeWork, diagnosisShare = 2e9, 0.1
	// productCost is that of a product with the Hessian, in gradients.
	productCost = 2
)

// A finding is what kind of place a run has reached.
type finding struct {
	verdict diagnose.Verdict
	minimum []float64 // that a search from there has found, if it has
	newton  float64   // the length of the Newton step, or NaN if that was too costly to find
}

func (f finding) status() Status {
	switch f.verdict {
	case diagnose.Minimum:
		return Converged
	case diagnose.Saddle:
		return Saddle
	case diagnose.Runaway, diagnose.Limit:
		return Unbounded
	case diagnose.Interrupted:
		return Interrupted
	}
	return Stalled
}

func (d *descent) isCheapToProbe() bool {
	return d.objective.Cost()*float64(d.n) <= cheapProbe && d.field.full.Instructions() <= shortProgram
}

// placeAt returns x for the diagnosis of a run of so many steps. The gradient and then the value are computed unless
// given.
func (d *descent) placeAt(x, measured []float64, steps int) diagnose.Place {
	if measured == nil {
		measured = d.measuredAt(x)
	}
	passes := float64(steps)
	if d.batches != nil {
		passes /= float64(d.batches.perEpoch())
	}
	confine := func(v []float64) []float64 {
		for i := range v {
			if d.bounded && d.box.Blocks(i, x[i], measured[i]) {
				v[i] = 0
			}
		}
		return v
	}
	return diagnose.Place{
		X: x, Gradient: confine(slices.Clone(measured[:d.n])), Value: measured[d.n],
		Times: func(dst, v []float64) {
			d.objective.HessianTimes(dst, x, confine(slices.Clone(v)))
			confine(dst)
		},
		Products: int((freeWork/d.objective.Cost() + diagnosisShare*passes) / productCost),
	}
}

// measuredAt returns the gradient at x, and then the value.
func (d *descent) measuredAt(x []float64) []float64 {
	out := make([]float64, d.n+1)
	out[d.n] = d.objective.Gradient(x, out[:d.n])
	return out
}

// judge examines a place, which it never moves. If thorough, and if that is cheap, it also finds out where a run that
// has not converged should have gone.
func (d *descent) judge(ctx context.Context, p diagnose.Place, thorough bool) finding {
	f, leash := finding{verdict: diagnose.Stuck, newton: p.NewtonLength(ctx)}, math.Inf(1)
	if !thorough || !d.isCheapToProbe() {
		leash = 2 * p.Reach(f.newton)
		if !(f.newton <= diagnose.Nearness(p.X)) {
			return f
		}
	}
	solver, err := d.solver()
	if err != nil {
		return f
	}
	leashed, giveUp := context.WithCancel(ctx)
	defer giveUp()
	found, err := solver.Solve(leashed, local.Attempt{
		From: p.X, Value: p.Value, MaxSteps: probeSteps, Observe: func(at []float64, _ float64, _ []float64) {
			if floats.Distance(at, p.X, 2) > leash {
				giveUp()
			}
		},
	})
	if err != nil {
		return f
	}
	if found.Outcome == diagnose.Minimum {
		f.minimum = found.X
	}
	f.verdict = p.Judge(ctx, f.newton, diagnose.End{Verdict: found.Outcome, Value: found.Value}, found.X,
		d.objective.Value)
	return f
}

// stableRate returns the largest rate at which the method contracts on the parabola that fits at x, or 0 if
// the method adapts its steps. It is infinite if the function does not curve upwards there.
func (d *descent) stableRate(ctx context.Context, x []float64, steps int) float64 {
	const fewProducts = 4 // which already come near the greatest curvature
	stability := methods[d.Method].stability
	if stability == nil {
		return 0
	}
	p := d.placeAt(x, nil, steps)
	p.Products = max(p.Products, fewProducts)
	return stability(d.beta) / slices.Max(append(p.Curvatures(ctx), 0))
}
