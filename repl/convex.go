package repl

import (
	"math"
	"strings"

	"gdsh/internal/interp/display"
	"gdsh/internal/interp/eval"
	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/number"
	"gdsh/internal/ir/op"
	"gdsh/internal/sym/format"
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
	return (&convexResult{request: p, found: found, concave: concave}).record(), nil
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
	found   *convex.Result
	concave bool // that was the question
}

// words returns the curvature that was asked about, and its opposite.
func (r *convexResult) words() (asked, opposite string) {
	if r.concave {
		return "concave", "convex"
	}
	return "convex", "concave"
}

func (r *convexResult) isProved() bool {
	return r.found.Verdict == convex.Convex || r.found.Verdict == convex.Concave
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

func (r *convexResult) headline() string {
	asked, opposite := r.words()
	switch found := r.found; {
	case found.Set && found.Verdict != convex.Undecided:
		return string(found.Verdict) + ", as a set"
	case found.Convex && found.Concave:
		return asked + " and " + opposite
	case found.Strict:
		return "strictly " + asked
	case !r.isProved() && (found.Convex || found.Concave):
		return "not " + asked + ", but " + opposite
	}
	return string(r.found.Verdict)
}

// Report implements eval.Result.
func (r *convexResult) Report() string {
	report := r.headline() + "\n"
	if w := r.found.Witness; w != nil {
		report += display.Aligned([][]string{{"a", witnessText(r.f, w.A)}, {"b", witnessText(r.f, w.B)}})
	}
	reason := r.found.Reason
	if r.isProved() {
		reason = "proof: " + reason
	}
	return report + paragraphs(reason, r.stretchesText(), r.advice())
}

// Warning implements eval.Result. Any verdict is an answer.
func (*convexResult) Warning() string { return "" }

// witnessText writes a point with all its digits, which a short chord needs, unless it has many entries.
func witnessText(f *eval.Func, x []float64) string {
	const mostEntries = 9
	if len(x) > mostEntries {
		return format.PointText(f.Function, x)
	}
	var parts []string
	for _, param := range f.Params() {
		entries := make([]*graph.Node, param.Shape.Len())
		for i := range entries {
			entries[i], x = graph.Float(x[0]), x[1:]
		}
		parts = append(parts, format.Text(param)+" = "+format.Text(graph.Assemble(param.Shape, entries)))
	}
	return strings.Join(parts, ", ")
}

func (r *convexResult) stretchesText() string {
	var texts []string
	for _, s := range r.found.Stretches {
		texts = append(texts, stretchText(s))
	}
	asked, _ := r.words()
	switch {
	case len(texts) == 0:
		return ""
	case r.found.MoreStretches:
		return "It is " + asked + " on each of " + strings.Join(texts, ", ") + ", and perhaps elsewhere."
	case len(texts) > 1:
		return "It is " + asked + " on each of " + strings.Join(texts, ", ") + "."
	}
	return "It is " + asked + " on " + texts[0] + "."
}

func stretchText(s optim.Range) string {
	end := func(x float64) string {
		if math.IsInf(x, 0) {
			return number.Brief(x)
		}
		return number.Text(x)
	}
	return end(s.Lo) + ".." + end(s.Hi)
}

// advice says what follows for descent, or for maximize if concavity was asked about.
func (r *convexResult) advice() string {
	found := r.found
	switch {
	case found.Set && r.isProved():
		return "A convex function on it has no local minimum but the global one."
	case found.Set:
		return ""
	case r.concave:
		return r.adviceOnMaxima()
	case found.Verdict == convex.Undecided:
		return "That is evidence only: a minimum that descent finds may not be the lowest."
	case found.Convex && found.Concave:
		return "Unless it is constant, descent ends on the edge of the range or never."
	case found.Strict:
		return "It has at most one minimum, so any descent that converges has found the global one."
	case found.Convex:
		return "Every local minimum is global, so any descent that converges has found the lowest value."
	case found.Concave:
		return "Every local maximum is global, so maximize is safe; descent heads for the edge of the range."
	}
	return "Descent may end at a local minimum that depends on the start: try starts=, or globalmin."
}

func (r *convexResult) adviceOnMaxima() string {
	switch found := r.found; {
	case found.Verdict == convex.Undecided:
		return "That is evidence only: a maximum that maximize finds may not be the highest."
	case found.Convex:
		return "Unless it is constant, its highest values lie on the edge of the range or far out."
	case found.Concave:
		return "Every local maximum is global, so maximize finds the highest value if it converges."
	}
	return "A search may end at a local maximum that depends on the start."
}
