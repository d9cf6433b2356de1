package repl

import (
	"math"

	"gdsh/internal/data/table"
	"gdsh/internal/interp/eval"
	"gdsh/lang"
	"gdsh/optim"
)

func (sh *session) descendCommands() []eval.Builtin {
	return []eval.Builtin{{
		Signature: `descend(f, from=, over=, lr=0.01, eps=1e-4, gtol=, nmax=1000, method="gd", ` +
			"beta=0.9, beta2=0.999, starts=1, batch=, epochs=, seed=)",
		Group: commandGroup, Run: sh.descend,
		Doc: "Gradient descent as in a textbook: steps by -lr*grad(f) until a step is shorter than eps, " +
			"or no entry of the gradient is above gtol. " +
			`The other methods are "momentum", "nesterov", "adam", "rmsprop", "adagrad", "newton" and ` +
			`"backtracking". lr may be a formula in step. ` +
			"starts= tries many random starts and lists the minima; " +
			"batch= steps on that many rows of the data at a time.",
		Example: "descend((w - 0.5)^2 + 2 + sin(4*w), from=0)",
	}}
}

func (sh *session) descend(c *eval.Call) (eval.Value, error) {
	options := readDescendOptions(c)
	if c.Err() != nil {
		return nil, c.Err()
	}
	if err := readRate(c, &options); err != nil {
		return nil, err
	}
	p, err := readProblem(c)
	if err != nil {
		return nil, err
	}
	options.FromRanges, options.Over, options.Progress = p.from, p.over, sh.progress()
	d, err := optim.Descend(c.Context(), public(p.f), options)
	if err != nil {
		return nil, err
	}
	result := &runResult{request: p, run: &d.Run, descent: d, label: d.Settings(), statement: sh.statement}
	record := result.record()
	if d.MaxLR > 0 {
		record.Add("max_lr", eval.Number(d.MaxLR))
	}
	if d.Condition > 0 {
		record.Add("condition", eval.Number(d.Condition))
	}
	if options.Batch > 0 {
		record.Add("epochs", eval.Int(d.Epochs))
	}
	if options.Starts > 1 {
		minima, err := minimaTable(p.f, d.Minima)
		if err != nil {
			return nil, err
		}
		record.Add("minima", minima)
	}
	return record, nil
}

func readDescendOptions(c *eval.Call) optim.DescendOptions {
	var methods []string
	for _, method := range optim.DescentMethods() {
		methods = append(methods, string(method))
	}
	optional := func(name, wanted string, valid func(float64) bool) *float64 {
		if c.Option(name) == nil {
			return nil
		}
		return new(c.NumberOption(name, 0, wanted, valid))
	}
	tolerance := func(name string) *float64 {
		return optional(name, "0 or more", func(x float64) bool { return x >= 0 })
	}
	decay := func(name string) *float64 {
		return optional(name, "at least 0 and below 1", func(x float64) bool { return 0 <= x && x < 1 })
	}
	options := optim.DescendOptions{
		Method: optim.DescentMethod(c.TextOption("method", methods[0], methods...)),
		Beta:   decay("beta"), Beta2: decay("beta2"),
		Eps: tolerance("eps"), GTol: tolerance("gtol"),
		Starts: c.CountOption("starts", 1, 1, optim.MaxStarts),
		Batch:  c.CountOption("batch", 0, 1, math.MaxInt),
		Epochs: c.CountOption("epochs", 0, 1, math.MaxInt),
		Seed:   c.Seed(), LazyHistory: true,
	}
	if c.Option("nmax") != nil {
		options.MaxSteps = new(c.CountOption("nmax", 0, 0, math.MaxInt))
	}
	return options
}

// readRate sets the rate or the schedule.
func readRate(c *eval.Call, options *optim.DescendOptions) error {
	if arg := c.Option("lr"); arg != nil {
		v, err := arg.Value()
		if err != nil {
			return err
		}
		if f, err := c.Function(v, arg.Span()); err == nil && len(f.Params()) > 0 {
			options.Schedule = public(f)
			return checkSchedule(arg, v, f)
		}
		warnOfFixedStep(c, arg.Expr)
	}
	options.LR = c.PositiveOption("lr", options.Method.DefaultLR())
	return c.Err()
}

// checkSchedule refuses a formula in anything but step. A function may name its parameter as it likes.
func checkSchedule(arg *eval.Arg, v eval.Value, f *eval.Func) error {
	_, isFormula := v.(eval.Math)
	for _, name := range f.ParamNames() {
		if isFormula && name != "step" {
			return arg.Errorf("lr depends on %s, which has no value", lang.QuoteName(name)).
				WithHint("lr is a number, or a formula in step such as 0.1/(1 + step/100)")
		}
	}
	return nil
}

// warnOfFixedStep points out a rate that looks like a schedule, but is a number because step has a value.
func warnOfFixedStep(c *eval.Call, rate lang.Expr) {
	lang.Inspect(rate, func(n lang.Node) bool {
		if name, ok := n.(*lang.Name); ok && name.Name == "step" && n != lang.Node(rate) && !c.IsLocal("step") {
			c.WarnAt(n.Span(), "step has a value, so this rate is the same at every step; sym step makes it the count")
		}
		return true
	})
}

func minimaTable(f *eval.Func, places []optim.Place) (eval.Value, error) {
	n := len(places)
	points, values, counts, statuses := make([][]float64, n), make([]float64, n), make([]float64, n), make([]string, n)
	for i, p := range places {
		points[i], values[i], counts[i], statuses[i] = p.At, p.Value, float64(p.Count), string(p.Status)
	}
	return newTable(append(pointColumns(f, points), table.Numbers(spareName(f, "value"), values),
		table.Numbers(spareName(f, "count"), counts), table.Texts(spareName(f, "status"), statuses))...)
}
