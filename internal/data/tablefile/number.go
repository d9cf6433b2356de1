package tablefile

import (
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/width"
)

// role is what a dot or a comma does in the numbers of one column.
type role uint8

const (
	unknownRole role = iota
	decimalMark
	groupMark // it separates thousands
)

// notation is how a column writes its numbers.
type notation struct{ dot, comma role }

// reading is what a cell turned out to be.
type reading uint8

const (
	notNumber reading = iota
	oneNumber
	twoNumbers // such as 1,234 where the comma's role is unknown
)

// read returns the correctly rounded value of a trimmed cell.
func (n notation) read(cell string) (float64, reading) {
	if n.dot == decimalMark || !strings.Contains(cell, ".") {
		if x, ok := readPlain(cell); ok {
			return x, oneNumber
		}
	}
	if !mayBeNumber(cell) {
		return 0, notNumber
	}
	withDot, dotOK := readWritten(cell, ".", ",")
	withComma, commaOK := readWritten(cell, ",", ".")
	dotOK, commaOK = dotOK && n.dot != groupMark, commaOK && n.comma != groupMark
	switch {
	case !dotOK && !commaOK:
		return 0, notNumber
	case !dotOK, commaOK && n.comma == decimalMark && strings.Contains(cell, ","):
		return withComma, oneNumber
	case !commaOK, withDot == withComma:
		return withDot, oneNumber
	}
	return 0, twoNumbers
}

func isNumber(cell string) bool {
	_, r := notation{dot: decimalMark}.read(trim(cell))
	return r != notNumber
}

// readShort reads the usual cell: a sign and at most 15 digits around a mark. Both the digits as a whole number
// and the power of ten are exact in float64, so their quotient is correctly rounded (Clinger, 1990).
func readShort(cell string, mark byte) (float64, bool) {
	if len(cell) == 0 {
		return 0, false
	}
	var negative uint64
	if cell[0] == '-' {
		negative = 1
	}
	cell = cell[negative:]
	var whole int64
	digits, decimals := len(cell), 0
	for i := range len(cell) {
		switch digit := cell[i] - '0'; {
		case digit <= 9:
			whole = 10*whole + int64(digit)
		case cell[i] == mark && digits == len(cell):
			digits, decimals = digits-1, len(cell)-1-i
		default:
			return 0, false
		}
	}
	if digits == 0 || digits >= len(powersOfTen) {
		return 0, false
	}
	return math.Float64frombits(math.Float64bits(float64(whole)/powersOfTen[decimals]) | negative<<63), true
}

var powersOfTen = [...]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15}

// shortMark returns the decimal mark with which readShort agrees with read, or 0 for whole numbers only.
func (n notation) shortMark() byte {
	switch {
	case n.dot == decimalMark:
		return '.'
	case n.comma == decimalMark:
		return ','
	}
	return 0
}

// readPlain reads a number as programs write it, inf and nan included, but not Go's own 0x1p3 and 1_000.
func readPlain(cell string) (float64, bool) {
	if cell == "" || cell[0] > '9' && !strings.ContainsRune("iInN", rune(cell[0])) {
		return 0, false
	}
	x, err := strconv.ParseFloat(cell, 64)
	return x, err == nil && strings.IndexByte(cell, '_') < 0 && !strings.ContainsAny(cell[:min(3, len(cell))], "xX")
}

// mayBeNumber spares most words the cost of readWritten.
func mayBeNumber(cell string) bool {
	for _, r := range cell {
		if (r < '0' || r > '9') && (r < '＋' || r > '９') && !strings.ContainsRune(".,+-−eEdD"+otherGroupMarks, r) {
			return false
		}
	}
	return cell != ""
}

// otherGroupMarks separate thousands whatever the decimal mark is.
const otherGroupMarks = " \u00a0\u2009\u202f'’"

// grouped matches the whole part of a number with "_" between thousands, or between lakhs as in India.
var grouped = pattern(`^[+-]?[1-9](\d{0,2}(_\d{3})+|\d?(_\d\d)+_\d{3})$`)

// readWritten reads a number as people write it: 1.234,5 or 1 234.5, with −, full-width digits or Fortran's 1.5D+3.
func readWritten(cell, decimal, group string) (float64, bool) {
	cell = strings.ReplaceAll(width.Fold.String(cell), "−", "-")
	if strings.Contains(cell, decimal) { // 12D-3 is more likely a label
		cell = strings.Replace(strings.Replace(cell, "D+", "e+", 1), "D-", "e-", 1)
	}
	whole, fraction, hasFraction := strings.Cut(cell, decimal)
	if i := strings.IndexAny(whole, group+otherGroupMarks); i >= 0 {
		mark, _ := utf8.DecodeRuneInString(whole[i:])
		whole = strings.ReplaceAll(whole, string(mark), "_")
		if !grouped().MatchString(whole) {
			return 0, false
		}
		whole = strings.ReplaceAll(whole, "_", "")
	}
	if hasFraction {
		whole += "." + fraction
	}
	return readPlain(whole)
}
