package eval

import (
	"cmp"
	"context"
	"slices"

	"gdsh/internal/ir/graph"
	"gdsh/lang"
)

// Scope is the place where an expression is evaluated. It is immutable: Bind returns another.
type Scope struct {
	*task
	locals *binding
	frame  *frame // nil outside function bodies
	open   bool   // in a body, yet a name without a value is an unknown

	binders []*Binder // of the loops, equations and integrals around, through all calls, outermost first
}

type binding struct {
	name    string
	value   Value
	isParam bool
	outer   *binding

	group  map[string]*binding // this and those that were bound with it, if they are many
	before *binding            // the group
}

// frame is a call of a user's function.
type frame struct {
	closure  *Closure
	symbolic bool // its parameters are unknowns
	caller   *frame
}

// Context returns the context of the statement.
func (s *Scope) Context() context.Context { return s.ctx }

// Bind returns a scope in which name has the value v.
func (s *Scope) Bind(name string, v Value) *Scope {
	inner := *s
	inner.locals = &binding{name: name, value: v, outer: s.locals}
	return &inner
}

// Open returns a scope in which a name without a value is an unknown, even within a function body.
func (s *Scope) Open() *Scope {
	inner := *s
	inner.open = true
	return &inner
}

// Unknown returns the unknown that name stands for when it is a variable, whatever value it has:
// in the shape of the parameter of that name or as sym declared it, and otherwise a number.
func (s *Scope) Unknown(name string) *graph.Node {
	if b := s.local(name); b != nil {
		if m, ok := b.value.(Math); ok && m.Node.IsVarNamed(name) {
			return m.Node
		} else if ok && b.isParam && s.frame.closure.isSized(s, name) {
			return graph.Var(name, m.Node.Shape)
		}
	} else if sym := s.in.declared[name]; sym != nil {
		return sym
	}
	return graph.Var(name, graph.Shape{})
}

// WithUnknowns returns a scope in which the names of vars stand for them.
func (s *Scope) WithUnknowns(vars ...*graph.Node) *Scope {
	before := s.locals
	for _, v := range vars {
		s = s.Bind(v.Name, Math{Node: v})
	}
	s.locals.groupSince(before, len(vars))
	return s
}

// groupSince indexes the count bindings that are newer than before, if they are many. The last, b, must be new.
func (b *binding) groupSince(before *binding, count int) {
	const many = 16
	if count > many {
		b.group, b.before = make(map[string]*binding, count), before
		for member := b; member != before; member = member.outer {
			b.group[member.name] = cmp.Or(b.group[member.name], member)
		}
	}
}

func (s *Scope) local(name string) *binding {
	for b := s.locals; b != nil; {
		switch {
		case b.group == nil && b.name == name:
			return b
		case b.group == nil:
			b = b.outer
		case b.group[name] != nil:
			return b.group[name]
		default:
			b = b.before
		}
	}
	return nil
}

// InBody reports whether s is within the body of a function.
func (s *Scope) InBody() bool { return s.frame != nil }

// IsLocal reports whether name is a parameter or the variable of a comprehension.
func (s *Scope) IsLocal(name string) bool { return s.local(name) != nil }

// Lookup returns the value of name, a constant's included, or nil.
func (s *Scope) Lookup(name string) Value {
	if b := s.local(name); b != nil {
		return b.value
	}
	if v := s.in.globals[name]; v != nil {
		return v
	}
	return constant(name)
}

// Constants lists the built-in constants.
var Constants = []string{"pi", "e", "inf", "true", "false"}

func constant(name string) Value {
	switch name {
	case "pi":
		return Math{Node: graph.Pi}
	case "e":
		return Math{Node: graph.E}
	case "inf":
		return Math{Node: graph.Inf(1)}
	case "true", "false":
		return Bool(name == "true")
	}
	return nil
}

func (s *Scope) name(e *lang.Name) (Value, error) {
	if b := s.local(e.Name); b != nil {
		return b.value, nil
	}
	switch v := s.Lookup(e.Name).(type) {
	case nil:
		return s.newUnknown(e)
	case Math:
		if v.IsKnown() || s.locals == nil {
			return v, nil
		}
		return s.stored(e, formulaFunc(v))
	case *Func:
		bound := *v
		bound.outer = s.localsAmong(v.Params())
		return &bound, nil
	default:
		return v, nil
	}
}

func (s *Scope) newUnknown(e *lang.Name) (Value, error) {
	if s.frame != nil && !s.open {
		return nil, s.undefined(e)
	}
	unknown := s.seen[e.Name]
	if unknown == nil {
		if s.seen == nil {
			s.seen = map[string]*graph.Node{}
		}
		unknown = graph.Var(e.Name, graph.Shape{})
		s.seen[e.Name], s.unknowns = unknown, append(s.unknowns, e)
	}
	return Math{Node: unknown}, nil
}

// stored returns a stored formula with the local names put in for its unknowns.
func (s *Scope) stored(e *lang.Name, f *Func) (Value, error) {
	f.outer = s.localsAmong(f.Params())
	for caller := s.frame; caller != nil; caller = caller.caller {
		for _, p := range f.Params() {
			if _, bound := f.outer[p.Name]; !bound && caller.symbolic &&
				slices.Contains(caller.closure.Params(), p.Name) {
				return nil, lang.Errorf(e.Span(), "the unknown %s here is not the parameter %s of %s",
					p.Name, p.Name, caller.closure.Name()).
					WithHint("a parameter never reaches into another function: pass it on as an argument")
			}
		}
	}
	return s.formulaOf(f, e.Span())
}

// localsAmong returns the local values that have the names of vars.
func (s *Scope) localsAmong(vars []*graph.Node) map[string]Math {
	values := map[string]Math{}
	for _, v := range vars {
		if b := s.local(v.Name); b != nil {
			if m, ok := b.value.(Math); ok {
				values[v.Name] = m
			}
		}
	}
	return values
}
