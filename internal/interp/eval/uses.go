package eval

import (
	"slices"
	"strings"

	"gdsh/internal/ir/number"
	"gdsh/lang"
)

// inspectNames is lang.Inspect for a visitor to which a term with the names of an earlier one has nothing to show.
func inspectNames(e lang.Expr, visit func(lang.Node) bool) {
	lang.Inspect(e, func(n lang.Node) bool {
		_, isVariant := n.(*lang.Variant)
		return !isVariant && visit(n)
	})
}

// EachUse calls visit with each name that e takes a value from, other than the built-in constants and the names
// that are hidden in e. It goes on into the bodies of the user's functions that e names.
func (s *Scope) EachUse(e lang.Expr, hidden func(name string) bool, visit func(name string, v Value)) {
	entered := map[*lang.Define]bool{}
	var walk func(s *Scope, e lang.Expr, hidden func(string) bool)
	walk = func(s *Scope, e lang.Expr, hidden func(string) bool) {
		var loopNames []string
		inspectNames(e, func(n lang.Node) bool {
			if loop, ok := n.(*lang.Comprehension); ok {
				for _, clause := range loop.Clauses {
					if clause.Var != nil {
						loopNames = append(loopNames, clause.Var.Name)
					}
				}
			}
			name, ok := n.(*lang.Name)
			if !ok || !s.IsLocal(name.Name) && s.in.globals[name.Name] == nil ||
				hidden(name.Name) || slices.Contains(loopNames, name.Name) {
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

// warnOfLikelyVariables points out each name in the formula e that has a number for its value, though by custom it
// would be a variable of f: x, y, z or w, or x1 beside the unknown x2.
func (s *Scope) warnOfLikelyVariables(e lang.Expr, f *Func) {
	stem := func(name string) string { return strings.TrimRight(name, "0123456789") }
	numbered := map[string]bool{}
	for _, p := range f.Params() {
		if p.Name != stem(p.Name) {
			numbered[stem(p.Name)] = true
		}
	}
	isLikely := func(name string) bool {
		return slices.Contains([]string{"x", "y", "z", "w"}, name) || name != stem(name) && numbered[stem(name)]
	}
	told := map[string]bool{}
	inspectNames(e, func(n lang.Node) bool {
		if name, isName := n.(*lang.Name); isName && len(f.Params()) > 0 && !told[name.Name] {
			m, isMath := s.in.globals[name.Name].(Math)
			if isMath && m.IsKnown() && m.Node.Shape.IsScalar() && isLikely(name.Name) {
				told[name.Name] = true
				s.warn(lang.Errorf(name.Span(), "%s is %s here, not a variable", name.Name,
					number.Brief(m.Array().Data[0])).WithHint("sym %s makes it an unknown again", name.Name))
			}
		}
		_, isLoop := n.(*lang.Comprehension)
		return !isLoop
	})
}
