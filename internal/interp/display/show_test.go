package display

import (
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gdsh/internal/interp/eval"
	"gdsh/internal/ir/array"
	"gdsh/internal/ir/graph"
)

func TestValuesForPeopleAndForPrograms(t *testing.T) {
	odd := array.Vector([]float64{1.0 / 3, math.Inf(-1), math.NaN(), array.Missing()})
	square := &array.Array{Rank: 2, Rows: 2, Cols: 2, Data: []float64{1, -20, 300, 4}}
	for _, c := range []struct {
		value      eval.Value
		text, json string
	}{
		{eval.Numbers(odd, ""), "[0.333333, -inf, nan, NA]", `[0.3333333333333333,"-inf","nan",null]`},
		{eval.Numbers(square, ""), "[[  1, -20],\n [300,   4]]", "[[1,-20],[300,4]]"},
		{eval.Math{Node: graph.Square(graph.Var("x", graph.Shape{}))}, "x^2", `"x^2"`},
		{new(eval.Record).Add("a b", eval.Bool(true)), "{`a b`: true}", `{"a b":true}`},
		{eval.List{eval.Text("a"), eval.Range{Low: 0, High: 1}}, `["a", 0..1]`, `["a","0..1"]`},
		{eval.Text("\x1b[2J\u202e"), `\u001b[2J\u202e`, `"\u001b[2J\u202e"`},
	} {
		text, err := Text(c.value, Screen{Width: 80})
		require.NoError(t, err)
		assert.Equal(t, c.text, text)
		var line strings.Builder
		require.NoError(t, JSON(t.Context(), &line, c.value))
		assert.Equal(t, c.json+"\n", line.String())
	}
}

func TestLargeArraysAreCutToTheScreen(t *testing.T) {
	text := Array(&array.Array{Rank: 2, Rows: 100, Cols: 50, Data: make([]float64, 5000)}, false, 30)
	lines := strings.Split(text, "\n")
	assert.Len(t, lines, 9)
	assert.LessOrEqual(t, len(lines[0]), 30)
	assert.Contains(t, text, "(100x50)")
}
