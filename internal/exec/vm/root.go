package vm

import (
	"context"
	"math"
	"slices"

	"gdsh/internal/exec/zero"
	"gdsh/internal/ir/graph"
	"gdsh/internal/linalg/simd"
	"gdsh/internal/sym/derive"
)

// rootFinder is the routine of a Root.
type rootFinder struct {
	function *Loop // gives the value and the derivative
}

func compileRoot(ctx context.Context, body *graph.Inner) (*rootFinder, error) {
	derivative, err := derive.Partial(ctx, body.Results[0], body.Own[0])
	if err != nil { // bisection needs none
		derivative = graph.Float(math.NaN())
	}
	function, err := compileFunction(ctx, slices.Concat(body.Own, body.Inputs),
		[]*graph.Node{body.Results[0], derivative})
	return &rootFinder{function}, err
}

func (r *rootFinder) cost(results int) int {
	const usualSteps = 8
	return results * usualSteps * r.function.Cost()
}

// The arguments of a root.
const rootStart, rootLow, rootHigh, rootInputs = 0, 1, 2, 3

// fewRoots is how many are found faster one by one than as vectors.
const fewRoots = 16

func (r *rootFinder) newCall() call {
	return inParts(func() partCall {
		runner, inStep := r.function.NewRunner(), r.newBatch()
		f := func(x float64) (value, derivative float64) {
			both := runner.evaluateAt(x)
			return both[0], both[1]
		}
		return func(ctx context.Context, out []float64, first int, args []window) error {
			runner.machine.watch(ctx)
			simd.Fill(out, math.NaN())
			if len(out) > fewRoots && r.function.program.isTapeAlone() && args[rootLow].isUniform() &&
				args[rootHigh].isUniform() {
				inStep(out, first, args)
			}
			for k := 0; k < len(out) && ctx.Err() == nil; k++ {
				if math.IsNaN(out[k]) {
					var given [rootInputs]float64
					packEntry(given[:], args[:rootInputs], first+k)
					packEntry(runner.fixed()[1:], args[rootInputs:], first+k)
					out[k] = zero.Find(f, given[rootStart], given[rootLow], given[rootHigh])
				}
			}
			return nil
		}
	})
}

func (w window) isUniform() bool { return w.rowStride == 0 && (w.cols == 1 || w.colStride == 0) }

// newBatch returns a function that finds those of some roots that are easy, all together, and leaves the rest NaN.
func (r *rootFinder) newBatch() func(out []float64, first int, args []window) {
	var batch zero.Batch
	var points, results []float64
	machine := r.function.program.NewMachine()
	return func(out []float64, first int, args []window) {
		const before = 2 // the loop's states come before x and the inputs in a point
		n := len(out)
		if points == nil {
			points = make([]float64, machine.program.inputLen*entriesPerPart)
			results = make([]float64, before*entriesPerPart)
		}
		args[rootStart].copyEntries(out, first)
		for j, input := range args[rootInputs:] {
			input.copyEntries(points[(before+1+j)*n:][:n], first)
		}
		batch.Find(func(x, value, derivative []float64) {
			copy(points[before*n:], x)
			machine.RunMany(n, points, results)
			copy(derivative, results[copy(value, results):])
		}, out, args[rootLow].at(0, 0), args[rootHigh].at(0, 0))
	}
}

// copyEntries fills dst with the entries of w, by rows, from first on.
func (w window) copyEntries(dst []float64, first int) {
	if w.cols == 1 {
		w.copyRows(dst, first)
		return
	}
	for k := range dst {
		dst[k] = w.at((first+k)/w.cols, (first+k)%w.cols)
	}
}
