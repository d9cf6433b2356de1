package eval

import (
	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/op"
	"gdsh/lang"
)

// Apply returns the elementwise operation o of args, with the domain of the text at.
func (s *Scope) Apply(o op.Op, at lang.Span, args ...Math) (Math, error) {
	whole := args[0]
	for _, arg := range args[1:] {
		var err error
		if whole, err = JoinShapes(whole, arg, at); err != nil {
			return Math{}, err
		}
	}
	nodes, domains := make([]*graph.Node, len(args)), make([]*graph.Domain, len(args), len(args)+1)
	for i, arg := range args {
		nodes[i], domains[i] = arg.Node, arg.Domain
	}
	result := Math{Node: graph.Apply(o, nodes...), Bool: o.IsCondition(), PerRow: whole.PerRow}
	switch o {
	case op.Where:
		domains[1], domains[2] = domains[1].When(nodes[0]), domains[2].When(graph.Not(nodes[0]))
		result.Bool = args[1].Bool && args[2].Bool
	case op.And:
		domains[1] = domains[1].When(nodes[0])
	case op.Or:
		domains[1] = domains[1].When(graph.Not(nodes[0]))
	}
	result.Domain = graph.Intersect(append(domains, graph.DomainOf(o, at.Text(), nodes...))...)
	return result, nil
}

// Combine returns the result of an operation that mixes or moves the entries of args.
// Known arguments settle their domains first, since those speak of entries that are about to move.
func (s *Scope) Combine(at lang.Span, args []Math, combine func(nodes []*graph.Node) *graph.Node) (Math, error) {
	nodes, domains := make([]*graph.Node, len(args)), make([]*graph.Domain, len(args))
	for i, arg := range args {
		if arg.Domain != nil && arg.IsKnown() {
			var err error
			if arg, err = s.force(arg, at); err != nil {
				return Math{}, err
			}
		}
		nodes[i], domains[i] = arg.Node, arg.Domain
	}
	result := Math{Node: combine(nodes), Domain: graph.Intersect(domains...)}
	// A diagonal matrix may be any size, since a product with it never builds it.
	if err := CheckLen(at, result.Node.Shape); err != nil && result.Node.Op != op.Diag {
		return Math{}, err
	}
	if result.Domain == nil || !result.IsKnown() {
		return result, nil
	}
	// All that is left of the domain is missing values. Operations that only move entries carry them along.
	if result.Node.Op.HasAxis() || result.Node.Op >= op.MatMul || result.Node.Op.IsElementwise() {
		return s.withMissing(result.Node, nodes, at)
	}
	return s.force(Math{Node: result.Node}, at)
}

// withMissing computes n, which mixes inputs that have missing values, and marks what they reach.
func (s *Scope) withMissing(n *graph.Node, inputs []*graph.Node, at lang.Span) (Math, error) {
	reached := graph.IsNaN(n)
	if n.Op == op.ArgMax || n.Op == op.ArgMin {
		reached = graph.IsNaN(graph.Reduce(op.Largest, inputs[0], n.Axis))
	}
	return s.force(Math{Node: graph.Where(reached, missing(), n)}, at)
}

func (s *Scope) chain(e *lang.Chain) (Value, error) {
	if product, ok := s.productOfAlike(e); ok {
		return product, nil
	}
	sums, merged := s.sumsOfAlike(e)
	operand := func(i int) (Value, error) {
		if m, ok := sums[i]; ok {
			return m, nil
		}
		return s.Eval(e.Operands[i])
	}
	v, err := operand(0)
	if err != nil {
		return nil, err
	}
	if text, isText := v.(Text); isText {
		return s.join(text, e)
	}
	first, err := s.Math(v, e.Operands[0].Span())
	if err != nil {
		return nil, err
	}
	run := startRun(first)
	for i, operator := range e.Ops {
		if merged != nil && merged[i+1] {
			continue
		}
		if err := s.step(e); err != nil {
			return nil, err
		}
		v, err := operand(i + 1)
		if err != nil {
			return nil, err
		}
		x, err := s.Math(v, e.Operands[i+1].Span())
		if err != nil {
			return nil, err
		}
		at := e.Operands[0].Span().To(e.Operands[i+1].Span())
		if i == len(e.Ops)-1 {
			at = e.Span()
		}
		var result Math
		switch operator.Op {
		case lang.MatMul:
			result, err = s.MatMul(run.result(), x, operator.Span)
		case lang.And:
			result, err = s.Apply(op.And, at, run.result(), x)
		case lang.Or:
			result, err = s.Apply(op.Or, at, run.result(), x)
		default:
			err = run.extend(operator, x, at)
		}
		if err != nil {
			return nil, err
		}
		if result.Node != nil {
			run = startRun(result)
		}
	}
	return run.result(), nil
}

// run is a sum or a product under way. It is built in one go, so that a long one takes linear time.
type run struct {
	op      op.Op
	whole   Math // stands in for the result so far, in shape
	nodes   []*graph.Node
	domains []*graph.Domain
}

func startRun(first Math) run {
	return run{whole: first, nodes: []*graph.Node{first.Node}, domains: []*graph.Domain{first.Domain}}
}

func (r *run) extend(operator lang.Operator, x Math, at lang.Span) (err error) {
	if r.whole, err = joinShapes(r.whole, x, operator); err != nil {
		return err
	}
	r.op, r.domains = op.Mul, append(r.domains, x.Domain)
	switch operator.Op {
	case lang.Add:
		r.op = op.Add
	case lang.Sub:
		r.op, x.Node = op.Add, graph.Neg(x.Node)
	case lang.Div:
		r.domains = append(r.domains, graph.Guarded(graph.Guard{Need: graph.NeedNonZero, Arg: x.Node, Text: at.Text()}))
		if last := len(r.nodes) - 1; r.nodes[last].Op == op.Number && x.Node.Op == op.Number {
			r.nodes[last] = graph.Div(r.nodes[last], x.Node) // one rounding, not two
			return nil
		}
		x.Node = graph.Div(graph.One, x.Node)
	}
	r.nodes = append(r.nodes, x.Node)
	return nil
}

func (r *run) result() Math {
	if len(r.domains) == 1 {
		return r.whole
	}
	return Math{Node: graph.Apply(r.op, r.nodes...), Domain: graph.Intersect(r.domains...), PerRow: r.whole.PerRow}
}

// MatMul returns a@b.
func (s *Scope) MatMul(a, b Math, at lang.Span) (Math, error) {
	for _, operand := range [...]Math{a, b} {
		if operand.Node.Shape.IsScalar() {
			return Math{}, s.NeedsArray(operand, at, "@")
		}
	}
	if err := checkProduct(a.Node.Shape, b.Node.Shape, at); err != nil {
		return Math{}, err
	}
	return s.Combine(at, []Math{a, b}, func(n []*graph.Node) *graph.Node { return graph.MatMul(n[0], n[1]) })
}
