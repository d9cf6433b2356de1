package tablefile

import (
	"archive/zip"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"
	"golang.org/x/text/unicode/norm"

	"gdsh/internal/base/parallel"
	"gdsh/internal/base/prose"
)

// sheet is a source of the rows of a workbook's sheet that are not empty.
type sheet []record

func (s sheet) sample() []record { return s[:min(len(s), sampleSize)] }

func (s sheet) scan(ctx context.Context, l *layout, use func(*block) error) error {
	var b block
	done := 0
	for records := range slices.Chunk(s, max(1, chunkSize/8/len(l.names))) {
		done += len(records)
		b.reset(l, float64(done)/float64(len(s)))
		for i := 0; i < len(records) && b.err == nil; i++ {
			b.err = b.add(records[i])
		}
		if err := errors.Join(ctx.Err(), use(&b)); err != nil {
			return err
		}
	}
	return nil
}

func readSheet(ctx context.Context, file *io.SectionReader, opts Options) (s sheet, err error) {
	if opts.Separator != "" {
		return nil, errors.New("separator= is for text files, and this is a workbook")
	}
	archive, err := openArchive(file)
	if err != nil {
		return nil, err
	}
	err = parallel.Try(ctx, 2, func(ctx context.Context, task int) (err error) {
		if task == 0 {
			return checkArchive(ctx, archive)
		}
		s, err = readWorkbook(ctx, file, opts)
		return err
	})
	if fault, ok := errors.AsType[*parallel.Fault](err); ok { // excelize trusts some of the indexes in a file
		return nil, damaged(errors.New(fault.Cause))
	}
	return s, err
}

func damaged(cause error) error {
	return fmt.Errorf("the workbook is damaged (%s); save it again as .xlsx or CSV", prose.OneLine(cause.Error()))
}

func openArchive(file *io.SectionReader) (*zip.Reader, error) {
	archive, err := zip.NewReader(file, file.Size())
	if err != nil {
		return nil, damaged(err)
	}
	var size uint64
	for _, part := range archive.File {
		size += min(part.UncompressedSize64, maxUnpackedSize+1)
		if size > maxUnpackedSize {
			return nil, fmt.Errorf("the workbook unpacks to more than %d MB; save it as CSV", maxUnpackedSize>>20)
		}
	}
	if !slices.ContainsFunc(archive.File, isWorksheet) {
		return nil, errors.New("this is a zip archive but not an .xlsx workbook; unpack it, or save it as .xlsx or CSV")
	}
	return archive, nil
}

func isWorksheet(part *zip.File) bool {
	name := strings.ToLower(part.Name)
	return strings.Contains(name, "worksheets") && strings.HasSuffix(name, ".xml")
}

// checkArchive reads every sheet to its end, because excelize takes broken XML for the end of the rows.
func checkArchive(ctx context.Context, archive *zip.Reader) error {
	for _, part := range archive.File {
		if !isWorksheet(part) {
			continue
		}
		content, err := part.Open()
		if err != nil {
			return damaged(err)
		}
		for decoder := xml.NewDecoder(content); err == nil && ctx.Err() == nil; {
			_, err = decoder.Token()
		}
		_ = content.Close() // nothing was written
		if err != nil && !errors.Is(err, io.EOF) {
			return damaged(err)
		}
	}
	return ctx.Err()
}

// readWorkbook returns the sheet that opts names, or else the only one that holds a table.
func readWorkbook(ctx context.Context, file *io.SectionReader, opts Options) (sheet, error) {
	// With both limits equal, excelize writes no temporary files.
	limits := excelize.Options{UnzipSizeLimit: maxUnpackedSize, UnzipXMLSizeLimit: maxUnpackedSize}
	book, err := excelize.OpenReader(file, limits)
	if err != nil {
		return nil, damaged(err)
	}
	defer func() { _ = book.Close() }() // nothing was written
	name, err := chooseSheet(book, opts.Sheet)
	if err != nil {
		return nil, err
	}
	return readRows(ctx, book, name, opts.Skip)
}

func chooseSheet(book *excelize.File, wanted string) (string, error) {
	names := book.GetSheetList()
	if wanted != "" {
		k := slices.IndexFunc(names, func(name string) bool {
			return strings.EqualFold(norm.NFC.String(name), norm.NFC.String(wanted))
		})
		if k < 0 {
			return "", fmt.Errorf("there is no sheet %s; the workbook has %s",
				prose.Quote(wanted), prose.QuoteSome(names))
		}
		return names[k], nil
	}
	names = richestSheets(book, names)
	switch len(names) {
	case 0:
		return "", errors.New("there is no table: every visible sheet is empty")
	case 1:
		return names[0], nil
	}
	return "", fmt.Errorf("the workbook has the sheets %s; choose one, as in sheet=%s",
		prose.QuoteSome(names), prose.Quote(names[0]))
}

var rawValues = excelize.Options{RawCellValue: true}

// content is how much a sheet looks like a table.
type content int

const (
	nothing  content = iota
	onlyText         // one text a row, as on a sheet of notes
	tabular
)

// richestSheets returns the visible sheets that hold tables, or failing that those that hold anything.
func richestSheets(book *excelize.File, names []string) []string {
	var found [tabular + 1][]string
	for _, name := range names {
		if visible, _ := book.GetSheetVisible(name); visible {
			c := contentOf(book, name)
			found[c] = append(found[c], name)
		}
	}
	if len(found[tabular]) > 0 {
		return found[tabular]
	}
	return found[onlyText]
}

func contentOf(book *excelize.File, name string) content {
	rows, err := book.Rows(name)
	if err != nil {
		return nothing // a chart
	}
	c := nothing
	for seen := 0; rows.Next(); {
		cells, err := rows.Columns(rawValues)
		cells = slices.DeleteFunc(cells, func(cell string) bool { return cell == "" })
		if err != nil || len(cells) > 1 || slices.ContainsFunc(cells, isNumber) || seen > sampleSize {
			return tabular // reading it will report the error
		}
		if len(cells) > 0 {
			c, seen = onlyText, seen+1
		}
	}
	return c
}

func readRows(ctx context.Context, book *excelize.File, name string, skip int) (sheet, error) {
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
			return nil, fmt.Errorf("a sheet may have %s; save this one as CSV", prose.Count(maxSheetCells, "cell"))
		}
		for j, cell := range cells {
			cells[j] = strings.ReplaceAll(strings.ReplaceAll(cell, "\r\n", "\n"), "\r", "\n")
		}
		if r := (record{line: line, cells: cells}); line > skip && r.extent() > 0 {
			r.hashed = r.extent() == 1 && strings.HasPrefix(r.cell(0), "# ")
			s = append(s, r)
		}
	}
	if err := rows.Error(); err != nil {
		return nil, damaged(err)
	}
	s.dropMargin()
	return s, ctx.Err()
}

// dropMargin removes the empty columns to the left of the table.
func (s sheet) dropMargin() {
	margin := excelize.MaxColumns
	for _, r := range s {
		margin = min(margin, slices.IndexFunc(r.cells, func(cell string) bool { return trim(cell) != "" }))
	}
	for i := range s {
		s[i].cells = s[i].cells[margin:]
	}
}
