package repl

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"

	"gdsh/autodiff"
	"gdsh/internal/base/prose"
	"gdsh/internal/data/table"
	"gdsh/internal/interp/display"
	"gdsh/internal/interp/eval"
	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/number"
	"gdsh/internal/ir/op"
	"gdsh/optim"
	"gdsh/optim/convex"
)

func (sh *session) minimizeCommands() []eval.Builtin {
	const options = "(f, from=, over=, subject_to=, method=, nmax=, seed=)"
	return []eval.Builtin{{
		Signature: "minimize" + options,
		Group:     commandGroup, Run: sh.optimizer(optim.Minimize, "minimum"),
		Doc: "A local minimum to full precision, with no tuning. subject_to= takes a list or a record of " +
			"comparisons, on numbers or arrays. " +
			`The method follows from the formula, unless method= is "newton", "lm", "newton-cg" or "lbfgs".`,
		Example: "minimize(x^2 + 2*y^2, subject_to=[x + y >= 3])",
	}, {
		Signature: "maximize" + options,
		Group:     commandGroup, Run: sh.optimizer(optim.Maximize, "maximum"),
		Doc:     "A local maximum, found as minimize finds a minimum.",
		Example: "maximize(x*y, over=0..inf, subject_to=[x + 2*y == 8])",
	}}
}

// optimizer returns the command that seeks a goal, which is "minimum" or "maximum".
func (sh *session) optimizer(
	solve func(context.Context, *autodiff.Func, optim.MinimizeOptions) (*optim.Run, error), goal string,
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
		result := &runResult{request: p, run: run, subjectTo: constraints, label: run.Method, rows: constraintRows(run)}
		if run.Converged() {
			ctx := context.WithoutCancel(c.Context()) // the report may be asked for by a later statement
			result.remark = func() string { return localOrGlobal(ctx, result, goal) }
		}
		record := result.record()
		if len(constraints) == 0 && p.over == nil {
			return record, nil
		}
		standings := func() (eval.Value, error) { return constraintTable(run.Constraints) }
		return record.Add("violation", eval.Number(run.Violation)).AddLater("constraints", standings), nil
	}
}

// localOrGlobal says whether a better point than a local optimum can exist.
func localOrGlobal(ctx context.Context, r *runResult, goal string) string {
	p := r.request
	f, shape := p.f.Function, "convex"
	if goal == "maximum" {
		f, shape = f.WithBody(graph.Neg(f.Body())), "concave"
	}
	switch {
	case !convex.ByRules(ctx, (*autodiff.Func)(f), p.over) || !r.run.HasConvexConstraints(ctx):
		return fmt.Sprintf("This is a local %s; another start may find a better one.", goal)
	case len(r.subjectTo) > 0:
		return fmt.Sprintf("The function is %s over a convex set, so this is the global %s.", shape, goal)
	}
	return fmt.Sprintf("The function is %s, so this is the global %s.", shape, goal)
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

// constraintRows returns a row of the report for each constraint, and leaves out the middle of many.
// Of a run that has not converged, it lists those that are missed.
func constraintRows(run *optim.Run) (rows [][]string) {
	const longest, few = 16, 6
	shown, text := run.Constraints, standingText
	if !run.Converged() {
		shown = slices.DeleteFunc(slices.Clone(shown), func(c optim.Constraint) bool { return c.Missed() == 0 })
		text = missedText
	}
	for _, k := range display.Ends(len(shown), longest, few) {
		if k < 0 {
			rows = append(rows, []string{"...", ""})
		} else {
			rows = append(rows, []string{prose.Plain(shown[k].Label()), text(shown[k])})
		}
	}
	return rows
}

func missedText(c optim.Constraint) string {
	if len(c.Slack) == 1 {
		return "missed by " + number.Brief(c.Violation)
	}
	return fmt.Sprintf("%d of %d missed, by up to %s", c.Missed(), len(c.Slack), number.Brief(c.Violation))
}

func standingText(c optim.Constraint) string {
	active := 0
	for _, isActive := range c.Active {
		active += int(op.Truth(isActive))
	}
	switch {
	case len(c.Active) == 0:
		return "holds, having no entries"
	case active == 0:
		return "not active, slack " + number.Brief(slices.Min(c.Slack))
	case len(c.Active) == 1:
		return "active, multiplier " + number.Brief(c.Multipliers[0])
	}
	largest := slices.MaxFunc(c.Multipliers, func(a, b float64) int { return cmp.Compare(math.Abs(a), math.Abs(b)) })
	return fmt.Sprintf("%d of %d active, largest multiplier %s", active, len(c.Active), number.Brief(largest))
}
