package table

import (
	"fmt"
	"html"
	"slices"
	"strings"

	"gdsh/internal/base/prose"
	"gdsh/internal/ir/number"
)

const (
	wholeRows    = 20 // a table up to this long is shown whole
	edgeRows     = 5  // a longer one shows this many at each end
	cellWidth    = 32
	defaultWidth = 100
	shownDigits  = 10
	gutter       = "  "
	ellipsis     = "…"
	gapRow       = -1
)

// Render lays the table out in lines of at most width terminal cells, or 100 if width is 0: its first and last rows,
// as many columns from each side as fit (at least the first), and its size. There is no final line end.
func (t *Table) Render(width int) string {
	if width <= 0 {
		width = defaultWidth
	}
	rows := t.shownRows()
	columns := t.shownColumns(rows, width)
	var b strings.Builder
	for i := range len(rows) + 1 {
		cells := make([]string, len(columns))
		for j, column := range columns {
			cells[j] = column[i]
		}
		b.WriteString(strings.TrimRight(strings.Join(cells, gutter), " ") + "\n")
	}
	return b.String() + t.size()
}

func (t *Table) size() string {
	return prose.Count(t.Len(), "row") + ", " + prose.Count(len(t.columns), "column")
}

// noMathematics breaks up the marks between which a notebook would typeset a text.
var noMathematics = strings.NewReplacer("$", "<span>$</span>", `\`, `<span>\</span>`)

// HTML shows what Render would on a wide screen, as a table of a web page.
func (t *Table) HTML() string {
	const width = 400
	rows := t.shownRows()
	columns := t.shownColumns(rows, width)
	var b strings.Builder
	for i := range len(rows) + 1 {
		b.WriteString("<tr>")
		for _, column := range columns {
			text := noMathematics.Replace(html.EscapeString(strings.TrimSpace(column[i])))
			fmt.Fprintf(&b, "<%[1]s>%[2]s</%[1]s>", [...]string{"th", "td"}[min(i, 1)], text)
		}
		b.WriteString("</tr>\n")
	}
	return "<table>\n" + b.String() + "</table>\n<p>" + t.size() + "</p>"
}

func (t *Table) shownRows() []int {
	var rows []int
	for i := 0; i < t.Len(); i++ {
		if i == edgeRows && t.Len() > wholeRows {
			rows, i = append(rows, gapRow), t.Len()-edgeRows
		}
		rows = append(rows, i)
	}
	return rows
}

// shownColumns takes columns from the left and the right in turn while they fit.
func (t *Table) shownColumns(rows []int, room int) [][]string {
	var sides [2][][]string
	n := len(t.columns)
	for taken := range n {
		j := taken / 2
		if taken%2 == 1 {
			j = n - 1 - j
		}
		cells, width := t.columns[j].render(rows)
		needed := width
		if taken < n-1 {
			needed += len(gutter) + 1 // for the mark, should the next not fit
		}
		if needed > room && taken > 0 {
			sides[0] = append(sides[0], slices.Repeat([]string{ellipsis}, len(rows)+1))
			break
		}
		sides[taken%2] = append(sides[taken%2], cells)
		room -= width + len(gutter)
	}
	slices.Reverse(sides[1])
	return append(sides[0], sides[1]...)
}

// render returns the name and the given cells at one width: text to the left, numbers to the right.
func (c *Column) render(rows []int) ([]string, int) {
	measure := prose.Ruler()
	cells := []string{c.name}
	for _, i := range rows {
		cells = append(cells, c.shown(i))
	}
	width := 0
	for k, cell := range cells {
		cells[k] = measure.Truncate(prose.OneLine(cell), cellWidth, ellipsis)
		width = max(width, measure.StringWidth(cells[k]))
	}
	for k, cell := range cells {
		if c.IsText() {
			cells[k] = measure.FillRight(cell, width)
		} else {
			cells[k] = measure.FillLeft(cell, width)
		}
	}
	return cells, width
}

func (c *Column) shown(row int) string {
	if row == gapRow {
		return ellipsis
	}
	if c.IsMissing(row) {
		return "NA"
	}
	if text, ok := c.Word(row); ok {
		return text
	}
	return number.Rounded(c.numbers.Data[row], shownDigits)
}
