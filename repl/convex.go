package repl

import (
	"math"
	"strings"

	"gdsh/internal/interp/display"
	"gdsh/internal/interp/eval"
	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/number"
	"gdsh/internal/sym/format"
	"gdsh/internal/verify/ranges"
	"gdsh/optim"
	"gdsh/optim/convex"
)

func convexCommands() []eval.Builtin {
	return []eval.Builtin{{
		Signature: `convex(f, over=, method="auto", samples=10000, seed=)`, Group: commandGroup, Run: checkConvex,
		Doc: `Whether f is convex, counting it as infinite where it is undefined. ` +
			`The verdict is "convex" with a proof, "not convex" with a witness (a chord that f rises above), ` +
			`or "undecided". The method "sample" only tries random chords and probes the curvature.`,
		Example: "convex(x^2 + sin(x))",
	}}
}

func checkConvex(c *eval.Call) (eval.Value, error) {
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
	found, err := convex.Check(c.Context(), public(p.f), options)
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
	if p.f, err = readFunction(c, c.Args[0], variables); err != nil {
		return p, err
	}
	if len(p.f.Params()) == 0 {
		return p, c.NoVariables(c.Args[0].Expr)
	}
	return p, nil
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
	switch found := r.found; {
	case found.Verdict == convex.Convex && found.Concave:
		return "convex and concave"
	case found.Strict:
		return "strictly convex"
	case found.Concave:
		return "not convex, but concave"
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
	if r.found.Verdict == convex.Convex {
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
	switch {
	case len(texts) == 0:
		return ""
	case r.found.MoreStretches:
		return "It is convex on each of " + strings.Join(texts, ", ") + ", and perhaps elsewhere."
	case len(texts) > 1:
		return "It is convex on each of " + strings.Join(texts, ", ") + "."
	}
	return "It is convex on " + texts[0] + "."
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

// advice says what follows for descent.
func (r *convexResult) advice() string {
	switch found := r.found; {
	case found.Verdict == convex.Undecided:
		return "That is evidence only: a minimum that descent finds may not be the lowest."
	case found.Verdict == convex.Convex && found.Concave:
		return "Unless it is constant, descent ends on the edge of the range or never."
	case found.Strict:
		return "It has at most one minimum, so any descent that converges has found the global one."
	case found.Verdict == convex.Convex:
		return "Every local minimum is global, so any descent that converges has found the lowest value."
	case found.Concave:
		return "Every local maximum is global, so maximize is safe; descent heads for the edge of the range."
	}
	return "Descent may end at a local minimum that depends on the start: try starts=, or globalmin."
}
