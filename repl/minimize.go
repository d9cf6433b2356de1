package repl

import (
	"context"
	"math"
	"strconv"

	"gdsh/autodiff"
	"gdsh/internal/data/table"
	"gdsh/internal/interp/eval"
	"gdsh/internal/ir/op"
	"gdsh/optim"
)

func (sh *session) minimizeCommands() []eval.Builtin {
	const options = "(f, from=, over=, subject_to=, method=, nmax=, seed=)"
	return []eval.Builtin{{
		Signature: "minimize" + options,
		Group:     commandGroup, Run: sh.optimizer(optim.Minimize),
		Doc: "A local minimum to full precision, with no tuning. subject_to= takes a list or a record of " +
			"comparisons, on numbers or arrays. " +
			`The method follows from the formula, unless method= is "newton", "lm", "newton-cg" or "lbfgs".`,
		Example: "minimize(x^2 + 2*y^2, subject_to=[x + y >= 3])",
	}, {
		Signature: "maximize" + options,
		Group:     commandGroup, Run: sh.optimizer(optim.Maximize),
		Doc:     "A local maximum, found as minimize finds a minimum.",
		Example: "maximize(x*y, over=0..inf, subject_to=[x + 2*y == 8])",
	}}
}

// optimizer returns the command that calls optim.Minimize or optim.Maximize.
func (sh *session) optimizer(
	solve func(context.Context, *autodiff.Func, optim.MinimizeOptions) (*optim.Run, error),
) func(*eval.Call) (eval.Value, error) {
	return func(c *eval.Call) (eval.Value, error) {
		options := optim.MinimizeOptions{
			Method: optim.MinimizeMethod(c.TextOption("method", "",
				string(optim.Newton), string(optim.LevenbergMarquardt), string(optim.NewtonCG), string(optim.LBFGS))),
			MaxSteps: c.CountOption("nmax", 0, 1, math.MaxInt),
			Seed:     c.Seed(),
			Progress: sh.progress(),
		}
		if c.Err() != nil {
			return nil, c.Err()
		}
		p, given, err := readConstrainedProblem(c)
		if err != nil {
			return nil, err
		}
		constraints := given.constraints
		options.FromRanges, options.Over = p.from, p.over
		options.SubjectTo, options.ConstraintNames = constraints, given.names
		run, err := solve(c.Context(), public(p.f), options)
		if err != nil {
			return nil, err
		}
		result := &runResult{request: p, run: run, subjectTo: constraints, label: run.Method}
		record := result.record()
		if len(constraints) == 0 && p.over == nil {
			return record, nil
		}
		standings := func() (eval.Value, error) { return constraintTable(run.Constraints) }
		return record.Add("violation", eval.Number(run.Violation)).AddLater("constraints", standings), nil
	}
}

// entryText names entry i of a constraint.
func entryText(c optim.Constraint, i int) string {
	if len(c.Slack) == 1 {
		return c.Label()
	}
	return c.Label() + ", entry " + strconv.Itoa(i)
}

// constraintTable returns a row for each entry of each constraint.
func constraintTable(constraints []optim.Constraint) (eval.Value, error) {
	var texts []string
	var slack, active, multipliers []float64
	for _, c := range constraints {
		slack, multipliers = append(slack, c.Slack...), append(multipliers, c.Multipliers...)
		for i, isActive := range c.Active {
			texts, active = append(texts, entryText(c, i)), append(active, op.Truth(isActive))
		}
	}
	return newTable(table.Texts("constraint", texts), table.Numbers("active", active),
		table.Numbers("slack", slack), table.Numbers("multiplier", multipliers))
}
