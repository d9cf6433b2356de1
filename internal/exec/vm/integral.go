package vm

import (
	"cmp"
	"context"
	"slices"

	"gdsh/internal/exec/quadrature"
	"gdsh/internal/ir/graph"
	"gdsh/internal/sym/derive"
	"gdsh/internal/verify/precise"
)

// integrator is the routine of an Integrate.
type integrator struct {
	integrand, landmarks *Loop // there may be no landmarks
	formula              *graph.Function
}

func compileIntegral(ctx context.Context, body *graph.Inner) (in *integrator, err error) {
	in, vars := &integrator{}, slices.Concat(body.Own, body.Inputs)
	in.formula = graph.NewFunction(vars, body.Results[0], nil)
	in.integrand, err = compileFunction(ctx, vars, body.Results)
	if err != nil {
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
	return inParts(func() partCall {
		runner := in.integrand.NewRunner()
		f := quadrature.Integrand{
			Value: func(x float64) float64 { return runner.evaluateAt(x)[0] }, Cost: in.integrand.Cost(),
		}
		var landmarks *Runner
		if in.landmarks != nil {
			landmarks = in.landmarks.NewRunner()
			f.Landmarks = landmarks.evaluateAt
		}
		careful := precise.Compile(in.formula)
		pointAt := func(x float64) []float64 {
			runner.fixed()[0] = x
			return runner.fixed()
		}
		return func(ctx context.Context, out []float64, first int, args []window) (failure error) {
			runner.machine.watch(ctx)
			if careful != nil {
				f.Error = func(x, value float64) float64 { return careful.Error(pointAt(x), value) }
				f.Precise = func(x, value float64) float64 { return careful.Value(ctx, pointAt(x), value) }
			}
			for k := range out {
				var ends [2]float64
				packEntry(ends[:], args[:len(ends)], first+k)
				packEntry(runner.fixed()[1:], args[len(ends):], first+k)
				if landmarks != nil {
					copy(landmarks.fixed(), runner.fixed())
				}
				var err error
				out[k], err = quadrature.Integrate(ctx, f, ends[0], ends[1])
				failure = cmp.Or(failure, err)
			}
			return failure
		}
	})
}
