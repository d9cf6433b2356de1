package tablefile

import (
	"strings"
	"time"

	"github.com/xuri/excelize/v2"
)

// dateReader finds the dates in a sheet, which are numbers of days that only their style sets apart.
//
// The row reader of excelize does not tell a cell's style. So every date style is set to show a clock and every other
// to show nothing special, and a second reader follows the first with the cells as shown.
type dateReader struct {
	shown    *excelize.Rows // nil if no style is a date
	from1904 bool
}

// Number formats built into the file format.
const (
	generalFormat = 0
	clockFormat   = 20 // h:mm
)

func newDateReader(book *excelize.File, sheet string) (dateReader, error) {
	hasDates := false
	for id := 0; ; id++ {
		style, err := book.GetStyle(id)
		if err != nil {
			break // past the last style
		}
		format := generalFormat
		if isDateStyle(style) {
			format, hasDates = clockFormat, true
		}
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

// isDateStyle reports whether a style shows a date or a time of day. Durations such as [h]:mm stay numbers of days.
func isDateStyle(style *excelize.Style) bool {
	if style.CustomNumFmt != nil {
		format := strings.ToLower(*style.CustomNumFmt)
		codes := formatLiterals().ReplaceAllString(format, "")
		return strings.ContainsAny(codes, "ydh") && !strings.Contains(format, "[h")
	}
	id := style.NumFmt
	return 14 <= id && id <= 22 || 27 <= id && id <= 36 || 50 <= id && id <= 58
}

// spellOut replaces the dates among the next row's raw cells by ISO 8601 text.
func (d dateReader) spellOut(cells []string) error {
	if d.shown == nil || !d.shown.Next() {
		return nil
	}
	shown, err := d.shown.Columns()
	for j := range min(len(cells), len(shown)) {
		days, ok := readPlain(cells[j])
		if !ok || !strings.Contains(shown[j], ":") {
			continue
		}
		if moment, err := excelize.ExcelDateToTime(days, d.from1904); err == nil {
			cells[j] = moment.Round(time.Millisecond).Format(dateLayout(days))
		}
	}
	return err
}

func dateLayout(days float64) string {
	switch {
	case days < 1:
		return time.TimeOnly + ".999"
	case days == float64(int64(days)):
		return time.DateOnly
	}
	return time.DateTime + ".999"
}
