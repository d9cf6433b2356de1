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
	"sync"

	"github.com/xuri/excelize/v2"
	"golang.org/x/text/unicode/norm"

	"gdsh/internal/base/parallel"
	"gdsh/internal/base/prose"
)

func readSheet(ctx context.Context, file *io.SectionReader, opts Options) (s sheet, err error) {
	if opts.Separator != "" || opts.Encoding != "" {
		return nil, errors.New("separator= and encoding= are for text files, and this is a workbook")
	}
	archive, err := openArchive(file)
	if err != nil {
		return nil, err
	}
	hasMerged := sync.OnceValues(func() (bool, error) { return inspectSheets(ctx, archive) })
	err = parallel.Try(ctx, 2, func(ctx context.Context, task int) (err error) {
		if task == 0 {
			_, err = hasMerged()
		} else {
			s, err = readWorkbook(ctx, file, opts, hasMerged)
		}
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
	isWorkbook := func(part *zip.File) bool { return strings.HasSuffix(strings.ToLower(part.Name), "workbook.xml") }
	if !slices.ContainsFunc(archive.File, isWorkbook) {
		return nil, errors.New("this is a zip archive but not an .xlsx workbook; unpack it, or save it as .xlsx or CSV")
	}
	return archive, nil
}

// inspectSheets reads every sheet to its end, because excelize takes broken XML for the end of the rows.
// It reports whether any has merged cells, which excelize can list only by loading a whole sheet.
func inspectSheets(ctx context.Context, archive *zip.Reader) (merged bool, err error) {
	for _, part := range archive.File {
		if !strings.HasSuffix(strings.ToLower(part.Name), ".xml") {
			continue
		}
		content, err := part.Open()
		if err != nil {
			return false, damaged(err)
		}
		isSheet := false
		for decoder := xml.NewDecoder(content); err == nil && ctx.Err() == nil; {
			var token xml.Token
			token, err = decoder.Token()
			if element, ok := token.(xml.StartElement); ok {
				isSheet = isSheet || element.Name.Local == "worksheet"
				merged = merged || element.Name.Local == "mergeCell"
				if !isSheet {
					break
				}
			}
		}
		_ = content.Close() // nothing was written
		if isSheet && err != nil && !errors.Is(err, io.EOF) {
			return false, damaged(err)
		}
	}
	return merged, ctx.Err()
}

// readWorkbook returns the sheet that opts names, or else the only one that holds a table.
func readWorkbook(
	ctx context.Context, file *io.SectionReader, opts Options, hasMerged func() (bool, error),
) (sheet, error) {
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
	s, err := readRows(ctx, book, name)
	if err != nil {
		return nil, err
	}
	merged, err := hasMerged()
	if err == nil && merged {
		err = s.fillMerged(book, name)
	}
	s = slices.DeleteFunc(s, func(r record) bool { return r.line <= opts.Skip })
	s.dropMargin()
	return s, err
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
