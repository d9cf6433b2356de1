package table

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"gdsh/internal/base/prose"
)

// The layouts of package time cannot read a clock past 24 hours, or hold digits of their own, and users know the
// directives of strptime. So those are read here.

const dateDirectives, clockDirectives = "YymdjbB", "HIMSpz"

func hasDate(format string) bool {
	for i := 1; i < len(format); i++ {
		if format[i-1] == '%' && strings.IndexByte(dateDirectives, format[i]) >= 0 {
			return true
		}
	}
	return false
}

func checkFormat(format string) error {
	parts := strings.Split(strings.ReplaceAll(format, "%S.%f", "%S"), "%")[1:]
	isUnknown := func(part string) bool {
		return part == "" || !strings.Contains(dateDirectives+clockDirectives, part[:1])
	}
	if len(parts) == 0 || slices.ContainsFunc(parts, isUnknown) {
		return fmt.Errorf("%s is no format: write %%Y or %%y for the year, %%m or %%b the month, %%d or %%j the day, "+
			"%%H or %%I and %%p the hour, %%M minutes, %%S seconds and %%z the zone", prose.Quote(format))
	}
	return nil
}

// A timeScanner takes the fields of a time off the front of a text.
type timeScanner struct {
	rest   string
	failed bool

	year, month, day, extraDays int
	hour, seconds, nanos        int
	negative                    bool
}

// readTime returns a missing Time unless text has the format.
func readTime(text, format string) Time {
	s := timeScanner{rest: text, year: 1970, month: 1, day: 1}
	isClock := !hasDate(format)
	if isClock {
		s.rest, s.negative = strings.CutPrefix(text, "-")
	}
	for i := 0; i < len(format) && !s.failed; i++ {
		switch format[i] {
		case '%':
			s.field(format[i+1], isClock && i == 0)
			i++
		case ' ':
			s.rest = strings.TrimLeft(s.rest, " \u00a0\u202f")
		default:
			s.failed = !s.take(format[i : i+1])
		}
	}
	if s.failed || s.rest != "" {
		return Time{}
	}
	date := time.Date(s.year, time.Month(s.month), s.day, 0, 0, 0, 0, time.UTC)
	t := Time{date.Unix() + int64(86400*s.extraDays+3600*s.hour+s.seconds), int64(s.nanos), date.Day() == s.day}
	if s.negative {
		t.seconds, t.nanos = -t.seconds, -t.nanos
	}
	return t
}

// field reads what a directive stands for. The leading field of a clock has no upper limit.
func (s *timeScanner) field(directive byte, leading bool) {
	part := func(most int) int {
		if leading {
			return s.number(1, 9, 0, math.MaxInt32)
		}
		return s.number(1, 2, 0, most)
	}
	switch directive {
	case 'Y':
		s.year = s.number(4, 4, 0, 9999)
	case 'y':
		s.year = 1969 + (s.number(2, 2, 0, 99)+31)%100 // as in POSIX
	case 'm':
		s.month = s.number(1, 2, 1, 12)
	case 'b', 'B':
		s.month = s.monthName()
	case 'd':
		s.day = s.number(1, 2, 1, 31)
	case 'j':
		s.extraDays = s.number(1, 3, 1, 366) - 1
	case 'H':
		s.hour = part(24)
	case 'I':
		s.hour = s.number(1, 2, 1, 12) % 12
	case 'p':
		isPM := s.take("pm")
		s.failed = !isPM && !s.take("am")
		if isPM {
			s.hour = s.hour%12 + 12
		}
	case 'M':
		s.seconds += 60 * part(59)
	case 'S':
		s.seconds += part(60)
		s.nanos = s.fraction()
	case 'z':
		s.seconds -= s.zone()
	}
}

// take passes over a prefix in either case, if it is there.
func (s *timeScanner) take(prefix string) bool {
	found := len(s.rest) >= len(prefix) && strings.EqualFold(s.rest[:len(prefix)], prefix)
	if found {
		s.rest = s.rest[len(prefix):]
	}
	return found
}

func (s *timeScanner) number(fewestDigits, mostDigits, least, most int) (n int) {
	digits := 0
	for ; digits < min(mostDigits, len(s.rest)) && s.rest[digits]-'0' <= 9; digits++ {
		n = 10*n + int(s.rest[digits]-'0')
	}
	s.rest, s.failed = s.rest[digits:], s.failed || digits < fewestDigits || n < least || n > most
	return n
}

func (s *timeScanner) monthName() int {
	for month := time.January; month <= time.December; month++ {
		if s.take(month.String()) || s.take(month.String()[:3]) {
			return int(month)
		}
	}
	s.failed = true
	return 1
}

// fraction returns the decimals of a second in nanoseconds, or 0 if there are none.
func (s *timeScanner) fraction() int {
	if len(s.rest) < 2 || s.rest[0] != '.' && s.rest[0] != ',' || s.rest[1]-'0' > 9 {
		return 0
	}
	s.rest = s.rest[1:]
	length := len(s.rest)
	n := s.number(1, 9, 0, math.MaxInt32)
	return n * int(math.Pow10(9-(length-len(s.rest))))
}

// zone returns the seconds by which a zone such as Z or +05:30 is ahead of UTC, or 0 if there is none.
func (s *timeScanner) zone() int {
	s.rest = strings.TrimLeft(s.rest, " ")
	if s.rest == "" || s.take("Z") || s.take("UTC") {
		return 0
	}
	behind := s.take("-")
	s.failed = !behind && !s.take("+")
	offset := 3600 * s.number(2, 2, 0, 23)
	s.take(":")
	offset += 60 * s.number(0, 2, 0, 59)
	if behind {
		return -offset
	}
	return offset
}
