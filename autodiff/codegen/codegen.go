// Package codegen writes a function as source code in Go, C or Python, or as LaTeX.
//
// The code stands alone: Go needs only its standard library, C is C99, and Python needs only NumPy. It has one
// function for the value, one for the value and the gradient, and on request one for the Hessian. Each computes a
// shared subexpression once, uses the same overflow-safe forms as gdsh, and gives NaN where the formula as typed is
// undefined. Named data becomes arguments, after the parameters. A function whose value is an array gets only the
// first of the three.
package codegen

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"gdsh/autodiff"
	"gdsh/internal/ir/graph"
)

// Language is what a function can be exported to.
type Language string

// The languages.
const (
	Go     Language = "go"
	C      Language = "c"
	Python Language = "python"
	LaTeX  Language = "latex" // the formula alone, for math mode with amsmath
)

// MaxLiterals is the most numbers that an export writes out for data without a name and for lists of positions.
const MaxLiterals = 100_000

// Options adjust an export. The zero value works.
type Options struct {
	Name    string // of the function, made valid in the language; "f" by default
	Package string // for Go; "model" by default
	Hessian bool   // adds a function for the matrix of second derivatives
}

var (
	errNoHessian    = errors.New("a Hessian needs a function with parameters whose value is a number")
	errLaTeXHessian = errors.New("LaTeX sets just the formula it is given; for the Hessian, export hessian(f) itself")
)

// Export returns the text of f in a language.
func Export(ctx context.Context, f *autodiff.Func, language Language, options Options) (string, error) {
	options.Name, options.Package = cmp.Or(options.Name, "f"), cmp.Or(options.Package, "model")
	function := (*graph.Function)(f)
	generate := func(s *syntax, write func(context.Context, *module, Options) (string, error)) (string, error) {
		m, err := newModule(ctx, function, s, options)
		if err != nil {
			return "", err
		}
		return write(ctx, m, options)
	}
	switch language {
	case Go:
		return generate(&goSyntax, writeGo)
	case C:
		return generate(&cSyntax, writeC)
	case Python:
		return generate(&pythonSyntax, writePython)
	case LaTeX:
		if options.Hessian {
			return "", errLaTeXHessian
		}
		return writeLaTeX(function.Body())
	}
	return "", fmt.Errorf("cannot export to %q; the choices are %q, %q, %q and %q", language, Go, C, Python, LaTeX)
}
