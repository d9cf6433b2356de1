package repl

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gdsh/internal/base/xslices"
	"gdsh/internal/data/table"
	"gdsh/internal/interp/eval"
	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/number"
	"gdsh/lang"
	"gdsh/optim"
)

func (sh *session) fitCommands() []eval.Builtin {
	const decay = "x = range(8); y = [5.1, 3.6, 2.8, 2.0, 1.7, 1.5, 1.2, 1.2]; "
	const fitted = decay + "f = fit(y ~ a*exp(-k*x) + c); "
	return []eval.Builtin{{
		Signature: "fit(response ~ model, table?, from=, over=, sigma=, weights=, where=, by=, censored=, loss=, " +
			"scale=, nmax=1000, seed=0)",
		Group: commandGroup, Run: sh.fit,
		Doc: "Fits a model to data by least squares, or a distribution by maximum likelihood. Names are the table's " +
			"columns first, then names that have a value; the rest, and all names in from, are the parameters, and " +
			"p[column] has a value for each level. It needs no start. sigma= is each row's known standard deviation, " +
			`weights= are relative, where= picks rows, by= fits each level apart, and loss is "huber" or "cauchy".`,
		Example: decay + "fit(y ~ a*exp(-k*x) + c)",
	}, {
		Signature: "mle(loglik, table?, from=, over=, weights=, where=, by=, nmax=1000, seed=0)",
		Group:     commandGroup, Run: sh.fit,
		Doc:     "Maximises a log-likelihood, summed over the rows of its data. Names and the result are as for fit.",
		Example: "x = [0.3, 1.9, 0.7, 4.2, 1.1]; mle(log(r) - r*x)",
	}, {
		Signature: "estimate(fit, formula, level=0.95)", Group: commandGroup, Run: runEstimate,
		Doc:     "The value of a formula in a fit's parameters, with its standard error and its profile interval.",
		Example: fitted + "estimate(f, log(2)/k)",
	}, {
		Signature: `predict(fit, rows, level=0.95, interval="confidence")`, Group: commandGroup, Run: runPredict,
		Doc: "The fitted model at new rows, a table or a record of columns, with standard errors and intervals. " +
			`interval="prediction" makes them hold a new measurement.`,
		Example: fitted + "predict(f, {x: [0.5, 10]})",
	}, {
		Signature: "compare(fit, other, ...)", Group: commandGroup, Run: runCompare,
		Doc: "A table of fits to the same rows, with a test of each against the one before: by F for least squares, " +
			"and otherwise by the likelihood ratio. The test holds if one model is a special case of the other.",
		Example: fitted + "compare(fit(y ~ a*exp(-k*x)), f)",
	}}
}

// fit is also mle.
func (sh *session) fit(c *eval.Call) (eval.Value, error) {
	// The seed is not taken from the script's stream, so that a fit does not depend on the lines before it.
	options := optim.FitOptions{
		MaxSteps: c.CountOption("nmax", 0, 1, math.MaxInt32), Progress: sh.progress(),
		Seed: uint64(c.CountOption("seed", 0, 0, 1<<53)), Scale: c.PositiveOption("scale", 0),
		Loss: optim.Loss(c.TextOption("loss", "", string(optim.Huber), string(optim.Cauchy))), LazyResiduals: true,
	}
	if c.Err() != nil {
		return nil, c.Err()
	}
	reader, err := newFitReader(c)
	if err != nil {
		return nil, err
	}
	if c.Option("by") != nil {
		return sh.fitGroups(reader, options)
	}
	result := &fitResult{loss: options.Loss, statement: sh.statement}
	if result.data, err = reader.readAll(nil); err != nil {
		return nil, err
	}
	if result.fitLayout, err = reader.layoutOf(result.data); err != nil {
		return nil, err
	}
	options.FromRanges, options.Over, result.held = result.from, result.over, reader.held
	if result.fit, err = optim.FitResponses(c.Context(), options, responsesOf(result.data)...); err != nil {
		return nil, err
	}
	if !sh.willReport(c) {
		sh.note(c, append(reader.heldNotes(), result.fit.Remarks()...)...)
	}
	return result.record(), nil
}

func responsesOf(data []*fitData) []optim.Response {
	return xslices.Map(data, func(d *fitData) optim.Response { return d.Response })
}

// fitReader reads the arguments of fit.
type fitReader struct {
	*eval.Call
	formulas   []*fitFormula
	table      *table.Table // or nil
	parameters []string     // named in from or over
	held       []heldNumber
}

// fitFormula is one response as it was typed.
type fitFormula struct {
	response lang.Expr // nil for a log-likelihood
	model    lang.Expr
	perRow   map[string]lang.Expr // the options sigma, weights and censored, where given
}

// heldNumber is a name in the model that is no parameter, because it has a value.
type heldNumber struct {
	name  string
	value float64
}

func newFitReader(c *eval.Call) (r *fitReader, err error) {
	r = &fitReader{Call: c}
	if r.formulas, err = readFormulas(c); err != nil {
		return nil, err
	}
	if len(c.Args) > 1 {
		v, err := c.Args[1].Value()
		if err != nil {
			return nil, err
		}
		t, isTable := v.(eval.Table)
		if !isTable {
			return nil, c.Args[1].Errorf("this must be a table, and it is %s", eval.KindOf(v)).
				WithHint("vectors need no table: just use their names in the model")
		}
		r.table = t.Table
	}
	if r.parameters, err = namedVariables(c); err != nil {
		return nil, err
	}
	for _, f := range r.formulas {
		r.EachUse(f.model, func(name string) bool { return r.isColumn(name) || r.isParameter(name) }, r.hold)
		err = cmp.Or(err, r.checkE(f.model))
	}
	return r, err
}

func readFormulas(c *eval.Call) (formulas []*fitFormula, err error) {
	typed := []lang.Expr{c.Args[0].Expr}
	if list, isList := typed[0].(*lang.List); isList && len(list.Items) > 0 && c.Name() == "fit" {
		typed = list.Items
	}
	for i, e := range typed {
		f := &fitFormula{model: e, perRow: map[string]lang.Expr{}}
		switch model, isModel := e.(*lang.Model); {
		case isModel && c.Name() == "fit":
			f.response, f.model = model.Response, model.Formula
		case isModel:
			return nil, c.Args[0].Errorf("mle takes a log-likelihood, with no ~ in it").
				WithHint("fit(%s) maximises the likelihood of a distribution", e.Span().Brief())
		case c.Name() == "fit":
			return nil, lang.Errorf(e.Span(), "fit needs a response and a model, with ~ between them").
				WithHint("for example: fit(y ~ a + b*x, table)")
		}
		for _, name := range [...]string{"sigma", "weights", "censored"} {
			arg := c.Option(name)
			if arg == nil {
				continue
			}
			f.perRow[name] = arg.Expr
			if list, isList := arg.Expr.(*lang.List); isList && len(typed) > 1 && len(list.Items) == len(typed) {
				f.perRow[name] = list.Items[i]
			}
		}
		formulas = append(formulas, f)
	}
	return formulas, nil
}

func (r *fitReader) isColumn(name string) bool {
	return r.table != nil && slices.Contains(r.table.Names(), name)
}

func (r *fitReader) isParameter(name string) bool { return slices.Contains(r.parameters, name) }

// checkE refuses the constant e where it was probably meant as the fifth coefficient.
func (r *fitReader) checkE(model lang.Expr) (err error) {
	if m, _ := r.Lookup("e").(eval.Math); m.Node != graph.E || r.isColumn("e") || r.isParameter("e") {
		return nil
	}
	bases := map[lang.Node]bool{}
	lang.Inspect(model, func(n lang.Node) bool {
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

// heldNotes tells of the held names that could be taken for parameters: those that the model itself shows, and that
// are not the arguments of a function or of a comprehension.
func (r *fitReader) heldNotes() (notes []string) {
	var models []lang.Expr
	for _, f := range r.formulas {
		models = append(models, f.model)
	}
	for _, h := range r.held {
		if name := lang.QuoteName(h.name); slices.Contains(namesIn(models...), h.name) && !r.IsLocal(h.name) {
			notes = append(notes, fmt.Sprintf("%s has a value, so it is held fixed at %s; to fit it, name it in from=",
				name, number.Brief(h.value)))
		}
	}
	return notes
}

// namesIn returns the distinct names in expressions, any of which may be nil.
func namesIn(expressions ...lang.Expr) (names []string) {
	for _, e := range expressions {
		if e == nil {
			continue
		}
		lang.Inspect(e, func(n lang.Node) bool {
			if name, ok := n.(*lang.Name); ok && !slices.Contains(names, name.Name) {
				names = append(names, name.Name)
			}
			return true
		})
	}
	return names
}
