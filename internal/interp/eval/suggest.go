package eval

import (
	"maps"
	"slices"
	"strings"

	"gdsh/internal/ir/graph"
	"gdsh/lang"
)

// habits are names from other languages, and what to write here.
var habits = map[string]string{
	"np": prefixHint, "numpy": prefixHint, "math": prefixHint, "jnp": prefixHint, "torch": prefixHint,
	"sp": prefixHint, "sympy": prefixHint, "scipy": prefixHint, "Math": prefixHint,
	"pow": "write x^y", "power": "write x^y", "square": "write x^2", "transpose": "write A.T", "matmul": "write A@B",
	"arcsin": "write asin", "arccos": "write acos", "arctan": "write atan", "arange": "write range",
	"maximum": "write max(a, b)", "minimum": "write min(a, b)", "array": "write the list alone: [1, 2, 3]",
	"ceil": "write -floor(-x)", "round": "write floor(x + 0.5)", "var": "write std(x)^2",
	"sec": "write 1/cos(x)", "csc": "write 1/sin(x)", "cot": "write cos(x)/sin(x)", "erfc": "write 1 - erf(x)",
	"gradient": "write grad", "derivative": "write diff", "length": "write len", "size": "write len or shape",
	"rand": "write random", "randn": "write normal", "True": "write true", "False": "write false",
	"read_csv": "write load", "curve_fit": "write fit(y ~ model)", "digamma": "write polygamma(0, x)",
	"dx": "for d/dx, write diff(f, x)", "None": "to make a vector a column, write columns(v)",
}

const prefixHint = "functions need no prefix here: write sin(x), not np.sin(x)"

// undefined returns the error for a name that must have a value and has none.
func (s *Scope) undefined(e *lang.Name) *lang.Error {
	err := lang.Errorf(e.Span(), "%s has no value", e.Span().Text())
	if parts := splitInto(e.Name, s.inUse); parts != nil {
		return err.WithHint("did you mean %s?", strings.Join(parts, "*"))
	}
	if near := Nearest(e.Name, s.valueNames()); near != "" {
		return err.WithHint("did you mean %s?", lang.QuoteName(near))
	}
	if habit := habits[e.Name]; habit != "" {
		return err.WithHint("%s", habit)
	}
	return err.WithHint("give it one, make it a parameter, or declare it an unknown: sym %s", e.Span().Text())
}

// notAFunction returns the error for a call of a name that is no function.
func (s *Scope) notAFunction(call *lang.Call, e *lang.Name, v Value) *lang.Error {
	err := lang.Errorf(e.Span(), "%s is %s, not a function", e.Span().Text(), KindOf(v))
	if v == nil {
		err = lang.Errorf(e.Span(), "there is no function %s", e.Span().Text())
		names := slices.Concat(s.in.Names(), slices.Sorted(maps.Keys(s.in.builtins)))
		if habit := habits[e.Name]; habit != "" {
			return err.WithHint("%s", habit)
		}
		if near := Nearest(e.Name, names); near != "" {
			return err.WithHint("did you mean %s?", lang.QuoteName(near))
		}
		if len([]rune(e.Name)) > 2 { // too long to be meant as a factor
			return err.WithHint(`define it, as in %s(x) = ..., or see help("all")`, e.Span().Text())
		}
	}
	m, isMath := v.(Math)
	if len(call.Args) != 1 || len(call.Named) > 0 || v != nil && !isMath {
		return err
	}
	name, inner := e.Span().Text(), call.Args[0].Span().Brief()
	if isMath && !m.Node.Shape.IsScalar() {
		return err.WithHint("did you mean %s[%s] or %s*(%s)?", name, inner, name, inner)
	}
	return err.WithHint("did you mean %s*(%s)?", name, inner)
}

// NeedsValue returns the error for a formula where something known, such as "a number", is needed.
func NeedsValue(m Math, at lang.Span, needed string) error {
	f := formulaFunc(m)
	if len(f.Params()) == 0 {
		return lang.Errorf(at, "this must be %s, and its size is symbolic", needed)
	}
	name := f.Params()[0].Name
	err := lang.Errorf(at, "this must be %s, and %s has no value", needed, lang.QuoteName(name))
	if habit := habits[name]; habit != "" {
		return err.WithHint("%s", habit)
	}
	return err
}

// NeedsArray returns the error for an array operation on m, a scalar formula, showing how to declare a size.
func (s *Scope) NeedsArray(m Math, at lang.Span, operation string) error {
	err := lang.Errorf(at, "%s needs a vector or a matrix, and this is a number", operation)
	vars := slices.DeleteFunc(graph.Vars(m.Node), func(v *graph.Node) bool { return !v.Shape.IsScalar() })
	switch {
	case len(vars) == 0 && operation == "@":
		return err.WithHint("* multiplies by a number; two vectors give a number with @, and a matrix with outer(a, b)")
	case len(vars) == 0:
		return err
	}
	name := lang.QuoteName(vars[0].Name)
	err = lang.Errorf(at, "%s needs a vector or a matrix, and %s is a number unless its size is declared",
		operation, name)
	for f := s.frame; f != nil; f = f.caller {
		if params := f.closure.Params(); f.symbolic && slices.Contains(params, vars[0].Name) {
			params[slices.Index(params, vars[0].Name)] += "[n]"
			return err.WithHint("declare it, with a number for n if it is known: %s(%s) = ...",
				f.closure.Name(), strings.Join(params, ", "))
		}
	}
	return err.WithHint("declare it, with a number for n if it is known: sym %s[n]", name)
}

// NoVariables returns the error for a command on e, a formula in which every name has a value.
func (s *Scope) NoVariables(e lang.Expr) error {
	err := lang.Errorf(e.Span(), "this has no variables")
	var valued *lang.Name
	lang.Inspect(e, func(n lang.Node) bool {
		if name, ok := n.(*lang.Name); ok && valued == nil {
			if _, isMath := s.in.globals[name.Name].(Math); isMath {
				valued = name
			}
		}
		return true
	})
	switch valued {
	case nil:
		return err
	case e:
		return err.WithHint("every name had a value when it was made; define it as a function, as in f(x) = ...")
	}
	return err.WithHint("%[1]s has a value; sym %[1]s makes it an unknown again", valued.Span().Text())
}

func (s *Scope) valueNames() []string {
	var names []string
	for b := s.locals; b != nil; b = b.outer {
		names = append(names, b.name)
	}
	return slices.Concat(names, s.in.Names(), Constants)
}

func (s *Scope) inUse(name string) bool {
	_, isMath := s.Lookup(name).(Math)
	return s.seen[name] || isMath && (constant(name) == nil || name == "pi")
}

// warnOfJoinedNames remarks on each unknown that is spelt like a product of other names.
func (s *Scope) warnOfJoinedNames() {
	for _, e := range s.unknowns {
		if parts := splitInto(e.Name, s.inUse); parts != nil {
			s.warn(lang.Errorf(e.Span(), "%s is one unknown, not a product", e.Name).
				WithHint("if you meant the product, write %s", strings.Join(parts, "*")))
		}
	}
}

// splitInto returns two or more known names that spell name, or nil.
func splitInto(name string, known func(string) bool) []string {
	const longest = 16
	for i := 1; i < len(name) && len(name) <= longest; i++ {
		switch head, tail := name[:i], name[i:]; {
		case !known(head):
		case known(tail):
			return []string{head, tail}
		default:
			if rest := splitInto(tail, known); rest != nil {
				return append([]string{head}, rest...)
			}
		}
	}
	return nil
}

// Nearest returns the candidate that name is most likely a slip for, or "".
func Nearest(name string, candidates []string) string {
	typed := []rune(strings.ToLower(name))
	best, least := "", min(len(typed)/3, 2)+1
	for _, candidate := range candidates {
		other := []rune(strings.ToLower(candidate))
		if max(len(other)-len(typed), len(typed)-len(other)) >= least {
			continue
		}
		if d := editDistance(typed, other); d < least && candidate != name {
			best, least = candidate, d
		}
	}
	return best
}

// editDistance counts the insertions, deletions, changes and swaps of neighbours that turn a into b.
func editDistance(a, b []rune) int {
	older, previous, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range a {
		older, previous, row = previous, row, older
		row[0] = i + 1
		for j := range b {
			row[j+1] = min(previous[j+1], row[j], previous[j]) + 1
			if a[i] == b[j] {
				row[j+1] = previous[j]
			} else if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], older[j-1]+1)
			}
		}
	}
	return row[len(b)]
}

// NoSuch returns the error for a name that is not among those a thing has, such as a record's fields.
func NoSuch(at lang.Span, what, name string, names []string) *lang.Error {
	err := lang.Errorf(at, "there is no %s %s", what, lang.QuoteName(name))
	switch near := Nearest(name, names); {
	case near != "":
		return err.WithHint("did you mean %s?", lang.QuoteName(near))
	case len(names) == 0:
		return err
	}
	return err.WithHint("the choices are %s", NameList(names))
}

// NameList joins names for a message, and cuts a long list short.
func NameList(names []string) string {
	const most = 20
	quoted := make([]string, min(len(names), most))
	for i := range quoted {
		quoted[i] = lang.QuoteName(names[i])
	}
	if len(names) > most {
		quoted = append(quoted, "...")
	}
	return strings.Join(quoted, ", ")
}
