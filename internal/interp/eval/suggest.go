package eval

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"gdsh/internal/ir/graph"
	"gdsh/lang"
)

// undefined returns the error for a name that must have a value and has none.
func (s *Scope) undefined(e *lang.Name) *lang.Error {
	err := lang.Errorf(e.Span(), "%s has no value", e.Span().Text())
	if parts := splitInto(e.Name, s.inUse); parts != nil {
		return err.WithHint("did you mean %s?", strings.Join(parts, "*"))
	}
	if near := Nearest(e.Name, s.valueNames()); near != "" {
		return err.WithHint("did you mean %s?", lang.QuoteName(near))
	}
	if habit := valueHabits[e.Name]; habit != "" {
		return err.WithHint("%s", habit)
	}
	return err.WithHint("give it one, make it a parameter, or declare it an unknown: sym %s", e.Span().Text())
}

// notAFunction returns the error for a call of a name that is no function.
func (s *Scope) notAFunction(call *lang.Call, e *lang.Name, v Value) *lang.Error {
	err := lang.Errorf(e.Span(), "%s is %s, not a function", e.Span().Text(), KindOf(v))
	if v == nil {
		err = lang.Errorf(e.Span(), "there is no function %s", e.Span().Text())
		// A short name may well be a factor, as in c(x + 1).
		if habit := functionHabits[e.Name]; habit != "" && (len(e.Name) > 1 || len(call.Args) > 1) {
			return err.WithHint("%s", habit)
		}
		if near := cmp.Or(Nearest(e.Name, s.in.Names()), s.misspeltBuiltin(e.Name)); near != "" {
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

// misspeltBuiltin returns the built-in that name is one slip away from, or "". A name of its own, such as cov for
// cos, is no slip: so well-known names are left alone, and a letter may be wrong only in a long name.
func (s *Scope) misspeltBuiltin(name string) string {
	const long = 5
	if slices.Contains(strings.Fields(otherFunctions), name) {
		return ""
	}
	typed := []rune(strings.ToLower(name))
	for _, builtin := range slices.Sorted(maps.Keys(s.in.builtins)) {
		other := []rune(strings.ToLower(builtin))
		isSwap := slices.Equal(slices.Sorted(slices.Values(typed)), slices.Sorted(slices.Values(other)))
		isRepeat := slices.Equal(slices.Compact(slices.Clone(typed)), slices.Compact(slices.Clone(other)))
		if editDistance(typed, other) <= 1 && (isSwap || isRepeat || max(len(typed), len(other)) >= long) {
			return builtin
		}
	}
	return ""
}

func noSuchOption(b *Builtin, name *lang.Name) *lang.Error {
	err := NoSuch(name.Span(), "option", name.Name, b.Options())
	err.Message += " for " + b.Name()
	if ours := optionHabits[name.Name]; slices.Contains(b.Options(), ours) {
		return err.WithHint("here it is %s=", ours)
	}
	return err
}

// NeedsValue returns the error for a formula where something known, such as "a number", is needed.
func NeedsValue(m Math, at lang.Span, needed string) error {
	f := formulaFunc(m)
	if len(f.Params()) == 0 {
		return lang.Errorf(at, "this must be %s, and its size is symbolic", needed)
	}
	name := f.Params()[0].Name
	err := lang.Errorf(at, "this must be %s, and %s has no value", needed, lang.QuoteName(name))
	if habit := valueHabits[name]; habit != "" {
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
	return s.seen[name] != nil || isMath && (constant(name) == nil || name == "pi")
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
