// Package autodiff parses formulas, differentiates them symbolically and compiles them.
package autodiff

import "gdsh/internal/graph"

// Func is a formula with ordered parameters. It is immutable, and safe to use from many goroutines.
type Func graph.Function
