package calculus

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	g "gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
	"gdsh/internal/sym/derive"
	"gdsh/internal/sym/format"
)

// The working is for reading, so it is bounded by the symbols in a formula and by its lines.
const mostSymbols, mostSteps = 400, 200

// A Step is one line of the working of a derivative.
type Step struct {
	Rule     string // such as "product rule"
	Equation string // such as "d/dx(x*sin(x)) = sin(x) + x*d/dx(sin(x))"
	Depth    int    // how many steps are waiting for this one
}

// Working returns the steps by which f is differentiated by each of vars in turn. A rule is stated with the
// derivatives of the parts left open, the parts are worked under it, and a last line puts them together.
func Working(ctx context.Context, f *g.Function, vars []*g.Node) ([]Step, error) {
	w := worker{ctx: ctx}
	for _, x := range vars {
		if f.Body().HasArray() || x.HasArray() {
			return nil, errors.New("the steps are only shown for formulas of numbers, and this has an array")
		}
		if format.Symbols(f.Body()) > mostSymbols {
			return nil, fmt.Errorf("this is too long to show the steps: the limit is %d symbols", mostSymbols)
		}
		derivative, err := derive.Repeated(ctx, f, []*g.Node{x})
		if err != nil {
			return nil, err
		}
		w.x, w.done = x, map[g.ID]bool{}
		w.work(f.Body(), derivative, 0)
		f = f.Derived(derivative, []*g.Node{x})
	}
	if len(w.steps) > mostSteps {
		return nil, fmt.Errorf("this takes too many steps to show: the limit is %d", mostSteps)
	}
	return w.steps, w.err
}

type worker struct {
	ctx   context.Context
	x     *g.Node
	done  map[g.ID]bool
	open  []*g.Node // the parts whose derivatives the current line leaves open
	steps []Step
	err   error
}

func (w *worker) work(n, derivative *g.Node, depth int) {
	w.done[n.ID], w.open = true, nil
	rule, right := w.rule(n)
	parts := w.open
	if len(parts) == 0 {
		right = format.Line(derivative)
	}
	w.steps = append(w.steps, Step{rule, w.notation(n) + " = " + right, depth})
	for _, part := range parts {
		if !w.done[part.ID] {
			w.work(part, w.partial(part, w.x), depth+1)
		}
	}
	if len(parts) > 0 {
		w.steps = append(w.steps, Step{"together", w.notation(n) + " = " + format.Line(derivative), depth})
	}
}

func (w *worker) partial(n, by *g.Node) *g.Node {
	d, err := derive.Partial(w.ctx, n, by)
	if err != nil {
		w.err = err
		return g.Zero
	}
	return d
}

func (w *worker) dependsOnX(n *g.Node) bool { return slices.ContainsFunc(g.Vars(n), w.x.Same) }

func (w *worker) notation(n *g.Node) string {
	return "d/d" + format.Line(w.x) + "(" + format.Line(n) + ")"
}

// d returns the derivative of a part as a line writes it, and leaves it to be worked.
func (w *worker) d(part *g.Node) string {
	switch {
	case part.Same(w.x):
		return "1"
	case !w.dependsOnX(part):
		return "0"
	}
	w.open = append(w.open, part)
	return w.notation(part)
}

// rule returns the name of the rule for n and the right side that it gives.
func (w *worker) rule(n *g.Node) (name, right string) {
	switch {
	case !w.dependsOnX(n):
		return "constant", ""
	case n.Same(w.x):
		return "the variable itself", ""
	case n.Op == op.Add:
		return "sum rule", w.sum(n)
	case n.Op == op.Mul:
		return w.product(n)
	case n.Op == op.Where:
		return "each case", fmt.Sprintf("where(%s, %s, %s)", format.Line(n.Args[0]), w.d(n.Args[1]), w.d(n.Args[2]))
	case n.Op == op.Sigmoid: // it often stands for the quotient that was typed, and softplus for the logarithm
		v := g.Add(g.One, g.Exp(g.Neg(n.Args[0])))
		return "quotient rule, for sigmoid", "-" + w.d(v) + "/" + base(v) + "^2"
	case n.Op == op.Softplus:
		v := g.Add(g.One, g.Exp(n.Args[0]))
		return "chain rule, derivative of log", w.d(v) + "/" + base(v)
	case n.Op.IsStep():
		return "constant between jumps", ""
	case n.Op == op.Pow && w.dependsOnX(n.Args[0]) && w.dependsOnX(n.Args[1]):
		return "logarithmic differentiation", factor(n) + "*" + w.d(g.Mul(n.Args[1], g.Log(n.Args[0])))
	}
	name = "derivative of " + n.Op.String()
	if n.Op == op.Pow {
		name = "power rule"
		if w.dependsOnX(n.Args[1]) {
			name = "exponential rule"
		}
	}
	if !slices.ContainsFunc(n.Args, func(arg *g.Node) bool { return w.dependsOnX(arg) && !arg.Same(w.x) }) {
		return name, ""
	}
	return "chain rule, " + name, w.chain(n)
}

func (w *worker) sum(n *g.Node) string {
	var line strings.Builder
	for i, term := range n.Args {
		switch {
		case g.IsNegated(term):
			line.WriteString([...]string{"-", " - "}[min(i, 1)] + w.d(g.Neg(term)))
		case i > 0:
			line.WriteString(" + " + w.d(term))
		default:
			line.WriteString(w.d(term))
		}
	}
	return line.String()
}

func (w *worker) product(n *g.Node) (name, right string) {
	var constants, varying, above, below []*g.Node
	for _, f := range format.SortFactors(slices.Clone(n.Args)) {
		switch {
		case !w.dependsOnX(f):
			constants = append(constants, f)
		case g.IsDivisor(f):
			varying, below = append(varying, f), append(below, g.Div(g.One, f))
		default:
			varying, above = append(varying, f), append(above, f)
		}
	}
	switch {
	case len(above) > 0 && len(below) > 0:
		u, v := g.Mul(slices.Concat(constants, above)...), g.Mul(below...)
		return "quotient rule", fmt.Sprintf("(%s*%s - %s*%s)/%s^2", w.d(u), factor(v), factor(u), w.d(v), base(v))
	case len(constants) > 0 && g.Mul(varying...).Same(w.x):
		return "constant factor", ""
	case len(constants) > 0:
		return "constant factor", factor(g.Mul(constants...)) + "*" + w.d(g.Mul(varying...))
	}
	terms := make([]string, len(varying))
	for i := range varying {
		factors := make([]string, len(varying))
		for k, f := range varying {
			factors[k] = factor(f)
		}
		factors[i] = w.d(varying[i])
		terms[i] = strings.Join(factors, "*")
	}
	return "product rule", strings.Join(terms, " + ")
}

// chain writes the derivative of the operation by each argument, times that of the argument.
func (w *worker) chain(n *g.Node) string {
	var terms []string
	u := g.Fresh("u", g.Shape{})
	for i, arg := range n.Args {
		if !w.dependsOnX(arg) {
			continue
		}
		args := slices.Clone(n.Args)
		args[i] = u
		outer := g.Replace(map[g.ID]*g.Node{u.ID: arg}, w.partial(g.Apply(n.Op, args...), u))[0]
		terms = append(terms, factor(outer)+"*"+w.d(arg))
	}
	return strings.Join(terms, " + ")
}

// factor spells n as a factor of a product.
func factor(n *g.Node) string {
	spelt := format.Line(n)
	isFraction := slices.ContainsFunc(g.Factors(n), func(f *g.Node) bool {
		return g.IsDivisor(f) || f.Op == op.Number && strings.Contains(spelt, "/")
	})
	if n.Op == op.Add || n.Op.IsCondition() || g.IsNegated(n) || isFraction {
		return "(" + spelt + ")"
	}
	return spelt
}

// base spells n as the base of a power.
func base(n *g.Node) string {
	if n.Op == op.Mul || n.Op == op.Pow {
		return "(" + format.Line(n) + ")"
	}
	return factor(n)
}
