package repl

import (
	"gdsh/autodiff"
	"gdsh/internal/interp/eval"
	"gdsh/lang"
	"gdsh/optim"
)

// request is the function that a command works on, with its options from and over.
type request struct {
	f          *eval.Func
	from, over []optim.Range // one for all entries of a point, one for each, or nil if not given
}

// public returns f as the Go API takes it.
func public(f *eval.Func) *autodiff.Func { return (*autodiff.Func)(f.Function) }

// readProblem reads the first argument of a command, and from and over.
func readProblem(c *eval.Call) (request, error) {
	variables, err := namedVariables(c)
	if err != nil {
		return request{}, err
	}
	f, err := readFunction(c, c.Args[0], variables)
	if err != nil {
		return request{}, err
	}
	return problemOf(c, f)
}

// namedVariables returns the names in the records from and over, which are variables whatever their values.
func namedVariables(c *eval.Call) ([]string, error) {
	var names []string
	for _, option := range [...]string{"from", "over"} {
		if arg := c.Option(option); arg != nil {
			v, err := arg.Value()
			if err != nil {
				return nil, err
			}
			if record, ok := v.(*eval.Record); ok {
				names = append(names, record.Names()...)
			}
		}
	}
	return names, nil
}

// readFunction evaluates a function or formula in which the given names are unknowns.
func readFunction(c *eval.Call, arg *eval.Arg, variables []string) (*eval.Func, error) {
	return c.Open().EvalFunction(arg.Expr, variables...)
}

// problemOf reads from and over for f, which must have variables, and no other unknowns.
func problemOf(c *eval.Call, f *eval.Func) (p request, err error) {
	if err := checkUnknowns(c, f); err != nil {
		return p, err
	}
	p.f = f
	if p.from, err = readRanges(c, "from", f); err != nil {
		return p, err
	}
	p.over, err = readRanges(c, "over", f)
	return p, err
}

func checkUnknowns(c *eval.Call, f *eval.Func) error {
	if len(f.Params()) == 0 {
		return c.NoVariables(c.Args[0].Expr)
	}
	if free := f.Free(); len(free) > 0 {
		name := lang.QuoteName(free[0].Name)
		return c.Args[0].Errorf("this also depends on %s, which has no value and is not one of its parameters", name).
			WithHint("give %s a value, or make it a parameter", name)
	}
	return nil
}
