package tablefile

import (
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"
)

// dateReader finds the dates in a sheet, which are numbers of days that only their style sets apart.
//
// The row reader of excelize does not tell a cell's style. So every date style is set to show a clock, every style of
// durations a percentage and every other nothing special. A second reader follows the first with the cells
// as shown.
type dateReader struct {
	shown    *excelize.Rows // nil if no style is a date
	from1904 bool
}

// Number formats built into the file format.
const (
	generalFormat = 0
	clockFormat   = 20 // h:mm
	percentFormat = 9  // 0%
)

func newDateReader(book *excelize.File, sheet string) (dateReader, error) {
	hasDates := false
	for id := 0; ; id++ {
		style, err := book.GetStyle(id)
		if err != nil {
			break // past the last style
		}
		format := markerOf(style)
		hasDates = hasDates || format != generalFormat
		book.Styles.CellXfs.Xf[id].NumFmtID = &format
	}
	if !hasDates {
		return dateReader{}, nil
	}
	props, err := book.GetWorkbookProps()
	if err != nil {
		return dateReader{}, err
	}
	shown, err := book.Rows(sheet)
	return dateReader{shown, props.Date1904 != nil && *props.Date1904}, err
}

// formatLiterals matches the parts of a number format that are shown as they are, and its colours and locales.
var formatLiterals = pattern(`"[^"]*"|[\\_*].|\[[^\]]*\]`)

// markerOf returns the format that stands for a style: one for dates and times of day, and one for durations.
func markerOf(style *excelize.Style) int {
	id, format := style.NumFmt, ""
	if style.CustomNumFmt != nil {
		id, format = generalFormat, strings.ToLower(*style.CustomNumFmt)
	}
	codes := formatLiterals().ReplaceAllString(format, "")
	switch {
	case 45 <= id && id <= 47, elapsed().MatchString(format),
		strings.Contains(codes, "s") && !strings.ContainsAny(codes, "ydh"):
		return percentFormat
	case 14 <= id && id <= 22, 27 <= id && id <= 36, 50 <= id && id <= 58, strings.ContainsAny(codes, "ydh"):
		return clockFormat
	}
	return generalFormat
}

var elapsed = pattern(`\[(h+|m+|s+)\]`)

// spellOut replaces the dates among the next row's raw cells by ISO 8601 text.
func (d dateReader) spellOut(cells []string) error {
	if d.shown == nil || !d.shown.Next() {
		return nil
	}
	shown, err := d.shown.Columns()
	for j := range min(len(cells), len(shown)) {
		days, ok := readPlain(cells[j])
		switch isDate := strings.Contains(shown[j], ":"); {
		case !ok || !(math.Abs(days) <= lastDay):
		case strings.HasSuffix(shown[j], "%") || isDate && 0 <= days && days < 1:
			cells[j] = clockText(days)
		case isDate && days > 0:
			cells[j] = d.dateText(days)
		}
	}
	return err
}

// lastDay is the serial number of 9999-12-31.
const lastDay = 2958465

// sinceMidnight returns a fraction of a day to the millisecond, which is as fine as spreadsheets show it.
func sinceMidnight(days float64) time.Duration {
	_, fraction := math.Modf(math.Abs(days))
	return time.Duration(fraction * float64(24*time.Hour)).Round(time.Millisecond)
}

func clockText(days float64) string {
	rest := sinceMidnight(days)
	text := fmt.Sprintf("%02d", 24*int(math.Abs(days))+int(rest.Hours())) + time.Time{}.Add(rest).Format(":04:05.999")
	if days < 0 {
		return "-" + text
	}
	return text
}

func (d dateReader) dateText(days float64) string {
	date, _ := excelize.ExcelDateToTime(math.Floor(days), d.from1904) // it fails only below 0, and rounds to seconds
	if days == math.Floor(days) {
		return date.Format(time.DateOnly)
	}
	return date.Add(sinceMidnight(days)).Format(time.DateTime + ".999")
}
