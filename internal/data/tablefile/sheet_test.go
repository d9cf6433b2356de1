package tablefile

import (
	"archive/zip"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"
)

// workbook returns a file with a sheet of notes, and a title and a formatted table at B3 of each of the given sheets.
func workbook(t *testing.T, sheets ...string) string {
	t.Helper()
	book := excelize.NewFile()
	percent, err := book.NewStyle(&excelize.Style{NumFmt: 9})
	require.NoError(t, err)
	date, err := book.NewStyle(&excelize.Style{CustomNumFmt: new("d. mmm yy")})
	require.NoError(t, err)
	require.NoError(t, book.SetCellStr("Sheet1", "A1", "Read me first"))
	for _, name := range sheets {
		_, err := book.NewSheet(name)
		require.NoError(t, err)
		for cell, row := range map[string][]any{
			"B1": {"Results"},
			"B3": {"day", "share", "x"},
			"B4": {time.Date(2024, 1, 31, 0, 0, 0, 0, time.UTC), nil, 1.234},
			"B6": {time.Date(2024, 2, 1, 9, 30, 0, 0, time.UTC), "oops"},
		} {
			require.NoError(t, book.SetSheetRow(name, cell, &row))
		}
		require.NoError(t, book.SetCellDefault(name, "C4", "0.12345678901234568"))
		require.NoError(t, book.SetCellStyle(name, "B4", "B4", date))
		require.NoError(t, book.SetCellStyle(name, "C4", "C4", percent))
	}
	file, err := book.WriteToBuffer()
	require.NoError(t, err)
	return file.String()
}

func TestSheetsGiveStoredValues(t *testing.T) {
	got := mustParse(t, workbook(t, "Data"))
	assert.Equal(t, `day="2024-01-31"|"2024-02-01 09:30:00" share=0.12345678901234568|"oops" x=1.234|`, describe(got))
	assert.Equal(t, "line 6 of t.csv", got.Locate(1))
}

func TestOneOfSeveralSheetsMustBeNamed(t *testing.T) {
	file := workbook(t, "May", "June")
	_, err := parse(file, Options{})
	require.ErrorContains(t, err, `the sheets "May", "June"; choose one`)
	_, err = parse(file, Options{Sheet: "July"})
	require.ErrorContains(t, err, `there is no sheet "July"`)
	got, err := parse(file, Options{Sheet: "june", Skip: 3, Rows: 1})
	require.NoError(t, err)
	assert.Equal(t, `c1="2024-01-31" c2=0.12345678901234568 c3=1.234`, describe(got))
}

func TestASheetCutShortIsRefused(t *testing.T) {
	file := workbook(t, "Sheet1")
	whole, err := zip.NewReader(strings.NewReader(file), int64(len(file)))
	require.NoError(t, err)
	var cut strings.Builder
	archive := zip.NewWriter(&cut)
	for _, part := range whole.File {
		r, err := part.Open()
		require.NoError(t, err)
		content, err := io.ReadAll(r)
		require.NoError(t, err)
		w, err := archive.Create(part.Name)
		require.NoError(t, err)
		start, _, _ := strings.Cut(string(content), `<row r="6"`)
		_, err = io.WriteString(w, start)
		require.NoError(t, err)
	}
	require.NoError(t, archive.Close())
	_, err = parse(cut.String(), Options{})
	assert.ErrorContains(t, err, "the workbook is damaged")
}

func TestAHugeWorkbookIsRefusedUnread(t *testing.T) {
	var file strings.Builder
	archive := zip.NewWriter(&file)
	_, err := archive.CreateRaw(&zip.FileHeader{Name: "xl/worksheets/sheet1.xml", UncompressedSize64: 3 << 30})
	require.NoError(t, err)
	require.NoError(t, archive.Close())
	_, err = parse(file.String(), Options{})
	assert.ErrorContains(t, err, "unpacks to more than 512 MB")
}

func TestSheetsKeepTimesAndFillMergedCells(t *testing.T) {
	book := excelize.NewFile()
	for cell, row := range map[string][]any{
		"A1": {"Plate 1"},
		"A2": {"dose", "when", "lap", "total"},
		"A3": {5, 45000.5 + 0.25/86400, 30.5 / 86400, 1.5},
		"B4": {45000, 60.0 / 86400, 2},
	} {
		require.NoError(t, book.SetSheetRow("Sheet1", cell, &row))
	}
	for column, format := range map[string]string{"B": "yyyy-mm-dd hh:mm:ss.000", "C": "mm:ss.0", "D": "[h]:mm"} {
		style, err := book.NewStyle(&excelize.Style{CustomNumFmt: &format})
		require.NoError(t, err)
		require.NoError(t, book.SetCellStyle("Sheet1", column+"3", column+"4", style))
	}
	require.NoError(t, book.MergeCell("Sheet1", "A1", "D1"))
	require.NoError(t, book.MergeCell("Sheet1", "A3", "A4"))
	file, err := book.WriteToBuffer()
	require.NoError(t, err)
	assert.Equal(t, `dose=5|5 when="2023-03-15 12:00:00.25"|"2023-03-15" lap="00:00:30.5"|"00:01:00" `+
		`total="36:00:00"|"48:00:00"`, describe(mustParse(t, file.String())))
}
