package display

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"gdsh/internal/base/prose"
	"gdsh/internal/interp/eval"
	"gdsh/internal/ir/array"
	"gdsh/internal/ir/number"
)

// JSON writes v, which has no work pending, as one line of JSON.
func JSON(ctx context.Context, w io.Writer, v eval.Value) error {
	e := encoder{ctx: ctx, Writer: bufio.NewWriter(w)}
	e.value(v)
	if e.err != nil {
		return e.err
	}
	e.put("\n")
	return e.Flush()
}

// encoder keeps its first error.
type encoder struct {
	*bufio.Writer
	ctx context.Context
	err error
}

func (e *encoder) put(text string) {
	if _, err := e.WriteString(text); e.err == nil {
		e.err = err
	}
}

func (e *encoder) value(v eval.Value) {
	switch v := v.(type) {
	case eval.Text:
		e.text(string(v))
		return
	case eval.List:
		e.sequence("[", len(v), "]", func(i int) { e.value(v[i]) })
		return
	case eval.Column:
		e.sequence("[", v.Len(), "]", func(i int) { e.value(eval.Cell(v.Column, i)) })
		return
	case eval.Table:
		e.sequence("[", v.Len(), "]", func(i int) { e.record(v.Row(i)) })
		return
	case *eval.Record:
		e.record(v)
		return
	case Drawing:
		e.text(v.Draw(Screen{Width: 80, Height: 24}))
		return
	case eval.Math:
		if entries := v.Array(); entries != nil {
			e.array(entries, v.Bool)
			return
		}
	case nil:
		e.put("null")
		return
	}
	text, err := source(v, math.MaxInt)
	e.text(text)
	if e.err == nil {
		e.err = err
	}
}

func (e *encoder) sequence(left string, count int, right string, item func(i int)) {
	e.put(left)
	for i := 0; i < count && e.err == nil; i++ {
		if i > 0 {
			e.put(",")
		}
		item(i)
		if i%1024 == 1023 && e.err == nil {
			e.err = e.ctx.Err()
		}
	}
	e.put(right)
}

func (e *encoder) record(r *eval.Record) {
	fields := slices.DeleteFunc(slices.Clone(r.Fields), func(f eval.Field) bool { return f.Bulky })
	e.sequence("{", len(fields), "}", func(i int) {
		v, _ := fields[i].Value() // only a bulky field can fail
		e.text(fields[i].Name)
		e.put(":")
		e.value(v)
	})
}

func (e *encoder) array(a *array.Array, isBool bool) {
	entries := func(xs []float64) { e.sequence("[", len(xs), "]", func(i int) { e.number(xs[i], isBool) }) }
	switch a.Rank {
	case 0:
		e.number(a.Data[0], isBool)
	case 1:
		entries(a.Data)
	default:
		e.sequence("[", a.Rows, "]", func(i int) { entries(a.Row(i)) })
	}
}

func (e *encoder) number(x float64, isBool bool) {
	switch {
	case array.IsMissing(x):
		e.put("null")
	case !number.IsFinite(x):
		e.text(number.Text(x))
	case isBool:
		e.put(strconv.FormatBool(x != 0))
	default:
		e.put(number.Text(x))
	}
}

func (e *encoder) text(text string) {
	if !strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' || r == '"' || r == '\\' }) {
		e.put(`"` + text + `"`)
		return
	}
	var quoted bytes.Buffer
	encoder := json.NewEncoder(&quoted)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(text); e.err == nil {
		e.err = err
	}
	// What Plain spells out, it spells as JSON does.
	e.put(prose.Plain(string(bytes.TrimSpace(quoted.Bytes()))))
}
