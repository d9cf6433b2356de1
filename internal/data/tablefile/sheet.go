package tablefile

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"

	"gdsh/internal/base/prose"
)

// sheet is a source of the rows of a workbook's sheet that are not empty.
type sheet []record

func (s sheet) sample() []record { return s[:min(len(s), sampleSize)] }

func (s sheet) scan(ctx context.Context, l *layout, use func(*block) error) error {
	b, done := newBlock(l), 0
	for records := range slices.Chunk(s, max(1, chunkSize/8/len(l.names))) {
		done += len(records)
		b.reset(float64(done) / float64(len(s)))
		for _, r := range records {
			b.add(r)
		}
		if err := errors.Join(ctx.Err(), use(b)); err != nil {
			return err
		}
	}
	return nil
}

var errSheetTooLarge = fmt.Errorf("a sheet may have %s; save this one as CSV", prose.Count(maxSheetCells, "cell"))

func readRows(ctx context.Context, book *excelize.File, name string) (sheet, error) {
	rows, err := book.Rows(name)
	if err != nil {
		return nil, damaged(err)
	}
	dates, err := newDateReader(book, name)
	if err != nil {
		return nil, damaged(err)
	}
	var s sheet
	size := 0
	for line := 1; rows.Next() && ctx.Err() == nil; line++ {
		cells, err := rows.Columns(rawValues)
		if err = errors.Join(err, dates.spellOut(cells)); err != nil {
			return nil, damaged(err)
		}
		size += len(cells)
		if size > maxSheetCells {
			return nil, errSheetTooLarge
		}
		for j, cell := range cells {
			cells[j] = strings.ReplaceAll(strings.ReplaceAll(cell, "\r\n", "\n"), "\r", "\n")
		}
		if r := (record{line: line, cells: cells}); r.extent() > 0 {
			r.hashed = r.extent() == 1 && strings.HasPrefix(r.cell(0), "# ")
			s = append(s, r)
		}
	}
	if err := rows.Error(); err != nil {
		return nil, damaged(err)
	}
	return s, ctx.Err()
}

// fillMerged gives each cell of a merged block the value that its first one holds. Empty rows stay empty, and a
// title that is merged across the sheet stays one cell.
func (s sheet) fillMerged(book *excelize.File, name string) error {
	blocks, err := book.GetMergeCells(name, true)
	if err != nil {
		return damaged(err)
	}
	filled := 0
	for _, block := range blocks {
		left, top, startErr := excelize.CellNameToCoordinates(block.GetStartAxis())
		right, bottom, endErr := excelize.CellNameToCoordinates(block.GetEndAxis())
		if err := errors.Join(startErr, endErr); err != nil {
			return damaged(err)
		}
		i, found := slices.BinarySearchFunc(s, top, func(r record, line int) int { return r.line - line })
		if !found || s[i].cell(left-1) == "" || top == bottom && s[i].extent() == left && s[i].margin() == left-1 {
			continue
		}
		for value := s[i].cells[left-1]; i < len(s) && s[i].line <= bottom; i++ {
			filled += right
			if filled > maxSheetCells {
				return errSheetTooLarge
			}
			s[i].cells = append(s[i].cells, make([]string, max(0, right-len(s[i].cells)))...)
			for j := left - 1; j < right; j++ {
				s[i].cells[j] = value
			}
		}
	}
	return nil
}

// dropMargin removes the empty columns to the left of the table.
func (s sheet) dropMargin() {
	margin := excelize.MaxColumns
	for _, r := range s {
		margin = min(margin, r.margin())
	}
	for i := range s {
		s[i].cells = s[i].cells[margin:]
	}
}
