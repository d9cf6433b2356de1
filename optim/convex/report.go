package convex

import (
	"math"
	"strings"

	"gdsh/autodiff"
	"gdsh/internal/interp/display"
	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/number"
	"gdsh/internal/sym/format"
	"gdsh/optim"
)

// words returns the curvature that was asked about, and its opposite.
func (r *Result) words() (asked, opposite string) {
	if r.askedConcave {
		return "concave", "convex"
	}
	return "convex", "concave"
}

func (r *Result) isProved() bool {
	return r.Verdict == Convex || r.Verdict == Concave
}

// Headline returns the first line of the report.
func (r *Result) Headline() string {
	asked, opposite := r.words()
	switch {
	case r.Set && r.Verdict != Undecided:
		return string(r.Verdict) + ", as a set"
	case r.Convex && r.Concave:
		return asked + " and " + opposite
	case r.Strict:
		return "strictly " + asked
	case !r.isProved() && (r.Convex || r.Concave):
		return "not " + asked + ", but " + opposite
	}
	return string(r.Verdict)
}

// String returns the report that the shell prints.
func (r *Result) String() string {
	report := r.Headline() + "\n"
	if w := r.Witness; w != nil {
		report += display.Aligned([][]string{{"a", witnessText(w.Func, w.A)}, {"b", witnessText(w.Func, w.B)}})
	}
	reason := r.Reason
	if r.isProved() {
		reason = "proof: " + reason
	}
	return display.Report(report + display.Paragraphs(reason, r.stretchesText(), r.advice()))
}

// witnessText writes a point with all its digits, which a short chord needs, unless it has many entries.
func witnessText(of *autodiff.Func, x []float64) string {
	f := (*graph.Function)(of)
	const mostEntries = 9
	if len(x) > mostEntries {
		return format.PointText(f, x)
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

func (r *Result) stretchesText() string {
	var texts []string
	for _, s := range r.Stretches {
		texts = append(texts, stretchText(s))
	}
	asked, _ := r.words()
	switch {
	case len(texts) == 0:
		return ""
	case r.MoreStretches:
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
func (r *Result) advice() string {
	switch {
	case r.Set && r.isProved():
		return "A convex function on it has no local minimum but the global one."
	case r.Set:
		return ""
	case r.askedConcave:
		return r.adviceOnMaxima()
	case r.Verdict == Undecided:
		return "That is evidence only: a minimum that descent finds may not be the lowest."
	case r.Convex && r.Concave:
		return "Unless it is constant, descent ends on the edge of the range or never."
	case r.Strict:
		return "It has at most one minimum, so any descent that converges has found the global one."
	case r.Convex:
		return "Every local minimum is global, so any descent that converges has found the lowest value."
	case r.Concave:
		return "Every local maximum is global, so maximize is safe; descent heads for the edge of the range."
	}
	return "Descent may end at a local minimum that depends on the start: try starts=, or globalmin."
}

func (r *Result) adviceOnMaxima() string {
	switch {
	case r.Verdict == Undecided:
		return "That is evidence only: a maximum that maximize finds may not be the highest."
	case r.Convex:
		return "Unless it is constant, its highest values lie on the edge of the range or far out."
	case r.Concave:
		return "Every local maximum is global, so maximize finds the highest value if it converges."
	}
	return "A search may end at a local maximum that depends on the start."
}

// String returns the report that the shell prints.
func (b *Bounds) String() string {
	headline := "curvature, proved to within 1%"
	rows := [][]string{
		{"least", number.Brief(b.Least)}, {"greatest", number.Brief(b.Greatest)}, {"safe_lr", number.Brief(b.SafeLR())},
	}
	if !b.Tight {
		headline = "curvature, with bounds that are proved but may be wide"
		for i, seen := range [...]float64{b.LeastSeen, b.GreatestSeen} {
			if number.IsFinite(seen) && number.Brief(seen) != rows[i][1] {
				rows[i][1] += " (" + number.Brief(seen) + " was seen)"
			}
		}
	}
	notes := display.Paragraphs(b.rateText(), b.conditionText())
	return display.Report(headline + "\n" + display.Aligned(rows) + notes)
}

func (b *Bounds) rateText() string {
	switch {
	case math.IsInf(b.Greatest, 1):
		return "No rate is proved safe: the curvature may have no bound, as at a kink or far out. Try a range in over=."
	case b.Greatest <= 0:
		return "The function never curves up, so a step of any size that stays in the range lowers it."
	}
	return "With lr below safe_lr, every step of plain descent that stays in the range lowers the function."
}

func (b *Bounds) conditionText() string {
	if !(b.Least > 0) || math.IsInf(b.Greatest, 1) {
		return ""
	}
	return "The condition number is at most " + number.Brief(b.Greatest/b.Least) +
		", and the best rate that these bounds vouch for is " + number.Brief(2/(b.Least+b.Greatest)) + "."
}
