package tablefile

import (
	"errors"
	"fmt"
	"slices"

	"gdsh/internal/base/prose"
	"gdsh/internal/ir/array"
)

// Limits on what Load reads.
const (
	maxCells        = array.MaxLen
	maxColumns      = 1_000_000
	maxRowBytes     = 64 << 20
	maxPipeBytes    = 1 << 30
	maxUnpackedSize = 512 << 20 // of a workbook
	maxSheetCells   = 1 << 25
)

// Options settle what Load would otherwise work out. Messages name them as the language does, in lower case.
type Options struct {
	Skip      int      // lines to pass over before anything is read
	Rows      int      // read this many rows and no more; 0 reads all
	Names     []string // column names, in place of the header if there is one
	Sheet     string   // a workbook's sheet, by name
	Separator string   // ",", ";", "\t", "|", " " for any run of blanks, or "none" for one column
	Decimal   string   // "." or ","
	Header    *bool    // whether the first row holds names
	Encoding  string   // of a text file that is not UTF-8, by any of its WHATWG labels
	Pad       bool     // short rows end in missing values
}

func (o Options) check() error {
	_, knownSeparator := separatorNamed(o.Separator)
	switch {
	case o.Skip < 0:
		return fmt.Errorf("skip is a number of lines, so it cannot be %d", o.Skip)
	case o.Rows < 0:
		return fmt.Errorf("rows is a number of rows, so it cannot be %d", o.Rows)
	case o.Separator != "" && !knownSeparator:
		return fmt.Errorf(`separator must be ",", ";", "\t", "|", " " or "none", not %s`, prose.Quote(o.Separator))
	case o.Decimal != "" && o.Decimal != "." && o.Decimal != ",":
		return fmt.Errorf(`decimal must be "." or ",", not %s`, prose.Quote(o.Decimal))
	case slices.Contains(o.Names, ""):
		return errors.New("names must not hold an empty name")
	}
	return nil
}

// lineError is a fault at one line of a file. Load adds the file's name.
type lineError struct {
	line    int
	message string
}

func errorAt(line int, format string, args ...any) error {
	return &lineError{line, fmt.Sprintf(format, args...)}
}

func (e *lineError) Error() string { return fmt.Sprintf("line %d: %s", e.line, e.message) }
