// Finding the end of the table. Lines below the last row are a footer if they begin with one that does not fit and is
// no damaged row, or if they are remarks. A like row further down shows that they were no footer after all, and
// then nothing is passed over.

package tablefile

import (
	"math"
	"slices"
)

// ending is what some lines say about where the table ends. Its counts are of rows.
type ending struct {
	like   int     // up to the last one that has numbers and no stray word
	solid  int     // up to the last one that is not a remark
	misfit *misfit // the first line that is no row
}

type misfit struct {
	above, line int
	damaged     bool // it looks like a row, so it cannot begin a footer
	err         error
}

// reject notes a record that cannot be a row.
func (b *block) reject(r record, err error) {
	if b.misfit != nil {
		return
	}
	var t tally
	for j, isText := range b.layout.isText {
		if !isText {
			t.add(r.cell(j))
		}
	}
	damaged := t.numbers > t.words || t.numbers > 0 && len(r.cells) >= len(b.marks) ||
		t.words == 0 && len(r.cells) > 1 || r.repaired && r.fault != nil ||
		len(b.marks) == 1 || !slices.Contains(b.layout.isText, false)
	b.misfit = &misfit{len(b.lines), r.line, damaged, err}
}

// judgeRow notes what the row that was just added is like, from its numbers and words.
func (b *block) judgeRow(numbers []float64, words []word, extent int) {
	strays := 0
	for _, w := range words {
		if !w.isNumber && !b.layout.isText[w.column] {
			strays++
		}
	}
	hasNumber := slices.ContainsFunc(numbers, func(x float64) bool { return !math.IsNaN(x) }) ||
		slices.ContainsFunc(words, func(w word) bool { return w.isNumber })
	if hasNumber && strays == 0 {
		b.like = len(b.lines)
	}
	// A remark starts in a column of numbers. It has only words, or is set apart, as a mean under the table is.
	n := len(b.lines)
	onlyWords := !hasNumber && (strays > 1 || extent == 1 && len(numbers) > 1)
	setApart := n > 1 && (b.lines[n-1] > b.lines[n-2]+1 || b.solid < n-1)
	if strays == 0 || b.layout.isText[0] || !onlyWords && (!setApart || words[0].column > 0) {
		b.solid = n
	}
}

// follow adds the ending of the lines that come after so many rows. It fails if a misfit is no footer.
func (e *ending) follow(next ending, rows int) error {
	if next.like > 0 {
		e.like = rows + next.like
	}
	if next.solid > 0 {
		e.solid = rows + next.solid
	}
	if e.misfit == nil && next.misfit != nil {
		e.misfit = next.misfit
		e.misfit.above += rows
	}
	if e.misfit != nil && (e.misfit.damaged || e.like > e.misfit.above || e.misfit.above == 0) {
		return e.misfit.err
	}
	return nil
}

// footer returns the number of rows above the footer, and its first line or 0. lines are those of all that were read.
func (e *ending) footer(lines []int32) (rows, line int) {
	rows = len(lines)
	if e.misfit != nil {
		rows, line = e.misfit.above, e.misfit.line
	}
	if 0 < e.solid && e.solid < rows {
		rows, line = e.solid, int(lines[e.solid])
	}
	return rows, line
}
