package tablefile

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"gdsh/internal/base/prose"
)

// unit matches what stands in a row of units: anything in brackets, the form of a date or a time, a rule, or a text
// that begins with a common unit.
var unit = pattern(`^(?:[(\[].*[)\]]$|[-=:]{3,}$|(?i:[dmyh]{2,4}[-/.:][dmy]{2})|[%°‰℃Å$€£]|(?:1/)?(?:` +
	`[fpnµμumcdhkMG]?(?:s|m|g|[lL]|mol|M|A|V|W|J|N|K|F|Hz|Pa|bar|eV|Ω|[oO]hms?|rad|S)|h|d|C|` +
	`(?i:sec|min|hr|a\.?u\.?|arb|deg|deg ?[cf]|pp[mb]|rpm|psi|dBm?|cps|mmHg|atm|torr|k?cal|ft|in|lb|rfu|` +
	`(?:milli|micro|kilo)?(?:second|minute|hour|day|volt|amp|ampere|watt|met(?:er|re)|gram|degree|count)s?|` +
	`celsius|kelvin|percent))(?:$|[/*^·²³⁻. ]|-?\d$))`)

// holdsUnits reports whether record i has no number, and units in half its cells or more, right under a line as full.
func (o *outline) holdsUnits(i int) bool {
	r, above := o.records[i], o.records[i-1]
	if r.extent() > len(o.kinds) || o.likeness(r).numbers > 0 || o.gapAbove(i) && !o.gapAbove(i+1) {
		return false
	}
	if strings.Trim(strings.Join(r.cells, ""), "- ") == "" && o.likeness(r).words > 1 { // nothing has a unit
		return true
	}
	units, others, overNumbers := 0, 0, false
	for j := range r.extent() {
		switch cell := r.cell(j); {
		case cell == "" || cell == "-" || cell == above.cell(j):
		case above.cell(j) == "":
			return false
		case unit().MatchString(cell):
			units++
			overNumbers = overNumbers || o.kinds[j] == numberCell
		default:
			others++
		}
	}
	return overNumbers && (units > others || units == others && units > 1)
}

// hasRowNames reports whether record i is a header as R writes it, with no name for the first column. That column
// then holds different texts, or counts the rows.
func (o *outline) hasRowNames(i int) bool {
	header, rows := o.records[i], o.fitting(o.records[i+1:])
	if o.pad || len(header.cells) != o.used-1 || header.extent() != o.used-1 || hasNumber(header) {
		return false
	}
	seen := map[string]bool{}
	quoted, words, counts := true, o.used > 2, o.used > 2 && len(rows) > 2
	for k, r := range rows {
		name := r.cell(0)
		seen[name] = true
		quoted = quoted && bytes.HasPrefix(firstLine(r.raw), []byte{'"'})
		words = words && kindOf(name) == wordCell
		counts = counts && name == strconv.Itoa(k+1)
	}
	quoted = quoted && bytes.HasPrefix(firstLine(header.raw), []byte{'"'})
	return len(seen) == len(rows) && (quoted || words || counts)
}

func firstLine(raw []byte) []byte {
	line, _, _ := bytes.Cut(bytes.TrimLeft(raw, " \r\n"), []byte{'\n'})
	return bytes.TrimSpace(line)
}

var namePatterns = [...]func() *regexp.Regexp{
	pattern(`\S+( \S+)*`),               // Body height   Body weight
	pattern(`\S+( [(\[][^)\]]*[)\]])?`), // Height (cm) Weight (kg)
}

// namesWithSpaces returns one name a column from a line that blanks cut into too many, or tabs into none,
// or nil if it cannot.
func (o *outline) namesWithSpaces(r record) []string {
	initial, _ := utf8.DecodeRuneInString(r.cell(0))
	if o.sep != blanks && (o.sep != '\t' || len(r.cells) > 1 || !unicode.IsLetter(initial)) || o.used == 1 {
		return nil
	}
	line := firstLine(r.raw)
	if strings.HasSuffix(r.cell(0), ":") { // Data: y x
		_, line, _ = bytes.Cut(line, []byte{':'})
	}
	for _, name := range namePatterns {
		names := name().FindAllString(string(line), -1)
		if len(names) == o.used && !slices.ContainsFunc(names, isNumber) {
			return names
		}
	}
	return nil
}

// holdsYears reports whether a record looks like "country, 2019, 2020" and the next does not.
func (o *outline) holdsYears(r record) bool {
	isYears := func(r record) bool {
		for j, k := range o.kinds {
			if year, err := strconv.Atoi(r.cell(j)); k == numberCell && (err != nil || year < 1800 || year > 2200) {
				return false
			}
		}
		return true
	}
	return o.measured > 1 && o.measured < o.used && isYears(r) && !isYears(o.records[len(o.records)-1])
}

// commentedHeader returns the names in a comment like NumPy's "# x y" right above the first row, if there is one.
func (o *outline) commentedHeader(first record, named bool) record {
	k := slices.IndexFunc(o.comments, func(r record) bool { return r.line == first.line-1 })
	if k < 0 || named {
		return record{}
	}
	header := record{line: first.line - 1, cells: slices.Clone(o.comments[k].cells)}
	header.cells[0] = strings.TrimLeft(header.cell(0), "# ")
	if header.cells[0] == "" && o.sep == blanks {
		header.cells = header.cells[1:]
	}
	if header.extent() != o.used || hasNumber(header) || o.used == 1 && strings.Contains(header.cell(0), " ") {
		return record{}
	}
	return header
}

// name settles how many columns there are, and their names. header has no cells if the file has none.
func (l *layout) name(header record, o *outline, given []string) error {
	width := max(o.used, header.extent())
	if len(given) > 0 {
		if len(given) < width || len(given) > max(width, o.width) {
			return fmt.Errorf("names= has %s, but the table has %s",
				prose.Count(len(given), "name"), prose.Count(width, "column"))
		}
		if header.cells != nil {
			l.note("names= replaces the header on line %d", header.line)
		}
		l.names = given
		return nil
	}
	l.names = make([]string, width)
	taken := make(map[string]bool, width)
	for j := range l.names {
		l.names[j] = norm.NFC.String(textOf(header.cell(j)))
		taken[l.names[j]] = true
	}
	uses := make(map[string]int, width)
	var renamed []string
	for j, name := range l.names {
		uses[name]++
		switch {
		case name == "":
			l.names[j] = freeName("c"+strconv.Itoa(j+1), 1, taken)
		case uses[name] > 1:
			l.names[j] = freeName(name, uses[name], taken)
			renamed = append(renamed, l.names[j])
		}
	}
	if len(renamed) > 0 {
		l.note("repeated names in the header became %s", prose.QuoteSome(renamed))
	}
	return nil
}

// freeName takes the first free name from the nth on of name, name_2, name_3 and so on.
func freeName(name string, nth int, taken map[string]bool) string {
	for ; ; nth++ {
		candidate := name
		if nth > 1 {
			candidate += "_" + strconv.Itoa(nth)
		}
		if !taken[candidate] {
			taken[candidate] = true
			return candidate
		}
	}
}
