package repl

import (
	"cmp"

	"gdsh/autodiff"
	"gdsh/internal/interp/eval"
	"gdsh/internal/ir/graph"
	"gdsh/lang"
	"gdsh/optim"
)

func fitArg(arg *eval.Arg) (*fitResult, error) {
	v, err := arg.Value()
	if record, isRecord := v.(*eval.Record); isRecord {
		if fit, isFit := record.Result.(*fitResult); isFit {
			return fit, nil
		}
	}
	if err != nil {
		return nil, err
	}
	return nil, arg.Errorf("this must be the result of fit or mle, and it is %s", eval.KindOf(v))
}

// questionedFit is fitArg that warns if there is no best fit to ask about.
func questionedFit(c *eval.Call, arg *eval.Arg) (*fitResult, error) {
	r, err := fitArg(arg)
	if err == nil && !r.fit.Converged() {
		c.WarnAt(arg.Span(), "this fit did not converge (%s), so do not rely on what follows from it", r.fit.Status)
	}
	return r, err
}

func levelOption(c *eval.Call) float64 {
	return c.NumberOption("level", reportLevel, "between 0 and 1, as 0.95 is",
		func(x float64) bool { return 0 < x && x < 1 })
}

func runEstimate(c *eval.Call) (eval.Value, error) {
	level := levelOption(c)
	r, err := questionedFit(c, c.Args[0])
	if err = cmp.Or(c.Err(), err); err != nil {
		return nil, err
	}
	scope, arg := c.Open(), c.Args[1]
	for _, field := range r.unknowns().Fields {
		v, _ := field.Value()
		scope = scope.Bind(field.Name, v)
	}
	v, err := scope.Eval(arg.Expr)
	if byLevel, isRecord := v.(*eval.Record); isRecord && len(byLevel.Fields) > 0 {
		return nil, arg.Errorf("this has a value for each level").
			WithHint("name one, as in %s.%s", arg.Span().Brief(), lang.QuoteName(byLevel.Fields[0].Name))
	}
	if err != nil {
		return nil, err
	}
	m, err := scope.Math(v, arg.Span())
	if err != nil {
		return nil, err
	}
	formula := graph.NewFunction(r.f.Params(), m.Node, m.Domain.Guards())
	switch free := formula.Free(); {
	case len(free) > 0:
		return nil, eval.NoSuch(arg.Span(), "parameter", free[0].Name, r.f.ParamNames())
	case !m.Node.HasVar():
		return nil, arg.Errorf("this has none of the fit's parameters in it, so there is nothing to estimate").
			WithHint("write them by their bare names: %s", listOf(r.fit.Names))
	}
	e, err := r.fit.Infer(c.Context(), (*autodiff.Func)(formula), level)
	return (&eval.Record{}).Add("value", eval.Number(e.Value)).Add("stderr", eval.Number(e.StdErr)).
		Add("low", eval.Number(e.Low)).Add("high", eval.Number(e.High)), eval.Locate(err, arg.Span())
}

func runCompare(c *eval.Call) (eval.Value, error) {
	fits := make([]*optim.FitResult, len(c.Args))
	for i, arg := range c.Args {
		r, err := questionedFit(c, arg)
		if err != nil {
			return nil, err
		}
		fits[i] = r.fit
	}
	rows, err := optim.CompareFits(fits...)
	if err != nil {
		return nil, err
	}
	for i, row := range rows[1:] {
		if row.Statistic < -1e-6 {
			c.WarnAt(c.Args[i+1].Span(), "of this fit and the one before, that with more parameters is the worse, "+
				"so the other is no special case of it and the test does not hold; go by aic")
		}
	}
	return newTable(
		optionalColumn("parameters", rows, func(r optim.Comparison) float64 { return float64(r.Parameters) }),
		optionalColumn("loglik", rows, func(r optim.Comparison) float64 { return r.LogLik }),
		optionalColumn("aic", rows, func(r optim.Comparison) float64 { return r.AIC }),
		optionalColumn("bic", rows, func(r optim.Comparison) float64 { return r.BIC }),
		optionalColumn("statistic", rows, func(r optim.Comparison) float64 { return r.Statistic }),
		optionalColumn("p", rows, func(r optim.Comparison) float64 { return r.P }),
	)
}
