package vm

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gdsh/internal/exec/quadrature"
	"gdsh/internal/exec/zero"
	"gdsh/internal/ir/graph"
	"gdsh/internal/sym/derive"
)

// eachEntry returns the call that gives each result by solve, from its given arguments and with its inputs in point.
// The arguments have the shape of the results, or else there is one result.
func eachEntry(
	body *graph.Inner, function *Runner, solve func(ctx context.Context, given []float64) (float64, error),
) call {
	var given []float64
	return func(ctx context.Context, out []float64, args []window) (failure error) {
		count := len(args) - len(body.Inputs)
		given = slices.Grow(given[:0], count)[:count]
		function.machine.watch(ctx)
		for k := 0; k < len(out) && (k%64 > 0 || ctx.Err() == nil); k++ {
			inputs := function.fixed()[1:]
			if len(out) == 1 {
				pack(given, args[:count])
				pack(inputs, args[count:])
			} else {
				i, j := k/args[0].cols, k%args[0].cols
				packEntries(given, args[:count], i, j)
				packEntries(inputs, args[count:], i, j)
			}
			var err error
			out[k], err = solve(ctx, given)
			failure = cmp.Or(failure, err)
		}
		return failure
	}
}

func packEntries(dst []float64, windows []window, i, j int) {
	for k := range windows {
		dst[k] = windows[k].at(i, j)
	}
}

// rootFinder is the routine of a Root.
type rootFinder struct {
	body     *graph.Inner
	function *Loop // gives the value and the derivative
}

func compileRoot(ctx context.Context, body *graph.Inner) (*rootFinder, error) {
	slope, err := derive.Partial(ctx, body.Results[0], body.Own[0])
	if err != nil { // bisection needs none
		slope = graph.Float(math.NaN())
	}
	function, err := compileFunction(ctx, slices.Concat(body.Own, body.Inputs), []*graph.Node{body.Results[0], slope})
	return &rootFinder{body, function}, err
}

func (r *rootFinder) cost(results int) int {
	const usualSteps = 8
	return results * usualSteps * r.function.Cost()
}

func (r *rootFinder) newCall() call {
	runner := r.function.NewRunner()
	f := func(x float64) (value, derivative float64) {
		both := runner.evaluateAt(x)
		return both[0], both[1]
	}
	return eachEntry(r.body, runner, func(_ context.Context, given []float64) (float64, error) {
		return zero.Find(f, given[0], given[1], given[2]), nil
	})
}

// integrator is the routine of an Integrate.
type integrator struct {
	body                 *graph.Inner
	integrand, landmarks *Loop // there may be no landmarks
}

func compileIntegral(ctx context.Context, body *graph.Inner) (in *integrator, err error) {
	in, vars := &integrator{body: body}, slices.Concat(body.Own, body.Inputs)
	if in.integrand, err = compileFunction(ctx, vars, body.Results); err != nil {
		return nil, err
	}
	landmarks, err := derive.Landmarks(ctx, body.Results[0], body.Own[0])
	if len(landmarks) > 0 {
		in.landmarks, err = compileFunction(ctx, vars, landmarks)
	}
	return in, err
}

func (in *integrator) cost(results int) int {
	const usualValues = 300
	return results * usualValues * in.integrand.Cost()
}

func (in *integrator) newCall() call {
	runner := in.integrand.NewRunner()
	f := quadrature.Integrand{
		Value: func(x float64) float64 { return runner.evaluateAt(x)[0] }, Cost: in.integrand.Cost(),
	}
	var landmarks *Runner
	if in.landmarks != nil {
		landmarks = in.landmarks.NewRunner()
		f.Landmarks = landmarks.evaluateAt
	}
	return eachEntry(in.body, runner, func(ctx context.Context, ends []float64) (float64, error) {
		if landmarks != nil {
			copy(landmarks.fixed(), runner.fixed())
		}
		return quadrature.Integrate(ctx, f, ends[0], ends[1])
	})
}
