package vm

import (
	"cmp"
	"context"
	"runtime"

	"gdsh/internal/base/parallel"
)

// entriesPerPart is how many roots or integrals a core takes at a time.
const entriesPerPart = 256

// A partCall computes the results from first on. The arguments have the shape of all results, or else there is one.
type partCall func(ctx context.Context, out []float64, first int, args []window) error

// inParts returns the call that shares the results among the cores, each with a partCall of its own.
func inParts(newPartCall func() partCall) call {
	workers := make([]partCall, runtime.GOMAXPROCS(0))
	var failures []error
	return func(ctx context.Context, out []float64, args []window) error {
		parts := ceilDiv(len(out), entriesPerPart)
		failures = append(failures[:0], make([]error, parts)...)
		parallel.Each(len(workers), parts, func(worker, part int) {
			if workers[worker] == nil {
				workers[worker] = newPartCall()
			}
			if first := part * entriesPerPart; ctx.Err() == nil {
				failures[part] = workers[worker](ctx, out[first:min(first+entriesPerPart, len(out))], first, args)
			}
		})
		return cmp.Or(failures...)
	}
}

// packEntry copies to dst what one result needs of args: one entry of each if the body has only numbers, else all.
func packEntry(dst []float64, args []window, entry int) {
	if len(dst) != len(args) {
		pack(dst, args)
		return
	}
	for k, arg := range args {
		dst[k] = arg.at(entry/arg.cols, entry%arg.cols)
	}
}
