package display

import (
	"strings"

	"gdsh/internal/base/prose"
)

const ellipsis = "..."

// Ends returns the positions below count or, if there are more than longest, a few from each end with -1 between.
func Ends(count, longest, few int) []int {
	var positions []int
	for i := 0; i < count; i++ {
		if count > longest && i == few {
			positions, i = append(positions, -1), count-few
		}
		positions = append(positions, i)
	}
	return positions
}

// indent shifts all lines of text but the first.
func indent(text string, columns int) string {
	return strings.ReplaceAll(text, "\n", "\n"+strings.Repeat(" ", columns))
}

// Aligned returns rows as indented lines of a report, with their cells in columns.
// The first cell of a row is set to the left, and so is the last of two; the others are set to the right.
func Aligned(rows [][]string) string {
	var widths []int
	for _, row := range rows {
		widths = append(widths, make([]int, max(0, len(row)-len(widths)))...)
		for j, cell := range row {
			if len(row) != 2 || j == 0 {
				widths[j] = max(widths[j], prose.Width(cell))
			}
		}
	}
	var text strings.Builder
	for _, row := range rows {
		line := ""
		for j, cell := range row {
			switch {
			case j == 0:
				line += "  " + prose.Ruler().FillRight(cell, widths[j])
			case len(row) == 2:
				line += "  " + indent(cell, widths[0]+4)
			default:
				line += "  " + prose.Ruler().FillLeft(cell, widths[j])
			}
		}
		text.WriteString(strings.TrimRight(line, " ") + "\n")
	}
	return text.String()
}

// Wrapped breaks a paragraph at spaces into lines of at most width.
func Wrapped(paragraph string, width int) string {
	var text strings.Builder
	used := 0
	for word := range strings.FieldsSeq(paragraph) {
		switch {
		case used > 0 && used+1+prose.Width(word) > width:
			text.WriteByte('\n')
			used = 0
		case used > 0:
			text.WriteByte(' ')
			used++
		}
		text.WriteString(word)
		used += prose.Width(word)
	}
	return text.String()
}
