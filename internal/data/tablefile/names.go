package tablefile

import (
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
	`[fpnµμumcdhkMG]?(?:s|m|g|[lL]|mol|M|A|V|W|J|N|K|F|Hz|Pa|bar|eV|Ω|[oO]hms?|rad|S|Oe|emu|Gy|Bq|Da|[WA]h)|h|d|C|` +
	`(?i:sec|min|hr|a\.?u\.?|arb|deg|deg ?[cf]|pp[mb]|rpm|psi|dBm?|cps|mmHg|atm|torr|k?cal|ft|in|lbf?|rfu|` +
	`(?:milli|micro|kilo)?(?:second|minute|hour|day|volt|amp|ampere|watt|met(?:er|re)|gram|degree|count)s?|` +
	`mph|knots|yr|wt%|celsius|kelvin|percent))(?:$|[/*^·²³⁻. ]|-?\d$))`)

// holdsUnits reports whether record i has no number, and units in half its cells or more, right under a line as full.
func (o *outline) holdsUnits(i int) bool {
	r, above, l := o.records[i], o.records[i-1], o.compare(o.records[i])
	if r.extent() > o.least || !l.isWords() || o.opensParagraph(i) {
		return false
	}
	if strings.Trim(strings.Join(r.cells, ""), "- ") == "" && l.words > 1 { // nothing has a unit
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

// withRowNames returns record i with an empty name before the others, if it is a header as R writes it. The first
// column then holds different texts, or counts the rows.
func (o *outline) withRowNames(i int) record {
	header, rows := o.records[i], o.fitting(o.records[i+1:])
	if o.pad || len(header.cells) != o.least-1 || header.extent() != o.least-1 || hasNumber(header) {
		return header
	}
	seen := map[string]bool{}
	quoted, words, counts := header.isQuoted(), o.least > 2, o.least > 2 && len(rows) > 2
	for k, r := range rows {
		name := r.cell(0)
		seen[name] = true
		quoted = quoted && r.isQuoted()
		words = words && kindOf(name) == wordCell
		counts = counts && name == strconv.Itoa(k+1)
	}
	if len(seen) == len(rows) && (quoted || words || counts) {
		header.cells = slices.Concat([]string{""}, header.cells)
	}
	return header
}

var namePatterns = [...]func() *regexp.Regexp{
	pattern(`\S+( \S+)*`),               // Body height   Body weight
	pattern(`\S+( [(\[][^)\]]*[)\]])?`), // Height (cm) Weight (kg)
}

// withSpacesInNames returns record i with one name a column, if blanks cut it into too many or tabs into none.
func (o *outline) withSpacesInNames(i int) record {
	r := o.records[i]
	initial, _ := utf8.DecodeRuneInString(r.cell(0))
	lacksTabs := o.separator == '\t' && len(r.cells) == 1 && unicode.IsLetter(initial)
	if o.separator != blanks && !lacksTabs || o.least == 1 {
		return r
	}
	line := r.raw
	if strings.HasSuffix(r.cell(0), ":") { // Data: y x
		_, line, _ = strings.Cut(line, ":")
	}
	for _, name := range namePatterns {
		names := name().FindAllString(line, -1)
		if len(names) == o.least && !slices.ContainsFunc(names, isNumber) {
			return record{line: r.line, cells: names, raw: r.raw}
		}
	}
	return r
}

// commentedHeader returns the names in a comment like NumPy's "# x y" on that line, if there is one.
func (o *outline) commentedHeader(line int) record {
	k := slices.IndexFunc(o.comments, func(r record) bool { return r.line == line })
	if k < 0 {
		return record{}
	}
	header := record{line: line, cells: slices.Clone(o.comments[k].cells), raw: o.comments[k].raw}
	header.cells[0] = strings.TrimLeft(header.cell(0), "# ")
	if header.cells[0] == "" && o.separator == blanks {
		header.cells = header.cells[1:]
	}
	if header.extent() != o.least || hasNumber(header) || o.least == 1 && strings.Contains(header.cell(0), " ") {
		return record{}
	}
	return header
}

// name settles how many columns there are, and their names. header has no cells if the file has none.
func (l *layout) name(header record, given []string) error {
	width := max(l.least, header.extent())
	if len(given) > 0 {
		if len(given) < width || len(given) > max(width, l.most) {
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
