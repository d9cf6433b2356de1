package eval

import (
	"slices"

	"gdsh/internal/ir/graph"
	"gdsh/lang"
)

// EvalFunction returns e, a function or a formula, as a Func. The names in variables are unknowns in e,
// whatever their values. Within a function body so are the arguments that have unknowns in them, or all
// arguments if no variables are named; they are put in when the result serves as a formula.
func (s *Scope) EvalFunction(e lang.Expr, variables ...string) (*Func, error) {
	inner, outer := s.withVariables(e, variables)
	v, err := inner.evalCallable(e)
	if err != nil {
		return nil, err
	}
	f, err := s.functionOf(v, e, inner, outer)
	if _, isMath := v.(Math); isMath && len(variables) == 0 && s.locals == nil {
		s.warnOfLikelyVariables(e, f)
	}
	return f, err
}

// withVariables returns the scope in which EvalFunction evaluates e, and the local values that it hides.
func (s *Scope) withVariables(e lang.Expr, variables []string) (inner *Scope, outer map[string]Math) {
	outer = map[string]Math{}
	var unknowns []*graph.Node
	for b := s.locals; b != nil; b = b.outer {
		m, isMath := b.value.(Math)
		listed := slices.Contains(variables, b.name)
		if isMath && s.local(b.name) == b &&
			(listed || b.isParam && (m.Node.HasVar() || len(variables) == 0 && !s.open)) {
			unknown := s.Unknown(b.name)
			if !listed && len(variables) > 0 {
				unknown = graph.Var(b.name, m.Node.Shape)
			}
			unknowns, outer[b.name] = append(unknowns, unknown), m
		}
	}
	for _, name := range variables {
		if _, done := outer[name]; !done && s.Lookup(name) != nil && !s.namesFunction(e, name) {
			unknowns = append(unknowns, s.Unknown(name))
		}
	}
	return s.WithUnknowns(unknowns...), outer
}

// functionOf returns v, which is the value of e in the inner scope, as a Func.
func (s *Scope) functionOf(v Value, e lang.Expr, inner *Scope, outer map[string]Math) (*Func, error) {
	if m, isMath := v.(Math); isMath {
		f := formulaFunc(m, inner.writtenUnknowns(e)...)
		f.outer = outer
		return f, checkDistinct(f, e.Span())
	}
	f, err := inner.Function(v, e.Span())
	if err != nil {
		return nil, err
	}
	return s.withOuter(f, outer, e.Span())
}

// namesFunction reports whether e is just name, and that is a function.
func (s *Scope) namesFunction(e lang.Expr, name string) bool {
	bare, isName := e.(*lang.Name)
	_, isMath := s.Lookup(name).(Math)
	return isName && bare.Name == name && !isMath
}

// evalCallable is Eval, but the bare name of a built-in of one argument is that function of x.
func (s *Scope) evalCallable(e lang.Expr) (Value, error) {
	name, isName := e.(*lang.Name)
	if !isName || s.Lookup(name.Name) != nil || !s.in.builtins[name.Name].isElementary() {
		return s.Eval(e)
	}
	call := s.newCall(s.in.builtins[name.Name], e.Span(), []lang.Expr{e})
	call.Args[0].value = Math{Node: graph.Var("x", graph.Shape{})}
	v, err := call.run()
	if m, ok := v.(Math); ok {
		f := formulaFunc(m)
		f.Name = name.Name
		return f, nil
	}
	return v, err
}

// withOuter puts the surrounding body's arguments back into f, where they are not its own parameters.
// Those that are wait until it serves as a formula, so that g(x) = diff(f, x) has a value at each x.
func (s *Scope) withOuter(f *Func, outer map[string]Math, at lang.Span) (*Func, error) {
	if s.locals == nil {
		return f, nil
	}
	args, params := map[string]argument{}, slices.Clone(f.Params())
	for _, v := range graph.Vars(f.Roots()...) {
		if m, ok := outer[v.Name]; ok && f.Param(v.Name) == nil {
			args[v.Name], params = argument{m, at}, append(params, v)
		}
	}
	widened := f.With(graph.NewFunction(params, f.Body(), f.Guards()).Derived(f.Body(), f.Varied()))
	bound, err := s.bind(widened, args)
	if err != nil {
		return nil, err
	}
	bound.Name, bound.outer = f.Name, s.localsAmong(f.Params())
	return bound, nil
}

// Function returns v, a function or a formula, as a Func.
func (s *Scope) Function(v Value, at lang.Span) (*Func, error) {
	switch v := v.(type) {
	case *Func:
		return v, nil
	case *Closure:
		return s.lower(v, at)
	case Math, List:
		m, err := s.Math(v, at)
		if err != nil {
			return nil, err
		}
		f := formulaFunc(m)
		return f, checkDistinct(f, at)
	}
	return nil, lang.Errorf(at, "this must be a function or a formula, and it is %s", KindOf(v))
}

// checkDistinct refuses a formula put together from unknowns of one name and different shapes.
func checkDistinct(f *Func, at lang.Span) error {
	params := f.Params()
	for i := 1; i < len(params); i++ {
		if a, b := params[i-1], params[i]; a.Name == b.Name {
			return lang.Errorf(at, "%s is both %s and %s here",
				lang.QuoteName(a.Name), a.Shape.Kind(), b.Shape.Kind()).
				WithHint("a stored formula keeps the shapes it was made with: declare the size, then define it again")
		}
	}
	return nil
}

// writtenUnknowns returns the unknowns that e names, in order, leaving out what may be bound within it.
func (s *Scope) writtenUnknowns(e lang.Expr) []*graph.Node {
	var unknowns []*graph.Node
	var visit func(lang.Node) bool
	visit = func(n lang.Node) bool {
		switch n := n.(type) {
		case *lang.Name:
			if m, ok := s.Lookup(n.Name).(Math); ok && (s.local(n.Name) != nil || m.Node.IsVarNamed(n.Name)) {
				unknowns = append(unknowns, m.Node)
			} else if s.Lookup(n.Name) == nil {
				unknowns = append(unknowns, graph.Var(n.Name, graph.Shape{}))
			}
		case *lang.Call:
			if name, ok := n.Func.(*lang.Name); ok && s.Lookup(name.Name) == nil &&
				s.in.builtins[name.Name].isElementary() &&
				len(n.Args) == 1 {
				inspectNames(n.Args[0], visit)
			}
			return false
		case *lang.Comprehension, *lang.Prime, *lang.Field, *lang.Index:
			return false
		}
		return true
	}
	inspectNames(e, visit)
	return unknowns
}
