package repl

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"gdsh/internal/base/prose"
	"gdsh/internal/interp/eval"
	"gdsh/lang"
)

// complete is the editor's completer: it returns what stays before and after the cursor, and what may go between.
func (sh *session) complete(line string, cursor int) (head string, completions []string, tail string) {
	runes := []rune(line)
	before, tail := string(runes[:cursor]), string(runes[cursor:])
	if strings.Count(before, `"`)%2 == 1 {
		start := strings.LastIndex(before, `"`) + 1
		return before[:start], paths(before[start:]), tail
	}
	head = strings.TrimRightFunc(before, isNamePart)
	word := before[len(head):]
	candidates := sh.candidates(head, word)
	if candidates == nil && word == "" { // as when a pasted line is indented with a tab
		return before, []string{" "}, tail
	}
	candidates = slices.DeleteFunc(candidates, func(name string) bool {
		return !strings.HasPrefix(strings.TrimPrefix(name, "`"), word) || name != prose.Plain(name)
	})
	slices.Sort(candidates)
	return head, slices.Compact(candidates), tail
}

func isNamePart(r rune) bool {
	return r == '_' || unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark)
}

// candidates returns all that could follow head, of which word is typed.
func (sh *session) candidates(head, word string) []string {
	if owner, isField := strings.CutSuffix(head, "."); isField && !strings.HasSuffix(owner, ".") {
		return quoted(sh.fieldsOf(owner))
	}
	if word == "" {
		return nil
	}
	candidates := slices.Concat(quoted(sh.interpreter.Names()), eval.Constants, []string{"sym ", "assert ", "quit"})
	for _, b := range sh.interpreter.Builtins() {
		candidates = append(candidates, b.Name()+"(")
	}
	if b := sh.interpreter.Builtin(enclosingCall(head)); b != nil {
		for _, option := range b.Options() {
			candidates = append(candidates, option+"=")
		}
	}
	if strings.Contains(head, "fit(") {
		for _, name := range sh.interpreter.Names() {
			if t, isTable := sh.interpreter.Get(name).(eval.Table); isTable {
				candidates = append(candidates, quoted(t.Names())...)
			}
		}
	}
	return candidates
}

func quoted(names []string) []string {
	var texts []string
	for _, name := range names {
		texts = append(texts, lang.QuoteName(name))
	}
	return texts
}

// fieldsOf returns the fields or columns of the name, or chain of fields, that text ends in.
func (sh *session) fieldsOf(text string) []string {
	chain := text[len(strings.TrimRightFunc(text, func(r rune) bool { return r == '.' || isNamePart(r) })):]
	names := strings.Split(chain, ".")
	v := sh.interpreter.Get(lang.NormalName(names[0]))
	for _, name := range names[1:] {
		record, ok := v.(*eval.Record)
		if !ok {
			return nil
		}
		field, _ := record.Field(name)
		v, _ = field.Value()
	}
	switch v := v.(type) {
	case *eval.Record:
		return v.Names()
	case eval.Table:
		return v.Names()
	}
	return nil
}

// enclosingCall returns the name before the innermost bracket that is still open in text.
func enclosingCall(text string) string {
	var open []int
	for i, r := range text {
		if r == '(' {
			open = append(open, i)
		} else if r == ')' && len(open) > 0 {
			open = open[:len(open)-1]
		}
	}
	if len(open) == 0 {
		return ""
	}
	text = text[:open[len(open)-1]]
	return text[len(strings.TrimRightFunc(text, isNamePart)):]
}

// paths returns the files and folders whose path starts with prefix.
func paths(prefix string) []string {
	folder, start := filepath.Split(prefix)
	entries, _ := os.ReadDir(filepath.Join(folder, "."))
	var found []string
	for _, entry := range entries {
		name := entry.Name()
		if !strings.HasPrefix(name, start) || start == "" && name[0] == '.' || lang.QuoteText(name) != `"`+name+`"` {
			continue
		}
		if entry.IsDir() {
			name += "/"
		}
		found = append(found, folder+name)
	}
	return found
}
