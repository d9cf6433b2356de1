package gradcheck

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"gdsh/internal/base/prose"
	g "gdsh/internal/ir/graph"
	"gdsh/internal/ir/number"
	"gdsh/internal/ir/op"
	"gdsh/internal/sym/format"
	"gdsh/lang"
)

// Verdict is the answer of a check.
type Verdict string

// The verdicts.
const (
	Right     Verdict = "right" // the claim equals the gradient wherever f is differentiable in the domain
	Wrong     Verdict = "wrong"
	Undecided Verdict = "undecided"
)

// Kind is a sort of slip.
type Kind string

// The kinds of slip.
const (
	Sign      Kind = "sign"      // of the whole or of one term
	Factor    Kind = "factor"    // of the whole or of one term
	Term      Kind = "term"      // one dropped or extra
	Swap      Kind = "swap"      // entries exchanged
	Transpose Kind = "transpose" // one lost or added
	Region    Kind = "region"    // right on part of the domain only
	Other     Kind = "other"
)

// Hint explains a slip in the claim for one variable.
type Hint struct {
	Variable string
	Kind     Kind
	Text     string // such as "cos(4*w) lacks a factor of 4"
}

// Witness is a point at which f is differentiable and the claim is not its gradient.
type Witness struct {
	Variable string
	Entry    int // of the variable, counting by rows
	// Claimed is NaN if the claim has no value. A tiny error may round it to Actual;
	// Gap is their true difference.
	Claimed, Actual, Gap float64
	At                   []Value
}

// Value is the numbers of an unknown at a point, or of the derivative by it.
type Value struct {
	Name    string
	Shape   []int     // empty for a number
	Entries []float64 // by rows
}

// Report is the result of a check.
type Report struct {
	Verdict Verdict
	// Proved is true if algebra or a witness settled the verdict, not sampling alone.
	Proved           bool
	Wrong, Unchecked []string // variables, in the order of the parameters
	Hints            []Hint   // the best explanation first
	Witness          *Witness // nil unless the claim is wrong in more than its shape

	text string
}

// OK reports whether the claim is right.
func (r *Report) OK() bool { return r.Verdict == Right }

// String returns the report for a person: the verdict, and for each
// wrong variable the slip, the correct formula and a witness.
func (r *Report) String() string { return r.text }

// mostExplained is how many wrong variables get a search for their slip, and a paragraph.
const mostExplained = 6

func (p *exercise) report() *Report {
	r := &Report{Verdict: Right, Proved: true}
	by := map[Verdict][]*part{}
	var doubt string
	for _, pt := range p.parts {
		if p.isUnchecked(pt) {
			r.Unchecked = append(r.Unchecked, pt.variable.Name)
			continue
		}
		verdict, why := pt.verdict()
		by[verdict], doubt = append(by[verdict], pt), cmp.Or(doubt, why)
		r.Proved = r.Proved && pt.proof != unproved
	}
	var lines []string
	switch {
	case len(by[Wrong]) > 0:
		lines = p.reportWrong(r, by)
	case len(by[Undecided]) > 0:
		r.Verdict, r.Proved = Undecided, false
		lines = []string{"undecided: no error was found in the claim for " + names(by[Undecided]) + ", but " + doubt}
	default:
		lines = []string{p.rightText(by[Right])}
	}
	if len(r.Unchecked) > 0 {
		unchecked := slices.DeleteFunc(slices.Clone(p.parts), func(pt *part) bool { return !p.isUnchecked(pt) })
		lines = append(lines, "not checked: "+names(unchecked))
	}
	r.text = strings.Join(lines, "\n")
	return r
}

func names(parts []*part) string {
	var names []string
	for _, pt := range parts {
		names = append(names, pt.name())
	}
	return prose.List(names, longestList)
}

func (p *exercise) rightText(parts []*part) string {
	least, points, arithmetic := provedEverywhere, math.MaxInt, "in high precision"
	for _, pt := range parts {
		least = min(least, pt.proof)
		if pt.proof == unproved {
			points = min(points, pt.count(agrees))
			if slices.ContainsFunc(pt.findings, func(f finding) bool { return f.outcome == agrees && !f.certain }) {
				arithmetic = p.arithmeticText(parts)
			}
		}
	}
	scope := ""
	if len(p.sizes) > 0 {
		scope = ", for all sizes"
	}
	if p.assumes {
		scope += ", under the assumptions"
	}
	switch least {
	case provedEverywhere:
		return "right: proved by algebra" + scope
	case provedOffKinks:
		return "right: proved by algebra" + scope + ", and tried at its kinks and poles"
	}
	derivative := "gradient"
	if p.isJacobian() {
		derivative = "Jacobian"
	}
	return fmt.Sprintf("right, though not proved: it agrees with the %s at %s, %s",
		derivative, prose.Count(points, "point"), arithmetic)
}

func (p *exercise) reportWrong(r *Report, by map[Verdict][]*part) []string {
	r.Verdict, r.Proved = Wrong, true
	var lines []string
	var hints [2][]Hint // those that name a cause, and the others
	for i, pt := range by[Wrong] {
		r.Wrong = append(r.Wrong, pt.variable.Name)
		witness := pt.witness()
		if r.Witness == nil && witness.isWitness() {
			r.Witness = witness.public(pt)
		}
		if i >= mostExplained {
			continue
		}
		slips, claim := p.diagnose(pt, witness)
		for _, s := range slips {
			hints[rank(s.isVague)] = append(hints[rank(s.isVague)], Hint{pt.variable.Name, s.kind, s.text})
		}
		lines = append(lines, p.paragraph(pt, claim, slips, witness)...)
	}
	r.Hints = slices.Concat(hints[:]...)
	if rest := by[Wrong][min(mostExplained, len(by[Wrong])):]; len(rest) > 0 {
		lines = append(lines, "also wrong: "+names(rest))
	}
	for _, verdict := range []Verdict{Undecided, Right} {
		if len(by[verdict]) > 0 {
			lines = append(lines, fmt.Sprintf("%s: %s", verdict, names(by[verdict])))
		}
	}
	return lines
}

func (p *exercise) paragraph(pt *part, claim *script, slips []slip, witness finding) []string {
	heading := "wrong: "
	if len(p.parts) > 1 {
		heading = "wrong in " + pt.name() + ": "
	}
	lines := []string{heading + slips[0].text}
	row := func(label, text string) {
		lines = append(lines, fmt.Sprintf("  %-8s %s", label, strings.ReplaceAll(text, "\n", "\n           ")))
	}
	for _, s := range slips[1:] {
		row("and", s.text)
	}
	claimed, correct := p.formulas(pt, claim, slips[0].repaired)
	if claimed != nil && witness.outcome != undefined { // as a formula, it may have lost the part that fails
		row("claimed", strings.Join(claimed, "\n"))
	}
	row("correct", strings.Join(correct, "\n"))
	if witness.isWitness() {
		row("at", witness.pointText())
		row("", witness.valuesText(pt))
	}
	return lines
}

// formulas returns the lines of the claim and of the derivative. If the claim is proved
// to be the derivative once repaired, they are the lines that the repair changes.
func (p *exercise) formulas(pt *part, claim *script, repaired []*g.Node) (claimed, correct []string) {
	truth := formulaText(p.used.Fold(format.Textbook(p.tidy(pt.truth))))
	if claim == nil || p.supplied != nil {
		return nil, []string{truth}
	}
	if last := len(claim.names); repaired != nil && len(formulaText(repaired[last])) < 2*len(truth)+longSum &&
		p.isProvedEqual(claim.expand(repaired), pt.truth) {
		repaired[last] = p.tidy(repaired[last])
		return claim.text(claim.lines, repaired), claim.text(repaired, claim.lines)
	}
	return claim.text(claim.lines, claim.lines), []string{truth}
}

// tidy simplifies a formula that differentiation has left with signs, or a repair with a leading minus.
func (p *exercise) tidy(n *g.Node) *g.Node {
	const longest = 60
	order := g.Order(n)
	isUntidy := func(m *g.Node) bool { return m.Op == op.Sign || m == n && m.Op == op.Mul && g.IsNegated(m) }
	if len(order) < longest && slices.ContainsFunc(order, isUntidy) {
		if simpler, err := p.domain(false).Simplify(p.ctx, n); err == nil {
			return simpler
		}
	}
	return n
}

// formulaText returns the text of n, cut short if it would fill the screen.
func formulaText(n *g.Node) string {
	const longest = 1200
	if order := g.Order(n); len(order) < longest && !slices.ContainsFunc(order, isLongLiteral) {
		if text := format.Text(n); len(text) < longest {
			return text
		}
	}
	return brief(n)
}

func isLongLiteral(n *g.Node) bool {
	return n.Detail != nil && n.Array != nil && n.Name == "" && isLargeArray(n)
}

func (f finding) public(pt *part) *Witness {
	w := &Witness{Variable: pt.variable.Name, Entry: f.entry, Claimed: f.claimed, Actual: f.actual, Gap: f.gap}
	if f.outcome == undefined {
		w.Claimed, w.Gap = math.NaN(), math.NaN()
	}
	for i, v := range f.in.f.Params() {
		value := Value{Name: v.Name, Entries: f.in.entriesOf(i, f.x)}
		for _, d := range v.Shape.Dims[:v.Shape.Rank] {
			value.Shape = append(value.Shape, d.N)
		}
		w.At = append(w.At, value)
	}
	return w
}

// pointText writes the point in full if it is short, and otherwise says where to find it.
func (f finding) pointText() string {
	const mostEntries, width = 16, 90
	var texts []string
	for i := 0; i < len(f.in.f.Params()) && len(f.x) <= mostEntries; i++ {
		v, entries := f.in.f.Params()[i], f.in.entriesOf(i, f.x)
		numbers := make([]*g.Node, len(entries))
		for k, x := range entries {
			numbers[k] = g.Float(x)
		}
		texts = append(texts, lang.QuoteName(v.Name)+" = "+format.Text(g.Assemble(v.Shape, numbers)))
	}
	if text := strings.Join(texts, ", "); text != "" && len(text) <= width {
		return text
	}
	switch {
	case len(f.in.supplied) > 1:
		return fmt.Sprintf("row %d of the points given", f.row)
	case len(f.in.supplied) == 1:
		return "the point given"
	}
	return "the point in the witness" + sizesText(", with ", f.in.binding.Sizes)
}

func (f finding) valuesText(pt *part) string {
	const digits = 6
	subject := "the claim"
	if !pt.shape.IsScalar() {
		subject = "entry " + format.Subscript(f.in.binding.Shape(pt.shape), f.entry) + " of the claim"
	}
	claimed, actual := number.Rounded(f.claimed, digits), number.Rounded(f.actual, digits)
	switch {
	case f.outcome == undefined:
		return fmt.Sprintf("%s is undefined, but the derivative is %s", subject, actual)
	case f.gap == 0:
		return fmt.Sprintf("%s is off by less than 1e-323 from the derivative, %s", subject, actual)
	case f.isFaint():
		return fmt.Sprintf("%s is off by %s from the derivative, %s", subject, number.Rounded(f.gap, digits), actual)
	}
	return fmt.Sprintf("%s is %s, but the derivative is %s", subject, claimed, actual)
}
