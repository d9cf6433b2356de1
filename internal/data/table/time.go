package table

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"gdsh/internal/base/prose"
	"gdsh/internal/base/xslices"
	"gdsh/internal/ir/array"
)

// A Time is a date, with or without a time of day, or else a reading of a clock, which may pass 24 hours.
// Columns hold times as the text that was typed, and [ReadTimes] gives their meaning.
type Time struct {
	seconds, nanos int64 // since 1970 began, in UTC if a zone was given; or since 0:00:00
	present        bool
}

// Times are the cells of a column as times.
type Times struct {
	Cells []Time
	Clock bool // they have no date
}

// IsMissing reports whether the cell was empty.
func (t Time) IsMissing() bool { return !t.present }

// Sub returns the seconds from u to t, or a missing value if t is missing. The zero Time is 1970-01-01, or 0:00:00.
func (t Time) Sub(u Time) float64 {
	if !t.present {
		return array.Missing()
	}
	return (float64(t.seconds-u.seconds)*1e9 + float64(t.nanos-u.nanos)) / 1e9
}

// Since returns the seconds from origin to each time.
func (ts Times) Since(origin Time) []float64 {
	return xslices.Map(ts.Cells, func(t Time) float64 { return t.Sub(origin) })
}

// Origin returns the earliest date, or 0:00:00 for clock times.
func (ts Times) Origin() (earliest Time) {
	for _, t := range ts.Cells {
		if !ts.Clock && t.present && (!earliest.present || t.Sub(earliest) < 0) {
			earliest = t
		}
	}
	return earliest
}

// The spellings that need no format. Those of one list may be mixed in a column.
var (
	plainDates = append(withTimes("%Y-%m-%d", "%Y/%m/%d", "%d %b %Y", "%d-%b-%Y", "%b %d, %Y"),
		"%Y-%m-%dT%H:%M:%S%z", "%Y-%m-%dT%H:%M%z", "%Y-%m")
	clocks = []string{"%H:%M:%S", "%H:%M", "%I:%M:%S %p", "%I:%M %p"}

	dayFirst   = withTimes("%d/%m/%Y", "%d.%m.%Y", "%d-%m-%Y")
	monthFirst = withTimes("%m/%d/%Y", "%m.%d.%Y", "%m-%d-%Y")
)

func withTimes(dates ...string) (formats []string) {
	for _, date := range dates {
		formats = append(formats, date)
		for _, clock := range clocks {
			formats = append(formats, date+" "+clock+"%z")
		}
	}
	return formats
}

// ReadTimes reads texts, of which "" is a missing one, by a format like that of strptime. With no format they must be
// ISO dates, or clock times, or dates whose order of day and month some entry shows.
func ReadTimes(texts []string, format string) (Times, error) {
	if format != "" {
		if err := checkFormat(format); err != nil {
			return Times{}, err
		}
		times, read := readAll(texts, []string{strings.ReplaceAll(format, "%S.%f", "%S")})
		if read < len(texts) {
			return Times{}, fmt.Errorf("%s is no date or time of the format %s",
				prose.Quote(texts[read]), prose.Quote(format))
		}
		return times, nil
	}
	if times, ok := ISOTimes(texts); ok {
		return times, nil
	}
	byDay, daysRead := readAll(texts, dayFirst)
	byMonth, monthsRead := readAll(texts, monthFirst)
	switch n := len(texts); {
	case daysRead == n && monthsRead == n && !slices.Equal(byDay.Cells, byMonth.Cells):
		return Times{}, twoReadings(texts, byDay, byMonth)
	case daysRead == n:
		return byDay, nil
	case monthsRead == n:
		return byMonth, nil
	}
	_, datesRead := readAll(texts, plainDates)
	_, clocksRead := readAll(texts, clocks)
	return Times{}, fmt.Errorf(`%s is not a date or time like the others or like 2024-01-31 09:30:00; `+
		`give days or seconds its spelling, as in format="%%d.%%m.%%y" or "%%M:%%S"`,
		prose.Quote(texts[max(daysRead, monthsRead, datesRead, clocksRead)]))
}

// ISOTimes reads texts if all are dates with one reading, such as ISO's, or all clock times.
func ISOTimes(texts []string) (Times, bool) {
	for _, formats := range [][]string{plainDates, clocks} {
		if times, read := readAll(texts, formats); read == len(texts) {
			return times, true
		}
	}
	return Times{}, false
}

func twoReadings(texts []string, byDay, byMonth Times) error {
	i := 0
	for byDay.Cells[i] == byMonth.Cells[i] {
		i++
	}
	reading := func(t Time, formats []string) string {
		k := slices.IndexFunc(formats, func(format string) bool { return readTime(texts[i], format).present })
		return fmt.Sprintf("format=%q for %s", strings.TrimSuffix(formats[k], "%z"),
			time.Unix(t.seconds, 0).UTC().Format("2 January"))
	}
	return fmt.Errorf("%s has two readings; in days or seconds, give %s or %s", prose.Quote(texts[i]),
		reading(byDay.Cells[i], dayFirst), reading(byMonth.Cells[i], monthFirst))
}

// readAll reads texts until one has none of the formats, and returns how many it read.
func readAll(texts, formats []string) (times Times, read int) {
	times.Clock = !hasDate(formats[0])
	latest := formats[0]
	for i, text := range texts {
		t := readTime(text, latest)
		for k := 0; text != "" && !t.present; k++ {
			if k == len(formats) {
				return Times{}, i
			}
			t, latest = readTime(text, formats[k]), formats[k]
		}
		times.Cells = append(times.Cells, t)
	}
	return times, len(texts)
}
