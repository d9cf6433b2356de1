package builtin

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"gdsh/internal/base/memory"
	"gdsh/internal/interp/eval"
	"gdsh/internal/ir/array"
	"gdsh/internal/ir/graph"
	"gdsh/internal/linalg/simd"
	"gdsh/internal/linalg/sorting"
)

func unique(c *eval.Call) (eval.Value, error) {
	texts, numbers, err := labels(c.Args[0])
	if texts != nil {
		return eval.Texts(distinctTexts(texts)), err
	}
	distinct := distinctNumbers(c, numbers)
	return eval.Numbers(array.Vector(distinct), ""), cmp.Or(err, c.Context().Err())
}

func isBlank(text string) bool { return text == "" }

// labels evaluates texts or a vector of numbers.
func labels(arg *eval.Arg) (texts []string, numbers []float64, err error) {
	v, err := arg.Value()
	if err != nil {
		return nil, nil, err
	}
	if texts, ok := eval.TextsOf(v); ok {
		return texts, nil, nil
	}
	a, err := arg.Array()
	if err != nil {
		return nil, nil, err
	}
	if a.Rank == 2 {
		return nil, nil, arg.Errorf("this must be a vector or texts, and it is %s", v.Kind())
	}
	return nil, a.Data, nil
}

func distinctTexts(texts []string) []string {
	seen := map[string]bool{}
	for _, text := range texts {
		seen[text] = true
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(seen)), isBlank)
}

func distinctNumbers(c *eval.Call, numbers []float64) []float64 {
	sorted := simd.Make[float64](len(numbers))
	new(sorting.Sorter).Sort(c.Context(), sorted, nil, numbers, nil)
	for len(sorted) > 0 && math.IsNaN(sorted[len(sorted)-1]) {
		sorted = sorted[:len(sorted)-1]
	}
	return slices.Compact(sorted)
}

func onehot(c *eval.Call) (eval.Value, error) {
	texts, numbers, err := labels(c.Args[0])
	if err != nil {
		return nil, err
	}
	given := c.Option("classes")
	switch {
	case given == nil && texts != nil:
		return encode(c, texts, distinctTexts(texts), isBlank)
	case given == nil:
		return encode(c, numbers, distinctNumbers(c, numbers), math.IsNaN)
	}
	textClasses, numberClasses, err := labels(given)
	if err != nil {
		return nil, err
	}
	if texts != nil {
		return encode(c, texts, textClasses, isBlank)
	}
	if m, _ := given.Math(); m.Node != nil && m.Node.Shape.IsScalar() {
		count, err := given.Size()
		if err != nil {
			return nil, err
		}
		classes, err := tabulate(count.N, func(i int) float64 { return float64(i) })
		if err != nil {
			return nil, err
		}
		numberClasses = classes.Array().Data
	}
	return encode(c, numbers, numberClasses, math.IsNaN)
}

// encode gives a value that is missing a row that is missing.
func encode[T cmp.Ordered](c *eval.Call, values, classes []T, isMissing func(T) bool) (eval.Value, error) {
	if err := eval.CheckLen(c.Span, graph.Matrix(graph.Fixed(len(values)), graph.Fixed(len(classes)))); err != nil {
		return nil, err
	}
	if err := memory.Reserve(len(values) * len(classes)); err != nil {
		return nil, err
	}
	if err := c.Context().Err(); err != nil { // which leaves the classes unsorted
		return nil, err
	}
	column := make(map[T]int, len(classes))
	for j, class := range classes {
		column[class] = j
	}
	matrix := array.Matrix(len(values), len(classes), simd.Make[float64](len(values)*len(classes)))
	for i, value := range values {
		switch j, known := column[value]; {
		case known:
			matrix.Row(i)[j] = 1
		case isMissing(value):
			for j := range classes {
				matrix.Row(i)[j] = array.Missing()
			}
		default:
			return nil, c.Args[0].Errorf("%#v, in row %d, is not among the classes", value, i)
		}
	}
	return eval.Numbers(matrix, ""), nil
}
