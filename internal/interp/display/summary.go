package display

import (
	"strings"

	"gdsh/internal/base/prose"
	"gdsh/internal/interp/eval"
	"gdsh/internal/ir/op"
	"gdsh/internal/sym/format"
)

// Summary returns one short line on the value of a name.
func Summary(name string, v eval.Value) string {
	const width = 76
	var text string
	switch v := v.(type) {
	case eval.Math:
		text = mathSummary(name, v)
	case *eval.Func:
		text = "a function of " + strings.Join(v.ParamNames(), ", ") + ": " + format.Brief(v.Body())
	case eval.Table:
		text = "a table of " + prose.Count(v.Len(), "row") + ": " + strings.Join(v.Names(), ", ")
	case *eval.Record:
		text = "a record: " + strings.Join(v.Names(), ", ")
		if v.Result != nil {
			text, _, _ = strings.Cut(v.Result.Report(), "\n")
		}
	case eval.List:
		text = "a list of " + prose.Count(len(v), "item")
	case Drawing, eval.Column:
		text = v.Kind()
	default:
		text, _ = inner(v, Screen{Width: width})
	}
	return prose.Ruler().Truncate(prose.Plain(strings.Join(strings.Fields(text), " ")), width, ellipsis)
}

func mathSummary(name string, m eval.Math) string {
	switch {
	case m.Node.Op == op.Size:
		return "a symbolic size"
	case m.Node.IsVarNamed(name):
		return "unknown: " + m.Node.Shape.Kind()
	case !m.IsKnown():
		return format.Brief(m.Node)
	case m.Node.Shape.IsScalar():
		return Array(m.Array(), m.Bool, 0)
	}
	return m.Kind()
}
