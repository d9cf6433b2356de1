package eval

import (
	"cmp"
	"slices"
	"strings"

	"gdsh/internal/ir/graph"
	"gdsh/internal/sym/format"
	"gdsh/internal/sym/stabilize"
	"gdsh/lang"
)

// Func is a function in the form of a graph: a derivative, a fitted model, or what a command works on.
type Func struct {
	*graph.Function
	Name string // of the user's function that it is, if any

	// Unordered is set for a formula whose unknowns are not written in their natural order,
	// so that values by position could be meant in either.
	Unordered bool

	// Primal is set for a derivative: the formula that it was first taken of, whose names it prints by.
	Primal *graph.Node

	names  format.Names // of the session, when f was last forced
	isBool bool
	outer  map[string]Math // arguments of the body it stands in, to put in when it serves as a formula
}

// Kind implements Value.
func (*Func) Kind() string { return "a function" }

// With returns a function of the same parameters as f that is fn.
func (f *Func) With(fn *graph.Function) *Func {
	return &Func{Function: fn, Unordered: f.Unordered, outer: f.outer}
}

// CheckOrder refuses values by position for an Unordered function. It shows them by name, in the
// given brackets and with the given sign: "{}" and ": " for a record, "()" and "=" for a call.
func (f *Func) CheckOrder(at lang.Span, brackets, sign string) error {
	if !f.Unordered {
		return nil
	}
	names := f.ParamNames()
	pairs := make([]string, min(len(names), 6))
	for i := range pairs {
		pairs[i] = lang.QuoteName(names[i]) + sign + "..."
	}
	return lang.Errorf(at, "the order of the values is in doubt: "+
		"the unknowns sort as %s, and are written in another order", NameList(names)).
		WithHint("give them by name: %c%s%c", brackets[0], strings.Join(pairs, ", "), brackets[1])
}

// formulaFunc returns m as a function of its unknowns. Those in written are in the order of
// the text, and count as parameters even if simplifying removed them.
func formulaFunc(m Math, written ...*graph.Node) *Func {
	fn := graph.NewFunction(nil, m.Node, m.Domain.Guards())
	order := graph.Vars(slices.Concat(written, fn.Roots())...)
	if written != nil && len(order) > len(graph.Vars(written...)) { // the text does not show them all
		order = graph.Vars(slices.Concat(fn.Roots(), written)...)
	}
	params := slices.SortedStableFunc(slices.Values(order), func(a, b *graph.Node) int {
		return naturalOrder(a.Name, b.Name)
	})
	fn = graph.NewFunction(params, m.Node, fn.Guards())
	return &Func{Function: fn, Unordered: !slices.Equal(order, params), isBool: m.Bool}
}

// naturalOrder compares names with their digits read as numbers, so that x2 comes before x10.
func naturalOrder(a, b string) int {
	for a != "" && b != "" {
		restA, restB := strings.TrimLeft(a, "0123456789"), strings.TrimLeft(b, "0123456789")
		digitsA, digitsB := a[:len(a)-len(restA)], b[:len(b)-len(restB)]
		if digitsA == "" || digitsB == "" {
			digitsA, digitsB, restA, restB = a[:1], b[:1], a[1:], b[1:]
		}
		if c := cmp.Or(cmp.Compare(len(digitsA), len(digitsB)), cmp.Compare(digitsA, digitsB)); c != 0 {
			return c
		}
		a, b = restA, restB
	}
	return cmp.Compare(a, b)
}

// evalBound is Eval for a value that leaves its scope: a function of local names has their values put in.
func (s *Scope) evalBound(e lang.Expr) (Value, error) {
	v, err := s.Eval(e)
	if f, ok := v.(*Func); ok && len(f.outer) > 0 {
		return s.formulaOf(f, e.Span())
	}
	return v, err
}

// formulaOf returns the formula of f, in its own unknowns but for those that the surrounding body binds.
func (s *Scope) formulaOf(f *Func, at lang.Span) (Math, error) {
	args := make(map[string]argument, len(f.outer))
	for name, m := range f.outer {
		if param := f.Param(name); param != nil && (!m.Node.Same(param) || m.Domain != nil) {
			args[name] = argument{m, at}
		}
	}
	if len(args) > 0 {
		var err error
		if f, err = s.bind(f, args); err != nil {
			return Math{}, err
		}
	}
	return f.formula(), nil
}

func (f *Func) formula() Math {
	return Math{Node: f.Body(), Domain: graph.DomainFrom(f.Guards()), Bool: f.isBool}
}

// bind returns f with args put in.
func (s *Scope) bind(f *Func, args map[string]argument) (*Func, error) {
	b := graph.Binding{Values: map[string]*graph.Node{}, Sizes: map[string]graph.Dim{}}
	spread := Math{Node: graph.Zero} // stands in for the arrays given for numbers
	var spreadOver []string
	var domains []*graph.Domain
	var at lang.Span
	for _, p := range f.Params() {
		arg, given := args[p.Name]
		if !given {
			continue
		}
		m, err := s.Math(arg.value, arg.at)
		at = arg.at
		if err == nil && !p.Shape.IsScalar() {
			err = s.matchShape(p, m, b.Sizes, at)
		} else if err == nil && !m.Node.Shape.IsScalar() {
			spreadOver = append(spreadOver, p.Name)
			spread, err = JoinShapes(spread, m, at)
		}
		if err != nil {
			return nil, err
		}
		b.Values[p.Name], domains = m.Node, append(domains, m.Domain)
	}
	if len(b.Values) == 0 {
		return &Func{Function: f.Function, Unordered: f.Unordered, isBool: f.isBool}, nil
	}
	if err := checkSizes(f.Function, b.Sizes, at); err != nil {
		return nil, err
	}
	if err := s.spendOnBinding(f, b, at); err != nil {
		return nil, err
	}
	exact := f.Function
	if len(b.Values) == len(f.Params()) && len(f.Varied()) > 0 {
		exact = f.WithBody(stabilize.Zeros([]*graph.Node{f.Body()}, f.Varied())[0])
	}
	bound, err := bindSpread(exact, b, spreadOver, spread.Node.Shape, at)
	if err != nil {
		return nil, err
	}
	guards := graph.Intersect(append(domains, graph.DomainFrom(bound.Guards()))...).Guards()
	if bound.Body().IsClosed() && len(spreadOver) == 0 && len(f.Varied()) > 0 {
		guards = graph.Wholly(guards)
	}
	fn := graph.NewFunction(bound.Params(), bound.Body(), guards).Derived(bound.Body(), bound.Varied())
	return &Func{Function: fn, Unordered: f.Unordered && len(fn.Params()) > 1, isBool: f.isBool}, nil
}

// checkSizes refuses sizes at which an index in f would be out of range.
func checkSizes(f *graph.Function, sizes map[string]graph.Dim, at lang.Span) error {
	for name, least := range graph.LeastSizes(f.Roots()...) {
		if size, ok := sizes[name]; ok && size.Known() && size.N < least {
			return lang.Errorf(at, "the size %s must be at least %d, and this makes it %d", name, least, size.N)
		}
	}
	return nil
}

// bindSpread puts in a binding that gives arrays of the given shape to the scalar parameters named.
func bindSpread(
	f *graph.Function, b graph.Binding, names []string, shape graph.Shape, at lang.Span,
) (*graph.Function, error) {
	if len(names) == 0 {
		return f.Bind(b), nil
	}
	isArray := func(n *graph.Node) bool { return !n.Shape.IsScalar() }
	if !slices.ContainsFunc(graph.OrderWithin((*graph.Node).HasArray, f.Roots()...), isArray) {
		bound := f.Bind(b)
		return bound.WithBody(graph.Broadcast(bound.Body(), shape)), nil
	}
	// The function has arrays of its own, which must not pair up with these: it is called once per entry.
	if shape.Rank != 1 || !shape.Known() || f.Body().Shape.Rank == 2 || shape.Len() > maxSteps/100 {
		return nil, lang.Errorf(at, "%s must be a number here", lang.QuoteName(names[0]))
	}
	arrays := make([]*graph.Node, len(names))
	for k, name := range names {
		arrays[k] = b.Values[name]
	}
	results, params := make([]*graph.Node, shape.Len()), f.Params()
	var guards []graph.Guard
	for i := range results {
		for k, name := range names {
			b.Values[name] = graph.Item(arrays[k], i)
		}
		bound := f.Bind(b)
		results[i], params = bound.Body(), bound.Params()
		if results[i].IsClosed() {
			results[i] = graph.Enforce(results[i], graph.Wholly(bound.Guards()))
		} else {
			guards = append(guards, bound.Guards()...)
		}
	}
	return graph.NewFunction(params, graph.Stack(results...), guards), nil
}
