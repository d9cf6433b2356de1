// Package optim finds minima of formulas, with exact derivatives.
//
// [Minimize] and [Maximize] need no tuning: they choose a method from the formula and go to full precision.
//
//	f, err := autodiff.Parse("100*(y - x^2)^2 + (1 - x)^2")
//	...
//	run, err := optim.Minimize(ctx, f, optim.MinimizeOptions{From: []float64{-1.2, 1}})
//	...
//	fmt.Println(run.Status, run.At) // converged [1 1]
//
// [Descend] runs gradient descent and its variants step for step as the textbooks do, for studying a method or a rate.
// [Fit] estimates the parameters of a model from data by least squares, with standard errors, and needs no start.
//
// # Points
//
// A point is a flat slice: the entries of the function's parameters in order, matrices by rows.
// Starts and bounds are laid out likewise, and one element may stand for all.
//
// # Results and errors
//
// An error means that the problem could not be started: an option is wrong, the function is no single number,
// or it is undefined at the start. Everything else is a [Run], whose [Status] says how it ended.
// A run whose context is cancelled returns its best point with the status [Interrupted].
//
// The zero value of every options struct works, and equal inputs give equal results on any number of cores.
package optim
