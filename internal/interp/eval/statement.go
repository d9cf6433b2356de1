package eval

import (
	"context"

	"gdsh/internal/ir/graph"
	"gdsh/lang"
)

// Exec runs one statement, and returns the value to print, if any. A statement that fails changes no name.
func (in *Interpreter) Exec(ctx context.Context, stmt lang.Stmt) (v Value, err error) {
	s := in.Scope(ctx)
	switch stmt := stmt.(type) {
	case *lang.ExprStmt:
		v, err = s.show(stmt.X)
	case *lang.Assign:
		err = s.assign(stmt)
	case *lang.Define:
		in.Set(stmt.Name.Name, &Closure{def: stmt})
	case *lang.Sym:
		err = s.declare(stmt)
	case *lang.Assert:
		err = s.assert(stmt)
	case *lang.For:
		err = in.transaction(func() error { return s.loop(stmt) })
	case *lang.If:
		err = in.transaction(func() error { return s.choose(stmt) })
	case *lang.Break:
		err = errBreak
	}
	if err == nil {
		s.warnOfJoinedNames()
	}
	return v, err
}

// show evaluates an expression to print. A built-in's bare name stands for the built-in.
func (s *Scope) show(e lang.Expr) (Value, error) {
	if name, ok := e.(*lang.Name); ok && s.Lookup(name.Name) == nil && s.in.builtins[name.Name] != nil {
		return s.in.builtins[name.Name], nil
	}
	v, err := s.Compute(e)
	if c, ok := v.(*Closure); ok && len(c.given) > 0 {
		return s.lower(c, e.Span())
	}
	return v, err
}

func (s *Scope) assign(stmt *lang.Assign) error {
	v, err := s.Compute(stmt.Value)
	if err != nil {
		return err
	}
	if v == nil {
		return lang.Errorf(stmt.Value.Span(), "this gives nothing to assign")
	}
	_, isCall := stmt.Value.(*lang.Call)
	if r, ok := v.(*Record); ok && isCall && r.Result != nil && r.Result.Warning() != "" {
		s.warn(lang.Errorf(stmt.Name.Span(), "%s", r.Result.Warning()))
	}
	s.in.Set(stmt.Name.Name, v)
	return nil
}

func (s *Scope) declare(stmt *lang.Sym) error {
	unknowns := make([]*graph.Node, len(stmt.Decls))
	inner := s
	for i, decl := range stmt.Decls {
		var err error
		if unknowns[i], inner, err = inner.declared(decl); err != nil {
			return err
		}
	}
	for size := inner.locals; size != nil; size = size.outer {
		if old := s.in.globals[size.name]; old != nil && !isUnknown(old, size.name) {
			return lang.Errorf(stmt.Span(), "%s is %s, not a size", size.name, old.Kind()).
				WithHint("for its length write len(%s); for a symbolic size choose a name that is free", size.name)
		}
		for _, decl := range stmt.Decls {
			if decl.Name.Name == size.name {
				return lang.Errorf(decl.Name.Span(), "%s is a size here, so it cannot be an unknown too", size.name)
			}
		}
	}
	for size := inner.locals; size != nil; size = size.outer {
		s.in.Set(size.name, size.value)
	}
	s.in.changing.Lock()
	defer s.in.changing.Unlock()
	for _, unknown := range unknowns {
		s.in.globals[unknown.Name], s.in.declared[unknown.Name] = Math{Node: unknown}, unknown
	}
	return nil
}

// isUnknown reports whether v is just the unknown of that name.
func isUnknown(v Value, name string) bool {
	m, isMath := v.(Math)
	return isMath && m.Node.IsVarNamed(name)
}
