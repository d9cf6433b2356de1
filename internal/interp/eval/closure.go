package eval

import (
	"cmp"
	"errors"
	"maps"
	"slices"

	"gdsh/internal/ir/graph"
	"gdsh/lang"
)

// Closure is a function that the user defined, perhaps with some arguments given already.
// Its body is evaluated anew at each use.
type Closure struct {
	def   *lang.Define
	given map[string]argument
}

// argument is a value with the place where it was written.
type argument struct {
	value Value
	at    lang.Span
}

// Kind implements Value.
func (*Closure) Kind() string { return "a function" }

// Name returns the name it was defined with.
func (c *Closure) Name() string { return lang.QuoteName(c.def.Name.Name) }

// Definition returns the statement that defined it.
func (c *Closure) Definition() lang.Span { return c.def.Span() }

// Params returns the names of the parameters that are not given yet.
func (c *Closure) Params() []string {
	var names []string
	for _, p := range c.def.Params {
		if _, given := c.given[p.Name.Name]; !given {
			names = append(names, p.Name.Name)
		}
	}
	return names
}

func (c *Closure) with(args map[string]argument) *Closure {
	maps.Copy(args, c.given)
	return &Closure{def: c.def, given: args}
}

// isSized reports whether the size of a parameter is declared, on it or by sym.
func (c *Closure) isSized(s *Scope, name string) bool {
	return s.in.declared[name] != nil ||
		slices.ContainsFunc(c.def.Params, func(p lang.Decl) bool { return p.Name.Name == name && len(p.Sizes) > 0 })
}

// callKey identifies a call with few arguments, all of them Math.
type callKey struct {
	def      *lang.Define
	nodes    [4]graph.ID
	domains  [4]*graph.Domain
	symbolic *frame
}

// pastCall keeps its arguments alive, since the ID of data is its address.
type pastCall struct {
	closure *Closure
	result  Math
}

// remembered bounds the calls kept per statement. Keeping any makes nested functions that
// each use the last one twice take linear time.
const remembered = 1 << 12

// invoke evaluates the body of c, all of whose arguments are given.
func (s *Scope) invoke(c *Closure, at lang.Span) (Value, error) {
	key, keyed := s.keyOf(c)
	if call, known := s.calls[key]; known && keyed {
		return call.result, nil
	}
	body, _, err := s.enter(c, at)
	if err != nil {
		return nil, err
	}
	v, err := body.evalBound(c.def.Body)
	if err != nil {
		return nil, CalledFrom(err, at)
	}
	if m, isMath := v.(Math); isMath && keyed {
		if len(s.calls) == remembered || s.calls == nil {
			s.calls = map[callKey]pastCall{}
		}
		s.calls[key] = pastCall{c, m}
	}
	return v, nil
}

func (s *Scope) keyOf(c *Closure) (key callKey, ok bool) {
	key.def = c.def
	for key.symbolic = s.frame; key.symbolic != nil && !key.symbolic.symbolic; {
		key.symbolic = key.symbolic.caller
	}
	for i, p := range c.def.Params {
		m, isMath := c.given[p.Name.Name].value.(Math)
		if !isMath || m.Bool || m.PerRow || i >= len(key.nodes) {
			return key, false
		}
		key.nodes[i], key.domains[i] = m.Node.ID, m.Domain
	}
	return key, true
}

// lower returns c as a formula of the parameters that are not given.
func (s *Scope) lower(c *Closure, at lang.Span) (*Func, error) {
	body, params, err := s.enter(c, at)
	if err != nil {
		return nil, err
	}
	m, err := body.EvalMath(c.def.Body)
	if err != nil {
		return nil, CalledFrom(err, at)
	}
	return &Func{Function: graph.NewFunction(params, m.Node, m.Domain.Guards()), Name: c.Name(), isBool: m.Bool}, nil
}

// CalledFrom adds the call at to the chain of an error that has a position.
func CalledFrom(err error, at lang.Span) error {
	positioned, ok := errors.AsType[*lang.Error](err)
	if ok && positioned == err { //nolint:errorlint // a wrapper would be lost
		return positioned.WithCaller(at)
	}
	return err
}

// enter returns the scope of the body of c, and the unknowns that stand for the arguments not given.
func (s *Scope) enter(c *Closure, at lang.Span) (*Scope, []*graph.Node, error) {
	for f := s.frame; f != nil; f = f.caller {
		s.steps++ // so functions that each call the last one twice reach the limit soon
		if f.closure.def == c.def {
			return nil, nil, lang.Errorf(at, "%s calls itself, and functions cannot be recursive", c.Name()).
				WithHint("give the new function another name, or use a comprehension")
		}
	}
	body := &Scope{task: s.task, frame: &frame{closure: c, symbolic: len(c.given) < len(c.def.Params), caller: s.frame}}
	body.binders = s.binders
	bind := func(name string, v Value) {
		body.locals = &binding{name: name, value: v, isParam: true, outer: body.locals}
	}
	for _, p := range c.def.Params {
		if arg, given := c.given[p.Name.Name]; given {
			bind(p.Name.Name, arg.value)
		}
	}
	body.locals.groupSince(nil, len(c.given))
	if err := body.bindSizes(c); err != nil {
		return nil, nil, err
	}
	var unknowns []*graph.Node
	for _, p := range c.def.Params {
		if _, given := c.given[p.Name.Name]; given {
			continue
		}
		unknown := cmp.Or(s.in.declared[p.Name.Name], graph.Var(p.Name.Name, graph.Shape{}))
		if len(p.Sizes) > 0 {
			var err error
			if unknown, body, err = body.declared(p); err != nil {
				return nil, nil, CalledFrom(err, at)
			}
		}
		bind(p.Name.Name, Math{Node: unknown})
		unknowns = append(unknowns, unknown)
	}
	body.locals.groupSince(nil, len(unknowns))
	return body, unknowns, nil
}

// bindSizes checks the given arguments against their declared sizes, and gives the free size names their values.
// It changes s, which must be new.
func (s *Scope) bindSizes(c *Closure) error {
	sizes := map[string]graph.Dim{}
	for _, p := range c.def.Params {
		arg, given := c.given[p.Name.Name]
		if !given || len(p.Sizes) == 0 {
			continue
		}
		unknown, _, err := s.declared(p)
		if err != nil {
			return err
		}
		m, err := s.Math(arg.value, arg.at)
		if err != nil {
			return err
		}
		if err := s.matchShape(unknown, m, sizes, arg.at); err != nil {
			return err
		}
	}
	for _, name := range slices.Sorted(maps.Keys(sizes)) {
		s.locals = s.Bind(name, Math{Node: graph.Size(sizes[name])}).locals
	}
	return nil
}

// matchShape checks that m has the shape of param, and records in sizes what that makes its symbolic sizes.
func (s *Scope) matchShape(param *graph.Node, m Math, sizes map[string]graph.Dim, at lang.Span) error {
	got := m.Node.Shape
	if got.IsScalar() && !m.IsKnown() {
		return s.NeedsArray(m, at, "the parameter "+lang.QuoteName(param.Name))
	}
	for axis, d := range param.Shape.Dims[:min(param.Shape.Rank, got.Rank)] {
		if _, known := sizes[d.Name]; !known && !d.Known() {
			sizes[d.Name], _ = got.Dims[axis].Minus(graph.Fixed(d.N))
		}
	}
	if want := (graph.Binding{Sizes: sizes}).Shape(param.Shape); want != got {
		return lang.Errorf(at, "%s must be %s, and this is %s",
			lang.QuoteName(param.Name), want.Kind(), m.Kind())
	}
	return nil
}
