package repl

import (
	"math"
	"slices"

	"gdsh/internal/interp/eval"
	"gdsh/internal/ir/graph"
	"gdsh/lang"
	"gdsh/optim"
)

func (sh *session) fitCommands() []eval.Builtin {
	return []eval.Builtin{{
		Signature: "fit(response ~ model, table?, from=, over=, sigma=, where=, nmax=1000, seed=0)",
		Group:     commandGroup, Run: sh.fit,
		Doc: "Fits a model to data by least squares, with standard errors. Names are the table's columns first, then " +
			"names that have a value; the rest, and all names in from, are the parameters. It needs no start. " +
			"sigma= is each row's known standard deviation, and where= picks rows.",
		Example: "x = range(8); y = [5.1, 3.6, 2.8, 2.0, 1.7, 1.5, 1.2, 1.2]; fit(y ~ a*exp(-k*x) + c)",
	}}
}

func (sh *session) fit(c *eval.Call) (eval.Value, error) {
	// The seed is not taken from the script's stream, so that a fit does not depend on the lines before it.
	options := optim.FitOptions{
		MaxSteps: c.CountOption("nmax", 0, 1, math.MaxInt32), Progress: sh.progress(),
		Seed: uint64(c.CountOption("seed", 0, 0, 1<<53)),
	}
	if c.Err() != nil {
		return nil, c.Err()
	}
	reader, err := newFitReader(c)
	if err != nil {
		return nil, err
	}
	data, err := reader.read()
	if err != nil {
		return nil, err
	}
	result := &fitResult{fitData: data, typed: reader.model, held: reader.held}
	if result.request, err = reader.problemOf(data.model); err != nil {
		return nil, err
	}
	options.FromRanges, options.Over, options.Sigma, options.Locate = result.from, result.over, data.sigma, data.locate
	if result.fit, err = optim.Fit(c.Context(), public(data.model), nil, data.response, options); err != nil {
		return nil, err
	}
	return result.record(), nil
}

// fitReader reads the arguments of fit.
type fitReader struct {
	*eval.Call
	model      *lang.Model
	table      eval.Table // its Table is nil if there is none
	parameters []string   // named in from or over
	held       []heldNumber
}

// heldNumber is a name in the model that is no parameter, because it has a value.
type heldNumber struct {
	name  string
	value float64
}

func newFitReader(c *eval.Call) (r *fitReader, err error) {
	r = &fitReader{Call: c}
	var isModel bool
	if r.model, isModel = c.Args[0].Expr.(*lang.Model); !isModel {
		return nil, c.Args[0].Errorf("fit needs a response and a model, with ~ between them").
			WithHint("for example: fit(y ~ a + b*x, table)")
	}
	if len(c.Args) > 1 {
		v, err := c.Args[1].Value()
		if err != nil {
			return nil, err
		}
		var isTable bool
		if r.table, isTable = v.(eval.Table); !isTable {
			return nil, c.Args[1].Errorf("this must be a table, and it is %s", eval.KindOf(v)).
				WithHint("vectors need no table: just use their names in the model")
		}
	}
	if r.parameters, err = namedVariables(c); err != nil {
		return nil, err
	}
	r.noteHeld(r.model.Formula)
	return r, r.checkE()
}

func (r *fitReader) isColumn(name string) bool {
	return r.table.Table != nil && slices.Contains(r.table.Names(), name)
}

// checkE refuses the constant e where it was probably meant as the fifth coefficient.
func (r *fitReader) checkE() (err error) {
	if m, _ := r.Lookup("e").(eval.Math); m.Node != graph.E || r.isColumn("e") || slices.Contains(r.parameters, "e") {
		return nil
	}
	bases := map[lang.Node]bool{}
	lang.Inspect(r.model.Formula, func(n lang.Node) bool {
		if power, ok := n.(*lang.Power); ok {
			bases[power.Base] = true
		} else if name, ok := n.(*lang.Name); ok && name.Name == "e" && !bases[n] && err == nil {
			err = lang.Errorf(n.Span(), "e is the constant 2.718..., and here it looks like a parameter").
				WithHint("to fit it, name it in from, as in from={e: 0}; for the constant, write exp(1)")
		}
		return true
	})
	return err
}

// noteHeld finds the numbers that the model takes from names, in the user's functions that it calls too.
func (r *fitReader) noteHeld(formula lang.Expr) {
	isData := func(name string) bool { return r.isColumn(name) || slices.Contains(r.parameters, name) }
	r.EachUse(formula, isData, r.hold)
}

// hold notes a name whose value is one number, unless that is a built-in constant.
func (r *fitReader) hold(name string, v eval.Value) {
	m, isMath := v.(eval.Math)
	if !isMath || !m.IsKnown() || !m.Node.Shape.IsScalar() {
		return
	}
	if x, err := r.Float(m, r.Span); err == nil && !slices.Contains(r.held, heldNumber{name, x}) {
		r.held = append(r.held, heldNumber{name, x})
	}
}

// problemOf reads from and over for the model f.
func (r *fitReader) problemOf(f *eval.Func) (request, error) {
	if len(f.Params()) == 0 {
		err := lang.Errorf(r.model.Formula.Span(), "the model has no parameters: every name in it has a value")
		if len(r.held) > 0 {
			err = err.WithHint("name those to fit in from, as in from={%s: 1}", lang.QuoteName(r.held[0].name))
		}
		return request{}, err
	}
	return problemOf(r.Call, f)
}
