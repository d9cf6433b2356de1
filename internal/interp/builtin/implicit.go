package builtin

import (
	"math"
	"slices"

	"gdsh/internal/interp/eval"
	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
	"gdsh/lang"
)

// maxSeparate bounds the entries of a root or an integral that needs a node for each.
const maxSeparate = 100_000

// ownVariable returns a fresh variable for the name that is the second argument.
func ownVariable(c *eval.Call) (*graph.Node, error) {
	name, isName := c.Args[1].Expr.(*lang.Name)
	if !isName {
		return nil, c.Args[1].Errorf("this must be the name of a variable").WithHint("for example: %s", c.Example())
	}
	return graph.Fresh(name.Name, graph.Shape{}), nil
}

func root(c *eval.Call) (eval.Value, error) {
	x, err := ownVariable(c)
	if err != nil {
		return nil, err
	}
	binder := c.NewBinder(x)
	equation, err := binder.Formula(c.Args[0].Expr)
	switch {
	case err != nil:
		return nil, err
	case !slices.ContainsFunc(graph.Vars(equation.Node), x.Same):
		return nil, c.Args[0].Errorf("this does not depend on %s", lang.QuoteName(x.Name))
	case equation.Bool && equation.Node.Op != op.Equal:
		return nil, c.Args[0].Errorf("root needs one equation, or a formula that is to be 0").
			WithHint("write it with ==, and give a range with over=")
	case equation.Bool:
		equation.Node = graph.Sub(equation.Node.Args[0], equation.Node.Args[1])
	}
	start, over, err := readSearch(c)
	if err != nil {
		return nil, err
	}
	return entrywise(c, binder, graph.Body{Op: op.Root, Own: []*graph.Node{x}}, equation,
		start, eval.Number(over.Low), eval.Number(over.High))
}

// readSearch reads where root is to look.
func readSearch(c *eval.Call) (start eval.Math, over eval.Range, err error) {
	start, over = eval.Number(math.NaN()), eval.Range{Low: math.Inf(-1), High: math.Inf(1)}
	if arg := c.Option("over"); arg != nil {
		v, err := arg.Value()
		if err != nil {
			return start, over, err
		}
		var isRange bool
		over, isRange = v.(eval.Range)
		if !isRange {
			return start, over, arg.Errorf("over must be a range, such as 0..1, and this is %s", eval.KindOf(v))
		}
	}
	if arg := c.Option("from"); arg != nil {
		start, err = arg.Math()
	}
	return start, over, err
}

func integrate(c *eval.Call) (eval.Value, error) {
	x, err := ownVariable(c)
	if err != nil {
		return nil, err
	}
	binder := c.NewBinder(x)
	integrand, err := binder.Formula(c.Args[0].Expr)
	if err != nil {
		return nil, err
	}
	low, err := c.Args[2].Math()
	if err != nil {
		return nil, err
	}
	high, err := c.Args[3].Math()
	if err != nil {
		return nil, err
	}
	return entrywise(c, binder, graph.Body{Op: op.Integrate, Own: []*graph.Node{x}}, integrand, low, high)
}

// entrywise returns the root or the integral b of f, whose entries pair up with those of given.
func entrywise(c *eval.Call, binder *eval.Binder, b graph.Body, f eval.Math, given ...eval.Math) (eval.Value, error) {
	whole := f
	for _, m := range given {
		var err error
		if whole, err = eval.JoinShapes(whole, m, c.Span); err != nil {
			return nil, err
		}
		b.Given = append(b.Given, binder.Outside(m))
	}
	b.Results = []*graph.Node{binder.Inside(f)}
	if shape := whole.Node.Shape; !b.IsEntrywise() && (f.Node.HasSymbolicSize() || shape.Len() > maxSeparate) {
		return nil, c.Args[0].Errorf("%s passes through an operation on whole arrays here, "+
			"so the sizes must be known, and the result have at most %d entries", b.Own[0].Name, maxSeparate)
	}
	return eval.Math{Node: b.Node(), Domain: graph.DomainFrom(binder.Guards())}, nil
}
