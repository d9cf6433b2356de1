package table

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"gdsh/internal/base/parallel"
	"gdsh/internal/base/prose"
	"gdsh/internal/base/xslices"
	"gdsh/internal/ir/array"
)

// Summary returns a table with a row for each column: its kind, its counts of cells, and statistics of its numbers.
// The standard deviation divides by the count less 1.
func (t *Table) Summary(ctx context.Context) (*Table, error) {
	names := []string{"count", "missing", "distinct", "mean", "sd", "min", "median", "max"}
	kinds, rows := make([]string, len(t.columns)), make([][]float64, len(t.columns))
	err := parallel.Try(ctx, len(t.columns), func(_ context.Context, j int) error {
		kinds[j], rows[j] = t.columns[j].kind(), t.columns[j].statistics()
		return nil
	})
	if err != nil {
		return nil, err
	}
	columns := []*Column{Texts("column", t.Names()), Texts("kind", kinds)}
	for k, name := range names {
		columns = append(columns, Numbers(name, xslices.Map(rows, func(row []float64) float64 { return row[k] })))
	}
	return New(columns...)
}

func (c *Column) kind() string {
	switch times, isTime := ISOTimes(c.texts); {
	case len(c.strays) > 0:
		return "numbers, " + prose.Count(len(c.strays), "word")
	case !c.IsText():
		return "numbers"
	case !isTime || c.present() == 0:
		return "text"
	case times.Clock:
		return "times"
	}
	return "dates"
}

// present counts the cells that are not missing.
func (c *Column) present() (count int) {
	for row := range c.Len() {
		if !c.IsMissing(row) {
			count++
		}
	}
	return count
}

// statistics returns the numbers of the column's row in a summary. They leave out stray words.
func (c *Column) statistics() []float64 {
	var xs []float64
	words := map[string]bool{}
	for row := range c.Len() {
		switch word, isWord := c.Word(row); {
		case c.IsMissing(row):
		case isWord:
			words[word] = true
		default:
			xs = append(xs, c.numbers.Data[row])
		}
	}
	slices.Sort(xs)
	values := slices.Repeat([]float64{array.Missing()}, 5)
	switch n := len(xs); {
	case n > 0 && math.IsNaN(xs[0]):
		values = slices.Repeat(xs[:1], 5)
	case n > 0:
		mean, sd := stat.MeanStdDev(xs, nil)
		values = []float64{mean, sd, xs[0], xs[(n-1)/2]/2 + xs[n/2]/2, xs[n-1]}
	}
	count, distinct := c.present(), len(words)+len(slices.Compact(xs))
	return append([]float64{float64(count), float64(c.Len() - count), float64(distinct)}, values...)
}
