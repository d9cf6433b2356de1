package tablefile

import "strings"

// votes counts the cells that make sense with one decimal mark only.
type votes struct {
	dot, comma  int
	dotsGrouped bool // some cell, such as 1.234,5, shows dots between thousands
}

func (v *votes) add(cell string) {
	if !strings.ContainsAny(cell, ".,") {
		return
	}
	if _, plain := readPlain(cell); plain { // the usual case, quickly
		whole, fraction, _ := strings.Cut(strings.TrimLeft(cell, "+-"), ".")
		mayBeGrouped := len(fraction) == 3 && whole != "" && whole[0] != '0' && len(whole) <= 3
		if !mayBeGrouped || strings.ContainsAny(fraction, "eE") {
			v.dot++
		}
		return
	}
	_, withDot := readWritten(cell, ".", ",")
	_, withComma := readWritten(cell, ",", ".")
	switch {
	case withDot && !withComma:
		v.dot++
	case withComma && !withDot:
		v.comma++
		v.dotsGrouped = v.dotsGrouped || strings.Contains(cell, ".")
	}
}

// findNotations gives each column the notation its own cells show, or else the one that all the others share.
func findNotations(rows []record, isText []bool, sep separator, decimal string) []notation {
	columns := make([]votes, len(isText))
	var file votes
	for j := range columns {
		own := &columns[j]
		for _, r := range rows {
			own.add(r.cell(j))
		}
		if !isText[j] {
			file = votes{file.dot + own.dot, file.comma + own.comma, file.dotsGrouped || own.dotsGrouped}
		}
	}
	notations := make([]notation, len(columns))
	for j, own := range columns {
		notations[j] = chooseNotation(own, file, sep, decimal)
		if sep == sheetCells {
			notations[j].dot = decimalMark // how a workbook stores numbers, in any country
		}
	}
	return notations
}

func chooseNotation(own, file votes, sep separator, decimal string) notation {
	if own.dot+own.comma == 0 && (file.dot == 0 || file.comma == 0) {
		own = file
	}
	switch {
	case decimal == "." || decimal == "" && own.dot > own.comma:
		return notation{dot: decimalMark, comma: groupMark}
	case decimal == "," || own.comma > own.dot && (sep == ';' || file.dotsGrouped):
		return notation{dot: groupMark, comma: decimalMark}
	case own.comma > own.dot:
		return notation{comma: decimalMark}
	case sep == ';' || own.comma > 0:
		return notation{} // semicolons come from countries where 1.234 may be a thousand
	}
	return notation{dot: decimalMark}
}
