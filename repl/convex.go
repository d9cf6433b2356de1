package repl

import (
	"gdsh/internal/interp/eval"
	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
	"gdsh/internal/verify/ranges"
	"gdsh/lang"
	"gdsh/optim"
	"gdsh/optim/convex"
)

func convexCommands() []eval.Builtin {
	const options = `(f, over=, assume=, method="auto", samples=10000, seed=)`
	return []eval.Builtin{{
		Signature: "convex" + options, Group: commandGroup,
		Run: func(c *eval.Call) (eval.Value, error) { return checkCurvature(c, false) },
		Doc: `Whether f is convex, counting it as infinite where it is undefined or an assumption fails. ` +
			`For a comparison, whether the set where it holds is convex. ` +
			`The verdict is "convex" with a proof, "not convex" with a witness (a chord that f rises above), ` +
			`or "undecided". The method "sample" only tries random chords and probes the curvature.`,
		Example: "convex(x^2 + sin(x)); convex(x^2 + y^2 <= 1)",
	}, {
		Signature: "concave" + options, Group: commandGroup,
		Run:     func(c *eval.Call) (eval.Value, error) { return checkCurvature(c, true) },
		Doc:     `The mirror of convex, with the verdicts "concave", "not concave" and "undecided".`,
		Example: "concave(log(x) + sqrt(y))",
	}, {
		Signature: "curvature(f, over=)", Group: commandGroup, Run: boundCurvature,
		Doc: "Proved bounds least and greatest on the eigenvalues of the Hessian, tight if they are within 1%, " +
			"and safe_lr, which is 2/greatest: below that rate every step of plain descent lowers f.",
		Example: "curvature((w - 0.5)^2 + 2 + sin(4*w), over=-3..3)",
	}}
}

func checkCurvature(c *eval.Call, concave bool) (eval.Value, error) {
	const mostSamples = 1 << 40
	options := convex.Options{
		Method:  convex.Method(c.TextOption("method", string(convex.Auto), string(convex.Auto), string(convex.Sample))),
		Samples: c.CountOption("samples", 0, 1, mostSamples),
	}
	if c.Option("seed") != nil { // a verdict should not depend on what the script drew before
		options.Seed = c.Seed()
	}
	if c.Err() != nil {
		return nil, c.Err()
	}
	p, err := readConvexProblem(c)
	if err != nil {
		return nil, err
	}
	if options.ExactOver, err = readExactRanges(c, p.f); err != nil {
		return nil, err
	}
	for _, side := range options.ExactOver {
		p.over = append(p.over, optim.Range(ranges.Exact(side).Nearest()))
	}
	if options.Assume, err = readAssumptions(c, p.f); err != nil {
		return nil, err
	}
	decide := convex.Check
	if concave {
		decide = convex.CheckConcave
	}
	found, err := decide(c.Context(), public(p.f), options)
	if err != nil {
		return nil, err
	}
	if found.Witness != nil {
		p.f = p.f.With((*graph.Function)(found.Witness.Func))
	}
	return (&convexResult{request: p, found: found}).record(), nil
}

// readConvexProblem is readProblem for a function that may have symbolic sizes and unknowns beside its parameters.
func readConvexProblem(c *eval.Call) (p request, err error) {
	variables, err := namedVariables(c)
	if err != nil {
		return p, err
	}
	if list, ok := c.Args[0].Expr.(*lang.List); ok {
		p.f, err = readSet(c, list, variables)
	} else {
		p.f, err = readFunction(c, c.Args[0], variables)
	}
	if err != nil {
		return p, err
	}
	if len(p.f.Params()) == 0 {
		return p, c.NoVariables(c.Args[0].Expr)
	}
	return p, nil
}

// readSet returns the condition that all comparisons in a list hold, whatever their shapes.
func readSet(c *eval.Call, list *lang.List, variables []string) (*eval.Func, error) {
	all := eval.Math{Node: graph.One, Bool: true}
	for _, item := range list.Items {
		f, err := c.Open().EvalFunction(item, variables...)
		if err != nil {
			return nil, err
		}
		if !f.Body().IsCondition() {
			return readFunction(c, c.Args[0], variables)
		}
		all.Node = graph.And(all.Node, graph.Reduce(op.Smallest, f.Body(), graph.All))
		all.Domain = graph.Intersect(all.Domain, graph.DomainFrom(f.Guards()))
	}
	return c.Function(all, list.Span())
}

// convexResult is what convex gives. If there is a witness, f is the function that its points are for.
type convexResult struct {
	request
	found *convex.Result
}

func (r *convexResult) record() *eval.Record {
	found := r.found
	record := (&eval.Record{Result: r}).
		Add("verdict", eval.Text(found.Verdict)).
		Add("strict", eval.Bool(found.Strict)).
		Add("convex", eval.Bool(found.Convex)).
		Add("concave", eval.Bool(found.Concave)).
		Add("reason", eval.Text(found.Reason))
	if w := found.Witness; w != nil {
		record.Add("witness", new(eval.Record).
			Add("a", pointRecord(r.f, w.A)).Add("b", pointRecord(r.f, w.B)).
			Add("t", eval.Number(w.T)).Add("gap", eval.Number(w.Gap)))
		stretches := eval.List{}
		for _, s := range found.Stretches {
			stretches = append(stretches, eval.Range{Low: s.Lo, High: s.Hi})
		}
		if r.f.Len() == 1 {
			record.Add("stretches", stretches)
		}
	}
	return record
}

// Report implements eval.Result.
func (r *convexResult) Report() string { return r.found.String() }

// Warning implements eval.Result. Any verdict is an answer.
func (*convexResult) Warning() string { return "" }
