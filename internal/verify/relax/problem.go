// Package relax bounds a function from below on the part of a box that meets constraints, by linear programming.
//
// Each product and each function of one argument gets a column of its own, which makes the problem linear. Over a
// box, rows tie each such column to its arguments: the envelopes of McCormick (1976) for a product, and tangents and a
// secant for a function. The program is solved in float64, and only its multipliers are used: the rows are summed
// with them in interval arithmetic (Neumaier and Shcherbina, 2004), so the bound holds whatever the solver did.
package relax

import (
	"context"
	"slices"

	"gdsh/internal/base/xslices"
	"gdsh/internal/ir/analysis"
	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
	"gdsh/internal/sym/derive"
	"gdsh/internal/verify/branch"
	"gdsh/internal/verify/enclose"
	"gdsh/internal/verify/interval"
)

// Problem is an objective and constraints, taken apart into columns. It is immutable and safe to share.
type Problem struct {
	tape      *enclose.Tape       // of outputs
	outputs   []*graph.Node       // the columns, and the formulas that are linear in them
	allowed   []interval.Interval // for each output
	columns   []int               // the output of each; the variables come first
	vars      int
	objective operand
	limits    []operand // each is at most 0
	terms     []term
	isCurved  []bool // for each variable, whether a term holds it
}

// form is a constant plus multiples of columns. Each number is known to lie in its interval.
type form struct {
	constant interval.Interval
	entries  []entry
}

type entry struct {
	column int
	weight interval.Interval
}

// operand is a formula as a form, with the output that encloses it.
type operand struct {
	form
	output int
}

// term says how a value depends on arguments.
type term struct {
	kind  kind
	value operand
	args  []operand
	vars  []int         // that it depends on
	tape  *enclose.Tape // in the arguments: the value and gradient, and for a curve the second derivative
	sign  float64       // of the curvature of a quadratic, or of an extreme: 1 if it is convex
}

type kind int

const (
	opaque    kind = iota // only its range is known
	product               // of two arguments
	curve                 // a function of one
	extreme               // the largest or the least of several
	quadratic             // in the variables, and convex or concave
)

type builder struct {
	Problem
	ctx      context.Context
	inputs   []*graph.Node
	operands map[graph.ID]operand
	err      error
}

// New returns the problem of minimizing objective over scalar vars, where the guards hold, each of inequalities is at
// most 0, and each of equalities is 0.
func New(ctx context.Context, vars []*graph.Node, objective *graph.Node, inequalities, equalities []*graph.Node,
	guards []graph.Guard,
) (*Problem, error) {
	b := &builder{ctx: ctx, inputs: vars, operands: map[graph.ID]operand{}}
	b.vars, b.isCurved = len(vars), make([]bool, len(vars))
	for _, v := range vars {
		b.operands[v.ID] = b.newColumn(v)
	}
	b.objective = b.root(objective)
	for i, gap := range slices.Concat(inequalities, equalities) {
		limit := b.root(gap)
		b.limits = append(b.limits, limit)
		b.allowed[limit.output].Hi = 0
		if i >= len(inequalities) {
			b.limits = append(b.limits, operand{form{}.plus(minusOne, limit.form), limit.output})
			b.allowed[limit.output].Lo = 0
		}
	}
	b.relateProducts()
	if b.err != nil {
		return nil, b.err
	}
	b.tape, b.err = enclose.Compile(vars, b.outputs, guards)
	return &b.Problem, b.err
}

// Columns returns the size of the linear programs.
func (p *Problem) Columns() int { return len(p.columns) }

var one, minusOne = interval.Point(1), interval.Point(-1)

// plus returns f + scale*g. It takes over the memory of f.
func (f form) plus(scale interval.Interval, g form) form {
	f.constant = f.constant.Add(scale.Mul(g.constant))
	for _, e := range g.entries {
		i := slices.IndexFunc(f.entries, func(own entry) bool { return own.column == e.column })
		if i < 0 {
			f.entries = append(f.entries, entry{e.column, scale.Mul(e.weight)})
		} else {
			f.entries[i].weight = f.entries[i].weight.Add(scale.Mul(e.weight))
		}
	}
	return f
}

func (b *builder) newOperand(n *graph.Node, f form) operand {
	b.outputs, b.allowed = append(b.outputs, n), append(b.allowed, interval.Entire())
	return operand{f, len(b.outputs) - 1}
}

func (b *builder) newColumn(n *graph.Node) operand {
	column := b.newOperand(n, form{entries: []entry{{len(b.columns), one}}})
	b.columns = append(b.columns, column.output)
	return column
}

// root returns the operand of the objective or of a constraint.
func (b *builder) root(n *graph.Node) operand {
	before := len(b.terms)
	value := b.operand(n)
	hasProduct := slices.ContainsFunc(b.terms[before:], func(t term) bool { return t.kind == product })
	if hasProduct && analysis.DegreesIn(b.inputs).Of(n) == analysis.Quadratic {
		b.addQuadratic(n, value)
	}
	return value
}

func (b *builder) operand(n *graph.Node) operand {
	known, ok := b.operands[n.ID]
	if ok {
		return known
	}
	scale, rest := splitConstant(n)
	switch {
	case !n.HasVar():
		known = b.newOperand(n, form{constant: b.enclose(n)[0]})
	case n.Op == op.Add:
		var sum form
		for _, arg := range n.Args {
			sum = sum.plus(one, b.operand(arg).form)
		}
		known = b.newOperand(n, sum)
	case !scale.Is(1):
		known = b.newOperand(n, form{}.plus(b.operand(scale).constant, b.operand(rest).form))
	default:
		known = b.newColumn(n)
		b.operands[n.ID] = known
		b.relate(n, known)
	}
	b.operands[n.ID] = known
	return known
}

func splitConstant(n *graph.Node) (constant, rest *graph.Node) {
	factors := graph.Factors(n)
	return graph.Mul(slices.DeleteFunc(slices.Clone(factors), (*graph.Node).HasVar)...),
		graph.Mul(slices.DeleteFunc(slices.Clone(factors), (*graph.Node).IsClosed)...)
}

// relate adds the terms that tie the column of a nonlinear node to its arguments.
func (b *builder) relate(n *graph.Node, value operand) {
	varying := slices.DeleteFunc(slices.Clone(n.Args), (*graph.Node).IsClosed)
	switch last := len(n.Args) - 1; {
	case n.Op == op.Mul:
		b.add(n, term{kind: product, value: value}, graph.Mul(n.Args[:last]...), n.Args[last])
		if i := slices.IndexFunc(n.Args, graph.IsDivisor); i >= 0 { // a quotient times its divisor has no pole
			above := graph.Mul(slices.Delete(slices.Clone(n.Args), i, i+1)...)
			b.add(n, term{kind: product, value: b.operand(above)}, n, graph.Div(graph.One, n.Args[i]))
		}
		if vars := graph.Vars(n); len(vars) == 1 {
			b.addCurve(n, value, vars[0])
		}
	case n.Op == op.Max:
		b.add(n, term{kind: extreme, value: value, sign: 1}, n.Args...)
	case n.Op == op.Min:
		b.add(n, term{kind: extreme, value: value, sign: -1}, n.Args...)
	case n.Op == op.Abs:
		b.add(n, term{kind: extreme, value: value, sign: 1}, n.Args[0], graph.Neg(n.Args[0]))
		b.addCurve(n, value, n.Args[0])
	case len(varying) == 1 && n.Op.IsSmooth():
		b.addCurve(n, value, varying[0])
	default:
		b.add(n, term{kind: opaque, value: value})
	}
}

// relateProducts ties each product to the columns that are the same but for one variable, as r*h is to r^2*h.
// Far out, one grouping of the factors may be bounded where the others are not.
func (b *builder) relateProducts() {
	for _, output := range b.columns {
		n := b.outputs[output]
		for _, factor := range n.Args {
			base, _ := graph.AsPower(factor)
			if n.Op != op.Mul || base.Op != op.Var || factor.Same(base) && factor == n.Args[len(n.Args)-1] {
				continue
			}
			rest := graph.Div(n, base)
			_, isKnown := b.operands[rest.ID]
			if isKnown && rest.Op == op.Mul && !slices.ContainsFunc(rest.Args, graph.IsDivisor) {
				b.add(n, term{kind: product, value: b.operands[n.ID]}, rest, base)
			}
		}
	}
}

func (b *builder) add(n *graph.Node, t term, args ...*graph.Node) {
	t.args = xslices.Map(args, b.operand)
	for _, v := range graph.Vars(n) {
		j := b.operands[v.ID].entries[0].column
		t.vars, b.isCurved[j] = append(t.vars, j), true
	}
	b.terms = append(b.terms, t)
}

// addCurve relates n to arg, which is a variable or one of its arguments.
func (b *builder) addCurve(n *graph.Node, value operand, arg *graph.Node) {
	u, f := []*graph.Node{arg}, n
	if arg.Op != op.Var {
		u[0] = graph.Fresh("argument", graph.Shape{})
		f = graph.Replace(map[graph.ID]*graph.Node{arg.ID: u[0]}, n)[0]
	}
	first := b.gradient(f, u)[0]
	b.add(n, term{kind: curve, value: value, tape: b.compile(u, f, first, b.gradient(first, u)[0])}, arg)
}

// addQuadratic notes a quadratic that is convex or concave as a whole, which its products taken singly would hide.
func (b *builder) addQuadratic(n *graph.Node, value operand) {
	vars := graph.Vars(n)
	gradient := b.gradient(n, vars)
	var curved, partials, hessian []*graph.Node
	for i, partial := range gradient {
		if partial.HasVar() {
			curved, partials = append(curved, vars[i]), append(partials, partial)
		}
	}
	for _, partial := range partials {
		hessian = append(hessian, b.gradient(partial, curved)...)
	}
	if slices.ContainsFunc(hessian, (*graph.Node).HasVar) {
		return
	}
	entries := b.enclose(hessian...)
	for _, sign := range []float64{1, -1} {
		if branch.DefinitenessOf(xslices.Map(entries, interval.Point(sign).Mul), len(curved)) != branch.Unproved {
			tape := b.compile(vars, append([]*graph.Node{n}, gradient...)...)
			b.add(n, term{kind: quadratic, value: value, sign: sign, tape: tape}, vars...)
		}
	}
}

func (b *builder) gradient(n *graph.Node, vars []*graph.Node) []*graph.Node {
	gradient, err := derive.Gradient(b.ctx, n, vars)
	if err != nil {
		b.err = err
		return vars
	}
	return branch.Unrounded(gradient)
}

func (b *builder) compile(vars []*graph.Node, outputs ...*graph.Node) *enclose.Tape {
	tape, err := enclose.Compile(vars, outputs, nil)
	if err != nil {
		b.err = err
	}
	return tape
}

func (b *builder) enclose(constants ...*graph.Node) []interval.Interval {
	if len(constants) == 1 && constants[0].Op == op.Number {
		return []interval.Interval{interval.Number(constants[0].Value)}
	}
	tape := b.compile(nil, constants...)
	if tape == nil {
		return make([]interval.Interval, len(constants))
	}
	return xslices.Map(tape.NewEvaluator().Over(nil), interval.Range.Known)
}
