package display

import (
	"fmt"
	"strconv"
	"strings"

	"gdsh/internal/ir/array"
	"gdsh/internal/ir/number"
)

// LoneDigits is the significant digits of a number that stands alone.
const LoneDigits = 10

func entry(x float64, isBool bool, digits int) string {
	switch {
	case array.IsMissing(x):
		return "NA"
	case isBool && (x == 0 || x == 1):
		return strconv.FormatBool(x == 1)
	}
	return number.Rounded(x, digits)
}

// Array returns a number, a vector or a matrix, with the middle of a long one left out.
func Array(a *array.Array, isBool bool, width int) string {
	switch a.Rank {
	case 0:
		return entry(a.Data[0], isBool, LoneDigits)
	case 1:
		return vector(a.Data, isBool, width)
	}
	return matrix(a, isBool, width)
}

func vector(entries []float64, isBool bool, width int) string {
	texts, _ := shortened(len(entries), longestList, func(i int) (string, error) {
		return entry(entries[i], isBool, number.BriefDigits), nil
	})
	text := "[" + indent(Wrapped(strings.Join(texts, ", "), width-2), 1) + "]"
	if len(entries) > longestList {
		text += fmt.Sprintf("  (%d entries)", len(entries))
	}
	return text
}

func matrix(a *array.Array, isBool bool, width int) string {
	const longest, few = 12, 4
	rows := Ends(a.Rows, longest, few)
	var text string
	for ends := longest / 2; ends > 0; ends-- {
		text = grid(a, rows, Ends(a.Cols, 2*ends, ends), isBool)
		if first, _, _ := strings.Cut(text, "\n"); len(first) <= width {
			break
		}
	}
	if len(a.Data) == 0 || strings.Contains(text, ellipsis) {
		text += fmt.Sprintf("  (%dx%d)", a.Rows, a.Cols)
	}
	return text
}

// grid writes the given rows and columns of a; -1 stands for those left out.
func grid(a *array.Array, rows, cols []int, isBool bool) string {
	cells, widths := make([][]string, len(rows)), make([]int, len(cols))
	for i, row := range rows {
		for j, col := range cols {
			cell := ellipsis
			if row >= 0 && col >= 0 {
				cell = entry(a.Row(row)[col], isBool, number.BriefDigits)
			}
			cells[i], widths[j] = append(cells[i], cell), max(widths[j], len(cell))
		}
	}
	lines := make([]string, len(rows))
	for i, row := range cells {
		for j, cell := range row {
			row[j] = fmt.Sprintf("%*s", widths[j], cell)
		}
		lines[i] = "[" + strings.Join(row, ", ") + "]"
		if rows[i] < 0 {
			lines[i] = ellipsis
		}
	}
	return "[" + strings.Join(lines, ",\n ") + "]"
}
