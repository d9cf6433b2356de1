// Package display writes values for people, as short aligned text, and for programs, as JSON.
package display

import (
	"fmt"
	"strings"

	"gdsh/internal/base/prose"
	"gdsh/internal/interp/eval"
	"gdsh/internal/ir/graph"
	"gdsh/internal/ir/number"
	"gdsh/internal/sym/format"
	"gdsh/lang"
)

// maxFormula bounds the printed length of a formula, in numbers, names and operations.
const maxFormula = 1_000_000

// errTooLong reports a formula past maxFormula.
var errTooLong = fmt.Errorf("this formula is too long to print: the limit is %d symbols; "+
	"give it a name, and evaluate or export it", maxFormula)

// Screen describes where text goes.
type Screen struct {
	Width, Height int
	Colour        bool
}

// Drawing is a value that draws itself.
type Drawing interface {
	eval.Value
	Draw(Screen) string
}

// Text returns v, which has no work pending, as a person reads it.
func Text(v eval.Value, screen Screen) (string, error) {
	switch v := v.(type) {
	case eval.Text:
		return prose.Plain(string(v)), nil
	case Drawing:
		return strings.TrimSuffix(v.Draw(screen), "\n"), nil
	case eval.Table:
		return strings.TrimSuffix(v.Render(screen.Width), "\n"), nil
	case *eval.Record:
		if v.Result != nil {
			return prose.Plain(strings.TrimSuffix(v.Result.Report(), "\n")), nil
		}
		return record(v, screen)
	case eval.List:
		return list(v, screen)
	case eval.Column:
		return list(eval.Texts(v.Texts()), screen)
	case eval.Math:
		if entries := v.Array(); entries != nil {
			return Array(entries, v.Bool, screen.Width), nil
		}
	}
	text, err := source(v, screen.Width)
	return prose.Plain(text + hiddenConditions(v)), err
}

// source returns the text of a value that is written as in the language.
func source(v eval.Value, width int) (string, error) {
	switch v := v.(type) {
	case eval.Math:
		return formula(v.Node, width)
	case *eval.Func:
		return formula(v.Written(), width)
	case *eval.Closure:
		return v.Definition().Text(), nil
	case eval.Distribution:
		return v.String(), nil
	case *eval.Builtin:
		return v.Signature, nil
	case eval.Range:
		return number.Text(v.Low) + ".." + number.Text(v.High), nil
	}
	return eval.KindOf(v), nil
}

func formula(n *graph.Node, width int) (string, error) {
	if format.Symbols(n) > maxFormula {
		return "", errTooLong
	}
	return format.Within(n, width), nil
}

// inner returns the text of a value within another, where a text needs its quotes.
func inner(v eval.Value, screen Screen) (string, error) {
	if text, ok := v.(eval.Text); ok {
		return lang.QuoteText(string(text)), nil
	}
	text, err := Text(v, screen)
	return strings.TrimSuffix(text, prose.Plain(hiddenConditions(v))), err // a comment would hide what follows
}

func record(r *eval.Record, screen Screen) (string, error) {
	fields, err := shortened(len(r.Fields), longestRecord, func(i int) (string, error) {
		v, err := r.Fields[i].Value()
		if err != nil {
			return "", err
		}
		text, err := inner(v, screen)
		label := prose.Plain(lang.QuoteName(r.Fields[i].Name)) + ": "
		return label + indent(text, prose.Width(label)), err
	})
	return enclose("{", fields, "}", screen.Width), err
}

func list(l eval.List, screen Screen) (string, error) {
	items, err := shortened(len(l), longestList, func(i int) (string, error) { return inner(l[i], screen) })
	text := enclose("[", items, "]", screen.Width)
	if len(l) > longestList {
		text += fmt.Sprintf("  (%d items)", len(l))
	}
	return text, err
}

// The lengths past which the middle is left out.
const (
	longestRecord = 60
	longestList   = 20
)

// shortened returns count items, or the first and last few if there are more than longest.
func shortened(count, longest int, item func(i int) (string, error)) ([]string, error) {
	var texts []string
	for _, i := range Ends(count, longest, longest/4) {
		if i < 0 {
			texts = append(texts, ellipsis)
			continue
		}
		text, err := item(i)
		if err != nil {
			return nil, err
		}
		texts = append(texts, text)
	}
	return texts, nil
}

// enclose puts items on one line if they fit, and else one on each.
func enclose(left string, items []string, right string, width int) string {
	line := left + strings.Join(items, ", ") + right
	if prose.Width(line) <= width && !strings.Contains(line, "\n") {
		return line
	}
	return left + indent(strings.Join(items, ",\n"), 1) + right
}

// Exactly is Text, but gives a lone number in full, so that two that differ look different.
func Exactly(v eval.Value, screen Screen) (string, error) {
	if m, ok := v.(eval.Math); ok && m.IsKnown() && m.Node.Shape.IsScalar() {
		return entry(m.Array().Data[0], m.Bool, -1), nil
	}
	return inner(v, screen)
}

// IsWhole reports whether Text gives all there is to say of v: a formula, a function or a report, not data cut short.
func IsWhole(v eval.Value) bool {
	if r, ok := v.(*eval.Record); ok {
		return r.Result != nil
	}
	return eval.IsFormula(v)
}
