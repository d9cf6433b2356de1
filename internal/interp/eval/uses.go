package eval

import (
	"slices"

	"gdsh/lang"
)

// EachUse calls visit with each name that e takes a value from, other than the built-in constants and the names
// that are hidden in e. It goes on into the bodies of the user's functions that e names.
func (s *Scope) EachUse(e lang.Expr, hidden func(name string) bool, visit func(name string, v Value)) {
	entered := map[*lang.Define]bool{}
	var walk func(s *Scope, e lang.Expr, hidden func(string) bool)
	walk = func(s *Scope, e lang.Expr, hidden func(string) bool) {
		var loopNames []string
		lang.Inspect(e, func(n lang.Node) bool {
			if loop, ok := n.(*lang.Comprehension); ok {
				for _, clause := range loop.Clauses {
					if clause.Var != nil {
						loopNames = append(loopNames, clause.Var.Name)
					}
				}
			}
			name, ok := n.(*lang.Name)
			if !ok || hidden(name.Name) || slices.Contains(loopNames, name.Name) ||
				!s.IsLocal(name.Name) && s.in.globals[name.Name] == nil {
				return true
			}
			v := s.Lookup(name.Name)
			visit(name.Name, v)
			if c, ok := v.(*Closure); ok && !entered[c.def] {
				entered[c.def] = true
				walk(&Scope{task: s.task}, c.def.Body, func(name string) bool {
					return slices.ContainsFunc(c.def.Params, func(p lang.Decl) bool { return p.Name.Name == name })
				})
			}
			return true
		})
	}
	walk(s, e, hidden)
}
