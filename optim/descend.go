package optim

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"

	"gdsh/autodiff"
	"gdsh/internal/exec/vm"
	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/number"
	"gdsh/internal/solve/local"
	"gdsh/internal/solve/problem"
)

// DescentMethod is a rule that turns gradients into steps.
type DescentMethod string

// The methods of [Descend].
const (
	GradientDescent DescentMethod = "gd"
	Momentum        DescentMethod = "momentum"
	Nesterov        DescentMethod = "nesterov"
	Adam            DescentMethod = "adam"
	RMSProp         DescentMethod = "rmsprop"
	AdaGrad         DescentMethod = "adagrad"
	PlainNewton     DescentMethod = "newton" // the whole Newton step times the rate, with no safeguard
	Backtracking    DescentMethod = "backtracking"
)

// DescentMethods returns all methods of [Descend], the default first.
func DescentMethods() []DescentMethod {
	return []DescentMethod{GradientDescent, Momentum, Nesterov, Adam, RMSProp, AdaGrad, PlainNewton, Backtracking}
}

// DefaultLR returns the learning rate that m has unless one is given: 1 for PlainNewton, and else 0.01.
func (m DescentMethod) DefaultLR() float64 { return methods[m].lr }

// maxNewtonLen is the most variables for which PlainNewton forms the Hessian.
const maxNewtonLen = 4000

// DescendOptions adjust [Descend]. Where 0 is a valid setting the field is a pointer, and nil means the default.
type DescendOptions struct {
	From       []float64 // the start
	FromRanges []Range   // or ranges to draw it from
	Over       []Range   // bounds, on which steps are projected
	Seed       uint64    // of random starts and of shuffling

	Method DescentMethod // GradientDescent by default
	LR     float64       // the learning rate; see [DescentMethod.DefaultLR]
	Beta   *float64      // the decay of momentum, and of Adam's mean; 0.9 by default
	Beta2  *float64      // the decay of the mean square; 0.999 for Adam and 0.99 for RMSProp by default
	// Schedule takes the place of LR. It gives the rate from its one parameter, the number of steps taken so far.
	Schedule *autodiff.Func

	Eps      *float64 // stop before a step shorter than this; 1e-4 by default
	GTol     *float64 // instead, stop when no entry of the gradient is larger than this
	MaxSteps *int     // 1000 by default, unless Epochs is set; math.MaxInt sets no limit

	Starts int // run from this many random starts, and return the best run
	Batch  int // take each step on this many rows of the loss's sum or mean
	Epochs int // with Batch, pass over the rows this often, unless Eps or GTol is set and met

	// LazyHistory saves a pass over the data after each of a fixed number of Epochs of a large model. The history and
	// Progress then have the losses of batches as estimates. [Descent.ComputeHistory] gives the full ones later.
	LazyHistory bool

	Progress func(Progress) // called now and then
}

// Descent is the outcome of [Descend].
type Descent struct {
	Run
	MaxLR         float64     // if it diverged, the largest stable rate at its start; 0 if the method has none
	Condition     float64     // if it was slow or unstable and the Hessian is badly conditioned, by how much
	Epochs        int         // with Batch, the passes over the rows that were begun
	StepsPerEpoch int         // with Batch, the steps in a whole pass
	Starts        int         // how many runs were made
	Minima        []Place     // with several starts, the places reached, lowest first
	Strays        [][]float64 // the starts that led to none of Minima

	settings string
}

// Descend runs the textbook loop: dw = -lr*grad(f)(w); stop if norm(dw) < eps; otherwise w += dw.
// A method with a memory stops only where that loop would stop too.
//
// Having stopped, a run has converged if a Newton step would move it by at most 1% of max(1, norm(w)),
// and probing finds that it lies beside a minimum. Memory does not grow with the number of steps.
func Descend(ctx context.Context, f *autodiff.Func, options DescendOptions) (*Descent, error) {
	d, err := newDescent(ctx, (*graph.Function)(f), options)
	if err != nil {
		return nil, err
	}
	starts, err := problem.NewStarts(d.objective, d.box, options.From, options.FromRanges, options.Seed)
	if err != nil {
		return nil, err
	}
	if options.Starts > 1 {
		return d.fromMany(ctx, starts)
	}
	if d.field.value == nil { // most runs need no program for the value alone
		starts.Evaluate = func(x []float64) float64 { return d.measuredAt(x)[d.n] }
	} else if d.batches != nil {
		starts.Evaluate = d.batches.try
	}
	start := make([]float64, d.n)
	moved, err := starts.Next(ctx, start)
	if err != nil {
		return nil, err
	}
	result, err := d.from(ctx, start)
	if errors.Is(err, errUntriedStart) {
		options.LazyHistory = false
		return Descend(ctx, f, options)
	}
	if err != nil {
		return nil, err
	}
	result.StartMoved = moved
	return result, nil
}

// errUntriedStart says that a start which passed on one batch fails on all rows, by which it must be chosen or refused.
var errUntriedStart = errors.New("the loss is not finite at the start")

// descent is a problem and its settings, with defaults filled in.
type descent struct {
	DescendOptions
	lr               float64 // with a schedule, its rate at the first step
	eps, beta, beta2 float64
	maxSteps         int

	n         int
	objective *problem.Objective
	box       problem.Box
	bounded   bool
	field     *field
	update    update
	solver    func() (*local.Solver, error) // judges where a run stopped; made on first use
	batches   *batches                      // nil unless the descent is stochastic
}

func newDescent(ctx context.Context, f *graph.Function, options DescendOptions) (*descent, error) {
	d := &descent{DescendOptions: options}
	d.fillInDefaults()
	if err := cmp.Or(d.checkCombination(), d.checkNumbers(), d.checkSchedule(ctx)); err != nil {
		return nil, err
	}
	err := problem.Check(ctx, f)
	if err != nil {
		return nil, err
	}
	if d.box, err = problem.NewBox(f, options.Over); err != nil {
		return nil, err
	}
	d.n, d.objective, d.bounded = f.Len(), problem.New(ctx, f), d.box.Bounded()
	d.solver = sync.OnceValues(func() (*local.Solver, error) { return local.New(ctx, d.objective, d.box, nil, "") })
	if d.Method == PlainNewton && d.n > maxNewtonLen {
		return nil, fmt.Errorf("%d variables are too many for a whole Hessian: the limit is %d; use minimize",
			d.n, maxNewtonLen)
	}
	if d.field, err = d.newField(ctx, d.objective); err != nil {
		return nil, err
	}
	if d.update, err = d.newUpdate(ctx, d.Method); err != nil {
		return nil, err
	}
	if d.Batch > 0 {
		d.batches, err = d.newBatches(ctx, f)
	}
	return d, err
}

func (d *descent) fillInDefaults() {
	steps := 1000
	if d.Epochs > 0 {
		steps = math.MaxInt
	}
	d.Method, d.maxSteps = cmp.Or(d.Method, GradientDescent), *cmp.Or(d.MaxSteps, &steps)
	d.eps = *cmp.Or(d.Eps, new(1e-4))
	m := methods[d.Method]
	d.lr, d.beta, d.beta2 = cmp.Or(d.LR, m.lr), *cmp.Or(d.Beta, &m.beta), *cmp.Or(d.Beta2, &m.beta2)
}

func (d *descent) checkNumbers() error {
	gtol := *cmp.Or(d.GTol, new(0.0))
	for _, option := range []struct {
		name  string
		value float64
		valid bool
		need  string
	}{
		{"lr", d.lr, 0 < d.lr && d.lr <= math.MaxFloat64, "a finite number above 0"},
		{"eps", d.eps, d.eps >= 0, "at least 0"},
		{"gtol", gtol, gtol >= 0, "at least 0"},
		{"beta", d.beta, 0 <= d.beta && d.beta < 1, "at least 0 and below 1"},
		{"beta2", d.beta2, 0 <= d.beta2 && d.beta2 < 1, "at least 0 and below 1"},
		{"nmax", float64(d.maxSteps), d.maxSteps >= 0, "at least 0"},
		{"starts", float64(d.Starts), 0 <= d.Starts && d.Starts <= MaxStarts, "from 1 to 1,000,000"},
		{"batch", float64(d.Batch), d.Batch >= 0, "at least 1"},
		{"epochs", float64(d.Epochs), d.Epochs >= 0, "at least 1"},
	} {
		if !option.valid {
			return fmt.Errorf("%s is %s, but must be %s", option.name, number.Brief(option.value), option.need)
		}
	}
	return nil
}

func (d *descent) checkCombination() error {
	switch {
	case !slices.Contains(DescentMethods(), d.Method):
		return fmt.Errorf("there is no method %q; choose one of %q", d.Method, DescentMethods())
	case d.Eps != nil && d.GTol != nil:
		return errors.New("eps and gtol are two rules for when to stop; give one of them")
	case d.Beta != nil && methods[d.Method].beta == 0:
		return fmt.Errorf(`the method %q has no beta; add method="momentum", "nesterov" or "adam"`, d.Method)
	case d.Beta2 != nil && methods[d.Method].beta2 == 0:
		return fmt.Errorf(`the method %q has no beta2; it belongs to method="adam" and "rmsprop"`, d.Method)
	case d.Schedule != nil && d.LR != 0:
		return errors.New("the rate is given both as a number and as a schedule; give one of them")
	case d.Epochs > 0 && d.Batch == 0:
		return errors.New("epochs counts passes over batches; add batch=, or limit the steps with nmax=")
	}
	return nil
}

// checkSchedule also sets the first rate.
func (d *descent) checkSchedule(ctx context.Context) error {
	f := (*graph.Function)(d.Schedule)
	if f == nil {
		return nil
	}
	if !f.Body().Shape.IsScalar() || len(f.Params()) > 1 || f.Len() > 1 || len(f.Free()) > 0 {
		return errors.New("a schedule for lr must give one number from one, the step, as in 0.1/(1 + step/100)")
	}
	first, err := vm.Evaluate(ctx, d.rateAt(graph.Zero))
	if err != nil {
		return err
	}
	d.lr = first.Data[0]
	if !(0 <= d.lr && d.lr <= math.MaxFloat64) {
		return rateError(d.lr, 0)
	}
	return nil
}

func rateError(rate float64, step int) error {
	return fmt.Errorf("lr is %s at step = %d, but must be a finite number, 0 or more; steps count from 0",
		number.Brief(rate), step)
}

// from runs from one start, and keeps the history.
func (d *descent) from(ctx context.Context, start []float64) (*Descent, error) {
	result := &Descent{Run: Run{Method: string(d.Method), f: d.objective.Function()}, Starts: 1, settings: d.settings()}
	end := d.walk(ctx, start, &result.History, d.Progress)[0]
	hasFailed := end.reason == notFinite || end.reason == blewUp
	if hasFailed && d.Starts <= 1 && d.batches != nil && d.batches.isLazy && d.whyNotFinite(ctx, start) != nil {
		return nil, errUntriedStart
	}
	if end.reason == notFinite && end.steps == 0 && ctx.Err() == nil {
		if cause := d.whyNotFinite(ctx, start); cause != nil {
			return nil, fmt.Errorf("cannot start: %w; give another start with from=", cause)
		}
	}
	if end.reason == badRate {
		return nil, rateError(end.rate, end.steps)
	}
	if d.batches != nil {
		result.Epochs, result.StepsPerEpoch = end.epochs, d.batches.perEpoch()
	}
	d.conclude(ctx, result, start, end)
	return result, d.objective.Err()
}

// walk descends from starts, which lie one after another. The history and the callback may be nil.
func (d *descent) walk(ctx context.Context, starts []float64, history *History, progress func(Progress)) []ending {
	s := d.newSwarm(starts)
	s.history, s.progress = history, progress
	if d.batches != nil {
		return []ending{s.runEpochs(ctx)}
	}
	return s.run(ctx)
}
