package table

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

	"golang.org/x/text/unicode/norm"

	"gdsh/internal/base/prose"
	"gdsh/internal/base/xslices"
	"gdsh/internal/ir/array"
)

// Column is an immutable, named list of numbers or of texts.
//
// A column read from a file may be numbers but for a few stray words. It keeps them, and reports the first
// when it is used as numbers; once their rows are left out it is an ordinary column.
type Column struct {
	name    string
	numbers *array.Array // nil in a text column
	strays  []Stray      // by rising row
	texts   []string
}

// Stray is a cell of a numeric column that is not a number.
type Stray struct {
	Row, Line int
	Text      string
	Explain   func(Stray) error // says where it is and why it is no number
}

// Numbers returns a column that refers to values, in which array.Missing() marks an empty cell.
func Numbers(name string, values []float64) *Column {
	return &Column{name: norm.NFC.String(name), numbers: array.Vector(values)}
}

// Texts returns a column that refers to values, in which "" marks an empty cell.
func Texts(name string, values []string) *Column {
	return &Column{name: norm.NFC.String(name), texts: values}
}

// WithStrays returns a numeric column with words in some cells, by rising row.
func (c *Column) WithStrays(strays []Stray) *Column {
	return &Column{name: c.name, numbers: c.numbers, strays: strays}
}

// Name returns the column's name, in Unicode normal form C like the names of the language.
func (c *Column) Name() string { return c.name }

// Len returns the number of cells.
func (c *Column) Len() int {
	if c.IsText() {
		return len(c.texts)
	}
	return c.numbers.Rows
}

// IsText reports whether this is a text column. A numeric column with stray words is not.
func (c *Column) IsText() bool { return c.numbers == nil }

// IsMissing reports whether a cell is empty. A stray word is not.
func (c *Column) IsMissing(row int) bool {
	if c.IsText() {
		return c.texts[row] == ""
	}
	return array.IsMissing(c.numbers.Data[row])
}

// Numbers returns the column as a vector, the same one each time. It fails on a text column or a stray word.
func (c *Column) Numbers() (*array.Array, error) {
	switch {
	case c.IsText():
		return nil, c.textError()
	case len(c.strays) > 0:
		return nil, c.strays[0].Explain(c.strays[0])
	}
	return c.numbers, nil
}

// Number returns one cell as a number. It fails on a text column or a stray word.
func (c *Column) Number(row int) (float64, error) {
	if c.IsText() {
		return 0, c.textError()
	}
	if s, ok := c.strayAt(row); ok {
		return 0, s.Explain(s)
	}
	return c.numbers.Data[row], nil
}

// Text returns one cell as text: "" when it is empty, a stray word as it stood, a number in full precision.
func (c *Column) Text(row int) string {
	if word, ok := c.Word(row); ok {
		return word
	}
	return string(c.AppendNumber(nil, row))
}

// AppendNumber appends a cell that is no word as Text would give it.
func (c *Column) AppendNumber(dst []byte, row int) []byte {
	return appendNumber(dst, c.numbers.Data[row])
}

// Texts returns every cell as Text does. The caller must not change the slice.
func (c *Column) Texts() []string {
	if c.IsText() {
		return c.texts
	}
	texts := make([]string, c.Len())
	for i := range texts {
		texts[i] = c.Text(i)
	}
	return texts
}

// Word returns a cell of a text column, or a stray word.
func (c *Column) Word(row int) (string, bool) {
	if c.IsText() {
		return c.texts[row], true
	}
	s, ok := c.strayAt(row)
	return s.Text, ok
}

func (c *Column) strayAt(row int) (Stray, bool) {
	k, ok := slices.BinarySearchFunc(c.strays, row, func(s Stray, row int) int { return cmp.Compare(s.Row, row) })
	if !ok {
		return Stray{}, false
	}
	return c.strays[k], true
}

func (c *Column) pick(rows []int) *Column {
	if c.IsText() {
		return Texts(c.name, xslices.Pick(c.texts, rows))
	}
	picked := Numbers(c.name, xslices.Pick(c.numbers.Data, rows))
	for k := 0; k < len(rows) && len(c.strays) > 0; k++ {
		if s, ok := c.strayAt(rows[k]); ok {
			s.Row = k
			picked.strays = append(picked.strays, s)
		}
	}
	return picked
}

func (c *Column) textError() error {
	for _, text := range c.texts {
		if text != "" {
			return fmt.Errorf("column %s holds text such as %s, not numbers", prose.Quote(c.name), prose.Quote(text))
		}
	}
	return fmt.Errorf("column %s holds text, not numbers", prose.Quote(c.name))
}

// appendNumber appends the shortest text that reads back as x, and nothing for a missing value.
func appendNumber(dst []byte, x float64) []byte {
	switch size := math.Abs(x); {
	case array.IsMissing(x):
		return dst
	case math.IsNaN(x):
		return append(dst, "nan"...)
	case math.IsInf(x, 1):
		return append(dst, "inf"...)
	case math.IsInf(x, -1):
		return append(dst, "-inf"...)
	case size != 0 && (size < 1e-5 || size >= 1e16):
		return strconv.AppendFloat(dst, x, 'e', -1, 64)
	}
	return strconv.AppendFloat(dst, x, 'f', -1, 64)
}
