package builtin

import (
	"math"

	"gdsh/internal/interp/display"
	"gdsh/internal/interp/eval"
)

func asText(c *eval.Call) (eval.Value, error) {
	v, err := c.Args[0].Computed()
	if _, isText := v.(eval.Text); isText || err != nil {
		return v, err
	}
	if _, isDrawing := v.(display.Drawing); isDrawing || v == nil {
		return nil, c.Args[0].Errorf("there is no text for %s", eval.KindOf(v))
	}
	text, err := display.Text(v, display.Screen{Width: math.MaxInt16})
	return eval.Text(text), err
}
